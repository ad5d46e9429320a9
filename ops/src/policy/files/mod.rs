//! Which files a script may read and write.

mod calls;
mod content;
mod entries;
mod guarded;
mod kinds;
mod limit;

use std::collections::HashSet;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

pub use calls::FileCall;
use cap_std::fs::Dir;
pub use limit::FolderLimit;
use parking_lot::Mutex;

use super::FileGuard;
use super::settings::PROJECT_FILE;
use crate::codes;
use crate::error::{Error, Result};

/// The folders that scripts may use, besides the session's temporary one.
#[derive(Debug, Clone, Default)]
pub struct FileRules {
    /// Relative paths start here. It is readable and writable unless it is the home folder or above.
    pub working_folder: PathBuf,
    /// Folders that may be read.
    pub readable: Vec<PathBuf>,
    /// Folders that may be read and written.
    pub writable: Vec<PathBuf>,
    /// Folders that are refused wherever they lie: tabshell's own.
    pub private: Vec<PathBuf>,
    /// Whether a file that the session did not create may be replaced outside `writable`.
    pub overwrite: bool,
    /// What each skill in turn leaves of these rights.
    pub limits: Vec<FolderLimit>,
    /// With one, files are kept from outside sites, and only data is created outside `writable`.
    pub guard: Option<Arc<FileGuard>>,
}

/// The granted folders of one session. A file is opened through its folder's handle, so a link that is swapped in
/// after the check still cannot lead out.
#[derive(Debug)]
pub struct Files {
    working_folder: PathBuf,
    temporary_folder: PathBuf,
    grants: Vec<Grant>,
    private: Vec<PathBuf>,
    /// What holds only content that the session has written.
    created: Arc<Mutex<HashSet<PathBuf>>>,
    pub(super) guard: Option<Arc<FileGuard>>,
    /// Of the skill that has narrowed the grants.
    manifest: Option<PathBuf>,
}

#[derive(Debug)]
struct Grant {
    root: PathBuf,
    handle: Mutex<Arc<Dir>>,
    right: Right,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Right {
    Read,
    Create,
    Overwrite,
}

/// A path that passed the rules, below the root of its grant.
struct GrantedPath<'a> {
    grant: &'a Grant,
    inner: PathBuf,
}

/// What the system says is kept as it is, since `node:fs` and the browser's calls word it differently.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
enum Fault {
    Refused(#[from] Error),
    System(#[from] io::Error),
}

type Tried<T> = Result<T, Fault>;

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
        let files = Self {
            temporary_folder: real_path(temporary_folder),
            private: rules.private.iter().map(|folder| real_path(folder)).collect(),
            working_folder,
            grants,
            created: rules.guard.as_ref().map(|guard| guard.created.clone()).unwrap_or_default(),
            guard: rules.guard.clone(),
            manifest: None,
        };
        rules.limits.iter().try_fold(files, Self::narrow)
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
        self.locate(path, Right::Read).map(|place| place.real())
    }

    /// The real path of a file whose content the browser is about to get.
    pub(super) fn readable_by_page(&self, path: &Path) -> Result<PathBuf> {
        self.locate_to_read(path).map(|place| place.real())
    }

    /// The real path of something that the browser will read by itself, once all that is in it is known to be readable.
    pub(crate) fn readable_throughout(&self, path: &Path) -> Result<PathBuf> {
        let real = self.readable_by_page(path)?;
        let unreadable = |cause| failed("read", path, &cause);
        let found = real.metadata().map_err(unreadable)?;
        if found.is_dir() {
            for entry in real.read_dir().map_err(unreadable)? {
                let entry = entry.map_err(unreadable)?.path();
                if entry.is_symlink() && entry.is_dir() {
                    return Err(refused(&entry, Right::Read, "is a link to another folder"));
                }
                self.readable_throughout(&entry)?;
            }
        } else if !found.is_file() {
            return Err(not_plain(path));
        }
        Ok(real)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        real_path(&self.working_folder.join(path))
    }

    /// Whether what is there may be replaced, extended, renamed or removed.
    fn may_change(&self, place: &GrantedPath) -> bool {
        place.grant.right == Right::Overwrite || self.created.lock().contains(&place.real())
    }

    fn locate(&self, path: &Path, needed: Right) -> Result<GrantedPath<'_>> {
        self.judge(&self.real_path(path), path, needed)
    }

    fn locate_to_read(&self, path: &Path) -> Result<GrantedPath<'_>> {
        let place = self.locate(path, Right::Read)?;
        self.admit_read(&place).map(|()| place)
    }

    fn locate_to_write(&self, path: &Path) -> Result<GrantedPath<'_>> {
        let place = self.locate(path, Right::Create)?;
        self.check_creation(&place, false).map(|()| place)
    }

    /// Like [`Self::locate`], but a link at the end of the path stands for itself.
    fn locate_entry(&self, path: &Path, needed: Right) -> Result<GrantedPath<'_>> {
        match path.parent().zip(path.file_name()) {
            Some((folder, name)) => self.judge(&self.real_path(folder).join(name), path, needed),
            None => self.locate(path, needed),
        }
    }

    /// Finds the strongest grant that covers `real`. A refusal speaks of `path`.
    fn judge(&self, real: &Path, path: &Path, needed: Right) -> Result<GrantedPath<'_>> {
        if !real.starts_with(&self.temporary_folder) && self.private.iter().any(|folder| real.starts_with(folder)) {
            return Err(refused(path, needed, "is one of tabshell's own files").with_hint("Use another folder."));
        }
        if needed > Right::Read && real.file_name().is_some_and(|name| name.eq_ignore_ascii_case(PROJECT_FILE)) {
            return Err(
                refused(path, needed, "would hold a project's policy").with_hint("Only the user may change it.")
            );
        }
        let (hidden, open): (Vec<_>, Vec<_>) = (self.grants.iter().filter(|grant| grant.right >= needed))
            .filter_map(|grant| Some((grant, real.strip_prefix(&grant.root).ok()?.to_owned())))
            .partition(|(_, inner)| has_dot_name(inner));
        let strongest = open.into_iter().max_by_key(|(grant, _)| grant.right);
        if let Some((grant, _)) = strongest.as_ref().filter(|(grant, _)| grant.root == self.temporary_folder) {
            grant.restore().map_err(|cause| failed("make the folder", &grant.root, &cause))?;
        }
        strongest.map(|(grant, inner)| GrantedPath { grant, inner }).ok_or_else(|| {
            let reason = if hidden.is_empty() { "is outside the granted folders" } else { "has a dot-name" };
            let Some(manifest) = &self.manifest else { return refused(path, needed, reason) };
            let key = if needed == Right::Read { "read" } else { "write" };
            let hint =
                format!("Use nodeRepl.tmpDir, or list its folder under metadata.{key} in {}.", manifest.display());
            refused(path, needed, reason).with_hint(hint)
        })
    }
}

impl GrantedPath<'_> {
    fn real(&self) -> PathBuf {
        self.grant.root.iter().chain(&self.inner).collect()
    }

    /// What to give the grant's handle.
    fn path(&self) -> &Path {
        if self.inner.as_os_str().is_empty() { Path::new(".") } else { &self.inner }
    }
}

impl Fault {
    fn explain(self, verb: &str, path: &Path) -> Error {
        match self {
            Self::Refused(error) => error,
            Self::System(cause) => failed(verb, path, &cause),
        }
    }
}

impl Grant {
    fn handle(&self) -> Arc<Dir> {
        self.handle.lock().clone()
    }

    /// For the session's own folder, which a cleaner of temporary files may remove while the session runs.
    fn restore(&self) -> io::Result<()> {
        use cap_std::fs::MetadataExt;
        crate::scratch::restore(&self.root)?;
        let mut handle = self.handle.lock();
        if handle.dir_metadata()?.ino() != std::os::unix::fs::MetadataExt::ino(&self.root.symlink_metadata()?) {
            *handle = Arc::new(Dir::open_ambient_dir(&self.root, cap_std::ambient_authority())?);
        }
        Ok(())
    }

    fn open(root: &Path, right: Right) -> Result<Self> {
        let handle = Dir::open_ambient_dir(root, cap_std::ambient_authority());
        Ok(Self {
            handle: Mutex::new(Arc::new(handle.map_err(|cause| failed("open the folder", root, &cause))?)),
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

fn not_ours(path: &Path) -> Error {
    refused(path, Right::Overwrite, "exists, and this session did not create it")
}

fn not_plain(path: &Path) -> Error {
    codes::FILE.error(format!("{path:?} is not a plain file")).with_hint("Pipes, sockets and devices cannot be used.")
}

fn failed(verb: &str, path: &Path, cause: &io::Error) -> Error {
    codes::FILE.error(format!("cannot {verb} {path:?}: {cause}")).caused_by(cause)
}
