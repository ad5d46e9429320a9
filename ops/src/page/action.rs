//! The one loop that tries an action again, and the one way in which an action is sent.

use super::Driver;
use super::wait::Until;
use crate::error::{Error, Result};
use crate::progress::Receipt;
use crate::tab::document::is_navigated_away;
use crate::tab::effects::Cause;
use crate::{codes, log};

pub(super) type Attempt<T> = Result<T, Setback>;

/// Why an attempt has ended without a result.
pub(super) enum Setback {
    /// It had no effect, and a later one may succeed.
    Blocked(Error, Until),
    /// It was refused, is known to have had no effect, and is not retried.
    Rejected(Error),
    /// Whatever it has sent may have had an effect.
    Failed(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Driver<'_> {
    /// Makes attempts until one is not blocked. Each is told how many in a row before it met the same obstacle.
    pub(super) async fn retry<T, F>(&self, mut attempt: impl FnMut(u32) -> F) -> Result<T>
    where
        F: Future<Output = Attempt<T>>,
    {
        let (mut last_code, mut repeats) = (None, 0);
        loop {
            let checkpoint = self.progress.checkpoint();
            let (reason, until) = match attempt(repeats).await {
                Ok(done) => return Ok(done),
                Err(Setback::Failed(error)) => return Err(error),
                Err(Setback::Rejected(error)) => {
                    checkpoint.restore();
                    return Err(error);
                }
                Err(Setback::Blocked(reason, until)) => (reason, until),
            };
            checkpoint.restore();
            log::retry(&reason);
            repeats =
                if last_code.replace(reason.code.clone()).as_ref() == Some(&reason.code) { repeats + 1 } else { 1 };
            if !is_navigated_away(&reason) {
                self.progress.set_obstacle(Some(reason));
            }
            self.wait(until).await?;
            if self.progress.gives_way() {
                return Err(codes::GAVE_WAY.error("the element is not ready"));
            }
        }
    }

    /// Sends the page something that changes it. The outcome is unknown from here on, unless `receipt` says otherwise.
    pub(super) async fn send<T>(
        &self,
        cause: Cause,
        sending: impl Future<Output = T>,
        receipt: impl FnOnce(&T) -> Receipt,
    ) -> T {
        self.follow(cause);
        self.progress.send(sending, receipt).await
    }
}

impl Setback {
    pub(super) fn unless_unrun(error: Error) -> Self {
        if error.is(codes::DOCUMENT_GONE) { Self::Blocked(error, Until::TabAnswers) } else { Self::Failed(error) }
    }

    /// For input that the page did not receive. A browser prompt drops all input, so then it had no effect.
    pub(super) fn of_dropped_input(error: Error) -> Self {
        if error.is(codes::BROWSER_PROMPT) { Self::Rejected(error) } else { Self::Failed(error) }
    }
}
