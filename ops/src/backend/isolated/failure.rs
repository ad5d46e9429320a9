//! Why a browser exited as it started, from what it wrote to its standard error.

use crate::codes;
use crate::error::Error;
use crate::text::quote;

/// What a healthy browser says too, and what follows any crash.
const NOISE: [&str; 7] = ["dbus", "crashpad", ":WARNING:", ":INFO:", ":VERBOSE", "Fontconfig", "[end of stack trace]"];
/// Words of a cause, and the way out.
const HINTS: [(&str, &str); 3] = [
    ("sandbox", "Chromium's sandbox needs user namespaces. Allow them, or do without it: --browser-arg=--no-sandbox."),
    ("Singleton", "The browser cannot write its profile. Set TABSHELL_HOME to a folder that it may use."),
    ("shared libraries", "Install that library, or the browser's own package, which brings it."),
];

pub fn no_display() -> Error {
    let message = "a browser with a window needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set";
    codes::LAUNCH_FAILED.error(message).with_hint(
        "Leave out --headed, and use `tabshell watch`. Or have the MCP host pass on DISPLAY and XAUTHORITY, \
         or WAYLAND_DISPLAY and XDG_RUNTIME_DIR.",
    )
}

pub fn explain(log: &str) -> Error {
    let is_telling = |line: &&str| !line.trim().is_empty() && !NOISE.iter().any(|words| line.contains(words));
    let with = |mark: &str| log.lines().filter(is_telling).filter(|line| line.contains(mark)).take(2).collect();
    let fatal = log.lines().filter(|line| line.contains(":FATAL:")).take(1).collect();
    let causes = [fatal, with(":ERROR:"), with("")].into_iter().find(|lines: &Vec<_>| !lines.is_empty());
    let words: String = causes.iter().flatten().map(|line| format!("\n  {}", quote(without_origin(line)))).collect();
    let error = codes::LAUNCH_FAILED.error(format!("the browser exited as it started{words}"));
    match HINTS.into_iter().find(|(cause, _)| words.contains(cause)) {
        Some((_, hint)) => error.with_hint(hint),
        None => error,
    }
}

/// Chromium begins a line with its process, time and source file, in brackets.
fn without_origin(line: &str) -> &str {
    line.strip_prefix('[').and_then(|rest| rest.split_once("] ")).map_or(line, |(_, words)| words)
}
