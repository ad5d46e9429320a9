//! What a script can ask for, whether it may, and who answers.
//!
//! `request`, `tab` and `page` each hold a list of requests, their descriptions and their handlers. The matches have no
//! catch-all, so a new request does not compile without both.

mod description;
mod gate;
mod host;
mod noting;
mod operations;
mod page;
mod preview;
mod request;
mod tab;
mod underway;

pub use gate::{answer, seek_approval};
pub use host::{Host, HostRequest};

use crate::error::Result;

/// The reply of a handler whose result is not for the client.
fn nothing<T>(result: Result<T>) -> Result<String> {
    result.map(|_| "null".to_owned())
}
