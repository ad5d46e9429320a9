//! Pages that have been visited. Only the extension can read a browser's own history, so elsewhere it is that of the
//! session's tabs.

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::future::try_join_all;
use serde::Deserialize;

use super::Browser;
use crate::backend::extension::relay::Relay;
use crate::error::Result;
use crate::tab::visits::Visit;
use crate::text::without_tokens;

/// How many more than were asked for are read, since those of denied sites are then left out.
const SPARE: usize = 200;

/// Times are milliseconds since 1970.
#[derive(Debug, Deserialize)]
pub struct HistoryQuery {
    from: f64,
    to: f64,
    limit: u16,
    /// A visit matches if it contains every word of any one query.
    queries: Vec<String>,
}

impl Browser {
    /// The last visit to each address, newest first.
    pub async fn history(self: &Arc<Self>, query: &HistoryQuery) -> Result<Vec<Visit>> {
        let has_history = self.capabilities().has_native_host;
        let mut visits = if has_history { self.browsers_visits(query).await? } else { self.own_visits(query).await? };
        visits.sort_by(|one, other| other.last_visit_time.total_cmp(&one.last_visit_time));
        let mut seen = HashSet::new();
        visits.retain(|visit| self.policy.denial_of(&visit.url).is_none() && seen.insert(visit.url.clone()));
        let shown =
            |visit: Visit| Visit { url: without_tokens(&visit.url), title: without_tokens(&visit.title), ..visit };
        Ok(visits.into_iter().take(query.limit.into()).map(shown).collect())
    }

    async fn browsers_visits(self: &Arc<Self>, query: &HistoryQuery) -> Result<Vec<Visit>> {
        let connection = self.connect().await?;
        let search = |text: &String| {
            let (text, most) = (text.clone(), usize::from(query.limit) + SPARE);
            connection.session.send(Relay::History { text, from: query.from, to: query.to, most }).read::<Vec<Visit>>()
        };
        Ok(try_join_all(query.queries.iter().map(search)).await?.concat())
    }

    async fn own_visits(&self, query: &HistoryQuery) -> Result<Vec<Visit>> {
        let open = match self.connection() {
            Ok(connection) => connection.pages().await?,
            Err(_) => Vec::new(),
        };
        let fits = |visit: &Visit| {
            let text = format!("{} {}", visit.url, visit.title).to_lowercase();
            let has_words = |words: &String| words.to_lowercase().split_whitespace().all(|word| text.contains(word));
            (query.from..=query.to).contains(&visit.last_visit_time) && query.queries.iter().any(has_words)
        };
        let mut visits = self.visits.0.lock();
        for visit in visits.iter_mut() {
            open.iter().filter(|page| page.url == visit.url).for_each(|page| visit.title.clone_from(&page.title));
        }
        Ok(visits.iter().filter(|visit| fits(visit)).cloned().collect())
    }
}
