//! The tools that a page declares through WebMCP.

use serde::Serialize;

use super::Driver;
use crate::codes;
use crate::error::Result;
use crate::json::{self, Raw};
use crate::progress::Receipt;
use crate::tab::document::DocumentRef;
use crate::tab::effects::Cause;
use crate::text::quote;

const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/webmcp.js"));

#[derive(Serialize)]
pub struct PageTools {
    place: DocumentRef,
    tools: Raw,
}

impl Driver<'_> {
    pub async fn list_page_tools(&self) -> Result<PageTools> {
        let document = self.document(self.frame).await?;
        let tools = document.evaluate_isolated(&format!("{SCRIPT}.listTools()")).await?;
        Ok(PageTools { place: document.place(), tools })
    }

    /// Gives the tool's answer, which is text or JSON text.
    pub async fn call_page_tool(&self, place: &DocumentRef, name: &str, input: &Raw) -> Result<Raw> {
        let stale = || codes::NO_SUCH_TOOL.error(format!("the page does not offer a tool {} now", quote(name)));
        let document =
            self.document_at(place).map_err(|error| if error.is(codes::BAD_HANDLE) { stale() } else { error })?;
        let call = format!("{SCRIPT}.callTool({}, {})", json::write(&name)?, json::write(&input.get())?);
        self.progress.set_obstacle(Some(codes::TIMEOUT.error(format!("the tool {} is still running", quote(name)))));
        let receipt =
            |answer: &Result<_>| if matches!(answer, Ok(None)) { Receipt::Nothing } else { Receipt::Possible };
        let answer: Option<[Raw; 1]> =
            self.send(Cause::Input, document.evaluate_isolated(&call), receipt).await.map_err(|error| {
                if error.is(codes::PAGE_THREW) {
                    error.with_hint("tab.dev.logs() may hold the page's reason.")
                } else {
                    error
                }
            })?;
        answer.map(|[answer]| answer).ok_or_else(stale)
    }
}
