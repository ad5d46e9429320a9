//! Which browser a session drives.

use std::fmt;
use std::path::{self, Path};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::Url;

/// What `--browser` names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum BrowserChoice {
    /// One that the session starts and ends.
    #[default]
    Isolated,
    /// The user's own, through the extension. Where several profiles run, one is named by its id or its family.
    Chrome(Option<String>),
    /// A CDP endpoint: `ws(s):`, `http(s):`, or the `file:` URL of a folder that holds `DevToolsActivePort`.
    Url(Url),
}

impl BrowserChoice {
    /// Whether the session starts the browser, and ends it.
    pub fn is_isolated(&self) -> bool {
        *self == Self::Isolated
    }

    /// Whether the browser is reached through the extension.
    pub fn is_relayed(&self) -> bool {
        matches!(self, Self::Chrome(_))
    }
}

impl FromStr for BrowserChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str =
            "Name isolated, chrome, chrome:PROFILE, a ws(s) or http(s) URL, or the path of a user data folder.";
        let folder = || Url::from_file_path(path::absolute(text).ok().filter(|_| Path::new(text).exists())?).ok();
        match text.split_once(':') {
            None if matches!(text, "isolated" | "iab") => Ok(Self::Isolated),
            None if matches!(text, "chrome" | "extension") => Ok(Self::Chrome(None)),
            Some(("chrome", profile)) if !profile.is_empty() => Ok(Self::Chrome(Some(profile.to_owned()))),
            Some(("ws" | "wss" | "http" | "https" | "file", _)) => text.parse().map(Self::Url).map_err(|_| EXPECTED),
            _ => folder().map(Self::Url).ok_or(EXPECTED),
        }
    }
}

/// An endpoint's path and query are left out, since they are often its key.
impl fmt::Display for BrowserChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Isolated => formatter.write_str("isolated"),
            Self::Chrome(None) => formatter.write_str("chrome"),
            Self::Chrome(Some(profile)) => write!(formatter, "chrome:{profile}"),
            Self::Url(url) if url.scheme() == "file" => url.fmt(formatter),
            Self::Url(url) => formatter.write_str(&url.origin().ascii_serialization()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_is_read_and_shown_without_its_key() {
        for (text, shown) in [
            ("iab", "isolated"),
            ("extension", "chrome"),
            ("chrome:3f2a", "chrome:3f2a"),
            ("wss://ann:pw@grid.example:8443/devtools?key=1", "wss://grid.example:8443"),
            ("/", "file:///"),
        ] {
            assert_eq!(text.parse::<BrowserChoice>().unwrap().to_string(), shown);
        }
        for text in ["", "firefox", "chrome:", "ws://", "localhost:9222", "/no/such/folder"] {
            assert!(text.parse::<BrowserChoice>().is_err(), "{text}");
        }
    }
}
