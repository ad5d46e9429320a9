//! A page reads a large value from a file ten times as fast as the browser passes it on in a message.

use std::io::Write;
use std::ops::Range;

use super::Driver;
use crate::cdp::dom;
use crate::cdp::remote::{CallFunction, Remote};
use crate::json::Raw;
use crate::tab::document::Document;

/// In bytes of JSON. Beyond it, a call meets the limit on messages, as it does in any other browser.
const WORTH_A_FILE: Range<usize> = 256 << 10..90 << 20;

impl Driver<'_> {
    /// The arguments as an object of the page's, which the caller releases. `None` if they must go in the call itself.
    pub(super) async fn pass_by_file(&self, document: &Document, arguments: &Raw) -> Option<Remote> {
        let text = arguments.get();
        if !WORTH_A_FILE.contains(&text.len()) || !self.browser.capabilities().may_read_local_files {
            return None;
        }
        let mut file = tempfile::NamedTempFile::new_in(self.browser.services.scratch.path()).ok()?;
        file.write_all(text.as_bytes()).ok()?;
        let files = vec![file.path().to_str()?.to_owned()];
        let helper = &document.helper().await.ok()?.object;
        let input = document.call_method(helper, "makeFileInput", &[]).await.ok()?;
        let id = input.object_id.clone()?;
        let choose = dom::SetFileInputFilesParams::new(files);
        // If the browser refuses, the input stays empty.
        let _ =
            document.session.send(dom::SetFileInputFilesParams { object_id: Some(id.clone().into()), ..choose }).await;
        let read = CallFunction {
            function_declaration: "function (input) { return this.readTokens(input); }",
            object_id: helper,
            arguments: &[input],
            await_promise: true,
            ..CallFunction::default()
        };
        let tokens = document.call(read).await;
        document.release_object(id);
        tokens.ok().filter(|tokens| tokens.subtype == "array")
    }
}
