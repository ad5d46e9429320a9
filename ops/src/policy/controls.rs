//! What a person does to a script from the live view: holding it, stopping it and answering its questions.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, OptionFuture};
use serde::Serialize;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::CancellationToken;

use super::{Approver, Consent, Question};
use crate::watched::Watched;

/// How long a view that has closed still counts as open, so that reloading its page changes nothing.
const RETURN_GRACE: Duration = Duration::from_secs(5);
/// Far longer than a session takes to drop the requests of a cell that is stopped.
const STOPPING: Duration = Duration::from_secs(1);

/// One for all the sessions of a command, so that a pause also holds the skills that a cell calls, and a whole batch.
#[derive(Debug, Default)]
pub struct Controls(Watched<State>);

#[derive(Debug, Default)]
struct State {
    /// Counts seats and questions alike.
    last_id: u64,
    seats: usize,
    vacated_at: Option<Instant>,
    is_paused: bool,
    /// The seat that has the mouse and keyboard.
    driver: Option<u64>,
    /// The oldest first.
    questions: Vec<(u64, Question, oneshot::Sender<Consent>)>,
    stop: CancellationToken,
}

/// One open view's place at the controls.
pub struct Seat {
    controls: Arc<Controls>,
    id: u64,
}

/// The controls as one seat sees them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Panel {
    is_paused: bool,
    pub control: Control,
    question: Option<OpenQuestion>,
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
    text: String,
    choices: &'static [Consent],
    is_step: bool,
}

/// Asks in the live view beside a cell's own approver. The first answer wins.
struct Both(Arc<Controls>, Option<Arc<dyn Approver>>);

/// Takes a question down when it is dropped.
struct Posted<'a>(&'a Controls, u64);

impl State {
    fn is_held(&self) -> bool {
        self.is_paused || self.driver.is_some()
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }
}

impl Controls {
    pub fn seat(self: &Arc<Self>) -> Seat {
        let id = self.0.update(|state| {
            state.seats += 1;
            state.next_id()
        });
        Seat { controls: self.clone(), id }
    }

    /// Whether the script must wait, for a pause or for a person who has taken over.
    pub fn is_held(&self) -> bool {
        self.0.lock().is_held()
    }

    pub fn is_asking(&self) -> bool {
        !self.0.lock().questions.is_empty()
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

    /// Ends a pause, and the cell that it held.
    pub fn abandon(&self) {
        self.stop();
        self.set_paused(false);
    }

    /// Cancelled at the next stop.
    pub fn next_stop(&self) -> CancellationToken {
        self.0.lock().stop.clone()
    }

    pub fn stop(&self) {
        std::mem::take(&mut self.0.lock().stop).cancel();
    }

    pub fn set_paused(&self, is_paused: bool) {
        self.0.update(|state| state.is_paused = is_paused);
    }

    /// An answer to a question that has gone, or one that is not on offer, does nothing.
    pub fn answer(&self, id: u64, consent: Consent) {
        self.0.update(|state| {
            let is_answered = |(open, question, _): &mut (u64, Question, _)| {
                *open == id && Question::choices(question).contains(&consent)
            };
            for (_, _, reply) in state.questions.extract_if(.., is_answered) {
                // Its asker may have given up just now.
                let _ = reply.send(consent);
            }
        });
    }

    pub fn beside(self: &Arc<Self>, approver: Option<Arc<dyn Approver>>) -> Arc<dyn Approver> {
        Arc::new(Both(self.clone(), approver))
    }

    /// Resolves once no view is open, and none is about to come back.
    pub async fn deserted(&self) {
        while let Some(left) = self.0.wait_for(|state| (state.seats == 0).then_some(state.vacated_at)).await {
            let changed = self.0.wait_until(|state| state.seats > 0 || state.vacated_at != Some(left));
            if timeout_at(left + RETURN_GRACE, changed).await.is_err() {
                return;
            }
        }
    }
}

impl Seat {
    pub fn panel(&self) -> Panel {
        self.panel_in(&self.controls.0.lock())
    }

    pub async fn panel_other_than(&self, known: &Panel) {
        self.controls.0.wait_until(|state| self.panel_in(state) != *known).await;
    }

    /// Takes the mouse and keyboard, from another view too.
    pub fn take_over(&self) {
        self.controls.0.update(|state| state.driver = Some(self.id));
    }

    pub fn hand_back(&self) {
        self.controls.0.update(|state| state.driver.take_if(|driver| *driver == self.id));
    }

    fn panel_in(&self, state: &State) -> Panel {
        let control = match state.driver {
            None => Control::Script,
            Some(driver) if driver == self.id => Control::ThisView,
            Some(_) => Control::OtherView,
        };
        let question = state.questions.first().map(|(id, question, _)| OpenQuestion {
            id: *id,
            text: question.to_string(),
            choices: question.choices(),
            is_step: question.step.is_some(),
        });
        Panel { is_paused: state.is_paused, control, question }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.controls.0.update(|state| {
            (state.seats, state.vacated_at) = (state.seats - 1, Some(Instant::now()));
            // The person may be half way through a form.
            state.is_paused |= state.driver.take_if(|driver| *driver == self.id).is_some();
        });
    }
}

impl Approver for Both {
    fn ask<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Option<Consent>> {
        let Self(controls, own) = self;
        Box::pin(async move {
            let (reply, answer) = oneshot::channel();
            let _posted = controls.0.update(|state| {
                let id = state.next_id();
                state.questions.push((id, question.clone(), reply));
                Posted(controls, id)
            });
            let elsewhere = async {
                let consent = OptionFuture::from(own.as_ref().map(|own| own.ask(question))).await.flatten();
                if consent.is_none() {
                    controls.deserted().await;
                }
                consent
            };
            tokio::select! {
                biased;
                Ok(consent) = answer => Some(consent),
                consent = elsewhere => consent,
            }
        })
    }
}

impl Drop for Posted<'_> {
    fn drop(&mut self) {
        self.0.0.update(|state| state.questions.retain(|(id, ..)| *id != self.1));
    }
}
