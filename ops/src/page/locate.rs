//! Follows a locator through frames to its element, and tries again until the element is ready.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::action::{Attempt, Setback};
use super::engine::{Blocked, Call, ElementState, Operation, Problem, Reply};
use super::wait::{Blockage, Until, Watch, document_ids};
use super::{Driver, Query, frame_detached, is_navigated_away};
use crate::cdp::remote::Remote;
use crate::codes;
use crate::error::Result;
use crate::journal::TEXT_LIMIT;
use crate::json::{self, Raw};
use crate::progress::Receipt;
use crate::steps::Step;
use crate::tab::document::{Document, DocumentRef, Element, Handle, NodeId};
use crate::tab::effects::Cause;

/// An expectation looks once, however short its timeout, unless the page takes this long to answer.
const FIRST_LOOK_TIMEOUT: Duration = Duration::from_secs(3);
const ANY_FRAME_INTERVAL: Duration = Duration::from_millis(50);

/// A locator, or an element handle.
#[derive(Debug, Clone, Deserialize)]
pub struct Target {
    /// Only the engine reads these.
    pub steps: Vec<Raw>,
    /// As the script wrote it.
    pub text: String,
    pub strict: bool,
    /// The one document in which the steps mean anything, if they start from a handle.
    pub place: Option<DocumentRef>,
}

pub struct Found<T> {
    pub document: Arc<Document>,
    pub value: T,
}

impl Target {
    /// Whether it means the same in another session, as a ref or a handle does not.
    pub fn is_lasting(&self) -> bool {
        self.place.is_none() && !self.steps.iter().any(|step| step.get().contains(r#""kind":"ref""#))
    }

    /// `None` for a handle, and for steps that a journal could not read back.
    pub fn journal_steps(&self) -> Option<Vec<Step>> {
        // Wrapped to the depth that they have in a journal's note.
        let text = json::write(&[[[&self.steps]]]).ok().filter(|text| text.len() <= TEXT_LIMIT)?;
        json::parse::<[[[Vec<Step>; 1]; 1]; 1]>(&text).ok().map(|[[[steps]]]| steps)
    }

    /// A target for the one element that this target resolved to, with the same text for errors.
    pub(super) fn pinned_to(&self, element: &Element) -> Result<Self> {
        let step = json::read(&format!(r#"{{"kind":"node","node":{}}}"#, element.node))?;
        Ok(Self { steps: vec![step], text: self.text.clone(), strict: true, place: Some(element.document.place()) })
    }
}

impl Driver<'_> {
    pub async fn query(&self, target: &Target, query: &Query) -> Result<Raw> {
        let attempt = |repeats| async move {
            let is_first_look = repeats == 0 && matches!(query, Query::Expect { .. });
            let least_time = if is_first_look { FIRST_LOOK_TIMEOUT } else { Duration::ZERO };
            self.progress.with_least_time(least_time, self.attempt(target, Operation::Query(query))).await
        };
        Ok(self.with_frames(self.retry(attempt)).await?.value)
    }

    pub async fn wait_for_element(&self, target: &Target, state: ElementState) -> Result<Option<Element>> {
        let found: Found<Option<NodeId>> = self.with_frames(self.find(target, Operation::Node { state })).await?;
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
        self.retry(|_| self.attempt(target, operation)).await
    }

    pub(super) async fn attempt<T: DeserializeOwned>(
        &self,
        target: &Target,
        operation: Operation<'_>,
    ) -> Attempt<Found<T>> {
        let Some(target) = target.after_any_frame() else { return self.attempt_in_place(target, operation).await };
        let place = self.place_matching(&target).await?;
        match self.attempt_in_place(&Target { place, ..target }, operation).await {
            // No one document can tell when another frame comes to match.
            Err(Setback::Blocked(reason, _)) => Err(Setback::Blocked(reason, Until::Elapsed(ANY_FRAME_INTERVAL))),
            attempt => attempt,
        }
    }

    pub(super) async fn attempt_in_place<T: DeserializeOwned>(
        &self,
        target: &Target,
        operation: Operation<'_>,
    ) -> Attempt<Found<T>> {
        if !self.is_persons {
            self.browser.services.controls.let_pass().await;
        }
        if self.progress.obstacle().is_none() {
            self.progress.set_obstacle(Some(codes::TIMEOUT.error(format!("still looking for {}", target.text))));
        }
        let target = &*self.follow_refs(target)?;
        let mut document = match &target.place {
            Some(place) => self.document_at(place)?,
            None => self.document(self.frame).await?,
        };
        let documents = document_ids(&self.tab.state.lock());
        let describes = self.progress.wants_located(&target.text);
        let mut call = Call { steps: &target.steps, strict: target.strict, operation, describes };
        let mut outer = Vec::new();
        let (problem, owner) = loop {
            let asked = Instant::now();
            match self.run(&document, call).await? {
                Reply::Located(located, value) => {
                    Box::pin(self.keep_located(target, &document, *located, asked)).await;
                    return Ok(Found { document, value });
                }
                Reply::Done(value) => return Ok(Found { document, value }),
                Reply::Failed(problem) => return Err(problem.to_error(&target.text).into()),
                Reply::NotReady(problem) => break (problem, None),
                Reply::EnterFrame { node, consumed } => {
                    let owner = Element::new(&document, node);
                    let Some(inner) = self.document_within(&owner).await? else {
                        break (Problem::frame_not_loaded(), Some(owner));
                    };
                    let _ = inner.owner.set(owner);
                    outer.push((document, call, inner.owner.get().map(|owner| owner.node)));
                    (document, call.steps) = (inner, call.steps.get(consumed..).unwrap_or_default());
                }
            }
        };
        let reason = problem.to_error(&target.text);
        if let Some(absent) = operation.when_absent().filter(|_| reason.is(codes::MISSING)) {
            return Ok(Found { document, value: json::read(absent)? });
        }
        let watch = |(document, call, owner)| {
            Ok(Watch { document, blocked: json::read(&json::write(&Blocked { call, problem: &problem, owner })?)? })
        };
        let innermost = watch((document, call, owner.as_ref().map(|owner| owner.node)))?;
        self.trail.lock().blocked = Some((reason.clone(), target.text.clone(), innermost.clone()));
        let outer = outer.into_iter().map(watch).collect::<Result<_>>()?;
        let blockage = Blockage { outer, innermost, documents, is_moving: reason.is(codes::MOVING), _owner: owner };
        Err(Setback::Blocked(reason, Until::Cleared(Box::new(blockage))))
    }

    async fn run<T: DeserializeOwned>(&self, document: &Arc<Document>, call: Call<'_>) -> Attempt<Reply<T>> {
        let gone = |error| Setback::Blocked(error, Until::Changes(document.clone()));
        let unless_gone = |error| if is_navigated_away(&error) { gone(error) } else { Setback::Failed(error) };
        let asking = document.ask("run", Remote::from_value(&call));
        if !call.operation.changes_page() {
            return asking.await.map_err(unless_gone);
        }
        // Only a page that is answering is sent the change, so that one which hangs cannot make it later.
        document.engine().await.map_err(unless_gone)?;
        let receipt = |reply: &Result<_>| match reply {
            Ok(Reply::Done(_) | Reply::Located(..)) | Err(_) => Receipt::Possible,
            Ok(_) => Receipt::Nothing,
        };
        let reply = self.send(Cause::Input, asking, receipt).await;
        reply.map_err(|error| if error.is(codes::DOCUMENT_GONE) { gone(error) } else { Setback::Failed(error) })
    }

    /// The document in an owner's frame, if there is one by now.
    pub(super) async fn enter(&self, owner: Element) -> Result<Option<Arc<Document>>> {
        // The owner is already known on all but the first visit.
        Ok(self.document_within(&owner).await?.inspect(|document| drop(document.owner.set(owner))))
    }

    async fn document_within(&self, owner: &Element) -> Result<Option<Arc<Document>>> {
        let frame = match self.frame_within(owner).await {
            Err(error) if is_navigated_away(&error) => None,
            frame => frame?,
        };
        let state = self.tab.state.lock();
        let frame = frame.and_then(|frame| state.frames.get(&frame));
        let document = frame.and_then(|frame| self.permitted_document(frame)).transpose()?;
        drop(state);
        Ok(document.inspect(|document| self.trail.lock().document = Some(document.clone())))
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
