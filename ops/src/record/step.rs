//! One thing that a person or a script did.

use std::fmt;
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::Value;

use super::desktop::AppStep;
use crate::journal::operation::{Choice, Click, Position};
use crate::locator::Locator;
use crate::text::quote;

/// In place of the tab of a step on the desktop. Tabs count from 1.
pub const NO_TAB: u32 = 0;

type Method = &'static str;

#[derive(Debug)]
pub struct Step {
    pub tab: u32,
    pub cell: Option<u32>,
    /// When its input began and ended.
    pub began: SystemTime,
    pub ended: SystemTime,
    /// What the tab showed before it.
    pub address: String,
    /// The origin of the document that it was done in.
    pub site: Option<String>,
    /// `None` for the page as a whole.
    pub target: Option<Locator>,
    /// The same for all the steps on one element.
    pub element: Option<String>,
    /// What the page calls the element, which names its input or secret.
    pub label: String,
    /// What the element is apart from its wording.
    pub marks: Vec<String>,
    pub action: Action,
    pub effects: Effects,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Click(Click),
    Check(bool),
    Fill(Typed),
    /// Key by key.
    Type(Typed),
    Press(String),
    Select(Vec<Choice>),
    Drag(Drag),
    /// A file's path is `None` where it is not known.
    #[serde(skip)]
    Upload(Vec<Option<String>>),
    #[serde(skip)]
    Goto(String),
    #[serde(skip)]
    Hover,
    /// A method that takes nothing, such as `reload`.
    #[serde(skip)]
    Call(Method),
    /// The code of a call on the page that holds a key down, lets go of it, or turns the wheel.
    #[serde(skip)]
    Hold(String),
    /// The code of a call on the page, such as `route(…)`.
    #[serde(skip)]
    Setting(String),
    #[serde(skip)]
    Look(Look),
    #[serde(skip)]
    Desktop(AppStep),
    /// What cannot be done again, and why. A replay must not go on without it.
    #[serde(skip)]
    Stop(String),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Drag {
    pub to: Locator,
    pub source_position: Option<Position>,
    pub target_position: Option<Position>,
}

/// What a session checked or read. [`crate::journal::note::Note`] explains the fields.
#[derive(Debug)]
pub enum Look {
    Expect { matcher: Value, timeout: Option<f64> },
    WaitFor { state: String, timeout: Option<f64> },
    Read { method: String, argument: Option<String> },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Typed {
    Text(String),
    /// Its value was never told.
    Secret,
    /// It is no secret, but only part of it is known.
    Unknown,
    /// By the name that it has already.
    #[serde(skip)]
    Stored(String),
}

/// What a step set off, which a replay must be ready for before it takes the step.
#[derive(Debug, Default)]
pub struct Effects {
    pub dialogs: Vec<Answer>,
    pub popups: Vec<u32>,
    /// What was chosen in the file chooser that it opened.
    pub files: Option<Vec<Option<String>>>,
}

#[derive(Debug)]
pub enum Answer {
    Accept,
    Dismiss,
    /// To a prompt. `text` is `None` where it may be a secret.
    Reply {
        question: String,
        text: Option<String>,
    },
}

impl Action {
    pub fn is_look(&self) -> bool {
        matches!(self, Self::Look(_))
    }

    /// Whether the page may answer it.
    pub fn is_input(&self) -> bool {
        !matches!(self, Self::Look(_) | Self::Setting(_))
    }

    pub fn is_navigation(&self) -> bool {
        matches!(self, Self::Goto(_) | Self::Call("reload" | "goBack" | "goForward"))
    }

    /// Whether it may tell the page to carry something out.
    pub fn may_commit(&self) -> bool {
        matches!(self, Self::Click(_) | Self::Press(_) | Self::Check(_) | Self::Select(_) | Self::Drag(_))
            || matches!(self, Self::Upload(_) | Self::Call("tap" | "blur"))
    }

    pub fn may_submit(&self) -> bool {
        matches!(self, Self::Click(_) | Self::Call("tap")) || matches!(self, Self::Press(key) if key == "Enter")
    }
}

impl Step {
    pub fn on_page(tab: u32, time: SystemTime, action: Action) -> Self {
        let (cell, address, site, target, element, label, marks, effects) = Default::default();
        Self { tab, cell, began: time, ended: time, address, site, target, element, label, marks, action, effects }
    }

    pub fn typed(&self) -> Option<&Typed> {
        if let Action::Fill(typed) | Action::Type(typed) = &self.action { Some(typed) } else { None }
    }

    /// What it gives the page that a replay will give differently.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let typed = if let Some(Typed::Text(text)) = self.typed() { Some(text.as_str()) } else { None };
        let replies = self.effects.dialogs.iter().filter_map(|answer| match answer {
            Answer::Reply { text, .. } => text.as_deref(),
            Answer::Accept | Answer::Dismiss => None,
        });
        typed.into_iter().chain(replies)
    }

    pub fn uploads(&self) -> bool {
        matches!(self.action, Action::Upload(_)) || self.effects.files.is_some()
    }

    pub fn is_on_element_of(&self, other: &Self) -> bool {
        self.element.is_some() && self.element == other.element && self.tab == other.tab
    }

    /// Whether the step just before this one need not be replayed.
    pub fn supersedes(&self, last: &Self) -> bool {
        let Effects { dialogs, popups, files } = &last.effects;
        if !dialogs.is_empty() || !popups.is_empty() || files.is_some() {
            return false;
        }
        let is_same = self.is_on_element_of(last);
        match (&last.action, &self.action) {
            (Action::Click(first), Action::Click(next)) => is_same && next.count.checked_sub(1) == Some(first.count),
            (Action::Click(click), Action::Fill(_) | Action::Type(_)) => is_same && click.count != 2,
            (Action::Fill(_), Action::Fill(_)) | (Action::Select(_), Action::Select(_)) => is_same,
            (Action::Press(key), Action::Fill(_)) => key == "Tab" && last.element.is_some() && self.tab == last.tab,
            _ => false,
        }
    }
}

impl fmt::Display for Look {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expect { matcher, .. } => {
                write!(formatter, "the check {}", quote(matcher["name"].as_str().unwrap_or_default()))
            }
            Self::WaitFor { .. } => formatter.write_str("a wait for an element"),
            Self::Read { method, .. } => write!(formatter, "the read {}", quote(method)),
        }
    }
}
