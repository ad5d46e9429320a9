//! One attached tab, and what its events have told us about it.

pub mod attach;
pub mod bodies;
pub mod conditions;
pub mod console;
pub mod context;
pub mod dialog;
pub mod document;
pub mod effects;
mod ending;
pub mod engine_source;
pub mod event_filter;
mod events;
pub mod failures;
mod file_pickers;
pub mod frames;
mod history;
pub mod load_failure;
pub mod memory;
pub mod network;
pub mod network_log;
mod notes;
mod origins;
mod pdf_stand_in;
pub mod person;
mod polling;
mod popups;
pub mod printing;
pub mod profiling;
pub mod raw_events;
pub mod recording;
mod reports;
pub mod routes;
pub mod screencast;
mod scripts;
mod service_workers;
pub mod settings;
pub mod settle;
pub mod shield;
mod socket_events;
mod sockets;
pub mod sources;
mod state;
mod trace;
pub mod visits;
mod workers;

use std::sync::Arc;

pub use ending::{Detachment, Ending};
use parking_lot::Mutex;
use serde::Serialize;
pub use state::State;

use crate::backend::Capabilities;
use crate::cdp::{CdpSession, Reply, target};
use crate::error::Result;
use crate::input::Held;
use crate::journal::Journal;
use crate::journal::note::Note;
use crate::notice::NoticeKind;
pub use crate::outbox::TabId;
use crate::outbox::{ContextId, Outbox, Topic};
use crate::policy::Policy;
use crate::policy::controls::Controls;
use crate::text::quote_url;
use crate::watched::Watched;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// By the session, or by a page of the session's.
    Opened {
        by: Option<TabId>,
    },
    Claimed,
}

pub struct Tab {
    pub id: TabId,
    pub origin: Origin,
    /// Also the browser's own id for the tab.
    pub main_frame: String,
    pub browser: CdpSession,
    pub session: CdpSession,
    pub state: Watched<State>,
    pub held: Mutex<Held>,
    /// A tab has one focus and one pointer, so actions that run side by side take turns with them.
    pub input_turn: tokio::sync::Mutex<()>,
    pub view: Mutex<memory::Memory>,
    /// A capture hides refused frames, so captures take turns: one must not reveal them during another.
    pub capture_turn: tokio::sync::Mutex<()>,
    /// Whoever switches on the debugger or the list of issues switches it off again, so they take turns.
    pub dev_turn: tokio::sync::Mutex<()>,
    pub unexplained: Mutex<Vec<failures::Unexplained>>,
    screencast: Watched<screencast::Screencast>,
    scripts: scripts::Scripts,
    pub context: Arc<context::BrowserContext>,
    visits: Arc<visits::Visits>,
    policy: Arc<Policy>,
    /// Whether it must refuse requests for denied sites itself.
    is_guarded: bool,
    capabilities: Capabilities,
    pub raw_events: Watched<raw_events::RawEvents>,
    outbox: Arc<Outbox>,
    journal: Arc<Journal>,
    /// Whether the journal gets its notes.
    is_recordable: bool,
    controls: Arc<Controls>,
    press_binding: String,
    incidents: tokio::sync::mpsc::UnboundedSender<person::Incident>,
}

#[derive(Serialize)]
struct View<'a> {
    context: ContextId,
    opener: Option<TabId>,
    frames: Vec<frames::FrameView<'a>>,
    viewport: Option<settings::Viewport>,
    workers: Vec<workers::WorkerView>,
}

impl Tab {
    pub fn url(&self) -> String {
        self.state.lock().frames.get(&self.main_frame).map(|frame| frame.url.clone()).unwrap_or_default()
    }

    /// `None` for the main frame.
    pub fn inner_frame_url(&self, frame: Option<&str>) -> Option<String> {
        let frame = frame.filter(|frame| *frame != self.main_frame)?;
        Some(self.state.lock().frames.get(frame)?.url.clone())
    }

    pub async fn ready(&self) -> Result<()> {
        let settled = |state: &State| match state.ending {
            Some(ending) => Some(Err(ending.error(self.id))),
            None => (state.set_up.is_done || state.health.is_crashed || state.dialogs.open.is_some()).then_some(Ok(())),
        };
        self.state.wait_for(settled).await
    }

    /// Sends the client the tab's current state, which later events keep up to date.
    pub fn describe(&self) -> TabId {
        let state = self.state.lock();
        let view = View {
            context: self.context.id,
            opener: self.opener(),
            frames: state.frames.views(),
            viewport: state.viewport(),
            workers: self.worker_views(&state),
        };
        self.outbox.emit(self.id, Topic::Tab, view);
        self.id
    }

    pub fn opener(&self) -> Option<TabId> {
        match self.origin {
            Origin::Opened { by } => by,
            Origin::Claimed => None,
        }
    }

    /// Tells the client of a new tab, once.
    fn announce(&self, state: &mut State) {
        if !std::mem::replace(&mut state.set_up.is_announced, true) {
            self.outbox.emit(self.id, Topic::Opened, ());
            let url = state.frames.get(&self.main_frame).map(|frame| frame.url.as_str());
            self.popup_notice(url).into_iter().for_each(|text| self.outbox.amend(NoticeKind::Popup, self.id, text));
        }
    }

    fn popup_notice(&self, url: Option<&str>) -> Option<String> {
        let (id, at) = (self.id, url.map(|url| format!(" at {}", quote_url(url))).unwrap_or_default());
        Some(format!("Tab {} opened tab {id}{at}. To use it: await browser.tabs.get(\"{id}\")", self.opener()?))
    }

    /// The tab to tell of a download in `frame`, if that frame is here. A pop-up that turns out to be a download
    /// never shows a page, so its opener is told.
    pub fn download_began(&self, frame: &str) -> Option<TabId> {
        self.state.update(|state| {
            state.frames.get(frame)?;
            state.count(&self.main_frame, |counts| counts.downloads_begun += 1);
            self.note_effect(state, || Note::Download);
            state.network.effects.popup_arrived();
            Some(self.opener().filter(|_| !state.set_up.is_announced).unwrap_or(self.id))
        })
    }

    /// The browser closes it without asking the page.
    pub fn request_close(&self) -> Reply {
        self.abort_paused_requests();
        self.browser.send(target::CloseTargetParams::new(self.main_frame.clone()))
    }

    pub fn is_detached(&self) -> bool {
        matches!(self.state.lock().ending, Some(Ending::Detached(_)))
    }

    pub fn end(&self, ending: Ending) {
        self.abort_paused_requests();
        if !ending.is_gone() && !ending.is_interruption() {
            self.undo_scripts();
        }
        let sessions = self.state.update(|state| {
            // A pop-up may close before it has shown a page.
            if ending.is_gone() && self.opener().is_some() {
                self.announce(state);
            }
            state.ending = Some(ending);
            [&mut state.sessions, &mut state.workers, &mut state.users_workers].map(std::mem::take).concat()
        });
        sessions.iter().for_each(CdpSession::forget);
        if let Ending::Detached(_) = ending {
            // Events are missed while we are detached, so whoever waits for one must be told.
            return self.outbox.emit(self.id, Topic::Interrupted, ending.error(self.id));
        }
        if ending.is_gone() {
            self.outbox.provenance.close(&self.main_frame);
        }
        if let Some(opener) = self.opener() {
            let fate = if ending.is_gone() { "has closed again" } else { "is no longer the session's" };
            self.outbox.amend(NoticeKind::Popup, self.id, format!("Tab {opener} opened a tab, which {fate}."));
        }
        for kind in [NoticeKind::Dialog, NoticeKind::Navigation] {
            self.outbox.withdraw(kind, &self.id.to_string());
        }
        self.outbox.emit(self.id, Topic::Close, ending.error(self.id));
        self.outbox.remove_tab(self.id);
    }
}
