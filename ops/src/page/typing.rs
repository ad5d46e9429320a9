//! Text and keys for a field. Afterwards the page is asked whether they arrived.

use std::time::Duration;

use serde::Deserialize;

use super::action::{Attempt, Setback};
use super::engine::Operation;
use super::locate::{Found, Target};
use super::{Delivery, Driver};
use crate::cdp::remote::Remote;
use crate::codes;
use crate::error::Result;
use crate::input::keys::keystrokes;
use crate::page::input::KeyboardAction;
use crate::tab::document::Document;
use crate::tab::frames::Counts;

const FOCUS_QUERY_TIMEOUT: Duration = Duration::from_secs(1);

/// `ReceivedKeys` in `js/page/protocol.d.ts`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReceivedKeys {
    count: usize,
    taken: usize,
    is_text_field: bool,
    has_lost_field: bool,
}

impl Driver<'_> {
    /// Sends keys to wherever the focus is. The journal hides their text unless the field is known not to be secret.
    pub async fn send_keys_to_focus(&self, keys: &KeyboardAction) -> Result<Delivery> {
        if keys.text().is_some() {
            let ask = async { self.document(self.frame).await?.ask("focusIsSecret", Remote::default()).await };
            self.progress
                .set_field_is_secret(tokio::time::timeout(FOCUS_QUERY_TIMEOUT, ask).await.ok().and_then(Result::ok));
        }
        self.use_bare_keyboard(keys).await
    }

    pub(super) async fn send_keys(&self, target: &Target, keys: &KeyboardAction) -> Result<Delivery> {
        let before = self.navigation_counts();
        self.retry(|_| self.try_keys(target, keys, before)).await
    }

    async fn try_keys(&self, target: &Target, keys: &KeyboardAction, before: Counts) -> Attempt<Delivery> {
        let focused = self.try_turn::<bool>(target, Operation::Focus { for_typing: true }).await?;
        let (Found { value: is_secret, document }, turn) = focused.ok_or_else(|| self.interruption())?;
        self.progress.set_field_is_secret(Some(is_secret));
        let delivery = self.use_keyboard(keys).await?;
        let received = async {
            let _turn = turn;
            self.check_received(&document, target, keys).await
        };
        // When a text is typed, its first keys may have arrived.
        let is_one_press = matches!(keys, KeyboardAction::Press { .. });
        self.catch_up(delivery, before, received).await.map_err(if is_one_press {
            Setback::of_dropped_input
        } else {
            Setback::Failed
        })
    }

    /// Call before input that may submit what was typed. A click's own document sees to this as the click is aimed.
    pub(super) async fn let_typing_settle(&self, aimed_in: Option<&Document>) {
        self.ask_where_typed("typingSettled", aimed_in).await;
    }

    pub(super) async fn let_typing_settle_for_space(&self) {
        self.ask_where_typed("typingSettledForSpace", None).await;
    }

    async fn ask_where_typed(&self, method: &'static str, unless_in: Option<&Document>) {
        let typed_in = self.tab.state.lock().network.effects.just_typed_in();
        if let Some(document) = typed_in.filter(|document| unless_in.is_none_or(|other| other.id != document.id)) {
            // A document that has gone has no timers.
            self.unless_interrupted(document.ask::<()>(method, Remote::default())).await;
        }
    }

    pub(super) fn note_typing(&self) {
        let document = self.trail.lock().document.clone();
        let state = &mut *self.tab.state.lock();
        if let Some(document) = document.or_else(|| state.frames.get(self.frame)?.document.clone()) {
            state.network.effects.note_typing(&document);
        }
    }

    async fn check_received(&self, document: &Document, target: &Target, keys: &KeyboardAction) -> Result<()> {
        let Ok(received) = document.ask::<ReceivedKeys>("receivedKeys", Remote::default()).await else { return Ok(()) };
        match keys {
            KeyboardAction::Press { .. } if received.count == 0 => {
                self.check_keys_arrive(target, received.is_text_field).await
            }
            KeyboardAction::Type { text, .. }
                if received.has_lost_field && keystrokes(text).count() > received.taken =>
            {
                let words = "was removed, hidden or disabled midway, and the rest of the text went nowhere";
                let message = format!("{} {words}", target.text);
                Err(codes::DETACHED.error(message).with_hint("Read the field that is there now, and use fill()."))
            }
            KeyboardAction::Type { text, .. } if keystrokes(text).filter_map(|it| it.1).count() > received.count => {
                self.check_keys_arrive(target, received.is_text_field).await
            }
            _ => Ok(()),
        }
    }

    /// Explains keys that the page did not receive. Outside a text field they may rightly have gone to a picker.
    pub(super) async fn check_keys_arrive(&self, target: &Target, is_text_field: bool) -> Result<()> {
        self.check_takes_input().await?;
        if is_text_field && self.misses_keys().await {
            let message = format!("{} got no keys: the open picker of another field takes them", target.text);
            return Err(codes::MISSED.error(message).with_hint("Click the field first, which closes the picker."));
        }
        Ok(())
    }
}
