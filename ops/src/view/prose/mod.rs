//! A page's content, which the engine sends as a tree of tags, written out to be read.

mod html;
mod lines;

use serde::Deserialize;

use crate::codes;
use crate::error::Result;
use crate::text::is_unprintable;
use crate::tree::Item;

const DEFAULT_BUDGET: usize = 20_000;
/// Starts the one line of ours in an excerpt.
const CUT: &str = "[Cut";

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Markdown,
    Text,
    Html,
}

/// A stretch of a text, in characters as JavaScript counts them.
#[derive(Debug, Deserialize)]
pub struct Excerpt {
    offset: usize,
    budget: Option<usize>,
    /// The script's call, before and after the number that makes it go on.
    call: (String, String),
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Markdown => "md",
            Self::Text => "txt",
            Self::Html => "html",
        }
    }

    pub fn write(self, tree: &[Item]) -> String {
        let mut text = if self == Self::Html { html::write(tree) } else { lines::write(tree, self == Self::Markdown) };
        text.retain(|character| !is_unprintable(character) || "\n\t".contains(character));
        trimmed(&text).to_owned()
    }
}

impl Excerpt {
    pub fn of(&self, text: &str) -> Result<String> {
        let text = [".", " at "]
            .iter()
            .fold(text.to_owned(), |text, next| text.replace(&format!("{CUT}{next}"), &format!("\\{CUT}{next}")));
        let length = |text: &str| text.encode_utf16().count();
        let (rest, budget) = (&text[byte_at(&text, self.offset)..], self.budget.unwrap_or(DEFAULT_BUDGET));
        if length(rest) <= budget {
            return Ok(rest.to_owned());
        }
        let (total, (opening, closing)) = (length(&text), &self.call);
        let notice =
            |next: usize| format!("\n{CUT} at {next} of {total} characters. To read on: {opening}{next}{closing}]");
        let mut shown = &rest[..byte_at(rest, budget.saturating_sub(length(&notice(total))))];
        if let Some(line_end) = shown.rfind('\n').filter(|&end| end > shown.len() * 3 / 4) {
            shown = &shown[..=line_end];
        }
        if shown.is_empty() {
            let message = format!("a budget of {budget} characters has no room for any text");
            return Err(codes::BAD_ARGUMENT.error(message).with_hint("Pass a budget of 500 or more."));
        }
        Ok(shown.to_owned() + &notice(total - length(rest) + length(shown)))
    }
}

/// A tab at the start stands for an empty first cell.
fn trimmed(text: &str) -> &str {
    text.trim_end().trim_start_matches(|character: char| character.is_whitespace() && character != '\t')
}

/// The end of the most whole characters that make up no more than so many UTF-16 units.
fn byte_at(text: &str, units: usize) -> usize {
    let mut passed = 0;
    let beyond = text.char_indices().find(|(_, character)| {
        passed += character.len_utf16();
        passed > units
    });
    beyond.map_or(text.len(), |(index, _)| index)
}
