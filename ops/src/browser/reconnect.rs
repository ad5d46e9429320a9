//! What follows a broken connection. A browser that others use too may still be running, with the session's tabs.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::Browser;
use crate::cdp::{CdpSession, Closure};
use crate::codes;
use crate::error::Error;
use crate::notice::NoticeKind;
use crate::tab::{Detachment, Ending, Tab};

/// How long a failed call waits to learn whether its browser is still there.
const INQUIRY_LIMIT: Duration = Duration::from_secs(2);
/// For the background reconnect, which no call's deadline limits.
const BACKGROUND_LIMIT: Duration = Duration::from_secs(20);

impl Browser {
    pub(super) fn disconnected(self: &Arc<Self>, root: &CdpSession) {
        let text = match root.closure() {
            Some(Closure::Garbled) => {
                Some("The browser sent a message that is not CDP, so the connection to it was closed.".to_owned())
            }
            Some(closure @ Closure::Explained(_)) => {
                Some(format!("The browser was lost, since {}.", closure.error().message))
            }
            Some(Closure::Unexplained) | None => None,
        };
        if let Some(text) = text {
            self.services.outbox.notify(NoticeKind::Browser, "closure", text);
        }
        let may_return = self.may_outlast_connection();
        let ending = if may_return { Ending::Detached(Detachment::HostLost) } else { Ending::BrowserDied };
        self.tabs.end_where(ending, |tab| tab.browser.shares_connection_with(root));
        if self.last_connection().is_some_and(|last| last.session.shares_connection_with(root)) {
            self.tabs.end_where(Ending::Closed, |tab| tab.context.created_as.is_some());
            self.forget_contexts(|_| true);
        }
        if may_return && self.last_connection().is_some() {
            let browser = self.clone();
            tokio::spawn(async move { timeout(BACKGROUND_LIMIT, browser.reconnect()).await });
        }
    }

    /// Reattaches, on a new connection, the tabs that were held on a lost one.
    pub async fn reconnect(self: &Arc<Self>) {
        let is_cut_off = |tab: &Tab| matches!(tab.state.lock().ending, Some(Ending::Detached(Detachment::HostLost)));
        for tab in self.tabs.held().into_iter().filter(|tab| is_cut_off(tab)) {
            if is_cut_off(&tab) && self.tabs.reattach(self, tab).await.is_err() && self.connection().is_err() {
                return self.tabs.end_where(Ending::BrowserDied, is_cut_off);
            }
        }
    }

    /// A dead browser and a broken connection look the same until we try to connect again.
    pub async fn tell_which_broke(self: &Arc<Self>, error: Error) -> Error {
        if !(error.is(codes::BROWSER_DIED) || error.is(codes::HOST_LOST)) || !self.may_outlast_connection() {
            return error;
        }
        let was_connected = self.connection().is_ok();
        match timeout(INQUIRY_LIMIT, self.connect()).await {
            Ok(Err(_)) => codes::BROWSER_DIED
                .error("the browser has exited, or can no longer be reached")
                .with_hint("Once it is running again, browser.tabs.new() connects to it."),
            _ if was_connected || error.is(codes::HOST_LOST) => error,
            _ => codes::HOST_LOST.error("the connection to the browser broke"),
        }
    }

    /// A context that was lent is not found again by a new connection.
    fn may_outlast_connection(&self) -> bool {
        let own = self.last_connection().filter(|connection| connection.context.is_none());
        self.backend.may_outlast(own.as_ref().map(|connection| &connection.link))
    }
}
