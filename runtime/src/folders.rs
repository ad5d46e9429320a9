//! Where tabshell keeps its own files.

use std::fs::{self, DirBuilder, Permissions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};
use std::{env, io};

use directories::ProjectDirs;
use tabshell_ops::{Result, platform};

use crate::codes;

const OWNER_ONLY: u32 = 0o700;

/// The folders of one user's tabshell. None is made until it is needed.
#[derive(Debug, Clone)]
pub struct Folders {
    /// Settings and trusted clients.
    pub config: PathBuf,
    /// What is worth keeping but not worth a backup, such as the REPL's history.
    pub state: PathBuf,
    /// The sockets of lasting sessions.
    pub sockets: PathBuf,
    /// Each session's temporary files and browser profile.
    pub scratch: PathBuf,
}

impl Folders {
    /// Everything under `TABSHELL_HOME` when that is set, and otherwise the platform's usual places.
    pub fn from_environment() -> Result<Self> {
        if let Some(home) = env::var_os("TABSHELL_HOME").filter(|home| !home.is_empty()) {
            return Ok(Self::under(&absolute(home.as_ref())?));
        }
        let temp_dir = absolute(&env::temp_dir())?;
        let usual = ProjectDirs::from("", "", "tabshell").ok_or_else(|| codes::FOLDER.error("no home folder"))?;
        let temporary = |purpose| temp_dir.join(format!("tabshell-{purpose}-{}", platform::user()));
        Ok(Self {
            config: usual.config_dir().to_owned(),
            state: usual.state_dir().unwrap_or(usual.data_local_dir()).to_owned(),
            sockets: platform::runtime_folder().map_or_else(|| temporary("sockets"), |all| all.join("tabshell")),
            scratch: temporary("scratch"),
        })
    }

    /// Everything under one folder.
    pub fn under(home: &Path) -> Self {
        Self { config: home.into(), state: home.into(), sockets: home.join("sockets"), scratch: home.join("scratch") }
    }

    /// Where each session's journal is kept.
    pub fn journal(&self) -> PathBuf {
        self.state.join("journal")
    }

    /// Makes a folder that only its owner can enter. One that someone else put there first is refused.
    pub fn make_private(folder: &Path) -> Result<()> {
        let make = || {
            DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(folder)?;
            let found = fs::symlink_metadata(folder)?;
            if !found.is_dir() || found.uid() != platform::user() {
                return Err(io::Error::other("it is a link, or belongs to another user"));
            }
            if found.mode() & 0o777 != OWNER_ONLY {
                fs::set_permissions(folder, Permissions::from_mode(OWNER_ONLY))?;
            }
            Ok(())
        };
        make().map_err(|cause| unusable(folder, &cause))
    }
}

/// An absolute path with no `..` in it, since Chromium refuses to write to one that has. The folder need not exist.
pub(crate) fn absolute(folder: &Path) -> Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(folder).map_err(|cause| unusable(folder, &cause))?.components() {
        if part == Component::ParentDir {
            // After a link, `..` is the parent of what the link leads to.
            resolved = resolved.canonicalize().unwrap_or(resolved);
            resolved.pop();
        } else {
            resolved.push(part);
        }
    }
    Ok(resolved)
}

fn unusable(folder: &Path, cause: &io::Error) -> tabshell_ops::Error {
    codes::FOLDER.error(format!("cannot use the folder {folder:?}: {cause}"))
}
