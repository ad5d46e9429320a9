//! What a batch has begun and ended, on disk before anything depends on it, so that a killed batch can go on.

use std::collections::HashMap;
use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabshell::trust::sha256;
use tabshell::{CellResult, Error, Failure, Folders, Layer, Notice, Outcome, Result};

use super::{BatchOptions, Program};
use crate::{codes, print};

/// How a row ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    #[value(skip)]
    Ok,
    /// Its script threw
    Failed,
    /// It was cut short, or its last action may have reached the page
    Unknown,
    #[value(skip)]
    NotRun,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ending {
    pub status: Fate,
    pub result: Option<Value>,
    pub error: Option<Failure>,
    pub output: String,
    pub notices: Vec<Notice>,
    pub images: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Entry {
    Began(String),
    Ended(String, Box<Ending>),
    /// Every row succeeded and was reported.
    Complete,
}

/// A file of JSON lines, locked while its batch runs.
pub struct Ledger {
    file: File,
    path: PathBuf,
}

impl Ledger {
    /// Also gives how each row ended in earlier runs, by its key.
    pub fn open(
        folders: &Folders,
        program: &Program,
        rows: &Path,
        options: &BatchOptions,
    ) -> Result<(Self, HashMap<String, Ending>)> {
        let folder = folders.state.join("batches");
        Folders::make_private(&folder)?;
        let rows = rows.canonicalize().unwrap_or_else(|_| rows.to_owned());
        let identity = format!("{:?}", (program.entry, &rows, &program.args));
        let path = folder.join(sha256(identity.as_bytes())).with_extension("jsonl");
        let open = || -> io::Result<_> {
            let mut file = OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(&path)?;
            file.try_lock().map_err(|cause| match cause {
                TryLockError::WouldBlock => io::Error::other("this same batch is running"),
                TryLockError::Error(cause) => cause,
            })?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            // A line that a crash tore is left out, so its row counts as not begun or as not ended.
            let lines = bytes.split(|byte| *byte == b'\n');
            let mut entries: Vec<_> = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
            let goes_on = options.resume || !options.retry.is_empty();
            if options.restart || (!goes_on && matches!(entries.last(), Some(Entry::Complete))) {
                file.set_len(0)?;
                entries.clear();
            }
            Ok((file, entries))
        };
        let (file, entries) = open().map_err(|cause| unusable(&path, &cause))?;
        if entries.is_empty() && !options.retry.is_empty() && !options.restart {
            let error = codes::WRONG_CALL.error("this batch has not run before, so there is nothing to retry");
            return Err(error.with_hint("Give the same script, file and arguments as then, or leave out --retry."));
        }
        let endings = entries.into_iter().filter_map(|entry| match entry {
            Entry::Began(key) => {
                let error = codes::ROW_CUT_SHORT.error("the batch was killed while this row ran");
                Some((key, Ending::without_run(Fate::Unknown, Some(error))))
            }
            Entry::Ended(key, ending) => Some((key, *ending)),
            Entry::Complete => None,
        });
        Ok((Self { file, path }, endings.collect()))
    }

    /// Waits for the disk, since a row whose start is lost would run twice.
    pub fn note_start(&self, key: &str) -> Result<()> {
        self.append(&Entry::Began(key.into()))?;
        self.file.sync_data().map_err(|cause| unusable(&self.path, &cause))
    }

    pub fn note_end(&self, key: &str, ending: &Ending) -> Result<()> {
        self.append(&Entry::Ended(key.into(), Box::new(ending.clone())))
    }

    pub fn close(&self) -> Result<()> {
        self.append(&Entry::Complete)
    }

    /// The line break comes first, so that a torn line never spoils the next.
    fn append(&self, entry: &Entry) -> Result<()> {
        let append = || (&self.file).write_all(format!("\n{}", serde_json::to_string(entry)?).as_bytes());
        append().map_err(|cause| unusable(&self.path, &cause))
    }
}

impl Ending {
    pub fn new(CellResult { output, failure, notices, images, .. }: CellResult, result: Option<Value>) -> Self {
        let status = match failure.as_ref().map(|failure| &failure.error) {
            None => Fate::Ok,
            Some(Error { outcome: Some(Outcome::Unknown), .. } | Error { layer: Layer::Kernel, .. }) => Fate::Unknown,
            Some(_) => Fate::Failed,
        };
        Self {
            status,
            result,
            error: failure,
            output,
            notices,
            images: images.iter().filter_map(print::save).collect(),
        }
    }

    pub fn without_run(status: Fate, error: Option<Error>) -> Self {
        Self { status, ..Self::new(error.map(CellResult::from).unwrap_or_default(), None) }
    }
}

fn unusable(path: &Path, cause: &io::Error) -> Error {
    codes::LEDGER.error(format!("cannot use the batch's record {path:?}: {cause}"))
}
