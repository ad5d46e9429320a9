//! All that leaves without being asked for: events for the client, and notices for the cell's author.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub use crate::base::tab_id::TabId;
use crate::error::Result;
use crate::json;
use crate::notice::{Notice, NoticeKind};
use crate::provenance::Provenance;
use crate::secrets::{Secrets, Source};

/// How many notices of one kind a cell gets. The rest are counted.
const NOTICES_OF_A_KIND: usize = 4;

/// What an event for the client is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "each is the page's event of its name, and hosts never see it")]
pub enum Topic {
    // The client keeps its picture of a tab from these, so they are always sent.
    Tab,
    Opened,
    Close,
    Crash,
    Interrupted,
    FrameAttached,
    FrameNavigated,
    FrameDetached,
    Binding,
    /// News of a request that the client has been given.
    Exchange,
    Worker,
    WorkerClosed,
    SocketError,
    SocketClosed,
    /// Of no tab: whether a person has paused the script or taken over.
    Held,
    /// Of no tab.
    ContextClosed,

    // These are sent only while the client listens.
    DomContentLoaded,
    Load,
    Console,
    PageError,
    /// A handler will answer dialogs by itself.
    Dialog,
    /// The script waits for a dialog, to answer it as its next step.
    NextDialog,
    DialogClosed,
    Download,
    FileChooser,
    Request,
    Response,
    RequestFinished,
    RequestFailed,
    Route,
    WebSocket,
    SocketFrame,
    /// Sent while a screencast has an `onFrame`.
    VideoFrame,
}

impl Topic {
    /// Whether a page can make such events at any rate, while nothing of ours depends on hearing each.
    pub fn can_flood(self) -> bool {
        use Topic::*;
        matches!(self, Binding | Exchange | Console | PageError | Request | Response | RequestFinished | RequestFailed)
            || matches!(self, WebSocket | SocketFrame | SocketError | VideoFrame)
    }
}

/// A browser's index among the session's, and a context's number there. The session starts in number 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
pub struct ContextId {
    pub browser: usize,
    pub number: usize,
}

/// Whose events a listener gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Audience {
    Tab(TabId),
    Context(ContextId),
}

pub struct Outbox {
    pub secrets: Arc<Secrets>,
    pub provenance: Provenance,
    on_event: Box<dyn Fn(String) + Send + Sync>,
    /// How many listen to a topic.
    listeners: Mutex<HashMap<(Audience, Topic), usize>>,
    contexts: Mutex<HashMap<TabId, ContextId>>,
    notices: Mutex<Notices>,
}

#[derive(Default)]
struct Notices {
    kept: Vec<(String, Notice)>,
    left_out: Vec<(NoticeKind, usize)>,
}

impl Outbox {
    pub fn new(secrets: Arc<Secrets>, on_event: impl Fn(String) + Send + Sync + 'static) -> Self {
        Self {
            secrets,
            provenance: Provenance::default(),
            on_event: Box::new(on_event),
            listeners: Mutex::default(),
            contexts: Mutex::default(),
            notices: Mutex::default(),
        }
    }

    pub fn emit(&self, tab: TabId, topic: Topic, detail: impl Serialize) {
        if let Ok(event) = json::write(&(tab, topic, detail)).and_then(|event| self.redact_from(tab, event)) {
            (self.on_event)(event);
        }
    }

    /// Strikes from what a tab has said the secrets that it may hold.
    pub fn redact_from(&self, tab: TabId, json: String) -> Result<String> {
        self.secrets.redact_json(json, || Source::Origins(self.provenance.origins_of(tab)))
    }

    pub fn emit_if_subscribed<T: Serialize>(&self, tab: TabId, topic: Topic, detail: impl FnOnce() -> T) {
        if self.has_subscriber(tab, topic) {
            self.emit(tab, topic, detail());
        }
    }

    /// From now on the context's listeners hear the tab too.
    pub fn add_tab(&self, tab: TabId, context: ContextId) {
        self.contexts.lock().insert(tab, context);
    }

    pub fn remove_tab(&self, tab: TabId) {
        self.contexts.lock().remove(&tab);
        self.drop_listeners(|audience| audience == Audience::Tab(tab));
    }

    pub fn has_subscriber(&self, tab: TabId, topic: Topic) -> bool {
        let context = self.contexts.lock().get(&tab).copied();
        self.listeners.lock().contains_key(&(Audience::Tab(tab), topic))
            || context.is_some_and(|context| self.has_context_subscriber(context, topic))
    }

    pub fn has_context_subscriber(&self, context: ContextId, topic: Topic) -> bool {
        self.listeners.lock().contains_key(&(Audience::Context(context), topic))
    }

    pub fn listen(&self, audience: Audience, topic: Topic, on: bool) {
        let mut listeners = self.listeners.lock();
        let count = listeners.remove(&(audience, topic)).unwrap_or(0).saturating_add_signed(if on { 1 } else { -1 });
        if count > 0 {
            listeners.insert((audience, topic), count);
        }
    }

    pub fn drop_listeners(&self, of: impl Fn(Audience) -> bool) {
        self.listeners.lock().retain(|(audience, _), _| !of(*audience));
    }

    /// Adds a notice, in place of any earlier one of its kind about the same subject.
    pub fn notify(&self, kind: NoticeKind, subject: impl ToString, text: String) {
        let subject = subject.to_string();
        self.withdraw(kind, &subject);
        let mut notices = self.notices.lock();
        if notices.kept.iter().filter(|(_, notice)| notice.kind == kind).count() < NOTICES_OF_A_KIND {
            notices.kept.push((subject, Notice { kind, text }));
        } else if let Some((_, count)) = notices.left_out.iter_mut().find(|(other, _)| *other == kind) {
            *count += 1;
        } else {
            notices.left_out.push((kind, 1));
        }
    }

    /// Rewords a notice, if it has not been taken yet.
    pub fn amend(&self, kind: NoticeKind, subject: impl ToString, text: String) {
        let subject = subject.to_string();
        let mut notices = self.notices.lock();
        if let Some((_, notice)) =
            notices.kept.iter_mut().find(|(other, notice)| notice.kind == kind && *other == subject)
        {
            notice.text = text;
        }
    }

    /// Whether a notice has been given and not yet taken.
    pub fn has_notice(&self, kind: NoticeKind, subject: impl ToString) -> bool {
        let subject = subject.to_string();
        self.notices.lock().kept.iter().any(|(other, notice)| notice.kind == kind && *other == subject)
    }

    pub fn withdraw(&self, kind: NoticeKind, subject: &str) {
        self.notices.lock().kept.retain(|(other, notice)| notice.kind != kind || other != subject);
    }

    pub fn take_notices(&self) -> Vec<Notice> {
        let Notices { kept, left_out } = std::mem::take(&mut *self.notices.lock());
        let mut notices: Vec<_> = kept.into_iter().map(|(_, notice)| notice).collect();
        for (kind, count) in left_out {
            if let Some(last) = notices.iter_mut().rfind(|notice| notice.kind == kind) {
                last.text += &format!(" (and {count} more of this kind)");
            } else {
                notices.push(Notice { kind, text: format!("Notices of this kind that were left out: {count}.") });
            }
        }
        let redacted =
            notices.into_iter().map(|notice| Notice { text: self.secrets.redact_text(&notice.text), ..notice });
        redacted.chain(self.secrets.take_notice().map(|text| Notice { kind: NoticeKind::Policy, text })).collect()
    }
}
