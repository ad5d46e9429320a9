//! How a line is printed. Whatever came from the page is quoted or escaped, so that it cannot pass for our own words.

use std::fmt::Write;

use serde::Deserialize;

use super::line::{Line, Mark};
use super::refs::Draft;
use crate::text::{is_unprintable, quote_url};
use crate::tree::{Barrier, Qualifier, Reader, State};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// `textbox "Email" required e3: "ann@example.com"`
    #[default]
    Snapshot,
    /// `3 textbox Email, Value: ann@example.com`
    Ax,
    /// As `Ax`, of a desktop application.
    App,
    /// `<button node_id=2>Save</button>`
    Dom,
}

impl Style {
    pub(super) fn indent(self, depth: usize) -> String {
        if matches!(self, Self::Ax | Self::App) { "\t" } else { " " }.repeat(depth)
    }

    pub(super) fn print(self, line: &Line, with_urls: bool, width: usize, refs: &mut Draft) -> String {
        let mark = match line.mark {
            Mark::None | Mark::Found => "",
            Mark::Added => "+ ",
            Mark::Changed => "~ ",
            Mark::Removed => "- ",
        };
        let body = match self {
            Self::Snapshot => snapshot_line(line, with_urls, width, line.shown_key().map(|key| refs.number(key))),
            Self::Ax | Self::App => ax_line(line, width, refs.number(line.key.unwrap_or(line.start.key))),
            Self::Dom => dom_line(line, width, refs.number(line.start.key)),
        };
        let removed = match line.removed_below {
            0 => String::new(),
            count => format!(" (and {count} in it)"),
        };
        format!("{}{mark}{body}{removed}", self.indent(line.depth))
    }
}

/// A line as it is printed, without its ref or index, to be searched.
pub fn searched_line(line: &Line, style: Style) -> String {
    match style {
        Style::Ax | Style::App => ax_line(line, usize::MAX / 2, 0).trim_start_matches("0 ").to_owned(),
        Style::Snapshot | Style::Dom => snapshot_line(line, true, usize::MAX, None),
    }
}

pub fn snapshot_line(line: &Line, with_urls: bool, width: usize, number: Option<usize>) -> String {
    let texts = line.texts.iter().map(|text| quoted(text, width)).collect::<Vec<_>>().join(" | ");
    let reference = number.map(|number| format!(" e{number}")).unwrap_or_default();
    let Some(node) = line.node else {
        return texts + &barrier_of(line).map(|word| format!(" {word}")).unwrap_or_default() + &reference;
    };
    let mut words = vec![printed_role(line).to_owned()];
    words.extend((!line.name.is_empty()).then(|| quoted(line.name, width)));
    words.extend(states_of(line));
    words.extend(barrier_of(line).map(str::to_owned));
    words.extend(details_of(line, width));
    let is_bare = line.name.is_empty() && line.texts.is_empty();
    let placeholder = node.placeholder.as_deref().filter(|it| !it.is_empty() && line.texts.is_empty());
    words.extend(placeholder.map(|it| format!("placeholder={}", quoted(it, width))));
    let url = node.url.as_deref().filter(|_| with_urls || is_bare);
    let hint = node.hint.as_deref().filter(|_| line.name.is_empty() && url.is_none() && placeholder.is_none());
    words.extend(hint.map(|it| format!("hint={}", quoted(it, width))));
    words.extend(url.map(|it| format!("url={}", quote_url(it))));
    let note = note_on(line, number).map(|note| format!(" ({note})")).unwrap_or_default();
    format!("{}{reference}{note}{}{texts}", words.join(" "), if texts.is_empty() { "" } else { ": " })
}

fn ax_line(line: &Line, width: usize, index: usize) -> String {
    let texts = escaped(&line.texts.join(" | "), 2 * width, &[]);
    if line.node.is_none() {
        return format!("{index} text {texts}{}", barrier_of(line).map(|word| format!(", {word}")).unwrap_or_default());
    }
    let mut text = format!("{index} {} {}", printed_role(line), escaped(line.name, width, &[])).trim_end().to_owned();
    text.extend((!texts.is_empty()).then(|| format!(", Value: {texts}")));
    let states = states_of(line).into_iter().chain(barrier_of(line).map(str::to_owned));
    text.extend(states.chain(details_of(line, width)).chain(note_on(line, Some(index))).map(|it| format!(", {it}")));
    text
}

fn dom_line(line: &Line, width: usize, id: usize) -> String {
    let markup = |text: &str| escaped(text, width, &[]).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let tag = markup(line.node.map_or("", |node| &node.tag));
    let mut attributes = String::new();
    if !matches!((&*tag, line.role()), ("a", "link") | ("button", "button") | (_, "clickable")) {
        attributes += &format!(" role=\"{}\"", line.role());
    }
    if !line.texts.is_empty() {
        attributes += &format!(" value=\"{}\"", markup(&line.texts.join(" ")).replace('"', "&quot;"));
    }
    attributes.extend(states_of(line).into_iter().map(|state| format!(" {state}")));
    attributes.extend(barrier_of(line).map(|word| format!(" {word}")));
    format!("<{tag} node_id={id}{attributes}>{}</{tag}>", markup(line.name))
}

fn printed_role<'a>(line: &Line<'a>) -> &'a str {
    if line.role() == "generic" { "group" } else { line.role() }
}

/// `aria-hidden` matters only to a locator for a control.
fn barrier_of(line: &Line) -> Option<&'static str> {
    let is_said = |barrier: &Barrier| match barrier {
        Barrier::AriaHidden => line.is_control,
        _ => !line.inherits_barrier,
    };
    line.barrier.filter(is_said).map(Barrier::word)
}

fn details_of<'a>(line: &Line<'a>, width: usize) -> impl Iterator<Item = String> + 'a {
    let details = line.node.into_iter().flat_map(|node| &node.details);
    details.map(move |(name, text)| format!("{name}={}", quoted(text, width)))
}

/// What is missing from the element, and how to get it.
fn note_on(line: &Line, number: Option<usize>) -> Option<String> {
    let node = line.node?;
    let partial = node.partial.as_ref().zip(number).map(|(partial, number)| match partial.reader {
        Some(Reader::AppTable) => partial.note(&number.to_string()),
        _ => partial.note(&format!("\"e{number}\"")),
    });
    partial.or(node.note.map(str::to_owned))
}

pub fn states_of(line: &Line) -> Vec<String> {
    let Some(node) = line.node else { return Vec::new() };
    let named = [
        ("checked", node.checked),
        ("pressed", node.pressed),
        ("selected", node.selected),
        ("expanded", node.expanded),
        ("disabled", node.disabled),
        ("required", node.required),
        ("invalid", node.invalid),
    ];
    let states = named.into_iter().filter_map(|(name, state)| match state {
        State::Flag(false) => None,
        State::Qualified(Qualifier::Mixed) => Some(format!("{name}=mixed")),
        _ => Some(name.to_owned()),
    });
    let level = node.level.filter(|_| node.role == "heading").map(|level| format!("h{level}"));
    level.into_iter().chain(node.traits.iter().cloned()).chain(states).collect()
}

fn quoted(text: &str, width: usize) -> String {
    format!("\"{}\"", escaped(text, width, &['"', '\\']))
}

/// At most `width` bytes of the text, with nothing that would break the line or that a terminal would obey.
fn escaped(text: &str, width: usize, special: &[char]) -> String {
    let kept = &text[..text.floor_char_boundary(width)];
    let mut escaped = String::with_capacity(kept.len());
    for character in kept.chars() {
        if special.contains(&character) {
            escaped.extend(['\\', character]);
        } else if matches!(character, '\n' | '\t') {
            escaped.extend(character.escape_default());
        } else if is_unprintable(character) {
            // Writing to a string cannot fail.
            let _ = write!(escaped, "{}", character.escape_unicode());
        } else {
            escaped.push(character);
        }
    }
    escaped + if kept.len() < text.len() { "…" } else { "" }
}
