//! Starts a kernel and holds the session's end of the channel to it.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;

use futures_util::StreamExt;
use parking_lot::Mutex;
use tabshell_ops::{Result, halves};
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};
use tokio::sync::mpsc;
use tokio_util::codec::FramedRead;
use tokio_util::task::AbortOnDropHandle;

use crate::codes;
use crate::frame::{self, Frame, FrameDecoder};
use crate::kernel::protocol::{Answer, FromKernel, ToKernel};
use crate::kernel::{self, process};

/// The only environment variables that a kernel gets: the time zone, and where the host's executable finds its libraries.
const INHERITED: [&str; 2] = ["TZ", "LD_LIBRARY_PATH"];

/// Where a session's kernel runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum KernelHost {
    /// In a confined child process, which is the host's own executable started again. Whatever a script does, it
    /// costs at most its bindings. On Linux with glibc, the library takes that process over before `main`. Elsewhere
    /// the host calls [`Self::serve_if_asked`].
    #[default]
    Process,
    /// On a thread, for a host that is a shared library or may start no process. Nothing confines it. A script that
    /// loops, or fills its heap bit by bit, is stopped; but array buffers have no limit, and V8 aborts the whole
    /// process when one allocation is too large.
    Thread,
}

impl KernelHost {
    /// Never returns if this process was started to work for a session, and otherwise does nothing. A portable host calls it
    /// first in `main`, before any thread starts.
    pub fn serve_if_asked() {
        process::serve_if_asked();
    }
}

/// The one queue of messages for the kernel, which keeps events and replies in order.
#[derive(Debug, Clone, Default)]
pub struct Outbox(Arc<Mutex<Option<mpsc::UnboundedSender<Vec<u8>>>>>);

impl Outbox {
    /// Does nothing while there is no kernel.
    pub fn send(&self, message: &ToKernel, body: &[u8]) -> Result<()> {
        let bytes = frame::encode(message, body).map_err(|cause| codes::TOO_LARGE.error(cause.to_string()))?;
        if let Some(queue) = &*self.0.lock() {
            // If the kernel has died, the reading side finds out.
            let _ = queue.send(bytes);
        }
        Ok(())
    }

    /// Answers the kernel's open question. A body that is too large becomes an error.
    pub fn answer(&self, answered: Result<(Answer, Vec<u8>)>) {
        let sent = answered.and_then(|(answer, body)| self.send(&ToKernel::Answer(Ok(answer)), &body));
        sent.unwrap_or_else(|error| self.notify(&ToKernel::Answer(Err(error))));
    }

    /// Sends a message that has no body and cannot be too large.
    pub fn notify(&self, message: &ToKernel) {
        let _ = self.send(message, &[]);
    }
}

/// A live kernel. It ends when this is dropped.
pub struct Link {
    inbox: FramedRead<halves::Reader, FrameDecoder<FromKernel>>,
    queue: mpsc::UnboundedSender<Vec<u8>>,
    child: Option<Child>,
    writer: AbortOnDropHandle<()>,
}

impl Link {
    /// From now on, `outbox` leads to this kernel.
    pub fn connect(&self, outbox: &Outbox) {
        *outbox.0.lock() = Some(self.queue.clone());
    }

    pub fn is_running(&mut self) -> bool {
        !self.writer.is_finished() && self.child.as_mut().is_none_or(|child| matches!(child.try_wait(), Ok(None)))
    }

    /// Nothing in the kernel is any one session's yet.
    pub fn start(host: KernelHost) -> Result<Self> {
        Self::spawn(host).map_err(|cause| codes::KERNEL_START.error(format!("cannot start the kernel: {cause}")))
    }

    fn spawn(host: KernelHost) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let child = match host {
            KernelHost::Process => Some(
                Command::new(process::executable()?)
                    .arg0(process::PROGRAM)
                    .arg(process::ARGUMENT)
                    .env_clear()
                    .envs(INHERITED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
                    .current_dir("/")
                    .stdin(OwnedFd::from(theirs))
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    // Ctrl-C at a terminal must cancel the cell, not kill the kernel.
                    .process_group(0)
                    .kill_on_drop(true)
                    .spawn()?,
            ),
            KernelHost::Thread => {
                std::thread::Builder::new().name("kernel".into()).spawn(move || kernel::serve(&theirs, None))?;
                None
            }
        };
        let (reader, mut writer) = halves::both(ours)?.into_inner();
        let (queue, mut queued) = mpsc::unbounded_channel::<Vec<u8>>();
        let writer = tokio::spawn(async move {
            while let Some(bytes) = queued.recv().await
                && writer.write_all(&bytes).await.is_ok()
            {}
        });
        Ok(Self {
            inbox: FramedRead::with_capacity(reader, FrameDecoder::default(), 64 << 10),
            queue,
            child,
            writer: AbortOnDropHandle::new(writer),
        })
    }

    /// `None` once the kernel has gone, cannot be written to, or has sent an invalid frame.
    pub async fn receive(&mut self) -> Option<Frame<FromKernel>> {
        tokio::select! {
            biased;
            frame = self.inbox.next() => frame?.ok(),
            _ = &mut self.writer => None,
        }
    }

    /// Ends the kernel, and returns its process's exit status.
    pub async fn end(self) -> Option<ExitStatus> {
        let mut child = self.child?;
        child.kill().await.ok()?;
        child.wait().await.ok()
    }
}
