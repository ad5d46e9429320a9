//! Who may have the live view: a page of its own origin, under its own name, with its token.
//!
//! The token is the first part of every path. A cookie would also go to each other port of this machine.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use tabshell_ops::live::TOKEN_START;
use tokio_util::sync::CancellationToken;

use super::Site;
use crate::trust::sha256;

const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";
const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", CONTENT_POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];
const REFUSAL: &str = "This is tabshell's live view. Open the whole address that `tabshell watch` printed.\n";

#[derive(Debug)]
pub struct Guard {
    port: u16,
    token: String,
    ticket: String,
    is_ticket_used: AtomicBool,
    /// Connections outlive the future that accepted them.
    pub closing: CancellationToken,
}

impl Guard {
    pub fn new(port: u16) -> io::Result<Self> {
        let draw = || {
            let mut bytes = [0; 16];
            getrandom::fill(&mut bytes).map_err(|cause| io::Error::other(cause.to_string()))?;
            io::Result::Ok(format!("{TOKEN_START}{:032x}", u128::from_le_bytes(bytes)))
        };
        let (is_ticket_used, closing) = Default::default();
        Ok(Self { port, token: draw()?, ticket: draw()?, is_ticket_used, closing })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    pub fn one_time_url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.ticket)
    }

    /// Any other name may be one that a stranger's page has pointed at this machine. The port may be a tunnel's.
    fn is_own_page(request: &Request) -> bool {
        let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let is_own_name = |host: &&str| {
            let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map(|(name, _)| name);
            ["127.0.0.1", "localhost", "[::1]"].contains(&name.unwrap_or(host))
        };
        let Some(host) = text(header::HOST).filter(is_own_name) else { return false };
        match text(header::ORIGIN) {
            Some(origin) => origin.strip_prefix("http://") == Some(host),
            None => text(header::UPGRADE).is_none(),
        }
    }
}

pub async fn admit(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let guard = &site.guard;
    let mut parts = request.uri().path().split('/').skip(1);
    let (given, rest) = (parts.next().unwrap_or_default(), parts.next());
    // Hashes are compared, so that the time taken says nothing of the token.
    let is = |secret: &str| sha256(given.as_bytes()) == sha256(secret.as_bytes());
    let is_own = Guard::is_own_page(&request) && !guard.closing.is_cancelled();
    let has_token = is_own && is(&guard.token);
    let mut response = if has_token && rest.is_some() {
        next.run(request).await
    } else if has_token || (is_own && is(&guard.ticket) && !guard.is_ticket_used.swap(true, Ordering::Relaxed)) {
        Redirect::to(&format!("/{}/", guard.token)).into_response()
    } else {
        (StatusCode::FORBIDDEN, REFUSAL).into_response()
    };
    let headers = HEADERS.map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)));
    response.headers_mut().extend(headers);
    response
}
