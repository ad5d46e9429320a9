//! The rights that requests need, and the answers that rules give.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::pattern::Pattern;

/// The right that a request needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    /// Looking after the session's own tabs, without seeing into any page.
    Tabs,
    /// Going to a site, reading it and acting on it.
    Access,
    /// Running script in a page, or handling its traffic.
    Evaluate,
    /// Keeping a file that a site sends.
    Downloads,
    /// Giving a file to a site.
    Uploads,
    /// What the browser remembers for sites: cookies, and their permissions.
    Cookies,
    /// Raw DevTools commands.
    #[serde(rename = "full_cdp_access", alias = "cdp")]
    Cdp,
    /// The browser's history.
    History,
    /// A browser other than the one that `--browser` names.
    OtherBrowsers,
    /// Both reading the user's files and using an outside site, where files are guarded.
    SendFiles,
    /// Reading a file that holds credentials, where files are guarded.
    Credentials,
    /// Desktop applications, each of which is judged as it is used.
    Desktop,
    /// Files, each of which is judged as it is opened.
    Files,
}

/// What a rule says, from the mildest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    /// Go ahead.
    Allow,
    /// Only once a person agrees.
    Ask,
    /// Never.
    Deny,
}

impl Permission {
    /// Those that rules can name.
    pub const RULED: [Self; 7] =
        [Self::Access, Self::Evaluate, Self::Downloads, Self::Uploads, Self::Cookies, Self::Cdp, Self::History];

    /// The option that allows this on `sites`.
    pub fn flag(self, sites: &Pattern) -> String {
        let sites = sites.to_string();
        let sites = if sites.contains(['*', '[']) { format!("'{sites}'") } else { sites };
        if self == Self::Access { format!("--allow-site {sites}") } else { format!("--allow {self}={sites}") }
    }
}

impl fmt::Display for Permission {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
