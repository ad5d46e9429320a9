//! The names of the columns, held against `--key` and a skill's inputs.

use serde_json::{Map, Value};
use tabshell::skill::{Inputs, letters};

use super::header::declared_name;
use crate::print;

pub fn find_key(name: &str, columns: &[String], inputs: Option<&Inputs>) -> Result<String, String> {
    let name = declared_name(inputs, name.trim()).to_owned();
    let found = columns
        .iter()
        .find(|column| **column == name)
        .or_else(|| columns.iter().find(|column| letters(column) == letters(&name)));
    found.cloned().ok_or_else(|| format!("--key names {name:?}, and the columns are {columns:?}"))
}

/// An input must not take its default because its column is misspelt, or has a unit after its name.
pub fn check_unused(
    columns: &[String],
    rows: impl Iterator<Item = Map<String, Value>> + Clone,
    inputs: &Inputs,
    common: &Map<String, Value>,
    key: &[String],
) -> Result<(), String> {
    let unused: Vec<_> = columns.iter().filter(|name| inputs.find(name).is_none() && !key.contains(name)).collect();
    for (name, input) in inputs.iter().filter(|(name, _)| !columns.contains(name) && !common.contains_key(*name)) {
        let is_meant = |column: &&&String| {
            let (given, wanted) = (letters(column.split(['(', '[']).next().unwrap_or_default()), letters(name));
            // `address2` is no slip for `address1`, nor `date` for `rate`.
            let is_slip = wanted.len() > 4
                && !given.ends_with(|it: char| it.is_ascii_digit())
                && strsim::osa_distance(&given, &wanted) == 1;
            let mut values = rows.clone().filter_map(|mut values| values.remove(**column));
            given == wanted || (is_slip && values.all(|value| input.takes(&value)))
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
