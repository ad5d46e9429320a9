//! The journals that the live view can show: those in the usual folder, and one that was named by its path.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tabshell_ops::live::Summary;
use tabshell_ops::{Event, EventKind, Journal, Result};

use crate::codes;

const MOST_LISTED: usize = 20;
const LONGEST_HEADER: u64 = 16 << 10;

#[derive(Debug)]
pub struct Journals {
    folder: PathBuf,
    named: Option<PathBuf>,
}

impl Journals {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, named: None }
    }

    /// Returns the name by which the page asks for it.
    pub fn add(&mut self, file: &Path) -> Result<String> {
        read(file)?;
        Ok(name_of(self.named.insert(file.to_owned())))
    }

    /// The page's word is only ever compared, so it cannot name any other file.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        self.named.iter().cloned().chain(self.files()).find(|file| name_of(file) == name)
    }

    /// The newest of those whose sessions have ended.
    pub fn finished(&self, running: &[Summary]) -> Vec<Value> {
        let mut files: Vec<_> = self.files().collect();
        files.sort();
        let is_finished =
            |name: &String| !name.ends_with(".earlier.jsonl") && !running.iter().any(|session| session.writes(name));
        let describe = |file: &PathBuf| {
            let name = Some(name_of(file)).filter(is_finished)?;
            let first = BufReader::new(File::open(file).ok()?.take(LONGEST_HEADER)).lines().next()?.ok()?;
            let Event { kind: EventKind::SessionStarted { folder, .. }, time, .. } =
                serde_json::from_str(&first).ok()?
            else {
                return None;
            };
            Some(json!({ "name": name, "started": time, "folder": folder }))
        };
        files.iter().rev().filter_map(describe).take(MOST_LISTED).collect()
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
    }
}

pub fn read(file: &Path) -> Result<Vec<Event>> {
    Journal::read(file).map_err(|reason| codes::NOTHING_TO_WATCH.error(format!("cannot show {file:?}: {reason}")))
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
