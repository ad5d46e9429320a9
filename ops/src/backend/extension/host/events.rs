//! What the host does with each event of the browser's, and with the popup's buttons.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use serde_json::value::RawValue;

use super::blocking::Navigation;
use super::client::Debuggee;
use super::popups::Popup;
use super::{Host, TabNumber};
use crate::cdp::events::Detachment;
use crate::json;

/// The events with their arguments.
#[derive(Deserialize)]
enum ExtensionEvent {
    #[serde(rename = "debugger.onDetach")]
    Detached(Debuggee, String),
    #[serde(rename = "tabs.onActivated")]
    Activated([Debuggee; 1]),
    #[serde(rename = "windows.onFocusChanged")]
    Focused([i64; 1]),
    #[serde(rename = "tabs.onAttached")]
    MovedToWindow(TabNumber, IgnoredAny),
    #[serde(rename = "regrouped")]
    Regrouped(TabNumber, i64),
    #[serde(rename = "tabGroups.onUpdated", alias = "tabGroups.onCreated")]
    GroupChanged([IgnoredAny; 1]),
    #[serde(rename = "tabs.onRemoved")]
    Closed(TabNumber, IgnoredAny),
    #[serde(rename = "tabs.onReplaced")]
    Replaced(TabNumber, TabNumber),
    #[serde(rename = "webNavigation.onCreatedNavigationTarget")]
    Opened([Popup; 1]),
    #[serde(rename = "webNavigation.onBeforeNavigate")]
    NavigationBegan([Navigation; 1]),
    #[serde(rename = "webNavigation.onCommitted", alias = "webNavigation.onErrorOccurred")]
    NavigationEnded([Navigation; 1]),
    #[serde(rename = "downloads.onCreated")]
    DownloadListed([super::downloads::Item; 1]),
    #[serde(rename = "downloads.onChanged")]
    DownloadChanged([super::downloads::Change; 1]),
    #[serde(rename = "press")]
    Pressed([Press; 1]),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Press {
    Stop,
    Resume,
    Done(TabNumber),
    Release(TabNumber),
}

impl Host {
    pub(super) fn handle(self: &Arc<Self>, event: &str, args: &[&RawValue]) {
        if event == "debugger.onEvent"
            && let [from, method, params] = args
            && let (Ok(from), Ok(method)) = (serde_json::from_str(from.get()), serde_json::from_str(method.get()))
        {
            return self.pass_on(from, method, params);
        }
        let (host, args) = (self.clone(), json::write(&args).unwrap_or_default());
        match json::parse(&format!("{{\"{event}\":{args}}}")) {
            // Cancelling the debugging bar detaches every tab.
            Ok(ExtensionEvent::Detached(_, reason)) if reason == "canceled_by_user" => self.stop(),
            Ok(ExtensionEvent::Detached(from, _)) => self.detached(from.tab_id),
            Ok(ExtensionEvent::Activated([tab])) => self.state.lock().note_shown(tab.tab_id),
            Ok(ExtensionEvent::Focused([window])) => self.window_focused(window),
            Ok(ExtensionEvent::MovedToWindow(tab, _)) => self.moved(tab, None),
            Ok(ExtensionEvent::Regrouped(tab, group)) => self.moved(tab, Some(group)),
            Ok(ExtensionEvent::GroupChanged(_)) => drop(tokio::spawn(host.dissolve_left_groups())),
            Ok(ExtensionEvent::Closed(tab, _)) => {
                self.closed(tab);
                let mut state = self.state.lock();
                state.targets.retain(|_, other| *other != tab);
                state.blocking.forget(tab);
                state.forget_shown(tab);
            }
            Ok(ExtensionEvent::Replaced(new, old)) => {
                self.state.lock().targets.values_mut().filter(|tab| **tab == old).for_each(|tab| *tab = new);
                self.closed(old);
            }
            Ok(ExtensionEvent::Opened([popup])) => self.opened(popup),
            Ok(ExtensionEvent::NavigationBegan([navigation])) => self.navigation_began(&navigation),
            Ok(ExtensionEvent::NavigationEnded([navigation])) => self.navigation_ended(&navigation),
            Ok(ExtensionEvent::DownloadListed([item])) => self.download_listed(&item),
            Ok(ExtensionEvent::DownloadChanged([change])) => drop(tokio::spawn(host.download_changed(change))),
            Ok(ExtensionEvent::Pressed([Press::Stop])) => self.stop(),
            Ok(ExtensionEvent::Pressed([Press::Resume])) => {
                for client in &self.state.lock().clients {
                    client.emit("", "Tabshell.resumed", json!({}));
                }
                self.set_stopped(false);
            }
            Ok(ExtensionEvent::Pressed([Press::Release(tab)])) => self.take_back(tab, Detachment::TakenBack),
            Ok(ExtensionEvent::Pressed([Press::Done(tab)])) => {
                let state = self.state.lock();
                state
                    .holds
                    .get(&tab)
                    .into_iter()
                    .for_each(|it| it.client.emit(&it.session, "Tabshell.stepDone", json!({})));
            }
            Err(_) => {}
        }
    }

    fn pass_on(&self, from: Debuggee, method: &str, params: &RawValue) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Child {
            session_id: String,
        }
        let mut state = self.state.lock();
        let Some(hold) = state.holds.get(&from.tab_id).filter(|hold| hold.is_attached) else { return };
        if hold.detour.is_some() && self.hides_detour(&from, method, params) {
            return;
        }
        let client = hold.client.clone();
        client.emit(from.session_id.as_ref().unwrap_or(&hold.session), method, params);
        let child = || json::parse::<Child>(params.get()).map(|child| child.session_id);
        match method {
            "Target.attachedToTarget" => state.sessions.extend(child().map(|session| (session, from.tab_id))),
            "Target.detachedFromTarget" => drop(child().map(|session| state.sessions.remove(&session))),
            "Page.downloadWillBegin" => {
                json::parse(params.get()).into_iter().for_each(|it| state.download_began(&client, it))
            }
            _ => {}
        }
    }

    pub(super) fn closed(self: &Arc<Self>, tab: TabNumber) {
        let Some(hold) = self.drop_closing_hold(tab) else { return };
        hold.client.emit("", "Target.targetDestroyed", json!({ "targetId": hold.target }));
    }

    /// Releases every tab, and refuses every session until the user resumes. New sessions are refused too, since a
    /// batch starts one for each row.
    fn stop(self: &Arc<Self>) {
        self.set_stopped(true);
        let tabs: Vec<_> = self.state.lock().holds.keys().copied().collect();
        for tab in tabs {
            self.take_back(tab, Detachment::Stopped);
        }
    }

    fn take_back(self: &Arc<Self>, tab: TabNumber, reason: Detachment) {
        self.lose(tab, reason);
        let host = self.clone();
        tokio::spawn(async move { host.release(tab).await });
    }

    pub(super) fn set_stopped(&self, is_stopped: bool) {
        let mut state = self.state.lock();
        state.is_stopped = is_stopped;
        self.publish(&mut state);
    }
}
