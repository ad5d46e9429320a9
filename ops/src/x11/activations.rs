//! Tells when the browser has taken the focus by itself, and gives it back.
//!
//! The browser asks the window manager for the focus, or shows a new window. A user who chooses a window does neither.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use x11rb::errors::ReplyError;
use x11rb::protocol::Event;
use x11rb::rust_connection::RustConnection;

use super::{ACTIVATION, AS_PAGER, Windows, is_within};
use crate::log;

/// How far apart an activation and the news that the script caused it may be, in either order.
const ATTRIBUTION: Duration = Duration::from_secs(2);
/// How long the window manager gets to activate a window. It may refuse, and does not say so.
const ACTIVATION_TIMEOUT: Duration = Duration::from_secs(1);
/// How long after its creation a window may get the focus for being new.
const REQUEST_LASTS: Duration = Duration::from_secs(5);
/// The browser often asks twice, as it shows a window and as it focuses the page.
const SECOND_REQUEST: Duration = Duration::from_millis(100);
/// The details of a `WM_CHANGE_STATE` request.
const MINIMISE: [u32; 5] = [3, 0, 0, 0, 0];

x11rb::atom_manager! {
    Atoms: AtomsCookie { WM_CHANGE_STATE, _NET_ACTIVE_WINDOW, _NET_CLIENT_LIST, _NET_WM_STATE, _NET_WM_STATE_HIDDEN, }
}

/// Which of the browser's windows must give the focus back.
#[derive(Debug, Clone, Copy)]
pub enum Takers {
    All,
    /// All but a new one, which the user may want to see.
    Old,
}

pub struct Activations {
    connection: Arc<RustConnection>,
    root: u32,
    atoms: Atoms,
    /// Its process.
    browser: u32,
    /// The browser's windows, and whether the user has minimised each.
    windows: HashMap<u32, bool>,
    /// The last window that had the focus.
    active: u32,
    /// When each window of the browser's appeared or asked for the focus, until it gets it.
    requests: HashMap<u32, Instant>,
    taken: Option<Taken>,
    /// When the focus was last asked back from every window, and when from which old ones.
    wanted_from_all: Option<Instant>,
    wanted_from_old: Option<(Instant, Vec<u32>)>,
    /// The window that we have asked the focus for, and when.
    returning: Option<(u32, Instant)>,
    returned_to: u32,
    given_back_at: Option<Instant>,
    changed_at: Option<Instant>,
}

struct Taken {
    from: u32,
    by: Vec<u32>,
    at: Instant,
}

impl Activations {
    pub fn new(connection: Arc<RustConnection>, root: u32, browser: u32) -> Result<Self, ReplyError> {
        let atoms = Atoms::new(&connection)?.reply()?;
        let active = connection.numbers(root, atoms._NET_ACTIVE_WINDOW)?.first().copied().unwrap_or_default();
        Ok(Self {
            connection,
            root,
            atoms,
            browser,
            windows: HashMap::new(),
            active,
            requests: HashMap::new(),
            taken: None,
            wanted_from_all: None,
            wanted_from_old: None,
            returning: None,
            returned_to: x11rb::NONE,
            given_back_at: None,
            changed_at: None,
        })
    }

    /// Says whether the browser has any.
    pub fn list_windows(&mut self) -> Result<bool, ReplyError> {
        let mut windows = HashMap::new();
        for window in self.connection.numbers(self.root, self.atoms._NET_CLIENT_LIST)? {
            if self.is_browsers(window).unwrap_or(false) {
                let known = self.windows.get(&window).copied().filter(|_| self.is_unsettled());
                windows.insert(window, known.unwrap_or_else(|| self.is_minimised(window).unwrap_or(false)));
            }
        }
        self.windows = windows;
        Ok(!self.windows.is_empty())
    }

    /// Whether the user has chosen the browser, and has not just had to be given their window back.
    pub fn is_user_in_browser(&self) -> bool {
        let chosen = self.taken.as_ref().map_or(self.active, |taken| taken.from);
        self.windows.get(&chosen) == Some(&false) && !is_within(ATTRIBUTION, self.given_back_at)
    }

    /// Whether the focus is, or is about to be, where the user has not put it.
    pub fn is_moving(&self) -> bool {
        self.taken.is_some() || self.returning.is_some() || self.awaits_activation()
    }

    pub fn is_unsettled(&self) -> bool {
        self.is_moving() || is_within(SECOND_REQUEST, self.changed_at)
    }

    /// Undoes an activation that has just happened, or is about to.
    pub fn want_back(&mut self, takers: Takers) {
        log::focus("wanted back", takers);
        let now = Instant::now();
        self.changed_at = Some(now);
        match takers {
            Takers::All => self.wanted_from_all = Some(now),
            Takers::Old => self.wanted_from_old = Some((now, self.windows.keys().copied().collect())),
        }
    }

    pub fn handle(&mut self, event: &Event) -> Result<(), ReplyError> {
        match event {
            // The higher buttons are the wheel.
            Event::XinputRawButtonPress(press) if press.detail <= 3 => self.user_chooses(),
            Event::CreateNotify(created) if !created.override_redirect => self.requested(created.window)?,
            Event::DestroyNotify(destroyed) => drop(self.requests.remove(&destroyed.window)),
            Event::ClientMessage(message) if message.type_ == self.atoms._NET_ACTIVE_WINDOW => {
                if message.data.as_data32()[0] != AS_PAGER {
                    self.requested(message.window)?;
                } else if self.returned_to != message.window {
                    self.user_chooses();
                }
            }
            Event::PropertyNotify(change) if change.atom == self.atoms._NET_ACTIVE_WINDOW => self.focus_moved()?,
            _ => {}
        }
        Ok(())
    }

    /// Gives the focus back if that is due, and forgets what has timed out.
    pub fn advance(&mut self) -> Result<(), ReplyError> {
        self.returning.take_if(|(_, at)| at.elapsed() > ACTIVATION_TIMEOUT);
        self.taken.take_if(|taken| taken.at.elapsed() > ATTRIBUTION);
        let old = self.wanted_from_old.as_ref().filter(|(at, _)| at.elapsed() < ATTRIBUTION);
        let is_due = |taken: &mut Taken| {
            is_within(ATTRIBUTION, self.wanted_from_all)
                || old.is_some_and(|(_, old)| taken.by.iter().any(|window| old.contains(window)))
        };
        let Some(Taken { from, by, .. }) = self.taken.take_if(is_due) else { return Ok(()) };
        log::focus("giving back", from);
        (self.given_back_at, self.changed_at) = (Some(Instant::now()), Some(Instant::now()));
        for window in by.iter().filter(|window| self.windows.get(window) == Some(&true)) {
            self.connection.ask_manager(self.root, *window, self.atoms.WM_CHANGE_STATE, MINIMISE)?;
        }
        if from != self.active && !self.is_minimised(from)? {
            self.connection.ask_manager(self.root, from, self.atoms._NET_ACTIVE_WINDOW, ACTIVATION)?;
            (self.returning, self.returned_to) = (Some((from, Instant::now())), from);
        }
        Ok(())
    }

    /// Wherever the focus goes next is right.
    fn user_chooses(&mut self) {
        self.requests.clear();
        (self.taken, self.returning, self.changed_at) = (None, None, None);
        (self.wanted_from_all, self.wanted_from_old) = (None, None);
    }

    fn requested(&mut self, window: u32) -> Result<(), ReplyError> {
        let has_focus = window == self.active && self.returning.is_none() && self.windows.get(&window) != Some(&true);
        if !has_focus && self.is_browsers(window)? {
            log::focus("requested", window);
            self.requests.retain(|_, at| at.elapsed() < REQUEST_LASTS);
            self.requests.insert(window, Instant::now());
        }
        Ok(())
    }

    fn focus_moved(&mut self) -> Result<(), ReplyError> {
        let active = self.connection.numbers(self.root, self.atoms._NET_ACTIVE_WINDOW)?.first().copied();
        let Some(active) = active.filter(|window| *window != x11rb::NONE) else { return Ok(()) };
        let before = std::mem::replace(&mut self.active, active);
        log::focus("moved", active);
        let was_requested = self.requests.remove(&active).is_some_and(|at| at.elapsed() < REQUEST_LASTS);
        let returning = self.returning.map(|(window, _)| window);
        if returning == Some(active) {
            (self.returning, self.changed_at) = (None, Some(Instant::now()));
        } else if was_requested || (self.is_unsettled() && active != before && self.is_browsers(active)?) {
            // A dialog that closes hands the focus to its parent, unasked.
            let (from, mut by) =
                self.taken.take().map_or((returning.unwrap_or(before), Vec::new()), |it| (it.from, it.by));
            by.push(active);
            self.taken = (from != active || self.windows.get(&from) == Some(&true)).then(|| Taken {
                from,
                by,
                at: Instant::now(),
            });
        } else if active != before {
            self.taken = None;
        }
        Ok(())
    }

    fn awaits_activation(&self) -> bool {
        self.requests.values().any(|at| at.elapsed() < ACTIVATION_TIMEOUT)
    }

    fn is_browsers(&self, window: u32) -> Result<bool, ReplyError> {
        Ok(self.windows.contains_key(&window) || self.connection.owner_of(window)? == Some(self.browser))
    }

    fn is_minimised(&self, window: u32) -> Result<bool, ReplyError> {
        Ok(self.connection.numbers(window, self.atoms._NET_WM_STATE)?.contains(&self.atoms._NET_WM_STATE_HIDDEN))
    }
}
