//! Films one tab: follows what it may show, and hands the newest of that to the encoder as fast as it takes it.

use std::collections::HashMap;
use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::Value;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::Decoration;
use crate::browser::Browser;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::outbox::Topic;
use crate::page::Driver;
use crate::page::camera::{Blank, Covers, Scene, Still};
use crate::policy::Permission;
use crate::progress::Progress;
use crate::tab::context::options::Size;
use crate::tab::{Tab, TabId};
use crate::video::{Encoder, Film, LARGEST_VIDEO, VideoFrame};
use crate::watched::Watched;

/// No event of the tab's tells of a take-over or of a change to the policy, so the scene is checked this often too.
const BETWEEN_CHECKS: Duration = Duration::from_millis(200);
/// A frame is repeated this often, for players that do not hold one for long.
const LONGEST_FRAME: Duration = Duration::from_millis(500);
/// How long the last frame is shown.
const TAIL: Duration = Duration::from_millis(500);
const LAST_PICTURE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Filming {
    pub id: usize,
    pub browser: Arc<Browser>,
    pub tab: TabId,
    pub path: Option<PathBuf>,
    pub size: Size,
    pub fps: f64,
    pub frame_quality: Option<u8>,
    pub decorations: Arc<Watched<HashMap<TabId, Decoration>>>,
}

/// What the tab last showed, if anything yet.
type Latest = Watched<Option<Arc<Result<Still, Blank>>>>;

impl Filming {
    /// Until the tab closes or `stop` is cancelled. Gives the file.
    pub async fn run(&self, encoder: &Encoder, stop: &CancellationToken) -> Result<Option<PathBuf>> {
        let (mut film, latest) = (encoder.begin(self.size, self.fps).await?, Latest::default());
        let ended = CancellationToken::new();
        let following = async {
            stop.run_until_cancelled(self.follow(&latest)).await;
            // The page may not have drawn what the script did last.
            if let Some(tab) = self.held_tab() {
                let progress = Progress::default();
                let driver = Driver::new(&self.browser, &tab, None, &progress, Permission::Access);
                if let Ok(Ok(still)) = timeout(LAST_PICTURE_TIMEOUT, Box::pin(driver.still())).await {
                    show(&latest, Ok(still));
                }
            }
            ended.cancel();
            std::future::pending::<Infallible>().await
        };
        let length = tokio::select! {
            length = self.encode(&mut film, &latest, &ended) => length?,
            never = following => match never {},
        };
        let file = film.finish(length).await?;
        self.path.as_ref().map(|path| self.browser.policy.files().write(path, &file)).transpose()
    }

    fn held_tab(&self) -> Option<Arc<Tab>> {
        self.browser.tabs.held().into_iter().find(|tab| tab.id == self.tab)
    }

    fn interval(&self) -> Duration {
        Duration::from_secs_f64(1.0 / self.fps)
    }

    /// Until the session no longer has the tab. One that we have attached to again is another `Tab`.
    async fn follow(&self, latest: &Latest) {
        // Each set is kept until the next is in place, so that no field shows in between.
        let mut covers = None;
        while let Some(tab) = self.held_tab() {
            let progress = Progress::default();
            let driver = Driver::new(&self.browser, &tab, None, &progress, Permission::Access);
            let scene = driver.scene();
            let filming = async {
                match scene.blank {
                    // A person needs to see the fields.
                    Some(blank @ (Blank::Person | Blank::Refused)) => {
                        covers = None;
                        show(latest, Err(blank));
                    }
                    Some(_) => {}
                    // The next round tries again.
                    None => drop(self.follow_scene(&driver, &tab, &scene, &mut covers, latest).await),
                }
                sleep(BETWEEN_CHECKS).await;
            };
            Box::pin(driver.while_unchanged(&scene, filming)).await;
        }
    }

    async fn follow_scene(
        &self,
        driver: &Driver<'_>,
        tab: &Arc<Tab>,
        scene: &Scene,
        covers: &mut Option<Covers>,
        latest: &Latest,
    ) -> Result<()> {
        let covers = covers.insert(driver.cover_secrets().await?);
        let show_in_scene = |still| (driver.scene() == *scene).then(|| show(latest, Ok(still)));
        // Only a picture that we ask for can have the refused frames taken out of it.
        if show_in_scene(driver.still_behind(covers).await?).is_none() || scene.has_refused_frames {
            return Ok(());
        }
        // What was drawn earlier may be the last page, or lack the covers.
        let (covered_at, mut pictures) = (covers.now().await?, tab.pictures());
        pictures.interval = self.interval();
        let changed = async {
            while driver.scene() == *scene {
                sleep(BETWEEN_CHECKS).await;
            }
        };
        let showing = async {
            loop {
                let picture = pictures.next().await;
                if picture.metadata.timestamp.is_some_and(|drawn_at| drawn_at > covered_at) {
                    let viewport = [picture.metadata.device_width, picture.metadata.device_height];
                    show_in_scene(Still { jpeg: picture.data.clone(), viewport });
                }
            }
        };
        tokio::select! {
            () = changed => Ok(()),
            ended = showing => ended,
        }
    }

    /// Gives the video's length.
    async fn encode(&self, film: &mut Film<'_>, latest: &Latest, ended: &CancellationToken) -> Result<Duration> {
        ended.run_until_cancelled(latest.wait_until(Option::is_some)).await;
        let (start, mut drawn, mut number) = (Instant::now(), None, None::<u32>);
        loop {
            let (is_last, began) = (ended.is_cancelled(), Instant::now());
            let (shown, layers) = (latest.lock().clone(), self.layers_in(&self.decorations.lock()));
            let frame = frame_of(shown.as_deref(), layers.clone());
            if drawn.as_ref() != Some(&frame) {
                film.draw(&frame).await?;
                self.send_frame(film, &frame).await?;
                drawn = Some(frame);
            }
            let due = (began - start).div_duration_f64(self.interval()) as u32;
            let now = self.interval() * *number.insert(number.map_or(0, |last| due.max(last + 1)));
            if self.path.is_some() {
                film.encode(now).await?;
            }
            if film.is_full() {
                let text = format!("The video of tab {} ends at its limit of {} MiB.", self.tab, LARGEST_VIDEO >> 20);
                self.browser.services.outbox.notify(NoticeKind::Warning, self.id, text);
            }
            if is_last || film.is_full() {
                return Ok(now + TAIL);
            }
            let is_newer = |now: &Option<Arc<_>>| now.as_ref().map(Arc::as_ptr) != shown.as_ref().map(Arc::as_ptr);
            tokio::select! {
                () = latest.wait_until(is_newer) => {}
                () = self.decorations.wait_until(|all| self.layers_in(all) != layers) => {}
                () = sleep(LONGEST_FRAME) => {}
                () = ended.cancelled() => continue,
            }
            sleep_until(began + self.interval()).await;
        }
    }

    fn layers_in(&self, all: &HashMap<TabId, Decoration>) -> Vec<Value> {
        all.get(&self.tab).into_iter().flat_map(|it| it.layers.iter().chain(&it.action)).cloned().collect()
    }

    async fn send_frame(&self, film: &Film<'_>, frame: &VideoFrame) -> Result<()> {
        let Some(quality) = self.frame_quality else { return Ok(()) };
        let time = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let viewport = frame.viewport.unwrap_or([self.size.width.into(), self.size.height.into()]);
        let detail = (film.jpeg(quality).await?, time, viewport);
        self.browser.services.outbox.emit(self.tab, Topic::VideoFrame, detail);
        Ok(())
    }
}

fn show(latest: &Latest, shown: Result<Still, Blank>) {
    latest.update(|latest| *latest = Some(Arc::new(shown)));
}

fn frame_of(shown: Option<&Result<Still, Blank>>, layers: Vec<Value>) -> VideoFrame {
    match shown {
        Some(Ok(Still { jpeg, viewport })) => {
            VideoFrame { jpeg: Some(jpeg.clone()), viewport: Some(*viewport), layers }
        }
        Some(Err(blank)) => VideoFrame::blank(blank.words()),
        None => VideoFrame::default(),
    }
}
