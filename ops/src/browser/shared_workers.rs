//! A shared worker belongs to no tab, and Chromium's network emulation does not apply to it. So its WebSockets are
//! fenced by a script that runs before its own.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;
use url::Url;

use super::Browser;
use crate::cdp::events::TargetInfo;
use crate::cdp::{CdpSession, Event, network, runtime, target};
use crate::policy::Policy;
use crate::watched::Watched;

pub const KIND: &str = "shared_worker";
const FENCE: &str = include_str!(concat!(env!("OUT_DIR"), "/fence.js"));

/// Those that we are attached to.
#[derive(Default)]
pub struct SharedWorkers(Mutex<Vec<SharedWorker>>);

#[derive(Clone)]
struct SharedWorker {
    session: CdpSession,
    target: String,
    is_running: Arc<Watched<bool>>,
}

impl SharedWorkers {
    pub fn attached(&self, browser: &Browser, root: &CdpSession, session: CdpSession, worker: &TargetInfo) {
        if !browser.is_own_worker(worker) {
            session.post(runtime::RunIfWaitingForDebuggerParams::default());
            return root.post(super::tabs::detach(&session));
        }
        let (policy, source) = (browser.policy.clone(), session.clone());
        let (context, is_running) = (browser.own_context.clone(), Arc::new(Watched::new(true)));
        let target = worker.target_id.clone();
        self.0.lock().push(SharedWorker { session: session.clone(), target, is_running: is_running.clone() });
        session.listen(move |event| {
            match &event {
                // The browser tells of any end of a worker so.
                Event::Crashed {} => return is_running.update(|it| *it = false),
                // The worker waits for the debugger each time it starts.
                Event::Revived {} => {
                    is_running.update(|it| *it = true);
                    start(&policy, &source);
                }
                Event::SocketCreated { url, .. } => drop(Url::parse(url).map(|site| policy.open_socket(&site))),
                _ => {}
            }
            context.trace(|traces| traces.note(&event));
        });
        start(&browser.policy, &session);
    }

    pub fn detached(&self, session_id: &str) {
        let gone: Vec<_> = self.0.lock().extract_if(.., |it| it.session.id() == session_id).collect();
        for worker in gone {
            worker.session.forget();
            worker.is_running.update(|it| *it = false);
        }
    }

    /// A running worker picks up no new fence or interception, so it is stopped. It restarts when a page next needs it.
    pub fn stop_all(&self, root: &CdpSession) {
        for worker in self.0.lock().iter() {
            root.post(target::CloseTargetParams::new(worker.target.clone()));
        }
    }

    /// Returns once none runs, and we have let go of each, so that the next session is attached to it as it starts again.
    pub async fn end_all(&self, root: &CdpSession) {
        self.stop_all(root);
        let all = self.0.lock().clone();
        for worker in all {
            worker.is_running.wait_until(|it| !*it).await;
            // It is refused if the browser has already detached us.
            let _ = root.send(super::tabs::detach(&worker.session)).await;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }
}

fn start(policy: &Policy, session: &CdpSession) {
    session.post(network::EnableParams::default());
    if let Some(fence) = policy.socket_fence() {
        let rules = json!(fence.as_ranked_expressions());
        session.post(runtime::EvaluateParams::new(format!("{FENCE}.fenceSockets({rules})")));
    }
    session.post(runtime::RunIfWaitingForDebuggerParams::default());
}

impl Browser {
    /// Whether a target is a worker of an origin that a tab of ours shows. One from a `data:` URL could be anybody's.
    pub(super) fn is_own_worker(&self, worker: &TargetInfo) -> bool {
        let origin = |address: &str| Url::parse(address).ok().map(|url| url.origin());
        let is_its_origin = |address: &str| origin(address).is_some_and(|it| Some(it) == origin(&worker.url));
        [KIND, "service_worker"].contains(&worker.r#type.as_str())
            && (self.capabilities().is_exclusive
                || worker.url.starts_with("data:")
                || self.tabs.held().iter().any(|tab| tab.state.lock().frames.iter().any(|it| is_its_origin(&it.url))))
    }
}
