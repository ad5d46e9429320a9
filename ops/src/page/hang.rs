//! Finds out why a page does not answer: it hangs, its browser does, or something is in its way.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::time::{sleep, timeout};

use super::Driver;
use crate::cdp::{CdpSession, browser_silent, page, runtime, target};
use crate::codes;
use crate::error::Error;
use crate::notice::NoticeKind;
use crate::tab::frames::Frame;
use crate::tab::{Origin, State, Tab};
use crate::text::quote_url;

/// How long a page may take over a trivial command before it counts as hung. No event tells of an endless loop.
pub(super) const PROBE: Duration = Duration::from_secs(1);
/// How often a request with no timeout checks on its page, and how long the page then gets.
const HANG_TIMEOUT: Duration = Duration::from_secs(5);
/// How long one message may keep the browser from answering. The extension takes a second for every few megabytes.
const LONGEST_TRANSFER: Duration = Duration::from_secs(60);

/// The most of a call's time that is kept for its navigation, once a script has had to be terminated.
const TIME_TO_LEAVE: Duration = Duration::from_secs(3);
/// How long a navigation of our own tab waits for a frame of another site's, which may be an advertisement that hangs.
const FRAME_WAIT: Duration = Duration::from_secs(5);

/// Whether a page is free to answer, rather than caught in a script.
pub async fn answers_probe(session: &CdpSession) -> bool {
    timeout(PROBE, session.round_trip()).await.is_ok()
}

impl Driver<'_> {
    /// Resolves if the page hangs under a request that has no limit of its own, or whose cell is about to run out.
    pub(super) async fn hang(&self) -> Error {
        let at_last_moment = async {
            self.progress.last_moment(PROBE + PROBE / 4).await?;
            self.find_hang().await
        };
        let without_limit = async {
            loop {
                sleep(HANG_TIMEOUT).await;
                if self.progress.has_no_limit()
                    && let Some(hang) = self.lasting_hang().await
                {
                    return hang;
                }
            }
        };
        tokio::select! { Some(hang) = at_last_moment => hang, hang = without_limit => hang }
    }

    /// Probes the browser and the page, and reports which one hangs. The page is blamed only if the browser answers.
    async fn find_hang(&self) -> Option<Error> {
        let is_hung = async {
            self.other_blocker().is_none()
                && !answers_probe(&self.last_session()).await
                && self.other_blocker().is_none()
        };
        match tokio::join!(is_hung, self.browser_answers(PROBE)) {
            (is_hung, false) if is_hung || self.other_blocker().is_some() => Some(browser_silent()),
            (is_hung, _) => is_hung.then(|| self.hung()),
        }
    }

    /// Like `silence`, but waits out a large message in either direction, which holds up all that are behind it.
    async fn lasting_hang(&self) -> Option<Error> {
        let was_blocked = self.other_blocker().is_some();
        let limit = HANG_TIMEOUT + Duration::from_secs(self.trail.lock().argument_megabytes);
        let verdict = async {
            for pause in [Duration::ZERO, limit] {
                sleep(pause).await;
                if !self.browser_answers(LONGEST_TRANSFER).await {
                    return Some(browser_silent());
                }
            }
            (!was_blocked && self.other_blocker().is_none()).then(|| self.hung())
        };
        tokio::select! { biased; _ = self.last_session().round_trip() => None, verdict = verdict => verdict }
    }

    pub(super) fn last_session(&self) -> CdpSession {
        self.trail.lock().document.as_ref().map_or(&self.tab.session, |document| &document.session).clone()
    }

    async fn browser_answers(&self, limit: Duration) -> bool {
        // The native host forwards this command, so a reply proves that the browser itself is alive.
        timeout(limit, self.tab.browser.send(target::GetTargetsParams::default())).await.is_ok()
    }

    fn hung(&self) -> Error {
        if self.tab.state.lock().printing.is_by_page {
            return self.tab.print_dialog();
        }
        let words = "is not responding: a script of its own is still running";
        let hung = codes::TAB_HUNG.error(format!("the page in tab {} {words}", self.tab.id));
        let hint =
            "It is the user's, so its script is never terminated. Wait for it, or open its address in a new tab.";
        self.dialog_of_relative().unwrap_or_else(|| if self.may_terminate() { hung } else { hung.with_hint(hint) })
    }

    /// A page and its pop-up often share a process, which a dialog in either of them stops.
    fn dialog_of_relative(&self) -> Option<Error> {
        let is_related = |other: &Arc<Tab>| other.opener() == Some(self.tab.id) || self.tab.opener() == Some(other.id);
        self.browser.tabs.held().into_iter().filter(is_related).find_map(|other| {
            let error = other.state.lock().dialogs.open.as_ref()?.as_obstacle();
            let message = format!("tab {} waits for tab {}, where {}", self.tab.id, other.id, error.message);
            Some(Error { message, ..error })
        })
    }

    /// A dialog and a navigation also keep a page from answering.
    pub(super) fn other_blocker(&self) -> Option<Error> {
        let state = self.tab.state.lock();
        let navigation = || {
            let pending = state.frames.get(&self.tab.main_frame)?.pending.as_ref()?;
            Some(codes::NAVIGATION.error(format!("{} has not answered yet", quote_url(&pending.url))))
        };
        state.dialogs.open.as_ref().map(|dialog| dialog.as_obstacle()).or_else(navigation)
    }

    /// Blames an unreadable event, unless the page has reported a more specific obstacle.
    fn missed_event(&self) -> Option<Error> {
        let method = self.tab.state.lock().health.unreadable_event.clone()?;
        let error = codes::GARBLED.error(format!("the browser's event {method} could not be read"));
        self.progress.obstacle().is_none_or(|obstacle| obstacle.is(codes::TIMEOUT)).then_some(error)
    }

    /// Why the request has run out of time.
    pub async fn diagnose(&self) -> Option<Error> {
        let hang = self.find_hang().await;
        let blocker = || self.other_blocker().map(|blocker| self.dialog_of_relative().unwrap_or(blocker));
        if let Some(blocker) = hang.or_else(|| self.missed_event()).or_else(blocker) {
            return Some(blocker);
        }
        let obstacle = self.progress.obstacle()?;
        let blocked = self.trail.lock().blocked.take().filter(|(reason, ..)| *reason == obstacle);
        let Some((_, subject, watch)) = blocked else { return Some(obstacle) };
        self.tab.view.lock().missing =
            obstacle.is(codes::MISSING).then(|| (watch.document.place(), watch.blocked.clone()));
        Some(timeout(PROBE, watch.explain(&subject)).await.ok().and_then(Result::ok).unwrap_or(obstacle))
    }

    /// Waits for any script that the page is running, since leaving the page would cut it short. In a tab of our own,
    /// one that is still running when the call's time is nearly up is terminated.
    pub(super) async fn free_if_hung(&self) {
        let time_left = self.progress.time_left();
        let wait = time_left - TIME_TO_LEAVE.min(time_left / 5);
        let (wait, frame_wait) =
            if self.may_terminate() { (wait, wait.min(FRAME_WAIT)) } else { (Duration::MAX, Duration::MAX) };
        self.progress.set_obstacle(Some(self.hung()));
        let (page, frames) =
            tokio::join!(timeout(wait, self.page_answers()), timeout(frame_wait, self.frames_answer()));
        self.progress.set_obstacle(None);
        let is_page_busy = page.is_err();
        let (what, waited) = match (page, frames) {
            (Ok(()), Ok(())) => return,
            (Ok(()), Err(_)) => ("a frame", frame_wait),
            (Err(_), _) => ("the page", wait),
        };
        let text = format!(
            "A script of {what} in tab {} was still running after {:.1} s, and was terminated so that the tab could \
             go on. What it was doing may be half done.",
            self.tab.id,
            waited.as_secs_f64()
        );
        self.browser.services.outbox.notify(NoticeKind::Browser, format!("terminated {}", self.tab.id), text);
        // A frame's process ends with the navigation. This fails if the page has gone.
        if is_page_busy {
            let _ = timeout(PROBE, self.tab.session.send(runtime::TerminateExecutionParams::default())).await;
        }
    }

    /// The command ends whatever script the page's process is running, and a pop-up shares its opener's.
    fn may_terminate(&self) -> bool {
        let held = self.browser.tabs.held();
        let opener = |tab: &&Tab| held.iter().find(|other| Some(other.id) == tab.opener()).map(Arc::as_ref);
        let first = std::iter::successors(Some(self.tab), opener).last().unwrap_or(self.tab);
        match first.origin {
            _ if self.tab.is_users() || first.is_users() => false,
            Origin::Claimed => false,
            Origin::Opened { by } => by.is_none_or(|opener| self.browser.tabs.has_gone(opener)),
        }
    }

    async fn page_answers(&self) {
        loop {
            // While a navigation is under way the browser holds commands back, and ours replaces it anyway.
            if self.other_blocker().is_some() {
                self.tab.session.post(page::StopLoadingParams::default());
            }
            // A page that has not answered since we attached may show a dialog, which only a navigation can close.
            if answers_probe(&self.tab.session).await || self.tab.ready().now_or_never().is_none() {
                return;
            }
        }
    }

    /// Waits for the frames in other processes.
    async fn frames_answer(&self) {
        let is_busy = |state: &State, session: &CdpSession| {
            let is_shown = |frame: &Frame| frame.session == *session && !frame.has_crashed && frame.pending.is_none();
            *session != self.tab.session && state.frames.iter().any(is_shown)
        };
        let answer = async |session: CdpSession| {
            tokio::select! {
                biased;
                () = self.tab.state.wait_until(|state| !is_busy(state, &session)) => {}
                _ = async { session.round_trip().await } => {}
            }
        };
        let sessions = self.tab.state.lock().sessions.clone();
        join_all(sessions.into_iter().map(answer)).await;
    }
}
