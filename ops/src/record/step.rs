//! One thing that a person or a script did.

use serde::Deserialize;

use super::desktop::AppStep;
use crate::journal::operation::{Choice, Click};
use crate::locator::Locator;

/// In place of the tab of a step on the desktop. Tabs count from 1.
pub const NO_TAB: u32 = 0;

#[derive(Debug)]
pub struct Step {
    pub tab: u32,
    /// The origin of the document that it was done in.
    pub site: Option<String>,
    /// `None` for the page as a whole.
    pub target: Option<Locator>,
    /// The same for all the steps on one element.
    pub element: Option<String>,
    /// What the page calls the element, which names its input or secret.
    pub label: String,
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
    Drag(Locator),
    /// A file's path is `None` where it is not known.
    #[serde(skip)]
    Upload(Vec<Option<String>>),
    #[serde(skip)]
    Goto(String),
    #[serde(skip)]
    Hover,
    /// A method that takes nothing, such as `reload`.
    #[serde(skip)]
    Call(String),
    #[serde(skip)]
    Desktop(AppStep),
    /// What cannot be done again, and why. A replay must not go on without it.
    #[serde(skip)]
    Stop(String),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Typed {
    Text(String),
    /// Its value was never told.
    Secret,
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

impl Step {
    pub fn on_page(tab: u32, action: Action) -> Self {
        let effects = Effects::default();
        Self { tab, site: None, target: None, element: None, label: String::new(), action, effects }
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
            (Action::Click(click), Action::Fill(_) | Action::Type(_)) => is_same && click.count == 1,
            (Action::Fill(_), Action::Fill(_)) | (Action::Select(_), Action::Select(_)) => is_same,
            (Action::Press(key), Action::Fill(_)) => key == "Tab" && last.element.is_some() && self.tab == last.tab,
            _ => false,
        }
    }
}
