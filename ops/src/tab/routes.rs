//! Requests that wait for the script to say what becomes of them.

use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use url::Url;

use super::bodies::read_body;
use super::network::{Exchange, Exposure, is_favicon};
use super::{State, Tab};
use crate::backend::extension::relay::Relay;
use crate::cdp::events::{Headers, RequestPaused};
use crate::cdp::{CdpSession, fetch, network};
use crate::codes;
use crate::error::Result;
use crate::json::Bytes;
use crate::notice::NoticeKind;
use crate::outbox::{Outbox, Topic};
use crate::policy::{Permission, Policy, parse_url, refusal};
use crate::text::quote;

type HeaderList = Vec<fetch::HeaderEntry>;

/// A request that the browser holds for us.
pub struct Paused {
    session: CdpSession,
    fetch_id: String,
    /// Headers to send unless the script overrides them. Set when the browser would not add them itself.
    headers: Option<HeaderList>,
    /// As the page's request has them, with the cookies that it would be sent with now.
    own_headers: Headers,
    /// Its URL, if sending it counts as the script's use of that site.
    used_site: Option<Url>,
    /// Receives the real response, for `RouteAction::Fetch`.
    fetching: Option<oneshot::Sender<RequestPaused>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RouteAction {
    Abort(network::ErrorReason),
    Continue(Changes),
    /// Sends the request on, and holds its response for a later `Fulfill`.
    Fetch(Changes),
    Fulfill(Fulfilment),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    url: Option<String>,
    method: Option<String>,
    headers: Option<HeaderList>,
    /// In base64.
    post_data: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fulfilment {
    status: u16,
    #[serde(default)]
    status_text: String,
    headers: HeaderList,
    body: Bytes,
}

/// What to wait for before an exchange is read.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    PostData,
    Response,
    Headers,
    End,
}

impl Stage {
    /// The whole headers hold cookies, and a body may hold a password.
    pub fn permission(self) -> Permission {
        if matches!(self, Self::Headers | Self::PostData) { Permission::Evaluate } else { Permission::Access }
    }
}

#[derive(Serialize)]
pub struct ExchangeDetail {
    pub(super) chain: Vec<Exchange>,
    headers: Option<(Headers, Headers)>,
}

impl Tab {
    pub(super) fn request_paused(&self, state: &mut State, session: &CdpSession, paused: RequestPaused) {
        let is_response = paused.is_response();
        let is_denied = || self.policy.denial_of(&paused.request.url).is_some_and(|denial| denial.is(codes::DENIED));
        if self.policy.is_live_view(&paused.request.url) || (self.is_guarded && !is_response && is_denied()) {
            return session
                .post(fetch::FailRequestParams::new(paused.request_id, network::ErrorReason::BlockedByClient));
        }
        state.popups.has_paused_load |=
            *session == self.session && paused.resource_type == "Document" && paused.frame_id == self.main_frame;
        let entries = || paused.request.headers.iter().map(|(name, value)| fetch::HeaderEntry::new(name, value));
        let headers: Option<HeaderList> = (paused.has_extra_headers && !is_response).then(|| entries().collect());
        let newest = paused.network_id.as_ref().and_then(|id| state.network.newest(id));
        // After a redirect, the request may be paused before its exchange has begun.
        let exchange = paused.network_id.clone().map(|id| (id, newest.filter(|it| !it.was_fulfilled).map(|it| it.id)));
        let waiting = state.paused.values_mut().find(|held| held.fetch_id == paused.request_id);
        if let Some(sender) = waiting.and_then(|held| held.fetching.take()).filter(|_| is_response) {
            return drop(sender.send(paused));
        }
        // A server's redirect belongs to a request that the script has already ruled on.
        let is_new = paused.redirected_request_id.is_none() || newest.is_some_and(|it| state.network.is_made_up(it));
        let is_routed = !is_response && is_new && self.outbox.has_subscriber(self.id, Topic::Route);
        if is_routed && is_favicon(&paused.request, &paused.resource_type) {
            // As in Playwright: handlers do not see it, and so it is not sent.
            return session.post(fetch::FailRequestParams::new(paused.request_id, network::ErrorReason::Aborted));
        }
        match exchange.filter(|_| is_routed) {
            Some((_, Some(id))) if state.network.get(id).is_some_and(|found| found.exposure != Exposure::Whole) => {
                let text = format!("Tab {}: routes do not apply to requests where evaluate is refused.", self.id);
                self.outbox.notify(NoticeKind::Policy, "routes", text);
                self.go_on(self.as_paused(session, &paused, headers));
            }
            Some((request_id, Some(id))) => {
                state.network.keep_with(id, |exchange| {
                    exchange.was_routed = true;
                    if std::mem::take(&mut exchange.lacks_post_data) {
                        let entries = paused.request.post_data_entries.iter();
                        exchange.post_data = entries.map(|entry| Bytes { base64: entry.bytes.clone() }).collect();
                    }
                });
                state.network.follow_worker_script(&request_id);
                state.paused.insert(id, self.as_paused(session, &paused, headers));
                self.outbox.emit(self.id, Topic::Route, (state.network.chain(id), paused.request.headers));
            }
            Some((request_id, None)) => drop(state.network.paused_early.insert(request_id, (session.clone(), paused))),
            None => {
                let redirected = paused.network_id.as_ref().filter(|_| !is_response);
                let routed = redirected.and_then(|id| state.network.headers_for_redirect(id, &paused.request.url));
                self.go_on(self.as_paused(session, &paused, routed.or(headers)));
            }
        }
    }

    fn as_paused(&self, session: &CdpSession, paused: &RequestPaused, headers: Option<HeaderList>) -> Paused {
        let is_load = paused.resource_type == "Document" && paused.frame_id == self.main_frame;
        let used_site = self.site_used_by(&paused.request.url, is_load);
        Paused {
            session: session.clone(),
            fetch_id: paused.request_id.clone(),
            headers,
            own_headers: paused.request.headers.clone(),
            used_site,
            fetching: None,
        }
    }

    /// Sends a request on as it is. One that could carry the user's files away waits for a person's approval.
    fn go_on(&self, Paused { session, fetch_id, headers, used_site, .. }: Paused) {
        let send = fetch::ContinueRequestParams { headers, ..fetch::ContinueRequestParams::new(fetch_id.clone()) };
        let Some(site) = used_site.filter(|site| self.policy.use_site(site).is_err()) else {
            return session.post(send);
        };
        let approval = self.seek_approval(site, "a request");
        tokio::spawn(async move {
            if approval.await {
                return session.post(send);
            }
            session.post(fetch::FailRequestParams::new(fetch_id, network::ErrorReason::BlockedByClient));
        });
    }

    /// Like [`approve_use`], and on approval also updates the extension's blocking rules.
    pub(super) fn seek_approval(&self, site: Url, what: &str) -> impl Future<Output = bool> + use<> {
        let (policy, outbox, what) = (self.policy.clone(), self.outbox.clone(), format!("Tab {}: {what}", self.id));
        let host = self.capabilities.has_native_host.then(|| self.browser.clone());
        async move {
            let is_approved = approve_use(&policy, &outbox, &site, &what).await;
            match host.filter(|_| is_approved) {
                Some(host) => host.send(Relay::Fence(policy.fence())).await.is_ok(),
                None => is_approved,
            }
        }
    }

    /// For when the last route has gone.
    pub(super) fn let_paused_requests_go(&self) {
        let mut state = self.state.lock();
        let (paused, early) = (std::mem::take(&mut state.paused), std::mem::take(&mut state.network.paused_early));
        for id in paused.keys() {
            if let Some(exchange) = state.network.get_mut(*id) {
                exchange.was_let_go = true;
            }
        }
        drop(state);
        paused.into_values().for_each(|paused| self.go_on(paused));
        early.into_values().for_each(|(session, paused)| self.go_on(self.as_paused(&session, &paused, None)));
    }

    /// Call before the tab or its handlers go away, or the browser would send the requests that are still paused.
    pub fn abort_paused_requests(&self) {
        let mut state = self.state.lock();
        let (paused, early) = (std::mem::take(&mut state.paused), std::mem::take(&mut state.network.paused_early));
        drop(state);
        let early = early.into_values().map(|(session, paused)| (session, paused.request_id));
        for (session, id) in paused.into_values().map(|paused| (paused.session, paused.fetch_id)).chain(early) {
            session.post(fetch::FailRequestParams::new(id, network::ErrorReason::Aborted));
        }
    }

    pub async fn route(&self, exchange: u64, action: RouteAction) -> Result<Option<Fulfilment>> {
        if self.state.lock().network.get(exchange).is_some_and(|it| it.was_let_go) {
            return action.check_is_no_change().map(|()| None);
        }
        if let RouteAction::Continue(Changes { url: Some(url), .. })
        | RouteAction::Fetch(Changes { url: Some(url), .. }) = &action
        {
            let url = parse_url(url)?;
            if !["http", "https"].contains(&url.scheme()) {
                return Err(codes::BAD_ARGUMENT.error("a request can only be sent on to an http: or https: URL"));
            }
            self.policy.admit(Permission::Evaluate, &url)?;
        } else if let RouteAction::Continue(_) | RouteAction::Fetch(_) = action {
            let site = self.state.lock().paused.get(&exchange).and_then(|paused| paused.used_site.clone());
            site.map_or(Ok(()), |site| self.policy.use_site(&site))?;
        }
        if matches!(action, RouteAction::Fulfill(_) | RouteAction::Continue(Changes { url: Some(_), .. })) {
            self.supply_response(exchange)?;
        }
        // The page may have given the request up meanwhile, which is no fault of the script's.
        let Some(paused) = self.state.lock().paused.remove(&exchange) else { return Ok(None) };
        let id = paused.fetch_id.clone();
        let reply = match action {
            RouteAction::Abort(reason) => paused.session.send(fetch::FailRequestParams::new(id, reason)),
            RouteAction::Continue(mut changes) => {
                changes.headers = changes.headers.map(|headers| self.with_browsers_headers(headers, &paused));
                if let Some(headers) = changes.headers.clone() {
                    self.state.lock().network.override_headers(exchange, headers);
                }
                paused.session.send(changes.into_command(&paused, false))
            }
            RouteAction::Fetch(mut changes) => {
                // The cookies that the request was shown with may be stale by now.
                if let Some(headers) = &mut changes.headers {
                    headers.retain(|header| !(is_cookie(&header.name) && paused.has(header)));
                }
                return self.fetch(exchange, paused, changes).await.map(Some);
            }
            RouteAction::Fulfill(response) => {
                let body = Some(response.body.base64.clone().into());
                self.state.lock().network.keep_with(exchange, |it| {
                    (it.was_fulfilled, it.supplied_body) = (true, Some(response.body.into()))
                });
                paused.session.send(fetch::FulfillRequestParams {
                    response_headers: Some(response.headers),
                    response_phrase: Some(status_text(response.status, response.status_text)),
                    body,
                    ..fetch::FulfillRequestParams::new(id, response.status)
                })
            }
        };
        match reply.await {
            Err(error) if error.is(codes::REFUSED) && !error.message.contains("InterceptionId") => {
                self.state.lock().paused.insert(exchange, paused);
                Err(error)
            }
            _ => Ok(None),
        }
    }

    /// Puts the browser's own values in place of those that no page could set. It adds the cookies as it sends.
    fn with_browsers_headers(&self, given: HeaderList, paused: &Paused) -> HeaderList {
        let (forbidden, mut headers): (HeaderList, _) = given.into_iter().partition(|it| is_forbidden(&it.name));
        for header in forbidden.iter().filter(|header| !paused.has(header)) {
            let instead = if is_cookie(&header.name) { " Use context.addCookies()." } else { "" };
            let text = format!("Tab {}: a route cannot set the header {}.{instead}", self.id, quote(&header.name));
            self.outbox.notify(NoticeKind::Warning, &header.name, text);
        }
        let own = paused.own_headers.iter().filter(|(name, _)| is_forbidden(name) && !is_cookie(name));
        headers.extend(own.map(|(name, value)| fetch::HeaderEntry::new(name, value)));
        headers
    }

    async fn fetch(&self, exchange: u64, paused: Paused, changes: Changes) -> Result<Fulfilment> {
        let (sender, response) = oneshot::channel();
        let (session, id) = (paused.session.clone(), paused.fetch_id.clone());
        let command = changes.into_command(&paused, true);
        self.state.lock().paused.insert(exchange, Paused { fetching: Some(sender), ..paused });
        session.send(command).await?;
        let response = response.await.unwrap_or_default();
        let Some(status) = response.response_status_code else {
            let reason = response.response_error_reason.unwrap_or_else(|| "Aborted".to_owned());
            return Err(codes::NAVIGATION.error(format!("the routed request failed: {reason}")));
        };
        let is_redirect = response.response_headers.iter().any(|header| header.name.eq_ignore_ascii_case("location"))
            && (300..400).contains(&status);
        let body = if is_redirect {
            Bytes::default()
        } else {
            read_body(session.send(fetch::GetResponseBodyParams::new(id))).await?
        };
        Ok(Fulfilment { status, status_text: response.response_status_text, headers: response.response_headers, body })
    }

    pub fn check_exchange(&self, id: u64, permission: Permission) -> Result<()> {
        let Some((url, exposure)) = self.state.lock().network.get(id).map(|it| (it.url.clone(), it.exposure)) else {
            return Err(codes::NOT_KEPT.error("the request is too old to be remembered"));
        };
        self.policy.check(permission, Some(&parse_url(&url)?))?;
        let needed = if permission == Permission::Evaluate { Exposure::Whole } else { Exposure::Outline };
        if exposure < needed {
            return Err(refusal(
                codes::DENIED,
                format_args!("{permission} was refused where and when it was requested"),
            ));
        }
        Ok(())
    }

    pub async fn exchange(&self, id: u64, stage: Stage) -> Result<ExchangeDetail> {
        if let Stage::PostData = stage {
            self.complete_post_data(id).await;
        }
        let reached = |state: &State| {
            let Some(exchange) = state.network.get(id) else {
                return Some(Err(codes::NOT_KEPT.error("the request is too old to be remembered")));
            };
            let headers = match stage {
                // A request that waits for the script has no more headers until it goes on.
                Stage::Headers if state.paused.contains_key(&id) => None,
                Stage::Headers => Some(state.network.whole_headers(exchange)?),
                Stage::PostData => None,
                _ if exchange.end.is_some() => None,
                Stage::Response => exchange.response.as_ref().map(|_| None)?,
                Stage::End => return None,
            };
            Some(Ok(ExchangeDetail { chain: state.network.chain(id), headers }))
        };
        self.state.wait_for(reached).await
    }
}

impl Paused {
    fn has(&self, header: &fetch::HeaderEntry) -> bool {
        self.own_headers.iter().any(|(name, value)| name.eq_ignore_ascii_case(&header.name) && *value == header.value)
    }
}

impl RouteAction {
    /// For a request that has been sent as it was.
    fn check_is_no_change(&self) -> Result<()> {
        if let Self::Continue(Changes { url: None, method: None, headers: None, post_data: None }) = self {
            return Ok(());
        }
        Err(codes::NOT_KEPT
            .error("the request has already been sent: it went on when the last route was removed")
            .with_hint("Answer a route before unroute(), and before its cell is stopped."))
    }
}

impl Changes {
    fn into_command(self, paused: &Paused, hold_response: bool) -> fetch::ContinueRequestParams {
        let Self { url, method, headers, post_data } = self;
        let (post_data, intercept_response) = (post_data.map(Into::into), Some(hold_response));
        let (request_id, headers) = (paused.fetch_id.clone().into(), headers.or_else(|| paused.headers.clone()));
        fetch::ContinueRequestParams { request_id, url, method, post_data, headers, intercept_response }
    }
}

/// Asks a person whether the script may use `site` though it holds files. If not, says that `what` was blocked.
pub async fn approve_use(policy: &Policy, outbox: &Outbox, site: &Url, what: &str) -> bool {
    let Err(refusal) = policy.approve(|| policy.use_site(site)).await else { return true };
    outbox.notify(NoticeKind::Policy, "files", format!("{what} was blocked. {}", refusal.message));
    false
}

fn is_cookie(name: &str) -> bool {
    name.eq_ignore_ascii_case("cookie")
}

/// The Fetch standard's forbidden request headers.
fn is_forbidden(name: &str) -> bool {
    const NAMES: &str = "accept-charset accept-encoding access-control-request-headers access-control-request-method \
        connection content-length cookie cookie2 date dnt expect host keep-alive origin referer set-cookie te trailer \
        transfer-encoding upgrade via";
    let name = name.to_ascii_lowercase();
    NAMES.split(' ').any(|other| other == name) || name.starts_with("proxy-") || name.starts_with("sec-")
}

/// The browser refuses a status for which it knows no reason phrase.
fn status_text(status: u16, given: String) -> String {
    let usual = http::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    if given.is_empty() { usual.unwrap_or("Unknown").to_owned() } else { given }
}
