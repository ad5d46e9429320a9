//! Requests that the browser's own session pauses. In a browser that others use, theirs pass here too, and go on.

use std::sync::Arc;

use serde::Deserialize;
use url::Url;

use super::Browser;
use super::Connection;
use crate::cdp::events::{RequestPaused, TargetInfo};
use crate::cdp::{Session, fetch, network, target};
use crate::codes;
use crate::error::Result;
use crate::notice::NoticeKind;

impl Connection {
    /// From now on, puts each file that a page loads to the policy. Web pages cannot load files, so this waits for
    /// the first `file:` page: watching slows every request a little.
    pub async fn guard_files(&self) -> Result<()> {
        self.guarding.get_or_try_init(|| self.pause(vec![at("file:*".to_owned())])).await.copied()
    }

    /// For a browser reached by URL. Pauses what its tabs' own sessions would miss: requests for denied sites, and,
    /// if pop-ups are to wait, the loads of documents.
    pub(super) async fn pause_for(&self, browser: &Browser, holds_popups: bool) -> Result<()> {
        let loads =
            fetch::RequestPattern { resource_type: Some(network::ResourceType::Document), ..Default::default() };
        let denied = browser.policy.fence().as_wildcards().into_iter().map(at);
        self.pause(if holds_popups { denied.chain([loads]).collect() } else { Vec::new() }).await
    }

    async fn pause(&self, patterns: Vec<fetch::RequestPattern>) -> Result<()> {
        if patterns.is_empty() {
            return self.session.send(fetch::DisableParams {}).done().await;
        }
        self.session.send(fetch::EnableParams { patterns: Some(patterns), ..Default::default() }).done().await
    }
}

fn at(urls: String) -> fetch::RequestPattern {
    fetch::RequestPattern { url_pattern: Some(urls), ..Default::default() }
}

pub(super) async fn judge(browser: Arc<Browser>, root: Session, paused: RequestPaused) {
    let is_exclusive = browser.capabilities().is_exclusive;
    let refusal = browser.policy.denial_of(&paused.request.url).filter(|it| is_exclusive || it.is(codes::DENIED));
    if let Some(refusal) = refusal
        && (is_exclusive || is_ours(&browser, &root, &paused.frame_id).await)
    {
        // A tab tells of a denied site by itself.
        if !refusal.is(codes::DENIED) {
            browser.services.outbox.notify(NoticeKind::FailedRequest, &paused.request.url, refusal.message);
        }
        return root.post(fetch::FailRequestParams::new(paused.request_id, network::ErrorReason::BlockedByClient));
    }
    let is_load = !is_exclusive && paused.resource_type == "Document";
    if is_load
        && let Some(tab) = browser.tabs.once_attached(&paused.frame_id).await
        && tab.may_have_missed_load()
    {
        return tab.meet_first_load(paused).await;
    }
    root.post(fetch::ContinueRequestParams::new(paused.request_id));
}

/// Whether the maker of a request is a tab of ours, or a shared or service worker of an origin that one shows.
async fn is_ours(browser: &Browser, root: &Session, maker: &str) -> bool {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Found {
        target_info: TargetInfo,
    }
    if browser.tabs.registry.lock().leases.contains_key(maker) {
        return true;
    }
    let ask = target::GetTargetInfoParams { target_id: Some(maker.to_owned().into()) };
    let Ok(Found { target_info: worker }) = root.send(ask).read().await else { return false };
    let origin = |address: &str| Url::parse(address).ok().map(|url| url.origin());
    let is_shown = |tab: &Arc<crate::tab::Tab>| {
        tab.state.lock().frames.iter().any(|frame| origin(&frame.url).is_some_and(|it| Some(it) == origin(&worker.url)))
    };
    ["shared_worker", "service_worker"].contains(&worker.r#type.as_str()) && browser.tabs.held().iter().any(is_shown)
}
