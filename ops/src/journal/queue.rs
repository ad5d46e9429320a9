//! What waits for the journal's thread.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::{Condvar, Mutex};
use serde_json::Value;
use tokio::sync::oneshot;

use super::action::Action;
use super::credentials::Traffic;
use super::event::{EventKind, Picture, Stream};
use super::listener::Listener;
use super::trace::Activity;

/// Entries are gathered for this long, so that a request seldom has to wake the thread.
const GATHERING: Duration = Duration::from_millis(100);
/// A disk that hangs must not fill the memory.
const FILE_ENTRIES: usize = 10_000;
/// In bytes. What is only for listeners has a limit of its own, so that a flood of output costs the file nothing.
const LISTENERS_WEIGHT: usize = 8 << 20;
/// In bytes, of pictures, requests and logs.
const PAGES_WEIGHT: usize = 32 << 20;
/// In bytes.
pub const KEPT_OUTPUT: usize = 8 << 10;
/// In bytes. Longer code or text is cut when it is written, so output is not merged past it.
pub const LONG_TEXT_LIMIT: usize = 64 << 10;

#[derive(Default)]
pub struct Queue {
    pub state: Mutex<Waiting>,
    changed: Condvar,
}

#[derive(Default)]
pub struct Waiting {
    pub cell: u32,
    /// The start of the running cell and any open question, each with its time and cell.
    pub open: Vec<(SystemTime, u32, EventKind)>,
    pub printed: Printed,
    pub activity: Activity,
    /// The last entry, if that was a change to a file.
    last_change: Option<String>,
    batch: Batch,
    is_closed: bool,
}

/// The start of what the running cell has printed, for a listener who comes late and for the file.
#[derive(Default)]
pub struct Printed {
    /// Whole writes, since a cut could leave half a secret.
    pub text: String,
    later_writes: usize,
}

#[derive(Default)]
pub struct Batch {
    pub entries: Vec<Entry>,
    /// How many entries for the file found no room.
    pub dropped: usize,
    /// Someone waits for it, so it is not gathered further.
    is_urgent: bool,
    for_file: usize,
    pages_weight: usize,
    listeners_weight: usize,
}

pub struct Entry {
    pub time: SystemTime,
    pub cell: u32,
    pub record: Record,
}

pub enum Record {
    /// Ready but for redaction.
    Ready(EventKind),
    Action(Action),
    /// Only for the file.
    Note(EventKind),
    /// A new listener, and what it must hear first.
    Join(Listener, Vec<Entry>),
    /// Pieces of code, and who asks which of them hold a secret.
    FindSecrets(Vec<String>, oneshot::Sender<Vec<bool>>),
    /// Data, and who wants it redacted.
    Redact(Value, oneshot::Sender<Value>),
    /// Only to learn from.
    Traffic(Traffic),
}

/// The thread's hold on the queue. However the thread ends, or fails to start, nobody is left waiting for a reply.
pub struct Reader(pub Arc<Queue>);

impl Drop for Reader {
    fn drop(&mut self) {
        self.0.close();
        drop(self.0.take());
    }
}

impl Waiting {
    pub fn note_dropped(&mut self) {
        self.batch.dropped += 1;
    }
}

impl Printed {
    pub fn add(&mut self, text: &str) {
        if self.text.len() < KEPT_OUTPUT {
            self.text.push_str(text);
        } else {
            self.later_writes += 1;
        }
    }

    fn events(&self) -> impl Iterator<Item = EventKind> {
        let output =
            (!self.text.is_empty()).then(|| EventKind::Output { stream: Stream::Text, text: self.text.clone() });
        output.into_iter().chain((self.later_writes > 0).then_some(EventKind::Gap { entries: self.later_writes }))
    }
}

impl Queue {
    pub fn add(&self, record: Record) {
        self.add_to(&mut self.state.lock(), record);
    }

    /// Its picture comes just before it, whatever else is under way.
    pub fn add_action(&self, action: Action, before: Option<Picture>) {
        let waiting = &mut *self.state.lock();
        if let Some(picture) = before {
            self.add_to(waiting, Record::Ready(EventKind::Picture(picture)));
        }
        self.add_to(waiting, Record::Action(action));
        waiting.activity.since_action = 0;
    }

    /// A script that appends line after line to one file must not crowd out all else.
    pub fn add_unless_repeated(&self, change: Action) {
        let mut waiting = self.state.lock();
        let done = change.is_done.then(|| format!("{} {:?}", change.call, change.operation));
        if done.is_none() || waiting.last_change != done {
            self.add_to(&mut waiting, Record::Action(change));
            waiting.last_change = done;
        }
    }

    pub fn add_urgent(&self, record: Record) {
        let mut waiting = self.state.lock();
        self.add_to(&mut waiting, record);
        waiting.batch.is_urgent = true;
        self.changed.notify_one();
    }

    pub fn join(&self, listener: Listener) {
        let mut waiting = self.state.lock();
        let printed = waiting.printed.events().map(|event| (SystemTime::now(), waiting.cell, event));
        let open = waiting.open.iter().cloned().chain(printed);
        let open = open.map(|(time, cell, event)| Entry { time, cell, record: Record::Ready(event) }).collect();
        self.add_to(&mut waiting, Record::Join(listener, open));
    }

    pub fn add_to(&self, waiting: &mut Waiting, record: Record) {
        let Some(record) = Some(record).filter(|_| !waiting.is_closed).and_then(|it| waiting.batch.admit(it)) else {
            return;
        };
        waiting.last_change = None;
        waiting.batch.entries.push(Entry { time: SystemTime::now(), cell: waiting.cell, record });
        if waiting.batch.entries.len() == 1 {
            self.changed.notify_one();
        }
    }

    pub fn close(&self) {
        self.state.lock().is_closed = true;
        self.changed.notify_one();
    }

    /// Waits for the next batch, and says whether it is the last.
    pub fn take(&self) -> (Batch, bool) {
        let mut waiting = self.state.lock();
        self.changed.wait_while(&mut waiting, |waiting| waiting.batch.entries.is_empty() && !waiting.is_closed);
        self.changed.wait_while_for(&mut waiting, |it| !it.is_closed && !it.batch.is_urgent, GATHERING);
        (mem::take(&mut waiting.batch), waiting.is_closed)
    }
}

impl Batch {
    /// What to add for a record, if it is neither dropped nor merged with the last entry.
    fn admit(&mut self, record: Record) -> Option<Record> {
        match record {
            Record::Join(..) | Record::FindSecrets(..) | Record::Redact(..) | Record::Traffic(_) => Some(record),
            Record::Action(ref action) if action.hidden_text().is_some() => Some(record),
            Record::Ready(EventKind::CellStarted { .. }) if self.for_file < FILE_ENTRIES => Some(record),
            Record::Ready(event) if !event.goes_in_file() => self.admit_for_listeners(event).map(Record::Ready),
            Record::Ready(ref event) if event.is_of_page() => {
                self.pages_weight += event.weight();
                let has_room = self.pages_weight <= PAGES_WEIGHT;
                self.dropped += usize::from(!has_room);
                has_room.then_some(record)
            }
            _ if self.for_file < FILE_ENTRIES => {
                self.for_file += 1;
                Some(record)
            }
            _ => {
                self.dropped += 1;
                None
            }
        }
    }

    fn admit_for_listeners(&mut self, event: EventKind) -> Option<EventKind> {
        let is_printed = matches!(event, EventKind::Output { .. } | EventKind::Image { .. });
        // A flood of output must not hide a question or the start of a cell.
        let has_room = self.listeners_weight < if is_printed { LISTENERS_WEIGHT } else { 2 * LISTENERS_WEIGHT };
        match (self.entries.last_mut().map(|entry| &mut entry.record), &event) {
            (Some(Record::Ready(EventKind::Gap { entries })), _) if !has_room => *entries += 1,
            _ if !has_room => return Some(EventKind::Gap { entries: 1 }),
            (
                Some(Record::Ready(EventKind::Output { stream, text })),
                EventKind::Output { stream: next, text: more },
            ) if stream == next && text.len() + more.len() <= LONG_TEXT_LIMIT => {
                self.listeners_weight += more.len();
                text.push_str(more);
            }
            _ => {
                self.listeners_weight += event.weight();
                return Some(event);
            }
        }
        None
    }
}
