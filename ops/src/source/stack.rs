//! The frames of a stack, as the protocol lists them and as V8 writes them into an error's text.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A longer one is a `data:` address, which holds the whole script.
const LONGEST_NAME: usize = 1000;

/// A position in the code that a page runs. Lines and columns count from 0.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CallSite {
    pub function_name: String,
    pub url: String,
    pub line_number: i64,
    pub column_number: i64,
    /// Tells apart the versions of a module that has been replaced under one address. Empty if unknown.
    #[serde(deserialize_with = "text_or_number")]
    pub script_id: String,
    /// In UTF-16 units from the script's start, where that is known in place of the line and the column.
    pub offset: Option<u32>,
    /// Which of its tab's pages ran it.
    #[serde(skip)]
    pub page: u64,
}

/// A line of a message, or a run of frames in it.
#[derive(Debug, PartialEq)]
pub enum Part<'a> {
    Line(&'a str),
    Frames(Vec<CallSite>),
}

/// A trace has as a number what events have as text.
fn text_or_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::String(text) => text,
        other => other.to_string(),
    })
}

impl CallSite {
    /// The first frames that have an address, as they are kept for `page`.
    pub fn keep(stack: impl IntoIterator<Item = Self>, most: usize, page: u64) -> Vec<Self> {
        let is_worth_keeping =
            |site: &Self| (1..=LONGEST_NAME).contains(&site.url.len()) && site.function_name.len() <= LONGEST_NAME;
        stack.into_iter().filter(is_worth_keeping).take(most).map(|site| Self { page, ..site }).collect()
    }

    /// Reads `    at name (url:line:column)`, or the same without a name.
    pub fn parse(line: &str) -> Option<Self> {
        let frame = frame_in(line)?;
        let named = frame.strip_suffix(')').and_then(|frame| frame.split_once(" ("));
        let (name, position) = named.unwrap_or(("", frame.strip_prefix("async ").unwrap_or(frame)));
        let mut pieces = position.rsplitn(3, ':');
        let mut number = || pieces.next()?.parse::<u32>().ok()?.checked_sub(1).map(i64::from);
        let (column_number, line_number) = (number()?, number()?);
        let url = pieces.next().filter(|url| !url.starts_with("eval at ") && *url != "<anonymous>")?;
        Some(Self {
            function_name: name.to_owned(),
            url: url.to_owned(),
            line_number,
            column_number,
            ..Self::default()
        })
    }
}

impl Part<'_> {
    pub fn into_frames(self) -> Vec<CallSite> {
        match self {
            Self::Line(_) => Vec::new(),
            Self::Frames(frames) => frames,
        }
    }
}

fn frame_in(line: &str) -> Option<&str> {
    line.strip_prefix("    at ")
}

/// Splits a message that may hold stacks. `known` are frames of the same moment, which lend their scripts' ids.
pub fn parts_of<'a>(message: &'a str, page: u64, known: &[CallSite]) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    for line in message.split('\n') {
        let site = CallSite::parse(line).map(|site| {
            let twin = known.iter().find(|other| other.url == site.url);
            CallSite { page, script_id: twin.map(|twin| twin.script_id.clone()).unwrap_or_default(), ..site }
        });
        match (site, parts.last_mut()) {
            (Some(site), Some(Part::Frames(frames))) => frames.push(site),
            (Some(site), _) => parts.push(Part::Frames(vec![site])),
            // The browser's own functions, and code without an address, have no line to show.
            (None, _) if frame_in(line).is_some_and(|frame| frame.contains("<anonymous>")) => {}
            (None, _) => parts.push(Part::Line(line)),
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_read_back_as_v8_writes_it() {
        let mut random = fastrand::Rng::with_seed(24);
        let names = ["", "total", "async Cart.load", "new Cart", "Object.get [as size]", "./src/a.js", "é"];
        let urls = ["http://[::1]:80/a.js?t=1:2", "webpack-internal:///(app)/./a.tsx", "file:///a%20b.js", "a.js"];
        for _ in 0..crate::fuzz_rounds(2000) {
            let (name, url) = (names[random.usize(..names.len())], urls[random.usize(..urls.len())]);
            let (line, column) = (random.i64(0..99_999), random.i64(0..9_999_999));
            let position = format!("{url}:{}:{}", line + 1, column + 1);
            let text =
                if name.is_empty() { format!("    at {position}") } else { format!("    at {name} ({position})") };
            let site = CallSite::parse(&text).unwrap();
            assert_eq!(
                (&*site.function_name, &*site.url, site.line_number, site.column_number),
                (name, url, line, column)
            );
            // A message may have been cut anywhere.
            parts_of(&text[..text.floor_char_boundary(random.usize(..text.len()))], 0, &[]);
        }
    }

    #[test]
    fn only_frames_leave_a_message() {
        let parts =
            parts_of("Error: a\n at noon\n    at Array.map (<anonymous>)\n    at a.js:1:1\n    at b.js:0:0", 0, &[]);
        let frame = CallSite { url: "a.js".into(), ..CallSite::default() };
        let expected =
            [Part::Line("Error: a"), Part::Line(" at noon"), Part::Frames(vec![frame]), Part::Line("    at b.js:0:0")];
        assert_eq!(parts, expected);
    }
}
