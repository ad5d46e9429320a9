//! From a file of rows to the inputs of each run. Every row is checked before any runs.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::Path;

use serde_json::{Deserializer, Map, Value};
use tabshell::input::{explain_json, text_file};
use tabshell::skill::Inputs;
use tabshell::trust::sha256;
use tabshell::{Error, Result};

use super::Program;
use super::table::{self, Record};
use crate::{codes, print};

const LARGEST_FILE: usize = 64 << 20;

pub struct Row {
    pub input: Map<String, Value>,
    /// What names it from run to run: its values and, among equal rows, its turn. Its place in the file may change.
    pub key: String,
}

pub fn read(file: &Path, program: &Program) -> Result<Vec<Row>> {
    let mistake = |reason: String| codes::BAD_ROWS.error(format!("{}: {reason}", file.display()));
    let text = read_text(file).map_err(mistake)?;
    if text.trim_start().starts_with("```") {
        return Err(mistake("it is wrapped in a Markdown code fence; remove the lines with ```".into()));
    }
    let is_json = text.trim_start().starts_with(['{', '[']) && file.extension().is_none_or(|kind| kind != "csv");
    let records = if is_json { read_json(&text) } else { table::read(&text, program.inputs) }.map_err(mistake)?;
    let common = match program.inputs {
        Some(inputs) => inputs.read_arguments(&program.args)?,
        None => Inputs::default().read_arguments(&program.args).unwrap_or_default(),
    };
    let (mut turns, mut unused) = (HashMap::new(), Vec::new());
    let to_row = |(line, mut values): Record| {
        if let Some(inputs) = program.inputs {
            let name_of = |(name, value): (String, _)| match inputs.find(&name) {
                // A spreadsheet may save the same value in another spelling.
                Some((declared, input)) => Some((declared.clone(), input.typed(value))),
                None => {
                    unused.extend((!unused.contains(&name)).then_some(name));
                    None
                }
            };
            values = values.into_iter().filter_map(name_of).collect();
        }
        if program.inputs.is_none() && values.values().any(is_inexact) {
            return Err(mistake(format!("line {line} has a number too long to keep exactly: put it in quotes")));
        }
        let hash = hash_of(&values);
        let key = format!("{hash}-{}", turns.entry(hash.clone()).and_modify(|turn| *turn += 1).or_insert(1));
        for (name, value) in &common {
            let name = program.inputs.and_then(|inputs| inputs.find(name)).map_or(name, |(declared, _)| declared);
            if values.get(name).is_none_or(Value::is_null) {
                values.insert(name.clone(), value.clone());
            }
        }
        let input = match program.inputs {
            Some(inputs) => inputs.complete(values),
            None => Ok(values),
        };
        let place = |error: Error| Error { message: format!("{}:{line}: {}", file.display(), error.message), ..error };
        Ok(Row { input: input.map_err(place)?, key })
    };
    let rows = records.into_iter().map(to_row).collect::<Result<Vec<_>>>();
    if !unused.is_empty() {
        print::aside(format_args!("Left out, since the skill has no such input: {unused:?}"));
    }
    rows.and_then(|rows| if rows.is_empty() { Err(mistake("it holds no rows".into())) } else { Ok(rows) })
}

/// A script would get another number.
fn is_inexact(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(is_inexact),
        Value::Object(fields) => fields.values().any(is_inexact),
        _ => value.as_f64().is_some_and(|number| number.abs() >= 2f64.powi(53)),
    }
}

fn read_text(file: &Path) -> Result<String, String> {
    match File::open(file).and_then(|file| text_file::read_from(file, LARGEST_FILE)) {
        Ok(text) if text.contains('\0') => Err("it is not text in UTF-8; save it as that".into()),
        // Files that were joined end to end each bring their byte order mark.
        read => read.map(|text| text.replace("\n\u{feff}", "\n")).map_err(|cause| cause.to_string()),
    }
}

/// One object after another, or arrays of them.
fn read_json(text: &str) -> Result<Vec<Record>, String> {
    let (mut records, mut values) = (Vec::new(), Deserializer::from_str(text).into_iter());
    let (mut line, mut counted) = (1, 0);
    loop {
        let start = text.len() - text[values.byte_offset()..].trim_start().len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        let rows = match values
            .next()
            .transpose()
            .map_err(|cause| format!("it is not valid JSON: {}", explain_json(&cause)))?
        {
            None => return Ok(records),
            Some(Value::Array(rows)) => rows,
            Some(row) => vec![row],
        };
        for row in rows {
            let Value::Object(row) = row else { return Err(format!("line {line} holds a row that is not an object")) };
            records.push((line, row));
        }
    }
}

/// The same whatever the order of the columns, and whether a number was written as text.
fn hash_of(values: &Map<String, Value>) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let sorted: BTreeMap<_, _> =
        values.iter().filter(|(_, it)| !it.is_null()).map(|(name, it)| (name, text(it))).collect();
    sha256(serde_json::to_string(&sorted).unwrap_or_default().as_bytes())
}
