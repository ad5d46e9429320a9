//! What the script's last actions have set off in a tab, and how much of that is still pending.
//!
//! The browser does not say what caused a request. One counts as an effect if it begins during an action, while
//! another effect is pending, or within a short timer of either. Only steps make the chain longer, so that it ends
//! on a page that never rests: polling, repeats and incidental requests do not.
//!
//! What a page does as it loads is a chain too. A look waits for both, and a tab that closes only for the actions'.

mod look;

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::time::Instant;

pub(super) use self::look::Prospect;
use super::document::Document;
use super::network::Exchange;
use super::polling::{Polling, Recurrence};
use crate::log;

/// The longest pause between two steps of a chain: a timer of one second, and the work around it.
const SHORT_TIMER: Duration = Duration::from_millis(1100);
/// The longest pause between input and its write, as with autosave. `js/page/actions/timers.js` has the same value.
const DEBOUNCE: Duration = Duration::from_millis(2100);
/// How long after input its timers hold up a navigation. Most are only for show, and scripts navigate all the time.
const TIMER_BEFORE_LEAVING: Duration = Duration::from_millis(550);
/// A request's end is reported before the page has read its body and acted on it.
const HANDLING_TIME: Duration = Duration::from_millis(50);
/// How long a request is waited for when nothing suggests that the action depends on it.
const INCIDENTAL_TIMEOUT: Duration = Duration::from_secs(3);
/// How long after the last step incidental requests are still taken in.
const INCIDENTAL_SPAN: Duration = Duration::from_secs(5);
/// How long a request, or a run of steps on timers, is followed when it may as well be polling.
const DOUBTFUL_TIMEOUT: Duration = Duration::from_secs(8);
/// Fewer steps on timers than this are no heartbeat.
const BEATS_OF_A_HEARTBEAT: usize = 5;
/// However busy the page is, nothing later than this after the script's last call is attributed to the script.
const ATTRIBUTION_TIMEOUT: Duration = Duration::from_secs(30);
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
    /// It begins with each document of the main frame.
    load: Option<Chain>,
    has_loaded: bool,
    polling: Polling,
    /// How many of the script's calls have acted and not yet returned.
    calls: usize,
    /// Whoever waits for the chain holds a clone, since a busy page may take its next step late.
    waiters: Arc<()>,
    revision: u64,
    /// Counts only the changes to what a look waits for, so that polling does not start its wait over.
    look_revision: u64,
    rested_revision: u64,
    /// When and where the script last typed.
    typing: Option<(Instant, Weak<Document>)>,
}

/// Actions in close succession, and their effects.
struct Chain {
    /// The cause of the last action.
    cause: Cause,
    acted_at: Instant,
    /// When a call last began or returned.
    called_at: Instant,
    /// When a call last returned, or a step last ended.
    active_at: Instant,
    /// The documents that were acted on, by frame.
    documents: BTreeMap<String, Weak<Document>>,
    requests: BTreeMap<u64, Request>,
    ended_at: Option<Instant>,
    /// When each pop-up was opened that has no tab of ours yet. Once it has, its own chain takes over then.
    popups: VecDeque<Instant>,
    start: Start,
    /// When input was last sent.
    input_at: Option<Instant>,
    /// Whether no write has been answered since the last input. Until then, the write may be waiting on any read.
    awaits_write: bool,
    /// When the last write began.
    wrote_at: Option<Instant>,
    /// How many steps since the last input came from a timer.
    beats: usize,
    /// The last write that was taken for a heartbeat, though it may have been one of a list.
    repeated_write: Option<u64>,
    /// Whether the script's code has cancelled what the last input was waiting for, as `stop()` does.
    is_cut_off: bool,
    /// When the page was last given an answer that a look had waited for.
    handled_at: Option<Instant>,
    /// When the last input sent a message over a socket, until one comes back.
    asked_at: Option<Instant>,
    has_reply: bool,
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
    /// Until when a look waits for it. `None` if a look has no interest in it.
    look_until: Option<Instant>,
    has_small_body: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    Write,
    /// It began before any write was answered, so a write may be waiting on it.
    EarlyRead,
    Read,
    Repeat,
    /// A beacon, or a request of a document that was not acted on.
    Incidental,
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
            called_at: Instant::now(),
            active_at: Instant::now(),
            documents: BTreeMap::new(),
            requests: BTreeMap::new(),
            ended_at: None,
            popups: VecDeque::new(),
            start: Start::Seen,
            input_at: None,
            awaits_write: false,
            wrote_at: None,
            beats: 0,
            repeated_write: None,
            is_cut_off: false,
            handled_at: None,
            asked_at: None,
            has_reply: false,
        }
    }

    /// When a request stops being waited for. `None` is never.
    fn expiry(&self, request: &Request) -> Option<Instant> {
        match (request.role, request.answered_at) {
            (Role::Poll, _) => Some(self.active_at + SHORT_TIMER),
            // A body that goes on for longer is a stream.
            (_, Some(answered_at)) => Some(answered_at + SHORT_TIMER),
            (Role::Write, None) => None,
            (Role::EarlyRead, None) if self.awaits_write => None,
            (Role::EarlyRead | Role::Repeat, None) => Some(request.began_at + DOUBTFUL_TIMEOUT),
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

    /// Until when a timer may lead to the next step.
    fn timers_until(&self) -> Instant {
        let debounced = self.input_at.filter(|_| self.awaits_write).map_or(self.active_at, |at| at + DEBOUNCE);
        debounced.max(self.active_at + SHORT_TIMER)
    }

    fn pending(&self) -> impl Iterator<Item = (&u64, &Request)> {
        self.requests.iter().filter(|(_, request)| self.expiry(request).is_none_or(|at| at > Instant::now()))
    }

    fn role_of(&self, exchange: &Exchange, is_main_frame: bool, recurrence: Recurrence) -> Role {
        let is_acted_on = exchange.frame.as_ref().is_none_or(|frame| self.documents.contains_key(frame));
        let is_page_or_form = exchange.is_navigation && (is_main_frame || !exchange.is_read());
        let is_incidental = !is_page_or_form && (!is_acted_on || self.is_cut_off || exchange.resource_type == "ping");
        match recurrence {
            Recurrence::Poll => Role::Poll,
            Recurrence::Repeat if is_incidental => Role::Poll,
            Recurrence::Repeat => Role::Repeat,
            Recurrence::Step if is_incidental => Role::Incidental,
            Recurrence::Step if !exchange.is_read() => Role::Write,
            Recurrence::Step if self.awaits_write => Role::EarlyRead,
            Recurrence::Step => Role::Read,
        }
    }

    fn take_in(&mut self, exchange: &Exchange, mut role: Role, is_after_pause: bool) -> Option<&Request> {
        let now = Instant::now();
        if role.is_step() && is_after_pause {
            self.beats += 1;
            if self.beats >= BEATS_OF_A_HEARTBEAT && !self.awaits_write && now > self.called_at + DOUBTFUL_TIMEOUT {
                role = Role::Repeat;
            }
        }
        match role {
            Role::Write => self.wrote_at = Some(now),
            Role::Repeat if !exchange.is_read() && self.input_at.is_some() => self.repeated_write = Some(exchange.id),
            _ => {}
        }
        let is_in_time = match role {
            Role::Write | Role::EarlyRead | Role::Read => true,
            Role::Repeat | Role::Poll => now < self.timers_until(),
            // The end of a shared worker's script would never be seen.
            Role::Incidental => now < self.active_at + INCIDENTAL_SPAN && !exchange.is_worker_script,
        };
        if is_in_time {
            if self.cause != Cause::Navigation {
                log::effect(role);
            }
            let look_until = self.look_deadline(exchange, role);
            self.requests.insert(
                exchange.id,
                Request { role, began_at: now, answered_at: None, look_until, has_small_body: false },
            );
        }
        self.requests.get(&exchange.id)
    }

    fn note_answer(&mut self, exchange: &Exchange) -> Option<&Request> {
        let request = self.requests.get_mut(&exchange.id)?;
        request.answered_at = Some(Instant::now());
        request.limit_look_at_body(exchange);
        self.awaits_write &= request.role != Role::Write;
        Some(request)
    }

    fn note_end(&mut self, id: u64) -> Option<Request> {
        let request = self.requests.remove(&id)?;
        let now = Instant::now();
        if request.role.is_step() {
            self.active_at = now;
        }
        if request.look_until.is_some() {
            self.handled_at = Some(now);
        }
        // A long poll opens again when it is cancelled, which would leave the script no way to end the wait.
        let is_by_code = self.cause == Cause::Code && self.acted_at.elapsed() < SHORT_TIMER;
        if is_by_code && request.is_essential() && !self.requests.values().any(Request::is_essential) {
            (self.is_cut_off, self.awaits_write) = (true, false);
        }
        self.ended_at = Some(now);
        Some(request)
    }
}

impl Role {
    fn is_step(self) -> bool {
        matches!(self, Self::Write | Self::EarlyRead | Self::Read)
    }
}

impl Request {
    /// Whether the action may depend on its answer.
    fn is_essential(&self) -> bool {
        self.answered_at.is_none() && matches!(self.role, Role::Write | Role::EarlyRead | Role::Repeat)
    }
}

impl Effects {
    /// Whether a call that has sent input or navigated is still under way.
    pub fn is_sending_input(&self) -> bool {
        self.calls > 0 && self.chain.as_ref().is_some_and(|chain| chain.cause != Cause::Code)
    }

    /// Whether what happens now may be the script's doing.
    pub fn is_active(&self) -> bool {
        let is_recent = |chain: &Chain| self.calls > 0 || chain.called_at.elapsed() < ATTRIBUTION_TIMEOUT;
        self.chain.as_ref().is_some_and(|chain| is_recent(chain) && self.is_under_way(chain))
    }

    fn is_under_way(&self, chain: &Chain) -> bool {
        self.calls > 0
            || Arc::strong_count(&self.waiters) > 1
            || chain.active_at.elapsed() < SHORT_TIMER
            || chain.busy_until().is_none_or(|end| end > Instant::now())
    }

    /// The chain, while it takes in new requests. What a page does as the script loads it is no action's effect.
    fn open_chain(&mut self) -> Option<&mut Chain> {
        let is_open = self.chain.as_ref().is_some_and(|chain| {
            self.is_under_way(chain)
                || chain.timers_until() > Instant::now()
                || chain.ended_at.is_some_and(|at| at.elapsed() < SHORT_TIMER)
        });
        self.chain.as_mut().filter(|chain| is_open && chain.cause != Cause::Navigation)
    }

    fn takes_in_load(&self, load: &Chain) -> bool {
        let is_awaited = |request: &Request| request.role.is_step() && request.look_until > Some(Instant::now());
        let is_busy =
            !self.has_loaded || load.active_at.elapsed() < SHORT_TIMER || load.requests.values().any(is_awaited);
        is_busy && load.acted_at.elapsed() < ATTRIBUTION_TIMEOUT
    }

    /// Notes that one of the chains has changed in this request.
    fn revise(&mut self, look_until: Option<Instant>) {
        self.revision += 1;
        self.look_revision += u64::from(look_until.is_some());
    }

    /// Call before anything is sent to the page.
    pub fn begin(&mut self, cause: Cause, documents: &[Arc<Document>]) {
        if cause == Cause::Navigation || self.open_chain().is_none() {
            self.chain = None;
        }
        let chain = self.chain.get_or_insert_with(|| Chain::new(cause));
        chain.documents.extend(documents.iter().map(|document| (document.frame.clone(), Arc::downgrade(document))));
        let now = Instant::now();
        (chain.cause, chain.acted_at, chain.called_at, chain.active_at) = (cause, now, now, now);
        if cause == Cause::Input {
            let pending: Vec<u64> = chain.pending().map(|(id, _)| *id).collect();
            chain.requests.retain(|id, _| pending.contains(id));
            (chain.input_at, chain.awaits_write, chain.beats, chain.is_cut_off) = (Some(now), true, 0, false);
            (chain.asked_at, chain.has_reply) = (None, false);
            self.chain.iter_mut().chain(&mut self.load).for_each(Chain::forget_overdue);
        }
        self.polling.forget_effects();
        self.revise(Some(now));
    }

    pub fn note_typing(&mut self, document: &Arc<Document>) {
        self.typing = Some((Instant::now(), Arc::downgrade(document)));
    }

    /// The document in which timers that typing has started may still be running.
    pub fn just_typed_in(&self) -> Option<Arc<Document>> {
        self.typing.as_ref().filter(|(at, _)| at.elapsed() < SHORT_TIMER)?.1.upgrade()
    }

    pub fn call_began(&mut self) {
        self.calls += 1;
    }

    pub fn call_ended(&mut self) {
        self.calls = self.calls.saturating_sub(1);
        if let Some(chain) = &mut self.chain {
            (chain.called_at, chain.active_at) = (Instant::now(), Instant::now());
            if chain.cause == Cause::Input {
                chain.input_at = Some(Instant::now());
            }
        }
        self.revise(Some(Instant::now()));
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
        let (recurrence, is_after_pause) = (self.polling.classify(exchange, acted_at), self.polling.is_after_pause());
        let take_in = |chain: &mut Chain| {
            let role = chain.role_of(exchange, is_main_frame, recurrence);
            Some(chain.take_in(exchange, role, is_after_pause)?.look_until)
        };
        let is_loading = self.is_loading();
        if let Some(look_until) = self.open_chain().and_then(take_in) {
            self.revise(look_until);
        }
        if let Some(Some(_)) = self.load.as_mut().filter(|_| is_loading).and_then(take_in) {
            self.look_revision += 1;
        }
    }

    pub(super) fn request_answered(&mut self, exchange: &Exchange) {
        self.change_request(|chain| Some(chain.note_answer(exchange)?.look_until));
        if exchange.response.as_ref().is_some_and(|response| response.mime_type == "text/event-stream") {
            self.request_ended(exchange.id);
        }
    }

    /// For a request whose answer is only inferred.
    pub(super) fn set_answered(&mut self, id: u64, is_answered: bool) {
        self.change_request(|chain| {
            let request = chain.requests.get_mut(&id)?;
            request.answered_at = is_answered.then(Instant::now);
            Some(request.look_until)
        });
    }

    pub(super) fn request_ended(&mut self, id: u64) {
        self.polling.ended(id);
        self.change_request(|chain| Some(chain.note_end(id)?.look_until));
    }

    /// `change` gives the request's `look_until`, if the chain has that request.
    fn change_request(&mut self, change: impl Fn(&mut Chain) -> Option<Option<Instant>>) {
        if let Some(look_until) = self.chain.as_mut().and_then(&change) {
            self.revise(look_until);
        }
        if let Some(Some(_)) = self.load.as_mut().and_then(&change) {
            self.look_revision += 1;
        }
    }

    pub(super) fn popup_opened(&mut self) {
        if let Some(chain) = self.open_chain() {
            chain.popups.push_back(Instant::now());
            self.revision += 1;
        }
    }

    /// Whether a pop-up has been opened, and is not yet a tab of ours.
    pub fn awaits_popup(&self) -> bool {
        self.chain.iter().flat_map(|chain| &chain.popups).any(|opened_at| opened_at.elapsed() < SHORT_TIMER)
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
            let documents = [(frame.to_owned(), Weak::new())].into();
            (self.load, self.has_loaded) = (Some(Chain { documents, ..Chain::new(Cause::Navigation) }), false);
            self.look_revision += 1;
        }
    }

    pub(super) fn load_ended(&mut self) {
        if let Some(load) = self.load.as_mut().filter(|_| !self.has_loaded) {
            (load.active_at, self.has_loaded) = (Instant::now(), true);
            self.look_revision += 1;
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
        chain.pending().filter(|(_, request)| request.is_essential()).map(|(id, _)| *id).collect()
    }

    /// For when time has run out: whether the page has written what it was going to, and now only reads.
    pub(super) fn is_only_reading(&self) -> bool {
        self.chain.as_ref().is_some_and(|chain| {
            let is_writing = chain.wrote_at.is_some_and(|at| at.elapsed() < INCIDENTAL_TIMEOUT)
                || chain.pending().any(|(_, request)| request.role == Role::Write);
            let is_reading = chain.pending().next().is_some() || chain.active_at.elapsed() < SHORT_TIMER;
            !chain.awaits_write && !is_writing && is_reading
        })
    }

    /// The oldest exchange that has had no answer, whether or not it is still waited for.
    pub(super) fn unanswered(&self) -> Option<u64> {
        let mut requests = self.chain.as_ref()?.requests.iter();
        requests.find(|(_, request)| request.role != Role::Poll && request.answered_at.is_none()).map(|(id, _)| *id)
    }

    pub(super) fn repeated_write(&self) -> Option<u64> {
        self.chain.as_ref()?.repeated_write
    }

    /// Keeps the chain open until the result is dropped. `None` if there is nothing to wait for.
    pub(super) fn hold_open(&mut self) -> Option<Arc<()>> {
        self.open_chain()?;
        Some(self.waiters.clone())
    }

    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    /// The timers that a navigation waits for. `None` if the last input is too long ago.
    pub(super) fn outlook_before_leaving(&self) -> Option<Outlook> {
        let timers_until = self.chain.as_ref()?.input_at? + TIMER_BEFORE_LEAVING;
        let outlook = Outlook { requests_until: Some(Instant::now()), timers_until, ..self.outlook()? };
        (timers_until > Instant::now()).then_some(outlook)
    }

    pub(super) fn outlook(&self) -> Option<Outlook> {
        let chain = self.chain.as_ref()?;
        let timers_until = chain.timers_until();
        let handled_at = chain.ended_at.map_or(chain.acted_at, |at| at + HANDLING_TIME);
        let requests_until = chain.busy_until().map(|end| end.max(handled_at));
        let has_acted = chain.input_at.is_some() || chain.ended_at.is_some();
        let documents = chain.documents.values().filter(|_| has_acted).filter_map(Weak::upgrade).collect();
        Some(Outlook { revision: self.revision, requests_until, documents, timers_until })
    }
}
