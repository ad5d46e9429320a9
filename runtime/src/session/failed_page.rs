//! What a cell's author would otherwise have to ask for next: the page that it failed on, and the causes of its notices.

use futures_util::future::BoxFuture;
use tabshell_ops::{Error, Layer};

use crate::failure::Failure;

/// A cell's end, which waits for the look at its pages.
pub struct Showing {
    pub look: BoxFuture<'static, Option<String>>,
    pub failure: Option<Failure>,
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
    pub fn into_failure(self, page: Option<String>) -> Option<Failure> {
        let mut failure = self.failure?;
        if page.is_some() && failure.error.asks_for_look() {
            failure.error.hint = "Go on from the page as shown above, or pass a longer { timeout }.".into();
        }
        Some(Failure { page, ..failure })
    }
}
