//! A tab's requests as a short list, without headers, bodies or credentials.

use serde::{Deserialize, Serialize};

use super::network::{Exchange, Network};
use crate::text::{shortened, without_tokens};

const DEFAULT_LIMIT: usize = 50;
const URL_LENGTH: usize = 300;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NetworkQuery {
    filter: Option<String>,
    types: Option<Vec<String>>,
    failed: Option<bool>,
    limit: Option<usize>,
    since_navigation: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NetworkEntry {
    id: u64,
    method: String,
    url: String,
    r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocked: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    earlier_page: bool,
    /// Absent while the request is under way.
    #[serde(skip_serializing_if = "Option::is_none")]
    milliseconds: Option<u64>,
}

impl Network {
    /// The newest requests that match, oldest first.
    pub fn log(&self, query: &NetworkQuery) -> Vec<NetworkEntry> {
        // The filter sees the masked address, or guesses would spell a credential out.
        let matches = |entry: &NetworkEntry| {
            let has_failed = entry.failure.is_some() || entry.status.is_some_and(|status| status >= 400);
            query.filter.as_ref().is_none_or(|filter| entry.url.contains(filter))
                && query.types.as_ref().is_none_or(|types| types.contains(&entry.r#type))
                && query.failed.is_none_or(|failed| failed == has_failed)
                && !(entry.earlier_page && query.since_navigation == Some(true))
        };
        let newest = self.all().rev().filter(|exchange| self.is_reported(exchange));
        let newest =
            newest.map(|exchange| self.entry(exchange)).filter(matches).take(query.limit.unwrap_or(DEFAULT_LIMIT));
        let mut found: Vec<_> =
            newest.map(|entry| NetworkEntry { url: shortened(&entry.url, URL_LENGTH), ..entry }).collect();
        found.reverse();
        found
    }

    pub fn entry(&self, exchange: &Exchange) -> NetworkEntry {
        NetworkEntry {
            id: exchange.id,
            blocked: exchange.end.as_ref().and_then(|end| end.blocked.clone()),
            earlier_page: exchange.page != self.page,
            method: exchange.method.clone(),
            url: without_tokens(&exchange.url),
            r#type: exchange.resource_type.clone(),
            status: exchange.response.as_ref().map(|response| response.status),
            failure: exchange.end.as_ref().and_then(|end| end.failure.clone()),
            milliseconds: exchange.end.as_ref().map(|end| end.milliseconds as u64),
        }
    }
}
