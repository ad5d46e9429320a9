//! The user's own Chrome: the extension, its native host, and how a session finds them.
//!
//! The extension starts one host for each running profile. The host listens on a local socket, where it speaks the
//! browser's own protocol to any number of sessions, so that the rest of this crate drives it as any other browser.

mod diagnosis;
pub(crate) mod discovery;
pub(crate) mod families;
mod host;
mod install;

pub use discovery::examine;
pub use host::serve as serve_host;
pub use install::{HOST_SUBCOMMAND, Installation};

/// Of the session, the host and the extension alike. They work together only where all three agree.
const VERSION: &str = env!("CARGO_PKG_VERSION");
