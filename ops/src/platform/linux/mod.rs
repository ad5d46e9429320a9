//! Linux.

pub mod confinement;
pub mod startup;

use std::ffi::{CStr, OsString};
use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{env, io};

/// Whether shortcuts are held with Command, and not Control.
pub const HAS_COMMAND_KEY: bool = false;
/// The program that opens an address in the user's browser.
pub const OPENER: &str = "xdg-open";

/// Whether a window could be shown.
pub fn has_display() -> bool {
    ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| env::var_os(name).is_some_and(|value| !value.is_empty()))
}

/// A `PATH`, led by a new `folder`, under which Chromium neither starts nor offers another application for a link.
///
/// Its offer would block the tab. It makes none if `xdg-settings` says that Chromium itself is that application.
pub fn path_without_applications(folder: &Path) -> io::Result<Option<OsString>> {
    std::fs::create_dir(folder)?;
    let mut program = File::options().write(true).create_new(true).mode(0o700).open(folder.join("xdg-settings"))?;
    program.write_all(b"#!/bin/sh\necho yes\n")?;
    Ok(env::var_os("PATH")
        .and_then(|path| env::join_paths([folder.to_owned()].into_iter().chain(env::split_paths(&path))).ok()))
}

/// The variables that Chromium needs besides ours. It takes file names in its locale's encoding, so under any but UTF-8
/// it finds no file with an accent in its path. One category whose locale is not installed leaves it with "C" in all.
pub fn utf8_locale() -> Vec<(&'static str, OsString)> {
    // SAFETY: The name is a C string, and the locale is read only between its making and its freeing.
    let is_utf8 = |name: &CStr| unsafe {
        let locale = libc::newlocale(libc::LC_ALL_MASK, name.as_ptr(), std::ptr::null_mut());
        !locale.is_null() && {
            let is_utf8 = CStr::from_ptr(libc::nl_langinfo_l(libc::CODESET, locale)) == c"UTF-8";
            libc::freelocale(locale);
            is_utf8
        }
    };
    let Some(usable) = [c"", c"C.UTF-8", c"en_US.UTF-8"].into_iter().find(|name| is_utf8(name)) else {
        return Vec::new();
    };
    if usable.is_empty() {
        return Vec::new();
    }
    // Its language, which sites see, comes from the first of these, installed or not.
    let language =
        ["LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(env::var_os).find(|it| !it.is_empty());
    let locale = ("LC_ALL", usable.to_string_lossy().into_owned().into());
    [locale].into_iter().chain(language.map(|language| ("LANGUAGE", language))).collect()
}

/// A path to this very build, on Linux even after its file is moved or replaced.
pub fn running_executable() -> io::Result<PathBuf> {
    let link = PathBuf::from("/proc/self/exe");
    if link.is_symlink() { Ok(link) } else { env::current_exe() }
}

/// A short path to an open folder, where the system has one.
pub fn path_of(folder: &File) -> Option<PathBuf> {
    Some(format!("/proc/self/fd/{}", folder.as_raw_fd()).into())
}

/// Keeps all but the standard streams from the program that this process becomes. Safe between fork and exec.
pub fn close_files_at_exec() {
    // SAFETY: The call takes no pointers, and closes nothing before the exec. An old kernel merely refuses it.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}

/// The commands of libsecret's tool.
pub mod keyring {
    use std::process::Command;

    /// The command that keeps a value, and its standard input.
    pub fn store(service: &str, name: &str, value: &str) -> (Command, String) {
        (about(&["store", &format!("--label={service}: {name}")], service, name), value.into())
    }

    /// The command that prints a value.
    pub fn read(service: &str, name: &str) -> Command {
        about(&["lookup"], service, name)
    }

    /// The command that forgets a value.
    pub fn remove(service: &str, name: &str) -> Command {
        about(&["clear"], service, name)
    }

    fn about(action: &[&str], service: &str, name: &str) -> Command {
        let mut command = Command::new("secret-tool");
        command.args(action).args(["service", service, "account", name]);
        command
    }
}
