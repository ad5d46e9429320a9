//! Blocks WebSockets and WebRTC to refused sites. CDP cannot pause them, but it can emulate being offline by URL.
//!
//! Each target has one network emulation: `emulateNetworkConditions` and its `ByRule` form overwrite each other.

use std::sync::Arc;

use chromiumoxide::types::{Method, MethodId};
use futures_util::future::{JoinAll, join_all};
use serde::Serialize;
use url::Url;

use super::Tab;
use super::conditions::Throttle;
use crate::cdp::{CdpSession, Reply, network};
use crate::codes;
use crate::notice::NoticeKind;
use crate::policy::Fence;

/// Written by hand because the generated protocol types lack the per-rule `offline` field.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EmulateByRule {
    matched_network_conditions: Vec<Rule>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    url_pattern: String,
    offline: bool,
    /// In percent.
    packet_loss: u8,
    latency: f64,
    download_throughput: f64,
    upload_throughput: f64,
}

impl Method for EmulateByRule {
    fn identifier(&self) -> MethodId {
        "Network.emulateNetworkConditionsByRule".into()
    }
}

impl Rule {
    fn new(url_pattern: String, offline: bool, throttle: Throttle) -> Self {
        let [download_throughput, upload_throughput] = throttle.throughputs();
        Self { url_pattern, offline, packet_loss: 0, latency: throttle.latency, download_throughput, upload_throughput }
    }
}

#[expect(deprecated, reason = "its successors are missing from browsers that are still in use")]
fn emulate_everywhere(session: &CdpSession, is_offline: bool, throttle: Throttle) -> Reply {
    let [download, upload] = throttle.throughputs();
    session.send(network::EmulateNetworkConditionsParams::new(is_offline, throttle.latency, download, upload))
}

impl Tab {
    /// Takes a target offline, or back online as far as the fence allows.
    pub(super) fn emulate_offline(&self, session: &CdpSession, is_offline: bool) -> Reply {
        if is_offline || self.policy.socket_fence().is_none() {
            return emulate_everywhere(session, is_offline, self.throttle());
        }
        session.post(network::OverrideNetworkStateParams::new(false, 0.0, -1.0, -1.0));
        self.fence_sockets(session);
        session.round_trip()
    }

    /// For a target that is online.
    pub(super) fn fence_sockets(&self, session: &CdpSession) {
        let Some(patterns) = self.policy.socket_fence().as_ref().map(Fence::as_socket_patterns) else { return };
        let throttle = self.throttle();
        let mut rules: Vec<_> =
            patterns.into_iter().map(|(pattern, is_blocked)| Rule::new(pattern, is_blocked, throttle)).collect();
        // Only a rule without a pattern applies to WebRTC.
        rules.push(Rule { packet_loss: 100, ..Rule::new(String::new(), false, throttle) });
        let (outbox, is_page, session) = (self.outbox.clone(), *session == self.session, session.clone());
        session.clone().send_then(EmulateByRule { matched_network_conditions: rules }, move |reply| {
            if reply.is_err_and(|error| error.is(codes::REFUSED)) {
                drop(emulate_everywhere(&session, false, throttle));
                if is_page {
                    let text = "This browser is too old to keep WebSockets and WebRTC from refused sites.";
                    outbox.notify(NoticeKind::Policy, "sockets", text.to_owned());
                }
            }
        });
    }

    /// Call after the fence changes. The commands are sent at once, awaited or not.
    pub fn follow_fence(&self) -> JoinAll<Reply> {
        let (is_offline, state) = (self.is_offline(), self.state.lock());
        // An offline target needs no fence. Dedicated workers are never taken offline, so they always need it.
        let is_online = |it: &&CdpSession| {
            !is_offline || !(state.sessions.contains(it) || state.network.service_workers.contains(it))
        };
        let all = state.sessions.iter().chain(&state.workers).chain(&state.users_workers);
        let (online, frames): (Vec<_>, _) = (all.filter(is_online).cloned().collect(), state.sessions.clone());
        drop(state);
        let attached = frames.iter().map(|session| self.await_children(session));
        join_all(online.iter().map(|session| self.emulate_offline(session, false)).chain(attached))
    }

    pub(super) fn socket_created(self: &Arc<Self>, address: &str) {
        if let Some(site) = Url::parse(address).ok().filter(|site| self.policy.open_socket(site).is_err()) {
            self.ask_to_lift_fence(site, "a WebSocket");
        }
    }

    /// The extension's rules block a request before we can hold it, whoever has made it.
    pub(super) fn ask_if_fenced(self: &Arc<Self>, address: &str) {
        if self.capabilities.has_native_host
            && self.policy.fences_files()
            && let Some(site) = Url::parse(address).ok().filter(|site| self.policy.check_use_of(site).is_err())
        {
            self.ask_to_lift_fence(site, "a request");
        }
    }

    /// The fence has stopped `what`. With approval, the page's next attempt gets through.
    fn ask_to_lift_fence(self: &Arc<Self>, site: Url, what: &'static str) {
        let tab = self.clone();
        tokio::spawn(async move {
            if tab.seek_approval(site, what).await {
                tab.follow_fence().await;
            }
        });
    }
}
