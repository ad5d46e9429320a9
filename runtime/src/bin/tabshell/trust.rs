//! The `trust` and `plugin` commands.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;
use tabshell::Folders;
use tabshell::platform::shell_word;
use tabshell::trust::{TrustStore, TrustedClient, export_plugin, mcp_servers};

use crate::print::{self, Format, Status};
use crate::process;

#[derive(Subcommand)]
pub enum TrustCommand {
    /// Show each trusted client's origin and hashes
    List,
    /// Trust a client where it is, with the bytes that it has now
    Add {
        /// A plugin's folder, or a client's entry file
        path: PathBuf,
    },
    /// Stop trusting a client
    Remove {
        /// The folder or file that was added
        path: PathBuf,
    },
}

#[derive(Subcommand)]
pub enum PluginCommand {
    /// Write a Codex plugin: the MCP server, turn hooks, a skill and the real client. This trusts nothing
    Export {
        /// The plugin's folder
        dir: PathBuf,
    },
}

pub fn trust(command: TrustCommand, folders: &Folders, format: Format) -> anyhow::Result<Status> {
    let store = TrustStore::new(folders);
    let (verb, clients) = match command {
        TrustCommand::List => ("", [vec![TrustedClient::embedded()], store.list()?].concat()),
        TrustCommand::Add { path } => ("Trusted ", vec![store.add(&path)?]),
        TrustCommand::Remove { path } => {
            let removed = store.remove(&path)?;
            let lines = removed.iter().map(|client| format!("No longer trusted: {}", client.origin));
            return Ok(print::either(format, json!(removed), lines));
        }
    };
    let lines = clients.iter().flat_map(|client| {
        let state = if client.check().is_ok() { "" } else { "; refused, since its files have changed" };
        let heading = format!("{verb}{} (entry {}{state})", client.origin, client.entry.display());
        let files = client.files.iter().map(|(file, hash)| format!("  {hash}  {}", file.display()));
        std::iter::once(heading).chain(files)
    });
    Ok(print::either(format, json!(clients), lines))
}

pub fn plugin(PluginCommand::Export { dir }: PluginCommand, format: Format) -> anyhow::Result<Status> {
    let executable = process::lasting_executable()?;
    let folder = export_plugin(&dir, &executable)?;
    let named = shell_word(&folder.to_string_lossy());
    let (trust, servers) = (format!("tabshell trust add {named}"), mcp_servers(&executable));
    let lines = [
        format!(
            "Wrote the plugin to {}. To install it in Codex, and trust the copy that Codex runs:",
            folder.display()
        ),
        format!("  codex plugin marketplace add {named}"),
        "  codex plugin add tabshell@tabshell".into(),
        "  tabshell trust add \"${CODEX_HOME:-$HOME/.codex}\"/plugins/cache/tabshell/tabshell/*".into(),
        "For a skill that imports the client from this folder:".into(),
        format!("  {trust}"),
        "To use tabshell from an MCP host without the plugin:".into(),
        format!("  {servers}"),
    ];
    Ok(print::either(format, json!({ "folder": folder.to_string_lossy(), "trust": trust, "hosts": servers }), lines))
}
