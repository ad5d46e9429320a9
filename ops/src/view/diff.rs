//! What differs between two views of one thing.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::line::{Line, Mark, ancestors, end_of, link, narrowed};
use super::refs::{Key, Refs};
use super::style::states_of;
use crate::tree::Barrier;

/// After this long the difference is still true, but may not be the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_millis(300);
/// How far into a row or an item its words are sought.
const ROW_LINES: usize = 16;

/// What two lines must share to count as the same.
#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Likeness<'a> {
    key: Option<Key>,
    words: [&'a str; 3],
    texts: Vec<&'a str>,
    states: Vec<String>,
    details: Option<&'a BTreeMap<String, String>>,
    barrier: Option<Barrier>,
}

/// The lines that are new, changed or gone, under their ancestors.
pub fn changes<'a>(before: Vec<Line<'a>>, after: Vec<Line<'a>>) -> Vec<Line<'a>> {
    let lines = merged(before, after);
    let mut wanted: Vec<bool> = lines.iter().map(|line| line.mark != Mark::None).collect();
    let changed = (0..lines.len()).filter(|&index| wanted[index]);
    let items: HashSet<usize> =
        changed.filter_map(|index| ancestors(&lines, index).find(|&above| lines[above].is_item())).collect();
    for index in items.into_iter().flat_map(|item| words_of_item(&lines, item)) {
        wanted[index] = true;
    }
    narrowed(lines, wanted)
}

/// The lines that tell which item it is: the cells of a row, or the first words of any other.
fn words_of_item(lines: &[Line], item: usize) -> Vec<usize> {
    let is_data = |line: &Line| line.node.is_none() || line.role() == "link" || !line.texts.is_empty();
    let inside = item..end_of(lines, item, item + ROW_LINES);
    let worded = inside.filter(|&index| lines[index].label().is_some());
    if lines[item].role() == "row" {
        return worded.filter(|&index| is_data(&lines[index])).collect();
    }
    worded.filter(|&index| is_data(&lines[index]) || !lines[index].is_control).take(1).collect()
}

/// Whether a modal has gone from before a page that it kept from being shown.
pub fn uncovers_unseen(before: &[Line], after: &[Line], refs: &Refs) -> bool {
    let behind = before.iter().filter(|line| line.is_behind_modal() && line.on_screen).filter_map(Line::shown_key);
    let (seen, unseen): (Vec<Key>, Vec<Key>) = behind.partition(|&key| refs.has(key));
    unseen.len() > seen.len() && !after.iter().any(Line::is_behind_modal)
}

/// The lines of both, marked. An element that is in both is shown once, as it is now. A removed subtree is one line.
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
    let mut lines: Vec<Line> = Vec::new();
    // By its index in `before`, the line that stands for a removed one.
    let mut removed: HashMap<usize, usize> = HashMap::new();
    for operation in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + DIFF_TIMEOUT)) {
        let (tag, gone, come) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            lines.extend_from_slice(&after[come]);
            continue;
        }
        let gone: Vec<usize> = gone.filter(|&index| !is_in(&new_keys, &before[index])).collect();
        let mark_of = |line: &Line| if is_in(&old_keys, line) { Mark::Changed } else { Mark::Added };
        let mut come = after[come].iter().map(|line| Line { mark: mark_of(line), ..line.clone() }).peekable();
        // What is gone stays under its parent, even one that has changed.
        let is_above =
            |line: &Line| line.mark == Mark::Changed && gone.first().is_some_and(|&it| line.depth < before[it].depth);
        lines.extend(std::iter::from_fn(|| come.next_if(is_above)));
        for index in gone {
            let line = &before[index];
            let top = line.parent.and_then(|parent| removed.get(&parent).copied());
            removed.insert(index, top.unwrap_or(lines.len()));
            match top {
                Some(top) => fold_into(&mut lines[top], line),
                None => lines.push(Line { mark: Mark::Removed, ..line.clone() }),
            }
        }
        lines.extend(come);
    }
    link(&mut lines);
    lines
}

/// A removed line with no words of its own takes the first that were in it.
fn fold_into<'a>(top: &mut Line<'a>, inner: &Line<'a>) {
    top.removed_below += 1;
    if top.label().is_none() {
        top.texts = inner.label().into_iter().collect();
    }
}

/// The focus is left out: it moves with every click, and the script knows where.
pub(super) fn likeness<'a>(line: &Line<'a>) -> Likeness<'a> {
    // An icon that is swapped for another changes only the hint.
    let hint = line.node.and_then(|node| node.hint.as_deref()).filter(|_| line.role() == "img");
    Likeness {
        key: line.shown_key(),
        words: [line.role(), line.name, hint.unwrap_or_default()],
        texts: line.texts.clone(),
        states: states_of(line).into_iter().filter(|state| state != "focused").collect(),
        details: line.node.map(|node| &node.details),
        barrier: line.barrier.filter(|barrier| barrier.is_own()),
    }
}
