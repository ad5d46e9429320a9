//! A page sends its last requests after its tab has gone: from `pagehide`, by `fetchLater`, and by their redirects.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::tab::Tab;
use crate::watched::Watched;

const FRAMES_KEPT: usize = 10_000;
/// How long after its tab has gone a page's last requests are waited for. No event tells of their end.
const LAST_REQUESTS: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct ClosedTabs(Watched<State>);

#[derive(Default)]
struct State {
    /// Oldest first.
    frames: VecDeque<String>,
    /// The target and the session of each tab that the browser has not yet reported gone.
    unloading: Vec<[String; 2]>,
    last_gone: Option<Instant>,
}

impl ClosedTabs {
    pub fn add(&self, tab: &Tab) {
        let frames = std::mem::take(&mut tab.state.lock().frame_history);
        let state = &mut *self.0.lock();
        state.frames.extend(frames.into_iter().chain([tab.main_frame.clone()]));
        state.frames.drain(..state.frames.len().saturating_sub(FRAMES_KEPT));
        state.unloading.push([tab.main_frame.clone(), tab.session.id().to_owned()]);
    }

    /// Backends differ in whether they report the end of the target or of its session.
    pub fn note_gone(&self, id: &str) {
        self.0.update(|state| {
            if state.unloading.extract_if(.., |ids| ids.iter().any(|it| it == id)).count() > 0 {
                state.last_gone = Some(Instant::now());
            }
        });
    }

    pub fn had_frame(&self, frame: &str) -> bool {
        self.0.lock().frames.iter().any(|it| it == frame)
    }

    pub async fn wait_for_last_requests(&self) {
        if let Some(gone) = self.0.wait_for(|state| state.unloading.is_empty().then_some(state.last_gone)).await {
            sleep_until(gone + LAST_REQUESTS).await;
        }
    }
}
