//! Which requests are recorded, and what is noted of one as it begins and ends.

use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};

use crate::api::request::{Envelope, PageRequest, Request, TabRequest};
use crate::browser::Browser;
use crate::codes;
use crate::error::{Error, Result};
use crate::journal::action::Action;
use crate::journal::credentials::{Traffic, may_handle_credentials};
use crate::journal::queue::Record;
use crate::journal::{Journal, TEXT_LIMIT};
use crate::page::forms::FormAction;
use crate::page::locate::Target;
use crate::policy::FileCall;
use crate::progress::Progress;
use crate::session::Session;
use crate::tab::Tab;
use crate::tab::settings::Setting;

/// In bytes. A longer reply is not searched for credentials, unless it is the list of cookies.
const TRAFFIC_LIMIT: usize = 256 << 10;

/// A request under way. It is recorded when this is dropped, so a cancelled one is too.
pub struct Underway<'a> {
    journal: &'a Journal,
    progress: &'a Progress,
    tab: Option<Arc<Tab>>,
    opens_tab: bool,
    start: Instant,
    action: Action,
    /// A request that only looks is followed for its credentials alone.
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
            FileCall::Remove { .. } => "fs.rm",
            FileCall::Rename { .. } => "fs.rename",
            _ => return,
        };
        self.queue.add_unless_repeated(Action {
            call: name.into(),
            request: Some(envelope(json!({ "file": call }))),
            is_done: error.is_none(),
            error: error.cloned(),
            duration: start.elapsed(),
            ..Action::default()
        });
    }
}

impl<'a> Underway<'a> {
    /// `None` for a request that only looks, and cannot see a credential.
    pub fn begin(
        session: &'a Session,
        browser: &Browser,
        Envelope { request, call, .. }: &Envelope,
        text: &str,
        progress: &'a Progress,
    ) -> Option<Underway<'a>> {
        let (is_recorded, traffic) = (changes_something(request), traffic_of(request, text));
        if !is_recorded && traffic.is_none() {
            return None;
        }
        let (tab, frame) = match request {
            Request::Tab { tab, frame, .. } | Request::Page { tab, frame, .. } => {
                (browser.tabs.get(tab).ok(), frame.as_ref())
            }
            _ => (None, None),
        };
        let inner_frame = tab.as_ref().zip(frame).filter(|(tab, frame)| tab.main_frame != **frame);
        let action = Action {
            call: call.clone(),
            request: arguments_of(request, text),
            url: tab.as_ref().map(|tab| tab.url()),
            frame_url: inner_frame.and_then(|(tab, frame)| Some(tab.state.lock().frames.get(frame)?.url.clone())),
            locator: match request {
                Request::Desktop(request) => session.desktop.lasting_targets(request),
                _ => tab.as_ref().zip(target_of(request)).and_then(|(tab, target)| tab.lasting_locator(&target.text)),
            },
            typed: typed_text(request).map(str::to_owned),
            ..Action::default()
        };
        let opens_tab = matches!(request, Request::NewTab | Request::ClaimTab(_));
        let longest_reply = if matches!(request, Request::Cookies(_)) { usize::MAX } else { TRAFFIC_LIMIT };
        Some(Underway {
            journal: &session.services().journal,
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
        self.action.reply = answer.as_ref().ok().filter(|_| self.opens_tab).cloned();
        self.action.error = answer.as_ref().err().cloned();
        self.is_repeated = answer.as_ref().is_err_and(|error| error.is(codes::GAVE_WAY));
    }
}

impl Drop for Underway<'_> {
    fn drop(&mut self) {
        if let Some(traffic) = self.traffic.take() {
            self.journal.queue.add(Record::Traffic(traffic));
        }
        if self.is_repeated || !self.is_recorded {
            return;
        }
        self.journal.queue.add(Record::Action(Action {
            url_after: self.tab.as_ref().map(|tab| tab.url()),
            field_is_secret: self.progress.field_is_secret(),
            outcome: self.progress.outcome(),
            duration: self.start.elapsed(),
            ..std::mem::take(&mut self.action)
        }));
    }
}

fn changes_something(request: &Request) -> bool {
    use PageRequest::{CallPageTool, DownloadMedia, Evaluate, SaveAsset, SetContent};
    use TabRequest::{AnswerDialog, Close, Navigate, SendRaw};
    match request {
        Request::Page { request: inner, .. } => {
            request.is_action()
                || matches!(inner, Evaluate(_) | SetContent { .. } | CallPageTool { .. })
                || matches!(inner, DownloadMedia(_) | SaveAsset { .. })
                || matches!(inner, PageRequest::Pdf { path: Some(_), .. } | PageRequest::ExportContent(_))
                || matches!(inner, PageRequest::Screenshot(shot) if shot.path.is_some())
        }
        Request::Desktop(request) => request.is_action(),
        Request::Tab { request, .. } => {
            matches!(request, Navigate { .. } | Close { .. } | AnswerDialog { .. } | SendRaw(_))
        }
        Request::NewTab | Request::ClaimTab(_) | Request::Finalize(_) | Request::Download { .. } => true,
        Request::Fetch(_) | Request::WriteFile { .. } => true,
        Request::AddCookies(_) | Request::ClearCookies | Request::GrantPermissions { .. } => true,
        _ => false,
    }
}

fn target_of(request: &Request) -> Option<&Target> {
    use PageRequest::{Check, Control, Point, TypeSecret, Upload};
    let Request::Page { request, .. } = request else { return None };
    match request {
        Point { target, .. } | Check { target, .. } | Control { target, .. } | Upload { target, .. } => Some(target),
        TypeSecret { target, .. } => target.as_ref(),
        _ => None,
    }
}

/// The JSON text of what is recorded of a request: no credentials, and no content.
fn arguments_of(request: &Request, text: &str) -> Option<String> {
    match request {
        Request::AddCookies(_) | Request::Tab { request: TabRequest::SendRaw(_), .. } => None,
        Request::Fetch(fetch) => Some(envelope(json!({ "fetch": { "method": fetch.method, "url": fetch.url } }))),
        Request::WriteFile { path, .. } => Some(envelope(json!({ "file": { "call": "write", "path": path } }))),
        _ => (text.len() <= TEXT_LIMIT).then(|| text.to_owned()),
    }
}

fn envelope(request: Value) -> String {
    json!({ "request": request }).to_string()
}

/// `None` unless the request or its reply may hold cookies or tokens.
fn traffic_of(request: &Request, text: &str) -> Option<Traffic> {
    use TabRequest::{Exchange, Route, SendRaw};
    let text = Some(text).filter(|text| text.len() <= TRAFFIC_LIMIT);
    let is_script = match request {
        Request::Page { request: PageRequest::Evaluate(_), .. } if text.is_some_and(may_handle_credentials) => true,
        Request::Cookies(_) | Request::AddCookies(_) | Request::Fetch(_) | Request::Configure(Setting::Headers(_)) => {
            false
        }
        Request::Page { request: PageRequest::Configure(Setting::Headers(_)), .. } => false,
        Request::Tab { request: Exchange { .. } | Route { .. } | SendRaw(_), .. } => false,
        _ => return None,
    };
    Some(Traffic { request: text.map(str::to_owned), reply: None, is_script })
}

fn typed_text(request: &Request) -> Option<&str> {
    match request {
        Request::Page { request, .. } => match request {
            PageRequest::Control { action: FormAction::Fill { value, .. }, .. } => Some(value),
            PageRequest::Control { action: FormAction::Keys(keys), .. } | PageRequest::Keyboard(keys) => keys.text(),
            _ => None,
        },
        Request::Tab { request: TabRequest::AnswerDialog { text, .. }, .. } => text.as_deref(),
        Request::Desktop(request) => request.typed_text(),
        _ => None,
    }
}
