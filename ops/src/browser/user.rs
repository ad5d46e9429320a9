//! What follows when the user works in a tab that the session holds.

use std::sync::Weak;

use tokio::sync::mpsc;

use super::Browser;
use super::foreground::window_of;
use super::tabs::detach;
use crate::backend::extension::relay::Relay;
use crate::cdp::{fetch, page, runtime};
use crate::codes;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::tab::document::DOCUMENT_SCRIPT;
use crate::tab::person::Incident;
use crate::tab::{Ending, Tab, TabId};

/// The browser's names for navigations from its address bar and its bookmarks. No page can make one.
const USERS_TRANSITIONS: [&str; 6] =
    ["typed", "address_bar", "auto_bookmark", "generated", "keyword", "keyword_generated"];
const HISTORY_ATTEMPTS: usize = 50;
const EXPLANATION: &str = "tabshell blocked this page: a session is using this tab, and may not visit this site. \
                           To visit it yourself, open it in a new tab.";

/// Acts on a tab's incidents until the tab is dropped, so it must not hold the tab between them.
pub(super) async fn follow(browser: Weak<Browser>, tab: TabId, mut incidents: mpsc::UnboundedReceiver<Incident>) {
    note_window(&browser, tab).await;
    while let Some(incident) = incidents.recv().await {
        let Some(browser) = browser.upgrade() else { return };
        let Some(tab) = browser.tabs.registry.lock().by_id(tab) else { continue };
        // An error means that the tab has gone.
        match incident {
            Incident::Taken => browser.tabs.tell_fate(&browser, &tab),
            Incident::Navigated => drop(browser.follow_navigation(&tab).await),
            Incident::Blocked => browser.explain_denial(&tab),
            Incident::Dialog => drop(browser.put_behind(&tab).await),
        }
    }
}

async fn note_window(browser: &Weak<Browser>, tab: TabId) {
    let tab = browser.upgrade().filter(|it| it.is_shared_by_url()).and_then(|it| it.tabs.registry.lock().by_id(tab));
    if let Some(tab) = tab
        && !tab.is_users()
        && tab.ready().await.is_ok()
    {
        let window = window_of(&tab.browser, &tab.main_frame).await.ok();
        tab.state.lock().person.window = window;
    }
}

impl Browser {
    /// Refuses a tab that the user has made theirs, since it may hold their work.
    pub async fn check_may_close(&self, tab: &Tab) -> Result<()> {
        self.notice_move(tab).await;
        if tab.state.lock().person.has_taken_tab && !self.capabilities().is_exclusive {
            let error = codes::USER_ACTED.error(format!("tab {} was left open: the user has made it theirs", tab.id));
            return Err(error.with_hint("Leave it. browser.tabs.finalize() releases it."));
        }
        Ok(())
    }

    /// Whether a person may be at work in it, and no native host looks after their tabs.
    fn is_shared_by_url(&self) -> bool {
        !self.capabilities().has_native_host && !self.capabilities().is_exclusive
    }

    /// No event of CDP's tells that a tab has gone to another window.
    pub(super) async fn notice_move(&self, tab: &Tab) {
        let Some(first) = tab.state.lock().person.window else { return };
        if !tab.is_users() && window_of(&tab.browser, &tab.main_frame).await.is_ok_and(|window| window != first) {
            tab.yield_to_user("moved");
        }
    }

    async fn follow_navigation(&self, tab: &Tab) -> Result<()> {
        let mut history = tab.history().await;
        // The page reports its new document a moment before the browser has taken it in.
        for _ in 0..HISTORY_ATTEMPTS {
            if history.as_ref().is_err_and(|error| error.is(codes::DOCUMENT_GONE)) {
                let _ = tab.session.round_trip().await;
                history = tab.history().await;
            }
        }
        let is_users = history?.at(0).is_some_and(|entry| USERS_TRANSITIONS.contains(&&*entry.transition_type));
        if is_users {
            tab.yield_to_user("navigated");
        }
        match (tab.shows_denial(), is_users && !self.capabilities().is_exclusive) {
            (true, true) => self.let_user_through(tab).await?,
            (true, false) => self.explain_denial(tab),
            (false, _) => {}
        }
        Ok(())
    }

    /// The session's site rules are not the user's. It loses the tab, which then loads the page.
    async fn let_user_through(&self, tab: &Tab) -> Result<()> {
        let text = format!("The user took tab {} to a site that the session may not use, so it was released.", tab.id);
        self.services.outbox.notify(NoticeKind::User, tab.id, text);
        self.tabs.end_where(Ending::TakenBack, |other| other.id == tab.id);
        if self.capabilities().has_native_host {
            self.tell_host(Relay::Disown(tab.main_frame.clone()));
            return Ok(());
        }
        let session = tab.browser.child(tab.session.id());
        session.post(fetch::DisableParams {});
        session.post(page::ReloadParams::default());
        tab.browser.send(detach(&session)).done().await
    }

    /// The browser's own page blames an extension, or nobody.
    fn explain_denial(&self, tab: &Tab) {
        if !self.capabilities().is_exclusive {
            tab.session.post(runtime::EvaluateParams::new(format!("{DOCUMENT_SCRIPT}.explainError({EXPLANATION:?})")));
        }
    }

    async fn put_behind(&self, tab: &Tab) -> Result<()> {
        self.tell_host(Relay::PutBehind(tab.main_frame.clone()));
        if self.is_shared_by_url() {
            self.foreground.put_dialog_behind(&*self.connection()?, tab).await
        } else {
            Ok(())
        }
    }
}
