//! A batch's progress bar, and its one line for each row, in input order.

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use tabshell::{NoticeKind, printable};

use super::Row;
use super::ledger::{Ending, Fate};
use crate::print::{self, Format};

const BAR: &str = "{wide_bar} {pos}/{len} rows, {eta} left";

pub struct Report<'a> {
    rows: &'a [Row],
    format: Format,
    /// Each with whether it is from an earlier run.
    endings: Vec<Option<(Ending, bool)>>,
    printed: usize,
    /// It shows only on a terminal.
    bar: ProgressBar,
}

impl<'a> Report<'a> {
    pub fn new(rows: &'a [Row], format: Format) -> Self {
        let style = ProgressStyle::with_template(BAR).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(rows.len() as u64).with_style(style);
        Self { rows, format, endings: vec![None; rows.len()], printed: 0, bar }
    }

    pub fn recall(&mut self, index: usize, ending: Ending) {
        self.endings[index] = Some((ending, true));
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
        self.endings[index] = Some((ending, false));
        self.bar.inc(1);
        self.print_ready();
    }

    pub fn say(&self, text: &str) {
        self.bar.suspend(|| print::aside(text));
    }

    /// Says whether every row succeeded.
    pub fn end(&mut self) -> bool {
        for ending in &mut self.endings {
            ending.get_or_insert_with(|| (Ending::without_run(Fate::NotRun, None), false));
        }
        self.print_ready();
        self.bar.finish_and_clear();
        let count = |fate| self.endings.iter().flatten().filter(|(ending, _)| ending.status == fate).count();
        let others = [
            (Fate::Failed, "failed (--retry failed runs them again)"),
            (Fate::Unknown, "unknown (look at the site; --retry unknown runs them again)"),
            (Fate::NotRun, "not run (the same command goes on with them)"),
        ];
        let others = others.iter().filter(|(fate, _)| count(*fate) > 0);
        let others: String = others.map(|(fate, words)| format!(", {} {words}", count(*fate))).collect();
        print::aside(format_args!("{} ok{others}", count(Fate::Ok)));
        others.is_empty()
    }

    fn print_ready(&mut self) {
        while let Some(Some((ending, is_resumed))) = self.endings.get(self.printed) {
            let line = self.line(self.printed, ending, *is_resumed);
            self.bar.suspend(|| print::line(line));
            self.printed += 1;
        }
    }

    fn line(&self, index: usize, ending: &Ending, is_resumed: bool) -> String {
        let Ending { status, result, error, output, notices, images } = ending;
        if self.format == Format::Json {
            let images: Vec<_> = images.iter().map(|path| path.to_string_lossy()).collect();
            let line = json!({
                "row": index + 1, "input": self.rows[index].input, "status": status, "ok": *status == Fate::Ok,
                "result": result, "error": error, "output": output, "notices": notices, "images": images,
                "resumed": is_resumed,
            });
            return line.to_string();
        }
        let detail = match error {
            Some(failure) => printable(&failure.error.to_string()).replace(['\n', '\t'], " "),
            None => result.as_ref().map(Value::to_string).unwrap_or_default(),
        };
        format!("{}\t{}\t{detail}", index + 1, json!(status).as_str().unwrap_or_default())
    }
}
