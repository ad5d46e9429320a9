//! A Chromium that the session starts and ends.

mod failure;
mod flags;
pub mod launch;
pub mod profile;
pub mod shell;

use std::path::Path;

use chromiumoxide::detection::{DetectionOptions, default_executable};
use serde::Deserialize;

use self::launch::Process;
use super::{Backend, BackendConfig, Blocking, Capabilities, Incoming, Link};
use crate::cdp::browser::GetVersionParams;
use crate::cdp::target::SetDiscoverTargetsParams;
use crate::cdp::targets::{auto_attach, filter};
use crate::codes;
use crate::error::Result;
use crate::policy::Policy;
use crate::scratch::Scratch;

pub fn capabilities(config: &BackendConfig) -> Capabilities {
    Capabilities {
        kind: "iab",
        label: "Isolated Chromium",
        is_exclusive: true,
        holds_logins: config.profile.is_some() || config.borrows_logins,
        auto_attaches: true,
        restarts_popups: false,
        draws_background_tabs: true,
        may_read_local_files: true,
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
    let link = start_best(backend, policy, scratch).await?;
    subscribe(&link);
    // Each new tab waits for us, so that not even a pop-up's first script goes unseen.
    let kinds: &[_] = if policy.guards_files() || backend.lends { &["page", "shared_worker"] } else { &["page"] };
    let set_up = [link.session.send(auto_attach(kinds)), link.session.send(link.download_behavior(None))];
    // No tab is told of a service worker's requests, so a context that has had one is not lent again.
    let discover = SetDiscoverTargetsParams { discover: true, filter: Some(filter(&["service_worker"])) };
    link.set_up(set_up.into_iter().chain(backend.lends.then(|| link.session.send(discover)))).await?;
    if let Some(profile) = &backend.profile {
        profile.reopen(&link).await?;
    }
    Ok(link)
}

/// The browser that the user names, or else the headless shell if it will do, or else the full browser.
async fn start_best(backend: &Backend, policy: &Policy, scratch: &Scratch) -> Result<Link> {
    if let Some(named) = &backend.config.chrome {
        return start(named, backend, policy, scratch).await;
    }
    let mut failure = codes::NO_BROWSER.error("no Chrome, Chromium or Edge was found on this machine");
    if let Some(found) = shell::suits(&backend.config).then(shell::find).flatten() {
        // A copy that another tool has downloaded may lack a library, or the right to make its sandbox.
        match start(&found, backend, policy, scratch).await {
            Ok(link) => return Ok(link),
            Err(error) => failure = error,
        }
    }
    start(&default_executable(DetectionOptions::default()).map_err(|_| failure)?, backend, policy, scratch).await
}

async fn start(executable: &Path, backend: &Backend, policy: &Policy, scratch: &Scratch) -> Result<Link> {
    #[derive(Deserialize)]
    struct Version {
        product: String,
    }
    let flags = flags::for_launch(executable, backend, policy)?;
    let (process, transport) = Process::launch(executable, &flags, backend, policy, scratch)?;
    let mut link = Link::over(transport, Incoming::Folder(process.profile().join("incoming")));
    let Version { product } = match link.in_time(link.session.send(GetVersionParams::default()).read()).await {
        Err(error) if error.is(codes::BROWSER_DIED) => return Err(process.launch_failure(&backend.config)),
        answer => answer?,
    };
    let version = shell::version_in(&product);
    if let Some(shortcoming) = version.and_then(|version| shell::shortcoming(version, &flags, policy)) {
        let error = codes::LAUNCH_FAILED.error(format!("the headless shell {executable:?} {shortcoming}"));
        return Err(error.with_hint("Set TABSHELL_CHROME to a full Chrome or Chromium."));
    }
    link.is_shell = version.is_some();
    *link.process.lock() = Some(process);
    Ok(link)
}
