//! The requests that a tab has made, and their responses.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::Serialize;
use tokio::time::Instant;

use super::effects::Effects;
use super::failures::blocking_reason;
use super::{State, Tab};
use crate::cdp::events::{Headers, RequestInfo, RequestPaused, RequestSent, ResponseInfo, header};
use crate::cdp::fetch::HeaderEntry;
use crate::cdp::{CdpSession, Event};
use crate::http::is_for_application;
use crate::journal::Secrecy;
use crate::json::Bytes;
use crate::outbox::Topic;
use crate::source::CallSite;

const EXCHANGES_KEPT: usize = 2000;
const EXCHANGES_LISTED: usize = 100;
const FAILURES_KEPT: usize = 50;
const LARGEST_KEPT_FAILURE: usize = 100 << 10;
const FRAMES_KEPT: usize = 20;
/// Counts the URLs and request bodies of the exchanges.
const BYTES_KEPT: usize = 32 << 20;
/// How long the network must be quiet to count as idle.
const QUIET: Duration = Duration::from_millis(500);
pub const ABORTED: &str = "net::ERR_ABORTED";

/// One request and its response. A redirect starts another.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Exchange {
    pub id: u64,
    pub frame: Option<String>,
    pub url: String,
    pub method: String,
    pub headers: Headers,
    pub post_data: Vec<Bytes>,
    /// The browser gives a blob's bytes only when it is asked for them.
    pub lacks_post_data: bool,
    pub resource_type: String,
    pub is_navigation: bool,
    pub redirected_from: Option<u64>,
    /// Milliseconds since 1970.
    pub start_time: f64,
    pub response: Option<ResponseInfo>,
    pub end: Option<End>,
    #[serde(skip)]
    pub request_id: String,
    #[serde(skip)]
    pub session: CdpSession,
    #[serde(skip)]
    pub exposure: Exposure,
    /// Which of the tab's pages it belongs to.
    #[serde(skip)]
    pub page: u64,
    #[serde(skip)]
    pub initiator: Arc<[CallSite]>,
    /// The text of an answer that is worth having after its page has gone.
    #[serde(skip)]
    pub kept_answer: Option<Arc<OnceLock<String>>>,
    /// Whether the script's code may have made it.
    #[serde(skip)]
    pub may_be_scripts: bool,
    /// Whether it was continued automatically when the last route was removed.
    #[serde(skip)]
    pub(super) was_let_go: bool,
    /// In a traced session, if it began while somebody was typing.
    #[serde(skip)]
    pub(super) secrecy: Option<Secrecy>,
    /// The end of a shared worker's script is never reported, and nothing tells it from another worker's.
    #[serde(skip)]
    pub(super) is_worker_script: bool,
    #[serde(skip)]
    pub(super) was_routed: bool,
    #[serde(skip)]
    pub(super) was_fulfilled: bool,
    #[serde(skip)]
    pub has_body: bool,
    /// How many bytes of the response's body have come, once decompressed.
    #[serde(skip)]
    pub received: usize,
    /// The body that a route answered with, or a PDF that has a stand-in, which the browser does not always keep.
    #[serde(skip)]
    pub supplied_body: Option<Arc<Bytes>>,
    /// Whether the client has an object for it, which must be kept up to date.
    #[serde(skip)]
    is_known: Arc<AtomicBool>,
    #[serde(skip)]
    started: f64,
    #[serde(skip)]
    was_on_wire: bool,
    /// How many earlier exchanges of this redirect chain were on the wire.
    #[serde(skip)]
    wire_index: usize,
}

/// How much of a request scripts may have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    Nothing,
    /// Scripts see no body and cannot route the request.
    Outline,
    Whole,
}

#[derive(Clone, Default, Serialize)]
pub struct End {
    pub failure: Option<String>,
    pub milliseconds: f64,
    pub bytes: f64,
    /// Why the browser itself stopped it.
    #[serde(skip)]
    pub blocked: Option<String>,
}

/// Headers as they were on the wire, with cookies. They are reported in separate events, in any order.
#[derive(Default)]
struct WireHeaders {
    sent: Vec<Headers>,
    received: Vec<Headers>,
    is_from_cache: bool,
    /// What a route has put in place of the page's headers.
    overrides: Option<Vec<HeaderEntry>>,
}

#[derive(Default)]
pub struct Network {
    /// How many documents the tab has shown before this one.
    pub page: u64,
    exchanges: BTreeMap<u64, Exchange>,
    /// The newest exchange under each of the browser's ids.
    newest: HashMap<String, u64>,
    wire: HashMap<String, WireHeaders>,
    in_flight: HashSet<u64>,
    /// How many exchanges and bytes have come since the oldest were last forgotten.
    added: (usize, usize),
    quiet_since: Option<Instant>,
    has_been_idle: bool,
    pub effects: Effects,
    /// The addresses that we are fetching through the page. Those requests are not the page's.
    ours: Vec<String>,
    /// Requests whose `Fetch.requestPaused` came before their `Network.requestWillBeSent`.
    pub(super) paused_early: HashMap<String, (CdpSession, RequestPaused)>,
    /// Routes see these workers' requests. Listeners do not, since they already get the page's own request.
    pub(super) service_workers: Vec<CdpSession>,
}

impl Exchange {
    pub(super) fn is_read(&self) -> bool {
        matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }

    fn size(&self) -> usize {
        let bodies = self.post_data.iter().chain(self.supplied_body.as_deref());
        let stack = self.initiator.iter().map(|site| site.url.len() + site.function_name.len());
        let answer = if self.kept_answer.is_some() { self.received } else { 0 };
        self.url.len() + answer + bodies.map(|body| body.base64.len()).chain(stack).sum::<usize>()
    }

    /// Whether it is the browser's own question to a server, ahead of a request from another origin.
    fn is_preflight(&self) -> bool {
        self.method == "OPTIONS" && header(&self.headers, "access-control-request-method").is_some()
    }

    /// A pop-up's first request may have no start on the browser's clock.
    pub fn seconds_until(&self, timestamp: f64) -> f64 {
        if self.started > 0.0 {
            return timestamp - self.started;
        }
        std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() - self.start_time / 1000.0
    }

    /// How long it waited in the browser before it was sent, as for a free connection.
    pub fn milliseconds_queued(&self) -> Option<f64> {
        let marks: serde_json::Value = crate::json::parse(self.response.as_ref()?.timing.as_ref()?.get()).ok()?;
        let first = ["dnsStart", "connectStart", "sendStart"]
            .iter()
            .find_map(|name| marks[name].as_f64().filter(|it| *it >= 0.0));
        Some(self.seconds_until(marks["requestTime"].as_f64()?) * 1000.0 + first.unwrap_or(0.0))
    }

    /// A navigation that got a 200 response and was then aborted.
    fn has_become_a_download(&self) -> bool {
        let was_aborted = self.end.as_ref().is_some_and(|end| end.failure.as_deref() == Some(ABORTED));
        self.is_navigation && was_aborted && self.response.as_ref().is_some_and(|response| response.status == 200)
    }
}

impl Network {
    /// Whether listeners and the network log get this exchange. Routes are decided separately.
    pub fn is_reported(&self, exchange: &Exchange) -> bool {
        exchange.exposure != Exposure::Nothing && !self.service_workers.contains(&exchange.session)
    }

    pub fn get(&self, id: u64) -> Option<&Exchange> {
        self.exchanges.get(&id)
    }

    pub(super) fn get_mut(&mut self, id: u64) -> Option<&mut Exchange> {
        self.exchanges.get_mut(&id)
    }

    /// Oldest first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Exchange> {
        self.exchanges.values()
    }

    pub fn newest(&self, request_id: &str) -> Option<&Exchange> {
        self.get(*self.newest.get(request_id)?)
    }

    /// Whether a route has answered the exchange, or the one that redirected to it.
    pub(super) fn is_made_up(&self, exchange: &Exchange) -> bool {
        exchange.was_fulfilled
            || exchange.redirected_from.and_then(|id| self.get(id)).is_some_and(|it| it.was_fulfilled)
    }

    /// An exchange, followed by those that redirected to it, as far as scripts may know of them.
    pub fn chain(&self, id: u64) -> Vec<Exchange> {
        let chain = std::iter::successors(self.get(id), |exchange| self.get(exchange.redirected_from?));
        let chain = chain.take_while(|exchange| exchange.exposure != Exposure::Nothing);
        chain.inspect(|exchange| exchange.is_known.store(true, Relaxed)).cloned().collect()
    }

    /// The chains of the page's newest requests, oldest first.
    pub fn latest(&self) -> Vec<Vec<Exchange>> {
        let latest = self.all().rev().filter(|it| self.is_reported(it) && !it.is_preflight()).take(EXCHANGES_LISTED);
        latest.collect::<Vec<_>>().into_iter().rev().map(|exchange| self.chain(exchange.id)).collect()
    }

    /// What scripts may know of the present page's requests, oldest first.
    pub fn of_page(&self) -> impl DoubleEndedIterator<Item = &Exchange> {
        self.all().filter(|it| it.page == self.page && self.is_reported(it) && !it.is_preflight())
    }

    pub fn awaits_answer(&self, exchange: &Exchange) -> bool {
        self.in_flight.contains(&exchange.id) && exchange.response.is_none() && !self.may_have_ended(exchange)
    }

    /// Of a shared worker's script only the headers on the wire are reported, and from the cache not even those.
    fn may_have_ended(&self, exchange: &Exchange) -> bool {
        let wire = self.wire.get(&exchange.request_id);
        let may_be_cached = wire.is_none() && !exchange.was_routed;
        let is_answered = wire.is_some_and(|wire| wire.received.len() >= wire.sent.len());
        exchange.is_worker_script && exchange.response.is_none() && (may_be_cached || is_answered)
    }

    /// Call when a request has begun or been routed, or its headers have been reported.
    pub(super) fn follow_worker_script(&mut self, request_id: &str) {
        if let Some(exchange) = self.newest(request_id).filter(|it| it.is_worker_script && it.response.is_none()) {
            let (id, is_answered) = (exchange.id, self.may_have_ended(exchange));
            self.effects.set_answered(id, is_answered);
            self.quiet_since = Some(Instant::now());
        }
    }

    /// Changes the bodies that are kept with an exchange.
    pub(super) fn keep_with(&mut self, id: u64, change: impl FnOnce(&mut Exchange)) {
        if let Some(exchange) = self.exchanges.get_mut(&id) {
            change(exchange);
            self.added.1 += exchange.size();
        }
    }

    /// The request's and the response's whole headers, once they are known.
    pub fn whole_headers(&self, exchange: &Exchange) -> Option<(Headers, Headers)> {
        let seen = exchange.response.as_ref().map(|response| response.headers.clone());
        let wire = self.wire.get(&exchange.request_id);
        if !exchange.was_on_wire || wire.is_some_and(|wire| wire.is_from_cache) {
            return seen.or(exchange.end.as_ref().map(|_| Headers::new())).map(|seen| (exchange.headers.clone(), seen));
        }
        let received = wire?.received.get(exchange.wire_index)?.clone();
        Some((wire?.sent.get(exchange.wire_index).unwrap_or(&exchange.headers).clone(), received))
    }

    pub(super) fn override_headers(&mut self, id: u64, headers: Vec<HeaderEntry>) {
        if let Some(request_id) = self.get(id).map(|exchange| exchange.request_id.clone()) {
            self.wire.entry(request_id).or_default().overrides = Some(headers);
        }
    }

    /// A route's headers follow a redirect, but not to another origin: they may hold a token.
    pub(super) fn headers_for_redirect(&self, request_id: &str, url: &str) -> Option<Vec<HeaderEntry>> {
        let origin = |url: &str| url::Url::parse(url).ok().map(|url| url.origin());
        let first = self.chain(self.newest(request_id)?.id).pop()?;
        self.wire.get(request_id)?.overrides.clone().filter(|_| origin(&first.url) == origin(url))
    }

    pub(super) fn has_open_requests(&self) -> bool {
        self.in_flight.iter().filter_map(|id| self.get(*id)).any(|exchange| !self.may_have_ended(exchange))
    }

    /// When the page counts as idle, if nothing more is requested. Once idle, it stays so until it is replaced.
    pub fn idle_from(&self) -> Option<Instant> {
        match self.quiet_since {
            _ if self.has_been_idle => Some(Instant::now()),
            _ if self.has_open_requests() => None,
            quiet_since => Some(quiet_since.map_or_else(Instant::now, |since| since + QUIET)),
        }
    }

    pub(super) fn start_over(&mut self) {
        (self.has_been_idle, self.quiet_since) = (false, Some(Instant::now()));
    }

    pub(super) fn document_replaced(&mut self, frame: &str, loader: &str, is_main: bool) {
        let is_of_frame = |exchange: &Exchange| is_main || exchange.frame.as_deref() == Some(frame);
        self.abandon(|exchange| is_of_frame(exchange) && exchange.request_id != loader);
        self.effects.document_replaced(frame, is_main);
        if is_main {
            self.page += 1;
            let mut load = self.newest.get(loader).copied();
            while let Some(exchange) = load.and_then(|id| self.exchanges.get_mut(&id)) {
                (exchange.page, load) = (self.page, exchange.redirected_from);
            }
            self.start_over();
        }
    }

    /// Stops waiting for requests whose frame or worker has gone, since their end may never be reported.
    pub(super) fn abandon(&mut self, is_orphan: impl Fn(&Exchange) -> bool) {
        let orphans = self.in_flight.iter().filter(|id| self.get(**id).is_none_or(&is_orphan));
        for id in orphans.copied().collect::<Vec<_>>() {
            self.land(id);
        }
    }

    fn land(&mut self, id: u64) {
        if self.in_flight.remove(&id) {
            self.quiet_since = Some(Instant::now());
            self.effects.request_ended(id);
        }
    }

    fn add(
        &mut self,
        session: &CdpSession,
        sent: RequestSent,
        exposure: Exposure,
        main_frame: &str,
        has_code: bool,
    ) -> u64 {
        let previous = self.newest(&sent.request_id).filter(|_| sent.redirect_response.is_some());
        let entries = sent.request.post_data_entries;
        let has_gaps = entries.is_empty() || entries.iter().any(|entry| entry.bytes.is_empty());
        let exchange = Exchange {
            id: self.exchanges.last_key_value().map_or(1, |(id, _)| id + 1),
            frame: sent.frame_id,
            url: sent.request.url,
            method: sent.request.method,
            headers: sent.request.headers,
            post_data: entries.into_iter().map(|entry| Bytes { base64: entry.bytes }).collect(),
            lacks_post_data: sent.request.has_post_data && has_gaps && exposure == Exposure::Whole,
            is_navigation: sent.request_id == sent.loader_id && sent.r#type == "Document",
            is_worker_script: sent.loader_id.is_empty() && sent.r#type == "Script",
            resource_type: sent.r#type.to_lowercase(),
            redirected_from: previous.map(|previous| previous.id),
            start_time: sent.wall_time * 1000.0,
            response: None,
            end: None,
            request_id: sent.request_id,
            session: session.clone(),
            exposure,
            page: self.page,
            initiator: CallSite::keep(sent.initiator.into_stack(), FRAMES_KEPT, self.page).into(),
            kept_answer: None,
            may_be_scripts: has_code || previous.is_some_and(|previous| previous.may_be_scripts),
            was_let_go: false,
            secrecy: previous.and_then(|previous| previous.secrecy.clone()),
            was_routed: false,
            was_fulfilled: false,
            has_body: sent.request.has_post_data,
            received: 0,
            supplied_body: None,
            is_known: previous.map(|previous| previous.is_known.clone()).unwrap_or_default(),
            started: sent.timestamp,
            was_on_wire: false,
            wire_index: previous.map_or(0, |previous| previous.wire_index + usize::from(previous.was_on_wire)),
        };
        let id = exchange.id;
        // An event stream never ends, so it must not keep the page from being idle.
        if exchange.resource_type != "eventsource" {
            self.has_been_idle = self.idle_from().is_some_and(|from| from <= Instant::now());
            self.in_flight.insert(id);
            self.effects.request_began(&exchange, exchange.frame.as_deref() == Some(main_frame));
        }
        self.newest.insert(exchange.request_id.clone(), id);
        self.added = (self.added.0 + 1, self.added.1 + exchange.size());
        self.exchanges.insert(id, exchange);
        if self.added.0 >= EXCHANGES_KEPT || self.added.1 >= BYTES_KEPT {
            self.forget_oldest();
        }
        id
    }

    fn forget_oldest(&mut self) {
        let mut bytes = 0;
        let newest = self.exchanges.values().rev().take(EXCHANGES_KEPT);
        let kept = newest.take_while(|exchange| {
            bytes += exchange.size();
            bytes - exchange.size() < BYTES_KEPT
        });
        let oldest_kept = kept.last().map_or(0, |exchange| exchange.id);
        // A page that polls must not push its own failures out.
        let failed =
            self.of_page().filter(|it| it.size() < LARGEST_KEPT_FAILURE && it.fault().is_some_and(|it| it != ABORTED));
        let failed: HashSet<_> = failed.take(FAILURES_KEPT).map(|exchange| exchange.id).collect();
        self.exchanges.retain(|id, _| *id >= oldest_kept || self.in_flight.contains(id) || failed.contains(id));
        self.newest.retain(|_, id| self.exchanges.contains_key(id));
        self.wire.retain(|request_id, _| self.newest.contains_key(request_id));
        self.added = (0, 0);
    }

    fn newest_mut(&mut self, request_id: &str) -> Option<&mut Exchange> {
        self.get_mut(*self.newest.get(request_id)?)
    }
}

/// Whether it is the browser's own request for a site's icon, which no page has made.
pub(super) fn is_favicon(request: &RequestInfo, resource_type: &str) -> bool {
    let is_at_root =
        || url::Url::parse(&request.url).is_ok_and(|it| it.path() == "/favicon.ico" && it.query().is_none());
    resource_type == "Other" && request.method == "GET" && is_at_root()
}

impl Tab {
    /// Keeps a request of our own out of the page's log, its listeners and its notices.
    pub async fn unrecorded<T>(&self, url: &url::Url, fetching: impl Future<Output = T>) -> T {
        self.state.lock().network.ours.push(url.to_string());
        scopeguard::defer!(self.state.lock().network.ours.retain(|other| other != url.as_str()));
        fetching.await
    }

    pub(super) fn record_traffic(&self, state: &mut State, session: &CdpSession, event: Event) {
        let network = &mut state.network;
        match event {
            Event::RequestSent(mut sent)
                if !sent.request.url.starts_with("data:") && !is_favicon(&sent.request, &sent.r#type) =>
            {
                state.input.may_be_prompting |= sent.r#type == "Document" && is_for_application(&sent.request.url);
                let exposure = self.filter_request(state, session, &mut sent);
                let network = &mut state.network;
                let exposure = if network.ours.contains(&sent.request.url) { Exposure::Nothing } else { exposure };
                let request_id = sent.request_id.clone();
                if let Some(redirect) = sent.redirect_response.clone() {
                    self.responded(network, &request_id, redirect, sent.redirect_has_extra_info);
                    self.ended(network, session, &request_id, sent.timestamp, End::default());
                    self.trace_request(state, &request_id);
                }
                let network = &mut state.network;
                let id = network.add(session, *sent, exposure, &self.main_frame, self.has_code());
                network.follow_worker_script(&request_id);
                self.report(network, Topic::Request, id);
                self.trace_start(state, id);
                if let Some((session, paused)) = state.network.paused_early.remove(&request_id) {
                    self.request_paused(state, &session, paused);
                }
            }
            Event::RequestHeadersSent { request_id, headers } => {
                network.wire.entry(request_id.clone()).or_default().sent.push(headers);
                network.follow_worker_script(&request_id);
            }
            Event::ResponseHeadersReceived { request_id, headers } => {
                network.wire.entry(request_id.clone()).or_default().received.push(headers);
                network.follow_worker_script(&request_id);
            }
            Event::ServedFromCache { request_id } if network.newest.contains_key(&request_id) => {
                network.wire.entry(request_id).or_default().is_from_cache = true;
            }
            Event::ResponseReceived { request_id, mut response, has_extra_info } => {
                super::pdf_stand_in::restore_type(&mut response);
                state.input.may_be_prompting |= [401, 407].contains(&response.status);
                self.responded(network, &request_id, *response, has_extra_info.unwrap_or(false));
            }
            Event::DataReceived { request_id, data_length } => {
                if let Some(exchange) = network.newest_mut(&request_id) {
                    exchange.received += data_length;
                }
            }
            Event::LoadingFinished { request_id, timestamp, encoded_data_length: bytes } => {
                self.ended(network, session, &request_id, timestamp, End { bytes, ..End::default() });
                self.trace_request(state, &request_id);
            }
            Event::LoadingFailed { request_id, timestamp, error_text, blocked_reason, cors_error_status } => {
                if error_text == ABORTED {
                    state.frames.navigation_abandoned(|pending| pending.loader == request_id);
                }
                let blocked = blocking_reason(blocked_reason.as_deref(), cors_error_status);
                let failure = Some(error_text).filter(|text| !text.is_empty()).or(blocked_reason).unwrap_or_default();
                self.ended(
                    network,
                    session,
                    &request_id,
                    timestamp,
                    End { failure: Some(failure), blocked, ..End::default() },
                );
                if network.newest(&request_id).is_some_and(Exchange::has_become_a_download) {
                    state.count(&self.main_frame, |counts| counts.downloads_expected += 1);
                }
                self.trace_request(state, &request_id);
            }
            _ => {}
        }
    }

    fn responded(&self, network: &mut Network, request_id: &str, response: ResponseInfo, was_on_wire: bool) {
        let Some(exchange) = network.newest_mut(request_id) else { return };
        (exchange.response, exchange.was_on_wire) = (Some(response), was_on_wire);
        self.tell_of_failure(exchange);
        let id = exchange.id;
        if let Some(exchange) = network.exchanges.get(&id) {
            network.effects.request_answered(exchange);
        }
        self.report(network, Topic::Response, id);
    }

    fn ended(&self, network: &mut Network, session: &CdpSession, request_id: &str, timestamp: f64, end: End) {
        // Some requests end without ever having had a `requestWillBeSent` (crbug.com/750469).
        let Some(exchange) = network.newest_mut(request_id).filter(|exchange| exchange.end.is_none()) else { return };
        // Pages cancel requests all the time, and a route that aborts one does so on purpose.
        let is_news = end.failure.as_ref().is_some_and(|failure| failure != ABORTED && !exchange.is_navigation);
        let topic = if end.failure.is_some() { Topic::RequestFailed } else { Topic::RequestFinished };
        exchange.end = Some(End { milliseconds: exchange.seconds_until(timestamp) * 1000.0, ..end });
        // A frame's document request finishes in the frame's new process, so that session has the body.
        exchange.session = session.clone();
        if is_news {
            self.tell_of_failure(exchange);
        }
        let id = exchange.id;
        if exchange.has_answer_to_keep() {
            network.keep_with(id, Exchange::keep_answer);
        }
        network.land(id);
        self.report(network, topic, id);
    }

    fn report(&self, network: &Network, topic: Topic, id: u64) {
        let Some(exchange) = network.get(id).filter(|it| network.is_reported(it) && !it.is_preflight()) else { return };
        if self.outbox.has_subscriber(self.id, topic) {
            self.outbox.emit(self.id, topic, network.chain(id));
        } else if exchange.is_known.load(Relaxed) {
            self.outbox.emit(self.id, Topic::Exchange, network.chain(id));
        }
    }
}
