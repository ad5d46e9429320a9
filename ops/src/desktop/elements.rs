//! From what xa11y read to elements with lasting ids, and to the tree that `view` renders.

use std::collections::{HashMap, HashSet};
use std::iter;
use std::sync::LazyLock;

use regex::Regex;
use xa11y::{ElementData, Role, Toggled};

use super::layout::{is_label_of, sort_for_reading};
use super::reader::{Branch, object_of, toolkit_role};
use super::request::Query;
use crate::text::quote;
use crate::tree::{Item, Node, Qualifier, State};

const MASK: &str = "••••••";
/// A longer value is given as text under its field, which can be read on from any place.
const LONGEST_VALUE: usize = 600;
pub const PASSWORD: &str = "password text";
/// The roles of what a list, a table or a menu holds.
pub const ITEMS: [&str; 5] = ["cell", "row", "listitem", "treeitem", "menuitem"];
/// Those that often have a label beside them, and no name.
const FIELDS: [&str; 4] = ["textbox", "combobox", "slider", "spinbutton"];

pub struct Element {
    pub id: u32,
    pub data: ElementData,
    pub role: &'static str,
    pub name: String,
    pub is_secret: bool,
    /// Its place in the list.
    parent: Option<usize>,
    is_cut: bool,
}

/// In reading order.
pub struct Elements(pub Vec<Element>);

/// What is known of every element of an application that has been seen. No id is ever given to a second one.
#[derive(Default)]
pub struct Memory {
    ids: HashMap<String, u32>,
    known: Vec<Known>,
    /// The tree as it was last shown, for each window that a script keeps to.
    pub baselines: HashMap<Option<u32>, Vec<Item>>,
}

#[derive(Default)]
struct Known {
    path: String,
    parent: Option<u32>,
    /// "Show password" changes a field's role, and must not change this.
    is_secret: bool,
    query: Option<Query>,
}

impl Memory {
    pub fn learn(&mut self, windows: Vec<Branch>) -> Elements {
        let mut pending: Vec<_> = windows.into_iter().rev().map(|window| (window, None)).collect();
        let (mut elements, mut seen) = (Vec::<Element>::new(), HashSet::new());
        while let Some((Branch { data, mut children, is_cut }, parent)) = pending.pop() {
            let mut element = Element::new(data, parent, is_cut, &elements);
            element.id = self.id_of(&element);
            // GTK lists a combo box's menu under it and again as a window.
            if !seen.insert(element.id) {
                continue;
            }
            let known = &mut self.known[element.id as usize];
            known.parent = parent.map(|place| elements[place].id);
            known.is_secret |= element.is_secret;
            sort_for_reading(&element.data, &mut children);
            pending.extend(children.into_iter().rev().map(|child| (child, Some(elements.len()))));
            elements.push(Element { is_secret: known.is_secret, ..element });
        }
        Elements(elements)
    }

    /// Notes how each element of a whole tree could be found in another session.
    pub fn describe(&mut self, elements: &Elements) {
        let mut alike: HashMap<_, Vec<u32>> = HashMap::new();
        elements.0.iter().for_each(|it| alike.entry((it.role, &it.name)).or_default().push(it.id));
        for ((role, name), ids) in alike {
            for (nth, id) in ids.iter().enumerate() {
                let query =
                    Query { role: Some(role.into()), name: Some(name.clone()), nth: (ids.len() > 1).then_some(nth) };
                self.known[*id as usize].query = Some(query);
            }
        }
    }

    pub fn query_for(&self, id: u32) -> Option<&Query> {
        self.known.get(id as usize)?.query.as_ref()
    }

    /// The paths of the elements that this one was last seen under.
    pub fn way_to(&self, id: u32) -> HashSet<String> {
        let parent_of = |id: u32| self.known.get(id as usize)?.parent;
        let ancestors = iter::successors(parent_of(id), |above| parent_of(*above)).take(self.known.len());
        ancestors.map(|id| self.known[id as usize].path.clone()).collect()
    }

    fn id_of(&mut self, Element { data, role, name, .. }: &Element) -> u32 {
        let object = object_of(data);
        // Lists use one object for whichever item is in that place.
        let is_item = ITEMS.contains(role);
        let text = if is_item { [name.as_str(), data.value.as_deref().unwrap_or_default()] } else { [""; 2] };
        *self.ids.entry(format!("{} {} {role} {text:?}", object.owner, object.path)).or_insert_with(|| {
            self.known.push(Known { path: object.path.to_owned(), ..Known::default() });
            self.known.len() as u32 - 1
        })
    }
}

impl Elements {
    /// The nearest first, and its window last.
    pub fn ancestors<'a>(&'a self, element: &Element) -> impl Iterator<Item = &'a Element> + use<'a> {
        iter::successors(element.parent, |place| self.0[*place].parent).map(|place| &self.0[place])
    }

    pub fn window_of<'a>(&'a self, element: &'a Element) -> &'a Element {
        self.ancestors(element).last().unwrap_or(element)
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
    fn new(mut data: ElementData, parent: Option<usize>, is_cut: bool, earlier: &[Self]) -> Self {
        let mut name = own_name(&data);
        let mut role = role_of(&data, &name);
        // Qt's frames claim to be windows, and GTK 4 wraps a menu's button in its double.
        let is_double = |above: &Self| role == "button" && (above.role, &above.name) == (role, &name);
        if parent.is_some_and(|place| (role == "window" && name.is_empty()) || is_double(&earlier[place])) {
            (role, name) = ("generic", String::new());
        }
        // Qt says this of the current tab, wherever the focus is.
        if role == "tab" && data.states.focused {
            (data.states.focused, data.states.selected) = (false, true);
        }
        let before = FIELDS.contains(&role).then(|| earlier.iter().rfind(|it| it.role != "generic")).flatten();
        let label = before.filter(|it| it.role == "text" && is_label_of(&it.data, &data)).map(|it| it.name.as_str());
        let is_secret = is_secret(&data, &name) || label.is_some_and(|label| is_secret(&data, label));
        let name = if name.is_empty() { label.unwrap_or_default().to_owned() } else { name };
        Self { id: 0, data, role, name, is_secret, parent, is_cut }
    }

    pub fn matches(&self, query: &Query) -> bool {
        query.role.as_ref().is_none_or(|role| role == self.role)
            && query.name.as_ref().is_none_or(|it| *it == self.name)
    }

    pub fn is_checked(&self) -> bool {
        self.data.states.checked == Some(Toggled::On)
    }

    pub fn is_window(&self) -> bool {
        self.parent.is_none()
    }

    /// For a message.
    pub fn words(&self) -> String {
        format!("the {} {}", self.role, quote(&self.name)).trim_end_matches(" \"\"").to_owned()
    }

    fn node(&self) -> Node {
        let (data, states) = (&self.data, &self.data.states);
        let value = data.value.as_deref().filter(|value| value.trim() != self.name);
        let value = if self.is_secret { value.map(|_| MASK) } else { value };
        let long_value = value.filter(|value| value.len() > LONGEST_VALUE);
        let is_control = CONTROLS.contains(&self.role) || (self.role == "cell" && states.focusable);
        let is_readonly = self.role == "textbox" && !states.editable;
        let traits = [("focused", states.focused && is_control), ("modal", states.modal), ("readonly", is_readonly)];
        Node {
            id: self.id,
            role: self.role.to_owned(),
            name: self.name.clone(),
            value: value.filter(|_| long_value.is_none()).map(Box::from),
            children: long_value.map(|value| Item::Text(value.to_owned())).into_iter().collect(),
            checked: match states.checked {
                Some(Toggled::Mixed) => State::Qualified(Qualifier::Mixed),
                _ => State::Flag(self.is_checked()),
            },
            disabled: State::Flag(is_control && !states.enabled),
            expanded: State::Flag(states.expanded == Some(true)),
            selected: State::Flag(states.selected),
            required: State::Flag(states.required),
            traits: traits.into_iter().filter(|(_, holds)| *holds).map(|(name, _)| name.to_owned()).collect(),
            note: self.is_cut.then_some("too much to read: use a screenshot"),
            is_control,
            on_screen: true,
            ..Node::default()
        }
    }
}

const CONTROLS: [&str; 14] = [
    "button",
    "checkbox",
    "columnheader",
    "combobox",
    "link",
    "listitem",
    "menuitem",
    "radio",
    "slider",
    "spinbutton",
    "switch",
    "tab",
    "textbox",
    "treeitem",
];

fn own_name(data: &ElementData) -> String {
    /// GTK 4 gives a widget that has no name that of its class.
    static CLASS: LazyLock<Regex> = LazyLock::new(|| Regex::new("^(Gtk|Adw)[A-Z][A-Za-z]+$").expect("a valid pattern"));
    let is_content = matches!(data.role, Role::StaticText | Role::TableCell | Role::ListItem | Role::TreeItem);
    let mut names = [&data.name, &data.description].into_iter().flatten().map(|name| name.trim());
    // GTK 3 describes a slider by its value.
    let is_value = |name: &str| data.role == Role::Slider && name.parse::<f64>().is_ok();
    names.find(|name| is_content || !(CLASS.is_match(name) || is_value(name))).unwrap_or_default().to_owned()
}

/// ARIA's names, as on a page.
fn role_of(data: &ElementData, name: &str) -> &'static str {
    match (data.role, toolkit_role(data)) {
        (_, "check menu item" | "radio menu item") | (Role::MenuItem, _) => "menuitem",
        (_, "column header" | "table column header") => "columnheader",
        (_, "tree") => "tree",
        (Role::TextField | Role::TextArea, _) => "textbox",
        (Role::CheckBox, _) => "checkbox",
        (Role::RadioButton, _) => "radio",
        (Role::StaticText, _) => "text",
        (Role::ComboBox, _) => "combobox",
        (Role::ListItem, _) => "listitem",
        (Role::MenuBar, _) => "menubar",
        (Role::TabGroup, _) => "tablist",
        (Role::TableRow, _) => "row",
        (Role::TableCell, _) => "cell",
        (Role::ProgressBar, _) => "progressbar",
        (Role::TreeItem, _) => "treeitem",
        (Role::SpinButton, _) => "spinbutton",
        (Role::ScrollBar, _) => "scrollbar",
        (Role::WebArea, _) => "document",
        (Role::Group, _) if data.name.is_some() && !name.is_empty() => "group",
        (Role::Group | Role::SplitGroup | Role::ScrollThumb | Role::Unknown, _) => "generic",
        (role, _) => role.to_snake_case(),
    }
}

fn is_secret(data: &ElementData, label: &str) -> bool {
    static WORDING: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"pass(word|code|phrase)|\b(pin|t?otp|cv[vc]2?)\b|card ?number|(time|verification|security) code";
        let keys = r"(api|access|secret|private) ?(key|token):?$|\b(secret|token):?$|\b(iban|ssn)\b";
        Regex::new(&format!("(?i-u){words}|{keys}")).expect("a valid pattern")
    });
    toolkit_role(data) == PASSWORD || (data.role == Role::TextField && WORDING.is_match(label))
}
