//! The calls that `node:fs` is built from. Whatever walks a tree does so in the kernel, where it can be cancelled.

use std::io;
use std::path::PathBuf;

use cap_std::fs::{FileType, FileTypeExt, Metadata, MetadataExt};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::content::Writing;
use super::{Fault, Files, Right, Tried, not_ours};
use crate::codes;
use crate::error::{Error, Result};

/// One operation of a script on the file system.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "call", rename_all = "camelCase")]
#[expect(missing_docs, reason = "each is the system call of its name, and hosts never see it")]
pub enum FileCall {
    /// Answered with the file's bytes. The calls that do not read are answered with JSON.
    Read {
        path: PathBuf,
    },
    /// Answered with at most `length` bytes too, whatever the file's size.
    ReadPart {
        path: PathBuf,
        /// V8 gives any large number as a float.
        start: f64,
        length: u32,
    },
    /// Writes the bytes that come with the call.
    Write {
        path: PathBuf,
        how: Writing,
    },
    Copy {
        path: PathBuf,
        dest: PathBuf,
        how: Writing,
    },
    Stat {
        path: PathBuf,
        follows: bool,
    },
    Access {
        path: PathBuf,
        writes: bool,
    },
    RealPath {
        path: PathBuf,
    },
    List {
        path: PathBuf,
    },
    MakeFolder {
        path: PathBuf,
        recursive: bool,
        mode: u32,
    },
    /// Sets the permissions, or the times of access and change, in milliseconds since 1970.
    SetAttributes {
        path: PathBuf,
        mode: Option<u32>,
        times: Option<[f64; 2]>,
    },
    Remove {
        path: PathBuf,
        folder: bool,
    },
    Rename {
        path: PathBuf,
        dest: PathBuf,
    },
}

impl FileCall {
    /// The one or two paths that the call names.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let (path, dest) = match self {
            Self::Copy { path, dest, .. } | Self::Rename { path, dest } => (path, Some(dest)),
            Self::Read { path }
            | Self::ReadPart { path, .. }
            | Self::Write { path, .. }
            | Self::Stat { path, .. }
            | Self::Access { path, .. }
            | Self::RealPath { path }
            | Self::List { path }
            | Self::MakeFolder { path, .. }
            | Self::SetAttributes { path, .. }
            | Self::Remove { path, .. } => (path, None),
        };
        std::iter::once(path).chain(dest)
    }
}

impl Files {
    /// Performs a call. What the system refuses has the code and the words that Node.js gives it, such as `ENOENT`.
    pub fn perform(&self, call: &FileCall, content: &[u8]) -> Result<Vec<u8>> {
        self.try_call(call, content).map_err(|fault| match fault {
            Fault::Refused(error) => error,
            Fault::System(cause) => system_error(&cause),
        })
    }

    fn try_call(&self, call: &FileCall, content: &[u8]) -> Tried<Vec<u8>> {
        // It would otherwise name the working folder.
        if call.paths().any(|path| path.as_os_str().is_empty()) {
            return Err(io::Error::from(io::ErrorKind::NotFound).into());
        }
        if self.would_make_file_of_folder(call) {
            return Err(io::Error::from(io::ErrorKind::NotADirectory).into());
        }
        let reply = match call {
            FileCall::Read { path } => return self.read_whole(path),
            FileCall::ReadPart { path, start, length } => return self.read_part(path, *start as u64, *length),
            FileCall::Write { path, how } => self.write_from(path, content, *how).map(|_| Value::Null)?,
            FileCall::Copy { path, dest, how } => {
                self.write_from(dest, &self.read_whole(path)?[..], *how).map(|_| Value::Null)?
            }
            FileCall::Stat { path, follows } => {
                let place =
                    if *follows { self.locate(path, Right::Read) } else { self.locate_entry(path, Right::Read) }?;
                let (handle, inner) = (&place.grant.handle(), place.path());
                describe(&if *follows { handle.metadata(inner) } else { handle.symlink_metadata(inner) }?)
            }
            FileCall::Access { path, writes } => {
                let place = self.locate(path, if *writes { Right::Create } else { Right::Read })?;
                if place.grant.handle().metadata(place.path())?.is_file() && *writes && !self.may_change(&place) {
                    return Err(not_ours(path).into());
                }
                Value::Null
            }
            FileCall::RealPath { path } => {
                let place = self.locate(path, Right::Read)?;
                place.grant.handle().metadata(place.path())?;
                json!(place.real().to_string_lossy())
            }
            FileCall::List { path } => {
                self.list(path)?.iter().map(|(name, kind)| json!([name.to_string_lossy(), kind_name(*kind)])).collect()
            }
            FileCall::MakeFolder { path, recursive, mode } => {
                let place = self.locate(path, Right::Create)?;
                if !place.real().exists() {
                    self.check_creation(&place, true)?;
                }
                let first = if *recursive {
                    self.make_folders(&place, *mode)?
                } else {
                    self.make_folder(&place, *mode).map(|()| None)?
                };
                json!(first.as_ref().map(|first| first.to_string_lossy()))
            }
            FileCall::SetAttributes { path, mode, times } => {
                self.set_attributes(path, *mode, *times).map(|()| Value::Null)?
            }
            FileCall::Remove { path, folder } => self.remove(path, *folder).map(|()| Value::Null)?,
            FileCall::Rename { path, dest } => self.rename(path, dest).map(|()| Value::Null)?,
        };
        Ok(reply.to_string().into_bytes())
    }

    /// A path loses its last slash when it is resolved.
    fn would_make_file_of_folder(&self, call: &FileCall) -> bool {
        let names_folder = |path: &PathBuf| path.as_os_str().as_encoded_bytes().ends_with(b"/");
        match call {
            FileCall::Write { path: dest, .. } | FileCall::Copy { dest, .. } => names_folder(dest),
            FileCall::Rename { path, dest } => names_folder(dest) && self.readable(path).is_ok_and(|it| !it.is_dir()),
            _ => false,
        }
    }
}

fn describe(found: &Metadata) -> Value {
    let milliseconds = |seconds: i64, nanoseconds: i64| seconds as f64 * 1e3 + nanoseconds as f64 / 1e6;
    let born = found.created().ok().and_then(|time| time.into_std().duration_since(std::time::UNIX_EPOCH).ok());
    json!({
        "kind": kind_name(found.file_type()),
        "dev": found.dev(),
        "ino": found.ino(),
        "mode": found.mode(),
        "nlink": found.nlink(),
        "uid": found.uid(),
        "gid": found.gid(),
        "size": found.len(),
        "atimeMs": milliseconds(found.atime(), found.atime_nsec()),
        "mtimeMs": milliseconds(found.mtime(), found.mtime_nsec()),
        "ctimeMs": milliseconds(found.ctime(), found.ctime_nsec()),
        "birthtimeMs": born.unwrap_or_default().as_secs_f64() * 1e3,
    })
}

/// As in the names of the methods of `fs.Stats`.
fn kind_name(kind: FileType) -> &'static str {
    let kinds = [
        (kind.is_file(), "File"),
        (kind.is_dir(), "Directory"),
        (kind.is_symlink(), "SymbolicLink"),
        (kind.is_fifo(), "FIFO"),
        (kind.is_socket(), "Socket"),
        (kind.is_block_device(), "BlockDevice"),
    ];
    kinds.into_iter().find_map(|(is_it, name)| is_it.then_some(name)).unwrap_or("CharacterDevice")
}

fn system_error(cause: &io::Error) -> Error {
    use io::ErrorKind as Kind;
    let (code, words) = match (cause.kind(), cause.raw_os_error()) {
        (Kind::NotFound, _) => ("ENOENT", "no such file or directory"),
        (Kind::AlreadyExists, _) => ("EEXIST", "file already exists"),
        (Kind::IsADirectory, _) => ("EISDIR", "illegal operation on a directory"),
        (Kind::NotADirectory, _) => ("ENOTDIR", "not a directory"),
        (Kind::DirectoryNotEmpty, _) => ("ENOTEMPTY", "directory not empty"),
        (_, Some(libc::EPERM)) => ("EPERM", "operation not permitted"),
        (Kind::PermissionDenied, _) => ("EACCES", "permission denied"),
        (Kind::InvalidInput, _) => ("EINVAL", "invalid argument"),
        (Kind::InvalidFilename, _) => ("ENAMETOOLONG", "name too long"),
        (Kind::StorageFull, _) => ("ENOSPC", "no space left on device"),
        (Kind::ReadOnlyFilesystem, _) => ("EROFS", "read-only file system"),
        (Kind::CrossesDevices, _) => ("EXDEV", "cross-device link not permitted"),
        (_, Some(libc::ELOOP)) => ("ELOOP", "too many symbolic links encountered"),
        (_, Some(libc::ENXIO)) => ("ENXIO", "no such device or address"),
        _ => return Error { code: "EIO".into(), ..codes::FILE.error(cause.to_string()) },
    };
    Error { code: code.into(), ..codes::FILE.error(words).caused_by(cause) }
}
