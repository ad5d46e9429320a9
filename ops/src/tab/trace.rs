//! Gives the journal of a traced session the tab's requests and logs.

use super::console::LogEntry;
use super::network::Exchange;
use super::{State, Tab};
use crate::journal::{EventKind, Journal, Secrecy, bounded};

impl Tab {
    /// Whether a person has the tab's mouse and keyboard, or has been asked to use them. Nothing is kept of that.
    pub fn is_with_person(&self, state: &State) -> bool {
        state.person.is_handed_off || self.controls.is_taken_over()
    }

    pub(super) fn trace_log(&self, state: &State, entry: &LogEntry) {
        let Some(journal) = self.trace(state) else { return };
        let (tab, level, message) =
            (self.id.to_string(), entry.r#type.clone(), bounded(&self.policy.withhold_addresses(&entry.text)));
        journal.page_activity(EventKind::Log { tab, level, message });
    }

    pub(super) fn trace_start(&self, state: &mut State, exchange: u64) {
        if !self.journal.is_tracing() {
            return;
        }
        let secrecy = self.is_with_person(state).then(Secrecy::secret).or_else(|| self.journal.secrecy_of_typing());
        if let Some(exchange) = state.network.get_mut(exchange).filter(|it| it.secrecy.is_none()) {
            exchange.secrecy = secrecy;
        }
    }

    /// For the newest request of this id, once it has ended.
    pub(super) fn trace_request(&self, state: &State, request_id: &str) {
        let Some(journal) = self.trace(state) else { return };
        let is_permitted = |exchange: &&Exchange| {
            state.network.is_reported(exchange)
                && !exchange.secrecy.as_ref().is_some_and(Secrecy::is_secret)
                && !self.policy.refuses_address(&exchange.url)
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
