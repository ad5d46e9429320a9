//! Says why a cell was stopped, and what it was waiting on.

use std::time::Duration;

use tabshell_ops::Error;

use super::requests::Interrupted;
use crate::codes;
use crate::kernel::protocol::Activity;

pub enum Reason {
    Cancelled,
    StoppedByUser,
    TimedOut(Duration),
}

pub struct Stop {
    pub reason: Reason,
    pub interrupted: Interrupted,
}

impl Stop {
    pub fn error(self, activity: Activity) -> Error {
        let Interrupted { own, others, obstacle, outcome } = self.interrupted;
        let doing = match (activity, own, others) {
            (Activity::Computing, ..) => "running JavaScript that never yielded, such as an endless loop".into(),
            (Activity::ComputingElsewhere, ..) => {
                "waiting for a listener or an earlier cell's callback that never yielded; that was stopped too".into()
            }
            (Activity::NotBegun, ..) => "waiting for the kernel; none of it ran".into(),
            (_, Some(own), _) => format!("waiting for {own}"),
            (Activity::WaitingForTimer, ..) => "waiting for a timer, or for an event that did not come".into(),
            (Activity::Idle, _, Some(others)) => {
                format!("waiting for a promise; still under way from before: {others}")
            }
            (Activity::Idle, ..) => "waiting for a promise that never settled".into(),
        };
        let mut error = match self.reason {
            Reason::Cancelled => codes::CANCELLED.error(format!("the cell was cancelled while {doing}")),
            Reason::StoppedByUser => {
                codes::STOPPED.error(format!("the user stopped the cell in the live view, while it was {doing}"))
            }
            Reason::TimedOut(limit) => {
                let message = format!("the cell timed out after {} ms while {doing}", limit.as_millis());
                Error { timed_out: true, ..codes::CELL_TIMEOUT.error(message) }
            }
        };
        if let Some(obstacle) = obstacle {
            error.hint = format!("{} {}", obstacle.hint, error.hint).into();
        }
        Error { outcome, ..error }
    }
}
