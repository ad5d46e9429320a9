//! Rows as JSON: one object after another, or arrays of them.

use std::ops::Range;

use indexmap::IndexSet;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Map, Value};
use tabshell::input::explain_json;
use tabshell::skill::Inputs;

/// Under which an API or an export gives its list.
const WRAPPERS: [&str; 5] = ["rows", "data", "records", "results", "value"];

/// A row is parsed again when it is needed, since its text takes far less room.
pub struct Objects {
    text: String,
    /// Each row's line, and its place in `text`.
    rows: Vec<(u32, Range<u32>)>,
    pub names: IndexSet<String>,
}

impl Objects {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn line(&self, index: usize) -> usize {
        self.rows[index].0 as usize
    }

    pub fn values(&self, index: usize) -> Map<String, Value> {
        let Range { start, end } = self.rows[index].1;
        serde_json::from_str(&self.text[start as usize..end as usize]).unwrap_or_default()
    }
}

pub fn read(text: String, inputs: Option<&Inputs>) -> Result<Objects, String> {
    let invalid = |cause: serde_json::Error| format!("it is not valid JSON: {}", explain_json(&cause));
    let (mut rows, mut names, mut line, mut counted) = (Vec::new(), IndexSet::new(), 1, 0);
    for whole in Deserializer::from_str(&text).into_iter::<&RawValue>() {
        let whole = whole.map_err(invalid)?;
        let is_list = whole.get().starts_with('[');
        for row in if is_list { serde_json::from_str(whole.get()).map_err(invalid)? } else { vec![whole] } {
            let start = row.get().as_ptr().addr() - text.as_ptr().addr();
            line += text[counted..start].matches('\n').count();
            counted = start;
            rows.push((line as u32, start as u32..(start + row.get().len()) as u32));
            let row = serde_json::from_str(row.get())
                .map_err(|cause| format!("in the row on line {line}: {}", invalid(cause)))?;
            let Value::Object(row) = row else {
                return Err(format!(
                    "line {line} holds a row that is not an object: write each as {{\"name\": value}}"
                ));
            };
            // A skill's inputs are checked by their types.
            if let Some((name, _)) = row.iter().find(|(_, value)| inputs.is_none() && is_inexact(value)) {
                return Err(format!("line {line} has a number too long to keep exactly in {name:?}: put it in quotes"));
            }
            names.extend(row.into_iter().map(|(name, _)| name));
        }
    }
    let objects = Objects { text, rows, names };
    if objects.len() == 1 && !objects.text.trim_start().starts_with('[') {
        let row = objects.values(0);
        let is_list = |(name, it): &(&String, &Value)| {
            (row.len() == 1 || WRAPPERS.contains(&name.as_str())) && (it[0].is_object() || it[0].is_array())
        };
        let fix = "or put the object in [ ] if it is one row";
        if let Some((name, _)) = row.iter().find(is_list) {
            return Err(format!(
                "line {line} starts one object, with a list under {name:?}: give its rows alone, {fix}"
            ));
        }
        // As pandas saves a table unless it is told otherwise.
        if !row.is_empty() && row.values().all(Value::is_object) {
            return Err(format!("line {line} starts one object that holds whole columns: give an object a row, {fix}"));
        }
    }
    Ok(objects)
}

/// A script would get another number.
fn is_inexact(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(is_inexact),
        Value::Object(fields) => fields.values().any(is_inexact),
        _ => value.as_f64().is_some_and(|number| number.abs() >= 2f64.powi(53)),
    }
}
