//! Keeps a script's action from taking the user's keyboard.
//!
//! On Linux, Chromium activates a window for any press in its selected tab (`ContentsWebView::DidGetUserInteraction`).
//! On every system it does so for a pop-up or a dialog, which only a press or a navigation can lead to at once.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::Browser;
use crate::backend::extension::relay::{Relay, Shelter};
use crate::tab::frames::Counts;
use crate::tab::{State, Tab};
use crate::x11::{HeldKeys, Moment};

/// The longest that the user's keys wait for an action, and for the pop-up or the dialog that it opens.
pub(super) const PRESS_TIMEOUT: Duration = Duration::from_secs(3);

/// What the script is about to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intrusion {
    Button,
    Key,
    Navigation,
}

/// Lasts until it is dropped and the page has shown what it makes of the action.
pub struct Sheltered(Option<Lifting>);

struct Lifting {
    tab: Arc<Tab>,
    intrusion: Intrusion,
    /// Which of the tab's shelters it is. A later one takes over.
    number: u64,
    before: Option<Counts>,
    keys: Option<Arc<HeldKeys>>,
    has_native_host: bool,
    /// Whether keys are waiting or the tab is covered.
    is_in_use: bool,
}

impl Browser {
    /// `None` in a browser that is the session's own.
    pub async fn shelter(&self, tab: &Tab, intrusion: Intrusion) -> Option<Sheltered> {
        let connection = self.connection().ok().filter(|_| !self.capabilities().is_exclusive)?;
        let tab = self.tabs.registry.lock().by_id(tab.id)?;
        let (number, before) = tab.state.update(|state| {
            state.input.shelters += 1;
            (state.input.shelters, state.frames.get(&tab.main_frame).map(|frame| frame.counts))
        });
        let has_native_host = self.capabilities().has_native_host;
        let mut sheltered = Sheltered(None);
        let lifting = Lifting { tab, intrusion, number, before, keys: None, has_native_host, is_in_use: false };
        let Lifting { tab, keys, is_in_use, .. } = sheltered.0.insert(lifting);
        if has_native_host {
            let shelter = Shelter { holds_keys_for: Some(PRESS_TIMEOUT), covers_tab: intrusion == Intrusion::Button };
            // If this fails, the tab is no longer ours, and the action fails with a better error.
            *is_in_use = connection.session.send(relay(tab, shelter)).read().await.unwrap_or(false);
        } else {
            *keys = connection.hold_keys(Moment::BeforeAction, PRESS_TIMEOUT).await.map(Arc::new);
            *is_in_use = keys.as_ref().is_some_and(|keys| keys.user.is_typing);
            self.foreground.expect(&connection, tab, intrusion, keys.clone());
        }
        Some(sheltered)
    }
}

impl Drop for Sheltered {
    fn drop(&mut self) {
        if let Some(lifting) = self.0.take() {
            tokio::spawn(lifting.lift());
        }
    }
}

impl Lifting {
    async fn lift(mut self) {
        let _ = timeout(PRESS_TIMEOUT, self.page_reacts()).await;
        self.keys = None;
        // Showing the tab would end a drag, and would show its dialog, which takes the focus.
        if !self.tab.held.lock().buttons.is_empty() {
            return self.tell_host(true);
        }
        if self.tab.state.lock().dialogs.open.is_some() {
            self.tell_host(true);
            self.tab.state.wait_until(|state| state.dialogs.open.is_none() || self.is_replaced(state)).await;
        }
        self.tell_host(false);
    }

    /// By then any pop-up or dialog has been reported, and whoever puts it behind holds the keys.
    async fn page_reacts(&self) {
        let Tab { state, main_frame, session, .. } = &*self.tab;
        // A page is asked whether it may be left before the next one is requested.
        let has_moved_on = |state: &State| {
            let Some(frame) = state.frames.get(main_frame) else { return true };
            let ends = |counts: Counts| (counts.moved, counts.abandoned);
            state.dialogs.open.is_some()
                || state.ending.is_some()
                || self.before.map(ends) != Some(ends(frame.counts))
                || frame.pending.as_ref().is_some_and(|pending| state.network.newest(&pending.loader).is_some())
        };
        tokio::select! {
            () = state.wait_until(has_moved_on), if self.is_in_use => {}
            _ = async { session.round_trip().await }, if self.is_in_use && self.intrusion != Intrusion::Navigation => {}
            else => {}
        }
        state.wait_until(|state| !state.network.effects.awaits_popup()).await;
    }

    fn is_replaced(&self, state: &State) -> bool {
        state.input.shelters != self.number || state.ending.is_some()
    }

    fn tell_host(&self, covers_tab: bool) {
        if self.has_native_host && !self.is_replaced(&self.tab.state.lock()) {
            self.tab.browser.post(relay(&self.tab, Shelter { holds_keys_for: None, covers_tab }));
        }
    }
}

fn relay(tab: &Tab, shelter: Shelter) -> Relay {
    Relay::Shelter { target_id: tab.main_frame.clone(), shelter }
}
