//! The cell that is running, and when it must be stopped.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};
use tabshell_ops::Clock;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::cell::{Cell, CellResult};
use super::stop::{Reason, Stop};
use crate::kernel::protocol::CellId;

pub struct Running {
    pub id: CellId,
    pub cell: Box<Cell>,
    /// Moved out of `cell`, to be shared with each of its requests.
    pub request_meta: Arc<Map<String, Value>>,
    pub start: Instant,
    /// When the cell times out or, once it is being stopped, when the kernel is killed.
    pub deadline: Option<Instant>,
    /// How long the clock had been paused for approvals when the deadline was set.
    pub waited_before: Duration,
    pub stop: Option<Stop>,
    pub users_stop: CancellationToken,
    pub reply: oneshot::Sender<CellResult>,
}

/// Resolves when the running cell must be stopped, or when the kernel has failed to stop it.
pub async fn interruption(running: Option<&mut Running>, clock: &Clock) -> Reason {
    let Some(Running { cell, deadline, waited_before, stop, users_stop, .. }) = running else { return pending().await };
    let expiry = async {
        let Some(deadline) = deadline else { return pending().await };
        loop {
            sleep_until(*deadline).await;
            let waited = if stop.is_none() { clock.stopped_beyond(*waited_before).await } else { Duration::ZERO };
            if waited.is_zero() {
                return;
            }
            (*deadline, *waited_before) = (*deadline + waited, *waited_before + waited);
        }
    };
    tokio::select! {
        () = cell.cancellation.cancelled(), if stop.is_none() => Reason::Cancelled,
        () = users_stop.cancelled(), if stop.is_none() => Reason::StoppedByUser,
        () = expiry => Reason::TimedOut(cell.timeout.unwrap_or_default()),
    }
}
