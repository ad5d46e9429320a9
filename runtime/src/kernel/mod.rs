//! The V8 isolate that runs cells. It has no authority: all it can do is send messages to its session.

pub(crate) mod backlog;
mod built_ins;
mod channel;
mod commonjs;
mod compression;
pub(crate) mod confinement;
mod crypto;
mod engine;
mod import;
mod launch;
mod linker;
mod members;
mod modules;
mod ops;
pub(crate) mod process;
pub(crate) mod protocol;
mod report;
mod requests;
mod state;
pub(crate) mod syntax;
mod timers;
mod turn;
mod values;
mod watchdog;

use std::io::{self, BufReader};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, mpsc};
use std::thread;

pub use syntax::{RanCell, is_incomplete, join_cells};
use tokio::sync::mpsc::unbounded_channel;

use self::backlog::Backlog;
use self::channel::Channel;
use self::confinement::Confinement;
use self::engine::Inbox;
use self::protocol::ToKernel;
use self::watchdog::Watchdog;
use crate::frame::{self, Frame};

const STACK_SIZE: usize = 64 << 20;

/// Starts the isolate on a thread of its own, and reads its messages on this one, so that a cancellation gets through
/// while a cell is busy.
/// `confinement` is `None` for a kernel that runs in its host's process.
pub(crate) fn serve(stream: &UnixStream, confinement: Option<Confinement>) -> io::Result<()> {
    let ((messages, in_order), (cancellations, urgent)) = (unbounded_channel(), unbounded_channel());
    let (answers, answer_inbox) = mpsc::channel();
    let watchdog = Arc::new(Watchdog::default());
    let channel = Channel::new(stream.try_clone()?, answer_inbox);
    let backlog = Arc::new(Backlog::default());
    let inbox = Inbox { urgent, in_order, backlog: backlog.clone() };
    let guard = ShutdownGuard(stream.try_clone()?, watchdog.clone());
    thread::Builder::new().name("isolate".into()).stack_size(STACK_SIZE).spawn(move || {
        let guard = guard;
        engine::run(channel, inbox, &guard.1, confinement)
    })?;

    let mut reader = BufReader::with_capacity(64 << 10, stream);
    while let Ok(Frame { header, body }) = frame::read(&mut reader) {
        let is_delivered = match header {
            ToKernel::Answer(answer) => answers.send(answer.map(|answer| (answer, body))).is_ok(),
            ToKernel::Cancel(cell) => watchdog.request_interrupt().is_ok() && cancellations.send(cell).is_ok(),
            ToKernel::Event if !backlog.admit(&body) => true,
            header => messages.send(Frame { header, body }).is_ok(),
        };
        if !is_delivered {
            break;
        }
    }
    watchdog.request_interrupt()
}

/// Closes the channel when the isolate's thread ends, even by a panic, so that the session finds out.
struct ShutdownGuard(UnixStream, Arc<Watchdog>);

impl Drop for ShutdownGuard {
    fn drop(&mut self) {
        self.1.shut_down();
        // The session may have closed its end first.
        let _ = self.0.shutdown(Shutdown::Both);
    }
}
