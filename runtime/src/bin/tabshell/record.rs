//! Records a skill, from a person in a browser or from a session's journal.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};
use serde_json::json;
use tabshell::record::{Cells, Form, Recorder, Recording, SkillFolder};
use tabshell::{Folders, Result};

use crate::options::{SessionOptions, parse_name};
use crate::print::{self, Format, Status};
use crate::process::{self, Signals};
use crate::{codes, lasting};

/// A journal is written a moment after the events, and nothing announces that.
const JOURNAL_DELAY: Duration = Duration::from_millis(400);

#[derive(Args)]
pub struct RecordArguments {
    /// The new skill's folder, which must be absent or empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The address to start at; or a journal's path, to take the steps from there
    #[arg(value_name = "URL_OR_JOURNAL")]
    source: Option<String>,
    /// Take the steps from the journal of this lasting session
    #[arg(long, value_name = "NAME", value_parser = parse_name, conflicts_with = "source")]
    session: Option<String>,
    /// Take only these cells of the journal, such as 4-9 or 2,5-
    #[arg(long, value_name = "CELLS")]
    cells: Option<Cells>,
    /// What to write
    #[arg(long = "as", value_name = "FORM", default_value = "skill")]
    form: FormName,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormName {
    /// A skill, for `tabshell run`
    Skill,
    /// A test, for @playwright/test
    Playwright,
}

pub fn record(
    arguments: RecordArguments,
    options: SessionOptions,
    folders: &Folders,
    format: Format,
) -> anyhow::Result<Status> {
    let folder = SkillFolder::check(&arguments.folder)?.holding(match arguments.form {
        FormName::Skill => Form::Skill,
        FormName::Playwright => Form::Playwright,
    });
    let is_journal =
        |source: &str| Path::new(source).is_file() || (source.ends_with(".jsonl") && !source.contains(':'));
    let journal = match (&arguments.session, arguments.source) {
        (Some(name), _) => journal_of(name, folders)?,
        (_, Some(path)) if is_journal(&path) => path.into(),
        _ if arguments.cells.is_some() => {
            return Err(codes::WRONG_CALL.error("--cells needs a journal: give its path, or --session").into());
        }
        (_, address) => return process::block_on(watch(address, &folder, options, folders, format)),
    };
    let recording = Recording::from_cells(&journal, &arguments.cells.unwrap_or_else(Cells::all))?;
    Display::default().update(&recording, &folder);
    write(&recording, &folder, format)
}

async fn watch(
    address: Option<String>,
    folder: &SkillFolder,
    mut options: SessionOptions,
    folders: &Folders,
    format: Format,
) -> anyhow::Result<Status> {
    options.headed = true;
    let mut signals = Signals::listen()?;
    let builder = options.settings()?.builder(folders);
    let recorder = tokio::select! {
        recorder = Recorder::start(&builder, address.as_deref()) => recorder?,
        signal = signals.next() => return Ok(Status::Signalled(signal)),
    };
    print::aside("Recording. To finish, close the tab or press Ctrl-C.");
    let mut display = Display::default();
    let recording = recorder.record(signals.next(), |recording| display.update(recording, folder)).await;
    write(&recording, folder, format)
}

fn write(recording: &Recording, folder: &SkillFolder, format: Format) -> anyhow::Result<Status> {
    let written = folder.write(recording)?;
    written.omissions.iter().skip(recording.omissions().len()).for_each(|omission| show_omission(omission));
    if written.checks == 0 {
        print::aside("No write, new page or check was seen, so a replay can show only that its steps were taken.");
    }
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let (steps, checks) = (counted(written.steps, "step"), counted(written.checks, "check"));
    let summary = format!("Wrote {steps} with {checks} to {}. To replay:", written.folder.display());
    let commands = written.commands.iter().map(|command| format!("  {command}"));
    Ok(print::either(format, json!(written), [summary].into_iter().chain(commands)))
}

fn show_omission(omission: &str) {
    print::aside(format_args!("Not recorded: {}", tabshell::printable(omission)));
}

/// A journal is named after its session's time and process. Later ones of that process are its skills'.
fn journal_of(session: &str, folders: &Folders) -> Result<PathBuf> {
    let process = format!("Z-{}-1.jsonl", lasting::process_of(session, folders)?);
    std::thread::sleep(JOURNAL_DELAY);
    let names =
        folders.journal().read_dir().into_iter().flatten().flatten().flat_map(|it| it.file_name().into_string());
    let newest = names.filter(|name| name.ends_with(&process)).max();
    let name = newest.ok_or_else(|| codes::NO_SESSION.error(format!("the session {session} has no journal")))?;
    Ok(folders.journal().join(name))
}

/// What the person has been told.
#[derive(Default)]
struct Display {
    steps: Vec<String>,
    omissions: usize,
}

impl Display {
    /// A step that has changed is shown again, under its number.
    fn update(&mut self, recording: &Recording, folder: &SkillFolder) {
        let (steps, cells) = (recording.code(folder), recording.cells(folder));
        for (index, code) in steps.iter().enumerate().filter(|(index, code)| self.steps.get(*index) != Some(code)) {
            if let Some(cell) = cells[index].filter(|_| index == 0 || cells[index] != cells[index - 1]) {
                print::aside(format_args!("cell {cell}"));
            }
            print::aside(format_args!("{:>3}  {}", index + 1, code.replace('\n', "\n     ")));
        }
        recording.omissions().iter().skip(self.omissions).for_each(|omission| show_omission(omission));
        (self.steps, self.omissions) = (steps, recording.omissions().len());
    }
}
