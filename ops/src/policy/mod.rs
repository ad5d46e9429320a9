//! What a script may do. Every request is put to [`Policy::check`], once for itself and again for each document
//! that it touches.

mod files;

use std::fmt::Display;

pub use files::{FileCall, Files};
use url::Url;

use crate::codes;
use crate::error::{Code, Error, Result};
use crate::text::quote_url;

/// The right that a request needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    /// Looking after the session's own tabs, without seeing into any page.
    Tabs,
    /// Going to a site, reading it and acting on it.
    Access,
    /// Running script in a page, or handling its traffic.
    Evaluate,
    Downloads,
    Uploads,
    /// What the browser remembers for every site at once.
    Cookies,
    /// Files, each of which [`Files`] judges as it is opened.
    Files,
}

/// The rules for an isolated browser on a throwaway profile, which holds nothing of the user's: every web site is
/// open, and the user's disk and the browser's own pages are not.
#[derive(Debug)]
pub struct Policy {
    files: Files,
}

impl Policy {
    pub fn new(files: Files) -> Self {
        Self { files }
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    /// Whether `permission` may be used, on `url` if the request concerns one.
    pub fn check(&self, permission: Permission, url: Option<&Url>) -> Result<()> {
        let Some(url) = url.filter(|_| permission != Permission::Tabs) else { return Ok(()) };
        match (url.scheme(), url.path()) {
            ("http" | "https" | "data" | "blob", _) | ("about", "blank" | "srcdoc") => Ok(()),
            ("file", _) => match url.to_file_path() {
                Ok(path) => self.files.readable(&path).map(drop),
                Err(()) => Err(scheme_denied(url, "names a file on another host")),
            },
            _ => Err(scheme_denied(url, "is not a web page")),
        }
    }
}

/// Reads an address as the browser will. What is judged is then also what is sent.
pub fn parse_url(address: &str) -> Result<Url> {
    let is_host_and_port = |url: &Url| url.scheme() == "localhost";
    match Url::parse(address) {
        Ok(url) if is_host_and_port(&url) => parse_url(&format!("http://{}", address.trim())),
        Ok(url) => Ok(url),
        Err(cause) => Err(codes::BAD_ARGUMENT
            .error(format!("Cannot navigate to invalid URL {}: {cause}", quote_url(address)))
            .with_hint("Give a whole URL, such as https://example.com/.")),
    }
}

fn scheme_denied(url: &Url, reason: &str) -> Error {
    refusal(codes::SCHEME_DENIED, format_args!("{} {reason} (built-in rule for schemes)", quote_url(url.as_str())))
}

/// Scripts written for Codex match on this opening.
fn refusal(code: Code, reason: impl Display) -> Error {
    code.error(format!("Browser Use rejected this action due to browser security policy. Reason: {reason}"))
}
