//! A cell that fails on a page shows that page, which its author would otherwise have to ask for next.

use futures_util::future::BoxFuture;
use tabshell_ops::{Error, Layer};

use crate::failure::Failure;

/// A failure that waits for the look at its page.
pub struct Showing {
    pub look: BoxFuture<'static, Option<String>>,
    pub failure: Failure,
}

/// Whether the page was not as the cell took it to be.
pub fn calls_for_look(error: &Error) -> bool {
    match error.layer {
        Layer::Page => error.timed_out || error.asks_for_look(),
        Layer::Script => error.timed_out,
        _ => false,
    }
}

impl Showing {
    pub fn into_failure(mut self, page: Option<String>) -> Failure {
        if page.is_some() && self.failure.error.asks_for_look() {
            self.failure.error.hint = "Go on from the page as shown above, or pass a longer { timeout }.".into();
        }
        Failure { page, ..self.failure }
    }
}
