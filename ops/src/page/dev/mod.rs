//! `tab.dev`: why a page is broken or slow. All of it is worked out when it is asked for, from what the tab has kept.

mod findings;
mod issues;
pub mod logs;
mod masking;
mod notices;
mod objects;
mod places;
mod profile;
mod report;
mod report_text;
pub mod requests;
mod samples;
mod source;
mod trace;
mod vitals;

use std::time::Duration;

pub use notices::has_notices_to_explain;
use url::{Host, Url};

use super::Driver;
use crate::policy::addresses::{ADDRESS, REFUSED_SITE};

const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/dev.js"));
/// For each step that only adds detail, such as a source map. Without it the call still answers.
const DETAIL_TIMEOUT: Duration = Duration::from_secs(8);

fn is_under_development(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => {
            !name.contains('.') || [".localhost", ".test", ".local", ".internal"].iter().any(|end| name.ends_with(end))
        }
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_private() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unique_local(),
        None => url.scheme() == "file",
    }
}

impl Driver<'_> {
    /// What `step` gives, unless it takes too long or the page cannot answer, as while a dialog is open.
    async fn if_page_answers<T>(&self, step: impl Future<Output = T>) -> Option<T> {
        let is_stuck = |state: &crate::tab::State| {
            state.dialogs.open.is_some() || state.health.is_crashed || state.ending.is_some()
        };
        let limit = DETAIL_TIMEOUT.min(self.progress.time_left() / 3);
        tokio::select! {
            biased;
            done = tokio::time::timeout(limit, step) => done.ok(),
            () = self.tab.state.wait_until(is_stuck) => None,
        }
    }

    fn is_refused_address(&self, address: &str) -> bool {
        self.browser.policy.refuses_address(address)
    }
}
