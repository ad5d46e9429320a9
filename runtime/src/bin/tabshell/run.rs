//! A script or a skill in a session of its own.

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::Value;
use tabshell::input::text_file;
use tabshell::platform::shell_word;
use tabshell::skill::{Inputs, Skill, entry_cell, keep_evidence, remove_old_evidence, take_result};
use tabshell::{CancellationToken, Cell, CellResult, Folders, Output, Session, SessionBuilder};

use crate::batch::{self, BatchOptions, Program, Rows};
use crate::options::SessionOptions;
use crate::print::{self, Format, Status};
use crate::process::{self, Signals};
use crate::{codes, skills, terminal};

#[derive(Args)]
pub struct RunArguments {
    /// A JavaScript or TypeScript file, or a skill's folder or name
    #[arg(value_name = "FILE_OR_SKILL")]
    file: PathBuf,
    /// A skill's inputs as name=value, or what a script finds in `args`; put -- before any that starts with a dash
    args: Vec<String>,
    #[command(flatten)]
    batch: BatchOptions,
}

pub fn run(
    RunArguments { file, args, batch }: RunArguments,
    mut options: SessionOptions,
    folders: &Folders,
    format: Format,
) -> anyhow::Result<Status> {
    batch::expire_results(folders);
    remove_old_evidence();
    if let Some(skill) = skills::find(&file).transpose()? {
        return match batch.each {
            Some(_) => process::block_on(each_row(&skill.entry, Some(&skill), args, &batch, &options, folders, format)),
            None => process::block_on(run_skill(&skill, args, &options, folders, format)),
        };
    }
    let unreadable = |cause| codes::UNREADABLE.error(format!("cannot read the script {file:?}: {cause}"));
    let real = file.canonicalize().map_err(unreadable)?;
    let mut cell = Cell::new(text_file::read(&real).map_err(unreadable)?);
    let folder = real.parent().map(Path::to_owned);
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    if folder.as_ref().zip(home).is_some_and(|(folder, home)| home.starts_with(folder)) {
        options.importable = folder;
    } else {
        options.allow_read.extend(folder);
    }
    if batch.each.is_some() {
        return process::block_on(each_row(&real, None, args, &batch, &options, folders, format));
    }
    cell.file = Some(real);
    cell.reads_stdin = true;
    process::block_on(script(cell, args, &options, folders, format))
}

pub fn piped_input(options: &SessionOptions, folders: &Folders, format: Format) -> anyhow::Result<Status> {
    process::block_on(script(Cell::new(process::read_input()?), Vec::new(), options, folders, format))
}

async fn script(
    mut cell: Cell,
    args: Vec<String>,
    options: &SessionOptions,
    folders: &Folders,
    format: Format,
) -> anyhow::Result<Status> {
    cell.is_script = true;
    cell.timeout = options.timeout;
    // A script's arguments need not be named ones.
    cell.globals.insert("input".into(), Inputs::default().read_arguments(&args).unwrap_or_default().into());
    cell.globals.insert("args".into(), args.into());
    let builder = options.settings()?.builder(folders).watchable("run");
    let (ended, (), signal) = run_alone(builder, cell, format, |_| ()).await?;
    let status = print::result(&ended, format);
    Ok(signal.map_or(status, Status::Signalled))
}

async fn run_skill(
    skill: &Skill,
    args: Vec<String>,
    options: &SessionOptions,
    folders: &Folders,
    format: Format,
) -> anyhow::Result<Status> {
    let mut cell = entry_cell(&skill.entry, skill.inputs.complete(skill.inputs.read_arguments(&args)?)?)?;
    cell.timeout = options.timeout;
    cell.globals.insert("args".into(), args.into());
    let builder = options.settings()?.builder(folders).watchable("run");
    let builder = skill.confine(builder, terminal::approver().as_deref()).await?;
    let (ended, result, signal) = run_alone(builder, cell, format, take_result).await?;
    match (format, result) {
        (Format::Json, result) => {
            let mut whole = print::as_json(&ended);
            whole["result"] = result.into();
            print::line(whole);
        }
        (Format::Text, result) => {
            match result {
                Some(Value::String(text)) => print::line(text),
                Some(value) => print::line(format_args!("{value:#}")),
                None => {}
            }
            print::result(&ended, format);
        }
    }
    Ok(signal.map_or(if ended.failure.is_some() { Status::Failed } else { Status::Success }, Status::Signalled))
}

async fn each_row(
    entry: &Path,
    skill: Option<&Skill>,
    args: Vec<String>,
    batch: &BatchOptions,
    options: &SessionOptions,
    folders: &Folders,
    format: Format,
) -> anyhow::Result<Status> {
    let program = Program { entry, skill, settings: options.settings()?, args, timeout: options.timeout };
    batch.check(options)?;
    let rows = Rows::read(&batch.each.clone().unwrap_or_default(), &program, batch)?;
    let mut builder = program.settings.builder(folders).share_journal().watchable("run");
    if let Some(skill) = skill {
        builder = skill.confine(builder, terminal::approver().as_deref()).await?;
    }
    batch::run(&program, rows, batch, builder, folders, format).await
}

/// `read` sees the cell's result before any evidence of a failure is kept.
async fn run_alone<T>(
    builder: SessionBuilder,
    cell: Cell,
    format: Format,
    read: impl FnOnce(&mut CellResult) -> T,
) -> anyhow::Result<(CellResult, T, Option<i32>)> {
    let mut signals = Signals::listen()?;
    let (is_traced, session) = (builder.is_traced(), builder.build()?);
    let (mut ended, mut signal) = attend(&session, cell, &mut signals, format, print::output).await;
    let found = read(&mut ended);
    if signal.is_none() {
        tokio::select! {
            _ = keep_evidence(&session, &mut ended) => {}
            number = signals.next() => signal = Some(number),
        }
    }
    ended.notices.extend(session.close().await);
    if let Some(journal) = session.journal_file().filter(|_| is_traced && format == Format::Text) {
        print::aside(format_args!("To replay it: tabshell watch {}", shell_word(&journal.to_string_lossy())));
    }
    Ok((ended, found, signal))
}

/// Runs a cell for someone who is watching: output shows as it comes, and a signal cancels it.
pub async fn attend(
    session: &Session,
    mut cell: Cell,
    signals: &mut Signals,
    format: Format,
    mut show: impl FnMut(&Output) -> io::Result<()> + Send + 'static,
) -> (tabshell::CellResult, Option<i32>) {
    cell.approver = terminal::approver();
    let cancellation = cell.cancellation.clone();
    let on_broken_pipe = cancellation.clone();
    let running = async {
        match format {
            Format::Json => session.run(cell).await,
            Format::Text => {
                session.stream(cell, move |output| show(&output).unwrap_or_else(|_| on_broken_pipe.cancel())).await
            }
        }
    };
    cancel_on_signal(running, &cancellation, signals).await
}

/// Waits for a cell. Gives the signal too, if one cancelled it.
pub async fn cancel_on_signal<T>(
    running: impl Future<Output = T>,
    cancellation: &CancellationToken,
    signals: &mut Signals,
) -> (T, Option<i32>) {
    let mut running = std::pin::pin!(running);
    tokio::select! {
        result = &mut running => (result, None),
        signal = signals.next() => {
            cancellation.cancel();
            (running.await, Some(signal))
        }
    }
}
