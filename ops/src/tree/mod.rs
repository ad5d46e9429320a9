//! A page's accessibility tree, as the page engine sends it, and its renderings.

pub mod aria;
mod yaml;

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};

pub use yaml::render_yaml;

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Text(String),
    Node(Box<Node>),
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    pub role: String,
    pub name: String,
    pub checked: State,
    pub disabled: State,
    pub expanded: State,
    pub invalid: State,
    pub level: Option<u64>,
    pub pressed: State,
    pub required: State,
    pub selected: State,
    pub url: Option<Box<str>>,
    pub placeholder: Option<Box<str>>,
    /// The page engine's id for a frame's owner, whose children are in another document.
    pub frame: Option<u32>,
    /// Of a frame's owner that names a web page.
    pub loading: Option<Loading>,
    pub children: Vec<Item>,
    /// Why a frame's content is missing.
    #[serde(skip)]
    pub note: Option<&'static str>,
    /// What the options of `ariaSnapshot()` add.
    pub extras: Option<Box<aria::Extras>>,

    // The rest are in the agent's view alone. `js/page/protocol.d.ts` describes them.
    pub id: u32,
    /// What the id belongs to, such as a document.
    #[serde(skip)]
    pub source: u64,
    pub row_span: u16,
    pub gap: u16,
    pub is_control: bool,
    pub on_screen: bool,
    pub unread: u32,
    pub traits: Vec<String>,
    pub value: Option<Box<str>>,
    pub hint: Option<Box<str>>,
    pub tag: String,
    pub details: BTreeMap<String, String>,
    pub barrier: Option<Barrier>,
    pub partial: Option<Box<Partial>>,
}

/// What keeps a person, or a locator by role, from an element and the text in it.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
pub enum Barrier {
    AriaHidden,
    BehindModal,
    Clipped,
    Covered,
    FacingAway,
    Inert,
    OnHover,
    Transparent,
}

impl Barrier {
    pub fn word(self) -> &'static str {
        match self {
            Self::AriaHidden => "aria-hidden",
            Self::BehindModal => "behind-modal",
            Self::Clipped => "clipped",
            Self::Covered => "covered",
            Self::FacingAway => "facing-away",
            Self::Inert => "inert",
            Self::OnHover => "on-hover",
            Self::Transparent => "transparent",
        }
    }

    /// Whether it is the element's own state. The others come and go with a pop-up or the pointer.
    pub fn is_own(self) -> bool {
        matches!(self, Self::Clipped | Self::FacingAway | Self::Inert | Self::Transparent)
    }
}

/// Of an element whose content is not all in the page, such as a virtual list.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Partial {
    /// Such as "19 of 2000 rows".
    pub amount: String,
    pub reader: Option<Reader>,
}

impl Partial {
    /// What is missing, and the call that gives it. `target` is code for the element.
    pub fn note(&self, target: &str) -> String {
        let amount = &self.amount;
        match self.reader {
            None => format!("only {amount} drawn"),
            Some(Reader::Table) => format!("only {amount} drawn. For all: tab.content.table({target})"),
            Some(Reader::Text) => format!("only {amount} drawn. For all: tab.content.text({target})"),
            Some(Reader::Screenshot) => format!("{amount} drawn on a canvas. To see it: tab.screenshot()"),
            Some(Reader::AppTable) => format!("only {amount} shown. For more: app.getTable({target})"),
            Some(Reader::AppScreenshot) => "its content is not in the tree. To see it: app.getScreenshot()".to_owned(),
        }
    }
}

/// What gives the rest.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Reader {
    Table,
    Text,
    Screenshot,
    AppTable,
    AppScreenshot,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Loading {
    Eager,
    Lazy,
}

/// Visits each node before its children.
pub fn for_each_node(tree: &mut [Item], visit: &mut impl FnMut(&mut Node)) {
    for item in tree {
        if let Item::Node(node) = item {
            visit(node);
            for_each_node(&mut node.children, visit);
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(untagged)]
pub enum State {
    Flag(bool),
    Qualified(Qualifier),
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Qualifier {
    Mixed,
    Grammar,
    Spelling,
}

impl Default for State {
    fn default() -> Self {
        Self::Flag(false)
    }
}

// `untagged` would copy each subtree once for every level above it.
impl<'de> Deserialize<'de> for Item {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ItemVisitor)
    }
}

struct ItemVisitor;

impl<'de> Visitor<'de> for ItemVisitor {
    type Value = Item;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a text or a tree node")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Item, E> {
        Ok(Item::Text(text.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Item, A::Error> {
        Box::deserialize(de::value::MapAccessDeserializer::new(map)).map(Item::Node)
    }
}
