//! Turns entries into redacted lines for the file, and the same lines into events for listeners.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::action::Action;
use super::event::{Event, EventKind};
use super::listener::Listener;
use super::operation::Operation;
use super::queue::{Batch, Entry, LONG_TEXT_LIMIT, Reader, Record};
use super::redact::Redactor;
use super::retention::remove_old;
use super::store::{SharedJournal, Store};
use crate::secrets::Secrets;

pub const FORMAT: u64 = 2;
/// In bytes. Each cut comes after redaction, so that it cannot leave half a secret.
const OUTPUT_LIMIT: usize = 1000;
const VALUE_LIMIT: usize = 4000;
/// These hold our own words or a picture, which a typed text must not garble by chance.
#[rustfmt::skip]
const OWN_FIELDS: &[&str] = &[
    "type", "time", "outcome", "answer", "layer", "stream", "kind", "choices", "consent", "format", "base64", "jpeg",
    "hash", "moment", "blank", "level", "resourceType",
];

pub struct Writer {
    store: Option<Store>,
    listeners: Vec<Listener>,
    redactor: Redactor,
    shared: Option<SharedJournal>,
    /// Entries that could not be queued or written, which the next lines own up to.
    lost: usize,
    /// The last picture in the file, which an equal one does not repeat.
    last_hash: Option<u64>,
}

impl Writer {
    pub fn new(store: Option<Store>, shared: Option<SharedJournal>, secrets: Arc<Secrets>) -> Self {
        Self { store, listeners: Vec::new(), redactor: Redactor::new(secrets), shared, lost: 0, last_hash: None }
    }

    /// Writes until the queue is closed.
    pub fn drain(mut self, Reader(queue): &Reader) {
        if let Some(store) = &self.store
            && !self.shared.as_ref().is_some_and(SharedJournal::has_begun)
        {
            // The next session tries again.
            let _ = remove_old(&store.folder);
        }
        loop {
            let (batch, is_last) = queue.take();
            self.write(batch);
            if is_last {
                break;
            }
        }
        if let (Some(shared), Some(store)) = (&self.shared, &self.store) {
            // What cannot be moved stays in the session's own file.
            let _ = shared.absorb(store);
        }
    }

    fn write(&mut self, Batch { entries, mut dropped, .. }: Batch) {
        // A password is often named in one cell and typed in a later one.
        if entries.iter().fold(false, |has_learnt, entry| self.learn(&entry.record) | has_learnt)
            && let Some(mut store) = self.store.take()
        {
            store.rewrite(|old| {
                serde_json::from_str(old).map(|it| format!("{}\n", self.redacted(it))).unwrap_or_default()
            });
            self.store = Some(store);
        }
        self.lost += dropped;
        self.listeners.retain(Listener::is_there);
        // A cell's start is written only while its end is not in sight, for a session that is then killed.
        let is_end = |entry: &&Entry| matches!(entry.record, Record::Ready(EventKind::CellEnded { .. }));
        let last_ended = entries.iter().rfind(is_end).map(|entry| entry.cell);
        for entry in entries {
            let (for_file, for_listeners) = match &entry.record {
                Record::Ready(EventKind::CellStarted { .. }) => (Some(entry.cell) > last_ended, true),
                Record::Ready(event) => (event.goes_in_file(), event.goes_to_listeners()),
                Record::Note(_) => (true, false),
                _ => (true, true),
            };
            let (for_file, for_listeners) =
                (for_file && self.store.is_some(), for_listeners && !self.listeners.is_empty());
            let mut line = match entry.record {
                Record::Join(listener, open) => {
                    let open = open.iter().filter_map(|entry| Event::deserialize(self.line(entry)).ok());
                    open.for_each(|event| listener.tell(&event));
                    listener.begin();
                    self.listeners.push(listener);
                    continue;
                }
                Record::FindSecrets(codes, reply) => {
                    let is_masked = |code: &String| self.redactor.text(&self.redactor.code(code)) != *code;
                    let _ = reply.send(codes.iter().map(is_masked).collect());
                    continue;
                }
                Record::Redact(mut data, reply) => {
                    self.redactor.data(&mut data);
                    let _ = reply.send(data);
                    continue;
                }
                Record::Traffic(_) => continue,
                _ if !for_file && !for_listeners => continue,
                Record::Ready(_) | Record::Action(_) | Record::Note(_) => self.line(&entry),
            };
            self.drop_repeated_picture(&mut line);
            if for_file {
                self.append(&line);
            }
            if for_listeners && let Ok(event) = Event::deserialize(line) {
                let gap = (dropped > 0).then(|| event.gap_before(std::mem::take(&mut dropped)));
                for event in gap.iter().chain([&event]) {
                    self.listeners.iter().for_each(|listener| listener.tell(event));
                }
            }
        }
    }

    fn drop_repeated_picture(&mut self, line: &mut Value) {
        let Some(jpeg) = line["jpeg"].as_str() else { return };
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(jpeg);
        line["hash"] = format!("{hash:016x}").into();
        // That of a failure outlasts the others.
        if self.last_hash.replace(hash) == Some(hash) && line["moment"] != "failure" {
            line.as_object_mut().map(|fields| fields.remove("jpeg"));
        }
    }

    fn append(&mut self, line: &Value) {
        let Some(store) = &mut self.store else { return };
        let gap = (self.lost > 0).then(|| json!({ "type": "gap", "time": line["time"], "entries": self.lost }));
        let lines: String = gap.iter().chain([line]).map(|line| format!("{line}\n")).collect();
        self.lost = if store.append(&lines).is_ok() { 0 } else { self.lost + 1 };
        if self.lost > 0 {
            self.last_hash = None;
        }
    }

    fn learn(&mut self, record: &Record) -> bool {
        match record {
            Record::Action(action) => {
                action.typing().is_some_and(|(text, is_secret)| self.redactor.learn(text, is_secret))
            }
            Record::Traffic(traffic) => self.redactor.credentials.learn(traffic),
            Record::Ready(EventKind::CellEnded { code, .. }) => {
                self.redactor.learn_named(code);
                self.redactor.end_run()
            }
            Record::Ready(event) if event.goes_in_file() && !event.is_of_page() => self.redactor.end_run(),
            _ => false,
        }
    }

    fn line(&self, Entry { time, cell, record }: &Entry) -> Value {
        let mut own = match record {
            Record::Ready(event) | Record::Note(event) => json!(event),
            Record::Action(action) => action.fields(),
            _ => Value::Null,
        };
        if let Record::Ready(EventKind::CellStarted { code, .. } | EventKind::CellEnded { code, .. }) = record {
            own["code"] = self.redactor.code(code).into();
        }
        if let Record::Action(Action { operation: Operation::Evaluate { .. }, .. }) = record {
            self.redactor.data(&mut own["request"]);
        }
        if let Record::Note(_) = record {
            if let Some(Value::String(code)) = own.pointer_mut("/note/argument") {
                *code = self.redactor.code(code);
            }
            for place in ["/note/matcher", "/note/message"] {
                if let Some(said) = own.pointer_mut(place) {
                    self.redactor.data(said);
                }
            }
        }
        for place in ["/output", "/text", "/message", "/snapshot", "/error/message"] {
            if let (Record::Ready(_), Some(Value::String(text))) = (record, own.pointer_mut(place)) {
                *text = self.redactor.output(text);
            }
        }
        let browser = [("type", own["type"].take()), ("time", json!(timestamp(*time))), ("cell", json!(cell))];
        let own = own.as_object_mut().into_iter().flatten().map(|(name, value)| (name.as_str(), value.take()));
        let fields = browser.into_iter().chain(own).filter(|(_, value)| !value.is_null());
        self.redacted(fields.map(|(name, value)| (name.to_owned(), value)).collect::<Map<_, _>>().into())
    }

    fn redacted(&self, mut fields: Value) -> Value {
        for (name, value) in fields.as_object_mut().into_iter().flatten() {
            if let ("code" | "output" | "message" | "snapshot", Value::String(text)) = (name.as_str(), &mut *value) {
                *text = self.redactor.credentials.redact(text);
            }
            match name.as_str() {
                own if OWN_FIELDS.contains(&own) => {}
                "error" => *value = self.redacted(value.take()),
                "code" | "text" | "snapshot" => self.redact(value, LONG_TEXT_LIMIT),
                "output" => self.redact(value, OUTPUT_LIMIT),
                _ => self.redact(value, VALUE_LIMIT),
            }
        }
        fields
    }

    fn redact(&self, value: &mut Value, limit: usize) {
        match value {
            Value::String(text) => {
                *text = self.redactor.text(text);
                if text.len() > limit {
                    text.replace_range(text.floor_char_boundary(limit - '…'.len_utf8()).., "…");
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact(item, limit)),
            Value::Object(fields) => {
                fields.iter_mut().filter(|(name, _)| *name != "kind").for_each(|(_, field)| self.redact(field, limit));
            }
            _ => {}
        }
    }
}

/// Whether a text of an action's may have lost its end.
pub fn is_cut(text: &str) -> bool {
    text.ends_with('…') && text.len() + char::MAX.len_utf8() > VALUE_LIMIT
}

pub fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_millis(time).to_string()
}
