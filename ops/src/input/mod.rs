//! Keys, buttons and points: the words in which pages and desktop applications are given input.

pub mod keys;
mod keysyms;
pub mod mac_editing;

use serde::{Deserialize, Serialize};

use self::keys::Key;
use crate::cdp::input;

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left = 1,
    Right = 2,
    Middle = 4,
    Back = 8,
    Forward = 16,
}

/// What is held down in a tab, and where its pointer is.
#[derive(Debug, Default)]
pub struct Held {
    pub keys: Vec<Key>,
    pub buttons: Vec<Button>,
    pub pointer: Point,
    pub is_dragging: bool,
    /// Whether the clipboard's keys are kept from the system's clipboard.
    pub spares_clipboard: bool,
}

impl Held {
    pub fn new(spares_clipboard: bool) -> Self {
        Self { spares_clipboard, ..Self::default() }
    }

    pub fn modifiers(&self) -> i64 {
        self.keys.iter().fold(0, |bits, key| bits | key.modifier_bit())
    }
}

impl From<Button> for input::MouseButton {
    fn from(button: Button) -> Self {
        match button {
            Button::Left => Self::Left,
            Button::Right => Self::Right,
            Button::Middle => Self::Middle,
            Button::Back => Self::Back,
            Button::Forward => Self::Forward,
        }
    }
}
