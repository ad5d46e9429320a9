//! `tab.dev.profile`: where the time of a trace went.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::places::Places;
use super::samples::{Charge, Samples};
use super::trace::{STARTED, TraceEvent};
use crate::codes;
use crate::error::{Error, Result};
use crate::page::{Driver, assets};
use crate::source::{CallSite, Files, Listing, Place};
use crate::tab::network::Exchange;

/// In microseconds.
const LONG_TASK: f64 = 50_000.0;
const MOST_LISTED: usize = 5;
const MOST_CALLERS: usize = 3;
const FUNCTION_LINES: usize = 25;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    /// What the long tasks took beyond 50 ms each.
    blocking_milliseconds: u64,
    long_tasks: Vec<LongTask>,
    hottest_functions: Vec<Function>,
    /// The hottest function and those that call it, as numbered lines.
    #[serde(skip_serializing_if = "String::is_empty")]
    code: String,
    blocking_requests: Vec<Request>,
    heaviest_requests: Vec<Request>,
    trace: PathBuf,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_cut: bool,
}

#[derive(Serialize)]
struct LongTask {
    /// Milliseconds into the profile.
    start: u64,
    milliseconds: u64,
    /// The function that took most of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    mostly: Option<String>,
    /// How much of it went on styles and layout.
    #[serde(skip_serializing_if = "Option::is_none")]
    layout: Option<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Function {
    name: String,
    milliseconds: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hottest_line: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    callers: Vec<String>,
}

#[derive(Serialize)]
struct Request {
    id: u64,
    url: String,
    bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    milliseconds: Option<u64>,
}

fn milliseconds(microseconds: f64) -> u64 {
    (microseconds / 1000.0).round() as u64
}

fn with_code(place: Place) -> String {
    format!("{place}{}", place.annotation())
}

fn named(function: Place) -> String {
    function.named_by_its_code().as_frame().split_off("at ".len())
}

/// The loop that makes a function hot is often its caller's.
fn code_of(functions: &[&CallSite], places: &Places) -> String {
    let (files, mut listing) = (Files::of(places.scripts()), Listing::default());
    for place in functions.iter().map(|site| places.of(site)) {
        if let Some(line) = files.line_of(&place) {
            listing.add(&place.file, files.block_at(&place.file, line, FUNCTION_LINES));
        }
    }
    listing.write(&files).trim_start().to_owned()
}

impl Function {
    fn of(Charge { function, microseconds, hottest }: &Charge<'_>, callers: &[&CallSite], places: &Places) -> Self {
        let place = places.of(function).named_by_its_code();
        Self {
            name: if place.function.is_empty() {
                "(anonymous)".to_owned()
            } else {
                crate::text::one_line(&place.function, 100)
            },
            milliseconds: milliseconds(*microseconds),
            callers: callers.iter().map(|site| named(places.of(site))).collect(),
            hottest_line: hottest
                .as_ref()
                .filter(|_| !place.is_library)
                .map(|site| with_code(places.within(function, site))),
            source: (!function.url.is_empty()).then(|| with_code(place)),
        }
    }
}

impl Driver<'_> {
    /// Without `summarizes` the recording is dropped, as when the profiled function has thrown.
    pub async fn end_profile(&self, path: Option<&Path>, summarizes: bool) -> Result<Option<Profile>> {
        if summarizes {
            // What a click sets off is often the slow part.
            self.tab.settle_for_look(self.progress.time_left() / 3).await;
        }
        let (ended, last_request) = match self.tab.end_trace().await {
            Ok(recording) => recording,
            Err(error) => return self.check_frame_by_id(&self.tab.main_frame).and(Err(error)),
        };
        let json = self.tab.session.read_stream(ended.stream).await?;
        if !summarizes {
            return Ok(None);
        }
        // An approval would come too late: the recording has ended.
        self.check_frame_by_id(&self.tab.main_frame).map_err(|error| Error { question: None, ..error })?;
        let json =
            json.ok_or_else(|| codes::TOO_LARGE.error("the trace is too large").with_hint("Profile a shorter step."))?;
        let text = String::from_utf8_lossy(&json);
        let permitted = self.permitted_events(&text)?;
        let files = self.browser.policy.files();
        let path = path.map_or_else(|| assets::free_path(files.temporary_folder(), "trace.json"), Path::to_owned);
        let trace = files.write(&path, self.trace_file(&permitted)?.as_bytes())?;

        let events: Vec<TraceEvent> = permitted.iter().filter_map(|event| serde_json::from_str(event).ok()).collect();
        let page = self.tab.state.lock().network.page;
        let samples = Samples::read(&events, page);
        let places = self.places(samples.sites()).await;
        let payers = samples.payers(&places);
        let (long_tasks, blocking_milliseconds) = long_tasks(&events, |task| {
            let charges = samples.charges(&payers, Some(task));
            let place = places.of(charges
                .first()
                .filter(|it| !it.function.url.is_empty() && it.microseconds > task.dur / 10.0)?
                .function);
            Some(named(place))
        });
        let charges = samples.charges(&payers, None);
        let least = charges.first().map_or(0.0, |it| it.microseconds / 50.0).max(1000.0);
        let hottest = charges.iter().take(MOST_LISTED).filter(|it| it.microseconds >= least);
        let callers = |charge: &Charge<'_>| {
            Vec::from_iter(samples.callers(charge.function, &payers, &places).into_iter().take(MOST_CALLERS))
        };
        let [blocking_requests, heaviest_requests] = self.notable_requests(&events, last_request);
        Ok(Some(Profile {
            blocking_milliseconds,
            long_tasks,
            hottest_functions: hottest.map(|charge| Function::of(charge, &callers(charge), &places)).collect(),
            code: charges
                .first()
                .map(|it| code_of(&[vec![it.function], callers(it)].concat(), &places))
                .unwrap_or_default(),
            blocking_requests,
            heaviest_requests,
            trace,
            is_cut: ended.data_loss_occurred,
        }))
    }

    /// Those that kept the page from drawing, slowest first, and the largest.
    fn notable_requests(&self, events: &[TraceEvent<'_>], after: u64) -> [Vec<Request>; 2] {
        let sent =
            events.iter().filter(|event| event.name == "ResourceSendRequest").map(|event| event.args()["data"].take());
        let blocking =
            sent.filter(|it| matches!(it["renderBlocking"].as_str(), Some("blocking" | "in_body_parser_blocking")));
        let blocking: Vec<_> = blocking.filter_map(|it| Some(it["requestId"].as_str()?.to_owned())).collect();
        let mut during: Vec<Exchange> = {
            let network = &self.tab.state.lock().network;
            network.all().filter(|it| it.id > after && network.is_reported(it)).cloned().collect()
        };
        let describe = |exchange: &Exchange| Request {
            id: exchange.id,
            url: self.shown_address(&exchange.url),
            bytes: exchange.end.as_ref().map_or(0, |end| end.bytes as u64),
            milliseconds: exchange.end.as_ref().map(|end| end.milliseconds as u64),
        };
        during.sort_by_key(|it| std::cmp::Reverse(it.end.as_ref().map_or(u64::MAX, |end| end.milliseconds as u64)));
        let slowest =
            during.iter().filter(|it| blocking.contains(&it.request_id)).take(MOST_LISTED).map(describe).collect();
        during.sort_by_key(|it| std::cmp::Reverse(it.end.as_ref().map_or(0, |end| end.bytes as u64)));
        [slowest, during.iter().take(MOST_LISTED).map(describe).collect()]
    }
}

/// The longest tasks of pages' main threads, and the blocking time of them all.
fn long_tasks(events: &[TraceEvent<'_>], blame: impl Fn(&TraceEvent<'_>) -> Option<String>) -> (Vec<LongTask>, u64) {
    let named = |name: &'static str| events.iter().filter(move |event| event.name == name);
    let main_threads: Vec<_> =
        named("thread_name").filter(|it| it.args()["name"] == "CrRendererMain").map(|it| (it.pid, it.tid)).collect();
    let start = named(STARTED).next().map_or(0.0, |event| event.ts);
    let within = |task: &TraceEvent, it: &TraceEvent| {
        (it.pid, it.tid) == (task.pid, task.tid) && (task.ts..task.ts + task.dur).contains(&it.ts)
    };
    // Starting the profiler is itself a task, and a long one on a large page.
    let is_ours = |task: &TraceEvent| named("Profile").any(|it| within(task, it));
    let mut tasks: Vec<_> = named("RunTask")
        .filter(|it| it.dur >= LONG_TASK && main_threads.contains(&(it.pid, it.tid)) && !is_ours(it))
        .collect();
    tasks.sort_by(|one, other| other.dur.total_cmp(&one.dur));
    let describe = |task: &&TraceEvent| {
        let layout = named("Layout")
            .chain(named("UpdateLayoutTree"))
            .filter(|it| within(task, it))
            .map(|it| it.dur)
            .sum::<f64>();
        LongTask {
            start: milliseconds(task.ts - start),
            milliseconds: milliseconds(task.dur),
            mostly: blame(task),
            layout: (layout > task.dur / 10.0).then(|| milliseconds(layout)),
        }
    };
    (
        tasks.iter().take(MOST_LISTED).map(describe).collect(),
        milliseconds(tasks.iter().map(|task| task.dur - LONG_TASK).sum()),
    )
}
