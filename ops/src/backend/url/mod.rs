//! A browser that somebody else has started, reached at its CDP endpoint or through a Selenium Grid.

pub mod endpoint;
pub mod grid;
pub mod sweeper;

use url::Url;

use self::sweeper::Sweeper;
use super::{BackendConfig, Blocking, Capabilities, Incoming, Link};
use crate::cdp::{target, targets};
use crate::codes;
use crate::error::Result;
use crate::policy::Policy;

pub const CAPABILITIES: Capabilities = Capabilities {
    kind: "cdp",
    label: "A browser attached by URL",
    is_exclusive: false,
    holds_logins: true,
    auto_attaches: false,
    restarts_popups: true,
    draws_background_tabs: false,
    reads_local_files: false,
    has_contexts: true,
    has_native_host: false,
    blocking: Blocking::Interception,
    has_windows: None,
};

/// Subscribes to the browser's tab and download events, and changes nothing in it.
pub async fn connect(
    config: &BackendConfig,
    address: &Url,
    policy: &Policy,
    subscribe: impl FnOnce(&Link),
) -> Result<Link> {
    let (transport, socket, booking) = (endpoint::connect(address, config).await)
        .map_err(|cause| codes::NO_ENDPOINT.error(format!("cannot attach to {}: {cause}", config.choice)))?;
    let is_local = crate::http::is_local(&socket);
    policy.close_devtools(&socket, is_local);
    let mut link = Link::over(transport, if is_local { Incoming::AmongUsers } else { Incoming::Elsewhere });
    subscribe(&link);
    // A Grid ends an abandoned browser by itself.
    let sweeper = config.helper.clone().filter(|_| booking.is_none());
    let has_rules = policy.needs_interception() || policy.guards_files();
    link.sweeper = sweeper.and_then(|executable| Sweeper::new(executable, socket, has_rules));
    link.booking = booking;
    link.session.post(link.download_behavior(None));
    let filter = Some(targets::filter(&["page", "tab"]));
    let discover = target::SetDiscoverTargetsParams { filter, ..target::SetDiscoverTargetsParams::new(true) };
    link.set_up([link.session.send(discover)]).await?;
    Ok(link)
}
