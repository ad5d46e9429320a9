//! A profile that outlasts its sessions, one of which may use it at a time.

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tokio::time::timeout;

use super::Browser;
use crate::cdp::{browser, network, storage};
use crate::codes;
use crate::error::Result;
use crate::stored::StoredList;

/// How long the browser gets for each step of putting its affairs in order.
const CLOSING_LIMIT: Duration = Duration::from_secs(8);

pub struct Profile {
    folder: PathBuf,
    _lock: File,
}

impl Profile {
    pub fn claim(folder: &Path) -> Result<Self> {
        let unusable = |cause| codes::FILE.error(format!("cannot use the profile {folder:?}: {cause}"));
        DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(unusable)?;
        let lock = File::open(folder).map_err(unusable)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { folder: folder.to_owned(), _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                let name = folder.file_name().unwrap_or_default();
                Err(codes::PROFILE_IN_USE.error(format!("the profile {name:?} is in use by another session")))
            }
            Err(TryLockError::Error(cause)) => Err(unusable(cause)),
        }
    }

    pub fn user_data(&self) -> PathBuf {
        self.folder.join("browser")
    }

    /// Gives a new browser the cookies that the last one would have dropped. Many logins are such cookies.
    pub async fn reopen(&self, browser: &Browser) -> Result<()> {
        // Taken, so that a browser which crashes does not leave old logins to come back.
        let cookies = self.session_cookies().update(std::mem::take)?;
        if cookies.is_empty() {
            return Ok(());
        }
        browser.session.send(storage::SetCookiesParams::new(cookies)).done().await
    }

    /// The browser writes its cookies and storage out only now and then, and as it exits.
    pub async fn close(&self, browser: &Browser) -> Result<()> {
        let kept = timeout(CLOSING_LIMIT, self.keep_session_cookies(browser)).await;
        browser.session.post(browser::CloseParams::default());
        let exit = browser.process.lock().as_ref().map(|process| process.exit());
        let exited = timeout(CLOSING_LIMIT, futures_util::future::OptionFuture::from(exit)).await;
        exited.and(kept).unwrap_or_else(|_| Err(codes::BROWSER_SILENT.error("the browser did not close in time")))
    }

    async fn keep_session_cookies(&self, browser: &Browser) -> Result<()> {
        #[derive(Deserialize)]
        struct Jar {
            cookies: Vec<Value>,
        }
        let jar: Jar = browser.session.send(storage::GetCookiesParams::default()).read().await?;
        let passing = jar.cookies.into_iter().filter(|cookie| cookie["session"] == true);
        let passing = passing.filter_map(|cookie| serde_json::from_value(cookie).ok());
        let passing = passing.map(|cookie| network::CookieParam { expires: None, ..cookie }).collect();
        self.session_cookies().update(|cookies| *cookies = passing)
    }

    fn session_cookies(&self) -> StoredList<network::CookieParam> {
        StoredList::new(self.user_data().join("tabshell-session-cookies.json"), "cookies", codes::STORED_FILE)
    }
}
