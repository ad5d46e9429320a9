//! Requests, their retries and their waits, for the debug log.
//!
//! An error's message may quote a page or a script, and so a password. The log gives its code.

use std::fmt::Debug;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tracing::Span;

use crate::error::Error;

/// Lasts as long as the request, even one that is cancelled.
pub fn request(call: &str) -> Span {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    tracing::info_span!(target: "tabshell::request", "request", id = NEXT.fetch_add(1, Ordering::Relaxed), call)
}

pub fn failure(request: &Span, error: &Error) {
    let Error { layer, code, timed_out, .. } = error;
    tracing::info!(target: "tabshell::request", parent: request, %layer, %code, timed_out, "failed");
}

pub fn retry(reason: &Error) {
    tracing::debug!(target: "tabshell::retry", reason = %reason.code, "will try again");
}

/// A wait in the page has ended by itself, with its obstacle still there.
pub fn wait_expired() {
    tracing::debug!(target: "tabshell::retry", "still blocked");
}

pub fn effect(role: impl Debug) {
    tracing::debug!(target: "tabshell::effects", ?role, "following a request");
}

/// Nothing has happened in the `length` that was allowed for `what`.
pub fn waited_out(what: &str, length: Duration) {
    tracing::debug!(target: "tabshell::effects", ms = length.as_millis(), "waited out {what}");
}

/// Why a borrowed context is not kept for the next session.
pub fn cold_context(reason: &str) {
    tracing::debug!(target: "tabshell::contexts", reason, "the next row gets a new context");
}

/// A step in keeping the keyboard with the user.
pub fn focus(step: &str, detail: impl Debug) {
    tracing::debug!(target: "tabshell::focus", ?detail, "{step}");
}
