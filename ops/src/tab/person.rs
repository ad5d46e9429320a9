//! What a person does in a tab. A page cannot tell their input from ours, so it reports every press, and those that we
//! have not sent are theirs.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::time::Instant;

use super::document::WORLD_NAME;
use super::effects::Cause;
use super::settings::Setting;
use super::{Origin, State, Tab};
use crate::cdp::{CdpSession, page, runtime};
use crate::codes;
use crate::notice::NoticeKind;

const REPORT_PRESSES: &str = concat!(include_str!(concat!(env!("OUT_DIR"), "/person.js")), ".reportPresses");
const BINDING: &str = "tabshellPress";
/// How long after the page has taken our input its report may come. Some is never reported, as for an open list.
const REPORT_TIMEOUT: Duration = Duration::from_secs(2);
/// How long after a person's press a pop-up is theirs, though the script has since run code in the page.
const POPUP_DELAY: Duration = Duration::from_secs(1);
/// How long after a person's press a navigation is theirs.
const NAVIGATION_DELAY: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Person {
    /// Whether the tab was claimed, or comes from a tab that was. The user may be working in it too.
    pub owns_tab: bool,
    /// Whether the user has made it theirs, by typing there, navigating or moving it.
    pub has_taken_tab: bool,
    /// Whether a person has been asked to do a step here.
    pub is_handed_off: bool,
    /// How many live views are passing a person's input on to it.
    pub views_in_control: usize,
    /// The node that a person last pointed at with the inspector, as its session numbers it.
    pub picked: Option<(CdpSession, i64)>,
    /// Their last press, and when it came.
    pub last_press: Option<(Press, Instant)>,
    /// Whether they may have changed what the script was in the middle of.
    pub has_interfered: bool,
    /// The window that it was opened in, where no event tells of a move.
    pub window: Option<i64>,
    script: Script,
    navigation: Navigation,
}

/// What the script has done, to tell it from a person's doing.
#[derive(Default)]
struct Script {
    /// By `Press`.
    unreported: [usize; 2],
    sent_at: Option<Instant>,
    input_at: Option<Instant>,
    acted_at: Option<Instant>,
    is_navigating: bool,
    /// Code that it evaluates counts, since that runs as if a person had clicked.
    has_had_input: bool,
    has_used_document: bool,
}

/// The main frame's navigation that is under way.
#[derive(Default)]
struct Navigation {
    is_requested_by_page: bool,
    cause: Option<Navigator>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Navigator {
    /// A person, by a press in the page.
    Press,
    /// The browser's own controls, or a page in another process.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Press {
    Key,
    Button,
}

/// What a tab tells its browser, which alone can act on it.
pub enum Incident {
    /// The user has made it theirs.
    Taken,
    /// It has shown a page that the script did not ask for. The address bar may have.
    Navigated,
    /// It shows the browser's error page for a denied site.
    Blocked,
    /// The script has caused a dialog, for which the browser comes to the front.
    Dialog,
}

impl Press {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Key => "typed",
            Self::Button => "clicked",
        }
    }
}

impl Person {
    pub fn script_acts(&mut self, cause: Cause) {
        let now = Some(Instant::now());
        self.script.acted_at = now;
        self.script.is_navigating = cause == Cause::Navigation;
        self.script.has_had_input |= cause != Cause::Navigation;
        if cause != Cause::Code {
            (self.script.input_at, self.script.has_used_document) = (now, cause == Cause::Input);
        }
    }

    /// The page has taken the script's input, or can now.
    pub fn input_taken(&mut self) {
        self.script.sent_at = Some(Instant::now());
    }

    /// When a person pressed something, if the script has sent no input since.
    fn pressed_last(&self) -> Option<Instant> {
        self.last_press.map(|(_, at)| at).filter(|at| Some(*at) > self.script.input_at)
    }

    /// For a tab that we have attached to again.
    pub fn carry_on_from(&mut self, before: &Self) {
        (self.owns_tab, self.has_taken_tab) = (before.owns_tab, before.has_taken_tab);
        self.script.acted_at = before.script.acted_at;
    }

    /// Whether a pop-up or a dialog that opens now is a person's doing.
    pub(super) fn has_caused_opening(&self) -> bool {
        self.pressed_last().is_some_and(|at| Some(at) > self.script.acted_at || at.elapsed() < POPUP_DELAY)
    }
}

impl State {
    /// Whether the script has left the tab to a person, so that what they do is part of its work.
    fn expects_person(&self) -> bool {
        let is_recording = self.settings.iter().any(|setting| matches!(setting, Setting::Record(_)));
        self.person.is_handed_off || self.person.views_in_control > 0 || is_recording
    }

    fn unreported(&mut self) -> &mut [usize; 2] {
        let is_page_busy = self.input.is_on_its_way || self.dialogs.open.is_some();
        let script = &mut self.person.script;
        if script.sent_at.take_if(|at| !is_page_busy && at.elapsed() > REPORT_TIMEOUT).is_some() {
            script.unreported = [0; 2];
        }
        &mut script.unreported
    }
}

/// The listeners of an earlier attachment stay in the page, and would report each press again under the same name.
pub(super) fn new_binding() -> String {
    static LAST: AtomicU64 = AtomicU64::new(0);
    format!("{BINDING}{}_{}", std::process::id(), LAST.fetch_add(1, Ordering::Relaxed))
}

impl Tab {
    /// Whether the tab stays open when the session is done with it, and may hold the user's work.
    pub fn is_users(&self) -> bool {
        self.is_users_in(&self.state.lock())
    }

    pub(super) fn is_users_in(&self, state: &State) -> bool {
        self.origin == Origin::Claimed || state.person.has_taken_tab
    }

    /// Whether a pop-up that it opens now is the user's.
    pub fn opens_for_user(&self) -> bool {
        let state = self.state.lock();
        let is_untouched = self.origin == Origin::Claimed && state.person.script.acted_at.is_none();
        !state.expects_person() && (is_untouched || state.person.has_caused_opening())
    }

    pub fn may_have_had_input(&self) -> bool {
        let person = &self.state.lock().person;
        person.owns_tab || person.script.has_had_input || person.last_press.is_some()
    }

    /// Call before the script's presses are sent.
    pub fn expect_presses(&self, press: Press, count: usize) {
        let mut state = self.state.lock();
        state.unreported()[press as usize] += count;
        state.person.input_taken();
    }

    /// Makes a tab that the session opened the user's. `deed` is what they did.
    pub fn yield_to_user(&self, deed: &str) {
        self.state.update(|state| self.note_deed(state, deed, true));
    }

    pub(super) fn listen_for_person(&self, session: &CdpSession) {
        if self.capabilities.is_headless() {
            return;
        }
        let (binding, world) = (&self.press_binding, || Some(WORLD_NAME.to_owned()));
        session.post(runtime::AddBindingParams {
            execution_context_name: world(),
            ..runtime::AddBindingParams::new(binding)
        });
        session.post(page::AddScriptToEvaluateOnNewDocumentParams {
            world_name: world(),
            run_immediately: Some(true),
            ..page::AddScriptToEvaluateOnNewDocumentParams::new(format!("{REPORT_PRESSES}({binding:?})"))
        });
    }

    /// `kind` is as `js/page/person.js` names it.
    pub(super) fn press_reported(&self, state: &mut State, kind: &str) {
        let press = if kind == "button" { Press::Button } else { Press::Key };
        let unreported = &mut state.unreported()[press as usize];
        if let Some(fewer) = unreported.checked_sub(1) {
            *unreported = fewer;
        } else if kind != "shortcut" && !state.expects_person() {
            let is_in_use = press == Press::Key || state.network.effects.is_active();
            state.person.has_interfered |= is_in_use && state.person.script.has_used_document;
            state.person.last_press = Some((press, Instant::now()));
            self.note_deed(state, &format!("{} in", press.verb()), press == Press::Key);
        }
    }

    pub(super) fn navigation_requested(&self, state: &mut State, frame: &str) {
        state.person.navigation.is_requested_by_page |= frame == self.main_frame;
    }

    pub(super) fn navigation_started(&self, state: &mut State, frame: &str, kind: &str) {
        let is_first_load = state.frames.get(frame).is_none_or(|frame| !frame.has_address);
        if frame != self.main_frame {
            return;
        }
        let is_scripts = std::mem::take(&mut state.person.script.is_navigating) || state.destination.is_some();
        let has_pressed = state.person.pressed_last().is_some_and(|at| at.elapsed() < NAVIGATION_DELAY);
        state.person.navigation.cause = match kind {
            _ if is_scripts || is_first_load || self.capabilities.is_headless() || state.expects_person() => None,
            "differentDocument" if !state.person.navigation.is_requested_by_page => Some(Navigator::Unknown),
            _ => has_pressed.then_some(Navigator::Press),
        };
    }

    /// The main frame shows another address.
    pub(super) fn note_navigator(&self, state: &mut State, is_new_document: bool) {
        let Navigation { cause, .. } = std::mem::take(&mut state.person.navigation);
        let has_pressed = state.person.pressed_last().is_some_and(|at| at.elapsed() < NAVIGATION_DELAY);
        if is_new_document {
            let Person { has_interfered, script, .. } = &mut state.person;
            (*has_interfered, script.has_used_document, script.has_had_input) = (false, false, false);
        }
        if cause == Some(Navigator::Press) || (!is_new_document && has_pressed) {
            self.note_deed(state, "navigated", true);
        }
        if cause == Some(Navigator::Unknown) {
            self.tell_browser(Incident::Navigated);
        } else if is_new_document && self.shows_denial_in(state) {
            self.tell_browser(Incident::Blocked);
        }
    }

    /// Whether it shows the browser's error page because its site is denied.
    pub fn shows_denial(&self) -> bool {
        self.shows_denial_in(&self.state.lock())
    }

    fn shows_denial_in(&self, state: &State) -> bool {
        let failed_url = state.frames.get(&self.main_frame).and_then(|frame| frame.failed_url.as_ref());
        failed_url.and_then(|url| self.policy.denial_of(url)).is_some_and(|denial| denial.is(codes::DENIED))
    }

    pub(super) fn tell_browser(&self, incident: Incident) {
        // Nobody listens once the session is ending.
        let _ = self.incidents.send(incident);
    }

    pub(super) fn note_deed(&self, state: &mut State, deed: &str, takes_tab: bool) {
        if takes_tab && !self.is_users_in(state) {
            (state.person.has_taken_tab, state.person.owns_tab) = (true, true);
            self.tell_browser(Incident::Taken);
        }
        let fate = if state.person.has_taken_tab { ", which is now theirs and will stay open" } else { "" };
        let text = format!("The user {deed} tab {}{fate}. Look at it before you act there again.", self.id);
        self.outbox.notify(NoticeKind::User, self.id, text);
    }
}
