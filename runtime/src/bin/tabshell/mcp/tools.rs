//! The tools as a model sees them, and their arguments.

use std::num::NonZeroU64;
use std::path::PathBuf;

use rmcp::model::{JsonObject, MetaObject, Tool, ToolAnnotations};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tabshell::Result;

use crate::codes;

pub const JS: &str = "js";
pub const RESET: &str = "js_reset";
pub const ADD_MODULE_FOLDER: &str = "js_add_node_module_dir";
pub const TURN_ENDED: &str = "turn_ended";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JsArguments {
    pub code: String,
    pub timeout_ms: Option<NonZeroU64>,
    /// Hosts show it to people.
    pub title: Option<String>,
    /// Gemini CLI adds it to every tool's schema. Calls run in order anyway.
    #[serde(rename = "wait_for_previous")]
    _wait_for_previous: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct FolderArguments {
    pub path: PathBuf,
}

pub fn arguments<T: DeserializeOwned>(tool: &str, given: Option<JsonObject>) -> Result<T> {
    serde_json::from_value(Value::Object(given.unwrap_or_default())).map_err(|cause| {
        codes::WRONG_CALL.error(format!("wrong arguments for {tool}: {cause}")).with_hint("Follow the tool's schema.")
    })
}

pub fn list() -> Vec<Tool> {
    let text = json!({ "type": "string" });
    let local = || ToolAnnotations::new().read_only(false).idempotent(true).open_world(false);
    vec![
        tool(
            JS,
            include_str!("js.md").trim_end(),
            json!({
                "code": text,
                "timeout_ms": { "type": "integer", "minimum": 1, "description": "Default 30000" },
                "title": { "type": "string", "description": "A few words that tell the user what this does" },
            }),
            &["code"],
        )
        // Claude Code would otherwise hide the tool until the model searches for it.
        .with_meta(MetaObject(JsonObject::from_iter([("anthropic/alwaysLoad".into(), true.into())])))
        .annotate(ToolAnnotations::new().read_only(false).destructive(true).open_world(true)),
        tool(RESET, "Drops all bindings. Tabs stay open. No error or timeout calls for it.", json!({}), &[])
            .annotate(local().destructive(true)),
        tool(
            ADD_MODULE_FOLDER,
            "Lets `import` find packages in a node_modules folder, given by its absolute path.",
            json!({ "path": text }),
            &["path"],
        )
        .annotate(local().destructive(false)),
        tool(
            TURN_ENDED,
            "For the host's hooks, not for the model. Closes the tabs that were not kept.",
            json!({ "hook_event_name": text, "session_id": text, "turn_id": text }),
            &[],
        )
        .annotate(local().destructive(true)),
    ]
}

fn tool(name: &'static str, description: &'static str, properties: Value, required: &[&str]) -> Tool {
    let schema = [("type", "object".into()), ("properties", properties), ("required", required.into())];
    let closed = (name == JS).then(|| ("additionalProperties", false.into()));
    let schema: JsonObject = schema.into_iter().chain(closed).map(|(key, value)| (key.to_owned(), value)).collect();
    Tool::new(name, description, schema)
}
