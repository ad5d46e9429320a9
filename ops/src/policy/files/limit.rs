//! Narrows a session's folders to those that a skill declares.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Files, Grant, Right, failed};
use crate::error::{Error, Result};

/// The only folders that a skill may use, besides its session's temporary one. It cannot gain one by naming it.
#[derive(Debug, Clone)]
pub struct FolderLimit {
    /// The file that declares them.
    pub manifest: PathBuf,
    /// The skill's own folder, which it may always read.
    pub own: PathBuf,
    /// Folders that it reads.
    pub read: Vec<PathBuf>,
    /// Folders that it reads and writes, which are made if need be.
    pub write: Vec<PathBuf>,
}

impl Files {
    pub(super) fn narrow(mut self, limit: &FolderLimit) -> Result<Self> {
        let narrow = |folder: &Path, needed| {
            let place = self.locate(folder, needed)?;
            if needed == Right::Read {
                return Grant::open(&place.real(), needed);
            }
            fs::create_dir_all(place.real()).map_err(|cause| failed("make the folder", folder, &cause))?;
            Grant::open(&place.real(), place.grant.right)
        };
        let explain = |error: Error| Error {
            message: format!("{}; {} declares that folder", error.message, limit.manifest.display()),
            ..error
        };
        let declared = (limit.write.iter().map(|folder| narrow(folder, Right::Create)))
            .chain(limit.read.iter().map(|folder| narrow(folder, Right::Read)));
        self.grants = (declared.map(|grant| grant.map_err(explain)))
            .chain([Grant::open(&limit.own, Right::Read), Grant::open(&self.temporary_folder, Right::Overwrite)])
            .collect::<Result<_>>()?;
        self.manifest = Some(limit.manifest.clone());
        Ok(self)
    }
}
