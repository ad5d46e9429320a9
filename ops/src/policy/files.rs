//! Which files a script may read and write.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use cap_std::fs::{Dir, OpenOptions};
use parking_lot::Mutex;

use crate::codes;
use crate::config::FileRules;
use crate::error::{Error, Result};

/// The granted folders of one session. A file is opened through its folder's handle, so a link that is swapped in
/// after the check still cannot lead out.
#[derive(Debug)]
pub struct Files {
    working_folder: PathBuf,
    temporary_folder: PathBuf,
    grants: Vec<Grant>,
    private: Vec<PathBuf>,
    created: Mutex<HashSet<PathBuf>>,
}

#[derive(Debug)]
struct Grant {
    root: PathBuf,
    handle: Dir,
    right: Right,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Right {
    Read,
    Create,
    Overwrite,
}

impl Files {
    pub(crate) fn new(rules: &FileRules, temporary_folder: &Path) -> Result<Self> {
        let working_folder = real_path(&rules.working_folder);
        let holds_home = std::env::home_dir().is_some_and(|home| real_path(&home).starts_with(&working_folder));
        let working_right = if rules.overwrite { Right::Overwrite } else { Right::Create };
        let grants = (rules.readable.iter().map(|root| (root.as_path(), Right::Read)))
            .chain(rules.writable.iter().map(|root| (root.as_path(), Right::Overwrite)))
            .chain([(temporary_folder, Right::Overwrite)])
            .chain((!holds_home).then_some((working_folder.as_path(), working_right)))
            .map(|(root, right)| Grant::open(&working_folder.join(root), right))
            .collect::<Result<_>>()?;
        Ok(Self {
            temporary_folder: real_path(temporary_folder),
            private: rules.private.iter().map(|folder| real_path(folder)).collect(),
            working_folder,
            grants,
            created: Mutex::default(),
        })
    }

    /// Where relative paths start.
    pub fn working_folder(&self) -> &Path {
        &self.working_folder
    }

    /// The session's own folder, which goes when the session ends.
    pub fn temporary_folder(&self) -> &Path {
        &self.temporary_folder
    }

    /// The real path of a file or folder that may be read.
    pub fn readable(&self, path: &Path) -> Result<PathBuf> {
        self.locate(path, Right::Read).map(|(grant, inner)| grant.root.join(inner))
    }

    /// Reads a whole file.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let (grant, inner) = self.locate(path, Right::Read)?;
        grant.handle.read(inner).map_err(|cause| failed("read", path, &cause))
    }

    /// Writes a whole file, making its folders, and returns its real path.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<PathBuf> {
        self.write_from(path, bytes)
    }

    pub(crate) fn copy(&self, from: &Path, to: &Path) -> Result<PathBuf> {
        let (grant, inner) = self.locate(from, Right::Read)?;
        if grant.root.join(&inner) == real_path(&self.working_folder.join(to)) {
            return self.readable(from);
        }
        self.write_from(to, grant.handle.open(inner).map_err(|cause| failed("read", from, &cause))?.into_std())
    }

    /// The real path of something that the browser will read by itself, once all that is in it is known to be readable.
    pub(crate) fn readable_throughout(&self, path: &Path) -> Result<PathBuf> {
        let real = self.readable(path)?;
        let unreadable = |cause| failed("read", path, &cause);
        if real.metadata().map_err(unreadable)?.is_dir() {
            for entry in real.read_dir().map_err(unreadable)? {
                let entry = entry.map_err(unreadable)?.path();
                if entry.is_symlink() && entry.is_dir() {
                    return Err(refused(&entry, Right::Read, "is a link to another folder"));
                }
                self.readable_throughout(&entry)?;
            }
        }
        Ok(real)
    }

    fn write_from(&self, path: &Path, mut content: impl Read) -> Result<PathBuf> {
        let (grant, inner) = self.locate(path, Right::Create)?;
        let real = grant.root.join(&inner);
        let replace = grant.right == Right::Overwrite || self.created.lock().contains(&real);
        let written = inner.parent().map_or(Ok(()), |folder| grant.handle.create_dir_all(folder)).and_then(|()| {
            let mut options = OpenOptions::new();
            options.write(true).create(true).truncate(true).create_new(!replace);
            io::copy(&mut content, &mut grant.handle.open_with(&inner, &options)?.into_std()).map(drop)
        });
        match written {
            Ok(()) => {
                self.created.lock().insert(real.clone());
                Ok(real)
            }
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists && !replace => {
                Err(refused(path, Right::Overwrite, "exists, and this session did not create it"))
            }
            Err(cause) => Err(failed("write", path, &cause)),
        }
    }

    /// The strongest grant that covers `path`, and the path below its root.
    fn locate(&self, path: &Path, needed: Right) -> Result<(&Grant, PathBuf)> {
        let real = real_path(&self.working_folder.join(path));
        if !real.starts_with(&self.temporary_folder) && self.private.iter().any(|folder| real.starts_with(folder)) {
            return Err(refused(path, needed, "is one of tabshell's own files").with_hint("Use another folder."));
        }
        let (hidden, open): (Vec<_>, Vec<_>) = (self.grants.iter().filter(|grant| grant.right >= needed))
            .filter_map(|grant| Some((grant, real.strip_prefix(&grant.root).ok()?.to_owned())))
            .partition(|(_, inner)| has_dot_name(inner));
        open.into_iter().max_by_key(|(grant, _)| grant.right).ok_or_else(|| {
            let reason = if hidden.is_empty() { "is outside the granted folders" } else { "has a dot-name" };
            refused(path, needed, reason)
        })
    }
}

impl Grant {
    fn open(root: &Path, right: Right) -> Result<Self> {
        let handle = Dir::open_ambient_dir(root, cap_std::ambient_authority());
        Ok(Self {
            handle: handle.map_err(|cause| failed("open the folder", root, &cause))?,
            root: real_path(root),
            right,
        })
    }
}

/// Follows links as far as the path exists. A `..` in the rest stays, and counts as a dot-name.
fn real_path(path: &Path) -> PathBuf {
    let resolve = |ancestor: &Path| {
        let mut real = ancestor.canonicalize().ok()?;
        real.extend(path.strip_prefix(ancestor).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

/// Package managers keep real code under dot-names inside `node_modules`, so those are let through.
fn has_dot_name(inner: &Path) -> bool {
    inner.components().any(|part| part == Component::ParentDir)
        || (inner.iter().take_while(|name| *name != "node_modules"))
            .any(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn refused(path: &Path, needed: Right, reason: &str) -> Error {
    let flag = if needed == Right::Read { "--allow-read" } else { "--allow-write" };
    super::refusal(codes::FILE_DENIED, format_args!("{path:?} {reason} (built-in rule for files)"))
        .with_hint(format!("Use a path under nodeRepl.tmpDir, or start tabshell with {flag} DIR for its folder."))
}

fn failed(verb: &str, path: &Path, cause: &io::Error) -> Error {
    codes::FILE.error(format!("cannot {verb} {path:?}: {cause}"))
}
