//! What a session and the native host say to each other beyond the browser's own protocol.

use chromiumoxide::types::{Method, MethodId};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Relay {
    /// The sites that the session's tabs may reach.
    Fence(crate::policy::Fence),
    /// Whether its pop-ups wait to be set up before they load.
    HoldPopups(bool),
    /// Searches the browser's history.
    History { text: String, from: f64, to: f64, most: usize },
    /// What the popup asks the user to do in a tab, if anything.
    Step { target_id: String, step: Option<String> },
    /// The title of the session's tab group.
    Name(String),
    /// Takes a download that has ended off the browser's list, since the session has taken its file.
    UnlistDownload(String),
    /// Says that a tab is of the session's own making, and whether it closes should the session die.
    Own { target_id: String, closes: bool },
}

impl Method for Relay {
    fn identifier(&self) -> MethodId {
        "Tabshell.relay".into()
    }
}
