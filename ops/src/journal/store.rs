//! One journal's files, which are private to the user and bounded in size.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::SystemTime;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::pages;
use super::writer::{FORMAT, timestamp};

pub const EXTENSION: &str = "jsonl";
pub const EARLIER: &str = "earlier.jsonl";
/// A file with so many bytes of the script's own lines becomes the session's earlier part, in place of the one before.
const PART_SIZE: u64 = 4 << 20;

/// What the first line says of the session.
pub struct Header<'a> {
    pub working_folder: &'a Path,
    /// What its host calls it.
    pub name: Option<&'a str>,
}

#[derive(Debug)]
pub struct Store {
    pub folder: PathBuf,
    pub latest: PathBuf,
    earlier: PathBuf,
    header: String,
    /// The latest file, whose lock keeps other sessions from removing it.
    open: Option<File>,
    /// How many of its bytes are lines of pages.
    pages_size: u64,
}

/// One journal for many short sessions, such as the rows of a batch, which would otherwise crowd out all others.
/// Each writes a file of its own while it runs, and moves its lines here when it ends.
#[derive(Debug, Clone, Default)]
pub struct SharedJournal(Arc<Mutex<Option<(Store, u64)>>>);

impl Store {
    pub fn new(folder: PathBuf, Header { working_folder, name }: &Header) -> Self {
        let mut header = json!({
            "type": "session",
            "version": FORMAT,
            "time": timestamp(SystemTime::now()),
            "tabshell": env!("CARGO_PKG_VERSION"),
            "folder": working_folder.to_string_lossy(),
        });
        if let Some(name) = name {
            header["name"] = json!(name);
        }
        Self::named(folder, format!("{header}\n"))
    }

    fn named(folder: PathBuf, header: String) -> Self {
        static SESSIONS: AtomicU32 = AtomicU32::new(1);
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(':', "");
        let name = folder.join(format!("{time}-{}-{}", std::process::id(), SESSIONS.fetch_add(1, Ordering::Relaxed)));
        Self {
            latest: name.with_extension(EXTENSION),
            earlier: name.with_extension(EARLIER),
            folder,
            header,
            open: None,
            pages_size: 0,
        }
    }

    /// Adds all the lines or none. Each file starts with the header.
    pub fn append(&mut self, lines: &str) -> io::Result<()> {
        let mut size = self.open_latest()?.metadata()?.len();
        let (mut gap, of_pages) = (String::new(), pages::size_in(lines));
        if size > 0 && (size + lines.len() as u64).saturating_sub(self.pages_size + of_pages) > PART_SIZE {
            gap = File::open(&self.earlier).and_then(gap_for).unwrap_or_default();
            fs::rename(&self.latest, &self.earlier)?;
            (self.open, self.pages_size, size) = (None, 0, 0);
        }
        let text = [if size == 0 { &self.header } else { "" }, &gap, lines].concat();
        let mut file = self.open_latest()?;
        file.write_all(text.as_bytes()).or_else(|cause| file.set_len(size).and(Err(cause)))?;
        self.pages_size += of_pages;
        if self.pages_size > pages::MOST_BYTES {
            // Failing that, the next line tries again.
            let _ = self.drop_oldest_pages();
        }
        Ok(())
    }

    fn drop_oldest_pages(&mut self) -> io::Result<()> {
        let kept = pages::without_oldest(&fs::read_to_string(&self.latest)?);
        self.replace(&self.latest, &kept)?;
        self.pages_size = pages::size_in(&kept);
        self.open_latest().map(drop)
    }

    /// Passes each line through `change`. A file that cannot be changed is removed, since it may hold a secret.
    pub fn rewrite(&mut self, change: impl Fn(&str) -> String) {
        for path in [&self.latest, &self.earlier] {
            if self.rewrite_file(path, &change).is_err() {
                // Most often it was not there to begin with.
                let _ = fs::remove_file(path);
            }
        }
        if self.open.is_some() {
            // The lock moves to the new file. Failing that, the next line tries again.
            let _ = self.open_latest();
        }
    }

    /// Opens it afresh if it has been rewritten or removed.
    fn open_latest(&mut self) -> io::Result<&File> {
        if let Some(file) = self.open.take().filter(|file| file.metadata().is_ok_and(|found| found.nlink() > 0)) {
            return Ok(self.open.insert(file));
        }
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let file = File::options().append(true).create(true).mode(0o600).open(&self.latest)?;
        // A file system without locks still gets its journal.
        let _ = file.lock();
        Ok(self.open.insert(file))
    }

    fn rewrite_file(&self, path: &Path, change: impl Fn(&str) -> String) -> io::Result<()> {
        let old = fs::read_to_string(path)?;
        let new: String = old.lines().map(change).collect();
        if new == old { Ok(()) } else { self.replace(path, &new) }
    }

    fn replace(&self, path: &Path, text: &str) -> io::Result<()> {
        let mut replacement = NamedTempFile::with_suffix_in(format!(".{EXTENSION}"), &self.folder)?;
        replacement.write_all(text.as_bytes())?;
        Ok(replacement.persist(path).map(drop)?)
    }
}

/// The line that stands for a part which is dropped. It counts the failures, by which the run is still judged.
fn gap_for(part: File) -> io::Result<String> {
    let failures_in = |line: &str| {
        let line: Value = crate::json::parse(line).ok()?;
        line["failures"].as_u64().or((line["type"] == "cell" && line["outcome"] == "failed").then_some(1))
    };
    let (mut entries, mut failures) = (0_u64, 0);
    // Line by line, since the allocator would keep the room of a whole part. The first is the header.
    for line in BufReader::new(part).lines().skip(1) {
        entries += 1;
        failures += Some(line?).filter(|line| line.contains("fail")).and_then(|line| failures_in(&line)).unwrap_or(0);
    }
    let mut gap = json!({ "type": "gap", "time": timestamp(SystemTime::now()), "entries": entries });
    if failures > 0 {
        gap["failures"] = json!(failures);
    }
    Ok(format!("{gap}\n"))
}

impl SharedJournal {
    /// It has one once the first session has ended.
    pub(crate) fn file(&self) -> Option<PathBuf> {
        self.0.lock().as_ref().map(|(store, _)| store.latest.clone())
    }

    pub(super) fn has_begun(&self) -> bool {
        self.0.lock().is_some()
    }

    /// Moves a finished session's lines here, with its cells numbered on from the last session's.
    pub(super) fn absorb(&self, session: &Store) -> io::Result<()> {
        let mut shared = self.0.lock();
        let (store, last_cell) =
            shared.get_or_insert_with(|| (Store::named(session.folder.clone(), session.header.clone()), 0));
        let offset = *last_cell;
        for part in [&session.earlier, &session.latest].into_iter().filter(|part| part.exists()) {
            let mut lines = String::new();
            for line in fs::read_to_string(part)?.lines().skip(1) {
                let mut line: Value = crate::json::parse(line)?;
                // Its end is there too.
                if line["type"] == "cell-started" {
                    continue;
                }
                if let Some(cell) = line["cell"].as_u64() {
                    *last_cell = offset + cell;
                    line["cell"] = json!(*last_cell);
                }
                lines += &format!("{line}\n");
            }
            store.append(&lines)?;
            fs::remove_file(part)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_are_dropped_for_size_leave_a_gap() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::new(folder.path().to_owned(), &Header { working_folder: folder.path(), name: None });
        let line = format!("{}\n", json!({ "type": "cell", "code": "a".repeat(3 << 20) }));
        (0..3).for_each(|_| store.append(&line).unwrap());
        let lines: Vec<Value> = crate::Journal::read(&store.latest).unwrap();
        let types: Vec<_> = lines.iter().map(|line| &line["type"]).collect();
        assert_eq!(types, ["session", "cell", "session", "gap", "cell"]);
    }

    #[test]
    fn pictures_give_way_oldest_first_and_cost_no_cell_and_no_failure() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::new(folder.path().to_owned(), &Header { working_folder: folder.path(), name: None });
        for cell in 0..12 {
            let moment = if cell == 0 { "failure" } else { "after" };
            let picture = json!({ "type": "picture", "cell": cell, "moment": moment, "jpeg": "a".repeat(3 << 20) });
            store.append(&format!("{picture}\n{}\n", json!({ "type": "cell", "cell": cell }))).unwrap();
        }
        let lines: Vec<Value> = crate::Journal::read(&store.latest).unwrap();
        let cells_of = |kind| lines.iter().filter(move |it| it["type"] == kind).filter_map(|it| it["cell"].as_u64());
        assert!(cells_of("cell").eq(0..12));
        // The eleventh passes the bound, and five stay.
        assert!(cells_of("picture").eq([0].into_iter().chain(6..12)));
    }
}
