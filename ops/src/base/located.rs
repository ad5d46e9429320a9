//! An element as a recording keeps it. `js/page/record/located.js` describes one.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Located {
    /// The code of a locator that found only this element. The script's own is kept instead, if that lasts.
    pub locator: Option<String>,
    /// The locators of the elements that hold its frame, the outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<String>,
    /// What a person would call it.
    pub label: Option<String>,
    /// What it is apart from its wording, such as `name=title`.
    pub marks: Vec<String>,
    pub position: Option<Position>,
    /// What input by coordinates did there.
    pub pointer: Option<Pointer>,
    /// How long its action had waited for it, in milliseconds.
    pub ms: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Pointer {
    Click { button: String, count: u8, modifiers: Vec<String> },
    Down,
    Up,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Position {
    pub x: f64,
    pub y: f64,
}
