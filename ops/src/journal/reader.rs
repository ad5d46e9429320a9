//! Reads a journal's file back.

use std::fs;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Journal;
use super::writer::FORMAT;
use crate::json;

/// In bytes. No part that tabshell writes comes near it.
const LARGEST_PART: u64 = 64 << 20;

impl Journal {
    /// Each line, after those of any earlier part. The error is a reason, to follow the file's name.
    pub fn read<Line: DeserializeOwned>(path: &Path) -> Result<Vec<Line>, String> {
        let earlier = read_part(&path.with_extension("earlier.jsonl")).unwrap_or_default();
        let (mut lines, mut has_header) = (Vec::new(), false);
        for part in [earlier, read_part(path)?] {
            for (index, text) in part.trim_start_matches('\u{feff}').split_inclusive('\n').enumerate() {
                let is_wrong = || format!("line {} is not a journal's", index + 1);
                let line: Value = match json::parse(text) {
                    Ok(line) => line,
                    // Its session may be writing the last line just now.
                    Err(_) if text.trim().is_empty() || (has_header && !text.ends_with('\n')) => continue,
                    Err(_) => return Err(is_wrong()),
                };
                has_header |=
                    line["type"] == "session" && line["version"].as_u64().is_some_and(|it| (1..=FORMAT).contains(&it));
                if !has_header {
                    return Err(format!("it is not a journal of version 1 to {FORMAT}"));
                }
                lines.push(Line::deserialize(line).map_err(|_| is_wrong())?);
            }
        }
        Ok(lines)
    }
}

fn read_part(path: &Path) -> Result<String, String> {
    let found = path.metadata().map_err(|cause| cause.to_string())?;
    if !found.is_file() || found.len() > LARGEST_PART {
        return Err(format!("it is not a file of at most {} MiB", LARGEST_PART >> 20));
    }
    fs::read_to_string(path).map_err(|cause| cause.to_string())
}
