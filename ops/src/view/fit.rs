//! Shows as many lines as the budget allows, and says at each gap how to see the rest.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Options;
use super::line::{Line, Mark, ancestors};
use super::rank::Order;
use super::refs::{Draft, Refs};
use super::style::Style;

#[derive(Clone, Copy)]
pub struct Budget {
    /// As JavaScript counts them.
    pub characters: usize,
    pub tokens: Option<usize>,
}

pub struct Page<'a> {
    pub lines: &'a [Line<'a>],
    pub header: &'a str,
    pub options: &'a Options,
    /// The options that a call for more must repeat.
    pub repeated: &'a str,
}

impl Budget {
    /// Short enough that any line leaves room for the words about what was cut.
    pub fn line_width(self) -> usize {
        (self.characters / 5).clamp(16, 600)
    }

    /// A page that is cut anyway will be searched or read on, so text from off screen is worth few tokens.
    fn for_filling(self) -> Self {
        Self { tokens: self.tokens.map(|tokens| tokens * 2 / 3), ..self }
    }

    fn allows(self, text: &str) -> bool {
        text.encode_utf16().count() <= self.characters
            && self.tokens.is_none_or(|tokens| estimate_tokens(text) <= tokens)
    }
}

/// A little over what the usual tokenizers make of text like ours.
fn estimate_tokens(text: &str) -> usize {
    let kind = |byte: &u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' => 'a',
        b'0'..=b'9' => '0',
        b' ' => ' ',
        128.. => '~',
        _ => '.',
    };
    let tokens_in = |run: &[u8]| match run.first().map(kind) {
        Some('a') => run.len().div_ceil(7),
        Some(' ') => usize::from(run.len() > 1),
        Some('.') => run.len().div_ceil(2),
        _ => run.len().div_ceil(3),
    };
    text.as_bytes().chunk_by(|one, next| kind(one) == kind(next)).map(tokens_in).sum()
}

impl Page<'_> {
    /// The text, and the refs that it is the first to show. `None` if not even the first line fits.
    pub fn fit(&self, order: &Order, budget: Budget, refs: &Refs) -> Option<(String, Refs)> {
        // No line is shorter than this, which spares printing a huge page to learn that it is too long.
        let most = budget.characters / 3;
        let attempt = |count: usize, budget: Budget| {
            let mut draft = refs.draft();
            let text = self.print(&order.lines[..count], budget, &mut draft);
            budget.allows(&text).then(|| (text, draft.into_fresh()))
        };
        let mut best = if order.lines.len() <= most { attempt(order.lines.len(), budget) } else { None };
        let mut untried = 1..if best.is_some() { 1 } else { order.useful.min(order.lines.len()).min(most) + 1 };
        while !untried.is_empty() {
            let count = untried.start.midpoint(untried.end);
            match attempt(count, if count > order.essential { budget.for_filling() } else { budget }) {
                Some(fitting) => (best, untried.start) = (Some(fitting), count + 1),
                None => untried.end = count,
            }
        }
        best
    }

    fn print(&self, chosen: &[usize], budget: Budget, refs: &mut Draft) -> String {
        let with_ancestors = |&index: &usize| ancestors(self.lines, index).chain([index]);
        let shown: BTreeSet<usize> = chosen.iter().flat_map(with_ancestors).collect();
        let mut printed: Vec<String> = self.header.lines().map(str::to_owned).collect();
        // The gap most worth a call is the one that follows the most lines on screen, or else the first.
        let mut onward: Option<(usize, String)> = None;
        let (mut next, mut on_screen) = (0, 0);
        for index in shown.into_iter().chain([self.lines.len()]) {
            if index > next {
                let from = self.mark_gap(next..index, &mut printed, refs);
                if onward.as_ref().is_none_or(|(most, _)| on_screen > *most) {
                    onward = from.map(|from| (on_screen, from)).or(onward);
                }
                on_screen = 0;
            }
            if let Some(line) = self.lines.get(index) {
                printed.push(self.options.style.print(line, self.options.urls, budget.line_width(), refs));
                on_screen += usize::from(line.on_screen && self.options.is_overview());
            }
            next = index + 1;
        }
        printed.extend(onward.map(|(_, from)| self.footer(&from)));
        printed.join("\n")
    }

    /// Returns the place to go on from, unless all that is missing has left the page.
    fn mark_gap(&self, gap: Range<usize>, printed: &mut Vec<String>, refs: &mut Draft) -> Option<String> {
        let before = gap.start.checked_sub(1).map(|index| &self.lines[index]);
        let hidden = &self.lines[gap];
        let indent = self.options.style.indent(hidden[0].depth);
        let Some(first) = hidden.iter().find(|line| line.mark != Mark::Removed) else {
            printed.push(format!("{indent}… {} more removed", hidden.len()));
            return None;
        };
        // In an outline each heading is followed by a gap, and its own ref is the place to go on from.
        let heading = before
            .filter(|line| line.role() == "heading" && !line.on_screen && !first.is_behind_modal())
            .and_then(Line::shown_key);
        if let (Some(key), Some(last), true) = (heading, printed.last_mut(), self.options.is_overview()) {
            last.push_str(" …");
            return Some(format!("e{}", refs.number(key)));
        }
        let from = match (refs.number(first.start.key), first.start.offset) {
            (number, 0) => format!("e{number}"),
            (number, offset) => format!("e{number}+{offset}"),
        };
        let place = if first.is_behind_modal() { " behind the modal" } else { "" };
        printed.push(format!("{indent}… {}{place} from {from}", amount_of(hidden)));
        Some(from)
    }

    fn footer(&self, from: &str) -> String {
        let method = if self.options.style == Style::App { "app.getAXState" } else { "tab.snapshot" };
        let call = format!("{method}({{ from: \"{from}\"{} }})", self.repeated);
        if self.options.is_overview() && self.options.style == Style::Snapshot {
            format!("[Cut at each …. To read on from one: {call}. To search all: tab.snapshot({{ find: \"words\" }})]")
        } else {
            format!("[Cut. To read on: {call}]")
        }
    }
}

/// Such as "4980 more rows".
fn amount_of(hidden: &[Line]) -> String {
    let first = &hidden[0];
    let siblings = hidden.iter().take_while(|line| line.depth >= first.depth).filter(|line| line.depth == first.depth);
    let count: usize = siblings.clone().map(|line| line.unread.max(1) as usize).sum();
    let is_uniform = siblings.clone().all(|line| line.role() == first.role());
    match first.role() {
        _ if count == 1 => "more".to_owned(),
        role @ ("row" | "option" | "link" | "button" | "article") if is_uniform => format!("{count} more {role}s"),
        _ => format!("{count} more items"),
    }
}
