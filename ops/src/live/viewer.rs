//! One open view of a session: what it is shown of the tabs, and what it may command.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{OptionFuture, join_all};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use crate::cdp::events::Picture;
use crate::notice::NoticeKind;
use crate::page::input::person::{InputEvent, PersonInput};
use crate::policy::controls::{Control, Panel, Seat};
use crate::policy::{Consent, Pattern};
use crate::session::Session;
use crate::tab::dialog::Dialog;
use crate::tab::screencast::Pictures;
use crate::tab::{Origin, Tab, TabId};
use crate::watched::Watched;

/// No event tells of a new title, so an open view looks at its tabs this often.
const BETWEEN_LOOKS: Duration = Duration::from_millis(400);
const LONGEST_TEXT: usize = 2000;

/// What the view's page sends. `js/watch/protocol.d.ts` has the other end.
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
    Pause,
    Resume,
    Stop,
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
    #[serde(flatten)]
    panel: Panel,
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
    session: Arc<Session>,
    seat: Seat,
    options: Watched<ViewOptions>,
    shown: Watched<Option<Arc<Tab>>>,
    known_tabs: Mutex<HashSet<TabId>>,
}

#[derive(Default, Clone, PartialEq, Eq)]
struct ViewOptions {
    tab: Option<String>,
    is_hidden: bool,
}

impl Viewer {
    pub fn new(session: Arc<Session>) -> Self {
        let seat = session.services().controls.seat();
        Self { session, seat, options: Watched::default(), shown: Watched::default(), known_tabs: Mutex::default() }
    }

    /// How things stand, and a future that resolves when that may have changed.
    pub async fn look(&self) -> (ViewState, impl Future<Output = ()>) {
        let (panel, tabs) = (self.seat.panel(), self.session.tabs());
        self.follow_popups(&tabs, panel.control);
        let options = self.options.lock().clone();
        let chosen = tabs.iter().find(|tab| options.tab == Some(tab.id.to_string()));
        let shown = (chosen.or_else(|| tabs.iter().find(|tab| tab.state.lock().person.is_handed_off)).cloned())
            .or_else(|| self.session.browsers().iter().rev().find_map(|browser| browser.tabs.selected()));
        let (shown_id, is_following) = (shown.as_ref().map(|tab| tab.id), chosen.is_none());
        self.shown.update(|now| *now = shown.filter(|_| !options.is_hidden));
        let tabs = join_all(tabs.iter().map(|tab| self.describe(tab))).await;
        let sealed = self.session.policy().sealed_by_person();
        let state = ViewState { panel: panel.clone(), tabs, shown: shown_id, is_following, sealed };
        (state, async move {
            tokio::select! {
                () = self.seat.panel_other_than(&panel) => {}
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

    /// Carries out a view's command. `person` is that view's input state, kept from one command to the next.
    pub async fn run_command(&self, command: Command, person: &mut Option<PersonInput>) {
        let browser = &self.session.first;
        let note =
            |deed: &str| browser.services.journal.decision("noted", &format!("the user {deed} in the live view"));
        let has_control = self.seat.panel().control == Control::ThisView;
        let driven = |id: &str| self.session.tabs().into_iter().find(|tab| has_control && tab.id.to_string() == id);
        match command {
            Command::Show { tab } => self.options.update(|options| options.tab = tab),
            Command::Visibility { is_visible } => self.options.update(|options| options.is_hidden = !is_visible),
            Command::Pause | Command::Resume => {
                let is_paused = matches!(command, Command::Pause);
                note(if is_paused { "paused the script" } else { "resumed the script" });
                browser.services.controls.set_paused(is_paused);
            }
            Command::Stop => browser.services.controls.stop(),
            Command::Answer { id, consent } => browser.services.controls.answer(id, consent),
            Command::TakeOver => {
                note("took over the mouse and keyboard");
                self.seat.take_over();
            }
            Command::HandBack => {
                release_input(person).await;
                if has_control {
                    note("handed back the mouse and keyboard");
                }
                self.seat.hand_back();
            }
            Command::Unseal => {
                note("let the script evaluate where they had typed a secret,");
                browser.policy.lift_persons_seals();
                self.session.tabs().iter().for_each(|tab| tab.follow_policy());
            }
            Command::Input { tab, input } => {
                let tab = driven(&tab);
                if !is_same(person.as_ref().map(|person| &person.tab), tab.as_ref()) {
                    release_input(person).await;
                }
                let Some(tab) = tab else { return };
                let text = format!("The user took over tab {} in the live view, so its page may have changed.", tab.id);
                browser.services.outbox.notify(NoticeKind::Browser, format!("user in {}", tab.id), text);
                match person {
                    Some(person) => person.act(input).await,
                    None => {
                        person.insert(PersonInput::on(tab, browser.services.secrets.clone()).await).act(input).await
                    }
                }
            }
            Command::AnswerDialog { tab, id, accept, text } => {
                let Some(tab) = driven(&tab) else { return };
                // A prompt does not say whether it asks for a password.
                text.iter().for_each(|text| browser.services.secrets.keep_typed(text.clone()));
                // The next state shows whether it has closed.
                let _ = timeout(BETWEEN_LOOKS, tab.answer_dialog(Some(id), accept, text)).await;
            }
        }
    }

    /// A person who signs in is often sent to a pop-up.
    fn follow_popups(&self, tabs: &[Arc<Tab>], control: Control) {
        let known = std::mem::replace(&mut *self.known_tabs.lock(), tabs.iter().map(|tab| tab.id).collect());
        let is_new_popup =
            |tab: &&Arc<Tab>| !known.contains(&tab.id) && matches!(tab.origin, Origin::Opened { by: Some(_) });
        if let Some(popup) = tabs.iter().rfind(is_new_popup).filter(|_| control == Control::ThisView) {
            self.options.lock().tab = Some(popup.id.to_string());
        }
    }

    async fn describe(&self, tab: &Tab) -> TabState {
        let shown = |text: String| {
            let mut text = self.session.services().secrets.redact_text(&text);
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

/// Ends a person's work in a tab, once what they typed last is known.
pub async fn release_input(person: &mut Option<PersonInput>) {
    if let Some(mut person) = person.take() {
        person.finish_typing().await;
    }
}

fn is_same(one: Option<&Arc<Tab>>, other: Option<&Arc<Tab>>) -> bool {
    one.map(Arc::as_ptr) == other.map(Arc::as_ptr)
}
