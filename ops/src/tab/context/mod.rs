//! A browser context: tabs that share cookies, storage and settings.

pub mod credentials;
pub mod devices;
mod emulation;
pub mod options;
pub mod traces;

use parking_lot::Mutex;
use url::Url;

use self::credentials::HttpCredentials;
use self::options::ContextOptions;
use self::traces::Traces;
use super::settings::Setting;
use crate::cdp::browser::BrowserContextId;
use crate::outbox::ContextId;
use crate::policy::Proxy;

/// A page can make frames of ever new origins.
const MOST_ORIGINS: usize = 10_000;

#[derive(Default)]
pub struct BrowserContext {
    pub id: ContextId,
    /// The browser's id for one that a script has made. `None` for the one that the session starts in.
    pub created_as: Option<BrowserContextId>,
    pub options: ContextOptions,
    /// What its pages go through, as far as we know.
    pub proxy: Option<Proxy>,
    /// Whether a script chose the proxy, which can then read and change what pages send.
    pub has_scripts_proxy: bool,
    /// For each origin, a certificate and its key as PEM.
    pub certificates: Vec<(Url, String)>,
    pub credentials: Mutex<Vec<HttpCredentials>>,
    /// What every tab starts with.
    pub settings: Mutex<Vec<Setting>>,
    /// Where it may have storage, the oldest first.
    pub origins: Mutex<Vec<Url>>,
    /// Kept only of a context that another session may have next.
    pub traces: Mutex<Option<Traces>>,
}

impl BrowserContext {
    pub fn new(id: ContextId, options: ContextOptions, proxy: Option<Proxy>) -> Self {
        let credentials = options.http_credentials.clone().unwrap_or_default().into();
        Self { id, options, proxy, credentials, ..Self::default() }
    }

    /// Whether a new tab must be set up before its first request or script.
    pub fn is_needed_at_once(&self) -> bool {
        self.options != ContextOptions::default()
            || self.answers_challenges()
            || self.settings.lock().iter().any(Setting::is_needed_at_once)
    }

    pub fn trace(&self, note: impl FnOnce(&mut Traces)) {
        if let Some(traces) = &mut *self.traces.lock() {
            note(traces);
        }
    }

    pub fn note_origin(&self, address: &str) {
        let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let Some(origin) = url.and_then(|url| url.origin().ascii_serialization().parse().ok()) else { return };
        let mut origins = self.origins.lock();
        if origins.len() < MOST_ORIGINS && !origins.contains(&origin) {
            origins.push(origin);
        }
    }
}
