//! Input is addressed to a tab, not to a document, so a page that commits while it is on its way would get it.
//!
//! Where that page could be one that scripts must not touch, each new document starts deaf to input. It hears again
//! as soon as none is on its way, and any input sent after that has been checked against it.

use super::Tab;
use super::settings::Setting;
use crate::cdp::events::ContextInfo;
use crate::cdp::remote::Evaluation;
use crate::cdp::{Reply, Session, page, runtime};
use crate::error::Result;
use crate::json;
use crate::notice::NoticeKind;

const WORLD_NAME: &str = "tabshell-shield";
const RAISE: &str = concat!(include_str!(concat!(env!("OUT_DIR"), "/shield.js")), ".raise()");

#[derive(Default)]
pub struct Shields {
    inputs_under_way: usize,
    /// Each by its session and its context's unique id.
    raised: Vec<(Session, String)>,
}

/// While this lives, documents that come stay deaf.
pub struct InputUnderWay<'a>(&'a Tab);

pub(super) fn install(session: &Session) -> Reply {
    let add = page::AddScriptToEvaluateOnNewDocumentParams::new(RAISE);
    session.send(page::AddScriptToEvaluateOnNewDocumentParams { world_name: Some(WORLD_NAME.into()), ..add })
}

impl Tab {
    pub async fn shield_new_documents(&self) -> Result<()> {
        let is_shielded = self.state.lock().settings.iter().any(|setting| matches!(setting, Setting::Shield));
        if is_shielded { Ok(()) } else { self.configure(Setting::Shield).await }
    }

    pub fn begin_input(&self) -> InputUnderWay<'_> {
        self.state.lock().shields.inputs_under_way += 1;
        InputUnderWay(self)
    }

    pub(super) fn note_shield(&self, shields: &mut Shields, session: &Session, context: &ContextInfo) {
        if context.name == WORLD_NAME {
            shields.raised.push((session.clone(), context.unique_id.clone()));
            self.lower_if_quiet(shields);
        }
    }

    fn lower_if_quiet(&self, shields: &mut Shields) {
        if shields.inputs_under_way > 0 {
            return;
        }
        for (session, context) in shields.raised.drain(..) {
            let lower = runtime::EvaluateParams::new("globalThis.lower?.()");
            let (outbox, tab) = (self.outbox.clone(), self.id);
            session.send_then(runtime::EvaluateParams { unique_context_id: Some(context), ..lower }, move |reply| {
                if reply.and_then(|reply| json::read::<Evaluation>(reply.get())?.value()).is_ok_and(|it| it.is_truthy())
                {
                    let text = format!("Tab {tab} navigated just as input was sent. No page received that input.");
                    outbox.notify(NoticeKind::Policy, tab, text);
                }
            });
        }
    }
}

impl Drop for InputUnderWay<'_> {
    fn drop(&mut self) {
        let shields = &mut self.0.state.lock().shields;
        shields.inputs_under_way -= 1;
        self.0.lower_if_quiet(shields);
    }
}
