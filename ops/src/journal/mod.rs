//! A session's record of its cells, actions and decisions, as JSON lines.
//!
//! Callers only queue what they have. A thread of the journal's own parses, redacts and writes it.

mod action;
mod redact;
mod store;
mod writer;

use std::mem;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Once};
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};

use parking_lot::{Condvar, Mutex};

use self::action::Action;
use self::writer::Writer;
use crate::error::{Error, Layer};
use crate::secrets::Secrets;

/// Entries are gathered for this long, so that a request seldom has to wake the thread.
const GATHERING: Duration = Duration::from_millis(100);
/// A disk that hangs must not fill the memory.
const QUEUE_LIMIT: usize = 10_000;
/// The most bytes of one text that are queued.
const TEXT_LIMIT: usize = 128 << 10;

/// The journal of one session.
pub struct Journal {
    queue: Option<Arc<Queue>>,
    cell: AtomicU32,
    start: Once,
    writer: Mutex<Option<Writer>>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

/// A cell that has ended.
#[derive(Debug)]
pub struct CellRecord<'a> {
    /// As its author wrote it.
    pub code: &'a str,
    /// What its author called it.
    pub title: Option<&'a str>,
    /// The file that the code came from.
    pub file: Option<PathBuf>,
    /// What it printed, or its value.
    pub output: &'a str,
    /// Why it failed.
    pub error: Option<&'a Error>,
    /// How long it ran.
    pub duration: Duration,
}

#[derive(Default)]
struct Queue {
    state: Mutex<Waiting>,
    changed: Condvar,
}

#[derive(Default)]
struct Waiting {
    entries: Vec<Entry>,
    dropped: usize,
    is_closed: bool,
}

struct Entry {
    time: SystemTime,
    cell: u32,
    event: Event,
}

enum Event {
    /// Its fields, ready but for redaction.
    Cell(serde_json::Value),
    Action(Box<Action>),
    Decision {
        answer: &'static str,
        reason: String,
    },
}

impl Journal {
    /// Without a folder, nothing is recorded.
    pub(crate) fn new(folder: Option<PathBuf>, working_folder: PathBuf, secrets: Arc<Secrets>) -> Self {
        Self {
            queue: folder.is_some().then(Arc::default),
            cell: AtomicU32::default(),
            start: Once::new(),
            writer: Mutex::new(folder.map(|folder| Writer::new(folder, working_folder, secrets))),
            thread: Mutex::default(),
        }
    }

    /// What follows is filed under this cell. The first one starts the journal.
    pub fn begin_cell(&self, number: u32) {
        self.cell.store(number, Ordering::Relaxed);
        self.start.call_once(|| {
            let Some((writer, queue)) = self.writer.lock().take().zip(self.queue.clone()) else { return };
            *self.thread.lock() = thread::Builder::new().name("journal".into()).spawn(move || queue.drain(writer)).ok();
        });
    }

    /// Records the cell that last began.
    pub fn end_cell(&self, cell: &CellRecord) {
        let output = &cell.output[..cell.output.floor_char_boundary(TEXT_LIMIT / 16)];
        self.add(Event::Cell(serde_json::json!({
            "title": cell.title.map(bounded),
            "file": cell.file.as_ref().map(|file| file.to_string_lossy()),
            "code": bounded(cell.code),
            "outcome": if cell.error.is_some() { "failed" } else { "done" },
            "output": (!output.is_empty()).then_some(output),
            "error": cell.error.map(writer::error_fields),
            "ms": writer::milliseconds(cell.duration),
        })));
    }

    /// Records what a rule or a person decided. `answer` is one word, such as `approved`.
    pub fn decision(&self, answer: &'static str, reason: &str) {
        self.add(Event::Decision { answer, reason: bounded(reason).to_owned() });
    }

    /// Records an error as a decision, if a rule, a person or the trust check made it.
    pub fn refusal(&self, error: &Error) {
        if matches!(error.layer, Layer::Policy | Layer::Trust) {
            self.decision("refused", &error.message);
        }
    }

    /// Waits until all is written.
    pub(crate) fn close(&self) {
        if let Some((queue, thread)) = self.queue.as_ref().zip(self.thread.lock().take()) {
            queue.state.lock().is_closed = true;
            queue.changed.notify_one();
            // A panic there has cost the journal its end, and must cost the session nothing.
            let _ = thread.join();
        }
    }

    pub(crate) fn is_on(&self) -> bool {
        self.queue.is_some()
    }

    fn add(&self, event: Event) {
        let Some(queue) = &self.queue else { return };
        let mut waiting = queue.state.lock();
        if waiting.entries.len() >= QUEUE_LIMIT && !event.may_teach_a_secret() {
            waiting.dropped += 1;
            return;
        }
        waiting.entries.push(Entry { time: SystemTime::now(), cell: self.cell.load(Ordering::Relaxed), event });
        if waiting.entries.len() == 1 {
            queue.changed.notify_one();
        }
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.close();
    }
}

impl Event {
    fn may_teach_a_secret(&self) -> bool {
        matches!(self, Self::Action(action) if action.hidden_text().is_some())
    }
}

impl Queue {
    fn drain(&self, mut writer: Writer) {
        writer.make_room();
        loop {
            let mut waiting = self.state.lock();
            self.changed.wait_while(&mut waiting, |waiting| waiting.entries.is_empty() && !waiting.is_closed);
            self.changed.wait_while_for(&mut waiting, |waiting| !waiting.is_closed, GATHERING);
            let Waiting { entries, dropped, is_closed } = mem::take(&mut *waiting);
            drop(waiting);
            writer.write(entries, dropped);
            if is_closed {
                return;
            }
        }
    }
}

fn bounded(text: &str) -> &str {
    &text[..text.floor_char_boundary(TEXT_LIMIT)]
}
