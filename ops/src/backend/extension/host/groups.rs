//! The tab groups that show the user which tabs a session holds: one in each window for those that it has opened, and
//! one around each that it has claimed, which thus stays in its place.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::Client;
use super::holding::{Hold, TabFacts};
use super::{Host, State, TabNumber};
use crate::error::Result;

const UNNAMED: &str = "tabshell";
const COLORS: [&str; 8] = ["cyan", "purple", "orange", "green", "pink", "blue", "yellow", "red"];
const NO_GROUP: i64 = -1;

/// All by which a group can be known once the browser has restored it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    pub title: String,
    pub color: String,
}

impl Client {
    pub fn label(&self) -> Label {
        let state = self.state.lock();
        let unnamed = || if state.number == 0 { UNNAMED.to_owned() } else { format!("{UNNAMED} {}", state.number + 1) };
        Label { title: state.name.clone().unwrap_or_else(unnamed), color: COLORS[state.number % COLORS.len()].into() }
    }
}

impl State {
    pub(super) fn groups_of(&self, client: &Client) -> BTreeSet<i64> {
        let of_tabs = self.holds.values().filter(|hold| *hold.client == *client).filter_map(|hold| hold.group);
        of_tabs.chain(client.state.lock().groups.values().copied()).collect()
    }
}

impl Host {
    /// Puts a tab of the session's own making in the session's group.
    pub(super) async fn own(&self, client: &Client, tab: TabNumber, closes: bool) -> Result<()> {
        {
            let mut state = self.state.lock();
            let Some(hold) = state.holds.get_mut(&tab) else { return Ok(()) };
            // After a new connection, every tab comes back as if it were claimed.
            hold.group.take_if(|_| !hold.is_own);
            (hold.is_own, hold.closes) = (true, closes && !hold.was_moved);
            if hold.was_moved || hold.group.is_some() {
                return Ok(());
            }
        }
        let TabFacts { window_id, group_id, .. } = self.extension.call("tabs.get", [tab]).await?;
        let existing = client.state.lock().groups.get(&window_id).copied();
        let join = json!([{ "tabIds": tab, "groupId": existing }]);
        let group = match existing {
            Some(group) if group == group_id || self.extension.call::<i64>("tabs.group", join).await.is_ok() => {
                existing
            }
            // A group ends with its last tab.
            _ => self.new_group(tab, window_id).await,
        };
        client.state.lock().groups.extend(group.map(|group| (window_id, group)));
        self.state.lock().holds.entry(tab).and_modify(|hold| hold.group = group);
        self.label_groups(client).await;
        Ok(())
    }

    /// A tab that is pinned or in a group would lose that, so it is marked only on the extension's button.
    pub(super) async fn mark_claimed(&self, client: &Client, tab: &TabFacts) {
        self.extension.post("action.setBadgeText", json!([{ "tabId": tab.id, "text": "on" }]));
        if tab.group_id == NO_GROUP && !tab.pinned {
            let group = self.new_group(tab.id, tab.window_id).await;
            self.state.lock().holds.entry(tab.id).and_modify(|hold| hold.group = group);
            self.label_groups(client).await;
        }
    }

    /// For a tab that is no longer held. It stays in any group that is the user's.
    pub(super) async fn unmark(&self, tab: TabNumber, hold: &Hold) -> Result<()> {
        self.extension.post("action.setBadgeText", json!([{ "tabId": tab, "text": null }]));
        if !hold.is_own {
            return if let Some(group) = hold.group { self.dissolve(group).await } else { Ok(()) };
        }
        // A pop-up starts in its opener's group.
        let TabFacts { group_id, .. } = self.extension.call("tabs.get", [tab]).await?;
        let is_sessions = self.state.lock().groups_of(&hold.client).contains(&group_id);
        if is_sessions || hold.group == Some(group_id) {
            self.extension.call("tabs.ungroup", [tab]).await
        } else {
            Ok(())
        }
    }

    /// The tab is now in another window, or in `group`. If the session opened it, it is the user's from now on.
    pub(super) fn moved(&self, tab: TabNumber, group: Option<i64>) {
        let mut state = self.state.lock();
        let Some(hold) = state.holds.get_mut(&tab).filter(|hold| hold.is_own && hold.is_attached) else { return };
        if group.is_none() || hold.group.is_some_and(|ours| Some(ours) != group) {
            (hold.was_moved, hold.closes) = (true, false);
            hold.client.emit(&hold.session, "Tabshell.tabMoved", json!({}));
        }
    }

    pub(super) async fn name(&self, client: &Client, name: String) {
        client.state.lock().name = Some(name);
        self.label_groups(client).await;
    }

    /// `None` in a pop-up's window, which can have no groups.
    async fn new_group(&self, tab: TabNumber, window: i64) -> Option<i64> {
        let new = json!([{ "tabIds": tab, "createProperties": { "windowId": window } }]);
        self.extension.call("tabs.group", new).await.ok()
    }

    async fn label_groups(&self, client: &Client) {
        self.publish(&mut self.state.lock());
        let groups = self.state.lock().groups_of(client);
        for group in groups {
            if self.extension.call::<Value>("tabGroups.update", (group, client.label())).await.is_err() {
                client.state.lock().groups.retain(|_, other| *other != group);
            }
        }
    }

    pub(super) async fn dissolve_groups(&self, client: &Client) {
        let groups = std::mem::take(&mut client.state.lock().groups);
        for group in groups.into_values() {
            let _ = self.dissolve(group).await;
        }
    }

    /// The user may have put tabs of their own there.
    async fn dissolve(&self, group: i64) -> Result<()> {
        let tabs: Vec<TabFacts> = self.extension.call("tabs.query", json!([{ "groupId": group }])).await?;
        // A session's own tab is on its way to that session's group, and leaving it would pass for the user's doing.
        let is_own = |tab: &TabNumber| self.state.lock().holds.get(tab).is_some_and(|hold| hold.is_own);
        let ids: Vec<_> = tabs.iter().map(|tab| tab.id).filter(|tab| !is_own(tab)).collect();
        if ids.is_empty() { Ok(()) } else { self.extension.call("tabs.ungroup", [ids]).await }
    }

    /// Keeps the labels where they outlast the browser, should it end before the sessions do.
    pub(super) fn note_groups(&self, state: &mut State) {
        let grouped = state.clients.iter().filter(|client| !state.groups_of(client).is_empty());
        let labels: Vec<_> = grouped.map(|client| client.label()).collect();
        if state.noted_groups != labels {
            self.extension.post("storage.local.set", json!([{ "groups": labels }]));
            state.noted_groups = labels;
        }
    }

    /// Dissolves the groups of an earlier run's sessions, which the browser may restore at any time.
    pub(super) async fn dissolve_left_groups(self: Arc<Self>) -> Result<()> {
        #[derive(Deserialize)]
        struct Group {
            id: i64,
            #[serde(flatten)]
            label: Label,
        }
        if self.state.lock().left_groups.is_empty() {
            return Ok(());
        }
        for Group { id, label } in self.extension.call::<Vec<Group>>("tabGroups.query", json!([{}])).await? {
            let is_left = {
                let state = self.state.lock();
                state.left_groups.contains(&label) && state.clients.iter().all(|it| !state.groups_of(it).contains(&id))
            };
            if is_left {
                self.dissolve(id).await?;
            }
        }
        Ok(())
    }
}
