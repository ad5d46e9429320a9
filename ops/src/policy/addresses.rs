//! Keeps the addresses of refused sites out of what a page or the browser has written.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Permission, Policy, parse_url};

/// What stands for an address that scripts may not know of.
pub const REFUSED_SITE: &str = "(a refused site)";

pub static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:https?|wss?|file)://[^"'\\\s]+"#).expect("a valid pattern"));

impl Policy {
    /// Whether an address is of a site that scripts may not know of. A name such as `webpack://` is of no site.
    pub fn refuses_address(&self, address: &str) -> bool {
        let is_of_site = ["http", "ws", "file:", "blob:"].iter().any(|start| address.starts_with(start));
        is_of_site && parse_url(address).is_ok_and(|url| self.check(Permission::Access, Some(&url)).is_err())
    }

    pub fn withhold_addresses<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let withhold =
            |found: &Captures| if self.refuses_address(&found[0]) { REFUSED_SITE } else { &found[0] }.to_owned();
        ADDRESS.replace_all(text, withhold)
    }
}
