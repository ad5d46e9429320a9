//! A browser for as long as one connection to it lasts.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, OnceCell};

use super::Browser;
use super::clipboard::CLIPBOARD_PAGE_IN_SHELL;
use super::requests::Interception;
use super::warm::WarmContext;
use crate::backend::extension::discovery::Greeting;
use crate::backend::{Incoming, Link};
use crate::cdp::events::TargetInfo;
use crate::cdp::{CdpSession, browser, system_info, targets};
use crate::error::Result;
use crate::x11::{FocusKeeper, HeldKeys, Moment};

pub struct Connection {
    /// The browser's own session, as opposed to a tab's.
    pub session: CdpSession,
    pub(super) link: Link,
    /// The session's own browser context, in a browser that was lent to it.
    pub(super) context: Option<browser::BrowserContextId>,
    /// How many sessions have had that context before.
    pub(super) uses: usize,
    /// The blank tab that came with it, until the session opens its first.
    pub(super) warm_tab: parking_lot::Mutex<Option<String>>,
    pub(super) placeholder: Option<String>,
    /// What one borrower leaves for the next.
    pub(super) warm_context: Arc<parking_lot::Mutex<Option<WarmContext>>>,
    pub(super) clipboard_page: Arc<OnceCell<CdpSession>>,
    version: OnceCell<Version>,
    pub(super) shows_files: AtomicBool,
    /// `None` while it is being changed.
    pub(super) interception: Mutex<Option<Interception>>,
    focus_keeper: OnceCell<Option<FocusKeeper>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Version {
    /// Such as `Chrome/156.0.1.2`.
    product: String,
    pub user_agent: String,
}

impl Browser {
    pub async fn version(self: &Arc<Self>) -> Result<Version> {
        let connection = self.connect().await?;
        // An extension may not ask the browser, so it tells what it knows as it connects.
        if let Some(Greeting { user_agent, .. }) = self.backend.host.lock().clone() {
            let product = user_agent.split(' ').find(|part| part.contains("Chrome/")).unwrap_or_default().to_owned();
            return Ok(Version { product, user_agent });
        }
        let ask = || connection.session.send(browser::GetVersionParams::default()).read();
        connection.version.get_or_try_init(ask).await.cloned()
    }
}

impl Connection {
    pub(super) fn new(link: Link) -> Self {
        Self {
            session: link.session.clone(),
            link,
            context: None,
            uses: 0,
            placeholder: None,
            warm_tab: Default::default(),
            warm_context: Arc::default(),
            clipboard_page: Arc::default(),
            version: OnceCell::new(),
            shows_files: AtomicBool::new(false),
            interception: Mutex::new(Some(Interception::default())),
            focus_keeper: OnceCell::new(),
        }
    }

    pub fn is_shell(&self) -> bool {
        self.link.is_shell
    }

    /// Disconnects, unless the browser is borrowed. If we launched it, returns once its process has exited.
    pub fn end(&self) {
        if self.context.is_none() {
            self.session.disconnect();
        }
        self.link.end_process();
    }

    /// Holds the user's keys for no longer than `limit`. `None` unless the browser has a window on our X display.
    pub(super) async fn hold_keys(&self, moment: Moment, limit: Duration) -> Option<HeldKeys> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Processes {
            process_info: Vec<Process>,
        }
        #[derive(Deserialize)]
        struct Process {
            r#type: String,
            id: u32,
        }
        let start = async || {
            matches!(self.link.incoming, Incoming::AmongUsers).then_some(())?;
            let all: Processes = self.session.send(system_info::GetProcessInfoParams::default()).read().await.ok()?;
            FocusKeeper::start(all.process_info.iter().find(|process| process.r#type == "browser")?.id).await
        };
        self.focus_keeper.get_or_init(start).await.as_ref()?.hold_keys(moment, limit).await
    }

    /// Lists every tab, without attaching to any.
    pub async fn pages(&self) -> Result<Vec<TargetInfo>> {
        let is_ours = |page: &TargetInfo| {
            (self.is_shell() && page.url.starts_with(CLIPBOARD_PAGE_IN_SHELL))
                || self.placeholder.as_ref() == Some(&page.target_id)
                || self.warm_tab.lock().as_ref() == Some(&page.target_id)
        };
        Ok(targets::list(&self.session, None).await?.into_iter().filter(|it| it.is_tab() && !is_ours(it)).collect())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.end();
    }
}
