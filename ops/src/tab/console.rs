//! What a page logs and throws.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::document::Handle;
use super::failures::Unexplained;
use super::{State, Tab};
use crate::cdp::CdpSession;
use crate::cdp::events::{BrowserLog, ConsoleCall, Issue, Location};
use crate::cdp::remote::{Exception, Remote};
use crate::notice::NoticeKind;
use crate::outbox::Topic;
use crate::source::{CallSite, Part, parts_of};
use crate::text::{quote, shortened};

pub const ENTRIES_KEPT: usize = 1000;
pub const ENTRY_LENGTH: usize = 2000;
const FRAMES_KEPT: usize = 30;
const FRAMES_KEPT_OF_A_LOG: usize = 4;
const ERRORS_KEPT: usize = 100;
const ISSUES_KEPT: usize = 200;
const ENTRIES_RECALLED: usize = 200;

#[derive(Default)]
pub struct Console {
    entries: VecDeque<LogEntry>,
    issues: Vec<Issue>,
    /// How many errors of the present page there was no room for.
    pub dropped_errors: usize,
    /// The number of the present page.
    page: u64,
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

#[derive(Clone)]
pub struct LogEntry {
    pub level: Level,
    /// The console method, or `uncaught`.
    pub r#type: String,
    /// Its arguments side by side.
    pub text: String,
    /// Empty where `text` says it all.
    pub arguments: Vec<Argument>,
    /// The session and the context that hold its objects.
    pub holder: Option<(CdpSession, Option<i64>)>,
    /// Milliseconds since 1970.
    pub timestamp: f64,
    pub location: Location,
    pub stack: Vec<CallSite>,
    /// Which of the tab's pages logged it.
    pub page: u64,
    thrown: Option<Thrown>,
    /// It stays in the log, but is no longer among the page's messages or errors.
    is_cleared: bool,
}

#[derive(Clone)]
pub enum Argument {
    Plain(String),
    Object(Box<Remote>),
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
    Error {
        #[serde(flatten)]
        error: Thrown,
        #[serde(skip)]
        frames: Vec<CallSite>,
        #[serde(skip)]
        page: u64,
    },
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
    pub stack: String,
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

fn cut(text: &str) -> String {
    shortened(text, ENTRY_LENGTH)
}

impl Argument {
    /// As many as an entry has room for.
    fn keep(values: &[Remote], texts: &[String]) -> Vec<Self> {
        let mut room = 2 * ENTRY_LENGTH;
        let keep = |(value, text): (&Remote, &String)| {
            let properties = value.preview.iter().flat_map(|preview| &preview.properties);
            let size = text.len().min(ENTRY_LENGTH) + properties.map(|it| it.name.len()).sum::<usize>() + 1;
            room = room.checked_sub(size)?;
            Some(match value.object_id {
                Some(_) => Self::Object(Box::new(Remote {
                    description: value.description.as_deref().map(cut),
                    ..value.clone()
                })),
                None => Self::Plain(cut(text)),
            })
        };
        values.iter().zip(texts).map_while(keep).collect()
    }
}

impl LogEntry {
    pub fn new(kind: &str, text: &str, timestamp: f64, location: &Location, stack: Vec<CallSite>, page: u64) -> Self {
        let level = match kind {
            "debug" | "verbose" => Level::Debug,
            "info" => Level::Info,
            "warning" => Level::Warn,
            "error" | "assert" | "uncaught" => Level::Error,
            _ => Level::Log,
        };
        let is_traced = matches!(level, Level::Warn | Level::Error) || kind == "trace";
        Self {
            level,
            r#type: kind.to_owned(),
            text: cut(text),
            arguments: Vec::new(),
            holder: None,
            timestamp,
            location: Location { url: cut(&location.url), ..*location },
            stack: CallSite::keep(stack, if is_traced { FRAMES_KEPT } else { FRAMES_KEPT_OF_A_LOG }, page),
            page,
            thrown: None,
            is_cleared: false,
        }
    }
}

impl Console {
    /// Oldest first.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &LogEntry> {
        self.entries.iter()
    }

    /// Those of the present page, as far as the browser has been asked for them.
    pub fn issues(&self) -> &[Issue] {
        &self.issues
    }

    pub(super) fn add_issue(&mut self, issue: Issue) {
        if self.issues.len() < ISSUES_KEPT && !self.issues.contains(&issue) {
            self.issues.push(issue);
        }
    }

    /// The newest messages or errors, oldest first.
    pub fn recall(&mut self, recall: &Recall) -> Vec<Recalled> {
        let is_wanted = |entry: &LogEntry| {
            let is_recent = !recall.since_navigation || entry.page == self.page;
            is_recent && !entry.is_cleared && entry.thrown.is_some() == recall.errors
        };
        let wanted = self.entries.iter_mut().rev().filter(|entry| is_wanted(entry));
        if recall.clear {
            wanted.for_each(|entry| entry.is_cleared = true);
            return Vec::new();
        }
        let recalled = |entry: &mut LogEntry| {
            let LogEntry { r#type, text, timestamp, location, thrown, stack, page, .. } = entry.clone();
            thrown.map_or(
                Recalled::Message(Message { r#type, text, location, timestamp, args: Vec::new(), worker: None }),
                |error| Recalled::Error { error, frames: stack, page },
            )
        };
        let mut found: Vec<_> = wanted.take(ENTRIES_RECALLED).map(recalled).collect();
        found.reverse();
        found
    }

    pub(super) fn navigated(&mut self, page: u64) {
        (self.page, self.dropped_errors) = (page, 0);
        self.issues.clear();
    }

    fn add(&mut self, entry: LogEntry) {
        if self.entries.len() == ENTRIES_KEPT {
            // A page that logs all the time must not push its own errors out.
            let is_minor = |entry: &LogEntry| entry.level != Level::Error || entry.page != self.page;
            let oldest = self.entries.iter().take(ERRORS_KEPT).position(is_minor);
            // The first errors are the likeliest causes of the rest.
            let dropped = self.entries.remove(oldest.unwrap_or(ERRORS_KEPT));
            self.dropped_errors += usize::from(dropped.is_some_and(|entry| !is_minor(&entry)));
        }
        self.entries.push_back(entry);
    }
}

impl Tab {
    pub(super) fn console_called(&self, state: &mut State, session: &CdpSession, call: ConsoleCall) {
        let ConsoleCall { r#type, args, execution_context_id, timestamp, stack_trace } = call;
        let texts: Vec<_> = args.iter().map(Remote::text).collect();
        let text = texts.join(" ");
        let location = stack_trace.call_frames.first().map_or_else(Location::default, |site| Location {
            url: site.url.clone(),
            line_number: site.line_number,
            column_number: site.column_number,
        });
        let mut entry =
            LogEntry::new(&r#type, &text, timestamp, &location, stack_trace.call_frames, state.console.page);
        if args.iter().any(|value| value.object_id.is_some()) || (args.len() > 1 && texts[0].contains('%')) {
            entry.arguments = Argument::keep(&args, &texts);
            entry.holder = Some((session.clone(), Some(execution_context_id)));
        }
        self.outbox.emit_if_subscribed(self.id, Topic::Console, || {
            let worker = state.worker_scope(session.id());
            let document = worker.cloned().or_else(|| state.frames.document_by_context(session, execution_context_id));
            let args = document.map(|document| args.into_iter().map(|value| document.hold_logged(value)).collect());
            let worker = worker.map(|scope| scope.frame.clone());
            Message { r#type, text, location, timestamp, args: args.unwrap_or_default(), worker }
        });
        self.trace_log(state, &entry);
        state.console.add(entry);
    }

    pub(super) fn browser_logged(&self, state: &mut State, entry: BrowserLog) {
        // A worker's own session reports these.
        if entry.source == "worker" {
            return;
        }
        let BrowserLog { level, text, timestamp, url, line_number, stack_trace, .. } = entry;
        let place = line_number.map(|line_number| CallSite {
            url: url.clone(),
            line_number,
            column_number: -1,
            ..CallSite::default()
        });
        let stack = if stack_trace.call_frames.is_empty() { Vec::from_iter(place) } else { stack_trace.call_frames };
        let location = Location { url, line_number: line_number.unwrap_or(0), column_number: 0 };
        let entry = LogEntry::new(&level, &text, timestamp, &location, stack, state.console.page);
        self.tell_of_blocked_fetch(&text, &entry.stack);
        let message = || Message { r#type: level, text, location, timestamp, args: Vec::new(), worker: None };
        self.outbox.emit_if_subscribed(self.id, Topic::Console, message);
        self.trace_log(state, &entry);
        state.console.add(entry);
    }

    pub(super) fn page_threw(&self, state: &mut State, session: &CdpSession, timestamp: f64, thrown: Exception) {
        let (summary, text, error) = (thrown.summary(), thrown.stack(), Thrown::of(&thrown));
        self.outbox.emit_if_subscribed(self.id, Topic::PageError, || &error);
        let Exception { url, line_number, column_number, stack_trace, exception, execution_context_id, .. } = thrown;
        let location = Location { url: url.unwrap_or_default(), ..Location::default() };
        // A script that does not compile has a position, but no stack.
        let place = CallSite { url: location.url.clone(), line_number, column_number, ..CallSite::default() };
        let stack = if stack_trace.call_frames.is_empty() { vec![place] } else { stack_trace.call_frames };
        let mut entry =
            LogEntry::new("uncaught", &format!("Uncaught {text}"), timestamp, &location, stack, state.console.page);
        if let Some(value) = exception.filter(|value| value.object_id.is_some()) {
            entry.arguments = [vec![Argument::Plain("Uncaught".into())], Argument::keep(&[value], &[text])].concat();
            entry.holder = Some((session.clone(), execution_context_id));
        }
        entry.thrown = Some(Thrown { name: cut(&error.name), message: cut(&error.message), stack: cut(&error.stack) });
        let written = parts_of(&entry.text, entry.page, &entry.stack).into_iter().flat_map(Part::into_frames);
        self.tell_and_explain(Unexplained {
            kind: NoticeKind::PageError,
            text: format!("Tab {} threw {}", self.id, quote(&summary)),
            subject: summary,
            stack: written.chain(entry.stack.iter().cloned()).collect(),
            answered: None,
        });
        self.trace_log(state, &entry);
        state.console.add(entry);
    }
}
