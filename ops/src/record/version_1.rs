//! Reads the actions of a journal of version 1, which holds the requests of tabshell 0.1.0 as they were sent.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::journal::operation::Operation;

/// Only as far as a recording needs it.
pub fn operation(request: &Value) -> Option<Operation> {
    let (kind, it) = variant(request)?;
    read(&match kind {
        "newTab" => json!({ "kind": "openTab" }),
        "claimTab" | "close" | "finalize" => json!({ "kind": "manageTabs" }),
        "navigate" => return operation(&it["to"]),
        "point" if it["options"]["trial"] == true => return Some(Operation::Other),
        "point" if it["action"]["click"].is_object() => json!({
            "kind": "click",
            "button": it["action"]["click"]["button"],
            "count": it["action"]["click"]["clickCount"].as_u64().unwrap_or(1),
            "modifiers": it["options"]["modifiers"].as_array().unwrap_or(&Vec::new()),
            "position": it["options"]["position"],
        }),
        "point" | "control" => return operation(&it["action"]),
        "keys" | "keyboard" => return operation(it),
        "url" => json!({ "kind": "goto", "url": it["url"] }),
        "back" => json!({ "kind": "goBack" }),
        "forward" => json!({ "kind": "goForward" }),
        "reload" | "hover" | "tap" | "focus" | "blur" | "selectText" | "check" | "answerDialog" => {
            json!({ "kind": kind, "checked": it["checked"], "accept": it["accept"], "text": it["text"] })
        }
        "fill" => json!({ "kind": "fill", "text": it["value"] }),
        "type" | "insertText" => json!({ "kind": "type", "text": it.get("text").unwrap_or(it) }),
        "typeSecret" => {
            json!({ "kind": if it["how"]["fill"].is_null() { "type" } else { "fill" }, "secret": it["name"] })
        }
        "press" => json!({ "kind": "press", "key": it["chord"] }),
        "selectOption" => json!({ "kind": "select", "choices": it["choices"] }),
        "upload" => json!({ "kind": "upload", "paths": it["upload"]["paths"] }),
        "desktop" => json!({ "kind": "desktop", "arguments": it }),
        "drag" | "mouse" | "gesture" | "setContent" | "down" | "up" | "selectStretch" => return None,
        _ => return Some(Operation::Other),
    })
}

/// The name and the content of an enum's variant, as serde writes it.
pub fn variant(value: &Value) -> Option<(&str, &Value)> {
    let with_details = || value.as_object()?.iter().next().map(|(kind, details)| (kind.as_str(), details));
    value.as_str().map(|kind| (kind, &Value::Null)).or_else(with_details)
}

pub fn read<T: DeserializeOwned>(value: &Value) -> Option<T> {
    T::deserialize(value).ok()
}
