//! From MCP 2026-07-28 on, a server sends no requests. It answers a call with a form, and the host calls again.

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitResult, InputRequest, InputRequiredResult, ProtocolVersion,
};
use rmcp::service::RequestContext;
use tabshell::{CellResult, Result};
use tokio::sync::{mpsc, oneshot};

use crate::codes;

const FORM_NAME: &str = "approval";

pub type Asking = (ElicitRequest, oneshot::Sender<ElicitResult>);

/// Dropping it stops the cell.
pub struct RunningCell {
    pub result: BoxFuture<'static, CellResult>,
    pub forms: mpsc::UnboundedReceiver<Asking>,
}

pub enum Round {
    Ended(Box<CellResult>),
    Asks(InputRequiredResult),
}

/// Keeps the cell that waits for an answer. Cells run one at a time, so there is at most one.
#[derive(Default)]
pub struct Rounds(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    forms_shown: u64,
    cell: Option<(RunningCell, oneshot::Sender<ElicitResult>)>,
}

pub fn takes_requests(call: &RequestContext<RoleServer>) -> bool {
    call.protocol_version().is_none_or(|version| version < ProtocolVersion::V_2026_07_28)
}

impl Rounds {
    pub async fn play(&self, mut cell: RunningCell) -> Round {
        let (form, answer) = tokio::select! {
            biased;
            result = &mut cell.result => return Round::Ended(result.into()),
            Some(asking) = cell.forms.recv() => asking,
        };
        let mut waiting = self.0.lock();
        waiting.forms_shown += 1;
        waiting.cell = Some((cell, answer));
        let forms = BTreeMap::from([(FORM_NAME.to_owned(), InputRequest::Elicitation(form))]);
        Round::Asks(InputRequiredResult::new(Some(forms), Some(waiting.forms_shown.to_string())))
    }

    /// The cell that a call goes on with, if any. A host need not come back, so a new call stops one that waits.
    pub fn resume(&self, call: &CallToolRequestParams) -> Result<Option<RunningCell>> {
        let mut waiting = self.0.lock();
        let Some(state) = &call.request_state else {
            waiting.cell = None;
            return Ok(None);
        };
        let is_current = *state == waiting.forms_shown.to_string();
        let Some((cell, answer)) = waiting.cell.take_if(|_| is_current) else {
            let message = "the cell that asked was stopped by a later call, and the answer was not used";
            return Err(codes::WRONG_CALL
                .error(message)
                .with_hint("Look at the page, since the cell ran up to its question."));
        };
        let given = call.input_responses.as_ref().and_then(|responses| responses.get(FORM_NAME));
        if let Some(given) = given.and_then(|given| serde_json::from_value(given.clone()).ok()) {
            // A person may have answered in the live view meanwhile.
            let _ = answer.send(given);
        }
        Ok(Some(cell))
    }
}
