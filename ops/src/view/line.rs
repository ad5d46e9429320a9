//! One line of a view, before it is printed.

use super::cursor::Cursor;
use super::refs::Key;
use crate::tree::{Barrier, Node};

#[derive(Debug, Clone, Default)]
pub struct Line<'a> {
    /// Its index among the lines, which are in reading order.
    pub parent: Option<usize>,
    pub depth: usize,
    /// None for plain text.
    pub node: Option<&'a Node>,
    pub name: &'a str,
    /// A value, the first text in the node, or the cells of a row.
    pub texts: Vec<&'a str>,
    /// The element that the line's ref would lead to.
    pub key: Option<Key>,
    pub start: Cursor,
    pub is_control: bool,
    pub on_screen: bool,
    /// The line stands in for this many elements that were not read, and is never printed.
    pub unread: u32,
    pub mark: Mark,
    /// How many lines below it were removed with it, and are not printed.
    pub removed_below: usize,
    pub barrier: Option<Barrier>,
    /// Whether the line above it has the same barrier, and says so for both.
    pub inherits_barrier: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    None,
    Found,
    Added,
    Changed,
    Removed,
}

impl<'a> Line<'a> {
    pub fn role(&self) -> &'a str {
        self.node.map_or("", |node| &node.role)
    }

    pub fn has_role(&self, roles: &[&str]) -> bool {
        roles.contains(&self.role())
    }

    pub fn has_trait(&self, wanted: &str) -> bool {
        self.node.is_some_and(|node| node.traits.iter().any(|it| it == wanted))
    }

    pub fn is_item(&self) -> bool {
        self.has_role(&["article", "item", "listitem", "row"])
    }

    /// Whether the page shows it to tell of what has just happened.
    pub fn is_news(&self) -> bool {
        self.has_role(&["alert", "alertdialog", "dialog", "status"])
    }

    pub fn is_partial(&self) -> bool {
        self.node.is_some_and(|node| node.partial.is_some())
    }

    pub fn is_behind_modal(&self) -> bool {
        self.barrier == Some(Barrier::BehindModal)
    }

    /// The words that it is known by, if it has any.
    pub fn label(&self) -> Option<&'a str> {
        [self.name].iter().chain(&self.texts).copied().find(|text| !text.is_empty())
    }

    /// An option of a drop-down list, which is chosen by its label and cannot be clicked.
    pub fn is_native_option(&self) -> bool {
        self.node.is_some_and(|node| node.tag == "option")
    }

    /// Text has a ref only when it was searched for.
    pub fn shown_key(&self) -> Option<Key> {
        let is_worth_a_ref = self.mark == Mark::Found || (self.node.is_some() && !self.is_native_option());
        self.key.filter(|_| is_worth_a_ref && self.mark != Mark::Removed)
    }

    pub fn without_parent(self) -> Self {
        Self { parent: None, depth: 0, inherits_barrier: false, ..self }
    }
}

/// The indices of a line's parent, its parent and so on.
pub fn ancestors<'a>(lines: &'a [Line], index: usize) -> impl Iterator<Item = usize> + 'a {
    std::iter::successors(lines[index].parent, |&above| lines[above].parent)
}

/// The index after a line's last descendant, or `limit` if that is less.
pub fn end_of(lines: &[Line], index: usize, limit: usize) -> usize {
    let limit = limit.min(lines.len());
    (index + 1..limit).find(|&later| lines[later].depth <= lines[index].depth).unwrap_or(limit)
}

/// Sets each line's parent from the depths.
pub fn link(lines: &mut [Line]) {
    let mut open: Vec<(usize, usize, Option<Barrier>)> = Vec::new();
    for (index, line) in lines.iter_mut().enumerate() {
        open.truncate(open.partition_point(|&(_, depth, _)| depth < line.depth));
        line.parent = open.last().map(|&(parent, ..)| parent);
        line.inherits_barrier = open.last().is_some_and(|&(.., barrier)| barrier == line.barrier);
        open.push((index, line.depth, line.barrier));
    }
}

/// The wanted lines and their ancestors.
pub fn narrowed(lines: Vec<Line>, mut wanted: Vec<bool>) -> Vec<Line> {
    for (index, line) in lines.iter().enumerate().rev() {
        if let Some(parent) = line.parent.filter(|_| wanted[index]) {
            wanted[parent] = true;
        }
    }
    let mut kept: Vec<Line> = lines.into_iter().zip(wanted).filter_map(|(line, keep)| keep.then_some(line)).collect();
    link(&mut kept);
    kept
}
