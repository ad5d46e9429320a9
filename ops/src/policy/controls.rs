//! What a person does to a script from the live view: holding it, stopping it and answering its questions.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::OptionFuture;
use serde::Serialize;
use tokio::sync::oneshot;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{Approver, Consent, Question};
use crate::rights::view_address::ViewPorts;
use crate::watched::Watched;

/// No event tells that a file's lock has gone.
const ATTENDANCE_INTERVAL: Duration = Duration::from_millis(500);
/// Far longer than a session takes to drop the requests of a cell that is stopped.
const STOPPING: Duration = Duration::from_secs(1);

/// One for all the sessions of a command, so that a pause also holds the skills that a cell calls, and a whole batch.
#[derive(Debug, Default)]
pub struct Controls(Watched<State>);

#[derive(Debug, Default)]
struct State {
    last_question: u64,
    /// The names of the views that show a session.
    seats: Vec<String>,
    is_paused: bool,
    /// The view that has the mouse and keyboard. One that leaves keeps them, since it may be half way through a form.
    driver: Option<String>,
    /// The session that it last showed.
    driven_member: Option<u32>,
    /// The oldest first.
    questions: Vec<(OpenQuestion, oneshot::Sender<Consent>)>,
    stop: CancellationToken,
    is_stop_final: bool,
}

/// One open view's place at the controls.
pub struct Seat {
    controls: Arc<Controls>,
    view: String,
    member: u32,
}

/// The controls as every view sees them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Panel {
    /// Also while the view that has taken over is away.
    is_paused: bool,
    is_held: bool,
    questions: Vec<OpenQuestion>,
}

/// Who has the mouse and keyboard.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Control {
    Script,
    ThisView,
    OtherView,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
struct OpenQuestion {
    id: u64,
    /// The session that asks. None has begun when a command asks whether to run its skill.
    member: Option<u32>,
    text: String,
    choices: &'static [Consent],
    is_step: bool,
}

impl Panel {
    /// Whether the script waits for a person.
    pub fn is_waiting(&self) -> bool {
        self.is_held || !self.questions.is_empty()
    }
}

impl State {
    /// Whether the script must wait, for a pause or for a person who has taken over.
    fn is_held(&self) -> bool {
        self.is_paused || self.driver.is_some()
    }

    fn is_driver_away(&self) -> bool {
        self.driver.as_ref().is_some_and(|driver| !self.seats.contains(driver))
    }

    fn end_take_over_of(&mut self, member: Option<u32>) {
        if self.driven_member == member {
            self.driver = None;
        }
    }

    fn panel(&self) -> Panel {
        // A called skill's question is its caller's too, and rows often ask alike. Those come one after another.
        let mut seen = HashSet::new();
        let questions = self.questions.iter().map(|(open, _)| open).filter(|open| seen.insert(&open.text));
        let questions = questions.cloned().collect();
        Panel { is_paused: self.is_paused || self.is_driver_away(), is_held: self.is_held(), questions }
    }
}

impl Controls {
    pub fn seat(self: &Arc<Self>, view: String, member: u32) -> Seat {
        self.0.update(|state| {
            state.seats.push(view.clone());
            if state.driver.as_ref() == Some(&view) {
                state.driven_member = Some(member);
            }
        });
        Seat { controls: self.clone(), view, member }
    }

    pub fn panel(&self) -> Panel {
        self.0.lock().panel()
    }

    /// Whether a person has the mouse and keyboard.
    pub fn is_taken_over(&self) -> bool {
        self.0.lock().driver.is_some()
    }

    pub async fn panel_other_than(&self, known: &Panel) {
        self.0.wait_until(|state| state.panel() != *known).await;
    }

    pub async fn held(&self) {
        self.0.wait_until(State::is_held).await;
    }

    pub async fn released(&self) {
        self.0.wait_until(|state| !state.is_held()).await;
    }

    /// Waits while the script is held. What a stop has caught waiting never goes on, however soon it is released.
    pub async fn let_pass(&self) {
        let Some(stop) = Some(self.0.lock()).filter(|state| state.is_held()).map(|state| state.stop.clone()) else {
            return;
        };
        self.released().await;
        if stop.is_cancelled() {
            // Its cell is being stopped, and this is dropped with it, unless an earlier cell has left it behind.
            sleep(STOPPING).await;
        }
    }

    /// If the last view closes first, this ends the pause or the take-over, and the cell that it held. That must neither
    /// wait for ever nor go on unwatched.
    pub async fn released_or_abandoned(&self, views: &ViewPorts) {
        tokio::select! {
            biased;
            () = self.released() => {}
            () = deserted(views) => {
                self.stop();
                self.0.update(|state| (state.is_paused, state.driver) = (false, None));
            }
        }
    }

    /// Cancelled at the next stop.
    pub fn next_stop(&self) -> CancellationToken {
        self.0.lock().stop.clone()
    }

    /// From now on a stop also ends every cell that begins after it.
    pub fn make_stop_final(&self) {
        self.0.lock().is_stop_final = true;
    }

    pub fn stop(&self) {
        let state = &mut *self.0.lock();
        state.stop.cancel();
        if !state.is_stop_final {
            state.stop = CancellationToken::new();
        }
    }

    pub fn pause(&self) {
        self.0.update(|state| state.is_paused = true);
    }

    pub fn resume(&self) {
        self.0.update(|state| {
            state.is_paused = false;
            if state.is_driver_away() {
                state.driver = None;
            }
        });
    }

    /// An answer to a question that has gone, or one that is not on offer, does nothing.
    pub fn answer(&self, id: u64, consent: Consent) {
        self.0.update(|state| {
            let is_answered = |(open, _): &mut (OpenQuestion, _)| open.id == id && open.choices.contains(&consent);
            let answered = state.questions.extract_if(.., is_answered).next();
            if let Some((question, reply)) = answered {
                if question.is_step {
                    state.end_take_over_of(question.member);
                }
                // Its asker may have given up just now.
                let _ = reply.send(consent);
            }
        });
    }

    /// Asks in every open view, and `own` too. The first answer wins. A step that is done ends its session's take-over.
    pub async fn ask(
        &self,
        question: &Question,
        member: Option<u32>,
        own: Option<&dyn Approver>,
        views: &ViewPorts,
    ) -> Option<Consent> {
        let ((reply, answer), is_step) = (oneshot::channel(), question.step.is_some());
        let id = self.0.update(|state| {
            state.last_question += 1;
            let (id, text, choices) = (state.last_question, question.to_string(), question.choices());
            state.questions.push((OpenQuestion { id, member, text, choices, is_step }, reply));
            id
        });
        scopeguard::defer!(self.0.update(|state| state.questions.retain(|(open, _)| open.id != id)));
        let elsewhere = async {
            let consent = OptionFuture::from(own.map(|own| own.ask(question))).await.flatten();
            match consent {
                None => deserted(views).await,
                // A host may decline by itself, while the person is still typing.
                Some(consent) if is_step && consent != Consent::No => {
                    self.0.update(|state| state.end_take_over_of(member))
                }
                Some(_) => {}
            }
            consent
        };
        tokio::select! {
            biased;
            Ok(consent) = answer => Some(consent),
            consent = elsewhere => consent,
        }
    }
}

/// Resolves once no view is open.
async fn deserted(views: &ViewPorts) {
    while views.is_attended() {
        sleep(ATTENDANCE_INTERVAL).await;
    }
}

impl Seat {
    pub fn control(&self) -> Control {
        self.control_in(&self.controls.0.lock())
    }

    pub async fn control_other_than(&self, known: Control) {
        self.controls.0.wait_until(|state| self.control_in(state) != known).await;
    }

    /// Takes the mouse and keyboard, from another view too.
    pub fn take_over(&self) {
        self.controls
            .0
            .update(|state| (state.driver, state.driven_member) = (Some(self.view.clone()), Some(self.member)));
    }

    pub fn hand_back(&self) {
        self.controls.0.update(|state| state.driver.take_if(|driver| *driver == self.view));
    }

    fn control_in(&self, state: &State) -> Control {
        match &state.driver {
            Some(driver) if *driver == self.view => Control::ThisView,
            Some(_) if !state.is_driver_away() => Control::OtherView,
            _ => Control::Script,
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.controls.0.update(|state| {
            let place = state.seats.iter().position(|view| *view == self.view);
            place.map(|place| state.seats.swap_remove(place))
        });
    }
}
