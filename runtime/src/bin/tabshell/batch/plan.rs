//! Decides which rows run. None runs twice unless it is asked for, and none is skipped on a guess.

use std::path::Path;

use clap::ValueEnum;
use tabshell::{Error, Result};

use super::ending::{Counts, Fate, Timestamp};
use super::matching::{Likeness, Match, Matcher};
use super::record::{KnownRow, KnownRun, Origin, Record};
use super::{BatchOptions, Rows};
use crate::{codes, print};

/// What to take a row for that may or may not have run.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Assumption {
    /// It is the row that ran, and is skipped
    Done,
    /// It is another row, and runs
    New,
}

/// Why a row may not be the one that ran. Each text goes on from "it".
enum Doubt {
    /// It most likely is, so `--resume` and `--retry` settle it.
    Slight(String),
    /// Only `--assume` does.
    Real(String),
}

/// The rows in doubt.
#[derive(Default)]
struct Doubts {
    rows: usize,
    counts: Counts,
    /// The first of the graver kind.
    example: Option<(usize, Likeness, KnownRun, Doubt)>,
}

pub struct Plan {
    /// For each row, the earlier one whose run stands, or `None` if it is to run now.
    pub earlier: Vec<Option<Match>>,
    /// The records' rows that are now this batch's.
    pub taken: Vec<Vec<bool>>,
}

/// The first record is the batch's own.
pub fn make(rows: &Rows, origin: &Origin, records: &[Record], options: &BatchOptions) -> Result<Plan> {
    let goes_on = options.resume || !options.retry.is_empty() || options.assume == Some(Assumption::Done);
    let may_be_new_list = !goes_on && rows.key.is_empty() && records[0].origin.is_none();
    let is_other_list = |record: &Record| may_be_new_list && is_unrelated(record, origin);
    let mut matcher = Matcher::new(rows, records);
    for (index, record) in records.iter().enumerate() {
        matcher.find_equal(index);
        if is_other_list(record) {
            matcher.forget_coincidence(index);
        }
    }
    for (index, record) in records.iter().enumerate() {
        let is_gone = |then: &Origin| !Path::new(&then.file).exists();
        let was_renamed = records[0].rows.is_empty()
            && other_settings(record, origin).is_none()
            && record.origin.as_ref().is_some_and(is_gone);
        let may_be_copy = matcher.shares_rows(index) || (!is_other_list(record) && matcher.has_other_columns(index));
        if index == 0 || was_renamed || may_be_copy {
            matcher.find_edited(index);
        }
    }
    let Matcher { mut matches, mut taken, .. } = matcher;

    let is_missing = |(at, row): &(usize, &KnownRow)| row.is_listed && !taken[0][*at] && may_have_acted(row);
    let missing: Vec<_> = records[0].rows.iter().enumerate().filter(is_missing).map(|(at, _)| at).collect();
    let first_new = matches.iter().position(Option::is_none);
    if let Some(index) = first_new.filter(|_| missing.iter().any(|at| records[0].old_keys.contains_key(at)))
        && options.assume != Some(Assumption::New)
    {
        return Err(unlike_old_record(rows, index));
    }
    let is_replaced = first_new.is_some() && !missing.is_empty() && rows.key.is_empty();

    let (mut doubts, mut counts, mut last) = (Doubts::default(), Counts::default(), None);
    let (mut has_run, mut changed) = (records[0].last_run().is_some(), 0);
    for (index, earlier) in matches.iter_mut().enumerate() {
        let Some(found) = earlier.take() else { continue };
        let record = &records[found.record()];
        let (run, doubt) = (record.rows[found.row()].run, doubt_about(found, record, origin, is_replaced));
        has_run |= run.is_some();
        match (run.filter(|run| !options.retry.contains(&run.status)), doubt) {
            (_, Some(Doubt::Real(_))) if options.assume == Some(Assumption::New) => {
                taken[found.record()][found.row()] = false;
            }
            _ if record.is_running => return Err(running_elsewhere(rows, index, record)),
            (None, _) => {}
            (Some(run), Some(doubt)) if !goes_on || (matches!(doubt, Doubt::Real(_)) && options.assume.is_none()) => {
                doubts.add(index, found.likeness, run, doubt);
            }
            (Some(run), _) => {
                let is_same = record.fingerprints.row(found.row()).iter().eq(rows.fingerprints.row(index).iter());
                changed += usize::from(!is_same && !record.old_keys.contains_key(&found.row()));
                counts.add(run.status);
                (*earlier, last) = (Some(found), last.max(Some(run.at)));
            }
        }
    }
    if let Some(error) = doubts.into_error(rows) {
        return Err(error);
    }
    if !options.retry.is_empty() && !has_run {
        let error = codes::WRONG_CALL.error("this batch has not run before, so there is nothing to retry");
        return Err(error.with_hint("Give the same script, file and arguments as then, or leave out --retry."));
    }
    if let Some(last) = last.filter(|_| matches.iter().all(Option::is_some))
        && !options.resume
        && options.assume != Some(Assumption::Done)
    {
        return Err(nothing_to_run(counts, last));
    }
    if changed > 0 {
        print::aside(format_args!("Rows that have changed since they ran, and do not run again: {changed}."));
    }
    Ok(Plan { earlier: matches, taken })
}

/// How a record's batch differs in ways that may make the same row another job.
pub fn other_settings(record: &Record, now: &Origin) -> Option<String> {
    let then = record.origin.as_ref()?;
    if then.profile != now.profile {
        Some(then.profile.as_ref().map_or("without --profile".into(), |name| format!("with --profile {name}")))
    } else if then.browser != now.browser {
        Some(format!("with --browser {}", then.browser))
    } else if then.args != now.args {
        Some("with other arguments".into())
    } else {
        (then.entry != now.entry).then(|| format!("with the same script at {:?}", then.entry))
    }
}

/// Whether the record's file is still there, and neither name was made from the other as in `orders (1)`.
fn is_unrelated(record: &Record, now: &Origin) -> bool {
    let Some(then) = &record.origin else { return false };
    let [old, new] = [then, now].map(|origin| {
        let stem = Path::new(&origin.file).file_stem().unwrap_or_default().to_string_lossy();
        format!(" {} ", stem.replace(|it: char| !it.is_alphanumeric(), " "))
    });
    Path::new(&then.file).is_file() && !old.contains(&new) && !new.contains(&old)
}

fn may_have_acted(row: &KnownRow) -> bool {
    row.run.is_some_and(|run| run.status != Fate::Failed)
}

fn doubt_about(found: Match, record: &Record, now: &Origin, is_replaced: bool) -> Option<Doubt> {
    let then = record.origin.as_ref().unwrap_or(now);
    let source = match &then.sheet {
        _ if (&then.file, &then.sheet) == (&now.file, &now.sheet) => String::new(),
        Some(sheet) => format!(" from the sheet {sheet:?} of {:?}", then.file),
        None => format!(" from {:?}", then.file),
    };
    Some(match (found.likeness, other_settings(record, now)) {
        (_, Some(settings)) => Doubt::Real(format!("ran{source} {settings}")),
        (Likeness::Edited, _) => Doubt::Real(format!("may be an edit of a row that ran{source}")),
        (Likeness::Respelled, _) => Doubt::Slight(format!("ran{source} in another spelling or with other columns")),
        _ if !source.is_empty() => Doubt::Slight(format!("ran{source}")),
        _ if then.code != now.code => Doubt::Slight("ran before the script was edited".into()),
        _ if is_replaced => Doubt::Slight("ran when the file held other rows".into()),
        _ => return None,
    })
}

impl Doubts {
    fn add(&mut self, index: usize, likeness: Likeness, run: KnownRun, doubt: Doubt) {
        self.rows += 1;
        self.counts.add(run.status);
        if matches!((&self.example, &doubt), (None, _) | (Some((.., Doubt::Slight(_))), Doubt::Real(_))) {
            self.example = Some((index, likeness, run, doubt));
        }
    }

    fn into_error(self, rows: &Rows) -> Option<Error> {
        let (index, likeness, run, doubt) = self.example?;
        let (reason, mut choices) = match &doubt {
            Doubt::Slight(reason) => (reason, vec!["--resume skips the rows that ran, and runs the others".to_owned()]),
            Doubt::Real(reason) => {
                (reason, vec!["--assume done skips the rows in doubt".into(), "--assume new runs them".into()])
            }
        };
        if rows.key.is_empty() && likeness != Likeness::Same {
            choices.push("--key COLUMNS names the columns that identify a row".into());
        }
        let (doubted, all, place) = (self.rows, rows.len(), rows.place_of(index));
        let message = format!(
            "cannot tell whether {doubted} of {all} rows are new: {place} {reason} ({}, {})",
            run.status, run.at
        );
        // A retry would leave the doubt about the rows that succeeded.
        let is_retry_futile = matches!(doubt, Doubt::Real(_)) && self.counts.of(Fate::Ok) > 0;
        Some(with_choices(message, choices, if is_retry_futile { Counts::default() } else { self.counts }))
    }
}

fn nothing_to_run(counts: Counts, last: Timestamp) -> Error {
    let fates = [Fate::Ok, Fate::Failed, Fate::Unknown].into_iter().filter(|fate| counts.of(*fate) > 0);
    let fates: Vec<_> = fates.map(|fate| format!("{} {fate}", counts.of(fate))).collect();
    let message = format!("every row has run before, the last at {last}: {}", fates.join(", "));
    with_choices(message, vec!["--resume prints the earlier results".into()], counts)
}

fn running_elsewhere(rows: &Rows, index: usize, record: &Record) -> Error {
    let file = record.origin.as_ref().map_or("", |origin| &origin.file);
    let message = format!("{} is in another batch that is running, from {file:?}", rows.place_of(index));
    with_choices(message, vec!["Wait until it has ended".into()], Counts::default())
}

/// Version 1 has one hash of a whole row, so nothing can be known of a row that was changed at all.
fn unlike_old_record(rows: &Rows, index: usize) -> Error {
    let place = rows.place_of(index);
    let message =
        format!("cannot tell whether {place} is new: rows that tabshell 0.1.0 ran have been changed or removed");
    let choices =
        ["Put those rows back as they were, for one run with --resume", "--assume new runs the rows in doubt"];
    with_choices(message, choices.map(String::from).into(), Counts::default())
}

fn with_choices(message: String, mut choices: Vec<String>, counts: Counts) -> Error {
    for fate in [Fate::Failed, Fate::Unknown] {
        if counts.of(fate) > 0 {
            choices.push(format!("--retry {fate} runs the {fate} rows again"));
        }
    }
    choices.push("--restart runs every row".into());
    codes::BATCH_UNDECIDED.error(message).with_hint(format!("No row was run. Choose:\n  {}", choices.join("\n  ")))
}
