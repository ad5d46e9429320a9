//! Downloads, from their start to a file in the session's folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::Shared;
use crate::cdp::events::{DownloadBegan, DownloadProgress};
use crate::cdp::{Session, browser};
use crate::codes;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::outbox::Topic;
use crate::policy::{Permission, parse_url};
use crate::text::quote;
use crate::watched::Watched;

#[derive(Default)]
pub struct Downloads(Watched<HashMap<String, Download>>);

/// Where the browser writes downloads.
pub(super) enum Incoming {
    /// A folder of ours, under their ids.
    Folder(PathBuf),
    /// Wherever it puts the user's own. It says where, and each of ours is taken from there.
    AmongUsers,
    /// On another machine.
    Elsewhere,
}

struct Download {
    browser: Session,
    began: SystemTime,
    /// In a folder of its own, so that two files of one name never meet.
    path: PathBuf,
    end: Option<Result<(), &'static str>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DownloadAction {
    Path,
    SaveAs(PathBuf),
    Cancel,
    Delete,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Announcement<'a> {
    id: &'a str,
    url: &'a str,
    suggested_filename: &'a str,
}

impl Download {
    fn store(&self, incoming: &Incoming, progress: &DownloadProgress) -> Result<(), &'static str> {
        let source = match incoming {
            Incoming::Folder(folder) => folder.join(&progress.guid),
            Incoming::AmongUsers => (progress.file_path.clone().filter(|path| self.may_have_made(path)))
                .ok_or("its file was not found on this machine")?,
            Incoming::Elsewhere => return Err("its file is on the browser's machine"),
        };
        let move_here = || -> io::Result<()> {
            self.path.parent().map(fs::create_dir_all).transpose()?;
            // The user's folder may be on another disk.
            fs::rename(&source, &self.path)
                .or_else(|_| fs::copy(&source, &self.path).and_then(|_| fs::remove_file(&source)))
        };
        move_here().map_err(|_| "it could not be stored")
    }

    /// A browser behind a tunnel names a path of its own machine, where this one may have an older file.
    fn may_have_made(&self, path: &Path) -> bool {
        const DELAY_OF_NEWS: Duration = Duration::from_secs(10);
        let made = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file);
        made.and_then(|file| file.created().or(file.modified()).ok()).is_some_and(|at| at + DELAY_OF_NEWS > self.began)
    }
}

impl Downloads {
    pub(super) fn began(&self, shared: &Shared, browser: &Session, began: DownloadBegan) {
        let DownloadBegan { frame_id, guid: id, url, suggested_filename: name } = &began;
        let owner = shared.tabs.owner_of_download(frame_id);
        if owner.is_none() && !shared.config.browser.is_isolated() {
            return;
        }
        let plain_name = Path::new(name.trim_start_matches('.')).file_name().unwrap_or("download".as_ref());
        let mut downloads = self.0.lock();
        let folder = shared.policy.files().temporary_folder().join(format!("downloads/{}", downloads.len() + 1));
        let path = folder.join(plain_name);
        let text = format!("A download has started. Once whole, it will be at {}.", quote(&path.to_string_lossy()));
        downloads.insert(id.clone(), Download { browser: browser.clone(), began: SystemTime::now(), path, end: None });
        drop(downloads);
        if parse_url(url).and_then(|url| shared.policy.check(Permission::Downloads, Some(&url))).is_err() {
            browser.post(browser::CancelDownloadParams::new(id.clone()));
        }
        shared.outbox.notify(NoticeKind::Download, id, text);
        if let Some(tab) = owner {
            shared.outbox.emit_if_heard(tab, Topic::Download, || Announcement { id, url, suggested_filename: name });
        }
    }

    pub(super) fn progressed(&self, shared: &Shared, incoming: &Incoming, progress: &DownloadProgress) {
        let DownloadProgress { guid: id, state, .. } = progress;
        if state == "inProgress" {
            return;
        }
        self.0.update(|downloads| {
            let Some(download) = downloads.get_mut(id).filter(|download| download.end.is_none()) else { return };
            let end = if state == "completed" { download.store(incoming, progress) } else { Err("canceled") };
            let path = quote(&download.path.to_string_lossy());
            let text = match end {
                Ok(()) => format!("A download is at {path} until the session ends."),
                Err(reason) => format!("The download for {path} failed: {reason}."),
            };
            shared.outbox.notify(NoticeKind::Download, id, text);
            download.end = Some(end);
        });
    }

    pub(super) fn abandon(&self) {
        self.0.update(|downloads| {
            for download in downloads.values_mut() {
                download.end.get_or_insert(Err("the browser exited"));
            }
        });
    }

    /// Does the action once the download has ended, and gives the file's path.
    pub async fn act(&self, shared: &Shared, id: &str, action: &DownloadAction) -> Result<Option<PathBuf>> {
        let browser = self.0.lock().get(id).map(|download| download.browser.clone());
        let browser = browser.ok_or_else(|| codes::BAD_ARGUMENT.error("there is no such download"))?;
        if let DownloadAction::Cancel = action {
            return browser.send(browser::CancelDownloadParams::new(id)).await.map(|_| None);
        }
        let ended =
            self.0.wait_for(|downloads| downloads.get(id).and_then(|it| Some(it.end?.map(|()| it.path.clone()))));
        match (ended.await, action) {
            (Ok(path), DownloadAction::Delete) => {
                fs::remove_file(&path)
                    .map_err(|cause| codes::FILE.error(format!("cannot delete {path:?}: {cause}")))?;
                Ok(None)
            }
            (Err(_), DownloadAction::Delete) => Ok(None),
            (Err(reason), _) => Err(codes::DOWNLOAD.error(reason)),
            (Ok(path), DownloadAction::SaveAs(destination)) => shared.policy.files().copy(&path, destination).map(Some),
            (Ok(path), _) => Ok(Some(path)),
        }
    }
}
