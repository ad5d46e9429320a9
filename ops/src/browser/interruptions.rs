//! Why a download failed. No event says, but the browser counts each reason for its own statistics.

use serde::Deserialize;

use crate::cdp::{CdpSession, browser};
use crate::json;

#[derive(Deserialize)]
struct Counted {
    histogram: Histogram,
}

#[derive(Deserialize)]
struct Histogram {
    buckets: Vec<Bucket>,
}

#[derive(Deserialize)]
struct Bucket {
    low: u32,
}

/// Gives the reason for the failures since the last call, if they all had the same. Only for a browser of our own.
pub(super) fn ask_reason(root: &CdpSession, then: impl FnOnce(Option<String>) + Send + 'static) {
    let ask = browser::GetHistogramParams { name: "Download.InterruptedReason".to_owned(), delta: Some(true) };
    root.send_then(ask, move |reply| {
        let counted = reply.and_then(|reply| json::read::<Counted>(reply.get()));
        then(match counted.as_ref().map(|it| it.histogram.buckets.as_slice()) {
            Ok([only]) => name_of(only.low).map(str::to_owned),
            _ => None,
        });
    });
}

/// The names are those of the extension API. Chromium never changes the numbers, since profiles store them.
fn name_of(reason: u32) -> Option<&'static str> {
    Some(match reason {
        1 => "FILE_FAILED",
        2 => "FILE_ACCESS_DENIED",
        3 => "FILE_NO_SPACE",
        6 => "FILE_TOO_LARGE",
        11 => "FILE_BLOCKED",
        20 => "NETWORK_FAILED",
        21 => "NETWORK_TIMEOUT",
        22 => "NETWORK_DISCONNECTED",
        23 => "NETWORK_SERVER_DOWN",
        24 => "NETWORK_INVALID_REQUEST",
        30 => "SERVER_FAILED",
        33 => "SERVER_BAD_CONTENT",
        34 => "SERVER_UNAUTHORIZED",
        35 => "SERVER_CERT_PROBLEM",
        36 => "SERVER_FORBIDDEN",
        37 => "SERVER_UNREACHABLE",
        38 => "SERVER_CONTENT_LENGTH_MISMATCH",
        39 => "SERVER_CROSS_ORIGIN_REDIRECT",
        _ => return None,
    })
}
