//! The page driver: what scripts do to the documents of a tab.

mod action;
mod any_frame;
mod assets;
pub mod camera;
pub mod capture;
mod clipboard;
pub mod dev;
mod drag;
mod engine;
pub mod evaluate;
pub mod forms;
mod gesture;
mod hang;
pub mod input;
mod large_arguments;
pub mod locate;
mod located;
pub mod navigation;
mod pane;
mod pdf;
mod pick;
pub mod pointer;
pub mod pointing;
mod prompt;
pub mod raw_cdp;
mod refused;
mod routine;
pub mod secret;
pub mod snapshot;
mod supervise;
mod typing;
mod upload;
pub mod view;
mod wait;
mod webmcp;
mod yielding;

use std::collections::HashMap;
use std::sync::Arc;

pub use engine::{ElementState, Query};
use parking_lot::Mutex;
pub use supervise::Delivery;

use crate::browser::Browser;
use crate::codes;
use crate::error::{Error, Result};
use crate::policy::Permission;
use crate::progress::Progress;
use crate::secrets::Secret;
use crate::tab::Tab;
use crate::tab::document::{Document, DocumentRef, is_navigated_away};
use crate::tab::effects::Cause;
use crate::tab::frames::{Frame, frame_crashed};

/// Carries out one request on one frame of a tab.
pub struct Driver<'a> {
    pub browser: &'a Browser,
    pub tab: &'a Tab,
    pub frame: &'a str,
    pub progress: &'a Progress,
    permission: Permission,
    /// What is being typed, if it is a secret.
    secret: Option<&'a Secret>,
    /// It works for a person in the live view, so their pause does not hold it.
    is_persons: bool,
    trail: Mutex<Trail>,
}

/// Where the request last was, to explain it if time runs out.
#[derive(Default)]
struct Trail {
    document: Option<Arc<Document>>,
    /// Every document that it has been to, by frame.
    documents: HashMap<String, Arc<Document>>,
    has_acted: bool,
    /// The last problem with a locator, the locator's text, and where to ask for more.
    blocked: Option<(Error, String, wait::Watch)>,
    /// The page is busy for a while with merely taking in a large argument.
    argument_megabytes: u64,
    /// How many characters of a text have been sent, and of how many.
    typed: Option<(usize, usize)>,
}

impl<'a> Driver<'a> {
    pub fn new(
        browser: &'a Browser,
        tab: &'a Tab,
        frame: Option<&'a str>,
        progress: &'a Progress,
        permission: Permission,
    ) -> Self {
        Self {
            browser,
            tab,
            frame: frame.unwrap_or(&tab.main_frame),
            progress,
            permission,
            secret: None,
            is_persons: false,
            trail: Mutex::default(),
        }
    }

    /// The same request, starting from another frame of the tab.
    fn in_frame(&self, frame: &'a str) -> Self {
        Self::new(self.browser, self.tab, Some(frame), self.progress, self.permission)
    }

    /// A frame's document, once it has one and if the policy permits this request. Handlers have no other way to a
    /// document.
    async fn document(&self, frame: &str) -> Result<Arc<Document>> {
        let document = self.watch_frame(frame, |frame| self.permitted_document(frame)).await??;
        self.trail.lock().document = Some(document.clone());
        Ok(document)
    }

    /// Has the tab follow the effects of what this request does next.
    pub fn follow(&self, cause: Cause) {
        let (mut documents, had_acted) = {
            let mut trail = self.trail.lock();
            (trail.documents.values().cloned().collect::<Vec<_>>(), std::mem::replace(&mut trail.has_acted, true))
        };
        self.tab.state.update(|state| {
            documents.extend(state.frames.get(self.frame).and_then(|frame| frame.document.clone()));
            state.network.effects.begin(cause, &documents);
            state.person.script_acts(cause);
            if !had_acted {
                state.network.effects.call_began();
            }
        });
    }

    fn permitted_document(&self, frame: &Frame) -> Option<Result<Arc<Document>>> {
        if frame.has_crashed {
            return Some(Err(frame_crashed()));
        }
        let document = frame.document.clone()?;
        self.trail.lock().documents.insert(frame.id.clone(), document.clone());
        Some(self.check_frame(frame).map(|()| document))
    }

    fn check_frame(&self, frame: &Frame) -> Result<()> {
        frame.check(&self.browser.policy, self.permission)?;
        // Merely reading an embedded frame does not count as using its site.
        let only_looks = self.permission == Permission::Access && self.progress.outcome().is_none();
        let is_used = self.permission != Permission::Tabs && (frame.parent.is_none() || !only_looks);
        frame.site().ok().flatten().filter(|_| is_used).map_or(Ok(()), |site| self.browser.policy.use_site(&site))
    }

    /// The document or the worker that a handle came from, if it is still there.
    fn document_at(&self, place: &DocumentRef) -> Result<Arc<Document>> {
        if let Some(worker) = self.tab.permitted_worker(&place.frame, self.permission) {
            return worker;
        }
        let state = self.tab.state.lock();
        let document =
            self.permitted_document(state.frames.get(&place.frame).ok_or_else(frame_detached)?).transpose()?;
        document
            .filter(|document| document.id == place.document)
            .ok_or_else(|| codes::BAD_HANDLE.error("the handle is from a page that has been navigated away from"))
    }

    async fn watch_frame<T>(&self, frame: &str, mut look: impl FnMut(&Frame) -> Option<T>) -> Result<T> {
        self.tab
            .state
            .wait_for(|state| {
                state.frames.get(frame).map_or_else(|| Some(Err(frame_detached())), |it| look(it).map(Ok))
            })
            .await
    }
}

impl Drop for Driver<'_> {
    fn drop(&mut self) {
        if self.trail.get_mut().has_acted {
            self.tab.state.update(|state| state.network.effects.call_ended());
        }
    }
}

fn frame_detached() -> Error {
    codes::FRAME_DETACHED.error("Frame was detached")
}
