//! Work on a control that takes several inputs, such as choosing from a list that must be opened and searched.
//!
//! The engine looks at the control and names each next input (`js/page/actions/routine.js`), and this sends it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::action::Setback;
use super::engine::{Operation, Problem};
use super::input::{Clicks, KeyboardAction};
use super::locate::{Found, Target};
use super::pointer::{PointerAction, PointerOptions};
use super::{Delivery, Driver, is_navigated_away};
use crate::cdp::remote::Remote;
use crate::codes;
use crate::error::Result;
use crate::json::Raw;
use crate::progress::Receipt;
use crate::tab::document::{Document, Element, NodeId};
use crate::tab::effects::Cause;

/// These three are described in `js/page/protocol.d.ts`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RoutineStart {
    step: RoutineStep,
    is_secret: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum RoutineStep {
    Send { input: RoutineInput, may_be_last: bool },
    Advanced(()),
    Waiting(Problem),
    Done(Raw),
    Failed(Problem),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum RoutineInput {
    Click(NodeId),
    Keys(KeyboardAction),
    InsertValue,
}

impl Driver<'_> {
    /// Gives the routine's result, or `None` if the page answered its last input with a dialog or by leaving.
    pub(super) async fn perform(&self, target: &Target, operation: Operation<'_>) -> Result<Option<Raw>> {
        let before = self.navigation_counts();
        let (Found { value: RoutineStart { mut step, is_secret }, document }, _turn) =
            match self.take_turn(target, operation).await? {
                Some(started) => started,
                // A native list is set by the operation itself, so the dialog answers the choice.
                None if matches!(operation, Operation::SelectOption { .. }) => return Ok(None),
                None => return Err(self.interruption()),
            };
        self.progress.set_field_is_secret(is_secret);
        let (mut may_be_over, mut has_typed) = (false, false);
        let steps = async {
            loop {
                let mut delivery = Some(Delivery::Handled);
                match step {
                    RoutineStep::Done(result) => return Ok(Some(result)),
                    RoutineStep::Failed(problem) => {
                        if has_typed {
                            self.check_keys_arrive(target, true).await?;
                        }
                        return Err(problem.to_error(&target.text));
                    }
                    RoutineStep::Waiting(problem) => self.progress.set_obstacle(Some(problem.to_error(&target.text))),
                    RoutineStep::Advanced(()) => self.progress.restart_default_limit(),
                    RoutineStep::Send { input, may_be_last } => {
                        has_typed = !matches!(input, RoutineInput::Click(_));
                        delivery = self.send_input(input, target, operation, &document).await?;
                        if delivery.is_some() {
                            may_be_over = may_be_last;
                            self.progress.restart_default_limit();
                        }
                    }
                }
                if delivery == Some(Delivery::Interrupted) {
                    return if may_be_over { Ok(None) } else { Err(self.interruption()) };
                }
                let time_left = u32::try_from(self.progress.time_left().as_millis()).unwrap_or(u32::MAX);
                let report = Remote::from_value(&json!({ "wasSent": delivery.is_some(), "timeLeft": time_left }));
                // The engine may paste or scroll as it goes on.
                let next = self.send(Cause::Input, document.ask("nextStep", report), |_| Receipt::Possible);
                step = match self.unless_page_moves_on(before, next).await {
                    Some(Ok(step)) => step,
                    Some(Err(error)) if !is_navigated_away(&error) => return Err(error),
                    _ if may_be_over => return Ok(None),
                    _ => {
                        let words = "was left half done: the page opened a dialog or went elsewhere";
                        return Err(codes::MISSED.error(format!("{} {words}", target.text)));
                    }
                };
            }
        };
        self.with_frames(steps).await
    }

    /// `None` if a click could not be made just now.
    async fn send_input(
        &self,
        input: RoutineInput,
        target: &Target,
        operation: Operation<'_>,
        document: &Arc<Document>,
    ) -> Result<Option<Delivery>> {
        let keys = match (input, operation) {
            (RoutineInput::Click(node), _) => return self.click_part(target, &Element::new(document, node)).await,
            (RoutineInput::Keys(keys), _) => keys,
            (RoutineInput::InsertValue, Operation::Fill { value, .. }) => KeyboardAction::InsertText(value.to_owned()),
            (RoutineInput::InsertValue, _) => return Ok(None),
        };
        self.use_keyboard(&keys).await.map(Some)
    }

    async fn click_part(&self, whole: &Target, part: &Element) -> Result<Option<Delivery>> {
        let target = Target { text: format!("a part of {}", whole.text), ..whole.pinned_to(part)? };
        let click = PointerAction::Click(Clicks::default());
        match self.try_pointing(&target, click, &PointerOptions::default(), &[], 0).await {
            Ok(delivery) => Ok(Some(delivery)),
            Err(Setback::Failed(error) | Setback::Rejected(error)) if !error.is(codes::DETACHED) => Err(error),
            Err(Setback::Blocked(error, _) | Setback::Failed(error) | Setback::Rejected(error)) => {
                self.progress.set_obstacle(Some(error));
                Ok(None)
            }
        }
    }
}
