//! A script's own HTTP requests. They go by the site rules at every redirect, and share nothing with the browser.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method, Response, StatusCode, redirect};
use serde::{Deserialize, Serialize};
use tokio::sync::{OnceCell, oneshot};
use url::{Host, Url};

use super::Session;
use crate::error::{Error, Result};
use crate::json::Bytes;
use crate::policy::{Permission, Proxy, refusal};
use crate::progress::{Progress, Receipt};
use crate::rights::link_local::is_link_local;
use crate::text::{quote, quote_url};
use crate::{codes, http};

const MOST_REDIRECTS: usize = 20;
const LARGEST_BODY: usize = 32 << 20;
/// How long a server may stay silent.
const SILENCE_LIMIT: Duration = Duration::from_secs(60);
/// Behind a proxy, this machine may have no answer for a name.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, Deserialize)]
pub struct Fetch {
    /// What the script's signal aborts it by.
    id: String,
    pub url: Url,
    pub method: String,
    headers: Vec<(String, String)>,
    /// In base64.
    body: Option<String>,
    redirect: OnRedirect,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum OnRedirect {
    Follow,
    Manual,
    Error,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fetched {
    url: Url,
    redirected: bool,
    status: u16,
    status_text: &'static str,
    headers: Vec<(String, String)>,
    body: Bytes,
}

/// What a session's fetches share.
#[derive(Default)]
pub struct Fetches {
    /// Direct and by the environment's proxy, each for `http:` and for `https:`.
    clients: [[OnceCell<Client>; 2]; 2],
    /// Dropping a sender aborts its fetch.
    underway: Mutex<HashMap<String, oneshot::Sender<()>>>,
}

/// Judges a name by the very addresses that are then connected to.
struct GuardedResolver;

impl Fetch {
    pub async fn send(self, session: &Session, progress: &Progress) -> Result<Fetched> {
        let (sender, aborted) = oneshot::channel();
        session.fetches.underway.lock().retain(|_, other| !other.is_closed());
        session.fetches.underway.lock().insert(self.id.clone(), sender);
        tokio::select! {
            fetched = self.follow(session, progress) => fetched,
            _ = aborted => Err(codes::FETCH.error("the fetch was aborted")),
        }
    }

    async fn follow(self, session: &Session, progress: &Progress) -> Result<Fetched> {
        let Self { mut url, method, headers, body, redirect, .. } = self;
        let wrong = |what: String| codes::BAD_ARGUMENT.error(format!("fetch: {what} is not valid"));
        let mut method = method.parse::<Method>().map_err(|_| wrong(format!("the method {}", quote(&method))))?;
        let mut headers = header_map(&headers).map_err(|name| wrong(format!("the header {}", quote(name))))?;
        let mut body = body.map(|it| BASE64_STANDARD.decode(it)).transpose().map_err(|_| wrong("the body".into()))?;
        // The session may not have connected to it yet.
        session.first.backend.hide_endpoint(session.policy());

        for hop in 0..=MOST_REDIRECTS {
            check_destination(&url)?;
            // Asked here, since to start over after an approval would send the earlier requests again.
            let _passes = session.policy().approve(|| session.policy().admit(Permission::Access, &url)).await?;
            let client = session.fetches.client_for(&url).await?;
            let mut request = client.request(method.clone(), url.clone()).headers(headers.clone());
            if matches!(method, Method::POST | Method::PUT | Method::PATCH) && body.as_ref().is_none_or(Vec::is_empty) {
                request = request.header(header::CONTENT_LENGTH, 0);
            }
            if let Some(body) = body.clone() {
                request = request.body(body);
            }
            let receipt = |sent: &reqwest::Result<_>| match sent {
                Err(cause) if hop == 0 && cause.is_connect() => Receipt::Nothing,
                _ => Receipt::Possible,
            };
            let sent =
                if method.is_safe() { request.send().await } else { progress.send(request.send(), receipt).await };
            let response = sent.map_err(|cause| failed(&url, http::failure(cause)))?;
            let Some(location) = location_of(&response).filter(|_| redirect != OnRedirect::Manual) else {
                return read(response, url, hop > 0).await;
            };
            if redirect == OnRedirect::Error {
                return Err(failed(&url, "it redirects, and the script asked for an error then"));
            }
            let next = url.join(&location).map_err(|cause| failed(&url, format!("its redirect is wrong: {cause}")))?;
            if turns_into_get(response.status(), &method) {
                (method, body) = (Method::GET, None);
                use header::{CONTENT_ENCODING, CONTENT_LANGUAGE, CONTENT_LOCATION, CONTENT_TYPE};
                for of_body in [CONTENT_ENCODING, CONTENT_LANGUAGE, CONTENT_LOCATION, CONTENT_TYPE] {
                    headers.remove(of_body);
                }
            }
            if next.origin() != url.origin() {
                for credential in [header::AUTHORIZATION, header::PROXY_AUTHORIZATION, header::COOKIE] {
                    headers.remove(credential);
                }
            }
            url = next;
        }
        Err(failed(&url, format!("it took more than {MOST_REDIRECTS} redirects")))
    }
}

/// Leaves out what belongs to the connection. `Host` would reach a site other than the one that was judged.
fn header_map(headers: &[(String, String)]) -> Result<HeaderMap, &String> {
    const OURS: [HeaderName; 5] =
        [header::HOST, header::CONTENT_LENGTH, header::TRANSFER_ENCODING, header::UPGRADE, header::ACCEPT_ENCODING];
    let mut map = HeaderMap::new();
    for (name, value) in headers {
        let latin_1: Option<Vec<u8>> = value.chars().map(|character| character.try_into().ok()).collect();
        let value = latin_1.and_then(|bytes| HeaderValue::from_bytes(&bytes).ok());
        let (known, value) = name.parse::<HeaderName>().ok().zip(value).ok_or(name)?;
        if !OURS.contains(&known) {
            map.try_append(known, value).map_err(|_| name)?;
        }
    }
    Ok(map)
}

fn check_destination(url: &Url) -> Result<()> {
    let reason = match url.host() {
        _ if !matches!(url.scheme(), "http" | "https") => "is not an http: or https: URL",
        Some(Host::Ipv4(address)) if is_link_local(address.into()) => "is a link-local address",
        Some(Host::Ipv6(address)) if is_link_local(address.into()) => "is a link-local address",
        _ => return Ok(()),
    };
    let reason = format_args!("{} {reason} (built-in rule for fetch)", quote_url(url.as_str()));
    Err(refusal(codes::DENIED, reason).with_hint("Do the task without it. No flag lifts this rule."))
}

fn screen(addresses: Vec<SocketAddr>) -> Result<Vec<SocketAddr>, &'static str> {
    let allowed: Vec<_> = addresses.into_iter().filter(|address| !is_link_local(address.ip())).collect();
    if allowed.is_empty() { Err("its name leads to a link-local address, which is refused") } else { Ok(allowed) }
}

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            // As in the browser, and whatever the system's resolver makes of such names.
            let name = if name.as_str().ends_with(".localhost") { "localhost" } else { name.as_str() };
            let found = tokio::net::lookup_host((name, 0)).await?.collect();
            Ok(Box::new(screen(found)?.into_iter()) as Addrs)
        })
    }
}

impl Fetches {
    pub fn abort(&self, id: &str) {
        self.underway.lock().remove(id);
    }

    async fn client_for(&self, url: &Url) -> Result<&Client> {
        let is_secure = url.scheme() == "https";
        let is_proxied = !http::is_local(url) && Proxy::from_environment().is_some();
        // The proxy resolves the name in our place, so it is judged beforehand by what it means here.
        if let Some(name) = url.domain().filter(|_| is_proxied)
            && let Ok(Ok(found)) = tokio::time::timeout(LOOKUP_TIMEOUT, tokio::net::lookup_host((name, 0))).await
        {
            screen(found.collect()).map_err(|cause| failed(url, cause))?;
        }
        let build = || async {
            let builder = if is_proxied { http::client(true) } else { http::client(is_secure).no_proxy() };
            (builder.dns_resolver(Arc::new(GuardedResolver)))
                .redirect(redirect::Policy::none())
                .read_timeout(SILENCE_LIMIT)
                .user_agent(concat!("tabshell/", env!("CARGO_PKG_VERSION")))
                .build()
        };
        self.clients[usize::from(is_proxied)][usize::from(is_secure)]
            .get_or_try_init(build)
            .await
            .map_err(|cause| failed(url, http::failure(cause)))
    }
}

fn location_of(response: &Response) -> Option<String> {
    let location = response.headers().get(header::LOCATION)?;
    matches!(response.status().as_u16(), 301..=303 | 307 | 308).then(|| text_of(location))
}

fn turns_into_get(status: StatusCode, method: &Method) -> bool {
    match status {
        StatusCode::SEE_OTHER => method != Method::HEAD,
        StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND => method == Method::POST,
        _ => false,
    }
}

async fn read(mut response: Response, mut url: Url, redirected: bool) -> Result<Fetched> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|cause| failed(&url, http::failure(cause)))? {
        if bytes.len() + chunk.len() > LARGEST_BODY {
            let error = failed(&url, format!("its body is larger than {} MiB", LARGEST_BODY >> 20));
            return Err(error.with_hint("Ask for a part with a Range header, or download it in a tab."));
        }
        bytes.extend_from_slice(&chunk);
    }
    url.set_fragment(None);
    Ok(Fetched {
        url,
        redirected,
        status: response.status().as_u16(),
        status_text: response.status().canonical_reason().unwrap_or_default(),
        headers: response.headers().iter().map(|(name, value)| (name.to_string(), text_of(value))).collect(),
        body: Bytes::new(bytes),
    })
}

fn text_of(value: &HeaderValue) -> String {
    String::from_utf8_lossy(value.as_bytes()).into_owned()
}

fn failed(url: &Url, cause: impl std::fmt::Display) -> Error {
    codes::FETCH.error(format!("fetch failed for {}: {cause}", quote_url(url.as_str())))
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    fn is_refused(url: &str) -> bool {
        check_destination(&url.parse().unwrap()).is_err()
    }

    #[test]
    fn a_link_local_address_is_refused_in_every_spelling() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..200 {
            let address = Ipv4Addr::new(169, 254, random.u8(..), random.u8(..));
            let bits = address.to_bits();
            let hosts = [address.to_string(), bits.to_string(), format!("{bits:#x}"), format!("[::ffff:{address}]")];
            for host in hosts.into_iter().chain([format!("[64:ff9b::{address}]"), "[fe80::1]".into()]) {
                assert!(is_refused(&format!("http://{host}/")), "{host}");
            }
        }
        assert!(["file:///a", "ftp://a.example/"].into_iter().all(is_refused));
        assert!(!["http://169.253.0.1/", "http://[::1]/", "https://a.example:9222/"].into_iter().any(is_refused));
    }

    #[test]
    fn a_name_keeps_only_its_other_addresses() {
        let [near, far] = ["169.254.0.1:0", "192.0.2.1:0"].map(|address| address.parse::<SocketAddr>().unwrap());
        assert_eq!(screen(vec![near, far]), Ok(vec![far]));
        assert!(screen(vec![near]).is_err());
    }
}
