//! The videos that a script records of its tabs.

mod filming;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, join_all};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use self::filming::Filming;
use super::Session;
use crate::codes;
use crate::error::Result;
use crate::json::write;
use crate::notice::NoticeKind;
use crate::policy::FileCall;
use crate::tab::TabId;
use crate::tab::context::options::Size;
use crate::video::Encoder;
use crate::watched::Watched;

const MOST_AT_ONCE: usize = 16;
const LONGEST_SIDE: u16 = 4096;
const MOST_FPS: f64 = 60.0;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum VideoRequest {
    /// Answered with the video's id and its whole path.
    Start(Start),
    /// Answered once the file is written.
    Stop(usize),
    /// These two wait for the video to end.
    Delete(usize),
    SaveAs {
        id: usize,
        path: PathBuf,
    },
    Decorate {
        tab: String,
        decoration: Decoration,
    },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Start {
    tab: String,
    pub path: Option<PathBuf>,
    size: Size,
    fps: f64,
    /// Of the JPEG that the client is sent for each frame, if it wants them.
    frame_quality: Option<u8>,
}

/// What is drawn over a tab's videos.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct Decoration {
    layers: Vec<Value>,
    /// How actions are shown, if they are.
    actions: Option<ActionStyle>,
    #[serde(skip)]
    action: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
struct ActionStyle {
    /// In milliseconds.
    duration: u32,
    #[serde(flatten)]
    look: Map<String, Value>,
}

#[derive(Default)]
pub struct Videos {
    /// By id.
    all: Mutex<Vec<Video>>,
    encoder: Mutex<Arc<OnceCell<Encoder>>>,
    decorations: Arc<Watched<HashMap<TabId, Decoration>>>,
}

#[derive(Clone)]
struct Video {
    tab: TabId,
    stop: CancellationToken,
    /// Gives its file, if it has one.
    ended: Shared<BoxFuture<'static, Result<Option<PathBuf>>>>,
}

impl Videos {
    pub async fn answer(&self, session: &Session, request: VideoRequest) -> Result<String> {
        match request {
            VideoRequest::Start(start) => write(&self.start(session, start).await?),
            VideoRequest::Stop(id) => write(&self.get(id).inspect(|video| video.stop.cancel())?.ended.await?),
            VideoRequest::Delete(id) => {
                let file = self.get(id)?.ended.await?.filter(|file| file.exists());
                let remove = |path| session.policy().files().perform(&FileCall::Remove { path, folder: false }, &[]);
                write(&file.map(remove).transpose().map(drop)?)
            }
            VideoRequest::SaveAs { id, path } => {
                let (files, file) = (session.policy().files(), self.get(id)?.ended.await?.unwrap_or_default());
                write(&files.copy(&file, &path)?)
            }
            VideoRequest::Decorate { tab, decoration } => {
                let id = session.browser_of(&tab).tabs.get(&tab)?.id;
                write(&self.decorations.update(|all| drop(all.insert(id, decoration))))
            }
        }
    }

    /// Whether a video is showing the tab's actions.
    pub fn shows_actions(&self, tab: TabId) -> bool {
        self.decorations.lock().get(&tab).is_some_and(|it| it.actions.is_some())
            && self.all.lock().iter().any(|video| video.tab == tab && video.is_running())
    }

    /// Returns once it has been shown for as long as the script asked.
    pub async fn show_action(&self, tab: TabId, title: &str, target: Option<[f64; 4]>) {
        let set = |action| self.decorations.update(|all| all.get_mut(&tab).map(|it| it.action = action));
        let style = self.decorations.lock().get(&tab).and_then(|it| it.actions.clone());
        let Some(ActionStyle { duration, mut look }) = style else { return };
        look.extend(
            [("kind", json!("action")), ("title", json!(title)), ("target", json!(target))]
                .map(|(name, it)| (name.into(), it)),
        );
        set(Some(look.into()));
        scopeguard::defer! { set(None); }
        tokio::time::sleep(Duration::from_millis(duration.into())).await;
    }

    /// Saves every video as it stands, and ends the encoder's browser.
    pub async fn stop_all(&self) {
        let all = self.all.lock().clone();
        all.iter().for_each(|video| video.stop.cancel());
        join_all(all.into_iter().map(|video| video.ended)).await;
        self.decorations.lock().clear();
        std::mem::take(&mut *self.encoder.lock());
    }

    async fn start(&self, session: &Session, start: Start) -> Result<(usize, Option<PathBuf>)> {
        let Start { tab, path, size, fps, frame_quality } = start;
        let browser = session.browser_of(&tab);
        let tab = browser.tabs.get(&tab)?.id;
        if [size.width, size.height].iter().any(|side| !(2..=LONGEST_SIDE).contains(side)) {
            return Err(codes::BAD_ARGUMENT.error(format!("size: expected sides from 2 to {LONGEST_SIDE}")));
        }
        if !(1.0..=MOST_FPS).contains(&fps) {
            return Err(codes::BAD_ARGUMENT.error(format!("fps: expected a number from 1 to {MOST_FPS}")));
        }
        // A path that may not be written is refused now, and not when the video is over.
        let path = path.map(|path| browser.policy.files().write(&path, &[])).transpose()?;
        let encoder = self.encoder.lock().clone();
        encoder.get_or_try_init(|| Box::pin(Encoder::launch(&session.first))).await?;
        let mut all = self.all.lock();
        if all.iter().filter(|video| video.is_running()).count() >= MOST_AT_ONCE {
            let error = codes::TOO_MANY_TABS.error(format!("{MOST_AT_ONCE} videos are being recorded already"));
            return Err(error.with_hint("Close a tab that is being recorded, or stop its screencast."));
        }
        let (id, stop, outbox) = (all.len(), CancellationToken::new(), browser.services.outbox.clone());
        let decorations = self.decorations.clone();
        let filming = Filming { id, browser, tab, path: path.clone(), size, fps, frame_quality, decorations };
        let stopping = stop.clone();
        let task = tokio::spawn(async move {
            let _stopped = stopping.clone().drop_guard();
            let Some(encoder) = encoder.get() else { return Ok(None) };
            filming.run(encoder, &stopping).await.inspect_err(|error| {
                outbox.notify(NoticeKind::Warning, id, format!("The video of tab {tab} is lost: {}.", error.message));
            })
        });
        let ended = task.map(|ended| ended.unwrap_or_else(|cause| Err(codes::ENCODER.error(cause.to_string()))));
        all.push(Video { tab, stop, ended: ended.boxed().shared() });
        Ok((id, path))
    }

    fn get(&self, id: usize) -> Result<Video> {
        self.all.lock().get(id).cloned().ok_or_else(|| codes::BAD_ARGUMENT.error("there is no such video"))
    }
}

impl Drop for Videos {
    fn drop(&mut self) {
        self.all.get_mut().iter().for_each(|video| video.stop.cancel());
    }
}

impl Video {
    fn is_running(&self) -> bool {
        !self.stop.is_cancelled()
    }
}
