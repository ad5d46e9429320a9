//! The flags that keep a browser of our own from reaching a denied site by any route.
//!
//! They act inside its network stack, below pages, workers, sockets and prefetches, so nothing is asked of us for
//! each request. Sites that are denied by name do not resolve. Where all but some sites are denied, every connection
//! goes to a proxy that does not resolve either, and the allowed sites are the proxy's exceptions. On a machine that has
//! a real proxy, a script makes that choice instead.

use std::net::Ipv4Addr;

use serde::{Deserialize, Serialize};

use super::layer::{Layer, Rule};
use super::proxy::Proxy;
use super::rules::Rules;
use super::{Answer, Pattern, Permission};
use crate::rights::link_local;
use crate::rights::pattern::Hosts;

const NOWHERE: &str = "denied.tabshell.invalid";
// Of each pair, the full browser reads the first and the headless shell the second.
const NO_DIRECT_UDP: [&str; 2] = [
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];
const NO_PROXY: [&str; 2] = ["--no-proxy-server", "--no-system-proxy-config-service"];

/// The sites that a browser may reach: those in `open`, unless they are among the `denied` or are link-local.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fence {
    open: Vec<Pattern>,
    denied: Vec<Pattern>,
    /// The exceptions to the block on link-local addresses.
    named_link_local: Vec<Pattern>,
}

impl Default for Fence {
    fn default() -> Self {
        let open = [false, true].map(|it| Pattern { is_secure: Some(it), ..Pattern::EVERY_SITE });
        Self { open: open.into(), denied: Vec::new(), named_link_local: Vec::new() }
    }
}

impl Fence {
    pub(super) fn of(rules: &Rules) -> Self {
        let denied = access_rules(&rules.layers).filter(|rule| rule.answer == Answer::Deny);
        // The resolver knows no schemes, so a rule against a whole scheme falls to the proxy.
        let (schemes, denied): (Vec<_>, Vec<_>) = (denied.filter_map(|rule| rule.sites.clone()))
            .partition(|sites| sites.hosts == Hosts::All && sites.port.is_none());
        let fence = Self { denied, named_link_local: rules.named_link_local().cloned().collect(), ..Self::default() };
        let mut by_scheme = Self::default();
        by_scheme.open.retain(|sites| !schemes.iter().any(|scheme| scheme.overlaps(sites)));
        let layers = rules.layers.iter().filter_map(exceptions_to_default_denial);
        layers.fold(fence.and(&by_scheme), |fence, open| {
            fence.and(&Self { open: open.into_iter().cloned().collect(), ..Self::default() })
        })
    }

    /// Of the sites that the rules leave open: this machine, and those that may have the user's files.
    pub(super) fn for_files(rules: &Rules) -> Self {
        let local = ["**.localhost", "127.0.0.1", "[::1]", "0.0.0.0"].into_iter().flat_map(str::parse);
        let named = rules.sites_for_files().cloned();
        Self::of(rules).and(&Self { open: local.chain(named).collect(), ..Self::default() })
    }

    /// Less what `other` denies.
    pub fn and(self, other: &Self) -> Self {
        let still_open = |all: &[Pattern]| {
            all.iter().flat_map(|sites| other.open.iter().filter_map(|it| sites.intersection(it))).collect()
        };
        Self {
            open: still_open(&self.open),
            named_link_local: still_open(&self.named_link_local),
            denied: [self.denied.as_slice(), &other.denied].concat(),
        }
    }

    /// Whether any rule denies a site.
    pub fn denies_sites(&self) -> bool {
        self.denies_by_default() || !self.denied.is_empty()
    }

    fn denies_by_default(&self) -> bool {
        self.open != Self::default().open
    }

    /// Patterns, with `*`, that every blocked URL matches and few others do.
    pub fn as_wildcards(&self) -> Vec<String> {
        if self.denies_by_default() {
            return vec!["*".to_owned()];
        }
        let names = self.denied.iter().flat_map(|sites| addresses(&Pattern { port: None, ..sites.clone() }));
        names.chain(link_local::WILDCARDS.map(String::from)).map(|name| format!("*{name}*")).collect()
    }

    /// Regular expressions for URLs. Of those that match, the highest in rank says "block" or "allow".
    pub fn as_ranked_expressions(&self) -> Vec<(u8, &'static str, String)> {
        let ranked = |rank, action, all: &[Pattern]| -> Vec<_> {
            all.iter().flat_map(expressions).map(|expression| (rank, action, expression)).collect()
        };
        let mut all = ranked(5, "block", &self.denied);
        all.extend(ranked(4, "allow", &self.named_link_local));
        all.extend(
            link_local::EXPRESSIONS.map(|host| (3, "block", format!(r"^(http|ws)s?://([^/]*@)?{host}(:\d+)?/"))),
        );
        if self.denies_by_default() {
            all.extend(ranked(2, "allow", &self.open));
            all.push((1, "block", "^(http|ws)s?:".to_owned()));
        }
        all
    }

    /// URL patterns for WebSockets. The first that matches says whether a URL is blocked. They
    /// cannot name a range of addresses, so they leave out the link-local ones.
    pub fn as_socket_patterns(&self) -> Vec<(String, bool)> {
        let mut ordered: Vec<_> = self.denied.iter().map(|sites| (sites, true)).collect();
        let every_site = Pattern::EVERY_SITE;
        if self.denies_by_default() {
            ordered.extend(self.open.iter().map(|sites| (sites, false)).chain([(&every_site, true)]));
        }
        let spell = |(sites, is_blocked)| socket_patterns(sites).into_iter().map(move |it| (it, is_blocked));
        ordered.into_iter().flat_map(spell).collect()
    }

    /// The first that matches decides.
    fn resolver_rules(&self) -> Vec<String> {
        let unresolved = |address: &str| format!("MAP {} ~NOTFOUND", for_resolver(address));
        let denied = self.denied.iter().flat_map(addresses).chain([NOWHERE.to_owned()]).map(|it| unresolved(&it));
        let named = self.named_link_local.iter().flat_map(addresses).filter_map(|address| resolved(&address));
        denied.chain(named).chain(link_local::WILDCARDS.map(unresolved)).collect()
    }
}

pub fn flags(rules: &Rules, proxy: Option<Proxy>) -> Vec<String> {
    let fence = Fence::of(rules);
    if !fence.denies_sites() {
        let proxy = proxy.as_ref().map(Proxy::for_browser).into_iter().flat_map(|(servers, exceptions)| {
            [format!("--proxy-server={servers}"), format!("--proxy-bypass-list={exceptions}")]
        });
        return proxy.chain([format!("--host-resolver-rules={}", fence.resolver_rules().join(","))]).collect();
    }
    let has_default_denial = fence.denies_by_default();
    let mut resolver: Vec<_> = proxy.iter().flat_map(Proxy::resolver_rules).collect();
    resolver.extend(fence.resolver_rules());
    let mut flags = Vec::from(NO_DIRECT_UDP.map(String::from));
    match proxy {
        Some(proxy) => {
            flags.push(proxy.flag(&fence.as_ranked_expressions(), NOWHERE));
            // The browser does not ask the script about this machine's own addresses, and goes on without one that fails.
            if has_default_denial {
                resolver.extend(fence.open.iter().flat_map(addresses).filter_map(|address| resolved(&address)));
                resolver.push("MAP * ~NOTFOUND".to_owned());
            }
        }
        None if has_default_denial => {
            let direct: String = fence.open.iter().flat_map(bypass_rules).map(|rule| format!(";{rule}")).collect();
            flags.extend([format!("--proxy-server={NOWHERE}:80"), format!("--proxy-bypass-list=<-loopback>{direct}")]);
        }
        // A proxy from the desktop's settings would resolve the names in the browser's place.
        None => flags.extend(NO_PROXY.map(String::from)),
    }
    flags.push(format!("--host-resolver-rules={}", resolver.join(",")));
    flags
}

/// The resolver matches an IPv6 address in its brackets only together with a port.
fn for_resolver(address: &str) -> String {
    if address.ends_with(']') { format!("{address}:*") } else { address.to_owned() }
}

/// The resolver's rule that leaves an open address as it is. There is none for every host.
fn resolved(address: &str) -> Option<String> {
    let host = address.rsplit_once(':').filter(|_| !address.ends_with(']')).map_or(address, |(host, _)| host);
    match host {
        "*" => None,
        _ if !host.starts_with('*') => Some(format!("MAP {} {host}", for_resolver(address))),
        _ if host.trim_end_matches('.').ends_with(".localhost") => Some(format!("MAP {address} localhost")),
        _ => Some(format!("EXCLUDE {host}")),
    }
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

fn socket_patterns(sites: &Pattern) -> Vec<String> {
    let hosts = addresses(&Pattern { port: None, ..sites.clone() });
    let mut patterns = Vec::new();
    for (is_secure, scheme, default_port) in [(false, "ws", 80), (true, "wss", 443)] {
        let port = match sites.port {
            _ if sites.is_secure == Some(!is_secure) => continue,
            None => ":*".to_owned(),
            Some(port) if port == default_port => String::new(),
            Some(port) => format!(":{port}"),
        };
        patterns.extend(hosts.iter().map(|host| format!("{scheme}://{}{port}", host.replace(':', r"\:"))));
    }
    patterns
}

/// As few as can be, since Chrome limits their number.
fn expressions(sites: &Pattern) -> Vec<String> {
    let spelled = |name: &str| match as_ipv6(name) {
        Some(twin) => format!("({}|{})", regex::escape(name), regex::escape(&twin)),
        None => regex::escape(name) + r"\.?",
    };
    let host = match &sites.hosts {
        Hosts::All => r"([^/@:]+|\[[^/@]+\])".to_owned(),
        Hosts::One(name) => spelled(name),
        Hosts::Below(name) => format!(r"[^/@]*\.{}", spelled(name)),
        Hosts::AtOrBelow(name) => format!(r"([^/@]*\.)?{}", spelled(name)),
    };
    let schemes: &[_] = match (sites.is_secure, sites.port) {
        (Some(false), _) => &[("", 80)],
        (Some(true), _) => &[("s", 443)],
        (None, Some(80 | 443)) => &[("", 80), ("s", 443)],
        (None, _) => &[("s?", 80)],
    };
    let for_scheme = |&(security, default_port): &(&str, u16)| {
        let port = match sites.port {
            None => r"(:\d+)?".to_owned(),
            Some(port) if port == default_port => String::new(),
            Some(port) => format!(":{port}"),
        };
        format!("^(http|ws){security}://([^/]*@)?{host}{port}/")
    };
    schemes.iter().map(for_scheme).collect()
}

fn as_ipv6(name: &str) -> Option<String> {
    Some(url::Host::<String>::Ipv6(name.parse::<Ipv4Addr>().ok()?.to_ipv6_mapped()).to_string())
}

/// Each spelling of `host[:port]` that is left once the browser has parsed a URL.
fn addresses(sites: &Pattern) -> Vec<String> {
    let names = match &sites.hosts {
        Hosts::All => vec!["*".to_owned()],
        Hosts::One(name) => vec![name.clone()],
        Hosts::Below(name) => vec![format!("*.{name}")],
        Hosts::AtOrBelow(name) => vec![name.clone(), format!("*.{name}")],
    };
    let twin = |name: &String| as_ipv6(name).or_else(|| (!name.ends_with([']', '*'])).then(|| format!("{name}.")));
    let port = sites.port.map(|port| format!(":{port}")).unwrap_or_default();
    names.iter().cloned().chain(names.iter().filter_map(twin)).map(|name| name + &port).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_blocked(fence: &Fence, url: &url::Url) -> bool {
        let matches = |expression: &str| regex::Regex::new(expression).unwrap().is_match(url.as_str());
        let ranked = fence.as_ranked_expressions().into_iter().filter(|(_, _, expression)| matches(expression));
        ranked.max().is_some_and(|(_, action, _)| action == "block")
    }

    fn matching(wildcard: &str) -> regex::Regex {
        let expression = regex::escape(wildcard).replace(r"\*", ".*").replace(r"\?", ".?");
        regex::Regex::new(&format!("^{expression}$")).unwrap()
    }

    /// As Chromium reads the rules: against the host without brackets, and then with them and the port.
    fn is_unresolved(fence: &Fence, url: &url::Url) -> bool {
        let (host, port) = (url.host_str().unwrap(), url.port_or_known_default().unwrap());
        let matches = |rule: &&String| {
            let wildcard = matching(rule.split(' ').nth(1).unwrap());
            wildcard.is_match(host.trim_matches(['[', ']'])) || wildcard.is_match(&format!("{host}:{port}"))
        };
        fence.resolver_rules().iter().find(matches).is_some_and(|rule| rule.ends_with("~NOTFOUND"))
    }

    #[test]
    fn link_local_addresses_are_blocked_in_every_spelling_unless_named() {
        let named: Pattern = "http://169.254.7.7:81".parse().unwrap();
        let fence = Fence { named_link_local: vec![named.clone()], ..Fence::default() };
        let mut random = fastrand::Rng::with_seed(10);
        let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
        for _ in 0..120 {
            let address = pick(&["169.254.7.7", "169.254.0.0", "169.253.7.7", "100.100.100.200", "100.100.100.20"]);
            let others = ["[fe80::1]", "[febf:1::]", "[fec0::1]", "[fd00:ec2::254]", "[::1]", "X:1@a.test"];
            let host = pick(&["X", "u@X", "[::ffff:X]", "[64:ff9b::X]", "[64:ff9b:1::X]", "Y", "Y"]);
            let host = host.replace('Y', pick(&others)).replace('X', address);
            let url: url::Url = format!("http://{host}{}/169.254.1.1/", pick(&["", ":81"])).parse().unwrap();
            let site = Pattern::origin_of(&url).unwrap();
            let is_closed = site.is_link_local() && site != named;
            assert_eq!([is_blocked(&fence, &url), is_unresolved(&fence, &url)], [is_closed; 2], "{url}");
            assert!(!is_closed || fence.as_wildcards().iter().any(|it| matching(it).is_match(url.as_str())), "{url}");
        }
    }

    #[test]
    fn a_patterns_expressions_match_the_urls_that_it_does() {
        let mut random = fastrand::Rng::with_seed(9);
        let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
        for _ in 0..200 {
            let hosts = ["*", "a.test", "*.a.test", "**.a.test", "127.0.0.1", "[::1]"];
            let text = [pick(&["", "http://", "https://"]), pick(&hosts), pick(&["", ":80", ":443", ":81", ":*"])];
            let sites: Pattern = text.concat().parse().unwrap();
            let set = regex::RegexSet::new(expressions(&sites)).unwrap();
            for _ in 0..40 {
                let hosts =
                    ["a.test", "a.test.", "b.a.test", "ba.test", "a.test.b", "0x7f.1", "[::ffff:7f00:1]", "[::1]"];
                let start = [pick(&["http://", "https://", "ws://", "wss://"]), pick(&["", "a.test@", "u:81@"])];
                let rest = [pick(&hosts), pick(&["", ":80", ":443", ":81"]), pick(&["/", "/@a.test/", "/?x.a.test/"])];
                let url: url::Url = (start.concat() + &rest.concat()).parse().unwrap();
                assert_eq!(
                    set.is_match(url.as_str()),
                    sites.overlaps(&Pattern::origin_of(&url).unwrap()),
                    "{sites} {url}"
                );
            }
        }
    }
}
