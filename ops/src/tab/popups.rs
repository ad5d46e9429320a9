//! In a browser that others use, a pop-up starts before we can attach to it, and `waitForDebuggerOnStart` would attach
//! us to the user's tabs too. So we pause the opener of a blank pop-up, and the first request of any other.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::time::timeout;

use super::settings::Setting;
use super::{State, Tab};
use crate::cdp::events::{CallFrame, RequestInfo, RequestPaused, RequestSent};
use crate::cdp::{CdpSession, Event, Reply, browser, debugger, fetch, network, page};

const STOP_AFTER_OPENING: &str = concat!(include_str!(concat!(env!("OUT_DIR"), "/popups.js")), ".stopAfterOpening()");
const STOPPING_FUNCTION: &str = "awaitPopup";
/// How long an opener stays paused. `window.open` may have opened no new tab, and no event says so.
const POPUP_SET_UP_TIMEOUT: Duration = Duration::from_secs(3);

/// The restart of a pop-up's first load, on the URL backend. The native host does the same for the extension.
#[derive(Default, PartialEq, Eq)]
pub(super) enum Restart {
    #[default]
    Needless,
    Due,
    /// The load has been aborted. The error page that shows until the reload is not reported.
    Stopping,
}

pub(super) fn install(session: &CdpSession) -> Reply {
    session.post(debugger::EnableParams { max_scripts_cache_size: Some(0.0) });
    let add = page::AddScriptToEvaluateOnNewDocumentParams::new(STOP_AFTER_OPENING);
    session.send(page::AddScriptToEvaluateOnNewDocumentParams { run_immediately: Some(true), ..add })
}

impl State {
    pub(super) fn awaits_popups(&self) -> bool {
        self.settings.iter().any(|setting| matches!(setting, Setting::AwaitPopups))
    }
}

impl Tab {
    /// Says whether this pop-up is an effect of the script's actions in its opener. It `is_running` unless the browser
    /// has held it for us.
    pub fn inherit_from(&self, opener: &Tab, is_running: bool) -> bool {
        let (is_users, is_effect) = opener.state.update(|opener| {
            let is_effect = opener.network.effects.is_active();
            opener.network.effects.popup_arrived();
            (opener.person.owns_tab, is_effect)
        });
        let mut state = self.state.lock();
        state.person.owns_tab = is_users;
        if is_effect {
            state.network.effects.begin_as_popup(is_running);
        }
        is_effect
    }

    pub async fn await_popups(&self) -> crate::error::Result<()> {
        let does_already = self.state.lock().awaits_popups();
        if does_already { Ok(()) } else { self.configure(Setting::AwaitPopups).await }
    }

    /// Resumes this tab once its new pop-up is set up, or has gone.
    pub fn follow_popup(self: Arc<Self>, popup: Arc<Self>) {
        tokio::spawn(async move {
            let _ = popup.ready().await;
            self.state.update(|state| state.popups.set_up_so_far += 1);
        });
    }

    pub(super) fn script_paused(self: &Arc<Self>, session: &CdpSession, stack: &[CallFrame]) {
        let state = self.state.lock();
        if !state.awaits_popups() {
            return;
        }
        // A page's own `debugger` statements stop it too.
        let is_ours = stack.first().is_some_and(|frame| frame.function_name == STOPPING_FUNCTION);
        let (tab, session, wanted) = (self.clone(), session.clone(), state.popups.set_up_so_far + u64::from(is_ours));
        tokio::spawn(async move {
            let _ =
                timeout(POPUP_SET_UP_TIMEOUT, tab.state.wait_until(|state| state.popups.set_up_so_far >= wanted)).await;
            session.post(debugger::ResumeParams::default());
        });
    }

    /// Whether a load of the whole tab may have begun before the tab had its routes and settings.
    pub fn may_have_missed_load(&self) -> bool {
        self.opener().is_some() && self.has_no_address() && !self.state.lock().popups.has_paused_load
    }

    /// Handles a pop-up's first load, which the browser-level session has paused.
    pub async fn meet_first_load(self: &Arc<Self>, paused: RequestPaused) {
        // The renderer takes no commands until the load ends, but by this reply the browser process has applied them.
        let _ = self.browser.send(browser::GetVersionParams::default()).await;
        if !self.restarts_first_load(&self.browser, &paused) {
            self.catch_up_with_load(paused);
        }
    }

    /// Init scripts can be added only between loads. Returns whether this load was aborted, to be reloaded with them.
    pub(super) fn restarts_first_load(self: &Arc<Self>, session: &CdpSession, paused: &RequestPaused) -> bool {
        let is_load = paused.resource_type == "Document" && paused.frame_id == self.main_frame;
        if !is_load || !self.has_no_address() {
            return false;
        }
        let mut state = self.state.lock();
        if std::mem::take(&mut state.popups.restart) != Restart::Due || paused.request.method != "GET" {
            return false;
        }
        (state.popups.restart, state.popups.is_waiting) = (Restart::Stopping, true);
        drop(state);
        session.post(fetch::FailRequestParams::new(paused.request_id.clone(), network::ErrorReason::BlockedByClient));
        let tab = self.clone();
        self.session.after_round_trip(move |_| {
            tab.state.lock().popups.restart = Restart::Needless;
            tab.session.post(page::ReloadParams::default());
        });
        true
    }

    /// Applies the tab's headers, offline setting and routes to the load, as the tab's own session would have.
    fn catch_up_with_load(self: &Arc<Self>, mut paused: RequestPaused) {
        let state = self.state.lock();
        let (mut is_offline, mut has_extra_headers) = (false, false);
        for setting in &state.settings {
            match setting {
                Setting::Offline(offline) => is_offline = *offline,
                Setting::Headers(extra) => {
                    let headers = &mut paused.request.headers;
                    headers.retain(|name, _| !extra.keys().any(|other| other.eq_ignore_ascii_case(name)));
                    headers.extend(extra.clone());
                    has_extra_headers = !extra.is_empty();
                }
                _ => {}
            }
        }
        let pending = state.frames.get(&self.main_frame).and_then(|frame| frame.pending.as_ref());
        let loader = pending.map_or(&paused.request_id, |pending| &pending.loader).clone();
        let is_news = state.network.newest(&loader).is_none();
        drop(state);
        if is_news {
            self.handle(&self.session, Event::RequestSent(Box::new(self.as_sent(&loader, paused.request.clone()))));
        }
        if is_offline {
            let reason = network::ErrorReason::InternetDisconnected;
            return self.browser.post(fetch::FailRequestParams::new(paused.request_id, reason));
        }
        let paused = RequestPaused { network_id: Some(loader), has_extra_headers, ..paused };
        self.state.update(|state| self.request_paused(state, &self.browser, paused));
    }

    fn as_sent(&self, loader: &str, request: RequestInfo) -> RequestSent {
        RequestSent {
            request_id: loader.to_owned(),
            loader_id: loader.to_owned(),
            frame_id: Some(self.main_frame.clone()),
            r#type: "Document".to_owned(),
            request,
            wall_time: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64(),
            ..RequestSent::default()
        }
    }
}
