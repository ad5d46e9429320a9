//! The proxy that the environment, the user or a script names. A browser left to use one would have it resolve denied
//! names too, so while any are denied the browser gets a script that sends it only the sites that are open.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use crate::codes;
use crate::error::Result;

const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/proxy.js"));

/// A proxy server, and the hosts that are reached without it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Proxy {
    /// For plain sites, and for secure ones.
    servers: [Option<Url>; 2],
    exceptions: Vec<String>,
    carries_loopback: bool,
}

impl Proxy {
    /// `server` is such as `http://ann:password@proxy.example:3128`, and `bypass` is a list as in `no_proxy`.
    pub fn new(server: &str, bypass: &str) -> Result<Self> {
        let is_known = |url: &Url| url.has_host() && ["http", "https", "socks4", "socks5"].contains(&url.scheme());
        let server = parse_server(server).filter(is_known).ok_or_else(|| {
            (codes::BAD_ARGUMENT.error("the proxy's address is not an http, https, socks4 or socks5 URL"))
                .with_hint("Give one such as http://proxy.example:3128.")
        })?;
        Ok(Self::of([Some(server.clone()), Some(server)], bypass))
    }

    pub(crate) fn from_environment() -> Option<Self> {
        let read = |name: &str| {
            [name.to_owned(), name.to_uppercase()].iter().flat_map(std::env::var).find(|value| !value.is_empty())
        };
        let servers =
            ["http_proxy", "https_proxy"].map(|name| parse_server(&read(name).or_else(|| read("all_proxy"))?));
        servers.iter().any(Option::is_some).then(|| Self::of(servers, &read("no_proxy").unwrap_or_default()))
    }

    fn of(servers: [Option<Url>; 2], bypass: &str) -> Self {
        let exceptions = bypass.split([',', ' ']).filter(|entry| !entry.is_empty()).map(str::to_lowercase).collect();
        Self { servers, exceptions, carries_loopback: false }
    }

    pub(crate) fn with_login(mut self, user: Option<String>, password: Option<String>) -> Self {
        // A URL takes a percent sign for the start of an escape.
        let [user, password] = [user, password].map(|text| Some(text?.replace('%', "%25")));
        for server in self.servers.iter_mut().flatten().filter(|_| user.is_some()) {
            // They fail only for a URL without a host.
            let _ =
                (server.set_username(user.as_deref().unwrap_or_default()), server.set_password(password.as_deref()));
        }
        self
    }

    pub(crate) fn for_loopback_too(self) -> Self {
        Self { carries_loopback: true, ..self }
    }

    pub(crate) fn may_carry(&self, url: &Url) -> bool {
        self.carries_loopback || !crate::http::is_local(url)
    }

    /// Its servers, as the policy knows sites.
    pub(crate) fn sites(&self) -> impl Iterator<Item = Url> {
        self.servers.iter().flatten().filter_map(|server| {
            let scheme = if server.scheme() == "https" { "https" } else { "http" };
            format!("{scheme}://{}:{}", server.host_str()?, port_of(server)).parse().ok()
        })
    }

    pub(crate) fn has_login(&self) -> bool {
        self.servers.iter().flatten().any(|server| !server.username().is_empty())
    }

    /// The user and the password, if `challenger` is one of its servers.
    pub(crate) fn login_for(&self, challenger: &Url) -> Option<(String, String)> {
        let is_challenger = |(index, server): &(usize, &Url)| {
            let (alias, port) = known_as(*index, server);
            [server.host_str(), Some(&alias)].contains(&challenger.host_str()) && port == port_of(challenger)
        };
        let servers = self.servers.iter().enumerate().filter_map(|(index, server)| Some((index, server.as_ref()?)));
        let (_, server) = servers.filter(|(_, server)| !server.username().is_empty()).find(is_challenger)?;
        let plain = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Some((plain(server.username()), plain(server.password().unwrap_or_default())))
    }

    /// The servers and the exceptions, as the browser's settings spell them.
    pub(crate) fn for_browser(&self) -> (String, String) {
        let spell = |server: &Url| {
            format!("{}://{}:{}", server.scheme(), server.host_str().unwrap_or_default(), port_of(server))
        };
        let servers = ["http", "https"].iter().zip(&self.servers);
        let servers = servers.filter_map(|(scheme, server)| Some(format!("{scheme}={}", spell(server.as_ref()?))));
        let with_subdomains = |entry: &String| {
            let name = entry.trim_start_matches("*.").trim_start_matches('.');
            [name.to_owned()].into_iter().chain(name.starts_with(char::is_alphabetic).then(|| format!("*.{name}")))
        };
        let loopback = self.carries_loopback.then(|| "<-loopback>".to_owned());
        let exceptions = loopback.into_iter().chain(self.exceptions.iter().flat_map(with_subdomains));
        (servers.collect::<Vec<_>>().join(";"), exceptions.collect::<Vec<_>>().join(";"))
    }

    pub(crate) fn for_fetch(&self) -> impl Iterator<Item = reqwest::Result<reqwest::Proxy>> + use<> {
        let exceptions = reqwest::NoProxy::from_string(&self.exceptions.join(",").replace("*.", "."));
        let [plain, secure] = self.servers.clone();
        let proxies = plain.map(reqwest::Proxy::http).into_iter().chain(secure.map(reqwest::Proxy::https));
        proxies.map(move |proxy| Ok(proxy?.no_proxy(exceptions.clone())))
    }

    /// The resolver's rules that lead to the proxy. Plain ones go by a name of their own, so that being the proxy
    /// opens no site to pages.
    pub(super) fn resolver_rules(&self) -> impl Iterator<Item = String> {
        self.servers.iter().enumerate().filter_map(|(index, server)| {
            let (server, (name, port)) = server.as_ref().map(|server| (server, known_as(index, server)))?;
            Some(format!("MAP {name}:{port} {}:{port}", server.host_str()?))
        })
    }

    /// What the ranked expressions of the `fence` block goes to the proxy `nowhere`.
    pub(super) fn flag(&self, fence: &[(u8, &str, String)], nowhere: &str) -> String {
        let way = |index: usize| {
            let Some(server) = &self.servers[index] else { return "DIRECT".to_owned() };
            let kind = match server.scheme() {
                "https" => "HTTPS",
                "socks4" | "socks4a" => "SOCKS",
                scheme if scheme.starts_with("socks") => "SOCKS5",
                _ => "PROXY",
            };
            let (name, port) = known_as(index, server);
            format!("{kind} {name}:{port}")
        };
        let routes = json!({
            "fence": fence,
            "nowhere": format!("PROXY {nowhere}:80"),
            "proxies": [way(0), way(1)],
            "exceptions": self.exceptions,
        });
        let script = format!(
            "var chooser = {SCRIPT}; function FindProxyForURL(url, host) {{ return chooser.wayTo(url, host, {routes}) }}"
        );
        format!("--proxy-pac-url=data:application/x-ns-proxy-autoconfig;base64,{}", BASE64_STANDARD.encode(script))
    }
}

/// A proxy that speaks TLS keeps the name on its certificate.
fn known_as(index: usize, server: &Url) -> (String, u16) {
    let own_name = server.host_str().filter(|_| server.scheme() == "https").map(str::to_owned);
    let name = own_name.unwrap_or_else(|| format!("proxy-{index}.tabshell.invalid"));
    (name, port_of(server))
}

fn port_of(server: &Url) -> u16 {
    const SOCKS_PORT: u16 = 1080;
    server.port_or_known_default().unwrap_or(SOCKS_PORT)
}

fn parse_server(address: &str) -> Option<Url> {
    Url::parse(&if address.contains("://") { address.to_owned() } else { format!("http://{address}") }).ok()
}
