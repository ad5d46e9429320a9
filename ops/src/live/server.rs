//! The session's socket, and the conversation with each view that comes to it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime};
use std::{fs, io, process};

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::Mutex;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::directory::{Directory, Line, OPEN, Summary, line_on};
use super::viewer::{Viewer, release_input};
use crate::journal::{EventKind, Journal};
use crate::outbox::Topic;
use crate::services::Services;
use crate::session::Session;
use crate::session::config::Watchable;
use crate::sockets::{accept_own, at_socket};

/// How long open views get to receive the session's last events.
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(1);

/// Accepts views until it is dropped.
pub struct LiveServer {
    socket: PathBuf,
    visits: TaskTracker,
    closing: CancellationToken,
}

struct Host {
    session: Arc<Session>,
    id: String,
    name: String,
    started: SystemTime,
    /// The live views' ports, which the tabs are blocked from.
    ports: parking_lot::Mutex<Vec<u16>>,
}

/// The write half of a view's connection, which several loops share. A slow view blocks only itself.
struct Sender(Mutex<SplitSink<Line, String>>);

impl LiveServer {
    pub fn open(session: &Arc<Session>, Watchable { name, .. }: &Watchable) -> io::Result<Self> {
        static SESSIONS: AtomicU32 = AtomicU32::new(1);
        let id = format!("{}-{}", process::id(), SESSIONS.fetch_add(1, Ordering::Relaxed));
        let Directory(folder) = Directory::new(&session.config.backend.sockets);
        let socket = folder.join(&id);
        fs::create_dir_all(&folder)?;
        // A process that was killed may have had the same pid.
        let _ = fs::remove_file(&socket);
        let listener = at_socket(&socket, UnixListener::bind)?;
        let (session, name, started) = (session.clone(), name.clone(), SystemTime::now());
        let host = Arc::new(Host { session, id, name, started, ports: Default::default() });
        let (visits, closing) = (TaskTracker::new(), CancellationToken::new());
        let hosting = host.run(listener, visits.clone(), closing.clone());
        tokio::spawn(closing.clone().run_until_cancelled_owned(hosting));
        Ok(Self { socket, visits, closing })
    }

    /// Gives open views time to receive the last events. Call after the journal has closed.
    pub async fn flush(&self) {
        // If this fails, the view's server removes the stale socket.
        let _ = fs::remove_file(&self.socket);
        self.visits.close();
        let _ = timeout(GOODBYE_TIMEOUT, self.visits.wait()).await;
    }
}

impl Drop for LiveServer {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.socket);
        self.closing.cancel();
    }
}

impl Host {
    async fn run(self: Arc<Self>, listener: UnixListener, visits: TaskTracker, closing: CancellationToken) {
        let accepting = async {
            loop {
                let visit = self.clone().receive(accept_own(&listener).await);
                visits.spawn(closing.clone().run_until_cancelled_owned(visit));
            }
        };
        tokio::join!(accepting, follow_holds(&self.session));
    }

    async fn receive(self: Arc<Self>, stream: UnixStream) -> Option<()> {
        self.keep_tabs_from_views();
        let (writer, mut reader) = line_on(stream).split();
        let sender = Sender(Mutex::new(writer));
        sender.say(json!(self.summary())).await?;
        reader.next().await?.ok().filter(|first| first == OPEN)?;

        let (viewer, last_state) = (Viewer::new(self.session.clone()), Mutex::new(Value::Null));
        let states = async {
            loop {
                let (state, change) = viewer.look().await;
                let state = json!([self.summary(), state]);
                if std::mem::replace(&mut *last_state.lock().await, state.clone()) != state {
                    sender.say(state[0].clone()).await?;
                    sender.say(state[1].clone()).await?;
                }
                change.await;
            }
        };
        let pictures = async {
            let mut showing = None;
            loop {
                let (tab, picture) = viewer.next_picture(&mut showing).await;
                let (width, height) = (picture.metadata.device_width, picture.metadata.device_height);
                let jpeg = &picture.data;
                sender
                    .say(json!({ "type": "picture", "tab": tab, "jpeg": jpeg, "width": width, "height": height }))
                    .await?;
            }
        };
        tokio::select! {
            ended = run_command(&viewer, reader) => ended,
            ended = tell_events(&self.session.services().journal, &sender) => ended,
            ended = states => ended,
            ended = pictures => ended,
        }
    }

    /// Blocks the tabs from each view's port. A view's server connects to every session before it shows its address.
    fn keep_tabs_from_views(&self) {
        let ports = self.session.policy().views().all();
        if std::mem::replace(&mut *self.ports.lock(), ports.clone()) != ports {
            // The commands are on their way already, and a page that hangs must not hold up the view.
            self.session.tabs().iter().for_each(|tab| drop(tab.follow_listeners(Topic::Route)));
        }
    }

    fn summary(&self) -> Summary {
        let (config, tabs) = (&self.session.config, &self.session.first.tabs);
        let Services { secrets, journal, controls, .. } = self.session.services();
        Summary {
            id: self.id.clone(),
            name: self.name.clone(),
            pid: process::id(),
            journal: journal.file().and_then(|file| Some(file.file_name()?.to_str()?.to_owned())),
            task: tabs.name().map(|name| secrets.redact_text(&name)),
            folder: config.files.working_folder.to_string_lossy().into_owned(),
            browser: config.backend.choice.to_string(),
            started: humantime::format_rfc3339_millis(self.started).to_string(),
            url: tabs.selected().map(|tab| secrets.redact_text(&tab.url())),
            is_asking: controls.is_asking(),
            is_held: controls.is_held(),
        }
    }
}

impl Sender {
    async fn say(&self, message: Value) -> Option<()> {
        self.0.lock().await.send(message.to_string()).await.ok()
    }
}

/// Stops the session's timeouts while a person holds it. If the last view closes during a pause, the cell is stopped,
/// since it must neither wait for ever nor go on unwatched.
async fn follow_holds(session: &Session) {
    let (controls, policy) = (&session.services().controls, session.policy());
    loop {
        controls.held().await;
        let _stopped = policy.clock().stop();
        tokio::select! {
            () = controls.released() => {}
            () = controls.deserted() => controls.abandon(),
        }
    }
}

async fn run_command(viewer: &Viewer, mut reader: SplitStream<Line>) -> Option<()> {
    let mut person = None;
    while let Some(Ok(line)) = reader.next().await {
        // A command that does not parse comes from a view of another version.
        if let Ok(command) = serde_json::from_str(&line) {
            viewer.run_command(command, &mut person).await;
        }
    }
    release_input(&mut person).await;
    None
}

/// The view reads earlier events from the journal's file, and starts over whenever a secret is redacted from it.
async fn tell_events(journal: &Journal, sender: &Sender) -> Option<()> {
    loop {
        let mut events = journal.subscribe();
        events.begun().await;
        sender.say(json!({ "type": "start-over" })).await?;
        loop {
            let event = events.next().await?;
            sender.say(json!({ "type": "event", "event": event })).await?;
            if matches!(event.kind, EventKind::Action { masked: true, .. }) && journal.file().is_some() {
                break;
            }
        }
    }
}
