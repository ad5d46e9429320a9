//! The order in which lines are given room.

use std::collections::HashMap;

use super::line::{Line, Mark};
use crate::tree::Barrier;

/// Of a run of like lines off screen, so many stand for the rest when not everything fits.
const REPEATS_SHOWN: usize = 4;
/// A drop-down list is folded beyond this even when everything would fit.
const OPTIONS_SHOWN: usize = 12;
/// So is a menu that shows on hover, beyond this,
const ON_HOVER_SHOWN: usize = 5;
/// and all that is behind a modal, if it is more than this.
const BEHIND_MODAL_SHOWN: usize = 15;
/// Of a run of removed lines, so many stand for the rest.
const REMOVED_SHOWN: usize = 3;
const LANDMARKS: [&str; 6] = ["complementary", "contentinfo", "form", "main", "navigation", "search"];

pub struct Order {
    /// Indices of lines, the worthiest first.
    pub lines: Vec<usize>,
    /// Unless all fit, those after this many only fill spare room,
    pub essential: usize,
    /// and those after this many are left out.
    pub useful: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    DialogControl,
    Dialog,
    Screen,
    Outline(u64),
    Control,
    Rest,
    Repeat,
}

fn readable<'a>(lines: &'a [Line]) -> impl Iterator<Item = usize> + 'a {
    (0..lines.len()).filter(|&index| lines[index].unread == 0)
}

pub fn in_reading_order(lines: &[Line]) -> Order {
    Order { lines: readable(lines).collect(), essential: lines.len(), useful: lines.len() }
}

pub fn of_changes(lines: &[Line]) -> Order {
    let mut order = in_reading_order(lines);
    let is_removed = |line: &Line| line.mark == Mark::Removed;
    let runs = lines.chunk_by(|one, next| is_removed(one) && is_removed(next));
    // A line that says how many more there are is no shorter than one more.
    let shown_of = |run: &[Line]| if run.len() > REMOVED_SHOWN + 1 { REMOVED_SHOWN } else { run.len() };
    let is_shown: Vec<bool> = runs.flat_map(|run| (0..run.len()).map(move |place| place < shown_of(run))).collect();
    order.lines.retain(|&index| is_shown[index]);
    order.lines.sort_by_key(|&index| {
        let line = &lines[index];
        (line.mark == Mark::None, line.mark == Mark::Removed, !line.on_screen)
    });
    order
}

pub fn for_overview(lines: &[Line]) -> Order {
    let has_modal = lines.iter().any(|line| line.has_trait("modal") && line.on_screen);
    let last_on_screen = lines.iter().rposition(|line| line.on_screen && line.unread == 0).unwrap_or(0);
    let folds_behind = lines.iter().filter(|line| line.is_behind_modal()).count() > BEHIND_MODAL_SHOWN
        && lines.iter().any(|line| line.is_control && line.on_screen && line.barrier.is_none());
    let mut on_hover_in_a_row = 0;
    let mut seen: HashMap<(Option<usize>, &str), usize> = HashMap::new();
    let [mut in_dialog, mut is_repeat, mut is_folded] = [(); 3].map(|()| vec![false; lines.len()]);
    let mut ranked = Vec::new();
    for index in readable(lines) {
        let line = &lines[index];
        let count = seen.entry((line.parent, line.role())).or_default();
        *count += 1;
        on_hover_in_a_row = if line.barrier == Some(Barrier::OnHover) { on_hover_in_a_row + 1 } else { 0 };
        let is_far_option = line.is_native_option() && *count > OPTIONS_SHOWN && !line.on_screen;
        let inherited = |flags: &[bool]| line.parent.is_some_and(|parent| flags[parent]);
        is_folded[index] = (folds_behind && line.is_behind_modal()) || inherited(&is_folded);
        if is_far_option || on_hover_in_a_row > ON_HOVER_SHOWN || is_folded[index] {
            continue;
        }
        let is_listed = line
            .parent
            .is_some_and(|parent| lines[parent].has_role(&["link", "list", "listbox", "listitem", "menu", "tree"]));
        let repeats = *count > REPEATS_SHOWN && (is_listed || line.is_item() || line.is_native_option());
        is_repeat[index] = !line.on_screen && (repeats || inherited(&is_repeat));
        in_dialog[index] =
            inherited(&in_dialog) || line.has_role(&["alert", "alertdialog", "dialog"]) || line.has_trait("modal");
        let worth = match line.node.and_then(|node| node.level) {
            _ if line.has_trait("focused") => Worth::Dialog,
            _ if is_repeat[index] => Worth::Repeat,
            _ if in_dialog[index] && line.is_control && line.role() != "link" => Worth::DialogControl,
            _ if in_dialog[index] => Worth::Dialog,
            _ if line.on_screen && !line.is_behind_modal() => Worth::Screen,
            _ if line.on_screen => Worth::Outline(0),
            _ if has_modal => Worth::Repeat,
            Some(level) if line.role() == "heading" => Worth::Outline(level),
            _ if line.has_role(&LANDMARKS) => Worth::Outline(2),
            _ if line.is_control && !line.has_role(&["link", "option"]) => Worth::Control,
            _ => Worth::Rest,
        };
        // What follows the screen comes before what has been scrolled past.
        ranked.push((worth, worth == Worth::Rest && index < last_on_screen, index));
    }
    ranked.sort_unstable();
    let [essential, useful] = [Worth::Rest, Worth::Repeat].map(|end| ranked.partition_point(|it| it.0 < end));
    Order { lines: ranked.into_iter().map(|(.., index)| index).collect(), essential, useful }
}
