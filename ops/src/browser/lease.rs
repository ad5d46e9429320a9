//! Keeps two sessions from sharing a tab, whichever way each reaches its browser.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A lock on a file named for the tab. The system lets go of it when its session dies.
pub struct Lease {
    path: PathBuf,
    _lock: File,
}

impl Lease {
    /// `None` while another session has it.
    pub fn take(sockets: &Path, target: &str) -> io::Result<Option<Self>> {
        let folder = sockets.join("leases");
        fs::create_dir_all(&folder)?;
        let path = folder.join(target.replace(|character: char| !character.is_ascii_alphanumeric(), "-"));
        loop {
            let file = File::create(&path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Ok(None),
                locked => locked?,
            }
            // Its last holder may have removed the file since it was opened.
            if path.metadata().map(|named| named.ino()).ok() == Some(file.metadata()?.ino()) {
                return Ok(Some(Self { path, _lock: file }));
            }
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // A leftover file is harmless: only the lock counts.
        let _ = fs::remove_file(&self.path);
    }
}
