//! Downloads, from their start to a file in the session's folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use url::Url;

use super::Browser;
use super::attribution::Attribution;
use crate::backend::Incoming;
use crate::backend::extension::relay::Relay;
use crate::cdp::events::{DownloadBegan, DownloadProgress};
use crate::cdp::{CdpSession, Reply, browser};
use crate::codes;
use crate::error::{Error, MAKE_ROOM, Result};
use crate::notice::NoticeKind;
use crate::outbox::Topic;
use crate::policy::{Permission, Policy, has_no_site, parse_url};
use crate::text::{quote, short_name};
use crate::watched::Watched;

/// A server can send without end, and the disk is the user's.
const LARGEST_DOWNLOAD: u64 = 16 << 30;

#[derive(Default)]
pub struct Downloads(Watched<HashMap<String, Download>>);

struct Download {
    root: CdpSession,
    began: SystemTime,
    attribution: Attribution,
    /// The highest byte count reported. The browser resets its count when it retries or gives up.
    received: u64,
    was_cancelled: bool,
    /// In a folder of its own, so that two files of one name never meet.
    path: PathBuf,
    end: Option<Result<()>>,
    /// The sites of the file and of the page that started it, until downloads are known to be allowed from both.
    unapproved: Vec<Url>,
    /// Where the file waits, out of the script's reach, if it completes before it is approved.
    held: PathBuf,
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

impl Incoming {
    fn is_full(&self, received: u64) -> bool {
        const NEARLY_FULL: u64 = 1 << 20;
        let Self::Folder(folder) = self else { return false };
        folder.ancestors().find_map(free_bytes).is_some_and(|free| free < received + NEARLY_FULL)
    }
}

fn free_bytes(folder: &Path) -> Option<u64> {
    let disk = rustix::fs::fstatvfs(fs::File::open(folder).ok()?).ok()?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}

impl Download {
    /// Checks the download against the policy. Once allowed, the file is moved to where the script can read it.
    fn check(&mut self, policy: &Policy) -> Result<()> {
        let refusals = self.unapproved.iter().filter_map(|site| policy.check(Permission::Downloads, Some(site)).err());
        refusals.min_by_key(|refusal| refusal.question.is_some()).map_or(Ok(()), Err)?;
        if !std::mem::take(&mut self.unapproved).is_empty() && matches!(self.end, Some(Ok(()))) {
            self.end = Some(store_file(&self.held, &self.path, move_file));
        }
        Ok(())
    }

    fn store(&self, incoming: &Incoming, progress: &DownloadProgress) -> Result<()> {
        let source = match incoming {
            Incoming::Folder(folder) => folder.join(&progress.guid),
            Incoming::AmongUsers => (progress.file_path.clone().filter(|path| self.may_have_made(path)))
                .ok_or_else(|| codes::DOWNLOAD.error("its file was not found on this machine"))?,
            Incoming::Elsewhere => return Err(codes::DOWNLOAD.error("its file is on the browser's machine")),
        };
        let destination = if self.unapproved.is_empty() { &self.path } else { &self.held };
        store_file(&source, destination, if self.attribution == Attribution::Script { move_file } else { copy_file })
    }

    fn failure(&self, incoming: &Incoming, progress: &DownloadProgress) -> Error {
        let (received, reason) = (self.received, progress.interrupt_reason.as_deref());
        let refused = |words: &str| {
            codes::DOWNLOAD.error(words).with_hint("tab.goto(download.url()) shows what the server answers.")
        };
        match reason {
            _ if self.was_cancelled => codes::DOWNLOAD.error("canceled"),
            Some("USER_CANCELED") => codes::DOWNLOAD.error("canceled").with_hint("Ask the user, who cancelled it."),
            _ if reason == Some("FILE_NO_SPACE") || incoming.is_full(received) => {
                codes::FILE.error("the disk is full").with_hint(MAKE_ROOM)
            }
            Some("SERVER_BAD_CONTENT") => refused("the server has no such file"),
            Some("SERVER_FORBIDDEN" | "SERVER_UNAUTHORIZED") => refused("the server refused access to the file"),
            Some("NETWORK_FAILED") if received == 0 => refused("the connection failed before any of it arrived"),
            Some("SERVER_CONTENT_LENGTH_MISMATCH" | "NETWORK_FAILED" | "NETWORK_DISCONNECTED") => {
                codes::DOWNLOAD.error(format!("it stopped after {received} bytes: the connection broke"))
            }
            Some("SERVER_FAILED") => refused("the server gave an error status"),
            Some("SERVER_CERT_PROBLEM") => refused("the server's certificate is not trusted"),
            Some("SERVER_UNREACHABLE" | "NETWORK_SERVER_DOWN" | "NETWORK_TIMEOUT") => {
                refused("the server did not answer")
            }
            Some(reason) => codes::DOWNLOAD.error(format!("the browser gave it up with {}", quote(reason))),
            None if received > 0 => codes::DOWNLOAD.error(format!(
                "it stopped after {received} bytes: the connection broke, or it was cancelled in the browser"
            )),
            None => {
                refused("none of it arrived: the server gave an error or was not reached, or the browser refused it")
            }
        }
    }

    fn cancel(&mut self, id: &str) -> Result<Reply> {
        if self.attribution < Attribution::ProbablyScript {
            let error = codes::DOWNLOAD.error("the download may be the user's, so it was not cancelled");
            return Err(error.with_hint("Ask the user to cancel it."));
        }
        self.was_cancelled = true;
        Ok(self.root.send(browser::CancelDownloadParams::new(id)))
    }

    /// A browser behind a tunnel names a path of its own machine, where this one may have an older file.
    fn may_have_made(&self, path: &Path) -> bool {
        const EVENT_DELAY: Duration = Duration::from_secs(10);
        let made = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file);
        made.and_then(|file| file.created().or(file.modified()).ok()).is_some_and(|at| at + EVENT_DELAY > self.began)
    }
}

impl Downloads {
    pub(super) fn began(&self, browser: &Browser, root: &CdpSession, began: DownloadBegan) {
        let DownloadBegan { frame_id, guid: id, url, suggested_filename: name } = &began;
        let owner = browser.tabs.owner_of_download(frame_id);
        let attribution = Attribution::of_download(browser, owner.as_deref());
        if attribution == Attribution::User {
            return;
        }
        let plain_name = Path::new(short_name(name).trim_start_matches('.')).file_name().unwrap_or("download".as_ref());
        let page = browser.tabs.held().iter().find_map(|tab| tab.state.lock().frames.get(frame_id)?.site().ok()?);
        let mut unapproved: Vec<_> = parse_url(url).into_iter().chain(page).collect();
        if !unapproved.iter().all(has_no_site) {
            unapproved.retain(|site| !has_no_site(site));
        }
        let may_be_named = unapproved.iter().all(|site| browser.policy.check(Permission::Access, Some(site)).is_ok());
        let (url, name) = if may_be_named { (url.as_str(), name.as_str()) } else { ("", "download") };
        let mut downloads = self.0.lock();
        let folder = browser.policy.files().temporary_folder().join(format!("downloads/{}", downloads.len() + 1));
        let path = folder.join(plain_name);
        let started = format!("A download has started. Once whole, it will be at {}.", quote(&path.to_string_lossy()));
        let held = browser.services.scratch.path().join(format!("download-{}", downloads.len() + 1));
        let mut download = Download {
            root: root.clone(),
            began: SystemTime::now(),
            attribution,
            received: 0,
            was_cancelled: false,
            path,
            end: None,
            unapproved,
            held,
        };
        let verdict = download.check(&browser.policy);
        let is_denied = verdict.as_ref().is_err_and(|refusal| refusal.question.is_none());
        if is_denied && download.cancel(id).is_err() {
            return;
        }
        downloads.insert(id.clone(), download);
        drop(downloads);
        let text = match verdict {
            Ok(()) => started,
            Err(refusal) if refusal.question.is_some() => {
                format!("A download of {} is held until download.path() or saveAs() gets approval.", quote(name))
            }
            Err(refusal) => {
                format!("A download of {} was cancelled. {}", quote(name), refusal.message)
            }
        };
        browser.services.outbox.notify(NoticeKind::Download, id, text);
        if let Some(tab) = owner {
            browser.services.outbox.emit_if_subscribed(tab.id, Topic::Download, || Announcement {
                id,
                url,
                suggested_filename: name,
            });
        }
    }

    pub(super) fn progressed(&self, browser: &Browser, incoming: &Incoming, progress: &DownloadProgress) {
        let DownloadProgress { guid: id, state, .. } = progress;
        let is_too_large = progress.total_bytes.max(progress.received_bytes) > LARGEST_DOWNLOAD as f64;
        if let Some(download) = self.0.lock().get_mut(id) {
            download.received = download.received.max(progress.received_bytes as u64);
        }
        if state == "inProgress" && !is_too_large {
            return;
        }
        self.0.update(|downloads| {
            let Some(download) = downloads.get_mut(id).filter(|download| download.end.is_none()) else { return };
            let end = match state.as_str() {
                "completed" => download.store(incoming, progress),
                "inProgress" => {
                    // A download that may be the user's is not cancelled, and continues without us.
                    drop(download.cancel(id));
                    let message = format!("it is past the limit of {} GiB", LARGEST_DOWNLOAD >> 30);
                    Err(codes::DOWNLOAD.error(message).with_hint("Download it outside tabshell."))
                }
                _ => Err(download.failure(incoming, progress)),
            };
            download.end = Some(end.clone());
            let is_taken = download.attribution == Attribution::Script;
            if is_taken {
                browser.tell_host(Relay::UnlistDownload(id.clone()));
            }
            if !download.unapproved.is_empty() {
                return;
            }
            let path = quote(&download.path.to_string_lossy());
            let text = match end {
                Ok(()) if is_taken => format!("A download is at {path} until the session ends."),
                Ok(()) => format!(
                    "A download is at {path} until the session ends. It may be the user's, so they keep a copy."
                ),
                Err(error) => format!("The download for {path} failed: {}.", error.message),
            };
            browser.services.outbox.notify(NoticeKind::Download, id, text);
        });
    }

    pub(super) fn abandon(&self) {
        self.0.update(|downloads| {
            for download in downloads.values_mut().filter(|download| download.root.is_closed()) {
                download.end.get_or_insert(Err(codes::BROWSER_DIED.error("the connection to the browser ended first")));
            }
        });
    }

    /// Does the action once the download has ended, and gives the file's path.
    pub async fn act(&self, browser: &Browser, id: &str, action: &DownloadAction) -> Result<Option<PathBuf>> {
        let unknown = || codes::BAD_ARGUMENT.error("there is no such download");
        if let DownloadAction::Cancel = action {
            let cancelling = self.0.lock().get_mut(id).ok_or_else(unknown)?.cancel(id)?;
            return cancelling.await.map(|_| None);
        }
        self.0.lock().get_mut(id).ok_or_else(unknown)?.check(&browser.policy)?;
        let ended = self
            .0
            .wait_for(|downloads| downloads.get(id).and_then(|it| Some(it.end.clone()?.map(|()| it.path.clone()))));
        match (ended.await, action) {
            (Ok(path), DownloadAction::Delete) => {
                fs::remove_file(&path)
                    .map_err(|cause| codes::FILE.error(format!("cannot delete {path:?}: {cause}")))?;
                Ok(None)
            }
            (Err(_), DownloadAction::Delete) => Ok(None),
            (Err(error), _) => Err(error),
            (Ok(path), DownloadAction::SaveAs(destination)) => {
                browser.policy.files().copy(&path, destination).map(Some)
            }
            (Ok(path), _) => Ok(Some(path)),
        }
    }
}

fn move_file(source: &Path, destination: &Path) -> io::Result<()> {
    // The user's folder may be on another disk.
    fs::rename(source, destination).or_else(|_| copy_file(source, destination).and_then(|()| fs::remove_file(source)))
}

fn copy_file(source: &Path, destination: &Path) -> io::Result<()> {
    fs::copy(source, destination).map(drop)
}

fn store_file(source: &Path, destination: &Path, transfer: fn(&Path, &Path) -> io::Result<()>) -> Result<()> {
    let has_folder = destination.parent().map_or(Ok(()), fs::create_dir_all);
    has_folder.and_then(|()| transfer(source, destination)).map_err(|cause| {
        // There may be half a copy.
        let _ = fs::remove_file(destination);
        codes::FILE
            .error(format!("it could not be stored: {cause}"))
            .with_hint("Start the download again.")
            .caused_by(&cause)
    })
}
