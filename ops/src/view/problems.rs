//! What a page says is wrong: its alerts, and its invalid fields.

use super::line::{Line, end_of};
use super::refs::Refs;
use super::style::snapshot_line;
use super::{DEFAULT_BUDGET, prune};
use crate::tree::{Item, State};

const MOST_LINES: usize = 10;
const LINE_WIDTH: usize = 200;

/// The lines of the problems that `shown` does not have.
pub fn problems_beyond(shown: &str, tree: &[Item], refs: &mut Refs) -> Vec<String> {
    let lines = prune::lines_of(tree, None, DEFAULT_BUDGET.line_width());
    let mut wanted = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let end = if line.has_role(&["alert", "alertdialog"]) { end_of(&lines, index, lines.len()) } else { index };
        let within = &lines[index..end];
        if within.iter().any(has_words) {
            wanted.extend(within.iter().filter(|it| it.unread == 0).map(|it| (it, it.depth - line.depth)));
        } else if line.node.is_some_and(|node| node.invalid != State::Flag(false)) {
            wanted.push((line, 0));
        }
    }
    let mut print =
        |line: &Line, width| snapshot_line(line, false, width, line.shown_key().map(|key| refs.number(key)));
    let unseen = wanted.into_iter().map(|(line, depth)| (print(line, LINE_WIDTH), depth));
    let unseen = unseen.filter(|(text, _)| !shown.contains(text.trim_end_matches(['…', '"'])));
    unseen.take(MOST_LINES).map(|(text, depth)| " ".repeat(depth) + &text).collect()
}

fn has_words(line: &Line) -> bool {
    !line.name.is_empty() || !line.texts.is_empty()
}
