//! The one error type that reaches scripts, people and hosts.

use std::borrow::Cow;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use super::codes;
use crate::rights::question::Question;

pub(crate) const MAKE_ROOM: &str = "Make room on the disk, and try again.";

/// A result whose failure is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure: where it happened, what was seen and what to try next.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("[{layer}] {message}")]
pub struct Error {
    /// The part of the system that broke.
    pub layer: Layer,
    /// A stable name for the cause, for programs to match on.
    pub code: Cow<'static, str>,
    /// What was seen.
    pub message: String,
    /// The next step.
    pub hint: Cow<'static, str>,
    /// Whether a failed action reached the page. Absent for anything but an action.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// Whether time ran out. Scripts then see a `TimeoutError`.
    #[serde(default, rename = "timedOut", skip_serializing_if = "std::ops::Not::not")]
    pub timed_out: bool,
    /// What a person could agree to, to lift this refusal. It never leaves the privileged side.
    #[serde(skip)]
    pub question: Option<Box<Question>>,
}

impl Error {
    /// Replaces the code's usual hint with one that fits this case better.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<Cow<'static, str>>) -> Self {
        self.hint = hint.into();
        self
    }

    /// The usual hint about a file would mislead if the `cause` is a full disk.
    #[must_use]
    pub(crate) fn caused_by(self, cause: &io::Error) -> Self {
        let is_full = matches!(cause.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded);
        if is_full { self.with_hint(MAKE_ROOM) } else { self }
    }

    /// Whether its hint is only to look at the page.
    pub fn asks_for_look(&self) -> bool {
        [codes::TIMEOUT, codes::MISSING, codes::STALE_REF, codes::MISSED].iter().any(|code| code.hint == self.hint)
    }

    /// Whether this error has the given cause.
    pub fn is(&self, code: Code) -> bool {
        self.code == code.name
    }
}

/// A cause of failure, with its layer and the step that usually fixes it.
#[derive(Debug, Clone, Copy)]
pub struct Code {
    layer: Layer,
    name: &'static str,
    hint: &'static str,
}

impl Code {
    /// Declares a cause.
    pub const fn new(layer: Layer, name: &'static str, hint: &'static str) -> Self {
        Self { layer, name, hint }
    }

    /// An error with this cause. The message says what was seen.
    pub fn error(self, message: impl Into<String>) -> Error {
        Error {
            layer: self.layer,
            code: self.name.into(),
            message: message.into(),
            hint: self.hint.into(),
            outcome: None,
            timed_out: false,
            question: None,
        }
    }
}

/// The part of the system that an error comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    /// The cell: its syntax, a throw or a wrong call.
    Script,
    /// The kernel ran out of time or memory.
    Kernel,
    /// A client module's origin or hash.
    Trust,
    /// A rule, or a refused approval.
    Policy,
    /// There is no browser, or it died.
    Connection,
    /// The tab is closed, finalized, crashed or hung.
    Tab,
    /// The element or the navigation.
    Page,
    /// An application, or the system's permission.
    Desktop,
}

impl fmt::Display for Layer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// How far a failed action got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// The page received nothing, so the action is safe to repeat.
    NotSent,
    /// The page may have acted. Look before repeating it.
    Unknown,
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
