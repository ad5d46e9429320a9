//! What a script may do.

mod files;

use std::fmt::Display;

pub use files::Files;

use crate::error::{Code, Error};

/// Scripts written for Codex match on this opening.
fn refusal(code: Code, reason: impl Display) -> Error {
    code.error(format!("Browser Use rejected this action due to browser security policy. Reason: {reason}"))
}
