//! Why the browser has detached the debugger. It gives the same reason when a tab closes, when the tab shows something
//! closed to extensions, and when it only follows a link for another application, such as `mailto:`.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::holding::TabFacts;
use super::{Host, TabNumber};
use crate::cdp::events::Detachment;
use crate::http::is_for_application;

/// How long a navigation gets to be handed to another application. That needs no network, so it is quick.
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
