//! The client inside this binary, and its export as a plugin.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::json;
use tabshell_ops::Result;

use super::{ENTRY_NAME, Origin, TrustedClient};
use crate::codes;

/// Each file's path below `js/`, its text, and the hash that it had at build time.
static FILES: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/client.rs"));

/// The variables that tabshell and its browser read, and that Codex gives a server only when asked.
const PASSED_ON: [&str; 10] = [
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "TABSHELL_HOME",
    "TABSHELL_CHROME",
    "TABSHELL_REQUIREMENTS",
];
/// A cell has a limit of its own, and may also wait for a person.
const LONGEST_CALL_SECONDS: u32 = 3600;

impl TrustedClient {
    /// The client that every kernel starts with.
    pub fn embedded() -> Self {
        Self {
            origin: Origin::Embedded,
            entry: Path::new("client").join(ENTRY_NAME),
            files: FILES.iter().map(|(path, _, hash)| (path.into(), (*hash).to_owned())).collect(),
        }
    }
}

pub(super) fn read(file: &Path) -> io::Result<Vec<u8>> {
    let found = FILES.iter().find(|(path, ..)| file.as_os_str() == *path);
    found.map(|(_, text, _)| text.as_bytes().to_vec()).ok_or_else(|| io::ErrorKind::NotFound.into())
}

/// Whether this is the text of one of our own files, here or in an exported copy.
pub(crate) fn is_embedded(code: &str) -> bool {
    FILES.iter().any(|(_, text, _)| *text == code)
}

/// The configuration that makes an MCP host start `executable`.
pub fn mcp_servers(executable: &Path) -> serde_json::Value {
    json!({ "mcpServers": { "tabshell": { "command": executable.to_string_lossy(), "args": ["mcp"] } } })
}

/// Has the host call `turn_ended` whenever its agent stops. The host fills in each `${field}`.
fn turn_hooks() -> serde_json::Value {
    let fields = ["hook_event_name", "session_id", "turn_id"].map(|name| (name, format!("${{{name}}}")));
    let input = serde_json::Value::from_iter(fields);
    let call =
        json!([{ "hooks": [{ "type": "mcp_tool", "server": "tabshell", "tool": "turn_ended", "input": input }] }]);
    json!({ "hooks": { "Stop": call, "Interrupt": call } })
}

/// Writes a Codex plugin whose MCP server is `executable`, and returns its real path. It trusts nothing.
///
/// A file that is already there is replaced only in a folder that an earlier export made.
pub fn export_plugin(folder: &Path, executable: &Path) -> Result<PathBuf> {
    let manifest_path = Path::new(".codex-plugin/plugin.json");
    let manifest = json!({
        "name": "tabshell",
        "version": env!("CARGO_PKG_VERSION"),
        "description": env!("CARGO_PKG_DESCRIPTION"),
        "skills": "./skills",
        "hooks": "./hooks/hooks.json",
        "mcpServers": "./.mcp.json",
    });
    // Codex installs only from a marketplace, so the folder is one too.
    let marketplace = json!({
        "name": "tabshell",
        "plugins": [{ "name": "tabshell", "source": { "source": "local", "path": "./" } }],
    });
    let mut servers = mcp_servers(executable);
    servers["mcpServers"]["tabshell"]["env_vars"] = json!(PASSED_ON);
    servers["mcpServers"]["tabshell"]["tool_timeout_sec"] = LONGEST_CALL_SECONDS.into();
    let mut files =
        vec![(manifest_path.to_owned(), format!("{manifest:#}\n")), (".mcp.json".into(), format!("{servers:#}\n"))];
    files.push((".agents/plugins/marketplace.json".into(), format!("{marketplace:#}\n")));
    files.push(("hooks/hooks.json".into(), format!("{:#}\n", turn_hooks())));
    files.push(("skills/tabshell/SKILL.md".into(), include_str!("plugin-skill.md").into()));
    files.extend(FILES.iter().map(|(path, text, _)| {
        let in_scripts = path.strip_prefix("client/").map(|inner| Path::new("scripts").join(inner));
        (in_scripts.unwrap_or_else(|| path.into()), (*text).to_owned())
    }));

    let earlier = fs::read(folder.join(manifest_path)).ok();
    let earlier = earlier.and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
    if earlier.is_none_or(|earlier| earlier["name"] != manifest["name"])
        && let Some((taken, _)) = files.iter().find(|(path, _)| folder.join(path).symlink_metadata().is_ok())
    {
        let error = codes::EXPORT.error(format!("{:?} exists, and no export made it", folder.join(taken)));
        return Err(error.with_hint("Name a new or empty folder."));
    }
    let write = || {
        for (path, text) in &files {
            let path = folder.join(path);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, text)?;
        }
        folder.canonicalize()
    };
    write().map_err(|cause| codes::EXPORT.error(format!("cannot write the plugin to {folder:?}: {cause}")))
}
