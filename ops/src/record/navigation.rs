//! Tells the moves that a person made with the browser's own controls from those that a page made.

use std::time::SystemTime;

use super::page::promptly;
use super::step::Action;
use crate::tab::Tab;

/// Of one tab's main frame.
#[derive(Default)]
pub struct Navigation {
    /// What pages have asked for since the last move. That news may come before or after the start.
    requested: Vec<String>,
    is_page_traversing: bool,
    /// The address that it set out for, the browser's word for the kind of move, and when.
    started: Option<(String, String, SystemTime)>,
    address: String,
}

impl Navigation {
    pub fn requested(&mut self, address: String) {
        self.requested.push(address);
    }

    pub fn page_is_traversing(&mut self) {
        self.is_page_traversing = true;
    }

    pub fn started(&mut self, address: String, kind: String, time: SystemTime) {
        self.started = Some((address, kind, time));
    }

    /// What the person did and when, if the move was theirs.
    pub async fn moved(&mut self, tab: &Tab, to: &str, is_new_document: bool) -> Option<(Action, SystemTime)> {
        let from = std::mem::replace(&mut self.address, to.to_owned());
        // A page may change its address while the next page is on its way.
        let (address, kind, time) =
            self.started.take_if(|(_, kind, _)| is_new_document || kind.to_lowercase().ends_with("samedocument"))?;
        let (requested, by_page) = (std::mem::take(&mut self.requested), std::mem::take(&mut self.is_page_traversing));
        let without_fragment = |address: &str| address.split('#').next().map(str::to_owned);
        if by_page || requested.iter().any(|asked| without_fragment(asked) == without_fragment(&address)) {
            return None;
        }
        let method = match &kind {
            kind if kind.starts_with("reload") => Some("reload"),
            kind if kind.starts_with("history") || kind.starts_with("restore") => promptly(direction(tab, &from)).await,
            _ => None,
        };
        Some((method.map_or(Action::Goto(address), Action::Call), time))
    }
}

/// The method that leads from an address to where the tab now is in its history, if they are neighbours.
async fn direction(tab: &Tab, from: &str) -> Option<&'static str> {
    let history = loop {
        // The browser refuses to tell until the new page has taken over, which an answer from that page hints at.
        tab.session.round_trip().await.ok()?;
        if let Ok(history) = tab.history().await {
            break history;
        }
    };
    let is_left = |distance| history.at(distance).is_some_and(|entry| entry.url == from);
    [(1, "goBack"), (-1, "goForward")].into_iter().find(|(distance, _)| is_left(*distance)).map(|(_, method)| method)
}
