//! While the browser shows a prompt of its own over a tab, it drops the tab's input and reports it as handled.
//!
//! No event tells of such a prompt, and no command closes one.

use futures_util::future::join_all;

use super::Driver;
use crate::cdp::{Reply, input};
use crate::codes;
use crate::error::{Outcome, Result};

const LISTEN: &str = "globalThis.awaitsProbe = true;
    globalThis.hearProbe ??= (event) => {
        if (!awaitsProbe || event.code) return;
        awaitsProbe = false;
        event.stopImmediatePropagation();
    };
    ['keyup', 'pointermove'].forEach((type) => addEventListener(type, hearProbe, true))";
const HAS_MISSED: &str = "[awaitsProbe, awaitsProbe = false][0]";

impl Driver<'_> {
    /// Costs nothing in a tab that has given no cause for doubt.
    pub(super) async fn check_not_prompting(&self) -> Result<()> {
        let may_be_prompting = self.tab.state.lock().may_be_prompting;
        if may_be_prompting { self.check_takes_input(self.progress.outcome()).await } else { Ok(()) }
    }

    /// For after input that the page has not heard, which leaves the action as it was `before`.
    pub(super) async fn check_takes_input(&self, before: Option<Outcome>) -> Result<()> {
        // An open list or picker takes the keys for itself, and a plug-in the pointer, but nothing else takes both.
        if !self.misses_keys().await || !self.is_missed(|| self.tab.move_in_place()).await {
            return Ok(());
        }
        self.progress.set_outcome(before);
        self.tab.state.lock().may_be_prompting = true;
        let words = "the browser is asking there for a password, a passkey, an application to open or the like";
        Err(codes::BROWSER_PROMPT.error(format!("tab {} takes no input: {words}", self.tab.id)))
    }

    pub(super) async fn misses_keys(&self) -> bool {
        let release_no_key = input::DispatchKeyEventParams::new(input::DispatchKeyEventType::KeyUp);
        self.is_missed(|| self.tab.session.send(release_no_key)).await
    }

    async fn is_missed(&self, send_probe: impl FnOnce() -> Reply) -> bool {
        let documents: Vec<_> = self.tab.state.lock().frames.documents().cloned().collect();
        let in_each = |script| join_all(documents.iter().map(move |it| it.evaluate_isolated::<Option<bool>>(script)));
        in_each(LISTEN).await;
        let was_sent = send_probe().await.is_ok();
        let answers = in_each(HAS_MISSED).await;
        was_sent && !answers.is_empty() && answers.iter().all(|has_missed| matches!(has_missed, Ok(Some(true))))
    }
}
