//! The bodies of requests and responses, as the bytes that were sent.

use std::sync::{Arc, LazyLock, OnceLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Tab;
use super::network::{Exchange, Exposure};
use super::routes::Stage;
use crate::cdp::events::header;
use crate::cdp::{Reply, Untyped, network};
use crate::codes;
use crate::error::Result;
use crate::json::{self, Bytes};

const LARGEST_KEPT_ANSWER: usize = 64 << 10;

/// Where HTML, XML or CSS names its own encoding.
static CHARSET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)(?:charset|encoding)\s*=?\s*["']?([\w-]+)"#).expect("the pattern is valid"));

#[derive(Serialize)]
pub struct Body {
    #[serde(flatten)]
    bytes: Bytes,
    /// What the browser read it as, if that is not what its bytes say in UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

/// The browser gives a body that it takes for text already decoded.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Given {
    #[serde(alias = "postData")]
    body: String,
    #[serde(default)]
    base64_encoded: bool,
}

impl Given {
    fn into_bytes(self) -> Bytes {
        if self.base64_encoded { Bytes { base64: self.body } } else { Bytes::new(self.body) }
    }
}

pub(super) async fn read_body(reply: Reply) -> Result<Bytes> {
    Ok(reply.read::<Given>().await?.into_bytes())
}

impl Tab {
    /// Asks for the parts of a request's body that its event left out. The browser has them only for a while.
    pub async fn complete_post_data(&self, id: u64) {
        let ask = |it: &Exchange| it.session.send(network::GetRequestPostDataParams::new(it.request_id.clone()));
        let Some(reply) = self.state.lock().network.get(id).filter(|it| it.lacks_post_data).map(ask) else { return };
        let body = read_body(reply).await;
        self.state.lock().network.keep_with(id, |exchange| {
            if let (true, Ok(body)) = (std::mem::take(&mut exchange.lacks_post_data), body) {
                exchange.post_data = vec![body];
            }
        });
    }

    /// The answer as far as it has come, without waiting for more. `None` if it is not text.
    pub async fn answer_so_far(&self, exchange: &Exchange) -> Result<Option<String>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Streamed {
            buffered_data: String,
        }
        if let Some(kept) = exchange.kept_answer.as_ref().and_then(|kept| kept.get()) {
            return Ok(Some(kept.clone()));
        }
        if exchange.end.is_none() {
            // An answer that the page does not read may never end.
            let id = serde_json::json!({ "requestId": exchange.request_id });
            let asked = exchange.session.send(Untyped("Network.streamResourceContent".into(), id));
            match asked.read::<Streamed>().await {
                Ok(Streamed { buffered_data }) => return Ok(as_text(&Bytes { base64: buffered_data })),
                Err(error) if self.state.lock().network.get(exchange.id).is_none_or(|it| it.end.is_none()) => {
                    return Err(error);
                }
                Err(_) => {}
            }
        }
        let Body { bytes, text } = self.response_body(exchange.id).await?;
        Ok(text.or_else(|| as_text(&bytes)))
    }

    pub async fn response_body(&self, id: u64) -> Result<Body> {
        let exchange = self.exchange(id, Stage::End).await?.chain.into_iter().next();
        let unavailable = |reason: &str| codes::NOT_KEPT.error(format!("Response body is unavailable {reason}"));
        let exchange = exchange.ok_or_else(|| unavailable("now"))?;
        if self.state.lock().network.newest(&exchange.request_id).is_some_and(|newest| newest.id != id) {
            return Err(unavailable("for redirect responses"));
        }
        if let Some(supplied) = exchange.supplied_body {
            return Ok(Body { bytes: Bytes::clone(&supplied), text: None });
        }
        let reply = exchange.session.send(network::GetResponseBodyParams::new(exchange.request_id.clone()));
        let given: Given = reply.read().await.map_err(|cause| unavailable(&format!("({})", cause.message)))?;
        if given.body.is_empty() && exchange.has_content() {
            return Err(
                unavailable("since the browser has not kept it").with_hint("Request it with page.request.get().")
            );
        }
        if given.base64_encoded || given.body.len() == exchange.received {
            return Ok(Body { bytes: given.into_bytes(), text: None });
        }
        let charset = exchange.response.map(|response| response.charset).unwrap_or_default();
        Ok(restore(given.body, Encoding::for_label(charset.as_bytes()), exchange.received))
    }
}

/// `None` for bytes that are not text.
pub fn as_text(bytes: &Bytes) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(&bytes.base64).ok()?;
    // What has come so far may end within a character.
    let is_text = !bytes.contains(&0) && str::from_utf8(&bytes).err().is_none_or(|it| it.error_len().is_none());
    is_text.then(|| String::from_utf8_lossy(&bytes).into_owned())
}

impl Exchange {
    /// The browser forgets answers with their page. Those to a write or of a failure cannot simply be asked for again.
    pub(super) fn has_answer_to_keep(&self) -> bool {
        let is_unique = self.response.as_ref().is_some_and(|response| response.status >= 400 || !self.is_read());
        is_unique
            && self.exposure == Exposure::Whole
            && (1..=LARGEST_KEPT_ANSWER).contains(&self.received)
            && ["document", "fetch", "xhr"].contains(&self.resource_type.as_str())
    }

    pub(super) fn keep_answer(&mut self) {
        let kept = self.kept_answer.insert(Arc::new(OnceLock::new())).clone();
        self.session.send_then(network::GetResponseBodyParams::new(self.request_id.clone()), move |reply| {
            let given = reply.and_then(|reply| json::read::<Given>(reply.get())).ok();
            if let Some(text) = given.and_then(|given| as_text(&given.into_bytes())).filter(|text| !text.is_empty()) {
                let _ = kept.set(text);
            }
        });
    }

    fn has_content(&self) -> bool {
        let Some(response) = &self.response else { return false };
        let header = |name| header(&response.headers, name);
        // Even nothing has a length once it is compressed.
        let is_declared = header("content-encoding").is_none() && header("content-length").is_some_and(|it| it != "0");
        self.received > 0 || (is_declared && self.method != "HEAD" && ![204, 205, 304].contains(&response.status))
    }
}

/// Undoes the browser's decoding. It does not say which it chose, so this takes the first that gives `length` bytes.
fn restore(text: String, declared: Option<&'static Encoding>, length: usize) -> Body {
    let own = || Encoding::for_label(CHARSET.captures(&text[..text.floor_char_boundary(1024)])?[1].as_bytes());
    let candidates = declared.into_iter().chain(own()).chain([WINDOWS_1252, UTF_8, UTF_16LE]);
    let with_and_without_mark = |encoding| [encode(&text, encoding), encode(&format!("\u{feff}{text}"), encoding)];
    let Some(bytes) = candidates.flat_map(with_and_without_mark).flatten().find(|bytes| bytes.len() == length) else {
        return Body { bytes: Bytes::new(text), text: None };
    };
    // Without a charset the browser only guessed, and bytes that are valid UTF-8 are meant as that.
    let is_utf8 = declared.is_none_or(|encoding| encoding == UTF_8) && str::from_utf8(&bytes).is_ok();
    Body { bytes: Bytes::new(bytes), text: (!is_utf8).then_some(text) }
}

fn encode(text: &str, encoding: &'static Encoding) -> Option<Vec<u8>> {
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let to_bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return Some(text.encode_utf16().flat_map(to_bytes).collect());
    }
    let (bytes, _, has_losses) = encoding.encode(text);
    (!has_losses).then(|| bytes.into_owned())
}
