//! The browser brings a pop-up to the front. On the URL backend, this reactivates the user's tab.
//!
//! CDP does not say which tab was in front before, but the browser puts the pop-up right after that one.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;

use crate::cdp::events::TargetInfo;
use crate::cdp::targets::filter;
use crate::cdp::{CdpSession, browser, target};
use crate::error::Result;
use crate::tab::{Origin, Tab};

/// Works with "outer" targets (CDP type `tab`, the parent of a `page`), which can be listed without attaching.
#[derive(Default)]
pub struct Foreground {
    /// A new tab's outer target is announced just before its page.
    newest: Mutex<Option<String>>,
    /// The outer target of each page. Unreliable for tabs from before we connected, which are announced in any order.
    outer: Mutex<HashMap<String, String>>,
    /// The outer targets of pop-ups that the user did not ask to see.
    popups: Mutex<HashSet<String>>,
}

impl Foreground {
    pub fn tab_created(&self, outer: String) {
        *self.newest.lock() = Some(outer);
    }

    /// It has an `opener` if it is a pop-up of ours.
    pub fn page_created(self: &Arc<Self>, root: &CdpSession, page: String, opener: Option<Arc<Tab>>) {
        let Some(outer) = self.newest.lock().take() else { return };
        self.outer.lock().insert(page, outer.clone());
        if let Some(opener) = opener {
            self.popups.lock().insert(outer.clone());
            tokio::spawn(self.clone().put_behind(root.clone(), outer, opener));
        }
    }

    pub fn forget(&self, target: &str) {
        self.outer.lock().remove(target);
        self.popups.lock().remove(target);
    }

    async fn put_behind(self: Arc<Self>, root: CdpSession, popup: String, opener: Arc<Tab>) -> Result<()> {
        let mut tabs = crate::cdp::targets::list(&root, Some(filter(&["tab"]))).await?;
        let in_front = tabs.iter().find(|tab| tab.target_id == popup).and_then(|tab| tab.embedder_data);
        let Some(place) = in_front.filter(|place| place.tab_active) else { return Ok(()) };
        let index = |tab: &TargetInfo| tab.embedder_data.map(|it| it.tab_strip_index);
        tabs.retain(|tab| index(tab).is_some_and(|index| index < place.tab_strip_index));
        tabs.retain(|tab| !self.popups.lock().contains(&tab.target_id));
        tabs.sort_by_key(|tab| std::cmp::Reverse(index(tab)));
        let window = window_of(&root, &popup).await?;
        for tab in tabs {
            if !window_of(&root, &tab.target_id).await.is_ok_and(|other| other == window) {
                continue;
            }
            // Whoever is looking at the opener may have asked for the pop-up.
            if self.shows(&tab, &opener) {
                self.popups.lock().remove(&popup);
                break;
            }
            // A pop-up goes after all the pinned tabs, whichever of them was in front.
            if tab.embedder_data.is_some_and(|it| it.tab_pinned && it.tab_strip_index > 0) {
                break;
            }
            return root.send(target::ActivateTargetParams::new(tab.target_id)).done().await;
        }
        Ok(())
    }

    fn shows(&self, outer: &TargetInfo, tab: &Tab) -> bool {
        match tab.origin {
            Origin::Claimed => outer.url == tab.url(),
            Origin::Opened { .. } => self.outer.lock().get(&tab.main_frame) == Some(&outer.target_id),
        }
    }
}

async fn window_of(root: &CdpSession, target: &str) -> Result<i64> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Window {
        window_id: i64,
    }
    let ask = browser::GetWindowForTargetParams { target_id: Some(target.to_owned().into()) };
    Ok(root.send(ask).read::<Window>().await?.window_id)
}
