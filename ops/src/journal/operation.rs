//! What an action did, as its line says it. This is the format of the file, which outlasts that of requests.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use crate::base::located::Position;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[rustfmt::skip]
pub enum Operation {
    OpenTab,
    /// Claims, closes or gives back tabs.
    ManageTabs,
    Goto { url: String },
    Reload,
    GoBack,
    GoForward,
    Click(Click),
    Hover,
    Tap,
    Check { checked: bool },
    Focus,
    Blur,
    SelectText,
    Fill(Text),
    Type(Text),
    Press { key: String },
    Select { choices: Vec<Choice> },
    Upload { paths: Vec<PathBuf> },
    AnswerDialog { accept: bool, text: Option<String> },
    /// Any other input, such as a drag or a key that is held. `text` is for a person to read.
    Input { text: Option<String> },
    Evaluate { code: String, arguments: Option<Value> },
    PageTool { name: String, input: String },
    Fetch { method: String, url: String },
    File { path: PathBuf, dest: Option<PathBuf> },
    Grant { names: Vec<String>, origin: Option<String> },
    /// With the arguments that the script gave.
    Desktop { arguments: Value },
    #[default]
    Other,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Text {
    Text(String),
    /// The name of a stored one.
    Secret(String),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Click {
    pub button: Option<String>,
    pub count: u8,
    pub modifiers: Vec<String>,
    pub position: Option<Position>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Choice {
    Label(String),
    Value(String),
    ValueOrLabel(String),
    Index(u32),
}

impl Operation {
    pub fn on_file(path: impl Into<PathBuf>) -> Self {
        Self::File { path: path.into(), dest: None }
    }

    pub fn types_secret(&self) -> bool {
        matches!(self, Self::Fill(Text::Secret(_)) | Self::Type(Text::Secret(_)))
    }

    pub fn input(text: impl AsRef<str>) -> Self {
        Self::Input { text: Some(super::bounded(text.as_ref())) }
    }
}
