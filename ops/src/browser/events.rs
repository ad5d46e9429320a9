//! Where each event of the browser's own session goes.

use std::sync::{Arc, Weak};

use super::Browser;
use super::{interruptions, requests, shared_workers};
use crate::backend::{Incoming, Link};
use crate::cdp::events::TargetInfo;
use crate::cdp::targets::Found;
use crate::cdp::{CdpSession, Event, runtime, target};
use crate::json;
use crate::notice::NoticeKind;
use crate::tab::{Detachment, Ending, printing};

#[derive(Clone)]
pub(super) struct Listener {
    browser: Weak<Browser>,
    session: CdpSession,
    incoming: Incoming,
}

impl Listener {
    pub fn start(browser: &Arc<Browser>, Link { session, incoming, is_shell, .. }: &Link) {
        let listener = Self { browser: Arc::downgrade(browser), session: session.clone(), incoming: incoming.clone() };
        let is_shell = *is_shell;
        session.listen(move |event| match event {
            Event::Attached { session_id, target_info } if is_shell && is_unnamed_page(&target_info) => {
                listener.clone().attach_once_named(session_id, target_info);
            }
            event => listener.handle(event),
        });
    }

    /// Only its address tells a page of ours from a tab, and the headless shell attaches us before it has one.
    fn attach_once_named(self, session_id: String, page: TargetInfo) {
        let ask = target::GetTargetInfoParams { target_id: Some(page.target_id.into()) };
        self.session.clone().send_then(ask, move |reply| {
            if let Ok(Found { target_info }) = reply.and_then(|reply| json::read(reply.get())) {
                self.handle(Event::Attached { session_id, target_info });
            }
        });
    }

    fn handle(&self, event: Event) {
        let Some(browser) = self.browser.upgrade() else { return };
        if let Event::DownloadBegan(_) | Event::DownloadProgressed(_) = event {
            browser.own_context.trace(|traces| traces.note(&event));
        }
        match event {
            // The clipboard's hidden page is no tab.
            Event::Attached { target_info, .. }
                if target_info.r#type == "other" && browser.capabilities().auto_attaches => {}
            Event::Attached { session_id, target_info } if browser.is_spare_page(&target_info) => {
                self.session.child(&session_id).post(runtime::RunIfWaitingForDebuggerParams::default());
            }
            // We attach to the print dialog only to cancel it.
            Event::Attached { target_info, .. }
                if target_info.url == printing::DIALOG_URL && !target_info.is_waiting => {}
            Event::Attached { session_id, target_info } if target_info.r#type == shared_workers::KIND => {
                browser.shared_workers.attached(&browser, &self.session, self.session.child(&session_id), &target_info);
            }
            Event::Attached { session_id, target_info } => {
                browser.tabs.attached(&browser, &self.session, self.session.child(&session_id), &target_info);
            }
            Event::Created { target_info } if target_info.r#type == "service_worker" => {
                browser.own_context.trace(|traces| traces.doubt("a service worker"));
            }
            Event::Created { target_info } if target_info.r#type == "tab" => {
                browser.foreground.tab_created(target_info.target_id);
            }
            Event::Created { target_info } => {
                let opener = browser.tabs.created(&browser, &self.session, &target_info);
                browser.foreground.page_created(target_info.target_id, browser.connection().ok().zip(opener));
            }
            Event::Destroyed { target_id } => {
                browser.foreground.forget(&target_id);
                browser.tabs.destroyed(&target_id);
            }
            Event::Detached { session_id, reason } => {
                Self::detached(browser.clone(), &session_id, reason);
                browser.shared_workers.detached(&session_id);
                browser.tabs.closed.note_gone(&session_id);
            }
            Event::Resumed {} => browser.tabs.resume(),
            Event::Disconnected => {
                browser.downloads.abandon();
                browser.disconnected(&self.session);
            }
            Event::DownloadBegan(began) => browser.downloads.began(&browser, &self.session, began),
            Event::DownloadProgressed(mut progress)
                if progress.state == "canceled" && browser.capabilities().is_exclusive =>
            {
                let incoming = self.incoming.clone();
                interruptions::ask_reason(&self.session, move |reason| {
                    progress.interrupt_reason = reason;
                    browser.downloads.progressed(&browser, &incoming, &progress);
                });
            }
            Event::DownloadProgressed(progress) => browser.downloads.progressed(&browser, &self.incoming, &progress),
            Event::RequestPaused(paused) => drop(tokio::spawn(requests::judge(browser, self.session.clone(), *paused))),
            _ => {}
        }
    }

    fn detached(browser: Arc<Browser>, session_id: &str, reason: Option<Detachment>) {
        let Some(tab) = browser.tabs.held().into_iter().find(|tab| tab.session.id() == session_id) else { return };
        let ending = reason.map_or(Ending::Closed, Detachment::ending);
        browser.tabs.end_where(ending, |other| other.id == tab.id);
        if let Ending::TakenBack = ending {
            browser.services.outbox.notify(
                NoticeKind::User,
                tab.id,
                format!("The user has taken tab {} back.", tab.id),
            );
        }
        if ending.is_interruption() {
            let text =
                format!("Tab {} followed a link for another application. Its refs and handles are stale.", tab.id);
            browser.services.outbox.notify(NoticeKind::Browser, tab.id, text);
            tokio::spawn(async move { browser.tabs.reattach(&browser, tab).await });
        }
    }
}

fn is_unnamed_page(target: &TargetInfo) -> bool {
    target.is_tab() && target.url.is_empty() && target.opener_id.is_none()
}
