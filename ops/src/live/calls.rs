//! The requests that a session has under way, for a view that asks what it is waiting for.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::progress::Progress;

/// A call that ends sooner would only flicker.
const LEAST_SHOWN_WAIT: Duration = Duration::from_millis(300);
const MOST_SHOWN: usize = 8;
/// How long after a call that no cell waited for the session still counts as acting, since more tend to follow.
const AFTER_STRAY_CALL: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Calls(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    last_id: u64,
    underway: BTreeMap<u64, (String, Arc<Progress>, Instant)>,
    last_stray_end: Option<Instant>,
}

/// Shows a request in the live view, until it is dropped.
pub struct CallUnderway {
    calls: Arc<Mutex<State>>,
    id: u64,
    is_stray: bool,
}

impl Calls {
    pub fn add(&self, label: &str, progress: &Arc<Progress>, is_stray: bool) -> CallUnderway {
        let mut state = self.0.lock();
        state.last_id += 1;
        let id = state.last_id;
        state.underway.insert(id, (label.to_owned(), progress.clone(), Instant::now()));
        CallUnderway { calls: self.0.clone(), id, is_stray }
    }

    pub fn are_going_on(&self) -> bool {
        let state = self.0.lock();
        !state.underway.is_empty() || state.last_stray_end.is_some_and(|at| at.elapsed() < AFTER_STRAY_CALL)
    }

    /// Their texts have yet to be redacted.
    pub fn waiting(&self) -> Vec<Value> {
        (self.0.lock().underway.values())
            .filter(|(.., since)| since.elapsed() > LEAST_SHOWN_WAIT)
            .take(MOST_SHOWN)
            .map(|(label, progress, since)| {
                let obstacle = progress.obstacle().map(|obstacle| obstacle.message);
                json!({ "label": label, "obstacle": obstacle, "seconds": since.elapsed().as_secs() })
            })
            .collect()
    }
}

impl Drop for CallUnderway {
    fn drop(&mut self) {
        let mut state = self.calls.lock();
        state.underway.remove(&self.id);
        if self.is_stray {
            state.last_stray_end = Some(Instant::now());
        }
    }
}
