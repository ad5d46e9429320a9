//! A profile's logins, lent to the skill that its session calls.
//!
//! One browser at a time can use a profile, and a browser's flags hold the site rules of one session. So the skill gets
//! a browser of its own, with a copy of what the profile has for its sites, and what it changes is copied back.

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use url::Url;

use super::Browser;
use super::cookies::Cookie;
use super::storage::{OriginState, StorageState};
use crate::error::Result;
use crate::json;
use crate::policy::Pattern;

/// The cookies and storage of some sites. Clones share them.
#[derive(Clone)]
pub struct Logins(Arc<Loan>);

struct Loan {
    sites: Vec<Pattern>,
    lent: StorageState<Cookie>,
    /// What the borrower had as it closed.
    returned: Mutex<Option<StorageState<Cookie>>>,
}

impl Logins {
    pub(crate) fn as_starting_state(&self) -> Result<StorageState> {
        json::read(&json::write(&self.0.lent)?)
    }
}

impl Browser {
    pub async fn lend_logins(self: &Arc<Self>, sites: &[Pattern]) -> Result<Logins> {
        // A page may keep what no file can hold, such as a key that cannot be exported.
        let lent = match self.state_of(sites, true).await {
            Ok(whole) => whole,
            Err(_) => self.state_of(sites, false).await?,
        };
        Ok(Logins(Arc::new(Loan { sites: sites.to_vec(), lent, returned: Mutex::default() })))
    }

    /// For the borrower, before it closes.
    pub(super) async fn return_logins(self: &Arc<Self>, Logins(loan): &Logins) -> Result<()> {
        let state = self.state_of(&loan.sites, false).await?;
        *loan.returned.lock() = Some(state);
        Ok(())
    }

    /// Takes only the borrower's changes, since this browser's own tabs may have made others meanwhile.
    pub async fn take_back_logins(self: &Arc<Self>, Logins(loan): &Logins) -> Result<()> {
        let Some(StorageState { cookies, origins }) = loan.returned.lock().take() else { return Ok(()) };
        let connected = self.connect_to(&self.own_context).await?;
        let removed = loan.lent.cookies.iter().filter(|old| !cookies.iter().any(|new| new.is_in_place_of(old)));
        connected.remove_cookies(removed.cloned().collect()).await?;
        connected.add_cookies(json::read(&json::write(&changed(&cookies, &loan.lent.cookies))?)?).await?;
        let calls = origins.iter().filter_map(|new| {
            let old = loan.lent.origins.iter().find(|old| old.origin == new.origin);
            let old = old.map_or(&[][..], |old| &old.local_storage);
            let (added, gone) = (changed(&new.local_storage, old), changed(old, &new.local_storage));
            let call = format!("changeItems({}, {})", serde_json::json!(gone), serde_json::json!(added));
            Some((new.url().ok()?, call)).filter(|_| !added.is_empty() || !gone.is_empty())
        });
        self.call_in_origins::<()>(&self.own_context, &connected, calls.collect()).await.map(drop)
    }

    async fn state_of(self: &Arc<Self>, sites: &[Pattern], with_databases: bool) -> Result<StorageState<Cookie>> {
        let connected = self.connect_to(&self.own_context).await?;
        let mut cookies = connected.whole_jar().await?;
        cookies.retain(|cookie| sites.iter().any(|site| cookie.is_for(site)));
        // The browser does not list the origins that have storage, so a wildcard gets only those that were visited.
        let named = sites.iter().filter_map(|site| {
            Url::parse(&site.to_string()).ok().filter(|url| Pattern::origin_of(url).as_ref() == Some(site))
        });
        let is_wanted = |url: &Url| {
            let is_declared =
                Pattern::origin_of(url).is_some_and(|origin| sites.iter().any(|site| site.contains(&origin)));
            is_declared && self.policy.denial_of(url.as_str()).is_none()
        };
        let visited = self.own_context.origins.lock().clone();
        let origins: std::collections::BTreeSet<_> = named.chain(visited).filter(is_wanted).collect();
        let calls = origins.into_iter().map(|url| (url, format!("read({with_databases})"))).collect();
        let origins: Vec<OriginState> = self.call_in_origins(&self.own_context, &connected, calls).await?;
        Ok(StorageState { cookies, origins })
    }
}

fn changed<'a, T: Serialize>(all: &'a [T], before: &[T]) -> Vec<&'a T> {
    let before: Vec<_> = before.iter().map(|item| serde_json::json!(item)).collect();
    all.iter().filter(|item| !before.contains(&serde_json::json!(item))).collect()
}

impl fmt::Debug for Logins {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Logins")
    }
}
