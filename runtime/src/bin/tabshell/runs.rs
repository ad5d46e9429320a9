//! `tabshell watch --list` and `--export`: past runs, without the live view.

use std::path::{Path, PathBuf};

use serde_json::json;
use tabshell::{Folders, Replay, Run, RunOutcome, Session};

use crate::codes;
use crate::print::{self, Format, Status};
use crate::process::Signals;

pub fn list(folders: &Folders, format: Format) -> Status {
    let runs = Run::all(folders);
    let lines = runs.iter().rev().map(|run| {
        let outcome = json!(run.outcome);
        let (outcome, time) = (outcome.as_str().unwrap_or_default(), run.started.get(..19).unwrap_or_default());
        let error = run.error.as_ref().filter(|_| run.outcome == RunOutcome::Failed).map(|it| format!(": {it}"));
        format!("{time}Z  {outcome:10}  {}  {}{}", run.file.display(), run.name, error.unwrap_or_default())
    });
    print::either(format, json!(runs), lines);
    if runs.is_empty() {
        print::aside("No run has left a journal.");
    }
    Status::Success
}

pub async fn export(subject: Option<&str>, to: &Path, folders: &Folders, format: Format) -> anyhow::Result<Status> {
    let is_video = match to.extension().and_then(|it| it.to_str()).map(str::to_lowercase).as_deref() {
        Some("html" | "htm") => false,
        Some("webm") => true,
        _ => {
            let error = codes::WRONG_CALL.error(format!("cannot export to {to:?}"));
            return Err(error.with_hint("Name a file that ends in .html or .webm.").into());
        }
    };
    let journal = journal_of(subject, folders)?;
    let (replay, mut signals) = (Replay::read(&journal)?, Signals::listen()?);
    let bytes = if is_video {
        tokio::select! {
            video = replay.to_video(Session::builder().folders(folders.clone())) => video?,
            signal = signals.next() => return Ok(Status::Signalled(signal)),
        }
    } else {
        replay.to_html().into_bytes()
    };
    std::fs::write(to, &bytes).map_err(|cause| {
        codes::WRONG_CALL.error(format!("cannot write {to:?}: {cause}")).with_hint("Name a file that you can write.")
    })?;
    let line = format!("Wrote {} ({} KiB) from {}", to.display(), bytes.len().div_ceil(1024), journal.display());
    print::either(format, json!({ "file": to, "bytes": bytes.len(), "journal": journal }), [line]);
    Ok(Status::Success)
}

/// A path, or else the newest run of that name, session or journal. Without a subject, the newest of all.
pub fn journal_of(subject: Option<&str>, folders: &Folders) -> tabshell::Result<PathBuf> {
    if let Some(path) = subject.filter(|it| it.contains('/') || (it.ends_with(".jsonl") && Path::new(it).is_file())) {
        return Ok(path.into());
    }
    let answers_to = |run: &Run, name: &str| {
        run.name == name || run.host.as_deref() == Some(name) || run.file.file_name().is_some_and(|it| it == name)
    };
    let run = Run::all(folders).into_iter().find(|run| subject.is_none_or(|name| answers_to(run, name)));
    let file = run.map(|run| run.file).or(subject.map(PathBuf::from).filter(|path| path.is_file()));
    file.ok_or_else(|| {
        let reason = subject
            .map_or("no run has left a journal".to_owned(), |name| format!("no journal or run is named {name:?}"));
        codes::WRONG_CALL.error(reason).with_hint("`tabshell watch --list` shows them.")
    })
}
