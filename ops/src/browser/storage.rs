//! A context's storage state: its cookies, and each origin's local storage and IndexedDB.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::contexts::ContextSession;
use super::cookies::{Cookie, NewCookie};
use super::{Browser, own_page};
use crate::base::text_file;
use crate::cdp::events::TargetInfo;
use crate::cdp::{CdpSession, Event, Reply, fetch, network, target};
use crate::codes;
use crate::error::{Error, Result};
use crate::json;
use crate::notice::NoticeKind;
use crate::policy::{Permission, Policy};
use crate::tab::context::BrowserContext;
use crate::tab::document::Document;

const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/storage.js"));
/// Tells a spare page from a tab, in a browser that attaches us to it before we know its id.
pub(super) const SPARE_PAGE: &str = "about:blank#tabshell-storage";
/// The browser would otherwise ask the server for an icon.
const EMPTY_PAGE: &str = "<link rel=icon href=data:,>";

/// As Playwright's files have it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StorageState<C = NewCookie> {
    #[serde(default = "Vec::new")]
    pub(super) cookies: Vec<C>,
    #[serde(default)]
    pub(super) origins: Vec<OriginState>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct OriginState {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<Item>,
    #[serde(rename = "indexedDB", skip_serializing_if = "Option::is_none")]
    databases: Option<Vec<Value>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Item {
    name: String,
    value: String,
}

/// A page that is no tab of the session's. It shows any origin as an empty page, and no request leaves it.
struct SparePage<'a> {
    browser: &'a Browser,
    root: CdpSession,
    target: String,
    session: Option<CdpSession>,
    stays_open: bool,
}

impl StorageState {
    pub fn read(file: &Path) -> Result<Self> {
        let unusable = |cause: String| {
            (codes::FILE.error(format!("cannot use the storage state {file:?}: {cause}")))
                .with_hint("Give a file that storageState({ path }) wrote.")
        };
        let text = text_file::read(file).map_err(|cause| unusable(cause.to_string()))?;
        json::parse(&text).map_err(|cause| unusable(json::explain(&cause)))
    }

    pub(super) fn without_denied(mut self, policy: &Policy) -> Self {
        self.origins.retain(|state| policy.denial_of(&state.origin).is_none());
        self
    }
}

impl OriginState {
    pub fn url(&self) -> Result<Url> {
        let url = Url::parse(&self.origin).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.ok_or_else(|| codes::BAD_ARGUMENT.error(format!("{:?} is not a web origin", self.origin)))
    }
}

impl Browser {
    pub async fn storage_state(
        self: &Arc<Self>,
        context: &BrowserContext,
        with_databases: bool,
    ) -> Result<StorageState<Cookie>> {
        let connected = self.connect_to(context).await?;
        let cookies = connected.cookies(self, &[]).await?;
        let calls =
            self.open_origins(context, "left out").into_iter().map(|url| (url, format!("read({with_databases})")));
        let mut origins: Vec<OriginState> = self.call_in_origins(context, &connected, calls.collect()).await?;
        origins.retain(|it| !it.local_storage.is_empty() || it.databases.as_ref().is_some_and(|all| !all.is_empty()));
        Ok(StorageState { cookies, origins })
    }

    pub async fn set_storage_state(self: &Arc<Self>, context: &BrowserContext, mut state: StorageState) -> Result<()> {
        state.cookies.iter().try_for_each(|cookie| cookie.check(&self.policy))?;
        let named = state.origins.iter().map(OriginState::url).collect::<Result<Vec<_>>>()?;
        named.iter().try_for_each(|url| self.policy.check(Permission::Evaluate, Some(url)))?;
        let connected = self.connect_to(context).await?;
        // A state that cannot be set must fail while the old logins are still there.
        connected.add_cookies(state.cookies.clone()).await?;
        connected.clear_cookies(self).await?;
        let others = self.open_origins(context, "kept").into_iter().filter(|url| !named.contains(url));
        state.origins.extend(others.map(|url| OriginState { origin: url.into(), ..OriginState::default() }));
        self.add_state(context, &connected, state).await
    }

    /// Adds the cookies, and replaces the storage of the origins.
    pub(super) async fn add_state(
        &self,
        context: &BrowserContext,
        connected: &ContextSession,
        StorageState { cookies, origins }: StorageState,
    ) -> Result<()> {
        connected.add_cookies(cookies).await?;
        let calls = origins.iter().map(|state| Ok((state.url()?, format!("write({})", json!(state)))));
        let calls = calls.collect::<Result<Vec<_>>>()?;
        calls.iter().for_each(|(origin, _)| context.note_origin(origin.as_str()));
        self.call_in_origins::<()>(context, connected, calls).await.map(drop)
    }

    /// The origins whose storage the script may have. `fate` words the notice of any others.
    fn open_origins(&self, context: &BrowserContext, fate: &str) -> Vec<Url> {
        let all = context.origins.lock().clone().into_iter();
        let (open, refused): (Vec<_>, Vec<_>) = all.partition(|url| self.may_read_storage(url));
        if !refused.is_empty() {
            let text = format!("The storage of sites that the script may not read was {fate}: {}.", refused.len());
            self.services.outbox.notify(NoticeKind::Policy, "storage", text);
        }
        open
    }

    fn may_read_storage(&self, origin: &Url) -> bool {
        self.policy.check_cookies_at(origin).and(self.policy.check(Permission::Evaluate, Some(origin))).is_ok()
    }

    /// Calls a function of `js/page/storage.js` in each origin: in a tab that shows it, or else in a spare page.
    pub(super) async fn call_in_origins<T: serde::de::DeserializeOwned>(
        &self,
        context: &BrowserContext,
        connected: &ContextSession,
        calls: Vec<(Url, String)>,
    ) -> Result<Vec<T>> {
        let (mut spare, mut results) = (None, Vec::new());
        for (origin, call) in calls {
            let script = format!("{SCRIPT}.{call}");
            let result = match (self.document_showing(context, &origin), &mut spare) {
                (Some(document), _) => document.evaluate_isolated(&script).await,
                (None, Some(spare)) => SparePage::evaluate(spare, &origin, script).await,
                (None, spare) => spare.insert(SparePage::open(self, connected).await?).evaluate(&origin, script).await,
            };
            results.push(result.map_err(|cause| storage_failed(&origin, cause))?);
        }
        Ok(results)
    }

    /// Opens an empty page of an origin, which stays until its context goes. Gives its target.
    pub(super) async fn open_empty_page(&self, connected: &ContextSession, origin: &Url) -> Result<String> {
        let mut spare = SparePage::open(self, connected).await?;
        spare.evaluate::<bool>(origin, "true".to_owned()).await?;
        spare.stays_open = true;
        Ok(spare.target.clone())
    }

    pub(super) fn is_spare_page(&self, target: &TargetInfo) -> bool {
        self.tabs.registry.lock().spare_pages.contains(&target.target_id)
            || (target.url == SPARE_PAGE && target.opener_id.is_none() && self.capabilities().auto_attaches)
    }

    fn document_showing(&self, context: &BrowserContext, origin: &Url) -> Option<Arc<Document>> {
        self.tabs_in(context).iter().find_map(|tab| {
            let state = tab.state.lock();
            let is_answering = state.dialogs.open.is_none() && state.ending.is_none();
            let frame = state.frames.get(&tab.main_frame).filter(|it| is_answering && it.pending.is_none())?;
            let shows_it = frame.failed_url.is_none() && Url::parse(&frame.url).ok()?.origin() == origin.origin();
            frame.document.clone().filter(|_| shows_it)
        })
    }
}

fn storage_failed(origin: &Url, cause: Error) -> Error {
    let message = format!("the storage of {}: {}", origin.origin().ascii_serialization(), cause.message);
    let is_scripts = cause.is(codes::PAGE_THREW);
    let error = Error { message, ..cause };
    if is_scripts { error.with_hint("Leave out indexedDB, or check the state that was given.") } else { error }
}

impl<'a> SparePage<'a> {
    async fn open(browser: &'a Browser, ContextSession { session: root, id, .. }: &ContextSession) -> Result<Self> {
        #[derive(Deserialize)]
        struct Made {
            #[serde(alias = "targetId", alias = "sessionId")]
            id: String,
        }
        let create = target::CreateTargetParams {
            background: (!browser.capabilities().is_exclusive).then_some(true),
            browser_context_id: id.clone(),
            ..target::CreateTargetParams::new(SPARE_PAGE)
        };
        let Made { id: target } = root.send(create).read().await?;
        browser.tabs.registry.lock().spare_pages.push(target.clone());
        let mut spare = Self { browser, root: root.clone(), target: target.clone(), session: None, stays_open: false };
        let attach = target::AttachToTargetParams { flatten: Some(true), ..target::AttachToTargetParams::new(target) };
        let session = root.child(&root.send(attach).read::<Made>().await?.id);
        spare.session = Some(session.clone());
        let source = session.clone();
        session.listen(move |event| {
            if let Event::RequestPaused(paused) = event {
                source.post(fetch::FulfillRequestParams {
                    response_headers: Some(vec![fetch::HeaderEntry::new("content-type", "text/html")]),
                    body: Some(json::Bytes::new(EMPTY_PAGE).base64.into()),
                    ..fetch::FulfillRequestParams::new(paused.request_id, 200)
                });
            }
        });
        Reply::all_done([
            session.send(network::EnableParams::default()),
            session.send(network::SetBypassServiceWorkerParams::new(true)),
            session.send(fetch::EnableParams::default()),
        ])
        .await?;
        Ok(spare)
    }

    async fn evaluate<T: serde::de::DeserializeOwned>(&self, origin: &Url, script: String) -> Result<T> {
        let session = self.session.as_ref().ok_or_else(crate::cdp::document_gone)?;
        own_page::load(session, origin.as_str()).await?;
        own_page::evaluate(session, script).await
    }
}

impl Drop for SparePage<'_> {
    fn drop(&mut self) {
        self.browser.tabs.registry.lock().spare_pages.retain(|other| *other != self.target);
        self.session.iter().for_each(CdpSession::forget);
        if !self.stays_open {
            self.root.post(target::CloseTargetParams::new(self.target.clone()));
        }
    }
}
