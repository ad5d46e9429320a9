//! What a session's host decides before anything starts.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use url::Url;

use crate::backend::{Backend, BackendConfig, Blocking, BrowserChoice, Capabilities};
use crate::browser::Browser;
use crate::browser::loan::Lender;
use crate::browser::logins::Logins;
use crate::browser::storage::StorageState;
use crate::codes;
use crate::error::Result;
use crate::journal::{Header, Journal, SharedJournal};
use crate::outbox::{Outbox, TabId, Topic};
use crate::policy::controls::Controls;
use crate::policy::{BrowserFacts, Explanation, FileRules, Policy, PolicyConfig, SiteRules, parse_url};
use crate::scratch::Scratch;
use crate::secrets::Secrets;
use crate::services::Services;
use crate::tab::context::options::{ContextOptions, Size};
use crate::video::{Encoder, LARGEST_VIDEO, VideoFrame};

/// The settings of one session's privileged side.
#[derive(Debug, Clone)]
pub struct Config {
    /// The browser to drive.
    pub backend: BackendConfig,
    /// The options of the context that the session starts in, and the defaults of any that it makes.
    pub context: ContextOptions,
    /// A file of cookies and storage for the isolated browser to start with.
    pub storage_state: Option<PathBuf>,
    /// What the isolated browser starts with in place of that, from [`crate::Ops::lend_logins`].
    pub logins: Option<Logins>,
    /// Where each session makes its scratch folder, which holds its temporary files and its browser profile.
    pub scratch_root: PathBuf,
    /// The folder of the journals. Without one, none is kept.
    pub journal: Option<PathBuf>,
    /// Whether the journal also keeps a picture of each action, and pages' requests and logs.
    pub trace: bool,
    /// Where the journal's lines move when the session ends.
    pub shared_journal: Option<SharedJournal>,
    /// The folders that scripts may use.
    pub files: FileRules,
    /// Where the rules for sites come from.
    pub policy: PolicyConfig,
    /// Whose browser to use, in a context of the session's own, in place of starting one.
    pub lender: Option<Lender>,
    /// Without it, the live view does not find the session.
    pub watchable: Option<Watchable>,
}

/// Lets the live view find a session. Sessions that have clones of one are listed, paused and stopped together.
#[derive(Debug, Clone)]
pub struct Watchable {
    /// Its socket's name.
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) controls: Arc<Controls>,
}

impl Watchable {
    /// `name` is what the view lists it as.
    pub fn new(name: String) -> Self {
        static LAST: AtomicU32 = AtomicU32::new(0);
        let id = format!("{}-{}", std::process::id(), LAST.fetch_add(1, Ordering::Relaxed) + 1);
        Self { id, name, controls: Arc::default() }
    }
}

impl Config {
    /// Whether the browser may hold the user's logins.
    pub fn holds_logins(&self) -> bool {
        self.backend.capabilities().holds_logins
    }

    /// The options that give a later run this browser and its logins. A URL may hold a key, and is left to fill in.
    pub(crate) fn browser_options(&self) -> Vec<String> {
        let browser = match &self.backend.choice {
            BrowserChoice::Isolated => None,
            BrowserChoice::Url(_) => Some("URL".to_owned()),
            chrome => Some(chrome.to_string()),
        };
        let profile = self.backend.profile.as_ref().and_then(|folder| Some(folder.file_name()?.to_str()?.to_owned()));
        let state = self.storage_state.as_ref().map(|file| file.to_string_lossy().into_owned());
        let options = [("--browser", browser), ("--profile", profile), ("--storage-state", state)];
        options.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])).flatten().collect()
    }

    /// Reads every policy file. One that cannot be read, or holds a mistake, is an error.
    pub fn site_rules(&self) -> Result<SiteRules> {
        self.site_rules_for(&self.backend)
    }

    /// Each permission's answer at an address, for a session with these settings, and the rule that gives it.
    pub fn explain(&self, address: &str) -> Result<(Url, Vec<Explanation>)> {
        let url = parse_url(address)?;
        let empty = tempfile::tempdir().map_err(|cause| codes::FILE.error(format!("cannot make a folder: {cause}")))?;
        let explanations = Policy::new(self.site_rules()?, self.files.clone(), empty.path())?.explain(&url)?;
        Ok((url, explanations))
    }

    /// Keeps a browser for other sessions with these settings. `None` for a lasting profile, whose logins a new
    /// context would not have.
    pub fn new_lender(&self) -> Result<Option<Lender>> {
        self.backend.profile.is_none().then(|| self.new_browser(drop).map(Lender::new)).transpose()
    }

    /// The WebM file of a video in which each frame is shown for its time.
    pub async fn encode_video(
        &self,
        size: Size,
        frames: impl Iterator<Item = (VideoFrame, Duration)>,
    ) -> Result<Vec<u8>> {
        const FRAME: Duration = Duration::from_millis(400);
        let browser = self.new_browser(drop)?;
        let encoder = Encoder::launch(&browser).await?;
        let (mut film, mut time) = (encoder.begin(size, 1.0 / FRAME.as_secs_f64()).await?, Duration::ZERO);
        for (frame, length) in frames {
            film.draw(&frame).await?;
            // Each repeat sharpens the picture.
            for _ in 0..length.div_duration_f32(FRAME).ceil() as u32 {
                film.encode(time).await?;
                time += FRAME;
            }
            if film.is_full() {
                return Err(
                    codes::TOO_LARGE.error(format!("the video is past the limit of {} MiB", LARGEST_VIDEO >> 20))
                );
            }
        }
        film.finish(time).await
    }

    /// A session's first browser, with the services that any others will share. `on_event` is the client's.
    pub(crate) fn new_browser(&self, on_event: impl Fn(String) + Send + Sync + 'static) -> Result<Browser> {
        self.check_isolated_options()?;
        let sites = self.site_rules()?;
        let backend = Backend::new(self.backend.clone())?;
        let secrets = Arc::new(Secrets::new(&self.policy.user_folder));
        let scratch = Scratch::create(&self.scratch_root).map_err(|cause| {
            (codes::FILE.error(format!("cannot make a folder in {:?}: {cause}", self.scratch_root)))
                .with_hint("Set TABSHELL_HOME to a folder that you can write.")
                .caused_by(&cause)
        })?;
        let policy = Policy::new(sites, self.files.clone(), &scratch.temporary_folder())?;
        let outbox = Arc::new(Outbox::new(secrets.clone(), on_event));
        let to_client = outbox.clone();
        policy.clock().report_to(move |is_stopped| to_client.emit(TabId(0), Topic::Held, is_stopped));
        let services = Services {
            journal: Arc::new(Journal::new(
                self.journal.clone(),
                &Header {
                    working_folder: &self.files.working_folder,
                    name: self.watchable.as_ref().map(|it| it.name.as_str()),
                },
                self.trace,
                self.shared_journal.clone(),
                secrets.clone(),
            )),
            controls: self.watchable.as_ref().map(|it| it.controls.clone()).unwrap_or_default(),
            is_watchable: self.watchable.is_some(),
            is_recordable: self.journal.is_some() && self.policy.skills.is_empty(),
            scratch: Arc::new(scratch),
            secrets,
            outbox,
        };
        let options = self.context.or(&ContextOptions::default())?;
        let mut browser = Browser::new(0, backend, options, self.lender.clone(), policy, services);
        browser.check_credentials(&browser.own_context.credentials.lock())?;
        browser.starting_state = self.storage_state.as_deref().map(StorageState::read).transpose()?;
        if let Some(logins) = &self.logins {
            (browser.starting_state, browser.logins) = (Some(logins.as_starting_state()?), Some(logins.clone()));
        }
        Ok(browser)
    }

    /// These would change a browser that others use, or cannot be had there.
    fn check_isolated_options(&self) -> Result<()> {
        let options = [
            ("a storage state", self.storage_state.is_some()),
            ("a proxy", self.backend.proxy.is_some()),
            ("ignoring HTTPS errors", self.context.ignore_https_errors == Some(true)),
        ];
        let misplaced = options.iter().find(|(_, is_given)| *is_given && !self.backend.choice.is_isolated());
        let Some((option, _)) = misplaced else { return Ok(()) };
        let error =
            codes::BAD_ARGUMENT.error(format!("{option} is for the isolated browser, not {}", self.backend.choice));
        Err(error.with_hint("Leave out that option, or --browser."))
    }

    pub(super) fn site_rules_for(&self, backend: &BackendConfig) -> Result<SiteRules> {
        let Capabilities { holds_logins, blocking, .. } = backend.capabilities();
        let browser = BrowserFacts { holds_logins, takes_flags: blocking == Blocking::Flags };
        SiteRules::load(&self.policy, browser, &backend.sockets)
    }
}
