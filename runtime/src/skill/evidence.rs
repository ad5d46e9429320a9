//! What a failed run leaves for whoever must fix it.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, io};

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use serde_json::json;
use tabshell_ops::{RETENTION, platform};

use crate::{CellResult, Session};

const PREFIX: &str = "tabshell-failure-";
const SWEEP_INTERVAL: Duration = Duration::from_secs(60 * 60);

/// If the run failed while it had a tab, keeps its step and that tab's snapshot and screenshot, and says where in the
/// failure's hint. Gives the folder, which is in the system's temporary one, since the session's own is about to go.
pub async fn keep_evidence(session: &Session, ended: &mut CellResult) -> Option<PathBuf> {
    let (failure, page) = (ended.failure.as_mut()?, ended.failed_page.take()?);
    // What the script left running must not go on.
    session.reset().await.ok()?;
    let reason = page.blank.as_deref().unwrap_or("The page could not be read.");
    let snapshot = page.snapshot.clone().unwrap_or_else(|| format!("No snapshot: {reason}"));
    let texts = session.redact(json!([failure.to_string(), snapshot])).await?;
    let [step, snapshot] = serde_json::from_value::<[String; 2]>(texts).ok()?;
    remove_old_evidence();
    let jpeg = page.jpeg.and_then(|jpeg| BASE64_STANDARD.decode(jpeg).ok());
    let kept = if jpeg.is_none() { "step and a snapshot" } else { "step, a snapshot and a screenshot" };
    let (hint, saved) = (&failure.error.hint, save(&step, &snapshot, jpeg.as_deref()));
    failure.error.hint = match &saved {
        Ok(folder) => format!("{hint} The {kept} are in {}", folder.display()),
        Err(cause) => format!("{hint} The {kept} could not be saved: {cause}"),
    }
    .into();
    saved.ok()
}

/// Whether this is a folder that [`keep_evidence`] has made for this user.
pub(crate) fn is_evidence(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
        && folder.symlink_metadata().is_ok_and(|found| found.is_dir() && found.uid() == platform::user())
}

/// Removes the user's evidence once it is as old as [`RETENTION`]. A process looks at most once an hour.
pub fn remove_old_evidence() {
    static LAST_SWEEP: Mutex<Option<Instant>> = Mutex::new(None);
    let mut last_sweep = LAST_SWEEP.lock();
    if last_sweep.is_some_and(|last| last.elapsed() < SWEEP_INTERVAL) {
        return;
    }
    *last_sweep = Some(Instant::now());
    let is_expired = |found: fs::Metadata| {
        let age = found.modified().ok().and_then(|time| time.elapsed().ok());
        age.is_some_and(|age| age > RETENTION)
    };
    for entry in env::temp_dir().read_dir().into_iter().flatten().flatten() {
        if is_evidence(&entry.path()) && entry.metadata().is_ok_and(is_expired) {
            // Another process may have been quicker.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn save(step: &str, snapshot: &str, jpeg: Option<&[u8]>) -> io::Result<PathBuf> {
    let owner_only = fs::Permissions::from_mode(0o700);
    let folder = tempfile::Builder::new().prefix(PREFIX).permissions(owner_only).tempdir()?;
    fs::write(folder.path().join("step.txt"), format!("{step}\n"))?;
    fs::write(folder.path().join("snapshot.txt"), format!("{snapshot}\n"))?;
    if let Some(jpeg) = jpeg {
        fs::write(folder.path().join("screenshot.jpeg"), jpeg)?;
    }
    Ok(folder.keep())
}
