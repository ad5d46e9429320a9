//! The client's requests that are under way, each on behalf of its cell.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tabshell_ops::live::CallUnderway;
use tabshell_ops::{Error, HostRequest, Ops, Outcome, Progress};
use tokio::task::{AbortHandle, JoinSet};

use super::SessionBuilder;
use super::host::Caller;
use super::link::Outbox;
use crate::codes;
use crate::kernel::protocol::{CellId, RequestId, ToKernel};
use crate::skill::calls;

const MAX_NAMED_REQUESTS: usize = 3;

#[derive(Default)]
pub struct Requests {
    tasks: JoinSet<RequestId>,
    pending: BTreeMap<RequestId, Pending>,
    /// The cells that have made a request after their end.
    lingering: BTreeSet<CellId>,
}

struct Pending {
    cell: Option<CellId>,
    label: String,
    progress: Arc<Progress>,
    task: AbortHandle,
    _shown: Option<CallUnderway>,
}

/// One request, as it came from the kernel.
pub struct Request {
    pub id: RequestId,
    pub caller: Caller,
    /// Only for error messages. The session enforces the deadline, and a request that was not awaited outlives it.
    pub cell_deadline: Option<Duration>,
    /// Whether anything but the running cell made it.
    pub is_stray: bool,
    pub label: String,
    pub text: String,
}

/// What a cell was waiting on when it was stopped.
#[derive(Default)]
pub struct Interrupted {
    /// The cell's own requests, each with what it was waiting for.
    pub own: Option<String>,
    /// The requests of earlier cells and listeners, which keep running.
    pub others: Option<String>,
    pub obstacle: Option<Error>,
    pub outcome: Option<Outcome>,
}

impl Requests {
    pub fn start(&mut self, request: Request, settings: &Arc<SessionBuilder>, ops: &Arc<Ops>, outbox: &Outbox) {
        let Request { id, caller, cell_deadline, is_stray, label, text } = request;
        let cell = caller.cell;
        self.lingering.extend(cell.filter(|_| is_stray));
        let progress = Arc::new(Progress::new(ops.clock(), cell_deadline));
        let mut answer =
            Box::pin(answer(id, text, caller, settings.clone(), ops.clone(), progress.clone(), outbox.clone()));
        // The first poll is here, so that requests begin in their order whatever the scheduler does.
        if (&mut answer).now_or_never().is_none() {
            let _shown = ops.show_call(&label, &progress, is_stray);
            self.pending.insert(id, Pending { cell, label, progress, task: self.tasks.spawn(answer), _shown });
        }
    }

    /// Forgets one request that has ended. Never resolves while there is none.
    pub async fn reap(&mut self) {
        match self.tasks.join_next().await {
            Some(Ok(id)) => drop(self.pending.remove(&id)),
            Some(Err(_aborted)) => {}
            None => std::future::pending().await,
        }
    }

    /// The cells that have left work behind, which may still make requests.
    pub fn take_lingering(&mut self) -> BTreeSet<CellId> {
        self.lingering.extend(self.pending.values().filter_map(|request| request.cell));
        std::mem::take(&mut self.lingering)
    }

    /// Fails the requests that listeners have under way. They belong to no cell, so nothing else would end them.
    pub fn reject_listeners(&mut self, outbox: &Outbox) {
        for (id, request) in self.pending.extract_if(.., |_, it| it.cell.is_none() && !it.task.is_finished()) {
            request.task.abort();
            let error = codes::STOPPED.error(format!("the user stopped {} in the live view", request.label));
            reject(id, Error { outcome: request.progress.outcome(), ..error }, outbox);
        }
    }

    /// Drops a cell's requests.
    pub fn interrupt(&mut self, cell: CellId) -> Interrupted {
        self.pending.retain(|_, request| !request.task.is_finished());
        let own: Vec<_> = self.pending.extract_if(.., |_, request| request.cell == Some(cell)).collect();
        let own = || own.iter().map(|(_, request)| request);
        own().for_each(|request| request.task.abort());
        Interrupted {
            own: describe(own()),
            others: describe(self.pending.values()),
            obstacle: own().find_map(|request| request.progress.obstacle()),
            outcome: own()
                .filter_map(|request| request.progress.outcome())
                .max_by_key(|seen| *seen == Outcome::Unknown),
        }
    }

    /// Drops every request, and waits until none can run.
    pub async fn clear(&mut self) {
        self.pending.clear();
        self.lingering.clear();
        self.tasks.shutdown().await;
    }
}

async fn answer(
    id: RequestId,
    text: String,
    caller: Caller,
    settings: Arc<SessionBuilder>,
    ops: Arc<Ops>,
    progress: Arc<Progress>,
    outbox: Outbox,
) -> RequestId {
    let host = |request| match request {
        HostRequest::ListSkills => std::future::ready(calls::list(&ops)).boxed(),
        HostRequest::RunSkill { skill, input } => calls::run(skill, input, &settings, &ops).boxed(),
        HostRequest::CallFunction { name, input } => settings.additions.call(name, input, caller.clone()).boxed(),
    };
    let call = ops.call(&text, &progress, &host);
    let reply = AssertUnwindSafe(call).catch_unwind().await.unwrap_or_else(|_| {
        Err(Error { outcome: progress.outcome(), ..codes::INTERNAL.error("the request's handler panicked") })
    });
    if let Err(error) = reply.and_then(|reply| outbox.send(&ToKernel::Reply(id), reply.as_bytes())) {
        reject(id, error, &outbox);
    }
    id
}

fn reject(id: RequestId, error: Error, outbox: &Outbox) {
    let send = |error| outbox.send(&ToKernel::ErrorReply(id), &serde_json::to_vec(&error).unwrap_or_default());
    // The second error only says that the first was too large.
    let _ = send(error).or_else(send);
}

fn describe<'a>(requests: impl ExactSizeIterator<Item = &'a Pending>) -> Option<String> {
    let unnamed = requests.len().saturating_sub(MAX_NAMED_REQUESTS);
    let mut names: Vec<_> = (requests.take(MAX_NAMED_REQUESTS))
        .map(|request| match request.progress.obstacle() {
            Some(obstacle) => format!("{} ({})", request.label, obstacle.message),
            None => request.label.clone(),
        })
        .collect();
    names.extend((unnamed > 0).then(|| format!("{unnamed} more")));
    (!names.is_empty()).then(|| names.join(", and "))
}
