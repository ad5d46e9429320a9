//! What a cell's author would otherwise have to ask for next: the page that it failed on, and the causes of its notices.
//! A failure also leaves its page's picture in the journal.

use std::sync::Arc;

use futures_util::future::{BoxFuture, OptionFuture, join};
use tabshell_ops::{Error, Layer, Ops, Picture};

use crate::codes;
use crate::failure::Failure;

/// A cell's end, which waits for the look at its pages.
pub struct Showing {
    pub look: BoxFuture<'static, Seen>,
    pub failure: Option<Failure>,
}

#[derive(Default)]
pub struct Seen {
    /// For the cell's author.
    pub page: Option<String>,
    pub picture: Option<Picture>,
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
    /// Reads the page if it `looks`, and ends once `explaining` has completed the notices.
    pub fn new(
        ops: Arc<Ops>,
        failure: Option<Failure>,
        looks: bool,
        is_script: bool,
        explaining: Option<impl Future<Output = ()> + Send + 'static>,
    ) -> Self {
        // Whoever stopped it has seen the page, and may have paused the session too.
        let is_pictured = failure.as_ref().is_some_and(|failure| !failure.error.is(codes::STOPPED))
            && (is_script || ops.journal().file().is_some());
        let seeing = async move {
            let picture = if is_pictured { ops.picture_failure(is_script).await } else { None };
            Seen { page: if looks { ops.look_after_failure().await } else { None }, picture }
        };
        Self { look: Box::pin(async { join(seeing, OptionFuture::from(explaining)).await.0 }), failure }
    }

    pub fn into_failure(self, page: Option<String>) -> Option<Failure> {
        let mut failure = self.failure?;
        if page.is_some() && failure.error.asks_for_look() {
            failure.error.hint = "Go on from the page as shown above, or pass a longer { timeout }.".into();
        }
        Some(Failure { page, ..failure })
    }
}
