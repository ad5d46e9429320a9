//! What all the requests of one session share, the browser above all.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::browser::Browser;
use crate::browser::downloads::Downloads;
use crate::browser::tabs::Tabs;
use crate::codes;
use crate::config::Config;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::outbox::Outbox;
use crate::policy::{Files, Policy};
use crate::scratch::Scratch;
use crate::tab::settings::Setting;

pub struct Shared {
    pub config: Config,
    pub policy: Policy,
    pub outbox: Arc<Outbox>,
    pub tabs: Tabs,
    pub downloads: Downloads,
    /// What every tab starts with.
    pub settings: Mutex<Vec<Setting>>,
    has_pointed_to_users_browser: AtomicBool,
    launching: tokio::sync::Mutex<()>,
    browser: Mutex<Option<Arc<Browser>>>,
    /// Last, so that the browser has gone before its folder does.
    pub scratch: Scratch,
}

impl Shared {
    pub fn new(config: Config, outbox: Outbox) -> Result<Self> {
        let scratch = Scratch::create(&config.scratch_root).map_err(|cause| {
            (codes::FILE.error(format!("cannot make a folder in {:?}: {cause}", config.scratch_root)))
                .with_hint("Set TABSHELL_HOME to a folder that you can write.")
        })?;
        Ok(Self {
            policy: Policy::new(Files::new(&config.files, &scratch.temporary_folder())?),
            outbox: Arc::new(outbox),
            tabs: Tabs::default(),
            downloads: Downloads::default(),
            settings: Mutex::default(),
            has_pointed_to_users_browser: AtomicBool::new(false),
            launching: Default::default(),
            browser: Mutex::default(),
            config,
            scratch,
        })
    }

    /// The browser, for work on tabs that it already has.
    pub fn browser(&self) -> Result<Arc<Browser>> {
        let running = self.browser.lock().clone().filter(|browser| !browser.session.is_closed());
        running.ok_or_else(|| codes::BROWSER_DIED.error("the browser has exited"))
    }

    /// The browser, launched if none is running.
    pub async fn start_browser(self: &Arc<Self>) -> Result<Arc<Browser>> {
        let _launching = self.launching.lock().await;
        if let Ok(running) = self.browser() {
            return Ok(running);
        }
        let launched = Arc::new(Browser::launch(self).await?);
        if self.browser.lock().replace(launched.clone()).is_some() {
            let text = "The browser had exited, so a new one was started. The old one's tabs and cookies are gone.";
            self.outbox.notify(NoticeKind::Restart, "browser", text.to_owned());
        }
        Ok(launched)
    }

    pub fn end_browser(&self) {
        if let Some(browser) = self.browser.lock().take() {
            browser.end();
        }
    }

    /// Whoever lists tabs may be looking for their own.
    pub fn point_to_users_browser(&self) {
        if !self.has_pointed_to_users_browser.swap(true, Ordering::Relaxed) {
            let text = "These are the tabs of an isolated browser, which has none of the user's tabs or logins. \
                        Those need tabshell to be started with --browser chrome.";
            self.outbox.notify(NoticeKind::Browser, "isolated", text.to_owned());
        }
    }
}
