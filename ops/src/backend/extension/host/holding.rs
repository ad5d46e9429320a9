//! Which session holds which tab, and what becomes of a tab when it is let go.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::client::Client;
use super::extension::is_off_limits;
use super::{Host, State, TabNumber};
use crate::cdp::events::Detachment;
use crate::codes;
use crate::error::Result;
use crate::policy::{Pattern, Permission};
use crate::x11::HeldKeys;

pub struct Hold {
    pub client: Arc<Client>,
    /// The tab's target id and CDP session id. Each is empty until there is one.
    pub target: String,
    pub session: String,
    pub is_attached: bool,
    /// Whether the session made it, and whether it then closes with the session.
    pub is_own: bool,
    pub closes: bool,
    /// The group that we have put it in, and whether the user has since moved it.
    pub group: Option<i64>,
    pub was_moved: bool,
    pub selected_at: Option<std::time::Instant>,
    pub cover: Option<super::cover::Cover>,
    /// The user's keys, which wait while the script acts there.
    pub keys: Option<HeldKeys>,
    /// Whether the last load of the whole tab was blocked. `None` until one has ended.
    pub was_blocked: Option<bool>,
    pub first_load: FirstLoad,
    /// What the user is asked to do there.
    pub step: Option<String>,
    /// The `data:` URL that it is on its way to.
    pub detour: Option<String>,
    /// Cancelled when it follows a link for another application. Each attachment has a new one.
    pub called_application: CancellationToken,
}

/// The state of a pop-up's first load, when its session holds pop-ups until they are set up.
#[derive(Default)]
pub enum FirstLoad {
    #[default]
    Free,
    UnderWay {
        _until_dropped: oneshot::Sender<()>,
    },
    Stopped,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TabFacts {
    pub id: TabNumber,
    pub window_id: i64,
    pub group_id: i64,
    pub title: String,
    pub active: bool,
    pub pinned: bool,
    pub last_accessed: f64,
    url: String,
    pending_url: String,
    discarded: bool,
    pub status: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub id: String,
    pub tab_id: Option<TabNumber>,
}

impl Hold {
    pub fn new(client: &Arc<Client>, is_own: bool) -> Self {
        let (target, session, first_load) = Default::default();
        Self {
            client: client.clone(),
            target,
            session,
            is_attached: false,
            is_own,
            closes: is_own,
            group: None,
            was_moved: false,
            selected_at: None,
            cover: None,
            keys: None,
            was_blocked: None,
            first_load,
            step: None,
            detour: None,
            called_application: CancellationToken::new(),
        }
    }

    pub fn is_waiting(&self) -> bool {
        !matches!(self.first_load, FirstLoad::Free)
    }
}

impl TabFacts {
    pub fn address(&self) -> &str {
        if self.url.is_empty() { &self.pending_url } else { &self.url }
    }
}

impl State {
    pub(super) fn tabs_of(&self, client: &Client) -> Vec<TabNumber> {
        self.holds.iter().filter(|(_, hold)| *hold.client == *client).map(|(tab, _)| *tab).collect()
    }
}

impl Host {
    pub(super) fn held_by(&self, client: &Client, is_wanted: impl Fn(&Hold) -> bool) -> Result<TabNumber> {
        let state = self.state.lock();
        let found = state.holds.iter().find(|(_, hold)| *hold.client == *client && is_wanted(hold));
        found.map(|(tab, _)| *tab).ok_or_else(|| codes::TAB_CLOSED.error("Tab not found: the session does not hold it"))
    }

    pub(super) async fn targets(&self) -> Result<Vec<Target>> {
        let targets: Vec<Target> = self.extension.call("debugger.getTargets", json!([])).await?;
        self.state.lock().targets.extend(targets.iter().filter_map(|it| Some((it.id.clone(), it.tab_id?))));
        Ok(targets)
    }

    pub(super) async fn target_of(&self, tab: TabNumber) -> Result<Target> {
        let found = self.targets().await?.into_iter().find(|target| target.tab_id == Some(tab));
        found.ok_or_else(|| codes::TAB_CLOSED.error("the tab has been closed"))
    }

    pub(super) async fn open(&self, client: &Arc<Client>) -> Result<Target> {
        #[derive(Deserialize)]
        struct Window {
            id: i64,
            #[serde(default)]
            tabs: Vec<TabFacts>,
        }
        let windows: Vec<Window> =
            self.extension.call("windows.getAll", json!([{ "windowTypes": ["normal"] }])).await?;
        let mut blank = json!({ "url": "about:blank", "active": false });
        if let Some(window) = windows.iter().find(|window| client.state.lock().groups.contains_key(&window.id)) {
            blank["windowId"] = window.id.into();
        }
        let tab = if windows.is_empty() {
            let blank = json!([{ "url": "about:blank", "focused": false }]);
            self.extension.call::<Window>("windows.create", blank).await?.tabs.pop().unwrap_or_default()
        } else {
            self.extension.call("tabs.create", [blank]).await?
        };
        self.state.lock().holds.insert(tab.id, Hold::new(client, true));
        self.target_of(tab.id).await
    }

    pub(super) async fn attach(&self, client: &Arc<Client>, asked_for: &str) -> Result<Value> {
        if !self.state.lock().targets.contains_key(asked_for) {
            self.targets().await?;
        }
        let tab = self.state.lock().targets.get(asked_for).copied();
        let tab = tab.ok_or_else(|| codes::TAB_CLOSED.error("the tab has been closed"))?;
        let facts: TabFacts = self.extension.call("tabs.get", [tab]).await?;
        let was_held = self.take_hold(client, tab)?;
        let was_discarded = facts.discarded || facts.status == "unloaded";
        let attached = async {
            if let Some(site) = facts.address().parse().ok().and_then(|url| Pattern::origin_of(&url)) {
                client.requirements.check(Permission::Access, Some(&site))?;
            }
            client.state.lock().note_host(facts.address());
            self.raise_rules().await?;
            if was_discarded {
                self.extension.call::<()>("tabs.reload", [tab]).await?;
            }
            self.attach_debugger(tab).await?;
            self.target_of(tab).await
        };
        let attached = attached.await;
        if attached.is_err() && !was_held {
            self.release(tab).await;
        }
        let target = attached?.id;
        if !was_held {
            self.mark_claimed(client, &facts).await;
        }
        let mut state = self.state.lock();
        state.attachments_made += 1;
        let session = format!("tab-{}", state.attachments_made);
        let Some(hold) = state.holds.get_mut(&tab) else {
            // It was closed meanwhile, or the user has taken it back.
            self.extension.post("debugger.detach", json!([{ "tabId": tab }]));
            return Err(codes::TAB_CLOSED.error("the tab has been closed"));
        };
        (hold.target, hold.session, hold.is_attached) = (target.clone(), session.clone(), true);
        hold.called_application = CancellationToken::new();
        let is_waiting = hold.is_waiting();
        state.sessions.insert(session.clone(), tab);
        self.publish(&mut state);
        let replaces = (target != asked_for).then_some(asked_for);
        let info = json!({ "targetId": target, "type": "page", "url": facts.address(), "replaces": replaces, "isWaiting": is_waiting });
        client.emit("", "Target.attachedToTarget", json!({ "sessionId": session, "targetInfo": info }));
        Ok(json!({ "sessionId": session, "wasDiscarded": was_discarded }))
    }

    /// Says whether the session had it already.
    fn take_hold(&self, client: &Arc<Client>, tab: TabNumber) -> Result<bool> {
        let mut state = self.state.lock();
        state.check_not_stopped()?;
        match state.holds.get(&tab) {
            Some(hold) if hold.client == *client => Ok(true),
            Some(_) => Err(codes::TAB_HELD.error("the tab is held by another session")),
            None => Ok(state.holds.insert(tab, Hold::new(client, false)).is_some()),
        }
    }

    pub(super) async fn attach_debugger(&self, tab: TabNumber) -> Result<()> {
        self.state.lock().check_not_stopped()?;
        // While a tab is off limits the browser refuses even to detach, so an earlier attachment may be left.
        self.extension.post("debugger.detach", json!([{ "tabId": tab }]));
        self.extension.call("debugger.attach", json!([{ "tabId": tab }, "1.3"])).await.map_err(|error| {
            if is_off_limits(&error.message) { codes::TAB_OFF_LIMITS.error(error.message) } else { error }
        })
    }

    /// Ends the hold on a tab at once, so that another session can have it.
    pub(super) fn drop_hold(&self, tab: TabNumber) -> Option<Hold> {
        let mut state = self.state.lock();
        state.sessions.retain(|_, other| *other != tab);
        let mut hold = state.holds.remove(&tab)?;
        if let Some(cover) = hold.cover.take() {
            self.remove_cover(tab, &cover);
        }
        self.publish(&mut state);
        Some(hold)
    }

    /// Gives the tab back to the user.
    pub(super) async fn release(&self, tab: TabNumber) {
        let Some(hold) = self.drop_hold(tab) else { return };
        // It may be detached already.
        let detach = self.extension.call::<()>("debugger.detach", json!([{ "tabId": tab }]));
        let _ = tokio::join!(detach, self.unmark(tab, &hold));
    }

    /// Releases a tab, and loads the page that the session's rules have kept from it or are about to.
    pub(super) async fn disown(&self, tab: TabNumber) -> Result<()> {
        let was_blocked = self.state.lock().holds.get(&tab).and_then(|hold| hold.was_blocked);
        if was_blocked.is_none() {
            self.state.lock().blocking.reload_if_blocked(tab);
        }
        self.release(tab).await;
        if was_blocked == Some(true) { self.load_again(tab).await } else { Ok(()) }
    }

    pub(super) async fn close(self: &Arc<Self>, tab: TabNumber) {
        let Some(hold) = self.drop_closing_hold(tab) else { return };
        // The browser would save a group whose last tab closes.
        self.extension.post("tabs.ungroup", [tab]);
        // Unlike `tabs.remove`, this lets no page ask the user whether to stay.
        let close = json!([{ "tabId": tab }, "Target.closeTarget", { "targetId": hold.target }]);
        if self.extension.call::<Value>("debugger.sendCommand", close).await.is_err() {
            self.extension.post("tabs.remove", [tab]);
        }
        hold.client.emit("", "Target.targetDestroyed", json!({ "targetId": hold.target }));
    }

    /// Tells a tab's session that it is no longer attached.
    pub(super) fn lose(&self, tab: TabNumber, reason: Detachment) {
        let mut state = self.state.lock();
        state.sessions.retain(|_, other| *other != tab);
        let Some(hold) = state.holds.get_mut(&tab) else { return };
        hold.is_attached = false;
        hold.client.emit("", "Target.detachedFromTarget", json!({ "sessionId": hold.session, "reason": reason }));
    }

    /// Cleans up after a session, however it ended: its tabs, permissions, groups and downloads.
    pub(super) async fn dismiss(self: &Arc<Self>, client: &Arc<Client>) {
        let tabs = self.state.lock().tabs_of(client);
        let let_go = async |tab| {
            let closes = self.state.lock().holds.get(&tab).is_some_and(|hold| hold.closes);
            if closes { self.close(tab).await } else { self.release(tab).await }
        };
        futures_util::future::join_all(tabs.into_iter().map(let_go)).await;
        self.revoke(client).await;
        self.dissolve_groups(client).await;
        let mut state = self.state.lock();
        state.downloads.retain(|download| download.client != *client);
        state.clients.retain(|other| other != client);
        if state.clients.is_empty() {
            state.focus_keeper = None;
        }
        self.publish(&mut state);
    }
}
