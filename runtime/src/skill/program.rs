//! The cell that calls an entry's default export, and the result that it leaves.

use std::path::Path;

use serde_json::{Map, Value};
use tabshell_ops::Result;

use crate::session::file_url;
use crate::{Cell, CellResult};

const RESULT: &str = "tabshell/result";

/// A script that imports `entry` and calls its default export with `input`.
pub fn entry_cell(entry: &Path, input: Map<String, Value>) -> Result<Cell> {
    let url = Value::from(file_url(entry)?.as_str());
    let mut cell = Cell::new(format!(
        r#"await (async (given, keep) => {{
  const entry = await import({url});
  // CommonJS that exports nothing still has an empty object as its default.
  const exports = Object.keys(entry).filter((name) => name !== "default" || JSON.stringify(entry[name]) !== "{{}}");
  if (typeof entry.default !== "function" && exports.length > 0) {{
    throw new TypeError("the entry's default export must be a function, as in: export default async (input) => ...");
  }}
  keep({{ "{RESULT}": typeof entry.default === "function" ? await entry.default(given) : undefined }});
}})(input, nodeRepl.setResponseMeta);"#
    ));
    cell.is_script = true;
    cell.entry = Some(entry.canonicalize().unwrap_or_else(|_| entry.to_owned()));
    cell.globals.insert("args".into(), Value::Array(Vec::new()));
    cell.globals.insert("input".into(), input.into());
    Ok(cell)
}

/// What the entry of an [`entry_cell`] returned, if anything. It also takes that cell's lines out of a failure.
pub fn take_result(ended: &mut CellResult) -> Option<Value> {
    if let Some(failure) = &mut ended.failure {
        failure.location.take_if(|location| location.source.starts_with("cell-"));
        failure.callers.retain(|caller| caller.contains("file:"));
    }
    ended.response_meta.remove(RESULT).filter(|_| ended.failure.is_none())
}
