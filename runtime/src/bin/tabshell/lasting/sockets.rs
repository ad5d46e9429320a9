//! The private folder where each lasting session has a socket.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;

use tabshell::platform::{at_socket, check_sandbox};
use tabshell::{Error, Folders, Result};

use crate::codes;

const EXTENSION: &str = ".sock";

pub struct Sockets {
    path: PathBuf,
}

impl Sockets {
    pub fn open(folders: &Folders) -> Result<Self> {
        check_sandbox()?;
        Folders::make_private(&folders.sockets)?;
        Ok(Self { path: folders.sockets.clone() })
    }

    /// The name of each socket, live or not.
    pub fn names(&self) -> Result<Vec<String>> {
        let entries = fs::read_dir(&self.path).map_err(|cause| unreachable(&self.path, &cause))?.flatten();
        let mut names: Vec<_> =
            entries.filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(EXTENSION)?.to_owned())).collect();
        names.sort();
        Ok(names)
    }

    /// `None` when no session of that name is listening.
    pub fn connect(&self, name: &str) -> Result<Option<UnixStream>> {
        match at_socket(&self.file(name), UnixStream::connect) {
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) => {
                Ok(None)
            }
            connected => connected.map(Some).map_err(|cause| unreachable(&self.file(name), &cause)),
        }
    }

    /// Connects, after handing a new listener to `start` if there is no session yet.
    ///
    /// The socket listens before the folder's lock is let go, so of two racing callers only one starts a session, and
    /// neither has to wait for it.
    pub fn connect_or_start(&self, name: &str, start: impl FnOnce(UnixListener) -> Result<()>) -> Result<UnixStream> {
        if let Some(stream) = self.connect(name)? {
            return Ok(stream);
        }
        let failed = |cause| unreachable(&self.file(name), &cause);
        let lock = File::open(&self.path).map_err(failed)?;
        lock.lock().map_err(failed)?;
        if let Some(stream) = self.connect(name)? {
            return Ok(stream);
        }
        self.remove(name);
        let listener = at_socket(&self.file(name), UnixListener::bind).map_err(failed)?;
        let stream = at_socket(&self.file(name), UnixStream::connect).map_err(failed)?;
        start(listener)?;
        Ok(stream)
    }

    /// Tells a socket from a later one of the same name.
    pub fn identity(&self, name: &str) -> Option<u64> {
        self.file(name).metadata().ok().map(|socket| socket.ino())
    }

    pub fn remove(&self, name: &str) {
        // Usually there is none.
        let _ = fs::remove_file(self.file(name));
    }

    fn file(&self, name: &str) -> PathBuf {
        self.path.join(format!("{name}{EXTENSION}"))
    }
}

fn unreachable(path: &std::path::Path, cause: &io::Error) -> Error {
    codes::SESSION_UNREACHABLE.error(format!("cannot use {path:?}: {cause}"))
}
