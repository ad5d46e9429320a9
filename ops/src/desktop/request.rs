//! What the client can ask of the desktop.

use std::num::NonZeroU8;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::input::Button;
use crate::input::keys::Key;
use crate::progress::Limit;
use crate::view;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DesktopRequest {
    ListApps,
    GetApp(Wanted),
    Launch { app: String, files: Vec<PathBuf> },
    State { app: Handle, options: view::Options },
    Screenshot { app: Handle, path: Option<PathBuf> },
    Table { app: Handle, target: Target, range: Option<String> },
    Act { app: Handle, target: Option<Target>, action: Action },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Wanted {
    Named(String),
    Window(u32),
}

/// One run of an application. It grants nothing: each request is judged by what the process is then.
#[derive(Debug, Serialize, Deserialize)]
pub struct Handle {
    pub id: String,
    pub process: u32,
    pub started: u64,
    /// The window that the script keeps to, with its dialogs.
    pub window: Option<u32>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Target {
    Index(usize),
    /// In pixels of the screenshot.
    Point([f64; 2]),
    Query(Query),
}

/// An element as its line describes it, which outlasts a session where an index does not.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Query {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nth: Option<usize>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Action {
    Click(Click),
    Drag(Target),
    Scroll {
        direction: Direction,
        distance: Distance,
    },
    PressKey {
        key: String,
        duration_ms: Option<f64>,
    },
    TypeText(Text),
    Paste(String),
    SetValue(Text),
    SelectText(Stretch),
    #[serde(rename = "performSecondaryAction")]
    Perform(String),
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Click {
    pub mouse_button: Button,
    pub click_count: Option<NonZeroU8>,
    /// A chord to hold meanwhile.
    pub key: Option<String>,
    pub duration_ms: Option<f64>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(untagged)]
pub enum Distance {
    Pages(f64),
    Pixels { pixels: f64 },
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Text {
    Plain(String),
    Stored { secret: String },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stretch {
    pub text: String,
    #[serde(default)]
    pub prefix: String,
    #[serde(default)]
    pub suffix: String,
    #[serde(default)]
    pub selection_type: Selection,
}

#[derive(Debug, Default, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Selection {
    #[default]
    Text,
    CursorBefore,
    CursorAfter,
}

impl DesktopRequest {
    pub fn is_action(&self) -> bool {
        matches!(self, Self::Act { .. } | Self::Launch { .. })
    }

    pub fn default_limit(&self) -> Limit {
        if matches!(self, Self::Launch { .. } | Self::Table { .. }) { Limit::NAVIGATION } else { Limit::ACTION }
    }

    /// What it puts into a field, if the script holds that.
    pub fn typed_text(&self) -> Option<&str> {
        let Self::Act { action, .. } = self else { return None };
        match action {
            Action::TypeText(Text::Plain(text)) | Action::SetValue(Text::Plain(text)) | Action::Paste(text) => {
                Some(text)
            }
            Action::PressKey { key, .. } if Key::types_character(key) => Some(key),
            _ => None,
        }
    }
}
