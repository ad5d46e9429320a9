//! One connected session, and the messages that pass between it and the host.

use std::collections::{BTreeSet, HashMap};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::mpsc;

use super::TabNumber;
use crate::error::Result;
use crate::json::{self, Raw};
use crate::policy::{Fence, Requirements};

pub struct Client {
    outgoing: mpsc::UnboundedSender<String>,
    pub requirements: Requirements,
    pub state: Mutex<ClientState>,
}

#[derive(Default)]
pub struct ClientState {
    pub name: Option<String>,
    /// Tells it from the other sessions, by its groups' colour and default title. The first has 0.
    pub number: usize,
    /// The group, in each window, of the tabs that it has opened.
    pub groups: HashMap<i64, i64>,
    pub fence: Fence,
    pub holds_popups: bool,
    /// The host names that its tabs have shown.
    pub hosts: BTreeSet<String>,
    pub has_granted_permissions: bool,
    /// The `chrome.downloads` id, by guid, of each download whose end has been reported to the session.
    pub ended_downloads: HashMap<String, i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Command {
    pub id: u64,
    pub method: String,
    pub params: Raw,
    pub session_id: Option<String>,
}

/// How the extension API names a tab's own CDP session, or one within it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Debuggee {
    pub tab_id: TabNumber,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
}

#[derive(Serialize)]
struct Success<T> {
    id: u64,
    result: T,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Event<'a, P> {
    method: &'a str,
    params: P,
    session_id: &'a str,
}

impl Client {
    pub fn new(outgoing: mpsc::UnboundedSender<String>, requirements: Requirements) -> Self {
        let state = Mutex::new(ClientState { fence: requirements.fence(), ..ClientState::default() });
        Self { outgoing, requirements, state }
    }

    /// An empty `session_id` is the browser's own.
    pub fn emit(&self, session_id: &str, method: &str, params: impl Serialize) {
        self.send(&Event { method, params, session_id });
    }

    pub fn reply(&self, id: u64, result: Result<impl Serialize>) {
        match result {
            Ok(result) => self.send(&Success { id, result }),
            Err(error) => self.send(&json!({ "id": id, "error": { "message": error.message, "cause": error } })),
        }
    }

    pub fn refuse(&self, id: u64, message: &str) {
        self.send(&json!({ "id": id, "error": { "message": message } }));
    }

    fn send(&self, message: &impl Serialize) {
        // A session that has gone needs no answer.
        let _ = json::write(message).map(|text| self.outgoing.send(text));
    }
}

impl PartialEq for Client {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
