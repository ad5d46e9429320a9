//! One browser for session after session, each in a browser context that is new or has been emptied.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::Browser;
use super::Connection;
use super::events::Listener;
use super::warm::WarmContext;
use crate::cdp::{Reply, target};
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::tab::Ending;
use crate::tab::context::traces::Traces;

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
        let mut lent = Connection::new(owned.link.share());
        let warm = owned.warm_context.lock().take();
        lent.context = Some(match warm {
            Some(WarmContext { id, tab, uses, placeholder }) => {
                (lent.warm_tab, lent.uses, lent.placeholder) = (Some(tab).into(), uses, placeholder);
                id
            }
            None => owned.create_context(None).await?,
        });
        // A browser with windows has a person's doings in it, and one at a URL may have any flags.
        *borrower.own_context.traces.lock() = borrower.capabilities().is_headless().then(Traces::default);
        Listener::start(borrower, &lent.link);
        lent.warm_context = owned.warm_context.clone();
        lent.clipboard_page = owned.clipboard_page.clone();
        lent.session.post(lent.link.download_behavior(lent.context.clone()));
        Ok(lent)
    }
}

impl Connection {
    /// Empties a borrowed context or disposes of it, so that the next session sees none of it, and releases a Grid's session.
    pub async fn give_back(&self, browser: &Browser) {
        if let Some(context) = self.context.clone() {
            let dispose = async {
                let made = browser.forget_contexts(|_| true).into_iter().filter_map(|it| it.created_as.clone());
                let dispose = |id| self.session.send(target::DisposeBrowserContextParams::new(id));
                let close = async {
                    let mut disposed: Vec<_> = made.map(dispose).collect();
                    match self.empty_context(browser).await {
                        Ok(warm) => *self.warm_context.lock() = Some(warm),
                        Err(reason) => {
                            crate::log::cold_context(reason);
                            disposed.push(dispose(context));
                        }
                    }
                    Reply::all_done(disposed).await
                };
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
