//! What a session's host decides before anything starts.

use std::path::PathBuf;
use std::sync::Arc;

use url::Url;

use crate::error::Result;
use crate::journal::SharedJournal;
use crate::policy::controls::Controls;
use crate::policy::{Backend, Explanation, FileRules, Policy, PolicyConfig, SiteRules, parse_url};
use crate::{BrowserChoice, Lender, codes};

/// The name under which a host's executable is started again, to work for a session.
pub const PROGRAM: &str = "tabshell";

/// The settings of one session's privileged side.
#[derive(Debug, Clone)]
pub struct Config {
    /// The browser to drive.
    pub browser: BrowserChoice,
    /// The private folder of local sockets, where sessions also take leases on tabs.
    pub sockets: PathBuf,
    /// The folder in which `extension install` has put its files.
    pub state: PathBuf,
    /// The browser's executable. It is detected when absent.
    pub chrome: Option<PathBuf>,
    /// Whether the isolated browser shows a window.
    pub headed: bool,
    /// Where each session makes its scratch folder, which holds its temporary files and its browser profile.
    pub scratch_root: PathBuf,
    /// The folder of the journals. Without one, none is kept.
    pub journal: Option<PathBuf>,
    /// Where the journal's lines move when the session ends.
    pub shared_journal: Option<SharedJournal>,
    /// The folders that scripts may use.
    pub files: FileRules,
    /// Where the rules for sites come from.
    pub policy: PolicyConfig,
    /// The folder of a profile for the isolated browser that outlasts the session.
    pub profile: Option<PathBuf>,
    /// Whose browser to use, in a context of the session's own, in place of starting one.
    pub lender: Option<Lender>,
    /// An executable that runs [`crate::sweep_tabs`] when its argument is [`crate::SWEEPER_SUBCOMMAND`].
    /// Without one, a killed session's tabs stay open in a browser reached by URL.
    pub sweeper: Option<PathBuf>,
    /// Without it, the live view does not find the session.
    pub watchable: Option<Watchable>,
}

/// Lets the live view find a session. Sessions that have clones of one are paused and stopped together.
#[derive(Debug, Clone)]
pub struct Watchable {
    pub(crate) name: String,
    pub(crate) controls: Arc<Controls>,
}

impl Watchable {
    /// `name` is what the view lists it as.
    pub fn new(name: String) -> Self {
        Self { name, controls: Arc::default() }
    }
}

impl Config {
    pub(crate) fn is_own_and_headless(&self) -> bool {
        self.browser.is_isolated() && !self.headed
    }

    /// Whether the browser may hold the user's logins.
    pub fn holds_logins(&self) -> bool {
        self.backend().holds_logins
    }

    /// Reads every policy file. One that cannot be read, or holds a mistake, is an error.
    pub fn site_rules(&self) -> Result<SiteRules> {
        SiteRules::load(&self.policy, self.backend(), &self.sockets)
    }

    /// Each permission's answer at an address, for a session with these settings, and the rule that gives it.
    pub fn explain(&self, address: &str) -> Result<(Url, Vec<Explanation>)> {
        let url = parse_url(address)?;
        let empty = tempfile::tempdir().map_err(|cause| codes::FILE.error(format!("cannot make a folder: {cause}")))?;
        let explanations = Policy::new(self.site_rules()?, self.files.clone(), empty.path())?.explain(&url)?;
        Ok((url, explanations))
    }

    fn backend(&self) -> Backend {
        let is_isolated = self.browser.is_isolated();
        Backend { holds_logins: !is_isolated || self.profile.is_some(), takes_flags: is_isolated }
    }
}
