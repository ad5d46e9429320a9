//! Decides which modules get the bridge: those whose origin is trusted and whose every file is pinned.

mod client;
mod digest;
mod embedded;
mod store;

use std::fmt::Display;
use std::path::{Component, Path, PathBuf};

pub use client::{Origin, TrustedClient};
pub use digest::sha256;
pub(crate) use embedded::is_embedded;
pub use embedded::{export_plugin, mcp_servers};
pub use store::TrustStore;
use tabshell_ops::{Code, Error, Result};

use crate::codes;

pub(crate) const BRIDGE: &str = "tabshell:bridge";
pub(crate) const EMBEDDED_CLIENT: &str = "tabshell:browser-client";
/// A file of this name is either verified or refused, never loaded as an ordinary module.
const ENTRY_NAME: &str = "browser-client.mjs";

/// The file that an import inside a client means, below the client's root. `None` is the bridge.
pub(crate) fn client_import(importer: &Path, specifier: &str) -> Result<Option<PathBuf>> {
    if specifier == BRIDGE {
        return Ok(None);
    }
    if !specifier.starts_with("./") && !specifier.starts_with("../") {
        return Err(unpinned(specifier));
    }
    let mut path = PathBuf::new();
    for part in importer.with_file_name(specifier).components() {
        match part {
            Component::Normal(name) => path.push(name),
            Component::ParentDir if !path.pop() => return Err(unpinned(specifier)),
            _ => {}
        }
    }
    Ok(Some(path))
}

pub(crate) fn unpinned(import: impl Display) -> Error {
    refusal(codes::UNPINNED_IMPORT, "graph", "an import of one of the client's pinned files", import)
}

/// For code that asks for the bridge without having been verified.
pub(crate) fn no_bridge(importer: impl Display) -> Error {
    refusal(codes::NO_BRIDGE, "importer", "a static import by a verified client", format_args!("one by {importer}"))
}

/// Scripts written for Codex match on the opening.
fn refusal(code: Code, check: &str, expected: impl Display, found: impl Display) -> Error {
    code.error(format!(
        "privileged native pipe bridge is not available; browser-client is not trusted: the {check} check failed\n\
         expected {expected}\nfound {found}"
    ))
}
