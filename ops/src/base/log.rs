//! Requests and their retries, for the debug log.
//!
//! An error's message may quote a page or a script, and so a password. The log gives its code.

use std::sync::atomic::{AtomicU64, Ordering};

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
