//! The scripts that run in each new document, kept to the origins where the policy allows evaluation.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;

use super::Tab;
use crate::cdp::{CdpSession, Reply, page};
use crate::json;

#[derive(Default)]
pub struct Scripts(Arc<Mutex<Added>>);

#[derive(Default)]
struct Added {
    /// `None` while they may run everywhere.
    test: Option<String>,
    revision: Option<u64>,
    ids: Vec<(CdpSession, String)>,
}

impl Scripts {
    pub fn forget(&self, session: &CdpSession) {
        self.0.lock().ids.retain(|(owner, _)| owner != session);
    }
}

impl Tab {
    /// `already_there` is an expression that says when the script need not run again. Such a script also runs in the
    /// documents that are shown now.
    pub(super) fn add_script(&self, session: &CdpSession, source: String, already_there: Option<String>) -> Reply {
        #[derive(Deserialize)]
        struct Script {
            identifier: String,
        }
        let run_immediately = Some(already_there.is_some());
        let added = self.scripts.0.clone();
        let test = {
            let mut added = added.lock();
            if added.revision.is_none() {
                (added.revision, added.test) = (Some(self.policy.revision()), self.policy.evaluation_test());
            }
            added.test.clone()
        };
        // As a string, nothing in the source can close the condition or be hoisted out of it.
        let source = test.as_ref().map_or(source.clone(), |test| {
            format!("if ({test} && !({})) (0, eval)({});", already_there.unwrap_or("false".into()), Value::from(source))
        });
        let add = page::AddScriptToEvaluateOnNewDocumentParams::new(source);
        let owner = session.clone();
        session.send_then(page::AddScriptToEvaluateOnNewDocumentParams { run_immediately, ..add }, move |reply| {
            let Ok(Script { identifier }) = reply.and_then(|reply| json::read(reply.get())) else { return };
            let mut added = added.lock();
            if added.test == test { added.ids.push((owner, identifier)) } else { remove(&owner, identifier) }
        });
        session.round_trip()
    }

    /// Adds the scripts afresh if an approval or a secret has changed where they may run.
    pub fn follow_policy(&self) {
        let mut added = self.scripts.0.lock();
        let revision = self.policy.revision();
        if added.revision.is_none_or(|known| known == revision) {
            return;
        }
        added.revision = Some(revision);
        let test = self.policy.evaluation_test();
        if added.test == test {
            return;
        }
        added.test = test;
        added.ids.drain(..).for_each(|(session, id)| remove(&session, id));
        drop(added);
        self.restore_scripts();
    }
}

fn remove(session: &CdpSession, id: String) {
    session.post(page::RemoveScriptToEvaluateOnNewDocumentParams::new(id));
}
