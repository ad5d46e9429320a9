//! A browser for as long as one connection to it lasts.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tokio::sync::{Mutex, OnceCell};

use super::requests::Interception;
use crate::backend::Link;
use crate::cdp::events::TargetInfo;
use crate::cdp::{CdpSession, browser, targets};
use crate::error::Result;

pub struct Connection {
    /// The browser's own session, as opposed to a tab's.
    pub session: CdpSession,
    pub(super) link: Link,
    /// The session's own browser context, in a browser that was lent to it.
    pub(super) context: Option<browser::BrowserContextId>,
    pub(super) clipboard_page: Arc<OnceCell<CdpSession>>,
    pub(super) shows_files: AtomicBool,
    /// `None` while it is being changed.
    pub(super) interception: Mutex<Option<Interception>>,
}

impl Connection {
    pub(super) fn new(link: Link) -> Self {
        Self {
            session: link.session.clone(),
            link,
            context: None,
            clipboard_page: Arc::default(),
            shows_files: AtomicBool::new(false),
            interception: Mutex::new(Some(Interception::default())),
        }
    }

    /// Disconnects, unless the browser is borrowed. If we launched it, returns once its process has exited.
    pub fn end(&self) {
        if self.context.is_none() {
            self.session.disconnect();
        }
        self.link.end_process();
    }

    /// Lists every tab, without attaching to any.
    pub async fn pages(&self) -> Result<Vec<TargetInfo>> {
        Ok(targets::list(&self.session, None).await?.into_iter().filter(TargetInfo::is_tab).collect())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.end();
    }
}
