//! A browser that somebody else has started, reached at its CDP endpoint or through a Selenium Grid.

mod access;
mod consent;
pub mod endpoint;
pub mod grid;
pub mod sweeper;

use url::Url;

use self::access::Access;
use self::sweeper::Sweeper;
use super::{BackendConfig, Blocking, Capabilities, Incoming, Link};
use crate::cdp::{target, targets};
use crate::codes;
use crate::error::Result;
use crate::http::is_local;
use crate::policy::Policy;

pub const CAPABILITIES: Capabilities = Capabilities {
    kind: "cdp",
    label: "A browser attached by URL",
    is_exclusive: false,
    holds_logins: true,
    auto_attaches: false,
    restarts_popups: true,
    draws_background_tabs: false,
    may_read_local_files: false,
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
    notify: impl FnOnce(&str),
) -> Result<Link> {
    let given = Access { address: address.clone(), headers: config.headers.clone() };
    let failed = |cause| {
        let error = codes::NO_ENDPOINT.error(format!("cannot attach to {}: {cause}", config.choice));
        if is_local(address) { error } else { error.with_hint("Check the address and its key with its provider.") }
    };
    let (socket, booking) = endpoint::find(&given, config).await.map_err(failed)?;
    let transport = consent::wait(&socket.address, endpoint::dial(&socket), policy.clock(), notify).await;
    if let Some(unused) = booking.as_ref().filter(|_| transport.is_err()) {
        unused.release().await.map_err(failed)?;
    }
    let (transport, is_local) = (transport.map_err(failed)?, is_local(&socket.address));
    policy.close_devtools(&socket.address, is_local);
    let mut link = Link::over(transport, if is_local { Incoming::AmongUsers } else { Incoming::Elsewhere });
    subscribe(&link);
    let is_one_browser = booking.is_none() && names_one_browser(&socket.address);
    // A provider may start a browser as soon as it is asked for a socket.
    link.is_on_demand = !is_one_browser || (address.scheme().starts_with("http") && given.has_key());
    let sweeper = config.helper.clone().filter(|_| is_one_browser);
    let has_rules = policy.needs_interception() || policy.guards_files();
    link.sweeper = sweeper.map(|executable| Sweeper::new(executable, socket, has_rules));
    link.booking = booking;
    link.session.post(link.download_behavior(None));
    let filter = Some(targets::filter(&["page", "tab"]));
    let discover = target::SetDiscoverTargetsParams { filter, ..target::SetDiscoverTargetsParams::new(true) };
    link.set_up([link.session.send(discover)]).await?;
    Ok(link)
}

/// As Chrome's own address does. Any other may start a browser for each connection.
fn names_one_browser(socket: &Url) -> bool {
    socket.path().starts_with("/devtools/browser")
}
