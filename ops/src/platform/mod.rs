//! All that differs between operating systems. The rest of tabshell assumes only a Unix.
//!
//! Each system's module gives the same names.

#[cfg(target_os = "linux")]
mod linux;
// Apart from the keychain it calls nothing that Linux lacks, so tests compile it everywhere.
#[cfg(any(target_os = "macos", test))]
#[cfg_attr(not(target_os = "macos"), expect(dead_code))]
mod macos;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
compile_error!("tabshell runs only on Linux and macOS");

/// Declares a static that has a function run before `main`, on a system whose `startup` can finish the job.
#[macro_export]
macro_rules! before_main {
    ($name:ident = $function:path) => {
        #[used]
        #[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
        static $name: extern "C" fn() = $function;
    };
}

/// The user whose rights this process has.
pub fn user() -> u32 {
    // SAFETY: The call has no preconditions.
    unsafe { libc::geteuid() }
}
