//! From the URL that `--browser` names to a connection.

use std::path::Path;
use std::{fs, io};

use reqwest::StatusCode;
use serde::Deserialize;
use url::Url;

use super::access::Access;
use super::grid::{Booking, Grid};
use crate::backend::BackendConfig;
use crate::backend::extension::families;
use crate::cdp::{Transport, websocket};
use crate::http::{self, is_local};

const PORT_FILE: &str = "DevToolsActivePort";

/// Finds the browser's WebSocket and, on a Selenium Grid, books a session for it.
pub async fn find(given: &Access, config: &BackendConfig) -> io::Result<(Access, Option<Booking>)> {
    match (given.address.scheme(), given.address.to_file_path()) {
        ("file", Ok(path)) => Ok((Access { address: read_port_file(&path)?, ..given.clone() }, None)),
        ("http" | "https", _) => discover(given, config).await.map(|(socket, booking)| (given.to(socket), booking)),
        _ => Ok((given.clone(), None)),
    }
}

pub async fn dial(socket: &Access) -> io::Result<impl Transport + use<>> {
    let own = socket.clone();
    websocket::connect(&socket.client()?, socket.address.clone(), move |words| own.redact(words)).await
}

/// Where the browser takes commands, as far as that is known without asking it.
pub fn address_of(url: &Url) -> Option<Url> {
    if url.scheme() == "file" { read_port_file(&url.to_file_path().ok()?).ok() } else { Some(url.clone()) }
}

async fn discover(given: &Access, config: &BackendConfig) -> io::Result<(Url, Option<Booking>)> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        web_socket_debugger_url: Url,
    }
    let (client, url) = (&given.client()?, &given.address);
    let mut version = url.clone();
    version.set_path(&format!("{}/json/version", url.path().trim_end_matches("/json/version").trim_end_matches('/')));
    let response = client.get(version).send().await.map_err(http::failure)?;
    let status = response.status();
    if !status.is_success()
        && status != StatusCode::UNAUTHORIZED
        && let Some(grid) = Grid::at(client, url).await
    {
        return grid.book(config).await.map(|(socket, booking)| (socket, Some(booking)));
    }
    // Chrome's own remote-debugging mode serves nothing but its WebSocket.
    if status == StatusCode::NOT_FOUND && is_local(url) {
        let mut known = families::standard().into_iter().filter_map(|place| read_port_file(&place.user_data).ok());
        let mut plain = url.clone();
        plain.set_path("/devtools/browser");
        return Ok((known.find(|socket| socket.port() == url.port()).unwrap_or(plain), None));
    }
    if !status.is_success() {
        return Err(http::refusal(response, |words| given.redact(words)).await);
    }
    let found = serde_json::from_slice::<Version>(&response.bytes().await.map_err(http::failure)?);
    let found = found.map_err(|_| io::Error::other(format!("its /json/version names no WebSocket ({status})")))?;
    Ok((found.web_socket_debugger_url, None))
}

fn read_port_file(path: &Path) -> io::Result<Url> {
    let file = if path.is_dir() { path.join(PORT_FILE) } else { path.to_owned() };
    let text = fs::read_to_string(&file).map_err(|cause| io::Error::other(format!("cannot read {file:?}: {cause}")))?;
    parse_port_file(&text).ok_or_else(|| io::Error::other(format!("{file:?} does not hold a port and a path")))
}

fn parse_port_file(text: &str) -> Option<Url> {
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let port: u16 = lines.next()?.parse().ok()?;
    let path = lines.next()?.strip_prefix('/')?;
    format!("ws://127.0.0.1:{port}/{path}").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_file_reads_the_same_however_it_was_saved() {
        for text in ["9222\n/devtools/browser/a", "\u{feff}9222\r\n/devtools/browser/a\r\n"] {
            assert_eq!(parse_port_file(text).unwrap().as_str(), "ws://127.0.0.1:9222/devtools/browser/a");
        }
    }

    #[test]
    fn no_port_file_leads_off_this_machine() {
        let mut random = fastrand::Rng::with_seed(6);
        let pieces = ["9222\n", "9222\n/", "\n", "/", "@", "evil.example", ":", "\\", "#", "80"];
        for _ in 0..3000 {
            let text: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(parse_port_file(&text).is_none_or(|url| url.host_str() == Some("127.0.0.1")), "{text:?}");
        }
    }
}
