//! The privileged side of tabshell: every decision about the browser and files is made here.
//!
//! A request goes from [`Ops::call`] through the gate in `api` to a handler in `browser`, `tab` or `page`, and
//! from there through `cdp` to the browser.

#![warn(missing_docs)]

mod api;
mod backend;
mod base;
mod browser;
mod cdp;
#[cfg_attr(not(feature = "desktop"), path = "desktop/absent.rs")]
mod desktop;
mod input;
mod journal;
pub mod live;
mod locator;
pub mod manual;
mod outbox;
mod page;
mod pdf;
pub mod platform;
mod policy;
mod provenance;
pub mod record;
mod rights;
mod secrets;
mod services;
mod session;
mod source;
mod steps;
mod tab;
mod text;
mod tree;
mod video;
mod view;
mod x11;

use std::sync::Arc;

pub use api::{Host, HostRequest};
pub use backend::url::sweeper::{SWEEPER_SUBCOMMAND, sweep_tabs};
pub use backend::{BackendConfig, BrowserChoice, extension as chrome};
pub use base::clock::Clock;
pub use base::delimited::{Delimited, Piece};
pub use base::halves;
pub use base::{PROGRAM, fuzz_rounds, text_file};
use base::{clock, codes, error, http, json, log, notice, progress, scratch, sockets, stored, watched};
pub use browser::loan::Lender;
pub use browser::logins::Logins;
pub use codes::TOO_LARGE;
pub use error::{Code, Error, Layer, Outcome, Result};
use futures_util::FutureExt;
use futures_util::future::join_all;
pub use journal::{
    CellRecord, Conclusion, ErrorSummary, Event, EventKind, Events, Journal, Moment, Picture, RETENTION, SharedJournal,
    Stream,
};
pub use json::{explain as explain_json, explain_without_position, parse as parse_json};
pub use notice::{Notice, NoticeKind};
pub use outbox::Topic;
pub use pdf::{PDF_SUBCOMMAND, serve_pdf_text};
pub use policy::{
    Answer, Approval, Approver, Consent, Explanation, FileCall, FileGuard, FileRules, Files, FolderLimit, Pattern,
    Permission, PolicyConfig, Proxy, Question, SiteFlag, SiteRules, SkillRights, Source, app_id,
};
pub use progress::Progress;
pub use secrets::{Secret, SecretStore};
use session::Session;
pub use session::config::{Config, Watchable};
pub use sockets::{at_socket, check_sandbox};
pub use stored::StoredList;
pub use tab::context::credentials::HttpCredentials;
pub use tab::context::devices::devices_as_json;
pub use tab::context::options::{ContextOptions, Geolocation, Size};
pub use text::words::literal;
pub use text::{quote_start, shell_word};
use tokio_util::sync::CancellationToken;
pub use video::VideoFrame;

/// One session's browser and rights. Dropping it ends the browser and removes the session's files.
pub struct Ops {
    session: Arc<Session>,
    membership: Option<live::Membership>,
}

impl Ops {
    /// Starts nothing: the browser is launched by the first request that needs it.
    ///
    /// `on_event` gets the JSON text of each event for the client. It must not block.
    pub fn new(config: Config, on_event: impl Fn(String) + Send + Sync + 'static) -> Result<Self> {
        let session = Arc::new(Session::new(config, on_event)?);
        let membership = live::Listing::open(&session.config).map(|listing| live::Membership::new(listing, &session));
        Ok(Self { session, membership })
    }

    /// Answers one request of the client's, JSON text to JSON text. Dropping the future cancels it.
    pub async fn call(&self, request: &str, progress: &Progress, host: &Host<'_>) -> Result<String> {
        api::answer(&self.session, host, request, progress).await
    }

    /// Finalizes the tabs of every browser, and ends the approvals that were for the turn.
    pub async fn end_turn(&self) -> Result<()> {
        self.call_for_session("endTurn", 0).await.map(drop)
    }

    /// The JSON text of the tabs that are held in one of the session's browsers.
    pub async fn list_tabs(&self, browser: usize) -> Result<String> {
        self.call_for_session("listTabs", browser).await
    }

    /// For a cell that has failed: what has changed in the tab that it last used, with any alerts and invalid fields.
    /// `None` if there is no such tab, or if its page cannot be read at once.
    pub async fn look_after_failure(&self) -> Option<String> {
        let tab = self.session.last_tab.lock().take()?;
        let snapshot = serde_json::json!({ "snapshot": { "diff": true, "afterFailure": true, "budget": 4000 } });
        let request = serde_json::json!({ "page": { "tab": tab, "request": snapshot } });
        json::read(&self.call_own(serde_json::json!({ "request": request, "timeout": 2000 })).await.ok()?).ok()
    }

    /// Adds to the waiting notices the lines of source and the servers' answers. `None` if none needs that.
    pub fn explain_notices(&self) -> Option<impl Future<Output = ()> + use<>> {
        let tabs_of = |browser: Arc<browser::Browser>| {
            let waiting = browser.tabs.held().into_iter().filter(|tab| page::dev::has_notices_to_explain(tab));
            waiting.map(move |tab| (browser.clone(), tab))
        };
        let tabs: Vec<_> = self.session.browsers().into_iter().flat_map(tabs_of).collect();
        let progress = (!tabs.is_empty()).then(|| Progress::new(self.clock(), None))?;
        Some(async move {
            let drivers =
                tabs.iter().map(|(browser, tab)| page::Driver::new(browser, tab, None, &progress, Permission::Access));
            join_all(drivers.map(async |driver| driver.explain_notices().await)).await;
        })
    }

    /// For a cell that has failed: journals the picture and the snapshot of the tab that it last used, and gives them.
    /// `None` if it used none. A script's tabs are about to close, so its page is given more time.
    pub async fn picture_failure(&self, is_script: bool) -> Option<Picture> {
        let (last, tabs) = (*self.session.last_tab.lock(), self.session.tabs());
        let tab = tabs.iter().find(|tab| Some(tab.id) == last).or(tabs.last().filter(|_| is_script))?;
        let (browser, limit) = (self.session.browser_of(&tab.id.to_string()), if is_script { 6 } else { 2 });
        self.session.trace.flush().await;
        let picture = session::trace::of_failure(&browser, tab, std::time::Duration::from_secs(limit)).await;
        self.journal().picture(picture.clone());
        Some(picture)
    }

    /// For the last locator that matched nothing: the renaming that would most likely make it match. `marks` are those
    /// of the element that it was recorded on, and `script` is the code that it stands in.
    pub async fn find_successor(&self, marks: &[String], script: &str) -> Option<serde_json::Value> {
        let tab = self.session.tabs().into_iter().rfind(|tab| tab.view.lock().missing.is_some())?.id;
        let request = serde_json::json!({ "successor": { "marks": marks, "script": script } });
        let request = serde_json::json!({ "request": { "page": { "tab": tab, "request": request } } });
        json::read(&self.call_own(request).await.ok()?).ok()
    }

    async fn call_for_session(&self, request: &str, browser: usize) -> Result<String> {
        self.call_own(serde_json::json!({ "request": request, "browser": browser })).await
    }

    async fn call_own(&self, envelope: serde_json::Value) -> Result<String> {
        let request = envelope.to_string();
        let no_host = |_| async { Err(codes::BAD_ARGUMENT.error("there is no host to ask")) }.boxed();
        self.call(&request, &Progress::new(self.clock(), None), &no_host).await
    }

    /// Names who can be asked for approvals until [`Self::end_cell`]. At any other time nobody can.
    pub fn begin_cell(&self, approver: Option<Arc<dyn Approver>>) {
        self.session.last_tab.lock().take();
        let approver = match &self.membership {
            Some(membership) => Some(membership.begin_cell(approver)),
            None => approver,
        };
        let journal = self.journal().clone();
        let journaled = approver.map(|approver| Arc::new(journal::JournaledApprover { approver, journal }) as _);
        self.session.policy().begin_cell(journaled);
    }

    /// Has the live view call the session by the row or the skill that it runs.
    pub fn show_part(&self, title: &str, input: &serde_json::Value) {
        self.membership.iter().for_each(|membership| membership.show_part(title, input));
    }

    /// Shows a request in the live view until the result is dropped. It `is_stray` unless the running cell made it.
    pub fn show_call(&self, label: &str, progress: &Arc<Progress>, is_stray: bool) -> Option<live::CallUnderway> {
        self.membership.as_ref().map(|membership| membership.show_call(label, progress, is_stray))
    }

    /// What a person has said in the live view. `deliver` says whether the messages have reached the cell's author.
    /// If they have not, it gets them again the next time.
    pub fn deliver_messages(&self, deliver: impl FnOnce(&[live::Message]) -> bool) {
        match &self.membership {
            Some(membership) => membership.deliver_messages(deliver),
            None => drop(deliver(&[])),
        }
    }

    /// Cancelled when a person next presses Stop in the live view.
    pub fn next_stop(&self) -> CancellationToken {
        self.session.services().controls.next_stop()
    }

    /// Ends the journal, and lets any live view hear its last events.
    pub async fn close_journal(&self) {
        self.journal().close();
        if let Some(membership) = &self.membership {
            membership.leave().await;
        }
    }

    /// Withdraws any open question, and ends the approvals that were for once and any profile that is still running.
    pub fn end_cell(&self) {
        self.session.policy().end_cell();
        if let Some((tab, time, read)) = self.session.last_read.lock().take() {
            self.journal().note(tab, time, &read);
        }
        self.session.browsers().iter().flat_map(|browser| browser.tabs.held()).for_each(|tab| tab.drop_trace());
        self.membership.iter().for_each(live::Membership::end_cell);
    }

    /// Puts the question in a refusal by [`Self::files`] to a person. If they agree, the call may be made again.
    pub async fn seek_approval(&self, refused: Error) -> Result<()> {
        api::seek_approval(&self.session.first, refused).await.map(drop)
    }

    /// Asks whoever attends the running cell, for a session that the cell has started.
    pub fn approver(&self) -> Arc<dyn Approver> {
        self.session.policy().clone()
    }

    /// A copy of the logins for these sites, if they are in a profile that no other session can open.
    pub async fn lend_logins(&self, sites: &[Pattern]) -> Result<Option<Logins>> {
        let (browser, capabilities) = (&self.session.first, self.session.first.capabilities());
        if !capabilities.is_exclusive || !capabilities.holds_logins || sites.is_empty() {
            return Ok(None);
        }
        browser.lend_logins(sites).await.map(Some)
    }

    /// Takes over what the borrower has changed, once it has closed.
    pub async fn take_back_logins(&self, logins: &Logins) -> Result<()> {
        self.session.first.take_back_logins(logins).await
    }

    /// The origins that the session's tabs show.
    pub fn sites_shown(&self) -> Vec<Pattern> {
        self.session.tabs().iter().filter_map(|tab| Pattern::origin_of(&tab.url().parse().ok()?)).collect()
    }

    /// Adds a notice to the next result.
    pub fn notify(&self, kind: NoticeKind, text: String) {
        self.session.services().outbox.notify(kind, text.clone(), text);
    }

    /// Stands still while a person is being asked.
    pub fn clock(&self) -> &Arc<Clock> {
        self.session.policy().clock()
    }

    /// What has happened since this was last called.
    pub fn take_notices(&self) -> Vec<Notice> {
        let notices = self.session.services().outbox.take_notices();
        for notice in notices.iter().filter(|notice| notice.kind == NoticeKind::Policy) {
            self.session.services().journal.decision("noted", &notice.text);
        }
        notices
    }

    /// The session's record.
    pub fn journal(&self) -> &Arc<Journal> {
        &self.session.services().journal
    }

    /// The id of the browser that the session was started with.
    pub fn browser_id(&self) -> String {
        self.session.config.backend.choice.to_string()
    }

    /// The files that scripts may use.
    pub fn files(&self) -> &Files {
        self.session.policy().files()
    }

    /// Performs a script's call on the file system, and journals any change.
    pub fn file_call(&self, call: &FileCall, content: &[u8]) -> Result<Vec<u8>> {
        let start = std::time::Instant::now();
        let answer = self.files().perform(call, content);
        self.journal().file_call(call, answer.as_ref().err(), start);
        answer
    }

    /// Lets go of whatever only the kernel that has just ended knew of, such as routes and listeners.
    pub async fn forget_client(&self) {
        self.session.services().outbox.drop_listeners(|_| true);
        self.session.fetches.abort_all();
        self.session.videos.stop_all().await;
        for tab in self.session.browsers().iter().flat_map(|browser| browser.tabs.held()) {
            tab.abort_paused_requests();
            for topic in [Topic::Route, Topic::FileChooser] {
                // The commands are on their way already, and a page that hangs must not hold up a new kernel.
                drop(tab.follow_listeners(topic));
            }
        }
        self.session.browsers().iter().for_each(|browser| drop(browser.prepare_for_popups().now_or_never()));
    }

    /// Waits, within a bound, until the last action in each tab that ends with the session has had its effects. The
    /// future holds no borrow, so that requests can be served meanwhile.
    ///
    /// It fails with an unknown outcome if some are still pending, or were as a page was closed or left.
    pub fn settle(&self) -> impl Future<Output = Result<()>> + use<> {
        let (browsers, secrets) = (self.session.browsers(), self.session.services().secrets.clone());
        async move {
            let settled = join_all(browsers.iter().map(|browser| browser.tabs.settle(browser))).await;
            settled.into_iter().collect::<Result<()>>().map_err(|error| secrets.redact_error(error))
        }
    }

    /// Stops waiting for the effects of actions. Says whether any request among them was still pending.
    pub fn abandon_effects(&self) -> bool {
        let tabs = self.session.browsers().into_iter().flat_map(|browser| browser.tabs.held());
        tabs.filter(|tab| tab.abandon_effects()).count() > 0
    }

    /// Ends the browser and waits until it has gone.
    pub async fn close(&self) {
        self.session.trace.flush().await;
        self.session.videos.stop_all().await;
        join_all(self.session.browsers().iter().map(|browser| browser.close())).await;
    }
}

impl Drop for Ops {
    /// A tab's tasks may hold the journal for longer than the process lives.
    fn drop(&mut self) {
        self.journal().close();
    }
}
