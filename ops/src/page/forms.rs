//! The focus, options and files of form controls.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::MutexGuard;

use super::Driver;
use super::action::Attempt;
use super::engine::{Operation, Stretch};
use super::locate::{Found, Target};
use crate::error::{Outcome, Result};
use crate::json::Raw;
use crate::page::input::KeyboardAction;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FormAction {
    Fill { value: String, force: bool },
    Focus,
    Blur,
    SelectText { force: bool },
    SelectStretch(Stretch),
    SelectOption { choices: Raw, force: bool },
    Keys(KeyboardAction),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Upload {
    Paths(Vec<PathBuf>),
    Payloads(Vec<Raw>),
}

impl Driver<'_> {
    /// Gives the values that are now selected, for `SelectOption`.
    pub async fn use_control(&self, target: &Target, action: &FormAction) -> Result<Option<Raw>> {
        let operation = match action {
            FormAction::Fill { value, force } => {
                return self.perform(target, Operation::Fill { value, force: *force }).await.map(|_| None);
            }
            FormAction::Keys(keys) => return self.send_keys(target, keys).await.map(|_| None),
            FormAction::Focus => Operation::Focus { for_typing: false },
            FormAction::Blur => Operation::Blur,
            FormAction::SelectText { force } => Operation::SelectText { force: *force },
            FormAction::SelectStretch(stretch) => Operation::SelectStretch(stretch),
            FormAction::SelectOption { choices, force } => {
                self.let_typing_settle(None).await;
                return self.perform(target, Operation::SelectOption { choices, force: *force }).await;
            }
        };
        Ok(self.take_turn(target, operation).await?.map(|(found, _)| found.value))
    }

    /// Does an operation that moves the focus, and keeps other actions from moving it until the guard is dropped.
    /// `None` if the page answered it with a dialog.
    pub(super) async fn take_turn<T: DeserializeOwned>(
        &self,
        target: &Target,
        operation: Operation<'_>,
    ) -> Result<Option<(Found<T>, MutexGuard<'_, ()>)>> {
        self.retry(|_| self.try_turn(target, operation)).await
    }

    pub(super) async fn try_turn<T: DeserializeOwned>(
        &self,
        target: &Target,
        operation: Operation<'_>,
    ) -> Attempt<Option<(Found<T>, MutexGuard<'_, ()>)>> {
        let turn = self.tab.input_turn.lock().await;
        match self.unless_interrupted(self.attempt(target, operation)).await.transpose()? {
            None if self.progress.outcome() != Some(Outcome::Unknown) => Err(self.interruption().into()),
            found => Ok(found.map(|found| (found, turn))),
        }
    }
}
