//! The journals that the live view can show: those in the usual folder, and one that was named by its path.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tabshell_ops::{Event, EventKind, Journal, Result};

use super::run::Run;
use crate::codes;

#[derive(Debug)]
pub struct Journals {
    folder: PathBuf,
    named: Option<PathBuf>,
    /// What each file said when it last changed.
    runs: Mutex<HashMap<PathBuf, (SystemTime, Option<Run>)>>,
}

impl Journals {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, named: None, runs: Mutex::default() }
    }

    /// Returns the name by which the page asks for it.
    pub fn add(&mut self, file: &Path) -> Result<String> {
        read::<Event>(file)?;
        Ok(name_of(self.named.insert(file.to_owned())))
    }

    /// The page's word is only ever compared, so it cannot name any other file.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        self.named.iter().cloned().chain(self.files()).find(|file| name_of(file) == name)
    }

    /// All that can be read, the newest first.
    pub fn runs(&self) -> Vec<Run> {
        let known = &mut *self.runs.lock();
        let describe = |file: PathBuf| {
            let changed = file.metadata().ok()?.modified().ok()?;
            let kept = known.remove(&file).filter(|(then, _)| *then == changed);
            let run = kept.map_or_else(|| Run::read(&file).ok(), |(_, run)| run);
            Some((file, (changed, run)))
        };
        // One that is being rewritten has a twin with a dot-name for a moment.
        let is_latest_part =
            |file: &PathBuf| !name_of(file).ends_with(".earlier.jsonl") && !name_of(file).starts_with('.');
        *known = self.files().filter(is_latest_part).filter_map(describe).collect();
        let mut runs: Vec<_> = known.values().filter_map(|(_, run)| Some(run.clone()?.brought_up_to_date())).collect();
        runs.sort_by(|one, other| (&other.started, &other.file).cmp(&(&one.started, &one.file)));
        runs
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
    }
}

pub fn read<Line: DeserializeOwned>(file: &Path) -> Result<Vec<Line>> {
    Journal::read(file).map_err(|reason| codes::NOTHING_TO_WATCH.error(format!("cannot show {file:?}: {reason}")))
}

/// What the script did, without what its pages did.
pub fn read_script(file: &Path) -> Result<Vec<Event>> {
    let mut events: Vec<Event> = read(file)?;
    events.retain(|it| !matches!(it.kind, EventKind::Picture(_) | EventKind::Request { .. } | EventKind::Log { .. }));
    Ok(events)
}

pub fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
