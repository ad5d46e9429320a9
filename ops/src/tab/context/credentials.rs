//! The answers to servers and proxies that ask for a user name and a password.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;

use super::BrowserContext;
use crate::cdp::CdpSession;
use crate::cdp::events::AuthRequired;
use crate::cdp::fetch::{AuthChallengeResponse, AuthChallengeResponseResponse, ContinueWithAuthParams};
use crate::codes;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::policy::{Permission, Policy, Proxy, Typer, refusal};
use crate::secrets::Secrets;
use crate::tab::Tab;
use crate::text::quote;

const CHALLENGES_KEPT: usize = 200;

/// A login for HTTP authentication.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HttpCredentials {
    username: String,
    password: Password,
    origin: Option<Url>,
    #[serde(default)]
    send: When,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "password: expected text or a secret")]
enum Password {
    Text(String),
    Stored { secret: String },
}

/// When `page.request` sends them. Pages always wait to be asked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum When {
    #[default]
    Unauthorized,
    Always,
}

/// Who would send a login.
pub struct Sender<'a> {
    pub policy: &'a Policy,
    pub secrets: &'a Secrets,
    /// Whether the script could read the request's headers, or an echo of them.
    pub is_scripted: bool,
    pub was_challenged: bool,
}

impl HttpCredentials {
    /// A login whose password is a stored secret. It goes only to that secret's sites.
    pub fn with_secret(username: impl Into<String>, secret: impl Into<String>) -> Self {
        let password = Password::Stored { secret: secret.into() };
        Self { username: username.into(), password, origin: None, send: When::default() }
    }

    /// Whose login it is.
    pub fn username(&self) -> &str {
        &self.username
    }

    /// Fails if it names a secret that the session cannot use.
    pub(crate) fn check(&self, policy: &Policy, secrets: &Secrets) -> Result<()> {
        let Password::Stored { secret } = &self.password else { return Ok(()) };
        policy.check_secret(secret).and_then(|()| secrets.describe(secret)).map(drop)
    }
}

impl BrowserContext {
    /// Whether its tabs must pause their requests, without which the browser tells of no challenge.
    pub fn answers_challenges(&self) -> bool {
        !self.credentials.lock().is_empty() || self.proxy.as_ref().is_some_and(Proxy::has_login)
    }

    /// The user name and the password for `url`. A secret goes by the rules for typing one.
    pub async fn login_for(&self, url: &Url, sender: Sender<'_>) -> Result<Option<(String, String)>> {
        let Sender { policy, secrets, is_scripted, was_challenged } = sender;
        let all = self.credentials.lock().clone();
        for HttpCredentials { username, password, origin, send } in all {
            if origin.is_some_and(|origin| origin.origin() != url.origin()) {
                continue;
            }
            let password = match password {
                _ if !was_challenged && send != When::Always => return Ok(None),
                Password::Text(text) => text,
                Password::Stored { secret: name } => {
                    let secret = secrets.describe(&name)?;
                    let Ok(site) = secret.check_site(Some(url)) else { continue };
                    if !secret.allow_evaluate {
                        if is_scripted || self.has_scripts_proxy {
                            let reason = format!("the secret {} was not sent: the script could read it", quote(&name));
                            let hint = "The user can store the secret with --allow-evaluate.";
                            return Err(refusal(codes::SCRIPTED_PAGE, reason).with_hint(hint));
                        }
                        policy.seal(site, Typer::Script);
                    }
                    secrets.reveal(&name).await?
                }
            };
            return Ok(Some((username, password)));
        }
        Ok(None)
    }
}

impl Tab {
    pub(in crate::tab) fn challenged(self: &Arc<Self>, session: &CdpSession, asked: AuthRequired) {
        let challenge = (asked.request_id.clone(), asked.auth_challenge.origin.clone());
        let answered = &mut self.state.lock().challenges;
        let is_repeated = answered.contains(&challenge);
        answered.push_front(challenge);
        answered.truncate(CHALLENGES_KEPT);
        let (tab, session) = (self.clone(), session.clone());
        tokio::spawn(async move {
            use AuthChallengeResponseResponse::{CancelAuth, ProvideCredentials};
            // A wrong password is sent once, and the server's refusal then shows as the page.
            let login = if is_repeated { None } else { tab.login_for(&asked).await };
            let response = if login.is_some() { ProvideCredentials } else { CancelAuth };
            let (username, password) = login.unzip();
            session.post(ContinueWithAuthParams::new(
                asked.request_id,
                AuthChallengeResponse { response, username, password },
            ));
        });
    }

    async fn login_for(&self, AuthRequired { request, auth_challenge, .. }: &AuthRequired) -> Option<(String, String)> {
        if auth_challenge.source.as_deref() == Some("Proxy") {
            return self.context.proxy.as_ref()?.login_for(&Url::parse(&auth_challenge.origin).ok()?);
        }
        let url = Url::parse(&request.url).ok()?;
        let sender = Sender {
            policy: &self.policy,
            secrets: &self.outbox.secrets,
            is_scripted: self.has_code(),
            was_challenged: true,
        };
        let login = async {
            self.policy.check(Permission::Access, Some(&url))?;
            self.context.login_for(&url, sender).await
        };
        let login = login.await.unwrap_or_else(|refused| {
            let text = format!("Tab {}: a server got no password. {}", self.id, refused.message);
            self.outbox.notify(NoticeKind::Policy, "credentials", text);
            None
        });
        self.follow_policy();
        login
    }
}
