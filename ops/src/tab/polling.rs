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
/// In base64.
const LONGEST_POLL_BODY: usize = 4096;
const SERIES_KEPT: usize = 500;

#[derive(Default)]
pub(super) struct Polling(HashMap<u64, Series>);

/// Requests that are alike: reads of one path, or writes that differ only in their numbers.
struct Series {
    newest: u64,
    /// A hash of the newest request's address and body, without timestamps.
    content: u64,
    /// When the newest one began or ended.
    seen_at: Instant,
    repeats: u8,
    was_set_off: bool,
}

impl Polling {
    /// Records a new request. `acted_at` is the time of the action that may have caused it, if there is one.
    pub fn is_poll(&mut self, exchange: &Exchange, acted_at: Option<Instant>) -> bool {
        let Some(text) = address_and_body(exchange) else { return false };
        let likeness =
            if exchange.is_read() { hash(exchange.url.split('?').next()) } else { hash_without_numbers(&text, 1) };
        let content = hash_without_numbers(&text, DIGITS_OF_A_TIMESTAMP);
        let (mut repeats, mut is_poll) = (0, false);
        if let Some(series) = self.0.get(&likeness) {
            // Writes that an action sets off, one for each item, are no polling however they are paced.
            let is_paced = series.seen_at.elapsed() >= SHORTEST_PAUSE && (exchange.is_read() || !series.was_set_off);
            if series.content == content || is_paced {
                repeats = series.repeats.saturating_add(1);
            }
            // A long poll is already open when the action starts, and is sent again once it is answered.
            let is_renewed = !series.was_set_off && acted_at.is_some_and(|at| series.seen_at > at);
            is_poll = is_renewed || repeats >= REPEATS_OF_A_POLL;
        } else if self.0.len() >= SERIES_KEPT {
            self.0.clear();
        }
        let was_set_off = acted_at.is_some() && !is_poll;
        self.0.insert(likeness, Series { newest: exchange.id, content, seen_at: Instant::now(), repeats, was_set_off });
        is_poll
    }

    pub fn ended(&mut self, id: u64) {
        if let Some(series) = self.0.values_mut().find(|series| series.newest == id) {
            series.seen_at = Instant::now();
        }
    }

    /// Repeating an action repeats its requests, which must not count as polling.
    pub fn forget_effects(&mut self) {
        self.0.retain(|_, series| !series.was_set_off);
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

fn hash_without_numbers(text: &[u8], fewest_digits: usize) -> u64 {
    let runs = text.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit());
    hash(runs.filter(|run| run.len() < fewest_digits || !run.iter().all(u8::is_ascii_digit)).collect::<Vec<_>>())
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
