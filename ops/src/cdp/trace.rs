//! CDP traffic for the debug log.
//!
//! Cookies, headers, keys and code travel under too many names to be masked, so only listed fields are shown.

use serde_json::Value;
use url::Url;

use crate::json;

/// Ids and the browser's own words, which neither a page nor a script chooses.
const PLAIN_FIELDS: &[&str] = &[
    "/id",
    "/method",
    "/sessionId",
    "/error/code",
    "/params/errorText",
    "/params/frame/id",
    "/params/frameId",
    "/params/reason",
    "/params/requestId",
    "/params/response/status",
    "/params/targetId",
    "/params/targetInfo/targetId",
    "/params/type",
    "/result/errorText",
];
const URL_FIELDS: &[&str] =
    &["/params/url", "/params/frame/url", "/params/request/url", "/params/response/url", "/params/targetInfo/url"];

/// The message is read only if the log is on.
pub fn message(direction: &str, text: &str) {
    tracing::trace!(target: "tabshell::cdp", "{direction}{}", redacted(text));
}

fn redacted(text: &str) -> String {
    let message: Value = json::parse(text).unwrap_or_default();
    let plain = PLAIN_FIELDS
        .iter()
        .filter_map(|path| Some(format!(" {}={}", path.rsplit('/').next()?, message.pointer(path)?)));
    let urls = URL_FIELDS.iter().filter_map(|path| Url::parse(message.pointer(path)?.as_str()?).ok());
    plain.chain(urls.map(|url| format!(" origin={}", url.origin().ascii_serialization()))).collect()
}
