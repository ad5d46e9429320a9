//! The scripts that run in each new document, kept to the origins where the policy allows evaluation.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Tab;
use super::document::MAIN_WORLD_HELPER;
use super::settings::Setting;
use crate::cdp::{CdpSession, Reply, page, runtime};
use crate::json;

/// The function through which a page's calls to exposed functions reach us.
const BINDING: &str = "__tabshellBinding";
const CLOCK: &str = include_str!(concat!(env!("OUT_DIR"), "/clock.js"));
const SOCKET_ROUTES: &str = include_str!(concat!(env!("OUT_DIR"), "/socket-routes.js"));
const SELECTOR_ENGINE: &str = include_str!(concat!(env!("OUT_DIR"), "/selector-engine.js"));
/// Apart from the page's scripts, and from our own.
const CONTENT_SCRIPT_WORLD: &str = "content scripts";

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Script {
    Init(String),
    ExposedFunction(String),
    Clock(ClockState),
    SocketRoutes,
    SelectorEngine { name: String, source: String, is_content_script: bool },
}

/// `ClockState` in `js/page/protocol.d.ts`. It can hold no code.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ClockState {
    revision: f64,
    since: f64,
    date: f64,
    elapsed: f64,
    origin: f64,
    is_paused: bool,
    is_fixed: bool,
    advance: Option<Advance>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Advance {
    Run,
    Jump,
}

impl Script {
    /// Whether it puts the script's own code into the page, or lets the script speak for a server.
    pub fn is_code(&self) -> bool {
        !matches!(self, Self::ExposedFunction(_) | Self::Clock(_))
    }

    /// Whether it also runs in the documents that are shown now.
    pub fn runs_at_once(&self) -> bool {
        !matches!(self, Self::Init(_))
    }

    /// A tab has one clock, and its sockets are routed once.
    pub fn replaces(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Clock(_), Self::Clock(_)) | (Self::SocketRoutes, Self::SocketRoutes))
    }

    pub fn stands_for(&self, other: &Self) -> bool {
        self == other || self.replaces(other)
    }

    /// Running it again in a document changes nothing, except for an init script.
    fn source(&self) -> String {
        match self {
            Self::Init(source) => source.clone(),
            Self::ExposedFunction(name) => format!("({MAIN_WORLD_HELPER}).expose({BINDING:?}, {})", json!(name)),
            Self::Clock(state) => format!("({CLOCK}).setClock({})", json!(state)),
            Self::SocketRoutes => format!("({SOCKET_ROUTES}).routeSockets({BINDING:?})"),
            Self::SelectorEngine { name, source, .. } => {
                let source = source.trim_end().trim_end_matches(';');
                format!("({SELECTOR_ENGINE}).serveSelectors({}, () => ({source}\n))", json!(name))
            }
        }
    }

    /// Frees a document that would otherwise wait for the script for ever.
    fn undoing(&self) -> Option<String> {
        match self {
            Self::ExposedFunction(name) => {
                Some(format!("globalThis[{0}]?.settle && delete globalThis[{0}]", json!(name)))
            }
            Self::Clock(_) => Some("globalThis[Symbol.for('tabshell.clock')]?.reset()".into()),
            Self::SocketRoutes => Some("globalThis[Symbol.for('tabshell.sockets')]?.reset()".into()),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Scripts(Arc<Mutex<Added>>);

#[derive(Default)]
struct Added {
    /// `None` while they may run everywhere.
    test: Option<String>,
    revision: Option<u64>,
    ids: Vec<(CdpSession, Script, String)>,
}

impl Scripts {
    pub fn forget(&self, session: &CdpSession) {
        self.0.lock().ids.retain(|(owner, ..)| owner != session);
    }

    /// Removes the newest that is chosen.
    fn remove(&self, session: &CdpSession, is_chosen: impl Fn(&Script) -> bool) -> Option<Reply> {
        let ids = &mut self.0.lock().ids;
        let index = ids.iter().rposition(|(owner, added, _)| owner == session && is_chosen(added))?;
        Some(remove(session, ids.remove(index).2))
    }
}

impl Tab {
    pub(super) fn add_script(&self, session: &CdpSession, script: Script) -> Reply {
        #[derive(Deserialize)]
        struct Registered {
            identifier: String,
        }
        if let Script::ExposedFunction(_) | Script::SocketRoutes = script {
            session.post(runtime::AddBindingParams::new(BINDING));
        }
        let (source, run_immediately) = (script.source(), Some(script.runs_at_once()));
        let is_content_script = matches!(script, Script::SelectorEngine { is_content_script: true, .. });
        let world_name = is_content_script.then(|| CONTENT_SCRIPT_WORLD.to_owned());
        let added = self.scripts.0.clone();
        let test = {
            let mut added = added.lock();
            if added.revision.is_none() {
                (added.revision, added.test) = (Some(self.policy.revision()), self.policy.evaluation_test());
            }
            added.test.clone()
        };
        // As a string, nothing in the source can close the condition or be hoisted out of it.
        let source = test.as_ref().map_or(source.clone(), |test| format!("if ({test}) (0, eval)({});", json!(source)));
        let add = page::AddScriptToEvaluateOnNewDocumentParams::new(source);
        let (owner, newer) = (session.clone(), script.clone());
        session.send_then(
            page::AddScriptToEvaluateOnNewDocumentParams { run_immediately, world_name, ..add },
            move |reply| {
                let Ok(Registered { identifier }) = reply.and_then(|reply| json::read(reply.get())) else { return };
                let mut added = added.lock();
                if added.test == test {
                    added.ids.push((owner, script, identifier))
                } else {
                    drop(remove(&owner, identifier))
                }
            },
        );
        drop(self.scripts.remove(session, |older| newer.replaces(older)));
        session.round_trip()
    }

    pub(super) fn remove_script(&self, session: &CdpSession, script: &Script) -> Option<Reply> {
        drop(self.scripts.remove(session, |added| script.stands_for(added))?);
        self.undo_script(script, |owner| owner == session);
        Some(session.round_trip())
    }

    /// For a tab that lives on without us.
    pub(super) fn undo_scripts(&self) {
        let settings = self.state.lock().settings.clone();
        for setting in settings {
            if let Setting::Script(script) = setting {
                self.undo_script(&script, |_| true);
            }
        }
    }

    fn undo_script(&self, script: &Script, is_chosen: impl Fn(&CdpSession) -> bool) {
        let Some(undoing) = script.undoing() else { return };
        for document in self.state.lock().frames.documents().filter(|document| is_chosen(&document.session)) {
            document.post_to_main_world(&undoing);
        }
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
        added.ids.drain(..).for_each(|(session, _, id)| drop(remove(&session, id)));
        drop(added);
        self.restore_scripts();
    }
}

fn remove(session: &CdpSession, id: String) -> Reply {
    session.send(page::RemoveScriptToEvaluateOnNewDocumentParams::new(id))
}
