//! Stops JavaScript that keeps the isolate from reading an urgent message.

use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use deno_core::v8::IsolateHandle;
use parking_lot::{Condvar, Mutex};

/// Code that yields within this time is left to finish, so that a cancellation rarely tears a bystander's work.
const PATIENCE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Watchdog {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    isolate: Option<IsolateHandle>,
    demands: usize,
    has_terminated: bool,
    is_retired: bool,
}

impl Watchdog {
    /// Nothing is terminated before this, so that the client always loads whole.
    pub fn guard(&self, isolate: IsolateHandle) {
        self.state.lock().isolate = Some(isolate);
    }

    /// Terminates whatever runs, again and again, until [`Self::attend`] is called.
    pub fn demand_attention(self: &Arc<Self>) -> io::Result<()> {
        self.state.lock().demands += 1;
        let watchdog = self.clone();
        thread::Builder::new().name("watchdog".into()).spawn(move || watchdog.insist()).map(drop)
    }

    pub fn attend(&self) {
        let mut state = self.state.lock();
        state.demands = state.demands.saturating_sub(1);
        self.changed.notify_all();
    }

    /// Whether execution was terminated since this was last asked.
    pub fn take_termination(&self) -> bool {
        std::mem::take(&mut self.state.lock().has_terminated)
    }

    pub fn retire(&self) {
        self.state.lock().is_retired = true;
        self.changed.notify_all();
    }

    fn insist(&self) {
        let mut state = self.state.lock();
        let is_waiting = |state: &mut State| state.demands > 0 && !state.is_retired;
        while self.changed.wait_while_for(&mut state, is_waiting, PATIENCE).timed_out() && is_waiting(&mut state) {
            state.has_terminated = state.isolate.as_ref().is_some_and(IsolateHandle::terminate_execution);
        }
    }
}
