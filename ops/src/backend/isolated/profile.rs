//! A profile that outlasts its sessions, one of which may use it at a time.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout};

use crate::backend::Link;
use crate::cdp::{CdpSession, browser, network, storage};
use crate::codes;
use crate::error::Result;
use crate::stored::StoredList;

/// How long the browser gets for each step of saving its data and exiting.
const CLOSING_LIMIT: Duration = Duration::from_secs(8);
const USER_DATA: &str = "browser";
const SAVE_INTERVAL: Duration = Duration::from_secs(1);
const EXIT_POLL: Duration = Duration::from_millis(20);

pub struct Profile {
    folder: PathBuf,
    _lock: File,
    cookies: Arc<SessionCookies>,
}

struct SessionCookies {
    file: StoredList<network::CookieParam>,
    /// What the file holds. Savers take turns, so that an older jar never replaces a newer one.
    saved: Mutex<Vec<network::CookieParam>>,
}

impl Profile {
    pub fn claim(folder: &Path) -> Result<Self> {
        let unusable = |cause| codes::FILE.error(format!("cannot use the profile {folder:?}: {cause}"));
        DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(unusable)?;
        let lock = File::open(folder).map_err(unusable)?;
        match lock.try_lock() {
            Ok(()) => {
                Ok(Self { folder: folder.to_owned(), _lock: lock, cookies: Arc::new(SessionCookies::of(folder)) })
            }
            Err(TryLockError::WouldBlock) => {
                let name = folder.file_name().unwrap_or_default();
                Err(codes::PROFILE_IN_USE.error(format!("the profile {name:?} is in use by another session")))
            }
            Err(TryLockError::Error(cause)) => Err(unusable(cause)),
        }
    }

    pub fn user_data(&self) -> PathBuf {
        self.folder.join(USER_DATA)
    }

    /// The browser of a session that was killed takes a moment to write its data out and exit. A new one that met it
    /// would hand over to it, and exit too.
    pub async fn wait_for_last_browser(&self) {
        let is_running = || {
            let owner = fs::read_link(self.user_data().join("SingletonLock")).ok()?;
            let process: libc::pid_t = owner.to_str()?.rsplit('-').next()?.parse().ok()?;
            // SAFETY: The call takes no pointers, and sends no signal.
            Some(process > 0 && unsafe { libc::getpgid(process) } == process)
        };
        let exit = async {
            // It is no child of ours, so nothing tells of its exit.
            while is_running() == Some(true) {
                sleep(EXIT_POLL).await;
            }
        };
        let _ = timeout(CLOSING_LIMIT, exit).await;
    }

    /// Restores the session cookies, which Chromium drops on exit although many logins depend on them. From then on
    /// they are saved as they change, since we may be killed.
    pub async fn reopen(&self, link: &Link) -> Result<()> {
        let cookies = self.cookies.file.read()?;
        // One at a time, so that a cookie which the browser no longer accepts does not cost the others.
        let set =
            |cookie: &network::CookieParam| link.session.send(storage::SetCookiesParams::new(vec![cookie.clone()]));
        let mut failures = join_all(cookies.iter().map(set)).await.into_iter().filter_map(Result::err);
        failures.find(|error| !error.is(codes::REFUSED)).map_or(Ok(()), Err)?;
        *self.cookies.saved.lock().await = cookies;
        tokio::spawn(self.cookies.clone().keep_saving(link.session.clone()));
        Ok(())
    }

    /// The browser writes its cookies and storage out only now and then, and as it exits.
    pub async fn close(&self, link: &Link) -> Result<()> {
        let kept = self.save(&link.session).await;
        // A browser that is exiting may answer with an empty jar.
        let _last_save = self.cookies.saved.lock().await;
        link.session.post(browser::CloseParams::default());
        let exit = link.process.lock().as_ref().map(|process| process.exit());
        let exited = timeout(CLOSING_LIMIT, futures_util::future::OptionFuture::from(exit)).await;
        exited.map_or_else(|_| Err(codes::BROWSER_SILENT.error("the browser did not close in time")), |_| kept)
    }

    /// Writes the session cookies down, if they have changed.
    pub async fn save(&self, browser: &CdpSession) -> Result<()> {
        self.cookies.save(browser).await
    }
}

impl SessionCookies {
    fn of(profile: &Path) -> Self {
        let file = profile.join(USER_DATA).join("tabshell-session-cookies.json");
        Self { file: StoredList::new(file, "cookies", codes::STORED_FILE), saved: Mutex::default() }
    }

    async fn save(&self, browser: &CdpSession) -> Result<()> {
        #[derive(Deserialize)]
        struct Jar {
            cookies: Vec<Value>,
        }
        let mut saved = self.saved.lock().await;
        let jar = timeout(CLOSING_LIMIT, browser.send(storage::GetCookiesParams::default()).read::<Jar>()).await;
        let jar = jar.map_err(|_| crate::cdp::browser_silent())??;
        let passing = jar.cookies.into_iter().filter(|cookie| cookie["session"] == true);
        let passing = passing.filter_map(|cookie| serde_json::from_value(cookie).ok());
        let passing: Vec<_> = passing.map(|cookie| network::CookieParam { expires: None, ..cookie }).collect();
        if *saved != passing {
            self.file.update(|cookies| cookies.clone_from(&passing))?;
            *saved = passing;
        }
        Ok(())
    }

    /// No event tells that a cookie has changed, and a person at the window or a page may change one at any time.
    async fn keep_saving(self: Arc<Self>, browser: CdpSession) {
        while !browser.is_closed() {
            sleep(SAVE_INTERVAL).await;
            let start = Instant::now();
            // The end of the session tries again, and reports a failure.
            let _ = self.save(&browser).await;
            // A large jar must not keep the browser busy.
            sleep((9 * start.elapsed()).min(SAVE_INTERVAL)).await;
        }
    }
}
