//! What the places of elements tell, where a toolkit does not: the order to read them in, and which label is whose.

use std::collections::{BTreeSet, HashMap};

use atspi_common::{Role, State};

use super::accessible::Accessible;
use super::elements::Element;
use super::reader::Branch;
use crate::desktop::x11::Area;

/// Containers list their children as they were added, or in GTK's grids backwards. This puts them in rows.
pub fn sort_for_reading(parent: &Accessible, children: &mut [Branch]) {
    let is_window = matches!(parent.role, Role::Frame | Role::Window | Role::Dialog | Role::FileChooser);
    if is_window || parent.is_layout() || matches!(parent.role, Role::RootPane | Role::Grouping | Role::Unknown) {
        sort_in_rows(children, |child| child.data.area);
    }
}

/// Qt says that a row shows when it has scrolled under the header, and so does the header of a hidden column.
pub fn drop_hidden_cells(cells: &mut Vec<Branch>) {
    let is_header = |it: &Branch| matches!(it.data.role, Role::TableColumnHeader | Role::ColumnHeader);
    let top = cells.iter().filter(|it| is_header(it)).filter_map(|it| Some(it.data.area?.bottom())).max();
    cells.retain(|it| match (it.data.role, it.data.area) {
        (Role::TableCell | Role::TableRowHeader, Some(area)) => top.is_none_or(|top| area.middle().1 > top),
        (_, area) => area.is_some() || !is_header(it),
    });
}

/// GTK makes a cell of each icon, text and gap in a column, within one for them all. That one takes their first text,
/// and those that say nothing go.
pub fn merge_cells(cells: &mut Vec<Branch>) {
    let is_blank = |it: &Branch| {
        let has_state =
            [State::Checked, State::Expandable, State::Editable].into_iter().any(|state| it.data.has(state));
        it.data.role == Role::TableCell && it.data.name.is_empty() && it.data.value.is_none() && !has_state
    };
    for cell in cells.iter_mut().filter(|it| it.data.role == Role::TableCell && it.data.name.is_empty()) {
        let is_text = |part: &Branch| part.data.role == Role::TableCell && !part.data.name.is_empty();
        if let Some(first) = cell.children.iter().position(is_text) {
            cell.data.name = cell.children.remove(first).data.name;
        }
        cell.children.retain(|part| !is_blank(part));
    }
    cells.retain(|cell| !is_blank(cell) || !cell.children.is_empty() || cell.data.has(State::Focused));
}

/// A tree lists its items flat. How far the first of each row is indented tells how deep it lies.
pub fn mark_levels(elements: &mut [Element]) {
    let mut trees: HashMap<usize, Vec<(usize, Area)>> = HashMap::new();
    for (place, element) in elements.iter().enumerate().filter(|(_, it)| it.role == "cell" && !it.name.is_empty()) {
        let tree = element.parent.filter(|above| matches!(elements[*above].data.role, Role::Tree | Role::TreeTable));
        if let Some((tree, area)) = tree.zip(element.data.area) {
            trees.entry(tree).or_default().push((place, area));
        }
    }
    for mut firsts in trees.into_values() {
        firsts.dedup_by_key(|(_, area)| area.y);
        let indents: BTreeSet<_> = firsts.iter().map(|(_, area)| area.x).collect();
        for (place, area) in firsts.into_iter().filter(|_| indents.len() > 1) {
            elements[place].level = Some(indents.range(..=area.x).count());
        }
    }
}

/// Whether a text stands as a field's label would: at its left, or just above it.
pub fn is_label_of(text: &Accessible, field: &Accessible) -> bool {
    let Some((text, field)) = text.area.zip(field.area).map(|(text, field)| (Edges::of(text), Edges::of(field))) else {
        return false;
    };
    let is_beside = text.right <= field.left && (field.top..field.bottom).contains(&text.middle());
    let is_in_column = text.left < field.right && field.left < text.right;
    is_beside || (is_in_column && (0..field.bottom - field.top).contains(&(field.top - text.bottom)))
}

fn sort_in_rows<T>(items: &mut [T], bounds_of: impl Fn(&T) -> Option<Area>) {
    let edges = |item: &T| bounds_of(item).map(Edges::of);
    if !items.iter().all(|item| edges(item).is_some()) {
        return;
    }
    let edges = |item: &T| edges(item).unwrap_or_default();
    items.sort_by_key(|item| edges(item).top);
    let mut rest = items;
    while let Some(first) = rest.first().map(edges) {
        let length = 1 + rest[1..].iter().take_while(|item| edges(item).middle() < first.bottom).count();
        let (row, later) = rest.split_at_mut(length);
        row.sort_by_key(|item| edges(item).left);
        rest = later;
    }
}

/// Wide enough for any sum of what an application claims.
#[derive(Default)]
struct Edges {
    left: i64,
    top: i64,
    right: i64,
    bottom: i64,
}

impl Edges {
    fn of(Area { x, y, width, height }: Area) -> Self {
        let (left, top) = (i64::from(x), i64::from(y));
        Self { left, top, right: left + i64::from(width), bottom: top + i64::from(height) }
    }

    fn middle(&self) -> i64 {
        self.top.midpoint(self.bottom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_reads_in_rows_however_it_is_listed_and_aligned() {
        let mut random = fastrand::Rng::with_seed(10);
        for _ in 0..200 {
            let columns = random.i32(1..5);
            let mut cell = |place: i32| {
                let inset = random.i32(0..10);
                let (x, y) = (place % columns * 100, place / columns * 40 + inset);
                (place, Area { x, y, width: 90, height: 36 - 2 * inset })
            };
            let mut cells: Vec<_> = (0..20).map(&mut cell).collect();
            random.shuffle(&mut cells);
            sort_in_rows(&mut cells, |(_, bounds)| Some(*bounds));
            assert!(cells.is_sorted_by_key(|(place, _)| *place));
        }
    }
}
