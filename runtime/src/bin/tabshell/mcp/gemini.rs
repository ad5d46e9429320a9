//! What Gemini CLI needs of a result, and other hosts must not get.

use rmcp::RoleServer;
use rmcp::model::CallToolResult;
use rmcp::service::RequestContext;
use serde_json::json;

pub fn is_host(call: &RequestContext<RoleServer>) -> bool {
    call.client_info().is_some_and(|host| host.name.starts_with("gemini-cli"))
}

pub fn adapt(mut result: CallToolResult) -> CallToolResult {
    // Without this it parses the text as JSON, and fails a call whose output is `42` or a list, after it has run.
    result.structured_content = Some(json!({}));
    // It gives the model an error as text, with each image in base64. The text says that it is an error anyway.
    if result.content.iter().any(|part| part.as_image().is_some()) {
        result.is_error = Some(false);
    }
    result
}
