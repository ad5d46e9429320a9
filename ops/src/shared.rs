//! What all the requests to one of a session's browsers share, that browser above all.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::future::{join, join_all, try_join, try_join_all};
use parking_lot::Mutex;

use crate::browser::Browser;
use crate::browser::choice::BrowserChoice;
use crate::browser::clipboard::ClipboardEntry;
use crate::browser::downloads::Downloads;
use crate::browser::profile::Profile;
use crate::browser::tabs::Tabs;
use crate::cdp::relay::Relay;
use crate::chrome::discovery::Greeting;
use crate::codes;
use crate::config::Config;
use crate::desktop::Desktop;
use crate::error::{Error, Result};
use crate::fetch::Fetches;
use crate::journal::Journal;
use crate::notice::NoticeKind;
use crate::outbox::{Outbox, TabId, Topic};
use crate::policy::controls::Controls;
use crate::policy::{Pass, Policy};
use crate::scratch::Scratch;
use crate::secrets::Secrets;
use crate::tab::settings::Setting;
use crate::tab::visits::Visits;

/// How long the end of a session waits for a browser that others use to take its tabs back.
const FAREWELL: Duration = Duration::from_secs(2);
/// A page that is busy for longer gets the command before anything that is sent later.
const INTERCEPTION_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Shared {
    pub config: Config,
    /// Among the session's browsers.
    pub place: usize,
    /// Whether the browser is kept for other sessions to borrow.
    pub lends: bool,
    pub policy: Arc<Policy>,
    pub secrets: Arc<Secrets>,
    pub journal: Arc<Journal>,
    pub outbox: Arc<Outbox>,
    pub controls: Arc<Controls>,
    pub tabs: Tabs,
    pub downloads: Arc<Downloads>,
    pub visits: Arc<Visits>,
    pub fetches: Fetches,
    pub desktop: Desktop,
    /// What every tab starts with.
    pub settings: Mutex<Vec<Setting>>,
    /// Used when the browser's own clipboard may be the system's.
    pub clipboard: Mutex<Vec<ClipboardEntry>>,
    /// The native host that the session has had, whose profile it stays with.
    pub host: Mutex<Option<Greeting>>,
    has_pointed_to_users_browser: AtomicBool,
    intercepting: tokio::sync::OnceCell<()>,
    launching: tokio::sync::Mutex<()>,
    browser: Mutex<Option<Arc<Browser>>>,
    pub profile: Option<Profile>,
    /// Last, so that the browser has gone before its folder does.
    pub scratch: Arc<Scratch>,
}

impl Shared {
    pub fn new(config: Config, on_event: impl Fn(String) + Send + Sync + 'static) -> Result<Self> {
        let sites = config.site_rules()?;
        if config.profile.is_some() && !config.browser.is_isolated() {
            let error =
                codes::BAD_ARGUMENT.error(format!("a profile is for the isolated browser, not {}", config.browser));
            return Err(error.with_hint("Leave out --profile or --browser."));
        }
        let secrets = Arc::new(Secrets::new(&config.policy.user_folder));
        let scratch = Scratch::create(&config.scratch_root).map_err(|cause| {
            (codes::FILE.error(format!("cannot make a folder in {:?}: {cause}", config.scratch_root)))
                .with_hint("Set TABSHELL_HOME to a folder that you can write.")
                .caused_by(&cause)
        })?;
        let policy = Policy::new(sites, config.files.clone(), &scratch.temporary_folder())?;
        let outbox = Arc::new(Outbox::new(secrets.clone(), on_event));
        let to_client = outbox.clone();
        policy.clock().report_to(move |is_stopped| to_client.emit(TabId(0), Topic::Held, is_stopped));
        let journal = Journal::new(&config, secrets.clone());
        Self::with(config, policy, secrets, Arc::new(journal), outbox, Arc::new(scratch))
    }

    /// For another browser of the same session's.
    pub fn beside(&self, browser: BrowserChoice, place: usize) -> Result<Self> {
        let config = Config { browser, profile: None, lender: None, ..self.config.clone() };
        let policy = self.policy.beside(config.site_rules()?);
        let Self { secrets, journal, outbox, scratch, .. } = self;
        let other = Self::with(config, policy, secrets.clone(), journal.clone(), outbox.clone(), scratch.clone())?;
        Ok(Self { place, tabs: self.tabs.beside(), downloads: self.downloads.clone(), ..other })
    }

    fn with(
        config: Config,
        policy: Policy,
        secrets: Arc<Secrets>,
        journal: Arc<Journal>,
        outbox: Arc<Outbox>,
        scratch: Arc<Scratch>,
    ) -> Result<Self> {
        Ok(Self {
            place: 0,
            lends: false,
            policy: Arc::new(policy),
            profile: config.profile.as_deref().map(Profile::claim).transpose()?,
            controls: config.watchable.as_ref().map(|it| it.controls.clone()).unwrap_or_default(),
            outbox,
            journal,
            secrets,
            tabs: Tabs::default(),
            downloads: Arc::default(),
            visits: Arc::default(),
            fetches: Fetches::default(),
            desktop: Desktop::default(),
            settings: Mutex::default(),
            clipboard: Mutex::default(),
            has_pointed_to_users_browser: AtomicBool::new(false),
            host: Mutex::default(),
            intercepting: Default::default(),
            launching: Default::default(),
            browser: Mutex::default(),
            config,
            scratch,
        })
    }

    /// Like [`Policy::seek_approval`], and journals a yes.
    pub async fn seek_approval(&self, refused: Error) -> Result<Pass> {
        let wanted = refused.question.as_ref().map(|question| question.approval.to_string());
        let pass = self.policy.seek_approval(refused).await?;
        self.journal.decision("approved", &format!("the user let the script {}", wanted.unwrap_or_default()));
        Ok(pass)
    }

    /// Even if its connection has closed.
    pub fn last_browser(&self) -> Option<Arc<Browser>> {
        self.browser.lock().clone()
    }

    /// The browser, for work on tabs that it already has.
    pub fn browser(&self) -> Result<Arc<Browser>> {
        let running = self.last_browser().filter(|browser| !browser.session.is_closed());
        running.ok_or_else(crate::cdp::browser_died)
    }

    /// The browser, launched or connected to if need be.
    pub async fn start_browser(self: &Arc<Self>) -> Result<Arc<Browser>> {
        let _launching = self.launching.lock().await;
        if let Ok(running) = self.browser() {
            return Ok(running);
        }
        let started = Arc::new(Browser::start(self).await?);
        if let Some(profile) = &self.profile {
            profile.reopen(&started).await?;
        }
        if self.browser.lock().replace(started.clone()).is_some() {
            let text = if self.config.browser.is_isolated() {
                "The browser had exited, so a new one was started. The old one's tabs and cookies are gone."
            } else {
                "The connection to the browser had broken, and was made again."
            };
            self.outbox.notify(NoticeKind::Restart, "browser", text.to_owned());
        }
        self.prepare_for_popups().await?;
        Ok(started)
    }

    /// Whether tabs must refuse requests for denied sites themselves, with neither flags nor an extension to do it.
    pub fn guards_tabs(&self) -> bool {
        self.policy.needs_interception() && !self.config.browser.is_relayed()
    }

    /// In a browser that others use, pop-ups wait for us only while there is something that every tab must have.
    pub fn holds_popups(&self) -> bool {
        let is_heard = |topic| self.outbox.is_heard_everywhere(topic);
        !self.config.browser.is_isolated()
            && (self.guards_tabs()
                || self.policy.holds_files()
                || self.settings.lock().iter().any(Setting::is_needed_at_once)
                || [Topic::Route, Topic::Dialog, Topic::NextDialog].into_iter().any(is_heard))
    }

    /// Once the script has read guarded files, its tabs' requests are judged before it can hand a page anything.
    pub async fn follow_file_guard(&self) {
        let intercept = || async {
            let tabs = self.tabs.held();
            let intercepted = join_all(tabs.iter().map(|tab| tab.follow_listeners(Topic::Route)));
            let _ = tokio::time::timeout(INTERCEPTION_TIMEOUT, join(intercepted, self.prepare_for_popups())).await;
        };
        if self.policy.holds_files() {
            self.intercepting.get_or_init(intercept).await;
        }
    }

    pub async fn prepare_for_popups(&self) -> Result<()> {
        let Ok(browser) = self.browser() else { return Ok(()) };
        let holds = self.holds_popups();
        let openers = if holds { self.tabs.held() } else { Vec::new() };
        let openers = try_join_all(openers.iter().filter(|tab| !tab.is_detached()).map(|tab| tab.await_popups()));
        try_join(browser.hold_popups(self, holds), openers).await.map(drop)
    }

    /// Does nothing for a browser that has no native host.
    pub fn tell_host(&self, news: Relay) {
        if let Some(browser) = self.browser().ok().filter(|_| self.config.browser.is_relayed()) {
            browser.session.post(news);
        }
    }

    pub async fn end_browser(&self) {
        if let (Some(profile), Ok(browser)) = (&self.profile, self.browser())
            && let Err(error) = profile.close(&browser).await
        {
            let text = format!("The profile's newest logins may be lost: {}", error.message);
            self.outbox.notify(NoticeKind::Browser, "profile", text);
        }
        if !self.config.browser.is_isolated() {
            let farewell = async {
                // A tab that is being opened is known after one round trip, and held after two.
                for browser in [self.browser(), self.browser()].into_iter().flatten() {
                    browser.pages().await?;
                }
                self.tabs.finalize(self, &[]).await
            };
            let _ = tokio::time::timeout(FAREWELL, farewell).await;
        }
        let browser = self.browser.lock().take();
        if let Some(browser) = browser {
            browser.give_back(self).await;
            browser.end();
        }
    }

    /// Whoever lists tabs may be looking for their own.
    pub fn point_to_users_browser(&self) {
        if self.config.browser.is_isolated() && !self.has_pointed_to_users_browser.swap(true, Ordering::Relaxed) {
            let text = "These are the tabs of an isolated browser, which has none of the user's tabs or logins. \
                        Those need tabshell to be started with --browser chrome.";
            self.outbox.notify(NoticeKind::Browser, "isolated", text.to_owned());
        }
    }
}
