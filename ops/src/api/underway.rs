//! What the journal notes of a request as it begins and ends.

use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;

use super::description::{Credentials, Description, Subject};
use super::request::Envelope;
use crate::browser::Browser;
use crate::codes;
use crate::error::{Error, Result};
use crate::journal::action::Action;
use crate::journal::credentials::{Traffic, may_handle_credentials};
use crate::journal::operation::Operation;
use crate::journal::queue::Record;
use crate::journal::{Journal, Picture, TEXT_LIMIT, bounded};
use crate::json;
use crate::policy::FileCall;
use crate::progress::Progress;
use crate::session::Session;
use crate::tab::Tab;

/// In bytes. A longer reply is not searched for credentials, unless it is the list of cookies.
const TRAFFIC_LIMIT: usize = 256 << 10;

/// A request under way. It is recorded when this is dropped, so a cancelled one is too.
pub struct Underway<'a> {
    journal: &'a Journal,
    progress: &'a Progress,
    tab: Option<Arc<Tab>>,
    opens_tab: bool,
    pub start: Instant,
    action: Action,
    /// What its tab showed, in a session that is traced.
    pub before: Option<Picture>,
    /// Whether the trace holds back what pages do meanwhile.
    is_typing: bool,
    /// A read-only request is tracked only for its credentials.
    is_recorded: bool,
    traffic: Option<Traffic>,
    longest_reply: usize,
    /// Whether the gate or the client makes another attempt. Only the last is recorded.
    pub is_repeated: bool,
}

impl Journal {
    /// Records a script's call on the file system if it changes something, without the content.
    pub(crate) fn file_call(&self, call: &FileCall, error: Option<&Error>, start: Instant) {
        let name = match call {
            // It is made again once a person has approved it.
            _ if error.is_some_and(|error| error.question.is_some()) => return,
            FileCall::Write { .. } => "fs.writeFile",
            FileCall::Copy { .. } => "fs.copyFile",
            FileCall::MakeFolder { .. } => "fs.mkdir",
            FileCall::SetAttributes { mode: Some(_), .. } => "fs.chmod",
            FileCall::SetAttributes { .. } => "fs.utimes",
            FileCall::Remove { .. } => "fs.rm",
            FileCall::Rename { .. } => "fs.rename",
            _ => return,
        };
        let mut paths = call.paths().cloned();
        self.queue.add_unless_repeated(Action {
            call: name.into(),
            operation: Operation::File { path: paths.next().unwrap_or_default(), dest: paths.next() },
            is_done: error.is_none(),
            error: error.cloned(),
            duration: start.elapsed(),
            ..Action::default()
        });
    }
}

impl<'a> Underway<'a> {
    /// `None` for a read-only request that cannot see a credential.
    pub fn begin(
        session: &'a Session,
        browser: &Browser,
        Envelope { request, call, .. }: &Envelope,
        Description { effect, entry, .. }: Description,
        text: &str,
        progress: &'a Progress,
    ) -> Option<Underway<'a>> {
        let (is_recorded, traffic) = (effect.is_journaled(), traffic_of(entry.credentials, text));
        if !is_recorded && traffic.is_none() {
            return None;
        }
        let tab = request.address().and_then(|(tab, _)| browser.tabs.get(tab).ok());
        let frame = request.address().and_then(|(_, frame)| frame);
        let mut action = Action {
            call: call.clone(),
            tab: request.address().map(|(tab, _)| tab.to_owned()),
            operation: entry.operation,
            url: tab.as_ref().map(|tab| tab.url()),
            frame_url: tab.as_ref().and_then(|tab| tab.inner_frame_url(frame)),
            typed: entry.typed.map(str::to_owned),
            ..Action::default()
        };
        match entry.subject {
            Subject::Element(target) => {
                action.target = Some(bounded(&target.text));
                action.steps = target.journal_steps();
            }
            Subject::Desktop(request) => {
                let envelope =
                    Some(text).filter(|it| it.len() <= TEXT_LIMIT).and_then(|it| json::parse::<Value>(it).ok());
                let arguments = envelope.and_then(|mut it| it.pointer_mut("/request/desktop").map(Value::take));
                action.operation = Operation::Desktop { arguments: arguments.unwrap_or_default() };
                action.locator = session.desktop.lasting_targets(request);
            }
            Subject::NewTab | Subject::None => {}
        }
        let opens_tab = matches!(entry.subject, Subject::NewTab);
        let longest_reply = if entry.credentials == Credentials::InCookieList { usize::MAX } else { TRAFFIC_LIMIT };
        let journal = &*session.services().journal;
        let is_typing = journal.is_tracing() && (action.typed.is_some() || action.operation.types_secret());
        if is_typing {
            journal.begin_typing();
        }
        Some(Underway {
            journal,
            before: None,
            is_typing,
            progress,
            tab,
            opens_tab,
            start: Instant::now(),
            action,
            is_recorded,
            traffic,
            longest_reply,
            is_repeated: false,
        })
    }
}

impl Underway<'_> {
    pub fn end(&mut self, answer: &Result<String>) {
        if let Some(traffic) = &mut self.traffic {
            traffic.reply = answer.as_ref().ok().filter(|reply| reply.len() <= self.longest_reply).cloned();
        }
        self.action.is_done = answer.is_ok();
        if self.opens_tab {
            self.action.tab = answer.as_ref().ok().and_then(|reply| json::parse(reply).ok());
        }
        self.action.error = answer.as_ref().err().cloned();
        self.is_repeated = answer.as_ref().is_err_and(|error| error.is(codes::GAVE_WAY));
    }
}

impl Drop for Underway<'_> {
    fn drop(&mut self) {
        if let Some(traffic) = self.traffic.take() {
            self.journal.queue.add(Record::Traffic(traffic));
        }
        self.action.field_is_secret = self.progress.field_is_secret();
        if self.is_typing {
            self.journal.end_typing(self.action.hidden_text().is_some() || self.action.operation.types_secret());
        }
        if self.is_repeated || !self.is_recorded {
            return;
        }
        self.action.located = self.progress.take_located().into_iter().map(|(_, located)| located).collect();
        if let Some(located) = self.action.located.first() {
            self.action.locator.clone_from(&located.locator);
        }
        if let (Some(tab), Some(text), Some(false)) = (&self.tab, &self.action.typed, self.progress.field_is_secret()) {
            tab.note_typed(text);
        }
        let action = Action {
            url_after: self.tab.as_ref().map(|tab| tab.url()),
            outcome: self.progress.outcome(),
            duration: self.start.elapsed(),
            ..std::mem::take(&mut self.action)
        };
        self.journal.queue.add_action(action, self.before.take());
    }
}

/// `None` unless the request or its reply may hold cookies or tokens.
fn traffic_of(credentials: Credentials, text: &str) -> Option<Traffic> {
    let text = Some(text).filter(|text| text.len() <= TRAFFIC_LIMIT);
    let is_script = credentials == Credentials::InScript;
    let may_hold = if is_script { text.is_some_and(may_handle_credentials) } else { credentials != Credentials::None };
    may_hold.then(|| Traffic { request: text.map(str::to_owned), reply: None, is_script })
}
