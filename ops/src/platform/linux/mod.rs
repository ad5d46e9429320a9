//! Linux.

pub mod confinement;
pub mod keyring;
pub mod startup;

use std::ffi::{CStr, OsString};
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{env, io};

/// Whether shortcuts are held with Command, and not Control.
pub const HAS_COMMAND_KEY: bool = false;

/// Whether the browser activates a window for a press in its selected tab, even for one that comes over CDP.
pub const PRESS_ACTIVATES_WINDOW: bool = true;

/// Whether to look for the browser on an X display.
pub const BROWSER_MAY_USE_X11: bool = true;
/// Whether Chromium's process for the network has fewer rights than the browser's own.
pub const SANDBOXES_NETWORK_SERVICE: bool = false;
/// Where programs keep what they have downloaded, in the user's home.
pub const CACHES: &str = ".cache";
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

/// A short path to a folder, which holds until the second value is dropped.
pub fn short_path(folder: &Path) -> io::Result<(PathBuf, impl Send + use<>)> {
    let open = File::open(folder)?;
    Ok((format!("/proc/self/fd/{}", open.as_raw_fd()).into(), open))
}

/// The folder that the user's login has for sockets. `XDG_RUNTIME_DIR` is not asked, since MCP hosts do not pass it on,
/// and all of a user's processes must agree.
pub fn runtime_folder() -> Option<PathBuf> {
    Some(PathBuf::from(format!("/run/user/{}", super::user()))).filter(|folder| folder.is_dir())
}

/// For a snap or a flatpak, which has a temporary folder of its own: a folder that both it and we can write.
pub fn package_folder(executable: &Path) -> Option<PathBuf> {
    const LONGEST_SCRIPT: u64 = 8 << 10;
    let search_path = env::var_os("PATH").filter(|_| executable.iter().count() == 1).unwrap_or_default();
    let executable = env::split_paths(&search_path).map(|folder| folder.join(executable)).find(|it| it.is_file())?;
    let mut start = Vec::new();
    // Ubuntu's chromium-browser is a script that starts the snap.
    let _ = File::open(&executable).and_then(|file| file.take(LONGEST_SCRIPT).read_to_end(&mut start));
    let script = str::from_utf8(&start).ok().filter(|text| text.starts_with("#!")).unwrap_or_default();
    let text = format!("{} {script}", executable.display());
    let name_after = |folder| text.split_once(folder)?.1.split([' ', '\n', '"', '\'', ';']).next();
    let snap = name_after("/snap/bin/").map(|name| format!("snap/{name}/common"));
    let flatpak = || name_after("/flatpak/exports/bin/").map(|id| format!(".var/app/{id}/cache"));
    Some(env::home_dir()?.join(snap.or_else(flatpak)?))
}

/// Keeps all but the standard streams from the program that this process becomes. Safe between fork and exec.
pub fn close_files_at_exec() {
    // SAFETY: The call takes no pointers, and closes nothing before the exec. An old kernel merely refuses it.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}

/// Gives freed memory back to the system. glibc keeps all that lies below any block still in use.
pub fn release_free_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: The call takes no pointers, and touches only free blocks.
    unsafe {
        libc::malloc_trim(0);
    }
}
