//! Keeps a session's tabs from denied sites by `declarativeNetRequest`, which also sees sockets and prefetches.
//!
//! A pop-up makes its first request before any event reports it, so the rules cannot name the session's tabs. They
//! apply to every tab but those known to be somebody else's. If they block the first load of a new tab of the user's,
//! it is exempted and reloaded. A pop-up that must wait until it is set up is blocked and reloaded in the same way.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::client::{Client, ClientState};
use super::holding::{Hold, TabFacts};
use super::{Host, State, TabNumber, detour};
use crate::codes;
use crate::error::Result;
use crate::policy::Fence;

const UPDATE_RULES: &str = "declarativeNetRequest.updateSessionRules";
/// Chrome allows 1,000 regex rules, and each pattern needs two: one for tabs and one for workers.
const MOST_EXPRESSIONS: usize = 500;
/// Requests of shared and service workers come from no tab.
const NO_TAB: TabNumber = -1;
/// A rule with no resource types skips `main_frame` requests. Excluding an unused type makes it cover them.
const UNUSED_KIND: &str = "webbundle";
/// How long rules outlast a closed tab, whose page's last requests and their redirects come after it has gone.
const LAST_REQUESTS: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Blocking {
    /// Every tab that has been seen since there have been rules.
    known: BTreeSet<TabNumber>,
    /// New tabs whose first load may have met rules that were not meant for them.
    fresh: HashSet<TabNumber>,
    /// Tabs that have just closed, and whose they were. That session may have ended since.
    closed: Vec<(TabNumber, Arc<Client>)>,
    rules: Vec<Value>,
    most_rules: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Navigation {
    tab_id: TabNumber,
    frame_id: i64,
    url: String,
    error: Option<String>,
}

impl Blocking {
    pub fn reload_if_blocked(&mut self, tab: TabNumber) {
        self.fresh.insert(tab);
    }

    pub fn forget(&mut self, tab: TabNumber) {
        self.known.remove(&tab);
        self.fresh.remove(&tab);
    }
}

impl ClientState {
    /// Whether its rules must cover unknown tabs too. If not, they name its own tabs and never touch the user's.
    fn covers_new_tabs(&self) -> bool {
        self.holds_popups || self.fence.denies_sites()
    }

    pub fn note_host(&mut self, address: &str) {
        let url = Url::parse(address).ok().filter(|url| url.scheme().starts_with("http"));
        self.hosts.extend(url.as_ref().and_then(Url::host_str).map(str::to_owned));
    }
}

impl State {
    /// The sessions that have rules.
    fn fenced_clients(&self) -> Vec<&Arc<Client>> {
        let mut clients: Vec<_> = self.clients.iter().collect();
        for (_, client) in &self.blocking.closed {
            if !clients.contains(&client) {
                clients.push(client);
            }
        }
        clients
    }

    /// Says whether `client` can have so many expressions. Sessions that have ended give way to it.
    fn make_room(&mut self, client: &Client, wanted: usize) -> bool {
        let fits = |state: &Self| {
            let others = state.fenced_clients().into_iter().filter(|other| ***other != *client);
            let sizes = others.map(|other| other.state.lock().fence.as_ranked_expressions().len());
            sizes.sum::<usize>() + wanted <= MOST_EXPRESSIONS
        };
        if !fits(self) {
            self.blocking.closed.retain(|(_, client)| self.clients.contains(client));
        }
        fits(self)
    }
}

impl Host {
    /// Ends the hold on a tab that is closing, and keeps its session's rules on it for a while.
    pub(super) fn drop_closing_hold(self: &Arc<Self>, tab: TabNumber) -> Option<Hold> {
        {
            let mut state = self.state.lock();
            let client = state.holds.get(&tab)?.client.clone();
            state.blocking.closed.push((tab, client));
        }
        let host = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(LAST_REQUESTS).await;
            let mut state = host.state.lock();
            state.blocking.closed.retain(|(other, _)| *other != tab);
            host.follow_holds(&mut state);
        });
        self.drop_hold(tab)
    }

    /// Room is kept for all the rules that a fence may come to need, since a later refusal would leave stale ones.
    pub(super) async fn set_fence(&self, client: &Client, fence: Fence) -> Result<()> {
        if !self.state.lock().make_room(client, fence.as_ranked_expressions().len()) {
            let message = format!(
                "the site rules of this browser's sessions are past the limit of {MOST_EXPRESSIONS} patterns that \
                 Chrome lets an extension enforce"
            );
            return Err(codes::REFUSED
                .error(message)
                .with_hint("Deny by default, and allow the sites that are needed."));
        }
        client.state.lock().fence = fence;
        self.raise_rules().await
    }

    /// Returns once the rules are in force, or says why the browser will not have them.
    pub(super) async fn raise_rules(&self) -> Result<()> {
        let is_needed = self.state.lock().clients.iter().any(|client| client.state.lock().covers_new_tabs());
        let tabs: Vec<TabFacts> =
            if is_needed { self.extension.call("tabs.query", json!([{}])).await? } else { Vec::new() };
        let change = {
            let mut state = self.state.lock();
            state.blocking.known.extend(tabs.iter().map(|tab| tab.id));
            let (change, _) = change_of_rules(&mut state);
            if state.blocking.most_rules == 0 {
                return Ok(());
            }
            change
        };
        self.extension.call(UPDATE_RULES, [change]).await
    }

    /// Updates the rules after a tab has been taken or released.
    pub(super) fn follow_holds(&self, state: &mut State) {
        state.blocking.known.extend(state.holds.keys());
        if let (change, true) = change_of_rules(state) {
            self.extension.post(UPDATE_RULES, [change]);
        }
    }

    pub(super) fn navigation_began(&self, navigation: &Navigation) {
        let mut state = self.state.lock();
        if let Some(hold) = state.holds.get(&navigation.tab_id) {
            hold.client.state.lock().note_host(&navigation.url);
        } else if !state.clients.iter().any(|client| client.state.lock().covers_new_tabs()) {
            return;
        } else if state.blocking.known.insert(navigation.tab_id) {
            state.blocking.fresh.insert(navigation.tab_id);
        }
        self.follow_holds(&mut state);
    }

    pub(super) fn navigation_ended(self: &Arc<Self>, navigation: &Navigation) {
        self.note_application(navigation.tab_id, &navigation.url);
        if navigation.frame_id != 0 {
            return;
        }
        let (host, tab) = (self.clone(), navigation.tab_id);
        let was_blocked = navigation.error.as_deref() == Some("net::ERR_BLOCKED_BY_CLIENT");
        if self.state.lock().blocking.fresh.remove(&tab) && was_blocked {
            tokio::spawn(async move { host.load_again(tab).await });
        }
        self.state.lock().holds.entry(tab).and_modify(|hold| hold.was_blocked = Some(was_blocked));
        self.first_load_ended(tab, was_blocked);
    }

    pub(super) async fn load_again(&self, tab: TabNumber) -> Result<()> {
        self.raise_rules().await?;
        self.extension.call("tabs.reload", [tab]).await
    }
}

/// The `updateSessionRules` argument that replaces the previous rules, and whether they differ.
fn change_of_rules(state: &mut State) -> (Value, bool) {
    let mut rules: Vec<_> = state.fenced_clients().into_iter().flat_map(|client| rules_of(state, client)).collect();
    rules.extend(state.holds.iter().filter_map(|(tab, hold)| Some(detour::rule(*tab, hold.detour.as_ref()?))));
    rules.iter_mut().zip(1..).for_each(|(rule, id)| rule["id"] = id.into());
    let before = std::mem::replace(&mut state.blocking.rules, rules.clone());
    // Should the browser refuse a change, it keeps the rules from before, however many those were.
    state.blocking.most_rules = state.blocking.most_rules.max(rules.len());
    let every_id: Vec<_> = (1..=state.blocking.most_rules).collect();
    (json!({ "removeRuleIds": every_id, "addRules": rules }), before != rules)
}

fn rules_of(state: &State, client: &Client) -> Vec<Value> {
    let held = state.tabs_of(client);
    let closed: Vec<_> = state.blocking.closed.iter().filter(|(_, it)| **it == *client).map(|(tab, _)| *tab).collect();
    let (own, client) = ([held.as_slice(), &closed].concat(), client.state.lock());
    if own.is_empty() {
        return Vec::new();
    }
    let known = || state.blocking.known.iter().copied().chain([NO_TAB]);
    let others: Vec<_> = known().filter(|tab| !own.contains(tab)).collect();
    let covers_new_tabs = client.covers_new_tabs() && !held.is_empty();
    let mut scopes = vec![if covers_new_tabs { json!({ "excludedTabIds": others }) } else { json!({ "tabIds": own }) }];
    scopes.extend((!client.hosts.is_empty()).then(|| json!({ "tabIds": [NO_TAB], "initiatorDomains": client.hosts })));
    let mut rules = Vec::new();
    for (priority, action, expression) in client.fence.as_ranked_expressions() {
        for mut condition in scopes.iter().cloned() {
            condition["regexFilter"] = expression.as_str().into();
            condition["isUrlFilterCaseSensitive"] = true.into();
            condition["excludedResourceTypes"] = json!([UNUSED_KIND]);
            rules.push(json!({ "priority": priority, "action": { "type": action }, "condition": condition }));
        }
    }
    if client.holds_popups && !held.is_empty() && !client.hosts.is_empty() {
        let is_waiting = |tab: &TabNumber| state.holds.get(tab).is_some_and(|hold| hold.is_waiting());
        let condition = json!({
            "excludedTabIds": known().filter(|tab| !is_waiting(tab)).collect::<Vec<_>>(),
            "initiatorDomains": client.hosts,
            "resourceTypes": ["main_frame"],
            // Only a GET can be reloaded without asking the user.
            "requestMethods": ["get"],
        });
        rules.push(json!({ "priority": 6, "action": { "type": "block" }, "condition": condition }));
    }
    rules
}
