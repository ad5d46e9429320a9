//! Lets any program that links this library be a kernel, so that a host needs no second executable. It can likewise be a
//! sweeper, which closes a session's tabs if its host is killed, or the reader of a PDF.
//!
//! The program is started again, as `tabshell kernel` say, and is taken over before its own code can run.

use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, io, process};

pub use tabshell_ops::PROGRAM;
use tabshell_ops::platform::{self, startup};
use tabshell_ops::{PDF_SUBCOMMAND, SWEEPER_SUBCOMMAND, serve_pdf_text, sweep_tabs};

use super::confinement::Confinement;

pub const ARGUMENT: &str = "kernel";

/// Set once this program has checked whether it was started as a kernel. A program that never checks must start no
/// kernel: the child would run the host's `main`, and perhaps start another child.
static HAS_READ_ARGUMENTS: AtomicBool = AtomicBool::new(false);

tabshell_ops::before_main!(BEFORE_MAIN = serve_before_main);

extern "C" fn serve_before_main() {
    if let Some(work) = requested_role() {
        // SAFETY: This is that constructor, and it never returns. V8 has constructors that come after it.
        unsafe { startup::run_constructors_after(&BEFORE_MAIN) };
        process::exit(work().is_err().into());
    }
}

pub fn serve_if_asked() {
    if let Some(work) = requested_role() {
        process::exit(work().is_err().into());
    }
}

/// The program to start in any of these roles.
pub fn executable() -> io::Result<PathBuf> {
    if !startup::is_in_executable(std::hint::black_box(&BEFORE_MAIN)) {
        return Err(io::Error::other("tabshell is in a shared library, so it needs KernelHost::Thread"));
    }
    if !HAS_READ_ARGUMENTS.load(Ordering::Relaxed) {
        return Err(io::Error::other("on this system, `main` must begin with KernelHost::serve_if_asked()"));
    }
    platform::running_executable()
}

fn requested_role() -> Option<fn() -> io::Result<()>> {
    let mut arguments = env::args_os();
    // Only glibc gives a constructor the arguments.
    let program = arguments.next()?;
    HAS_READ_ARGUMENTS.store(true, Ordering::Relaxed);
    let argument = arguments.next().filter(|_| Path::new(&program).ends_with(PROGRAM) && arguments.len() == 0)?;
    match argument.to_str()? {
        ARGUMENT => Some(serve_cells),
        SWEEPER_SUBCOMMAND => Some(sweep),
        PDF_SUBCOMMAND => Some(read_pdf),
        _ => None,
    }
}

fn serve_cells() -> io::Result<()> {
    let confinement = Confinement::begin();
    super::serve(&io::stdin().as_fd().try_clone_to_owned()?.into(), Some(confinement))
}

fn sweep() -> io::Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(sweep_tabs())
}

fn read_pdf() -> io::Result<()> {
    Confinement::begin().complete();
    serve_pdf_text()
}
