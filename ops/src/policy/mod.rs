//! What a script may do. Every request is put to [`Policy::check`], once for itself and again for each document
//! that it touches.

pub mod addresses;
mod approvals;
#[cfg_attr(not(feature = "desktop"), expect(dead_code, reason = "the rules are read, and no application is judged"))]
mod apps;
pub mod controls;
mod files;
mod guard;
mod in_page;
mod layer;
mod proxy;
mod refusals;
mod required;
mod rules;
mod schema;
mod settings;
mod sites;
mod skill;
#[cfg(test)]
mod tests;
mod wire;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use approvals::{Approver, Pass};
pub use files::{FileCall, FileRules, Files, FolderLimit};
use futures_util::future::BoxFuture;
pub use guard::FileGuard;
#[cfg(feature = "desktop")]
pub use layer::id_of_program;
pub use layer::{Source, app_id};
use parking_lot::Mutex;
pub use proxy::Proxy;
pub use refusals::{refusal, without_browser_words};
pub use required::Requirements;
pub use settings::{BrowserFacts, PolicyConfig, SiteFlag};
pub use sites::{Explanation, SiteRules};
pub use skill::SkillRights;
use url::Url;
pub use wire::Fence;

use self::refusals::{NOTHING_LIFTS_IT, browser_switched_off};
use crate::clock::Clock;
use crate::codes;
use crate::error::{Error, Result};
pub use crate::rights::pattern::Pattern;
pub use crate::rights::permission::{Answer, Permission};
pub use crate::rights::question::{Approval, Consent, Question};
use crate::rights::view_address::ViewPorts;
use crate::text::quote_url;

/// The rights of one session.
#[derive(Debug)]
pub struct Policy {
    files: Arc<Files>,
    sites: SiteRules,
    /// Where a secret has been typed.
    sealed: Arc<Mutex<Vec<(Pattern, Typer)>>>,
    /// Where a browser that the session is attached to takes commands.
    devtools: Arc<Mutex<Vec<Pattern>>>,
    revision: Arc<AtomicU64>,
}

/// Who has typed a secret. A person who did so in the live view can also lift its seal there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Typer {
    Script,
    Person,
}

impl Policy {
    pub fn new(sites: SiteRules, mut file_rules: FileRules, temporary_folder: &Path) -> Result<Self> {
        // By their real paths, so that a file which a policy file links to is safe too.
        file_rules.private.extend(sites.files().iter().map(|(path, _)| path.clone()));
        let files = Files::new(&file_rules, temporary_folder)?;
        if let Some(guard) = &files.guard
            && sites.rules.decide(Permission::Credentials, None).answer == Answer::Allow
        {
            guard.approve(&Approval::of_site(Permission::Credentials, Pattern::EVERY_SITE));
        }
        Ok(Self {
            files: Arc::new(files),
            sites,
            sealed: Arc::default(),
            devtools: Arc::default(),
            revision: Arc::default(),
        })
    }

    /// The same session's rights in another browser, which has other defaults.
    pub fn beside(&self, sites: SiteRules) -> Self {
        Self {
            files: self.files.clone(),
            sites: SiteRules { approvals: self.sites.approvals.clone(), ..sites },
            sealed: self.sealed.clone(),
            devtools: self.devtools.clone(),
            revision: self.revision.clone(),
        }
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    pub fn clock(&self) -> &Arc<Clock> {
        &self.sites.approvals.clock
    }

    /// Whether the administrator lets this browser be used at all.
    pub fn check_switched_on(&self) -> Result<()> {
        let Some(source) = self.sites.switched_off() else { return Ok(()) };
        Err(browser_switched_off(source))
    }

    /// Whether `permission` may be used on `url` or, without one, on the whole browser. This never waits: where a
    /// person must be asked, the error holds the question, for [`Self::seek_approval`].
    pub fn check(&self, permission: Permission, url: Option<&Url>) -> Result<()> {
        let url = match (permission, url) {
            (Permission::Tabs | Permission::Files | Permission::Desktop, _) => return Ok(()),
            (_, None) => return self.check_site(permission, None),
            (_, Some(url)) => url,
        };
        if self.views().is_view(url) {
            return Err(live_view_refusal(url));
        }
        let site = Pattern::origin_of(url);
        if site.is_none() && !has_no_site(url) {
            self.check_file_page(url)?;
        }
        self.check_site(permission, site.as_ref())
    }

    pub fn check_site(&self, permission: Permission, site: Option<&Pattern>) -> Result<()> {
        if let Some(site) = site.filter(|site| self.devtools.lock().iter().any(|port| port.contains(site))) {
            let error = refusal(codes::DENIED, format_args!("{site} is the browser's DevTools port (built-in rule)"));
            return Err(error.with_hint(NOTHING_LIFTS_IT));
        }
        self.sites.check(permission, site)?;
        let is_sealed = |(sealed, _): &&(Pattern, Typer)| match permission {
            Permission::Evaluate => site.is_some_and(|site| sealed.overlaps(site)),
            // From any page, raw CDP reaches every other.
            other => other == Permission::Cdp,
        };
        let Some((sealed, typer)) = self.sealed.lock().iter().find(is_sealed).cloned() else { return Ok(()) };
        let error =
            refusal(codes::SEALED, format_args!("{permission} is refused since a secret was typed on {sealed}"));
        Err(match typer {
            Typer::Script => error,
            Typer::Person => error.with_hint("Use locators and snapshots. The user can allow it in `tabshell watch`."),
        })
    }

    /// Like [`Self::check`], for a site that the script is about to send something to.
    pub fn admit(&self, permission: Permission, url: &Url) -> Result<()> {
        self.check(permission, Some(url))?;
        self.use_site(url)
    }

    /// Notes that the script uses a site, unless the files that it has read forbid that.
    pub fn use_site(&self, url: &Url) -> Result<()> {
        self.guard_against(url).map_or(Ok(()), |(guard, site)| guard.use_site(site))
    }

    /// Like [`Self::use_site`], but notes nothing.
    pub fn check_use_of(&self, url: &Url) -> Result<()> {
        self.guard_against(url).map_or(Ok(()), |(guard, site)| guard.check_site(&site))
    }

    /// Whether the script has read files, and may therefore use outside sites only once a person agrees.
    pub fn holds_files(&self) -> bool {
        self.files.guard.as_ref().is_some_and(|guard| guard.is_closed())
    }

    /// Notes that the script is about to run code in a page, unless the files that it has read forbid that.
    pub fn run_code(&self) -> Result<()> {
        self.files.guard.as_ref().map_or(Ok(()), |guard| guard.run_code())
    }

    /// Like [`Self::use_site`], for a WebSocket that a page has opened.
    pub fn open_socket(&self, url: &Url) -> Result<()> {
        self.guard_against(url).map_or(Ok(()), |(guard, site)| guard.open_socket(site))
    }

    /// Whether files may come to be kept from any site.
    pub fn guards_files(&self) -> bool {
        self.files.guard.is_some() && self.sites.rules.decide(Permission::SendFiles, None).answer != Answer::Allow
    }

    /// Whether the script both holds files and may have code in a page.
    pub fn fences_files(&self) -> bool {
        self.files.guard.as_ref().is_some_and(|guard| guard.is_closed() && guard.has_run_code()) && self.guards_files()
    }

    /// The fence for WebSockets, unless the browser's flags are enough.
    pub fn socket_fence(&self) -> Option<Fence> {
        (self.fences_files() || self.needs_interception()).then(|| self.fence())
    }

    fn guard_against(&self, url: &Url) -> Option<(&FileGuard, Pattern)> {
        let (guard, site) = (self.files.guard.as_deref()?, Pattern::origin_of(url)?);
        (!site.is_loopback() && !self.sites.rules.may_have_files(&site)).then_some((guard, site))
    }

    /// Each permission's answer at `url`, and the rule that gives it.
    pub fn explain(&self, url: &Url) -> Result<Vec<Explanation>> {
        self.sites.explain(url, self.check_file_page(url).is_ok())
    }

    pub fn views(&self) -> &ViewPorts {
        &self.sites.views
    }

    pub fn is_live_view(&self, address: &str) -> bool {
        Url::parse(address).is_ok_and(|url| self.views().is_view(&url))
    }

    /// Cookies and site permissions exist only for web origins.
    pub fn check_cookies_at(&self, url: &Url) -> Result<()> {
        self.check_site(Permission::Cookies, Pattern::origin_of(url).as_ref())
    }

    fn check_file_page(&self, url: &Url) -> Result<()> {
        let denied = |code, reason| Err(refusal(code, format_args!("{} {reason}", quote_url(url.as_str()))));
        match url.to_file_path() {
            _ if url.scheme() != "file" => {
                denied(codes::SCHEME_DENIED, "is not a web page (built-in rule for schemes)".into())
            }
            _ if self.sites.rules.backend.holds_logins => {
                denied(codes::NO_FILE_PAGES, format!("is denied by {}", sites::NO_FILES))
            }
            Ok(path) => self.files.readable_by_page(&path).map(drop),
            Err(()) => denied(codes::SCHEME_DENIED, "names a file on another host (built-in rule for schemes)".into()),
        }
    }

    /// The refusal of a request that a page makes by itself. A site that only needs approval may load; a file may not.
    pub fn denial_of(&self, address: &str) -> Option<Error> {
        let refusal = parse_url(address).and_then(|url| self.check(Permission::Access, Some(&url))).err();
        refusal.filter(|refusal| refusal.question.as_ref().is_none_or(|question| question.approval.file.is_some()))
    }

    /// The rule by which access to a site has been denied.
    pub fn rule_against(&self, site: Option<&Pattern>) -> String {
        let ruling = self.sites.rules.decide(Permission::Access, site);
        if ruling.answer == Answer::Deny { ruling.source.to_string() } else { "a built-in rule".to_owned() }
    }

    /// Puts the question in a refusal to a person. If they agree, the check passes for as long as the result is held.
    pub async fn seek_approval(&self, refused: Error) -> Result<Pass> {
        let Some(question) = &refused.question else { return Err(refused) };
        let answer = self.sites.approvals.ask(question).await?;
        self.revise();
        match answer {
            Some((Consent::No, _)) => Err(refusals::declined(question, &refused)),
            Some((_, pass)) => {
                if let Some(guard) = &self.files.guard {
                    guard.approve(&question.approval);
                }
                Ok(pass)
            }
            None => Err(Error { question: None, ..refused }),
        }
    }

    /// Asks a person to do a step, and says whether they have. `None` with nobody to ask.
    pub async fn ask_for_step(
        &self,
        words: String,
        done_elsewhere: Option<impl Future>,
        is_shown: bool,
    ) -> Option<bool> {
        self.sites.approvals.ask_for_step(words, done_elsewhere, is_shown).await
    }

    /// Asks for whatever `check` lacks, until it passes.
    pub async fn approve(&self, check: impl Fn() -> Result<()>) -> Result<Vec<Pass>> {
        let mut passes = Vec::new();
        while let Err(refused) = check() {
            passes.push(self.seek_approval(refused).await?);
        }
        Ok(passes)
    }

    pub fn begin_cell(&self, approver: Option<Arc<dyn Approver>>) {
        self.sites.approvals.begin_cell(approver);
        self.revise();
    }

    pub fn end_cell(&self) {
        self.sites.approvals.end_cell();
        self.revise();
    }

    pub fn end_turn(&self) {
        self.sites.approvals.end_turn();
        self.revise();
    }

    /// Keeps tabs and `fetch` from an endpoint, whose pages list and close any tab. A local one has many names.
    pub fn close_devtools(&self, endpoint: &Url, is_local: bool) {
        let site = Pattern::origin_of(endpoint);
        let any_name = |site: Pattern| if is_local { Pattern { port: site.port, ..Pattern::EVERY_SITE } } else { site };
        site.map(any_name).into_iter().for_each(|site| self.add_once(&self.devtools, site));
    }

    /// Refuses from now on whatever could read a secret back from `site`.
    pub fn seal(&self, site: Pattern, typer: Typer) {
        self.add_once(&self.sealed, (site, typer));
    }

    fn add_once<Site: PartialEq>(&self, sites: &Mutex<Vec<Site>>, site: Site) {
        let mut sites = sites.lock();
        if !sites.contains(&site) {
            sites.push(site);
            self.revise();
        }
    }

    pub fn sealed_by_person(&self) -> Vec<Pattern> {
        self.sealed.lock().iter().filter(|(_, typer)| *typer == Typer::Person).map(|(site, _)| site.clone()).collect()
    }

    pub fn lift_persons_seals(&self) {
        self.sealed.lock().retain(|(_, typer)| *typer != Typer::Person);
        self.revise();
    }

    /// Changes whenever an answer may have.
    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::Relaxed)
    }

    fn revise(&self) {
        self.revision.fetch_add(1, Ordering::Relaxed);
    }

    /// Whether every web page may be read and scripted, so that nothing needs screening.
    pub fn is_open(&self) -> bool {
        let rules = &self.sites.rules;
        !rules.backend.holds_logins
            && rules.all().all(|rule| rule.answer == Answer::Allow)
            && self.sealed.lock().is_empty()
    }

    /// Whether the browser may come to show a page that scripts must not touch.
    pub fn may_load_refused_pages(&self) -> bool {
        let rules = &self.sites.rules;
        rules.backend.holds_logins || rules.ever(Permission::Access, Answer::Ask) || self.needs_interception()
    }

    /// For a browser that we launch.
    pub fn browser_flags(&self, proxy: Option<Proxy>) -> Vec<String> {
        if self.sites.rules.backend.takes_flags { wire::flags(&self.sites.rules, proxy) } else { Vec::new() }
    }

    /// The sites that pages may reach now, without anybody being asked.
    pub fn fence(&self) -> Fence {
        if self.fences_files() { Fence::for_files(&self.sites.rules) } else { Fence::of(&self.sites.rules) }
    }

    /// Whether each request must be put to [`Self::denial_of`], for want of flags.
    pub fn needs_interception(&self) -> bool {
        !self.sites.rules.backend.takes_flags && self.sites.rules.ever(Permission::Access, Answer::Deny)
    }

    /// A skill may use only the secrets that it declares.
    pub fn check_secret(&self, name: &str) -> Result<()> {
        self.sites.rules.skills.iter().try_for_each(|skill| skill.check_secret(name))
    }
}

impl Approver for Policy {
    fn ask<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Option<Consent>> {
        Box::pin(self.sites.approvals.pass_on(question))
    }
}

/// Whether a page at `url` belongs to whoever made it.
pub fn has_no_site(url: &Url) -> bool {
    match url.scheme() {
        "about" => matches!(url.path(), "blank" | "srcdoc"),
        "blob" => url.path().starts_with("null/") || url.path().starts_with("file:"),
        scheme => scheme == "data",
    }
}

/// Reads an address as the browser will. What is judged is then also what is sent.
pub fn parse_url(address: &str) -> Result<Url> {
    let is_host_and_port = |url: &Url| url.scheme() == "localhost";
    match Url::parse(address) {
        Ok(url) if is_host_and_port(&url) => parse_url(&format!("http://{}", address.trim())),
        Ok(url) => Ok(url),
        Err(cause) => Err(codes::BAD_ARGUMENT
            .error(format!("Cannot navigate to invalid URL {}: {cause}", quote_url(address)))
            .with_hint("Give a whole URL, such as https://example.com/.")),
    }
}

fn live_view_refusal(url: &Url) -> Error {
    let reason = format_args!("{} is the live view, denied by a built-in rule", url.origin().ascii_serialization());
    refusal(codes::DENIED, reason).with_hint("Only the user may use it. No flag or approval lifts this rule.")
}
