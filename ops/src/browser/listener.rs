//! Where each event of the browser's own session goes.

use std::sync::{Arc, Weak};

use super::downloads::Incoming;
use super::tabs::detach;
use crate::Shared;
use crate::cdp::events::{RequestPaused, TargetInfo};
use crate::cdp::{Event, Session, browser, fetch, network, runtime, target};
use crate::codes;
use crate::error::Error;
use crate::notice::NoticeKind;
use crate::tab::{Detachment, Ending};

pub(super) struct Listener {
    shared: Weak<Shared>,
    session: Session,
    incoming: Incoming,
}

impl Listener {
    pub fn start(shared: &Arc<Shared>, session: &Session, incoming: Incoming) {
        let listener = Self { shared: Arc::downgrade(shared), session: session.clone(), incoming };
        session.listen(move |event| listener.hear(event));
    }

    fn hear(&self, event: Event) {
        let Some(shared) = self.shared.upgrade() else { return };
        match event {
            Event::Attached { session_id, target_info } if target_info.r#type == "tab" => {
                self.release_soon(self.session.child(&session_id));
            }
            // The clipboard's hidden page is no tab.
            Event::Attached { target_info, .. }
                if target_info.r#type == "other" && shared.config.browser.is_isolated() => {}
            Event::Attached { session_id, target_info } => {
                shared.tabs.attached(&shared, &self.session, self.session.child(&session_id), &target_info);
            }
            Event::Created { target_info } => self.created(&shared, target_info),
            Event::Destroyed { target_id } => shared.tabs.destroyed(&target_id),
            Event::Detached { session_id, reason } => {
                let ending = reason.map_or(Ending::Closed, Detachment::ending);
                shared.tabs.end_where(ending, |tab| tab.session.id() == session_id);
            }
            Event::Disconnected => {
                shared.downloads.abandon();
                shared.disconnected(&self.session);
            }
            Event::DownloadBegan(began) => shared.downloads.began(&shared, &self.session, began),
            Event::DownloadProgressed(progress) => shared.downloads.progressed(&shared, &self.incoming, &progress),
            Event::RequestPaused(paused) => self.judge_request(&shared, *paused),
            _ => {}
        }
    }

    fn created(&self, shared: &Shared, target: TargetInfo) {
        let is_held_up = target.opener_id.is_some() && shared.browser().is_ok_and(|it| *it.holds_popups.lock());
        if !shared.tabs.created(shared, &self.session, &target) && is_held_up {
            // While pop-ups wait for us, somebody else's does too, and runs only once we have attached and let go.
            let attach = target::AttachToTargetParams::new(target.target_id);
            self.session.post(target::AttachToTargetParams { flatten: Some(true), ..attach });
        }
    }

    /// Lets a new tab load. After one round trip we have asked for its page if it is ours, and after two set it up.
    fn release_soon(&self, tab: Session) {
        let browser = self.session.clone();
        self.session.send_then(browser::GetVersionParams {}, move |_| {
            browser.clone().send_then(browser::GetVersionParams {}, move |_| {
                tab.post(runtime::RunIfWaitingForDebuggerParams::default());
                browser.post(detach(&tab));
            });
        });
    }

    fn judge_request(&self, shared: &Shared, paused: RequestPaused) {
        // In a browser that others use, their own files and pages pass here too.
        let is_ours_to_refuse = |refusal: &Error| refusal.is(codes::DENIED) || shared.config.browser.is_isolated();
        match shared.policy.denial_of(&paused.request.url).filter(is_ours_to_refuse) {
            None => self.session.post(fetch::ContinueRequestParams::new(paused.request_id)),
            Some(refusal) => {
                // A tab of ours tells of a denied site by itself, and what other tabs ask for is not our business.
                if !refusal.is(codes::DENIED) {
                    shared.outbox.notify(NoticeKind::FailedRequest, &paused.request.url, refusal.message);
                }
                self.session
                    .post(fetch::FailRequestParams::new(paused.request_id, network::ErrorReason::BlockedByClient));
            }
        }
    }
}
