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

#[derive(Default)]
pub struct Console(VecDeque<LogEntry>);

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
}

#[derive(Debug, Deserialize)]
pub struct LogQuery {
    levels: Option<Vec<Level>>,
    filter: Option<String>,
    limit: Option<usize>,
}

#[derive(Serialize)]
struct Message<'a> {
    r#type: &'a str,
    text: &'a str,
    location: &'a Location,
    timestamp: f64,
    args: Vec<Handle>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Thrown {
    class_name: Option<String>,
    summary: String,
    stack: String,
}

impl Console {
    /// The newest entries that match, oldest first.
    pub fn read(&self, query: &LogQuery) -> Vec<LogEntry> {
        let matches = |entry: &&LogEntry| {
            query.levels.as_ref().is_none_or(|levels| levels.contains(&entry.level))
                && query.filter.as_ref().is_none_or(|filter| entry.message.contains(filter))
        };
        let mut found: Vec<_> =
            self.0.iter().rev().filter(matches).take(query.limit.unwrap_or(DEFAULT_LIMIT)).cloned().collect();
        found.reverse();
        found
    }

    fn add(&mut self, kind: &str, text: &str, timestamp: f64, url: String) {
        let level = match kind {
            "debug" | "verbose" => Level::Debug,
            "info" => Level::Info,
            "warning" => Level::Warn,
            "error" | "assert" | "uncaught" => Level::Error,
            _ => Level::Log,
        };
        let [message, url] = [text, &url].map(|text| match text.floor_char_boundary(ENTRY_LENGTH) {
            end if end < text.len() => format!("{}…", &text[..end]),
            _ => text.to_owned(),
        });
        if self.0.len() == ENTRIES_KEPT {
            self.0.pop_front();
        }
        self.0.push_back(LogEntry { level, r#type: kind.to_owned(), message, timestamp, url });
    }
}

impl Tab {
    pub(super) fn console_called(&self, state: &mut State, session: &CdpSession, call: ConsoleCall) {
        let ConsoleCall { r#type, args, execution_context_id, timestamp, stack_trace } = call;
        let text = args.iter().map(Remote::text).collect::<Vec<_>>().join(" ");
        let location = stack_trace.call_frames.into_iter().next().unwrap_or_default();
        self.outbox.emit_if_subscribed(self.id, Topic::Console, || {
            let document = state.frames.document_by_context(session, execution_context_id);
            let args = document.map(|document| args.into_iter().map(|value| document.hold_logged(value)).collect());
            Message { r#type: &r#type, text: &text, location: &location, timestamp, args: args.unwrap_or_default() }
        });
        state.console.add(&r#type, &text, timestamp, location.url);
    }

    pub(super) fn browser_logged(&self, state: &mut State, entry: BrowserLog) {
        // A worker's own session reports these.
        if entry.source == "worker" {
            return;
        }
        let BrowserLog { level, text, timestamp, url, line_number, .. } = entry;
        let location = Location { url, line_number, column_number: 0 };
        let message = || Message { r#type: &level, text: &text, location: &location, timestamp, args: Vec::new() };
        self.outbox.emit_if_subscribed(self.id, Topic::Console, message);
        state.console.add(&level, &text, timestamp, location.url);
    }

    pub(super) fn page_threw(&self, state: &mut State, timestamp: f64, thrown: Exception) {
        let (summary, stack) = (thrown.summary(), thrown.stack());
        self.outbox.notify(NoticeKind::PageError, &summary, format!("Tab {} threw {}.", self.id, quote(&summary)));
        state.console.add("uncaught", &format!("Uncaught {stack}"), timestamp, thrown.url.unwrap_or_default());
        let class_name = thrown.exception.filter(|value| value.subtype == "error").map(|error| error.class_name);
        self.outbox.emit_if_subscribed(self.id, Topic::PageError, || Thrown { class_name, summary, stack });
    }
}
