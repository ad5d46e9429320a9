//! A session's record of its cells, actions and decisions: JSON lines in a file, and events for listeners.
//!
//! Callers only queue what they have. A thread of the journal's own parses and redacts it, and passes it on.

pub(crate) mod action;
mod approver;
pub(crate) mod credentials;
mod event;
mod listener;
pub(crate) mod note;
pub(crate) mod operation;
mod pages;
pub(crate) mod queue;
mod reader;
mod redact;
mod retention;
mod store;
mod trace;
pub(crate) mod wording;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};

pub(crate) use approver::JournaledApprover;
use base64::Engine;
pub use event::{Conclusion, ErrorSummary, Event, EventKind, Moment, Picture, Stream};
pub use listener::Events;
use parking_lot::Mutex;
pub(crate) use redact::MASK;
pub use retention::RETENTION;
use serde_json::Value;
pub(crate) use store::Header;
pub use store::SharedJournal;
use tokio::sync::oneshot;
pub(crate) use trace::Secrecy;
pub(crate) use writer::is_cut;

use self::queue::{KEPT_OUTPUT, Queue, Reader, Record};
use self::store::Store;
use self::writer::Writer;
use crate::error::{Error, Layer};
use crate::notice::Notice;
use crate::secrets::Secrets;

/// The most bytes of one text that are queued.
pub(crate) const TEXT_LIMIT: usize = 128 << 10;

/// The journal of one session.
pub struct Journal {
    file: Option<PathBuf>,
    is_tracing: bool,
    pub(crate) queue: Arc<Queue>,
    /// Each listener holds a clone.
    presence: Arc<()>,
    /// Until the thread takes it.
    writer: Mutex<Option<Writer>>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

/// A cell, as its author gave it.
#[derive(Debug)]
pub struct CellRecord<'a> {
    /// Its text.
    pub code: &'a str,
    /// What its author called it.
    pub title: Option<&'a str>,
    /// The file that the code came from.
    pub file: Option<&'a Path>,
}

impl Journal {
    /// Without a file it still learns what to redact, since a REPL's history and a batch's record need that too.
    pub(crate) fn new(
        folder: Option<PathBuf>,
        header: &Header,
        is_tracing: bool,
        shared: Option<SharedJournal>,
        secrets: Arc<Secrets>,
    ) -> Self {
        let store = folder.map(|folder| Store::new(folder, header));
        Self {
            is_tracing,
            file: store.as_ref().map(|store| store.latest.clone()),
            queue: Arc::default(),
            presence: Arc::default(),
            writer: Mutex::new(Some(Writer::new(store, shared, secrets))),
            thread: Mutex::default(),
        }
    }

    /// Where the lines go.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Hears all that follows, after the start of the running cell and of its output, and any open question.
    pub fn subscribe(&self) -> Events {
        let (events, listener) = Events::new(self.presence.clone());
        self.queue.join(listener);
        self.start();
        events
    }

    /// Whether anything would be masked in each piece of code, by all that has been recorded so far.
    pub fn find_secrets(&self, codes: Vec<String>) -> oneshot::Receiver<Vec<bool>> {
        let (reply, answer) = oneshot::channel();
        self.queue.add_urgent(Record::FindSecrets(codes, reply));
        self.start();
        answer
    }

    /// Redacts data that is to be stored as a cell's output would be, by all that has been recorded so far.
    pub fn redact(&self, data: Value) -> oneshot::Receiver<Value> {
        let (reply, answer) = oneshot::channel();
        self.queue.add_urgent(Record::Redact(data, reply));
        self.start();
        answer
    }

    /// What follows is filed under this cell.
    pub fn begin_cell(&self, number: u32, cell: &CellRecord) {
        self.queue.state.lock().cell = number;
        let (title, file, code) = cell.texts();
        let started = EventKind::CellStarted { title, file, code };
        let mut waiting = self.queue.state.lock();
        waiting.activity.since_action = 0;
        waiting.open.push((SystemTime::now(), number, started.clone()));
        self.queue.add_to(&mut waiting, Record::Ready(started));
        drop(waiting);
        self.start();
    }

    /// Records the cell that last began. `output` is what it printed, or its value.
    pub fn end_cell(&self, cell: &CellRecord, output: &str, error: Option<&Error>, duration: Duration) {
        self.queue.state.lock().open.clear();
        let printed = std::mem::take(&mut self.queue.state.lock().printed).text;
        let output = if output.is_empty() { &printed } else { output };
        let output = &output[..output.floor_char_boundary(KEPT_OUTPUT)];
        let (title, file, code) = cell.texts();
        self.record(EventKind::CellEnded {
            title,
            file,
            code,
            outcome: if error.is_some() { Conclusion::Failed } else { Conclusion::Done },
            output: (!output.is_empty()).then(|| output.to_owned()),
            error: error.map(ErrorSummary::from),
            ms: event::milliseconds(duration),
        });
    }

    /// Tells listeners what a script printed.
    pub fn output(&self, stream: Stream, text: &str) {
        // Under one lock, so that a listener who comes just now hears it once.
        let mut waiting = self.queue.state.lock();
        waiting.printed.add(&text[..text.floor_char_boundary(TEXT_LIMIT)]);
        if self.has_subscriber() {
            self.queue.add_to(&mut waiting, Record::Ready(EventKind::Output { stream, text: bounded(text) }));
        }
    }

    /// Shows listeners a picture that a script emitted.
    pub fn image(&self, format: &str, bytes: &[u8]) {
        let encoding = base64::engine::general_purpose::STANDARD;
        self.tell(|| EventKind::Image { format: format.to_owned(), base64: encoding.encode(bytes) });
    }

    /// Tells listeners of a notice.
    pub fn notice(&self, notice: &Notice) {
        self.tell(|| EventKind::Notice(notice.clone()));
    }

    /// Records what a rule or a person decided. `answer` is one word, such as `approved`.
    pub fn decision(&self, answer: &'static str, reason: &str) {
        self.record(EventKind::Decision { answer: answer.into(), reason: bounded(reason) });
    }

    /// Records the name that a script has given its task.
    pub(crate) fn named(&self, name: &str) {
        self.record(EventKind::Named { name: bounded(name) });
    }

    /// Records an error as a decision, if a rule, a person or the trust check made it.
    pub fn refusal(&self, error: &Error) {
        if matches!(error.layer, Layer::Policy | Layer::Trust) {
            self.decision("refused", &error.message);
        }
    }

    /// Waits until all is written.
    pub fn close(&self) {
        self.queue.close();
        if let Some(thread) = self.thread.lock().take() {
            // A panic there has cost the journal its end, and must cost the session nothing.
            let _ = thread.join();
        }
    }

    fn has_subscriber(&self) -> bool {
        Arc::strong_count(&self.presence) > 1
    }

    fn start(&self) {
        let mut thread = self.thread.lock();
        let Some(writer) = self.writer.lock().take() else { return };
        let reader = Reader(self.queue.clone());
        *thread = thread::Builder::new().name("journal".into()).spawn(move || writer.drain(&reader)).ok();
    }

    fn record(&self, event: EventKind) {
        self.queue.add(Record::Ready(event));
    }

    /// For listeners alone.
    fn tell(&self, event: impl FnOnce() -> EventKind) {
        if self.has_subscriber() {
            self.queue.add(Record::Ready(event()));
        }
    }

    /// For listeners, including those who come before it has ended.
    fn open(&self, event: EventKind) {
        let mut waiting = self.queue.state.lock();
        if self.has_subscriber() {
            self.queue.add_to(&mut waiting, Record::Ready(event.clone()));
        }
        let cell = waiting.cell;
        waiting.open.push((SystemTime::now(), cell, event));
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.close();
    }
}

impl CellRecord<'_> {
    fn texts(&self) -> (Option<String>, Option<String>, String) {
        (self.title.map(bounded), self.file.map(|file| file.to_string_lossy().into_owned()), bounded(self.code))
    }
}

pub(crate) fn bounded(text: &str) -> String {
    text[..text.floor_char_boundary(TEXT_LIMIT)].to_owned()
}
