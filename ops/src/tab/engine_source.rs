//! Gets the page engine's source into documents. Sending it costs as much as loading a small page, so a session sends
//! it once, as a function that each new document has. The renderer then also keeps what it has compiled.

use std::sync::Arc;

use tokio::sync::OnceCell;

use super::document::WORLD_NAME;
use crate::cdp::{CdpSession, Reply, page};
use crate::error::Result;

/// The brackets have V8 compile the function as it first reads it, and not read it twice.
const DEFINITION: &str = concat!(
    "void (globalThis[Symbol.for('installEngine')] = (function () { return (",
    include_str!(concat!(env!("OUT_DIR"), "/engine.js")),
    ", globalThis.engine); }))"
);
/// Gives the engine, or `undefined` in a document that lacks its source.
pub(super) const INSTALL: &str = "globalThis[Symbol.for('installEngine')]?.()";

/// Shared by the documents of one session.
#[derive(Clone, Default)]
pub struct EngineSource(Arc<OnceCell<()>>);

impl EngineSource {
    pub(super) async fn send_once(&self, session: &CdpSession) -> Result<()> {
        self.0.get_or_try_init(|| send(session).done()).await.map(drop)
    }
}

/// For the session's present documents and all its later ones.
pub fn send(session: &CdpSession) -> Reply {
    session.send(page::AddScriptToEvaluateOnNewDocumentParams {
        world_name: Some(WORLD_NAME.into()),
        run_immediately: Some(true),
        ..page::AddScriptToEvaluateOnNewDocumentParams::new(DEFINITION)
    })
}

/// As [`INSTALL`], for a document in which the browser runs no such script.
pub(super) fn whole_installation() -> String {
    format!("{DEFINITION}, {INSTALL}")
}
