//! What the browser remembers across tabs: cookies, and the permissions given to sites.

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Browser;
use super::contexts::ContextSession;
use super::set_cookie;
use crate::cdp::{keeping_empty_list, network, storage};
use crate::codes;
use crate::error::Result;
use crate::http::is_local;
use crate::notice::NoticeKind;
use crate::policy::{Pattern, Permission, Policy};
use crate::text::quote;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    name: String,
    value: String,
    domain: String,
    path: String,
    expires: f64,
    http_only: bool,
    secure: bool,
    #[serde(default = "lax")]
    same_site: network::CookieSameSite,
    #[serde(skip_serializing_if = "Option::is_none")]
    partition_key: Option<Partition>,
}

/// The top-level site under which a partitioned cookie is sent.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Partition {
    Whole(network::CookiePartitionKey),
    /// As Playwright writes it.
    Site(String),
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewCookie {
    name: String,
    value: String,
    url: Option<Url>,
    domain: Option<String>,
    path: Option<String>,
    /// Seconds since 1970, or -1 for a cookie that lasts as long as the browser.
    expires: Option<f64>,
    http_only: Option<bool>,
    secure: Option<bool>,
    same_site: Option<network::CookieSameSite>,
    partition_key: Option<Partition>,
}

fn lax() -> network::CookieSameSite {
    network::CookieSameSite::Lax
}

impl From<Partition> for network::CookiePartitionKey {
    fn from(partition: Partition) -> Self {
        match partition {
            Partition::Whole(key) => key,
            Partition::Site(site) => Self::new(site, true),
        }
    }
}

impl Cookie {
    /// Setting this removes the cookie.
    fn expired(self) -> network::CookieParam {
        network::CookieParam {
            domain: Some(self.domain),
            path: Some(self.path),
            secure: Some(self.secure),
            http_only: Some(self.http_only),
            expires: Some(network::TimeSinceEpoch::new(1.0)),
            partition_key: self.partition_key.map(Into::into),
            ..network::CookieParam::new(self.name, self.value)
        }
    }

    pub(super) fn is_in_place_of(&self, other: &Self) -> bool {
        (&self.name, &self.domain, &self.path) == (&other.name, &other.domain, &other.path)
    }

    pub(super) fn is_for(&self, sites: &Pattern) -> bool {
        let hosts = self.domain.strip_prefix('.').map(Pattern::at_or_below).or_else(|| Pattern::on_host(&self.domain));
        hosts.is_some_and(|hosts| hosts.overlaps(sites))
    }

    fn is_in_partition_of(&self, url: &Url) -> bool {
        let Some(key) = self.partition_key.clone().map(network::CookiePartitionKey::from) else { return true };
        let site = key.top_level_site.rsplit('/').next().unwrap_or_default();
        format!(".{}", url.host_str().unwrap_or_default()).ends_with(&format!(".{site}"))
    }

    fn goes_to(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let host_fits = host == self.domain.trim_start_matches('.')
            || (self.domain.starts_with('.') && host.ends_with(&self.domain));
        let is_below = |rest: &str| rest.is_empty() || rest.starts_with('/') || self.path.ends_with('/');
        let path_fits = url.path().strip_prefix(&self.path).is_some_and(is_below);
        host_fits && path_fits && (!self.secure || url.scheme() == "https" || is_local(url))
    }
}

fn check_host(policy: &Policy, domain: &str) -> Result<()> {
    policy.check_site(Permission::Cookies, Pattern::on_host(domain.trim_start_matches('.')).as_ref())
}

impl NewCookie {
    pub fn check(&self, policy: &Policy) -> Result<()> {
        match &self.url {
            Some(url) => policy.check_cookies_at(url),
            None => check_host(policy, self.domain.as_deref().unwrap_or_default()),
        }
    }

    fn into_parameter(self) -> Result<network::CookieParam> {
        let (domain, path, secure) = match (&self.url, self.domain, self.path) {
            (Some(url), None, None) if url.has_host() => {
                let folder = url.path().trim_end_matches(|character| character != '/');
                (url.host_str().map(str::to_owned), folder.to_owned(), Some(url.scheme() == "https"))
            }
            (None, Some(domain), Some(path)) => (Some(domain), path, None),
            _ => {
                let message =
                    format!("the cookie {} needs either a web url, or a domain and a path", quote(&self.name));
                return Err(codes::BAD_ARGUMENT.error(message));
            }
        };
        Ok(network::CookieParam {
            domain,
            path: Some(path),
            secure: secure.or(self.secure),
            http_only: self.http_only,
            same_site: self.same_site,
            partition_key: self.partition_key.map(Into::into),
            expires: self.expires.filter(|expires| *expires >= 0.0).map(network::TimeSinceEpoch::new),
            ..network::CookieParam::new(self.name, self.value)
        })
    }
}

/// Removes the cookies of refused sites, and returns whether there were any. `fate` words the notice.
fn take_out_refused(browser: &Browser, cookies: &mut Vec<Cookie>, fate: &str) -> bool {
    let refused = cookies.extract_if(.., |cookie| check_host(&browser.policy, &cookie.domain).is_err()).count();
    if refused > 0 {
        let text = format!("Cookies of sites that the script may not read were {fate}: {refused}.");
        browser.services.outbox.notify(NoticeKind::Policy, "cookies", text);
    }
    refused > 0
}

impl ContextSession {
    /// The cookies that would go to any of `urls`, or all of them.
    pub async fn cookies(&self, browser: &Browser, urls: &[Url]) -> Result<Vec<Cookie>> {
        let mut cookies = self.whole_jar().await?;
        if urls.is_empty() {
            take_out_refused(browser, &mut cookies, "left out");
        } else {
            cookies.retain(|cookie| urls.iter().any(|url| cookie.goes_to(url)));
        }
        Ok(cookies)
    }

    /// What the browser would send to `url`, the most specific first.
    pub async fn cookie_header(&self, url: &Url, is_cross_site: bool) -> Result<String> {
        let mut cookies = self.whole_jar().await?;
        cookies.retain(|cookie| cookie.goes_to(url) && cookie.is_in_partition_of(url));
        cookies.retain(|cookie| !is_cross_site || cookie.same_site == network::CookieSameSite::None);
        cookies.sort_by_key(|cookie| std::cmp::Reverse(cookie.path.len()));
        let pair = |Cookie { name, value, .. }| if name.is_empty() { value } else { format!("{name}={value}") };
        Ok(cookies.into_iter().map(pair).collect::<Vec<_>>().join("; "))
    }

    /// Takes in the `Set-Cookie` headers of a response. One that the browser refuses does not cost the others.
    pub async fn store_cookies(&self, url: &Url, headers: Vec<String>) -> Result<()> {
        let cookies = headers.iter().filter_map(|header| set_cookie::parse(header, url));
        let stored = join_all(cookies.map(|cookie| self.set_cookies(vec![cookie])).collect::<Vec<_>>()).await;
        stored.into_iter().filter_map(Result::err).find(|error| !error.is(codes::REFUSED)).map_or(Ok(()), Err)
    }

    pub async fn add_cookies(&self, cookies: Vec<NewCookie>) -> Result<()> {
        self.set_cookies(cookies.into_iter().map(NewCookie::into_parameter).collect::<Result<_>>()?).await
    }

    /// Keeps the cookies of refused sites: the script must not log the user out of them.
    pub async fn clear_cookies(&self, browser: &Browser) -> Result<()> {
        let mut cookies = self.whole_jar().await?;
        if take_out_refused(browser, &mut cookies, "kept") {
            return self.remove_cookies(cookies).await;
        }
        self.session.send(storage::ClearCookiesParams { browser_context_id: self.id.clone() }).done().await
    }

    pub(super) async fn remove_cookies(&self, cookies: Vec<Cookie>) -> Result<()> {
        self.set_cookies(cookies.into_iter().map(Cookie::expired).collect()).await
    }

    pub(super) async fn whole_jar(&self) -> Result<Vec<Cookie>> {
        #[derive(Deserialize)]
        struct Jar {
            cookies: Vec<Cookie>,
        }
        let ask = storage::GetCookiesParams { browser_context_id: self.id.clone() };
        Ok(self.session.send(ask).read::<Jar>().await?.cookies)
    }

    pub(super) async fn set_cookies(&self, cookies: Vec<network::CookieParam>) -> Result<()> {
        let set = storage::SetCookiesParams { cookies, browser_context_id: self.id.clone() };
        self.session.send(keeping_empty_list(&set, &["cookies"])).done().await
    }
}
