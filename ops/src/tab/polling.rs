//! Tells the requests that a page keeps repeating from those that an action leads to.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::time::Instant;

use super::network::Exchange;

/// A similar request that follows sooner than this is the next step of a loop over data, not a poll.
const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
/// A second request may be a retry. The third is polling.
const REPEATS_OF_A_POLL: u8 = 2;
/// A number this long is taken for the time, or for a cache buster.
const DIGITS_OF_A_TIMESTAMP: usize = 10;
/// A word this long with a digit in it is taken for a random token.
const LENGTH_OF_A_TOKEN: usize = 8;
/// In base64.
const LONGEST_POLL_BODY: usize = 4096;
const SERIES_KEPT: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Recurrence {
    /// New, a retry, or the next step of a loop over data.
    Step,
    /// It comes as polling would, but differs from the one before, so the action may still depend on it.
    Repeat,
    Poll,
}

#[derive(Default)]
pub(super) struct Polling {
    series: HashMap<u64, Series>,
    ended_at: Option<Instant>,
}

/// Requests that are alike but for numbers and tokens: reads by their path, writes by their address and body.
struct Series {
    newest: u64,
    /// A hash of the newest request's address and body, without timestamps.
    content: u64,
    /// A hash of its path, and of the rest without tokens.
    gist: u64,
    /// When the newest one began or ended.
    seen_at: Instant,
    repeats: u8,
    was_set_off: bool,
}

impl Polling {
    /// Records a new request. `acted_at` is the time of the action that may have caused it, if there is one.
    pub fn classify(&mut self, exchange: &Exchange, acted_at: Option<Instant>) -> Recurrence {
        let Some(text) = address_and_body(exchange) else { return Recurrence::Step };
        let path = exchange.url.split('?').next().unwrap_or_default();
        let alike = if exchange.is_read() { path.as_bytes() } else { &text };
        let likeness = hash((path.split('/').nth(2), hash_without_tokens(alike, 1)));
        let content = hash_without_timestamps(&text);
        let gist = hash((path, hash_without_tokens(&text, LENGTH_OF_A_TOKEN)));
        let (mut repeats, mut recurrence, mut was_set_off) = (0, Recurrence::Step, acted_at.is_some());
        if let Some(series) = self.series.get(&likeness) {
            // Writes that an action sets off, one for each item, are no polling however they are paced.
            let may_poll = exchange.is_read() || !series.was_set_off || (series.gist == gist && self.is_after_pause());
            if series.content == content || (may_poll && series.seen_at.elapsed() >= SHORTEST_PAUSE) {
                repeats = series.repeats.saturating_add(1);
            }
            // A long poll is already open when the action starts, and is sent again once it is answered.
            let is_renewed = !series.was_set_off && acted_at.is_some_and(|at| series.seen_at > at);
            if is_renewed || (repeats >= REPEATS_OF_A_POLL && series.content == content) {
                (recurrence, was_set_off) = (Recurrence::Poll, false);
            } else if repeats >= REPEATS_OF_A_POLL {
                (recurrence, was_set_off) = (Recurrence::Repeat, was_set_off && series.was_set_off);
            }
        } else if self.series.len() >= SERIES_KEPT {
            self.series.clear();
        }
        let series = Series { newest: exchange.id, content, gist, seen_at: Instant::now(), repeats, was_set_off };
        self.series.insert(likeness, series);
        recurrence
    }

    /// Whether a request that begins now comes from a timer, rather than from the answer to another.
    pub fn is_after_pause(&self) -> bool {
        self.ended_at.is_none_or(|at| at.elapsed() >= SHORTEST_PAUSE)
    }

    pub fn ended(&mut self, id: u64) {
        self.ended_at = Some(Instant::now());
        if let Some(series) = self.series.values_mut().find(|series| series.newest == id) {
            series.seen_at = Instant::now();
        }
    }

    /// Repeating an action repeats its requests, which must not count as polling.
    pub fn forget_effects(&mut self) {
        self.series.retain(|_, series| !series.was_set_off);
    }
}

/// `None` for a body that is large, or that the browser does not show, as with a file.
fn address_and_body(exchange: &Exchange) -> Option<Vec<u8>> {
    let mut text = format!("{} {} ", exchange.method, exchange.url).into_bytes();
    match exchange.post_data.as_slice() {
        [] if !exchange.has_body => {}
        [body] if (1..=LONGEST_POLL_BODY).contains(&body.base64.len()) => {
            BASE64_STANDARD.decode_vec(&body.base64, &mut text).ok()?;
        }
        _ => return None,
    }
    Some(text)
}

fn hash_without_timestamps(text: &[u8]) -> u64 {
    let runs = text.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit());
    let is_timestamp = |run: &[u8]| run.len() >= DIGITS_OF_A_TIMESTAMP && run.iter().all(u8::is_ascii_digit);
    hash(runs.filter(|run| !is_timestamp(run)).collect::<Vec<_>>())
}

/// Leaves out each word of at least `shortest` characters that has a digit in it.
fn hash_without_tokens(text: &[u8], shortest: usize) -> u64 {
    let words = text.split(|byte| !byte.is_ascii_alphanumeric() && !b"-_.".contains(byte));
    hash(words.filter(|word| word.len() < shortest || !word.iter().any(u8::is_ascii_digit)).collect::<Vec<_>>())
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
