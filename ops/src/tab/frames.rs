//! The frames of a tab, of any site and at any depth, and the load state of each.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::document::{Document, WORLD_NAME};
use super::engine_source::EngineSource;
use super::network::{Exchange, Network};
use super::pdf_stand_in::STAND_IN_TYPE;
use super::{State, Tab, load_failure};
use crate::cdp::CdpSession;
use crate::cdp::events::{ContextInfo, FrameInfo};
use crate::codes;
use crate::error::Error;
use crate::journal::note::Note;
use crate::notice::NoticeKind;
use crate::outbox::Topic;
use crate::text::quote_url;

pub const PDF_TYPE: &str = "application/pdf";
const FRAMES_REMEMBERED: usize = 1000;

/// Enough to recognise a navigation of ours behind a run of the page's own redirects.
const REMEMBERED_LOADERS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LoadState {
    Commit,
    DomContentLoaded,
    Load,
    NetworkIdle,
}

#[derive(Default)]
pub struct Frames {
    /// Parents come before their children.
    all: Vec<Frame>,
    /// A page that comes back from the browser's cache reports its script worlds before its frames, in any order.
    early_contexts: Vec<(CdpSession, ContextInfo)>,
    /// By session.
    pub(super) engine_sources: HashMap<String, EngineSource>,
}

pub struct Frame {
    pub id: String,
    pub parent: Option<String>,
    pub session: CdpSession,
    pub name: String,
    pub url: String,
    /// False while the frame shows its initial empty document.
    pub has_address: bool,
    pub is_pdf: bool,
    /// The address that could not be loaded, while the frame shows the browser's error page.
    pub failed_url: Option<String>,
    /// The site whose policy applies while the address has no site of its own, as with `about:blank`.
    pub creator: Option<url::Url>,
    /// `None` between two documents.
    pub document: Option<Arc<Document>>,
    /// Whether this out-of-process frame's renderer has crashed since the frame last had a document.
    pub has_crashed: bool,
    pub reached: LoadState,
    /// Whether its last load ended without a load event.
    pub was_stopped: bool,
    /// The navigations that last gave it a document, the newest first.
    pub loaders: VecDeque<String>,
    /// The last navigation that ended without committing a document.
    pub abandoned_loader: Option<String>,
    pub pending: Option<PendingNavigation>,
    pub counts: Counts,
    /// Set by `setContent`, whose `document.open()` starts the loading over.
    pub expects_rewrite: bool,
}

pub struct PendingNavigation {
    pub loader: String,
    pub url: String,
    pub replaces_document: bool,
}

/// How often each thing has happened to a frame, so that a waiter can tell what has happened since it began.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Counts {
    pub requested: u64,
    pub moved: u64,
    pub abandoned: u64,
    /// These two are kept on the main frame for the whole tab.
    pub downloads_expected: u64,
    pub downloads_begun: u64,
}

#[derive(Serialize)]
pub struct FrameView<'a> {
    id: &'a str,
    parent: Option<&'a str>,
    name: &'a str,
    url: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Move<'a> {
    #[serde(flatten)]
    frame: FrameView<'a>,
    is_new_document: bool,
    failed_url: Option<&'a str>,
    failure: Option<&'a str>,
}

impl Frames {
    pub fn get(&self, id: &str) -> Option<&Frame> {
        self.all.iter().find(|frame| frame.id == id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Frame> {
        self.all.iter()
    }

    pub(crate) fn get_mut(&mut self, id: &str) -> Option<&mut Frame> {
        self.all.iter_mut().find(|frame| frame.id == id)
    }

    pub fn documents(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.all.iter().filter_map(|frame| frame.document.as_ref())
    }

    pub fn document_by_context(&self, session: &CdpSession, context: i64) -> Option<Arc<Document>> {
        self.documents().find(|document| document.session == *session && document.main_context.id == context).cloned()
    }

    pub(super) fn views(&self) -> Vec<FrameView<'_>> {
        self.all.iter().map(Frame::view).collect()
    }

    /// Notes which session now owns a frame. Returns the frame if it is new.
    pub(super) fn place(&mut self, id: &str, parent: Option<&str>, session: &CdpSession) -> Option<&Frame> {
        if let Some(frame) = self.get_mut(id) {
            frame.session = session.clone();
            return None;
        }
        self.all.push(Frame {
            id: id.to_owned(),
            parent: parent.map(str::to_owned),
            session: session.clone(),
            name: String::new(),
            url: "about:blank".to_owned(),
            has_address: false,
            is_pdf: false,
            failed_url: None,
            creator: None,
            document: None,
            has_crashed: false,
            reached: LoadState::Commit,
            was_stopped: false,
            loaders: VecDeque::new(),
            abandoned_loader: None,
            pending: None,
            counts: Counts::default(),
            expects_rewrite: false,
        });
        self.hand_out_contexts();
        self.all.last()
    }

    pub(super) fn context_created(&mut self, session: &CdpSession, context: ContextInfo) {
        if context.aux_data.is_default || context.name == WORLD_NAME {
            self.early_contexts.push((session.clone(), context));
            self.hand_out_contexts();
        }
    }

    fn hand_out_contexts(&mut self) {
        let mut contexts = std::mem::take(&mut self.early_contexts);
        contexts.sort_by_key(|(_, context)| !context.aux_data.is_default);
        for (session, context) in contexts {
            let source = self.engine_sources.entry(session.id().to_owned()).or_default().clone();
            match self.get_mut(&context.aux_data.frame_id) {
                Some(frame) if frame.session != session => {}
                Some(frame) if context.aux_data.is_default => {
                    (frame.document, frame.has_crashed) =
                        (Some(Arc::new(Document::new(session, context, source))), false);
                }
                Some(Frame { document: Some(document), .. }) => document.note_isolated_world(context),
                _ => self.early_contexts.push((session, context)),
            }
        }
    }

    pub(super) fn process_crashed(&mut self, session: &CdpSession) {
        self.drop_contexts(|source, _| source == session);
        self.all.iter_mut().filter(|frame| frame.session == *session).for_each(|frame| frame.has_crashed = true);
    }

    /// `is_gone` is given each context's session and unique id.
    pub(super) fn drop_contexts(&mut self, is_gone: impl Fn(&CdpSession, &str) -> bool) {
        self.early_contexts.retain(|(session, context)| !is_gone(session, &context.unique_id));
        for frame in &mut self.all {
            frame.document.take_if(|document| is_gone(&document.session, &document.main_context.unique_id));
        }
    }

    pub(super) fn navigation_abandoned(&mut self, is_it: impl Fn(&PendingNavigation) -> bool) {
        for frame in &mut self.all {
            if let Some(pending) = frame.pending.take_if(|pending| is_it(pending)) {
                frame.abandoned_loader = Some(pending.loader);
                frame.counts.abandoned += 1;
            }
        }
    }
}

pub fn frame_crashed() -> Error {
    codes::TAB_CRASHED.error("the page in a frame has crashed")
}

impl Frame {
    pub(super) fn show(&mut self, info: FrameInfo) {
        self.has_address = !matches!(info.url.as_str(), "" | ":");
        if self.has_address {
            self.url = info.url + &info.url_fragment;
        }
        self.name = info.name;
        self.is_pdf = [PDF_TYPE, STAND_IN_TYPE].contains(&info.mime_type.as_str());
        self.failed_url = info.unreachable_url;
        self.loaders.push_front(info.loader_id);
        self.loaders.truncate(REMEMBERED_LOADERS);
    }

    /// The request for its document.
    pub fn request<'a>(&self, network: &'a Network) -> Option<&'a Exchange> {
        network.newest(self.loaders.front()?)
    }

    fn view(&self) -> FrameView<'_> {
        FrameView { id: &self.id, parent: self.parent.as_deref(), name: &self.name, url: &self.url }
    }
}

impl State {
    pub fn count(&mut self, frame: &str, change: impl FnOnce(&mut Counts)) {
        if let Some(frame) = self.frames.get_mut(frame) {
            change(&mut frame.counts);
        }
    }
}

impl Tab {
    pub fn shows_pdf(&self) -> bool {
        self.state.lock().frames.get(&self.main_frame).is_some_and(|frame| frame.is_pdf)
    }

    /// In any of its frames.
    pub fn has_pdf(&self) -> bool {
        self.state.lock().frames.iter().any(|frame| frame.is_pdf)
    }

    pub(super) fn frame_attached(&self, state: &mut State, id: &str, parent: Option<&str>, session: &CdpSession) {
        if let Some(frame) = state.frames.place(id, parent, session) {
            self.outbox.emit(self.id, Topic::FrameAttached, frame.view());
            state.frame_history.truncate(FRAMES_REMEMBERED);
            state.frame_history.push_front(id.to_owned());
        }
    }

    /// Removes the frames that match, and all below them.
    pub(super) fn remove_frames(&self, state: &mut State, matches: impl Fn(&Frame) -> bool) {
        let mut removed: Vec<String> = Vec::new();
        state.frames.all.retain(|frame| {
            let goes = frame.parent.as_ref().is_some_and(|parent| matches(frame) || removed.contains(parent));
            removed.extend(goes.then(|| frame.id.clone()));
            !goes
        });
        state.network.abandon(|exchange| exchange.frame.as_ref().is_some_and(|frame| removed.contains(frame)));
        for id in removed.iter().rev() {
            self.outbox.emit(self.id, Topic::FrameDetached, id);
        }
    }

    pub(super) fn committed(&self, state: &mut State, session: &CdpSession, info: FrameInfo, is_restored: bool) {
        let id = info.id.clone();
        // A restored page's frames in other processes have attached already, and the last page's detach by themselves.
        self.remove_frames(state, |frame| {
            frame.parent.as_ref() == Some(&id) && (!is_restored || frame.session == *session)
        });
        self.frame_attached(state, &id, info.parent_id.as_deref(), session);
        state.network.document_replaced(&id, &info.loader_id, id == self.main_frame);
        if id == self.main_frame {
            state.console.navigated(state.network.page);
            self.sockets_closed(state, |_, _| true);
        }
        let Some(frame) = state.frames.get_mut(&id) else { return };
        frame.pending.take_if(|pending| is_restored || pending.loader == info.loader_id);
        frame.show(info);
        // A page that comes back from the browser's cache loaded long ago, and will not say so again.
        // Nor will a PDF's, whose viewer makes Chrome detach an extension.
        let has_loaded = is_restored || (frame.is_pdf && self.capabilities.has_native_host);
        frame.reached = if has_loaded { LoadState::Load } else { LoadState::Commit };
        if has_loaded && id == self.main_frame {
            state.network.effects.load_ended();
        }
        state.printing.is_by_page &= id != self.main_frame;
        self.focus_once_arrived(state);
        self.moved(state, &id, true);
    }

    pub(super) fn moved_within_document(&self, state: &mut State, id: &str, url: String) {
        let Some(frame) = state.frames.get_mut(id) else { return };
        frame.pending.take_if(|pending| pending.url == url && !pending.replaces_document);
        frame.url = url;
        self.moved(state, id, false);
    }

    fn moved(&self, state: &mut State, id: &str, is_new_document: bool) {
        if id == self.main_frame {
            self.note_navigator(state, is_new_document);
            if let Some(frame) =
                state.frames.get(id).filter(|_| state.destination.is_none() && state.notes.has_had_input())
            {
                self.note_effect(state, || Note::Moved { url: frame.url.clone(), is_new_document });
            }
        }
        let Some(frame) = state.frames.get_mut(id) else { return };
        frame.counts.moved += 1;
        if id == self.main_frame {
            self.visits.note(&frame.url);
        }
        self.emit_moved(frame, &state.network, is_new_document);
        if id != self.main_frame {
            return;
        }
        let destination = state.destination.take();
        if destination.as_ref() == Some(&frame.url) {
            self.outbox.withdraw(NoticeKind::Navigation, &self.id.to_string());
        } else if state.set_up.is_announced {
            let text = match &frame.failed_url {
                Some(url) => {
                    // The error of the script's own navigation has the cause.
                    let request = frame.request(&state.network).filter(|_| destination.is_none());
                    let cause = request.and_then(load_failure::explained).unwrap_or_default();
                    format!("Tab {} could not load {}.{cause}", self.id, quote_url(url))
                }
                None => format!("Tab {} is now at {}.", self.id, quote_url(&frame.url)),
            };
            self.outbox.notify(NoticeKind::Navigation, self.id, text);
        }
        if frame.has_address && self.opener().is_some() {
            self.announce(state);
        }
    }

    pub(super) fn emit_moved(&self, frame: &Frame, network: &Network, is_new_document: bool) {
        if frame.has_address {
            let (failed_url, failure) = (
                frame.failed_url.as_deref(),
                frame.request(network).and_then(|it| it.end.as_ref()?.failure.as_deref()),
            );
            self.outbox.emit(
                self.id,
                Topic::FrameNavigated,
                Move { frame: frame.view(), is_new_document, failed_url, failure },
            );
        }
    }

    pub(super) fn loading_progressed(&self, state: &mut State, id: &str, stage: &str) {
        let (reached, topic) = match stage {
            "DOMContentLoaded" => (LoadState::DomContentLoaded, Topic::DomContentLoaded),
            "load" => (LoadState::Load, Topic::Load),
            _ => return,
        };
        let Some(frame) = state.frames.get_mut(id) else { return };
        frame.reached = frame.reached.max(reached);
        if id == self.main_frame {
            if reached == LoadState::Load {
                state.network.effects.load_ended();
            }
            self.outbox.emit_if_subscribed(self.id, topic, || ());
        }
    }
}
