//! A batch's record on disk: a header, a line for each row, and then a line whenever a row begins or ends.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabshell::RETENTION;
use tempfile::NamedTempFile;

use super::ending::{Ending, Run};
use super::fingerprint::Fingerprints;

const VERSION: u64 = 2;

/// What a batch runs, on what, and as whom.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub entry: String,
    pub file: String,
    /// A hash, since they may hold a password.
    pub args: String,
    pub profile: Option<String>,
    /// With any options that sign it in.
    pub browser: String,
    /// The hash of the script. An edit leaves it the same batch.
    pub code: String,
}

#[derive(Default)]
pub struct Record {
    pub path: PathBuf,
    /// Version 1 has none.
    pub origin: Option<Origin>,
    pub rows: Vec<KnownRow>,
    pub is_running: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KnownRow {
    pub values: Fingerprints,
    /// All that version 1 knew of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_key: Option<String>,
    /// Whether it was in the file at the last run.
    pub is_listed: bool,
    pub run: Option<Run>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u64,
    origin: Option<Origin>,
    /// By which a file that was cut is noticed.
    rows: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum OldEntry {
    Began(String),
    Ended(String, Box<Ending>),
    Complete,
}

impl Record {
    /// Reads only the first line.
    pub fn origin_at(path: &Path) -> io::Result<Option<Origin>> {
        let mut line = String::new();
        BufReader::new(File::open(path)?).read_line(&mut line)?;
        Ok(read_header(line.as_bytes())?.origin)
    }

    pub fn is_running_at(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Results that are too old come as expired.
    pub fn read(path: &Path) -> io::Result<Self> {
        let (bytes, modified) = (std::fs::read(path)?, path.metadata()?.modified()?);
        // Version 1 starts each line with its break, and names its files by one hash.
        let has_old_name = !path.file_name().unwrap_or_default().as_encoded_bytes().contains(&b'-');
        let (origin, mut rows) = match bytes.first() {
            None | Some(b'\n') if has_old_name => (None, read_version_1(&bytes, modified)?),
            _ => read_lines(&bytes)?,
        };
        let runs = rows.iter_mut().filter_map(|row| row.run.as_mut());
        runs.filter(|run| is_expired(run.time().min(modified))).for_each(Run::expire);
        Ok(Self { path: path.to_owned(), origin, rows, is_running: Self::is_running_at(path) })
    }

    /// Replaces the file whole, and gives it locked and ready for more lines.
    pub fn write(&self) -> io::Result<File> {
        let folder = self.path.parent().unwrap_or(Path::new("."));
        let draft = NamedTempFile::new_in(folder)?;
        draft.as_file().lock()?;
        let mut lines = BufWriter::new(draft.as_file());
        write_line(&mut lines, &Header { version: VERSION, origin: self.origin.clone(), rows: self.rows.len() })?;
        self.rows.iter().try_for_each(|row| write_line(&mut lines, row))?;
        lines.into_inner()?.sync_all()?;
        let file = draft.persist(&self.path)?;
        File::open(folder)?.sync_all()?;
        Ok(file)
    }

    pub fn last_run(&self) -> Option<SystemTime> {
        self.rows.iter().filter_map(|row| Some(row.run.as_ref()?.time())).max()
    }
}

pub fn is_expired(time: SystemTime) -> bool {
    time.elapsed().is_ok_and(|age| age > RETENTION)
}

pub fn write_line(mut output: impl Write, line: &impl Serialize) -> io::Result<()> {
    output.write_all(format!("{}\n", serde_json::to_string(line)?).as_bytes())
}

fn read_header(line: &[u8]) -> io::Result<Header> {
    let header: Value = serde_json::from_slice(line).map_err(|_| damaged(0))?;
    match header["version"].as_u64() {
        Some(VERSION) | None => serde_json::from_value(header).map_err(|_| damaged(0)),
        Some(other) => {
            Err(io::Error::other(format!("it is of version {other}, and this tabshell reads up to {VERSION}")))
        }
    }
}

fn read_lines(bytes: &[u8]) -> io::Result<(Option<Origin>, Vec<KnownRow>)> {
    let mut lines = bytes.split_inclusive(|byte| *byte == b'\n');
    let header = read_header(lines.next().unwrap_or_default())?;
    let mut rows = Vec::<KnownRow>::new();
    for index in 1..=header.rows {
        rows.push(serde_json::from_slice(lines.next().unwrap_or_default()).map_err(|_| damaged(index))?);
    }
    for (index, line) in lines.enumerate() {
        match serde_json::from_slice::<(usize, Run)>(line) {
            Ok((row, run)) if row < rows.len() => rows[row].run = Some(run),
            // A crash tore the last line, so its row counts as not begun or as not ended.
            Err(_) if !line.ends_with(b"\n") && matches!(line[0], b'[' | 0) => {}
            _ => return Err(damaged(1 + header.rows + index)),
        }
    }
    Ok((header.origin, rows))
}

fn read_version_1(bytes: &[u8], modified: SystemTime) -> io::Result<Vec<KnownRow>> {
    let (mut rows, mut places) = (Vec::<KnownRow>::new(), HashMap::new());
    for (index, line) in bytes.split(|byte| *byte == b'\n').enumerate() {
        let (key, ending) = match serde_json::from_slice(line) {
            Ok(OldEntry::Began(key)) => (key, Ending::cut_short()),
            Ok(OldEntry::Ended(key, ending)) => (key, *ending),
            Ok(OldEntry::Complete) => continue,
            // There, later runs went on after a torn line.
            Err(cause) if cause.is_eof() => continue,
            Err(_) => return Err(damaged(index)),
        };
        let place = *places.entry(key.clone()).or_insert(rows.len());
        if place == rows.len() {
            rows.push(KnownRow { old_key: Some(key), is_listed: true, ..KnownRow::default() });
        }
        rows[place].run = Some(Run::new(ending, modified));
    }
    Ok(rows)
}

fn damaged(index: usize) -> io::Error {
    io::Error::other(format!("line {} is damaged", index + 1))
}
