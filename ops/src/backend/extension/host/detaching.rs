//! Why the browser has detached the debugger. It gives one reason for a tab that has closed, for one that it now keeps
//! extensions from, and for one that only set out for another application, as by a `mailto:` link.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::holding::TabFacts;
use super::{Host, TabNumber};
use crate::cdp::events::Detachment;
use crate::http::is_for_application;

/// How long a navigation gets to end in another application. That takes no request.
const HAND_OVER_TIMEOUT: Duration = Duration::from_secs(1);

impl Host {
    pub(super) fn detached(self: &Arc<Self>, tab: TabNumber) {
        let state = self.state.lock();
        let Some(hold) = state.holds.get(&tab) else { return };
        let (host, session, called) = (self.clone(), hold.session.clone(), hold.called_application.clone());
        tokio::spawn(async move {
            let Ok(facts) = host.extension.call::<TabFacts>("tabs.get", [tab]).await else { return host.closed(tab) };
            if facts.status == "loading" {
                let _ = timeout(HAND_OVER_TIMEOUT, called.cancelled()).await;
            }
            // The session may have been told meanwhile, and have attached again.
            if host.state.lock().sessions.contains_key(&session) {
                host.lose(
                    tab,
                    if called.is_cancelled() { Detachment::CalledApplication } else { Detachment::OffLimits },
                );
            }
        });
    }

    /// For each navigation that has ended, in any frame.
    pub(super) fn note_application(&self, tab: TabNumber, address: &str) {
        if let Some(hold) = self.state.lock().holds.get(&tab).filter(|_| is_for_application(address)) {
            hold.called_application.cancel();
        }
    }
}
