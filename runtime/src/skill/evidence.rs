//! What a failed run leaves for whoever must fix it.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, io};

use parking_lot::Mutex;
use serde_json::json;
use tabshell_ops::{RETENTION, platform};

use crate::{Cell, CellResult, Image, Session};

const TIME_LIMIT: Duration = Duration::from_secs(12);
const PREFIX: &str = "tabshell-failure-";
const SWEEP_INTERVAL: Duration = Duration::from_secs(60 * 60);

/// An ordinary cell, so that the rules and the redaction of secrets hold for what is kept. The fields that the
/// snapshot masks are painted over in the picture.
const LOOK: &str = r#"
const tab = await (await import("tabshell:browser-client")).createGlobals().browser.tabs.selected();
if (tab) {
  const snapshot = await tab.snapshot().catch((error) => `No snapshot: ${error.message}`);
  nodeRepl.setResponseMeta({ snapshot });
  const secret = String(snapshot).split("\n").filter((line) => line.includes("••••••"));
  const mask = secret.flatMap((line) => /(?<= )e\d+\b/.exec(line.replace(/"(\\.|[^"])*"/g, "")) ?? []).map((id) => tab.ref(id));
  await nodeRepl.emitImage(await tab.screenshot({ mask }));
}"#;

/// If the run failed while it had a tab, keeps its step and that tab's snapshot and screenshot, and says where in the
/// failure's hint. It gives the folder, which is in the system's temporary one, since the session's own is about to go.
pub async fn keep_evidence(session: &Session, ended: &mut CellResult) -> Option<PathBuf> {
    // Whoever stopped it has seen the page, and may have paused the session too.
    let failure = ended.failure.as_mut().filter(|it| !it.error.is(crate::codes::STOPPED))?;
    // What the script left running must not go on, nor change the page.
    session.reset().await.ok()?;
    let mut look = Cell::new(LOOK);
    look.timeout = Some(TIME_LIMIT);
    look.title = Some("Keep the evidence of the failure".into());
    let mut seen = session.run(look).await;
    ended.notices.append(&mut seen.notices);
    let snapshot = seen.response_meta.get("snapshot")?;
    let texts = session.redact(json!([failure.to_string(), snapshot])).await;
    let [step, snapshot]: [String; 2] = serde_json::from_value(texts?).ok()?;
    remove_old_evidence();
    let kept = if seen.images.is_empty() { "step and a snapshot" } else { "step, a snapshot and a screenshot" };
    let hint = &failure.error.hint;
    let saved = save(&step, &snapshot, &seen.images);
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

fn save(step: &str, snapshot: &str, images: &[Image]) -> io::Result<PathBuf> {
    let owner_only = fs::Permissions::from_mode(0o700);
    let folder = tempfile::Builder::new().prefix(PREFIX).permissions(owner_only).tempdir()?;
    fs::write(folder.path().join("step.txt"), format!("{step}\n"))?;
    fs::write(folder.path().join("snapshot.txt"), format!("{snapshot}\n"))?;
    for image in images {
        fs::write(folder.path().join("screenshot").with_extension(&image.format), &image.bytes)?;
    }
    Ok(folder.keep())
}
