//! The three ways to a browser. Each makes a [`Link`] that speaks browser-level CDP, and states its [`Capabilities`].

mod capabilities;
mod choice;
pub mod extension;
mod isolated;
mod link;
pub mod url;

use std::path::PathBuf;

pub use capabilities::{Blocking, Capabilities};
pub use choice::BrowserChoice;
pub use link::{Incoming, Link};
use parking_lot::Mutex;

use self::extension::discovery::{self, Greeting};
use self::isolated::profile::Profile;
use crate::codes;
use crate::error::Result;
use crate::policy::{Policy, Proxy};
use crate::scratch::Scratch;

/// Which browser a session drives, and how to reach it.
#[derive(Debug, Clone)]
pub struct BackendConfig {
    /// The browser to drive.
    pub choice: BrowserChoice,
    /// The private folder of local sockets, where sessions also take leases on tabs.
    pub sockets: PathBuf,
    /// The folder in which `extension install` has put its files.
    pub state: PathBuf,
    /// The browser's executable. It is detected when absent.
    pub chrome: Option<PathBuf>,
    /// More flags for the isolated browser.
    pub arguments: Vec<String>,
    /// Names and values that go with each request to a browser's URL.
    pub headers: Vec<(String, String)>,
    /// Whether the isolated browser shows a window.
    pub headed: bool,
    /// The folder of a profile for the isolated browser that outlasts the session.
    pub profile: Option<PathBuf>,
    /// Whether the isolated browser starts with a copy of a profile's logins.
    pub borrows_logins: bool,
    /// The proxy of the isolated browser and of `fetch`, in place of the environment's.
    pub proxy: Option<Proxy>,
    /// An executable that runs [`crate::sweep_tabs`] when its argument is [`crate::SWEEPER_SUBCOMMAND`], and
    /// [`crate::serve_pdf_text`] for [`crate::PDF_SUBCOMMAND`]. Without one, a killed session's tabs stay open in a
    /// browser reached by URL, and PDFs have no text.
    pub helper: Option<PathBuf>,
}

impl BackendConfig {
    pub(crate) fn proxy(&self) -> Option<Proxy> {
        self.proxy.clone().or_else(Proxy::from_environment)
    }

    pub(crate) fn capabilities(&self) -> Capabilities {
        match self.choice {
            BrowserChoice::Isolated => isolated::capabilities(self),
            BrowserChoice::Chrome(_) => extension::CAPABILITIES,
            BrowserChoice::Url(_) => url::CAPABILITIES,
        }
    }
}

pub struct Backend {
    pub config: BackendConfig,
    /// Whether the browser is kept for other sessions to borrow.
    pub lends: bool,
    /// The native host that the session last connected to. A reconnect stays with its profile.
    pub host: Mutex<Option<Greeting>>,
    profile: Option<Profile>,
}

impl Backend {
    pub fn new(config: BackendConfig) -> Result<Self> {
        let is_url = matches!(config.choice, BrowserChoice::Url(_));
        for (is_misplaced, option, owner) in [
            (
                config.profile.is_some() && !config.choice.is_isolated(),
                "--profile",
                "a profile is for the isolated browser",
            ),
            (
                !config.arguments.is_empty() && !config.choice.is_isolated(),
                "--browser-arg",
                "an argument is for the isolated browser",
            ),
            (!config.headers.is_empty() && !is_url, "--browser-header", "a header is for a browser at a URL"),
        ] {
            if is_misplaced {
                let error = codes::BAD_ARGUMENT.error(format!("{owner}, not {}", config.choice));
                return Err(error.with_hint(format!("Leave out {option}, or change --browser.")));
            }
        }
        let profile = config.profile.as_deref().map(Profile::claim).transpose()?;
        Ok(Self { config, lends: false, host: Mutex::default(), profile })
    }

    /// Launches the browser or connects to it. `subscribe` is called before the first command, so it misses no event.
    /// `notify` is told when the connection waits for a person.
    pub async fn connect(
        &self,
        policy: &Policy,
        scratch: &Scratch,
        subscribe: impl FnOnce(&Link),
        notify: impl FnOnce(&str),
    ) -> Result<Link> {
        match &self.config.choice {
            BrowserChoice::Isolated => isolated::connect(self, policy, scratch, subscribe).await,
            BrowserChoice::Chrome(profile) => extension::connect(self, profile.as_deref(), policy, subscribe).await,
            BrowserChoice::Url(address) => url::connect(&self.config, address, policy, subscribe, notify).await,
        }
    }

    /// Fails as [`Self::connect`] would if the user's browser is not running.
    pub async fn check_running(&self) -> Result<()> {
        let BrowserChoice::Chrome(profile) = &self.config.choice else { return Ok(()) };
        discovery::connect(&self.config.state, profile.as_deref(), None).await.map(drop)
    }

    /// Whether a new connection may find the tabs of a broken one.
    pub fn may_outlast(&self, link: Option<&Link>) -> bool {
        match self.config.choice {
            BrowserChoice::Isolated => false,
            BrowserChoice::Chrome(_) => self.host.lock().as_ref().is_some_and(Greeting::is_browser_alive),
            BrowserChoice::Url(_) => link.is_some_and(|link| !link.is_on_demand),
        }
    }

    /// Keeps scripts from the browser's own endpoint, even before the session has connected to it.
    pub fn hide_endpoint(&self, policy: &Policy) {
        if let BrowserChoice::Url(address) = &self.config.choice
            && let Some(endpoint) = url::endpoint::address_of(address)
        {
            policy.close_devtools(&endpoint, crate::http::is_local(&endpoint));
        }
    }

    /// Lets a browser with a lasting profile write it out.
    pub async fn save_profile(&self, link: &Link) -> Result<()> {
        let Some(profile) = &self.profile else { return Ok(()) };
        profile.close(link).await
    }

    /// Whether `name` is its id, its kind or its browser's family.
    pub fn answers_to(&self, name: &str) -> bool {
        self.config.choice.to_string() == name
            || self.config.capabilities().kind == name
            || self.host.lock().as_ref().is_some_and(|host| host.family == name)
            || (name == "chrome" && self.config.choice.is_relayed())
    }

    /// Whether this is, or could become, the session's way to that profile.
    pub fn may_reach(&self, host: &Greeting) -> bool {
        match (&self.config.choice, &*self.host.lock()) {
            (_, Some(own)) => own.profile == host.profile,
            (BrowserChoice::Chrome(wanted), None) => wanted.as_ref().is_none_or(|name| host.answers_to(name)),
            _ => false,
        }
    }
}
