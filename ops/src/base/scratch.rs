//! A session's scratch folder, and the sweep that removes those of dead sessions.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

const PREFIX: &str = "session-";
const LOCK: &str = "alive";

/// A folder that goes when this is dropped or, if the process is killed, when the next session starts.
#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    _locks: [File; 2],
}

impl Scratch {
    pub fn create(root: &Path) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        let mut builder = tempfile::Builder::new();
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(root)?;
        let scratch = Self { _locks: lock(folder.path())?, folder };
        fs::create_dir(scratch.temporary_folder())?;
        sweep(root)?;
        Ok(scratch)
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Its path, once it has been made again if a cleaner of temporary files has removed it.
    pub fn restored(&self) -> io::Result<&Path> {
        restore(&self.temporary_folder()).map(|()| self.path())
    }

    /// The part that scripts may use.
    pub fn temporary_folder(&self) -> PathBuf {
        self.path().join("tmp")
    }
}

/// Makes a session's temporary folder again, with the two folders above it, if it has been removed.
pub fn restore(temporary_folder: &Path) -> io::Result<()> {
    if temporary_folder.exists() {
        return Ok(());
    }
    let folders: Vec<_> = temporary_folder.ancestors().take(3).collect();
    for folder in folders.into_iter().rev() {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        // In a folder that all may write, somebody else could have taken the name meanwhile.
        if fs::symlink_metadata(folder)?.uid() != crate::platform::user() {
            return Err(io::Error::other(format!("{folder:?} now belongs to another user")));
        }
    }
    Ok(())
}

/// One lock is for our own sweep. The other is on the folder itself, which systemd's cleaner then leaves alone.
fn lock(folder: &Path) -> io::Result<[File; 2]> {
    // Locked before it gets its name, so that a sweep never finds a live session's lock free.
    let file = tempfile::NamedTempFile::new_in(folder)?;
    file.as_file().lock()?;
    let whole = File::open(folder)?;
    whole.lock_shared()?;
    Ok([file.persist(folder.join(LOCK))?, whole])
}

fn sweep(root: &Path) -> io::Result<()> {
    for entry in fs::read_dir(root)?.flatten() {
        let is_ours = entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes());
        if is_ours && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            // Another session may be sweeping the same folder.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    Ok(())
}
