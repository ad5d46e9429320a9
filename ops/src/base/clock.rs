//! The clock by which every limit of a session is counted. `js/client/clock.js` follows it.

use std::fmt;
use std::future::pending;
use std::sync::OnceLock;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::watched::Watched;

/// Stops while a person is being asked, has paused the script, or has taken over.
#[derive(Default)]
pub struct Clock {
    state: Watched<State>,
    follower: OnceLock<Box<dyn Fn(bool) + Send + Sync>>,
}

#[derive(Debug)]
struct State {
    /// What it read when it last started or stopped.
    reading: Duration,
    changed_at: Instant,
    /// Several reasons may hold at once.
    stops: usize,
}

impl Default for State {
    fn default() -> Self {
        Self { reading: Duration::ZERO, changed_at: Instant::now(), stops: 0 }
    }
}

impl State {
    fn now(&self) -> Duration {
        if self.stops == 0 { self.reading + self.changed_at.elapsed() } else { self.reading }
    }
}

pub(crate) struct Stopped<'a>(&'a Clock);

impl Clock {
    /// How long it has run so far.
    pub fn now(&self) -> Duration {
        self.state.lock().now()
    }

    /// Waits until [`Self::now`] has reached `moment`.
    pub async fn reach(&self, moment: Duration) {
        while self.now() < moment {
            let due = |state: &State| state.changed_at.checked_add(moment.saturating_sub(state.reading));
            match self.state.wait_for(|state| (state.stops == 0).then(|| due(state))).await {
                Some(due) => sleep_until(due).await,
                None => pending().await,
            }
        }
    }

    /// Has `follower` told whether it stands still, each time that changes.
    pub(crate) fn report_to(&self, follower: impl Fn(bool) + Send + Sync + 'static) {
        self.follower.get_or_init(|| Box::new(follower));
    }

    pub(crate) fn stop(&self) -> Stopped<'_> {
        self.change_stops(|stops| stops + 1);
        Stopped(self)
    }

    fn change_stops(&self, change: impl FnOnce(usize) -> usize) {
        self.state.update(|state| {
            let was_stopped = state.stops > 0;
            *state = State { reading: state.now(), changed_at: Instant::now(), stops: change(state.stops) };
            if let Some(follower) = self.follower.get().filter(|_| was_stopped != (state.stops > 0)) {
                follower(!was_stopped);
            }
        });
    }
}

impl fmt::Debug for Clock {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.state.fmt(formatter)
    }
}

impl Drop for Stopped<'_> {
    fn drop(&mut self) {
        self.0.change_stops(|stops| stops - 1);
    }
}
