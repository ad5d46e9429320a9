//! The host's roots, which say where the project is. Some hosts start a server in the home folder, or in `/`.
#![expect(deprecated, reason = "MCP has nothing in their place yet, and hosts still give them")]

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, ErrorCode, InputRequest, InputRequiredResult, ListRootsResult};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServiceError};
use tabshell::{Error, Result};
use tokio::time::timeout;
use url::Url;

use super::rounds::takes_requests;
use crate::codes;

/// Names both the question and the round that asks it.
const ROOTS: &str = "roots";
const ANSWER_LIMIT: Duration = Duration::from_secs(10);

pub enum Roots {
    /// The real paths of those that are folders of this machine.
    Known(Vec<PathBuf>),
    /// The reply after which the host calls again, with its roots.
    Asks(InputRequiredResult),
}

/// Takes the answer to [`Roots::Asks`] out of a call, which is then like any first call.
pub fn take_answer(request: &mut CallToolRequestParams) -> Result<Option<Vec<PathBuf>>> {
    if request.request_state.take_if(|state| state == ROOTS).is_none() {
        return Ok(None);
    }
    let given = request.input_responses.take().and_then(|mut responses| responses.remove(ROOTS));
    Ok(Some(folders_of(given.and_then(|given| serde_json::from_value(given).ok()).ok_or_else(unlisted)?)))
}

pub async fn ask(call: &RequestContext<RoleServer>) -> Result<Roots> {
    if call.client_capabilities().is_none_or(|host| host.roots.is_none()) {
        return Ok(Roots::Known(Vec::new()));
    }
    if !takes_requests(call) {
        let questions = BTreeMap::from([(ROOTS.to_owned(), InputRequest::ListRoots(Default::default()))]);
        return Ok(Roots::Asks(InputRequiredResult::new(Some(questions), Some(ROOTS.to_owned()))));
    }
    match timeout(ANSWER_LIMIT, call.peer.list_roots()).await {
        Ok(Ok(answer)) => Ok(Roots::Known(folders_of(answer))),
        Ok(Err(ServiceError::McpError(error))) if error.code == ErrorCode::METHOD_NOT_FOUND => {
            Ok(Roots::Known(Vec::new()))
        }
        _ => Err(unlisted()),
    }
}

/// To go on without an answer would skip the project's rules.
fn unlisted() -> Error {
    let error = codes::WRONG_CALL.error("the MCP host says that it has roots, but has not listed them");
    error.with_hint("Call again. The user can also name the project's folder: `tabshell mcp --cwd DIR`.")
}

fn folders_of(ListRootsResult { roots, .. }: ListRootsResult) -> Vec<PathBuf> {
    let folder = |uri: &str| Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok();
    roots.iter().filter_map(|root| folder(&root.uri)?.canonicalize().ok()).filter(|real| real.is_dir()).collect()
}
