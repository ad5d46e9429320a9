//! Input is addressed to a tab, not to a document, so a page that commits while input is in flight would receive it.
//!
//! Where the policy could refuse that page, each new document starts with a shield: a script that swallows input. The
//! shield is lowered once no input is in flight, since later input is checked against the new document.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::Tab;
use super::settings::Setting;
use crate::cdp::events::ContextInfo;
use crate::cdp::remote::Evaluation;
use crate::cdp::{CdpSession, Reply, page, runtime};
use crate::codes;
use crate::error::Result;
use crate::json;
use crate::notice::NoticeKind;

const WORLD_NAME: &str = "tabshell-shield";
const RAISE: &str = concat!(include_str!(concat!(env!("OUT_DIR"), "/shield.js")), ".raise()");

#[derive(Default)]
pub struct Shields {
    inputs_under_way: usize,
    /// Each by its session and its context's unique id.
    raised: Vec<(CdpSession, String)>,
    lowering: Vec<Lowering>,
}

struct Lowering {
    session: CdpSession,
    context: String,
    is_answered: Arc<AtomicBool>,
}

/// While this lives, new documents keep their shields raised.
pub struct InputUnderWay<'a>(&'a Tab);

pub(super) fn install(session: &CdpSession) -> Reply {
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

    pub(super) fn note_shield(&self, shields: &mut Shields, session: &CdpSession, context: &ContextInfo) {
        if context.name == WORLD_NAME {
            shields.raised.push((session.clone(), context.unique_id.clone()));
            self.lower_if_quiet(shields);
        }
    }

    fn lower_if_quiet(&self, shields: &mut Shields) {
        if shields.inputs_under_way > 0 {
            return;
        }
        for (session, context) in std::mem::take(&mut shields.raised) {
            let lowering = Lowering { session, context, is_answered: Arc::default() };
            self.lower(&lowering);
            shields.lowering.retain(Lowering::is_unanswered);
            shields.lowering.push(lowering);
        }
    }

    /// If the command were lost, the shield would stay up and swallow every click without an error.
    pub fn repeat_unanswered_lowering(&self) {
        let lowering = &mut self.state.lock().shields.lowering;
        lowering.retain(Lowering::is_unanswered);
        lowering.iter().for_each(|lowering| self.lower(lowering));
    }

    fn lower(&self, Lowering { session, context, is_answered }: &Lowering) {
        let lower = runtime::EvaluateParams::new("globalThis.lower?.()");
        let (outbox, tab, is_answered) = (self.outbox.clone(), self.id, is_answered.clone());
        session.send_then(
            runtime::EvaluateParams { unique_context_id: Some(context.clone()), ..lower },
            move |reply| {
                let is_first =
                    !reply.as_ref().is_err_and(|it| it.is(codes::GARBLED)) && !is_answered.swap(true, Relaxed);
                let caught = reply.and_then(|reply| json::read::<Evaluation>(reply.get())?.value());
                if is_first && caught.is_ok_and(|it| it.is_truthy()) {
                    let text = format!("Tab {tab} navigated just as input was sent. No page received that input.");
                    outbox.notify(NoticeKind::Policy, tab, text);
                }
            },
        );
    }
}

impl Lowering {
    fn is_unanswered(&self) -> bool {
        !self.is_answered.load(Relaxed)
    }
}

impl Drop for InputUnderWay<'_> {
    fn drop(&mut self) {
        let shields = &mut self.0.state.lock().shields;
        shields.inputs_under_way -= 1;
        self.0.lower_if_quiet(shields);
    }
}
