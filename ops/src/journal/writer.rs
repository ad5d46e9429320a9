//! Turns entries into redacted lines.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::{Map, Value, json};

use super::redact::Redactor;
use super::store::Store;
use super::{Entry, Event};
use crate::error::Error;
use crate::secrets::Secrets;

const FORMAT: u32 = 1;
/// In bytes. Each cut comes after redaction, so that it cannot leave half a secret.
const CODE_LIMIT: usize = 64 << 10;
const OUTPUT_LIMIT: usize = 1000;
const VALUE_LIMIT: usize = 4000;
/// These hold our own words, which a typed text must not garble by chance.
const OWN_FIELDS: [&str; 4] = ["type", "time", "outcome", "answer"];

pub struct Writer {
    store: Store,
    redactor: Redactor,
    working_folder: PathBuf,
    /// Entries that could not be queued or written, which the next lines own up to.
    lost: usize,
}

impl Writer {
    pub fn new(folder: PathBuf, working_folder: PathBuf, secrets: Arc<Secrets>) -> Self {
        Self { store: Store::new(folder), redactor: Redactor::new(secrets), working_folder, lost: 0 }
    }

    pub fn make_room(&self) {
        // The next session tries again.
        let _ = self.store.remove_old();
    }

    pub fn write(&mut self, entries: Vec<Entry>, dropped: usize) {
        // A password is often named in one cell and typed in a later one.
        if entries.iter().fold(false, |has_learnt, entry| self.learn(&entry.event) | has_learnt) {
            self.store.rewrite(|old| serde_json::from_str(old).map(|fields| self.line(fields)).unwrap_or_default());
        }
        self.lost += dropped;
        let header = json!({
            "type": "session",
            "version": FORMAT,
            "time": timestamp(self.store.started),
            "tabshell": env!("CARGO_PKG_VERSION"),
            "folder": self.working_folder.to_string_lossy(),
        });
        let header = format!("{header}\n");
        for entry in entries {
            let gap =
                (self.lost > 0).then(|| json!({ "type": "gap", "time": timestamp(entry.time), "entries": self.lost }));
            let lines: String = gap.into_iter().chain([self.fields(entry)]).map(|fields| self.line(fields)).collect();
            self.lost = if self.store.append(&header, &lines).is_ok() { 0 } else { self.lost + 1 };
        }
        self.store.let_go();
    }

    fn learn(&mut self, event: &Event) -> bool {
        let Event::Action(action) = event else { return self.redactor.end_run() };
        action.typing().is_some_and(|(text, is_secret)| self.redactor.learn(text, is_secret))
    }

    fn fields(&self, Entry { time, cell, event }: Entry) -> Value {
        let (kind, own) = match event {
            Event::Cell(mut fields) => {
                fields["code"] = self.redactor.code(fields["code"].as_str().unwrap_or_default()).into();
                ("cell", fields)
            }
            Event::Action(action) => ("action", action.fields()),
            Event::Decision { answer, reason } => ("decision", json!({ "answer": answer, "reason": reason })),
        };
        let shared = [("type", json!(kind)), ("time", json!(timestamp(time))), ("cell", json!(cell))];
        let own = own.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value.clone()));
        let fields = shared.into_iter().chain(own).filter(|(_, value)| !value.is_null());
        fields.map(|(name, value)| (name.to_owned(), value)).collect::<Map<_, _>>().into()
    }

    fn line(&self, mut fields: Value) -> String {
        for (name, value) in fields.as_object_mut().into_iter().flatten() {
            match name.as_str() {
                own if OWN_FIELDS.contains(&own) => {}
                "code" => self.redact(value, CODE_LIMIT),
                "output" => self.redact(value, OUTPUT_LIMIT),
                _ => self.redact(value, VALUE_LIMIT),
            }
        }
        format!("{fields}\n")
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
            Value::Object(fields) => fields.values_mut().for_each(|field| self.redact(field, limit)),
            _ => {}
        }
    }
}

pub fn error_fields(error: &Error) -> Value {
    json!({ "layer": error.layer, "code": error.code, "message": error.message })
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_millis(time).to_string()
}
