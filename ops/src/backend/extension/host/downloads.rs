//! Picks out the downloads of a session's tabs. CDP reports that one begins, but only `chrome.downloads` has its file,
//! and that API names no tab. The two are matched by URL and order.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::client::Client;
use super::{Host, State};
use crate::cdp::events::DownloadBegan;
use crate::error::Result;

/// How long a pop-up's address may take to turn out to be a download.
const POPUP_DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Download {
    pub client: Arc<Client>,
    began: DownloadBegan,
    /// Set while this is only a guess from a pop-up's URL. Such a pop-up may close before we can attach to it.
    guessed_at: Option<Instant>,
    /// Its number in the browser's list.
    item: Option<i64>,
    is_cancelled: bool,
}

#[derive(Deserialize)]
pub struct Change {
    id: i64,
    filename: Option<IgnoredAny>,
    state: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    id: i64,
    url: String,
    final_url: String,
    filename: PathBuf,
    state: String,
    error: Option<String>,
}

impl Download {
    fn may_be(&self, item: &Item) -> bool {
        self.item.is_none() && [&item.url, &item.final_url].contains(&&self.began.url)
    }
}

impl State {
    pub(super) fn download_began(&mut self, client: &Arc<Client>, began: DownloadBegan) {
        client.emit("", "Browser.downloadWillBegin", &began);
        self.downloads.retain(|other| other.guessed_at.is_none() || other.began.url != began.url);
        self.downloads.push(Download {
            client: client.clone(),
            began,
            guessed_at: None,
            item: None,
            is_cancelled: false,
        });
    }

    pub(super) fn expect_download(&mut self, client: &Arc<Client>, opener: &str, url: &str) {
        let (guid, suggested_filename) = Default::default();
        let began = DownloadBegan { frame_id: opener.to_owned(), url: url.to_owned(), guid, suggested_filename };
        let guessed_at = Some(Instant::now());
        self.downloads.push(Download { client: client.clone(), began, guessed_at, item: None, is_cancelled: false });
    }

    fn place_of(&mut self, change: &Change, item: &Item) -> Option<usize> {
        self.downloads
            .retain(|download| download.guessed_at.is_none_or(|moment| moment.elapsed() < POPUP_DOWNLOAD_TIMEOUT));
        // Only a download that is just getting its file name is new. An older one may have the same URL.
        let is_new = change.filename.is_some() || item.filename.as_os_str().is_empty();
        let fits = |download: &Download| is_new && download.may_be(item);
        let find = |is_wanted: &dyn Fn(&Download) -> bool| self.downloads.iter().position(is_wanted);
        (find(&|download| download.item == Some(change.id)))
            .or_else(|| find(&|download| fits(download) && download.guessed_at.is_none()))
            .or_else(|| find(&fits))
    }
}

impl Host {
    /// `downloads.onCreated` directly follows the tab's CDP event, whereas file names arrive in any order.
    pub(super) fn download_listed(&self, item: &Item) {
        let mut state = self.state.lock();
        if let Some(download) = state.downloads.iter_mut().rfind(|it| it.guessed_at.is_none() && it.may_be(item)) {
            self.link(download, item.id);
        }
    }

    fn link(&self, download: &mut Download, item: i64) {
        if download.item.replace(item).is_none() && download.is_cancelled {
            self.extension.post("downloads.cancel", [item]);
        }
    }

    pub(super) async fn download_changed(self: Arc<Self>, change: Change) -> Result<()> {
        if self.state.lock().downloads.is_empty() || (change.filename.is_none() && change.state.is_none()) {
            return Ok(());
        }
        let [item]: [Item; 1] = self.extension.call("downloads.search", json!([{ "id": change.id }])).await?;
        let mut state = self.state.lock();
        let Some(place) = state.place_of(&change, &item) else { return Ok(()) };
        let download = &mut state.downloads[place];
        if download.guessed_at.take().is_some() {
            download.began.guid = format!("download-{}", change.id);
            download.began.suggested_filename = item.filename.file_name().unwrap_or_default().to_string_lossy().into();
            download.client.emit("", "Browser.downloadWillBegin", &download.began);
        }
        self.link(download, change.id);
        if item.state != "in_progress" {
            let Download { client, began, .. } = state.downloads.remove(place);
            let end = if item.state == "complete" { "completed" } else { "canceled" };
            let progress = json!({
                "guid": began.guid, "state": end, "filePath": item.filename.to_string_lossy(), "interruptReason": item.error,
            });
            client.state.lock().ended_downloads.insert(began.guid, change.id);
            client.emit("", "Browser.downloadProgress", progress);
        }
        Ok(())
    }

    pub(super) fn unlist_download(&self, client: &Client, guid: &str) {
        if let Some(item) = client.state.lock().ended_downloads.remove(guid) {
            self.extension.post("downloads.erase", json!([{ "id": item }]));
        }
    }

    pub(super) fn cancel_download(&self, client: &Client, guid: &str) {
        let mut state = self.state.lock();
        for download in state.downloads.iter_mut().filter(|it| *it.client == *client && it.began.guid == guid) {
            download.is_cancelled = true;
            download.item.into_iter().for_each(|item| self.extension.post("downloads.cancel", [item]));
        }
    }
}
