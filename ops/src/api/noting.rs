//! What a recording needs of a request, beyond its action: the tab's settings, and what was checked or read.

use std::sync::Arc;
use std::time::SystemTime;

use serde_json::json;

use super::description::Effect;
use super::page::PageRequest;
use super::request::{Envelope, Request};
use super::tab::TabRequest;
use crate::browser::Browser;
use crate::journal::note::{Note, Subject};
use crate::page::Query;
use crate::page::locate::Target;
use crate::progress::Progress;
use crate::session::Session;
use crate::tab::Tab;

/// `undefined`, as `js/shared/values.js` encodes it.
const NO_VALUE: &str = "[0]";

/// A check or a read that is under way.
pub struct Noting {
    tab: Arc<Tab>,
    note: Note,
}

impl Noting {
    pub fn begin(
        session: &Session,
        browser: &Browser,
        envelope: &Envelope,
        effect: Effect,
        progress: &Progress,
    ) -> Option<Self> {
        let (tab, frame) = envelope.request.address().filter(|_| session.services().is_recordable)?;
        let tab = browser.tabs.get(tab).ok()?;
        let subject = |target: &Target| {
            progress.start_locating(!target.is_lasting());
            Subject { steps: target.journal_steps(), frame_url: tab.inner_frame_url(frame), located: None }
        };
        let note = note_of(envelope, subject);
        if effect == Effect::Action {
            progress.start_locating(true);
            tab.note_input();
        }
        if note.is_some() || effect.is_journaled() {
            tab.note_settings(|| session.config.browser_options());
        }
        Some(Self { note: note?, tab })
    }

    /// Call once the request has succeeded. A read is noted only if it turns out to be its cell's last.
    pub fn end(self, session: &Session, reply: &str, progress: &Progress) {
        let Self { tab, mut note } = self;
        if let Note::Expect { on: Some(on), .. } | Note::WaitFor { on, .. } | Note::Read { on: Some(on), .. } =
            &mut note
        {
            on.located = progress.take_located().pop().map(|(_, located)| located);
        }
        match &note {
            Note::Read { method, .. } if method == "evaluate" && reply.len() < 40 && reply.contains(NO_VALUE) => {}
            Note::Read { .. } => *session.last_read.lock() = Some((tab.id, SystemTime::now(), note)),
            _ => session.services().journal.note(tab.id, SystemTime::now(), &note),
        }
    }
}

fn note_of(envelope: &Envelope, subject: impl Fn(&Target) -> Subject) -> Option<Note> {
    let on = |target: Option<&Target>| target.filter(|it| !it.steps.is_empty()).map(&subject);
    let read = |target, method: &str, argument| Note::Read { on: on(target), method: method.to_owned(), argument };
    let (request, timeout) = match &envelope.request {
        Request::Tab { request: TabRequest::Url, .. } => return Some(read(None, "url", None)),
        Request::Page { request, .. } => (request, envelope.timeout),
        _ => return None,
    };
    Some(match request {
        PageRequest::Query { target, query } => match query {
            Query::Expect { matcher } if matcher["onlyReports"] != true => {
                Note::Expect { on: on(Some(target)), matcher: matcher.clone(), timeout }
            }
            Query::Count => read(Some(target), "count", None),
            Query::Read { what, name } => read(Some(target), what, name.clone()),
            Query::Expect { .. } | Query::Highlight { .. } => return None,
        },
        PageRequest::WaitForElement { target, state, .. } if envelope.call.contains(".waitFor") => {
            Note::WaitFor { on: subject(target), state: json!(state).as_str()?.to_owned(), timeout }
        }
        PageRequest::Title => read(None, "title", None),
        PageRequest::ReadTable { part } => read(part.as_ref(), &envelope.call, None),
        PageRequest::ReadContent { reading, .. } => read(reading.part.as_ref(), &envelope.call, None),
        PageRequest::Evaluate(script) if envelope.call == "page.evaluate" => {
            read(None, "evaluate", Some(script.as_expression()?))
        }
        _ => return None,
    })
}
