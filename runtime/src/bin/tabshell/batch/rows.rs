//! From a file of rows to the inputs of each run. Every row is checked before any runs.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use tabshell::input::text_file;
use tabshell::skill::Inputs;
use tabshell::{Error, Result};

use super::fingerprint::{self, Fingerprints};
use super::header::{self, declared_name};
use super::{BatchOptions, Program, cells, objects, table};
use crate::{codes, print};

const LARGEST_FILE: usize = 64 << 20;

/// The line that a row starts on, and its values.
pub type Values = (usize, Map<String, Value>);

pub struct Rows {
    pub file: PathBuf,
    pub all: Vec<Row>,
    /// The columns that identify a row, if any were named.
    pub key: Vec<String>,
}

pub struct Row {
    line: usize,
    pub input: Map<String, Value>,
    /// Of all its columns, also those that a skill does not take.
    pub fingerprints: Fingerprints,
    /// Its name in a record of version 1: a hash and, among equal rows, its turn.
    pub old_key: String,
}

impl Rows {
    pub fn read(file: &Path, program: &Program, options: &BatchOptions) -> Result<Self> {
        let mistake = |reason: String| codes::BAD_ROWS.error(format!("{}: {reason}", file.display()));
        let inputs = program.inputs();
        let common = match inputs {
            Some(inputs) => inputs.read_arguments(&program.args)?,
            None => Inputs::default().read_arguments(&program.args).unwrap_or_default(),
        };
        let common: Map<_, _> =
            common.into_iter().map(|(name, value)| (declared_name(inputs, &name).to_owned(), value)).collect();
        let text = read_text(file).map_err(mistake)?;
        let (found, key) = read_values(file, &text, program, options).map_err(mistake)?;
        if let Some(inputs) = inputs {
            check_unused_columns(&found, inputs, &common, &key).map_err(mistake)?;
        }
        let mut turns = HashMap::new();
        let to_row = |(line, mut values): Values| {
            for (name, value) in &mut values {
                if let Some((_, input)) = inputs.and_then(|inputs| inputs.find(name)) {
                    *value = input.typed(value.take());
                }
            }
            let fingerprints = fingerprint::of_row(&values);
            values.retain(|name, _| inputs.is_none_or(|inputs| inputs.find(name).is_some()));
            let hash = fingerprint::version_1_hash(values.iter());
            let old_key = format!("{hash}-{}", turns.entry(hash.clone()).and_modify(|turn| *turn += 1).or_insert(1));
            for (name, value) in &common {
                if values.get(name).is_none_or(Value::is_null) {
                    values.insert(name.clone(), value.clone());
                }
            }
            let input = match inputs {
                Some(inputs) => inputs.complete(values),
                None => Ok(values),
            };
            let place =
                |error: Error| Error { message: format!("{}:{line}: {}", file.display(), error.message), ..error };
            Ok(Row { line, input: input.map_err(place)?, fingerprints, old_key })
        };
        let rows = Self { file: file.to_owned(), all: found.into_iter().map(to_row).collect::<Result<_>>()?, key };
        rows.check_for_repeats().map_err(mistake)?;
        Ok(rows)
    }

    pub fn place_of(&self, index: usize) -> String {
        format!("line {} of {}", self.all[index].line, self.file.display())
    }

    /// A key must tell the rows apart. Without one, a row that is there twice was asked for twice.
    fn check_for_repeats(&self) -> Result<(), String> {
        let (mut first_lines, mut repeats) = (HashMap::new(), Vec::new());
        for Row { line, fingerprints, .. } in &self.all {
            let is_compared = |name: &String| self.key.is_empty() || self.key.contains(name);
            let values: Vec<_> =
                fingerprints.iter().filter(|(name, _)| is_compared(name)).map(|(name, it)| (name, it.exact)).collect();
            if values.is_empty() && !self.key.is_empty() {
                return Err(format!("line {line} has no value for --key {}: fill it in", self.key.join(",")));
            }
            repeats.extend(first_lines.insert(values, line).map(|first| (first, line)));
        }
        match repeats.first() {
            Some((first, line)) if !self.key.is_empty() => Err(format!(
                "lines {first} and {line} have the same --key {}: remove one, or name more columns",
                self.key.join(",")
            )),
            Some((first, line)) => {
                let count = repeats.len();
                print::aside(format_args!(
                    "Line {line} repeats line {first}. Each repeat ({count} in all) is a row of its own."
                ));
                Ok(())
            }
            None => Ok(()),
        }
    }
}

/// The rows, with a skill's inputs under their declared names, and the key's columns.
fn read_values(
    file: &Path,
    text: &str,
    program: &Program,
    options: &BatchOptions,
) -> Result<(Vec<Values>, Vec<String>), String> {
    let inputs = program.inputs();
    if text.trim_start().starts_with("```") {
        return Err("it is wrapped in a Markdown code fence; remove the lines with ```".into());
    }
    let is_json = text.trim_start().starts_with(['{', '[']) && file.extension().is_none_or(|kind| kind != "csv");
    let code = text_file::read(program.entry).unwrap_or_default();
    let wanted = header::names_read(&code);
    let (mut found, delimiter) =
        if is_json { (objects::read(text, inputs)?, None) } else { table::read(text, inputs, &wanted)? };
    if found.is_empty() {
        return Err("it holds no rows".into());
    }
    for (_, values) in &mut found {
        *values = std::mem::take(values)
            .into_iter()
            .map(|(name, value)| (declared_name(inputs, &name).to_owned(), value))
            .collect();
    }
    let columns = columns_of(&found);
    let key: Vec<_> = options.key.iter().map(|name| key_column(name, &columns, inputs)).collect::<Result<_, _>>()?;
    if is_json {
        if options.decimal.is_some() {
            return Err("--decimal is for a table, and this is JSON".into());
        }
        return Ok((found, key));
    }
    if inputs.is_none() {
        header::check_against_script(&columns, &code, &wanted, &program.args)?;
    }
    cells::read(&mut found, inputs, &key, delimiter, options.decimal)?;
    Ok((found, key))
}

fn read_text(file: &Path) -> Result<String, String> {
    if file
        .extension()
        .is_some_and(|kind| ["xlsx", "xls", "ods", "numbers"].iter().any(|it| kind.eq_ignore_ascii_case(it)))
    {
        return Err("it is a workbook; save its sheet as CSV in UTF-8".into());
    }
    match File::open(file).and_then(|file| text_file::read_from(file, LARGEST_FILE)) {
        Ok(text) if text.contains('\0') => Err("it is not text in UTF-8; save it as that".into()),
        // Files that were joined end to end each bring their byte order mark, and DOS's `copy` ends with a Ctrl-Z.
        Ok(text) => Ok(text.trim_end_matches('\x1a').replace("\n\u{feff}", "\n")),
        Err(cause) => Err(cause.to_string()),
    }
}

fn columns_of(rows: &[Values]) -> BTreeSet<&String> {
    rows.iter().flat_map(|(_, values)| values.keys()).collect()
}

fn key_column(name: &str, columns: &BTreeSet<&String>, inputs: Option<&Inputs>) -> Result<String, String> {
    let name = declared_name(inputs, name.trim()).to_owned();
    let found = columns.get(&name).or_else(|| columns.iter().find(|column| letters(column) == letters(&name)));
    found
        .map(|column| (*column).clone())
        .ok_or_else(|| format!("--key names {name:?}, and the columns are {:?}", Vec::from_iter(columns)))
}

/// An input must not take its default because its column is misspelt, or has a unit after its name.
fn check_unused_columns(
    rows: &[Values],
    inputs: &Inputs,
    common: &Map<String, Value>,
    key: &[String],
) -> Result<(), String> {
    let columns = columns_of(rows);
    let unused: Vec<_> =
        columns.iter().copied().filter(|name| inputs.find(name).is_none() && !key.contains(name)).collect();
    for (name, input) in inputs.iter().filter(|(name, _)| !columns.contains(name) && !common.contains_key(*name)) {
        let is_meant = |column: &&&String| {
            let (given, wanted) = (letters(column.split(['(', '[']).next().unwrap_or_default()), letters(name));
            // `address2` is no slip for `address1`, nor `date` for `rate`.
            let is_slip = wanted.len() > 4
                && !given.ends_with(|it: char| it.is_ascii_digit())
                && strsim::osa_distance(&given, &wanted) == 1;
            let mut values = rows.iter().filter_map(|(_, values)| values.get(**column));
            given == wanted || (is_slip && values.all(|value| input.takes(value)))
        };
        if let Some(column) = unused.iter().find(is_meant) {
            return Err(format!(
                "the column {column:?} is no input, and {name:?} has no column: rename it to {name:?}, or give {name}=VALUE"
            ));
        }
    }
    if !unused.is_empty() {
        print::aside(format_args!("Left out, since the skill has no such input: {unused:?}"));
    }
    Ok(())
}

fn letters(name: &str) -> String {
    name.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "")
}
