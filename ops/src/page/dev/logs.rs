//! The console as DevTools shows it.

use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};

use super::objects;
use super::places::Places;
use crate::page::Driver;
use crate::policy::Permission;
use crate::source::{CallSite, Detail, Part, Place, parts_of, write_stack};
use crate::tab::console::{ENTRIES_KEPT, ENTRY_LENGTH, Level, LogEntry, Recall, Recalled};
use crate::text::shortened;

const DEFAULT_LIMIT: usize = 50;
/// The newest messages whose objects one call opens.
const MOST_OPENED: usize = 100;
const OPENED_AT_ONCE: usize = 8;
const INDENT: &str = "    ";

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LogQuery {
    pub(super) levels: Option<Vec<Level>>,
    pub(super) filter: Option<String>,
    pub(super) limit: Option<usize>,
    pub(super) since_navigation: Option<bool>,
}

/// An entry with its objects opened, and how many times in a row it came.
pub(super) struct Message {
    pub entry: LogEntry,
    pub text: String,
    pub count: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    level: Level,
    message: String,
    timestamp: f64,
    #[serde(skip_serializing_if = "String::is_empty")]
    url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stack: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    earlier_page: bool,
}

impl Message {
    pub fn parts(&self) -> Vec<Part<'_>> {
        parts_of(&self.text, self.entry.page, &self.entry.stack)
    }

    /// Those in its text, and then those of where it was logged.
    pub fn sites(&self) -> Vec<CallSite> {
        self.parts().into_iter().flat_map(Part::into_frames).chain(self.entry.stack.iter().cloned()).collect()
    }

    fn is_repeat_of(&self, other: &Self) -> bool {
        let (one, two) = (&self.entry, &other.entry);
        self.text == other.text
            && (one.level, one.page, &one.location.url, &one.stack)
                == (two.level, two.page, &two.location.url, &two.stack)
    }

    fn shown(self, places: &Places, page: u64) -> Shown {
        let (parts, logged_at) = (self.parts(), places.of_stack(&self.entry.stack));
        let has_frames = parts.iter().any(|part| matches!(part, Part::Frames(_)));
        let mut stack = String::new();
        if !has_frames && (matches!(self.entry.level, Level::Warn | Level::Error) || self.entry.r#type == "trace") {
            write_stack(&mut stack, &logged_at, "", Detail::FULL);
        }
        Shown {
            level: self.entry.level,
            message: shortened(&with_places(&parts, places), ENTRY_LENGTH),
            timestamp: self.entry.timestamp,
            source: Place::blamed(&places.of_stack(&self.sites())).map(Place::to_string),
            stack: stack.strip_prefix('\n').map(str::to_owned),
            count: Some(self.count).filter(|count| *count > 1),
            earlier_page: self.entry.page != page,
            url: self.entry.location.url,
        }
    }
}

fn with_places(parts: &[Part<'_>], places: &Places) -> String {
    let mut text = String::new();
    for part in parts {
        match part {
            Part::Line(line) => text.extend(["\n", line]),
            Part::Frames(frames) => write_stack(&mut text, &places.of_stack(frames), INDENT, Detail::FULL),
        }
    }
    text.split_off(text.len().min(1))
}

/// Adds to a list that has the newest first.
fn add_or_count(messages: &mut Vec<Message>, message: Message) {
    match messages.last_mut().filter(|last| last.is_repeat_of(&message)) {
        Some(last) => last.count += message.count,
        None => messages.push(message),
    }
}

impl Driver<'_> {
    pub async fn logs(&self, query: &LogQuery) -> Vec<Shown> {
        self.tab.state.lock().sources.are_in_use = true;
        let messages = self.messages(query).await;
        let places = self.places(messages.iter().rev().flat_map(Message::sites).collect::<Vec<_>>()).await;
        let page = self.tab.state.lock().network.page;
        messages.into_iter().map(|message| message.shown(&places, page)).collect()
    }

    /// `consoleMessages()` and `pageErrors()`. A stack keeps the form that Playwright's has, with every frame.
    pub async fn recall(&self, recall: &Recall) -> Vec<Recalled> {
        let mut recalled = self.tab.state.lock().console.recall(recall);
        let site_in = |line: &str, page, frames: &[CallSite]| parts_of(line, page, frames).pop()?.into_frames().pop();
        let sites = recalled.iter().flat_map(|it| match it {
            Recalled::Error { error, frames, page } => {
                error.stack.lines().filter_map(|line| site_in(line, *page, frames)).collect()
            }
            Recalled::Message(_) => Vec::new(),
        });
        let places = self.places(sites.collect::<Vec<_>>()).await;
        for it in &mut recalled {
            let Recalled::Error { error, frames, page } = it else { continue };
            let mapped = |line: &str| match site_in(line, *page, frames).map(|site| (places.of(&site), site)) {
                Some((place, site)) if place.file != Place::unmapped(&site).file => {
                    format!("{INDENT}{}", place.as_frame())
                }
                _ => line.to_owned(),
            };
            error.stack = error.stack.split('\n').map(mapped).collect::<Vec<_>>().join("\n");
        }
        recalled
    }

    /// The newest that match, oldest first. The browser's issues have no time, and come first among their page's.
    pub(super) async fn messages(&self, query: &LogQuery) -> Vec<Message> {
        let has_level = |level| query.levels.as_ref().is_none_or(|levels| levels.contains(&level));
        let issues = if has_level(Level::Warn) || has_level(Level::Info) { self.issues().await } else { Vec::new() };
        let mut found = Vec::new();
        {
            let state = self.tab.state.lock();
            let of_page = |is_present| {
                let page = state.network.page;
                state.console.entries().rev().filter(move |entry| (entry.page == page) == is_present)
            };
            let earlier = of_page(false).filter(|_| query.since_navigation != Some(true));
            let newest = of_page(true).chain(&issues).chain(earlier).take(ENTRIES_KEPT);
            for entry in newest.filter(|entry| has_level(entry.level) && entry.r#type != "endGroup") {
                let message = Message { text: objects::as_logged(entry), entry: entry.clone(), count: 1 };
                match query.filter.as_ref().is_none_or(|filter| message.text.contains(filter)) {
                    // Two that look alike may differ inside.
                    true if objects::has_more(entry) && found.len() < MOST_OPENED => found.push(message),
                    true => add_or_count(&mut found, message),
                    false => {}
                }
            }
        }
        let limit = query.limit.unwrap_or(DEFAULT_LIMIT);
        let opening: Vec<_> =
            found.iter_mut().take(MOST_OPENED.min(2 * limit.min(ENTRIES_KEPT))).map(|it| self.open(it)).collect();
        self.if_page_answers(stream::iter(opening).buffer_unordered(OPENED_AT_ONCE).count()).await;
        let mut messages = Vec::new();
        found.into_iter().for_each(|message| add_or_count(&mut messages, message));
        messages.truncate(limit);
        messages.reverse();
        if !self.browser.policy.is_open() {
            messages.iter_mut().for_each(|message| self.withhold_addresses(message));
        }
        messages
    }

    /// The browser's messages name the addresses that a page has asked for, and those that it was redirected to.
    fn withhold_addresses(&self, Message { entry, text, .. }: &mut Message) {
        if self.is_refused_address(&entry.location.url) {
            entry.location.url.clear();
        }
        // Frames are judged as they are mapped.
        let lines = text.split('\n').map(|line| {
            if CallSite::parse(line).is_some() { line.into() } else { self.browser.policy.withhold_addresses(line) }
        });
        *text = lines.collect::<Vec<_>>().join("\n");
    }

    /// An object may lead to anything of the page's, so this needs the permission that `evaluate` does.
    async fn open(&self, Message { entry, text, .. }: &mut Message) {
        let Some((session, context)) = entry.holder.as_ref().filter(|_| objects::has_more(entry)) else { return };
        let may_open = {
            let state = self.tab.state.lock();
            entry.page == state.network.page
                && self.tab.context_permits(&state, session, *context, Permission::Evaluate)
        };
        if may_open {
            *text = objects::opened(entry, session).await;
        }
    }
}
