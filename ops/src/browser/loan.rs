//! One browser for session after session, each in a browser context of its own.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use tokio::time::timeout;

use super::Browser;
use super::choice::BrowserChoice;
use crate::Shared;
use crate::cdp::{browser, target};
use crate::chrome::discovery;
use crate::config::Config;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::tab::Ending;

/// A browser that takes longer than this to drop a context is not lent again.
const RETURN_LIMIT: Duration = Duration::from_secs(10);

/// Keeps a browser running for the sessions that name it in [`Config::lender`]. They must take turns, and have the
/// configuration that it has.
#[derive(Clone)]
pub struct Lender(Arc<Shared>);

impl Lender {
    /// `None` for a lasting profile, whose logins a new context would not have. For the same reason the user's Chrome
    /// is only looked for, and each session connects to it by itself.
    pub fn new(config: &Config) -> Result<Option<Self>> {
        if config.profile.is_some() {
            return Ok(None);
        }
        let mut shared = Shared::new(config.clone(), drop)?;
        shared.lends = true;
        Ok(Some(Self(Arc::new(shared))))
    }

    /// Starts the browser, unless it is running.
    pub async fn start(&self) -> Result<()> {
        match &self.0.config.browser {
            BrowserChoice::Chrome(name) => {
                discovery::connect(&self.0.config.state, name.as_deref(), None).await.map(drop)
            }
            _ => self.0.start_browser().await.map(drop),
        }
    }

    /// Ends the browser.
    pub async fn close(&self) {
        self.0.end_browser().await;
    }

    /// From now on the browser's events go to `borrower`.
    pub(super) async fn lend(&self, borrower: &Arc<Shared>) -> Result<Browser> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            browser_context_id: browser::BrowserContextId,
        }
        let owned = Box::pin(self.0.start_browser()).await?;
        let create = target::CreateBrowserContextParams { dispose_on_detach: Some(true), ..Default::default() };
        let Created { browser_context_id } = owned.session.send(create).read().await?;
        let mut lent = Browser::on(borrower, owned.session.clone(), owned.incoming.clone());
        lent.context = Some(browser_context_id);
        lent.clipboard_desk = owned.clipboard_desk.clone();
        lent.session.post(lent.download_behavior());
        Ok(lent)
    }
}

impl Browser {
    /// Gives back what was borrowed or booked. Nothing of a context is left for the next session to meet.
    pub async fn give_back(&self, shared: &Shared) {
        if let Some(context) = self.context.clone() {
            let dispose = async {
                self.hold_popups(shared, false).await?;
                let close =
                    async { self.session.send(target::DisposeBrowserContextParams::new(context)).await.map(drop) };
                self.empty_clipboard_after(shared, close).await
            };
            if !matches!(timeout(RETURN_LIMIT, dispose).await, Ok(Ok(()))) {
                self.session.disconnect();
            }
            shared.tabs.end_where(Ending::Closed, |_| true);
        }
        if let Some(booking) = &self.booking
            && let Err(cause) = booking.release().await
        {
            let text = format!("The Grid's session could not be released: {cause}.");
            shared.outbox.notify(NoticeKind::Browser, "grid", text);
        }
    }
}

impl fmt::Debug for Lender {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Lender")
    }
}
