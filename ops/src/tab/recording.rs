//! Puts the recorder into each document of a tab, and queues the events of the tab's sessions, in order.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::mpsc::UnboundedSender;

use super::{Tab, TabId};
use crate::cdp::events::{ContextInfo, FrameInfo};
use crate::cdp::{CdpSession, Reply, page, runtime};
use crate::journal::note::Note;
use crate::json;
use crate::watched::Watched;

const WORLD_NAME: &str = "tabshell-recorder";
const BINDING: &str = "tabshellReport";
const START: &str =
    concat!("globalThis.recorder ??= ", include_str!(concat!(env!("OUT_DIR"), "/record.js")), ".start()");
const METHODS: [&str; 10] = [
    "Runtime.executionContextCreated",
    "Runtime.bindingCalled",
    "Page.frameRequestedNavigation",
    "Page.frameStartedNavigating",
    "Page.frameNavigated",
    "Page.navigatedWithinDocument",
    "Page.javascriptDialogOpening",
    "Page.javascriptDialogClosed",
    "Network.requestWillBeSent",
    "Network.webSocketCreated",
];

pub struct Watch {
    find_tab: Box<dyn Fn(TabId) -> Option<Arc<Tab>> + Send + Sync>,
    queue: UnboundedSender<Observation>,
    /// Those that the recorder has yet to take.
    pub notes: Watched<Vec<(TabId, SystemTime, Note)>>,
    /// By frame.
    worlds: Mutex<HashMap<String, World>>,
}

/// The recorder's own script world in one document.
#[derive(Clone)]
pub struct World {
    pub session: CdpSession,
    pub id: i64,
    pub unique_id: String,
}

/// A frame as it was when it sent a report. It may be gone by the time the report is handled.
pub struct Source {
    pub frame: String,
    pub address: String,
    pub world: Option<World>,
}

pub struct Observation {
    pub tab: Arc<Tab>,
    pub time: SystemTime,
    pub activity: Activity,
}

pub enum Activity {
    /// `frames` runs from the main frame down to the frame that sent the report.
    Report {
        payload: String,
        frames: Vec<Source>,
    },
    /// The main frame shows another address.
    Moved {
        address: String,
        is_loaded: bool,
        is_new_document: bool,
    },
    Other(Event),
}

/// The fields that recording needs, which the tab itself has no use for.
#[derive(Deserialize)]
#[serde(rename_all_fields = "camelCase")]
pub enum Event {
    #[serde(rename = "Runtime.executionContextCreated")]
    ContextCreated { context: ContextInfo },
    #[serde(rename = "Runtime.bindingCalled")]
    BindingCalled { name: String, payload: String, execution_context_id: i64 },
    #[serde(rename = "Page.frameRequestedNavigation")]
    Requested { frame_id: String, url: String, disposition: String },
    #[serde(rename = "Page.frameStartedNavigating")]
    Started { frame_id: String, url: String, navigation_type: String },
    #[serde(rename = "Page.frameNavigated")]
    Navigated { frame: FrameInfo },
    #[serde(rename = "Page.navigatedWithinDocument")]
    MovedWithin { frame_id: String, url: String },
    #[serde(rename = "Page.javascriptDialogOpening")]
    DialogOpened { r#type: String, message: String },
    #[serde(rename = "Page.javascriptDialogClosed")]
    DialogClosed { result: bool, user_input: String },
    #[serde(rename = "Network.requestWillBeSent")]
    RequestSent { request: Address },
    #[serde(rename = "Network.webSocketCreated")]
    SocketCreated { url: String },
}

#[derive(Deserialize)]
pub struct Address {
    pub url: String,
}

impl Watch {
    pub fn new(
        find_tab: impl Fn(TabId) -> Option<Arc<Tab>> + Send + Sync + 'static,
        queue: UnboundedSender<Observation>,
    ) -> Self {
        Self { find_tab: Box::new(find_tab), queue, notes: Watched::default(), worlds: Mutex::default() }
    }

    pub fn install(self: &Arc<Self>, tab: TabId, session: &CdpSession) -> Reply {
        let (watch, source) = (self.clone(), session.clone());
        session.tap(move |method, params| watch.handle(tab, &source, method, params).unwrap_or_default());
        let world = || Some(WORLD_NAME.to_owned());
        let binding = runtime::AddBindingParams::new(BINDING);
        session.post(runtime::AddBindingParams { execution_context_name: world(), ..binding });
        session.send(page::AddScriptToEvaluateOnNewDocumentParams {
            world_name: world(),
            run_immediately: Some(true),
            ..page::AddScriptToEvaluateOnNewDocumentParams::new(START)
        })
    }

    pub(super) fn note(&self, tab: TabId, time: SystemTime, note: Note) {
        self.notes.update(|notes| notes.push((tab, time, note)));
    }

    pub fn worlds(&self) -> Vec<World> {
        self.worlds.lock().values().cloned().collect()
    }

    fn handle(&self, tab: TabId, session: &CdpSession, method: &str, params: &RawValue) -> Option<()> {
        METHODS.contains(&method).then_some(())?;
        let tab = (self.find_tab)(tab)?;
        let moved = |address, is_loaded, is_new_document| Activity::Moved { address, is_loaded, is_new_document };
        let activity = match json::parse(&format!("{{\"{method}\":{}}}", params.get())).ok()? {
            Event::ContextCreated { context } if context.name == WORLD_NAME => {
                let world = World { session: session.clone(), id: context.id, unique_id: context.unique_id };
                let mut worlds = self.worlds.lock();
                // A process that has taken over numbers its worlds afresh.
                worlds.retain(|_, other| other.session != *session || other.id != world.id);
                return worlds.insert(context.aux_data.frame_id, world).map(drop);
            }
            Event::BindingCalled { name, payload, execution_context_id } if name == BINDING => {
                tab.note_input();
                Activity::Report { payload, frames: self.frames_around(&tab, session, execution_context_id)? }
            }
            Event::Navigated { frame } if frame.id == tab.main_frame => {
                moved(frame.url + &frame.url_fragment, frame.unreachable_url.is_none(), true)
            }
            Event::MovedWithin { frame_id, url } if frame_id == tab.main_frame => moved(url, true, false),
            event => Activity::Other(event),
        };
        self.queue.send(Observation { tab, time: SystemTime::now(), activity }).ok()
    }

    fn frames_around(&self, tab: &Tab, session: &CdpSession, context: i64) -> Option<Vec<Source>> {
        let (worlds, state) = (self.worlds.lock(), tab.state.lock());
        let (own, _) = worlds.iter().find(|(_, world)| world.session == *session && world.id == context)?;
        let chain = std::iter::successors(state.frames.get(own), |frame| state.frames.get(frame.parent.as_ref()?));
        let mut frames: Vec<_> = chain
            .map(|frame| Source {
                frame: frame.id.clone(),
                address: frame.site().ok().flatten().map(String::from).unwrap_or_default(),
                world: worlds.get(&frame.id).cloned(),
            })
            .collect();
        frames.reverse();
        Some(frames)
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Watch")
    }
}
