//! Waits for the effects of the script's last actions: before a page is left, and before it is looked at.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use serde::Serialize;
use tokio::time::{Instant, sleep_until, timeout, timeout_at};

use super::document::Document;
use super::effects::{Outlook, Prospect};
use super::network::{Exchange, Exposure, Network};
use super::{Ending, State, Tab};
use crate::cdp::remote::Remote;
use crate::error::{Error, Outcome, Result};
use crate::notice::NoticeKind;
use crate::text::quote_url;
use crate::{codes, log};

/// The longest that pending effects can delay closing a tab.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(10);
/// The longest that a page which does not answer can delay a navigation over its timers.
const TIMERS_TIMEOUT: Duration = Duration::from_secs(2);
/// The longest that a look waits after an action, and while an application starts.
const LOOK_TIMEOUT: Duration = Duration::from_secs(3);
const FIRST_LOOK_TIMEOUT: Duration = Duration::from_secs(6);

/// How a look's wait has ended.
#[derive(Default)]
pub struct Settled {
    /// What is still under way, such as `POST "…" has not finished`.
    pub pending: Option<String>,
    /// Until when a timer that input has set may still change the page.
    pub timers_until: Option<Instant>,
}

/// `Rest` in `js/page/protocol.d.ts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Rest {
    since_input: Option<u128>,
    since_step: u128,
    is_fetching: bool,
    limit: u128,
}

impl Tab {
    /// Returns once nothing that an action set off is pending, or the page is in no state to go on with it.
    pub async fn settle(&self) {
        let Some(_open) = self.state.lock().network.effects.hold_open() else { return };
        loop {
            let Some(outlook) = self.state.lock().network.effects.outlook() else { return };
            let is_outdated = |state: &State| state.network.effects.revision() != outlook.revision;
            tokio::select! {
                biased;
                () = self.state.wait_until(is_stuck) => return,
                () = self.state.wait_until(is_outdated) => {}
                () = outlook.run_out(self) => {
                    if !is_outdated(&self.state.lock()) {
                        return;
                    }
                }
            }
        }
    }

    /// Waits, for no longer than `limit`, until the page shows what the last action or its load has set off.
    pub async fn settle_for_look(&self, limit: Duration) -> Settled {
        let (start, _open) = (Instant::now(), self.state.lock().network.effects.hold_open());
        let (mut end, mut timers_until) = (start + LOOK_TIMEOUT.min(limit), None);
        let is_at_rest = loop {
            if self.state.lock().network.effects.is_loading() {
                end = start + FIRST_LOOK_TIMEOUT.min(limit);
            }
            let Some(prospect) = self.state.lock().network.effects.prospect() else { break true };
            if end <= Instant::now() {
                break false;
            }
            let Ok(page) = timeout_at(end, self.page_with_engine()).await else { break false };
            let is_outdated = |state: &State| state.network.effects.look_revision() != prospect.revision;
            tokio::select! {
                biased;
                () = self.state.wait_until(is_stuck) => break true,
                () = self.state.wait_until(is_outdated) => {}
                rested = timeout_at(end, prospect.run_out(page, end)) => {
                    let Ok(until) = rested else { break false };
                    timers_until = until;
                    let mut state = self.state.lock();
                    if !is_outdated(&state) {
                        state.network.effects.note_at_rest();
                        break true;
                    }
                }
            }
        };
        let network = &self.state.lock().network;
        let busy = || (!is_at_rest && !limit.is_zero()).then(|| "the page is busy".to_owned());
        Settled { pending: unfinished(network, &network.effects.outstanding()).or_else(busy), timers_until }
    }

    /// The engine is installed apart from the wait, which starts over often and would install it each time.
    async fn page_with_engine(&self) -> Arc<Document> {
        let page = self.state.wait_for(|state| state.frames.get(&self.main_frame)?.document.clone()).await;
        // The read that follows reports a page that has gone.
        let _ = page.engine().await;
        page
    }

    /// As `settle`, for a page that is about to go. What is pending after the timeout is reported once, and given up.
    pub async fn settle_in_time(&self) -> Result<()> {
        let open = self.state.lock().network.effects.hold_open();
        let is_in_time = timeout(SETTLE_TIMEOUT, self.settle()).await.is_ok();
        let pending = self.pending_effects();
        let is_done = {
            let state = self.state.lock();
            let effects = &state.network.effects;
            // A dialog or a crash ends the wait early. A page that has closed itself was done.
            matches!(state.ending, Some(Ending::Closed))
                || if is_in_time {
                    !is_stuck(&state) || effects.pending().is_empty()
                } else {
                    effects.is_only_reading()
                }
        };
        if is_done {
            self.tell_of_loose_ends(open.is_some(), is_in_time);
        }
        self.abandon_effects();
        if is_done {
            return Ok(());
        }
        let message = format!("the last action in tab {} may not have taken effect: {pending}", self.id);
        Err(Error { outcome: Some(Outcome::Unknown), ..codes::UNFINISHED.error(message) })
    }

    /// Gives a notice of what is given up, where that is too little to call the action's outcome unknown.
    fn tell_of_loose_ends(&self, was_under_way: bool, is_in_time: bool) {
        let network = &self.state.lock().network;
        let named = |id: Option<u64>| network.get(id?).map(name_of);
        let unanswered = named(network.effects.unanswered()).map(|name| format!("{name} had no answer"));
        let repeated = named(network.effects.repeated_write().filter(|_| was_under_way));
        let repeated = repeated.map(|name| format!("it kept repeating {name}"));
        let busy = (!is_in_time).then(|| "it was still loading data".to_owned());
        if let Some(reason) = unanswered.or(repeated).or(busy) {
            let text = format!("The page in tab {} was left while {reason}. What was to follow is not done.", self.id);
            self.outbox.notify(NoticeKind::Warning, &reason, text);
        }
    }

    /// Whether leaving the page would cut off a request, other than a navigation, that an action depends on.
    /// If input has only just set a timer, that first gets a moment to lead to one.
    pub async fn would_lose_effects(&self) -> bool {
        let has_essential = |state: &State, is_navigation: bool| {
            let mut essential = state.network.effects.essential().into_iter().filter_map(|id| state.network.get(id));
            essential.any(|exchange| exchange.is_navigation == is_navigation)
        };
        let outlook = self.state.lock().network.effects.outlook_before_leaving();
        if let Some(outlook) = outlook {
            let is_decided =
                |state: &State| is_stuck(state) || has_essential(state, false) || has_essential(state, true);
            tokio::select! {
                biased;
                () = self.state.wait_until(is_decided) => {}
                _ = timeout(TIMERS_TIMEOUT, outlook.run_out(self)) => {}
            }
        }
        has_essential(&self.state.lock(), false)
    }

    /// For when the script is told that the outcome is unknown. Says whether a request was pending.
    pub fn abandon_effects(&self) -> bool {
        self.state.update(|state| state.network.effects.abandon())
    }

    /// Says what `settle` is waiting for.
    pub fn pending_effects(&self) -> String {
        let network = &self.state.lock().network;
        unfinished(network, &network.effects.pending()).unwrap_or_else(|| "the page is still at work on it".to_owned())
    }
}

fn unfinished(network: &Network, exchanges: &[u64]) -> Option<String> {
    let named = name_of(network.get(*exchanges.first()?)?);
    Some(match exchanges.len() - 1 {
        0 => format!("{named} has not finished"),
        others => format!("{named} and {others} more have not finished"),
    })
}

fn is_stuck(state: &State) -> bool {
    state.ending.is_some() || state.health.is_crashed || state.awaits_script()
}

fn name_of(exchange: &Exchange) -> String {
    match exchange.exposure {
        Exposure::Nothing => "a request".to_owned(),
        Exposure::Outline | Exposure::Whole => format!("{} {}", exchange.method, quote_url(&exchange.url)),
    }
}

/// Says whether there was any time left to wait.
async fn wait_out(what: &str, end: Instant) -> bool {
    let Some(length) = end.checked_duration_since(Instant::now()) else { return false };
    sleep_until(end).await;
    log::waited_out(what, length);
    true
}

impl Prospect {
    /// Gives the time until which a timer that input has set may still change the page.
    async fn run_out(&self, page: Arc<Document>, end: Instant) -> Option<Instant> {
        wait_out("a look's requests", self.requests_until).await;
        let rest = Rest {
            since_input: self.input_at.map(|at| at.elapsed().as_millis()),
            since_step: self.active_at.elapsed().as_millis(),
            is_fetching: self.is_fetching,
            limit: end.saturating_duration_since(Instant::now()).as_millis(),
        };
        let frames = self.documents.iter().filter(|it| it.id != page.id);
        let ask = async |document: &Arc<Document>| document.ask("comeToRest", Remote::from_value(&rest)).await;
        // A document that has gone has no timers.
        let answers = join_all(frames.chain([&page]).map(ask)).await;
        self.timers_until.filter(|_| answers.into_iter().any(|has_timers| has_timers.unwrap_or(false)))
    }
}

impl Outlook {
    async fn run_out(&self, tab: &Tab) {
        let Some(requests_until) = self.requests_until else { return pending().await };
        wait_out("requests", requests_until).await;
        if !self.has_set_timers().await || self.timers_until <= Instant::now() {
            return;
        }
        tokio::select! {
            _ = wait_out("timers", self.timers_until) => {}
            Some(()) = self.page_falls_idle(tab) => {}
        }
        self.has_set_timers().await;
    }

    /// `None` if the page cannot tell, as when a timer may have handed its work to a frame, a worker or a socket.
    async fn page_falls_idle(&self, tab: &Tab) -> Option<()> {
        let works_alone = || {
            let state = tab.state.lock();
            state.frames.iter().count() == 1
                && state.workers.is_empty()
                && !state.has_had_socket
                && !state.network.all().any(|exchange| exchange.is_worker_script)
        };
        let page = self.documents.first().filter(|_| tab.capabilities.is_headless() && works_alone())?;
        let left = self.timers_until.saturating_duration_since(Instant::now()).as_millis();
        page.ask::<()>("waitOutTimers", Remote::from_value(&left)).await.ok()?;
        (works_alone() && !tab.state.lock().network.has_open_requests()).then_some(())
    }

    /// Each page first runs its due timers, so their requests are reported before it answers.
    async fn has_set_timers(&self) -> bool {
        let ask = async |document: &Arc<Document>| document.ask("hasSetTimers", Remote::default()).await;
        // A document that has gone has no timers.
        join_all(self.documents.iter().map(ask)).await.into_iter().any(|answer| answer.unwrap_or(false))
    }
}
