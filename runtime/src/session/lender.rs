//! One browser for session after session.

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use tabshell_ops::Result;

use super::SessionBuilder;
use super::link::{KernelHost, Link};

/// Keeps one browser running for sessions that take turns, and gives each a context in it that is new or has been
/// emptied. That is far quicker than a browser for each, and they share no tabs, cookies or storage.
#[derive(Clone)]
pub struct Lender {
    pub(super) browser: tabshell_ops::Lender,
    /// Starts while the session before its own is still at work.
    next_kernel: Arc<Mutex<Option<Link>>>,
}

impl fmt::Debug for Lender {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Lender")
    }
}

impl Lender {
    /// A lender for sessions with these settings. `None` for a profile, whose logins a fresh context would not have.
    /// For the same reason the user's Chrome is only looked for, and each session connects to it by itself.
    pub fn new(settings: &SessionBuilder) -> Result<Option<Self>> {
        Ok(settings.prepared_config()?.new_lender()?.map(|browser| Self { browser, next_kernel: Arc::default() }))
    }

    /// Starts the browser now, unless it is running.
    pub async fn start(&self) -> Result<()> {
        self.browser.start().await
    }

    /// Ends the browser.
    pub async fn close(&self) {
        self.browser.close().await;
        let unused = self.next_kernel.lock().take();
        if let Some(kernel) = unused {
            kernel.end().await;
        }
    }

    pub(super) fn take_kernel(&self, host: KernelHost) -> Result<Link> {
        let mut next = self.next_kernel.lock();
        let kernel = next.take_if(|kernel| kernel.is_running()).map_or_else(|| Link::start(host), Ok)?;
        *next = Link::start(host).ok();
        Ok(kernel)
    }
}

impl SessionBuilder {
    /// Uses the browser of a lender that was made with the same settings. The last borrower must have been closed.
    pub fn borrow_from(mut self, lender: &Lender) -> Self {
        self.lender = Some(lender.clone());
        self
    }
}
