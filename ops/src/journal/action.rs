//! What is kept of a request, and the fields of its line.

use std::time::Duration;

use serde_json::{Value, json};

use super::event::{ErrorSummary, milliseconds};
use super::operation::Operation;
use super::{MASK, bounded};
use crate::base::located::Located;
use crate::error::{Error, Outcome};
use crate::steps::Step;

#[derive(Default)]
pub struct Action {
    pub call: String,
    pub operation: Operation,
    pub tab: Option<String>,
    /// Its locator as the script wrote or described it.
    pub target: Option<String>,
    pub steps: Option<Vec<Step>>,
    pub url: Option<String>,
    pub url_after: Option<String>,
    pub frame_url: Option<String>,
    /// For a target that is a ref.
    pub locator: Option<String>,
    /// The elements that it reached.
    pub located: Vec<Located>,
    pub typed: Option<String>,
    pub field_is_secret: Option<bool>,
    pub outcome: Option<Outcome>,
    pub is_done: bool,
    pub error: Option<Error>,
    pub duration: Duration,
}

impl Action {
    /// Text is secret until the page has shown its field to be an ordinary one.
    pub fn hidden_text(&self) -> Option<&str> {
        self.typed.as_deref().filter(|text| self.field_is_secret != Some(false) && !text.is_empty())
    }

    /// The text, and whether its field is secret if the page said.
    pub(super) fn typing(&self) -> Option<(&str, Option<bool>)> {
        Some((self.typed.as_deref()?, self.field_is_secret))
    }

    pub(super) fn fields(&self) -> Value {
        // A path that is not Unicode has no JSON.
        let (mut request, mut steps) = (serde_json::to_value(&self.operation).unwrap_or_default(), json!(self.steps));
        tidy(&mut request, self.hidden_text());
        tidy(&mut steps, None);
        let mut located = json!(Some(&self.located).filter(|all| !all.is_empty()));
        tidy(&mut located, None);
        let outcome = match (self.is_done, self.outcome, &self.error) {
            (true, ..) => json!("done"),
            (_, Some(outcome), _) => json!(outcome),
            (_, None, Some(_)) => json!("failed"),
            (_, None, None) => json!("cancelled"),
        };
        json!({
            "type": "action",
            "call": self.call,
            "tab": self.tab,
            "url": self.url,
            "frameUrl": self.frame_url,
            "target": self.target,
            "steps": steps,
            "locator": self.locator,
            "located": located,
            "request": request,
            "masked": self.hidden_text().map(|_| true),
            "outcome": outcome,
            "error": self.error.as_ref().map(ErrorSummary::from),
            "urlAfter": self.url_after.as_ref().filter(|_| self.url_after != self.url),
            "ms": milliseconds(self.duration),
        })
    }
}

/// Masks the hidden text, and leaves out empty fields.
pub(super) fn tidy(value: &mut Value, hidden: Option<&str>) {
    match value {
        Value::String(text) => *text = if Some(text.as_str()) == hidden { MASK.into() } else { bounded(text) },
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.iter_mut().filter(|(name, _)| *name != "kind").for_each(|(_, field)| tidy(field, hidden));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| tidy(item, hidden)),
        _ => {}
    }
}
