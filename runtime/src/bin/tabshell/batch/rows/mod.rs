//! From a file of rows to the inputs of each run. Every row is checked before any runs.

mod cells;
mod columns;
mod delimited;
mod grid;
mod header;
mod objects;
mod source;
mod table;
mod totals;
mod workbook;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use tabshell::input::text_file;
use tabshell::skill::Inputs;
use tabshell::{Error, Result};

pub use self::cells::Decimal;
use self::cells::Notation;
use self::header::declared_name;
pub use self::source::Source;
use super::fingerprint::{self, FingerprintTable};
use super::{BatchOptions, Program};
use crate::{codes, print};

/// A row's input is made anew whenever it is needed, which keeps a long file small in memory.
pub struct Rows {
    pub file: PathBuf,
    pub source: Source,
    /// Of all the columns, also those that a skill does not take.
    pub fingerprints: FingerprintTable,
    /// The columns that identify a row, if any were named.
    pub key: Vec<String>,
    /// A script has none.
    inputs: Option<Inputs>,
    /// From the command line.
    common: Map<String, Value>,
    /// JSON needs none.
    notation: Option<Notation>,
}

impl Rows {
    pub fn read(file: &Path, program: &Program, options: &BatchOptions) -> Result<Self> {
        let common = program.inputs().map_or_else(
            || Ok(Inputs::default().read_arguments(&program.args).unwrap_or_default()),
            |inputs| inputs.read_arguments(&program.args),
        )?;
        let common = as_declared(common, program.inputs());
        let mut rows = Self::open(file, program, options, common).map_err(|reason| mistake(file, &reason))?;
        for index in 0..rows.len() {
            let values = rows.values(index)?;
            rows.fingerprints.add_values(&values);
            rows.complete(index, values)?;
        }
        rows.check_for_repeats().map_err(|reason| mistake(file, &reason))?;
        Ok(rows)
    }

    pub fn len(&self) -> usize {
        self.source.len()
    }

    pub fn input(&self, index: usize) -> Result<Map<String, Value>> {
        self.complete(index, self.values(index)?)
    }

    pub fn place_of(&self, index: usize) -> String {
        format!("line {} of {}", self.source.line(index), self.file.display())
    }

    /// Each row's name in a record of version 1: a hash and, among equal rows, its turn.
    pub fn old_keys(&self) -> impl Iterator<Item = String> {
        let mut turns = HashMap::new();
        (0..self.len()).map(move |index| {
            let values = self.values(index).unwrap_or_default();
            let hash = fingerprint::version_1_hash(values.iter().filter(|(name, _)| self.takes(name)));
            format!("{hash}-{}", turns.entry(hash.clone()).and_modify(|turn| *turn += 1).or_insert(1))
        })
    }

    /// Whether the script gets this column.
    pub fn takes(&self, column: &str) -> bool {
        self.inputs.as_ref().is_none_or(|inputs| inputs.find(column).is_some())
    }

    /// Checks all but the rows' own values.
    fn open(
        file: &Path,
        program: &Program,
        options: &BatchOptions,
        common: Map<String, Value>,
    ) -> Result<Self, String> {
        let (inputs, code) = (program.inputs(), text_file::read(program.entry).unwrap_or_default());
        let wanted = header::names_read(&code);
        let source = Source::read(file, options.sheet.as_deref(), inputs, &wanted)?;
        if source.len() == 0 {
            return Err("it holds no rows".into());
        }
        let mut columns: Vec<_> = source.names().iter().map(|name| declared_name(inputs, name).to_owned()).collect();
        columns.sort();
        let key = options.key.iter().map(|name| columns::find_key(name, &columns, inputs));
        let key: Vec<_> = key.collect::<Result<_, _>>()?;
        let notation = match &source {
            Source::Table(table) => Some(Notation::of(table, inputs, options.decimal)?),
            Source::Objects(_) if options.decimal.is_some() => {
                return Err("--decimal is for a table, and this is JSON".into());
            }
            Source::Objects(_) => None,
        };
        match (inputs, &source) {
            (Some(inputs), _) => {
                columns::check_unused(&columns, (0..source.len()).map(|at| source.values(at)), inputs, &common, &key)?;
            }
            (None, Source::Table(_)) => header::check_against_script(&columns, &code, &wanted, &program.args)?,
            (None, Source::Objects(_)) => {}
        }
        let (fingerprints, inputs) = (FingerprintTable::default(), inputs.cloned());
        Ok(Self { file: file.to_owned(), source, fingerprints, key, inputs, common, notation })
    }

    /// All of a row's columns, with a skill's inputs under their declared names and in their types.
    fn values(&self, index: usize) -> Result<Map<String, Value>> {
        let mut values = as_declared(self.source.values(index), self.inputs.as_ref());
        for (name, value) in &mut values {
            let input = self.inputs.as_ref().and_then(|inputs| inputs.find(name)).map(|(_, input)| input);
            let is_used = self.inputs.is_none() || input.is_some() || self.key.contains(name);
            if let (Some(notation), Value::String(text), true) = (self.notation, &mut *value, is_used) {
                *text = notation.read(text, input.map(|input| input.kind)).map_err(|reason| {
                    mistake(
                        &self.file,
                        &format!("line {} has {text:?} for {name:?}, {reason}", self.source.line(index)),
                    )
                })?;
            }
            if let Some(input) = input {
                *value = input.typed(value.take());
            }
        }
        Ok(values)
    }

    fn complete(&self, index: usize, mut values: Map<String, Value>) -> Result<Map<String, Value>> {
        values.retain(|name, _| self.takes(name));
        for (name, value) in &self.common {
            if values.get(name).is_none_or(Value::is_null) {
                values.insert(name.clone(), value.clone());
            }
        }
        let Some(inputs) = &self.inputs else { return Ok(values) };
        inputs.complete(values).map_err(|error| Error {
            message: format!("{}:{}: {}", self.file.display(), self.source.line(index), error.message),
            ..error
        })
    }

    /// A key must tell the rows apart. Without one, a row that is there twice was asked for twice.
    fn check_for_repeats(&self) -> Result<(), String> {
        let (key, line) = (self.key.join(","), |index: usize| self.source.line(index));
        let mut signatures = Vec::with_capacity(self.len());
        for index in 0..self.len() {
            let values = self.fingerprints.row(index).iter();
            let compared = values.filter(|(name, _)| self.key.is_empty() || self.key.contains(name));
            let compared: Vec<_> = compared.map(|(name, it)| (name, it.exact)).collect();
            if compared.is_empty() && !self.key.is_empty() {
                return Err(format!("line {} has no value for --key {key}: fill it in", line(index)));
            }
            signatures.push((fingerprint::signature(compared), index));
        }
        signatures.sort_unstable();
        let repeats = signatures.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| (pair[1].1, pair[0].1));
        let Some((repeat, first)) = repeats.clone().min().map(|(repeat, first)| (line(repeat), line(first))) else {
            return Ok(());
        };
        if !self.key.is_empty() {
            return Err(format!(
                "lines {first} and {repeat} have the same --key {key}: remove one, or name more columns"
            ));
        }
        let count = repeats.count();
        print::aside(format_args!(
            "Line {repeat} repeats line {first}. Each repeat ({count} in all) is a row of its own."
        ));
        Ok(())
    }
}

fn as_declared(values: Map<String, Value>, inputs: Option<&Inputs>) -> Map<String, Value> {
    values.into_iter().map(|(name, value)| (declared_name(inputs, &name).to_owned(), value)).collect()
}

fn mistake(file: &Path, reason: &str) -> Error {
    codes::BAD_ROWS.error(format!("{}: {reason}", file.display()))
}
