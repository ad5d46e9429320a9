//! Gives the journal of a traced session the tab's requests and logs.

use url::Url;

use super::console::LogEntry;
use super::network::Exchange;
use super::{State, Tab};
use crate::journal::{EventKind, Journal, bounded};
use crate::policy::Permission;

impl Tab {
    /// Whether a person has the tab's mouse and keyboard, or has been asked to use them. Nothing is kept of that.
    pub fn is_with_person(&self, state: &State) -> bool {
        state.person.is_handed_off || self.controls.is_taken_over()
    }

    pub(super) fn trace_log(&self, state: &State, entry: &LogEntry) {
        let Some(journal) = self.trace(state) else { return };
        let (tab, level, message) = (self.id.to_string(), entry.r#type.clone(), bounded(&entry.text));
        journal.page_activity(EventKind::Log { tab, level, message });
    }

    /// For the newest request of this id, once it has ended.
    pub(super) fn trace_request(&self, state: &State, request_id: &str) {
        let Some(journal) = self.trace(state) else { return };
        let is_permitted = |exchange: &&Exchange| {
            state.network.is_reported(exchange)
                && Url::parse(&exchange.url).is_ok_and(|url| self.policy.check(Permission::Access, Some(&url)).is_ok())
        };
        let Some(exchange) = state.network.newest(request_id).filter(is_permitted) else { return };
        let Some(end) = &exchange.end else { return };
        journal.page_activity(EventKind::Request {
            tab: self.id.to_string(),
            method: bounded(&exchange.method),
            url: bounded(&exchange.url),
            resource_type: exchange.resource_type.clone(),
            status: exchange.response.as_ref().map(|response| response.status),
            failure: end.failure.clone(),
            ms: end.milliseconds.round(),
        });
    }

    fn trace(&self, state: &State) -> Option<&Journal> {
        Some(&*self.journal).filter(|journal| journal.is_tracing() && !self.is_with_person(state))
    }
}
