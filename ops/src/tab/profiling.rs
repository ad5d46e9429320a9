//! The browser's recording of a tab, for `tab.dev.profile`.

use std::sync::Arc;

use serde_json::json;

use super::Tab;
use crate::cdp::events::TraceEnded;
use crate::cdp::{Untyped, io};
use crate::codes;
use crate::error::Result;

pub const TIMELINE: &str = "disabled-by-default-devtools.timeline";
/// What DevTools' Performance panel records, less screenshots.
const CATEGORIES: [&str; 6] = [
    "devtools.timeline",
    TIMELINE,
    "disabled-by-default-devtools.timeline.frame",
    "disabled-by-default-v8.cpu_profiler",
    "v8.execute",
    "loading",
];
/// The recording stops when this is full. As JSON it is about three times the size.
const BUFFER_KILOBYTES: usize = 40 << 10;

#[derive(Default)]
pub(super) enum Trace {
    #[default]
    Off,
    /// With the id of the last request before it.
    Recording(u64),
    Ended(TraceEnded),
}

impl Tab {
    pub async fn start_trace(&self) -> Result<()> {
        let _turn = self.dev_turn.lock().await;
        // A page's own marks have no frame for the policy to judge them by.
        let categories: Vec<_> =
            CATEGORIES.into_iter().chain(self.policy.is_open().then_some("blink.user_timing")).collect();
        let config = json!({ "includedCategories": categories, "excludedCategories": ["*"], "traceBufferSizeInKb": BUFFER_KILOBYTES });
        let start = Untyped("Tracing.start".into(), json!({ "transferMode": "ReturnAsStream", "traceConfig": config }));
        let last_request = self.state.lock().network.all().next_back().map_or(0, |exchange| exchange.id);
        let before = std::mem::replace(&mut self.state.lock().trace, Trace::Recording(last_request));
        self.session.send(start).done().await.map_err(|error| {
            self.state.lock().trace = before;
            error.with_hint("A browser records one trace at a time. Wait for the other profile, or stop DevTools' own.")
        })
    }

    /// Gives the stream to read, and the id of the last request before the recording.
    pub async fn end_trace(&self) -> Result<(TraceEnded, u64)> {
        let _turn = self.dev_turn.lock().await;
        let Trace::Recording(last_request) = std::mem::take(&mut self.state.lock().trace) else {
            return Err(codes::BAD_ARGUMENT
                .error("the profile has ended with its cell")
                .with_hint("Await tab.dev.profile()."));
        };
        self.session.send(Untyped("Tracing.end".into(), json!({}))).await?;
        let ended = self.state.wait_for(|state| match (&state.trace, state.ending) {
            (Trace::Ended(ended), _) => Some(Ok(ended.clone())),
            (_, ending) => ending.map(|ending| Err(ending.error(self.id))),
        });
        Ok((ended.await?, last_request))
    }

    /// A recording slows its page, so one that a cell has left running is ended.
    pub fn drop_trace(self: &Arc<Self>) {
        if matches!(self.state.lock().trace, Trace::Recording(_)) {
            let tab = self.clone();
            tokio::spawn(async move {
                if let Ok((ended, _)) = tab.end_trace().await {
                    tab.session.post(io::CloseParams::new(ended.stream));
                }
            });
        }
    }
}
