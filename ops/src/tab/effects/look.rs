//! Which effects a look at the page waits for. It is far less patient than a tab that closes: nothing is lost by
//! looking too soon, as long as the look says so.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::time::Instant;

use super::{ATTRIBUTION_TIMEOUT, Cause, Chain, Effects, HANDLING_TIME, Request, Role, SHORT_TIMER};
use crate::cdp::events::header;
use crate::tab::document::Document;
use crate::tab::network::Exchange;

/// How long after it began a request is waited for, by what the page's next view may owe to it.
const FOR_WRITE_OR_CODE: Duration = Duration::from_secs(10);
const FOR_EARLY_READ: Duration = Duration::from_secs(3);
const FOR_READ: Duration = Duration::from_millis(1200);
const FOR_POLL: Duration = Duration::from_millis(300);
/// How long a body is waited for that has no stated length, and so may be a stream.
const FOR_STREAM: Duration = Duration::from_millis(400);
const FOR_SMALL_BODY: Duration = Duration::from_millis(200);
const SMALL_BODY: u64 = 16 << 10;
/// A poll that follows a step this soon may be the page's way to refresh what the step has changed.
const REFRESH_DELAY: Duration = Duration::from_millis(100);
/// How long after its last step a chain may still change the page with no request, as from a socket or a worker.
const AFTERMATH: Duration = Duration::from_secs(10);

/// What a look has left to wait for, until the next revision.
pub(in crate::tab) struct Prospect {
    pub revision: u64,
    pub requests_until: Instant,
    /// The documents that were acted on.
    pub documents: Vec<Arc<Document>>,
    pub input_at: Option<Instant>,
    pub active_at: Instant,
    /// Until when a timer that input has set may lead to a step.
    pub timers_until: Option<Instant>,
    /// Whether a request is still open, though it may be waited for no longer.
    pub is_fetching: bool,
}

impl Chain {
    /// Until when a look waits for a request that begins now. `None` if it is not even worth a mention.
    pub(super) fn look_deadline(&self, exchange: &Exchange, role: Role) -> Option<Instant> {
        let pause = self.active_at.elapsed();
        let patience = match role {
            _ if exchange.resource_type == "ping" || exchange.is_worker_script => None,
            Role::Poll => (pause < REFRESH_DELAY).then_some(FOR_POLL),
            Role::Repeat if self.cause == Cause::Navigation => (pause < REFRESH_DELAY).then_some(FOR_POLL),
            Role::Repeat | Role::Incidental => (pause < SHORT_TIMER).then_some(FOR_READ),
            _ if exchange.is_navigation || exchange.resource_type == "script" => Some(FOR_WRITE_OR_CODE),
            // What a page posts by itself is a query, a report or a long poll.
            Role::Write if self.input_at.is_some() => Some(FOR_WRITE_OR_CODE),
            Role::EarlyRead => Some(FOR_EARLY_READ),
            Role::Write | Role::Read => Some(FOR_READ),
        };
        Some(Instant::now() + patience?)
    }

    /// A new action ends the interest in requests that have already outlasted a look's patience.
    pub(super) fn forget_overdue(&mut self) {
        for request in self.requests.values_mut() {
            request.look_until.take_if(|until| *until < Instant::now());
        }
    }
}

impl Request {
    /// The end of a body that the page does not read may never be reported, so a small one counts as whole.
    pub(super) fn limit_look_at_body(&mut self, exchange: &Exchange) {
        let length = exchange.response.as_ref().and_then(|response| header(&response.headers, "content-length"));
        let patience = match length.and_then(|length| length.parse::<u64>().ok()) {
            _ if exchange.resource_type == "script" => return,
            None if exchange.is_navigation => FOR_READ,
            None => FOR_STREAM,
            Some(..=SMALL_BODY) if exchange.resource_type == "fetch" => {
                self.has_small_body = true;
                FOR_SMALL_BODY
            }
            Some(_) => return,
        };
        self.look_until = self.look_until.map(|until| until.min(Instant::now() + patience));
    }
}

impl Effects {
    fn chains(&self) -> impl Iterator<Item = &Chain> {
        self.chain.iter().chain(&self.load)
    }

    /// The exchanges whose answers may yet change what the page shows, oldest first.
    pub(in crate::tab) fn outstanding(&self) -> Vec<u64> {
        let is_named = |request: &Request| {
            request.look_until.is_some_and(|until| request.role.is_step() || until > Instant::now())
                && request.role != Role::Poll
                && !request.has_small_body
                && request.began_at.elapsed() < ATTRIBUTION_TIMEOUT
        };
        let requests = self.chains().flat_map(|chain| &chain.requests);
        let ids: BTreeSet<u64> = requests.filter(|(_, request)| is_named(request)).map(|(id, _)| *id).collect();
        ids.into_iter().collect()
    }

    /// Whether the page is still taking the steps of its load.
    pub(in crate::tab) fn is_loading(&self) -> bool {
        self.load.as_ref().is_some_and(|load| self.takes_in_load(load))
    }

    pub(in crate::tab) fn look_revision(&self) -> u64 {
        self.look_revision
    }

    /// Spares later looks the wait, until something more happens.
    pub(in crate::tab) fn note_at_rest(&mut self) {
        self.rested_revision = self.look_revision;
    }

    /// `None` if there is nothing to wait for, nor to ask the page.
    pub(in crate::tab) fn prospect(&self) -> Option<Prospect> {
        let active_at = self.chains().map(|chain| chain.active_at).max()?;
        let is_fetching = !self.outstanding().is_empty();
        if !is_fetching && (self.rested_revision == self.look_revision || active_at.elapsed() > AFTERMATH) {
            return None;
        }
        let open = self.chains().flat_map(|chain| chain.requests.values()).filter_map(|request| request.look_until);
        let replies = self.chain.as_ref().and_then(|chain| chain.asked_at).map(|at| at + FOR_STREAM);
        let handled = self.chains().filter_map(|chain| chain.handled_at).map(|at| at + HANDLING_TIME);
        let input_at = self.chain.as_ref().and_then(|chain| chain.input_at);
        Some(Prospect {
            revision: self.look_revision,
            requests_until: open.chain(replies).chain(handled).fold(active_at, Instant::max),
            documents: self.chains().flat_map(|chain| chain.documents.values()).filter_map(Weak::upgrade).collect(),
            input_at,
            timers_until: input_at.map(|at| at + SHORT_TIMER),
            active_at,
            is_fetching,
        })
    }

    /// A message that input sends over a socket stands for a request, and the next one to arrive for its answer.
    pub(in crate::tab) fn message_sent(&mut self) {
        let is_calling = self.calls > 0;
        let is_prompt = |chain: &&mut Chain| is_calling || chain.input_at.is_some_and(|at| at.elapsed() < SHORT_TIMER);
        if let Some(chain) = self.chain.as_mut().filter(is_prompt).filter(|chain| !chain.has_reply) {
            chain.asked_at.get_or_insert_with(Instant::now);
            self.look_revision += 1;
        }
    }

    pub(in crate::tab) fn message_received(&mut self) {
        if let Some(chain) = self.chain.as_mut().filter(|chain| chain.asked_at.is_some()) {
            (chain.asked_at, chain.has_reply, chain.handled_at) = (None, true, Some(Instant::now()));
            self.look_revision += 1;
        }
    }
}
