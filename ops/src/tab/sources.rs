//! The scripts that a tab's pages have run. The browser lists them only while its debugger is on, which slows a page,
//! so that is switched on for a moment when a position is asked for.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::json;

use super::{State, Tab};
use crate::cdp::events::ScriptParsed;
use crate::cdp::{CdpSession, Reply, Untyped};
use crate::source::{CallSite, Script};

const LISTED_KEPT: usize = 10_000;
const LONGEST_ADDRESS: usize = 2000;
const LOADED_BYTES_KEPT: usize = 96 << 20;

#[derive(Default)]
pub struct Sources {
    /// Oldest first.
    listed: VecDeque<Listed>,
    /// Each by its text's hash, oldest first.
    loaded: VecDeque<(String, Arc<Script>)>,
    /// Whether the script has asked for a position in this tab.
    pub are_in_use: bool,
}

#[derive(Clone)]
pub struct Listed {
    pub session: CdpSession,
    pub page: u64,
    pub script: ScriptParsed,
}

/// Keeps a domain of the protocol enabled. One that was enabled before is left so.
pub struct EnabledDomain {
    session: CdpSession,
    to_disable: Option<&'static str>,
}

impl Sources {
    pub(super) fn add(&mut self, session: &CdpSession, page: u64, mut script: ScriptParsed) {
        if !(1..=LONGEST_ADDRESS).contains(&script.url.len()) {
            return;
        }
        // An inline map is read from the script's text, if it is ever wanted.
        script
            .source_map_url
            .take_if(|link| link.is_empty() || link.starts_with("data:") || link.len() > LONGEST_ADDRESS);
        if script.has_source_url {
            (script.start_line, script.start_column) = (0, 0);
        }
        if self.listed.len() == LISTED_KEPT {
            self.listed.pop_front();
        }
        self.listed.push_back(Listed { session: session.clone(), page, script });
    }

    /// The debugger is about to list them all again.
    fn forget_listed(&mut self, session: &CdpSession, page: u64) {
        self.listed.retain(|it| it.session != *session || it.page != page);
    }

    /// The script that a position is in. A document may hold several, and an address may have had several versions.
    pub fn find(&self, site: &CallSite) -> Option<&Listed> {
        let is_it = |Listed { page, script, .. }: &&Listed| {
            let at = (site.line_number, site.column_number.max(0));
            let has_begun = site.offset.is_some() || (script.start_line.into(), script.start_column.into()) <= at;
            let is_same = if site.script_id.is_empty() { has_begun } else { script.script_id == site.script_id };
            *page == site.page && script.url == site.url && is_same
        };
        let found = self.listed.iter().filter(is_it);
        found.max_by_key(|it| (it.script.start_line, it.script.start_column, it.script.script_id.parse::<u64>().ok()))
    }

    pub fn of_page(&self, page: u64) -> impl Iterator<Item = &Listed> {
        self.listed.iter().filter(move |it| it.page == page)
    }

    pub fn loaded(&self, url: &str, hash: &str) -> Option<Arc<Script>> {
        self.loaded.iter().rfind(|(other, script)| other == hash && script.url == url).map(|(_, it)| it.clone())
    }

    pub fn keep(&mut self, hash: String, script: Arc<Script>) {
        self.loaded.retain(|(other, old)| *other != hash || old.url != script.url);
        self.loaded.push_back((hash, script));
        let mut size: usize = self.loaded.iter().map(|(_, script)| script.size).sum();
        while size > LOADED_BYTES_KEPT
            && let Some((_, oldest)) = self.loaded.pop_front()
        {
            size -= oldest.size;
        }
    }
}

impl State {
    fn has_enabled(&self, session: &CdpSession, domain: &str) -> bool {
        (domain == "Debugger" && self.awaits_popups() && self.sessions.contains(session))
            || self.raw_domains.contains(&(session.id().to_owned(), domain.to_owned()))
    }
}

impl Tab {
    /// Has the browser tell what a domain knows, which it has done by the reply. Hold `dev_turn` meanwhile.
    pub fn enable_for_now(&self, session: &CdpSession, domain: &'static str) -> (EnabledDomain, Reply) {
        let mut state = self.state.lock();
        let (was_enabled, page) = (state.has_enabled(session, domain), state.network.page);
        if !was_enabled && domain == "Debugger" {
            state.sources.forget_listed(session, page);
        }
        drop(state);
        let enabled = EnabledDomain { session: session.clone(), to_disable: (!was_enabled).then_some(domain) };
        if was_enabled {
            return (enabled, session.round_trip());
        }
        let reply = session.send(Untyped(format!("{domain}.enable"), json!({})));
        if domain == "Debugger" {
            // The page's own `debugger` statements must not stop it. One may run between the two commands.
            session.post(Untyped("Debugger.setSkipAllPauses".into(), json!({ "skip": true })));
            session.post(Untyped("Debugger.resume".into(), json!({})));
        }
        (enabled, reply)
    }
}

impl Drop for EnabledDomain {
    fn drop(&mut self) {
        if let Some(domain) = self.to_disable {
            self.session.post(Untyped(format!("{domain}.disable"), json!({})));
        }
    }
}
