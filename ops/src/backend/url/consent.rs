//! Chrome's own remote-debugging mode, which holds each connection until the user has allowed it in a dialog.

use std::future::pending;
use std::io;
use std::time::Duration;

use reqwest::StatusCode;
use tokio::time::{sleep, timeout};
use url::Url;

use super::access::Access;
use crate::clock::Clock;
use crate::http::is_local;

/// A browser that asks nobody has usually answered by then, and is spared the extra request.
const USUAL_HANDSHAKE: Duration = Duration::from_millis(250);
pub const ANSWER_LIMIT: Duration = Duration::from_secs(120);
const DIALOG: &str = "Chrome's dialog \"Allow remote debugging?\"";

/// Waits for the `handshake` with a socket. The clock stops while the user is being asked.
pub async fn wait<T>(
    socket: &Url,
    handshake: impl Future<Output = io::Result<T>>,
    clock: &Clock,
    notify: impl FnOnce(&str),
) -> io::Result<T> {
    let mut handshake = std::pin::pin!(handshake);
    let is_asking = async {
        sleep(USUAL_HANDSHAKE).await;
        if asks_user(socket).await != Some(true) {
            pending().await
        }
    };
    tokio::select! {
        biased;
        answer = &mut handshake => return answer,
        () = is_asking => {}
    }
    notify(&format!("Each connection to this browser waits until the user presses Allow in {DIALOG}."));
    let _stopped = clock.stop();
    tracing::info!(target: "tabshell::request", "waits for {DIALOG}");
    match timeout(ANSWER_LIMIT, handshake).await {
        Ok(answer) => answer.map_err(|cause| io::Error::other(format!("it was not allowed in {DIALOG}: {cause}"))),
        Err(_) => Err(io::Error::other(format!("nobody answered {DIALOG} in {} s", ANSWER_LIMIT.as_secs()))),
    }
}

/// In that mode, Chrome serves nothing but its WebSocket.
async fn asks_user(socket: &Url) -> Option<bool> {
    if !is_local(socket) || !super::names_one_browser(socket) {
        return Some(false);
    }
    let address: Url = format!("http://{}:{}/json/version", socket.host()?, socket.port()?).parse().ok()?;
    let client = Access { address: address.clone(), headers: Vec::new() }.client().ok()?;
    Some(client.get(address).send().await.ok()?.status() == StatusCode::NOT_FOUND)
}
