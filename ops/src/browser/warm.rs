//! Empties a borrowed context, so that the next session finds its renderer running and its scripts compiled.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use tokio::time::timeout;
use url::Url;

use super::contexts::ContextSession;
use super::tabs::detach;
use super::{Browser, Connection};
use crate::cdp::browser::BrowserContextId;
use crate::cdp::{Reply, emulation, network, page, runtime, storage, target};
use crate::error::Result;
use crate::tab::context::traces::Traces;
use crate::tab::{State, Tab, engine_source};

/// A page that takes longer to leave is busy or hung, and a new context is quicker.
const CLEARING_LIMIT: Duration = Duration::from_secs(3);
/// Bounds whatever a renderer leaks from page to page.
const MOST_USES: usize = 200;

/// A context with nothing in it but one blank tab, which no session holds.
pub(super) struct WarmContext {
    pub id: BrowserContextId,
    pub tab: String,
    pub uses: usize,
    /// An empty page that keeps a site's renderer running, where the blank tab has to be in another.
    pub placeholder: Option<String>,
}

impl Connection {
    /// Fails, with the reason, unless the context is known to be empty. It must then be disposed of.
    pub(super) async fn empty_context(&self, browser: &Browser) -> Result<WarmContext, &'static str> {
        let (context, connected) = (&browser.own_context, self.to(&browser.own_context));
        let traces = || context.traces.lock();
        let check = || traces().as_ref().map_or(Some("not our browser"), Traces::reason_for_doubt).map_or(Ok(()), Err);
        check()?;
        let tab = browser.tabs_in(context).pop().ok_or("its tab was closed")?;
        if context.answers_challenges() {
            return Err("HTTP authentication");
        }
        if tab.state.lock().dialogs.open.is_some() || self.uses >= MOST_USES {
            return Err("a dialog, or many uses");
        }
        let mut placeholder = self.placeholder.clone();
        let clear = async {
            let is_needed = placeholder.is_none() && traces().as_ref().is_some_and(|it| it.has_opener_policy);
            if let Some(origin) = Url::parse(&tab.url()).and_then(|url| url.join("/")).ok().filter(|_| is_needed) {
                placeholder = Some(browser.open_empty_page(&connected, &origin).await?);
            }
            leave_page(&tab).await?;
            browser.shared_workers.end_all(&self.session).await;
            let keeps_cache = traces().as_ref().is_some_and(Traces::is_cache_public);
            clear(&tab, &connected, keeps_cache).await
        };
        if !matches!(timeout(CLEARING_LIMIT, clear).await, Ok(Ok(true))) {
            return Err("it could not be cleared");
        }
        if self.uses == 0 {
            self.keep_engine_in(browser, &tab).await.map_err(|_| "its tab has gone")?;
        }
        // All that was set on the tab goes with its session.
        self.session.send(detach(&tab.session)).await.map_err(|_| "its tab has gone")?;
        check()?;
        if !browser.shared_workers.is_empty() {
            return Err("a shared worker has started late");
        }
        let id = connected.id.ok_or("not borrowed")?;
        Ok(WarmContext { id, tab: tab.main_frame.clone(), uses: self.uses + 1, placeholder })
    }

    /// A session that stays with the tab, and does nothing but give its documents the engine's source.
    async fn keep_engine_in(&self, browser: &Browser, tab: &Tab) -> Result<()> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Attached {
            session_id: String,
        }
        browser.tabs.registry.lock().spare_pages.push(tab.main_frame.clone());
        let attach = target::AttachToTargetParams::new(tab.main_frame.clone());
        let attached = self.session.send(target::AttachToTargetParams { flatten: Some(true), ..attach });
        let session = self.session.child(&attached.read::<Attached>().await?.session_id);
        session.post(page::EnableParams::default());
        drop(engine_source::send(&session));
        Ok(())
    }
}

/// The page has no say as it goes, just as when its context is disposed of.
async fn leave_page(tab: &Arc<Tab>) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Begun {
        loader_id: String,
    }
    tab.abort_paused_requests();
    tab.session.send(emulation::SetScriptExecutionDisabledParams::new(true)).await?;
    tab.context.trace(Traces::note_scripts_stopped);
    let Begun { loader_id } = tab.session.send(page::NavigateParams::new("about:blank")).read().await?;
    let is_blank = |state: &State| {
        let frame = state.frames.get(&tab.main_frame);
        frame.is_some_and(|it| it.loaders.front() == Some(&loader_id) && it.document.is_some() && it.pending.is_none())
    };
    tab.state.wait_until(is_blank).await;
    Ok(())
}

/// False if the browser did not take `*` for every origin, which only its source promises. A cookie of no page's tells.
async fn clear(tab: &Tab, context: &ContextSession, keeps_cache: bool) -> Result<bool> {
    let session = &tab.session;
    let marker = network::CookieParam { domain: Some("marker.invalid".into()), ..network::CookieParam::new("a", "b") };
    let mut first = vec![
        session.send(runtime::EvaluateParams::new("name = ''")),
        session.send(page::ResetNavigationHistoryParams::default()),
    ];
    if !keeps_cache {
        // The first empties the renderer's own cache.
        first.push(session.send(network::SetCacheDisabledParams::new(true)));
        first.push(session.send(network::ClearBrowserCacheParams::default()));
    }
    tokio::try_join!(context.set_cookies(vec![marker]), context.clear_permissions(), Reply::all_done(first))?;
    session.send(storage::ClearDataForOriginParams::new("*", "all")).await?;
    Ok(context.whole_jar().await?.is_empty())
}
