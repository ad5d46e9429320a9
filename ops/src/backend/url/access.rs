//! What lets us into a hosted browser: the password and query of its address, and the user's headers.

use std::io;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::Client;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::http::{self, is_local};

/// A shorter value, such as `true`, is no key, and masking it would garble a message.
const SHORTEST_KEY: usize = 5;
const WORDS_OF_PATHS: [&str; 7] = ["browser", "chrome", "chromium", "devtools", "session", "status", "version"];
const MOST_REDIRECTS: usize = 5;

#[derive(Clone, Serialize, Deserialize)]
pub struct Access {
    pub address: Url,
    pub headers: Vec<(String, String)>,
}

impl Access {
    /// Sends the headers with each request, and follows no redirect that would take them elsewhere.
    pub fn client(&self) -> io::Result<Client> {
        let header = |(name, value): &(String, String)| {
            let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
            parsed.ok_or_else(|| io::Error::other(format!("the header {name:?} is not valid HTTP")))
        };
        let headers = self.headers.iter().map(header).collect::<io::Result<HeaderMap>>()?;
        let (own, is_local) = (self.clone(), is_local(&self.address));
        let redirects = Policy::custom(move |attempt| {
            let is_safe = own.headers.is_empty() || own.covers(attempt.url());
            if is_safe && attempt.previous().len() <= MOST_REDIRECTS { attempt.follow() } else { attempt.stop() }
        });
        let builder = http::client(!is_local || is_secure(&self.address)).default_headers(headers).redirect(redirects);
        if is_local { builder.no_proxy() } else { builder }.build().map_err(http::failure)
    }

    /// The way to a socket that this address has named. Only the same host gets the keys.
    pub fn to(&self, mut socket: Url) -> Self {
        // A browser behind a proxy or in a container names itself by an address that only it can reach.
        let is_unspecified = matches!(socket.host(), Some(Host::Ipv4(address)) if address.is_unspecified());
        if is_unspecified || (is_local(&socket) && !is_local(&self.address)) {
            let mut reachable = self.address.clone();
            reachable.set_path(socket.path());
            reachable.set_query(socket.query());
            socket = reachable;
        }
        if !self.covers(&socket) {
            return Self { address: socket, headers: Vec::new() };
        }
        if socket.username().is_empty() && socket.password().is_none() {
            // These fail only for an address without a host.
            let _ = (socket.set_username(self.address.username()), socket.set_password(self.address.password()));
        }
        let is_missing = |pair: &&str| !pairs_of(&socket).any(|own| own.split('=').next() == pair.split('=').next());
        let query: Vec<_> = pairs_of(&socket).chain(pairs_of(&self.address).filter(is_missing)).collect();
        let query = query.join("&");
        socket.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        Self { address: socket, headers: self.headers.clone() }
    }

    /// Whether it holds anything by which a provider could know whom to bill.
    pub fn has_key(&self) -> bool {
        let Self { address, headers } = self;
        let has_path = !matches!(address.path(), "/" | "/json/version");
        has_path || address.query().is_some() || address.authority().contains('@') || !headers.is_empty()
    }

    /// A server's words, without the keys that it may have repeated.
    pub fn redact(&self, words: &str) -> String {
        let values = pairs_of(&self.address).filter_map(|pair| pair.splitn(2, '=').last());
        let in_path = self.address.path().split('/').filter(|part| !WORDS_OF_PATHS.contains(part));
        let written = values.chain(in_path).chain(self.address.password()).chain([self.address.username()]);
        let login = format!("{}:{}", self.address.username(), self.address.password().unwrap_or_default());
        let basic = STANDARD.encode(Vec::from_iter(percent_decode_str(&login)));
        let keys = written.flat_map(|key| [key.into(), percent_decode_str(key).decode_utf8_lossy()]);
        let keys = keys.chain(self.headers.iter().filter_map(|(_, value)| value.rsplit(' ').next()).map(Into::into));
        let keys = [basic.into()].into_iter().chain(keys);
        keys.filter(|key| key.len() >= SHORTEST_KEY).fold(words.to_owned(), |words, key| words.replace(&*key, "***"))
    }

    fn covers(&self, other: &Url) -> bool {
        let own = &self.address;
        (own.host() == other.host() || (is_local(own) && is_local(other))) && (is_secure(other) || !is_secure(own))
    }
}

fn is_secure(url: &Url) -> bool {
    matches!(url.scheme(), "https" | "wss")
}

/// As they are written, since a signed query must not be encoded afresh.
fn pairs_of(url: &Url) -> impl Iterator<Item = &str> {
    url.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_that_repeats_the_request_shows_no_key() {
        let access = Access { address: "ws://ann:pw@a.example/k3y99/chrome".parse().unwrap(), headers: Vec::new() };
        assert_eq!(access.redact("GET /k3y99/chrome, Basic YW5uOnB3"), "GET /***/chrome, Basic ***");
    }

    #[test]
    fn keys_reach_a_socket_only_on_the_same_host_and_never_in_the_clear() {
        let address = "https://ann:pw@a.example/?token=t%2B1&x=1".parse().unwrap();
        let access = Access { address, headers: vec![("x-key".into(), "k".into())] };
        for (named, reached, headers) in [
            ("wss://a.example:8/s?x=2", "wss://ann:pw@a.example:8/s?x=2&token=t%2B1", 1),
            ("ws://0.0.0.0:3000/s", "https://ann:pw@a.example/s?token=t%2B1&x=1", 1),
            ("ws://localhost:9222/s", "https://ann:pw@a.example/s?token=t%2B1&x=1", 1),
            ("wss://b.example/s", "wss://b.example/s", 0),
            ("ws://a.example/s", "ws://a.example/s", 0),
        ] {
            let socket = access.to(named.parse().unwrap());
            assert_eq!((socket.address.as_str(), socket.headers.len()), (reached, headers));
        }
    }
}
