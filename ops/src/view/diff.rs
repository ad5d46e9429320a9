//! What differs between two views of one thing.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::line::{Line, Mark, link, narrowed};
use super::refs::Key;
use super::style::states_of;

/// After this long the difference is still true, but may not be the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_millis(300);

/// The lines that are new, changed or gone, under their ancestors.
pub fn changes<'a>(before: Vec<Line<'a>>, after: Vec<Line<'a>>) -> Vec<Line<'a>> {
    let lines = merged(before, after);
    let wanted = lines.iter().map(|line| line.mark != Mark::None).collect();
    narrowed(lines, wanted)
}

/// All the lines of both, marked. An element that is in both is shown once, as it is now.
pub(super) fn merged<'a>(mut before: Vec<Line<'a>>, mut after: Vec<Line<'a>>) -> Vec<Line<'a>> {
    before.retain(|line| line.unread == 0);
    after.retain(|line| line.unread == 0);
    // A line that moves to the next parent may keep its place among the lines.
    let [old, new] = [&mut before, &mut after].map(|lines| {
        link(lines);
        let parent_of = |line: &Line| lines[line.parent?].shown_key();
        lines.iter().map(|line| (likeness(line), parent_of(line))).collect::<Vec<_>>()
    });
    let [old_keys, new_keys] = [&before, &after].map(|lines| lines.iter().filter_map(|line| line.key));
    let (old_keys, new_keys): (HashSet<Key>, HashSet<Key>) = (old_keys.collect(), new_keys.collect());
    let is_in = |keys: &HashSet<Key>, line: &Line| line.key.is_some_and(|key| keys.contains(&key));
    let mut lines = Vec::new();
    for operation in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + DIFF_TIMEOUT)) {
        let (tag, gone, come) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            lines.extend_from_slice(&after[come]);
            continue;
        }
        let gone: Vec<&Line> = before[gone].iter().filter(|line| !is_in(&new_keys, line)).collect();
        let mark_of = |line: &Line| if is_in(&old_keys, line) { Mark::Changed } else { Mark::Added };
        let mut come = after[come].iter().map(|line| Line { mark: mark_of(line), ..line.clone() }).peekable();
        // What is gone stays under its parent, even one that has changed.
        let is_above = |line: &Line| line.mark == Mark::Changed && gone.first().is_some_and(|it| line.depth < it.depth);
        lines.extend(std::iter::from_fn(|| come.next_if(is_above)));
        lines.extend(gone.iter().map(|&line| Line { mark: Mark::Removed, ..line.clone() }));
        lines.extend(come);
    }
    link(&mut lines);
    lines
}

/// The focus is left out: it moves with every click, and the script knows where.
pub(super) fn likeness<'a>(line: &Line<'a>) -> (Option<Key>, [&'a str; 2], Vec<&'a str>, Vec<String>) {
    let states = states_of(line).into_iter().filter(|state| state != "focused").collect();
    (line.shown_key(), [line.role(), line.name], line.texts.clone(), states)
}
