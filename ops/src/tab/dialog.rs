//! `alert`, `confirm`, `prompt` and `beforeunload`. A dialog stays open until the script answers it.

use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use serde::Serialize;
use tokio::time::timeout;

use super::document::DOCUMENT_SCRIPT;
use super::person::Incident;
use super::{State, Tab};
use crate::cdp::{CdpSession, page, runtime};
use crate::codes;
use crate::error::{Error, Result};
use crate::notice::NoticeKind;
use crate::outbox::Topic;
use crate::text::quote;

const NEXT_DIALOG_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dialog {
    /// Keeps an answer from landing on a later dialog.
    id: u64,
    r#type: String,
    message: String,
    default_value: String,
    #[serde(skip)]
    pub audience: Audience,
    #[serde(skip)]
    frame: Option<String>,
}

/// Who was subscribed when a dialog opened.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Nobody,
    /// The script, which can answer once the action that it is awaiting returns.
    Script,
    /// A handler, which answers while the action goes on.
    Handler,
}

impl Dialog {
    pub fn reworded(self, change: impl Fn(String) -> String) -> Self {
        Self { message: change(self.message), default_value: change(self.default_value), ..self }
    }

    pub fn as_obstacle(&self) -> Error {
        codes::DIALOG_OPEN.error(format!("the page is blocked by its {} dialog {}", self.r#type, quote(&self.message)))
    }
}

impl State {
    /// Whether the page is blocked by a dialog that no handler is answering.
    pub fn awaits_script(&self) -> bool {
        self.dialogs.open.as_ref().is_some_and(|dialog| dialog.audience != Audience::Handler)
    }

    /// The error for a dialog that nobody is going to answer.
    pub fn unexpected_dialog(&self) -> Option<Error> {
        self.dialogs.open.as_ref().filter(|dialog| dialog.audience == Audience::Nobody).map(Dialog::as_obstacle)
    }
}

impl Tab {
    /// A page may open another dialog as soon as one closes, so this first gives it time to.
    pub async fn open_dialog(&self) -> Option<Dialog> {
        let sessions =
            self.state.update(|state| take(&mut state.dialogs.may_ask_again).then(|| state.sessions.clone()));
        if let Some(sessions) = sessions {
            tokio::select! {
                biased;
                () = self.state.wait_until(|state| state.dialogs.open.is_some()) => {}
                _ = timeout(NEXT_DIALOG_TIMEOUT, join_all(sessions.iter().map(CdpSession::round_trip))) => {}
            }
        }
        self.state.lock().dialogs.open.clone()
    }

    pub(super) fn dialog_opened(
        &self,
        state: &mut State,
        frame: Option<String>,
        r#type: String,
        message: String,
        default_value: String,
    ) {
        self.announce(state);
        let audience = match [Topic::Dialog, Topic::NextDialog].map(|topic| self.outbox.has_subscriber(self.id, topic))
        {
            [true, _] => Audience::Handler,
            [_, true] => Audience::Script,
            _ => Audience::Nobody,
        };
        // The script has itself asked to leave, and in a tab of its own there is no work of anybody else's to lose.
        let is_leaving = r#type == "beforeunload" && state.destination.is_some() && !self.is_users_in(state);
        if !state.person.has_caused_opening() && state.network.effects.is_active() {
            self.tell_browser(Incident::Dialog);
        }
        if is_leaving && audience == Audience::Nobody {
            return self.session.post(page::HandleJavaScriptDialogParams::new(true));
        }
        let text = format!(
            "Tab {} is blocked by its {type} dialog {}. Answer it: await (await tab.getJsDialog()).accept(), or .dismiss()",
            self.id,
            quote(&message),
        );
        self.outbox.notify(NoticeKind::Dialog, self.id, text);
        state.dialogs.opened_so_far += 1;
        let frame = frame.filter(|frame| state.frames.get(frame).is_some());
        let dialog = state.dialogs.open.insert(Dialog {
            id: state.dialogs.opened_so_far,
            r#type,
            message,
            default_value,
            audience,
            frame,
        });
        if audience != Audience::Nobody {
            self.outbox.emit(self.id, Topic::Dialog, dialog);
        }
    }

    pub(super) fn dialog_closed(&self, state: &mut State, was_accepted: bool) {
        self.outbox.withdraw(NoticeKind::Dialog, &self.id.to_string());
        state.person.input_taken();
        let Some(dialog) = state.dialogs.open.take() else { return };
        self.outbox.emit_if_subscribed(self.id, Topic::DialogClosed, || &dialog);
        state.dialogs.may_ask_again = dialog.r#type != "beforeunload";
        if dialog.r#type == "beforeunload" && !was_accepted {
            state.frames.navigation_abandoned(|_| true);
        }
    }

    /// Chromium keeps the dialog of a removed frame open, and crashes if it closes while the `Page` domain is on.
    pub(super) fn close_orphaned_dialog(self: &Arc<Self>) {
        let is_orphaned =
            |state: &State| Some(state.frames.get(state.dialogs.open.as_ref()?.frame.as_ref()?).is_none());
        if is_orphaned(&self.state.lock()) != Some(true) {
            return;
        }
        self.state.update(|state| self.dialog_closed(state, false));
        self.session.post(page::DisableParams::default());
        // Any navigation closes it, and this one changes nothing.
        let navigate = runtime::EvaluateParams::new(format!("{DOCUMENT_SCRIPT}.navigateInPlace()"));
        let tab = self.clone();
        self.session.send_then(navigate, move |_| tab.send_set_up(&tab.session));
    }

    /// Accepting a prompt with no text submits its default, as the OK button would.
    pub async fn answer_dialog(&self, id: Option<u64>, accept: bool, text: Option<String>) -> Result<()> {
        let open = self.state.lock().dialogs.open.clone().filter(|dialog| id.is_none_or(|id| id == dialog.id));
        let dialog = open.ok_or_else(|| codes::NO_DIALOG.error("the dialog has already been answered"))?;
        let prompt_text = text.or(Some(dialog.default_value));
        self.session.send(page::HandleJavaScriptDialogParams { accept, prompt_text }).await?;
        self.state.wait_until(|state| state.dialogs.open.as_ref().is_none_or(|open| open.id != dialog.id)).await;
        Ok(())
    }
}
