//! Elements by backend node id, which is valid in every script world.

use serde::Deserialize;

use super::remote::Remote;
use super::{CdpSession, dom, runtime};
use crate::error::Result;

impl CdpSession {
    /// The element that holds a frame.
    pub async fn frame_owner(&self, frame: &str) -> Result<i64> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Owner {
            backend_node_id: i64,
        }
        Ok(self.send(dom::GetFrameOwnerParams::new(frame.to_owned())).read::<Owner>().await?.backend_node_id)
    }

    /// The element as an object of one script world.
    pub async fn resolve_node(&self, backend_node: i64, context: i64) -> Result<Remote> {
        #[derive(Deserialize)]
        struct Resolved {
            object: Remote,
        }
        let resolve = dom::ResolveNodeParams {
            backend_node_id: Some(dom::BackendNodeId::new(backend_node)),
            execution_context_id: Some(runtime::ExecutionContextId::new(context)),
            ..Default::default()
        };
        Ok(self.send(resolve).read::<Resolved>().await?.object)
    }
}
