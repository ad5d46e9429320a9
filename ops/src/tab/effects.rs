//! What the script's last actions have set off in a tab, and how much of that is still pending.
//!
//! The browser does not say what caused a request. One counts as an effect if it begins during an action, while
//! another effect is pending, or within a short timer of either, unless it is polling.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::time::Instant;

use super::document::Document;
use super::network::Exchange;
use super::polling::Polling;

/// The longest pause between two steps of a chain: a timer of one second, and the work around it.
/// `js/page/actions/timers.js` has the same value.
const SHORT_TIMER: Duration = Duration::from_millis(1100);
/// A request's end is reported before the page has read its body and acted on it.
const HANDLING_TIME: Duration = Duration::from_millis(50);
/// How long a request is waited for when nothing suggests that the action depends on it.
const INCIDENTAL_TIMEOUT: Duration = Duration::from_secs(3);
/// Pictures, fonts, styles and media lead to nothing more, and event streams and sockets never end.
const FOLLOWED_TYPES: [&str; 5] = ["document", "fetch", "xhr", "script", "ping"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// Input, a change to a control, or an answer to a dialog.
    Input,
    /// Code that the script evaluates in the page, which most often only reads.
    Code,
    /// The script has sent the tab to another page.
    Navigation,
}

#[derive(Default)]
pub struct Effects {
    /// `None` until the first action, and once its effects have been given up.
    chain: Option<Chain>,
    polling: Polling,
    /// How many of the script's calls have acted and not yet returned.
    calls: usize,
    /// Whoever waits for the chain holds a clone, since a busy page may take its next step late.
    waiters: Arc<()>,
    revision: u64,
}

/// Actions in close succession, and their effects.
struct Chain {
    /// The cause of the last action.
    cause: Cause,
    acted_at: Instant,
    /// When a call last returned, or a request that it set off last ended.
    active_at: Instant,
    /// The documents that were acted on, by frame.
    documents: BTreeMap<String, Weak<Document>>,
    requests: BTreeMap<u64, Request>,
    ended_at: Option<Instant>,
    /// When each pop-up was opened that has no tab of ours yet. Once it has, its own chain takes over then.
    popups: VecDeque<Instant>,
    start: Start,
    has_input: bool,
    /// Whether no write has been answered since the last input. Until then, the write may be waiting on any read.
    awaits_write: bool,
}

/// How much of a chain's start was seen. In a browser that others use, a pop-up runs before we have attached to it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    Seen,
    Attaching,
    Missed,
}

struct Request {
    role: Role,
    began_at: Instant,
    answered_at: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Write,
    Read,
    /// A beacon, or a request of a document that was not acted on.
    Incidental,
    /// It never makes the chain longer.
    Poll,
}

/// What is left to wait for, until the next revision.
pub(super) struct Outlook {
    pub revision: u64,
    /// `None` while a request must be waited for however long it takes.
    pub requests_until: Option<Instant>,
    /// The documents that may have a timer running for the next step.
    pub documents: Vec<Arc<Document>>,
    pub timers_until: Instant,
}

impl Chain {
    fn new(cause: Cause) -> Self {
        Self {
            cause,
            acted_at: Instant::now(),
            active_at: Instant::now(),
            documents: BTreeMap::new(),
            requests: BTreeMap::new(),
            ended_at: None,
            popups: VecDeque::new(),
            start: Start::Seen,
            has_input: false,
            awaits_write: false,
        }
    }

    /// When a request stops being waited for. `None` is never.
    fn expiry(&self, request: &Request) -> Option<Instant> {
        match (request.role, request.answered_at) {
            (Role::Poll, _) => Some(self.active_at + SHORT_TIMER),
            // A body that goes on for longer is a stream.
            (_, Some(answered_at)) => Some(answered_at + SHORT_TIMER),
            (Role::Write, None) => None,
            (Role::Read, None) if self.awaits_write => None,
            (Role::Read | Role::Incidental, None) => Some(request.began_at + INCIDENTAL_TIMEOUT),
        }
    }

    /// When all that is known to be under way stops being waited for. `None` is never.
    fn busy_until(&self) -> Option<Instant> {
        let start = match self.start {
            Start::Seen => Some(self.acted_at),
            Start::Attaching => None,
            Start::Missed => Some(self.active_at + SHORT_TIMER),
        };
        let popups = self.popups.iter().map(|opened_at| Some(*opened_at + INCIDENTAL_TIMEOUT));
        let mut ends = self.requests.values().map(|request| self.expiry(request)).chain(popups);
        ends.try_fold(start?, |latest, end| Some(latest.max(end?)))
    }

    fn pending(&self) -> impl Iterator<Item = (&u64, &Request)> {
        self.requests.iter().filter(|(_, request)| self.expiry(request).is_none_or(|at| at > Instant::now()))
    }

    fn role_of(&self, exchange: &Exchange, is_main_frame: bool) -> Role {
        let is_acted_on = exchange.frame.as_ref().is_none_or(|frame| self.documents.contains_key(frame));
        let is_page_or_form = exchange.is_navigation && (is_main_frame || !exchange.is_read());
        match (is_page_or_form || (is_acted_on && exchange.resource_type != "ping"), exchange.is_read()) {
            (true, true) => Role::Read,
            (true, false) => Role::Write,
            (false, _) => Role::Incidental,
        }
    }
}

impl Effects {
    /// Whether a call that has sent input or navigated is still under way.
    pub fn is_sending_input(&self) -> bool {
        self.calls > 0 && self.chain.as_ref().is_some_and(|chain| chain.cause != Cause::Code)
    }

    /// Whether what happens now may be the script's doing.
    pub fn is_active(&self) -> bool {
        self.chain.as_ref().is_some_and(|chain| {
            self.calls > 0
                || Arc::strong_count(&self.waiters) > 1
                || chain.active_at.elapsed() < SHORT_TIMER
                || chain.busy_until().is_none_or(|end| end > Instant::now())
        })
    }

    /// The chain, while it takes in new requests. What a page does as the script loads it is no action's effect.
    fn open_chain(&mut self) -> Option<&mut Chain> {
        let is_active = self.is_active();
        self.chain.as_mut().filter(|chain| is_active && chain.cause != Cause::Navigation)
    }

    /// Call before anything is sent to the page.
    pub fn begin(&mut self, cause: Cause, documents: &[Arc<Document>]) {
        if cause == Cause::Navigation || self.open_chain().is_none() {
            self.chain = None;
        }
        let chain = self.chain.get_or_insert_with(|| Chain::new(cause));
        chain.documents.extend(documents.iter().map(|document| (document.frame.clone(), Arc::downgrade(document))));
        (chain.cause, chain.acted_at, chain.active_at) = (cause, Instant::now(), Instant::now());
        if cause == Cause::Input {
            let pending: Vec<u64> = chain.pending().map(|(id, _)| *id).collect();
            chain.requests.retain(|id, _| pending.contains(id));
            (chain.has_input, chain.awaits_write) = (true, true);
        }
        self.polling.forget_effects();
        self.revision += 1;
    }

    pub fn call_began(&mut self) {
        self.calls += 1;
    }

    pub fn call_ended(&mut self) {
        self.calls = self.calls.saturating_sub(1);
        if let Some(chain) = &mut self.chain {
            chain.active_at = Instant::now();
        }
        self.revision += 1;
    }

    /// Says whether a request was pending.
    pub(super) fn abandon(&mut self) -> bool {
        let was_pending = !self.pending().is_empty();
        self.chain = None;
        self.revision += 1;
        was_pending
    }

    pub(super) fn request_began(&mut self, exchange: &Exchange, is_main_frame: bool) {
        if !FOLLOWED_TYPES.contains(&exchange.resource_type.as_str()) {
            return;
        }
        let acted_at = self.open_chain().map(|chain| chain.acted_at);
        let is_poll = self.polling.is_poll(exchange, acted_at);
        let Some(chain) = self.open_chain() else { return };
        let role = if is_poll { Role::Poll } else { chain.role_of(exchange, is_main_frame) };
        let request = Request { role, began_at: Instant::now(), answered_at: None };
        if chain.expiry(&request).is_none_or(|at| at > Instant::now()) {
            chain.requests.insert(exchange.id, request);
            self.revision += 1;
        }
    }

    pub(super) fn request_answered(&mut self, exchange: &Exchange) {
        let Some(chain) = &mut self.chain else { return };
        let Some(request) = chain.requests.get_mut(&exchange.id) else { return };
        request.answered_at = Some(Instant::now());
        chain.awaits_write &= request.role != Role::Write;
        if exchange.response.as_ref().is_some_and(|response| response.mime_type == "text/event-stream") {
            self.request_ended(exchange.id);
        }
        self.revision += 1;
    }

    pub(super) fn request_ended(&mut self, id: u64) {
        self.polling.ended(id);
        let Some(chain) = &mut self.chain else { return };
        let Some(request) = chain.requests.remove(&id) else { return };
        if request.role != Role::Poll {
            chain.active_at = Instant::now();
        }
        chain.ended_at = Some(Instant::now());
        self.revision += 1;
    }

    pub(super) fn popup_opened(&mut self) {
        if let Some(chain) = self.open_chain() {
            chain.popups.push_back(Instant::now());
            self.revision += 1;
        }
    }

    /// It has become a tab, or a download.
    pub(super) fn popup_arrived(&mut self) {
        if self.chain.as_mut().and_then(|chain| chain.popups.pop_front()).is_some() {
            self.revision += 1;
        }
    }

    /// For a pop-up that is itself an effect.
    pub(super) fn begin_as_popup(&mut self, is_running: bool) {
        let start = if is_running { Start::Attaching } else { Start::Seen };
        self.chain = Some(Chain { start, ..Chain::new(Cause::Code) });
    }

    pub(super) fn attached(&mut self) {
        if let Some(chain) = self.chain.as_mut().filter(|chain| chain.start == Start::Attaching) {
            (chain.start, chain.active_at) = (Start::Missed, Instant::now());
            self.revision += 1;
        }
    }

    pub(super) fn document_replaced(&mut self, frame: &str, is_main: bool) {
        if let Some(chain) = &mut self.chain {
            chain.documents.retain(|other, _| !is_main && other != frame);
        }
        if is_main {
            self.polling = Polling::default();
        }
    }

    /// The exchanges that an action has set off and that are still waited for, oldest first.
    pub fn pending(&self) -> Vec<u64> {
        let pending = self.chain.iter().flat_map(Chain::pending);
        pending.filter(|(_, request)| request.role != Role::Poll).map(|(id, _)| *id).collect()
    }

    /// The pending exchanges that the action may depend on.
    pub(super) fn essential(&self) -> Vec<u64> {
        let Some(chain) = &self.chain else { return Vec::new() };
        chain.pending().filter(|(_, request)| chain.expiry(request).is_none()).map(|(id, _)| *id).collect()
    }

    /// Keeps the chain open until the result is dropped. `None` if there is nothing to wait for.
    pub(super) fn hold_open(&mut self) -> Option<Arc<()>> {
        self.open_chain()?;
        Some(self.waiters.clone())
    }

    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    pub(super) fn outlook(&self) -> Option<Outlook> {
        let chain = self.chain.as_ref()?;
        let timers_until = chain.active_at + SHORT_TIMER;
        let handled_at = chain.ended_at.map_or(chain.acted_at, |at| (at + HANDLING_TIME).min(timers_until));
        let requests_until = chain.busy_until().map(|end| end.max(handled_at));
        let has_acted = chain.has_input || chain.ended_at.is_some();
        let documents = chain.documents.values().filter(|_| has_acted).filter_map(Weak::upgrade).collect();
        Some(Outlook { revision: self.revision, requests_until, documents, timers_until })
    }
}
