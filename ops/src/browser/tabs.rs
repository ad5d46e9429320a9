//! Which tabs the session holds, and what becomes of them when it is done.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::Browser;
use crate::Shared;
use crate::cdp::events::TargetInfo;
use crate::cdp::{Session, runtime, target};
use crate::codes;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::tab::{Ending, Origin, Tab, TabId};
use crate::text::{quote, quote_url};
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
}

#[derive(Default)]
pub struct Tabs(Watched<Registry>);

#[derive(Default)]
struct Registry {
    name: Option<String>,
    last_id: u32,
    /// By the browser's own id. A tab keeps its number when it is released and claimed again.
    ids: HashMap<String, TabId>,
    /// The most recently used comes last.
    held: Vec<Arc<Tab>>,
    marks: HashMap<TabId, Keep>,
    endings: HashMap<TabId, Ending>,
}

impl Registry {
    fn id_of(&mut self, target: &str) -> TabId {
        *self.ids.entry(target.to_owned()).or_insert_with(|| {
            self.last_id += 1;
            TabId(self.last_id)
        })
    }

    fn by_target(&self, target: &str) -> Option<Arc<Tab>> {
        self.held.iter().find(|tab| tab.main_frame == target).cloned()
    }
}

impl Tabs {
    pub fn held(&self) -> Vec<Arc<Tab>> {
        self.0.lock().held.clone()
    }

    /// A tab of this session's, which becomes the selected one.
    pub fn get(&self, id: &str) -> Result<Arc<Tab>> {
        let mut registry = self.0.lock();
        let number = id.parse().map(TabId).ok();
        let Some(position) = registry.held.iter().position(|tab| Some(tab.id) == number) else {
            return Err(match number.and_then(|number| Some((number, registry.endings.get(&number)?))) {
                Some((number, ending)) => ending.error(number),
                None => codes::TAB_NOT_FOUND.error(format!("Tab not found: {}", quote(id).trim_matches('"'))),
            });
        };
        let tab = registry.held.remove(position);
        registry.held.push(tab.clone());
        Ok(tab)
    }

    pub fn selected(&self) -> Option<Arc<Tab>> {
        self.0.lock().held.last().cloned()
    }

    /// Every tab of the browser, most recently used first.
    pub async fn list_open(&self, browser: &Browser) -> Result<Vec<TabInfo>> {
        let pages = browser.pages().await?;
        let mut registry = self.0.lock();
        let mut tabs: Vec<_> = (pages.into_iter())
            .map(|page| TabInfo {
                id: registry.id_of(&page.target_id),
                tab_group: registry.by_target(&page.target_id).and(registry.name.clone()),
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
    pub async fn list_held(&self, browser: &Browser) -> Result<Vec<TabInfo>> {
        let mut tabs = self.list_open(browser).await?;
        let held = self.held();
        tabs.retain(|info| held.iter().any(|tab| tab.id == info.id));
        tabs.sort_by_key(|info| info.id.0);
        Ok(tabs)
    }

    pub async fn open(&self, browser: &Browser) -> Result<Arc<Tab>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            target_id: String,
        }
        let created: Created = browser.session.send(target::CreateTargetParams::new("about:blank")).read().await?;
        self.take_up(browser, &created.target_id).await
    }

    pub async fn claim(&self, browser: &Browser, id: &str) -> Result<Arc<Tab>> {
        let absent = match self.get(id) {
            Ok(tab) => return Ok(tab),
            Err(absent) => absent,
        };
        let target =
            self.0.lock().ids.iter().find(|(_, known)| known.to_string() == id).map(|(target, _)| target.clone());
        let Some(target) = target else { return Err(absent) };
        let attach =
            target::AttachToTargetParams { flatten: Some(true), ..target::AttachToTargetParams::new(target.clone()) };
        browser
            .session
            .send(attach)
            .await
            .map_err(|_| codes::TAB_CLOSED.error(format!("Tab not found: {id} was closed")))?;
        self.take_up(browser, &target).await
    }

    async fn take_up(&self, browser: &Browser, target: &str) -> Result<Arc<Tab>> {
        let arrived = |registry: &Registry| {
            let ending = registry.ids.get(target).and_then(|id| Some(registry.endings.get(id)?.error(*id)));
            let died = browser.session.is_closed().then(|| codes::BROWSER_DIED.error("the browser has exited"));
            registry.by_target(target).map(Ok).or(ending.or(died).map(Err))
        };
        let tab = self.0.wait_for(arrived).await?;
        tab.ready().await?;
        self.get(&tab.id.to_string())
    }

    /// Takes in a tab that the browser has attached us to: one that we opened or claimed, or that a page opened.
    pub(super) fn attached(&self, shared: &Shared, browser: &Session, session: Session, target: &TargetInfo) {
        self.0.update(|registry| {
            let is_known = registry.ids.contains_key(&target.target_id);
            let opener = target.opener_id.as_ref().map(|opener| registry.by_target(opener));
            // A person at a headed browser opens a new tab on one of the browser's own pages.
            let is_the_persons = opener.as_ref().map_or(target.url.starts_with("chrome:"), Option::is_none);
            if (is_the_persons && !is_known) || registry.by_target(&target.target_id).is_some() {
                session.post(runtime::RunIfWaitingForDebuggerParams::default());
                return browser.post(detach(&session));
            }
            let origin =
                if is_known { Origin::Claimed } else { Origin::Opened { by: opener.flatten().map(|tab| tab.id) } };
            let id = registry.id_of(&target.target_id);
            registry.endings.remove(&id);
            // First in the list: a tab that opens by itself never becomes the selected one.
            registry.held.insert(0, Tab::attach(shared, id, origin, browser, session, target));
        });
    }

    pub fn end_where(&self, ending: Ending, is_ended: impl Fn(&Tab) -> bool) {
        let ended: Vec<_> = self.0.update(|registry| {
            let ended: Vec<_> = registry.held.extract_if(.., |tab| is_ended(tab)).collect();
            for tab in &ended {
                registry.marks.remove(&tab.id);
                registry.endings.insert(tab.id, ending);
            }
            ended
        });
        for tab in ended {
            tab.end(ending);
        }
    }

    /// The name stands as the group of the session's tabs.
    pub fn name_session(&self, name: String) -> Result<()> {
        if name.trim().is_empty() {
            return Err(codes::BAD_ARGUMENT
                .error("the session's name is blank")
                .with_hint("Name the task in a few words."));
        }
        self.0.lock().name = Some(name);
        Ok(())
    }

    pub fn mark(&self, tab: &Tab, keep: Keep) {
        self.0.lock().marks.insert(tab.id, keep);
    }

    /// Closes the tabs that the session opened and does not keep, and releases all the others.
    pub async fn finalize(&self, shared: &Shared, keep: &[(String, Keep)]) -> Result<()> {
        // A mistake in the list must close nothing.
        let named = keep.iter().map(|(id, keep)| Ok((self.get(id)?.id, *keep))).collect::<Result<Vec<_>>>()?;
        let mut marks = std::mem::take(&mut self.0.lock().marks);
        marks.extend(named);
        let let_go = |tab: Arc<Tab>| {
            let is_kept = marks.contains_key(&tab.id);
            let closes = !is_kept && tab.origin != Origin::Claimed;
            if is_kept {
                let text = format!(
                    "Tab {} is kept, but the isolated browser ends with this session: {}",
                    tab.id,
                    quote_url(&tab.url())
                );
                shared.outbox.notify(NoticeKind::Browser, tab.id, text);
            }
            self.end_where(Ending::Finalized { closed: closes }, |other| other.id == tab.id);
            if closes { tab.request_close() } else { tab.browser.send(detach(&tab.session)) }
        };
        // A tab that has just gone by itself makes the browser refuse, and needs nothing more.
        join_all(self.held().into_iter().map(let_go)).await;
        Ok(())
    }
}

fn detach(session: &Session) -> target::DetachFromTargetParams {
    target::DetachFromTargetParams { session_id: Some(session.id().to_owned().into()) }
}
