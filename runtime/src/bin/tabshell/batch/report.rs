//! A batch's progress bar, and its one line for each row, in input order.

use std::collections::HashMap;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use tabshell::{NoticeKind, Output, Result, printable};

use super::Rows;
use super::ending::{Counts, Ending, Fate, Run};
use super::results::{ResultsFile, is_formula};
use crate::print::{self, Format};

const BAR: &str = "{wide_bar} {pos}/{len} rows, {eta} left";

/// Each row's earlier run in turn, or `None` for one that runs now.
type EarlierRuns = Box<dyn Iterator<Item = Result<Option<Run>>>>;

pub struct Report<'a> {
    rows: &'a Rows,
    format: Format,
    earlier: EarlierRuns,
    /// Those of the rows that have ended before one above them.
    held: HashMap<usize, Ending>,
    printed: usize,
    /// Whether the next row to print is known to run now.
    is_waiting: bool,
    counts: Counts,
    recalled: usize,
    results: Option<ResultsFile<'a>>,
    /// It shows only on a terminal.
    bar: ProgressBar,
    /// Whether stdout takes no more, as when its reader has gone.
    pub is_unread: bool,
}

impl<'a> Report<'a> {
    /// `waiting` rows are to run now.
    pub fn begin(
        rows: &'a Rows,
        waiting: usize,
        earlier: EarlierRuns,
        results: Option<ResultsFile<'a>>,
        format: Format,
    ) -> Result<Self> {
        let (all, recalled) = (rows.len(), rows.len() - waiting);
        if recalled > 0 {
            print::aside(format_args!(
                "Resuming: {recalled} of {all} rows ran before. --restart would run them again."
            ));
        }
        let style = ProgressStyle::with_template(BAR).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(all as u64).with_style(style).with_position(recalled as u64);
        bar.reset_eta();
        let (held, printed, is_waiting, counts, is_unread) = Default::default();
        let mut report =
            Self { rows, format, earlier, held, printed, is_waiting, counts, recalled, results, bar, is_unread };
        report.print_ready(None).map(|()| report)
    }

    pub fn add(&mut self, index: usize, ending: Ending) -> Result<()> {
        if self.format == Format::Text {
            // Hundreds of rows tell of hundreds of navigations, which bury what matters.
            let notices = ending.notices.iter().filter(|notice| notice.kind != NoticeKind::Navigation);
            let asides = (ending.output.lines().map(String::from))
                .chain(ending.images.iter().map(|path| format!("image: {}", path.display())))
                .chain(ending.error.iter().map(ToString::to_string))
                .chain(notices.map(print::notice_line));
            asides.for_each(|text| self.say(&format!("row {}: {text}", index + 1)));
        }
        self.held.insert(index, ending);
        self.bar.inc(1);
        self.print_ready(None)
    }

    pub fn say(&self, text: &str) {
        self.bar.suspend(|| print::aside(text));
    }

    /// Says whether every row succeeded.
    pub fn end(mut self) -> Result<bool> {
        self.bar.finish_and_clear();
        self.print_ready(Some(&Ending::empty(Fate::NotRun)))?;
        let count = |fate| self.counts.of(fate);
        let others = [
            (Fate::Failed, "failed (--retry failed runs them again)"),
            (Fate::Unknown, "unknown (look at the site; --retry unknown runs them again)"),
            (Fate::NotRun, "not run (the same command goes on with them)"),
        ];
        let others = others.iter().filter(|(fate, _)| count(*fate) > 0);
        let others: String = others.map(|(fate, words)| format!(", {} {words}", count(*fate))).collect();
        let earlier = match self.recalled {
            0 => String::new(),
            earlier => format!("; {earlier} of these results are from earlier runs"),
        };
        print::aside(format_args!("{} ok{others}{earlier}", count(Fate::Ok)));
        self.results.map(ResultsFile::save).transpose()?;
        Ok(others.is_empty())
    }

    /// Stops at the first row that has not ended, unless such rows end `otherwise`.
    fn print_ready(&mut self, otherwise: Option<&Ending>) -> Result<()> {
        while self.printed < self.rows.len() {
            let earlier = if self.is_waiting { None } else { self.earlier.next().transpose()?.flatten() };
            let fresh = self.held.remove(&self.printed);
            let ending = earlier.as_ref().map(|run| &run.ending).or(fresh.as_ref()).or(otherwise);
            self.is_waiting = ending.is_none();
            let Some(ending) = ending else { break };
            self.counts.add(ending.status);
            if !self.is_unread {
                let line = Output::Value(self.line(self.printed, ending, earlier.as_ref())?);
                self.is_unread = self.bar.suspend(|| print::output(&line)).is_err();
            }
            if let Some(results) = &mut self.results {
                results.add(ending, earlier.as_ref())?;
            }
            self.printed += 1;
        }
        Ok(())
    }

    fn line(&self, index: usize, ending: &Ending, earlier: Option<&Run>) -> Result<String> {
        let Ending { status, result, error, output, notices, images } = ending;
        if self.format == Format::Json {
            let images: Vec<_> = images.iter().map(|path| path.to_string_lossy()).collect();
            let mut line = json!({
                "row": index + 1, "input": self.rows.input(index)?, "status": status, "ok": *status == Fate::Ok,
                "result": result, "error": error, "output": output, "notices": notices, "images": images,
                "resumed": earlier.is_some(),
            });
            if let Some(run) = earlier {
                (line["ranAt"], line["kept"]) = (run.at.to_string().into(), json!(run.kept));
            }
            return Ok(line.to_string());
        }
        let detail = match error {
            Some(failure) => printable(&failure.error.to_string()).replace(['\n', '\t'], " "),
            None => result.as_ref().map(inert_json).unwrap_or_default(),
        };
        let age = earlier.map(|run| format!("\tearlier run, {}", run.age()));
        Ok(format!("{}\t{status}\t{detail}{}", index + 1, age.unwrap_or_default()))
    }
}

/// A spreadsheet drops a field's quotes, so a text that it would then run starts with an escape. It is the same JSON.
fn inert_json(value: &Value) -> String {
    let mut characters = value.as_str().filter(|text| is_formula(text)).unwrap_or_default().chars();
    match characters.next() {
        Some(first) => format!("\"\\u{:04x}{}", u32::from(first), &json!(characters.as_str()).to_string()[1..]),
        None => value.to_string(),
    }
}
