//! What a blocked action waits for. The page does the watching, so a wait costs one command however long it is.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::select_all;

use super::Driver;
use super::engine::Problem;
use crate::cdp::remote::Remote;
use crate::error::{Error, Result};
use crate::json::Raw;
use crate::tab::State;
use crate::tab::document::{Document, Element, is_navigated_away};
use crate::{codes, log};

pub(super) enum Until {
    Elapsed(Duration),
    TabAnswers,
    /// The request's frame may have changed.
    FrameChanges,
    /// The document may have changed.
    Changes(Arc<Document>),
    Cleared(Box<Blockage>),
}

/// Why a locator is blocked. The wait ends when a document on its path reports a change, or a document comes or goes.
pub(super) struct Blockage {
    pub outer: Vec<Watch>,
    pub innermost: Watch,
    pub documents: Vec<u64>,
    pub is_moving: bool,
    /// The owner of a frame that has not loaded, which the engine must keep meanwhile.
    pub _owner: Option<Element>,
}

#[derive(Clone)]
pub(super) struct Watch {
    pub document: Arc<Document>,
    /// `Blocked` in `js/page/protocol.d.ts`.
    pub blocked: Raw,
}

/// Cancels the wait in the page if dropped before the wait has ended.
struct Waiting<'a>(&'a Document, Option<u64>);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        if let Some(id) = self.1 {
            self.0.tell("stopWaiting", Remote::from_value(&id));
        }
    }
}

impl Driver<'_> {
    pub(super) async fn wait(&self, until: Until) -> Result<()> {
        match until {
            Until::Elapsed(length) => tokio::time::sleep(length).await,
            Until::TabAnswers => match self.tab.session.round_trip().await {
                Err(error) if !error.is(codes::DOCUMENT_LOST) => return Err(error),
                _ => {}
            },
            Until::FrameChanges => next_change(&*self.document(self.frame).await?).await?,
            Until::Changes(document) => next_change(&document).await?,
            // Return early, so that the client can run its locator handlers.
            Until::Cleared(blockage) if self.progress.gives_way() => next_change(&blockage.innermost.document).await?,
            Until::Cleared(blockage) => {
                // Stillness is judged by animation frames.
                let _drawing = blockage.is_moving.then(|| self.keep_drawing());
                let watches = blockage.outer.iter().chain([&blockage.innermost]);
                tokio::select! {
                    (cleared, ..) = select_all(watches.map(|watch| watch.cleared().boxed())) => cleared?,
                    () = self.tab.state.wait_until(|state| document_ids(state) != blockage.documents) => {}
                }
            }
        }
        Ok(())
    }
}

impl Watch {
    async fn cleared(&self) -> Result<()> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let mut waiting = Waiting(&self.document, Some(NEXT.fetch_add(1, Ordering::Relaxed)));
        let cleared = wait_in(&self.document, "wait", Remote::from_value(&(waiting.1, &self.blocked))).await;
        waiting.1 = None;
        if cleared? {
            log::wait_expired();
        }
        Ok(())
    }

    /// The problem as it is now, with any advice that is too slow to work out at each attempt.
    pub async fn explain(&self, subject: &str) -> Result<Error> {
        let problem: Problem = self.document.ask("explain", Remote::from_json(self.blocked.clone())).await?;
        Ok(problem.to_error(subject))
    }
}

pub(super) fn document_ids(state: &State) -> Vec<u64> {
    state
        .frames
        .iter()
        .filter(|frame| !frame.has_crashed)
        .filter_map(|frame| Some(frame.document.as_ref()?.id))
        .collect()
}

/// Returns soon even on a still page.
pub(super) async fn next_change(document: &Document) -> Result<()> {
    wait_in(document, "changed", Remote::default()).await.map(drop)
}

/// The page's answer, or `false` if the document has gone.
async fn wait_in(document: &Document, method: &str, argument: Remote) -> Result<bool> {
    match document.ask(method, argument).await {
        Err(error) if is_navigated_away(&error) => {
            // The events for the next document arrive before this reply.
            let _ = document.session.round_trip().await;
            Ok(false)
        }
        ended => ended,
    }
}
