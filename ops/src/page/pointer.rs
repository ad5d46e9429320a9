//! Clicks, hovers, taps and drags on elements. Each lands on its element, or on nothing.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use serde::Deserialize;
use tokio::time::{Instant, timeout};

use super::action::{Attempt, Setback};
use super::engine::{Aim, AimThrough, AwaitedState, Gesture, Operation, Reply, Verdict};
use super::locate::{Found, Target};
use super::view::unseen::tell_of_internals;
use super::wait::{Until, next_change};
use super::{Delivery, Driver, is_navigated_away};
use crate::cdp::document_gone;
use crate::cdp::remote::Remote;
use crate::codes;
use crate::error::Result;
use crate::input::Point;
use crate::input::keys::Key;
use crate::page::input::Clicks;
use crate::page::input::MouseAction;
use crate::tab::document::{Document, Element, NodeId};

const FRAME_OVERDUE: Duration = Duration::from_millis(60);
/// How long a box gets to show its new state, which may have to come from a server.
const LATE_STATE: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PointerAction {
    Click(Clicks),
    Hover,
    Tap,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct PointerOptions {
    pub position: Option<Point>,
    pub modifiers: Option<Vec<String>>,
    pub(super) steps: Option<u16>,
    pub(super) force: bool,
    pub trial: bool,
    pub no_scroll: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CheckState {
    node: NodeId,
    checked: serde_json::Value,
    radio: bool,
    /// Only the browser knows the state, and `checked` is what it last told the engine.
    is_internal: bool,
}

/// The documents that are watching where a gesture lands, the element's own first.
#[derive(Default)]
pub(super) struct Guards(Vec<Arc<Document>>);

impl Guards {
    async fn verdicts(mut self) -> Result<Vec<(Arc<Document>, Verdict)>> {
        let ask = |document: Arc<Document>| async move {
            match document.ask("verdict", Remote::default()).await {
                // A document that the gesture made go away was evidently reached.
                Err(error) if is_navigated_away(&error) => Ok((document, Verdict::Hit)),
                verdict => Ok((document, verdict?)),
            }
        };
        join_all(self.0.drain(..).map(ask)).await.into_iter().collect()
    }
}

impl Drop for Guards {
    fn drop(&mut self) {
        self.0.iter().for_each(|document| document.tell("verdict", Remote::default()));
    }
}

impl Driver<'_> {
    pub async fn point_at(&self, target: &Target, action: PointerAction, options: &PointerOptions) -> Result<Delivery> {
        let modifiers = options.modifiers.iter().flatten().map(|name| Key::named(name)).collect::<Result<Vec<_>>>()?;
        let before = self.navigation_counts();
        let attempt = |attempt| {
            let modifiers = &modifiers;
            self.with_frames(async move {
                let _turn = self.tab.input_turn.lock().await;
                self.try_pointing(target, action, options, modifiers, attempt).await
            })
        };
        let is_plain_click =
            matches!(action, PointerAction::Click(clicks) if clicks.is_plain()) && modifiers.is_empty();
        let delivery = match self.retry(attempt).await {
            Err(error) if error.is(codes::UNREACHABLE) && is_plain_click && options.trial => Delivery::Handled,
            Err(error) if error.is(codes::UNREACHABLE) && is_plain_click => {
                self.perform(target, Operation::Activate).await.map(|_| Delivery::Handled)?
            }
            delivery => delivery?,
        };
        match delivery {
            Delivery::Handled => self.follow_effects(before).await,
            delivery => Ok(delivery),
        }
    }

    /// A background tab that keeps changing gets about one frame a second. Stillness, input and knowing what is in the
    /// viewport all wait for frames.
    pub(super) async fn with_frames<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        if let Ok(done) = timeout(FRAME_OVERDUE, &mut work).await {
            return done;
        }
        let _drawing = self.keep_drawing();
        work.await
    }

    /// The caller holds the tab's `input_turn`.
    pub(super) async fn try_pointing(
        &self,
        target: &Target,
        action: PointerAction,
        options: &PointerOptions,
        modifiers: &[Key],
        attempt: u32,
    ) -> Attempt<Delivery> {
        let gesture = match action {
            PointerAction::Click(_) => Gesture::Mouse,
            PointerAction::Hover => Gesture::Hover,
            PointerAction::Tap => Gesture::Tap,
        };
        let aim = Aim { gesture: (!options.force).then_some(gesture), force: options.force, attempt };
        let (at, guards) = self.aim(target, aim, gesture != Gesture::Hover, options).await?;
        if let Some(document) = guards.0.first().filter(|_| gesture != Gesture::Hover && !options.trial) {
            self.let_typing_settle(Some(document)).await;
        }
        let before = self.navigation_counts();
        let held = options.modifiers.is_some().then(|| self.tab.hold(modifiers));
        let travel = MouseAction::Move { to: at, steps: options.steps };
        let use_mouse =
            async |action| if options.force { self.use_bare_mouse(action).await } else { self.use_mouse(action).await };
        let delivery = match action {
            PointerAction::Hover => use_mouse(travel).await?,
            _ if options.trial => return Ok(self.use_mouse(travel).await?),
            PointerAction::Tap => use_mouse(MouseAction::Tap(at)).await?,
            PointerAction::Click(clicks) => {
                if options.steps.is_some() {
                    self.use_mouse(travel).await?;
                }
                use_mouse(MouseAction::Click { at, clicks }).await?
            }
        };
        drop(held);
        if delivery == Delivery::Interrupted {
            return Ok(delivery);
        }
        let is_framed = guards.0.len() > 1;
        let verdicts = tokio::select! {
            biased;
            verdicts = self.unless_interrupted(guards.verdicts()) => verdicts,
            // The browser holds the question back until the next page has come.
            () = self.navigation_begins(before) => Some(Ok(Vec::new())),
        };
        let Some(verdicts) = verdicts.transpose()? else { return Ok(Delivery::Interrupted) };
        let was_unseen = matches!(verdicts.first(), Some((_, Verdict::Unseen)));
        for (document, verdict) in verdicts {
            match verdict {
                Verdict::Download => {
                    self.tab.state.lock().count(&self.tab.main_frame, |counts| counts.downloads_expected += 1)
                }
                Verdict::Swallowed(problem) => {
                    return Err(Setback::Blocked(problem.to_error(&target.text), Until::Changes(document)));
                }
                Verdict::Slipped => {
                    let words = "was pressed, but moved away as the last field lost the focus, and got no click";
                    return Err(codes::MISSED.error(format!("{} {words}", target.text)).into());
                }
                Verdict::Hit | Verdict::Unseen => {}
            }
        }
        if was_unseen {
            self.check_takes_input().await.map_err(Setback::of_dropped_input)?;
        }
        if was_unseen && is_framed && gesture != Gesture::Hover {
            let message = format!("the input was sent, but the frame of {} saw none of it", target.text);
            return Err(codes::MISSED.error(message).into());
        }
        Ok(Delivery::Handled)
    }

    /// The point of the tab's viewport at which the element can be hit, through every frame above it.
    pub(super) async fn aim(
        &self,
        target: &Target,
        aim: Aim,
        enabled: bool,
        options: &PointerOptions,
    ) -> Attempt<(Point, Guards)> {
        let no_scroll = options.no_scroll;
        let operation = Operation::Aim { aim, enabled, trial: options.trial, position: options.position, no_scroll };
        let Found { document, value: mut point } = self.attempt(target, operation).await?;
        let mut guards = Guards::default();
        guards.0.extend(aim.gesture.map(|_| document.clone()));
        for (parent, owner) in self.owners(&document).await? {
            match parent.ask("aimThrough", Remote::from_value(&AimThrough { owner, point, aim, no_scroll })).await {
                Ok(Reply::Done(outer) | Reply::Located(_, outer)) => point = outer,
                Ok(Reply::NotReady(problem)) => {
                    return Err(Setback::Blocked(problem.to_error(&target.text), Until::Changes(parent)));
                }
                Ok(Reply::Failed(problem)) => return Err(problem.to_error(&target.text).into()),
                Err(error) if !is_navigated_away(&error) => return Err(error.into()),
                Ok(Reply::EnterFrame { .. }) | Err(_) => {
                    return Err(Setback::Blocked(document_gone(), Until::Changes(parent)));
                }
            }
            guards.0.extend(aim.gesture.map(|_| parent));
        }
        Ok((point, guards))
    }

    /// The caller releases the node.
    async fn check_state(&self, target: &Target, awaited: Option<AwaitedState>) -> Result<Found<CheckState>> {
        let start = Instant::now();
        let mut found: Found<CheckState> = self.find(target, Operation::CheckState { awaited }).await?;
        while found.value.is_internal {
            tell_of_internals(&found.document, vec![found.value.node]).await?;
            found = self.find(target, Operation::CheckState { awaited: None }).await?;
            if awaited
                .is_none_or(|it| found.value.checked == it.checked || start.elapsed().as_millis() > it.milliseconds)
            {
                break;
            }
            next_change(&found.document).await?;
        }
        Ok(found)
    }

    pub async fn set_checked(&self, target: &Target, wanted: bool, options: &PointerOptions) -> Result<()> {
        let before = self.check_state(target, None).await?;
        let element = Element::new(&before.document, before.value.node);
        if before.value.checked == wanted {
            return Ok(());
        }
        if before.value.radio && !wanted {
            let message = format!("Cannot uncheck radio button {}", target.text);
            return Err(codes::WRONG_ELEMENT.error(message).with_hint("Check another button of its group."));
        }
        let delivery = self.point_at(target, PointerAction::Click(Clicks::default()), options).await?;
        if options.trial {
            return Ok(());
        }
        if delivery == Delivery::Interrupted {
            // The answer to a dialog may undo the click. A script that waits for the dialog knows that.
            return self.tab.state.lock().unexpected_dialog().map_or(Ok(()), Err);
        }
        let milliseconds = LATE_STATE.min(self.progress.time_left() / 2).as_millis();
        match self.check_state(&target.pinned_to(&element)?, Some(AwaitedState { checked: wanted, milliseconds })).await
        {
            Ok(after) => {
                drop(Element::new(&after.document, after.value.node));
                if after.value.checked == wanted {
                    return Ok(());
                }
                let message = format!("Clicking the checkbox did not change its state: {}", target.text);
                let hint = "It got the click. Look for the page's reason, and read its state before you click again.";
                Err(codes::WRONG_STATE.error(message).with_hint(hint))
            }
            // The page answered the click by replacing the box, or itself.
            Err(error)
                if [codes::DETACHED, codes::BAD_HANDLE, codes::FRAME_DETACHED].iter().any(|code| error.is(*code)) =>
            {
                Ok(())
            }
            Err(error) => Err(error),
        }
    }
}
