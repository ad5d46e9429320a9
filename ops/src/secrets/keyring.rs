//! The system's keyring, through its own command: `security` on macOS, and libsecret's `secret-tool` elsewhere.
//!
//! Values go by standard input, never as arguments, and in base64, so that neither tool has to quote them.

use std::io::Write;
use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};

const SERVICE: &str = "tabshell";
const IS_MACOS: bool = cfg!(target_os = "macos");

/// Whether the keyring now gives the value back.
pub fn store(name: &str, value: &str) -> bool {
    let encoded = BASE64_STANDARD.encode(value);
    let stored = if IS_MACOS {
        run(&["-i"], &format!("add-generic-password -U -s {SERVICE} -a {name} -w {encoded}\n"))
    } else {
        run(&["store", &format!("--label={SERVICE}: {name}"), "service", SERVICE, "account", name], &encoded)
    };
    stored.is_some() && read(name).as_deref() == Some(value)
}

pub fn read(name: &str) -> Option<String> {
    let encoded = if IS_MACOS {
        run(&["find-generic-password", "-w", "-s", SERVICE, "-a", name], "")
    } else {
        run(&["lookup", "service", SERVICE, "account", name], "")
    };
    String::from_utf8(BASE64_STANDARD.decode(encoded?.trim_ascii()).ok()?).ok()
}

pub fn remove(name: &str) -> bool {
    let removed = if IS_MACOS {
        run(&["delete-generic-password", "-s", SERVICE, "-a", name], "")
    } else {
        run(&["clear", "service", SERVICE, "account", name], "")
    };
    removed.is_some()
}

fn run(arguments: &[&str], input: &str) -> Option<Vec<u8>> {
    let mut command = Command::new(if IS_MACOS { "/usr/bin/security" } else { "secret-tool" });
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let written = child.stdin.take()?.write_all(input.as_bytes());
    let output = child.wait_with_output().ok()?;
    (written.is_ok() && output.status.success()).then_some(output.stdout)
}
