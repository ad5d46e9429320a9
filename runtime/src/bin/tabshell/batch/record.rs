//! A batch's record on disk: a header, a line for each row, and then a line whenever a row begins or ends.

use std::collections::{BTreeMap, HashMap};
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use tabshell::RETENTION;
use tempfile::NamedTempFile;

use super::ending::{Ending, Fate, Run, Timestamp};
use super::fingerprint::{Fingerprint, FingerprintTable, Fingerprints};

const VERSION: u64 = 2;

/// What a batch runs, on what, and as whom.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub entry: String,
    pub file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// A hash, since they may hold a password.
    pub args: String,
    pub profile: Option<String>,
    /// With any options that sign it in.
    pub browser: String,
    /// The hash of the script. An edit leaves it the same batch.
    pub code: String,
}

/// The rows' results stay on disk until they are asked for.
#[derive(Default)]
pub struct Record {
    pub path: PathBuf,
    /// Version 1 has none.
    pub origin: Option<Origin>,
    pub rows: Vec<KnownRow>,
    pub fingerprints: FingerprintTable,
    /// All that version 1 knew of a row, by its place.
    pub old_keys: HashMap<usize, String>,
    pub is_running: bool,
    /// With the time of its last change.
    file: Option<(File, SystemTime)>,
}

pub struct KnownRow {
    /// Whether it was in the file at the last run.
    pub is_listed: bool,
    pub run: Option<KnownRun>,
}

#[derive(Clone, Copy)]
pub struct KnownRun {
    pub status: Fate,
    pub at: Timestamp,
    /// Of its JSON in the file.
    offset: u64,
    length: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RowLine<Values, Run> {
    pub values: Values,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_key: Option<String>,
    pub is_listed: bool,
    pub run: Option<Run>,
}

pub type WholeRow<'a> = RowLine<Fingerprints<'a>, Run>;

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

    pub fn read(path: &Path) -> io::Result<Self> {
        let (mut file, mut first) = (File::open(path)?, [b'\n']);
        let modified = file.metadata()?.modified()?;
        // Version 1 starts each line with its break, and names its files by one hash.
        let has_old_name = !path.file_name().unwrap_or_default().as_encoded_bytes().contains(&b'-');
        if has_old_name && file.read_at(&mut first, 0).is_ok() && first == [b'\n'] {
            file = from_version_1(&std::fs::read(path)?, modified)?;
        }
        let mut record = Self { path: path.to_owned(), is_running: Self::is_running_at(path), ..Self::default() };
        record.read_lines(BufReader::new(&file))?;
        Ok(Self { file: Some((file, modified)), ..record })
    }

    /// A result that is too old comes as expired.
    pub fn run(&self, row: usize) -> io::Result<Option<Run>> {
        let (Some(known), Some((file, modified))) = (self.rows[row].run, &self.file) else { return Ok(None) };
        let mut bytes = vec![0; known.length as usize];
        file.read_exact_at(&mut bytes, known.offset)?;
        let mut run: Run = serde_json::from_slice(&bytes)?;
        if is_expired(run.at.time().min(*modified)) {
            run.expire();
        }
        Ok(Some(run))
    }

    pub fn whole_row(&self, row: usize) -> io::Result<WholeRow<'_>> {
        let (old_key, is_listed) = (self.old_keys.get(&row).cloned(), self.rows[row].is_listed);
        Ok(RowLine { values: self.fingerprints.row(row), old_key, is_listed, run: self.run(row)? })
    }

    /// Writes it anew with the rows that are to be kept, each on one line.
    pub fn rewrite(&self, is_kept: impl Fn(&usize) -> bool + Clone) -> io::Result<()> {
        let kept = (0..self.rows.len()).filter(is_kept);
        write(&self.path, self.origin.clone(), kept.clone().count(), kept.map(|row| self.whole_row(row))).map(drop)
    }

    pub fn last_run(&self) -> Option<Timestamp> {
        self.rows.iter().filter_map(|row| Some(row.run?.at)).max()
    }

    fn read_lines(&mut self, mut input: impl BufRead) -> io::Result<()> {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line)?;
        let (header, mut offset) = (read_header(&line)?, 0);
        self.origin = header.origin;
        for index in 1.. {
            offset += line.len() as u64;
            line.clear();
            if input.read_until(b'\n', &mut line)? == 0 && index > header.rows {
                break;
            }
            match self.add_line(&line, offset, index <= header.rows) {
                Some(()) => {}
                // A crash tore the last line, so its row counts as not begun or as not ended.
                None if index > header.rows && !line.ends_with(b"\n") && matches!(line[0], b'[' | 0) => {}
                None => return Err(damaged(index)),
            }
        }
        Ok(())
    }

    fn add_line(&mut self, line: &[u8], offset: u64, is_row: bool) -> Option<()> {
        let known = |text: &RawValue| {
            let (Run { at, ending, .. }, text) = (serde_json::from_str(text.get()).ok()?, text.get());
            let offset = offset + (text.as_ptr().addr() - line.as_ptr().addr()) as u64;
            Some(KnownRun { status: ending.status, at, offset, length: text.len().try_into().ok()? })
        };
        if !is_row {
            let (row, run): (usize, &RawValue) = serde_json::from_slice(line).ok()?;
            self.rows.get_mut(row)?.run = Some(known(run)?);
            return Some(());
        }
        let row: RowLine<BTreeMap<String, Fingerprint>, &RawValue> = serde_json::from_slice(line).ok()?;
        let run = if let Some(run) = row.run { Some(known(run)?) } else { None };
        self.fingerprints.add(row.values.iter().map(|(name, value)| (name, *value)));
        self.old_keys.extend(row.old_key.map(|key| (self.rows.len(), key)));
        self.rows.push(KnownRow { is_listed: row.is_listed, run });
        Some(())
    }
}

/// Replaces the file whole, and gives it locked and ready for more lines.
pub fn write<'a>(
    path: &Path,
    origin: Option<Origin>,
    count: usize,
    rows: impl Iterator<Item = io::Result<WholeRow<'a>>>,
) -> io::Result<File> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let draft = NamedTempFile::new_in(folder)?;
    draft.as_file().lock()?;
    let mut lines = BufWriter::new(draft.as_file());
    write_line(&mut lines, &Header { version: VERSION, origin, rows: count })?;
    for row in rows {
        write_line(&mut lines, &row?)?;
    }
    lines.into_inner()?.sync_all()?;
    let file = draft.persist(path)?;
    File::open(folder)?.sync_all()?;
    Ok(file)
}

/// The run of each row in turn, as a record that was just written has them.
pub fn runs_at(path: &Path) -> io::Result<impl Iterator<Item = io::Result<Option<Run>>> + use<>> {
    let lines = BufReader::new(File::open(path)?).lines().skip(1);
    Ok(lines.map(|line| Ok(serde_json::from_str::<RowLine<IgnoredAny, Run>>(&line?)?.run)))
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

/// The same record in today's version, in a file with no name.
fn from_version_1(bytes: &[u8], modified: SystemTime) -> io::Result<File> {
    let mut endings = IndexMap::new();
    for (index, line) in bytes.split(|byte| *byte == b'\n').enumerate() {
        let (key, ending) = match serde_json::from_slice(line) {
            Ok(OldEntry::Began(key)) => (key, Ending::cut_short()),
            Ok(OldEntry::Ended(key, ending)) => (key, *ending),
            Ok(OldEntry::Complete) => continue,
            // There, later runs went on after a torn line.
            Err(cause) if cause.is_eof() => continue,
            Err(_) => return Err(damaged(index)),
        };
        endings.insert(key, ending);
    }
    let mut lines = BufWriter::new(tempfile::tempfile()?);
    write_line(&mut lines, &Header { version: VERSION, origin: None, rows: endings.len() })?;
    for (key, ending) in endings {
        let run = Some(Run::new(ending, modified));
        write_line(&mut lines, &RowLine { values: Map::new(), old_key: Some(key), is_listed: true, run })?;
    }
    let mut file = lines.into_inner()?;
    file.rewind().map(|()| file)
}

fn damaged(index: usize) -> io::Error {
    io::Error::other(format!("line {} is damaged", index + 1))
}
