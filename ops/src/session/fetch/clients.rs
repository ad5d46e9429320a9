//! The HTTP clients of a session's fetches, and the addresses that none of them connects to.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, redirect};
use url::{Host, Url};

use super::failed;
use crate::error::Result;
use crate::policy::{Proxy, refusal};
use crate::rights::link_local::is_link_local;
use crate::text::quote_url;
use crate::{codes, http};

/// How long a server may stay silent.
const SILENCE_LIMIT: Duration = Duration::from_secs(60);
/// Behind a proxy, this machine may have no answer for a name.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(2);
const CLIENTS_KEPT: usize = 32;

/// What requests must have in common to share connections.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Transport {
    pub proxy: Option<Proxy>,
    pub ignores_certificates: bool,
    /// A certificate and its key, as PEM.
    pub identity: Option<String>,
}

/// By their transports, and whether they have loaded the system's certificates.
#[derive(Default)]
pub struct Clients(Mutex<HashMap<(Transport, bool), Client>>);

/// Judges a name by the very addresses that are then connected to.
struct GuardedResolver;

impl Clients {
    pub async fn get(&self, url: &Url, mut transport: Transport) -> Result<Client> {
        transport.proxy.take_if(|proxy| !proxy.may_carry(url));
        // The proxy resolves the name in our place, so it is judged beforehand by what it means here.
        if let Some(name) = url.domain().filter(|_| transport.proxy.is_some())
            && let Ok(Ok(found)) = tokio::time::timeout(LOOKUP_TIMEOUT, tokio::net::lookup_host((name, 0))).await
        {
            screen(found.collect()).map_err(|cause| failed(url, cause))?;
        }
        let needs_tls = url.scheme() == "https" || transport.proxy.is_some();
        let (key, mut clients) = ((transport, needs_tls), self.0.lock());
        if let Some(client) = clients.get(&key) {
            return Ok(client.clone());
        }
        let client = build(&key.0, needs_tls, url)?;
        if clients.len() >= CLIENTS_KEPT {
            clients.clear();
        }
        clients.insert(key, client.clone());
        Ok(client)
    }
}

fn build(transport: &Transport, needs_tls: bool, url: &Url) -> Result<Client> {
    let fail = |cause| failed(url, http::failure(cause));
    let mut builder = (http::client(needs_tls).no_proxy().dns_resolver(Arc::new(GuardedResolver)))
        .redirect(redirect::Policy::none())
        .read_timeout(SILENCE_LIMIT)
        .tls_danger_accept_invalid_certs(transport.ignores_certificates)
        .user_agent(concat!("tabshell/", env!("CARGO_PKG_VERSION")));
    for proxy in transport.proxy.iter().flat_map(Proxy::for_fetch) {
        builder = builder.proxy(proxy.map_err(fail)?);
    }
    if let Some(pem) = &transport.identity {
        builder = builder.identity(http::identity(pem)?);
    }
    builder.build().map_err(fail)
}

pub fn check_destination(url: &Url) -> Result<()> {
    let reason = match url.host() {
        _ if !matches!(url.scheme(), "http" | "https") => "is not an http: or https: URL",
        Some(Host::Ipv4(address)) if is_link_local(address.into()) => "is a link-local address",
        Some(Host::Ipv6(address)) if is_link_local(address.into()) => "is a link-local address",
        _ => return Ok(()),
    };
    let reason = format_args!("{} {reason} (built-in rule for fetch)", quote_url(url.as_str()));
    Err(refusal(codes::DENIED, reason).with_hint("Do the task without it. No flag lifts this rule."))
}

fn screen(addresses: Vec<SocketAddr>) -> Result<Vec<SocketAddr>, &'static str> {
    let allowed: Vec<_> = addresses.into_iter().filter(|address| !is_link_local(address.ip())).collect();
    if allowed.is_empty() { Err("its name leads to a link-local address, which is refused") } else { Ok(allowed) }
}

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            // As in the browser, and whatever the system's resolver makes of such names.
            let name = if name.as_str().ends_with(".localhost") { "localhost" } else { name.as_str() };
            let found = tokio::net::lookup_host((name, 0)).await?.collect();
            Ok(Box::new(screen(found)?.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    fn is_refused(url: &str) -> bool {
        check_destination(&url.parse().unwrap()).is_err()
    }

    #[test]
    fn a_link_local_address_is_refused_in_every_spelling() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..200 {
            let address = Ipv4Addr::new(169, 254, random.u8(..), random.u8(..));
            let bits = address.to_bits();
            let hosts = [address.to_string(), bits.to_string(), format!("{bits:#x}"), format!("[::ffff:{address}]")];
            for host in hosts.into_iter().chain([format!("[64:ff9b::{address}]"), "[fe80::1]".into()]) {
                assert!(is_refused(&format!("http://{host}/")), "{host}");
            }
        }
        assert!(["file:///a", "ftp://a.example/"].into_iter().all(is_refused));
        assert!(!["http://169.253.0.1/", "http://[::1]/", "https://a.example:9222/"].into_iter().any(is_refused));
    }

    #[test]
    fn a_name_keeps_only_its_other_addresses() {
        let [near, far] = ["169.254.0.1:0", "192.0.2.1:0"].map(|address| address.parse::<SocketAddr>().unwrap());
        assert_eq!(screen(vec![near, far]), Ok(vec![far]));
        assert!(screen(vec![near]).is_err());
    }
}
