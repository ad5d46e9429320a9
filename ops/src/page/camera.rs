//! Pictures that are kept, in a journal or a video. They show no secret field, no refused site and no person's input.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::future::{join_all, try_join_all};
use serde::Deserialize;

use super::action::Setback;
use super::wait::Until;
use super::{Driver, is_navigated_away};
use crate::cdp::{document_gone, page};
use crate::error::Result;
use crate::json;
use crate::policy::Policy;
use crate::tab::document::Document;
use crate::tab::{State, Tab};

const SCRIPT: &str = concat!("(globalThis.blanking ??= ", include_str!(concat!(env!("OUT_DIR"), "/blanking.js")), ")");
const QUALITY: i64 = 70;

/// Why a tab is not pictured.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blank {
    Person,
    Refused,
    Dialog,
    Unreachable,
}

/// All that decides what a picture of a tab may show. One that was drawn while this changed is not kept.
#[derive(Debug, PartialEq, Eq)]
pub struct Scene {
    pub blank: Option<Blank>,
    pub has_refused_frames: bool,
    /// Each frame's document.
    documents: Vec<Option<u64>>,
}

/// A picture of the viewport.
#[derive(Debug, Clone, PartialEq)]
pub struct Still {
    /// In base64.
    pub jpeg: String,
    /// In CSS pixels.
    pub viewport: [f64; 2],
}

/// Keeps the secret fields of a tab's documents blank, until it is dropped.
pub struct Covers {
    id: u64,
    /// The main one first.
    documents: Vec<Arc<Document>>,
    viewport: [f64; 2],
}

/// Has the fields that get input meanwhile covered in every later picture.
pub(super) struct SecretEntry(Vec<Arc<Document>>);

impl Blank {
    pub fn words(self) -> &'static str {
        match self {
            Self::Person => "A person had the tab.",
            Self::Refused => "The tab showed a site that the script may not see.",
            Self::Dialog => "A dialog was open.",
            Self::Unreachable => "The page did not answer.",
        }
    }
}

impl Scene {
    pub fn of(tab: &Tab, state: &State, policy: &Policy) -> Self {
        let is_refused = |frame: &crate::tab::frames::Frame| !policy.is_open() && frame.is_refused(policy);
        let blank = match state.frames.get(&tab.main_frame) {
            _ if tab.is_with_person(state) => Some(Blank::Person),
            _ if state.ending.is_some() || state.health.is_crashed => Some(Blank::Unreachable),
            // The browser's page for a denied site names it.
            Some(main) if !policy.is_open() && main.check(policy, crate::policy::Permission::Access).is_err() => {
                Some(Blank::Refused)
            }
            _ => None,
        };
        let documents = state.frames.iter().map(|frame| frame.document.as_ref().map(|it| it.id)).collect();
        Self { blank, has_refused_frames: state.frames.iter().any(is_refused), documents }
    }
}

impl Covers {
    /// The browser's time, in seconds since 1970.
    pub async fn now(&self) -> Result<f64> {
        self.documents.first().ok_or_else(document_gone)?.evaluate_isolated("Date.now() / 1000").await
    }
}

impl Drop for Covers {
    fn drop(&mut self) {
        self.documents.iter().for_each(|it| it.post_isolated(&format!("globalThis.blanking?.release({})", self.id)));
    }
}

impl Drop for SecretEntry {
    fn drop(&mut self) {
        self.0.iter().for_each(|document| document.post_isolated("globalThis.blanking?.endSecret()"));
    }
}

impl Driver<'_> {
    pub fn scene(&self) -> Scene {
        Scene::of(self.tab, &self.tab.state.lock(), &self.browser.policy)
    }

    /// It waits for a page that hangs, so give it a time limit.
    pub async fn still(&self) -> Result<Still, Blank> {
        let taking = self.retry(|_| async {
            let scene = self.scene();
            if let Some(blank) = scene.blank {
                return Ok(Err(blank));
            }
            let taken = async {
                // A script's own screenshot must not get our covers, nor ours its masks and labels.
                let _turn = self.tab.input_turn.lock().await;
                self.still_behind(&self.cover_secrets().await?).await
            };
            match self.while_unchanged(&scene, taken).await {
                Some(Err(error)) if !is_navigated_away(&error) => Err(error.into()),
                Some(Ok(still)) => Ok(Ok(still)),
                _ => Err(Setback::Blocked(document_gone(), Until::TabAnswers)),
            }
        });
        tokio::select! {
            biased;
            () = self.tab.state.wait_until(|state| state.dialogs.open.is_some()) => Err(Blank::Dialog),
            taken = taking => taken.unwrap_or(Err(Blank::Unreachable)),
        }
    }

    /// `None` if the scene is no longer this one when `work` ends, or before.
    pub async fn while_unchanged<T>(&self, scene: &Scene, work: impl Future<Output = T>) -> Option<T> {
        let has_changed = |state: &State| Scene::of(self.tab, state, &self.browser.policy) != *scene;
        tokio::select! {
            biased;
            () = self.tab.state.wait_until(has_changed) => None,
            done = work => (self.scene() == *scene).then_some(done),
        }
    }

    pub async fn cover_secrets(&self) -> Result<Covers> {
        static LAST: AtomicU64 = AtomicU64::new(0);
        self.watch_frame(&self.tab.main_frame, |frame| frame.document.as_ref().map(drop)).await?;
        let (id, documents) = (LAST.fetch_add(1, Ordering::Relaxed), self.pictured_documents());
        let mut covers = Covers { id, documents, viewport: [0.0; 2] };
        let held = covers.documents.iter().map(async |document| {
            let is_frame = document.frame != self.tab.main_frame;
            document.evaluate_isolated::<[f64; 2]>(&format!("{SCRIPT}.hold({id}, {is_frame})")).await
        });
        let viewports = try_join_all(held).await?;
        covers.viewport = *viewports.first().ok_or_else(document_gone)?;
        Ok(covers)
    }

    pub async fn still_behind(&self, covers: &Covers) -> Result<Still> {
        #[derive(Deserialize)]
        struct Captured {
            data: String,
        }
        let capture = page::CaptureScreenshotParams {
            format: Some(page::CaptureScreenshotFormat::Jpeg),
            quality: Some(QUALITY),
            optimize_for_speed: Some(true),
            ..Default::default()
        };
        let _drawing = self.keep_drawing();
        let captured = self.capture_permitted(|| self.tab.session.send(capture.clone())).await?;
        Ok(Still { jpeg: json::read::<Captured>(captured.get())?.data, viewport: covers.viewport })
    }

    /// Call before a stored secret is typed, since its field may look like any other.
    pub(super) async fn begin_secret_entry(&self) -> SecretEntry {
        let may_receive = |document: &Arc<Document>| {
            self.tab.state.lock().frames.get(&document.frame).is_some_and(|frame| self.check_receiver(frame).is_ok())
        };
        let entry = SecretEntry(self.pictured_documents().into_iter().filter(may_receive).collect());
        let begin = format!("{SCRIPT}.beginSecret() ?? null");
        // A document that has gone gets no input either.
        join_all(entry.0.iter().map(|document| document.evaluate_isolated::<()>(&begin))).await;
        entry
    }

    fn pictured_documents(&self) -> Vec<Arc<Document>> {
        let (frames, policy) = (&self.tab.state.lock().frames, &self.browser.policy);
        let pictured = frames.iter().filter(|frame| policy.is_open() || !frame.is_refused(policy));
        pictured.filter_map(|frame| frame.document.clone()).collect()
    }
}
