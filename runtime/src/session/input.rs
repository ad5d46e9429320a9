//! The standard input, which is read only as far as a script asks.

use std::collections::VecDeque;
use std::future::pending;

use tabshell_ops::Result;
use tokio::io::{AsyncReadExt, Stdin, stdin};

use super::link::Outbox;
use crate::codes;
use crate::kernel::protocol::{Answer, ToKernel};

const PART_SIZE: usize = 64 << 10;

#[derive(Default)]
pub struct Input {
    stream: Option<Stdin>,
    /// For each read that has been asked for, whether the kernel blocks on it.
    wanted: VecDeque<bool>,
}

impl Input {
    /// A cell that may not read it finds it empty.
    pub fn ask(&mut self, blocks: bool, may_read: bool, outbox: &Outbox) {
        if may_read { self.wanted.push_back(blocks) } else { deliver(blocks, Ok(Vec::new()), outbox) }
    }

    /// Answers the oldest read. Nothing is lost if this is dropped first.
    pub async fn serve(&mut self, outbox: &Outbox) {
        let Some(&blocks) = self.wanted.front() else { return pending().await };
        let mut part = Vec::with_capacity(PART_SIZE);
        let read = self.stream.get_or_insert_with(stdin).read_buf(&mut part).await;
        self.wanted.pop_front();
        let failed = |cause| codes::INTERNAL.error(format!("cannot read the standard input: {cause}"));
        deliver(blocks, read.map(|_| part).map_err(failed), outbox);
    }

    /// Frees a kernel that is blocked, so that its cell can be stopped.
    pub fn cancel(&mut self, outbox: &Outbox) {
        for _ in self.wanted.drain(..).filter(|blocks| *blocks) {
            outbox.answer(Err(codes::CANCELLED.error("the cell was cancelled")));
        }
    }
}

fn deliver(blocks: bool, part: Result<Vec<u8>>, outbox: &Outbox) {
    if blocks {
        outbox.answer(part.map(|bytes| (Answer::Body, bytes)));
    } else {
        // A part is far below the size limit. An input that cannot be read, such as a closed terminal, has ended.
        let _ = outbox.send(&ToKernel::Input, &part.unwrap_or_default());
    }
}
