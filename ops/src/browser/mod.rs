//! One of a session's browsers: its tabs, downloads, cookies and clipboard. It outlasts its connections.

mod attribution;
mod claim;
pub mod clipboard;
mod closed;
mod connection;
pub mod contexts;
pub mod cookies;
mod display;
pub mod downloads;
mod events;
mod foreground;
pub mod hand_off;
pub mod history;
mod interruptions;
mod lease;
pub mod loan;
pub mod logins;
pub mod own_page;
mod permissions;
mod reconnect;
mod requests;
mod set_cookie;
mod shared_workers;
mod shelter;
pub mod storage;
pub mod tabs;
mod user;
mod warm;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use connection::Connection;
use futures_util::future::{join, join_all, try_join, try_join_all};
use parking_lot::Mutex;

use self::clipboard::ClipboardEntry;
use self::contexts::Contexts;
use self::downloads::Downloads;
use self::events::Listener;
use self::loan::Lender;
use self::shared_workers::SharedWorkers;
pub use self::shelter::{Intrusion, Sheltered};
use self::storage::StorageState;
use self::tabs::Tabs;
use crate::backend::extension::relay::Relay;
use crate::backend::{Backend, Blocking, Capabilities};
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::outbox::{ContextId, Topic};
use crate::policy::Policy;
use crate::services::Services;
use crate::tab::context::BrowserContext;
use crate::tab::context::options::ContextOptions;
use crate::tab::visits::Visits;

/// How long the end of a session waits for a browser that others use to take its tabs back.
const FINALIZE_TIMEOUT: Duration = Duration::from_secs(2);
const LOGINS_TIMEOUT: Duration = Duration::from_secs(5);
/// How long to wait for tabs to apply new interception. A busy page still applies it before any later command.
const INTERCEPTION_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Browser {
    /// Each browser has its own, since the defaults depend on whether it holds logins.
    pub policy: Arc<Policy>,
    pub tabs: Tabs,
    pub downloads: Arc<Downloads>,
    pub visits: Arc<Visits>,
    /// The one that the session starts in.
    pub own_context: Arc<BrowserContext>,
    contexts: Mutex<Contexts>,
    /// What the host has asked that the session's own context start with.
    pub starting_state: Option<StorageState>,
    /// Those of a profile that it starts with, and gives back as it closes.
    pub logins: Option<logins::Logins>,
    /// Used when the browser's own clipboard may be the system's.
    pub clipboard: Mutex<Vec<ClipboardEntry>>,
    has_pointed_to_users_browser: AtomicBool,
    shared_workers: SharedWorkers,
    foreground: Arc<foreground::Foreground>,
    /// The policy's `(holds_files, fences_files)` as last applied to the tabs.
    file_guard: tokio::sync::Mutex<(bool, bool)>,
    connecting: tokio::sync::Mutex<()>,
    connection: Mutex<Option<Arc<Connection>>>,
    lender: Option<Lender>,
    // These two are dropped last, so that the process has gone before its profile and its folder are given up.
    pub backend: Backend,
    pub services: Services,
}

impl Browser {
    /// Starts nothing.
    pub fn new(
        index: usize,
        backend: Backend,
        options: ContextOptions,
        lender: Option<Lender>,
        policy: Policy,
        services: Services,
    ) -> Self {
        let proxy = backend.config.proxy().filter(|_| backend.config.capabilities().is_exclusive);
        Self {
            policy: Arc::new(policy),
            tabs: Tabs::default(),
            downloads: Arc::default(),
            visits: Arc::default(),
            own_context: Arc::new(BrowserContext::new(ContextId { browser: index, number: 0 }, options, proxy)),
            contexts: Mutex::default(),
            starting_state: None,
            logins: None,
            clipboard: Mutex::default(),
            has_pointed_to_users_browser: AtomicBool::new(false),
            shared_workers: SharedWorkers::default(),
            foreground: Arc::default(),
            file_guard: Default::default(),
            connecting: Default::default(),
            connection: Mutex::default(),
            lender,
            backend,
            services,
        }
    }

    /// Another browser of the same session's.
    pub fn beside(&self, index: usize, backend: Backend, policy: Policy) -> Self {
        let other = Self::new(index, backend, ContextOptions::default(), None, policy, self.services.clone());
        Self { tabs: self.tabs.beside(), downloads: self.downloads.clone(), ..other }
    }

    /// Among the session's browsers.
    pub fn index(&self) -> usize {
        self.own_context.id.browser
    }

    pub fn capabilities(&self) -> Capabilities {
        self.backend.config.capabilities()
    }

    /// The latest connection, even if it has closed.
    fn last_connection(&self) -> Option<Arc<Connection>> {
        self.connection.lock().clone()
    }

    /// The open connection, for work on tabs that the browser already has.
    pub fn connection(&self) -> Result<Arc<Connection>> {
        let open = self.last_connection().filter(|connection| !connection.session.is_closed());
        open.ok_or_else(crate::cdp::browser_died)
    }

    /// As [`Self::start`], but a hosted browser that has ended is not replaced, since each one may be billed.
    pub async fn connect(self: &Arc<Self>) -> Result<Arc<Connection>> {
        if self.last_connection().is_some_and(|last| last.link.is_on_demand) {
            return self.connection();
        }
        self.start().await
    }

    /// The open connection, or else a new one, for which the browser is launched if need be.
    pub async fn start(self: &Arc<Self>) -> Result<Arc<Connection>> {
        let _connecting = self.connecting.lock().await;
        if let Ok(open) = self.connection() {
            return Ok(open);
        }
        let opened = Arc::new(self.open_connection().await?);
        if !self.backend.lends {
            self.prepare_own_context(&opened).await?;
        }
        if self.connection.lock().replace(opened.clone()).is_some() {
            let text = if self.capabilities().is_exclusive || opened.link.is_on_demand {
                "The browser had exited, so a new one was started. The old one's tabs and cookies are gone."
            } else {
                "The connection to the browser had broken, and was made again."
            };
            self.services.outbox.notify(NoticeKind::Restart, "browser", text.to_owned());
        }
        if let Some(name) = self.tabs.name() {
            self.tell_host(Relay::Name(name));
        }
        self.prepare_for_popups().await?;
        Ok(opened)
    }

    async fn open_connection(self: &Arc<Self>) -> Result<Connection> {
        if let Some(lender) = self.lender.as_ref().filter(|_| self.capabilities().has_contexts) {
            return lender.lend(self).await;
        }
        let subscribe = |link: &_| Listener::start(self, link);
        let notify = |text: &str| self.services.outbox.notify(NoticeKind::Browser, "consent", text.to_owned());
        Ok(Connection::new(self.backend.connect(&self.policy, &self.services.scratch, subscribe, notify).await?))
    }

    /// Whether tabs must refuse requests for denied sites themselves, with neither flags nor an extension to do it.
    pub fn guards_tabs(&self) -> bool {
        self.policy.needs_interception() && self.capabilities().blocking == Blocking::Interception
    }

    /// In a browser that others use, pop-ups wait for us only while there is something that every tab must have.
    pub fn holds_popups(&self) -> bool {
        let has_needs = |context: &Arc<BrowserContext>| {
            let has_subscriber = |topic| self.services.outbox.has_context_subscriber(context.id, topic);
            context.is_needed_at_once()
                || [Topic::Route, Topic::Dialog, Topic::NextDialog].into_iter().any(has_subscriber)
        };
        !self.capabilities().auto_attaches
            && (self.guards_tabs() || self.policy.holds_files() || self.contexts().iter().any(has_needs))
    }

    /// Whether we ourselves block requests, and must therefore outlast the pages that make them.
    fn fences_requests(&self) -> bool {
        self.guards_tabs() || (!self.capabilities().has_native_host && self.policy.fences_files())
    }

    /// Once the script has read guarded files, its tabs' requests are judged before it can hand a page anything.
    pub async fn follow_file_guard(&self) -> Result<()> {
        let mut known = self.file_guard.lock().await;
        let now = (self.policy.holds_files(), self.policy.fences_files());
        if *known == now {
            return Ok(());
        }
        // A page picks up browser-level interception only when its own `Fetch` settings next change.
        if let Ok(connection) = self.connection() {
            connection.update_interception(self).await?;
            if self.capabilities().is_exclusive && known.1 != now.1 {
                self.shared_workers.stop_all(&connection.session);
            }
        }
        let tabs = self.tabs.held();
        let followed = join_all(tabs.iter().map(|tab| join(tab.follow_fence(), tab.follow_listeners(Topic::Route))));
        let _ = tokio::time::timeout(INTERCEPTION_TIMEOUT, join(followed, self.prepare_for_popups())).await;
        *known = now;
        Ok(())
    }

    pub async fn prepare_for_popups(&self) -> Result<()> {
        let Ok(connection) = self.connection() else { return Ok(()) };
        let openers = if self.holds_popups() { self.tabs.held() } else { Vec::new() };
        let openers = try_join_all(openers.iter().filter(|tab| !tab.is_detached()).map(|tab| tab.await_popups()));
        try_join(connection.update_interception(self), openers).await.map(drop)
    }

    /// Does nothing for a browser that has no native host.
    pub fn tell_host(&self, news: Relay) {
        if let Some(connection) = self.connection().ok().filter(|_| self.capabilities().has_native_host) {
            connection.session.post(news);
        }
    }

    pub async fn close(self: &Arc<Self>) {
        if let Some(logins) = self.logins.as_ref().filter(|_| self.connection().is_ok())
            && !matches!(tokio::time::timeout(LOGINS_TIMEOUT, self.return_logins(logins)).await, Ok(Ok(())))
        {
            let text = "The profile did not get the skill's changes to its cookies and storage.".to_owned();
            self.services.outbox.notify(NoticeKind::Browser, "profile", text);
        }
        if !self.capabilities().is_exclusive || self.fences_requests() {
            let finalize = async {
                // A tab that is being opened is known after one round trip, and held after two.
                for connection in [self.connection(), self.connection()].into_iter().flatten() {
                    connection.pages().await?;
                }
                self.tabs.finalize(self, &[]).await
            };
            let _ = tokio::time::timeout(FINALIZE_TIMEOUT, finalize).await;
        }
        if self.fences_requests() && self.connection().is_ok() {
            let _ = tokio::time::timeout(FINALIZE_TIMEOUT, self.tabs.closed.wait_for_last_requests()).await;
        }
        if let Ok(connection) = self.connection()
            && let Err(error) = self.backend.save_profile(&connection.link).await
        {
            let text = format!("The profile's newest logins may be lost: {}", error.message);
            self.services.outbox.notify(NoticeKind::Browser, "profile", text);
        }
        let connection = self.connection.lock().take();
        if let Some(connection) = connection {
            connection.give_back(self).await;
            connection.end();
        }
    }

    /// Says once that an isolated browser has none of the user's tabs, which the script may be looking for.
    pub fn point_to_users_browser(&self) {
        if self.capabilities().is_exclusive && !self.has_pointed_to_users_browser.swap(true, Ordering::Relaxed) {
            let text = "These are the tabs of an isolated browser, which has none of the user's tabs or logins. \
                        Those need tabshell to be started with --browser chrome.";
            self.services.outbox.notify(NoticeKind::Browser, "isolated", text.to_owned());
        }
    }
}
