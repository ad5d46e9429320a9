//! Results go to standard output, and all else to standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;

use serde_json::{Value, json};
use tabshell::{CellResult, Error, Image, Notice, Output, printable};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Success,
    Failed,
    WrongCall,
    Signalled(i32),
    /// The script chose it.
    Exited(u8),
}

/// Why a result could not be written, as on a full disk.
static LOST_OUTPUT: OnceLock<String> = OnceLock::new();

/// A command whose result is lost has not succeeded.
pub fn finish(status: Status) -> Status {
    let Some(cause) = LOST_OUTPUT.get() else { return status };
    aside(format_args!("cannot write to standard output: {cause}"));
    if status == Status::Success { Status::Failed } else { status }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Success => 0,
            Status::Failed => 1,
            Status::WrongCall => 2,
            Status::Signalled(signal) => 128 + signal as u8,
            Status::Exited(code) => code,
        })
    }
}

/// Prints what is left to say of a cell.
pub fn result(result: &CellResult, format: Format) -> Status {
    if format == Format::Json {
        line(as_json(result));
    } else {
        let is_unfinished = !result.output.is_empty() && !result.output.ends_with('\n') && io::stdout().is_terminal();
        let _ = to_stdout(&result.output);
        if result.shows_value || is_unfinished {
            line("");
        }
        result.images.iter().for_each(announce);
        // A script that chooses its status has said why itself.
        result.failure.iter().filter(|_| result.exit_code.is_none()).for_each(aside);
        notices(&result.notices);
    }
    match (&result.failure, result.exit_code) {
        (None, _) => Status::Success,
        (Some(_), code) => code.map_or(Status::Failed, Status::Exited),
    }
}

/// Saves the images, to name them.
pub fn as_json(CellResult { output, failure, notices, images, .. }: &CellResult) -> Value {
    let images: Vec<_> = images.iter().filter_map(save).collect();
    json!({ "ok": failure.is_none(), "output": output, "error": failure, "notices": notices, "images": images })
}

/// Prints one piece of a running cell's output. Fails when the reader has gone.
pub fn output(output: &Output) -> io::Result<()> {
    match output {
        Output::Text(text) => to_stdout(text),
        Output::Value(text) => to_stdout(&format!("{text}\n")),
        Output::Diagnostic(text) => write(io::stderr(), text),
        Output::Image(image) => {
            announce(image);
            Ok(())
        }
    }
}

pub fn notices(notices: &[Notice]) {
    notices.iter().map(notice_line).for_each(aside);
}

pub fn notice_line(Notice { kind, text }: &Notice) -> String {
    format!("notice ({}): {text}", json!(kind).as_str().unwrap_or_default())
}

pub fn wrong_call(error: Error, format: Format) -> Status {
    result(&error.into(), format);
    Status::WrongCall
}

/// Prints the result of a command that runs no cell.
pub fn either(format: Format, json: Value, lines: impl IntoIterator<Item = String>) -> Status {
    match format {
        Format::Json => line(json),
        Format::Text => lines.into_iter().for_each(|text| line(printable(&text))),
    }
    Status::Success
}

/// A reader that has gone, such as `head`, is no reason to fail or panic.
pub fn line(text: impl Display) {
    let _ = to_stdout(&format!("{text}\n"));
}

pub fn aside(text: impl Display) {
    let _ = write(io::stderr(), &format!("{text}\n"));
}

fn to_stdout(text: &str) -> io::Result<()> {
    write(io::stdout(), text).inspect_err(|cause| {
        if cause.kind() != io::ErrorKind::BrokenPipe {
            LOST_OUTPUT.get_or_init(|| cause.to_string());
        }
    })
}

/// A pipe gets the exact text. A terminal gets nothing that it would obey, since the text may be a page's.
fn write(mut stream: impl Write + IsTerminal, text: &str) -> io::Result<()> {
    let text = if stream.is_terminal() { printable(text) } else { text.into() };
    stream.write_all(text.as_bytes())?;
    stream.flush()
}

fn announce(image: &Image) {
    if let Some(path) = save(image) {
        aside(format_args!("image: {}", path.display()));
    }
}

/// The file is kept, since the session's own folder may be gone before anyone looks.
pub fn save(image: &Image) -> Option<PathBuf> {
    let save = || -> io::Result<PathBuf> {
        let extension = format!(".{}", image.format);
        let mut file = tempfile::Builder::new().prefix("tabshell-").suffix(&extension).tempfile()?;
        file.write_all(&image.bytes)?;
        Ok(file.keep()?.1)
    };
    save().inspect_err(|cause| aside(format_args!("cannot save an image: {cause}"))).ok()
}
