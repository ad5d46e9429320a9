//! A tab that a held tab opens belongs to the same session, and stays out of the user's way.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use tokio::sync::oneshot;

use super::client::Client;
use super::holding::{FirstLoad, Hold};
use super::{Host, TabNumber};
use crate::error::Result;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Popup {
    source_tab_id: TabNumber,
    tab_id: TabNumber,
    url: String,
}

impl Host {
    pub(super) fn opened(self: &Arc<Self>, popup: Popup) {
        let mut state = self.state.lock();
        let Some(opener) = state.holds.get(&popup.source_tab_id) else { return };
        let (host, client, opener) = (self.clone(), opener.client.clone(), opener.target.clone());
        let mut hold = Hold::new(&client, true);
        let (sender, first_load) = oneshot::channel();
        let waits = client.state.lock().holds_popups && popup.url.starts_with("http");
        hold.first_load =
            Some(sender).filter(|_| waits).map_or(FirstLoad::Free, |it| FirstLoad::UnderWay { _until_dropped: it });
        state.holds.insert(popup.tab_id, hold);
        self.follow_holds(&mut state);
        state.expect_download(&client, &opener, &popup.url);
        let focused_window = state.focused_window;
        tokio::spawn(async move {
            let introduced = async {
                // Nothing is sent on this channel: dropping the sender signals that the first load has ended.
                let _ = first_load.await;
                host.introduce(&client, &opener, &popup).await
            };
            tokio::join!(introduced, host.put_behind(popup.tab_id, popup.source_tab_id, focused_window))
        });
    }

    pub(super) fn first_load_ended(&self, tab: TabNumber, was_stopped: bool) {
        let mut state = self.state.lock();
        let under_way = |hold: &&mut Hold| matches!(hold.first_load, FirstLoad::UnderWay { .. });
        let Some(hold) = state.holds.get_mut(&tab).filter(under_way) else { return };
        hold.first_load = if was_stopped { FirstLoad::Stopped } else { FirstLoad::Free };
        self.follow_holds(&mut state);
    }

    /// Lets a pop-up that was stopped load, now that its session has set it up.
    pub(super) async fn let_load(&self, tab: TabNumber) -> Result<()> {
        let was_stopped = {
            let mut state = self.state.lock();
            let first_load = state.holds.get_mut(&tab).map(|hold| std::mem::take(&mut hold.first_load));
            self.follow_holds(&mut state);
            matches!(first_load, Some(FirstLoad::Stopped))
        };
        if !was_stopped {
            return Ok(());
        }
        // Once its page answers this, it has dealt with the set-up. A load that began sooner would overtake that.
        let round_trip = json!([{ "tabId": tab }, "Page.getFrameTree", {}]);
        self.extension.call::<serde::de::IgnoredAny>("debugger.sendCommand", round_trip).await?;
        self.load_again(tab).await
    }

    async fn introduce(&self, client: &Client, opener: &str, popup: &Popup) {
        // One that has closed again has no target, and its session must still hear of it.
        let target = self.target_of(popup.tab_id).await.map_or_else(|_| format!("closed-{}", popup.tab_id), |it| it.id);
        self.state.lock().holds.entry(popup.tab_id).and_modify(|hold| hold.target.clone_from(&target));
        let info = json!({ "targetId": target, "type": "page", "url": popup.url, "openerId": opener });
        client.emit("", "Target.targetCreated", json!({ "targetInfo": info }));
    }
}
