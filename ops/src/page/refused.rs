//! Keeps what acts on a whole tab, such as input and screenshots, away from frames that the policy refuses.

use std::sync::Arc;

use futures_util::future::{join_all, try_join_all};
use serde::de::DeserializeOwned;

use super::action::{Attempt, Setback};
use super::locate::find_owner;
use super::navigation::Destination;
use super::wait::Until;
use super::{Driver, frame_detached, is_navigated_away};
use crate::cdp::Reply;
use crate::cdp::remote::{CallFunction, Evaluation, Remote};
use crate::codes;
use crate::error::{Error, Result};
use crate::input::Point;
use crate::json::{self, Raw};
use crate::policy::{Permission, refusal};
use crate::tab::document::{Document, Element, NodeId};
use crate::tab::frames::{Frame, Frames, LoadState};
use crate::tab::network::Exchange;
use crate::tab::shield::InputUnderWay;

const FRAME_OWNER: &str = include_str!(concat!(env!("OUT_DIR"), "/frame-owner.js"));

/// The element that holds a frame, hidden until this is dropped.
struct Concealed(Element);

impl Drop for Concealed {
    fn drop(&mut self) {
        drop(send_to_owner(&self.0.document, self.0.node, "reveal", None));
    }
}

impl Driver<'_> {
    /// A redirect may end somewhere other than the address that was judged.
    pub async fn navigate_within_policy(&self, to: &Destination, until: LoadState) -> Result<Vec<Exchange>> {
        self.retry(|_| self.try_navigating(to, until)).await
    }

    async fn try_navigating(&self, to: &Destination, until: LoadState) -> Attempt<Vec<Exchange>> {
        let look = |frame: &Frame| Some((frame.counts.moved, frame.parent.clone()));
        let (moves, parent) = self.watch_frame(self.frame, look).await?;
        parent.map_or(Ok(()), |parent| self.check_frame_by_id(&parent))?;
        let arrival = self.navigate(to, until).await;
        if self.tab.state.lock().frames.get(self.frame).is_some_and(|frame| frame.counts.moved > moves) {
            let approved = self.browser.policy.approve(|| self.check_frame_by_id(self.frame)).await;
            approved.map_err(Setback::Rejected)?;
        }
        arrival.map_err(Setback::unless_unrun)
    }

    pub fn check_frame_by_id(&self, frame: &str) -> Result<()> {
        self.check_frame(self.tab.state.lock().frames.get(frame).ok_or_else(frame_detached)?)
    }

    /// Refuses input that would land in a frame that may not have it: at a point of the viewport, or else at the
    /// focus. Hold the result until the page has handled the input.
    pub async fn check_landing(&self, mut point: Option<Point>) -> Result<InputUnderWay<'_>> {
        self.check_not_prompting().await?;
        // A document that commits after this line is shielded from the input. Earlier ones are checked below.
        let under_way = self.tab.begin_input();
        if self.browser.policy.is_open() && !self.browser.policy.holds_files() && self.secret.is_none() {
            return Ok(under_way);
        }
        self.check_aimed_document()?;
        let mut frame = self.tab.main_frame.clone();
        loop {
            let (verdict, suspects) = self.suspects_within(&frame)?;
            let tests = suspects.iter().map(|(parent, child)| landing_in(parent, child, point));
            let landings = try_join_all(tests).await?;
            match suspects.into_iter().zip(landings).find_map(|((_, child), inner)| Some((child, inner?))) {
                Some((child, inner)) => (frame, point) = (child, point.and(Some(inner))),
                None => return verdict.map(|()| under_way),
            }
        }
    }

    fn check_aimed_document(&self) -> Result<()> {
        let Some(aimed) = self.trail.lock().document.clone() else { return Ok(()) };
        let shown = self.tab.state.lock().frames.get(&aimed.frame).and_then(|frame| frame.document.clone());
        if shown.is_some_and(|shown| shown.id == aimed.id) {
            return Ok(());
        }
        Err(codes::DOCUMENT_GONE.error("the page navigated before the input was sent"))
    }

    /// Whether a frame may have input, and those of its children in which the answer could differ.
    #[expect(clippy::type_complexity, reason = "it is taken apart at once")]
    fn suspects_within(&self, id: &str) -> Result<(Result<()>, Vec<(Arc<Document>, String)>)> {
        let frames = &self.tab.state.lock().frames;
        let frame = frames.get(id).ok_or_else(frame_detached)?;
        let verdict = self.check_receiver(frame);
        let differs = |other: &&Frame| verdict.is_err() || self.check_receiver(other).is_err();
        let mut children: Vec<_> =
            frames.iter().filter(differs).filter_map(|other| child_towards(frames, id, other)).collect();
        children.sort();
        children.dedup();
        let suspects = children.into_iter().filter_map(|child| Some((frame.document.clone()?, child.to_owned())));
        let suspects = suspects.collect();
        Ok((verdict, suspects))
    }

    pub(super) fn check_receiver(&self, frame: &Frame) -> Result<()> {
        frame.check(&self.browser.policy, Permission::Access)?;
        frame.site()?.map_or(Ok(()), |site| self.browser.policy.check_use_of(&site))?;
        self.secret.map_or(Ok(()), |secret| self.check_secret_receiver(secret, frame))
    }

    /// Takes a picture or a print in which refused frames are blank.
    pub(super) async fn capture_permitted(&self, capture: impl Fn() -> Reply) -> Result<Raw> {
        if self.browser.policy.is_open() {
            return capture().await;
        }
        let _turn = self.tab.capture_turn.lock().await;
        self.retry(|_| async {
            let refused = self.refused_frames()?;
            let concealed = join_all(refused.iter().map(|(parent, frame)| conceal(parent, frame))).await;
            let concealed =
                concealed.into_iter().filter_map(|it| unless_gone(it).transpose()).collect::<Result<Vec<_>>>()?;
            let captured = capture().await?;
            for Concealed(owner) in &concealed {
                if unless_gone(ask_owner(&owner.document, owner.node, "isConcealed", None).await)? == Some(false) {
                    return Err(refusal(codes::DENIED, "the page uncovered a frame that the script may not see")
                        .with_hint("Try again once the page is still.")
                        .into());
                }
            }
            let was_concealed = |(parent, frame): &(Arc<Document>, String)| {
                refused.iter().any(|(known_parent, known)| known == frame && known_parent.id == parent.id)
            };
            if self.refused_frames()?.iter().all(was_concealed) {
                return Ok(captured);
            }
            let reason = codes::TIMEOUT.error("the page keeps adding frames that the script may not see");
            Err(Setback::Blocked(reason, Until::TabAnswers))
        })
        .await
    }

    /// Each refused frame whose parent is allowed, with the parent's document.
    fn refused_frames(&self) -> Result<Vec<(Arc<Document>, String)>> {
        self.check_frame_by_id(&self.tab.main_frame)?;
        let (frames, policy) = (&self.tab.state.lock().frames, &self.browser.policy);
        let with_parent = |frame: &Frame| {
            let parent = frames.get(frame.parent.as_ref()?).filter(|parent| !parent.is_refused(policy))?;
            Some((parent.document.clone()?, frame.id.clone()))
        };
        Ok(frames.iter().filter(|frame| frame.is_refused(policy)).filter_map(with_parent).collect())
    }
}

/// The child of `ancestor` that is `frame` or holds it.
fn child_towards<'a>(frames: &'a Frames, ancestor: &str, frame: &'a Frame) -> Option<&'a str> {
    let mut line = std::iter::successors(Some(frame), |frame| frames.get(frame.parent.as_ref()?));
    line.find(|frame| frame.parent.as_deref() == Some(ancestor)).map(|frame| frame.id.as_str())
}

async fn landing_in(parent: &Arc<Document>, frame: &str, point: Option<Point>) -> Result<Option<Point>> {
    let landing = async {
        let owner = find_owner(parent, frame).await?;
        ask_owner::<Option<Point>>(parent, owner.node, "landing", point).await
    };
    unless_gone(landing.await).map(Option::flatten)
}

async fn conceal(parent: &Arc<Document>, frame: &str) -> Result<Concealed> {
    let concealed = Concealed(find_owner(parent, frame).await?);
    ask_owner::<Raw>(parent, concealed.0.node, "conceal", None).await?;
    Ok(concealed)
}

fn unless_gone<T>(result: Result<T>) -> Result<Option<T>> {
    let is_gone = |error: &Error| is_navigated_away(error) || error.is(codes::FRAME_DETACHED);
    result.map(Some).or_else(|error| if is_gone(&error) { Ok(None) } else { Err(error) })
}

async fn ask_owner<T: DeserializeOwned>(
    parent: &Document,
    owner: NodeId,
    method: &str,
    point: Option<Point>,
) -> Result<T> {
    let reply = send_to_owner(parent, owner, method, point).ok_or_else(frame_detached)?;
    json::read(&json::read::<String>(reply.read::<Evaluation>().await?.value()?.json())?)
}

/// Calls a function of `js/page/frame-owner.js`.
fn send_to_owner(parent: &Document, owner: NodeId, method: &str, point: Option<Point>) -> Option<Reply> {
    let call = format!("{FRAME_OWNER}.{method}(this.element(owner), point, () => this.frameMatrix(owner))");
    Some(parent.session.send(CallFunction {
        function_declaration: &format!("function ([owner, point]) {{ return JSON.stringify({call} ?? null); }}"),
        object_id: parent.installed_engine()?,
        arguments: &[Remote::from_value(&(owner, point))],
        return_by_value: true,
        ..CallFunction::default()
    }))
}
