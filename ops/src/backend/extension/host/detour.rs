//! Chrome does not let an extension send a tab to a `data:` URL, but follows an extension's redirect to one.

use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::client::{Client, Command, Debuggee};
use super::{Host, TabNumber};
use crate::json;

/// The URL that we redirect to the `data:` one. It never resolves, so nothing loads if the rule is missing.
const DETOUR: &str = "https://data.tabshell.invalid/";

impl Host {
    /// Returns whether the command navigates to a `data:` URL, in which case it is handled here.
    pub(super) fn takes_detour(self: &Arc<Self>, client: &Arc<Client>, tab: TabNumber, command: &Command) -> bool {
        if command.method != "Page.navigate" {
            return false;
        }
        let params: Value = json::parse(command.params.get()).unwrap_or_default();
        let Some(url) = params["url"].as_str().filter(|url| url.starts_with("data:")) else { return false };
        let mut state = self.state.lock();
        let Some(hold) = state.holds.get_mut(&tab).filter(|hold| params["frameId"] == hold.target) else {
            return false;
        };
        hold.detour = Some(url.to_owned());
        let (host, client, id) = (self.clone(), client.clone(), command.id);
        tokio::spawn(async move {
            if let Err(error) = host.raise_rules().await {
                host.end_detour(tab);
                return client.reply(id, Err::<(), _>(error));
            }
            let navigate = json!([{ "tabId": tab }, "Page.navigate", { "url": DETOUR }]);
            host.clone().extension.call_then("debugger.sendCommand", navigate, move |answer| {
                host.end_detour(tab);
                host.pass_back(&client, id, tab, answer);
            });
        });
        true
    }

    /// Returns whether an event is about the `DETOUR` request, which is hidden from the session.
    pub(super) fn hides_detour(&self, from: &Debuggee, method: &str, params: &RawValue) -> bool {
        let is_of_detour =
            matches!(method, "Network.requestWillBeSent" | "Fetch.requestPaused") && params.get().contains(DETOUR);
        if is_of_detour && method == "Fetch.requestPaused" {
            let paused: Value = json::parse(params.get()).unwrap_or_default();
            let go_on = (from, "Fetch.continueRequest", json!({ "requestId": paused["requestId"] }));
            self.extension.post("debugger.sendCommand", go_on);
        }
        is_of_detour
    }

    fn end_detour(&self, tab: TabNumber) {
        let mut state = self.state.lock();
        state.holds.entry(tab).and_modify(|hold| hold.detour = None);
        self.follow_holds(&mut state);
    }
}

pub fn rule(tab: TabNumber, url: &str) -> Value {
    json!({
        "priority": 7,
        "action": { "type": "redirect", "redirect": { "url": url } },
        "condition": { "urlFilter": format!("|{DETOUR}|"), "resourceTypes": ["main_frame"], "tabIds": [tab] },
    })
}
