//! The pages that a session's tabs have shown.

use std::collections::VecDeque;
use std::time::{SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

const MOST_VISITS: usize = 10_000;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Visit {
    pub url: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub title: String,
    pub last_visit_time: f64,
}

/// Visits of the session's own tabs, newest first.
#[derive(Default)]
pub struct Visits(pub Mutex<VecDeque<Visit>>);

impl Visits {
    pub fn note(&self, url: &str) {
        if url.starts_with("http") {
            let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1000.0;
            let mut visits = self.0.lock();
            visits.push_front(Visit { url: url.to_owned(), title: String::new(), last_visit_time: now.floor() });
            visits.truncate(MOST_VISITS);
        }
    }
}
