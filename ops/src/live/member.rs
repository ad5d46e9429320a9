//! One session of a listing, and what it is doing just now.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::calls::{CallUnderway, Calls};
use super::listing::{Both, GOODBYE_TIMEOUT, Listing};
use super::messages::Message;
use super::viewer::BETWEEN_LOOKS;
use crate::policy::Approver;
use crate::progress::Progress;
use crate::session::Session;
use crate::tab::Tab;
use crate::watched::Watched;

/// In bytes.
const LONGEST_TEXT: usize = 500;
const MOST_FIELDS: usize = 30;

/// A session's place in a listing, until this is dropped.
pub struct Membership {
    listing: Listing,
    member: Arc<Member>,
}

pub struct Member {
    pub id: u32,
    pub session: Arc<Session>,
    pub visits: TaskTracker,
    pub leaving: CancellationToken,
    pub state: Watched<MemberState>,
    calls: Calls,
}

#[derive(Default)]
pub struct MemberState {
    is_running: bool,
    part: Option<Part>,
    /// Those that wait for the next reply.
    pub messages: Vec<Message>,
}

/// The row or the skill that a session runs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Part {
    title: String,
    input: Value,
}

/// What a view is told of at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Status {
    is_running: bool,
    pub messages: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Activity {
    is_running: bool,
    /// Whether anything is under way, in a cell or left by one.
    is_busy: bool,
    calls: Value,
}

impl Membership {
    pub fn new(listing: Listing, session: &Arc<Session>) -> Self {
        let group = listing.group();
        let member = group.state.update(|state| {
            state.last_member += 1;
            let member = Arc::new(Member {
                id: state.last_member,
                session: session.clone(),
                visits: TaskTracker::new(),
                leaving: CancellationToken::new(),
                state: Watched::default(),
                calls: Calls::default(),
            });
            state.members.push(member.clone());
            member
        });
        tokio::spawn(member.leaving.clone().run_until_cancelled_owned(follow_holds(session.clone())));
        Self { listing, member }
    }

    /// Gives the cell's approver: every open view, and `own` too.
    pub fn begin_cell(&self, own: Option<Arc<dyn Approver>>) -> Arc<dyn Approver> {
        self.member.state.update(|state| state.is_running = true);
        Arc::new(Both { group: self.listing.group().clone(), member: Some(self.member.id), own })
    }

    pub fn end_cell(&self) {
        self.member.state.update(|state| state.is_running = false);
    }

    pub fn show_part(&self, title: &str, input: &Value) {
        self.member.state.lock().part = Some(Part { title: title.to_owned(), input: input.clone() });
    }

    pub fn show_call(&self, label: &str, progress: &Arc<Progress>, is_stray: bool) -> CallUnderway {
        self.member.calls.add(label, progress, is_stray)
    }

    pub fn deliver_messages(&self, deliver: impl FnOnce(&[Message]) -> bool) {
        self.member.state.update(|state| {
            if deliver(&state.messages) {
                state.messages.clear();
            }
        });
    }

    /// Gives open views time to receive the last events. Call after the journal has closed.
    pub async fn leave(&self) {
        self.unlist();
        self.member.visits.close();
        let _ = timeout(GOODBYE_TIMEOUT, self.member.visits.wait()).await;
    }

    fn unlist(&self) {
        self.listing.group().state.update(|state| state.members.retain(|other| other.id != self.member.id));
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        self.unlist();
        self.member.leaving.cancel();
    }
}

impl MemberState {
    fn status(&self) -> Status {
        Status { is_running: self.is_running, messages: self.messages.len() }
    }
}

impl Member {
    pub fn status(&self) -> Status {
        self.state.lock().status()
    }

    pub async fn status_other_than(&self, known: Status) {
        self.state.wait_until(|state| state.status() != known).await;
    }

    pub fn is_busy(&self) -> bool {
        self.status().is_running || self.calls.are_going_on()
    }

    pub async fn activity(&self) -> Activity {
        let calls = self.calls.waiting();
        let calls = if calls.is_empty() { None } else { self.shown(calls.into()).await };
        Activity { is_running: self.status().is_running, is_busy: self.is_busy(), calls: calls.unwrap_or(json!([])) }
    }

    pub async fn part(&self) -> Option<Part> {
        let Part { title, input } = self.state.lock().part.clone()?;
        Some(Part { title, input: self.shown(input).await.unwrap_or_default() })
    }

    pub fn tab(&self, id: &str) -> Option<Arc<Tab>> {
        self.session.tabs().into_iter().find(|tab| tab.id.to_string() == id)
    }

    /// Journals what the person did.
    pub fn note(&self, deed: &str) {
        self.session.services().journal.decision("noted", &format!("the user {deed} in the live view"));
    }

    /// Masked as in the journal, and short. `None` if the journal does not answer.
    async fn shown(&self, data: Value) -> Option<Value> {
        timeout(BETWEEN_LOOKS, self.session.services().journal.redact(data)).await.ok()?.ok().map(shortened)
    }
}

/// Cuts a list or an object of texts to what a view has room for.
pub fn shortened(data: Value) -> Value {
    match data {
        Value::String(text) if text.len() > LONGEST_TEXT => {
            format!("{}…", &text[..text.floor_char_boundary(LONGEST_TEXT)]).into()
        }
        Value::Array(items) => items.into_iter().take(MOST_FIELDS).map(shortened).collect(),
        Value::Object(fields) => fields.into_iter().take(MOST_FIELDS).map(|(name, it)| (name, shortened(it))).collect(),
        other => other,
    }
}

/// Stops the session's timeouts while a person holds it.
async fn follow_holds(session: Arc<Session>) {
    let (controls, policy) = (&session.services().controls, session.policy());
    loop {
        controls.held().await;
        let _stopped = policy.clock().stop();
        controls.released_or_abandoned(policy.views()).await;
    }
}
