//! Values that live in a page, and calls to functions there.

use chromiumoxide::types::{Method, MethodId};
use serde::{Deserialize, Deserializer, Serialize};

use crate::codes;
use crate::error::Result;
use crate::json::Raw;

/// A value of the page's. It serialises as the argument that stands for it in a call.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Remote {
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "even_null")]
    pub value: Option<Raw>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unserializable_value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object_id: Option<String>,
    #[serde(skip_serializing)]
    pub subtype: String,
    #[serde(skip_serializing)]
    pub class_name: String,
    #[serde(skip_serializing)]
    pub description: Option<String>,
    #[serde(skip_serializing)]
    pub preview: Option<Preview>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Preview {
    pub properties: Vec<PreviewProperty>,
    /// Whether it has more than these.
    #[serde(default)]
    pub overflow: bool,
}

#[derive(Debug, Clone, Deserialize)]
pub struct PreviewProperty {
    pub name: String,
    #[serde(default)]
    pub r#type: String,
    #[serde(default)]
    pub value: String,
}

fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Raw>, D::Error> {
    Raw::deserialize(deserializer).map(Some)
}

impl Remote {
    pub fn from_json(value: Raw) -> Self {
        Self { value: Some(value), ..Self::default() }
    }

    pub fn from_value(value: &impl Serialize) -> Self {
        Self { value: serde_json::value::to_raw_value(value).ok(), ..Self::default() }
    }

    /// The value's JSON, if it was asked for by value.
    pub fn json(&self) -> &str {
        self.value.as_deref().map_or("null", |value| value.get())
    }

    pub fn is_truthy(&self) -> bool {
        match &self.unserializable_value {
            Some(value) => !["NaN", "-0", "0n"].contains(&value.as_str()),
            None => self.object_id.is_some() || !["null", "false", "0", "\"\""].contains(&self.json()),
        }
    }

    /// One of the few properties that its preview has.
    pub fn property(&self, name: &str) -> Option<&str> {
        Some(&self.preview.as_ref()?.properties.iter().find(|property| property.name == name)?.value)
    }

    /// As a console would show it on one line.
    pub fn text(&self) -> String {
        let properties = self.preview.iter().flat_map(|preview| &preview.properties);
        let list = |items: Vec<String>| items.join(", ");
        match (&self.value, self.description.as_deref()) {
            (Some(value), _) => crate::json::parse(value.get()).unwrap_or_else(|_| value.get().to_owned()),
            (_, Some("Object")) if self.preview.is_some() => {
                format!("{{{}}}", list(properties.map(|it| format!("{}: {}", it.name, it.value)).collect()))
            }
            _ if self.subtype == "array" && self.preview.is_some() => {
                format!("[{}]", list(properties.map(|it| it.value.clone()).collect()))
            }
            (_, description) => description.or(self.unserializable_value.as_deref()).unwrap_or("undefined").to_owned(),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Exception {
    pub text: String,
    pub exception: Option<Remote>,
    pub url: Option<String>,
    pub execution_context_id: Option<i64>,
    #[serde(default)]
    pub line_number: i64,
    #[serde(default)]
    pub column_number: i64,
    #[serde(default)]
    pub stack_trace: super::events::StackTrace,
}

impl Exception {
    /// The thrown value as text, with its stack if it is an error.
    pub fn stack(&self) -> String {
        self.exception.as_ref().map_or_else(|| self.text.clone(), Remote::text)
    }

    pub fn summary(&self) -> String {
        let stack = self.stack();
        stack.split("\n    at ").next().unwrap_or_default().to_owned()
    }
}

/// The reply to a command that runs script.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluation {
    result: Remote,
    exception_details: Option<Exception>,
}

impl Evaluation {
    pub fn value(self) -> Result<Remote> {
        self.exception_details.map_or(Ok(self.result), |thrown| Err(codes::PAGE_THREW.error(thrown.summary())))
    }
}

/// `Runtime.callFunctionOn`, with arguments that need not be parsed on their way through.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CallFunction<'a> {
    pub function_declaration: &'a str,
    pub object_id: &'a str,
    pub arguments: &'a [Remote],
    pub return_by_value: bool,
    pub await_promise: bool,
    pub user_gesture: bool,
}

impl Method for CallFunction<'_> {
    fn identifier(&self) -> MethodId {
        super::runtime::CallFunctionOnParams::IDENTIFIER.into()
    }
}
