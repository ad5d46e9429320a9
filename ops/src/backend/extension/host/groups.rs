//! The tab group, one in each window, that shows the user which tabs a session has made.

use serde_json::{Value, json};

use super::client::Client;
use super::holding::TabFacts;
use super::{Host, TabNumber};
use crate::error::Result;

pub const UNNAMED: &str = "tabshell";

impl Host {
    /// Puts a tab of the session's own making in the session's group.
    pub(super) async fn own(&self, client: &Client, tab: TabNumber, closes: bool) -> Result<()> {
        self.state.lock().holds.entry(tab).and_modify(|hold| (hold.is_own, hold.closes) = (true, closes));
        let TabFacts { window_id, group_id, .. } = self.extension.call("tabs.get", [tab]).await?;
        let existing = client.state.lock().groups.get(&window_id).copied();
        let join =
            async |group| self.extension.call::<i64>("tabs.group", json!([{ "tabIds": tab, "groupId": group }])).await;
        // A group ends with its last tab.
        if existing.is_none() || (existing != Some(group_id) && join(existing).await.is_err()) {
            let new = json!([{ "tabIds": tab, "createProperties": { "windowId": window_id } }]);
            // A pop-up's window can have no groups.
            if let Ok(group) = self.extension.call("tabs.group", new).await {
                client.state.lock().groups.insert(window_id, group);
            }
        }
        self.label_groups(client).await;
        Ok(())
    }

    pub(super) async fn name(&self, client: &Client, name: String) {
        client.state.lock().name = Some(name);
        self.label_groups(client).await;
    }

    async fn label_groups(&self, client: &Client) {
        self.publish(&mut self.state.lock());
        let title = client.state.lock().name.clone().unwrap_or(UNNAMED.into());
        let groups = client.state.lock().groups.clone();
        for (window, group) in groups {
            let label = json!([group, { "title": title, "color": "cyan" }]);
            if self.extension.call::<Value>("tabGroups.update", label).await.is_err() {
                client.state.lock().groups.remove(&window);
            }
        }
    }

    pub(super) async fn dissolve_groups(&self, client: &Client) {
        // The user may have put tabs of their own there.
        let groups = std::mem::take(&mut client.state.lock().groups);
        for group in groups.into_values() {
            let left = self.extension.call::<Vec<TabFacts>>("tabs.query", json!([{ "groupId": group }])).await;
            left.into_iter().flatten().for_each(|tab| self.extension.post("tabs.ungroup", [tab.id]));
        }
    }
}
