//! An open connection to a browser, with whatever must last as long as it does.

use std::path::PathBuf;
use std::time::Duration;

use parking_lot::Mutex;

use super::isolated::launch::Process;
use super::url::grid::Booking;
use super::url::sweeper::Sweeper;
use crate::cdp::{CdpSession, Reply, Transport, browser, browser_silent};
use crate::error::Result;

/// A batch starts its browsers outside any call, where nothing else would end the wait.
const SET_UP_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Link {
    /// The browser's own session, as opposed to a tab's.
    pub session: CdpSession,
    pub incoming: Incoming,
    /// Whether a new connection would have a provider or a Grid start another browser.
    pub is_on_demand: bool,
    /// Whether it is a headless shell that we have started.
    pub is_shell: bool,
    pub booking: Option<Booking>,
    pub sweeper: Option<Sweeper>,
    pub(super) process: Mutex<Option<Process>>,
}

/// Where the browser writes downloads.
#[derive(Clone)]
pub enum Incoming {
    /// A folder of ours, under their ids.
    Folder(PathBuf),
    /// Wherever it puts the user's own. It says where, and each of ours is taken from there.
    AmongUsers,
    /// On another machine.
    Elsewhere,
}

impl Link {
    pub(super) fn over(transport: impl Transport, incoming: Incoming) -> Self {
        Self::on(CdpSession::connect(transport), incoming)
    }

    fn on(session: CdpSession, incoming: Incoming) -> Self {
        Self {
            session,
            incoming,
            is_on_demand: false,
            is_shell: false,
            booking: None,
            sweeper: None,
            process: Mutex::default(),
        }
    }

    /// The same connection, for a borrower, who does not own the browser's process.
    pub fn share(&self) -> Self {
        Self { is_shell: self.is_shell, ..Self::on(self.session.clone(), self.incoming.clone()) }
    }

    /// Enables download events and, where the folder is ours, has the files saved there.
    pub fn download_behavior(&self, context: Option<browser::BrowserContextId>) -> browser::SetDownloadBehaviorParams {
        use browser::SetDownloadBehaviorBehavior::{AllowAndName, Default};
        let (behavior, download_path) = match &self.incoming {
            Incoming::Folder(folder) => (AllowAndName, Some(folder.to_string_lossy().into_owned())),
            Incoming::AmongUsers | Incoming::Elsewhere => (Default, None),
        };
        browser::SetDownloadBehaviorParams {
            behavior,
            browser_context_id: context,
            download_path,
            events_enabled: Some(true),
        }
    }

    /// Returns when the browser's process has gone, if it is ours.
    pub fn end_process(&self) {
        self.process.lock().take();
    }

    /// Waits for the replies to a new connection's first commands. Disconnects if they fail or this is cancelled.
    pub(super) async fn set_up(&self, replies: impl IntoIterator<Item = Reply>) -> Result<()> {
        self.in_time(Reply::all_done(replies)).await
    }

    pub(super) async fn in_time<T>(&self, answer: impl Future<Output = Result<T>>) -> Result<T> {
        let unfinished = scopeguard::guard(&self.session, CdpSession::disconnect);
        let answer = tokio::time::timeout(SET_UP_TIMEOUT, answer).await.map_err(|_| browser_silent())??;
        scopeguard::ScopeGuard::into_inner(unfinished);
        Ok(answer)
    }
}
