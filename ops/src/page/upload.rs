//! Files for a browser that cannot be given their paths: it may be on another machine, or keep extensions from files.

use std::path::Path;
use std::time::UNIX_EPOCH;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::cdp::remote::CallFunction;
use crate::error::Result;
use crate::json::{self, Raw};
use crate::tab::document::Element;
use crate::{Files, codes};

/// No script can make a file that has a path. A form sends one whose name is its path in just the same way, and this
/// gives the page's own scripts the two properties that they expect.
const SPLIT_NAMES: &str = "function () {
    this.addEventListener('input', () => {
        for (const file of this.files) Object.defineProperties(file, {
            webkitRelativePath: { value: file.name },
            name: { value: file.name.slice(file.name.lastIndexOf('/') + 1) },
        });
    }, { capture: true, once: true });
}";

/// Adds a file, or each file below a folder, named by its path from `base`.
pub fn read_into(payloads: &mut Vec<Raw>, files: &Files, path: &Path, base: &Path) -> Result<()> {
    let unreadable = |cause| codes::FILE.error(format!("cannot read {path:?}: {cause}"));
    if path.is_dir() {
        let mut entries = path.read_dir().map_err(unreadable)?;
        return entries.try_for_each(|entry| read_into(payloads, files, &entry.map_err(unreadable)?.path(), base));
    }
    let modified = path.metadata().and_then(|file| file.modified()).map_err(unreadable)?;
    payloads.push(json::read(&json::write(&json!({
        "name": path.strip_prefix(base).unwrap_or(path).to_string_lossy(),
        "mimeType": mime_guess::from_path(path).first_raw().unwrap_or_default(),
        "base64": BASE64_STANDARD.encode(files.read(path)?),
        "lastModified": modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis(),
    }))?)?);
    Ok(())
}

pub async fn expect_folder(input: &Element) -> Result<()> {
    let in_page = input.document.resolve_in_main_world(input.describe().await?.backend_node_id).await?;
    let object = in_page.object_id.unwrap_or_default();
    let call = CallFunction { function_declaration: SPLIT_NAMES, object_id: &object, ..Default::default() };
    let called = input.document.call(call).await;
    input.document.release_object(object);
    called.map(drop)
}
