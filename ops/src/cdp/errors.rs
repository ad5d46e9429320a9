//! The errors of a command that the browser refuses, or will never answer.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::error::Error;
use crate::{codes, json};

#[derive(Default, Deserialize)]
pub struct Refusal {
    pub message: String,
    /// The native host gives errors of our own kind.
    cause: Option<Error>,
}

impl Refusal {
    pub fn read(error: Option<&RawValue>) -> Self {
        error.and_then(|error| json::parse(error.get()).ok()).unwrap_or_default()
    }
}

pub fn browser_died() -> Error {
    codes::BROWSER_DIED.error("the browser has exited")
}

pub fn browser_silent() -> Error {
    codes::BROWSER_SILENT.error("the browser has not answered")
}

pub fn document_gone() -> Error {
    codes::DOCUMENT_GONE.error("Execution context was destroyed by a navigation")
}

pub fn document_lost() -> Error {
    codes::DOCUMENT_LOST.error("Execution context was destroyed by a navigation while the call was running")
}

/// Chromium gives one error code to nearly everything, so only the message tells a navigation from a mistake.
pub fn refused(Refusal { message, cause }: Refusal) -> Error {
    const NEVER_RAN: [&str; 6] = [
        "Cannot find context",
        "uniqueContextId not found",
        "Could not find object",
        "No frame for given id",
        "Session with given id not found",
        "Not attached to an active page",
    ];
    const CUT_SHORT: [&str; 3] = ["context was destroyed", "navigated or closed", "Promise was collected"];
    if let Some(cause) = cause {
        cause
    } else if message.contains("Target crashed") {
        codes::TAB_CRASHED.error("the page has crashed")
    } else if NEVER_RAN.iter().any(|words| message.contains(words)) {
        document_gone()
    } else if CUT_SHORT.iter().any(|words| message.contains(words)) {
        document_lost()
    } else {
        codes::REFUSED.error(format!("the browser refused: {message}"))
    }
}
