//! Waits for a page to catch up, by a command that changes nothing and that the page's own process must answer.

use super::{CdpSession, Reply, runtime};
use crate::error::Result;

impl CdpSession {
    /// Resolves once the page has dealt with all that was sent before. A navigation under way holds it back.
    pub fn round_trip(&self) -> Reply {
        self.send(runtime::GetIsolateIdParams::default())
    }

    /// The same, in order with the events, and whether or not the page is still there.
    pub fn after_round_trip(&self, then: impl FnOnce(Result<()>) + Send + 'static) {
        self.send_then(runtime::GetIsolateIdParams::default(), |reply| then(reply.map(drop)));
    }
}
