//! `run --each`: one script or skill for every row of a file, each in a session of its own and an empty browser context.

mod ending;
mod fingerprint;
mod ledger;
mod live;
mod matching;
mod plan;
mod record;
mod report;
mod results;
mod rows;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use clap::Args;
use futures_util::future::join_all;
use tabshell::skill::{Inputs, Skill, entry_cell, keep_evidence, take_result};
use tabshell::{CancellationToken, Cell, Folders, Lender, Result, Session, SessionBuilder};

use self::ending::{Ending, Fate, Run};
use self::ledger::Ledger;
pub use self::ledger::expire_results;
use self::live::Live;
use self::plan::Assumption;
use self::report::Report;
use self::results::ResultsFile;
use self::rows::Decimal;
pub use self::rows::Rows;
use crate::codes;
use crate::options::{SessionOptions, Settings};
use crate::print::{Format, Status};
use crate::process::Signals;

const MOST_JOBS: i64 = 64;

#[derive(Args)]
#[command(next_help_heading = "Batch options")]
pub struct BatchOptions {
    /// Run once for each row of this CSV, .xlsx or JSON lines file. A row that has run does not run again by itself
    #[arg(long, value_name = "ROWS")]
    pub each: Option<PathBuf>,
    /// The sheet of a workbook that has several
    #[arg(long, value_name = "NAME", requires = "each")]
    sheet: Option<String>,
    /// Also write each row with its status and result to this .csv, .tsv or .xlsx file
    #[arg(long, value_name = "FILE", requires = "each")]
    out: Option<PathBuf>,
    /// How many rows run side by side [default: 1]
    #[arg(long, value_name = "N", requires = "each", value_parser = clap::value_parser!(u8).range(1..=MOST_JOBS))]
    jobs: Option<u8>,
    /// The columns that identify a row from run to run, such as an order's number [default: all]
    #[arg(long, value_name = "COLUMNS", requires = "each", value_delimiter = ',')]
    key: Vec<String>,
    /// The decimal mark of a skill's numbers [default: as the file shows]
    #[arg(long, value_name = "MARK", requires = "each")]
    decimal: Option<Decimal>,
    /// Also run again the rows that ended so
    #[arg(long, value_name = "STATUS", requires = "each", value_delimiter = ',')]
    retry: Vec<Fate>,
    /// Skip the rows that have run and print their results, even if the file was renamed or resaved or the script edited
    #[arg(long, requires = "each")]
    resume: bool,
    /// What to take a row for that was edited, or that ran with other arguments, profile or browser
    #[arg(long, value_name = "WHAT", requires = "each")]
    assume: Option<Assumption>,
    /// Forget earlier runs, and run every row
    #[arg(long, requires = "each", conflicts_with_all = ["resume", "retry", "assume"])]
    restart: bool,
}

impl BatchOptions {
    pub fn check(&self, session: &SessionOptions) -> Result<()> {
        if self.jobs > Some(1) && session.profile.is_some() {
            return Err(codes::WRONG_CALL.error("a profile has one user at a time").with_hint("Leave out --jobs."));
        }
        Ok(())
    }
}

/// What each row runs.
pub struct Program<'a> {
    pub entry: &'a Path,
    /// `None` for a script.
    pub skill: Option<&'a Skill>,
    pub settings: Settings,
    pub args: Vec<String>,
    pub timeout: Option<std::time::Duration>,
}

impl Program<'_> {
    /// `None` for a script, which takes any.
    fn inputs(&self) -> Option<&Inputs> {
        self.skill.map(|skill| &skill.inputs)
    }
}

struct Batch<'a> {
    program: &'a Program<'a>,
    builder: SessionBuilder,
    rows: &'a Rows,
    waiting: RefCell<VecDeque<usize>>,
    ledger: Ledger,
    report: RefCell<Report<'a>>,
    live: Live,
    /// No more rows begin.
    draining: CancellationToken,
    /// Those under way are cut short too.
    aborting: CancellationToken,
}

pub async fn run(
    program: &Program<'_>,
    rows: Rows,
    options: &BatchOptions,
    mut builder: SessionBuilder,
    folders: &Folders,
    format: Format,
) -> anyhow::Result<Status> {
    let jobs = usize::from(options.jobs.unwrap_or(1));
    let mut signals = Signals::listen()?;
    let results = options.out.as_deref().map(|path| ResultsFile::create(path, &rows)).transpose()?;
    let (ledger, waiting) = Ledger::open(folders, program, &rows, options)?;
    let live = Live::new(&mut builder, program, &rows.file, rows.len(), waiting.len());
    let report = Report::begin(&rows, waiting.len(), Box::new(ledger.earlier_runs()?), results, format)?;
    let jobs = jobs.min(waiting.len());
    let (waiting, report) = (waiting.into(), report.into());
    let (draining, aborting) = (live.stop(), CancellationToken::new());
    let batch = Batch { program, builder, rows: &rows, waiting, ledger, report, live, draining, aborting };

    let mut signal = None;
    let worked = {
        let mut working = std::pin::pin!(join_all((0..jobs).map(|_| batch.work())));
        loop {
            tokio::select! {
                worked = &mut working => break worked,
                number = signals.next() => batch.stop(signal.replace(number).is_some()),
            }
        }
    };
    batch.live.close().await;
    let (ended, ledger) = (batch.report.into_inner().end(), batch.ledger);
    // The record is read again, and needs as much room as they did.
    drop(rows);
    ledger.close();
    let is_success = ended?;
    if !is_success {
        worked.into_iter().collect::<Result<()>>()?;
    }
    Ok(signal.map_or(if is_success { Status::Success } else { Status::Failed }, Status::Signalled))
}

impl Batch<'_> {
    fn stop(&self, is_urgent: bool) {
        self.draining.cancel();
        if is_urgent {
            self.aborting.cancel();
        } else {
            self.report.borrow().say("Stopping once the rows under way have ended. Signal again to cut them short.");
        }
    }

    /// A row whose result nobody would read does not begin.
    fn is_stopping(&self) -> bool {
        self.draining.is_cancelled() || self.report.borrow().is_unread
    }

    /// One job: a browser, and row after row in it.
    async fn work(&self) -> Result<()> {
        let lender = Lender::new(&self.builder)?;
        let worked = self.take_rows(lender.as_ref()).await;
        if let Some(lender) = lender {
            lender.close().await;
        }
        worked
    }

    async fn take_rows(&self, lender: Option<&Lender>) -> Result<()> {
        while !self.waiting.borrow().is_empty() && !self.is_stopping() {
            // A browser that cannot start must cost no row.
            if let Some(lender) = lender {
                self.aborting.run_until_cancelled(lender.start()).await.transpose()?;
            }
            self.draining.run_until_cancelled(self.live.let_pass()).await;
            let next = self.waiting.borrow_mut().pop_front();
            let Some(index) = next.filter(|_| !self.is_stopping()) else { break };
            let builder = lender.into_iter().fold(self.builder.clone(), SessionBuilder::borrow_from);
            let (cell, session) = (self.cell_for(index)?, builder.build()?);
            let ran = self.run_row(index, cell, &session).await;
            session.close().await;
            ran?;
        }
        Ok(())
    }

    async fn run_row(&self, index: usize, cell: Cell, session: &Session) -> Result<()> {
        self.ledger.note_start(index).await?;
        let mut ended = session.run(cell).await;
        // Stop in the extension means the whole batch, as it does in the live view.
        if ended.failure.as_ref().is_some_and(|failure| failure.error.code == "stopped") {
            self.draining.cancel();
        }
        let result = take_result(&mut ended);
        let evidence = self.aborting.run_until_cancelled(keep_evidence(session, &mut ended)).await.flatten();
        let ending = Ending::new(ended, result);
        self.live.end_row(index, self.rows, &ending, evidence, session).await;
        let noted = self.ledger.note(index, &Run::redacted(&ending, session).await);
        self.report.borrow_mut().add(index, ending).and(noted)
    }

    fn cell_for(&self, index: usize) -> Result<Cell> {
        let mut cell = entry_cell(self.program.entry, self.rows.input(index)?)?;
        cell.title = Some(format!("Row {}", index + 1));
        cell.globals.insert("args".into(), self.program.args.clone().into());
        cell.timeout = self.program.timeout;
        cell.cancellation = self.aborting.clone();
        Ok(cell)
    }
}
