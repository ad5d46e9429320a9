//! One past request in full, with its credentials masked.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::cdp::events::{Headers, header};
use crate::error::Result;
use crate::journal::MASK;
use crate::journal::wording::{is_secret_header, pattern, redact_by_form, redact_by_name};
use crate::page::Driver;
use crate::policy::Permission;
use crate::source::{Detail, write_stack};
use crate::tab::bodies::as_text;
use crate::tab::network::Exchange;
use crate::tab::network_log::NetworkEntry;
use crate::text::{one_line, shortened, without_tokens};
use crate::{codes, json};

const DEFAULT_BODY_LENGTH: usize = 10_000;
/// A body is masked before it is cut, with this much more, so that no credential is cut in two.
const MASKING_MARGIN: usize = 8192;
const QUOTED_LENGTH: usize = 190;
/// How long an answer's body may follow its headers.
const BODY_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestDetail {
    #[serde(flatten)]
    entry: NetworkEntry,
    request_headers: Headers,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_body: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_headers: Option<Headers>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_body: Option<String>,
    /// Why a body is missing or cut.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    timing: Map<String, Value>,
    size: Size,
    #[serde(skip_serializing_if = "Option::is_none")]
    initiator: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    redirected_from: Option<u64>,
}

#[derive(Serialize)]
struct Size {
    transferred: u64,
    body: usize,
}

impl Driver<'_> {
    pub async fn open_request(&self, id: u64, body_length: Option<usize>) -> Result<RequestDetail> {
        self.tab.state.lock().sources.are_in_use = true;
        self.if_page_answers(self.tab.complete_post_data(id)).await;
        let exchange = self.exchange_now(id)?;
        let (length, mut notes) = (body_length.unwrap_or(DEFAULT_BODY_LENGTH), Vec::new());
        let posted: Option<String> = exchange.post_data.iter().map(as_text).collect();
        let posted = match posted {
            _ if exchange.has_body && exchange.post_data.iter().all(|it| it.base64.is_empty()) => {
                Err("is no longer kept".to_owned())
            }
            posted => Ok(posted),
        };
        let answer = match exchange.response {
            Some(_) => Some(self.answer_of(id).await),
            None => None,
        };
        let mut shown = |whose: &str, body: Result<Option<String>, String>| match body {
            Ok(Some(text)) => {
                notes.extend(
                    (text.len() > length)
                        .then(|| format!("The {whose} body is cut from {} bytes: raise maxLength.", text.len())),
                );
                Some(self.masked(&text, length))
            }
            other => {
                notes.push(format!("The {whose} body {}.", other.err().as_deref().unwrap_or("is not text")));
                None
            }
        };
        let request_body = exchange.has_body.then(|| shown("request's", posted)).flatten();
        let response_body = answer.and_then(|answer| shown("response's", answer));
        let mut initiator = String::new();
        write_stack(
            &mut initiator,
            &self.places(exchange.initiator.to_vec()).await.of_stack(&exchange.initiator),
            "",
            Detail::FULL,
        );
        let exchange = self.exchange_now(id)?;
        let network = &self.tab.state.lock().network;
        let seen = || (exchange.headers.clone(), exchange.response.clone().unwrap_or_default().headers);
        let (sent, received) = network.whole_headers(&exchange).unwrap_or_else(seen);
        Ok(RequestDetail {
            entry: network.entry(&exchange),
            request_headers: self.masked_headers(sent),
            request_body,
            response_headers: exchange.response.is_some().then(|| self.masked_headers(received)),
            response_body,
            notes,
            timing: timing_of(&exchange),
            size: Size {
                transferred: exchange.end.as_ref().map_or(0, |end| end.bytes as u64),
                body: exchange.received,
            },
            initiator: initiator.strip_prefix('\n').map(str::to_owned),
            redirected_from: exchange.redirected_from,
        })
    }

    /// The start of a server's answer, on one line and without any markup.
    pub(super) async fn start_of_answer(&self, id: u64) -> Option<String> {
        static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"(?s-u)(?i:<(?:head|style|script)\b)(?u:.*?)(?i:</(?:head|style|script)>)|<(?u:[^>]*)>")
        });
        self.tab.check_exchange(id, Permission::Evaluate).ok()?;
        let text = self.answer_of(id).await.ok()??;
        let text = &text[..text.floor_char_boundary(8 * MASKING_MARGIN)];
        let text = if text.trim_start().starts_with('<') { MARKUP.replace_all(text, " ") } else { text.into() };
        Some(one_line(&self.masked(text.trim_start(), MASKING_MARGIN), QUOTED_LENGTH)).filter(|line| !line.is_empty())
    }

    /// The type and the start of what a request has sent.
    pub(super) fn start_of_body(&self, exchange: &Exchange) -> Option<String> {
        self.tab.check_exchange(exchange.id, Permission::Evaluate).ok()?;
        let text: String = exchange.post_data.iter().map(as_text).collect::<Option<_>>()?;
        let kind = header(&exchange.headers, "content-type");
        let kind = kind.and_then(|value| value.split(';').next()).unwrap_or("no content-type");
        (!text.is_empty()).then(|| one_line(&format!("{kind} {}", self.masked(&text, MASKING_MARGIN)), QUOTED_LENGTH))
    }

    fn exchange_now(&self, id: u64) -> Result<Exchange> {
        let exchange = self.tab.state.lock().network.get(id).cloned();
        exchange.ok_or_else(|| codes::NOT_KEPT.error("the request is too old to be remembered"))
    }

    /// An error completes the sentence "The body …".
    async fn answer_of(&self, id: u64) -> Result<Option<String>, String> {
        let has_begun =
            |state: &crate::tab::State| state.network.get(id).is_none_or(|it| it.end.is_some() || it.received > 0);
        let _ = tokio::time::timeout(BODY_TIMEOUT, self.tab.state.wait_until(has_begun)).await;
        let exchange = self.exchange_now(id).map_err(|_| "is no longer kept")?;
        let is_earlier = exchange.page != self.tab.state.lock().network.page;
        match self.if_page_answers(self.tab.answer_so_far(&exchange)).await {
            Some(Ok(text)) => Ok(text),
            Some(Err(_)) if exchange.received == 0 && exchange.end.is_some() => Ok(Some(String::new())),
            Some(Err(_)) if is_earlier => Err("went with its page".to_owned()),
            Some(Err(_)) => Err("has not been kept by the browser".to_owned()),
            None => Err("cannot be read while the page is blocked".to_owned()),
        }
    }

    fn masked(&self, text: &str, length: usize) -> String {
        let fields = super::masking::in_json(text);
        let text = fields.as_deref().unwrap_or(text);
        let text = &text[..text.floor_char_boundary(length.saturating_add(MASKING_MARGIN))];
        // A form's fields are masked as an address's are.
        let text = self.browser.services.secrets.redact_text(&format!("&{text}")).split_off(1);
        shortened(&redact_by_form(&redact_by_name(&super::masking::in_markup(&text))), length)
    }

    fn masked_headers(&self, headers: Headers) -> Headers {
        let mask = |(name, value): (String, String)| match is_secret_header(&name) || self.is_refused_address(&value) {
            true => (name.to_lowercase(), MASK.to_owned()),
            false => (name.to_lowercase(), redact_by_form(&without_tokens(&value))),
        };
        headers.into_iter().map(mask).collect()
    }
}

/// The milliseconds of each phase that it has had.
fn timing_of(exchange: &Exchange) -> Map<String, Value> {
    let marks = exchange
        .response
        .as_ref()
        .and_then(|it| json::parse::<Value>(it.timing.as_ref()?.get()).ok())
        .unwrap_or_default();
    let mark = |name: &str| marks[name].as_f64().filter(|time| *time >= 0.0);
    let span = |from, to| Some(mark(to)? - mark(from)?);
    let total = exchange.end.as_ref().map(|end| end.milliseconds);
    let head = mark("requestTime")
        .zip(mark("receiveHeadersEnd"))
        .map(|(base, head)| exchange.seconds_until(base) * 1000.0 + head);
    let phases = [
        ("queued", exchange.milliseconds_queued()),
        ("dns", span("dnsStart", "dnsEnd")),
        ("connect", span("connectStart", "connectEnd")),
        ("tls", span("sslStart", "sslEnd")),
        ("wait", span("sendStart", "receiveHeadersEnd")),
        ("receive", total.zip(head).map(|(total, head)| total - head)),
        ("total", total),
    ];
    let start = std::time::UNIX_EPOCH + Duration::try_from_secs_f64(exchange.start_time / 1000.0).unwrap_or_default();
    let phases =
        phases.into_iter().filter_map(|(name, time)| Some((name.to_owned(), (time?.max(0.0).round() as u64).into())));
    [("start".to_owned(), humantime::format_rfc3339_millis(start).to_string().into())]
        .into_iter()
        .chain(phases)
        .collect()
}
