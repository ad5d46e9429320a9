//! What a session tells of itself, to its journal and to whoever listens.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Layer};
use crate::notice::Notice;
use crate::policy::Consent;

/// One thing that happened in a session, with secrets redacted from its texts. Each line of a journal reads as one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
    /// When, in RFC 3339.
    pub time: String,
    /// The number of the cell that had last begun, counted from 1.
    #[serde(default)]
    pub cell: u32,
}

/// What an [`Event`] is about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "hosts match on the fields, and most events are actions")]
pub enum EventKind {
    /// The first line of a journal. Listeners do not hear it.
    #[serde(rename = "session")]
    SessionStarted {
        /// The version that wrote it.
        tabshell: String,
        /// The working folder.
        folder: String,
    },
    /// A cell's turn has come.
    CellStarted {
        /// What its author called it.
        title: Option<String>,
        /// The file that its code came from.
        file: Option<String>,
        /// Its code, in which text to be typed is masked until it is known to be no secret.
        code: String,
    },
    /// A script printed.
    Output {
        /// How.
        stream: Stream,
        /// Writes that follow each other closely come as one. Past 64 KiB, the text of one write is cut.
        text: String,
    },
    /// A script emitted a picture.
    Image {
        /// `png`, `jpeg`, `webp` or `gif`.
        format: String,
        /// The encoded picture.
        base64: String,
    },
    /// An action has ended.
    #[non_exhaustive]
    Action {
        /// The method, such as `locator.click`.
        call: String,
        /// The tab's id.
        tab: Option<String>,
        /// What the tab showed.
        url: Option<String>,
        /// What the frame showed, if the action was in an inner one.
        frame_url: Option<String>,
        /// The locator, as the script wrote or described it.
        target: Option<Value>,
        /// The steps of that locator.
        steps: Option<Value>,
        /// For a target that is a ref or a handle, a locator that found only its element.
        locator: Option<String>,
        /// What it did: a `kind`, and the arguments of that kind.
        request: Option<Value>,
        /// Whether the text that it typed is hidden.
        #[serde(default)]
        masked: bool,
        /// How far it got.
        outcome: Conclusion,
        /// Why it failed.
        error: Option<ErrorSummary>,
        /// What the tab showed afterwards, if that differs.
        url_after: Option<String>,
        /// How long it took, in milliseconds.
        ms: f64,
    },
    /// What a recording needs to know beside the actions. It is only in a journal's file: listeners do not hear it.
    Note {
        /// The tab's id.
        tab: String,
        /// A `kind`, and the fields of that kind.
        note: Value,
        /// How long before this line it happened, in milliseconds.
        ms: f64,
    },
    /// A question was put to the approver. A session has one open at a time.
    Asked {
        /// Its words.
        question: String,
        /// The answers on offer.
        choices: Vec<Consent>,
    },
    /// The open question has ended.
    Answered {
        /// Its words.
        question: String,
        /// `None` if it was withdrawn, or could not be put.
        consent: Option<Consent>,
    },
    /// A rule or a person decided something.
    Decision {
        /// `refused`, `approved`, or `noted` for what the policy held back from a page.
        answer: String,
        /// What was decided, and by which rule.
        reason: String,
    },
    /// A notice, as it goes into a result.
    Notice(Notice),
    /// A cell has ended.
    #[serde(rename = "cell")]
    CellEnded {
        /// What its author called it.
        title: Option<String>,
        /// The file that its code came from.
        file: Option<String>,
        /// Its code, rid of every secret that it was seen to type.
        code: String,
        /// Done or failed.
        outcome: Conclusion,
        /// The start of its output.
        output: Option<String>,
        /// Why it failed.
        error: Option<ErrorSummary>,
        /// How long it ran, in milliseconds.
        ms: f64,
    },
    /// The script has named its task. Listeners do not hear it.
    Named {
        /// What it gave `browser.nameSession`.
        name: String,
    },
    /// What a tab showed. Listeners hear only that of a failure.
    Picture(Picture),
    /// A page's request has ended, in a session that is traced. Listeners do not hear it.
    #[non_exhaustive]
    Request {
        /// The tab's id.
        tab: String,
        /// Such as `GET`.
        method: String,
        /// Where it went.
        url: String,
        /// Such as `document` or `fetch`.
        resource_type: String,
        /// The response's.
        status: Option<u16>,
        /// The browser's word for why it failed.
        failure: Option<String>,
        /// How long it took, in milliseconds.
        ms: f64,
    },
    /// A page has logged or thrown something, in a session that is traced. Listeners do not hear it.
    #[non_exhaustive]
    Log {
        /// The tab's id.
        tab: String,
        /// The console's method, or `uncaught`.
        level: String,
        /// Its text.
        message: String,
    },
    /// Events were lost here, because they came faster than they were taken, or their lines are damaged.
    Gap {
        /// How many.
        entries: usize,
    },
}

/// What a tab showed, with its secret fields and refused frames blank.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Picture {
    /// The tab's id.
    pub tab: String,
    /// Why it was taken.
    pub moment: Moment,
    /// The tab's address, unless its site is refused.
    pub url: Option<String>,
    /// The viewport's width and height, in CSS pixels.
    pub viewport: Option<[f64; 2]>,
    /// The left, top, width and height of the action's element in that viewport.
    pub target: Option<[f64; 4]>,
    /// Why there is no picture, in words.
    pub blank: Option<String>,
    /// The page as text, after a failure.
    pub snapshot: Option<String>,
    /// The same for equal pictures.
    pub hash: Option<String>,
    /// In base64. A journal leaves it out if it has just had it under that `hash`.
    pub jpeg: Option<String>,
}

/// When a [`Picture`] was taken.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Moment {
    /// Just before the action that comes next in the journal.
    Before,
    /// After the tab's last action.
    #[default]
    After,
    /// As a cell failed.
    Failure,
}

/// How a script printed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    /// By `console.log`, `nodeRepl.write` and the like.
    Text,
    /// By `console.warn` or `console.error`.
    Diagnostic,
    /// As the last value of a cell that printed nothing else.
    Value,
}

/// How a cell or an action ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Conclusion {
    /// It succeeded.
    Done,
    /// It failed, and the page received nothing.
    NotSent,
    /// It failed, and the page may have acted.
    Unknown,
    /// It failed in any other way.
    Failed,
    /// Its cell was stopped first.
    Cancelled,
}

/// What an event keeps of an [`Error`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ErrorSummary {
    /// The part of the system that broke.
    pub layer: Layer,
    /// The stable name of the cause.
    pub code: String,
    /// What was seen.
    pub message: String,
}

impl From<&Error> for ErrorSummary {
    fn from(error: &Error) -> Self {
        Self { layer: error.layer, code: error.code.to_string(), message: error.message.clone() }
    }
}

impl Event {
    pub(super) fn gap_before(&self, entries: usize) -> Self {
        Self { kind: EventKind::Gap { entries }, time: self.time.clone(), cell: self.cell }
    }
}

impl EventKind {
    /// The others are only for listeners.
    pub(super) fn goes_in_file(&self) -> bool {
        matches!(self, Self::CellEnded { .. } | Self::Action { .. } | Self::Decision { .. } | Self::Picture(_))
            || !self.goes_to_listeners()
    }

    /// The others are only for the file.
    pub(super) fn goes_to_listeners(&self) -> bool {
        match self {
            Self::Picture(picture) => picture.moment == Moment::Failure,
            _ => !matches!(self, Self::Named { .. } | Self::Request { .. } | Self::Log { .. }),
        }
    }

    /// Whether it tells of a page rather than of the script. Such lines have bounds of their own.
    pub(super) fn is_of_page(&self) -> bool {
        matches!(self, Self::Picture(_) | Self::Request { .. } | Self::Log { .. })
    }

    /// Roughly the bytes that it holds.
    pub(super) fn weight(&self) -> usize {
        const USUAL: usize = 1024;
        match self {
            Self::Output { text, .. } | Self::Image { base64: text, .. } => USUAL + text.len(),
            Self::Picture(Picture { jpeg: Some(text), .. }) | Self::Log { message: text, .. } => USUAL + text.len(),
            Self::CellStarted { code, .. } | Self::CellEnded { code, .. } => USUAL + code.len(),
            _ => USUAL,
        }
    }
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
