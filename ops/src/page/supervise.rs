//! Keeps a request from waiting on a page that will never answer.

use super::{Driver, is_navigated_away};
use crate::codes;
use crate::error::{Error, Result};
use crate::progress::Receipt;
use crate::tab::State;
use crate::tab::effects::Cause;

/// What became of input that was sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    Handled,
    /// The page answered it by opening a dialog, by closing, or in a way that made the browser detach us.
    Interrupted,
}

impl Driver<'_> {
    /// Runs `work` until it ends, or until the tab is in no state to let it.
    pub async fn supervise<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        // Input that is sent while a handler is still answering a dialog would be thrown away.
        let is_clear = |state: &State| self.stoppage(state).map(Err).or(state.dialogs.open.is_none().then_some(Ok(())));
        self.tab.state.wait_for(is_clear).await?;
        self.check_frame_by_id(self.frame)?;
        self.tab.repeat_unanswered_lowering();
        tokio::select! {
            biased;
            result = self.watch_over(work) => result,
            error = self.tab.stopped_for_printing() => Err(error),
        }
    }

    pub(super) async fn watch_over<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            result = work => result.map_err(|error| self.stoppage(&self.tab.state.lock()).unwrap_or(error)),
            error = self.tab.state.wait_for(|state| self.stoppage(state)) => Err(error),
            error = self.hang() => Err(error),
        }
    }

    fn stoppage(&self, state: &State) -> Option<Error> {
        let crash = || {
            state
                .health
                .is_crashed
                .then(|| codes::TAB_CRASHED.error(format!("the page in tab {} has crashed", self.tab.id)))
        };
        state.ending.map(|ending| ending.error(self.tab.id)).or_else(crash).or_else(|| state.unexpected_dialog())
    }

    /// Waits for the page to handle input that `sending` sends. From here on the action is never repeated.
    pub async fn deliver(&self, sending: impl Future<Output = Result<()>>) -> Result<Delivery> {
        self.progress
            .set_obstacle(Some(codes::TIMEOUT.error("the input was sent, but the page has not finished with it")));
        self.tab.state.lock().input.is_on_its_way = true;
        let sent = self.send(Cause::Input, self.unless_interrupted(sending), |_| Receipt::Possible).await;
        self.tab.state.lock().input.is_on_its_way = false;
        self.tab.state.lock().person.input_taken();
        match sent {
            Some(Err(error)) if !is_navigated_away(&error) => Err(error),
            Some(_) => Ok(Delivery::Handled),
            None => Ok(Delivery::Interrupted),
        }
    }

    /// A dialog blocks the page, so whatever waits on the page must stop for one that only the script can answer.
    pub(super) async fn unless_interrupted<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let interrupts = |state: &State| {
            matches!(state.ending, Some(crate::tab::Ending::Closed))
                || state.ending.is_some_and(crate::tab::Ending::is_interruption)
                || state.awaits_script()
        };
        tokio::select! {
            biased;
            result = work => Some(result),
            () = self.tab.state.wait_until(interrupts) => None,
        }
    }

    /// The error for an action that was interrupted with steps still to come.
    pub fn interruption(&self) -> Error {
        let state = self.tab.state.lock();
        let cause = state.dialogs.open.as_ref().map(|dialog| dialog.as_obstacle()).or_else(|| self.stoppage(&state));
        cause.unwrap_or_else(|| codes::DIALOG_OPEN.error("a dialog interrupted the action"))
    }
}
