//! A look first waits for what the last action or load has set off, and says what is still pending.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::error::Result;
use crate::notice::NoticeKind;
use crate::page::Driver;
use crate::tab::settle::Settled;
use crate::view::{NO_CHANGES, Options};

/// How often a page is read again that has answered input with nothing but a timer.
const RETRY_INTERVAL: Duration = Duration::from_millis(250);

impl Driver<'_> {
    pub async fn snapshot(&self, options: &Options) -> Result<String> {
        let Settled { pending, timers_until } = self.settle(!options.after_failure).await?;
        let mut text = self.view_now(options, pending.as_deref()).await?;
        while text == NO_CHANGES
            && let Some(until) = timers_until.filter(|until| *until > Instant::now())
            && self.progress.time_left() > 4 * RETRY_INTERVAL
        {
            sleep_until(until.min(Instant::now() + RETRY_INTERVAL)).await;
            text = self.view_now(options, self.settle(true).await?.pending.as_deref()).await?;
        }
        Ok(text)
    }

    /// For a look whose result has no place for words of ours.
    pub async fn settle_or_notify(&self) -> Result<()> {
        let (outbox, tab) = (&self.browser.services.outbox, self.tab.id);
        match self.settle(true).await?.pending {
            Some(it) => outbox.notify(NoticeKind::Loading, tab, format!("Tab {tab} was still loading: {it}.")),
            None => outbox.withdraw(NoticeKind::Loading, &tab.to_string()),
        }
        Ok(())
    }

    async fn settle(&self, waits: bool) -> Result<Settled> {
        // A page that the policy refuses is not waited for.
        self.document(self.frame).await?;
        if self.tab.shows_pdf() && self.other_blocker().is_none() {
            return Ok(Settled::default());
        }
        Ok(self.tab.settle_for_look(if waits { self.progress.time_left() / 2 } else { Duration::ZERO }).await)
    }
}
