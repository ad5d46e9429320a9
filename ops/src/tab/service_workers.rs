//! A service worker makes requests for a page, and the page's routes and offline emulation do not apply to them.
//!
//! In the isolated browser both are applied to the worker too. Elsewhere the worker also serves the user's tabs, which
//! must not be routed or taken offline, so the page bypasses it instead.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::timeout;

use super::Tab;
use super::settings::Setting;
use crate::cdp::targets::auto_attach;
use crate::cdp::{CdpSession, Event, Reply, fetch, network, runtime};
use crate::outbox::Topic;

/// A worker that has stopped answers only when it next starts, and gets its commands first.
const WORKER_REPLY_TIMEOUT: Duration = Duration::from_secs(1);

impl Tab {
    pub(super) fn is_offline(&self) -> bool {
        self.state.lock().settings.iter().any(|setting| match setting {
            Setting::Conditions(conditions) => conditions.is_offline(),
            other => matches!(other, Setting::Offline(true)),
        })
    }

    fn governs_requests(&self) -> bool {
        self.is_offline() || self.outbox.has_subscriber(self.id, Topic::Route) || self.policy.holds_files()
    }

    /// Has the browser attach us to the frames and workers that a session starts.
    pub(super) fn await_children(&self, session: &CdpSession) -> Reply {
        let governs = self.governs_requests();
        if governs && !self.capabilities.auto_attaches {
            session.post(network::SetBypassServiceWorkerParams::new(true));
        }
        let with_service_workers = if self.capabilities.auto_attaches {
            governs || self.context.options.has_identity()
        } else {
            self.policy.socket_fence().is_some()
        };
        let kinds: &[_] =
            if with_service_workers { &["iframe", "worker", "service_worker"] } else { &["iframe", "worker"] };
        session.send(auto_attach(kinds))
    }

    /// Call after the routes or the offline setting change. The commands are sent at once, awaited or not.
    pub(super) fn follow_service_workers(&self) -> impl Future<Output = ()> + use<'_> {
        let (governs, mut sessions) = (self.governs_requests(), self.state.lock().sessions.clone());
        sessions.extend(self.state.lock().workers.iter().filter(|_| !self.capabilities.auto_attaches).cloned());
        let update = |session: &CdpSession| match self.capabilities.auto_attaches {
            true => self.await_children(session),
            false => session.send(network::SetBypassServiceWorkerParams::new(governs)),
        };
        let updated = join_all(sessions.iter().map(update));
        drop(self.govern_service_workers());
        async move {
            let governed = async {
                updated.await;
                join_all(self.govern_service_workers()).await
            };
            let _ = timeout(WORKER_REPLY_TIMEOUT, governed).await;
        }
    }

    pub(super) fn service_worker_attached(self: &Arc<Self>, worker: &CdpSession) {
        self.state.lock().network.service_workers.push(worker.clone());
        let (tab, source) = (self.clone(), worker.clone());
        worker.listen(move |event| match event {
            // The worker waits for the debugger each time it starts.
            Event::Revived {} => source.post(runtime::RunIfWaitingForDebuggerParams::default()),
            event => tab.handle(&source, event),
        });
        worker.post(network::EnableParams::default());
        drop(self.govern_service_workers());
    }

    pub(super) fn users_worker_attached(self: &Arc<Self>, worker: &CdpSession) {
        self.state.lock().users_workers.push(worker.clone());
        let (tab, source) = (self.clone(), worker.clone());
        worker.listen(move |event| match event {
            Event::Revived {} => source.post(runtime::RunIfWaitingForDebuggerParams::default()),
            Event::SocketCreated { url, .. } => tab.socket_created(&url),
            _ => {}
        });
        worker.post(network::EnableParams::default());
        self.fence_sockets(worker);
        worker.post(runtime::RunIfWaitingForDebuggerParams::default());
    }

    fn govern_service_workers(&self) -> Vec<Reply> {
        let (is_offline, is_routed) = (self.is_offline(), self.outbox.has_subscriber(self.id, Topic::Route));
        let workers = self.state.lock().network.service_workers.clone();
        let govern = |worker: &CdpSession| {
            worker.post(network::SetCacheDisabledParams::new(is_routed));
            let routed = if is_routed {
                worker.send(fetch::EnableParams::default())
            } else {
                worker.send(fetch::DisableParams {})
            };
            [routed, self.emulate_offline(worker, is_offline)]
        };
        workers.iter().flat_map(govern).collect()
    }
}
