//! The session's clipboard, which is never the system's.
//!
//! A headless browser has a clipboard of its own, so that one is used. Any other browser may share the system's, so the
//! content is kept here instead, and `page::clipboard` carries it to and from pages.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::storage::SPARE_PAGE;
use super::{Browser, Connection, own_page};
use crate::cdp::{CdpSession, emulation, input, target};
use crate::codes;
use crate::error::Result;
use crate::json::{self, Raw};

const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/clipboard.js"));
/// The clipboard's API needs a secure context, which this page is and `about:blank` is not.
const CLIPBOARD_PAGE: &str = "chrome://version";
pub(super) const CLIPBOARD_PAGE_IN_SHELL: &str = "chrome://blob-internals";

/// One form of what was copied.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClipboardEntry {
    mime_type: String,
    #[serde(flatten)]
    content: Content,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Content {
    Text(String),
    Base64(String),
}

impl ClipboardEntry {
    pub fn plain_text(&self) -> Option<&str> {
        let Content::Text(text) = &self.content else { return None };
        (self.mime_type == "text/plain").then_some(text.as_str())
    }
}

impl Browser {
    pub async fn read_clipboard(self: &Arc<Self>) -> Result<Vec<ClipboardEntry>> {
        if self.capabilities().shares_system_clipboard() {
            return Ok(self.clipboard.lock().clone());
        }
        let page = self.connect().await?.clipboard_page().await?;
        // A page that has only just opened may not receive the key, and no event says when it will.
        loop {
            run::<Raw>(&page, "expectPaste()").await?;
            let key = input::DispatchKeyEventParams::new(input::DispatchKeyEventType::RawKeyDown);
            page.send(input::DispatchKeyEventParams { commands: Some(vec!["paste".to_owned()]), ..key }).await?;
            if let Some(entries) = run(&page, "pasted()").await? {
                return Ok(entries);
            }
        }
    }

    pub async fn write_clipboard(self: &Arc<Self>, entries: Vec<ClipboardEntry>) -> Result<()> {
        if self.capabilities().shares_system_clipboard() {
            *self.clipboard.lock() = entries;
            return Ok(());
        }
        let page = self.connect().await?.clipboard_page().await?;
        let written = run::<Raw>(&page, &format!("place({})", json::write(&entries)?)).await;
        written.map(drop).map_err(|error| match error.is(codes::PAGE_THREW) {
            true => (codes::BAD_ARGUMENT.error(format!("the clipboard refused the item: {}", error.message)))
                .with_hint("Give text of any type, or a PNG with text/plain and text/html beside it."),
            false => error,
        })
    }
}

impl Connection {
    /// The clipboard is the whole browser's, so the next session to borrow it would read this one's. A page can copy by
    /// itself, so it is emptied whether or not the script used it, once `close_pages` has run.
    pub(super) async fn empty_clipboard_after(
        &self,
        browser: &Browser,
        close_pages: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        if browser.capabilities().shares_system_clipboard() {
            return close_pages.await;
        }
        if !self.clipboard_page.initialized() && browser.tabs.held().is_empty() && !self.is_shell() {
            // Chromium was seen to refuse a hidden page while it has no other.
            let blank = target::CreateTargetParams::new("about:blank");
            self.session.send(target::CreateTargetParams { browser_context_id: self.context.clone(), ..blank }).await?;
        }
        let page = self.clipboard_page().await?;
        close_pages.await?;
        run::<Raw>(&page, "place([])").await.map(drop)
    }

    /// A hidden page, which is no tab, from which the browser's clipboard is reached.
    async fn clipboard_page(&self) -> Result<CdpSession> {
        let open = || async {
            // The shell reports even a hidden page as a tab.
            let (first, address) =
                if self.is_shell() { (SPARE_PAGE, CLIPBOARD_PAGE_IN_SHELL) } else { ("", CLIPBOARD_PAGE) };
            let create = target::CreateTargetParams { hidden: Some(true), ..target::CreateTargetParams::new(first) };
            let page = own_page::open(&self.session, create).await?;
            page.post(emulation::SetFocusEmulationEnabledParams::new(true));
            self.to_id(None).grant_usual_permissions();
            own_page::load(&page, address).await.map(|()| page)
        };
        self.clipboard_page.get_or_try_init(open).await.cloned()
    }
}

async fn run<T: DeserializeOwned>(page: &CdpSession, call: &str) -> Result<T> {
    own_page::evaluate(page, script_call(call)).await
}

/// An expression that calls a function of `js/page/clipboard.js`, which keeps its state from call to call.
pub fn script_call(call: &str) -> String {
    format!("(globalThis[Symbol.for('clipboard')] ??= {SCRIPT}).{call}")
}
