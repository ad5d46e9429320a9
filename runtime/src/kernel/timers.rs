//! Pending timers, each with the cell that set it.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use deno_core::v8;
use tabshell_ops::Result;
use tokio::time::Instant;

use super::protocol::CellId;
use crate::codes;

const MAX_TIMERS: usize = 250_000;

#[derive(Clone)]
pub struct Timer {
    pub callback: v8::Global<v8::Function>,
    pub owner: Option<CellId>,
    pub delay: Duration,
    pub repeats: bool,
    /// Whether a script waits for it before ending.
    pub keeps_alive: bool,
}

#[derive(Default)]
pub struct Timers {
    by_id: HashMap<u64, (Instant, Timer)>,
    by_time: BTreeSet<(Instant, u64)>,
}

impl Timers {
    pub fn add(&mut self, id: u64, timer: Timer) -> Result<()> {
        if self.by_id.len() >= MAX_TIMERS {
            return Err(codes::TOO_MANY.error(format!("the limit of {MAX_TIMERS} pending timers has been reached")));
        }
        self.schedule(id, timer);
        Ok(())
    }

    fn schedule(&mut self, id: u64, timer: Timer) {
        let due = Instant::now() + timer.delay;
        self.by_time.insert((due, id));
        self.by_id.insert(id, (due, timer));
    }

    pub fn clear(&mut self, id: u64) -> Option<Timer> {
        let (due, timer) = self.by_id.remove(&id)?;
        self.by_time.remove(&(due, id));
        Some(timer)
    }

    pub fn set_keeps_alive(&mut self, id: u64, keeps_alive: bool) {
        if let Some((_, timer)) = self.by_id.get_mut(&id) {
            timer.keeps_alive = keeps_alive;
        }
    }

    /// Clears a cell's timers, and says whether it had any.
    pub fn clear_cell(&mut self, cell: CellId) -> bool {
        let count = self.by_id.len();
        self.by_id.retain(|_, (_, timer)| timer.owner != Some(cell));
        self.by_time.retain(|(_, id)| self.by_id.contains_key(id));
        self.by_id.len() < count
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.by_time.first().map(|(due, _)| *due)
    }

    /// Takes the earliest timer. One that repeats is set again first, so that its callback can clear it.
    pub fn take_next(&mut self) -> Option<(u64, Timer)> {
        let (_, id) = *self.by_time.first()?;
        let timer = self.clear(id)?;
        if timer.repeats {
            self.schedule(id, timer.clone());
        }
        Some((id, timer))
    }

    pub fn keep_script_alive(&self) -> bool {
        self.by_id.values().any(|(_, timer)| timer.keeps_alive)
    }
}
