//! Completes a cell's notices with the author's line and the server's answer.

use std::time::Duration;

use futures_util::future::{OptionFuture, join, join_all};
use url::Url;

use super::is_under_development;
use crate::page::Driver;
use crate::source::Place;
use crate::tab::Tab;
use crate::text::quote;

/// The cell's result waits for this.
const EXPLAINING_TIMEOUT: Duration = Duration::from_secs(2);

pub fn has_notices_to_explain(tab: &Tab) -> bool {
    if tab.unexplained.lock().is_empty() {
        return false;
    }
    let maps_sources = maps_sources(tab);
    let mut waiting = tab.unexplained.lock();
    waiting.retain(|notice| maps_sources || notice.answered.is_some());
    !waiting.is_empty()
}

/// Most sites throw errors that nobody here will fix. Their maps are large, and asking for one shows in their logs.
fn maps_sources(tab: &Tab) -> bool {
    let is_in_use = tab.state.lock().sources.are_in_use;
    is_in_use || Url::parse(&tab.url()).is_ok_and(|url| is_under_development(&url))
}

impl Driver<'_> {
    pub async fn explain_notices(&self) {
        let waiting = std::mem::take(&mut *self.tab.unexplained.lock());
        let maps_sources = maps_sources(self.tab);
        let sites: Vec<_> = waiting.iter().filter(|_| maps_sources).flat_map(|notice| notice.stack.clone()).collect();
        let answers: Vec<_> = waiting
            .iter()
            .map(|notice| OptionFuture::from(notice.answered.map(|id| self.start_of_answer(id))))
            .collect();
        let in_time = tokio::time::timeout(EXPLAINING_TIMEOUT, self.places(sites));
        let (places, answers) = join(in_time, tokio::time::timeout(EXPLAINING_TIMEOUT, join_all(answers))).await;
        let mut answers = answers.unwrap_or_default().into_iter();
        for notice in waiting {
            let answer = answers.next().flatten().flatten().map(|answer| format!(": {}", quote(&answer)));
            let stack = places.as_ref().map(|places| places.of_stack(&notice.stack)).unwrap_or_default();
            // Without its line of code it has not been looked up, and may be a position in built code.
            let place = Place::blamed(&stack).filter(|place| !place.is_library && place.code.is_some());
            let at = place.map(|place| {
                let caveat = place.caveat.as_ref().map(|caveat| format!(" ({caveat})")).unwrap_or_default();
                format!(
                    " At {}{caveat}: {}.",
                    quote(&place.to_string()),
                    quote(place.code.as_deref().unwrap_or_default())
                )
            });
            let text = format!("{}{}.{}", notice.text, answer.unwrap_or_default(), at.unwrap_or_default());
            self.browser.services.outbox.amend(notice.kind, notice.subject, text);
        }
    }
}
