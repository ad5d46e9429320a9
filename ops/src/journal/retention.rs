//! Which journals are removed, so that their folder stays bounded in size, number and age.

use std::cmp::Reverse;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

use super::Journal;
use super::store::{EARLIER, EXTENSION};

/// How long journals, a batch's results and the evidence of a failure are kept.
pub const RETENTION: Duration = Duration::from_secs(14 * 24 * 60 * 60);
const FOLDER_SIZE: u64 = 512 << 20;
const FILE_COUNT: usize = 200;

/// Keeps the newest files that fit the bounds, and those of running sessions.
pub fn remove_old(folder: &Path) -> io::Result<()> {
    let paths = folder.read_dir()?.flatten().map(|entry| entry.path());
    let mut files: Vec<_> = (paths.filter(|path| path.extension().is_some_and(|found| found == EXTENSION)))
        .filter_map(|path| path.metadata().and_then(|found| Ok((found.modified()?, found.len(), path))).ok())
        .collect();
    files.sort_by_key(|(modified, ..)| Reverse(*modified));
    let mut total = 0;
    for (index, (modified, size, path)) in files.into_iter().enumerate() {
        total += size;
        let is_old = modified.elapsed().is_ok_and(|age| age > RETENTION);
        if (index + 1 >= FILE_COUNT || total > FOLDER_SIZE || is_old) && !Journal::is_in_use(&path) {
            // Another session may have been quicker.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

impl Journal {
    /// Whether the session that writes this file is running. It holds a lock on its latest part.
    pub fn is_in_use(part: &Path) -> bool {
        let name = part.file_name().unwrap_or_default().to_string_lossy().replace(EARLIER, EXTENSION);
        File::open(part.with_file_name(name))
            .is_ok_and(|latest| matches!(latest.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}
