//! While the browser shows a prompt of its own over a tab, it drops the tab's input and reports it as handled.
//!
//! No event tells of such a prompt, and no command closes one.

use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;

use super::input::{KeyboardAction, MouseAction};
use super::{Delivery, Driver};
use crate::cdp::{Reply, input};
use crate::codes;
use crate::error::Result;
use crate::input::keys::keystrokes;
use crate::tab::State;
use crate::tab::document::Document;

const INPUT_COUNT: &str = include_str!(concat!(env!("OUT_DIR"), "/input-count.js"));

impl Driver<'_> {
    /// For mouse input that no element's guard checks, such as input by coordinates.
    pub(super) async fn use_bare_mouse(&self, action: MouseAction) -> Result<Delivery> {
        let types: &[_] = match action {
            MouseAction::Move { .. } => &["pointermove", "dragenter", "dragover"],
            MouseAction::Down(_) | MouseAction::Click { .. } | MouseAction::Tap(_) => &["pointerdown"],
            MouseAction::Up(_) => &["pointerup", "drop", "dragend"],
            MouseAction::Wheel(_) => &["wheel"],
        };
        if types == ["pointerdown"] {
            self.let_typing_settle(None).await;
        }
        self.expect_events(types, 1, self.use_mouse(action)).await
    }

    /// For keys that go to wherever the focus is.
    pub(super) async fn use_bare_keyboard(&self, action: &KeyboardAction) -> Result<Delivery> {
        let (kind, count) = match action {
            KeyboardAction::Down(_) | KeyboardAction::Press { .. } => ("keydown", 1),
            KeyboardAction::Up(_) => ("keyup", 1),
            KeyboardAction::Type { text, .. } => ("keydown", keystrokes(text).filter_map(|it| it.1).count()),
            KeyboardAction::InsertText(_) => ("beforeinput", 1),
        };
        self.expect_events(&[kind], count, self.use_keyboard(action)).await
    }

    /// Sends input, and looks for a prompt if the tab's documents get fewer events of these `types` than `expected`.
    async fn expect_events(
        &self,
        types: &[&str],
        expected: usize,
        send: impl Future<Output = Result<Delivery>>,
    ) -> Result<Delivery> {
        let before = self.progress.checkpoint();
        let documents: Vec<_> = self.tab.state.lock().frames.documents().cloned().collect();
        // A frame in another process may be hung while the page works, so input does not wait for it.
        let (near, far): (Vec<_>, Vec<_>) = documents.iter().partition(|it| it.session == self.tab.session);
        let start = format!("{INPUT_COUNT}.start({types:?})");
        far.iter().for_each(|document| document.post_isolated(&start));
        let started = self.unless_held(join_all(near.iter().map(|it| it.evaluate_isolated::<()>(&start)))).await;
        let delivery = send.await?;
        if started.is_some()
            && delivery == Delivery::Handled
            && let Some(Some(heard)) = self.unless_held(shortfall(&documents, expected)).await
        {
            let checked = self.unless_held(self.check_takes_input()).await.transpose();
            if checked.is_err() && heard == 0 && far.is_empty() {
                before.restore();
            }
            checked?;
        }
        Ok(delivery)
    }

    /// The page answers nothing during a dialog, or while a navigation is pending.
    async fn unless_held<T>(&self, answer: impl Future<Output = T>) -> Option<T> {
        let is_leaving = |state: &State| state.frames.get(&self.tab.main_frame).is_some_and(|it| it.pending.is_some());
        tokio::select! {
            biased;
            () = self.tab.state.wait_until(is_leaving) => None,
            answer = self.unless_interrupted(answer) => answer,
        }
    }

    /// Probes only a tab that may be showing a prompt, so it is free in the rest.
    pub(super) async fn check_not_prompting(&self) -> Result<()> {
        let may_be_prompting = self.tab.state.lock().input.may_be_prompting;
        if may_be_prompting { self.check_takes_input().await } else { Ok(()) }
    }

    /// Probes for a browser prompt, after input that the page did not receive.
    pub(super) async fn check_takes_input(&self) -> Result<()> {
        // An open list or picker takes the keys for itself, and a plug-in the pointer, but nothing else takes both.
        if !self.misses_keys().await || !self.is_missed(|| self.tab.move_in_place()).await {
            return Ok(());
        }
        self.tab.state.lock().input.may_be_prompting = true;
        let words = "the browser is asking there for a password, a passkey, an application to open or the like";
        Err(codes::BROWSER_PROMPT.error(format!("tab {} takes no input: {words}", self.tab.id)))
    }

    pub(super) async fn misses_keys(&self) -> bool {
        let release_no_key = input::DispatchKeyEventParams::new(input::DispatchKeyEventType::KeyUp);
        self.is_missed(|| self.tab.session.send(release_no_key)).await
    }

    async fn is_missed(&self, send_probe: impl FnOnce() -> Reply) -> bool {
        let documents: Vec<_> = self.tab.state.lock().frames.documents().cloned().collect();
        let (listen, has_missed) = (format!("{INPUT_COUNT}.expectProbe()"), format!("{INPUT_COUNT}.hasMissedProbe()"));
        let in_each = |script| join_all(documents.iter().map(move |it| it.evaluate_isolated::<Option<bool>>(script)));
        in_each(&listen).await;
        let was_sent = send_probe().await.is_ok();
        let answers = in_each(&has_missed).await;
        was_sent && !answers.is_empty() && answers.iter().all(|has_missed| matches!(has_missed, Ok(Some(true))))
    }
}

/// How many events the documents have counted, if that is fewer than `expected`.
async fn shortfall(documents: &[Arc<Document>], expected: usize) -> Option<usize> {
    let finish = format!("{INPUT_COUNT}.finish()");
    let mut counts: FuturesUnordered<_> = documents.iter().map(|it| it.evaluate_isolated::<usize>(&finish)).collect();
    let mut heard = 0;
    while let Some(count) = counts.next().await {
        // A document that the input made go away was evidently reached.
        heard += count.ok()?;
        if heard >= expected {
            return None;
        }
    }
    Some(heard)
}
