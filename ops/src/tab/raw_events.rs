//! The protocol's events as they came, kept for a script that uses raw CDP.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Tab;
use crate::cdp::CdpSession;
use crate::codes;
use crate::error::Result;
use crate::json::Raw;
use crate::policy::{Permission, parse_url};

const EVENTS_KEPT: usize = 5000;
const BYTES_KEPT: usize = 32 << 20;
const DEFAULT_LIMIT: usize = 100;
const LARGEST_LIMIT: usize = 1000;

#[derive(Default)]
pub struct RawEvents {
    is_recording: bool,
    kept: VecDeque<Arc<RawEvent>>,
    bytes: usize,
    last: u64,
    /// The domains that the script has disabled, and that stay enabled for the driver.
    muted: HashSet<String>,
}

#[derive(Serialize)]
struct RawEvent {
    sequence: u64,
    method: String,
    params: Raw,
    source: Source,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Source {
    tab_id: u32,
    session_id: Arc<str>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EventQuery {
    after_sequence: Option<u64>,
    limit: Option<usize>,
    methods: Option<Vec<String>>,
    /// Milliseconds to wait for a first event.
    wait: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EventPage {
    cursor: u64,
    events: Vec<Arc<RawEvent>>,
    has_more: bool,
    /// Whether events after the given sequence had already been dropped.
    truncated: bool,
}

impl EventQuery {
    pub fn wait(&self) -> Duration {
        Duration::try_from_secs_f64(self.wait.unwrap_or(0.0) / 1000.0).unwrap_or_default()
    }
}

impl EventPage {
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }
}

impl RawEvents {
    pub fn mute(&mut self, domain: &str, is_muted: bool) {
        self.muted.remove(domain);
        self.muted.extend(is_muted.then(|| domain.to_owned()));
    }

    /// The sequence number after which a valid query reads.
    pub fn start_of(&self, query: &EventQuery) -> Result<u64> {
        if query.limit.is_some_and(|limit| !(1..=LARGEST_LIMIT).contains(&limit)) {
            return Err(codes::BAD_ARGUMENT.error(format!("limit must be from 1 to {LARGEST_LIMIT}")));
        }
        Ok(query.after_sequence.unwrap_or(self.last))
    }

    pub fn read(&self, after: u64, query: &EventQuery, session: Option<&str>) -> EventPage {
        let unread = self.kept.range(self.kept.partition_point(|event| event.sequence <= after)..);
        let mut matching = unread.filter(|event| {
            query.methods.as_ref().is_none_or(|methods| methods.contains(&event.method))
                && session.is_none_or(|session| *event.source.session_id == *session)
        });
        let events: Vec<_> = matching.by_ref().take(query.limit.unwrap_or(DEFAULT_LIMIT)).cloned().collect();
        let has_more = matching.next().is_some();
        EventPage {
            cursor: events.last().filter(|_| has_more).map_or(self.last, |event| event.sequence),
            truncated: after < self.last - self.kept.len() as u64,
            events,
            has_more,
        }
    }

    fn add(&mut self, method: &str, params: Raw, source: Source) {
        if method.split_once('.').is_some_and(|(domain, _)| self.muted.contains(domain)) {
            return;
        }
        self.last += 1;
        self.bytes += params.get().len();
        self.kept.push_back(Arc::new(RawEvent { sequence: self.last, method: method.to_owned(), params, source }));
        while (self.kept.len() > EVENTS_KEPT || self.bytes > BYTES_KEPT)
            && let Some(oldest) = self.kept.pop_front()
        {
            self.bytes -= oldest.params.get().len();
        }
    }
}

impl Tab {
    /// The protocol does not keep frames apart, so every frame of the tab must be open to it.
    pub fn check_raw_access(&self) -> Result<()> {
        let frames = &self.state.lock().frames;
        // The page for a failed load is no site's, but what a command sets there stays for the tab's next pages.
        if let Some(failed) = frames.get(&self.main_frame).and_then(|frame| frame.failed_url.as_deref()) {
            self.policy.check(Permission::Cdp, parse_url(failed).ok().as_ref())?;
        }
        frames.iter().try_for_each(|frame| frame.check(&self.policy, Permission::Cdp))
    }

    /// Starts keeping events. None are kept before a script first uses raw CDP.
    pub fn record_raw_events(self: &Arc<Self>) {
        if !std::mem::replace(&mut self.raw_events.lock().is_recording, true) {
            let state = self.state.lock();
            state.sessions.iter().chain(&state.workers).for_each(|session| self.tap_if_recording(session));
        }
    }

    pub(super) fn tap_if_recording(self: &Arc<Self>, session: &CdpSession) {
        if !self.raw_events.lock().is_recording {
            return;
        }
        let (tab, source) = (self.clone(), Source { tab_id: self.id.0, session_id: session.id().into() });
        session.tap(move |method, params| {
            // The driver's own events are left out: `Fetch` for routes and the policy, and the live view's screencast.
            let is_for_live_view = || method.starts_with("Page.screencast") && tab.is_shown();
            if !method.starts_with("Fetch.") && !is_for_live_view() && tab.check_raw_access().is_ok() {
                tab.raw_events.update(|events| events.add(method, params.to_owned(), source.clone()));
            }
        });
    }
}
