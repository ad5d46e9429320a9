//! A tab has one screencast, which the live view, videos and screenshots share.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::time::{Instant, sleep_until, timeout};

use super::Tab;
use crate::cdp::events::Picture;
use crate::cdp::{Reply, page};
use crate::error::Result;
use crate::json::Raw;

/// The browser sends the next picture only after an ack, so delaying acks bounds what watching costs.
const BETWEEN_PICTURES: Duration = Duration::from_millis(60);
/// After this long without a picture, the page has come to rest.
const REST: Duration = Duration::from_millis(250);
const LONGEST_SIDE: i64 = 1920;
const QUALITY: i64 = 80;

#[derive(Default)]
pub struct Screencast {
    viewers: usize,
    captures: usize,
    /// Whether the script has started it by raw CDP, which keeps the tab drawing too.
    is_scripts: bool,
    latest: Option<Arc<Picture>>,
    /// The pictures that we have yet to acknowledge.
    owed: VecDeque<i64>,
    /// The browser drops pictures while several are unacknowledged, and does not resend the last one dropped.
    may_be_behind: bool,
    /// The browser refuses to start one while a navigation commits.
    start: Option<Reply>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Off,
    Scripts,
    /// A hidden tab draws no frames, so a screenshot hangs (crbug.com/377715191). Any screencast makes it draw.
    Drawing,
    Shown,
}

/// Keeps a tab drawing, for a screenshot, a pointer action or a wait.
pub struct Drawing<'a>(&'a Tab);

/// Gives the pictures of a tab, until it is dropped.
pub struct Pictures {
    pub tab: Arc<Tab>,
    given: Option<Arc<Picture>>,
    /// The least time between two.
    pub interval: Duration,
    next_receipt: Instant,
    has_restarted: bool,
}

impl Screencast {
    fn mode(&self) -> Mode {
        match (self.viewers, self.captures) {
            (0, _) if self.is_scripts => Mode::Scripts,
            (0, 0) => Mode::Off,
            (0, _) => Mode::Drawing,
            _ => Mode::Shown,
        }
    }
}

impl Tab {
    pub fn keep_drawing(&self) -> Drawing<'_> {
        self.change_screencast(|cast| cast.captures += 1);
        Drawing(self)
    }

    pub fn pictures(self: &Arc<Self>) -> Pictures {
        self.change_screencast(|cast| cast.viewers += 1);
        let interval = BETWEEN_PICTURES;
        Pictures { tab: self.clone(), given: None, interval, next_receipt: Instant::now(), has_restarted: false }
    }

    /// Starts the script's own. Ours makes way for it, since the browser runs only one.
    pub async fn start_scripts_screencast(&self, start: impl FnOnce() -> Reply) -> Result<Raw> {
        let was_running = self.screencast.lock().is_scripts;
        self.change_screencast(|cast| cast.is_scripts = true);
        start().await.inspect_err(|_| self.change_screencast(|cast| cast.is_scripts &= was_running))
    }

    /// Call once the script's command to stop it has been sent.
    pub fn scripts_screencast_stopped(&self) {
        self.change_screencast(|cast| cast.is_scripts = false);
    }

    /// Whether a live view or a video shows it.
    pub fn is_shown(&self) -> bool {
        self.screencast.lock().viewers > 0
    }

    pub(super) fn picture_drawn(&self, picture: Picture) {
        self.screencast.update(|cast| {
            if cast.mode() == Mode::Shown {
                cast.may_be_behind |= !cast.owed.is_empty();
                cast.owed.push_back(picture.session_id);
                cast.latest = Some(Arc::new(picture));
            }
        });
    }

    fn change_screencast(&self, change: impl FnOnce(&mut Screencast)) {
        let cast = &mut *self.screencast.lock();
        let before = cast.mode();
        change(cast);
        if cast.mode() != before {
            cast.latest = None;
            self.restart_screencast(cast);
        }
    }

    fn restart_screencast(&self, cast: &mut Screencast) {
        (cast.owed, cast.may_be_behind) = Default::default();
        // A viewer ends the script's.
        cast.is_scripts &= cast.viewers == 0;
        self.session.post(page::StopScreencastParams::default());
        let start = page::StartScreencastParams::builder();
        let start = match cast.mode() {
            Mode::Off | Mode::Scripts => return,
            Mode::Drawing => start.max_width(1).max_height(1).every_nth_frame(1000),
            Mode::Shown => (start.format(page::StartScreencastFormat::Jpeg).quality(QUALITY))
                .max_width(LONGEST_SIDE)
                .max_height(LONGEST_SIDE),
        };
        cast.start = Some(self.session.send(start.build()));
    }
}

impl Pictures {
    /// The newest picture, once there is one that has not been given yet.
    pub async fn next(&mut self) -> Arc<Picture> {
        loop {
            sleep_until(self.next_receipt).await;
            let cast = &self.tab.screencast;
            let receipt = cast.lock().owed.pop_front();
            if let Some(receipt) = receipt {
                self.tab.session.post(page::ScreencastFrameAckParams::new(receipt));
                self.next_receipt = Instant::now() + self.interval;
            }
            let is_new = |picture: &Arc<Picture>| self.given.as_ref().is_none_or(|given| !Arc::ptr_eq(given, picture));
            let unseen = |cast: &Screencast| cast.latest.clone().filter(is_new);
            let found = unseen(&cast.lock());
            if let Some(picture) = found {
                return self.given.insert(picture).clone();
            }
            let changed = || cast.wait_until(|cast| !cast.owed.is_empty() || unseen(cast).is_some());
            if timeout(REST, changed()).await.is_ok() {
                continue;
            }
            let start = OptionFuture::from(cast.lock().start.take());
            tokio::select! {
                started = start => if let Some(Err(_)) = started {
                    self.tab.restart_screencast(&mut cast.lock());
                    continue;
                },
                () = changed() => continue,
            }
            // Never twice in a row, since a start may itself bring several pictures.
            self.has_restarted = std::mem::take(&mut cast.lock().may_be_behind) && !self.has_restarted;
            if self.has_restarted {
                self.tab.restart_screencast(&mut cast.lock());
            } else {
                changed().await;
            }
        }
    }
}

impl Drop for Pictures {
    fn drop(&mut self) {
        self.tab.change_screencast(|cast| cast.viewers -= 1);
    }
}

impl Drop for Drawing<'_> {
    fn drop(&mut self) {
        self.0.change_screencast(|cast| cast.captures -= 1);
    }
}
