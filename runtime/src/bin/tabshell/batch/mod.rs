//! `run --each`: one script or skill for every row of a file, each in a session and a browser context of its own.

mod ledger;
mod report;
mod rows;
mod table;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use clap::Args;
use futures_util::future::join_all;
use tabshell::skill::{Inputs, entry_cell, keep_evidence, take_result};
use tabshell::{CancellationToken, Cell, Folders, Lender, Result, Session, SessionBuilder};

use self::ledger::{Ending, Fate, Ledger};
use self::report::Report;
pub use self::rows::{Row, read as read_rows};
use crate::codes;
use crate::options::SessionOptions;
use crate::print::{Format, Status};
use crate::process::Signals;

const MOST_JOBS: i64 = 64;

#[derive(Args)]
#[command(next_help_heading = "Batch options")]
pub struct BatchOptions {
    /// Run once for each row of this CSV or JSON lines file. A batch that did not wholly succeed is resumed
    #[arg(long, value_name = "ROWS")]
    pub each: Option<PathBuf>,
    /// How many rows run side by side [default: 1]
    #[arg(long, value_name = "N", requires = "each", value_parser = clap::value_parser!(u8).range(1..=MOST_JOBS))]
    jobs: Option<u8>,
    /// Also run again the rows that ended so
    #[arg(long, value_name = "STATUS", requires = "each", value_delimiter = ',')]
    retry: Vec<Fate>,
    /// Skip finished rows even if the last run wholly succeeded, as when rows were added since
    #[arg(long, requires = "each")]
    resume: bool,
    /// Forget earlier runs, and run every row
    #[arg(long, requires = "each", conflicts_with_all = ["resume", "retry"])]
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
    /// `None` for a script, which takes any.
    pub inputs: Option<&'a Inputs>,
    pub args: Vec<String>,
    pub timeout: Option<std::time::Duration>,
}

struct Batch<'a> {
    program: &'a Program<'a>,
    builder: SessionBuilder,
    rows: &'a [Row],
    waiting: RefCell<VecDeque<usize>>,
    ledger: Ledger,
    report: RefCell<Report<'a>>,
    /// No more rows begin.
    draining: CancellationToken,
    /// Those under way are cut short too.
    aborting: CancellationToken,
}

pub async fn run(
    program: &Program<'_>,
    (file, rows): (&Path, &[Row]),
    options: &BatchOptions,
    builder: SessionBuilder,
    folders: &Folders,
    format: Format,
) -> Result<Status> {
    let jobs = usize::from(options.jobs.unwrap_or(1));
    let mut signals = Signals::listen()?;
    let (ledger, mut earlier) = Ledger::open(folders, program, file, options)?;
    let (mut report, mut waiting) = (Report::new(rows, format), VecDeque::new());
    for (index, row) in rows.iter().enumerate() {
        match earlier.remove(&row.key).filter(|ending| !options.retry.contains(&ending.status)) {
            Some(ending) => report.recall(index, ending),
            None => waiting.push_back(index),
        }
    }
    report.begin();
    let jobs = jobs.min(waiting.len());
    let (waiting, report) = (waiting.into(), report.into());
    let (draining, aborting) = Default::default();
    let batch = Batch { program, builder, rows, waiting, ledger, report, draining, aborting };

    let mut working = std::pin::pin!(join_all((0..jobs).map(|_| batch.work())));
    let mut signal = None;
    let worked = loop {
        tokio::select! {
            worked = &mut working => break worked,
            number = signals.next() => batch.stop(signal.replace(number).is_some()),
        }
    };
    let is_success = batch.report.borrow_mut().end();
    if is_success && !crate::print::has_lost_output() {
        batch.ledger.close()?;
    } else {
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
        while !self.waiting.borrow().is_empty() && !self.draining.is_cancelled() {
            // A browser that cannot start must cost no row.
            if let Some(lender) = lender {
                self.aborting.run_until_cancelled(lender.start()).await.transpose()?;
            }
            let next = self.waiting.borrow_mut().pop_front();
            let Some(index) = next.filter(|_| !self.draining.is_cancelled()) else { break };
            let builder = lender.into_iter().fold(self.builder.clone(), SessionBuilder::borrow_from);
            let (cell, session) = (self.cell_for(&self.rows[index])?, builder.build()?);
            let ran = self.run_row(index, cell, &session).await;
            session.close().await;
            ran?;
        }
        Ok(())
    }

    async fn run_row(&self, index: usize, cell: Cell, session: &Session) -> Result<()> {
        let key = &self.rows[index].key;
        self.ledger.note_start(key)?;
        let mut ended = session.run(cell).await;
        // Stop in the live view means the whole batch.
        if ended.failure.as_ref().is_some_and(|failure| failure.error.code == "stopped") {
            self.draining.cancel();
        }
        let result = take_result(&mut ended);
        self.aborting.run_until_cancelled(keep_evidence(session, &mut ended)).await;
        let ending = Ending::new(ended, result);
        let noted = self.ledger.note_end(key, &ending);
        self.report.borrow_mut().add(index, ending);
        noted
    }

    fn cell_for(&self, row: &Row) -> Result<Cell> {
        let mut cell = entry_cell(self.program.entry, row.input.clone())?;
        cell.globals.insert("args".into(), self.program.args.clone().into());
        cell.timeout = self.program.timeout;
        cell.cancellation = self.aborting.clone();
        Ok(cell)
    }
}
