//! What the browser remembers across tabs: cookies, and the permissions given to sites.

use serde::{Deserialize, Serialize};
use url::Url;

use super::Browser;
use crate::Shared;
use crate::cdp::{Reply, browser, keeping_empty_list, network, storage};
use crate::codes;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::policy::{Pattern, Permission, Policy};
use crate::text::quote;

#[derive(Debug, Serialize, Deserialize)]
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
}

#[derive(Debug, Deserialize)]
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
}

fn lax() -> network::CookieSameSite {
    network::CookieSameSite::Lax
}

impl Cookie {
    fn goes_to(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let is_local = host == "localhost" || host.ends_with(".localhost");
        let host_fits = host == self.domain.trim_start_matches('.')
            || (self.domain.starts_with('.') && host.ends_with(&self.domain));
        host_fits && url.path().starts_with(&self.path) && (!self.secure || url.scheme() == "https" || is_local)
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
            expires: self.expires.filter(|expires| *expires >= 0.0).map(network::TimeSinceEpoch::new),
            ..network::CookieParam::new(self.name, self.value)
        })
    }
}

impl Browser {
    /// The cookies that would go to any of `urls`, or all of them.
    pub async fn cookies(&self, shared: &Shared, urls: &[Url]) -> Result<Vec<Cookie>> {
        #[derive(Deserialize)]
        struct Jar {
            cookies: Vec<Cookie>,
        }
        let mut jar: Jar =
            self.session.send(storage::GetCookiesParams { browser_context_id: self.context.clone() }).read().await?;
        jar.cookies.retain(|cookie| urls.is_empty() || urls.iter().any(|url| cookie.goes_to(url)));
        let is_refused = |cookie: &mut Cookie| urls.is_empty() && check_host(&shared.policy, &cookie.domain).is_err();
        let withheld = jar.cookies.extract_if(.., is_refused).count();
        if withheld > 0 {
            let text = format!("Cookies of sites that the script may not read were left out: {withheld}.");
            shared.outbox.notify(NoticeKind::Policy, "cookies", text);
        }
        Ok(jar.cookies)
    }

    pub async fn add_cookies(&self, cookies: Vec<NewCookie>) -> Result<()> {
        let cookies = cookies.into_iter().map(NewCookie::into_parameter).collect::<Result<_>>()?;
        let set = storage::SetCookiesParams { cookies, browser_context_id: self.context.clone() };
        self.session.send(keeping_empty_list(&set, &["cookies"])).done().await
    }

    pub async fn clear_cookies(&self) -> Result<()> {
        self.session.send(storage::ClearCookiesParams { browser_context_id: self.context.clone() }).done().await
    }

    pub async fn grant_permissions(&self, names: Vec<String>, origin: Option<Url>) -> Result<()> {
        let grant = |name| {
            self.session.send(browser::SetPermissionParams {
                browser_context_id: self.context.clone(),
                origin: origin.as_ref().map(|url| url.origin().ascii_serialization()),
                ..browser::SetPermissionParams::new(
                    browser::PermissionDescriptor::new(name),
                    browser::PermissionSetting::Granted,
                )
            })
        };
        let replies: Vec<_> = names.into_iter().map(grant).collect();
        Reply::all_done(replies).await
    }

    pub async fn clear_permissions(&self) -> Result<()> {
        self.session.send(browser::ResetPermissionsParams { browser_context_id: self.context.clone() }).done().await
    }
}
