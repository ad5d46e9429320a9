//! A Chromium that the session starts and ends.

mod failure;
mod flags;
pub mod launch;
pub mod profile;

use self::launch::Process;
use super::{Backend, BackendConfig, Blocking, Capabilities, Incoming, Link};
use crate::cdp::targets::auto_attach;
use crate::codes;
use crate::error::Result;
use crate::policy::Policy;
use crate::scratch::Scratch;

pub fn capabilities(config: &BackendConfig) -> Capabilities {
    Capabilities {
        kind: "iab",
        label: "Isolated Chromium",
        is_exclusive: true,
        holds_logins: config.profile.is_some(),
        auto_attaches: true,
        restarts_popups: false,
        draws_background_tabs: true,
        reads_local_files: true,
        has_contexts: true,
        has_native_host: false,
        blocking: Blocking::Flags,
        has_windows: Some(config.headed),
    }
}

pub async fn connect(
    backend: &Backend,
    policy: &Policy,
    scratch: &Scratch,
    subscribe: impl FnOnce(&Link),
) -> Result<Link> {
    if let Some(profile) = &backend.profile {
        profile.wait_for_last_browser().await;
    }
    let (process, transport) = Process::launch(backend, policy, scratch)?;
    let link = Link::over(transport, Incoming::Folder(process.profile().join("incoming")));
    subscribe(&link);
    // Each new tab waits for us, so that not even a pop-up's first script goes unseen.
    let kinds: &[_] = if policy.guards_files() { &["page", "shared_worker"] } else { &["page"] };
    let set_up = [link.session.send(auto_attach(kinds)), link.session.send(link.download_behavior(None))];
    match link.set_up(set_up).await {
        Err(error) if error.is(codes::BROWSER_DIED) => return Err(process.launch_failure(&backend.config)),
        ready => ready?,
    }
    *link.process.lock() = Some(process);
    if let Some(profile) = &backend.profile {
        profile.reopen(&link).await?;
    }
    Ok(link)
}
