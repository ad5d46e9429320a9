//! Terminates JavaScript that keeps the isolate from reading a cancellation.

use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use deno_core::v8::IsolateHandle;
use parking_lot::{Condvar, Mutex};

/// Code that yields within this time is left to finish, so that a cancellation rarely terminates another cell's
/// callback.
const TERMINATION_DELAY: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Watchdog {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    isolate: Option<IsolateHandle>,
    pending_interrupts: usize,
    has_terminated: bool,
    is_shut_down: bool,
}

impl Watchdog {
    /// Nothing is terminated before this call, so the client always finishes loading.
    pub fn attach(&self, isolate: IsolateHandle) {
        self.state.lock().isolate = Some(isolate);
    }

    /// Terminates whatever runs, at each `TERMINATION_DELAY`, until [`Self::acknowledge`] is called.
    pub fn request_interrupt(self: &Arc<Self>) -> io::Result<()> {
        self.state.lock().pending_interrupts += 1;
        let watchdog = self.clone();
        thread::Builder::new().name("watchdog".into()).spawn(move || watchdog.terminate_until_acknowledged()).map(drop)
    }

    pub fn acknowledge(&self) {
        let mut state = self.state.lock();
        state.pending_interrupts = state.pending_interrupts.saturating_sub(1);
        self.changed.notify_all();
    }

    /// Whether execution was terminated since this was last asked.
    pub fn take_termination(&self) -> bool {
        std::mem::take(&mut self.state.lock().has_terminated)
    }

    pub fn shut_down(&self) {
        self.state.lock().is_shut_down = true;
        self.changed.notify_all();
    }

    fn terminate_until_acknowledged(&self) {
        let mut state = self.state.lock();
        let is_waiting = |state: &mut State| state.pending_interrupts > 0 && !state.is_shut_down;
        while self.changed.wait_while_for(&mut state, is_waiting, TERMINATION_DELAY).timed_out()
            && is_waiting(&mut state)
        {
            state.has_terminated = state.isolate.as_ref().is_some_and(IsolateHandle::terminate_execution);
        }
    }
}
