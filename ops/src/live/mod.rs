//! A session's side of the live view. While no view is open, it is one socket that nobody connects to.
//!
//! The session and `tabshell watch` exchange lines of JSON there. The session starts with its [`Summary`], and only
//! a peer that answers [`OPEN`] counts as a view.

mod directory;
mod server;
mod viewer;

pub use directory::{Directory, Line, OPEN, Summary};
pub(crate) use server::LiveServer;

pub use crate::rights::view_address::{DeniedPort, TOKEN_START, ViewPorts};
