//! What is wrong with a page, from its console, its requests, its elements and its vitals.

use std::time::UNIX_EPOCH;

use futures_util::future::join_all;
use serde::Deserialize;

use super::logs::Message;
use super::places::Places;
use super::vitals::{Vital, Vitals};
use crate::page::Driver;
use crate::source::{CallSite, Mention, Part, Place};
use crate::tab::console::Level;
use crate::tab::network::{ABORTED, Exchange};
use crate::text::one_line;

const SLOW_MILLISECONDS: f64 = 1000.0;
/// So many of one request suggest a loop.
const MANY_REPEATS: usize = 10;
const MOST_ANSWERS_QUOTED: usize = 10;
const MESSAGE_LENGTH: usize = 300;

/// In the order of the report.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Uncaught,
    Error,
    FailedRequest,
    Element,
    Slow,
    Warning,
}

pub(super) struct Finding {
    pub kind: Kind,
    pub text: String,
    /// Findings with the same cause are told once.
    pub cause: String,
    pub count: usize,
    /// When it last happened, in milliseconds since 1970. `None` for what is so now.
    pub time: Option<f64>,
    pub stack: Vec<Place>,
    /// What to search the sources for.
    pub mentions: Vec<Mention>,
    /// The lines that the search has found, which are likely but not certain.
    pub found: Vec<Place>,
}

/// What `js/page/dev/faults.js` has seen.
#[derive(Deserialize)]
pub(super) struct ElementFault {
    pub text: String,
    /// The file that has not loaded.
    pub url: Option<String>,
    #[serde(default)]
    pub mentions: Vec<Mention>,
    pub sheet: Option<Sheet>,
}

/// The style sheet of a rule that is to blame. It has `text` if it is a `<style>`.
#[derive(Deserialize)]
pub(super) struct Sheet {
    pub name: String,
    pub text: Option<String>,
}

/// A request that has failed, is slow or is repeated, with the others like it.
pub(super) struct RequestFault {
    kind: Kind,
    pub exchange: Exchange,
    fault: String,
    count: usize,
}

impl Finding {
    fn new(kind: Kind, text: String) -> Self {
        Self {
            kind,
            cause: text.clone(),
            text,
            count: 1,
            time: None,
            stack: Vec::new(),
            mentions: Vec::new(),
            found: Vec::new(),
        }
    }

    pub fn has_own_frame(&self) -> bool {
        self.stack.iter().any(|place| !place.is_library)
    }

    /// An error is known by its place and its own words, whoever then logs or throws it.
    pub fn of_message(message: &Message, places: &Places) -> Self {
        let (mut words, mut stack, mut is_cause) = (String::new(), Vec::<Place>::new(), false);
        for part in message.parts() {
            match part {
                Part::Line(line) => {
                    is_cause |= line.starts_with("Caused by: ");
                    words.extend([line, " "]);
                }
                Part::Frames(frames) if std::mem::take(&mut is_cause) => {
                    stack = [places.of_stack(&frames), stack].concat()
                }
                // Later frames are a framework's list of components, which matters only if the error has no line.
                Part::Frames(frames) if stack.iter().all(|place| place.is_library) => {
                    stack.extend(places.of_stack(&frames))
                }
                Part::Frames(_) => {}
            }
        }
        let is_of_error = stack.iter().any(|place| !place.is_library);
        if !is_of_error {
            let logged_at = places.of_stack(&message.entry.stack);
            if stack.is_empty() || logged_at.iter().any(|place| !place.is_library) {
                stack = logged_at;
            }
        }
        let words = one_line(&words, MESSAGE_LENGTH);
        let at = Place::blamed(&stack).map(Place::to_string).unwrap_or_default();
        let is_own_warning = message.entry.level == Level::Warn && stack.iter().any(|place| !place.is_library);
        // One helper may throw many errors. What a framework says around an error is left out.
        let errors_own =
            message.text.rsplit_once("Error: ").filter(|_| is_of_error).and_then(|(_, rest)| rest.lines().next());
        let told = if is_own_warning && !is_of_error { "" } else { errors_own.unwrap_or(&words) };
        let cause = at + &told.replace(|it: char| it.is_ascii_digit(), "");
        let (kind, label) = match message.entry.level {
            _ if message.entry.r#type == "uncaught" => (Kind::Uncaught, ""),
            Level::Error => (Kind::Error, "Logged error: "),
            _ => (Kind::Warning, "Warning: "),
        };
        let mentions =
            if stack.iter().all(|place| place.is_library) { Mention::components_in(&words) } else { Vec::new() };
        Self {
            cause,
            count: message.count,
            time: Some(message.entry.timestamp),
            stack,
            mentions,
            ..Self::new(kind, format!("{label}{words}"))
        }
    }
}

/// Whether the browser's message only repeats what a request's own finding says.
pub(super) fn repeats_request(message: &Message, requests: &[RequestFault]) -> bool {
    let is_blocked = |it: &RequestFault| it.exchange.end.as_ref().is_some_and(|end| end.blocked.is_some());
    let names = |it: &RequestFault| message.text.contains(&format!("'{}'", it.exchange.url));
    message.text.starts_with("Failed to load resource: ")
        || (message.text.starts_with("Fetch API cannot load ") && message.text.contains("Content Security Policy"))
        || requests.iter().any(|it| is_blocked(it) && names(it))
}

impl Driver<'_> {
    pub(super) fn request_faults(&self) -> Vec<RequestFault> {
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() * 1000.0;
        let network = &self.tab.state.lock().network;
        let mut repeats = std::collections::HashMap::new();
        let mut faults: Vec<RequestFault> = Vec::new();
        for exchange in network.of_page() {
            let is_call = ["fetch", "xhr"].contains(&&*exchange.resource_type);
            let times = repeats.entry((&exchange.method, &exchange.url)).and_modify(|times| *times += 1).or_insert(1);
            let is_stream = ["media", "eventsource"].contains(&&*exchange.resource_type);
            let waiting = network.awaits_answer(exchange).then_some(now - exchange.start_time);
            // One module among many may only have waited its turn.
            let is_slow = |time| {
                time >= SLOW_MILLISECONDS && time - exchange.milliseconds_queued().unwrap_or(0.0) >= SLOW_MILLISECONDS
            };
            let (kind, fault) = match (exchange.fault(), &exchange.end, waiting) {
                (Some(fault), ..) if fault != ABORTED => (Kind::FailedRequest, format!("failed with {fault}")),
                (None, Some(end), _) if !is_stream && is_slow(end.milliseconds) => {
                    (Kind::Slow, format!("took {:.0} ms for {} kB", end.milliseconds, exchange.received.div_ceil(1000)))
                }
                (None, _, Some(time)) if time >= SLOW_MILLISECONDS => {
                    (Kind::Slow, format!("has had no answer for {time:.0} ms"))
                }
                _ if is_call && *times >= MANY_REPEATS => (Kind::Slow, "is made over and over".to_owned()),
                _ => continue,
            };
            let is_like = |other: &&mut RequestFault| {
                let is_same_call =
                    is_call && !exchange.initiator.is_empty() && other.exchange.initiator == exchange.initiator;
                let is_same_fault = other.kind == kind && (kind == Kind::Slow || other.fault == fault);
                is_same_fault
                    && other.exchange.method == exchange.method
                    && (is_same_call || other.exchange.url == exchange.url)
            };
            let count = if is_call && *times == MANY_REPEATS && kind == Kind::Slow { MANY_REPEATS } else { 1 };
            match faults.iter_mut().find(is_like) {
                Some(other) => {
                    *other = RequestFault { kind, exchange: exchange.clone(), fault, count: other.count + 1 }
                }
                None => faults.push(RequestFault { kind, exchange: exchange.clone(), fault, count }),
            }
        }
        faults
    }

    pub(super) async fn request_findings(&self, faults: &[RequestFault], places: &Places) -> Vec<Finding> {
        let findings = faults
            .iter()
            .enumerate()
            .map(|(index, fault)| self.request_finding(fault, places, index < MOST_ANSWERS_QUOTED));
        join_all(findings.collect::<Vec<_>>()).await
    }

    async fn request_finding(
        &self,
        RequestFault { kind, exchange, fault, count }: &RequestFault,
        places: &Places,
        quotes: bool,
    ) -> Finding {
        let is_answered =
            quotes && *kind == Kind::FailedRequest && exchange.response.is_some() && !exchange.is_navigation;
        let answer = if is_answered { self.start_of_answer(exchange.id).await } else { None };
        let sent = self
            .start_of_body(exchange)
            .filter(|_| *kind == Kind::FailedRequest)
            .map(|body| format!(" (it sent {body})"));
        let answer = answer.map(|answer| format!(": {answer}")).unwrap_or_default() + &sent.unwrap_or_default();
        let text = format!(
            "Request {}: {} {} {fault}{answer}",
            exchange.id,
            exchange.method,
            self.shown_address(&exchange.url)
        );
        let stack: Vec<CallSite> = exchange.initiator.iter().filter(|site| site.line_number >= 0).cloned().collect();
        let is_placed = exchange.is_navigation || stack.iter().any(|site| !places.is_library(site));
        let mentions = if is_placed { Vec::new() } else { Mention::of_address(&exchange.url) };
        Finding {
            count: *count,
            time: Some(exchange.start_time),
            stack: places.of_stack(&stack),
            mentions,
            ..Finding::new(*kind, text)
        }
    }

    pub(super) fn element_finding(&self, fault: &ElementFault, found: Vec<Place>) -> Finding {
        let file = fault.url.as_ref().map(|url| {
            let exchange = self.tab.state.lock().network.of_page().rfind(|it| it.url == *url).cloned();
            let served_as = |it: Exchange| Some(format!("answered as {}", one_line(&it.response?.mime_type, 60)));
            let why = exchange.and_then(|it| it.fault().or_else(|| served_as(it))).map(|why| format!(" ({why})"));
            format!(" {}{}", self.shown_address(url), why.unwrap_or_default())
        });
        let text = format!("{}{}", one_line(&fault.text, 2 * MESSAGE_LENGTH), file.unwrap_or_default());
        Finding { mentions: fault.mentions.clone(), found, ..Finding::new(Kind::Element, text) }
    }
}

impl Vitals {
    /// Each that the page has had, with its name and its unit.
    pub(super) fn named(&self) -> impl Iterator<Item = (&'static str, &Vital, &'static str)> {
        let all =
            [("LCP", &self.lcp, " ms"), ("CLS", &self.cls, ""), ("INP", &self.inp, " ms"), ("TTFB", &self.ttfb, " ms")];
        all.into_iter().filter_map(|(name, vital, unit)| Some((name, vital.as_ref()?, unit)))
    }

    pub(super) fn not_good(&self) -> impl Iterator<Item = (&'static str, &Vital, &'static str)> {
        // A slow interaction's script is the longest one, as a rule.
        let is_told =
            |it: &&Vital| self.inp.as_ref().is_some_and(|inp| inp.rating != "good" && inp.script == it.script);
        let script = self.longest_script.as_ref().filter(|it| !is_told(it)).map(|it| ("A script's run of", it, " ms"));
        self.named().chain(script).filter(|(_, vital, _)| vital.rating != "good")
    }
}

impl Finding {
    pub fn of_vital((name, vital, unit): (&str, &Vital, &str), places: &Places) -> Self {
        let details = vital.details.iter().map(|(name, value)| match value.as_str() {
            Some(text) => format!("{name} {}", one_line(text, MESSAGE_LENGTH / 2)),
            None => format!("{name} {}", value.to_string().replace('"', "")),
        });
        let verdict = if vital.rating == "poor" { "is poor" } else { "needs improvement" };
        let mut text = format!("{name} {}{unit} {verdict}: {}", vital.value, details.collect::<Vec<_>>().join(", "));
        if vital.script.is_some() || name == "INP" {
            text += ". For the slow line, repeat it within tab.dev.profile(async () => …)";
        }
        let stack = vital
            .script
            .iter()
            .chain(&vital.request)
            .map(|site| places.of(site))
            .filter(|place| !place.is_library)
            .collect();
        Self { stack, mentions: vital.mentions.clone(), ..Self::new(Kind::Slow, text) }
    }
}
