//! The elements of one read, and the tree of them that `view` renders.

use std::collections::HashMap;
use std::iter;

use atspi_common::{Role, State};

use super::accessible::Accessible;
use super::layout::is_label_of;
use super::reader::Content;
use super::roles::{is_secret, name_of, role_of};
use crate::desktop::request::Query;
use crate::text::quote;
use crate::tree::{self, Barrier, Item, Node, Partial, Qualifier};

const MASK: &str = "••••••";
/// A longer value is given as text under its field, which can be read on from any place.
const LONGEST_VALUE: usize = 600;
/// In pixels, each way. What is smaller and says nothing is more likely an ornament.
const SMALLEST_CANVAS: i32 = 100;
/// The roles of what a list, a table or a menu holds.
const ITEMS: [&str; 5] = ["cell", "row", "listitem", "treeitem", "menuitem"];
/// Those that often have a label beside them, and no name.
const FIELDS: [&str; 4] = ["textbox", "combobox", "slider", "spinbutton"];
const OTHER_CONTROLS: [&str; 10] =
    ["button", "checkbox", "columnheader", "link", "listitem", "menuitem", "radio", "switch", "tab", "treeitem"];

pub struct Element {
    pub id: u32,
    pub data: Accessible,
    pub role: &'static str,
    pub name: String,
    pub is_secret: bool,
    /// Whether a modal dialog keeps input from its window.
    pub is_blocked: bool,
    /// Its place in the list.
    pub(super) parent: Option<usize>,
    pub(super) content: Content,
    /// Of an item in a tree, from 1.
    pub(super) level: Option<usize>,
}

/// In reading order.
pub struct Elements(Vec<Element>);

impl Elements {
    /// Several may claim the focus. Only the likeliest in each window keeps it.
    pub(super) fn new(all: Vec<Element>) -> Self {
        let mut elements = Self(all);
        let mut likeliest = HashMap::new();
        for claim in elements.iter().filter(|it| it.data.has(State::Focused)) {
            let rank = (
                elements.is_credible(claim),
                claim.is_secret,
                claim.data.has(State::Editable),
                claim.role != "generic",
            );
            let best = likeliest.entry(elements.window_of(claim).id).or_insert((rank, claim.id));
            if rank >= best.0 {
                *best = (rank, claim.id);
            }
        }
        for element in &mut elements.0 {
            element.data.set(State::Focused, likeliest.values().any(|(_, id)| *id == element.id));
        }
        elements
    }

    pub fn iter(&self) -> impl Iterator<Item = &Element> {
        self.0.iter()
    }

    pub fn place_of(&self, id: u32) -> Option<usize> {
        self.0.iter().position(|element| element.id == id)
    }

    pub fn at(&self, place: usize) -> &Element {
        &self.0[place]
    }

    /// The nearest first, and its window last.
    pub fn ancestors<'a>(&'a self, element: &Element) -> impl Iterator<Item = &'a Element> + use<'a> {
        iter::successors(element.parent, |place| self.0[*place].parent).map(|place| &self.0[place])
    }

    pub fn within<'a>(&'a self, holder: &'a Element) -> impl Iterator<Item = &'a Element> {
        self.iter().filter(|it| self.ancestors(it).any(|above| above.id == holder.id))
    }

    pub fn window_of<'a>(&'a self, element: &'a Element) -> &'a Element {
        self.ancestors(element).last().unwrap_or(element)
    }

    /// The sheet that it is, or is a cell of.
    pub fn sheet_of<'a>(&'a self, element: &'a Element) -> Option<&'a Element> {
        iter::once(element).chain(self.ancestors(element)).find(|it| it.is_sheet())
    }

    /// Or in any other pop-up that takes input.
    pub fn is_in_menu(&self, element: &Element) -> bool {
        self.ancestors(element).any(|it| it.holds_menu() || (it.data.role == Role::Window && it.data.has(State::Modal)))
    }

    /// Whether its claim to have the focus can be believed. LibreOffice's formula bar always makes one.
    pub fn is_credible(&self, element: &Element) -> bool {
        self.ancestors(element).all(|above| above.data.is_visible())
    }

    /// Marks all that is in the windows for which `is_blocked` holds.
    pub fn block(&mut self, is_blocked: impl Fn(&Accessible) -> bool) {
        for place in 0..self.0.len() {
            let Element { parent, data, .. } = &self.0[place];
            self.0[place].is_blocked = parent.map_or_else(|| is_blocked(data), |above| self.0[above].is_blocked);
        }
    }

    /// Of elements that match, those that input could reach: an open menu takes it all, and so does a modal dialog.
    pub fn foremost<'a>(&self, mut matches: Vec<&'a Element>) -> Vec<&'a Element> {
        let best = matches.iter().map(|it| self.layer_of(it)).max();
        matches.retain(|it| Some(self.layer_of(it)) == best);
        matches
    }

    /// The greater, the further forward.
    pub(super) fn layer_of(&self, element: &Element) -> (bool, bool) {
        (!element.is_blocked, self.is_in_menu(element))
    }

    pub fn tree(&self, source: u64) -> Vec<Item> {
        let mut children: HashMap<Option<usize>, Vec<Item>> = HashMap::new();
        for (place, element) in self.0.iter().enumerate().rev() {
            let mut node = Node { source, ..element.node() };
            node.children.extend(children.remove(&Some(place)).into_iter().flatten().rev());
            children.entry(element.parent).or_default().push(Item::Node(node.into()));
        }
        children.remove(&None).into_iter().flatten().rev().collect()
    }
}

impl Element {
    /// `earlier` are those before it in reading order. It has no id yet.
    pub(super) fn new(mut data: Accessible, parent: Option<usize>, content: Content, earlier: &[Self]) -> Self {
        let mut name = name_of(&data);
        let mut role = role_of(&data, &name);
        let holder = parent.map(|place| &earlier[place]);
        // Qt's frames claim to be windows, and GTK 4 wraps a menu's button in its double.
        let is_double = |above: &Self| role == "button" && (above.role, &above.name) == (role, &name);
        if holder.is_some_and(|above| (role == "window" && name.is_empty()) || is_double(above)) {
            (role, name) = ("generic", String::new());
        }
        if content == Content::Empty && is_canvas(&data) {
            role = "canvas";
        }
        // Qt says this of the current tab, wherever the focus is.
        if role == "tab" && data.has(State::Focused) {
            data.set(State::Focused, false);
            data.set(State::Selected, true);
        }
        let before = FIELDS.contains(&role).then(|| earlier.iter().rfind(|it| it.role != "generic")).flatten();
        let names_it = |it: &&Self| match it.role {
            "text" => is_label_of(&it.data, &data),
            "combobox" => holder.is_some_and(|holder| holder.id == it.id),
            // LibreOffice names the panel around a field, and not the field.
            role => role == "group" && it.data.role == Role::Panel && fills(&data, &it.data),
        };
        let label = before.filter(names_it).map(|it| it.name.as_str());
        let is_secret = is_secret(&data, &name) || label.is_some_and(|label| is_secret(&data, label));
        // A description is often a whole sentence.
        let is_unnamed = name.is_empty() || data.name.trim().is_empty();
        let name = label.filter(|_| is_unnamed).map_or(name, str::to_owned);
        Self { id: 0, data, role, name, is_secret, is_blocked: false, parent, content, level: None }
    }

    pub fn matches(&self, query: &Query) -> bool {
        query.role.as_ref().is_none_or(|role| role == self.role)
            && query.name.as_ref().is_none_or(|it| *it == self.name || (!it.is_empty() && *it == name_of(&self.data)))
    }

    pub fn is_checked(&self) -> bool {
        self.data.has(State::Checked) && !self.is_mixed()
    }

    pub fn is_mixed(&self) -> bool {
        self.data.has(State::Indeterminate)
    }

    /// A title that shows and hides what is under it.
    pub fn is_expander(&self) -> bool {
        self.role == "switch" && self.is_expanded().is_some()
    }

    /// `None` if it does neither.
    pub fn is_expanded(&self) -> Option<bool> {
        self.data.has(State::Expandable).then(|| self.data.has(State::Expanded))
    }

    pub fn is_window(&self) -> bool {
        self.parent.is_none()
    }

    pub fn is_item(&self) -> bool {
        ITEMS.contains(&self.role)
    }

    pub fn is_sheet(&self) -> bool {
        matches!(self.content, Content::Sheet(_))
    }

    pub fn hides_rows(&self) -> bool {
        matches!(self.content, Content::Rows { .. })
    }

    pub fn holds_menu(&self) -> bool {
        matches!(self.role, "menu" | "menuitem")
    }

    /// The cells of a sheet that show.
    pub fn range_in_view(&self) -> Option<super::Range> {
        if let Content::Sheet(range) = self.content { range } else { None }
    }

    /// For a message.
    pub fn words(&self) -> String {
        format!("the {} {}", self.role, quote(&self.name)).trim_end_matches(" \"\"").to_owned()
    }

    fn node(&self) -> Node {
        let data = &self.data;
        let value = data.value.as_deref().filter(|value| value.trim() != self.name);
        let value = if self.is_secret { value.map(|_| MASK) } else { value };
        let long_value = value.filter(|value| value.len() > LONGEST_VALUE);
        let is_cell = self.role == "cell" && (data.has(State::Focusable) || data.has(State::Expandable));
        // A list takes clicks and pasted items, however few it holds.
        let is_list = self.role == "list" && data.offers("Table");
        let is_control = is_cell || is_list || FIELDS.contains(&self.role) || OTHER_CONTROLS.contains(&self.role);
        let traits = [
            ("focused", data.has(State::Focused) && (is_control || self.role == "canvas" || self.is_sheet())),
            ("modal", data.has(State::Modal) || self.role == "menu"),
            ("readonly", self.role == "textbox" && !data.has(State::Editable)),
            ("collapsed", self.is_expanded() == Some(false) && self.role != "combobox"),
        ];
        Node {
            id: self.id,
            role: self.role.to_owned(),
            name: self.name.clone(),
            value: value.filter(|_| long_value.is_none()).map(Box::from),
            children: long_value.map(|value| Item::Text(value.to_owned())).into_iter().collect(),
            checked: match self.is_mixed() && is_control {
                true => tree::State::Qualified(Qualifier::Mixed),
                false => tree::State::Flag(self.is_checked() && self.is_expanded().is_none()),
            },
            disabled: tree::State::Flag(is_control && !data.is_enabled()),
            expanded: tree::State::Flag(self.is_expanded() == Some(true)),
            selected: tree::State::Flag(data.has(State::Selected)),
            required: tree::State::Flag(data.has(State::Required)),
            traits: traits.into_iter().filter(|(_, holds)| *holds).map(|(name, _)| name.to_owned()).collect(),
            note: match self.content {
                Content::TooLarge => Some("too much to read: use a screenshot"),
                Content::Unsaid => Some("its choice shows only while it is open"),
                _ => None,
            },
            details: self.level.map(|level| ("level".to_owned(), level.to_string())).into_iter().collect(),
            partial: self.partial().map(Box::new),
            barrier: self.is_blocked.then_some(Barrier::BehindModal),
            is_control,
            on_screen: true,
            ..Node::default()
        }
    }

    fn partial(&self) -> Option<Partial> {
        let (amount, reader) = match &self.content {
            Content::Rows { shown, total } => (format!("{shown} of {total} rows"), tree::Reader::AppTable),
            Content::Sheet(Some(range)) => (range.to_string(), tree::Reader::AppTable),
            Content::Sheet(None) => ("its name".to_owned(), tree::Reader::AppTable),
            Content::Empty if self.role == "canvas" || self.is_window() => (String::new(), tree::Reader::AppScreenshot),
            _ => return None,
        };
        Some(Partial { amount, reader: Some(reader) })
    }
}

/// Whether an object without children is likely to draw content of its own.
fn is_canvas(data: &Accessible) -> bool {
    let takes_input = data.has(State::Focusable) && matches!(data.role, Role::Panel | Role::Filler | Role::Unknown);
    (takes_input || matches!(data.role, Role::DrawingArea | Role::Canvas))
        && data.area.is_some_and(|area| area.width.min(area.height) >= SMALLEST_CANVAS)
}

/// Whether a field begins at its panel's corner, and is as high.
fn fills(field: &Accessible, panel: &Accessible) -> bool {
    field
        .area
        .zip(panel.area)
        .is_some_and(|(own, outer)| (own.x, own.y, own.height) == (outer.x, outer.y, outer.height))
}
