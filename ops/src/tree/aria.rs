//! What the options of `ariaSnapshot()` do to a tree, and the tree as JSON.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Item, Node, Qualifier, State};

/// Their names tell what they are for, even where their content says the same.
const ROLES_THAT_KEEP_NAMES: &str = "alertdialog banner columnheader complementary contentinfo dialog form grid group \
                                     main navigation radiogroup region rowheader search table treegrid";

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Extras {
    pub active: bool,
    /// Whether the cursor becomes a hand over it.
    pub pointer: bool,
    pub r#box: Option<Bounds>,
    #[serde(skip)]
    pub ref_number: Option<usize>,
    #[serde(skip)]
    pub base_uri: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Bounds {
    pub x: i64,
    pub y: i64,
    pub width: i64,
    pub height: i64,
}

/// Stands first among a frame's nodes, until [`lift_bases`] gives the address to the frame's owner.
pub fn base_of(address: Box<str>) -> Item {
    let extras = Extras { base_uri: Some(address), ..Extras::default() };
    Item::Node(Box::new(Node { extras: Some(Box::new(extras)), ..Node::default() }))
}

pub fn lift_bases(tree: &mut [Item]) {
    super::for_each_node(tree, &mut |owner| {
        if let Some(Item::Node(first)) = owner.children.first_mut()
            && let Some(address) = first.extras.as_mut().and_then(|extras| extras.base_uri.take())
        {
            owner.children.remove(0);
            owner.extras.get_or_insert_default().base_uri = Some(address);
        }
    });
}

/// Puts its content in the place of each nameless box that holds one element or nothing.
pub fn unwrap_boxes(tree: &mut Vec<Item>) {
    for item in std::mem::take(tree) {
        let Item::Node(mut node) = item else {
            tree.push(item);
            continue;
        };
        unwrap_boxes(&mut node.children);
        let is_pointed_at = node.extras.as_ref().is_some_and(|extras| extras.pointer);
        let is_bare = node.role == "generic" && node.name.is_empty() && !is_pointed_at;
        match node.children.as_slice() {
            [] if is_bare => {}
            [Item::Node(only)] if is_bare && only.id != 0 => tree.append(&mut node.children),
            _ => tree.push(Item::Node(node)),
        }
    }
}

/// Keeps `depth` levels below the top one. A node keeps a text that is all it holds, and a frame counts afresh.
pub fn limit_depth(tree: &mut [Item], depth: usize, left: usize) {
    for item in tree {
        let Item::Node(node) = item else { continue };
        match left.checked_sub(1) {
            _ if node.role == "iframe" => limit_depth(&mut node.children, depth, depth),
            Some(left) => limit_depth(&mut node.children, depth, left),
            None if matches!(node.children.as_slice(), [Item::Text(_)]) => {}
            None => node.children.clear(),
        }
    }
}

/// Takes away each name that only repeats the names and texts just below it.
pub fn drop_repeated_names(tree: &mut [Item]) {
    super::for_each_node(tree, &mut |node| {
        let is_dispensable = !ROLES_THAT_KEEP_NAMES.split(' ').any(|role| role == node.role);
        if is_dispensable && !node.name.is_empty() && says(&node.children, &node.name).is_some_and(str::is_empty) {
            node.name.clear();
        }
    });
}

/// What is left of `words` once the items have said their part of it.
fn says<'a>(items: &[Item], words: &'a str) -> Option<&'a str> {
    items.iter().try_fold(words, |words, item| match item {
        Item::Node(node) if node.name.is_empty() => None,
        Item::Node(node) => words.strip_prefix(&node.name).map(str::trim_start),
        Item::Text(text) => words.strip_prefix(text).map(str::trim_start),
    })
}

pub fn render_json(tree: &[Item]) -> Value {
    let top = |item: &Item| match item {
        Item::Text(text) => json!({ "role": "text", "text": text }),
        Item::Node(node) => json_of(node),
    };
    tree.iter().map(top).collect()
}

fn json_of(node: &Node) -> Value {
    let extras = node.extras.as_deref().cloned().unwrap_or_default();
    let child = |item: &Item| match item {
        Item::Text(text) => json!(text),
        Item::Node(node) => json_of(node),
    };
    let content = match (node.note, node.children.as_slice()) {
        (Some(note), _) => ("text", json!(format!("({note})"))),
        (_, [Item::Text(text)]) => ("text", json!(text)),
        (_, []) => ("text", Value::Null),
        (_, children) => ("children", children.iter().map(child).collect()),
    };
    let fields = [
        ("role", json!(node.role)),
        ("name", json!(Some(&node.name).filter(|name| !name.is_empty()))),
        ("checked", json_of_state(node.checked)),
        ("disabled", json_of_state(node.disabled)),
        ("expanded", json_of_state(node.expanded)),
        ("active", json!(extras.active)),
        ("invalid", json_of_state(node.invalid)),
        ("level", json!(node.level)),
        ("pressed", json_of_state(node.pressed)),
        ("required", json_of_state(node.required)),
        ("selected", json_of_state(node.selected)),
        ("ref", json!(extras.ref_number.map(|number| format!("e{number}")))),
        ("cursor", json!(extras.pointer.then_some("pointer"))),
        ("box", json!(extras.r#box)),
        ("url", json!(node.url)),
        ("placeholder", json!(node.placeholder)),
        ("baseURI", json!(extras.base_uri)),
        content,
    ];
    let stated = fields.into_iter().filter(|(_, value)| !value.is_null() && *value != false);
    stated.map(|(name, value)| (name.to_owned(), value)).collect::<Map<_, _>>().into()
}

fn json_of_state(state: State) -> Value {
    match state {
        State::Flag(flag) => json!(flag),
        State::Qualified(Qualifier::Mixed) => json!("mixed"),
        State::Qualified(Qualifier::Grammar) => json!("grammar"),
        State::Qualified(Qualifier::Spelling) => json!("spelling"),
    }
}
