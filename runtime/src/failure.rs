//! A cell's error together with its place, and how that is printed.

use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};
use tabshell_ops::{Error, Outcome};

use crate::text::printable;

/// The most characters of an error's message that are kept.
pub(crate) const MESSAGE_LIMIT: usize = 8000;

/// Why a cell failed, and where.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// The layer, code, message and hint.
    #[serde(flatten)]
    pub error: Error,
    /// The innermost place in the author's own code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// The frames that led there, innermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub callers: Vec<String>,
    /// After a timeout: what has changed in the page since its last snapshot, with any alerts and invalid fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<String>,
}

/// A place in a cell or a file, as its author wrote it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// `cell-N`, or a file's URL.
    pub source: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in UTF-16 units.
    pub column: usize,
    /// The line, or the part of it near the column.
    pub excerpt: String,
    /// How many characters of the excerpt come before the column.
    pub caret: usize,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, location: None, callers: Vec::new(), page: None }
    }
}

impl std::error::Error for Failure {}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Error { layer, message, hint, outcome, timed_out, .. } = &self.error;
        let name = if *timed_out { "TimeoutError: " } else { "" };
        // Indented, so that a page's text in the message cannot pass for a line of ours.
        let mut text = format!("[{layer}] {name}{}", message.replace('\n', "\n  "));
        if let Some(Location { source, line, column, excerpt, caret }) = &self.location {
            write!(text, "\n  at {source}:{line}:{column}\n    {excerpt}\n    {}^", " ".repeat(*caret))?;
        }
        for caller in &self.callers {
            write!(text, "\n  at {caller}")?;
        }
        match outcome {
            Some(Outcome::NotSent) => text.push_str("\noutcome: not-sent (nothing was sent)"),
            Some(Outcome::Unknown) => text.push_str("\noutcome: unknown (it may have taken effect; look first)"),
            None => {}
        }
        if let Some(page) = &self.page {
            write!(text, "\nthe page now:\n  {}", page.replace('\n', "\n  "))?;
        }
        write!(text, "\nhint: {hint}")?;
        formatter.write_str(&printable(&text))
    }
}
