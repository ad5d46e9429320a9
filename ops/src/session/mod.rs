//! One session: its settings, its services and its browsers.

pub mod browsers;
pub mod config;
pub mod fetch;
pub mod har;
pub mod signals;
pub mod trace;
pub mod videos;

use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use self::config::Config;
use self::fetch::Fetches;
use self::signals::Signals;
use self::trace::Trace;
use self::videos::Videos;
use crate::browser::Browser;
use crate::desktop::Desktop;
use crate::error::Result;
use crate::journal::note::Note;
use crate::outbox::TabId;
use crate::policy::Policy;
use crate::services::Services;

pub struct Session {
    pub config: Config,
    pub fetches: Fetches,
    pub signals: Signals,
    pub desktop: Desktop,
    pub trace: Trace,
    pub videos: Videos,
    /// The browser that `--browser` names.
    pub first: Arc<Browser>,
    /// The tab that the running cell has last used, or failed in.
    pub last_tab: Mutex<Option<TabId>>,
    /// The running cell's last read, and when it was made.
    pub last_read: Mutex<Option<(TabId, SystemTime, Note)>>,
    /// Those that a person has let the session use as well.
    others: Mutex<Vec<Arc<Browser>>>,
}

impl Session {
    pub fn new(config: Config, on_event: impl Fn(String) + Send + Sync + 'static) -> Result<Self> {
        let first = Arc::new(config.new_browser(on_event)?);
        Ok(Self {
            config,
            fetches: Fetches::default(),
            signals: Signals::default(),
            desktop: Desktop::default(),
            trace: Trace::default(),
            videos: Videos::default(),
            first,
            last_tab: Mutex::default(),
            last_read: Mutex::default(),
            others: Mutex::default(),
        })
    }

    pub fn services(&self) -> &Services {
        &self.first.services
    }

    /// The first browser's, which also rules files, `fetch` and the desktop.
    pub fn policy(&self) -> &Arc<Policy> {
        &self.first.policy
    }
}
