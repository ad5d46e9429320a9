//! The cell that is running, and when it must be stopped.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, OptionFuture};
use serde_json::{Map, Value};
use tabshell_ops::{Clock, Error, Picture, Result};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep_until};

use super::cell::{Cell, CellResult};
use super::failed_page::{Seen, Showing};
use super::stop::{Reason, Stop};
use crate::failure::Failure;
use crate::kernel::protocol::CellId;

pub struct Running {
    pub id: CellId,
    pub cell: Box<Cell>,
    /// Moved out of `cell`, to be shared with each of its requests.
    pub request_meta: Arc<Map<String, Value>>,
    pub start: Instant,
    /// When the cell times out, by the session's clock.
    pub deadline: Option<Duration>,
    /// When the kernel is killed, once the cell is being stopped. No pause puts that off.
    pub kill_at: Option<Instant>,
    pub stop: Option<Stop>,
    /// Set once a script's code has ended.
    pub settling: Option<Settling>,
    /// Set once it has ended, if a page has more to tell.
    pub showing: Option<Showing>,
    /// What that look has kept.
    pub failed_page: Option<Picture>,
    pub reply: oneshot::Sender<CellResult>,
}

impl Running {
    pub fn is_ending(&self) -> bool {
        self.stop.is_some() || self.showing.is_some()
    }
}

/// A script is over only once its last actions have had their effects, since its tabs close next.
pub struct Settling {
    pub effects: BoxFuture<'static, Result<()>>,
    /// How its code ended.
    pub failure: Option<Failure>,
}

impl Settling {
    /// A script's own failure says more than `error` does, but may no longer say that it is safe to repeat.
    pub fn failure_with(self, error: Option<Error>) -> Option<Failure> {
        match (self.failure, error) {
            (Some(mut failure), Some(error)) => {
                failure.error.outcome = error.outcome.or(failure.error.outcome);
                Some(failure)
            }
            (failure, error) => failure.or(error.map(Failure::from)),
        }
    }
}

pub enum Change {
    Interrupted(Reason),
    Settled(Result<()>),
    Looked(Seen),
}

/// Resolves when the running cell has settled or must be stopped, or when the kernel has failed to stop it.
pub async fn next_change(running: Option<&mut Running>, clock: &Clock) -> Change {
    let Some(Running { cell, deadline, kill_at, stop, settling, showing, .. }) = running else {
        return pending().await;
    };
    if let Some(Showing { look, .. }) = showing {
        return Change::Looked(cell.cancellation.run_until_cancelled(look).await.unwrap_or_default());
    }
    let expiry = async {
        match (kill_at, deadline) {
            (Some(kill_at), _) => sleep_until(*kill_at).await,
            (None, Some(deadline)) => clock.reach(*deadline).await,
            (None, None) => pending().await,
        }
    };
    let settled = OptionFuture::from(settling.as_mut().map(|settling| &mut settling.effects));
    tokio::select! {
        () = cell.cancellation.cancelled(), if stop.is_none() => Change::Interrupted(Reason::Cancelled),
        () = expiry => Change::Interrupted(Reason::TimedOut(cell.timeout.unwrap_or_default())),
        Some(settled) = settled => Change::Settled(settled),
    }
}
