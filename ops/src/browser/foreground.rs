//! On the URL backend, gives the user their tab and their window back when the script has brought another forward.
//!
//! No event says which tab is selected. We ask before each press. Otherwise it is the one that the browser has put a
//! pop-up after.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, FutureExt, Shared};
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::time::Instant;

use super::Connection;
use super::shelter::{Intrusion, PRESS_TIMEOUT};
use crate::cdp::events::TargetInfo;
use crate::cdp::targets::{self, filter};
use crate::cdp::{CdpSession, browser, target};
use crate::error::Result;
use crate::tab::{Origin, Tab};
use crate::x11::{HeldKeys, Moment, Takers};

/// How long the user is taken to have stayed with the tabs that were selected before a press.
const SELECTION_LASTS: Duration = Duration::from_secs(2);

/// Works with "outer" targets (CDP type `tab`, the parent of a `page`), which can be listed without attaching.
#[derive(Default)]
pub struct Foreground {
    /// A new tab's outer target is announced just before its page.
    newest: Mutex<Option<String>>,
    /// The outer target of each page. Unreliable for tabs from before we connected, which are announced in any order.
    outer: Mutex<HashMap<String, String>>,
    /// The outer targets of pop-ups that the user did not ask to see.
    popups: Mutex<HashSet<String>>,
    /// The selected tab of each window before the last press, and when that was.
    selection: Mutex<Option<(Selection, Instant)>>,
}

type Selection = Shared<BoxFuture<'static, Arc<Vec<TargetInfo>>>>;

impl Foreground {
    pub fn tab_created(&self, outer: String) {
        *self.newest.lock() = Some(outer);
    }

    /// It has an `opener` if it is a pop-up of ours.
    pub fn page_created(self: &Arc<Self>, page: String, opener: Option<(Arc<Connection>, Arc<Tab>)>) {
        let Some(outer) = self.newest.lock().take() else { return };
        self.outer.lock().insert(page, outer.clone());
        if let Some((connection, opener)) = opener {
            self.popups.lock().insert(outer.clone());
            let foreground = self.clone();
            tokio::spawn(async move { foreground.put_popup_behind(&connection, &outer, &opener).await });
        }
    }

    pub fn forget(&self, target: &str) {
        self.outer.lock().remove(target);
        self.popups.lock().remove(target);
    }

    /// Notes which tabs are selected. The browser answers before it takes the press, so the press need not wait.
    pub fn expect(&self, connection: &Connection, tab: &Tab, intrusion: Intrusion, keys: Option<Arc<HeldKeys>>) {
        let (listed, address) = (list_tabs(&connection.session), tab.url());
        let keys = keys.filter(|_| intrusion == Intrusion::Button);
        let selection = async move {
            let mut tabs = listed.await.unwrap_or_default();
            tabs.retain(is_selected);
            if let Some(keys) = keys.filter(|_| tabs.iter().any(|tab| tab.url == address)) {
                keys.give_focus_back(Takers::Old);
            }
            Arc::new(tabs)
        };
        let selection = selection.boxed().shared();
        tokio::spawn(selection.clone());
        *self.selection.lock() = Some((selection, Instant::now()));
    }

    pub async fn put_dialog_behind(&self, connection: &Connection, tab: &Tab) -> Result<()> {
        let keys = connection.hold_keys(Moment::AtOnce, PRESS_TIMEOUT).await;
        give_back(keys.as_ref());
        let root = &connection.session;
        let Some(before) = self.selected_before(root, window_of(root, &tab.main_frame).await?).await else {
            return Ok(());
        };
        if list_tabs(root).await?.iter().any(|tab| tab.target_id == before.target_id && !is_selected(tab)) {
            select(root, before.target_id, keys.as_ref()).await?;
        }
        Ok(())
    }

    async fn put_popup_behind(&self, connection: &Connection, popup: &str, opener: &Tab) -> Result<()> {
        let keys = connection.hold_keys(Moment::AtOnce, PRESS_TIMEOUT).await;
        let root = &connection.session;
        // The tab is announced as it is made, and is given a window when its opener goes on.
        let _ = tokio::time::timeout(PRESS_TIMEOUT, opener.session.round_trip()).await;
        let tabs = list_tabs(root).await?;
        let is_in_front = tabs.iter().any(|tab| tab.target_id == popup && is_selected(tab));
        let window = window_of(root, popup).await?;
        let before = match self.selected_before(root, window).await {
            Some(before) => Some(before),
            None => self.tab_before(root, &tabs, popup, window).await,
        };
        let shows_opener = |tab: &TargetInfo| self.shows(tab, opener);
        let was_opener_selected =
            before.as_ref().map_or_else(|| tabs.iter().any(|tab| is_selected(tab) && shows_opener(tab)), shows_opener);
        // Whoever is looking at the opener may want to see the pop-up, as to sign in there.
        let is_watched = was_opener_selected && keys.as_ref().is_none_or(|keys| keys.user.is_in_browser);
        if is_watched || opener.opens_for_user() {
            self.popups.lock().remove(popup);
            return Ok(());
        }
        give_back(keys.as_ref());
        match before.filter(|_| is_in_front) {
            Some(before) => select(root, before.target_id, keys.as_ref()).await,
            None => Ok(()),
        }
    }

    async fn selected_before(&self, root: &CdpSession, window: i64) -> Option<TargetInfo> {
        let (selection, _) = self.selection.lock().clone().filter(|(_, at)| at.elapsed() < SELECTION_LASTS)?;
        let tabs = selection.await;
        let chosen: Vec<_> = tabs.iter().filter(|tab| !self.popups.lock().contains(&tab.target_id)).collect();
        first_in_window(root, chosen, window).await
    }

    async fn tab_before(&self, root: &CdpSession, tabs: &[TargetInfo], popup: &str, window: i64) -> Option<TargetInfo> {
        let index = |tab: &TargetInfo| tab.embedder_data.map(|it| it.tab_strip_index);
        let place = index(tabs.iter().find(|tab| tab.target_id == popup)?)?;
        let is_candidate = |tab: &&TargetInfo| {
            index(tab).is_some_and(|index| index < place) && !self.popups.lock().contains(&tab.target_id)
        };
        let mut earlier: Vec<_> = tabs.iter().filter(is_candidate).collect();
        earlier.sort_by_key(|tab| std::cmp::Reverse(index(tab)));
        // A pop-up goes after all the pinned tabs, whichever of them was in front.
        let is_certain =
            |tab: &TargetInfo| !tab.embedder_data.is_some_and(|it| it.tab_pinned && it.tab_strip_index > 0);
        first_in_window(root, earlier, window).await.filter(is_certain)
    }

    fn shows(&self, outer: &TargetInfo, tab: &Tab) -> bool {
        match tab.origin {
            Origin::Claimed => outer.url == tab.url(),
            Origin::Opened { .. } => self.outer.lock().get(&tab.main_frame) == Some(&outer.target_id),
        }
    }
}

fn list_tabs(root: &CdpSession) -> impl Future<Output = Result<Vec<TargetInfo>>> + use<> {
    targets::list(root, Some(filter(&["tab"])))
}

fn is_selected(tab: &TargetInfo) -> bool {
    tab.embedder_data.is_some_and(|place| place.tab_active)
}

/// CDP selects a tab only together with its window.
async fn select(root: &CdpSession, tab: String, keys: Option<&HeldKeys>) -> Result<()> {
    root.send(target::ActivateTargetParams::new(tab)).await?;
    give_back(keys);
    Ok(())
}

fn give_back(keys: Option<&HeldKeys>) {
    if let Some(keys) = keys {
        keys.give_focus_back(Takers::All);
    }
}

async fn first_in_window(root: &CdpSession, tabs: Vec<&TargetInfo>, window: i64) -> Option<TargetInfo> {
    for tab in tabs {
        if window_of(root, &tab.target_id).await.is_ok_and(|other| other == window) {
            return Some(tab.clone());
        }
    }
    None
}

pub(super) async fn window_of(root: &CdpSession, target: &str) -> Result<i64> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Window {
        window_id: i64,
    }
    let ask = browser::GetWindowForTargetParams { target_id: Some(target.to_owned().into()) };
    Ok(root.send(ask).read::<Window>().await?.window_id)
}
