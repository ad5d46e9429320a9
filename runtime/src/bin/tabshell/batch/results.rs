//! `--out`: each row as its file has it, beside its status and result, for a spreadsheet.

use std::borrow::Cow;
use std::collections::HashSet;
use std::error::Error as StdError;
use std::fmt::Display;
use std::fs::{File, Permissions};
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use rust_xlsxwriter::{Format, Workbook};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tabshell::{Error, Result};
use tempfile::NamedTempFile;

use super::Rows;
use super::ending::{Ending, Fate, Run};
use super::record::write_line;
use crate::{codes, print};

/// Excel's limits, less the header, and in UTF-16 units.
const MOST_SHEET_ROWS: usize = (1 << 20) - 1;
const LONGEST_SHEET_TEXT: usize = 32_767;
/// A result whose fields would need more columns is written whole, as JSON.
const MOST_FIELDS: usize = 200;

type Attempt<T> = std::result::Result<T, Box<dyn StdError>>;

/// The columns depend on every result, so the file is written when the batch ends.
pub struct ResultsFile<'a> {
    path: PathBuf,
    rows: &'a Rows,
    /// `None` for a workbook.
    delimiter: Option<u8>,
    /// An [`Entry`] on each line.
    entries: BufWriter<File>,
    fields: IndexSet<String>,
    has_whole_results: bool,
    has_earlier_runs: bool,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    status: Fate,
    whole: Value,
    fields: Map<String, Value>,
    error: Option<String>,
    age: Option<String>,
}

impl<'a> ResultsFile<'a> {
    /// Fails now for what would keep the file from being written at the end.
    pub fn create(path: &Path, rows: &'a Rows) -> Result<Self> {
        let refusal = |reason: &str| codes::WRONG_CALL.error(format!("--out {}: {reason}", path.display()));
        let delimiter = match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            // Whoever saves with semicolons has a spreadsheet that opens them.
            "csv" => Some(rows.source.delimiter().filter(|it| *it == b';').unwrap_or(b',')),
            "tsv" => Some(b'\t'),
            "xlsx" if rows.len() > MOST_SHEET_ROWS => {
                return Err(refusal("a sheet cannot hold so many rows; use .csv"));
            }
            "xlsx" => None,
            _ => return Err(refusal("its name must end in .csv, .tsv or .xlsx")),
        };
        let identity = |path: &Path| path.metadata().ok().map(|found| (found.dev(), found.ino()));
        if identity(path).is_some() && identity(path) == identity(&rows.file) {
            return Err(refusal("it is the file of rows; name another"));
        }
        if path.metadata().is_ok_and(|found| found.is_dir() || found.permissions().readonly()) {
            return Err(refusal("it cannot be replaced; name another"));
        }
        let entries = draft_of(path).map_err(|cause| refusal(&cause.to_string()))?.into_file();
        let (path, entries, fields) = (path.to_owned(), BufWriter::new(entries), IndexSet::new());
        Ok(Self { path, rows, delimiter, entries, fields, has_whole_results: false, has_earlier_runs: false })
    }

    /// For each row in turn.
    pub fn add(&mut self, ending: &Ending, earlier: Option<&Run>) -> Result<()> {
        let new_fields = |fields: &Map<_, _>| fields.keys().filter(|name| !self.fields.contains(*name)).count();
        let (whole, fields) = match ending.result.clone().unwrap_or_default() {
            Value::Object(fields) if self.fields.len() + new_fields(&fields) <= MOST_FIELDS => (Value::Null, fields),
            whole => (whole, Map::new()),
        };
        self.fields.extend(fields.keys().cloned());
        self.has_whole_results |= !whole.is_null();
        self.has_earlier_runs |= earlier.is_some();
        let error = ending.error.as_ref().map(|failure| failure.error.to_string());
        let entry = Entry { status: ending.status, whole, fields, error, age: earlier.map(Run::age) };
        write_line(&mut self.entries, &entry).map_err(|cause| self.unwritten(cause))
    }

    pub fn save(mut self) -> Result<()> {
        self.write().map_err(|cause| self.unwritten(cause))
    }

    fn write(&mut self) -> Attempt<()> {
        self.entries.rewind()?;
        let mut draft = draft_of(&self.path)?;
        let (names, entries) = (self.rows.source.names(), BufReader::new(self.entries.get_ref()).lines());
        let lines = entries.enumerate().map(|(index, entry)| {
            let (mut entry, values): (Entry, _) = (serde_json::from_str(&entry?)?, self.rows.source.values(index));
            let mut cells: Vec<_> = names.iter().map(|name| values.get(*name).cloned().unwrap_or_default()).collect();
            cells.push(entry.status.to_string().into());
            cells.extend(self.has_result_column().then_some(entry.whole));
            cells.extend(self.fields.iter().map(|name| entry.fields.remove(name).unwrap_or_default()));
            cells.push(entry.error.into());
            cells.extend(self.has_earlier_runs.then_some(entry.age.into()));
            Ok(cells)
        });
        let lines = std::iter::once(Ok(self.header(&names))).chain(lines);
        match self.delimiter {
            Some(delimiter) => write_text(&mut draft, lines, delimiter)?,
            None => write_sheet(&mut draft, lines)?,
        }
        draft.persist(self.path.canonicalize().as_ref().unwrap_or(&self.path))?;
        Ok(())
    }

    fn has_result_column(&self) -> bool {
        self.has_whole_results || self.fields.is_empty()
    }

    fn header(&self, inputs: &[&String]) -> Vec<Value> {
        let mut own = vec!["status".to_owned()];
        own.extend(self.has_result_column().then(|| "result".into()));
        own.extend(self.fields.iter().map(|name| format!("result.{name}")));
        own.push("error".into());
        own.extend(self.has_earlier_runs.then(|| "earlier run".into()));
        let taken: HashSet<_> = inputs.iter().map(|name| name.to_lowercase()).collect();
        let unique = |name: String| {
            let mut names = std::iter::once(name.clone()).chain((2..).map(|turn| format!("{name} {turn}")));
            names.find(|name| !taken.contains(&name.to_lowercase())).into()
        };
        inputs.iter().map(|name| name.as_str().into()).chain(own.into_iter().map(unique)).collect()
    }

    fn unwritten(&self, cause: impl Display) -> Error {
        codes::RESULTS_UNWRITTEN.error(format!("cannot write {}: {cause}", self.path.display()))
    }
}

/// Whether a spreadsheet would run this text, on opening a text file that holds it.
pub fn is_formula(text: &str) -> bool {
    let is_negative_number =
        text.strip_prefix('-').is_some_and(|rest| rest.bytes().all(|it| b"0123456789.,".contains(&it)));
    text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !is_negative_number
}

/// A spreadsheet that expects semicolons or tabs starts a cell after each, whatever the file's delimiter is.
fn inert(text: &str) -> String {
    let is_run = |at: usize, part: &str| is_formula(part) && (at == 0 || part.trim_start().starts_with('='));
    let parts = text.split_inclusive([';', '\t']).enumerate();
    parts.flat_map(|(at, part)| [if is_run(at, part) { "'" } else { "" }, part]).collect()
}

/// Beside the file, and as open to others as it is or as a new file would be.
fn draft_of(path: &Path) -> std::io::Result<NamedTempFile> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let permissions = path.metadata().map_or(Permissions::from_mode(0o666), |found| found.permissions());
    tempfile::Builder::new().permissions(permissions).tempfile_in(path.parent().unwrap_or(&path))
}

pub fn text_of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}

fn write_text(file: impl Write, lines: impl Iterator<Item = Attempt<Vec<Value>>>, delimiter: u8) -> Attempt<()> {
    let mut file = BufWriter::new(file);
    // Without the mark, Excel takes the text for the system's old encoding.
    file.write_all("\u{feff}".as_bytes())?;
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(file);
    for cells in lines {
        writer.write_record(cells?.iter().map(|cell| match cell {
            Value::String(text) => inert(text),
            Value::Number(number) if delimiter == b';' => number.to_string().replace('.', ","),
            Value::Array(_) | Value::Object(_) => inert(&text_of(cell)),
            other => text_of(other).into_owned(),
        }))?;
    }
    Ok(writer.flush()?)
}

fn write_sheet(file: impl Write + Send, lines: impl Iterator<Item = Attempt<Vec<Value>>>) -> Attempt<()> {
    let (mut workbook, mut cut) = (Workbook::new(), 0);
    let sheet = workbook.add_worksheet_with_constant_memory()?;
    sheet.set_name("Results")?.set_freeze_panes(1, 0)?.set_row_format(0, &Format::new().set_bold())?;
    for (row, cells) in (0..).zip(lines) {
        for (column, cell) in cells?.iter().enumerate() {
            let (column, text) = (column.try_into()?, text_of(cell));
            match (cell, cell.as_f64()) {
                (Value::Bool(truth), _) => sheet.write_boolean(row, column, *truth)?,
                // A longer one would show in exponent form, or lose digits.
                (_, Some(number)) if number.abs() < 1e11 => sheet.write_number(row, column, number)?,
                _ if text.encode_utf16().count() <= LONGEST_SHEET_TEXT => sheet.write_string(row, column, text)?,
                _ => {
                    cut += 1;
                    let start = &text[..text.floor_char_boundary(LONGEST_SHEET_TEXT - 10)];
                    sheet.write_string(row, column, format!("{start}… [cut]"))?
                }
            };
        }
    }
    if cut > 0 {
        print::aside(format_args!(
            "Texts too long for a cell, and cut: {cut}. --resume --out with a .csv has them whole."
        ));
    }
    Ok(workbook.save_to_writer(file)?)
}
