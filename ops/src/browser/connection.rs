//! A browser for as long as one connection to it lasts.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::Browser;
use crate::backend::Link;
use crate::backend::extension::relay::Relay;
use crate::cdp::events::TargetInfo;
use crate::cdp::{Session, browser, targets};
use crate::error::Result;

pub struct Connection {
    /// The browser's own session, as opposed to a tab's.
    pub session: Session,
    pub(super) link: Link,
    /// The session's own, in a browser that was lent to it.
    pub(super) context: Option<browser::BrowserContextId>,
    pub(super) guarding: OnceCell<()>,
    pub(super) clipboard_desk: Arc<OnceCell<Session>>,
    holds_popups: Mutex<bool>,
}

impl Connection {
    pub(super) fn new(link: Link) -> Self {
        Self {
            session: link.session.clone(),
            link,
            context: None,
            guarding: OnceCell::new(),
            clipboard_desk: Arc::default(),
            holds_popups: Mutex::new(false),
        }
    }

    /// Has the first load of each pop-up of ours wait until we have set its tab up, or no longer.
    pub async fn hold_popups(&self, browser: &Browser, holds: bool) -> Result<()> {
        if std::mem::replace(&mut *self.holds_popups.lock(), holds) == holds {
            Ok(())
        } else if browser.capabilities().has_native_host {
            self.session.send(Relay::HoldPopups(holds)).done().await
        } else {
            self.pause_for(browser, holds).await
        }
    }

    /// Returns when its process has gone, if it is ours.
    pub fn end(&self) {
        if self.context.is_none() {
            self.session.disconnect();
        }
        self.link.end_process();
    }

    /// Every tab, without touching any.
    pub async fn pages(&self) -> Result<Vec<TargetInfo>> {
        Ok(targets::list(&self.session, None).await?.into_iter().filter(TargetInfo::is_tab).collect())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.end();
    }
}
