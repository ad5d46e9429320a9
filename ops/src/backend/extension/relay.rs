//! What a session and the native host say to each other beyond the browser's own protocol.

use std::time::Duration;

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
    /// Requests again the file that a tab shows, and gives it in base64.
    ShownFile { target_id: String, url: url::Url },
    /// The title of the session's tab group.
    Name(String),
    /// Takes a download that has ended off the browser's list, since the session has taken its file.
    UnlistDownload(String),
    /// Says that a tab is of the session's own making, and whether it closes should the session die.
    Own { target_id: String, closes: bool },
    /// Says that a tab is the user's. It is released, and loads any page that the session's rules had stopped.
    Disown(String),
    /// Begins or ends an action that could take the user's keyboard.
    Shelter { target_id: String, shelter: Shelter },
    /// Gives the user back their tab and their window, after a dialog that the script has caused.
    PutBehind(String),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shelter {
    /// The longest that the user's keys wait. `None` lets them go.
    pub holds_keys_for: Option<Duration>,
    /// Whether the tab must not be the selected one of a window that the user is not in.
    pub covers_tab: bool,
}

impl Method for Relay {
    fn identifier(&self) -> MethodId {
        "Tabshell.relay".into()
    }
}
