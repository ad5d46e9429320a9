//! The folder of the batches' records. What a batch has begun is on disk before anything depends on it, so that a
//! killed batch can go on.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tabshell::skill::MANIFEST;
use tabshell::trust::sha256;
use tabshell::{Error, Folders, Result};

use super::ending::{Ending, Run};
use super::plan::Plan;
use super::record::{self, Origin, Record, RowLine, is_expired, write_line};
use super::{BatchOptions, Program, Rows, plan};
use crate::codes;

/// The record of the batch that is running, which holds its lock.
pub struct Ledger {
    file: File,
    path: PathBuf,
}

impl Ledger {
    /// Also gives the rows that are to run now.
    pub fn open(
        folders: &Folders,
        program: &Program,
        rows: &Rows,
        options: &BatchOptions,
    ) -> Result<(Self, VecDeque<usize>)> {
        let folder = folder_in(folders);
        Folders::make_private(&folder)?;
        let _lock = lock(&folder).map_err(unusable(&folder))?;
        let file = rows.file.canonicalize().unwrap_or_else(|_| rows.file.clone());
        let origin = origin_of(program, &file, rows.source.sheet());
        let path = folder.join(name_of(&origin));
        let old_name = sha256(format!("{:?}", (program.entry, &file, &program.args)).as_bytes());
        let old_path = folder.join(old_name).with_extension("jsonl");
        let found = [&path, &old_path].into_iter().find(|path| path.exists());
        if found.is_some_and(|path| Record::is_running_at(path)) {
            return Err(codes::LEDGER.error("this same batch is running").with_hint("Wait until it has ended."));
        }
        let mut records = vec![Record::default()];
        if !options.restart {
            if let Some(path) = found {
                records[0] = Record::read(path).map_err(unreadable(path))?;
            }
            records.extend(others(&folder, &origin)?);
        }
        let Plan { earlier, taken } = plan::make(rows, &origin, &records, options)?;

        let listed = earlier.iter().enumerate().map(|(index, found)| {
            let run = found.map_or(Ok(None), |found| records[found.record()].run(found.row()))?;
            Ok(RowLine { values: rows.fingerprints.row(index), old_key: None, is_listed: true, run })
        });
        // A row that has left the file may come back.
        let left = (0..taken[0].len()).filter(|at| !taken[0][*at] && records[0].rows[*at].run.is_some());
        let count = rows.len() + left.clone().count();
        let unlisted = left.map(|at| Ok(RowLine { is_listed: false, ..records[0].whole_row(at)? }));
        let file = record::write(&path, Some(origin), count, listed.chain(unlisted)).map_err(unusable(&path))?;
        // A row is in one record only, so that no other can give an outdated status.
        for (record, taken) in records.iter().zip(&taken).skip(1).filter(|(_, taken)| taken.contains(&true)) {
            let is_spent =
                !taken.contains(&false) && record.origin.as_ref().is_none_or(|it| !Path::new(&it.file).exists());
            let saved = if is_spent { fs::remove_file(&record.path) } else { record.rewrite(|at| !taken[*at]) };
            saved.map_err(unusable(&record.path))?;
        }
        if old_path.exists() {
            fs::remove_file(&old_path).map_err(unusable(&old_path))?;
        }
        Ok((Self { file, path }, (0..earlier.len()).filter(|index| earlier[*index].is_none()).collect()))
    }

    /// Each row's earlier run in turn, or `None` for one that runs now.
    pub fn earlier_runs(&self) -> Result<impl Iterator<Item = Result<Option<Run>>> + use<>> {
        let (runs, path) = (record::runs_at(&self.path).map_err(unusable(&self.path))?, self.path.clone());
        Ok(runs.map(move |run| run.map_err(unusable(&path))))
    }

    /// Waits for the disk, since a row whose start is lost would run twice. Other jobs go on meanwhile.
    pub async fn note_start(&self, index: usize) -> Result<()> {
        self.note(index, &Run::new(Ending::cut_short(), SystemTime::now()))?;
        let file = self.file.try_clone().map_err(unusable(&self.path))?;
        tokio::fs::File::from_std(file).sync_data().await.map_err(unusable(&self.path))
    }

    /// Adds the whole line or none of it.
    pub fn note(&self, index: usize, run: &Run) -> Result<()> {
        let mut file = &self.file;
        let size = file.seek(SeekFrom::End(0)).map_err(unusable(&self.path))?;
        let written = write_line(file, &(index, run)).or_else(|cause| file.set_len(size).and(Err(cause)));
        written.map_err(unusable(&self.path))
    }

    /// Folds the added lines into the rows' own, where the loss of one would be noticed.
    pub fn close(self) {
        let fold = || {
            let _lock = lock(self.path.parent().unwrap_or(Path::new(".")))?;
            Record::read(&self.path)?.rewrite(|_| true)
        };
        // The record is complete either way.
        let _: io::Result<()> = fold();
    }
}

/// Takes the results out of the records that have lain unused. Which rows ran is never forgotten.
pub fn expire_results(folders: &Folders) {
    let folder = folder_in(folders);
    let is_old = |path: &PathBuf| path.metadata().and_then(|found| found.modified()).is_ok_and(is_expired);
    for path in records_in(&folder).filter(is_old) {
        // A record that cannot be read is reported by its own batch.
        let _ = lock(&folder).and_then(|_lock| match Record::read(&path)? {
            record if record.is_running => Ok(()),
            record => record.rewrite(|_| true),
        });
    }
}

/// The records of the same script's other batches: those with these settings first, and then the newest.
fn others(folder: &Path, origin: &Origin) -> Result<Vec<Record>> {
    let (own, mut records) = (name_of(origin), Vec::new());
    for path in records_in(folder).filter(|path| !path.ends_with(&own)) {
        let has_same_entry = path.file_name().is_some_and(|it| it.to_string_lossy().starts_with(&prefix_of(origin)));
        if has_same_entry || Record::origin_at(&path).ok().flatten().is_some_and(|other| other.code == origin.code) {
            let hint = "Remove that file to forget the rows in it, or pass --restart to run every row of this batch.";
            records.push(Record::read(&path).map_err(|cause| unusable(&path)(cause).with_hint(hint))?);
        }
    }
    records.sort_by_cached_key(|it| (plan::other_settings(it, origin).is_some(), Reverse(it.last_run())));
    Ok(records)
}

fn origin_of(program: &Program, file: &Path, sheet: Option<&String>) -> Origin {
    let sources = [program.entry.to_owned()].into_iter().chain(program.skill.map(|skill| skill.folder.join(MANIFEST)));
    let code: Vec<_> = sources.flat_map(fs::read).flatten().collect();
    Origin {
        entry: program.entry.to_string_lossy().into(),
        file: file.to_string_lossy().into(),
        sheet: sheet.cloned(),
        args: sha256(serde_json::json!(program.args).to_string().as_bytes()),
        profile: program.settings.profile.clone(),
        browser: program.settings.browser.clone().unwrap_or_default().to_string() + &program.settings.context.logins(),
        code: sha256(&code),
    }
}

fn name_of(origin: &Origin) -> String {
    let Origin { file, sheet, args, profile, browser, .. } = origin;
    let file = sheet.as_ref().map_or_else(|| file.clone(), |sheet| format!("{file}/{sheet}"));
    let rest = sha256(serde_json::json!([file, args, profile, browser]).to_string().as_bytes());
    format!("{}{}.jsonl", prefix_of(origin), &rest[..32])
}

fn prefix_of(origin: &Origin) -> String {
    format!("{}-", &sha256(origin.entry.as_bytes())[..16])
}

fn folder_in(folders: &Folders) -> PathBuf {
    folders.state.join("batches")
}

fn records_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|found| found == "jsonl"))
}

/// Held while records are compared or replaced, so that two batches never both take one row.
fn lock(folder: &Path) -> io::Result<File> {
    let folder = File::open(folder)?;
    folder.lock().map(|()| folder)
}

fn unusable<Cause: Display>(path: &Path) -> impl FnOnce(Cause) -> Error {
    move |cause| codes::LEDGER.error(format!("cannot use the batch's record {path:?}: {cause}"))
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    let hint = "It tells which rows have run. Restore it or upgrade tabshell, or pass --restart to run every row.";
    move |cause| unusable(path)(cause).with_hint(hint)
}
