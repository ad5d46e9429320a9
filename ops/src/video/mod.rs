//! Turns pictures into a WebM video with the encoder of a headless browser, so that nothing more is installed.
//!
//! That browser is one of its own. The one that is filmed may be the user's, or on another machine.

mod webm;

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::timeout;
use url::Url;

use self::webm::Chunk;
use crate::backend::{Backend, BackendConfig, BrowserChoice, Incoming, Link};
use crate::browser::{Browser, own_page};
use crate::cdp::{CdpSession, browser_silent, target};
use crate::error::{Error, Result};
use crate::tab::context::options::Size;
use crate::{codes, json};

const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/encoder.js"));
/// The encoder needs a secure context, which a file is. What a script has drawn over its video can load nothing.
const PAGE: &str = r#"<meta http-equiv="content-security-policy"
    content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">"#;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
/// In bytes. A video is held in memory until it ends.
pub const LARGEST_VIDEO: usize = 128 << 20;

/// One frame of a video.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct VideoFrame {
    /// In base64. Without one the frame is blank.
    pub jpeg: Option<String>,
    /// The width and height that the picture has in CSS pixels.
    pub viewport: Option<[f64; 2]>,
    /// What is drawn over it, each a `Layer` of `js/page/encoder.js`.
    pub layers: Vec<Value>,
}

/// The browser that encodes. It ends when this is dropped.
pub struct Encoder {
    page: CdpSession,
    link: Link,
}

/// A video that is being made.
pub struct Film<'a> {
    encoder: &'a Encoder,
    id: u64,
    size: Size,
    fps: f64,
    chunks: Vec<Chunk>,
    bytes: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Encoded {
    /// In milliseconds.
    time: u64,
    is_key: bool,
    base64: String,
}

impl VideoFrame {
    /// A frame that says why it has no picture.
    pub fn blank(reason: &str) -> Self {
        Self { layers: vec![serde_json::json!({ "kind": "notice", "text": reason })], ..Self::default() }
    }
}

impl Encoder {
    /// `beside` gives the executable, the scratch folder and the rules.
    pub async fn launch(beside: &Browser) -> Result<Self> {
        let config = BackendConfig {
            choice: BrowserChoice::default(),
            headed: false,
            profile: None,
            arguments: Vec::new(),
            headers: Vec::new(),
            ..beside.backend.config.clone()
        };
        let link = Backend::new(config)?.connect(&beside.policy, &beside.services.scratch, |_| {}, |_| {}).await;
        let link = link.map_err(|error| Error {
            message: format!("a video is encoded by a browser on this machine: {}", error.message),
            ..error
        })?;
        let page = timeout(ANSWER_TIMEOUT, open_page(&link)).await.map_err(|_| browser_silent())??;
        Ok(Self { page, link })
    }

    pub async fn begin(&self, size: Size, fps: f64) -> Result<Film<'_>> {
        static LAST: AtomicU64 = AtomicU64::new(0);
        let id = LAST.fetch_add(1, Ordering::Relaxed);
        self.call::<bool>("begin", &(id, size, fps)).await?;
        Ok(Film { encoder: self, id, size, fps, chunks: Vec::new(), bytes: 0 })
    }

    async fn call<T: DeserializeOwned>(&self, function: &str, arguments: &impl Serialize) -> Result<T> {
        let call = own_page::evaluate(&self.page, format!("encoder.{function}(...{})", json::write(arguments)?));
        let answer = timeout(ANSWER_TIMEOUT, call).await.unwrap_or_else(|_| Err(browser_silent()));
        answer.map_err(|error| codes::ENCODER.error(format!("the video's encoder failed: {}", error.message)))
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        self.link.session.disconnect();
    }
}

impl Film<'_> {
    /// Makes this the frame that [`Self::encode`] and [`Self::jpeg`] use.
    pub async fn draw(&self, frame: &VideoFrame) -> Result<()> {
        self.encoder.call::<bool>("draw", &(self.id, frame)).await.map(drop)
    }

    /// Shows the frame from `time`, which is later than the last.
    pub async fn encode(&mut self, time: Duration) -> Result<()> {
        let encoded = self.encoder.call("encode", &(self.id, time.as_millis())).await?;
        self.keep(encoded)
    }

    /// In base64.
    pub async fn jpeg(&self, quality: u8) -> Result<String> {
        self.encoder.call("jpeg", &(self.id, quality)).await
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= LARGEST_VIDEO
    }

    /// The file of a video that ends at `length`.
    pub async fn finish(mut self, length: Duration) -> Result<Vec<u8>> {
        let encoded = self.encoder.call("finish", &[self.id]).await?;
        self.keep(encoded)?;
        Ok(webm::file_of(self.size, self.fps, &self.chunks, length))
    }

    fn keep(&mut self, encoded: Vec<Encoded>) -> Result<()> {
        for Encoded { time, is_key, base64 } in encoded {
            let bytes = BASE64_STANDARD.decode(base64).map_err(|cause| codes::ENCODER.error(cause.to_string()))?;
            self.bytes += bytes.len();
            self.chunks.push(Chunk { time, is_key, bytes });
        }
        Ok(())
    }
}

async fn open_page(link: &Link) -> Result<CdpSession> {
    // A browser in a package may see no folder of ours but its own.
    let Incoming::Folder(folder) = &link.incoming else { return Err(browser_silent()) };
    let file = folder.with_file_name("encoder.html");
    std::fs::write(&file, PAGE).map_err(|cause| codes::FILE.error(format!("cannot write {file:?}: {cause}")))?;
    let url = Url::from_file_path(&file).map_err(|()| codes::FILE.error(format!("{file:?} has no address")))?;
    link.session
        .send(target::SetAutoAttachParams { flatten: Some(true), ..target::SetAutoAttachParams::new(false, false) })
        .await?;
    let page = own_page::open(&link.session, target::CreateTargetParams::new("about:blank")).await?;
    own_page::load(&page, url.as_str()).await?;
    own_page::evaluate::<bool>(&page, format!("Boolean(globalThis.encoder = {SCRIPT})")).await?;
    Ok(page)
}
