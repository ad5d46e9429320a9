//! One running browser: its connection, and what concerns all its tabs at once.

pub mod choice;
mod claim;
pub mod clipboard;
pub mod cookies;
mod display;
pub mod downloads;
pub mod endpoint;
mod foreground;
mod grid;
pub mod hand_off;
pub mod history;
mod launch;
mod lease;
mod listener;
pub mod loan;
pub mod profile;
mod reconnect;
mod requests;
pub mod roster;
pub mod sweeper;
pub mod tabs;

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::OnceCell;
use url::Url;

use self::choice::BrowserChoice;
use self::downloads::Incoming;
use self::listener::Listener;
use crate::Shared;
use crate::cdp::events::TargetInfo;
use crate::cdp::relay::Relay;
use crate::cdp::{Reply, Session, browser, target};
use crate::chrome::discovery::{self, Found};
use crate::codes;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::tab::attach;

pub struct Browser {
    pub session: Session,
    /// The session's own, in a browser that was lent to it.
    context: Option<browser::BrowserContextId>,
    booking: Option<grid::Booking>,
    sweeper: Option<sweeper::Sweeper>,
    incoming: Incoming,
    guarding: OnceCell<()>,
    clipboard_desk: Arc<OnceCell<Session>>,
    holds_popups: Mutex<bool>,
    process: Mutex<Option<launch::Process>>,
}

impl Browser {
    pub async fn start(shared: &Arc<Shared>) -> Result<Self> {
        if let Some(lender) = shared.config.lender.as_ref().filter(|_| !shared.config.browser.is_relayed()) {
            return lender.lend(shared).await;
        }
        match &shared.config.browser {
            BrowserChoice::Isolated => Self::launch(shared).await,
            BrowserChoice::Chrome(profile) => Self::relay(shared, profile.as_deref()).await,
            BrowserChoice::Url(url) => Self::attach(shared, url).await,
        }
    }

    async fn launch(shared: &Arc<Shared>) -> Result<Self> {
        if let Some(profile) = &shared.profile {
            profile.wait_for_last_browser().await;
        }
        let (process, transport) = launch::Process::launch(shared)?;
        let incoming = process.profile().join("incoming");
        let browser = Self::on(shared, Session::connect(transport), Incoming::Folder(incoming));
        // Each new tab waits for us, so that not even a pop-up's first script goes unseen.
        let set_up =
            [browser.session.send(attach::auto_attach(&["page"])), browser.session.send(browser.download_behavior())];
        match set_up_in_time(Reply::all_done(set_up)).await {
            Err(error) if error.is(codes::BROWSER_DIED) => return Err(process.launch_failure()),
            ready => ready?,
        }
        *browser.process.lock() = Some(process);
        Ok(browser)
    }

    async fn attach(shared: &Arc<Shared>, url: &Url) -> Result<Self> {
        let (transport, socket, booking) = endpoint::connect(url, &shared.config).await.map_err(|cause| {
            codes::NO_ENDPOINT.error(format!("cannot attach to {}: {cause}", shared.config.browser))
        })?;
        shared.policy.close_devtools(&socket, endpoint::is_local(&socket));
        let incoming = if endpoint::is_local(&socket) { Incoming::AmongUsers } else { Incoming::Elsewhere };
        let mut browser = Self::on(shared, Session::connect(transport), incoming);
        // A Grid ends an abandoned browser by itself.
        let sweeper = shared.config.sweeper.clone().filter(|_| booking.is_none());
        browser.sweeper = sweeper.and_then(|executable| sweeper::Sweeper::new(executable, socket));
        browser.booking = booking;
        let browser = browser.join().await?;
        if shared.policy.needs_interception() {
            let text = "This browser was not started by tabshell, so sockets and prefetches may reach denied sites.";
            shared.outbox.notify(NoticeKind::Policy, "browser", text.to_owned());
        }
        Ok(browser)
    }

    async fn relay(shared: &Arc<Shared>, profile: Option<&str>) -> Result<Self> {
        let before = shared.host.lock().clone();
        let Found { greeting, transport } = discovery::connect(&shared.config.state, profile, before.as_ref()).await?;
        *shared.host.lock() = Some(greeting);
        let browser = Self::on(shared, Session::connect(transport), Incoming::AmongUsers);
        shared.tabs.name().into_iter().for_each(|name| browser.session.post(Relay::Name(name)));
        browser.session.send(Relay::Fence(shared.policy.fence())).await?;
        Ok(browser)
    }

    fn on(shared: &Arc<Shared>, session: Session, incoming: Incoming) -> Self {
        Listener::start(shared, &session, incoming.clone());
        Self {
            session,
            context: None,
            booking: None,
            sweeper: None,
            incoming,
            guarding: OnceCell::new(),
            clipboard_desk: Arc::default(),
            holds_popups: Mutex::new(false),
            process: Mutex::default(),
        }
    }

    /// Asks a browser that others use too for news of tabs and downloads, and changes nothing in it.
    async fn join(self) -> Result<Self> {
        let discover = target::SetDiscoverTargetsParams::new(true);
        let discover = target::SetDiscoverTargetsParams { filter: Some(attach::filter(&["page", "tab"])), ..discover };
        self.session.post(self.download_behavior());
        set_up_in_time(self.session.send(discover).done()).await?;
        Ok(self)
    }

    /// Asks for news of downloads and, where the folder is ours, for the files too.
    fn download_behavior(&self) -> browser::SetDownloadBehaviorParams {
        use browser::SetDownloadBehaviorBehavior::{AllowAndName, Default};
        let (behavior, download_path) = match &self.incoming {
            Incoming::Folder(folder) => (AllowAndName, Some(folder.to_string_lossy().into_owned())),
            Incoming::AmongUsers | Incoming::Elsewhere => (Default, None),
        };
        let browser_context_id = self.context.clone();
        browser::SetDownloadBehaviorParams { behavior, browser_context_id, download_path, events_enabled: Some(true) }
    }

    /// Has the first load of each pop-up of ours wait until we have set its tab up, or no longer.
    pub async fn hold_popups(&self, shared: &Shared, holds: bool) -> Result<()> {
        if std::mem::replace(&mut *self.holds_popups.lock(), holds) == holds {
            Ok(())
        } else if shared.config.browser.is_relayed() {
            self.session.send(Relay::HoldPopups(holds)).done().await
        } else {
            self.pause_for(shared, holds).await
        }
    }

    /// Returns when its process has gone, if it is ours.
    pub fn end(&self) {
        if self.context.is_none() {
            self.session.disconnect();
        }
        self.process.lock().take();
    }

    /// Every tab, without touching any.
    pub async fn pages(&self) -> Result<Vec<TargetInfo>> {
        Ok(targets(&self.session, None).await?.into_iter().filter(TargetInfo::is_tab).collect())
    }
}

async fn targets(browser: &Session, filter: Option<target::TargetFilter>) -> Result<Vec<TargetInfo>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Targets {
        target_infos: Vec<TargetInfo>,
    }
    Ok(browser.send(target::GetTargetsParams { filter }).read::<Targets>().await?.target_infos)
}

/// A batch starts its browsers outside any call, where nothing else would end the wait.
async fn set_up_in_time(set_up: impl Future<Output = Result<()>>) -> Result<()> {
    const LIMIT: std::time::Duration = std::time::Duration::from_secs(30);
    tokio::time::timeout(LIMIT, set_up).await.unwrap_or_else(|_| Err(crate::cdp::browser_silent()))
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.end();
    }
}
