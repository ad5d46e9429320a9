//! The contexts that scripts make in a browser, beside the one that the session starts in.

use std::sync::Arc;

use futures_util::future::try_join_all;
use serde::Deserialize;
use url::Url;

use super::{Browser, Connection};
use crate::cdp::browser::{BrowserContextId, SetDownloadBehaviorBehavior};
use crate::cdp::events::TargetInfo;
use crate::cdp::{CdpSession, target};
use crate::codes;
use crate::error::{Error, Result};
use crate::outbox::{Audience, ContextId, TabId, Topic};
use crate::policy::{Permission, Proxy, refusal};
use crate::tab::context::BrowserContext;
use crate::tab::context::credentials::HttpCredentials;
use crate::tab::context::options::ContextOptions;
use crate::tab::{Ending, Tab};

const MOST_CONTEXTS: usize = 250;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewContext {
    options: ContextOptions,
    proxy: Option<ProxyOption>,
    #[serde(default)]
    certificates: Vec<(Url, String)>,
    accept_downloads: Option<bool>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct ProxyOption {
    server: String,
    #[serde(default)]
    bypass: String,
    username: Option<String>,
    password: Option<String>,
}

#[derive(Default)]
pub(super) struct Contexts {
    open: Vec<Arc<BrowserContext>>,
    made: usize,
}

/// A context as commands name it.
pub struct ContextSession {
    /// The browser's own.
    pub(super) session: CdpSession,
    pub(super) id: Option<BrowserContextId>,
    pub(super) is_in_shell: bool,
}

impl Connection {
    pub(super) fn to(&self, context: &BrowserContext) -> ContextSession {
        self.to_id(context.created_as.clone().or(self.context.clone()))
    }

    /// `None` is the browser's default context.
    pub(super) fn to_id(&self, id: Option<BrowserContextId>) -> ContextSession {
        ContextSession { session: self.session.clone(), id, is_in_shell: self.is_shell() }
    }

    /// The browser disposes of it if we are killed.
    pub(super) async fn create_context(&self, proxy: Option<&Proxy>) -> Result<BrowserContextId> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            browser_context_id: BrowserContextId,
        }
        let (proxy_server, proxy_bypass_list) = proxy.map(Proxy::for_browser).unzip();
        let create = target::CreateBrowserContextParams {
            dispose_on_detach: Some(true),
            proxy_server,
            proxy_bypass_list,
            ..Default::default()
        };
        Ok(self.session.send(create).read::<Created>().await?.browser_context_id)
    }
}

impl Browser {
    /// Number 0 is the session's own.
    pub fn context(&self, number: usize) -> Result<Arc<BrowserContext>> {
        self.contexts().into_iter().find(|context| context.id.number == number).ok_or_else(closed)
    }

    pub fn contexts(&self) -> Vec<Arc<BrowserContext>> {
        [self.own_context.clone()].into_iter().chain(self.contexts.lock().open.clone()).collect()
    }

    pub(super) fn context_of(&self, target: &TargetInfo) -> Arc<BrowserContext> {
        let has_it = |it: &Arc<BrowserContext>| it.created_as.is_some() && it.created_as == target.browser_context_id;
        self.contexts().into_iter().find(has_it).unwrap_or_else(|| self.own_context.clone())
    }

    pub fn tabs_in(&self, context: &BrowserContext) -> Vec<Arc<Tab>> {
        self.tabs.held().into_iter().filter(|tab| tab.context.id == context.id).collect()
    }

    pub async fn connect_to(self: &Arc<Self>, context: &BrowserContext) -> Result<ContextSession> {
        Ok(self.connect().await?.to(context))
    }

    /// It takes the options that the session was started with, unless it is given others. Returns its number.
    pub async fn new_context(self: &Arc<Self>, asked: NewContext) -> Result<usize> {
        if !self.capabilities().has_contexts {
            let hint =
                "Use (await agent.browsers.get(\"isolated\")).newContext(), or browser.tabs.new() for a tab here.";
            return Err(codes::UNSUPPORTED.error("Chrome does not let an extension make a context").with_hint(hint));
        }
        let options = asked.options.or(&self.own_context.options)?;
        self.check_credentials(options.http_credentials.as_deref().unwrap_or_default())?;
        let proxy = asked.proxy.map(|proxy| self.admit_proxy(proxy)).transpose()?;
        for (_, pem) in &asked.certificates {
            crate::http::identity(pem)?;
        }
        if self.contexts.lock().open.len() >= MOST_CONTEXTS {
            let error = codes::TOO_MANY_TABS.error(format!("the session holds the limit of {MOST_CONTEXTS} contexts"));
            return Err(error.with_hint("Close each context when you are done with it."));
        }
        let connection = self.start().await?;
        let created_as = connection.create_context(proxy.as_ref()).await?;
        let mut downloads = connection.link.download_behavior(Some(created_as.clone()));
        if asked.accept_downloads == Some(false) {
            downloads.behavior = SetDownloadBehaviorBehavior::Deny;
        }
        connection.session.post(downloads);
        connection.to_id(Some(created_as.clone())).grant_usual_permissions();
        let contexts = &mut *self.contexts.lock();
        contexts.made += 1;
        let id = ContextId { number: contexts.made, ..self.own_context.id };
        contexts.open.push(Arc::new(BrowserContext {
            created_as: Some(created_as),
            has_scripts_proxy: proxy.is_some(),
            certificates: asked.certificates,
            ..BrowserContext::new(id, options, proxy.or_else(|| self.own_context.proxy.clone()))
        }));
        Ok(id.number)
    }

    /// A proxy looks names up in the browser's place, and so would reach the sites that the browser is kept from.
    fn admit_proxy(&self, ProxyOption { server, bypass, username, password }: ProxyOption) -> Result<Proxy> {
        let proxy = Proxy::new(&server, &bypass)?.with_login(username, password).for_loopback_too();
        if self.policy.fence().denies_sites() {
            let cause = if self.policy.fences_files() { "it holds files" } else { "any site is denied" };
            let reason = format_args!("a script may not choose a proxy while {cause} (built-in rule)");
            return Err(refusal(codes::DENIED, reason).with_hint("The user can start tabshell with --proxy."));
        }
        proxy.sites().try_for_each(|site| self.policy.admit(Permission::Access, &site))?;
        Ok(proxy)
    }

    pub fn check_credentials(&self, all: &[HttpCredentials]) -> Result<()> {
        all.iter().try_for_each(|it| it.check(&self.policy, &self.services.secrets))
    }

    pub async fn set_credentials(&self, context: &BrowserContext, all: Vec<HttpCredentials>) -> Result<()> {
        self.check_credentials(&all)?;
        *context.credentials.lock() = all;
        try_join_all(self.tabs_in(context).iter().map(|tab| tab.follow_listeners(Topic::Route))).await?;
        self.prepare_for_popups().await
    }

    /// The session's own context only loses its tabs, as by `finalize`, since it may be the user's.
    pub async fn close_context(&self, context: &BrowserContext) -> Result<()> {
        let is_in_it = |tab: &Tab| tab.context.id == context.id;
        let Some(created_as) = context.created_as.clone() else {
            return self.tabs.finalize_where(self, &[], is_in_it).await;
        };
        self.tabs.settle_before_leaving(self, is_in_it).await;
        self.tabs.end_where(Ending::Closed, is_in_it);
        self.forget_contexts(|other| other.id == context.id);
        self.connection()?.session.send(target::DisposeBrowserContextParams::new(created_as)).done().await
    }

    /// Forgets contexts that scripts have made, and tells the client.
    pub(super) fn forget_contexts(&self, is_gone: impl Fn(&BrowserContext) -> bool) -> Vec<Arc<BrowserContext>> {
        let gone: Vec<_> = self.contexts.lock().open.extract_if(.., |context| is_gone(context)).collect();
        for context in &gone {
            self.services.outbox.drop_listeners(|audience| audience == Audience::Context(context.id));
            self.services.outbox.emit(TabId(0), Topic::ContextClosed, context.id);
        }
        gone
    }

    /// Gives the session's own context what the host has asked for, in a browser that has just started.
    pub(super) async fn prepare_own_context(&self, connection: &Connection) -> Result<()> {
        let (context, own) = (&self.own_context, connection.to(&self.own_context));
        own.grant_usual_permissions();
        if context.options.geolocation.is_some() && self.capabilities().is_exclusive {
            own.grant_permissions(vec!["geolocation".to_owned()], None).await?;
        }
        let Some(state) = &self.starting_state else { return Ok(()) };
        self.add_state(context, &own, state.clone().without_denied(&self.policy)).await
    }
}

fn closed() -> Error {
    codes::CONTEXT_CLOSED.error("the context has been closed")
}
