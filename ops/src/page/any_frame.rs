//! `frameLocator()` without a selector: a locator that starts in whichever frame it matches in.

use futures_util::future::{FutureExt, join_all};
use tokio::time::timeout;

use super::action::{Attempt, Setback};
use super::engine::Operation;
use super::hang::PROBE;
use super::locate::{Found, Target};
use super::{Driver, Query};
use crate::codes;
use crate::tab::State;
use crate::tab::document::DocumentRef;

const ANY_FRAME_STEP: &str = r#"{"kind":"anyFrame"}"#;

impl Target {
    /// The rest of a locator that starts in any frame.
    pub(super) fn after_any_frame(&self) -> Option<Self> {
        let (first, rest) = self.steps.split_first()?;
        (first.get() == ANY_FRAME_STEP).then(|| Self { steps: rest.to_vec(), ..self.clone() })
    }
}

impl Driver<'_> {
    /// The one document, in or below the request's frame, in which `target` matches. Refused frames are not searched.
    pub(super) async fn place_matching(&self, target: &Target) -> Attempt<Option<DocumentRef>> {
        let places: Vec<_> = {
            let state = self.tab.state.lock();
            let frames = state.frames.iter().filter(|frame| is_within(&state, &frame.id, self.frame));
            frames
                .filter(|frame| !frame.is_refused(&self.browser.policy))
                .filter_map(|it| it.document.clone())
                .collect()
        };
        let count_in = async |place: DocumentRef| {
            let placed = Target { place: Some(place.clone()), ..target.clone() };
            let counting = self.attempt_in_place(&placed, Operation::Query(&Query::Count)).boxed();
            match timeout(PROBE, counting).await {
                Ok(Ok(Found::<usize> { value: 1.., .. })) => Ok(Some(place)),
                Ok(Err(Setback::Failed(error))) if error.is(codes::BAD_SELECTOR) => Err(error),
                // A frame that hangs or is on its way to another page has no matches for now.
                _ => Ok(None),
            }
        };
        let counted = join_all(places.iter().map(|document| count_in(document.place()))).await;
        let mut matching = counted.into_iter().filter_map(Result::transpose).collect::<Result<Vec<_>, _>>()?;
        if matching.len() > 1 {
            let message = format!("{} matches elements in {} frames", target.text, matching.len());
            return Err(codes::AMBIGUOUS.error(message).with_hint("Name the frame: frameLocator(selector).").into());
        }
        Ok(matching.pop())
    }
}

fn is_within(state: &State, frame: &str, outer: &str) -> bool {
    std::iter::successors(Some(frame), |id| state.frames.get(id)?.parent.as_deref()).any(|id| id == outer)
}
