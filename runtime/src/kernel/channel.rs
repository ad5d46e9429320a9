//! The isolate's end of the channel to its session.

use std::cell::RefCell;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::Receiver;

use tabshell_ops::Result;

use super::protocol::{Answer, FromKernel, Question};
use crate::{codes, frame};

const MAX_QUEUED_BYTES: usize = 64 << 10;

pub struct Channel {
    stream: UnixStream,
    answers: Receiver<Result<(Answer, Vec<u8>)>>,
    queued: RefCell<Vec<u8>>,
}

impl Channel {
    pub fn new(stream: UnixStream, answers: Receiver<Result<(Answer, Vec<u8>)>>) -> Self {
        Self { stream, answers, queued: RefCell::default() }
    }

    /// Blocks while the session is behind, which is what slows a cell that prints without end.
    pub fn send(&self, message: &FromKernel, body: &[u8]) -> Result<()> {
        self.enqueue(message, body).inspect(|()| self.flush())
    }

    /// Queues a message until the turn ends or another is sent. An action and a listener that is added just after it
    /// then reach the session together, so the listener cannot miss the action's event.
    pub fn enqueue(&self, message: &FromKernel, body: &[u8]) -> Result<()> {
        let bytes = frame::encode(message, body).map_err(|cause| codes::TOO_LARGE.error(cause.to_string()))?;
        if self.queued.borrow().len() + bytes.len() > MAX_QUEUED_BYTES {
            self.flush();
            self.write(&bytes);
        } else {
            self.queued.borrow_mut().extend(bytes);
        }
        Ok(())
    }

    pub fn flush(&self) {
        self.write(&self.queued.take());
    }

    fn write(&self, bytes: &[u8]) {
        // If the session has gone, the reader finds out and ends the kernel.
        let _ = (&self.stream).write_all(bytes);
    }

    /// Sends a message that has no body and cannot be too large.
    pub fn notify(&self, message: &FromKernel) {
        let _ = self.send(message, &[]);
    }

    /// Ends the kernel, since its reader then sees the end of the stream.
    pub fn close(&self) {
        // The session may have closed its end first.
        let _ = self.stream.shutdown(std::net::Shutdown::Both);
    }

    /// Blocks until the session answers.
    pub fn ask(&self, question: Question, body: &[u8]) -> Result<(Answer, Vec<u8>)> {
        self.send(&FromKernel::Ask(question), body)?;
        self.wait_for_answer()
    }

    pub fn wait_for_answer(&self) -> Result<(Answer, Vec<u8>)> {
        self.answers.recv().map_err(|_| codes::SESSION_CLOSED.error("the session has ended"))?
    }
}
