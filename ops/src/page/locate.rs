//! Follows a locator through frames to its element, and tries again until the element is ready.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::engine::{Call, ElementState, Operation, Problem, Reply};
use super::{Driver, Query, frame_detached, is_navigated_away};
use crate::cdp::remote::Remote;
use crate::codes;
use crate::error::{Error, Result};
use crate::json::{self, Raw};
use crate::tab::document::{Document, Element, Handle, NodeId, Place};
use crate::tab::effects::Cause;

/// A locator, or an element handle.
#[derive(Debug, Clone, Deserialize)]
pub struct Target {
    /// Only the engine reads these.
    pub steps: Vec<Raw>,
    /// As the script wrote it.
    pub text: String,
    pub strict: bool,
    /// The one document in which the steps mean anything, if they start from a handle.
    pub place: Option<Place>,
}

pub enum Attempt<T> {
    Done(T),
    Blocked(Blocked),
}

/// Where to wait before the next attempt.
pub struct Blocked(Arc<Document>);

pub struct Found<T> {
    pub document: Arc<Document>,
    pub value: T,
}

impl Target {
    /// The element that this has led to, under the same name.
    pub(super) fn pinned_to(&self, element: &Element) -> Result<Self> {
        let step = json::read(&format!(r#"{{"kind":"node","node":{}}}"#, element.node))?;
        Ok(Self { steps: vec![step], text: self.text.clone(), strict: true, place: Some(element.document.place()) })
    }
}

impl Driver<'_> {
    pub async fn query(&self, target: &Target, query: &Query) -> Result<Raw> {
        Ok(self.find(target, Operation::Query(query)).await?.value)
    }

    pub async fn wait_for_element(&self, target: &Target, state: ElementState) -> Result<Option<Element>> {
        let found: Found<Option<NodeId>> = self.find(target, Operation::Node { state }).await?;
        Ok(found.value.map(|node| Element::new(&found.document, node)))
    }

    pub(super) async fn element(&self, target: &Target) -> Result<Element> {
        let found = self.find(target, Operation::Node { state: ElementState::Attached }).await?;
        Ok(Element::new(&found.document, found.value))
    }

    pub async fn element_handles(&self, target: &Target) -> Result<Vec<Handle>> {
        let found: Found<Vec<NodeId>> = self.find(target, Operation::Nodes).await?;
        Ok(found.value.iter().map(|node| Element::new(&found.document, *node).into_handle()).collect())
    }

    /// The frame that an element holds.
    pub async fn content_frame(&self, target: &Target) -> Result<Option<String>> {
        self.frame_within(&self.element(target).await?).await
    }

    /// The element that holds this frame.
    pub async fn frame_element(&self) -> Result<Handle> {
        let parent = self.watch_frame(self.frame, |frame| Some(frame.parent.clone())).await?;
        let parent = parent.ok_or_else(|| codes::BAD_ARGUMENT.error("the main frame has no frame element"))?;
        Ok(find_owner(&self.document(&parent).await?, self.frame).await?.into_handle())
    }

    /// Does an operation as soon as the page lets it.
    pub(super) async fn find<T: DeserializeOwned>(
        &self,
        target: &Target,
        operation: Operation<'_>,
    ) -> Result<Found<T>> {
        loop {
            match self.attempt(target, operation).await? {
                Attempt::Done(found) => return Ok(found),
                Attempt::Blocked(blocked) => self.wait_out(blocked).await?,
            }
        }
    }

    pub(super) async fn attempt<T: DeserializeOwned>(
        &self,
        target: &Target,
        operation: Operation<'_>,
    ) -> Result<Attempt<Found<T>>> {
        self.browser.services.controls.let_pass().await;
        if self.progress.obstacle().is_none() {
            self.progress.set_obstacle(Some(codes::TIMEOUT.error(format!("still looking for {}", target.text))));
        }
        let target = &*self.follow_refs(target)?;
        let mut document = match &target.place {
            Some(place) => self.document_at(place)?,
            None => self.document(self.frame).await?,
        };
        let mut steps = target.steps.as_slice();
        loop {
            let problem = match self.run(&document, Call { steps, strict: target.strict, operation }).await? {
                Some(Reply::Done(value)) => return Ok(Attempt::Done(Found { document, value })),
                Some(Reply::Failed(problem)) => return Err(problem.into_error(&target.text)),
                Some(Reply::NotReady(problem)) => problem.into_error(&target.text),
                Some(Reply::EnterFrame { node, consumed }) => match self.enter(Element::new(&document, node)).await? {
                    Some(inner) => {
                        (document, steps) = (inner, steps.get(consumed..).unwrap_or_default());
                        continue;
                    }
                    None => codes::MISSING.error(format!("{} is in a frame that has not loaded", target.text)),
                },
                None => return Ok(Attempt::Blocked(Blocked(document))),
            };
            if let Some(absent) = operation.when_absent().filter(|_| problem.is(codes::MISSING)) {
                return Ok(Attempt::Done(Found { document, value: json::read(absent)? }));
            }
            self.trail.lock().unmatched = Some(steps.to_vec());
            return Ok(self.blocked(document, problem));
        }
    }

    /// `None` if the document went away before anything was done to it.
    async fn run<T: DeserializeOwned>(
        &self,
        document: &Document,
        call: Call<'_, Operation<'_>>,
    ) -> Result<Option<Reply<T>>> {
        let changes_page = call.operation.changes_page();
        let outcome_before = self.progress.outcome();
        if changes_page {
            // Only a page that is answering is sent the change, so that one which hangs cannot make it later.
            match document.engine().await {
                Err(error) if is_navigated_away(&error) => return Ok(None),
                installed => installed?,
            };
            self.begin_acting(Cause::Input);
        }
        let reply = match document.ask("run", Remote::from_value(&call)).await {
            Err(error) if error.is(codes::DOCUMENT_GONE) || (error.is(codes::DOCUMENT_LOST) && !changes_page) => None,
            reply => Some(reply?),
        };
        if !matches!(reply, Some(Reply::Done(_))) {
            self.progress.set_outcome(outcome_before);
        }
        Ok(reply)
    }

    /// Waits for the next attempt, or leaves it to a client that has something to try first.
    pub(super) async fn wait_out(&self, blocked: Blocked) -> Result<()> {
        blocked.wait().await?;
        if self.progress.gives_way() { Err(codes::GAVE_WAY.error("the element is not ready")) } else { Ok(()) }
    }

    pub(super) fn blocked<T>(&self, document: Arc<Document>, obstacle: Error) -> Attempt<T> {
        crate::log::retry(&obstacle);
        self.progress.set_obstacle(Some(obstacle));
        Attempt::Blocked(Blocked(document))
    }

    pub(super) fn not_ready<T>(&self, document: &Arc<Document>, target: &Target, problem: Problem) -> Attempt<T> {
        self.blocked(document.clone(), problem.into_error(&target.text))
    }

    /// The document in an owner's frame, if there is one by now.
    pub(super) async fn enter(&self, owner: Element) -> Result<Option<Arc<Document>>> {
        let frame = match self.frame_within(&owner).await {
            Err(error) if is_navigated_away(&error) => None,
            frame => frame?,
        };
        let state = self.tab.state.lock();
        let frame = frame.and_then(|frame| state.frames.get(&frame));
        let document = frame.and_then(|frame| self.permitted_document(frame)).transpose()?;
        drop(state);
        if let Some(document) = &document {
            // It is already known on all but the first visit.
            let _ = document.owner.set(owner);
            self.trail.lock().document = Some(document.clone());
        }
        Ok(document)
    }

    async fn frame_within(&self, owner: &Element) -> Result<Option<String>> {
        Ok(owner.describe().await?.frame_id.filter(|frame| *frame != owner.document.frame))
    }

    /// The elements that hold a document's frame and each frame above it, from the inside out.
    pub(super) async fn owners(&self, document: &Arc<Document>) -> Result<Vec<(Arc<Document>, NodeId)>> {
        let (mut owners, mut inner) = (Vec::new(), document.clone());
        while inner.frame != self.tab.main_frame {
            let parent = {
                let state = self.tab.state.lock();
                let parent = state.frames.get(&inner.frame).and_then(|frame| state.frames.get(frame.parent.as_ref()?));
                parent.and_then(|parent| parent.document.clone()).ok_or_else(frame_detached)?
            };
            let owner = inner.owner.get_or_try_init(|| find_owner(&parent, &inner.frame)).await?.node;
            owners.push((parent.clone(), owner));
            inner = parent;
        }
        Ok(owners)
    }
}

pub(super) async fn find_owner(parent: &Arc<Document>, frame: &str) -> Result<Element> {
    let owner = parent.session.frame_owner(frame).await;
    parent.adopt(owner.map_err(|error| if error.is(codes::REFUSED) { frame_detached() } else { error })?).await
}

impl Blocked {
    pub(super) fn on(document: Arc<Document>) -> Self {
        Self(document)
    }

    /// Until the page may have changed.
    pub async fn wait(self) -> Result<()> {
        match self.0.ask::<Raw>("changed", Remote::default()).await {
            Err(error) if is_navigated_away(&error) => {
                // By its answer, the events that tell of the next document have come.
                let _ = self.0.session.round_trip().await;
                Ok(())
            }
            changed => changed.map(drop),
        }
    }
}
