//! How far one request has got, kept where whoever interrupts it can still read it.

use std::future::pending;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::located::Located;
use crate::clock::Clock;
use crate::error::{Error, Outcome};

/// The deadline and state of one request.
///
/// Handlers never watch the clock. They note here why they are still waiting and whether input has left, and are
/// dropped when time runs out.
#[derive(Debug, Default)]
pub struct Progress {
    clock: Arc<Clock>,
    cell_deadline: Option<Duration>,
    state: Mutex<State>,
    shortened: Notify,
}

#[derive(Debug, Default)]
struct State {
    limit: Limit,
    counting_from: Duration,
    is_one_attempt: bool,
    no_wait_after: bool,
    /// The limit does not pass before this much time has.
    least_time: Duration,
    has_arrived: bool,
    obstacle: Option<Error>,
    outcome: Option<Outcome>,
    field_is_secret: Option<bool>,
    /// Since when the journal has wanted the elements described, and those so far, each by its locator's text.
    locating: Option<(Instant, Vec<(String, Located)>)>,
}

/// How long a request may take.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) enum Limit {
    #[default]
    None,
    /// The caller's own, which always holds.
    Chosen(Duration),
    Default(Duration),
}

/// What the result of sending something says of its arrival.
pub(crate) enum Receipt {
    /// It may have had an effect, so it is never repeated.
    Possible,
    Nothing,
    /// The result tells all that there is to know.
    Answered,
}

/// The outcome before an attempt, for when the attempt proves to have had no effect.
pub(crate) struct Checkpoint<'a>(&'a Progress, Option<Outcome>);

impl Checkpoint<'_> {
    pub fn restore(&self) {
        self.0.state.lock().outcome = self.1;
    }
}

impl Limit {
    pub const ACTION: Self = Self::Default(Duration::from_secs(5));
    pub const NAVIGATION: Self = Self::Default(Duration::from_secs(30));
}

impl Progress {
    /// For a request made by a cell that must end when `clock` reads `cell_deadline`.
    pub fn new(clock: &Arc<Clock>, cell_deadline: Option<Duration>) -> Self {
        Self { clock: clock.clone(), cell_deadline, ..Self::default() }
    }

    /// What the request was last seen waiting for.
    pub fn obstacle(&self) -> Option<Error> {
        self.state.lock().obstacle.clone()
    }

    /// What would be known of the action if it stopped now. `None` for a request that changes nothing.
    pub fn outcome(&self) -> Option<Outcome> {
        self.state.lock().outcome
    }

    /// Part of the limit may have been `spent` on earlier attempts.
    pub(crate) fn set_limit(&self, limit: Limit, spent: Duration) {
        let mut state = self.state.lock();
        (state.limit, state.counting_from) = (limit, self.clock.now().saturating_sub(spent));
    }

    /// Work of many steps, such as typing a long text, gets the usual time for each, unless the caller chose a limit.
    pub(crate) fn restart_default_limit(&self) {
        let mut state = self.state.lock();
        if let Limit::Default(_) = state.limit {
            state.counting_from = self.clock.now();
        }
    }

    /// An action that loads a page or carries files gets a navigation's time, unless the caller chose a limit.
    pub(crate) fn allow_for_transfer(&self) {
        let mut state = self.state.lock();
        if let Limit::Default(_) = state.limit {
            state.limit = Limit::NAVIGATION;
        }
    }

    /// Until the request's limit or its cell's, whichever comes first.
    pub(crate) fn time_left(&self) -> Duration {
        let now = self.clock.now();
        let ends = self.end().map(|(end, _)| end).into_iter().chain(self.cell_deadline.filter(|end| *end > now));
        ends.min().map_or(Duration::MAX, |end| end.saturating_sub(now))
    }

    /// When the limit passes, and its length.
    fn end(&self) -> Option<(Duration, Duration)> {
        let State { limit, counting_from, least_time, .. } = *self.state.lock();
        let (Limit::Chosen(length) | Limit::Default(length)) = limit else { return None };
        Some((counting_from.checked_add(length.max(least_time))?, length))
    }

    pub(crate) fn has_no_limit(&self) -> bool {
        matches!(self.state.lock().limit, Limit::None)
    }

    pub(crate) fn set_one_attempt(&self, is_one_attempt: bool) {
        self.state.lock().is_one_attempt = is_one_attempt;
    }

    pub(crate) fn set_no_wait_after(&self, no_wait_after: bool) {
        self.state.lock().no_wait_after = no_wait_after;
    }

    pub(crate) fn no_wait_after(&self) -> bool {
        self.state.lock().no_wait_after
    }

    /// Gives `work` at least `least_time`, however short the limit is.
    pub(crate) async fn with_least_time<T>(&self, least_time: Duration, work: impl Future<Output = T>) -> T {
        self.state.lock().least_time = least_time;
        let done = work.await;
        self.state.lock().least_time = Duration::ZERO;
        self.shortened.notify_one();
        done
    }

    /// Does work of our own, which must not cost the request any of its time.
    pub(crate) async fn without_counting<T>(&self, work: impl Future<Output = T>) -> T {
        const LONGER_THAN_ANY_WORK: Duration = Duration::from_secs(24 * 60 * 60);
        let start = self.clock.now();
        let uncounted = async {
            let done = work.await;
            self.state.lock().counting_from += self.clock.now().saturating_sub(start);
            done
        };
        self.with_least_time(LONGER_THAN_ANY_WORK, uncounted).await
    }

    /// Whether to go back to the client rather than try again. Never once something has been sent.
    pub(crate) fn gives_way(&self) -> bool {
        let state = self.state.lock();
        state.is_one_attempt && state.outcome != Some(Outcome::Unknown)
    }

    /// Whether a navigation has its new document, and only waits for it to load.
    pub(crate) fn has_arrived(&self) -> bool {
        self.state.lock().has_arrived
    }

    pub(crate) fn set_arrived(&self) {
        self.state.lock().has_arrived = true;
    }

    /// What the page has said of the field that the request types into.
    pub(crate) fn field_is_secret(&self) -> Option<bool> {
        self.state.lock().field_is_secret
    }

    pub(crate) fn set_field_is_secret(&self, is_secret: Option<bool>) {
        self.state.lock().field_is_secret = is_secret;
    }

    pub(crate) fn start_locating(&self, is_wanted: bool) {
        self.state.lock().locating = is_wanted.then(|| (Instant::now(), Vec::new()));
    }

    pub(crate) fn keeps_located(&self) -> bool {
        self.state.lock().locating.is_some()
    }

    pub(crate) fn wants_located(&self, locator: &str) -> bool {
        self.state.lock().locating.as_ref().is_some_and(|(_, kept)| kept.iter().all(|(text, _)| text != locator))
    }

    pub(crate) fn keep_located(&self, locator: &str, located: Located, at: Instant) {
        if let Some((start, kept)) = &mut self.state.lock().locating {
            let ms = at.saturating_duration_since(*start).as_millis() as f64;
            kept.push((locator.to_owned(), Located { ms, ..located }));
        }
    }

    pub(crate) fn take_located(&self) -> Vec<(String, Located)> {
        self.state.lock().locating.as_mut().map(|(_, kept)| std::mem::take(kept)).unwrap_or_default()
    }

    pub(crate) fn set_located(&self, all: Vec<(String, Located)>) {
        if let Some((_, kept)) = &mut self.state.lock().locating {
            *kept = all;
        }
    }

    pub(crate) fn set_obstacle(&self, obstacle: Option<Error>) {
        self.state.lock().obstacle = obstacle;
    }

    pub(crate) fn reset_outcome(&self, is_action: bool) {
        self.state.lock().outcome = is_action.then_some(Outcome::NotSent);
    }

    /// The only way in which a request's outcome becomes unknown. It stays so if this is dropped half way.
    pub(crate) async fn send<T>(&self, sending: impl Future<Output = T>, receipt: impl FnOnce(&T) -> Receipt) -> T {
        let before = self.state.lock().outcome.replace(Outcome::Unknown);
        let sent = sending.await;
        let outcome = match receipt(&sent) {
            Receipt::Possible => Some(Outcome::Unknown),
            Receipt::Nothing => before.or(Some(Outcome::NotSent)),
            Receipt::Answered => None,
        };
        self.state.lock().outcome = outcome;
        sent
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint<'_> {
        Checkpoint(self, self.outcome())
    }

    /// Resolves with the limit once it has passed.
    pub(crate) async fn expired(&self) -> Duration {
        loop {
            match self.end() {
                Some((end, length)) if end <= self.clock.now() => return length,
                Some((end, _)) => tokio::select! {
                    _ = self.clock.reach(end) => {}
                    () = self.shortened.notified() => {}
                },
                None => return pending().await,
            }
        }
    }

    /// Waits for the latest start of something that takes `needed` and must be over before the cell is, if that is ahead.
    pub(crate) async fn last_moment(&self, needed: Duration) -> Option<()> {
        let moment = self.cell_deadline?.checked_sub(needed).filter(|moment| *moment > self.clock.now())?;
        self.clock.reach(moment).await;
        Some(())
    }
}
