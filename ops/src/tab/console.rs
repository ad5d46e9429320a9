//! What a page logs and throws.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::document::Handle;
use super::{State, Tab};
use crate::cdp::CdpSession;
use crate::cdp::events::{BrowserLog, ConsoleCall, Location};
use crate::cdp::remote::{Exception, Remote};
use crate::notice::NoticeKind;
use crate::outbox::Topic;
use crate::text::quote;

const ENTRIES_KEPT: usize = 1000;
const ENTRY_LENGTH: usize = 2000;
const DEFAULT_LIMIT: usize = 50;
const ENTRIES_RECALLED: usize = 200;

#[derive(Default)]
pub struct Console {
    entries: VecDeque<LogEntry>,
    /// How many documents the tab has shown before this one.
    navigations: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Debug,
    Info,
    Log,
    #[serde(alias = "warning")]
    Warn,
    Error,
}

#[derive(Debug, Clone, Serialize)]
pub struct LogEntry {
    level: Level,
    /// The console method, or `uncaught`.
    r#type: String,
    message: String,
    /// Milliseconds since 1970.
    timestamp: f64,
    #[serde(skip_serializing_if = "String::is_empty")]
    url: String,
    #[serde(skip)]
    position: (i64, i64),
    #[serde(skip)]
    thrown: Option<Thrown>,
    #[serde(skip)]
    navigations: u64,
    /// It stays in the log, but is no longer among the page's messages or errors.
    #[serde(skip)]
    is_cleared: bool,
}

/// A request for `consoleMessages()` or `pageErrors()`.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Recall {
    errors: bool,
    since_navigation: bool,
    clear: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Recalled {
    Message(Message),
    Error(Thrown),
}

#[derive(Debug, Deserialize)]
pub struct LogQuery {
    levels: Option<Vec<Level>>,
    filter: Option<String>,
    limit: Option<usize>,
}

#[derive(Serialize)]
pub struct Message {
    r#type: String,
    text: String,
    location: Location,
    timestamp: f64,
    args: Vec<Handle>,
    /// The worker that logged it.
    worker: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Thrown {
    name: String,
    message: String,
    stack: String,
}

impl Thrown {
    fn of(exception: &Exception) -> Self {
        let (summary, value) = (exception.summary(), exception.exception.as_ref());
        let name = value.and_then(|value| value.property("name")).map(str::to_owned);
        if let Some(value) = value.filter(|value| value.subtype != "error") {
            let message = value.description.clone().filter(|_| value.object_id.is_some()).unwrap_or(summary);
            return Self { name: name.unwrap_or_default(), message, stack: String::new() };
        }
        // The browser gives only a line of text for an error in another site's script.
        let summary = summary.strip_prefix("Uncaught ").filter(|_| value.is_none()).unwrap_or(&summary);
        let (class, message) =
            summary.split_once(": ").unwrap_or(if value.is_some() { (summary, "") } else { ("", summary) });
        let stack = exception.stack();
        let stack =
            name.as_ref().filter(|it| !it.is_empty()).map_or(stack.clone(), |name| stack.replacen(class, name, 1));
        Self { name: name.unwrap_or_else(|| class.to_owned()), message: message.to_owned(), stack }
    }
}

fn shortened(text: &str) -> String {
    match text.floor_char_boundary(ENTRY_LENGTH) {
        end if end < text.len() => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    }
}

impl Console {
    /// The newest entries that match, oldest first.
    pub fn read(&self, query: &LogQuery) -> Vec<LogEntry> {
        let matches = |entry: &&LogEntry| {
            query.levels.as_ref().is_none_or(|levels| levels.contains(&entry.level))
                && query.filter.as_ref().is_none_or(|filter| entry.message.contains(filter))
        };
        let mut found: Vec<_> =
            self.entries.iter().rev().filter(matches).take(query.limit.unwrap_or(DEFAULT_LIMIT)).cloned().collect();
        found.reverse();
        found
    }

    /// The newest messages or errors, oldest first.
    pub fn recall(&mut self, recall: &Recall) -> Vec<Recalled> {
        let is_wanted = |entry: &LogEntry| {
            let is_recent = !recall.since_navigation || entry.navigations == self.navigations;
            is_recent && !entry.is_cleared && entry.thrown.is_some() == recall.errors
        };
        let wanted = self.entries.iter_mut().rev().filter(|entry| is_wanted(entry));
        if recall.clear {
            wanted.for_each(|entry| entry.is_cleared = true);
            return Vec::new();
        }
        let recalled = |entry: &mut LogEntry| {
            let LogEntry { r#type, message: text, timestamp, url, position, thrown, .. } = entry.clone();
            let location = Location { url, line_number: position.0, column_number: position.1 };
            thrown.map_or(
                Recalled::Message(Message { r#type, text, location, timestamp, args: Vec::new(), worker: None }),
                Recalled::Error,
            )
        };
        let mut found: Vec<_> = wanted.take(ENTRIES_RECALLED).map(recalled).collect();
        found.reverse();
        found
    }

    pub(super) fn navigated(&mut self) {
        self.navigations += 1;
    }

    fn add(&mut self, kind: &str, text: &str, timestamp: f64, location: &Location, thrown: Option<Thrown>) {
        let level = match kind {
            "debug" | "verbose" => Level::Debug,
            "info" => Level::Info,
            "warning" => Level::Warn,
            "error" | "assert" | "uncaught" => Level::Error,
            _ => Level::Log,
        };
        if self.entries.len() == ENTRIES_KEPT {
            self.entries.pop_front();
        }
        self.entries.push_back(LogEntry {
            level,
            r#type: kind.to_owned(),
            message: shortened(text),
            timestamp,
            url: shortened(&location.url),
            position: (location.line_number, location.column_number),
            thrown: thrown.map(|it| Thrown {
                name: shortened(&it.name),
                message: shortened(&it.message),
                stack: shortened(&it.stack),
            }),
            navigations: self.navigations,
            is_cleared: false,
        });
    }
}

impl Tab {
    pub(super) fn console_called(&self, state: &mut State, session: &CdpSession, call: ConsoleCall) {
        let ConsoleCall { r#type, args, execution_context_id, timestamp, stack_trace } = call;
        let text = args.iter().map(Remote::text).collect::<Vec<_>>().join(" ");
        let location = stack_trace.call_frames.into_iter().next().unwrap_or_default();
        self.outbox.emit_if_subscribed(self.id, Topic::Console, || {
            let worker = state.worker_scope(session.id());
            let document = worker.cloned().or_else(|| state.frames.document_by_context(session, execution_context_id));
            let args = document.map(|document| args.into_iter().map(|value| document.hold_logged(value)).collect());
            Message {
                r#type: r#type.clone(),
                text: text.clone(),
                location: location.clone(),
                timestamp,
                args: args.unwrap_or_default(),
                worker: worker.map(|scope| scope.frame.clone()),
            }
        });
        state.console.add(&r#type, &text, timestamp, &location, None);
    }

    pub(super) fn browser_logged(&self, state: &mut State, entry: BrowserLog) {
        // A worker's own session reports these.
        if entry.source == "worker" {
            return;
        }
        let BrowserLog { level, text, timestamp, url, line_number, .. } = entry;
        let location = Location { url, line_number, column_number: 0 };
        let message = || Message {
            r#type: level.clone(),
            text: text.clone(),
            location: location.clone(),
            timestamp,
            args: Vec::new(),
            worker: None,
        };
        self.outbox.emit_if_subscribed(self.id, Topic::Console, message);
        state.console.add(&level, &text, timestamp, &location, None);
    }

    pub(super) fn page_threw(&self, state: &mut State, timestamp: f64, thrown: Exception) {
        let (summary, stack) = (thrown.summary(), thrown.stack());
        self.outbox.notify(NoticeKind::PageError, &summary, format!("Tab {} threw {}.", self.id, quote(&summary)));
        let error = Thrown::of(&thrown);
        self.outbox.emit_if_subscribed(self.id, Topic::PageError, || &error);
        let location = Location { url: thrown.url.unwrap_or_default(), ..Location::default() };
        state.console.add("uncaught", &format!("Uncaught {stack}"), timestamp, &location, Some(error));
    }
}
