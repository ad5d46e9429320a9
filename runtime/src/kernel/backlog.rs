//! The events that wait for the isolate. A page can make them faster than listeners take them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use serde::de::IgnoredAny;
use tabshell_ops::Topic;

pub const LARGEST_BACKLOG: usize = 64 << 20;

#[derive(Default)]
pub struct Backlog {
    bytes: AtomicUsize,
    has_dropped: AtomicBool,
}

impl Backlog {
    /// Adds an event to the count. Returns false if it must be dropped: the backlog is full, and its topic can flood.
    pub fn admit(&self, event: &[u8]) -> bool {
        let topic = || serde_json::from_slice::<(IgnoredAny, Topic, IgnoredAny)>(event).map(|(_, topic, _)| topic);
        let is_dropped = self.bytes.load(Relaxed) > LARGEST_BACKLOG && topic().is_ok_and(Topic::can_flood);
        if is_dropped {
            self.has_dropped.store(true, Relaxed);
        } else {
            self.bytes.fetch_add(event.len(), Relaxed);
        }
        !is_dropped
    }

    /// Takes an event off the count, and says whether any were dropped since the last call.
    pub fn release(&self, event: &[u8]) -> bool {
        self.bytes.fetch_sub(event.len(), Relaxed);
        self.has_dropped.swap(false, Relaxed)
    }
}
