//! One browser for session after session.

use tabshell_ops::Result;

use super::SessionBuilder;

/// Keeps one browser running for sessions that take turns, and gives each a fresh context in it. That is far quicker
/// than a browser for each, and they share no tabs, cookies or storage.
#[derive(Debug, Clone)]
pub struct Lender(pub(super) tabshell_ops::Lender);

impl Lender {
    /// A lender for sessions with these settings. `None` for a profile, whose logins a fresh context would not have.
    /// For the same reason the user's Chrome is only looked for, and each session connects to it by itself.
    pub fn new(settings: &SessionBuilder) -> Result<Option<Self>> {
        Ok(settings.prepared_config()?.new_lender()?.map(Self))
    }

    /// Starts the browser now, unless it is running.
    pub async fn start(&self) -> Result<()> {
        self.0.start().await
    }

    /// Ends the browser.
    pub async fn close(&self) {
        self.0.close().await;
    }
}

impl SessionBuilder {
    /// Uses the browser of a lender that was made with the same settings. The last borrower must have been closed.
    pub fn borrow_from(mut self, lender: &Lender) -> Self {
        self.lender = Some(lender.clone());
        self
    }
}
