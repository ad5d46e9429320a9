//! What is kept of a request, and the fields of its line.

use std::time::Duration;

use serde_json::{Value, json};

use super::event::{ErrorSummary, milliseconds};
use super::redact::MASK;
use crate::error::{Error, Outcome};
use crate::json;

#[derive(Default)]
pub struct Action {
    pub call: String,
    /// The request's JSON text, unless it is very long.
    pub request: Option<String>,
    /// The JSON text of the id of the tab that it opened or claimed.
    pub reply: Option<String>,
    pub url: Option<String>,
    pub url_after: Option<String>,
    pub frame_url: Option<String>,
    /// For a target that is a ref.
    pub locator: Option<String>,
    pub typed: Option<String>,
    pub field_is_secret: Option<bool>,
    pub outcome: Option<Outcome>,
    pub is_done: bool,
    pub error: Option<Error>,
    pub duration: Duration,
}

impl Action {
    /// Text is secret until the page has shown its field to be an ordinary one.
    pub(super) fn hidden_text(&self) -> Option<&str> {
        self.typed.as_deref().filter(|text| self.field_is_secret != Some(false) && !text.is_empty())
    }

    /// The text, and whether its field is secret if the page said.
    pub(super) fn typing(&self) -> Option<(&str, Option<bool>)> {
        Some((self.typed.as_deref()?, self.field_is_secret))
    }

    pub(super) fn fields(&self) -> Value {
        let read = |text: &Option<String>| text.as_deref().and_then(|text| json::parse::<Value>(text).ok());
        let mut request = read(&self.request).map(|mut envelope| envelope["request"].take()).unwrap_or_default();
        let mut tab = read(&self.reply);
        if let Some(inner) = request.get("page").or(request.get("tab")) {
            (tab, request) = (inner.get("tab").cloned(), inner["request"].clone());
        }
        self.simplify(&mut request);
        let details = request.as_object_mut().and_then(|variant| variant.values_mut().next()?.as_object_mut());
        let target = details.and_then(|details| details.shift_remove("target"));
        let outcome = match (self.is_done, self.outcome, &self.error) {
            (true, ..) => json!("done"),
            (_, Some(outcome), _) => json!(outcome),
            (_, None, Some(_)) => json!("failed"),
            (_, None, None) => json!("cancelled"),
        };
        json!({
            "type": "action",
            "call": self.call,
            "tab": tab,
            "url": self.url,
            "frameUrl": self.frame_url,
            "target": target,
            "locator": self.locator,
            "request": request,
            "masked": self.hidden_text().map(|_| true),
            "outcome": outcome,
            "error": self.error.as_ref().map(ErrorSummary::from),
            "urlAfter": self.url_after.as_ref().filter(|_| self.url_after != self.url),
            "ms": milliseconds(self.duration),
        })
    }

    /// Gives each locator as the script wrote it, and leaves out hidden text and the contents of uploads.
    fn simplify(&self, value: &mut Value) {
        match value {
            Value::String(text) if Some(text.as_str()) == self.hidden_text() => *text = MASK.into(),
            Value::Object(target) if target.get("steps").is_some_and(Value::is_array) => *value = value["text"].take(),
            Value::Object(fields) => {
                fields.shift_remove("base64");
                fields.values_mut().for_each(|field| self.simplify(field));
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.simplify(item)),
            _ => {}
        }
    }
}
