//! macOS.

use std::ffi::OsString;
use std::fs::Permissions;
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

/// Whether shortcuts are held with Command, and not Control.
pub const HAS_COMMAND_KEY: bool = true;

/// Whether the browser activates a window for a press in its selected tab, even for one that comes over CDP.
pub const PRESS_ACTIVATES_WINDOW: bool = false;

/// Connecting to a display would start an X server that no browser uses.
pub const BROWSER_MAY_USE_X11: bool = false;
/// Whether Chromium's process for the network has fewer rights than the browser's own.
pub const SANDBOXES_NETWORK_SERVICE: bool = true;
/// The program that opens an address in the user's browser.
pub const OPENER: &str = "open";
/// Where programs keep what they have downloaded, in the user's home.
pub const CACHES: &str = "Library/Caches";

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

/// A short path to a folder, which holds until the second value is dropped.
pub fn short_path(folder: &Path) -> io::Result<(PathBuf, impl Send + use<>)> {
    // The user's own temporary folder alone takes half of a socket's address.
    let private = tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir_in("/tmp")?;
    let link = private.path().join("to");
    symlink(folder, &link)?;
    Ok((link, private))
}

/// There is no such folder here.
pub fn runtime_folder() -> Option<PathBuf> {
    None
}

/// No package hides the temporary folder from its program here.
pub fn package_folder(_executable: &Path) -> Option<PathBuf> {
    None
}

/// There is no one call for it here.
pub fn close_files_at_exec() {}

/// The allocator does so by itself.
pub fn release_free_memory() {}

/// The user's keychain.
#[cfg(target_os = "macos")]
pub mod keyring {
    use security_framework::passwords::{
        PasswordOptions, delete_generic_password, generic_password, set_generic_password,
    };

    /// Whether it took the value.
    pub fn store(service: &str, name: &str, value: &[u8]) -> bool {
        set_generic_password(service, name, value).is_ok()
    }

    /// `None` also when it is locked.
    pub fn read(service: &str, name: &str) -> Option<Vec<u8>> {
        generic_password(PasswordOptions::new_generic_password(service, name)).ok()
    }

    /// Whether it forgot the value.
    pub fn remove(service: &str, name: &str) -> bool {
        delete_generic_password(service, name).is_ok()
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

#[cfg(test)]
mod tests {
    use std::os::unix::net::{UnixListener, UnixStream};

    #[test]
    fn a_socket_of_the_longest_name_is_reached_in_a_deep_folder() {
        let folder = tempfile::Builder::new().prefix(&"deep".repeat(40)).tempdir().unwrap();
        let name = format!("{}.sock", "n".repeat(64));
        let address = || super::short_path(folder.path()).map(|(short, link)| (short.join(&name), link)).unwrap();
        let _listener = UnixListener::bind(&address().0).unwrap();
        assert!(address().0.as_os_str().len() < 104);
        UnixStream::connect(&address().0).unwrap();
        assert!(folder.path().join(&name).exists());
    }
}
