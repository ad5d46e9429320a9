//! A tab's dedicated workers, in which scripts can run functions as they do in a frame.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use url::Url;

use super::document::{Document, DocumentRef};
use super::{State, Tab};
use crate::cdp::CdpSession;
use crate::cdp::events::{ContextFrame, ContextInfo};
use crate::error::Result;
use crate::outbox::Topic;
use crate::policy::{Permission, has_no_site};

/// Older browsers do not say when a worker's script has run, and none says so of a worker that was there before us.
const LOAD_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Worker {
    pub(super) session: CdpSession,
    url: String,
    /// Its global scope. The worker's session stands for its frame.
    scope: Option<Arc<Document>>,
    is_loaded: bool,
}

#[derive(Serialize)]
pub struct WorkerView {
    url: String,
    place: DocumentRef,
}

impl Worker {
    pub(super) fn new(session: &CdpSession, url: &str) -> Self {
        Self { session: session.clone(), url: url.to_owned(), scope: None, is_loaded: false }
    }
}

impl State {
    pub(super) fn worker_scope(&self, id: &str) -> Option<&Arc<Document>> {
        self.worker(id)?.scope.as_ref()
    }

    pub(super) fn worker(&self, id: &str) -> Option<&Worker> {
        self.dedicated_workers.iter().find(|worker| worker.session.id() == id)
    }

    pub(super) fn worker_loaded(&mut self, id: &str) {
        if let Some(worker) = self.dedicated_workers.iter_mut().find(|worker| worker.session.id() == id) {
            worker.is_loaded = true;
        }
    }
}

impl Tab {
    /// A worker's scope, if the policy permits it. `None` if there is no such worker.
    pub fn permitted_worker(&self, id: &str, permission: Permission) -> Option<Result<Arc<Document>>> {
        let state = self.state.lock();
        let worker = state.worker(id)?;
        let scope = worker.scope.clone()?;
        let used = |site: Option<Url>| site.map_or(Ok(()), |site| self.policy.use_site(&site));
        Some(self.check_worker(&state, worker, permission).and_then(used).map(|()| scope))
    }

    /// Returns at once for anything but a worker that is still loading.
    pub async fn let_worker_load(&self, id: &str) {
        let loaded = self.state.wait_until(|state| state.worker(id).is_none_or(|worker| worker.is_loaded));
        if tokio::time::timeout(LOAD_TIMEOUT, loaded).await.is_err() {
            self.state.update(|state| state.worker_loaded(id));
        }
    }

    /// Gives the worker's site. One that has none may be any frame's.
    fn check_worker(&self, state: &State, worker: &Worker, permission: Permission) -> Result<Option<Url>> {
        let site = Url::parse(&worker.url).ok().filter(|url| !has_no_site(url));
        match &site {
            Some(site) => self.policy.check(permission, Some(site))?,
            None => state.frames.iter().try_for_each(|frame| frame.check(&self.policy, permission))?,
        }
        Ok(site)
    }

    pub(super) fn worker_views(&self, state: &State) -> Vec<WorkerView> {
        state.dedicated_workers.iter().filter_map(|worker| self.view_of(state, worker)).collect()
    }

    fn view_of(&self, state: &State, worker: &Worker) -> Option<WorkerView> {
        self.check_worker(state, worker, Permission::Access).ok()?;
        Some(WorkerView { url: worker.url.clone(), place: worker.scope.as_ref()?.place() })
    }

    pub(super) fn worker_started(&self, state: &mut State, session: &CdpSession, context: ContextInfo) {
        let Some(worker) = state.dedicated_workers.iter_mut().find(|worker| worker.session == *session) else { return };
        let aux_data = ContextFrame { frame_id: session.id().to_owned(), is_default: true };
        worker.scope =
            Some(Arc::new(Document::new(session.clone(), ContextInfo { aux_data, ..context }, Default::default())));
        if let Some(view) = state.worker(session.id()).and_then(|worker| self.view_of(state, worker)) {
            self.outbox.emit(self.id, Topic::Worker, view);
        }
    }

    pub(super) fn worker_ended(&self, state: &mut State, session: &CdpSession) {
        for worker in state.dedicated_workers.extract_if(.., |worker| worker.session == *session) {
            self.outbox.emit(self.id, Topic::WorkerClosed, worker.session.id());
        }
    }
}
