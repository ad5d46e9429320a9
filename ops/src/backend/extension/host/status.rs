//! What the extension's popup and badge show.

use serde_json::json;

use super::client::Client;
use super::{Host, State};

/// How soon an alarm wakes a worker that the browser has stopped: before a waiting session gives up, if there is one.
const WAKE_MINUTES_IN_USE: f64 = 2.0 / 60.0;
const WAKE_MINUTES_AT_REST: f64 = 0.5;

impl Host {
    /// Brings the browser up to date with who holds what.
    pub(super) fn publish(&self, state: &mut State) {
        self.follow_holds(state);
        self.note_groups(state);
        let sessions: Vec<_> = state.clients.iter().map(|client| describe(state, client)).collect();
        self.extension.post("storage.session.set", json!([{ "sessions": sessions, "isStopped": state.is_stopped }]));
        let badge = match state.holds.len() {
            _ if state.is_stopped => "off".to_owned(),
            _ if state.holds.values().any(|hold| hold.step.is_some()) => "?".to_owned(),
            0 => String::new(),
            count => count.to_string(),
        };
        self.extension.post("action.setBadgeText", json!([{ "text": badge }]));
        let period = if sessions.is_empty() { WAKE_MINUTES_AT_REST } else { WAKE_MINUTES_IN_USE };
        self.extension.post("alarms.create", json!(["wake", { "periodInMinutes": period }]));
    }
}

fn describe(state: &State, client: &Client) -> serde_json::Value {
    let holds = state.holds.iter().filter(|(_, hold)| *hold.client == *client);
    let tabs: Vec<_> = holds.map(|(id, hold)| json!({ "id": id, "isOwn": hold.is_own, "step": hold.step })).collect();
    let label = client.label();
    json!({ "name": label.title, "color": label.color, "groups": state.groups_of(client), "tabs": tabs })
}
