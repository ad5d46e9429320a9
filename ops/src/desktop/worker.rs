//! A thread for calls that block, which a request can walk away from.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;

use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::codes;
use crate::error::Result;

type Job = Box<dyn FnOnce() + Send>;

/// Nothing ever joins the thread. It ends once this is dropped and its jobs are done.
pub struct Worker(mpsc::Sender<Job>);

impl Worker {
    pub fn new() -> Result<Self> {
        let (sender, jobs) = mpsc::channel::<Job>();
        let work = move || {
            for job in jobs {
                // The panic has been printed, and whoever waits for the job is told.
                drop(catch_unwind(AssertUnwindSafe(job)));
            }
        };
        let started = thread::Builder::new().name("desktop".into()).spawn(work);
        started.map(|_| Self(sender)).map_err(|cause| codes::REFUSED.error(format!("cannot start a thread: {cause}")))
    }

    /// A job does not start once the future is dropped. One that has started can tell from its token.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&CancellationToken) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, result) = oneshot::channel();
        let abandoned = CancellationToken::new();
        let _waiting = abandoned.clone().drop_guard();
        self.post(move || {
            if !abandoned.is_cancelled() {
                drop(sender.send(job(&abandoned)));
            }
        });
        result.await.map_err(|_| codes::REFUSED.error("the desktop gave an answer that could not be read"))?
    }

    pub fn post(&self, job: impl FnOnce() + Send + 'static) {
        drop(self.0.send(Box::new(job)));
    }
}
