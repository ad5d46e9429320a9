//! Lists, makes, removes and renames what is in a folder.

use std::fs::FileTimes;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use cap_std::fs::{DirBuilder, DirBuilderExt, FileType};

use super::{Files, GrantedPath, Right, Tried, not_ours, refused};
use crate::codes;

/// Each thing in a folder is judged before the folder moves, and the session waits meanwhile.
const RENAME_LIMIT: usize = 20_000;

impl Files {
    /// The names that a script may see, in order.
    pub(super) fn list(&self, path: &Path) -> Tried<Vec<(PathBuf, FileType)>> {
        let folder = self.locate(path, Right::Read)?;
        let mut entries = folder.entries()?;
        entries.retain(|(name, _)| self.judge(&folder.real().join(name), name, Right::Read).is_ok());
        entries.sort_by(|(first, _), (second, _)| first.cmp(second));
        Ok(entries)
    }

    pub(super) fn make_folder(&self, place: &GrantedPath, mode: u32) -> io::Result<()> {
        place.grant.handle().create_dir_with(place.path(), DirBuilder::new().mode(mode & 0o777))?;
        self.created.lock().insert(place.real());
        Ok(())
    }

    /// Makes a folder and its parents, and returns the first that was missing.
    pub(super) fn make_folders(&self, place: &GrantedPath, mode: u32) -> Tried<Option<PathBuf>> {
        let (mut step, mut first) = (GrantedPath { grant: place.grant, inner: PathBuf::new() }, None);
        for name in &place.inner {
            step.inner.push(name);
            match self.make_folder(&step, mode) {
                Ok(()) => first = first.or(Some(step.real())),
                // A parent that is no folder fails the next step.
                Err(cause)
                    if cause.kind() == io::ErrorKind::AlreadyExists
                        && (step.inner != place.inner || place.grant.handle().is_dir(&step.inner)) => {}
                Err(cause) => return Err(cause.into()),
            }
        }
        Ok(first)
    }

    pub(super) fn set_attributes(&self, path: &Path, mode: Option<u32>, times: Option<[f64; 2]>) -> Tried<()> {
        let place = self.locate_to_change(&self.readable(path)?)?;
        let is_folder = place.real().is_dir();
        let entry =
            if is_folder { place.grant.handle().open(place.path())?.into_std() } else { place.open_to_read(path)? };
        if let Some(mode) = mode {
            let widest = if is_folder { 0o777 } else { self.widest_mode(&place) };
            entry.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode & widest))?;
        }
        if let Some([accessed, modified]) =
            times.map(|times| times.map(|time| UNIX_EPOCH + Duration::from_millis(time as u64)))
        {
            entry.set_times(FileTimes::new().set_accessed(accessed).set_modified(modified))?;
        }
        Ok(())
    }

    pub(super) fn remove(&self, path: &Path, is_folder: bool) -> Tried<()> {
        let place = self.locate_to_change(path)?;
        if !is_folder {
            place.grant.handle().remove_file(&place.inner)?;
        } else if let Err(cause) = place.grant.handle().remove_dir(&place.inner) {
            let looks_empty = cause.kind() == io::ErrorKind::DirectoryNotEmpty && self.list(path)?.is_empty();
            let hidden = refused(path, Right::Overwrite, "holds dot-names or tabshell's own files");
            return Err(if looks_empty {
                hidden.with_hint("Leave this folder in place.").into()
            } else {
                cause.into()
            });
        }
        self.created.lock().remove(&place.real());
        Ok(())
    }

    pub(super) fn rename(&self, from: &Path, to: &Path) -> Tried<()> {
        let (source, target) = (self.locate_to_change(from)?, self.locate_entry(to, Right::Create)?);
        if target.grant.handle().symlink_metadata(target.path()).is_ok() {
            self.locate_to_change(to)?;
        }
        let moved = self.judge_move(&source, &target)?;
        source.grant.handle().rename(&source.inner, &target.grant.handle(), &target.inner)?;
        let mut created = self.created.lock();
        for (old, new) in moved {
            created.remove(&old);
            created.insert(new);
        }
        Ok(())
    }

    /// The old and new path of all that would move. A move could otherwise bring a hidden file into view.
    fn judge_move(&self, source: &GrantedPath, target: &GrantedPath) -> Tried<Vec<(PathBuf, PathBuf)>> {
        let is_folder = source.grant.handle().symlink_metadata(&source.inner)?.is_dir();
        let (mut unjudged, mut moved) = (vec![(source.real(), target.real(), is_folder)], Vec::new());
        while let Some((old, new, is_folder)) = unjudged.pop() {
            let place = self.judge(&old, &old, Right::Create)?;
            self.check_creation(&self.judge(&new, &new, Right::Create)?, is_folder)?;
            if !self.may_change(&place) {
                return Err(not_ours(&old).into());
            }
            // At its new path it counts as the session's own.
            self.admit_read(&place)?;
            if is_folder {
                let inside = place.entries()?.into_iter();
                unjudged.extend(inside.map(|(name, kind)| (old.join(&name), new.join(&name), kind.is_dir())));
            }
            moved.push((old, new));
            if moved.len() + unjudged.len() > RENAME_LIMIT {
                let message = format!("{:?} holds more than the limit of {RENAME_LIMIT} entries", source.real());
                return Err(codes::FILE.error(message).with_hint("Rename it in parts.").into());
            }
        }
        Ok(moved)
    }

    fn locate_to_change(&self, path: &Path) -> Tried<GrantedPath<'_>> {
        let place = self.locate_entry(path, Right::Create)?;
        place.grant.handle().symlink_metadata(place.path())?;
        if self.grants.iter().any(|grant| grant.root == place.real()) {
            let error = refused(path, Right::Overwrite, "is a granted folder itself");
            return Err(error.with_hint("Change what is inside it instead.").into());
        }
        if self.may_change(&place) { Ok(place) } else { Err(not_ours(path).into()) }
    }
}

impl GrantedPath<'_> {
    fn entries(&self) -> io::Result<Vec<(PathBuf, FileType)>> {
        let entries = self.grant.handle().read_dir(self.path())?;
        entries.map(|entry| entry.and_then(|entry| Ok((entry.file_name().into(), entry.file_type()?)))).collect()
    }
}
