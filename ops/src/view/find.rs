//! The lines that hold some words, each with enough around it to act on.

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use super::line::{Line, Mark, ancestors, end_of, narrowed};
use super::style::{Style, searched_line};
use crate::codes;
use crate::error::Result;
use crate::json;
use crate::tree::Item;

/// A row, or what a match holds, is shown with it up to this many lines.
const CONTEXT_LINES: usize = 12;
const MAX_HEADER_LINES: usize = 30;
const MAX_LABEL_BYTES: usize = 80;

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Pattern {
    Regex { regex: String, flags: String },
    Text { text: String },
}

impl Pattern {
    pub fn as_code(&self) -> Result<String> {
        match self {
            Self::Regex { regex, flags } => Ok(format!("/{regex}/{flags}")),
            Self::Text { text } => json::write(text),
        }
    }

    fn compile(&self) -> Result<Regex> {
        let (source, ignores_case) = match self {
            Self::Regex { regex, flags } => (regex.clone(), flags.contains('i')),
            Self::Text { text } => (pattern_of_phrase(text), true),
        };
        let spans_lines = matches!(self, Self::Regex { flags, .. } if flags.contains('s'));
        let mut builder = RegexBuilder::new(&source);
        builder.case_insensitive(ignores_case).dot_matches_new_line(spans_lines).multi_line(true).build().map_err(
            |cause| {
                let reason = cause.to_string().lines().last().unwrap_or_default().to_owned();
                codes::BAD_ARGUMENT.error(format!("find: {reason}")).with_hint("Use plain words, or a simpler pattern.")
            },
        )
    }
}

/// A link ends its line, even where punctuation touches it.
fn pattern_of_phrase(phrase: &str) -> String {
    const BREAK: &str = r"\n?";
    let piece = |character: char| match regex::escape(&character.to_string()) {
        letter if character.is_alphanumeric() => letter,
        mark => format!("{BREAK}{mark}{BREAK}"),
    };
    let words: Vec<String> = phrase.split_whitespace().map(|word| word.chars().map(piece).collect()).collect();
    words.join(r"\s+").trim_start_matches(BREAK).trim_end_matches(BREAK).to_owned()
}

/// The lines to show, and whether any of them matches.
pub fn matches<'a>(mut lines: Vec<Line<'a>>, pattern: &Pattern, style: Style) -> Result<(Vec<Line<'a>>, bool)> {
    let regex = pattern.compile()?;
    let mut found = matching_words(&lines, &regex);
    // It may be a role, a state or an address, or a whole line as it was printed. An application has few lines, and
    // its menus and hints use those same words.
    if found.is_empty() || style == Style::App {
        let is_match =
            |index: &usize| found.binary_search(index).is_ok() || regex.is_match(&searched_line(&lines[*index], style));
        found = (0..lines.len()).filter(is_match).collect();
    }
    // What is sought may be in the part that is not drawn.
    let mut wanted: Vec<bool> = lines.iter().map(Line::is_partial).collect();
    let mut searched_to = 0;
    for &index in &found {
        wanted[context_of(&lines, index)].fill(true);
        // The heading of its section, and the first row of its table, which names the columns.
        let heading = (searched_to..index).rev().find(|&earlier| lines[earlier].role() == "heading");
        let table = ancestors(&lines, index).find(|&above| lines[above].has_role(&["grid", "table", "treegrid"]));
        let header = table.map(|table| table + 1).filter(|&row| lines.get(row).is_some_and(is_header_row));
        let header = header.into_iter().flat_map(|row| row..end_of(&lines, row, row + MAX_HEADER_LINES));
        heading.into_iter().chain(header).for_each(|context| wanted[context] = true);
        searched_to = index;
    }
    for &index in &found {
        if lines[index].mark == Mark::None {
            lines[index].mark = Mark::Found;
        }
    }
    // A part that is shown only for its note needs no text.
    for line in lines.iter_mut().filter(|line| line.is_partial() && line.mark == Mark::None) {
        line.texts.clear();
    }
    Ok((narrowed(lines, wanted), !found.is_empty()))
}

/// What is sought may be in a frame that could not be read.
pub fn unsearched_frames(lines: &[Line]) -> Option<String> {
    let count =
        lines.iter().filter(|line| line.role() == "iframe" && line.node.is_some_and(|it| it.note.is_some())).count();
    (count > 0).then(|| format!(r#"(frames not searched: {count}. To see why: find: "not shown")"#))
}

/// The lines are searched as one text, since a phrase may run through a link.
fn matching_words(lines: &[Line], regex: &Regex) -> Vec<usize> {
    let mut text = String::new();
    let mut ends = Vec::with_capacity(lines.len());
    for line in lines {
        let placeholder = line.node.and_then(|node| node.placeholder.as_deref());
        let details = line.node.into_iter().flat_map(|node| node.details.values()).map(String::as_str);
        let all = [line.name].into_iter().chain(line.texts.iter().copied()).chain(placeholder).chain(details);
        for words in all.filter(|words| !words.is_empty()) {
            text.extend([words, "\n"]);
        }
        ends.push(text.len());
    }
    let line_at = |offset: usize| ends.partition_point(|&end| end <= offset);
    let spans =
        regex.find_iter(&text).filter(|it| !it.is_empty()).map(|it| line_at(it.start())..=line_at(it.end() - 1));
    let mut found: Vec<usize> = spans.flatten().collect();
    found.dedup();
    found
}

fn context_of(lines: &[Line], index: usize) -> std::ops::Range<usize> {
    let extent = |start: usize| start..end_of(lines, start, start + CONTEXT_LINES + 1);
    let item = ancestors(lines, index).find(|&above| lines[above].is_item()).filter(|_| !lines[index].is_item());
    if let Some(item) = item.map(extent).filter(|item| item.len() <= CONTEXT_LINES) {
        return item;
    }
    // A short text is likely the label of what follows it: a field, a value or a definition.
    let is_short = lines[index].node.is_none() && lines[index].texts.concat().len() <= MAX_LABEL_BYTES;
    let is_label = is_short && lines.get(index + 1).is_some_and(|next| next.is_control || next.node.is_none());
    if is_label { index..index + 2 } else { extent(index) }
}

fn is_header_row(line: &Line) -> bool {
    fn holds_header(item: &Item) -> bool {
        let Item::Node(node) = item else { return false };
        node.role == "columnheader"
            || (matches!(&*node.role, "generic" | "item") && node.children.iter().any(holds_header))
    }
    line.node.is_some_and(|row| row.children.iter().any(holds_header))
}
