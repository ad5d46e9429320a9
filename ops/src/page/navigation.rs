//! Going to an address, through history or to given HTML, and waiting for what then loads.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::OptionFuture;
use serde::Deserialize;
use tokio::time::{Instant, sleep_until, timeout};

use super::action::Setback;
use super::hang::PROBE;
use super::wait::{Until, next_change};
use super::{Delivery, Driver, is_navigated_away};
use crate::browser::Intrusion;
use crate::cdp::{CdpSession, page};
use crate::codes;
use crate::error::{Error, Result};
use crate::json::{self, Raw};
use crate::policy::parse_url;
use crate::progress::Receipt;
use crate::provenance::Lifetime;
use crate::tab::document::{DOCUMENT_SCRIPT, Document};
use crate::tab::effects::Cause;
use crate::tab::frames::{Counts, Frame, LoadState};
use crate::tab::network::{ABORTED, Exchange};
use crate::tab::{State, Tab, load_failure};
use crate::text::quote_url;

const PARSING_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Destination {
    Url { url: String, referer: Option<String> },
    Reload,
    Back,
    Forward,
}

/// Marks the tab's next navigation as the script's own doing, for as long as it is awaited.
struct Heading<'a>(&'a Tab);

impl Drop for Heading<'_> {
    fn drop(&mut self) {
        self.0.state.lock().destination = None;
    }
}

impl Driver<'_> {
    /// Gives the request for the new document, if there is one, followed by those that redirected to it.
    /// Unlike other requests, this one works on a page that has hung, has crashed or shows a dialog.
    pub async fn navigate(&self, destination: &Destination, until: LoadState) -> Result<Vec<Exchange>> {
        // The call is resuming after the browser detached us, and the navigation has already committed.
        if self.progress.has_arrived() {
            return self
                .send(Cause::Navigation, self.watch_over(self.wait_for_load(until)), |_| Receipt::Possible)
                .await;
        }
        let Some((url, entry)) = self.resolve(destination).await? else { return Ok(Vec::new()) };
        let url = parse_url(&url)?;
        let failed_url = self.watch_frame(self.frame, |frame| Some(frame.failed_url.clone())).await?;
        let url = if url.scheme() == "chrome-error" { parse_url(&failed_url.unwrap_or_default())? } else { url };
        self.browser.policy.admit(self.permission, &url)?;
        let is_own = |file: PathBuf| file.canonicalize().is_ok_and(|real| self.browser.policy.files().is_own(&real));
        if ["data", "blob"].contains(&url.scheme()) || (url.scheme() == "file" && url.to_file_path().is_ok_and(is_own))
        {
            self.browser.policy.run_code()?;
            self.browser.follow_file_guard().await?;
            self.tab.add_code(Lifetime::Page);
        }
        if url.scheme() == "file" {
            self.browser.connection()?.guard_files(self.browser).await?;
        }
        let has_dialog = self.tab.state.lock().dialogs.open.is_some();
        if has_dialog {
            self.tab.answer_dialog(None, false, None).await?;
        }
        let was_crashed = self.tab.state.update(|state| std::mem::take(&mut state.health.is_crashed));
        let _heading = Heading(self.tab);
        self.tab.state.lock().destination = Some(url.to_string());
        self.watch_over(async {
            if !was_crashed && self.frame == self.tab.main_frame {
                self.let_stray_input_land().await;
                self.free_if_hung().await;
                self.let_effects_finish().await;
            }
            let receipt = |left: &Result<_>| match left {
                Err(error) if error.is(codes::NAVIGATION) => Receipt::Answered,
                _ => Receipt::Possible,
            };
            // Only a page that has had input may ask whether to stay. The shelter lasts until it has had its say.
            if self.tab.may_have_had_input() {
                self.browser.shelter(self.tab, Intrusion::Navigation).await;
            }
            let loader =
                self.send(Cause::Navigation, self.leave_for(destination, url.as_str(), entry), receipt).await?;
            self.progress.set_arrived();
            self.wait_for_load(until).await?;
            let exchanges = loader.map(|loader| self.exchanges_of(&loader)).unwrap_or_default();
            let was_cut_short = exchanges.first().and_then(|it| it.end.as_ref()?.failure.as_deref()) == Some(ABORTED);
            if was_cut_short && let Some(crash) = self.crash_behind_abort(&self.tab.session).await {
                return Err(crash);
            }
            Ok(exchanges)
        })
        .await
    }

    /// Little holds a navigation up, since scripts go from page to page all the time.
    async fn let_effects_finish(&self) {
        // A navigation that the page makes meanwhile is not the script's.
        let destination = self.tab.state.lock().destination.take();
        if self.tab.would_lose_effects().await {
            let obstacle = format!("the page was not left, since after the last action {}", self.tab.pending_effects());
            self.progress.set_obstacle(Some(codes::TIMEOUT.error(obstacle)));
            self.browser.tabs.settle_before_leaving(self.browser, |tab| tab.id == self.tab.id).await;
            self.progress.set_obstacle(None);
        }
        self.tab.state.lock().destination = destination;
    }

    /// The click of a call that was stopped could otherwise send the tab elsewhere after this navigation has begun.
    async fn let_stray_input_land(&self) {
        if std::mem::take(&mut self.tab.state.lock().input.is_on_its_way) {
            let _ = timeout(PROBE, self.let_page_take_a_turn()).await;
        }
    }

    /// By then, the page has asked for any navigation that earlier input leads to.
    async fn let_page_take_a_turn(&self) {
        let document = self.tab.state.lock().frames.get(&self.tab.main_frame).and_then(|frame| frame.document.clone());
        OptionFuture::from(document.as_deref().map(next_change)).await;
    }

    /// The address that a destination stands for, with its entry in the history.
    async fn resolve(&self, destination: &Destination) -> Result<Option<(String, Option<i64>)>> {
        let step = match destination {
            Destination::Url { url, .. } => return Ok(Some((url.clone(), None))),
            Destination::Reload => return Ok(Some((self.tab.url(), None))),
            Destination::Back => -1,
            Destination::Forward => 1,
        };
        Ok(self.tab.history().await?.at(step).map(|entry| (entry.url.clone(), Some(entry.id))))
    }

    /// Returns once the frame has navigated, with the new document's loader if there is a new document.
    async fn leave_for(&self, destination: &Destination, url: &str, entry: Option<i64>) -> Result<Option<String>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Begun {
            loader_id: Option<String>,
            error_text: Option<String>,
            #[serde(default)]
            is_download: bool,
        }
        let look = |frame: &Frame| Some((frame.counts, frame.loaders.front().cloned(), frame.session.clone()));
        let (before, old_loader, session) = self.watch_frame(self.frame, look).await?;
        let moves_in = |state: &State| state.frames.iter().map(|frame| frame.counts.moved).sum::<u64>();
        let moves_before = moves_in(&self.tab.state.lock());
        let failure = |reason: &str| navigation_failed(reason, url, None);
        let reply = match (destination, entry) {
            (Destination::Url { referer, .. }, _) => session.send(page::NavigateParams {
                frame_id: Some(self.frame.to_owned().into()),
                referrer: referer.clone(),
                referrer_policy: referer.as_ref().map(|_| page::ReferrerPolicy::UnsafeUrl),
                ..page::NavigateParams::new(url)
            }),
            (_, Some(entry)) => session.send(page::NavigateToHistoryEntryParams::new(entry)),
            (_, None) => session.send(page::ReloadParams::default()),
        };
        let begun = match reply.read().await {
            // A frame that leaves for another process takes its session away before the reply.
            Err(error) if error.is(codes::DOCUMENT_LOST) => {
                Begun { loader_id: None, error_text: None, is_download: false }
            }
            begun => begun?,
        };
        match begun.error_text.as_deref() {
            _ if begun.is_download => {
                return Err(failure("Download is starting")
                    .with_hint("Call waitForEvent(\"download\") first, to get the file."));
            }
            Some(ABORTED) => return Err(self.crash_behind_abort(&session).await.unwrap_or_else(|| failure(ABORTED))),
            _ => {}
        }
        let settled = |frame: &Frame| {
            // Until its next document comes, the page may go on changing its own address.
            let keeps_document = !matches!(destination, Destination::Reload)
                && !frame.pending.as_ref().is_some_and(|pending| pending.replaces_document);
            let has_moved = match &begun.loader_id {
                Some(loader) => frame.loaders.contains(loader),
                None => {
                    frame.counts.moved > before.moved
                        && (keeps_document || frame.loaders.front() != old_loader.as_ref())
                }
            };
            let is_abandoned = match begun.loader_id {
                Some(_) => begun.error_text.is_none() && frame.abandoned_loader == begun.loader_id,
                None => frame.counts.abandoned > before.abandoned && frame.pending.is_none(),
            };
            (has_moved || is_abandoned).then(|| (has_moved, frame.loaders.front().cloned(), frame.failed_url.is_some()))
        };
        // An entry of the history may differ only in what an inner frame shows.
        let has_inner_frame_moved = |state: &State| {
            let stays = state.frames.get(self.frame).is_some_and(|frame| frame.url == url && frame.pending.is_none());
            stays && moves_in(state) > moves_before
        };
        let (has_moved, loader, shows_error) = tokio::select! {
            biased;
            seen = self.watch_frame(self.frame, settled) => seen?,
            () = self.tab.state.wait_until(has_inner_frame_moved), if entry.is_some() => return Ok(None),
        };
        let loader = begun.loader_id.or(loader.filter(|loader| Some(loader) != old_loader.as_ref()));
        let request = || self.exchanges_of(loader.as_ref()?).into_iter().next();
        let reported = || request()?.end?.failure;
        match begun.error_text.or_else(|| shows_error.then(reported).flatten()) {
            Some(reason) => Err(navigation_failed(&reason, url, request().as_ref())),
            None if !has_moved => Err(self.crash_behind_abort(&session).await.unwrap_or_else(|| failure(ABORTED))),
            None => Ok(loader),
        }
    }

    /// A crash aborts a navigation too. The browser reports the crash afterwards or, if the new page was about to
    /// commit, never: commands just hang.
    async fn crash_behind_abort(&self, session: &CdpSession) -> Option<Error> {
        let has_crashed = match timeout(2 * PROBE, session.round_trip()).await {
            Ok(answer) => answer.is_err_and(|error| error.is(codes::TAB_CRASHED)),
            Err(_) => self.other_blocker().is_none(),
        };
        let message = format!("the navigation of tab {} was aborted, and its page has crashed or hangs", self.tab.id);
        has_crashed.then(|| codes::TAB_CRASHED.error(message))
    }

    fn exchanges_of(&self, loader: &str) -> Vec<Exchange> {
        let state = self.tab.state.lock();
        state.network.newest(loader).map(|exchange| state.network.chain(exchange.id)).unwrap_or_default()
    }

    /// Returns the request for the loaded document, followed by those that redirected to it.
    pub async fn wait_for_load(&self, until: LoadState) -> Result<Vec<Exchange>> {
        let url = self.watch_frame(self.frame, |frame| Some(quote_url(&frame.url))).await?;
        let name = format!("{until:?}").to_lowercase();
        self.progress.set_obstacle(Some(
            codes::TIMEOUT
                .error(format!("{url} has not reached the state \"{name}\""))
                .with_hint("Wait for an element instead, or for less, such as { waitUntil: \"domcontentloaded\" }."),
        ));
        let look =
            |frame: &Frame| (frame.reached >= until.min(LoadState::Load)).then(|| frame.loaders.front().cloned());
        let loader = self.watch_frame(self.frame, look).await?;
        // The load of a frame that is being removed is stopped first.
        let stopped =
            |frame: &Frame| Some((frame.was_stopped && frame.parent.is_some()).then(|| frame.session.clone()));
        if let Some(session) = self.watch_frame(self.frame, stopped).await? {
            let _ = timeout(PROBE, session.round_trip()).await;
            self.watch_frame(self.frame, |_| Some(())).await?;
        }
        if until == LoadState::NetworkIdle {
            loop {
                match self.tab.state.wait_for(|state| state.network.idle_from()).await {
                    idle_from if idle_from <= Instant::now() => break,
                    idle_from => sleep_until(idle_from).await,
                }
            }
            let pending = format!("{url} is not idle after the last action: {}", self.tab.pending_effects());
            self.progress.set_obstacle(Some(codes::TIMEOUT.error(pending)));
            self.tab.settle().await;
        }
        Ok(loader.map(|loader| self.exchanges_of(&loader)).unwrap_or_default())
    }

    pub async fn set_content(&self, html: &Raw, until: LoadState) -> Result<()> {
        let document = self.document(self.frame).await?;
        self.admit_code(&document)?;
        self.tab.state.lock().frames.get_mut(self.frame).into_iter().for_each(|frame| frame.expects_rewrite = true);
        let write = format!("{DOCUMENT_SCRIPT}.setContent({})", json::write(html)?);
        document.evaluate_isolated::<Raw>(&write).await?;
        self.wait_for_load(until).await.map(drop)
    }

    /// A fact about whichever document the frame shows: the result of a call of one of a bundle's exports.
    pub async fn read_document(&self, bundle: &str, call: &str) -> Result<Raw> {
        let expression = &format!("{bundle}.{call}");
        self.read_current(|document| async move { document.evaluate_isolated(expression).await }).await
    }

    /// The document's HTML, as JSON.
    pub async fn content(&self, include_shadow: bool) -> Result<String> {
        self.read_current(|document| async move {
            let pieces = document.expect_pieces();
            let call = format!("{DOCUMENT_SCRIPT}.content({include_shadow}, {:?})", pieces.key());
            pieces.restore(document.evaluate_isolated(&call).await?)
        })
        .await
    }

    /// Reads the next document if the frame navigates meanwhile.
    async fn read_current<T, F: Future<Output = Result<T>>>(&self, read: impl Fn(Arc<Document>) -> F) -> Result<T> {
        self.retry(|_| async {
            let document = self.document(self.frame).await?;
            match read(document.clone()).await {
                Err(error) if is_navigated_away(&error) => Err(Setback::Blocked(error, Until::Changes(document))),
                read => Ok(read?),
            }
        })
        .await
    }

    pub(super) fn navigation_counts(&self) -> Counts {
        self.tab.state.lock().frames.get(&self.tab.main_frame).map(|frame| frame.counts).unwrap_or_default()
    }

    /// Follows the navigation, if any, that input has caused since `before`. Input is acknowledged apart from the events
    /// that tell what it caused, so this first waits for an `answer` of the page's.
    pub(super) async fn catch_up(
        &self,
        delivery: Delivery,
        before: Counts,
        answer: impl Future<Output = Result<()>>,
    ) -> Result<Delivery> {
        if delivery == Delivery::Interrupted {
            return Ok(delivery);
        }
        self.unless_page_moves_on(before, answer).await.transpose()?;
        self.follow_effects(before).await
    }

    /// A dialog or a navigation holds back the page's answer to a question about the last input.
    pub(super) async fn unless_page_moves_on<T>(&self, before: Counts, answer: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            answer = self.unless_interrupted(answer) => answer,
            () = self.navigation_begins(before) => None,
        }
    }

    pub(super) async fn navigation_begins(&self, before: Counts) {
        let has_begun =
            |frame: &Frame| (frame.counts.requested > before.requested && frame.pending.is_some()).then_some(());
        // The main frame is never detached.
        let _ = self.watch_frame(&self.tab.main_frame, has_begun).await;
    }

    /// Waits for what an action has set off, so that its reply can tell of it and the next call meets the new page.
    pub(super) async fn follow_effects(&self, before: Counts) -> Result<Delivery> {
        if self.progress.no_wait_after() {
            return Ok(Delivery::Handled);
        }
        let mut delivery = self.follow_navigation(before).await?;
        if delivery == Delivery::Handled && self.navigation_counts().moved > before.moved {
            delivery = self.let_document_arrive().await;
        }
        if self.navigation_counts().downloads_expected > before.downloads_expected {
            let has_begun = |frame: &Frame| (frame.counts.downloads_begun > before.downloads_begun).then_some(());
            // The browser says nothing of a download that it refuses.
            let _ = timeout(PROBE, self.watch_frame(&self.tab.main_frame, has_begun)).await;
        }
        Ok(delivery)
    }

    /// Reads such as `count()` do not wait, and would take half a document for the whole. But a page may stream for
    /// ever, and the action has succeeded either way, so this gives up quietly.
    async fn let_document_arrive(&self) -> Delivery {
        self.progress.allow_for_transfer();
        let is_parsed = |frame: &Frame| (frame.reached >= LoadState::DomContentLoaded).then_some(());
        let limit = PARSING_TIMEOUT.min(self.progress.time_left() / 2);
        let parsed = timeout(limit, self.watch_frame(&self.tab.main_frame, is_parsed));
        self.unless_interrupted(parsed).await.map_or(Delivery::Interrupted, |_| Delivery::Handled)
    }

    fn pending_loader(&self) -> Option<String> {
        Some(self.tab.state.lock().frames.get(&self.tab.main_frame)?.pending.as_ref()?.loader.clone())
    }

    async fn follow_navigation(&self, before: Counts) -> Result<Delivery> {
        let now = self.navigation_counts();
        if now.requested == before.requested || now.moved > before.moved {
            return Ok(Delivery::Handled);
        }
        self.progress.allow_for_transfer();
        let has_moved =
            self.watch_frame(&self.tab.main_frame, |frame| (frame.counts.moved > before.moved).then_some(()));
        // A requested navigation does not always start.
        let is_over = async {
            self.let_page_take_a_turn().await;
            // When one navigation replaces another, the page answers in between, so one round trip is not enough.
            let mut awaited = None;
            while self.tab.session.round_trip().await.is_ok() {
                let pending = self.pending_loader();
                if pending.is_none() || pending == awaited {
                    break;
                }
                awaited = pending;
            }
        };
        let settled = async {
            tokio::select! { _ = has_moved => {}, _ = is_over => {} }
        };
        Ok(self.unless_interrupted(settled).await.map_or(Delivery::Interrupted, |()| Delivery::Handled))
    }
}

fn navigation_failed(reason: &str, url: &str, request: Option<&Exchange>) -> Error {
    let error = codes::NAVIGATION.error(format!("{reason} at {}", quote_url(url).trim_matches('"')));
    match load_failure::hint_for(reason, request) {
        Some(hint) => error.with_hint(hint),
        None => error,
    }
}
