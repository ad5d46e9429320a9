//! One open view of a session: what it is shown of the tabs, and what it may command.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{OptionFuture, join_all};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::member::{Activity, Member};
use super::messages::{Pointing, PointingCommand};
use super::take_over::TakeOver;
use crate::cdp::events::Picture;
use crate::page::input::person::InputEvent;
use crate::policy::controls::{Control, Seat};
use crate::policy::{Consent, Pattern};
use crate::tab::dialog::Dialog;
use crate::tab::screencast::Pictures;
use crate::tab::{Origin, Tab, TabId};
use crate::watched::Watched;

/// No event tells of a new title, so an open view looks at its tabs this often.
pub const BETWEEN_LOOKS: Duration = Duration::from_millis(400);
const LONGEST_TEXT: usize = 2000;

/// What the view's page sends.
#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Command {
    /// Without a tab, the view follows the script.
    Show {
        tab: Option<String>,
    },
    /// A page that nobody sees needs no pictures.
    Visibility {
        is_visible: bool,
    },
    /// From the view that has control, so that it comes after the last of its input.
    Answer {
        id: u64,
        consent: Consent,
    },
    TakeOver,
    HandBack,
    /// Lets the script evaluate again where the person has typed a secret.
    Unseal,
    Input {
        tab: String,
        input: InputEvent,
    },
    /// Pastes what was last copied in a tab, which may not have reached the person's clipboard.
    PasteCopied {
        tab: String,
    },
    Point {
        tab: String,
        step: PointingCommand,
    },
    AnswerDialog {
        tab: String,
        id: u64,
        accept: bool,
        text: Option<String>,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "state", rename_all = "camelCase")]
pub struct ViewState {
    control: Control,
    #[serde(flatten)]
    activity: Activity,
    /// How many messages wait for the next reply.
    messages: usize,
    tabs: Vec<TabState>,
    shown: Option<TabId>,
    is_following: bool,
    sealed: Vec<Pattern>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TabState {
    id: TabId,
    title: String,
    url: String,
    dialog: Option<Dialog>,
    is_crashed: bool,
    is_handed_off: bool,
}

pub struct Viewer {
    member: Arc<Member>,
    seat: Seat,
    options: Watched<ViewOptions>,
    shown: Watched<Option<Arc<Tab>>>,
    /// The tabs and who had control, at the last look.
    known: Mutex<(HashSet<TabId>, Control)>,
}

/// What a view's commands leave for those that follow.
#[derive(Default)]
pub struct Inputs {
    pub take_over: TakeOver,
    pointing: Pointing,
}

#[derive(Default, Clone, PartialEq, Eq)]
struct ViewOptions {
    tab: Option<String>,
    is_hidden: bool,
}

impl Viewer {
    pub fn new(member: Arc<Member>, view: String) -> Self {
        let seat = member.session.services().controls.seat(view, member.id);
        let known = Mutex::new((HashSet::new(), seat.control()));
        Self { member, seat, options: Watched::default(), shown: Watched::default(), known }
    }

    /// How things stand, and a future that resolves when that may have changed.
    pub async fn look(&self) -> (ViewState, impl Future<Output = ()>) {
        let (session, control) = (&self.member.session, self.seat.control());
        let (tabs, status) = (session.tabs(), self.member.status());
        self.follow_person(&tabs, control);
        let options = self.options.lock().clone();
        let chosen = tabs.iter().find(|tab| options.tab == Some(tab.id.to_string()));
        let shown = (chosen.or_else(|| tabs.iter().find(|tab| tab.state.lock().person.is_handed_off)).cloned())
            .or_else(|| session.browsers().iter().rev().find_map(|browser| browser.tabs.selected()));
        let (shown_id, is_following) = (shown.as_ref().map(|tab| tab.id), chosen.is_none());
        self.shown.update(|now| *now = shown.filter(|_| !options.is_hidden));
        let state = ViewState {
            control,
            tabs: join_all(tabs.iter().map(|tab| self.describe(tab))).await,
            activity: self.member.activity().await,
            messages: status.messages,
            shown: shown_id,
            is_following,
            sealed: session.policy().sealed_by_person(),
        };
        (state, async move {
            tokio::select! {
                () = self.seat.control_other_than(control) => {}
                () = self.member.status_other_than(status) => {}
                () = self.options.wait_until(|now| *now != options) => {}
                () = sleep(BETWEEN_LOOKS) => {}
            }
        })
    }

    /// The next picture of whichever tab is shown. `showing` is the view's own, kept from one call to the next.
    pub async fn next_picture(&self, showing: &mut Option<Pictures>) -> (TabId, Arc<Picture>) {
        loop {
            let tab = self.shown.lock().clone();
            if !is_same(showing.as_ref().map(|pictures| &pictures.tab), tab.as_ref()) {
                *showing = tab.as_ref().map(Tab::pictures);
            }
            let next = showing.as_mut().map(async |pictures| (pictures.tab.id, pictures.next().await));
            tokio::select! {
                Some(next) = OptionFuture::from(next) => return next,
                () = self.shown.wait_until(|now| !is_same(now.as_ref(), tab.as_ref())) => {}
            }
        }
    }

    /// Carries out a view's command, and gives any reply to it.
    pub async fn run_command(&self, command: Command, inputs: &mut Inputs) -> Option<Value> {
        let session = &self.member.session;
        match command {
            Command::Show { tab } => self.options.update(|options| options.tab = tab),
            Command::Visibility { is_visible } => self.options.update(|options| options.is_hidden = !is_visible),
            Command::Answer { id, consent } => {
                inputs.take_over.release().await;
                session.services().controls.answer(id, consent);
            }
            Command::TakeOver => {
                self.member.note("took over the mouse and keyboard");
                self.seat.take_over();
            }
            Command::HandBack => {
                inputs.take_over.release().await;
                self.seat.hand_back();
            }
            Command::Unseal => {
                self.member.note("let the script evaluate where they had typed a secret,");
                session.policy().lift_persons_seals();
                session.tabs().iter().for_each(|tab| tab.follow_policy());
            }
            Command::Input { tab, input } => return self.pass_on(&tab, input, &mut inputs.take_over).await,
            Command::PasteCopied { tab } => {
                let paste = InputEvent::Paste(inputs.take_over.copied.clone());
                return self.pass_on(&tab, paste, &mut inputs.take_over).await;
            }
            Command::Point { tab, step } => return Some(inputs.pointing.run(&self.member, &tab, step).await),
            Command::AnswerDialog { tab, id, accept, text } => {
                let tab = self.driven(&tab)?;
                // A prompt does not say whether it asks for a password.
                text.iter().for_each(|text| session.services().secrets.keep_typed(text.clone()));
                // The next state shows whether it has closed.
                let _ = timeout(BETWEEN_LOOKS, tab.answer_dialog(Some(id), accept, text)).await;
            }
        }
        None
    }

    /// Resolves when this view's take-over has ended, whoever ended it.
    pub async fn loss_of_control(&self, had_control: bool) {
        if !had_control {
            return std::future::pending().await;
        }
        self.seat.control_other_than(Control::ThisView).await;
        if self.seat.control() == Control::Script {
            self.member.note("handed back the mouse and keyboard");
        }
    }

    pub fn has_control(&self) -> bool {
        self.seat.control() == Control::ThisView
    }

    fn driven(&self, tab: &str) -> Option<Arc<Tab>> {
        self.member.tab(tab).filter(|_| self.has_control())
    }

    async fn pass_on(&self, tab: &str, input: InputEvent, take_over: &mut TakeOver) -> Option<Value> {
        Some(json!(take_over.pass_on(&self.member.session.browser_of(tab), self.driven(tab)?, input).await?))
    }

    /// A person who signs in is often sent to a pop-up. Once they hand back, the view follows the script again.
    fn follow_person(&self, tabs: &[Arc<Tab>], control: Control) {
        let now = (tabs.iter().map(|tab| tab.id).collect(), control);
        let (known, control_before) = std::mem::replace(&mut *self.known.lock(), now);
        let is_new_popup =
            |tab: &&Arc<Tab>| !known.contains(&tab.id) && matches!(tab.origin, Origin::Opened { by: Some(_) });
        if control == Control::ThisView
            && let Some(popup) = tabs.iter().rfind(is_new_popup)
        {
            self.options.lock().tab = Some(popup.id.to_string());
        } else if control != Control::ThisView && control_before == Control::ThisView {
            self.options.lock().tab = None;
        }
    }

    async fn describe(&self, tab: &Tab) -> TabState {
        let shown = |text: String| {
            let mut text = self.member.session.services().secrets.redact_text(&text);
            text.truncate(text.floor_char_boundary(LONGEST_TEXT));
            text
        };
        let history = timeout(BETWEEN_LOOKS, tab.history()).await.ok().and_then(Result::ok);
        let title = history.and_then(|history| Some(history.at(0)?.title.clone())).unwrap_or_default();
        let url = tab.url();
        let state = tab.state.lock();
        TabState {
            id: tab.id,
            title: shown(title),
            url: shown(url),
            dialog: state.dialogs.open.clone().map(|dialog| dialog.reworded(shown)),
            is_crashed: state.health.is_crashed,
            is_handed_off: state.person.is_handed_off,
        }
    }
}

fn is_same(one: Option<&Arc<Tab>>, other: Option<&Arc<Tab>>) -> bool {
    one.map(Arc::as_ptr) == other.map(Arc::as_ptr)
}
