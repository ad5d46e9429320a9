//! What a tab's events have told us, and what we have asked of it. One lock guards it all.

use std::collections::{HashMap, VecDeque};

use super::{
    Ending, console, dialog, event_filter, frames, network, person, popups, routes, settings, shield, socket_events,
    workers,
};
use crate::cdp::{CdpSession, input};

#[derive(Default)]
pub struct State {
    pub frames: frames::Frames,
    /// The ids of its newest frames, removed ones too, whose requests may outlive them.
    pub frame_history: VecDeque<String>,
    /// The tab's own, and one for each frame in another process.
    pub sessions: Vec<CdpSession>,
    pub workers: Vec<CdpSession>,
    pub(super) dedicated_workers: Vec<workers::Worker>,
    /// Those that the script listens to.
    pub(super) sockets: Vec<socket_events::Socket>,
    pub(super) has_had_socket: bool,
    /// Service workers that may also serve the user's tabs. Only the socket rules (`sockets.rs`) apply to them.
    pub(super) users_workers: Vec<CdpSession>,
    pub network: network::Network,
    pub console: console::Console,
    pub sources: super::sources::Sources,
    pub(super) trace: super::profiling::Trace,
    /// The domains that raw CDP has enabled, each after its session's id.
    pub raw_domains: std::collections::HashSet<(String, String)>,
    pub(super) notes: super::notes::Notes,
    pub settings: Vec<settings::Setting>,
    /// The URL that the script itself is navigating to. Arriving there causes no notice.
    pub destination: Option<String>,
    pub ending: Option<Ending>,
    pub event_filter: event_filter::EventFilter,
    pub(super) shields: shield::Shields,
    /// By exchange.
    pub(super) paused: HashMap<u64, routes::Paused>,
    /// The newest requests that have been given a password, each with whoever asked.
    pub(super) challenges: VecDeque<(String, String)>,
    pub dialogs: Dialogs,
    pub printing: super::printing::Printing,
    pub input: Input,
    pub person: person::Person,
    pub health: Health,
    pub set_up: SetUp,
    pub(super) popups: Popups,
}

#[derive(Default)]
pub struct Dialogs {
    pub open: Option<dialog::Dialog>,
    pub(super) opened_so_far: u64,
    /// Whether a dialog has closed since the script last asked for one.
    pub(super) may_ask_again: bool,
}

/// The script's input.
#[derive(Default)]
pub struct Input {
    pub drag: Option<input::DragData>,
    /// Whether the tab has ever opened another application's link, got a 401 or 407, or dropped input.
    pub may_be_prompting: bool,
    /// Input is sent but not yet acknowledged. This stays set if the call that sent it is cancelled.
    pub is_on_its_way: bool,
    /// How many of the script's actions have been kept from taking the user's keyboard.
    pub shelters: u64,
}

#[derive(Default)]
pub struct Health {
    pub is_crashed: bool,
    /// An event that failed to parse since the last navigation began. A wait that depends on it would never end.
    pub unreadable_event: Option<String>,
}

/// The progress of the commands that set a tab up after we attach.
#[derive(Default)]
pub struct SetUp {
    pub(super) is_done: bool,
    /// A crashed page refuses commands, so the set-up must be sent again to the next page.
    pub(super) was_refused: bool,
    pub(super) was_revived: bool,
    pub(super) defers_focus: bool,
    pub is_announced: bool,
}

/// The tab as an opener, and as a pop-up whose first load is held back.
#[derive(Default)]
pub struct Popups {
    pub(super) set_up_so_far: u64,
    /// Whether the tab's own session has paused a load of the whole tab.
    pub(super) has_paused_load: bool,
    pub(super) is_waiting: bool,
    pub(super) restart: popups::Restart,
}
