//! What a session's host decides before anything starts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tabshell_ops::live::{BatchView, Listing};
use tabshell_ops::{
    Approver, BackendConfig, BrowserChoice, Config, ContextOptions, Error, FileGuard, FileRules, FolderLimit, Logins,
    Pattern, Permission, PolicyConfig, Proxy, Result, SharedJournal, SiteFlag, SkillRights, Watchable,
};

use super::host::{Additions, Caller, HostError};
use super::{KernelHost, Lender, Session};
use crate::codes;
use crate::folders::Folders;
use crate::kernel::process;
use crate::skill::SkillApproval;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// The settings of a session, from [`Session::builder`]. An error in any of them is reported by [`Self::build`].
///
/// The administrator's, the user's and the project's policy files bind a session whatever is set here.
#[derive(Debug, Clone)]
#[must_use]
pub struct SessionBuilder {
    folders: Option<Folders>,
    working_folder: Option<PathBuf>,
    browser: BrowserChoice,
    chrome: Option<PathBuf>,
    browser_args: Vec<String>,
    browser_headers: Vec<(String, String)>,
    headed: bool,
    profile: Option<PathBuf>,
    context: ContextOptions,
    /// Those of the innermost skill's manifest.
    pub(crate) skills_context: ContextOptions,
    storage_state: Option<PathBuf>,
    proxy: Option<Proxy>,
    flags: Vec<SiteFlag>,
    policies: Vec<String>,
    projects: Vec<PathBuf>,
    readable: Vec<PathBuf>,
    writable: Vec<PathBuf>,
    pub(super) importable: Vec<PathBuf>,
    pub(super) env: BTreeMap<String, String>,
    overwrites_files: bool,
    file_guard: Option<Arc<FileGuard>>,
    keeps_journal: bool,
    traces: bool,
    shared_journal: Option<SharedJournal>,
    watchable: Option<Watchable>,
    /// Keeps the session in the live view from before it is built.
    listing: Option<Listing>,
    first_error: Option<Error>,
    pub(crate) lender: Option<Lender>,
    /// Set if the profile is in use by the session that has called a skill: what that has lent, if anything.
    pub(crate) borrowed_logins: Option<Option<Logins>>,
    /// The skills that the session runs within. Each restricts it further.
    pub(crate) skills: Vec<(SkillRights, FolderLimit)>,
    /// Checked at each build, since every row of a batch reads the skill's files afresh.
    pub(crate) approved_skill: Option<SkillApproval>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) kernel: KernelHost,
    pub(crate) approver: Option<Arc<dyn Approver>>,
    pub(crate) additions: Additions,
}

impl SessionBuilder {
    pub(super) fn new() -> Self {
        Self {
            folders: None,
            working_folder: None,
            browser: BrowserChoice::default(),
            chrome: env::var_os("TABSHELL_CHROME").filter(|path| !path.is_empty()).map(PathBuf::from),
            browser_args: Vec::new(),
            browser_headers: Vec::new(),
            headed: false,
            profile: None,
            context: ContextOptions::default(),
            skills_context: ContextOptions::default(),
            storage_state: None,
            proxy: None,
            flags: Vec::new(),
            policies: Vec::new(),
            projects: Vec::new(),
            readable: Vec::new(),
            writable: Vec::new(),
            importable: Vec::new(),
            env: BTreeMap::new(),
            overwrites_files: false,
            file_guard: None,
            keeps_journal: true,
            traces: false,
            shared_journal: None,
            watchable: None,
            listing: None,
            first_error: None,
            lender: None,
            borrowed_logins: None,
            skills: Vec::new(),
            approved_skill: None,
            timeout: Some(DEFAULT_TIMEOUT),
            kernel: KernelHost::default(),
            approver: None,
            additions: Additions::default(),
        }
    }

    /// Where tabshell keeps its own files. The default is [`Folders::from_environment`], as for the command.
    pub fn folders(self, folders: Folders) -> Self {
        Self { folders: Some(folders), ..self }
    }

    /// Where a script's relative paths start. Scripts may read and write it, unless it is the home folder or above.
    /// The default is the process's own.
    pub fn working_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { working_folder: Some(folder.into()), ..self }
    }

    /// The browser to drive. The default is an isolated one, which starts and ends with the session.
    pub fn browser(self, browser: BrowserChoice) -> Self {
        Self { browser, ..self }
    }

    /// The isolated browser's executable. The default is `TABSHELL_CHROME`, or else the one that is installed.
    pub fn chrome(self, executable: impl Into<PathBuf>) -> Self {
        Self { chrome: Some(executable.into()), ..self }
    }

    /// Gives the isolated browser one more flag, such as `--lang=de`. One that would undo the rules fails its launch.
    pub fn browser_arg(mut self, flag: impl Into<String>) -> Self {
        self.browser_args.push(flag.into());
        self
    }

    /// Sends a header, such as a provider's key, to the host of a browser at a URL. No page gets it.
    pub fn browser_header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.browser_headers.push((name.into(), value.into()));
        self
    }

    /// Whether the isolated browser shows a window. By default it does not.
    pub fn headed(self, headed: bool) -> Self {
        Self { headed, ..self }
    }

    /// Keeps the isolated browser's logins in a folder. Each site then needs approval.
    pub fn profile(self, folder: impl Into<PathBuf>) -> Self {
        Self { profile: Some(folder.into()), ..self }
    }

    /// The device, locale and so on of the session's tabs. They are also the defaults of `browser.newContext()`, and
    /// come before those of a skill's manifest.
    pub fn context(self, context: ContextOptions) -> Self {
        Self { context, ..self }
    }

    /// Starts the isolated browser with the cookies and storage in a file that `storageState()` has written.
    pub fn storage_state(self, file: impl Into<PathBuf>) -> Self {
        Self { storage_state: Some(file.into()), ..self }
    }

    /// The proxy of the isolated browser and of `fetch`. The default is the environment's.
    pub fn proxy(self, proxy: Proxy) -> Self {
        Self { proxy: Some(proxy), ..self }
    }

    /// Approves the sites of a pattern such as `https://**.example.com`, as `--allow-site` does.
    pub fn allow_site(self, pattern: &str) -> Self {
        self.rule_for(pattern, |sites| SiteFlag::Allow(Permission::Access, sites))
    }

    /// Lets no request reach the sites of a pattern. `*` denies all that are not allowed by name.
    pub fn deny_site(self, pattern: &str) -> Self {
        self.rule_for(pattern, SiteFlag::Deny)
    }

    /// Turns desktop control on and approves an application, as `--allow-app` does. It needs the `desktop` feature.
    pub fn allow_app(self, id: impl Into<String>) -> Self {
        self.rule(SiteFlag::AllowApp(id.into()))
    }

    /// Adds any rule that the command line could give, such as an approval of downloads.
    pub fn rule(mut self, rule: SiteFlag) -> Self {
        self.flags.push(rule);
        self
    }

    /// Adds a layer of policy, as the text of a requirements file. It can only narrow: no rule of the user's lifts it,
    /// and its `ask` goes to the approver.
    pub fn policy(mut self, toml: impl Into<String>) -> Self {
        self.policies.push(toml.into());
        self
    }

    /// Has the `tabshell.toml` files in and above a folder bind the session, as those of its working folder do.
    pub fn project_rules(mut self, folder: impl Into<PathBuf>) -> Self {
        self.projects.push(folder.into());
        self
    }

    /// Who is asked when a rule says `ask`, unless the cell names another. With nobody to ask, that is a refusal.
    pub fn approver(self, approver: impl Approver + 'static) -> Self {
        Self { approver: Some(Arc::new(approver)), ..self }
    }

    /// Lets scripts read a folder.
    pub fn allow_read(mut self, folder: impl Into<PathBuf>) -> Self {
        self.readable.push(folder.into());
        self
    }

    /// Lets scripts import the JavaScript and TypeScript modules of a folder, and read none of its other files.
    pub fn allow_import(mut self, folder: impl Into<PathBuf>) -> Self {
        self.importable.push(folder.into());
        self
    }

    /// Lets scripts read and write a folder, and replace its files.
    pub fn allow_write(mut self, folder: impl Into<PathBuf>) -> Self {
        self.writable.push(folder.into());
        self
    }

    /// Puts a variable into `process.env`, which holds no others.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Whether scripts may replace files of the working folder that they did not make. By default they may not.
    pub fn overwrite_files(self, overwrites_files: bool) -> Self {
        Self { overwrites_files, ..self }
    }

    /// Guards files as `tabshell mcp` does, for scripts that a model writes. It then takes approval to read credentials,
    /// or to both read files and use outside sites, and only data is created outside the folders of
    /// [`Self::allow_write`]. Sessions from clones of this builder count as one. By default files are not guarded.
    pub fn guard_files(self, guards_files: bool) -> Self {
        Self { file_guard: guards_files.then(Arc::default), ..self }
    }

    /// Whether the session writes a journal, as it does by default. [`Session::subscribe`] works either way.
    pub fn journal(self, keeps_journal: bool) -> Self {
        Self { keeps_journal, ..self }
    }

    /// Whether the journal also keeps the page before and after each action, and pages' requests and logs, as with
    /// `--trace`. By default it does not.
    pub fn trace(self, traces: bool) -> Self {
        Self { traces, ..self }
    }

    /// Whether [`Self::trace`] is on.
    pub fn is_traced(&self) -> bool {
        self.traces
    }

    /// Sessions from clones of this builder write one journal together, so that many short ones do not crowd out all others.
    pub fn share_journal(mut self) -> Self {
        self.shared_journal.get_or_insert_default();
        self
    }

    /// Lets `tabshell watch` and any `LiveView` of the user's find the session under this name, and
    /// show it, pause it and answer its questions. Sessions from clones of this builder are listed as one, and are paused
    /// and stopped together.
    pub fn watchable(self, name: impl Into<String>) -> Self {
        Self { watchable: Some(Watchable::new(name.into())), listing: None, ..self }
    }

    /// The time limit of each cell that has none of its own. The default is 30 seconds, and `None` lifts it.
    pub fn timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { timeout: timeout.into(), ..self }
    }

    /// Where scripts run. The default is a confined process.
    pub fn kernel(self, kernel: KernelHost) -> Self {
        Self { kernel, ..self }
    }

    /// Gives scripts a global async function.
    ///
    /// Its input is the call's one argument, a tuple of several, or `()` for none. An error or a panic rejects the
    /// call's promise. The function runs as a task of its own, which is dropped if its cell is stopped.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let session = tabshell::Session::builder()
    /// #   .journal(false)
    ///     .function("repeat", |(text, times): (String, usize)| async move { Ok(text.repeat(times)) })
    ///     .build()?;
    /// assert_eq!(session.eval::<String>("await repeat('ab', 2)").await?.value, "abab");
    /// # Ok(()) }
    /// ```
    pub fn function<Input, Output, Answer>(
        self,
        name: &str,
        function: impl Fn(Input) -> Answer + Send + Sync + 'static,
    ) -> Self
    where
        Input: DeserializeOwned,
        Output: Serialize,
        Answer: Future<Output = Result<Output, HostError>> + Send + 'static,
    {
        self.function_with_caller(name, move |_, input| function(input))
    }

    /// As [`Self::function`], for a function that needs to know which cell called it.
    pub fn function_with_caller<Input, Output, Answer>(
        mut self,
        name: &str,
        function: impl Fn(Caller, Input) -> Answer + Send + Sync + 'static,
    ) -> Self
    where
        Input: DeserializeOwned,
        Output: Serialize,
        Answer: Future<Output = Result<Output, HostError>> + Send + 'static,
    {
        let added = self.additions.add_function(name, function);
        self.keep_first_error(added)
    }

    /// Gives scripts an ES module to import by name. A name that ends in `.ts` or `.json` says that it is one of those.
    ///
    /// It is evaluated once, when first imported, and has a cell's rights and no more: it never gets the bridge.
    pub fn module(mut self, name: &str, source: impl Into<String>) -> Self {
        let added = self.additions.add_module(name, source.into());
        self.keep_first_error(added)
    }

    /// Reads the policy and makes the session. Its kernel and its browser each start when a cell first needs them.
    ///
    /// # Errors
    ///
    /// When a setting or a policy file is wrong, when tabshell's folders cannot be used, and outside a Tokio runtime.
    pub fn build(self) -> Result<Session> {
        self.approved_skill.iter().try_for_each(SkillApproval::check_unchanged)?;
        Session::start(self.settled()?)
    }

    /// Makes every path absolute, since the process's working folder and environment may change later.
    pub(crate) fn settled(mut self) -> Result<Self> {
        self.first_error.take().map_or(Ok(()), Err)?;
        if self.traces && !self.keeps_journal {
            return Err(codes::BAD_SETTING.error("a trace is kept in the journal, which is turned off"));
        }
        let working_folder = self.working_folder.get_or_insert_with(|| ".".into());
        for folder in [working_folder]
            .into_iter()
            .chain(&mut self.readable)
            .chain(&mut self.writable)
            .chain(&mut self.importable)
            .chain(&mut self.projects)
        {
            let real = folder.canonicalize().and_then(|real| real.join(".").metadata().map(|_| real));
            *folder = real.map_err(|cause| unusable(folder, &cause))?;
        }
        let mut folders = self.own_folders()?;
        let Folders { config, state, sockets, scratch } = &mut folders;
        for folder in
            [config, state, sockets, scratch].into_iter().chain(&mut self.profile).chain(&mut self.storage_state)
        {
            *folder = crate::folders::absolute(folder)?;
        }
        Ok(self.folders(folders))
    }

    pub(crate) fn own_folders(&self) -> Result<Folders> {
        self.folders.clone().map_or_else(Folders::from_environment, Ok)
    }

    /// The settings of the privileged side.
    pub(crate) fn config(&self) -> Result<Config> {
        let own = self.clone().settled()?;
        let (folders, working_folder) = (own.own_folders()?, own.working_folder.unwrap_or_default());
        let (skills, limits) = own.skills.into_iter().unzip();
        let mut defaults = PolicyConfig::new(&folders.config, &working_folder);
        own.projects.iter().for_each(|folder| defaults.add_project(folder));
        let journal = own.keeps_journal.then(|| folders.journal());
        let Folders { config, state, sockets, scratch } = folders;
        let private = [&config, &state, &sockets, &scratch].into_iter().chain(&own.profile).cloned().collect();
        let (readable, writable, overwrite) = (own.readable, own.writable, own.overwrites_files);
        Ok(Config {
            backend: BackendConfig {
                choice: own.browser,
                sockets,
                state,
                chrome: own.chrome,
                arguments: own.browser_args,
                headers: own.browser_headers,
                headed: own.headed,
                borrows_logins: own.profile.is_some() && own.borrowed_logins.is_some(),
                profile: own.profile.filter(|_| own.borrowed_logins.is_none()),
                proxy: own.proxy,
                helper: process::executable().ok().filter(|_| own.kernel == KernelHost::Process),
            },
            context: own.context.or(&own.skills_context)?,
            storage_state: own.storage_state,
            logins: own.borrowed_logins.flatten(),
            scratch_root: scratch,
            journal,
            trace: own.traces,
            shared_journal: own.shared_journal,
            files: FileRules { working_folder, readable, writable, private, overwrite, limits, guard: own.file_guard },
            policy: PolicyConfig { flags: own.flags, hosts_rules: own.policies, skills, ..defaults },
            lender: own.lender.map(|lender| lender.browser),
            watchable: own.watchable,
        })
    }

    /// As [`Self::config`], and creates the folders that a browser needs.
    pub(crate) fn prepared_config(&self) -> Result<Config> {
        let mut config = self.config()?;
        Folders::make_private(&config.scratch_root)?;
        if !config.backend.choice.is_isolated() {
            Folders::make_private(&config.backend.sockets)?;
        }
        config.watchable.take_if(|_| Folders::make_private(&config.backend.sockets).is_err());
        Ok(config)
    }

    /// Puts a watchable session into the live view's list, where it stays while this builder or a clone of it lasts.
    pub(crate) fn listing(&mut self) -> Option<Listing> {
        if self.listing.is_none() && self.watchable.is_some() {
            self.listing = Listing::open(&self.prepared_config().ok()?);
        }
        self.listing.clone()
    }

    /// Shows the sessions from clones of this builder in the live view as the rows of one batch, of which `waiting` are
    /// to run now. `None` unless they are [watchable](Self::watchable). Call it within a Tokio runtime.
    pub fn show_batch(&mut self, title: String, total: usize, waiting: usize) -> Option<BatchView> {
        Some(BatchView::new(self.listing()?, title, total, waiting))
    }

    fn rule_for(self, pattern: &str, rule: impl FnOnce(Pattern) -> SiteFlag) -> Self {
        match pattern.parse() {
            Ok(sites) => self.rule(rule(sites)),
            Err(reason) => {
                self.keep_first_error(Err(codes::BAD_SETTING.error(format!("{pattern:?} is no pattern: {reason}"))))
            }
        }
    }

    fn keep_first_error(self, outcome: Result<()>) -> Self {
        Self { first_error: self.first_error.or(outcome.err()), ..self }
    }
}

fn unusable(folder: &Path, cause: &io::Error) -> Error {
    codes::BAD_SETTING.error(format!("cannot use the folder {folder:?}: {cause}"))
}
