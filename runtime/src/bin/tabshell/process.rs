//! This process: its event loop, its signals, its input and its executable.

use std::path::{self, PathBuf};
use std::{env, io};

use anyhow::Context;
use tabshell::Result;
use tabshell::input::text_file;
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::codes;
use crate::print::Status;

/// Runs a front end on this one thread, since a hop between threads costs more than any of its steps.
pub fn block_on(front_end: impl Future<Output = anyhow::Result<Status>>) -> anyhow::Result<Status> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start")?;
    let status = runtime.block_on(front_end);
    // A read of standard input may still be blocking one of its threads.
    runtime.shutdown_background();
    status
}

/// The signals that ask a front end to stop. While this lives, they do not end the process by themselves.
pub struct Signals([Signal; 3]);

impl Signals {
    pub fn listen() -> anyhow::Result<Self> {
        // Tokio hears of a signal through a socket, and without one we could only be killed.
        tabshell::platform::check_sandbox()?;
        let listen = |kind| signal(kind).context("cannot listen for signals");
        Ok(Self([listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?, listen(SignalKind::hangup())?]))
    }

    /// The next signal's number.
    pub async fn next(&mut self) -> i32 {
        let [interrupt, terminate, hangup] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => libc::SIGINT,
            _ = terminate.recv() => libc::SIGTERM,
            _ = hangup.recv() => libc::SIGHUP,
        }
    }
}

/// The path by which other programs can start tabshell.
pub fn installed_executable() -> anyhow::Result<PathBuf> {
    env::current_exe().context("cannot find tabshell's executable")
}

/// The path by which tabshell was started. A package manager keeps that link while it replaces the file behind it.
pub fn lasting_executable() -> anyhow::Result<PathBuf> {
    let (executable, typed) = (installed_executable()?, PathBuf::from(env::args_os().next().unwrap_or_default()));
    let search_path = env::var_os("PATH").filter(|_| typed.iter().count() == 1).unwrap_or_default();
    let mut candidates = env::split_paths(&search_path).filter_map(|folder| path::absolute(folder.join(&typed)).ok());
    Ok(candidates
        .find(|candidate| candidate.canonicalize().ok() == executable.canonicalize().ok())
        .unwrap_or(executable))
}

pub fn read_input() -> Result<String> {
    text_file::read_from(io::stdin(), text_file::LARGEST_SOURCE)
        .map_err(|cause| codes::UNREADABLE.error(format!("cannot read standard input: {cause}")))
}
