//! Keeps the keyboard with the user while the browser takes the focus, as it does for every pop-up and dialog.
//!
//! No command stops it. So the focus is given back, and meanwhile a synchronous grab has the X server queue the user's
//! keys. When the grab ends, the server delivers them to the window that has the focus then. We never get them.

use std::collections::HashMap;
use std::error::Error;
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use x11rb::CURRENT_TIME;
use x11rb::connection::Connection;
use x11rb::errors::ReplyError;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{ChangeWindowAttributesAux, ConnectionExt as _, EventMask, GrabMode, GrabStatus};
use x11rb::rust_connection::RustConnection;

use super::activations::{Activations, Takers};
use super::{Windows, is_within};
use crate::log;
use crate::platform::BROWSER_MAY_USE_X11;

/// A grab makes the focus blink, so until that moves anyway, only somebody who has typed this recently gets one.
const TYPING_PAUSE: Duration = Duration::from_secs(3);
/// Keys that have waited this long are delivered before the script's next action, which waits for that.
const USUAL_GRAB: Duration = Duration::from_millis(100);
/// The longest that a key waits, whatever is under way.
const LONGEST_GRAB: Duration = Duration::from_secs(5);
/// How long after its last action a script may still cause an activation.
const SCRIPT_AT_WORK: Duration = Duration::from_secs(10);
/// How often the times are checked while keys wait.
const TICK: Duration = Duration::from_millis(10);

pub struct FocusKeeper {
    messages: mpsc::Sender<Message>,
    socket: UnixStream,
    last_hold: AtomicU64,
}

/// The user's keys wait until this is dropped and the focus is back.
pub struct HeldKeys {
    id: u64,
    messages: mpsc::Sender<Message>,
    pub user: User,
}

/// What the user was doing when their keys were held.
#[derive(Default)]
pub struct User {
    pub is_typing: bool,
    pub is_in_browser: bool,
}

/// When keys are held.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// Before the script acts, which can wait for those that are queued.
    BeforeAction,
    AtOnce,
}

enum Message {
    Event(Event),
    Hold(Hold, Moment),
    Release(u64),
    GiveBack(Takers),
    Disconnected,
}

struct Hold {
    id: u64,
    limit: Duration,
    begun: oneshot::Sender<User>,
}

struct Keeper {
    connection: Arc<RustConnection>,
    root: u32,
    activations: Activations,
    /// When each hold runs out.
    holds: HashMap<u64, Instant>,
    /// Those that begin once the queued keys have been delivered.
    next_holds: Vec<Hold>,
    held_at: Option<Instant>,
    typed_at: Option<Instant>,
    grabbed_at: Option<Instant>,
}

impl FocusKeeper {
    /// For the browser with this process id. `None` without an X display.
    pub async fn start(browser: u32) -> Option<Self> {
        BROWSER_MAY_USE_X11.then_some(())?;
        tokio::task::spawn_blocking(move || Self::connect(browser).ok()).await.ok()?
    }

    fn connect(browser: u32) -> Result<Self, Box<dyn Error>> {
        let keeper = Keeper::connect(browser)?;
        let connection = keeper.connection.clone();
        let socket = connection.stream().as_fd().try_clone_to_owned()?.into();
        let (messages, received) = mpsc::channel();
        let events = messages.clone();
        thread::Builder::new().name("focus".into()).spawn(move || keeper.run(&received))?;
        thread::Builder::new().name("focus events".into()).spawn(move || {
            while connection.wait_for_event().is_ok_and(|event| events.send(Message::Event(event)).is_ok()) {}
            events.send(Message::Disconnected).is_ok()
        })?;
        Ok(Self { messages, socket, last_hold: AtomicU64::new(0) })
    }

    /// Holds the user's keys for no longer than `limit`. `None` if the browser has no window on this display.
    pub async fn hold_keys(&self, moment: Moment, limit: Duration) -> Option<HeldKeys> {
        let (id, (begun, user)) = (self.last_hold.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        self.messages.send(Message::Hold(Hold { id, limit, begun }, moment)).ok()?;
        // Made first, so that the hold ends if this is cancelled.
        let mut keys = HeldKeys { id, messages: self.messages.clone(), user: User::default() };
        keys.user = user.await.ok()?;
        Some(keys)
    }
}

impl Drop for FocusKeeper {
    fn drop(&mut self) {
        // This ends both threads, and any grab.
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

impl HeldKeys {
    /// Undoes an activation that has just happened, or is about to.
    pub fn give_focus_back(&self, takers: Takers) {
        let _ = self.messages.send(Message::GiveBack(takers));
    }
}

impl Drop for HeldKeys {
    fn drop(&mut self) {
        let _ = self.messages.send(Message::Release(self.id));
    }
}

impl Keeper {
    fn connect(browser: u32) -> Result<Self, Box<dyn Error>> {
        let (connection, screen) = RustConnection::connect(None)?;
        let root = connection.setup().roots.get(screen).ok_or("no screen")?.root;
        let events = EventMask::SUBSTRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE;
        connection.change_window_attributes(root, &ChangeWindowAttributesAux::new().event_mask(events))?;
        connection.listen_to_presses(root)?;
        let connection = Arc::new(connection);
        Ok(Self {
            activations: Activations::new(connection.clone(), root, browser)?,
            connection,
            root,
            holds: HashMap::new(),
            next_holds: Vec::new(),
            held_at: None,
            // Nothing tells whether the user was typing before now.
            typed_at: Some(Instant::now()),
            grabbed_at: None,
        })
    }

    fn run(mut self, messages: &mpsc::Receiver<Message>) {
        loop {
            let wait = if self.grabbed_at.is_some() { TICK } else { Duration::MAX };
            // An error means that a window has just closed, or the display.
            match messages.recv_timeout(wait) {
                Ok(Message::Disconnected) | Err(mpsc::RecvTimeoutError::Disconnected) => return,
                Ok(Message::Event(Event::XinputRawKeyPress(_))) => self.typed_at = Some(Instant::now()),
                Ok(Message::Event(event)) => drop(self.activations.handle(&event)),
                Ok(Message::Hold(hold, Moment::BeforeAction)) if !is_within(USUAL_GRAB, self.grabbed_at) => {
                    self.next_holds.push(hold);
                }
                Ok(Message::Hold(hold, _)) => drop(self.begin(hold)),
                Ok(Message::Release(id)) => self.holds.retain(|other, _| *other != id),
                Ok(Message::GiveBack(takers)) => self.activations.want_back(takers),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
            }
            let _ = self.activations.advance();
            let _ = self.follow_grab();
            if self.grabbed_at.is_none() {
                for hold in std::mem::take(&mut self.next_holds) {
                    let _ = self.begin(hold);
                }
            }
        }
    }

    fn begin(&mut self, Hold { id, limit, begun }: Hold) -> Result<(), ReplyError> {
        if !begun.is_closed() && self.activations.list_windows()? {
            self.holds.insert(id, Instant::now() + limit);
            self.held_at = Some(Instant::now());
            self.follow_grab()?;
            let (is_typing, is_in_browser) = (self.grabbed_at.is_some(), self.activations.is_user_in_browser());
            let _ = begun.send(User { is_typing, is_in_browser });
        }
        Ok(())
    }

    fn follow_grab(&mut self) -> Result<(), ReplyError> {
        let now = Instant::now();
        self.holds.retain(|_, until| *until > now);
        let is_needed =
            !self.holds.is_empty() || (self.activations.is_unsettled() && is_within(SCRIPT_AT_WORK, self.held_at));
        if let Some(at) = self.grabbed_at.take_if(|at| !is_needed || at.elapsed() > LONGEST_GRAB) {
            log::focus("keys delivered", at.elapsed());
            self.connection.ungrab_keyboard(CURRENT_TIME)?.check()?;
        } else if is_needed
            && self.grabbed_at.is_none()
            && (self.activations.is_moving() || is_within(TYPING_PAUSE, self.typed_at))
        {
            let grab =
                self.connection.grab_keyboard(false, self.root, CURRENT_TIME, GrabMode::ASYNC, GrabMode::SYNC)?;
            // If another program has the keyboard, as for a menu, the keys go there wherever the focus is.
            let status = grab.reply()?.status;
            log::focus("keys queued", status);
            self.grabbed_at = (status == GrabStatus::SUCCESS).then_some(now);
        }
        Ok(())
    }
}
