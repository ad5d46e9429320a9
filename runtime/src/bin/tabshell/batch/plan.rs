//! Decides which rows run. None runs twice unless it is asked for, and none is skipped on a guess.

use std::path::Path;

use clap::ValueEnum;
use tabshell::{Error, Result};

use super::ending::{Fate, Run};
use super::matching::{Likeness, Match, Matcher};
use super::record::{KnownRow, Origin, Record};
use super::{BatchOptions, Program, Rows};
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

/// Gives each row's earlier run, or `None` if it is to run now, and takes those rows out of the records.
/// The first record is the batch's own.
pub fn make(
    rows: &Rows,
    program: &Program,
    origin: &Origin,
    records: &mut [Record],
    options: &BatchOptions,
) -> Result<Vec<Option<Run>>> {
    let goes_on = options.resume || !options.retry.is_empty() || options.assume == Some(Assumption::Done);
    let may_be_new_list = !goes_on && rows.key.is_empty() && records[0].origin.is_none();
    let is_other_list = |record: &Record| may_be_new_list && is_unrelated(record, origin);
    let mut matcher = Matcher::new(rows, records);
    for (index, record) in records.iter().enumerate() {
        matcher.find_equal(index, |column| program.inputs().is_none_or(|inputs| inputs.find(column).is_some()));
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
    let Matcher { matches, mut taken, .. } = matcher;

    let is_missing =
        |(at, row): &(usize, &KnownRow)| row.is_listed && !taken.contains(&(0, *at)) && may_have_acted(row);
    let missing: Vec<_> = records[0].rows.iter().enumerate().filter(is_missing).map(|(_, row)| row).collect();
    let first_new = matches.iter().position(Option::is_none);
    if let Some(index) = first_new.filter(|_| missing.iter().any(|row| row.old_key.is_some()))
        && options.assume != Some(Assumption::New)
    {
        return Err(unlike_old_record(rows, index));
    }
    let is_replaced = first_new.is_some() && !missing.is_empty() && rows.key.is_empty();

    let (mut runs, mut doubts) = (vec![None; matches.len()], Vec::new());
    let (mut has_run, mut changed) = (records[0].last_run().is_some(), 0);
    for (index, found) in matches.iter().enumerate().filter_map(|(index, found)| Some((index, (*found)?))) {
        let record = &records[found.record];
        let (known, doubt) = (&record.rows[found.row], doubt_about(found, record, origin, is_replaced));
        has_run |= known.run.is_some();
        match (known.run.as_ref().filter(|run| !options.retry.contains(&run.ending.status)), doubt) {
            (_, Some(Doubt::Real(_))) if options.assume == Some(Assumption::New) => {
                taken.remove(&(found.record, found.row));
            }
            _ if record.is_running => return Err(running_elsewhere(rows, index, record)),
            (None, _) => {}
            (Some(run), Some(doubt)) if !goes_on || (matches!(doubt, Doubt::Real(_)) && options.assume.is_none()) => {
                doubts.push((index, run, doubt));
            }
            (Some(run), _) => {
                let is_changed = known.old_key.is_none() && known.values != rows.all[index].fingerprints;
                changed += usize::from(is_changed);
                runs[index] = Some(run.clone());
            }
        }
    }
    if let Some(error) = cannot_tell(rows, &matches, &doubts) {
        return Err(error);
    }
    if !options.retry.is_empty() && !has_run {
        let error = codes::WRONG_CALL.error("this batch has not run before, so there is nothing to retry");
        return Err(error.with_hint("Give the same script, file and arguments as then, or leave out --retry."));
    }
    if runs.iter().all(Option::is_some) && !options.resume && options.assume != Some(Assumption::Done) {
        return Err(nothing_to_run(&runs.iter().flatten().collect::<Vec<_>>()));
    }
    if changed > 0 {
        print::aside(format_args!("Rows that have changed since they ran, and do not run again: {changed}."));
    }
    for (index, record) in records.iter_mut().enumerate() {
        let mut places = 0..;
        record.rows.retain(|_| places.next().is_some_and(|at| !taken.contains(&(index, at))));
    }
    Ok(runs)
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
    row.run.as_ref().is_some_and(|run| run.ending.status != Fate::Failed)
}

fn doubt_about(found: Match, record: &Record, now: &Origin, is_replaced: bool) -> Option<Doubt> {
    let then = record.origin.as_ref().unwrap_or(now);
    let source = if then.file == now.file { String::new() } else { format!(" from {:?}", then.file) };
    Some(match (found.likeness, other_settings(record, now)) {
        (_, Some(settings)) => Doubt::Real(format!("ran{source} {settings}")),
        (Likeness::Edited, _) => Doubt::Real(format!("may be an edit of a row that ran{source}")),
        (Likeness::Respelled, _) => Doubt::Slight(format!("ran{source} in another spelling or with other columns")),
        _ if then.file != now.file => Doubt::Slight(format!("ran{source}")),
        _ if then.code != now.code => Doubt::Slight("ran before the script was edited".into()),
        _ if is_replaced => Doubt::Slight("ran when the file held other rows".into()),
        _ => return None,
    })
}

fn cannot_tell(rows: &Rows, matches: &[Option<Match>], doubts: &[(usize, &Run, Doubt)]) -> Option<Error> {
    let (index, run, doubt) = doubts.iter().find(|(.., doubt)| matches!(doubt, Doubt::Real(_))).or(doubts.first())?;
    let (reason, mut choices) = match doubt {
        Doubt::Slight(reason) => (reason, vec!["--resume skips the rows that ran, and runs the others".to_owned()]),
        Doubt::Real(reason) => {
            (reason, vec!["--assume done skips the rows in doubt".into(), "--assume new runs them".into()])
        }
    };
    if rows.key.is_empty() && matches[*index].is_some_and(|found| found.likeness != Likeness::Same) {
        choices.push("--key COLUMNS names the columns that identify a row".into());
    }
    let message = format!(
        "cannot tell whether {} of {} rows are new: {} {reason} ({}, {})",
        doubts.len(),
        rows.all.len(),
        rows.place_of(*index),
        run.ending.status,
        run.timestamp(),
    );
    let mut runs: Vec<_> = doubts.iter().map(|(_, run, _)| *run).collect();
    // A retry would leave the doubt about the rows that succeeded.
    if matches!(doubt, Doubt::Real(_)) && runs.iter().any(|run| run.ending.status == Fate::Ok) {
        runs.clear();
    }
    Some(with_choices(message, choices, &runs))
}

fn nothing_to_run(runs: &[&Run]) -> Error {
    let last = runs.iter().max_by_key(|run| run.time()).map(|run| run.timestamp()).unwrap_or_default();
    let counts = [Fate::Ok, Fate::Failed, Fate::Unknown].into_iter().filter_map(|fate| {
        let count = runs.iter().filter(|run| run.ending.status == fate).count();
        (count > 0).then(|| format!("{count} {fate}"))
    });
    let message = format!("every row has run before, the last at {last}: {}", counts.collect::<Vec<_>>().join(", "));
    with_choices(message, vec!["--resume prints the earlier results".into()], runs)
}

fn running_elsewhere(rows: &Rows, index: usize, record: &Record) -> Error {
    let file = record.origin.as_ref().map_or("", |origin| &origin.file);
    let message = format!("{} is in another batch that is running, from {file:?}", rows.place_of(index));
    with_choices(message, vec!["Wait until it has ended".into()], &[])
}

/// Version 1 has one hash of a whole row, so nothing can be known of a row that was changed at all.
fn unlike_old_record(rows: &Rows, index: usize) -> Error {
    let place = rows.place_of(index);
    let message =
        format!("cannot tell whether {place} is new: rows that tabshell 0.1.0 ran have been changed or removed");
    let choices =
        ["Put those rows back as they were, for one run with --resume", "--assume new runs the rows in doubt"];
    with_choices(message, choices.map(String::from).into(), &[])
}

fn with_choices(message: String, mut choices: Vec<String>, runs: &[&Run]) -> Error {
    for fate in [Fate::Failed, Fate::Unknown] {
        if runs.iter().any(|run| run.ending.status == fate) {
            choices.push(format!("--retry {fate} runs the {fate} rows again"));
        }
    }
    choices.push("--restart runs every row".into());
    codes::BATCH_UNDECIDED.error(message).with_hint(format!("No row was run. Choose:\n  {}", choices.join("\n  ")))
}
