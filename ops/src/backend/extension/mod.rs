//! The user's own Chrome: the extension, its native host, and how a session finds them.
//!
//! The extension starts one host for each running profile. The host listens on a local socket, where it speaks the
//! browser's own protocol to any number of sessions, so that the rest of this crate drives it as any other browser.

mod diagnosis;
pub(crate) mod discovery;
pub(crate) mod families;
mod host;
mod install;
pub(crate) mod relay;

pub use discovery::examine;
pub use host::serve as serve_host;
pub use install::{HOST_SUBCOMMAND, Installation};

use self::discovery::Found;
use self::relay::Relay;
use super::{Backend, Blocking, Capabilities, Incoming, Link};
use crate::error::Result;
use crate::policy::Policy;

/// The session, the host and the extension work together only if all three have this version.
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) const CAPABILITIES: Capabilities = Capabilities {
    kind: "extension",
    label: "The user's own browser",
    is_exclusive: false,
    holds_logins: true,
    auto_attaches: false,
    restarts_popups: false,
    draws_background_tabs: false,
    may_read_local_files: true,
    reads_local_files: false,
    has_contexts: false,
    has_native_host: true,
    blocking: Blocking::Extension,
    has_windows: Some(true),
};

pub(super) async fn connect(
    backend: &Backend,
    profile: Option<&str>,
    policy: &Policy,
    subscribe: impl FnOnce(&Link),
) -> Result<Link> {
    let before = backend.host.lock().clone();
    let Found { greeting, transport } = discovery::connect(&backend.config.state, profile, before.as_ref()).await?;
    *backend.host.lock() = Some(greeting);
    let link = Link::over(transport, Incoming::AmongUsers);
    subscribe(&link);
    link.set_up([link.session.send(Relay::Fence(policy.fence()))]).await?;
    Ok(link)
}
