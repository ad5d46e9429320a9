//! What the terminal can show, and how results look on it. Text is made printable first and styled after.

use std::fmt;
use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use tabshell::{CellResult, Image, Output, printable};
use terminal_size::{Height, Width, terminal_size};

use super::highlight;
use super::pictures::{Protocol, variable};
use crate::print;

pub const FAINT: Style = AnsiColor::BrightBlack.on_default();
const ERROR: Style = AnsiColor::Red.on_default();
const NOTICE: Style = AnsiColor::Yellow.on_default();
const DEFAULT_WIDTH: u16 = 80;
const DEFAULT_HEIGHT: u16 = 24;
const BRACKETED_PASTE_OFF: &str = "\x1b[?2004l";

#[derive(Clone, Copy)]
pub struct Screen {
    /// Whether it obeys escape sequences at all.
    pub is_capable: bool,
    pub has_colour: bool,
    pictures: Option<Protocol>,
}

impl Screen {
    pub fn detect() -> Self {
        let is_dumb = ["dumb", "cons25", "emacs"].contains(&variable("TERM").to_lowercase().as_str());
        let is_capable = !is_dumb && io::stdout().is_terminal();
        Self {
            is_capable,
            has_colour: is_capable && io::stderr().is_terminal() && variable("NO_COLOR").is_empty(),
            pictures: Protocol::detect().filter(|_| is_capable),
        }
    }

    pub fn width(self) -> usize {
        terminal_size().map_or(DEFAULT_WIDTH, |(Width(columns), _)| columns).into()
    }

    pub fn height(self) -> usize {
        terminal_size().map_or(DEFAULT_HEIGHT, |(_, Height(rows))| rows).into()
    }

    pub fn paint(self, style: Style, text: impl fmt::Display) -> String {
        let (style, text) = (if self.has_colour { style } else { Style::new() }, text.to_string());
        format!("{style}{}{style:#}", printable(&text))
    }

    pub fn value(self, text: &str) {
        if self.has_colour { write_styled(io::stdout(), &highlight::value(self, text)) } else { print::line(text) }
    }

    /// The failure and the notices of a result.
    pub fn asides(self, result: &CellResult) {
        self.lines_aside(result).iter().for_each(|line| write_styled(io::stderr(), line));
    }

    /// What was said between cells, to go above the prompt.
    pub fn overheard(self, result: &CellResult) -> String {
        let output = result.output.strip_suffix('\n').unwrap_or(&result.output);
        let output = (!result.output.is_empty()).then(|| printable(output).into_owned());
        let images = result.images.iter().filter_map(print::save).map(|path| format!("image: {}", path.display()));
        output.into_iter().chain(images).chain(self.lines_aside(result)).map(|line| line + "\n").collect()
    }

    /// Inline, or else as a file.
    pub fn picture(self, image: &Image, is_mid_line: bool) {
        if is_mid_line {
            print::line("");
        }
        match self.pictures.and_then(|protocol| protocol.encode(image, self.width())) {
            Some(sequence) => write_styled(io::stdout(), &sequence),
            None => drop(print::output(&Output::Image(image.clone()))),
        }
    }

    /// Does what the editor would have, for when it is still reading as the REPL ends.
    pub fn leave_prompt(self) {
        write_styled(io::stdout(), if self.is_capable { BRACKETED_PASTE_OFF } else { "" });
    }

    fn lines_aside(self, CellResult { failure, notices, .. }: &CellResult) -> Vec<String> {
        let failure = failure.as_ref().map(ToString::to_string).unwrap_or_default();
        let style_of = |index, line: &str| match index {
            0 => ERROR,
            _ if line.starts_with("hint: ") => FAINT,
            _ => Style::new(),
        };
        let failure = failure.lines().enumerate().map(|(index, line)| self.paint(style_of(index, line), line));
        failure.chain(notices.iter().map(|notice| self.paint(NOTICE, print::notice_line(notice)))).collect()
    }
}

/// For a line whose only escape sequences are ours. A terminal that has gone is noticed at the next prompt.
fn write_styled(mut stream: impl Write, line: &str) {
    let _ = writeln!(stream, "{line}");
}
