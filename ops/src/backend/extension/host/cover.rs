//! On Linux, Chromium activates a window for any press in its selected tab. So while the script presses there, and the
//! user is elsewhere, a blank tab of ours is selected instead.

use serde::Deserialize;
use serde_json::{Value, json};

use super::holding::TabFacts;
use super::{Host, TabNumber};
use crate::backend::extension::install::ORIGIN;
use crate::error::Result;
use crate::platform::PRESS_ACTIVATES_WINDOW;

const PAGE: &str = "cover.html";

/// It is kept for the next press until its tab is released.
#[derive(Clone, Copy)]
pub struct Cover {
    pub tab: TabNumber,
    window: i64,
    pub is_shown: bool,
}

pub fn is_cover(tab: &TabFacts) -> bool {
    tab.address().strip_prefix(ORIGIN) == Some(PAGE)
}

impl Host {
    pub(super) async fn cover(&self, tab: TabNumber) -> Result<()> {
        #[derive(Deserialize)]
        struct Window {
            focused: bool,
            r#type: String,
        }
        if !PRESS_ACTIVATES_WINDOW || !self.state.lock().shown.contains(&tab) {
            return Ok(());
        }
        let TabFacts { active: true, window_id, .. } = self.extension.call("tabs.get", [tab]).await? else {
            return Ok(());
        };
        let window: Window = self.extension.call("windows.get", [window_id]).await?;
        if window.focused {
            return Ok(());
        }
        // A pop-up's window has room for no other tab.
        if window.r#type != "normal" {
            self.give_focus_back(tab);
            return Ok(());
        }
        let kept = self.state.lock().holds.get_mut(&tab).and_then(|hold| hold.cover.take());
        let cover = match kept {
            Some(kept) if kept.window == window_id && self.select(kept.tab).await.is_ok() => kept.tab,
            _ => {
                if let Some(kept) = kept {
                    self.extension.post("tabs.remove", [kept.tab]);
                }
                // A tab that is selected as it is made takes the focus.
                let new = json!([{ "url": PAGE, "windowId": window_id, "active": false }]);
                let TabFacts { id, .. } = self.extension.call("tabs.create", new).await?;
                self.select(id).await?;
                id
            }
        };
        let cover = Cover { tab: cover, window: window_id, is_shown: true };
        match self.state.lock().holds.get_mut(&tab) {
            Some(hold) => hold.cover = Some(cover),
            None => self.remove_cover(tab, &cover),
        }
        Ok(())
    }

    pub(super) async fn uncover(&self, tab: TabNumber) -> Result<()> {
        let shown = self.state.lock().holds.get_mut(&tab).and_then(|hold| {
            let cover = hold.cover.as_mut()?;
            std::mem::take(&mut cover.is_shown).then_some(cover.tab)
        });
        let Some(cover) = shown else { return Ok(()) };
        // The user may have chosen another tab meanwhile.
        if self.extension.call::<TabFacts>("tabs.get", [cover]).await?.active { self.select(tab).await } else { Ok(()) }
    }

    pub(super) fn remove_cover(&self, tab: TabNumber, cover: &Cover) {
        if cover.is_shown {
            self.extension.post("tabs.update", json!([tab, { "active": true }]));
        }
        self.extension.post("tabs.remove", [cover.tab]);
    }

    pub(super) async fn select(&self, tab: TabNumber) -> Result<()> {
        self.extension.call::<Value>("tabs.update", json!([tab, { "active": true }])).await.map(drop)
    }
}
