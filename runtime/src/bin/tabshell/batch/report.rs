//! A batch's progress bar, and its one line for each row, in input order.

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use tabshell::{NoticeKind, Output, printable};

use super::ending::{Ending, Fate, Kept, Run};
use super::rows::Row;
use crate::print::{self, Format};

const BAR: &str = "{wide_bar} {pos}/{len} rows, {eta} left";

pub struct Report<'a> {
    rows: &'a [Row],
    format: Format,
    endings: Vec<Option<Reported>>,
    printed: usize,
    /// It shows only on a terminal.
    bar: ProgressBar,
    /// Whether stdout takes no more, as when its reader has gone.
    pub is_unread: bool,
}

#[derive(Clone)]
enum Reported {
    Fresh(Ending),
    Earlier(Run),
}

impl<'a> Report<'a> {
    /// `earlier` has the run of each row that does not run now.
    pub fn new(rows: &'a [Row], earlier: Vec<Option<Run>>, format: Format) -> Self {
        let style = ProgressStyle::with_template(BAR).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(rows.len() as u64).with_style(style);
        let endings = earlier.into_iter().map(|run| run.map(Reported::Earlier)).collect();
        Self { rows, format, endings, printed: 0, bar, is_unread: false }
    }

    pub fn begin(&mut self) {
        let recalled = self.endings.iter().flatten().count();
        if recalled > 0 {
            let all = self.rows.len();
            self.say(&format!("Resuming: {recalled} of {all} rows ran before. --restart would run them again."));
        }
        self.bar.set_position(recalled as u64);
        self.bar.reset_eta();
        self.print_ready();
    }

    pub fn add(&mut self, index: usize, ending: Ending) {
        if self.format == Format::Text {
            // Hundreds of rows tell of hundreds of navigations, which bury what matters.
            let notices = ending.notices.iter().filter(|notice| notice.kind != NoticeKind::Navigation);
            let asides = (ending.output.lines().map(String::from))
                .chain(ending.images.iter().map(|path| format!("image: {}", path.display())))
                .chain(ending.error.iter().map(ToString::to_string))
                .chain(notices.map(print::notice_line));
            asides.for_each(|text| self.say(&format!("row {}: {text}", index + 1)));
        }
        self.endings[index] = Some(Reported::Fresh(ending));
        self.bar.inc(1);
        self.print_ready();
    }

    pub fn say(&self, text: &str) {
        self.bar.suspend(|| print::aside(text));
    }

    /// Says whether every row succeeded.
    pub fn end(&mut self) -> bool {
        for ending in &mut self.endings {
            ending.get_or_insert_with(|| Reported::Fresh(Ending::empty(Fate::NotRun)));
        }
        self.print_ready();
        self.bar.finish_and_clear();
        let count = |fate| self.endings.iter().flatten().filter(|it| it.ending().status == fate).count();
        let others = [
            (Fate::Failed, "failed (--retry failed runs them again)"),
            (Fate::Unknown, "unknown (look at the site; --retry unknown runs them again)"),
            (Fate::NotRun, "not run (the same command goes on with them)"),
        ];
        let others = others.iter().filter(|(fate, _)| count(*fate) > 0);
        let others: String = others.map(|(fate, words)| format!(", {} {words}", count(*fate))).collect();
        let earlier = match self.endings.iter().filter(|it| matches!(it, Some(Reported::Earlier(_)))).count() {
            0 => String::new(),
            earlier => format!("; {earlier} of these results are from earlier runs"),
        };
        print::aside(format_args!("{} ok{others}{earlier}", count(Fate::Ok)));
        others.is_empty()
    }

    fn print_ready(&mut self) {
        while let Some(Some(reported)) = self.endings.get(self.printed).filter(|_| !self.is_unread) {
            let line = Output::Value(self.line(self.printed, reported));
            self.is_unread = self.bar.suspend(|| print::output(&line)).is_err();
            self.printed += 1;
        }
    }

    fn line(&self, index: usize, reported: &Reported) -> String {
        let Ending { status, result, error, output, notices, images } = reported.ending();
        let earlier = if let Reported::Earlier(run) = reported { Some(run) } else { None };
        if self.format == Format::Json {
            let images: Vec<_> = images.iter().map(|path| path.to_string_lossy()).collect();
            let mut line = json!({
                "row": index + 1, "input": self.rows[index].input, "status": status, "ok": *status == Fate::Ok,
                "result": result, "error": error, "output": output, "notices": notices, "images": images,
                "resumed": earlier.is_some(),
            });
            if let Some(run) = earlier {
                (line["ranAt"], line["kept"]) = (run.timestamp().into(), json!(run.kept));
            }
            return line.to_string();
        }
        let detail = match error {
            Some(failure) => printable(&failure.error.to_string()).replace(['\n', '\t'], " "),
            None => result.as_ref().map(Value::to_string).unwrap_or_default(),
        };
        let age = earlier.map(|run| {
            let loss = match run.kept {
                Kept::Whole => "",
                Kept::Redacted => ", redacted",
                Kept::Expired => ", result expired",
            };
            format!("\tearlier run, {}{loss}", run.timestamp())
        });
        format!("{}\t{status}\t{detail}{}", index + 1, age.unwrap_or_default())
    }
}

impl Reported {
    fn ending(&self) -> &Ending {
        match self {
            Self::Fresh(ending) | Self::Earlier(Run { ending, .. }) => ending,
        }
    }
}
