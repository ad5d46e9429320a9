//! The user's keyring, through libsecret's tool. Values go by standard input, never as arguments.

use std::io::Write;
use std::process::{Command, Stdio};

/// Whether it took the value.
pub fn store(service: &str, name: &str, value: &[u8]) -> bool {
    run(&["store", &format!("--label={service}: {name}")], service, name, value).is_some()
}

/// `None` also when it is locked.
pub fn read(service: &str, name: &str) -> Option<Vec<u8>> {
    run(&["lookup"], service, name, &[])
}

/// Whether it forgot the value.
pub fn remove(service: &str, name: &str) -> bool {
    run(&["clear"], service, name, &[]).is_some()
}

fn run(action: &[&str], service: &str, name: &str, input: &[u8]) -> Option<Vec<u8>> {
    let mut command = Command::new("secret-tool");
    command.args(action).args(["service", service, "account", name]);
    // It finds the user's bus by this variable, which some MCP hosts withhold.
    let runtime_folder = super::runtime_folder().filter(|_| std::env::var_os("XDG_RUNTIME_DIR").is_none());
    command.envs(runtime_folder.map(|folder| ("XDG_RUNTIME_DIR", folder)));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let written = child.stdin.take()?.write_all(input);
    let output = child.wait_with_output().ok()?;
    (written.is_ok() && output.status.success()).then_some(output.stdout)
}
