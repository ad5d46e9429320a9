//! A tab's back/forward history.

use serde::Deserialize;

use super::Tab;
use crate::cdp::page;
use crate::error::Result;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct History {
    current_index: usize,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub id: i64,
    pub url: String,
    pub title: String,
    pub transition_type: String,
}

impl History {
    /// The entry that is so many steps ahead of the current one.
    pub fn at(&self, distance: isize) -> Option<&Entry> {
        self.entries.get(self.current_index.checked_add_signed(distance)?)
    }
}

impl Tab {
    /// The browser process answers this, so it works on a hung page too.
    pub async fn history(&self) -> Result<History> {
        self.session.send(page::GetNavigationHistoryParams::default()).read().await
    }
}
