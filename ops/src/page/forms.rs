//! The focus, options and files of form controls.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::MutexGuard;

use super::engine::{Operation, Stretch};
use super::locate::{Attempt, Found, Target};
use super::{Driver, upload};
use crate::cdp::dom;
use crate::cdp::remote::{CallFunction, Remote};
use crate::codes;
use crate::error::{Outcome, Result};
use crate::input::KeyboardAction;
use crate::json::Raw;
use crate::tab::document::Element;

/// The browser lists a folder in its own time.
const UNTIL_CHOSEN: &str = "function (node) {
    return new Promise((done) => ['change', 'cancel'].forEach((type) => this.element(node).addEventListener(type, () => done(), { once: true })));
}";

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
            FormAction::Fill { value, force } => return self.fill(target, value, *force).await.map(|()| None),
            FormAction::Keys(keys) => return self.send_keys(target, keys).await.map(|_| None),
            FormAction::Focus => Operation::Focus { for_typing: false },
            FormAction::Blur => Operation::Blur,
            FormAction::SelectText { force } => Operation::SelectText { force: *force },
            FormAction::SelectStretch(stretch) => Operation::SelectStretch(stretch),
            FormAction::SelectOption { choices, force } => Operation::SelectOption { choices, force: *force },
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
        loop {
            let turn = self.tab.input_turn.lock().await;
            match self.unless_interrupted(self.attempt(target, operation)).await.transpose()? {
                Some(Attempt::Done(found)) => return Ok(Some((found, turn))),
                Some(Attempt::Blocked(blocked)) => {
                    drop(turn);
                    self.wait_out(blocked).await?;
                }
                None if self.progress.outcome() == Some(Outcome::Unknown) => return Ok(None),
                None => return Err(self.interruption()),
            }
        }
    }

    pub async fn upload(&self, target: &Target, upload: &Upload) -> Result<()> {
        let (paths, payloads) = match upload {
            Upload::Paths(paths) => (paths.as_slice(), &[][..]),
            Upload::Payloads(payloads) => (&[][..], payloads.as_slice()),
        };
        let files = self.shared.policy.files();
        let paths = paths.iter().map(|path| files.readable_throughout(path)).collect::<Result<Vec<_>>>()?;
        let folder = paths.iter().any(|path| path.is_dir());
        if folder && paths.len() > 1 {
            return Err(codes::BAD_ARGUMENT.error("File paths must be all files or a single directory"));
        }
        let found = self.find(target, Operation::FileInput { count: paths.len() + payloads.len(), folder }).await?;
        let input = Element::new(&found.document, found.value);
        if paths.is_empty() || !self.shared.config.browser.is_isolated() {
            self.progress.allow_for_transfer();
            let mut payloads = payloads.to_vec();
            paths
                .iter()
                .try_for_each(|path| upload::read_into(&mut payloads, files, path, path.parent().unwrap_or(path)))?;
            if folder {
                upload::expect_folder(&input).await?;
            }
            let give = Operation::SetFiles { files: &payloads };
            return self.take_turn::<Raw>(&target.pinned_to(&input)?, give).await.map(drop);
        }
        let choose = dom::SetFileInputFilesParams {
            backend_node_id: Some(dom::BackendNodeId::new(input.describe().await?.backend_node_id)),
            ..dom::SetFileInputFilesParams::new(paths.iter().map(|path| path.to_string_lossy().into_owned()).collect())
        };
        let (session, engine) = (&input.document.session, input.document.engine().await?);
        let listed = folder.then(|| {
            let arguments = &[Remote::from_value(&input.node)];
            let call =
                CallFunction { function_declaration: UNTIL_CHOSEN, object_id: engine, arguments, ..Default::default() };
            session.send(CallFunction { await_promise: true, ..call })
        });
        self.deliver(crate::cdp::Reply::all_done(listed.into_iter().chain([session.send(choose)]))).await.map(drop)
    }
}
