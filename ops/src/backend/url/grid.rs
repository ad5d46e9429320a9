//! A browser from a Selenium Grid: booked, kept alive while it is driven, and released.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use reqwest::{Client, RequestBuilder, StatusCode};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::sync::OnceCell;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use crate::backend::BackendConfig;
use crate::http::failure;

/// A Grid ends a session that sends no WebDriver command for some minutes, however busy its CDP socket is.
const HEARTBEAT: Duration = Duration::from_secs(20);
const ANSWER_LIMIT: Duration = Duration::from_secs(15);
/// A Grid refuses a body whose character set is not named.
const JSON: &str = "application/json; charset=utf-8";

#[derive(Clone)]
pub struct Grid {
    client: Client,
    address: Url,
}

/// One session of a Grid. Dropping it releases that in the background.
pub struct Booking {
    grid: Grid,
    id: String,
    released: OnceCell<()>,
    /// Locked while we run. If we are killed, the next user of this Grid finds it unlocked, and releases the session.
    record: NamedTempFile,
    _heartbeat: AbortOnDropHandle<()>,
}

impl Grid {
    /// `None` if what is there is no WebDriver server.
    pub async fn at(client: &Client, address: &Url) -> Option<Self> {
        let grid = Self { client: client.clone(), address: address.clone() };
        let status = value_of(client.get(grid.url(&["status"]))).await.ok()?;
        status["ready"].is_boolean().then_some(grid)
    }

    /// Waits in the Grid's queue for a Chromium, and gives its CDP socket too.
    pub async fn book(self, config: &BackendConfig) -> io::Result<(Url, Booking)> {
        let records = config.sockets.join("grid");
        fs::create_dir_all(&records)?;
        self.release_abandoned(&records).await?;
        let arguments: &[_] = if config.headed { &[] } else { &["--headless=new"] };
        let wanted = json!({ "capabilities": { "firstMatch": [
            { "browserName": "chrome", "goog:chromeOptions": { "args": arguments } },
            { "browserName": "MicrosoftEdge", "ms:edgeOptions": { "args": arguments } },
        ] } });
        let request = self.client.post(self.url(&["session"])).header("content-type", JSON);
        // A task of its own, so that a session which comes after the caller has given up is still released.
        let booking = tokio::spawn(async move {
            let record = NamedTempFile::new_in(records)?;
            record.as_file().lock()?;
            let session = value_of(request.body(wanted.to_string())).await?;
            let id = session["sessionId"].as_str().ok_or_else(|| io::Error::other("the Grid named no session"))?;
            let mut booking = Booking::new(self, id.to_owned(), record);
            write!(booking.record, "{} {id}", booking.grid.name())?;
            match session["capabilities"]["se:cdp"].as_str().and_then(|socket| Url::parse(socket).ok()) {
                // A Grid in a container names itself by an address that only it can reach.
                Some(socket) if socket.path().ends_with("/se/cdp") => {
                    let mut reachable = booking.grid.address.clone();
                    reachable.set_path(socket.path());
                    Ok((reachable, booking))
                }
                Some(socket) => Ok((socket, booking)),
                None => {
                    booking.release().await?;
                    Err(io::Error::other("the Grid's session has no se:cdp socket"))
                }
            }
        });
        booking.await?
    }

    async fn release_abandoned(&self, records: &Path) -> io::Result<()> {
        for path in fs::read_dir(records)?.flatten().map(|entry| entry.path()) {
            let Some(record) = File::open(&path).ok().filter(|record| record.try_lock().is_ok()) else { continue };
            let text = io::read_to_string(&record).unwrap_or_default();
            if let Some(id) = text.strip_prefix(&format!("{} ", self.name()))
                && self.delete(id).await.is_ok()
            {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    /// A session that has gone already needs nothing more.
    async fn delete(&self, id: &str) -> io::Result<()> {
        let request = self.client.delete(self.url(&["session", id])).timeout(ANSWER_LIMIT);
        match request.send().await.map_err(failure)?.status() {
            status if status.is_success() || status == StatusCode::NOT_FOUND => Ok(()),
            status => Err(io::Error::other(format!("it answered {status}"))),
        }
    }

    /// Without the password that its address may hold.
    fn name(&self) -> String {
        self.address.origin().ascii_serialization()
    }

    fn url(&self, path: &[&str]) -> Url {
        let mut url = self.address.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        url
    }
}

impl Booking {
    fn new(grid: Grid, id: String, record: NamedTempFile) -> Self {
        let (client, harmless) = (grid.client.clone(), grid.url(&["session", &id, "timeouts"]));
        let heartbeat = tokio::spawn(async move {
            loop {
                tokio::time::sleep(HEARTBEAT).await;
                // Errors are ignored: if the Grid has gone, the CDP socket closes.
                let _ = client.get(harmless.clone()).timeout(ANSWER_LIMIT).send().await;
            }
        });
        Self { grid, id, released: OnceCell::new(), record, _heartbeat: AbortOnDropHandle::new(heartbeat) }
    }

    pub async fn release(&self) -> io::Result<()> {
        self.released.get_or_try_init(|| self.grid.delete(&self.id)).await.copied()
    }
}

impl Drop for Booking {
    fn drop(&mut self) {
        if self.released.initialized() {
            return;
        }
        // The record stays, in case this process ends first.
        self.record.disable_cleanup(true);
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            let (grid, id) = (self.grid.clone(), self.id.clone());
            runtime.spawn(async move { grid.delete(&id).await });
        }
    }
}

/// WebDriver wraps each answer, and each error, in `value`.
async fn value_of(request: RequestBuilder) -> io::Result<Value> {
    let response = request.send().await.map_err(failure)?;
    let status = response.status();
    let answer: Value = serde_json::from_slice(&response.bytes().await.map_err(failure)?).unwrap_or_default();
    if status.is_success() {
        return Ok(answer["value"].clone());
    }
    let words = answer["value"]["message"].as_str().and_then(|message| message.lines().next());
    Err(io::Error::other(format!("the Grid answered {status}: {:?}", words.unwrap_or_default())))
}
