//! A shared worker belongs to no tab, and Chromium's network emulation does not apply to it. So its WebSockets are
//! fenced by a script that runs before its own.

use parking_lot::Mutex;
use serde_json::json;
use url::Url;

use super::Browser;
use crate::cdp::events::TargetInfo;
use crate::cdp::{CdpSession, Event, network, runtime, target};
use crate::policy::Policy;

pub const KIND: &str = "shared_worker";
const FENCE: &str = include_str!(concat!(env!("OUT_DIR"), "/fence.js"));

/// The session and the target of each worker that we are attached to.
#[derive(Default)]
pub struct SharedWorkers(Mutex<Vec<(CdpSession, String)>>);

impl SharedWorkers {
    pub fn attached(&self, browser: &Browser, root: &CdpSession, session: CdpSession, worker: &TargetInfo) {
        if !browser.is_own_worker(worker) {
            session.post(runtime::RunIfWaitingForDebuggerParams::default());
            return root.post(super::tabs::detach(&session));
        }
        let (policy, source) = (browser.policy.clone(), session.clone());
        session.listen(move |event| match event {
            // The worker waits for the debugger each time it starts.
            Event::Revived {} => start(&policy, &source),
            Event::SocketCreated { url, .. } => drop(Url::parse(&url).map(|site| policy.open_socket(&site))),
            _ => {}
        });
        self.0.lock().push((session.clone(), worker.target_id.clone()));
        start(&browser.policy, &session);
    }

    pub fn detached(&self, session_id: &str) {
        let gone: Vec<_> = self.0.lock().extract_if(.., |(session, _)| session.id() == session_id).collect();
        gone.iter().for_each(|(session, _)| session.forget());
    }

    /// A running worker picks up no new fence or interception, so it is stopped. It restarts when a page next needs it.
    pub fn stop_all(&self, root: &CdpSession) {
        for (_, target) in self.0.lock().iter() {
            root.post(target::CloseTargetParams::new(target.clone()));
        }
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
