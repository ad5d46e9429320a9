//! The browser brings a pop-up to the front. Unless the user was looking at its opener, they get their tab back.

use std::sync::Arc;

use serde_json::json;

use super::holding::TabFacts;
use super::{Host, State, TabNumber};
use crate::error::Result;

impl State {
    pub(super) fn note_shown(&mut self, tab: TabNumber) {
        self.forget_shown(tab);
        self.shown.push(tab);
    }

    pub(super) fn forget_shown(&mut self, tab: TabNumber) {
        self.shown.retain(|other| *other != tab);
    }
}

impl Host {
    /// Learns which tabs were in front before the host started.
    pub(super) async fn find_shown(self: Arc<Self>) -> Result<()> {
        let tabs: Vec<TabFacts> = self.extension.call("tabs.query", json!([{ "active": true }])).await?;
        self.state.lock().shown.splice(..0, tabs.iter().map(|tab| tab.id));
        Ok(())
    }

    pub(super) async fn put_behind(&self, popup: TabNumber, opener: TabNumber) -> Result<()> {
        let tabs: Vec<TabFacts> = self.extension.call("tabs.query", json!([{}])).await?;
        let facts = |id| tabs.iter().find(|tab| tab.id == id);
        let mut state = self.state.lock();
        state.forget_shown(popup);
        let Some(window) = facts(popup).filter(|it| it.active).map(|it| it.window_id) else { return Ok(()) };
        let before = state.shown.iter().rev().filter_map(|tab| facts(*tab)).find(|tab| tab.window_id == window);
        match before.or(facts(opener).filter(|it| it.active)).map(|tab| tab.id) {
            Some(tab) if tab == opener => state.note_shown(popup),
            Some(tab) => self.extension.post("tabs.update", json!([tab, { "active": true }])),
            None => self.extension.post("windows.update", json!([window, { "focused": false }])),
        }
        Ok(())
    }
}
