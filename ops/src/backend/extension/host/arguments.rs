//! The extension API drops `null` properties from what it is given, and sorts the others.

use std::collections::BTreeMap;

use serde_json::value::{RawValue, to_raw_value};

use crate::json::Raw;

type Object = BTreeMap<String, Raw>;

/// Rewrites `Runtime.callFunctionOn` parameters to pass each value as source text, which the API leaves intact.
pub fn as_text(params: &RawValue) -> Option<Raw> {
    let mut params: Object = serde_json::from_str(params.get()).ok()?;
    let mut arguments: Vec<Object> = serde_json::from_str(params.get("arguments")?.get()).ok()?;
    for argument in &mut arguments {
        // A string without escapes is safe as it is, and source text costs the page a compilation.
        let is_plain = argument.get("value").is_some_and(|it| it.get().starts_with('"') && !it.get().contains('\\'));
        if !is_plain && let Some(value) = argument.remove("value") {
            argument.insert("unserializableValue".to_owned(), to_raw_value(&format!("({value})")).ok()?);
        }
    }
    params.insert("arguments".to_owned(), to_raw_value(&arguments).ok()?);
    to_raw_value(&params).ok()
}
