//! Reads a journal's file back, whatever has become of some of its lines.

use std::fs;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Journal;
use super::writer::FORMAT;
use crate::json;

/// In bytes. No part that tabshell writes comes near it.
const LARGEST_PART: u64 = 64 << 20;

impl Journal {
    /// Each line, after those of any earlier part. Lines that cannot be read become a `gap`. The error is a reason, to
    /// follow the file's name.
    pub fn read<Line: DeserializeOwned>(path: &Path) -> Result<Vec<Line>, String> {
        let earlier = read_part(&path.with_extension("earlier.jsonl")).unwrap_or_default();
        lines_of(&[earlier, read_part(path)?])
    }
}

fn read_part(path: &Path) -> Result<Vec<u8>, String> {
    let found = path.metadata().map_err(|cause| cause.to_string())?;
    if !found.is_file() || found.len() > LARGEST_PART {
        return Err(format!("it is not a file of at most {} MiB", LARGEST_PART >> 20));
    }
    fs::read(path).map_err(|cause| cause.to_string())
}

fn lines_of<Line: DeserializeOwned>(parts: &[Vec<u8>]) -> Result<Vec<Line>, String> {
    let no_journal = || format!("it is not a journal of version 1 to {FORMAT}");
    let (mut lines, mut damaged, mut time) = (Vec::new(), 0, Value::Null);
    let gap =
        |time: &Value, entries| Line::deserialize(json!({ "type": "gap", "time": time, "entries": entries })).ok();
    for bytes in parts.iter().flat_map(|part| part.split_inclusive(|byte| *byte == b'\n')) {
        let text = String::from_utf8_lossy(bytes);
        // A machine that loses its power may leave zeros in place of a line.
        let text = text.trim_start_matches(['\u{feff}', '\0']);
        let Some(line) = json::parse::<Value>(text).ok().filter(|it| it["type"].is_string()) else {
            // Its session may be writing the last line just now.
            damaged += usize::from(text.ends_with('\n') && !text.trim().is_empty());
            continue;
        };
        if line["type"] == "session" && line["version"].as_u64().is_none_or(|it| !(1..=FORMAT).contains(&it)) {
            return Err(no_journal());
        }
        if lines.is_empty() && line["type"] != "session" {
            if damaged == 0 || !line["time"].is_string() || !line["cell"].is_u64() {
                return Err(no_journal());
            }
            let header =
                json!({ "type": "session", "version": FORMAT, "time": line["time"], "tabshell": "", "folder": "" });
            lines.extend(Line::deserialize(header));
        }
        if line["time"].is_string() {
            time = line["time"].clone();
        }
        let Ok(line) = Line::deserialize(line) else {
            damaged += 1;
            continue;
        };
        lines.extend((damaged > 0).then(|| gap(&time, std::mem::take(&mut damaged))).flatten());
        lines.push(line);
    }
    if lines.is_empty() {
        return Err(no_journal());
    }
    lines.extend((damaged > 0).then(|| gap(&time, damaged)).flatten());
    Ok(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_costs_only_the_lines_that_it_touches() {
        let mut random = fastrand::Rng::with_seed(3);
        let header = json!({ "type": "session", "version": FORMAT, "time": "t" });
        let cells = (1..=9).map(|cell| json!({ "type": "cell", "time": "t", "cell": cell, "code": "é" }));
        let whole: Vec<_> = [header].into_iter().chain(cells).map(|line| format!("{line}\n").into_bytes()).collect();
        for _ in 0..crate::fuzz_rounds(500) {
            let (mut lines, hit) = (whole.clone(), random.usize(..whole.len()));
            let end = lines[hit].len() - 1;
            let noise: Vec<_> = (0..random.usize(..9)).map(|_| random.u8(128..)).collect();
            lines[hit].splice(random.usize(1..end)..end, noise);
            let read: Vec<Value> = lines_of(&[lines.concat()]).unwrap();
            let cells: Vec<_> = read.iter().filter_map(|line| line["cell"].as_u64()).collect();
            assert_eq!(cells, (1..=9).filter(|cell| *cell != hit as u64).collect::<Vec<_>>());
            assert_eq!(read[0]["type"], "session");
            assert_eq!(read.iter().filter(|line| line["type"] == "gap").count(), 1);
        }
    }
}
