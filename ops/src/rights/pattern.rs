//! Sets of origins, as rules name them. One origin is the narrowest such set.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::{Host, Origin, Url};

use super::link_local::is_link_local;

/// `http(s)://host[:port]`, where the host may be `*`, `*.name` or `**.name`, and the port `*`. Without a scheme it
/// covers both schemes and, unless one is given, every port.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    /// `None` for both schemes.
    pub(crate) is_secure: Option<bool>,
    pub(crate) hosts: Hosts,
    /// `None` for every port.
    pub(crate) port: Option<u16>,
}

/// Any two of these are nested or disjoint.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Hosts {
    All,
    One(String),
    Below(String),
    AtOrBelow(String),
}

impl Pattern {
    /// Every web origin.
    pub const EVERY_SITE: Self = Self { is_secure: None, hosts: Hosts::All, port: None };

    /// The origin of a web address, of a socket or of a `blob:`, as the browser reads it.
    pub fn origin_of(url: &Url) -> Option<Self> {
        let Origin::Tuple(scheme, host, port) = url.origin() else { return None };
        let is_secure = match scheme.as_str() {
            "https" | "wss" => true,
            "http" | "ws" => false,
            _ => return None,
        };
        Some(Self { is_secure: Some(is_secure), hosts: Hosts::One(canonical(host)), port: Some(port) })
    }

    /// Every origin on a host. Cookies know neither scheme nor port.
    pub(crate) fn on_host(host: &str) -> Option<Self> {
        Some(Self { hosts: Hosts::One(canonical(Host::parse(host).ok()?)), ..Self::EVERY_SITE })
    }

    /// Every origin that a cookie of this domain goes to.
    pub(crate) fn at_or_below(domain: &str) -> Self {
        Self { hosts: Hosts::AtOrBelow(domain.to_owned()), ..Self::EVERY_SITE }
    }

    /// Whether some origin is in both. For a single origin: whether it matches.
    pub fn overlaps(&self, other: &Self) -> bool {
        agree(self.is_secure, other.is_secure)
            && agree(self.port, other.port)
            && (self.hosts.contains(&other.hosts) || other.hosts.contains(&self.hosts))
    }

    /// Whether every origin of `other` is in this.
    pub fn contains(&self, other: &Self) -> bool {
        self.intersection(other).as_ref() == Some(other)
    }

    /// Whether `text` may hold an address on one of these sites.
    pub(crate) fn is_named_in(&self, text: &str) -> bool {
        let (Hosts::One(name) | Hosts::Below(name) | Hosts::AtOrBelow(name)) = &self.hosts else { return true };
        match self.port {
            None | Some(80 | 443) => text.contains(name),
            Some(port) => text.contains(&format!("{name}:{port}")),
        }
    }

    pub(crate) fn intersection(&self, other: &Self) -> Option<Self> {
        self.overlaps(other).then(|| Self {
            is_secure: self.is_secure.or(other.is_secure),
            hosts: if self.hosts.contains(&other.hosts) { &other.hosts } else { &self.hosts }.clone(),
            port: self.port.or(other.port),
        })
    }

    /// Whether it is one host, and that is a link-local address.
    pub(crate) fn is_link_local(&self) -> bool {
        matches!(&self.hosts, Hosts::One(name) if name.trim_matches(['[', ']']).parse().is_ok_and(is_link_local))
    }

    /// Whether it is one host, and that is this machine.
    pub(crate) fn is_loopback(&self) -> bool {
        let Hosts::One(name) = &self.hosts else { return false };
        let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
        address.map_or(name.rsplit('.').next() == Some("localhost"), |it| it.is_loopback() || it.is_unspecified())
    }

    /// Browsers take every name below `localhost` for `localhost` itself.
    pub(crate) fn include_aliases(&mut self) {
        if matches!(&self.hosts, Hosts::One(name) if name == "localhost") {
            self.hosts = Hosts::AtOrBelow("localhost".to_owned());
        }
    }

    fn implied_port(is_secure: Option<bool>, hosts: &Hosts) -> Option<u16> {
        is_secure.filter(|_| *hosts != Hosts::All).map(|is_secure| if is_secure { 443 } else { 80 })
    }
}

impl Hosts {
    fn contains(&self, other: &Self) -> bool {
        let is_below = |name: &str, parent: &str| name.strip_suffix(parent).is_some_and(|head| head.ends_with('.'));
        match (self, other) {
            (Self::All, _) => true,
            (Self::One(_), _) | (_, Self::All) => self == other,
            (Self::Below(parent), Self::One(name) | Self::AtOrBelow(name)) => is_below(name, parent),
            (
                Self::Below(parent) | Self::AtOrBelow(parent),
                Self::One(name) | Self::Below(name) | Self::AtOrBelow(name),
            ) => name == parent || is_below(name, parent),
        }
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (kind, name): (fn(String) -> Self, _) = match text.split_once('.') {
            _ if text == "*" => return Ok(Self::All),
            Some(("*", name)) => (Self::Below, name),
            Some(("**", name)) => (Self::AtOrBelow, name),
            _ => (Self::One, text),
        };
        let host = Host::parse(name).map_err(|cause| format!("its host is not valid ({cause})"))?;
        if let Host::Domain(domain) = &host {
            // The name also goes into the browser's flags, where other characters have meanings.
            let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
            if !domain
                .strip_suffix('.')
                .unwrap_or(domain)
                .split('.')
                .all(|label| !label.is_empty() && label.bytes().all(is_plain))
            {
                return Err("its host must be a name, an address, *, *.name or **.name".into());
            }
        } else if name != text {
            return Err("an IP address has no subdomains".into());
        }
        Ok(kind(canonical(host)))
    }
}

fn agree<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.is_none() || other.is_none() || one == other
}

/// One spelling for all that reach the same server by the same name.
fn canonical(host: Host) -> String {
    match host {
        Host::Domain(name) => name.trim_end_matches('.').to_owned(),
        Host::Ipv6(address) => address.to_ipv4_mapped().map_or_else(|| host.to_string(), |inner| inner.to_string()),
        Host::Ipv4(address) => address.to_string(),
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        parse(text.trim()).map_err(|reason| format!("{text:?} is not a site pattern: {reason}"))
    }
}

fn parse(text: &str) -> Result<Pattern, String> {
    let (is_secure, rest) = match text.split_once("://") {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("https") => (Some(true), rest),
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => (Some(false), rest),
        Some(_) => return Err("its scheme must be http or https".into()),
        None => (None, text),
    };
    let authority = rest.strip_suffix('/').unwrap_or(rest);
    if authority.contains(['/', '\\', '?', '#', '@']) {
        return Err("it names whole sites, as https://example.com does, with no path, query or user".into());
    }
    let host_and_port = authority.rsplit_once(':').filter(|_| !authority.ends_with(']'));
    let hosts = Hosts::parse(host_and_port.map_or(authority, |(host, _)| host))?;
    let port = match host_and_port {
        None => Pattern::implied_port(is_secure, &hosts),
        Some((_, "*")) => None,
        Some((_, port)) => Some(port.parse().map_err(|_| "its port must be a number up to 65535, or *")?),
    };
    Ok(Pattern { is_secure, hosts, port })
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.is_secure.map_or("", |is_secure| if is_secure { "https://" } else { "http://" }))?;
        match &self.hosts {
            Hosts::All => write!(formatter, "*"),
            Hosts::One(name) => write!(formatter, "{name}"),
            Hosts::Below(name) => write!(formatter, "*.{name}"),
            Hosts::AtOrBelow(name) => write!(formatter, "**.{name}"),
        }?;
        match self.port {
            port if port == Self::implied_port(self.is_secure, &self.hosts) => Ok(()),
            Some(port) => write!(formatter, ":{port}"),
            None => write!(formatter, ":*"),
        }
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.to_string()
    }
}
