//! Which tabs the session holds, and what becomes of them when it is done.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::Browser;
use super::Connection;
use super::closed::ClosedTabs;
use super::lease::Lease;
use crate::backend::extension::relay::Relay;
use crate::backend::url::sweeper::Sweep;
use crate::cdp::events::TargetInfo;
use crate::cdp::{CdpSession, target};
use crate::codes;
use crate::error::{Error, Result};
use crate::notice::NoticeKind;
use crate::policy::{Policy, parse_url};
use crate::tab::{Ending, Origin, Tab, TabId};
use crate::text::{quote, quote_url, without_tokens};
use crate::watched::Watched;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Keep {
    Deliverable,
    Handoff,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TabInfo {
    id: TabId,
    title: String,
    url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    tab_group: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_opened: Option<f64>,
}

#[derive(Default)]
pub struct Tabs {
    pub(super) registry: Watched<Registry>,
    pub(super) closed: ClosedTabs,
    /// Calls that want the same tab at once share one attach.
    pub(super) attaching: tokio::sync::Mutex<()>,
    /// Each tab that is being opened or claimed holds a clone, so that it counts against the limit.
    pub(super) slots: Arc<()>,
}

#[derive(Default)]
pub(super) struct Registry {
    pub name: Option<String>,
    /// Counts the tabs of all the session's browsers.
    last_id: Arc<AtomicU32>,
    /// Keyed by target id, as are the next two. A tab keeps its number when it is released and claimed again.
    pub ids: HashMap<String, TabId>,
    /// How each tab that we have asked to attach to became the session's.
    pub origins: HashMap<String, Origin>,
    pub leases: HashMap<String, Lease>,
    /// The most recently used comes last.
    pub held: Vec<Arc<Tab>>,
    pub marks: HashMap<TabId, Keep>,
    sweeps: HashMap<TabId, Sweep>,
    /// The targets of pages that are open only to reach an origin's storage.
    pub spare_pages: Vec<String>,
    pub endings: HashMap<TabId, Ending>,
    /// The error for the first page that was left with its last action unfinished, since `settle` was last called.
    unfinished: Option<Error>,
}

impl Registry {
    pub fn id_of(&mut self, target: &str) -> TabId {
        *self.ids.entry(target.to_owned()).or_insert_with(|| TabId(self.last_id.fetch_add(1, Ordering::Relaxed) + 1))
    }

    pub fn by_id(&self, id: TabId) -> Option<Arc<Tab>> {
        self.held.iter().find(|tab| tab.id == id).cloned()
    }

    /// A browser without groups lists the tabs that the session opened as if they were in one.
    fn group_of(&self, target: &str) -> Option<String> {
        self.by_target(target).filter(|tab| !tab.is_users()).and(self.name.clone())
    }

    pub fn by_target(&self, target: &str) -> Option<Arc<Tab>> {
        self.held.iter().find(|tab| tab.main_frame == target).cloned()
    }
}

impl Tabs {
    /// For another browser of the same session's.
    pub fn beside(&self) -> Self {
        let last_id = self.registry.lock().last_id.clone();
        Self { registry: Watched::new(Registry { last_id, ..Registry::default() }), ..Self::default() }
    }

    pub fn knows(&self, id: &str) -> bool {
        self.registry.lock().ids.values().any(|known| Ok(known.0) == id.parse())
    }

    pub fn held(&self) -> Vec<Arc<Tab>> {
        self.registry.lock().held.clone()
    }

    /// A tab of this session's, which becomes the selected one.
    pub fn get(&self, id: &str) -> Result<Arc<Tab>> {
        let tab = self.peek(id)?;
        self.registry.lock().held.sort_by_key(|other| other.id == tab.id);
        Ok(tab)
    }

    pub(super) fn peek(&self, id: &str) -> Result<Arc<Tab>> {
        let registry = self.registry.lock();
        let number = id.parse().map(TabId).ok();
        registry.held.iter().find(|tab| Some(tab.id) == number).cloned().ok_or_else(|| {
            match number.and_then(|number| Some((number, registry.endings.get(&number)?))) {
                Some((number, ending)) => ending.error(number),
                None => codes::TAB_NOT_FOUND.error(format!("Tab not found: {}", quote(id).trim_matches('"'))),
            }
        })
    }

    /// The tab that has a frame, or had it.
    pub(super) fn with_frame(&self, frame: &str) -> Option<Arc<Tab>> {
        let has_it =
            |tab: &Arc<Tab>| tab.main_frame == frame || tab.state.lock().frame_history.iter().any(|it| it == frame);
        self.held().into_iter().find(has_it)
    }

    pub fn has_gone(&self, tab: TabId) -> bool {
        self.registry.lock().endings.get(&tab).is_some_and(Ending::is_gone)
    }

    /// The tab to tell of a download in `frame`. A pop-up that is nothing but a download may be gone by now.
    pub(super) fn owner_of_download(&self, frame: &str) -> Option<Arc<Tab>> {
        let owner = self.held().iter().find_map(|tab| tab.download_began(frame));
        let registry = self.registry.lock();
        registry.by_id(owner.or_else(|| match *registry.origins.get(frame)? {
            Origin::Opened { by } => by,
            Origin::Claimed => None,
        })?)
    }

    pub fn name(&self) -> Option<String> {
        self.registry.lock().name.clone()
    }

    pub fn selected(&self) -> Option<Arc<Tab>> {
        self.registry.lock().held.last().cloned()
    }

    /// Every tab of the browser, most recently used first.
    pub async fn list_open(&self, policy: &Policy, connection: &Connection) -> Result<Vec<TabInfo>> {
        let pages = connection.pages().await?;
        let mut registry = self.registry.lock();
        let mut tabs: Vec<_> = (pages.into_iter().map(|page| as_listed(policy, page)))
            .map(|page| TabInfo {
                id: registry.id_of(&page.target_id),
                tab_group: page.tab_group.or_else(|| registry.group_of(&page.target_id)),
                last_opened: page.last_opened,
                title: page.title,
                url: page.url,
            })
            .collect();
        // The browser goes on listing a closed tab until its page has unloaded.
        tabs.retain(|info| !registry.endings.get(&info.id).is_some_and(Ending::is_gone));
        tabs.sort_by_key(|info| std::cmp::Reverse(registry.held.iter().position(|tab| tab.id == info.id)));
        Ok(tabs)
    }

    /// The session's own tabs, oldest first.
    pub async fn list_held(&self, policy: &Policy, connection: &Connection) -> Result<Vec<TabInfo>> {
        let mut tabs = self.list_open(policy, connection).await?;
        let held = self.held();
        tabs.retain(|info| held.iter().any(|tab| tab.id == info.id));
        tabs.sort_by_key(|info| info.id.0);
        Ok(tabs)
    }

    /// A tab from which we were only detached stays the session's.
    pub fn end_where(&self, ending: Ending, is_ended: impl Fn(&Tab) -> bool) {
        let ended: Vec<_> = self.registry.update(|registry| {
            if let Ending::Detached(_) = ending {
                return registry.held.iter().filter(|tab| is_ended(tab)).cloned().collect();
            }
            let ended: Vec<_> = registry.held.extract_if(.., |tab| is_ended(tab)).collect();
            for tab in &ended {
                registry.marks.remove(&tab.id);
                registry.sweeps.remove(&tab.id);
                registry.leases.remove(&tab.main_frame);
                registry.endings.insert(tab.id, ending);
                if matches!(ending, Ending::Closed | Ending::Finalized { closed: true }) {
                    self.closed.add(tab);
                }
            }
            ended
        });
        for tab in ended {
            tab.end(ending);
        }
    }

    /// The user lets sessions use the browser again. The tabs that they took back can be claimed.
    pub(super) fn resume(&self) {
        for ending in self.registry.lock().endings.values_mut().filter(|ending| matches!(ending, Ending::Stopped)) {
            *ending = Ending::TakenBack;
        }
    }

    /// The name becomes the title of the session's tab group.
    pub fn name_session(&self, browser: &Browser, name: String) -> Result<()> {
        if name.trim().is_empty() {
            return Err(codes::BAD_ARGUMENT
                .error("the session's name is blank")
                .with_hint("Name the task in a few words."));
        }
        self.registry.lock().name = Some(name.clone());
        browser.services.journal.named(&name);
        browser.tell_host(Relay::Name(name));
        Ok(())
    }

    pub fn mark(&self, browser: &Browser, tab: &Tab, keep: Keep) {
        self.registry.lock().marks.insert(tab.id, keep);
        self.tell_fate(browser, tab);
    }

    /// Lets the native host or the sweeper do what `finalize` would, should the session die first.
    pub(super) fn tell_fate(&self, browser: &Browser, tab: &Tab) {
        if tab.origin != Origin::Claimed {
            let closes = closes(tab, &self.registry.lock().marks);
            browser.tell_host(Relay::Own { target_id: tab.main_frame.clone(), closes });
            let connection = browser.connection().ok().filter(|_| closes);
            let mut registry = self.registry.lock();
            registry.sweeps.remove(&tab.id);
            let sweep = connection.as_ref().and_then(|it| it.link.sweeper.as_ref()?.cover(&tab.main_frame));
            registry.sweeps.extend(sweep.map(|sweep| (tab.id, sweep)));
        }
    }

    /// Lets go of one tab, and leaves it open.
    pub fn release(&self, tab: &Tab) {
        self.end_where(Ending::Finalized { closed: false }, |other| other.id == tab.id);
        tab.browser.post(detach(&tab.session));
    }

    /// Lets the last action finish in the chosen tabs. Gives an error for each in which it does not.
    async fn settle_where(&self, is_chosen: impl Fn(&Tab) -> bool) -> Vec<Error> {
        let mut errors = Vec::new();
        // The second round is for pop-ups that open during the first.
        for _ in 0..2 {
            let tabs: Vec<_> = self.held().into_iter().filter(|tab| is_chosen(tab)).collect();
            errors.extend(
                join_all(tabs.iter().map(|tab| tab.settle_in_time())).await.into_iter().filter_map(Result::err),
            );
        }
        errors
    }

    /// Waits for the last action in the tabs that are leaving. If one does not finish, gives a notice and goes on.
    pub async fn settle_before_leaving(&self, browser: &Browser, is_leaving: impl Fn(&Tab) -> bool) {
        for error in self.settle_where(is_leaving).await {
            let text = format!("The page has been left, and {}.", error.message);
            browser.services.outbox.notify(NoticeKind::Warning, &error.message, text);
            self.registry.lock().unfinished.get_or_insert(error);
        }
    }

    /// Lets the last action finish in each tab that ends with the session. Fails if one does not, or did not in a
    /// page that has been left.
    pub async fn settle(&self, browser: &Browser) -> Result<()> {
        let ends = |tab: &Tab| browser.capabilities().is_exclusive || closes(tab, &self.registry.lock().marks);
        let errors = self.settle_where(ends).await;
        self.registry.lock().unfinished.take().or(errors.into_iter().next()).map_or(Ok(()), Err)
    }

    /// Closes the tabs that the session opened and does not keep, and releases all the others.
    pub async fn finalize(&self, browser: &Browser, keep: &[(String, Keep)]) -> Result<()> {
        self.finalize_where(browser, keep, |_| true).await
    }

    pub(super) async fn finalize_where(
        &self,
        browser: &Browser,
        keep: &[(String, Keep)],
        is_chosen: impl Fn(&Tab) -> bool,
    ) -> Result<()> {
        // A mistake in the list must close nothing.
        let named = keep.iter().map(|(id, keep)| Ok((self.get(id)?.id, *keep))).collect::<Result<Vec<_>>>()?;
        let is_named = |tab: &Tab| named.iter().any(|(id, _)| *id == tab.id);
        self.settle_before_leaving(browser, |tab| {
            is_chosen(tab) && !is_named(tab) && closes(tab, &self.registry.lock().marks)
        })
        .await;
        join_all(self.held().iter().map(|tab| browser.notice_move(tab))).await;
        let mut marks = self.registry.lock().marks.clone();
        marks.extend(named);
        let let_go = |tab: Arc<Tab>| {
            let is_kept = marks.contains_key(&tab.id);
            let closes = closes(&tab, &marks);
            if is_kept && browser.capabilities().is_exclusive {
                let text = format!(
                    "Tab {} is kept, but the isolated browser ends with this session: {}",
                    tab.id,
                    quote_url(&tab.url())
                );
                browser.services.outbox.notify(NoticeKind::Browser, tab.id, text);
            }
            self.end_where(Ending::Finalized { closed: closes }, |other| other.id == tab.id);
            if closes { tab.request_close() } else { tab.browser.send(detach(&tab.session)) }
        };
        // Errors are ignored: the browser refuses only for a tab that has just closed by itself.
        join_all(self.held().into_iter().filter(|tab| is_chosen(tab)).map(let_go)).await;
        Ok(())
    }
}

fn closes(tab: &Tab, marks: &HashMap<TabId, Keep>) -> bool {
    !tab.is_users() && !marks.contains_key(&tab.id)
}

pub(super) fn detach(session: &CdpSession) -> target::DetachFromTargetParams {
    target::DetachFromTargetParams { session_id: Some(session.id().to_owned().into()) }
}

/// Lists get printed, so they hold no tokens, and of a denied site no more than its origin.
fn as_listed(policy: &Policy, page: TargetInfo) -> TargetInfo {
    let (title, url) =
        match policy.denial_of(&page.url).filter(|denial| denial.is(codes::DENIED)).and(parse_url(&page.url).ok()) {
            Some(url) => (String::new(), url.origin().ascii_serialization()),
            None => (without_tokens(&page.title), without_tokens(&page.url)),
        };
    TargetInfo { title, url, ..page }
}
