//! What becomes of a message from the browser that is too large: a reply fails its call, and an event is dropped.

use serde_json::json;

use crate::codes;
use crate::error::Error;

pub const LARGEST_INCOMING: usize = 256 << 20;

pub fn error() -> Error {
    let message = format!("the call ran, but the browser's reply is past the limit of {} MiB", LARGEST_INCOMING >> 20);
    codes::REPLY_TOO_LARGE.error(message)
}

/// The id of the command that a message answers, going by its start.
pub fn id_of(head: &[u8]) -> Option<u64> {
    let digits = head.strip_prefix(br#"{"id":"#)?.split(|byte| !byte.is_ascii_digit()).next()?;
    str::from_utf8(digits).ok()?.parse().ok()
}

/// A reply that fails that command.
pub fn reply_in_place_of(head: &[u8]) -> Option<String> {
    let error = error();
    Some(json!({ "id": id_of(head)?, "error": { "message": error.message, "cause": error } }).to_string())
}
