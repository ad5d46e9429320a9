//! A file of rows in any of its formats, with its values as they stand there.

use std::fs::File;
use std::path::Path;

use serde_json::{Map, Value};
use tabshell::input::text_file;
use tabshell::skill::Inputs;

use super::objects::{self, Objects};
use super::table::{Layout, Table};
use super::{delimited, workbook};

pub const LARGEST_FILE: usize = 64 << 20;

pub enum Source {
    Table(Table),
    Objects(Objects),
}

impl Source {
    /// `wanted` has the names that a script reads.
    pub fn read(file: &Path, sheet: Option<&str>, inputs: Option<&Inputs>, wanted: &[&str]) -> Result<Self, String> {
        let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (grid, layout) = match &*extension {
            "xlsx" | "xlsm" => workbook::read(file, sheet).map(|(grid, name)| (grid, Layout::Sheet(name)))?,
            "xls" | "xlsb" | "ods" | "numbers" => {
                return Err("it is a workbook of another kind; save it as .xlsx, or its sheet as CSV in UTF-8".into());
            }
            _ if sheet.is_some() => return Err("--sheet is for an .xlsx file".into()),
            _ => {
                let text = read_text(file)?;
                if text.trim_start().starts_with(['{', '[']) && extension != "csv" {
                    return objects::read(text, inputs).map(Self::Objects);
                }
                let (grid, delimiter) = delimited::read(&text, inputs)?;
                (grid, Layout::Text { delimiter, ends_within_line: !text.ends_with(['\r', '\n']) })
            }
        };
        Table::new(grid, layout, inputs, wanted).map(Self::Table)
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Table(table) => table.len(),
            Self::Objects(objects) => objects.len(),
        }
    }

    /// In the file's order.
    pub fn names(&self) -> Vec<&String> {
        match self {
            Self::Table(table) => table.names().collect(),
            Self::Objects(objects) => objects.names.iter().collect(),
        }
    }

    /// The line that a row starts on.
    pub fn line(&self, index: usize) -> usize {
        match self {
            Self::Table(table) => table.line(index).number,
            Self::Objects(objects) => objects.line(index),
        }
    }

    pub fn values(&self, index: usize) -> Map<String, Value> {
        match self {
            Self::Table(table) => table.values(index),
            Self::Objects(objects) => objects.values(index),
        }
    }

    pub fn sheet(&self) -> Option<&String> {
        if let Self::Table(Table { layout: Layout::Sheet(name), .. }) = self { Some(name) } else { None }
    }

    pub fn delimiter(&self) -> Option<u8> {
        match self {
            Self::Table(table) => table.delimiter,
            Self::Objects(_) => None,
        }
    }
}

fn read_text(file: &Path) -> Result<String, String> {
    match File::open(file).and_then(|file| text_file::read_from(file, LARGEST_FILE)) {
        Ok(text) if text.contains('\0') => Err("it is not text in UTF-8; save it as that".into()),
        Ok(text) if text.trim_start().starts_with("```") => {
            Err("it is wrapped in a Markdown code fence; remove the lines with ```".into())
        }
        // Files that were joined end to end each bring their byte order mark, and DOS's `copy` ends with a Ctrl-Z.
        Ok(text) => Ok(text.trim_end_matches('\x1a').replace("\n\u{feff}", "\n")),
        Err(cause) => Err(cause.to_string()),
    }
}
