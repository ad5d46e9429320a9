//! How far a batch has got, and its latest failures.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::Listing;
use super::member::shortened;

/// A batch may have a million rows.
const KEPT_FAILURES: usize = 200;
/// The time left is reckoned from this many of the latest rows.
const TIMED_ROWS: usize = 100;

/// Shows a batch in the live view, from before its first row until after its last.
#[derive(Debug)]
pub struct BatchView(Listing);

/// How a row has ended. Its texts must have been redacted.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RowEnding {
    /// Counted from 1.
    pub number: usize,
    /// What it was given.
    pub input: Value,
    /// Whether its last action may have reached the page.
    pub is_unknown: bool,
    /// Why it failed.
    pub error: String,
    /// The folder with the picture and the snapshot of its page.
    pub evidence: Option<PathBuf>,
}

pub struct Batch {
    counts: BatchProgress,
    stop: CancellationToken,
    failures: VecDeque<Value>,
    /// When the latest rows ended, after when the batch began.
    ends: VecDeque<Instant>,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BatchProgress {
    #[serde(skip)]
    pub title: String,
    total: usize,
    /// The rows that an earlier run has done.
    earlier: usize,
    ok: usize,
    failed: usize,
    unknown: usize,
    seconds_left: Option<u64>,
    is_stopped: bool,
}

impl BatchView {
    /// `waiting` of the `total` rows are to run now.
    pub fn new(listing: Listing, title: String, total: usize, waiting: usize) -> Self {
        let (group, earlier) = (listing.group(), total.saturating_sub(waiting));
        group.controls().make_stop_final();
        let batch = Batch {
            counts: BatchProgress { title, total, earlier, ..BatchProgress::default() },
            stop: group.controls().next_stop(),
            failures: VecDeque::new(),
            ends: [Instant::now()].into(),
        };
        group.state.update(|state| state.batch = Some(batch));
        Self(listing)
    }

    /// Cancelled when a person presses Stop, whether or not a row is running just then.
    pub fn stop(&self) -> CancellationToken {
        self.0.group().controls().next_stop().child_token()
    }

    /// Waits while a person has paused the batch, even after a stop. Call it before a row begins.
    pub async fn let_pass(&self) {
        let group = self.0.group();
        group.controls().released_or_abandoned(&group.views).await;
    }

    /// Counts a row that has ended, with its `failure` unless it succeeded.
    pub fn end_row(&self, failure: Option<RowEnding>) {
        let mut state = self.0.group().state.lock();
        let Some(Batch { counts, failures, ends, .. }) = &mut state.batch else { return };
        match &failure {
            None => counts.ok += 1,
            Some(RowEnding { is_unknown: true, .. }) => counts.unknown += 1,
            Some(_) => counts.failed += 1,
        }
        // A path that is not Unicode has no JSON.
        let failure =
            failure.map(|it| RowEnding { evidence: it.evidence.filter(|path| path.to_str().is_some()), ..it });
        failures.extend(failure.map(|failure| shortened(json!(failure))));
        failures.drain(..failures.len().saturating_sub(KEPT_FAILURES));
        ends.push_back(Instant::now());
        ends.drain(..ends.len().saturating_sub(TIMED_ROWS + 1));
    }

    /// Gives open views time to hear how the batch has ended.
    pub async fn close(&self) {
        self.0.close().await;
    }
}

impl Batch {
    /// While it `is_waiting` for a person, its earlier pace says nothing, and the reckoning starts afresh.
    pub fn progress(&mut self, is_waiting: bool) -> BatchProgress {
        if is_waiting {
            self.ends = [Instant::now()].into();
        }
        let BatchProgress { total, earlier, ok, failed, unknown, .. } = self.counts;
        let left = total.saturating_sub(earlier + ok + failed + unknown);
        let seconds_left = self.time_for(left).map(|time| time.as_secs_f64().ceil() as u64);
        BatchProgress { seconds_left, is_stopped: self.stop.is_cancelled(), ..self.counts.clone() }
    }

    /// The failures that are still kept, after the first `told`, which then counts them too.
    pub fn failures_since(&self, told: &mut usize) -> Vec<Value> {
        let all = self.counts.failed + self.counts.unknown;
        let new = all - std::mem::replace(told, all);
        self.failures.iter().skip(self.failures.len().saturating_sub(new)).cloned().collect()
    }

    fn time_for(&self, rows: usize) -> Option<Duration> {
        let (timed, taken) = (self.ends.len() - 1, self.ends.back()?.duration_since(*self.ends.front()?));
        (timed > 0).then(|| taken.mul_f64(rows as f64 / timed as f64))
    }
}
