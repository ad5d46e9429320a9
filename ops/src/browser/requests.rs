//! Requests that the browser's own session pauses. It sees what a tab's session misses: the requests of shared workers,
//! and of pages that have gone. In a browser that others use, their requests pause here too, and are continued.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::timeout;
use url::Url;

use super::{Browser, Connection, shared_workers};
use crate::backend::Blocking;
use crate::backend::extension::relay::Relay;
use crate::cdp::events::RequestPaused;
use crate::cdp::targets::{Found, auto_attach};
use crate::cdp::{CdpSession, Reply, fetch, network, target};
use crate::codes;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::policy::Fence;
use crate::tab::State;
use crate::tab::routes::approve_use;

/// How long a page gets to report a request that the browser has paused. One that has gone never does.
const REPORT_TIMEOUT: Duration = Duration::from_secs(1);

/// What is intercepted browser-wide. Pausing anything slows every request a little.
#[derive(Default, PartialEq)]
pub(super) struct Interception {
    /// The first load of each pop-up of ours waits until we have set its tab up.
    holds_popups: bool,
    shows_files: bool,
    /// The response for each document waits until we have seen that it is no PDF.
    stands_in_for_pdfs: bool,
    /// `None` while the browser's flags are enough.
    fence: Option<Fence>,
}

impl Interception {
    fn patterns(&self) -> Vec<fetch::RequestPattern> {
        let files = self.shows_files.then(|| "file:*".to_owned());
        let fenced = self.fence.iter().flat_map(Fence::as_wildcards);
        let at = |urls| fetch::RequestPattern { url_pattern: Some(urls), ..Default::default() };
        let loads =
            fetch::RequestPattern { resource_type: Some(network::ResourceType::Document), ..Default::default() };
        let responses = fetch::RequestPattern { request_stage: Some(fetch::RequestStage::Response), ..loads.clone() };
        let documents = [self.holds_popups.then_some(loads), self.stands_in_for_pdfs.then_some(responses)];
        fenced.chain(files).map(at).chain(documents.into_iter().flatten()).collect()
    }
}

impl Connection {
    /// From now on, checks each file that a page loads against the policy. Web pages cannot load files, so this is put
    /// off until the first `file:` page.
    pub async fn guard_files(&self, browser: &Browser) -> Result<()> {
        self.shows_files.store(true, Ordering::Relaxed);
        self.update_interception(browser).await
    }

    pub(super) async fn update_interception(&self, browser: &Browser) -> Result<()> {
        let mut current = self.interception.lock().await;
        let blocking = browser.capabilities().blocking;
        let wanted = Interception {
            holds_popups: browser.holds_popups(),
            shows_files: self.shows_files.load(Ordering::Relaxed),
            stands_in_for_pdfs: self.is_shell(),
            fence: (blocking != Blocking::Flags || browser.policy.fences_files()).then(|| browser.policy.fence()),
        };
        // `take` leaves `None`, so if this is cancelled the next call sends everything again.
        if current.take().as_ref() != Some(&wanted) {
            let mut replies = if browser.capabilities().has_native_host {
                let relays =
                    wanted.fence.clone().map(Relay::Fence).into_iter().chain([Relay::HoldPopups(wanted.holds_popups)]);
                relays.map(|relay| self.session.send(relay)).collect()
            } else {
                vec![self.pause(wanted.patterns())]
            };
            if blocking == Blocking::Interception && browser.fences_requests() {
                replies.push(self.session.send(auto_attach(&[shared_workers::KIND])));
            }
            Reply::all_done(replies).await?;
        }
        *current = Some(wanted);
        Ok(())
    }

    /// For a connection that goes on without us, where nobody would answer a paused request or let a worker start.
    pub(super) async fn end_interception(&self, browser: &Browser) -> Result<()> {
        let stop_attaching = target::SetAutoAttachParams::new(false, false);
        let stop_attaching = target::SetAutoAttachParams { flatten: Some(true), ..stop_attaching };
        let detached = (!browser.capabilities().auto_attaches).then(|| self.session.send(stop_attaching));
        Reply::all_done(detached.into_iter().chain([self.pause(Vec::new())])).await
    }

    fn pause(&self, patterns: Vec<fetch::RequestPattern>) -> Reply {
        if patterns.is_empty() {
            return self.session.send(fetch::DisableParams {});
        }
        self.session.send(fetch::EnableParams { patterns: Some(patterns), ..Default::default() })
    }
}

pub(super) async fn judge(browser: Arc<Browser>, root: CdpSession, paused: RequestPaused) {
    if paused.is_response() {
        return match browser.tabs.with_frame(&paused.frame_id).filter(|tab| tab.is_about_to_show_pdf(&paused)) {
            Some(tab) => tab.stand_in_for_pdf(&root, paused).await,
            None => root.post(fetch::ContinueRequestParams::new(paused.request_id)),
        };
    }
    let Browser { policy, services, .. } = &*browser;
    let is_exclusive = browser.capabilities().is_exclusive;
    let block = || fetch::FailRequestParams::new(paused.request_id.clone(), network::ErrorReason::BlockedByClient);
    let refusal = policy.denial_of(&paused.request.url).filter(|it| is_exclusive || it.is(codes::DENIED));
    if let Some(refusal) = refusal
        && is_ours(&browser, &root, &paused.frame_id).await
    {
        // The tab itself reports a denied site.
        if !refusal.is(codes::DENIED) {
            services.outbox.notify(NoticeKind::FailedRequest, &paused.request.url, refusal.message);
        }
        return root.post(block());
    }
    let is_load = !is_exclusive && paused.resource_type == "Document";
    if is_load
        && let Some(tab) = browser.tabs.once_attached(&paused.frame_id).await
        && tab.may_have_missed_load()
    {
        return tab.meet_first_load(paused).await;
    }
    if let Ok(site) = Url::parse(&paused.request.url)
        && policy.check_use_of(&site).is_err()
        && policy.fences_files()
        && is_ours(&browser, &root, &paused.frame_id).await
        && !is_pages_own(&browser, &paused).await
        && !approve_use(policy, &services.outbox, &site, "A request").await
    {
        return root.post(block());
    }
    root.post(fetch::ContinueRequestParams::new(paused.request_id));
}

/// Whether the initiator of a request is a frame that a tab of ours has or had, or a worker of ours.
async fn is_ours(browser: &Browser, root: &CdpSession, maker: &str) -> bool {
    let tabs = &browser.tabs;
    let is_leased = tabs.registry.lock().leases.contains_key(maker);
    if browser.capabilities().is_exclusive
        || is_leased
        || tabs.with_frame(maker).is_some()
        || tabs.closed.had_frame(maker)
    {
        return true;
    }
    let ask = target::GetTargetInfoParams { target_id: Some(maker.to_owned().into()) };
    root.send(ask).read().await.is_ok_and(|Found { target_info }| browser.is_own_worker(&target_info))
}

/// Whether a page that is free of the script's code made the request.
async fn is_pages_own(browser: &Browser, paused: &RequestPaused) -> bool {
    let Some((tab, id)) = browser.tabs.with_frame(&paused.frame_id).zip(paused.network_id.as_ref()) else {
        return false;
    };
    let reported = |state: &State| state.network.newest(id).map(|exchange| !exchange.may_be_scripts);
    timeout(REPORT_TIMEOUT, tab.state.wait_for(reported)).await.unwrap_or(false)
}
