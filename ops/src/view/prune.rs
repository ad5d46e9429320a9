//! From a tree to lines, less whatever would tell a reader nothing.

use super::cursor::Cursor;
use super::line::{Line, link};
use crate::tree::{Barrier, Item, Node, State};

const CELL_ROLES: [&str; 4] = ["cell", "columnheader", "gridcell", "rowheader"];
const FIELD_ROLES: [&str; 5] = ["combobox", "searchbox", "slider", "spinbutton", "textbox"];
/// A longer name is told by the content that it was made of.
const MAX_NAME_BYTES: usize = 160;
/// Of empty cells that keep the next in its column. A wider span only lays the page out.
const WIDEST_GAP: u16 = 20;
/// So many lines behind one barrier get a line above them, which names it once.
const FEWEST_GROUPED: usize = 4;

struct Part<'a> {
    line: Line<'a>,
    children: Vec<Part<'a>>,
    /// The texts of a table's cell, which join those of the cells beside it.
    is_cell: bool,
}

struct Pruner {
    /// The most bytes of text on one line.
    width: usize,
    cursor: Cursor,
}

pub fn lines_of(tree: &[Item], start: Option<Cursor>, width: usize) -> Vec<Line<'_>> {
    let parts = Pruner { width, cursor: start.unwrap_or_default() }
        .parts_of(tree, &Line { on_screen: true, ..Line::default() });
    let mut pending: Vec<(Part, usize)> = parts.into_iter().rev().map(|part| (part, 0)).collect();
    let mut lines = Vec::new();
    while let Some((part, depth)) = pending.pop() {
        lines.push(Line { depth, ..part.line });
        pending.extend(part.children.into_iter().rev().map(|child| (child, depth + 1)));
    }
    link(&mut lines);
    lines
}

impl Pruner {
    fn parts_of<'a>(&mut self, items: &'a [Item], holder: &Line) -> Vec<Part<'a>> {
        let mut parts = Vec::new();
        for item in items {
            match item {
                Item::Text(text) => self.add_text(text, holder, &mut parts),
                Item::Node(node) => self.add_node(node, &mut parts),
            }
        }
        parts
    }

    fn add_text<'a>(&mut self, text: &'a str, holder: &Line, parts: &mut Vec<Part<'a>>) {
        let mut rest = text;
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(break_in(rest, self.width));
            // Of a long text on screen, most is not.
            let on_screen = holder.on_screen && text.len() - rest.len() < 3 * self.width;
            let texts = vec![piece.trim_end()];
            let line = Line { texts, start: self.cursor, on_screen, barrier: holder.barrier, ..Line::default() };
            parts.push(Part::new(line));
            self.cursor.offset += piece.len();
            rest = after;
        }
    }

    fn add_node<'a>(&mut self, node: &'a Node, parts: &mut Vec<Part<'a>>) {
        self.cursor = Cursor { key: node.key(), offset: 0 };
        let mut line = Line {
            node: Some(node),
            name: &node.name,
            texts: node.value.as_deref().filter(|value| !value.is_empty()).into_iter().collect(),
            key: Some(node.key()),
            start: self.cursor,
            is_control: node.is_control,
            on_screen: node.on_screen,
            unread: node.unread,
            barrier: node.barrier,
            ..Line::default()
        };
        if node.unread > 0 {
            return parts.push(Part::new(line));
        }
        for _ in 0..node.gap.min(WIDEST_GAP) {
            let blank = Line { start: line.start, on_screen: line.on_screen, barrier: line.barrier, ..Line::default() };
            self.add_cell(blank, Vec::new(), parts);
        }
        let mut children = self.parts_of(&node.children, &line);
        if line.has_role(&CELL_ROLES) && is_plain(&line) {
            return self.add_cell(line, children, parts);
        }
        if !line.has_role(&FIELD_ROLES) {
            drop_noise(&mut children);
            drop_echoes_of_name(&mut line, &mut children);
        }
        if !is_worth_a_line(&line, &children) {
            return dissolve(&line, children, parts);
        }
        if line.role() == "listitem" && is_plain(&line) && lift_sublist(&mut children) {
            return parts.append(&mut children);
        }
        // The first paragraph of a mere region says nothing of the region.
        let is_known_by_text =
            line.is_control || line.is_item() || line.is_news() || line.has_role(&["heading", "tooltip"]);
        let leads = |first: &Part| first.is_text() && (is_known_by_text || first.line.key.is_none());
        if line.texts.is_empty() && children.first().is_some_and(|first| leads(first) && shares_barrier(&line, first)) {
            line.texts = children.remove(0).line.texts;
        }
        if line.is_control && line.name.is_empty() && line.texts.len() == 1 && !line.has_role(&FIELD_ROLES) {
            line.name = line.texts.pop_if(|text| text.len() <= MAX_NAME_BYTES).unwrap_or_default();
        }
        parts.push(Part { children, ..Part::new(line) });
    }

    fn add_cell<'a>(&self, cell: Line<'a>, mut children: Vec<Part<'a>>, parts: &mut Vec<Part<'a>>) {
        if children.len() > 1 || children.first().is_some_and(|child| !child.is_text() || !shares_barrier(&cell, child))
        {
            drop_noise(&mut children);
            return dissolve(&cell, children, parts);
        }
        let texts = children.pop().map_or(vec![""], |child| child.line.texts);
        let length = |texts: &[&str]| texts.iter().map(|text| text.len() + 5).sum::<usize>();
        match parts.last_mut().filter(|last| last.is_cell && length(&last.line.texts) + length(&texts) <= self.width) {
            Some(last) => last.line.texts.extend(texts),
            None => parts.push(Part { is_cell: true, ..Part::new(Line { node: None, texts, ..cell }) }),
        }
    }
}

impl<'a> Part<'a> {
    fn new(line: Line<'a>) -> Self {
        Self { line, children: Vec::new(), is_cell: false }
    }

    fn is_text(&self) -> bool {
        self.line.node.is_none()
    }

    fn holds_control(&self) -> bool {
        self.line.is_control || self.line.unread > 0 || self.children.iter().any(Self::holds_control)
    }
}

/// Where the first line of a text ends: at a line break, after a word or at least outside a number, if it can.
fn break_in(text: &str, width: usize) -> usize {
    if text.len() <= width {
        return text.len();
    }
    let limit = text.floor_char_boundary(width);
    let last = |marks: &[char]| text[..limit].rfind(marks).filter(|&at| at > limit / 2);
    let in_number = |it: char| it.is_ascii_digit() || ".,-".contains(it);
    let start_of_number = Some(text[..limit].trim_end_matches(in_number).len()).filter(|at| *at > limit / 2);
    let after_mark = |marks: &[char]| last(marks).map(|at| at + 1);
    let word_end = after_mark(&['\n']).or_else(|| after_mark(&[' ', '\t']));
    word_end.or(start_of_number).or_else(|| after_mark(&[','])).unwrap_or(limit)
}

/// Text can share a line with what holds it, unless something hides the text alone.
fn shares_barrier(line: &Line, text: &Part) -> bool {
    let [outer, inner] = [line, &text.line].map(|line| line.barrier.filter(|it| it.is_own()));
    outer == inner
}

fn is_plain(line: &Line) -> bool {
    let has_state = |node: &Node| {
        let has_remark = node.note.is_some() || node.partial.is_some() || node.hint.is_some();
        let has_trait = !node.traits.is_empty() || !node.details.is_empty();
        has_remark || has_trait || [node.selected, node.expanded] != [State::default(); 2]
    };
    !line.is_control && line.name.is_empty() && line.texts.is_empty() && !line.node.is_some_and(has_state)
}

fn is_worth_a_line(line: &Line, children: &[Part]) -> bool {
    match line.role() {
        "clickable" if matches!(children, [only] if is_said_by(line, &only.line)) => false,
        // One that only wraps controls adds no way to act.
        "clickable" if line.name.is_empty() && !line.has_trait("draggable") && !line.is_partial() => {
            children.is_empty() || children.iter().any(|it| !it.line.is_control)
        }
        _ if !is_plain(line) => true,
        "generic" if line.barrier.is_some_and(Barrier::is_own) => children.len() >= FEWEST_GROUPED,
        "generic" | "separator" | "figure" => false,
        "item" => children.len() > 1 && children.iter().any(Part::holds_control) && children[0].children.is_empty(),
        "list" | "group" => children.len() > 1 && children.iter().any(|child| !child.is_text()),
        "listitem" => children.len() > 1 || children.first().is_some_and(Part::is_text),
        "dialog" | "alertdialog" | "iframe" | "progressbar" => true,
        _ => !children.is_empty(),
    }
}

/// Whether a wrapper is the same control as the one in it, as a component's host or a slider's handle is.
fn is_said_by(wrapper: &Line, inner: &Line) -> bool {
    let is_namesake = !wrapper.name.is_empty() && wrapper.name == inner.name && !wrapper.has_trait("draggable");
    inner.is_control && (is_namesake || (wrapper.name.is_empty() && inner.role() == "slider"))
}

/// A list within an item needs no line, and an item that is a link and such a list needs none either: the link serves.
/// Returns whether that is so.
fn lift_sublist(children: &mut Vec<Part>) -> bool {
    let Some(mut list) = children.pop_if(|last| last.line.role() == "list" && is_plain(&last.line)) else {
        return false;
    };
    let is_link_alone = matches!(children.as_slice(), [only] if only.line.role() == "link");
    if is_link_alone { &mut children[0].children } else { children }.append(&mut list.children);
    is_link_alone
}

/// The first text of a block keeps the block as its element.
fn dissolve<'a>(line: &Line<'a>, mut children: Vec<Part<'a>>, parts: &mut Vec<Part<'a>>) {
    if let Some(first) = children.first_mut().filter(|first| first.is_text()) {
        first.line.key = first.line.key.or(line.key);
    }
    parts.append(&mut children);
}

/// Punctuation between links, and a label or an error beside the control whose line has it.
fn drop_noise(parts: &mut Vec<Part>) {
    let is_noise = |index: usize| {
        let (true, [text]) = (parts[index].is_text(), parts[index].line.texts.as_slice()) else { return false };
        let is_tick = parts[index].is_cell && text.contains('•');
        let keeps_column = parts[index].is_cell && text.is_empty() && index + 1 < parts.len();
        let nearby = || parts[index.saturating_sub(1)..].iter().take(3);
        let is_code = text.contains(['(', ')', '[', ']', ';']) && nearby().all(Part::is_text);
        let is_punctuation = !is_tick
            && !keeps_column
            && !is_code
            && parts.len() > 1
            && text.chars().all(|it| " |,.;:()[]»«›·•/".contains(it));
        let names = |other: Option<&Part>| {
            let Some(field) = other.map(|other| &other.line).filter(|it| it.is_control && it.role() != "link") else {
                return false;
            };
            field.name == *text || field.node.is_some_and(|node| node.details.values().any(|it| it == text))
        };
        let is_label = names(parts.get(index + 1)) || names(index.checked_sub(1).and_then(|before| parts.get(before)));
        let is_number = |part: &Part| part.is_text() && part.line.texts.concat().contains(char::is_numeric);
        let is_of_number = || "(.,/:)".contains(text) && nearby().any(is_number);
        (is_punctuation && !is_of_number()) || (is_label && !parts[index].is_cell)
    };
    let mut noise = (0..parts.len()).map(is_noise).collect::<Vec<_>>().into_iter();
    parts.retain(|_| noise.next() == Some(false));
}

fn drop_echoes_of_name(line: &mut Line, children: &mut Vec<Part>) {
    let name = line.name;
    if name.is_empty() {
        return;
    }
    let is_made_of_content = line.is_control || line.has_role(&["columnheader", "heading"]);
    let is_echo = |text: &str| text == name || (is_made_of_content && name.contains(text));
    let echoes = |part: &Part| {
        let Line { name, texts, .. } = &part.line;
        !part.holds_control()
            && part.line.node.is_none_or(|node| node.details.is_empty() && node.partial.is_none())
            && part.children.is_empty()
            && (name.is_empty() || is_echo(name))
            && texts.iter().all(|text| is_echo(text))
    };
    if name.len() > MAX_NAME_BYTES && children.iter().any(echoes) {
        line.name = "";
    } else {
        children.retain(|child| !echoes(child) || (child.line.role() == "heading" && !is_made_of_content));
    }
}
