//! One browser for session after session, each in a browser context of its own.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::Browser;
use super::Connection;
use super::events::Listener;
use crate::cdp::{Reply, target};
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::tab::Ending;

/// A browser that takes longer than this to drop a context is not lent again.
const RETURN_LIMIT: Duration = Duration::from_secs(10);

/// Keeps a browser running for the sessions that name it in [`crate::Config::lender`]. They must take turns, and have the
/// configuration that it has.
#[derive(Clone)]
pub struct Lender(Arc<Browser>);

impl Lender {
    pub(crate) fn new(mut browser: Browser) -> Self {
        browser.backend.lends = true;
        Self(Arc::new(browser))
    }

    /// Starts the browser, unless it is running. The user's Chrome is only checked to be running: a new context would
    /// lack its logins, so each session connects to it by itself.
    pub async fn start(&self) -> Result<()> {
        if self.0.capabilities().has_contexts {
            self.0.start().await.map(drop)
        } else {
            self.0.backend.check_running().await
        }
    }

    /// Ends the browser.
    pub async fn close(&self) {
        self.0.close().await;
    }

    /// From now on the browser's events go to `borrower`.
    pub(super) async fn lend(&self, borrower: &Arc<Browser>) -> Result<Connection> {
        let owned = Box::pin(self.0.start()).await?;
        let browser_context_id = owned.create_context(None).await?;
        let mut lent = Connection::new(owned.link.share());
        Listener::start(borrower, &lent.link);
        lent.context = Some(browser_context_id);
        lent.clipboard_page = owned.clipboard_page.clone();
        lent.session.post(lent.link.download_behavior(lent.context.clone()));
        Ok(lent)
    }
}

impl Connection {
    /// Disposes of a borrowed context, so that the next session sees none of it, and releases a Grid's session.
    pub async fn give_back(&self, browser: &Browser) {
        if let Some(context) = self.context.clone() {
            let dispose = async {
                let made = browser.forget_contexts(|_| true).into_iter().filter_map(|it| it.created_as.clone());
                let all: Vec<_> = made.chain([context]).collect();
                let dispose = |id| self.session.send(target::DisposeBrowserContextParams::new(id));
                let close = async { Reply::all_done(all.into_iter().map(dispose).collect::<Vec<_>>()).await };
                self.empty_clipboard_after(browser, close).await?;
                self.end_interception(browser).await
            };
            if !matches!(timeout(RETURN_LIMIT, dispose).await, Ok(Ok(()))) {
                self.session.disconnect();
            }
            browser.tabs.end_where(Ending::Closed, |_| true);
        }
        if let Some(booking) = &self.link.booking
            && let Err(cause) = booking.release().await
        {
            let text = format!("The Grid's session could not be released: {cause}.");
            browser.services.outbox.notify(NoticeKind::Browser, "grid", text);
        }
    }
}

impl fmt::Debug for Lender {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Lender")
    }
}
