//! The further rules for files under a [`FileGuard`](crate::policy::FileGuard).

use std::io::Read;
use std::path::Path;

use super::{Files, GrantedPath, Right, kinds, refused};
use crate::error::Result;

/// How much of a file is searched for credentials.
const SEARCHED_BYTES: u64 = 256 << 10;

impl Files {
    /// Whether the session has made this file, given by its real path.
    pub(crate) fn is_own(&self, real: &Path) -> bool {
        real.starts_with(&self.temporary_folder) || self.created.lock().contains(real)
    }

    /// Notes that a file's content is about to reach a script or a page, unless that needs approval.
    pub(super) fn admit_read(&self, place: &GrantedPath) -> Result<()> {
        let real = place.real();
        let Some(guard) = self.guard.as_ref().filter(|_| !self.is_own(&real) && !kinds::is_in_package(&real)) else {
            return Ok(());
        };
        // What cannot be opened gives nothing away, and its reader will say why.
        let Ok(file) = place.open_to_read(&real) else { return Ok(()) };
        let mut start = Vec::new();
        let _ = file.take(SEARCHED_BYTES).read_to_end(&mut start);
        let name = real.strip_prefix(&self.working_folder).unwrap_or(&real);
        if kinds::holds_credentials(name, &start) {
            guard.check_credentials(name)?;
        } else if self.is_in_skill(&real) {
            return Ok(());
        }
        guard.read_file(name)
    }

    /// A project that is itself a skill is still the user's work.
    fn is_in_skill(&self, real: &Path) -> bool {
        let folders = real.ancestors().skip(1).take_while(|folder| !self.working_folder.starts_with(folder));
        folders.map(|folder| folder.join("SKILL.md")).any(|manifest| manifest.is_file() && !self.is_own(&manifest))
    }

    /// Whether only data may be made there.
    pub(super) fn takes_only_data(&self, place: &GrantedPath) -> bool {
        self.guard.is_some() && place.grant.right == Right::Create
    }

    /// Data is never executable.
    pub(super) fn widest_mode(&self, place: &GrantedPath) -> u32 {
        if self.takes_only_data(place) { 0o666 } else { 0o777 }
    }

    pub(super) fn check_creation(&self, place: &GrantedPath, is_folder: bool) -> Result<()> {
        let danger = self.takes_only_data(place).then(|| kinds::danger_of(&place.inner, is_folder)).flatten();
        let Some(danger) = danger else { return Ok(()) };
        Err(refused(&place.inner, Right::Create, danger).with_hint(
            "Give it a plain name, as a picture, video, PDF, table, text or archive, or put it under nodeRepl.tmpDir. \
             Other files need tabshell to be started with --allow-write DIR.",
        ))
    }
}
