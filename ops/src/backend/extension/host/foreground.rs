//! The browser brings a pop-up or a dialog to the front. Unless the user was looking at the page that caused it, they
//! get their tab and their window back, and their keys wait until then.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use super::holding::{Hold, TabFacts};
use super::{Host, State, TabNumber};
use crate::backend::extension::relay::Shelter;
use crate::error::Result;
use crate::x11::{HeldKeys, Moment, Takers};

/// The longest that the user's keys wait for their tab.
const RETURN_TIMEOUT: Duration = Duration::from_secs(2);
/// A tab that was selected longer ago than this before its dialog was reported is the user's choice.
const SELECTED_BY_DIALOG: Duration = Duration::from_secs(1);

impl State {
    pub(super) fn note_shown(&mut self, tab: TabNumber) {
        if let Some(hold) = self.holds.get_mut(&tab) {
            let is_uncovered = hold.cover.is_some_and(|cover| self.shown.last() == Some(&cover.tab));
            hold.selected_at = (!is_uncovered).then(Instant::now);
        }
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
        #[derive(Deserialize)]
        struct Window {
            id: i64,
            focused: bool,
        }
        let tabs: Vec<TabFacts> = self.extension.call("tabs.query", json!([{ "active": true }])).await?;
        self.state.lock().shown.splice(..0, tabs.iter().map(|tab| tab.id));
        let windows: Vec<Window> = self.extension.call("windows.getAll", json!([])).await?;
        self.state.lock().focused_window = windows.iter().find(|window| window.focused).map(|window| window.id);
        Ok(())
    }

    /// A negative number is no window.
    pub(super) fn window_focused(&self, window: i64) {
        self.state.lock().focused_window = Some(window).filter(|window| *window >= 0);
    }

    /// Says whether keys are waiting or the tab is covered.
    pub(super) async fn shelter(
        &self,
        tab: TabNumber,
        Shelter { holds_keys_for, covers_tab }: Shelter,
    ) -> Result<bool> {
        self.state.lock().holds.entry(tab).and_modify(|hold| hold.keys = None);
        let Some(limit) = holds_keys_for else {
            return if covers_tab { Ok(true) } else { self.uncover(tab).await.map(|()| false) };
        };
        let keys = self.hold_keys(Moment::BeforeAction, limit).await;
        let is_typing = keys.as_ref().is_some_and(|keys| keys.user.is_typing);
        self.state.lock().holds.entry(tab).and_modify(|hold| hold.keys = keys);
        if covers_tab {
            self.cover(tab).await?;
        }
        let is_covered = |hold: &Hold| hold.cover.is_some_and(|cover| cover.is_shown);
        Ok(is_typing || self.state.lock().holds.get(&tab).is_some_and(is_covered))
    }

    /// Undoes the activation that a press in this tab is about to cause.
    pub(super) fn give_focus_back(&self, tab: TabNumber) {
        if let Some(keys) = self.state.lock().holds.get(&tab).and_then(|hold| hold.keys.as_ref()) {
            keys.give_focus_back(Takers::Old);
        }
    }

    /// `focused` is the window that had the focus as the pop-up opened.
    pub(super) async fn put_behind(&self, popup: TabNumber, opener: TabNumber, focused: Option<i64>) -> Result<()> {
        let keys = self.hold_keys(Moment::AtOnce, RETURN_TIMEOUT).await;
        let tabs: Vec<TabFacts> = self.extension.call("tabs.query", json!([{}])).await?;
        let facts = |id| tabs.iter().find(|tab| tab.id == id);
        let Some(window) = facts(popup).filter(|it| it.active).map(|it| it.window_id) else { return Ok(()) };
        let before = self.shown_before(popup, &tabs);
        let was_opener_selected = before == Some(opener) || facts(opener).is_some_and(|it| it.active);
        let was_in_its_window =
            keys.as_ref().is_none_or(|keys| keys.user.is_in_browser && facts(opener).map(|it| it.window_id) == focused);
        if was_opener_selected && was_in_its_window {
            return Ok(());
        }
        match (&keys, before) {
            (Some(keys), _) => keys.give_focus_back(Takers::All),
            (None, None) => self.extension.post("windows.update", json!([window, { "focused": false }])),
            (None, Some(_)) => {}
        }
        self.return_to(before, popup).await
    }

    pub(super) async fn put_dialog_behind(&self, tab: TabNumber) -> Result<()> {
        let keys = self.hold_keys(Moment::AtOnce, RETURN_TIMEOUT).await;
        if let Some(keys) = &keys {
            keys.give_focus_back(Takers::All);
        }
        let tabs: Vec<TabFacts> = self.extension.call("tabs.query", json!([{}])).await?;
        let has_come_forward = self
            .state
            .lock()
            .holds
            .get(&tab)
            .is_some_and(|hold| hold.selected_at.is_some_and(|at| at.elapsed() < SELECTED_BY_DIALOG));
        let is_selected = tabs.iter().any(|other| other.id == tab && other.active);
        let before = self.shown_before(tab, &tabs).filter(|_| is_selected && has_come_forward);
        self.return_to(before, tab).await
    }

    /// The tab that was selected in the same window before this one.
    fn shown_before(&self, tab: TabNumber, tabs: &[TabFacts]) -> Option<TabNumber> {
        let window_of = |id| tabs.iter().find(|tab| tab.id == id).map(|tab| tab.window_id);
        let state = self.state.lock();
        // A cover that has been lifted was never the user's choice.
        let is_lifted = |id| state.holds.values().any(|hold| hold.cover.is_some_and(|it| it.tab == id && !it.is_shown));
        state.shown.iter().rev().copied().find(|&it| it != tab && window_of(it) == window_of(tab) && !is_lifted(it))
    }

    async fn return_to(&self, before: Option<TabNumber>, intruder: TabNumber) -> Result<()> {
        let Some(before) = before else { return Ok(()) };
        self.state.lock().forget_shown(intruder);
        self.select(before).await
    }

    async fn hold_keys(&self, moment: Moment, limit: Duration) -> Option<HeldKeys> {
        let keeper = self.state.lock().focus_keeper.clone()?;
        keeper.hold_keys(moment, limit).await
    }
}
