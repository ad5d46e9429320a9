//! Waits for the effects of the script's last actions.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::{Instant, sleep_until, timeout};

use super::document::Document;
use super::effects::Outlook;
use super::network::Exposure;
use super::{Ending, State, Tab};
use crate::cdp::remote::Remote;
use crate::codes;
use crate::error::{Error, Outcome, Result};
use crate::text::quote_url;

/// The longest that pending effects can delay closing a tab.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(10);

impl Tab {
    /// Returns once nothing that an action set off is pending, or the page is in no state to go on with it.
    pub async fn settle(&self) {
        let Some(_open) = self.state.lock().network.effects.hold_open() else { return };
        let is_stuck = |state: &State| state.ending.is_some() || state.health.is_crashed || state.awaits_script();
        loop {
            let Some(outlook) = self.state.lock().network.effects.outlook() else { return };
            let is_outdated = |state: &State| state.network.effects.revision() != outlook.revision;
            tokio::select! {
                biased;
                () = self.state.wait_until(is_stuck) => return,
                () = self.state.wait_until(is_outdated) => {}
                () = outlook.run_out() => {
                    if !is_outdated(&self.state.lock()) {
                        return;
                    }
                }
            }
        }
    }

    /// As `settle`, for a page that is about to go. What is pending after the timeout is reported once, and given up.
    pub async fn settle_in_time(&self) -> Result<()> {
        let is_in_time = timeout(SETTLE_TIMEOUT, self.settle()).await.is_ok();
        let pending = self.pending_effects();
        // A dialog or a crash ends the wait early. A page that has closed itself was done.
        let was_cut_short = self.abandon_effects() && !matches!(self.state.lock().ending, Some(Ending::Closed));
        if is_in_time && !was_cut_short {
            return Ok(());
        }
        let message = format!("the last action in tab {} may not have taken effect: {pending}", self.id);
        Err(Error { outcome: Some(Outcome::Unknown), ..codes::UNFINISHED.error(message) })
    }

    /// Whether leaving the page now would cut off a request, other than a navigation, that an action depends on.
    pub fn would_lose_effects(&self) -> bool {
        let network = &self.state.lock().network;
        network.effects.essential().into_iter().filter_map(|id| network.get(id)).any(|exchange| !exchange.is_navigation)
    }

    /// For when the script is told that the outcome is unknown. Says whether a request was pending.
    pub fn abandon_effects(&self) -> bool {
        self.state.update(|state| state.network.effects.abandon())
    }

    /// Says what `settle` is waiting for.
    pub fn pending_effects(&self) -> String {
        let network = &self.state.lock().network;
        let pending = network.effects.pending();
        let Some(oldest) = pending.first().and_then(|id| network.get(*id)) else {
            return "the page is still at work on it".to_owned();
        };
        let named = match oldest.exposure {
            Exposure::Nothing => "a request".to_owned(),
            Exposure::Outline | Exposure::Whole => format!("{} {}", oldest.method, quote_url(&oldest.url)),
        };
        match pending.len() - 1 {
            0 => format!("{named} has not finished"),
            others => format!("{named} and {others} more have not finished"),
        }
    }
}

impl Outlook {
    async fn run_out(&self) {
        let Some(requests_until) = self.requests_until else { return pending().await };
        if requests_until > Instant::now() {
            sleep_until(requests_until).await;
        }
        if self.has_set_timers().await && self.timers_until > Instant::now() {
            sleep_until(self.timers_until).await;
            self.has_set_timers().await;
        }
    }

    /// Each page first runs its due timers, so their requests are reported before it answers.
    async fn has_set_timers(&self) -> bool {
        let ask = async |document: &Arc<Document>| document.ask("hasSetTimers", Remote::default()).await;
        // A document that has gone has no timers.
        join_all(self.documents.iter().map(ask)).await.into_iter().any(|answer| answer.unwrap_or(false))
    }
}
