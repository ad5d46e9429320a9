//! DevTools' Issues panel as entries of the log. The protocol gives each a code and details, but no sentence.

use serde_json::Value;

use crate::cdp::events::{Issue, Location};
use crate::page::Driver;
use crate::source::CallSite;
use crate::tab::console::LogEntry;
use crate::text::{one_line, without_tokens};

/// The console tells of these already, in the browser's own words.
const IN_CONSOLE: [&str; 3] = ["CorsIssue", "ContentSecurityPolicyIssue", "MixedContentIssue"];
/// With these something has not worked, or will stop working.
const WARNINGS: [&str; 3] = ["BlockedByResponseIssue", "DeprecationIssue", "StylesheetLoadingIssue"];
const MOST_FACTS: usize = 8;

impl Driver<'_> {
    /// Those of the present page. The browser keeps them whether or not anybody listens.
    pub(super) async fn issues(&self) -> Vec<LogEntry> {
        let listing = async {
            let _turn = self.tab.dev_turn.lock().await;
            let (_enabled, listed) = self.tab.enable_for_now(&self.tab.session, "Audits");
            listed.await
        };
        // A busy page must not keep its messages from being read.
        let _ = tokio::time::timeout(super::DETAIL_TIMEOUT / 2, self.if_page_answers(listing)).await;
        let state = self.tab.state.lock();
        let (page, start) = (state.network.page, state.network.of_page().next().map_or(0.0, |it| it.start_time));
        let issues = state.console.issues().iter().filter(|issue| !IN_CONSOLE.contains(&&*issue.code));
        let mut entries: Vec<_> = issues.filter_map(|issue| self.entry_of(issue, start, page)).collect();
        entries.sort_by(|one, other| one.text.cmp(&other.text));
        entries
    }

    fn entry_of(&self, Issue { code, details }: &Issue, timestamp: f64, page: u64) -> Option<LogEntry> {
        let details = details.as_object()?.values().next()?;
        let mut facts = Vec::new();
        collect_facts("", details, &mut facts);
        let is_refused = |(name, value): &(&str, &str)| match *name {
            "domain" => {
                self.is_refused_address(&format!("https://{}", value.trim_start_matches('.')))
                    && details["cookieUrl"].is_null()
            }
            _ => self.is_refused_address(value),
        };
        if facts.iter().any(is_refused) {
            return None;
        }
        let site: Option<CallSite> = serde_json::from_value(details["sourceCodeLocation"].clone()).ok();
        facts.retain(|(name, value)| *name != "siteForCookies" && site.as_ref().is_none_or(|site| site.url != *value));
        let told = facts.iter().take(MOST_FACTS).map(|(name, value)| {
            match value.starts_with(char::is_uppercase) && *name != "name" {
                true => in_words(value),
                false => format!("{} {}", in_words(name), one_line(&without_tokens(value), 200)),
            }
        });
        let text = match &**code {
            "QuirksModeIssue" => "Quirks mode issue: the page does not start with <!doctype html>".to_owned(),
            _ => format!("{}{}: {}", code.get(..1)?, in_words(code).get(1..)?, told.collect::<Vec<_>>().join(", ")),
        };
        let is_warning = WARNINGS.contains(&&**code) || details["cookieExclusionReasons"].get(0).is_some();
        let kind = if is_warning { "warning" } else { "info" };
        Some(LogEntry::new(kind, &text, timestamp, &Location::default(), Vec::from_iter(site), page))
    }
}

/// Each text among the details, with its name. Ids mean nothing to a reader.
fn collect_facts<'a>(name: &'a str, value: &'a Value, facts: &mut Vec<(&'a str, &'a str)>) {
    match value {
        Value::String(text) if !text.is_empty() && !name.ends_with("Id") => facts.push((name, text)),
        Value::Array(items) => items.iter().for_each(|item| collect_facts(name, item, facts)),
        Value::Object(fields) => fields.iter().for_each(|(name, field)| collect_facts(name, field, facts)),
        _ => {}
    }
}

/// `UnloadHandler` as `unload handler`.
fn in_words(name: &str) -> String {
    let mut words = String::new();
    for (before, character) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        words.extend((before.is_lowercase() && character.is_uppercase()).then_some(' '));
        words.extend(character.to_lowercase());
    }
    one_line(&words, 200)
}
