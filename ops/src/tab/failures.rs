//! Notices of failed requests. Each is given at once, and completed with its cause when the cell ends.

use super::Tab;
use super::load_failure::hint_for_challenge;
use super::network::{Exchange, Exposure};
use crate::cdp::events::CorsFailure;
use crate::notice::NoticeKind;
use crate::policy::{Permission, parse_url};
use crate::source::CallSite;
use crate::text::{quote, quote_url};

/// More than a cell gets notices for.
const UNEXPLAINED_KEPT: usize = 16;
const BY_CSP: &str = "blocked by the page's Content Security Policy (CSP)";

/// A notice that would say more with a source map or a body, which take time to get.
pub struct Unexplained {
    pub kind: NoticeKind,
    pub subject: String,
    /// Without its full stop.
    pub text: String,
    pub stack: Vec<CallSite>,
    /// The request whose answer is to be quoted.
    pub answered: Option<u64>,
}

/// Why the browser itself has stopped a request.
pub(super) fn blocking_reason(reason: Option<&str>, cors: Option<CorsFailure>) -> Option<String> {
    if let Some(CorsFailure { cors_error, failed_parameter }) = cors {
        let (stage, fault) =
            cors_error.strip_prefix("Preflight").map_or(("answer", &*cors_error), |it| ("preflight's answer", it));
        let value = quote(&failed_parameter);
        let words = match fault {
            "MissingAllowOriginHeader" => format!("the {stage} has no Access-Control-Allow-Origin header"),
            "AllowOriginMismatch" => format!("the {stage} allows only the origin {value}"),
            "WildcardOriginNotAllowed" => "a request with credentials needs a named origin, not *".to_owned(),
            "InvalidAllowCredentials" => format!("the {stage} does not allow credentials"),
            "InvalidStatus" => format!("the {stage} has an error status"),
            "MethodDisallowedByPreflightResponse" => {
                format!("the preflight's answer does not allow the method {value}")
            }
            "HeaderDisallowedByPreflightResponse" => {
                format!("the preflight's answer does not allow the header {value}")
            }
            _ => cors_error.clone(),
        };
        return Some(format!("blocked by CORS: {words}"));
    }
    Some(match reason? {
        "csp" => BY_CSP.to_owned(),
        "mixed-content" => "blocked as mixed content: an https page asked for http".to_owned(),
        "integrity" => "blocked since it does not match its integrity attribute".to_owned(),
        reason if reason.starts_with("co") && reason != "content-type" => {
            format!("blocked by a cross-origin policy ({reason})")
        }
        _ => return None,
    })
}

impl Exchange {
    /// Documents, scripts and API calls. A missing image does not matter to a script.
    fn matters(&self) -> bool {
        ["document", "fetch", "xhr", "script"].contains(&self.resource_type.as_str())
    }

    /// What went wrong, if anything has.
    pub fn fault(&self) -> Option<String> {
        let status = self.response.as_ref().map(|response| response.status).filter(|status| *status >= 400);
        let end = self.end.as_ref();
        match (end.and_then(|end| end.failure.as_ref()), end.and_then(|end| end.blocked.as_ref())) {
            (Some(failure), Some(reason)) => Some(format!("{failure}, {reason}")),
            (failure, _) => status.map(|status| format!("status {status}")).or(failure.cloned()),
        }
    }
}

impl Tab {
    pub(super) fn tell_of_failure(&self, exchange: &Exchange) {
        if let Some(fault) = exchange.fault().filter(|_| exchange.matters() && exchange.exposure != Exposure::Nothing) {
            let mut text =
                format!("Tab {}: {} {} failed with {fault}", self.id, exchange.method, quote_url(&exchange.url));
            if let Some(hint) = hint_for_challenge(exchange) {
                text = format!("{text}. {}", hint.trim_end_matches('.'));
            }
            self.tell_and_explain(Unexplained {
                kind: NoticeKind::FailedRequest,
                subject: exchange.url.clone(),
                text,
                stack: exchange.initiator.to_vec(),
                // A document's answer is on the screen.
                answered: (exchange.response.is_some() && !exchange.is_navigation).then_some(exchange.id),
            });
        }
    }

    /// A `fetch` that a Content Security Policy blocks never becomes a request, so only the console tells of it.
    pub(super) fn tell_of_blocked_fetch(&self, message: &str, stack: &[CallSite]) {
        let named = message.strip_prefix("Fetch API cannot load ").and_then(|rest| rest.split_once(". Refused"));
        let may_be_named =
            |url| parse_url(url).and_then(|url| self.policy.check(Permission::Access, Some(&url))).is_ok();
        if let Some((url, _)) = named.filter(|(url, why)| why.contains("Content Security Policy") && may_be_named(url))
        {
            self.tell_and_explain(Unexplained {
                kind: NoticeKind::FailedRequest,
                subject: url.to_owned(),
                text: format!("Tab {}: a fetch of {} was {BY_CSP}", self.id, quote_url(url)),
                stack: stack.to_vec(),
                answered: None,
            });
        }
    }

    /// For an element that has not come: what it may still be waiting for.
    pub fn tell_if_loading(&self) {
        let network = &self.state.lock().network;
        let mut open = network.of_page().filter(|it| it.matters() && network.awaits_answer(it));
        if let Some(first) = open.next() {
            let more = Some(open.count())
                .filter(|count| *count > 0)
                .map(|count| format!(" and {count} more"))
                .unwrap_or_default();
            let text = format!("Tab {} was still loading: {} {}{more}.", self.id, first.method, quote_url(&first.url));
            self.outbox.notify(NoticeKind::Loading, self.id, text);
        }
    }

    pub(super) fn tell_and_explain(&self, notice: Unexplained) {
        self.outbox.notify(notice.kind, &notice.subject, format!("{}.", notice.text));
        let mut waiting = self.unexplained.lock();
        waiting.retain(|other| other.subject != notice.subject && self.outbox.has_notice(other.kind, &other.subject));
        let has_more_to_say = notice.answered.is_some() || !notice.stack.is_empty();
        if has_more_to_say && waiting.len() < UNEXPLAINED_KEPT && self.outbox.has_notice(notice.kind, &notice.subject) {
            waiting.push(notice);
        }
    }
}
