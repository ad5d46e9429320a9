//! How far one request has got, kept where whoever interrupts it can still read it.

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::error::{Error, Outcome};

/// The deadline and state of one request.
///
/// Handlers never watch the clock. They note here why they are still waiting and whether input has left, and are
/// dropped when time runs out.
#[derive(Debug, Default)]
pub struct Progress {
    cell_deadline: Option<Instant>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    obstacle: Option<Error>,
    outcome: Option<Outcome>,
}

impl Progress {
    /// For a request made by a cell that must end by `cell_deadline`.
    pub fn new(cell_deadline: Option<Instant>) -> Self {
        Self { cell_deadline, state: Mutex::default() }
    }

    /// What the request was last seen waiting for.
    pub fn obstacle(&self) -> Option<Error> {
        self.state.lock().obstacle.clone()
    }

    /// What would be known of the action if it stopped now. `None` for a request that changes nothing.
    pub fn outcome(&self) -> Option<Outcome> {
        self.state.lock().outcome
    }

    pub(crate) fn cell_deadline(&self) -> Option<Instant> {
        self.cell_deadline
    }

    pub(crate) fn set_obstacle(&self, obstacle: Option<Error>) {
        self.state.lock().obstacle = obstacle;
    }

    pub(crate) fn set_outcome(&self, outcome: Outcome) {
        self.state.lock().outcome = Some(outcome);
    }
}
