//! The time that a session has spent waiting for a person, which counts against no limit.

use std::time::Duration;

use tokio::time::Instant;

use crate::watched::Watched;

/// Stops while a person is being asked.
#[derive(Debug, Default)]
pub struct Clock(Watched<State>);

#[derive(Debug, Default)]
struct State {
    stopped_before: Duration,
    stopped_since: Option<Instant>,
}

pub(super) struct Stopped<'a>(&'a Clock);

impl Clock {
    /// How long it has stood still so far.
    pub fn stopped_for(&self) -> Duration {
        let state = self.0.lock();
        state.stopped_before + state.stopped_since.map(|since| since.elapsed()).unwrap_or_default()
    }

    /// Waits until it runs, and says how much longer than `known` it has then stood still.
    pub async fn stopped_beyond(&self, known: Duration) -> Duration {
        self.0.wait_for(|state| state.stopped_since.is_none().then(|| state.stopped_before.saturating_sub(known))).await
    }

    pub(super) fn stop(&self) -> Stopped<'_> {
        self.0.lock().stopped_since = Some(Instant::now());
        Stopped(self)
    }
}

impl Drop for Stopped<'_> {
    fn drop(&mut self) {
        let stopped_before = self.0.stopped_for();
        self.0.0.update(|state| *state = State { stopped_before, stopped_since: None });
    }
}
