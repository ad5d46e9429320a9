//! Takes the steps of a recording from a session's journal.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::Deserialize;
use serde_json::Value;

use super::desktop::AppStep;
use super::step::{Action, Answer, NO_TAB, Step, Typed};
use super::version_1::{self, read};
use super::{Recording, site_of};
use crate::error::Result;
use crate::journal::operation::{Operation, Text};
use crate::journal::{MASK, is_cut};
use crate::locator::Locator;
use crate::steps::code_of;
use crate::{Journal, codes};

const CLOCK_STEP: Duration = Duration::from_millis(1);

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Entry {
    r#type: String,
    version: u64,
    time: String,
    ms: f64,
    call: String,
    tab: Option<String>,
    url: String,
    url_after: String,
    frame_url: Option<String>,
    target: Option<String>,
    locator: Option<String>,
    steps: Value,
    request: Value,
    masked: bool,
    outcome: String,
    #[serde(skip)]
    operation: Operation,
}

impl Recording {
    /// The actions that a session carried out. Those that failed, and its reading, are left out.
    pub fn from_journal(path: &Path) -> Result<Self> {
        let refuse = |reason: String| codes::BAD_JOURNAL.error(format!("cannot record from {path:?}: {reason}"));
        let (mut recording, mut actions, mut version) = (Self::default(), Vec::<Entry>::new(), 0);
        for mut entry in Journal::read::<Entry>(path).map_err(refuse)? {
            match entry.r#type.as_str() {
                "session" => version = entry.version,
                "gap" => recording.omit("what the journal itself lost".to_owned()),
                "action" => {
                    let operation = if version == 1 { version_1::operation } else { read }(&entry.request);
                    (entry.version, entry.operation) = (version, operation.unwrap_or(Operation::Input { text: None }));
                    // A handler answers a dialog before the action that opened it has ended.
                    let answers = actions.iter().rev().take_while(|earlier| earlier.is_answer_during(&entry));
                    actions.insert(actions.len() - answers.count(), entry);
                }
                _ => {}
            }
        }
        let mut tabs = HashSet::new();
        actions.iter().for_each(|entry| recording.add_entry(entry, &mut tabs));
        Ok(recording)
    }

    fn add_entry(&mut self, entry: &Entry, tabs: &mut HashSet<u32>) {
        let tab = match (&entry.operation, entry.tab.as_ref().and_then(|tab| tab.parse().ok())) {
            (Operation::Desktop { arguments }, _) => return self.add_desktop_entry(entry, arguments),
            (Operation::ManageTabs, _) => return self.omit_if_unknown(entry),
            (_, None) => return self.omit_entry(entry),
            (Operation::OpenTab, Some(tab)) => {
                tabs.insert(tab);
                return;
            }
            _ if entry.outcome != "done" => return self.omit_if_unknown(entry),
            (Operation::AnswerDialog { accept, text }, Some(tab)) => {
                return self.add_answer(tab, *accept, text.as_deref());
            }
            (_, Some(tab)) => tab,
        };
        let Some(action) = entry.action() else { return self.omit_entry(entry) };
        if tabs.insert(tab) && !matches!(action, Action::Goto(_)) {
            self.enter_tab(tab, entry);
        }
        let addresses = [Some(&entry.url), Some(&entry.url_after), entry.frame_url.as_ref()];
        addresses.into_iter().flatten().for_each(|address| self.visit(address));
        if let Action::Goto(address) = &action {
            self.visit(address);
        }
        let step = entry.step(tab, action);
        if let Action::Stop(reason) = &step.action {
            self.omit(format!("{reason}; a replay stops there"));
        }
        // Text for a field of its own does not go on with the secret before it.
        let is_own_text =
            matches!(step.action, Action::Type(_)) && step.target.is_some() && !entry.call.ends_with(".press");
        if is_own_text { self.steps.push(step) } else { self.add(step) }
    }

    fn add_desktop_entry(&mut self, entry: &Entry, request: &Value) {
        if entry.outcome != "done" {
            return self.omit_if_unknown(entry);
        }
        let typed = |text: &Value| read(&text["secret"]).map(Typed::Stored).or_else(|| entry.typed(text.as_str()?));
        let action = match AppStep::read(request, entry.locator.as_deref(), entry.masked, typed) {
            Some(step) => {
                self.apps.insert(step.app.clone());
                Action::Desktop(step)
            }
            None => {
                self.omit(format!("{}, which a recording cannot express; a replay stops there", entry.call));
                Action::Stop(format!("{}, which a recording cannot express", entry.call))
            }
        };
        self.steps.push(Step::on_page(NO_TAB, action));
    }

    fn omit_if_unknown(&mut self, entry: &Entry) {
        if entry.outcome == "unknown" {
            self.omit(format!("{}, whose outcome is unknown", entry.call));
        }
    }

    fn omit_entry(&mut self, entry: &Entry) {
        if entry.outcome == "done" {
            self.omit(entry.call.clone());
        }
    }

    fn add_answer(&mut self, tab: u32, accept: bool, text: Option<&str>) {
        let answer = match (accept, text) {
            (true, Some(text)) => {
                Answer::Reply { question: String::new(), text: (text != MASK).then(|| text.to_owned()) }
            }
            (true, None) => Answer::Accept,
            (false, _) => Answer::Dismiss,
        };
        self.answer(tab, answer);
    }

    /// A tab that the session did not open was either claimed where it stood, or opened by a page.
    fn enter_tab(&mut self, tab: u32, entry: &Entry) {
        let may_open = |step: &&mut Step| matches!(step.action, Action::Click(_) | Action::Press(_));
        match self.steps.iter_mut().rev().find(may_open) {
            Some(opening) => opening.effects.popups.push(tab),
            None => self.add(Step::on_page(tab, Action::Goto(entry.url.clone()))),
        }
    }
}

impl Entry {
    fn is_answer_during(&self, other: &Self) -> bool {
        let is_later = self.start().zip(other.start()).is_some_and(|(own, others)| own > others + CLOCK_STEP);
        let is_answer = |entry: &Self| matches!(entry.operation, Operation::AnswerDialog { .. });
        is_later && is_answer(self) && !is_answer(other)
    }

    fn start(&self) -> Option<SystemTime> {
        humantime::parse_rfc3339(&self.time).ok()?.checked_sub(Duration::try_from_secs_f64(self.ms / 1000.0).ok()?)
    }

    fn step(&self, tab: u32, action: Action) -> Step {
        let target = self.locator();
        if let (None, Some(shown), false) = (&target, &self.target, matches!(action, Action::Stop(_))) {
            return Step::on_page(tab, Action::Stop(format!("{} on {shown}, which is no lasting locator", self.call)));
        }
        Step {
            site: site_of(self.frame_url.as_ref().unwrap_or(&self.url)),
            label: target.as_ref().map(Locator::wording).unwrap_or_default().to_owned(),
            target,
            ..Step::on_page(tab, action)
        }
    }

    fn locator(&self) -> Option<Locator> {
        let locator = match self.version {
            1 => Locator::parse(self.locator.as_ref().or(self.target.as_ref())?)?,
            _ => Locator::parse(&code_of(&read::<Vec<_>>(&self.steps)?))?,
        };
        Some(self.frame_url.iter().fold(locator, |locator, address| locator.in_frame_at(address)))
    }

    /// `None` for what is not input, such as `evaluate`.
    fn action(&self) -> Option<Action> {
        let call = |method: &str| Some(Action::Call(method.to_owned()));
        let typed = |text: &Text| match text {
            Text::Text(text) => self.typed(text),
            Text::Secret(name) => Some(Typed::Stored(name.clone())),
        };
        let action = match &self.operation {
            Operation::Goto { url } => (!is_cut(url)).then(|| Action::Goto(url.clone())),
            Operation::Reload => call("reload"),
            Operation::GoBack => call("goBack"),
            Operation::GoForward => call("goForward"),
            Operation::Tap => call("tap"),
            Operation::Focus => call("focus"),
            Operation::Blur => call("blur"),
            Operation::SelectText => call("selectText"),
            Operation::Hover => Some(Action::Hover),
            Operation::Click(click) => Some(Action::Click(click.clone())),
            Operation::Check { checked } => Some(Action::Check(*checked)),
            Operation::Fill(text) => typed(text).map(Action::Fill),
            Operation::Type(text) => typed(text).map(Action::Type),
            Operation::Press { .. } if self.masked => Some(Action::Type(Typed::Secret)),
            Operation::Press { key } => Some(Action::Press(key.clone())),
            Operation::Select { choices } => Some(Action::Select(choices.clone())),
            Operation::Upload { paths } => {
                Some(Action::Upload(paths.iter().map(|it| it.to_str().map(String::from)).collect()))
            }
            Operation::Input { .. } => None,
            Operation::OpenTab | Operation::ManageTabs | Operation::AnswerDialog { .. } | Operation::Other => {
                return None;
            }
            Operation::Evaluate { .. } | Operation::PageTool { .. } | Operation::Fetch { .. } => return None,
            Operation::File { .. } | Operation::Grant { .. } | Operation::Desktop { .. } => return None,
        };
        action.or_else(|| Some(Action::Stop(format!("{}, which a recording cannot express", self.call))))
    }

    fn typed(&self, text: &str) -> Option<Typed> {
        if self.masked || text == MASK {
            return Some(Typed::Secret);
        }
        // A replay must not type less, or other, than was typed.
        (!is_cut(text) && !text.contains(MASK)).then(|| Typed::Text(text.to_owned()))
    }
}
