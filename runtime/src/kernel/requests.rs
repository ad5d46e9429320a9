//! The requests that await their replies. They are limited, since a loop that forgets to `await` makes them without end.

use std::collections::HashMap;

use deno_core::v8;
use tabshell_ops::Result;

use super::protocol::{CellId, RequestId};
use super::state::Owned;
use crate::codes;

const MAX_REQUESTS: usize = 20_000;
const MAX_REQUEST_BYTES: usize = 256 << 20;

#[derive(Default)]
pub struct PendingRequests {
    /// Each with the size of its request.
    by_id: HashMap<RequestId, (Owned<v8::PromiseResolver>, usize)>,
    bytes: usize,
}

impl PendingRequests {
    pub fn check_room(&self, size: usize) -> Result<()> {
        if self.by_id.len() < MAX_REQUESTS && self.bytes + size <= MAX_REQUEST_BYTES {
            return Ok(());
        }
        let limit = format!("{MAX_REQUESTS} calls of {} MiB in all", MAX_REQUEST_BYTES >> 20);
        let error = codes::TOO_MANY.error(format!("the call was not sent: the limit is {limit} under way"));
        Err(error.with_hint("Await each call, or make them in smaller groups."))
    }

    pub fn add(&mut self, id: RequestId, resolver: Owned<v8::PromiseResolver>, size: usize) {
        self.bytes += size;
        self.by_id.insert(id, (resolver, size));
    }

    pub fn take(&mut self, id: RequestId) -> Option<Owned<v8::PromiseResolver>> {
        let (resolver, size) = self.by_id.remove(&id)?;
        self.bytes -= size;
        Some(resolver)
    }

    pub fn clear_cell(&mut self, cell: CellId) {
        let cleared = self.by_id.extract_if(|_, (resolver, _)| resolver.owner == Some(cell));
        self.bytes -= cleared.map(|(_, (_, size))| size).sum::<usize>();
    }

    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }
}
