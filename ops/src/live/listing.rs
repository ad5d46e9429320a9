//! One entry in the live view's list: its socket, and the sessions that share it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};
use std::{fmt, fs, io};

use futures_util::future::BoxFuture;
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde_json::json;
use tokio::net::{UnixListener, UnixStream};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::batch::Batch;
use super::directory::{Directory, Opening, line_on};
use super::member::Member;
use super::{ViewPorts, overview, visit};
use crate::journal::SharedJournal;
use crate::outbox::Topic;
use crate::policy::controls::Controls;
use crate::policy::{Approver, Consent, Question};
use crate::session::config::{Config, Watchable};
use crate::sockets::{accept_own, at_socket};
use crate::watched::Watched;

/// How long open views get to receive the last news.
pub const GOODBYE_TIMEOUT: Duration = Duration::from_secs(1);

/// Keeps a [`Watchable`] in the live view's list, until its last clone is dropped. Each of its sessions holds one.
#[derive(Clone)]
pub struct Listing(Arc<Socket>);

struct Socket {
    file: PathBuf,
    group: Arc<Group>,
}

/// What the views of a listing are told about.
pub struct Group {
    pub watchable: Watchable,
    pub views: ViewPorts,
    pub folder: String,
    pub browser: String,
    pub started: SystemTime,
    pub shared_journal: Option<SharedJournal>,
    pub state: Watched<GroupState>,
    pub closing: CancellationToken,
    overviews: TaskTracker,
    /// The live views' ports, which the tabs are blocked from.
    ports: Mutex<Vec<u16>>,
}

#[derive(Default)]
pub struct GroupState {
    /// The oldest first.
    pub members: Vec<Arc<Member>>,
    pub last_member: u32,
    pub batch: Option<Batch>,
    pub is_over: bool,
}

/// Asks in the live view beside another approver.
pub struct Both<'own> {
    pub group: Arc<Group>,
    pub member: Option<u32>,
    pub own: Option<Arc<dyn Approver + 'own>>,
}

struct Borrowed<'a>(&'a dyn Approver);

impl Listing {
    /// `None` unless the session is watchable. A sandbox that allows no sockets costs it only its live view.
    pub fn open(config: &Config) -> Option<Self> {
        static OPEN: Mutex<BTreeMap<String, Weak<Socket>>> = Mutex::new(BTreeMap::new());
        let (watchable, mut open) = (config.watchable.as_ref()?, OPEN.lock());
        open.retain(|_, socket| socket.strong_count() > 0);
        if let Some(socket) = open.get(&watchable.id).and_then(Weak::upgrade) {
            return Some(Self(socket));
        }
        let socket = Arc::new(Socket::bind(config, watchable).ok()?);
        open.insert(watchable.id.clone(), Arc::downgrade(&socket));
        Some(Self(socket))
    }

    /// For a question that comes before any session: it asks every open view, and `own` too.
    pub fn beside<'a>(&self, own: Option<&'a dyn Approver>) -> impl Approver + use<'a> {
        Both { group: self.group().clone(), member: None, own: own.map(|own| Arc::new(Borrowed(own)) as _) }
    }

    pub(super) fn group(&self) -> &Arc<Group> {
        &self.0.group
    }

    /// Gives open views time to receive the last summary.
    pub(super) async fn close(&self) {
        // A view would otherwise find it again, and take it for a new one.
        let _ = fs::remove_file(&self.0.file);
        let group = self.group();
        group.state.update(|state| state.is_over = true);
        group.overviews.close();
        let _ = timeout(GOODBYE_TIMEOUT, group.overviews.wait()).await;
    }
}

impl fmt::Debug for Listing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.file.fmt(formatter)
    }
}

impl Socket {
    fn bind(config: &Config, watchable: &Watchable) -> io::Result<Self> {
        let Directory(folder) = Directory::new(&config.backend.sockets);
        let file = folder.join(&watchable.id);
        fs::create_dir_all(&folder)?;
        // A process that was killed may have had the same pid.
        let _ = fs::remove_file(&file);
        let listener = at_socket(&file, UnixListener::bind)?;
        let group = Arc::new(Group {
            watchable: watchable.clone(),
            views: ViewPorts::new(&config.backend.sockets),
            folder: config.files.working_folder.to_string_lossy().into_owned(),
            browser: config.backend.choice.to_string(),
            started: SystemTime::now(),
            shared_journal: config.shared_journal.clone(),
            state: Watched::default(),
            closing: CancellationToken::new(),
            overviews: TaskTracker::new(),
            ports: Mutex::default(),
        });
        tokio::spawn(group.closing.clone().run_until_cancelled_owned(group.clone().accept(listener)));
        Ok(Self { file, group })
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        // If this fails, a view's server removes the stale socket.
        let _ = fs::remove_file(&self.file);
        self.group.closing.cancel();
    }
}

impl Group {
    pub fn controls(&self) -> &Controls {
        &self.watchable.controls
    }

    pub fn members(&self) -> Vec<Arc<Member>> {
        self.state.lock().members.clone()
    }

    async fn accept(self: Arc<Self>, listener: UnixListener) {
        loop {
            let conversation = self.clone().receive(accept_own(&listener).await);
            tokio::spawn(self.closing.clone().run_until_cancelled_owned(conversation));
        }
    }

    async fn receive(self: Arc<Self>, stream: UnixStream) -> Option<()> {
        self.keep_tabs_from_views();
        let mut line = line_on(stream);
        line.send(json!(self.summary().await).to_string()).await.ok()?;
        match serde_json::from_str(&line.next().await?.ok()?).ok()? {
            Opening::Overview => self.overviews.track_future(overview::converse(&self, line)).await,
            Opening::Visit { member, view } => {
                let member = self.members().into_iter().find(|it| it.id == member)?;
                let visit = member.visits.track_future(visit::converse(member.clone(), view, line));
                member.leaving.run_until_cancelled(visit).await?
            }
        }
    }

    /// Blocks the tabs from each view's port. A view's server connects to every session before it shows its address.
    fn keep_tabs_from_views(&self) {
        let ports = self.views.all();
        if std::mem::replace(&mut *self.ports.lock(), ports.clone()) != ports {
            for tab in self.members().iter().flat_map(|member| member.session.tabs()) {
                // The commands are on their way already, and a page that hangs must not hold up the view.
                drop(tab.follow_listeners(Topic::Route));
            }
        }
    }
}

impl Approver for Both<'_> {
    fn ask<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Option<Consent>> {
        let (Self { group, member, own }, stop) = (self, self.group.controls().next_stop());
        let asking = group.controls().ask(question, *member, own.as_deref(), &group.views);
        match member {
            Some(_) => Box::pin(asking),
            // No cell is there for a stop to end.
            None => Box::pin(async move { stop.run_until_cancelled(asking).await.unwrap_or(Some(Consent::No)) }),
        }
    }
}

impl Approver for Borrowed<'_> {
    fn ask<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Option<Consent>> {
        self.0.ask(question)
    }
}
