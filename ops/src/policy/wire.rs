//! The flags that keep a browser of our own from reaching a denied site by any route.
//!
//! They act inside its network stack, below pages, workers, sockets and prefetches, so nothing is asked of us for
//! each request. Sites that are denied by name do not resolve. Where all but some sites are denied, every connection
//! goes to a proxy that does not resolve either, and the allowed sites are the proxy's exceptions.

use std::net::Ipv4Addr;

use super::pattern::Hosts;
use super::rules::{Layer, Rule, Rules};
use super::{Answer, Pattern, Permission};

const NOWHERE: &str = "denied.tabshell.invalid";

/// Nothing while no site is denied.
pub fn flags(rules: &Rules) -> Vec<String> {
    if !rules.ever(Permission::Access, Answer::Deny) {
        return Vec::new();
    }
    let denied = access_rules(&rules.layers).filter(|rule| rule.answer == Answer::Deny);
    // The resolver knows no schemes, so a rule against a whole scheme falls to the proxy.
    let (schemes, named): (Vec<_>, Vec<_>) = (denied.filter_map(|rule| rule.sites.as_ref()))
        .partition(|sites| sites.hosts == Hosts::All && sites.port.is_none());
    let mut open: Vec<_> = [false, true].map(|it| Pattern { is_secure: Some(it), ..Pattern::EVERY_SITE }).into();
    let everything = open.clone();
    open.retain(|sites| !schemes.iter().any(|scheme| scheme.overlaps(sites)));
    for exceptions in rules.layers.iter().filter_map(exceptions_to_default_denial) {
        open = open.iter().flat_map(|sites| exceptions.iter().filter_map(|other| sites.intersection(other))).collect();
    }

    let unresolved = named.into_iter().flat_map(addresses).chain([NOWHERE.to_owned()]);
    let unresolved: Vec<_> = unresolved.map(|address| format!("MAP {address} ~NOTFOUND")).collect();
    let mut flags = vec![
        format!("--host-resolver-rules={}", unresolved.join(",")),
        "--webrtc-ip-handling-policy=disable_non_proxied_udp".to_owned(),
    ];
    if open == everything {
        // The system's proxy would resolve the names in the browser's place.
        flags.push("--no-proxy-server".to_owned());
    } else {
        let direct: String = open.iter().flat_map(bypass_rules).map(|rule| format!(";{rule}")).collect();
        flags.extend([format!("--proxy-server={NOWHERE}:80"), format!("--proxy-bypass-list=<-loopback>{direct}")]);
    }
    flags
}

fn access_rules(layers: &[Layer]) -> impl Iterator<Item = &Rule> {
    layers.iter().flat_map(|layer| &layer.rules).filter(|rule| rule.switch == Permission::Access.into())
}

fn exceptions_to_default_denial(layer: &Layer) -> Option<Vec<&Pattern>> {
    let rules = || access_rules(std::slice::from_ref(layer));
    rules().find(|rule| rule.sites.is_none() && rule.answer == Answer::Deny)?;
    Some(rules().filter(|rule| rule.answer != Answer::Deny).filter_map(|rule| rule.sites.as_ref()).collect())
}

fn bypass_rules(sites: &Pattern) -> Vec<String> {
    let schemes = if sites.is_secure == Some(true) { ["https", "wss"] } else { ["http", "ws"] };
    addresses(sites).iter().flat_map(|address| schemes.map(|scheme| format!("{scheme}://{address}"))).collect()
}

/// Each spelling of `host[:port]` that is left once the browser has parsed a URL.
fn addresses(sites: &Pattern) -> Vec<String> {
    let names = match &sites.hosts {
        Hosts::All => vec!["*".to_owned()],
        Hosts::One(name) => vec![name.clone()],
        Hosts::Below(name) => vec![format!("*.{name}")],
        Hosts::AtOrBelow(name) => vec![name.clone(), format!("*.{name}")],
    };
    let twin = |name: &String| match name.parse::<Ipv4Addr>() {
        Ok(address) => Some(url::Host::<String>::Ipv6(address.to_ipv6_mapped()).to_string()),
        Err(_) => (!name.ends_with([']', '*'])).then(|| format!("{name}.")),
    };
    let port = sites.port.map(|port| format!(":{port}")).unwrap_or_default();
    names.iter().cloned().chain(names.iter().filter_map(twin)).map(|name| name + &port).collect()
}
