//! The X server: whose each window is, input that only its owner can get, and pictures of it.

mod capture;
mod input;
mod keymap;
mod user;
mod windows;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Duration;
use std::{env, thread};

pub use capture::Picture;
pub use input::{Aim, Sent, Stroke};
pub use keymap::{Keysym, is_command, keysym_of_character, keysyms_of_chord};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
pub use windows::{Area, Window};
use x11rb::connection::Connection;
use x11rb::errors::{ConnectionError, ReplyError, ReplyOrIdError};
use x11rb::protocol::Event;
use x11rb::protocol::res::ConnectionExt as _;
use x11rb::protocol::xkb::ConnectionExt as _;
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ConfigureWindowAux, ConnectionExt as _, CreateWindowAux, EventMask, WindowClass,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;

use super::codes;
use super::worker::Worker;
use crate::error::{Error, Result};
use crate::watched::Watched;
use crate::x11::Windows as _;

const ECHOES_KEPT: usize = 64;
/// Grabs, and what happens inside a window, are told by no event.
const LOOK_AGAIN: Duration = Duration::from_millis(50);
/// A window manager is free to ignore a request.
const MANAGER_TIMEOUT: Duration = Duration::from_millis(250);

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        WM_PROTOCOLS,
        _GTK_FRAME_EXTENTS,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST_STACKING,
        _NET_CLOSE_WINDOW,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_NAME,
        _NET_WM_PING,
        _NET_WM_STATE,
        _NET_WM_STATE_MODAL,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_NOTIFICATION,
        _NET_WM_WINDOW_TYPE_SPLASH,
        _NET_WM_WINDOW_TYPE_TOOLTIP,
    }
}

/// A connection, with one thread that makes its calls in turn and one that hears its events.
pub struct Display {
    server: Arc<Server>,
    worker: Worker,
    pings: AtomicU32,
}

/// Its calls block.
pub struct Server {
    connection: RustConnection,
    root: u32,
    /// Ours, and never shown.
    unseen: u32,
    atoms: Atoms,
    held: Mutex<input::Held>,
    received: Watched<Received>,
    presses: Mutex<user::Presses>,
}

#[derive(Default)]
struct Received {
    changes: u64,
    /// How often the window manager has moved our own window.
    moves: u64,
    /// The numbers of the pings that were last answered.
    echoes: VecDeque<u32>,
}

/// An [`Error`] that the X library's errors turn into.
pub struct Fault(Error);
pub type Answer<T> = Result<T, Fault>;

/// While this lasts the server serves no other client, so what has been checked stays true.
struct Frozen<'a>(&'a Server);

/// Lets go of the keys and buttons that are down when it is dropped, so also for an action that is cancelled.
pub struct Holding<'a>(&'a Display);

impl Display {
    pub async fn connect() -> Result<Self> {
        let is_wayland = env::var_os("WAYLAND_DISPLAY").is_some_and(|name| !name.is_empty());
        if is_wayland || !cfg!(target_os = "linux") {
            return Err(
                codes::NO_DISPLAY.error("only on Linux with X11 can tabshell tell which application gets input")
            );
        }
        let worker = Worker::new()?;
        let server = Arc::new(worker.run(|_| Server::connect().map_err(|Fault(error)| error)).await?);
        let (display, listener) = (Self { server: server.clone(), worker, pings: AtomicU32::new(1) }, server);
        thread::Builder::new().name("desktop".into()).spawn(move || listener.listen()).map_err(no_display)?;
        Ok(display)
    }

    pub async fn run<T: Send + 'static>(&self, job: impl FnOnce(&Server) -> Answer<T> + Send + 'static) -> Result<T> {
        let server = self.server.clone();
        self.worker.run(move |_| job(&server).map_err(|Fault(error)| error)).await
    }

    /// Sends the strokes if they would reach what is aimed at. An error means that none was sent.
    pub async fn send(&self, aim: Aim, strokes: Vec<Stroke>) -> Result<()> {
        self.send_unless_withdrawn(aim, strokes, Arc::default()).await.map(drop)
    }

    /// Whoever sets `is_settled` first decides: this, just before it sends, or the caller, so that it does not.
    pub async fn send_unless_withdrawn(
        &self,
        aim: Aim,
        strokes: Vec<Stroke>,
        is_settled: Arc<AtomicBool>,
    ) -> Result<Sent> {
        let (server, aimed_at) = (self.server.clone(), aim.clone());
        let job = move |abandoned: &CancellationToken| {
            let is_withdrawn = || abandoned.is_cancelled() || is_settled.swap(true, Ordering::SeqCst);
            server.send(&aimed_at, &strokes, is_withdrawn).map_err(|Fault(error)| error)
        };
        match self.worker.run(job).await {
            Err(refusal) if refusal.is(codes::COVERED) => self.check_focus_kept(&aim).await.and(Err(refusal)),
            sent => sent,
        }
    }

    /// Whether a key has been lent a meaning that the layout lacks.
    pub fn has_borrowed_key(&self) -> bool {
        !self.server.held.lock().borrowed.is_empty()
    }

    pub fn holding(&self) -> Holding<'_> {
        Holding(self)
    }

    /// Resolves when something may have changed on the screen.
    pub async fn change(&self) {
        let seen = self.server.received.lock().changes;
        let _ = tokio::time::timeout(LOOK_AGAIN, self.server.received.wait_until(|received| received.changes != seen))
            .await;
    }

    /// Resolves once the window's owner has dealt with all the input before now, or the window has gone. For an
    /// application that answers no pings, it resolves at once with `false`.
    pub async fn ping(&self, window: u32) -> Result<bool> {
        let number = self.pings.fetch_add(1, Ordering::Relaxed);
        if !self.run(move |server| server.ping(window, number)).await? {
            return Ok(false);
        }
        let gone = async {
            self.change().await;
            while self.run(move |server| Ok(server.managed()?.contains(&window))).await? {
                self.change().await;
            }
            Ok(true)
        };
        tokio::select! {
            () = self.server.received.wait_until(|received| received.echoes.contains(&number)) => Ok(true),
            gone = gone => gone,
        }
    }

    /// Resolves once the window manager has dealt with all that it was asked before now, such as to show a window.
    /// `false` if it has not said so in time.
    pub async fn ping_manager(&self) -> Result<bool> {
        let moves = self.server.received.lock().moves;
        // A request to move a window goes through the manager, even for one that does not show.
        let place = ConfigureWindowAux::new().x(1 + (moves % 2) as i32);
        self.run(move |server| Ok(server.connection.configure_window(server.unseen, &place)?.check()?)).await?;
        let moved = self.server.received.wait_until(|received| received.moves != moves);
        Ok(tokio::time::timeout(MANAGER_TIMEOUT, moved).await.is_ok())
    }

    /// For what must happen though nobody waits for it.
    fn post(&self, job: impl FnOnce(&Server) -> Answer<()> + Send + 'static) {
        let server = self.server.clone();
        self.worker.post(move || drop(job(&server)));
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.post(|server| Ok(server.connection.destroy_window(server.unseen)?.check()?));
    }
}

impl Drop for Holding<'_> {
    fn drop(&mut self) {
        self.0.post(Server::let_go);
    }
}

impl Server {
    fn connect() -> Answer<Self> {
        let (connection, screen) = RustConnection::connect(None).map_err(no_display)?;
        let root = connection.setup().roots.get(screen).ok_or_else(|| no_display("it has no screen"))?.root;
        connection.res_query_version(1, 2)?.reply()?;
        connection.xtest_get_version(2, 2)?.reply()?;
        connection.listen_to_presses(root)?;
        connection.xkb_use_extension(1, 0)?.reply()?;
        let events = EventMask::STRUCTURE_NOTIFY | EventMask::SUBSTRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE;
        connection.change_window_attributes(root, &ChangeWindowAttributesAux::new().event_mask(events))?;
        let unseen = connection.generate_id()?;
        connection.create_window(
            0,
            unseen,
            root,
            0,
            0,
            1,
            1,
            0,
            WindowClass::INPUT_ONLY,
            0,
            &CreateWindowAux::new(),
        )?;
        let atoms = Atoms::new(&connection)?.reply()?;
        let (held, received, presses) = Default::default();
        let server = Self { connection, root, unseen, atoms, held, received, presses };
        if server.numbers(root, atoms._NET_SUPPORTING_WM_CHECK)?.is_empty() {
            return Err(no_display("it has no window manager").into());
        }
        Ok(server)
    }

    fn listen(&self) {
        while let Ok(event) = self.connection.wait_for_event() {
            match event {
                Event::DestroyNotify(event) if event.window == self.unseen => return,
                Event::ClientMessage(message) if message.data.as_data32()[0] == self.atoms._NET_WM_PING => {
                    self.received.update(|received| {
                        received.echoes.truncate(ECHOES_KEPT);
                        received.echoes.push_front(message.data.as_data32()[1]);
                    });
                }
                Event::ConfigureNotify(event) if event.window == self.unseen => {
                    self.received.update(|received| received.moves += 1);
                }
                Event::XinputRawKeyPress(_) => self.presses.lock().key_seen(),
                Event::XinputRawButtonPress(press) => self.presses.lock().button_seen(press.detail),
                Event::MapNotify(_) | Event::UnmapNotify(_) | Event::ConfigureNotify(_) | Event::PropertyNotify(_) => {
                    self.received.update(|received| received.changes += 1);
                }
                _ => {}
            }
        }
    }

    fn freeze(&self) -> Answer<Frozen<'_>> {
        let grabbing = self.connection.grab_server()?;
        let frozen = Frozen(self);
        grabbing.check()?;
        Ok(frozen)
    }
}

impl Drop for Frozen<'_> {
    fn drop(&mut self) {
        // A connection that has broken holds nothing.
        let _ = self.0.connection.ungrab_server().map(|ungrabbing| ungrabbing.check());
    }
}

fn no_display(cause: impl std::fmt::Display) -> Error {
    codes::NO_DISPLAY.error(format!("the system gives no access to an X display: {cause}"))
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<ConnectionError> for Fault {
    fn from(cause: ConnectionError) -> Self {
        Self(no_display(cause))
    }
}

impl From<ReplyOrIdError> for Fault {
    fn from(cause: ReplyOrIdError) -> Self {
        Self(no_display(cause))
    }
}

impl From<ReplyError> for Fault {
    fn from(cause: ReplyError) -> Self {
        match cause {
            ReplyError::ConnectionError(cause) => cause.into(),
            ReplyError::X11Error(cause) => {
                Self(codes::NO_WINDOW.error(format!("a window has closed or changed ({:?})", cause.error_kind)))
            }
        }
    }
}
