//! What a failed run leaves for whoever must fix it.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs, io};

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::OptionFuture;
use parking_lot::Mutex;
use serde_json::json;
use tabshell_ops::{RETENTION, platform};

use super::repair::{self, FailedStep, Repair};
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
    let [error, snapshot] = serde_json::from_value::<[String; 2]>(texts).ok()?;
    let step = FailedStep::of(failure);
    let repair = OptionFuture::from(step.as_ref().map(|step| step.likeliest_repair(session))).await.flatten();
    remove_old_evidence();
    let jpeg = page.jpeg.and_then(|jpeg| BASE64_STANDARD.decode(jpeg).ok());
    let kept = if jpeg.is_none() { "step and a snapshot" } else { "step, a snapshot and a screenshot" };
    let (hint, saved) = (&failure.error.hint, save(&error, &snapshot, jpeg.as_deref(), repair.as_ref()));
    failure.error.hint = match &saved {
        Ok(folder) => {
            let advice = step.zip(repair).map(|(step, repair)| step.advice(&repair) + "\n");
            format!("{}The {kept} are in {}", advice.unwrap_or_else(|| format!("{hint} ")), folder.display())
        }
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
    for (_, folder) in own_evidence().filter(|(time, _)| time.elapsed().is_ok_and(|age| age > RETENTION)) {
        // Another process may have been quicker.
        let _ = fs::remove_dir_all(folder);
    }
}

/// The folders of the user's failed runs, the latest first.
pub(super) fn newest_evidence() -> impl Iterator<Item = PathBuf> {
    let mut all: Vec<_> = own_evidence().collect();
    all.sort();
    all.into_iter().rev().map(|(_, folder)| folder)
}

fn own_evidence() -> impl Iterator<Item = (SystemTime, PathBuf)> {
    let entries = env::temp_dir().read_dir().into_iter().flatten().flatten();
    let folders = entries.filter(|entry| is_evidence(&entry.path()));
    folders.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
}

fn save(step: &str, snapshot: &str, jpeg: Option<&[u8]>, repair: Option<&Repair>) -> io::Result<PathBuf> {
    let owner_only = fs::Permissions::from_mode(0o700);
    let folder = tempfile::Builder::new().prefix(PREFIX).permissions(owner_only).tempdir()?;
    fs::write(folder.path().join("step.txt"), format!("{step}\n"))?;
    fs::write(folder.path().join("snapshot.txt"), format!("{snapshot}\n"))?;
    if let Some(repair) = repair {
        fs::write(folder.path().join(repair::FILE), json!(repair).to_string())?;
    }
    if let Some(jpeg) = jpeg {
        fs::write(folder.path().join("screenshot.jpeg"), jpeg)?;
    }
    Ok(folder.keep())
}
