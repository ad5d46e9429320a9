//! macOS.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// Whether shortcuts are held with Command, and not Control.
pub const HAS_COMMAND_KEY: bool = true;
/// The program that opens an address in the user's browser.
pub const OPENER: &str = "open";

/// Whether a window could be shown.
pub fn has_display() -> bool {
    true
}

/// No `PATH` changes which applications Chromium offers for a link.
pub fn path_without_applications(_folder: &Path) -> io::Result<Option<OsString>> {
    Ok(None)
}

/// File names are UTF-8 here, whatever the locale.
pub fn utf8_locale() -> Vec<(&'static str, OsString)> {
    Vec::new()
}

/// A path to this program.
pub fn running_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

/// An open folder has no short path here.
pub fn path_of(_folder: &File) -> Option<PathBuf> {
    None
}

/// There is no one call for it here.
pub fn close_files_at_exec() {}

/// The commands of the system's `security` tool.
pub mod keyring {
    use std::process::Command;

    /// The command that keeps a value, and its standard input.
    pub fn store(service: &str, name: &str, value: &str) -> (Command, String) {
        (security(&["-i"]), format!("add-generic-password -U -s {service} -a {name} -w {value}\n"))
    }

    /// The command that prints a value.
    pub fn read(service: &str, name: &str) -> Command {
        security(&["find-generic-password", "-w", "-s", service, "-a", name])
    }

    /// The command that forgets a value.
    pub fn remove(service: &str, name: &str) -> Command {
        security(&["delete-generic-password", "-s", service, "-a", name])
    }

    fn security(arguments: &[&str]) -> Command {
        let mut command = Command::new("/usr/bin/security");
        command.args(arguments);
        command
    }
}

/// Nothing runs in place of `main` here: the program asks for it.
pub mod startup {
    /// Is never reached.
    ///
    /// # Safety
    ///
    /// It has no preconditions here.
    pub unsafe fn run_constructors_after(_own: &'static extern "C" fn()) {}

    /// Whatever `main` itself calls can be reached from a new copy of the program.
    pub fn is_in_executable<T>(_item: &'static T) -> bool {
        true
    }
}

/// None of the mechanisms exists here.
pub mod confinement {
    /// Leaves them open.
    pub fn close_inherited_files() {}

    /// Sets no limit.
    pub fn limit_memory(_bytes: u64) -> Option<u64> {
        None
    }

    /// No version is enforced.
    pub fn landlock() -> Option<u32> {
        None
    }

    /// No filter is in force.
    pub fn seccomp() -> bool {
        false
    }

    /// It is not tried.
    pub fn may_trace(_process: libc::pid_t) -> Option<bool> {
        None
    }
}
