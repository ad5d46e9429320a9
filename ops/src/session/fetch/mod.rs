//! A script's own HTTP requests. They go by the site rules at every redirect.

mod body;
mod clients;
mod in_context;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Response, StatusCode};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use url::Url;

use self::body::Body;
use self::clients::{Clients, Transport, check_destination};
use self::in_context::{ContextFetch, InContext};
use super::Session;
use crate::browser::Browser;
use crate::error::{Error, Result};
use crate::json::Bytes;
use crate::policy::Permission;
use crate::progress::{Progress, Receipt};
use crate::tab::context::BrowserContext;
use crate::text::{quote, quote_url};
use crate::{codes, http};

const MOST_REDIRECTS: usize = 20;
/// A body that nobody reads holds a connection open.
const MOST_UNREAD: usize = 256;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fetch {
    /// What the script aborts it by, and reads the rest of its body by.
    id: String,
    pub url: Url,
    pub method: String,
    headers: Vec<(String, String)>,
    /// In base64.
    body: Option<String>,
    redirect: OnRedirect,
    /// Set for `page.request`. Any other fetch shares nothing with the browser.
    pub in_context: Option<ContextFetch>,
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
    status_text: String,
    headers: Vec<(String, String)>,
    server: Option<(String, u16)>,
    /// `None` while it is still arriving.
    body: Option<Bytes>,
}

/// Part of a body. It names its address, by which it is searched for that site's secrets.
#[derive(Serialize)]
pub struct Piece {
    url: Url,
    /// `None` at the end.
    body: Option<Bytes>,
}

/// What a session's fetches share.
#[derive(Default)]
pub struct Fetches {
    clients: Clients,
    /// By id, until their bodies have ended.
    underway: Mutex<HashMap<String, Underway>>,
}

#[derive(Default)]
struct Underway {
    abort: CancellationToken,
    /// Here between the script's reads, with the time of the last.
    body: Option<(Instant, Body)>,
}

/// One request of a chain of redirects.
struct Hop {
    url: Url,
    method: Method,
    headers: HeaderMap,
    body: Option<Vec<u8>>,
    transport: Transport,
    is_first: bool,
}

impl Fetch {
    pub async fn send(
        self,
        session: &Session,
        browser: &Arc<Browser>,
        context: &BrowserContext,
        progress: &Progress,
    ) -> Result<Fetched> {
        let id = self.id.clone();
        let work = async {
            let is_streamed = self.in_context.is_none();
            let (response, mut url, redirected) = self.follow(session, browser, context, progress).await?;
            url.set_fragment(None);
            let mut fetched = Fetched::head_of(&response, url.clone(), redirected);
            let mut body = Body::new(response, url);
            let whole = if is_streamed { body.whole_if_prompt().await? } else { Some(body.whole().await?) };
            fetched.body = whole.map(Bytes::new);
            let rest = fetched.body.is_none().then_some(body);
            Ok((fetched, rest))
        };
        session.fetches.unless_aborted(id, work).await
    }

    /// Gives the last response, its address, and whether a redirect led there.
    async fn follow(
        self,
        session: &Session,
        browser: &Arc<Browser>,
        context: &BrowserContext,
        progress: &Progress,
    ) -> Result<(Response, Url, bool)> {
        let mut hop = self.first_hop(browser)?;
        let most_redirects = self.in_context.as_ref().and_then(|it| it.max_redirects).unwrap_or(MOST_REDIRECTS);
        let permission = if self.in_context.is_some() { Permission::Evaluate } else { Permission::Access };
        let first = self.url;
        let in_context = self.in_context.map(|options| InContext { browser, context, options, first });
        let (policy, fetches) = (&browser.policy, &session.fetches);
        // The session may not have connected to it yet.
        session.first.backend.hide_endpoint(policy);

        for _ in 0..=most_redirects {
            let url = hop.url.clone();
            check_destination(&url)?;
            // Asked here, since to start over after an approval would send the earlier requests again.
            let _passes = policy.approve(|| policy.admit(permission, &url)).await?;
            progress.set_obstacle(Some(failed(&url, "the server has not finished its answer")));
            let response = match &in_context {
                Some(in_context) => in_context.send(&hop, fetches, progress).await?,
                None => hop
                    .send(hop.headers.clone(), &hop.transport, fetches, progress)
                    .await?
                    .map_err(|it| hop.failed(it))?,
            };
            let Some(location) = location_of(&response).filter(|_| self.redirect != OnRedirect::Manual) else {
                return Ok((response, url, !hop.is_first));
            };
            if self.redirect == OnRedirect::Error {
                return Err(failed(&url, "it redirects, and the script asked for an error then"));
            }
            let next = url.join(&location).map_err(|cause| failed(&url, format!("its redirect is wrong: {cause}")))?;
            hop.redirect(response.status(), next);
        }
        Err(failed(&hop.url, format!("it took more than {most_redirects} redirects")))
    }

    fn first_hop(&self, browser: &Browser) -> Result<Hop> {
        let wrong = |what: String| codes::BAD_ARGUMENT.error(format!("fetch: {what} is not valid"));
        let method = self.method.parse().map_err(|_| wrong(format!("the method {}", quote(&self.method))))?;
        let mut headers = header_map(&self.headers).map_err(|name| wrong(format!("the header {}", quote(name))))?;
        // A range of a compressed body could not be decoded.
        let encodings = if headers.contains_key(header::RANGE) { "identity" } else { body::ENCODINGS };
        headers.entry(header::ACCEPT_ENCODING).or_insert(HeaderValue::from_static(encodings));
        let body = self.body.as_ref().map(|it| BASE64_STANDARD.decode(it)).transpose();
        Ok(Hop {
            url: self.url.clone(),
            method,
            headers,
            body: body.map_err(|_| wrong("the body".into()))?,
            transport: Transport { proxy: browser.backend.config.proxy(), ..Transport::default() },
            is_first: true,
        })
    }
}

impl Hop {
    /// The inner error is the connection's.
    async fn send(
        &self,
        headers: HeaderMap,
        transport: &Transport,
        fetches: &Fetches,
        progress: &Progress,
    ) -> Result<reqwest::Result<Response>> {
        let Self { url, method, body, .. } = self;
        let client = fetches.clients.get(url, transport.clone()).await?;
        let mut request = client.request(method.clone(), url.clone()).headers(headers);
        if matches!(*method, Method::POST | Method::PUT | Method::PATCH) && body.as_ref().is_none_or(Vec::is_empty) {
            request = request.header(header::CONTENT_LENGTH, 0);
        }
        if let Some(body) = body.clone() {
            request = request.body(body);
        }
        let receipt = |sent: &reqwest::Result<_>| match sent {
            Err(cause) if self.is_first && cause.is_connect() => Receipt::Nothing,
            _ => Receipt::Possible,
        };
        Ok(if method.is_safe() { request.send().await } else { progress.send(request.send(), receipt).await })
    }

    fn failed(&self, cause: reqwest::Error) -> Error {
        failed(&self.url, http::failure(cause))
    }

    fn redirect(&mut self, status: StatusCode, next: Url) {
        use header::{CONTENT_ENCODING, CONTENT_LANGUAGE, CONTENT_LOCATION, CONTENT_TYPE};
        if turns_into_get(status, &self.method) {
            (self.method, self.body) = (Method::GET, None);
            for of_body in [CONTENT_ENCODING, CONTENT_LANGUAGE, CONTENT_LOCATION, CONTENT_TYPE] {
                self.headers.remove(of_body);
            }
        }
        if next.origin() != self.url.origin() {
            for credential in [header::AUTHORIZATION, header::PROXY_AUTHORIZATION, header::COOKIE] {
                self.headers.remove(credential);
            }
        }
        (self.url, self.is_first) = (next, false);
    }
}

impl Fetched {
    fn head_of(response: &Response, url: Url, redirected: bool) -> Self {
        let phrase = response.extensions().get::<hyper::ext::ReasonPhrase>();
        let phrase = phrase.map(|phrase| String::from_utf8_lossy(phrase.as_bytes()));
        Self {
            url,
            redirected,
            status: response.status().as_u16(),
            status_text: phrase.as_deref().or(response.status().canonical_reason()).unwrap_or_default().to_owned(),
            headers: response.headers().iter().map(|(name, value)| (name.to_string(), text_of(value))).collect(),
            server: response.remote_addr().map(|at: SocketAddr| (at.ip().to_string(), at.port())),
            body: None,
        }
    }
}

impl Fetches {
    pub fn abort(&self, id: &str) {
        if let Some(fetch) = self.underway.lock().remove(id) {
            fetch.abort.cancel();
        }
    }

    /// For when the kernel that could read their bodies has ended.
    pub fn abort_all(&self) {
        self.underway.lock().drain().for_each(|(_, fetch)| fetch.abort.cancel());
    }

    /// The next piece of a body that is still arriving, or with `is_whole` all that is left of it.
    pub async fn read(&self, id: String, is_whole: bool) -> Result<Piece> {
        let body = self.underway.lock().get_mut(&id).and_then(|fetch| fetch.body.take());
        let (_, mut body) = body.ok_or_else(aborted)?;
        let work = async {
            let bytes = if is_whole { Some(body.whole().await?) } else { body.next().await? };
            let piece = Piece { url: body.url.clone(), body: bytes.map(Bytes::new) };
            let rest = (!is_whole && piece.body.is_some()).then_some(body);
            Ok((piece, rest))
        };
        self.unless_aborted(id, work).await
    }

    /// The fetch is forgotten afterwards, unless `work` leaves some of its body to be read.
    async fn unless_aborted<T>(&self, id: String, work: impl Future<Output = Result<(T, Option<Body>)>>) -> Result<T> {
        let abort = self.underway.lock().entry(id.clone()).or_default().abort.clone();
        let id = scopeguard::guard(id, |id| self.abort(&id));
        let (value, body) = abort.run_until_cancelled(work).await.ok_or_else(aborted)??;
        if let Some(body) = body {
            self.keep(scopeguard::ScopeGuard::into_inner(id), body);
        }
        Ok(value)
    }

    fn keep(&self, id: String, body: Body) {
        let mut underway = self.underway.lock();
        underway.entry(id).and_modify(|fetch| fetch.body = Some((Instant::now(), body)));
        let unread = || underway.iter().filter_map(|(id, fetch)| Some((fetch.body.as_ref()?.0, id)));
        if let Some(oldest) = unread().min().filter(|_| unread().count() > MOST_UNREAD).map(|(_, id)| id.clone()) {
            underway.remove(&oldest);
        }
    }
}

fn aborted() -> Error {
    codes::FETCH.error("the fetch was aborted")
}

/// Leaves out what belongs to the connection. `Host` would reach a site other than the one that was judged.
fn header_map(headers: &[(String, String)]) -> Result<HeaderMap, &String> {
    const OURS: [HeaderName; 4] = [header::HOST, header::CONTENT_LENGTH, header::TRANSFER_ENCODING, header::UPGRADE];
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

fn text_of(value: &HeaderValue) -> String {
    String::from_utf8_lossy(value.as_bytes()).into_owned()
}

fn failed(url: &Url, cause: impl std::fmt::Display) -> Error {
    codes::FETCH.error(format!("fetch failed for {}: {cause}", quote_url(url.as_str())))
}
