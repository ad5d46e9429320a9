//! `page.request`: a fetch that goes as a context's pages would, with its cookies, logins, proxy and user agent.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Response, StatusCode};
use serde::Deserialize;
use url::Url;

use super::clients::Transport;
use super::{Fetches, Hop, text_of};
use crate::browser::Browser;
use crate::browser::contexts::ContextSession;
use crate::error::Result;
use crate::progress::Progress;
use crate::tab::context::BrowserContext;
use crate::tab::context::credentials::Sender;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContextFetch {
    pub(super) max_redirects: Option<usize>,
    #[serde(default)]
    max_retries: u8,
    #[serde(rename = "ignoreHTTPSErrors")]
    ignores_certificates: Option<bool>,
}

pub(super) struct InContext<'a> {
    pub browser: &'a Arc<Browser>,
    pub context: &'a BrowserContext,
    pub options: ContextFetch,
    /// The address that the script named.
    pub first: Url,
}

impl InContext<'_> {
    pub async fn send(&self, hop: &Hop, fetches: &Fetches, progress: &Progress) -> Result<Response> {
        let (connected, transport) = (self.browser.connect_to(self.context).await?, self.transport(hop));
        let (mut was_challenged, mut retries) = (false, self.options.max_retries);
        let mut headers = self.headers(hop, &connected, was_challenged).await?;
        loop {
            let response = match hop.send(headers.clone(), &transport, fetches, progress).await? {
                Err(cause) if retries > 0 && is_broken_connection(&cause) => {
                    retries -= 1;
                    continue;
                }
                sent => sent.map_err(|cause| hop.failed(cause))?,
            };
            let cookies = response.headers().get_all(header::SET_COOKIE).iter().map(text_of);
            connected.store_cookies(&hop.url, cookies.collect()).await?;
            if was_challenged || headers.contains_key(header::AUTHORIZATION) || !asks_for_password(&response) {
                return Ok(response);
            }
            was_challenged = true;
            headers = self.headers(hop, &connected, was_challenged).await?;
            if !headers.contains_key(header::AUTHORIZATION) {
                return Ok(response);
            }
        }
    }

    fn transport(&self, hop: &Hop) -> Transport {
        let BrowserContext { proxy, options, certificates, .. } = self.context;
        let certificate = certificates.iter().find(|(origin, _)| origin.origin() == hop.url.origin());
        Transport {
            proxy: proxy.clone().or_else(|| hop.transport.proxy.clone()),
            ignores_certificates: self.options.ignores_certificates.or(options.ignore_https_errors) == Some(true),
            identity: certificate.map(|(_, pem)| pem.clone()),
        }
    }

    /// Those that the script gave come before the context's.
    async fn headers(&self, hop: &Hop, connected: &ContextSession, was_challenged: bool) -> Result<HeaderMap> {
        let Self { browser, context, .. } = *self;
        let mut headers = hop.headers.clone();
        // The script's cookies were for the address that it named, and a redirect may have replaced them.
        if !hop.is_first {
            headers.remove(header::COOKIE);
        }
        let mut add = |name: HeaderName, value: Option<String>| {
            let value =
                value.filter(|text| !text.is_empty()).and_then(|it| HeaderValue::from_bytes(it.as_bytes()).ok());
            if let Some(value) = value {
                headers.entry(name).or_insert(value);
            }
        };
        // One site must not write to another in the user's name, by a redirect that keeps the method.
        let is_cross_site_write = !hop.method.is_safe() && hop.url.host() != self.first.host();
        add(header::COOKIE, Some(connected.cookie_header(&hop.url, is_cross_site_write).await?));
        let user_agent = match &context.options.user_agent {
            Some(chosen) => chosen.clone(),
            None => browser.version().await?.user_agent,
        };
        add(header::USER_AGENT, Some(user_agent));
        add(header::ACCEPT_LANGUAGE, context.options.locale.clone());
        let (policy, secrets) = (&browser.policy, &browser.services.secrets);
        let login = context.login_for(&hop.url, Sender { policy, secrets, is_scripted: true, was_challenged }).await?;
        let basic = |(user, password)| format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")));
        add(header::AUTHORIZATION, login.map(basic));
        Ok(headers)
    }
}

fn asks_for_password(response: &Response) -> bool {
    let mut schemes = response.headers().get_all(header::WWW_AUTHENTICATE).iter().map(text_of);
    response.status() == StatusCode::UNAUTHORIZED && schemes.any(|it| it.to_ascii_lowercase().contains("basic"))
}

fn is_broken_connection(cause: &reqwest::Error) -> bool {
    cause.is_request() && !cause.is_connect() && !cause.is_timeout()
}
