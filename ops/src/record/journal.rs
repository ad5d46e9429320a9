//! Takes the steps of a recording from a session's journal.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::desktop::AppStep;
use super::step::{Action, Answer, Click, NO_TAB, Step, Typed};
use super::{Recording, site_of};
use crate::error::Result;
use crate::journal::{MASK, is_cut};
use crate::locator::Locator;
use crate::{Journal, codes};

const CLOCK_STEP: Duration = Duration::from_millis(1);

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Entry {
    r#type: String,
    time: String,
    ms: f64,
    call: String,
    tab: Option<String>,
    url: String,
    url_after: String,
    frame_url: Option<String>,
    target: Option<String>,
    locator: Option<String>,
    request: Value,
    masked: bool,
    outcome: String,
}

impl Recording {
    /// The actions that a session carried out. Those that failed, and its reading, are left out.
    pub fn from_journal(path: &Path) -> Result<Self> {
        let refuse = |reason: String| codes::BAD_JOURNAL.error(format!("cannot record from {path:?}: {reason}"));
        let (mut recording, mut actions) = (Self::default(), Vec::<Entry>::new());
        for entry in Journal::read::<Entry>(path).map_err(refuse)? {
            match entry.r#type.as_str() {
                "gap" => recording.omit("what the journal itself lost".to_owned()),
                "action" => {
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
        if let Some(request) = entry.request.get("desktop") {
            return self.add_desktop_entry(entry, request);
        }
        let Some(tab) = entry.tab.as_ref().and_then(|tab| tab.parse().ok()) else {
            return self.omit_entry(entry);
        };
        if entry.request == "newTab" {
            tabs.insert(tab);
            return;
        }
        let is_housekeeping = ["claimTab", "close"].iter().any(|kind| entry.request.get(kind).is_some());
        if entry.outcome != "done" || is_housekeeping {
            return self.omit_if_unknown(entry);
        }
        if let Some(answer) = entry.request.get("answerDialog") {
            return self.add_answer(tab, answer);
        }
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
        let typed = |text: &Value| read(&text["secret"]).map(Typed::Stored).or_else(|| entry.typed(text));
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
        if entry.outcome == "done" && entry.request.get("finalize").is_none() {
            self.omit(entry.call.clone());
        }
    }

    fn add_answer(&mut self, tab: u32, answer: &Value) {
        let answer = match (answer["accept"] == true, answer["text"].as_str()) {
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
        is_later && self.request.get("answerDialog").is_some() && other.request.get("answerDialog").is_none()
    }

    fn start(&self) -> Option<SystemTime> {
        humantime::parse_rfc3339(&self.time).ok()?.checked_sub(Duration::try_from_secs_f64(self.ms / 1000.0).ok()?)
    }

    fn step(&self, tab: u32, action: Action) -> Step {
        let target = match self
            .locator
            .as_deref()
            .or(self.target.as_deref())
            .map(|code| self.locator(code).ok_or(code))
            .transpose()
        {
            Ok(target) => target,
            Err(code) => {
                return Step::on_page(
                    tab,
                    Action::Stop(format!("{} on {code}, which is no lasting locator", self.call)),
                );
            }
        };
        Step {
            site: site_of(self.frame_url.as_ref().unwrap_or(&self.url)),
            label: target.as_ref().map(Locator::wording).unwrap_or_default().to_owned(),
            target,
            ..Step::on_page(tab, action)
        }
    }

    fn locator(&self, code: &str) -> Option<Locator> {
        let locator = Locator::parse(code)?;
        Some(self.frame_url.iter().fold(locator, |locator, address| locator.in_frame_at(address)))
    }

    /// `None` for what is not input, such as `evaluate`.
    fn action(&self) -> Option<Action> {
        let Some((kind, details)) = variant(&self.request) else {
            return Some(Action::Stop(format!("{}, which was too long for the journal", self.call)));
        };
        let action = match kind {
            "navigate" => navigation(&details["to"]),
            "point" if details["options"]["trial"] == true => return None,
            "point" => pointing(details),
            "check" => details["checked"].as_bool().map(Action::Check),
            "control" => self.control(&details["action"]),
            "keyboard" => self.keys(details),
            "typeSecret" => details["name"].as_str().map(|name| Typed::Stored(name.to_owned())).map(|secret| {
                if details["how"].get("fill").is_some() { Action::Fill(secret) } else { Action::Type(secret) }
            }),
            "upload" => read::<Vec<String>>(&details["upload"]["paths"])
                .map(|paths| Action::Upload(paths.into_iter().map(Some).collect())),
            "drag" | "mouse" | "gesture" | "setContent" => None,
            _ => return None,
        };
        action.or_else(|| Some(Action::Stop(format!("{}, which a recording cannot express", self.call))))
    }

    fn control(&self, action: &Value) -> Option<Action> {
        match variant(action)? {
            ("fill", fill) => Some(Action::Fill(self.typed(&fill["value"])?)),
            ("keys", keys) => self.keys(keys),
            ("selectOption", select) => read(&select["choices"]).map(Action::Select),
            (method, _) => ["focus", "blur", "selectText"]
                .into_iter()
                .find(|known| *known == method)
                .map(|it| Action::Call(it.into())),
        }
    }

    fn keys(&self, keys: &Value) -> Option<Action> {
        match variant(keys)? {
            ("press", _) if self.masked => Some(Action::Type(Typed::Secret)),
            ("press", press) => read(&press["chord"]).map(Action::Press),
            ("type", typing) => self.typed(&typing["text"]).map(Action::Type),
            ("insertText", text) => self.typed(text).map(Action::Type),
            _ => None,
        }
    }

    fn typed(&self, text: &Value) -> Option<Typed> {
        match text.as_str()? {
            text if self.masked || text == MASK => Some(Typed::Secret),
            // A replay must not type less, or other, than was typed.
            text => (!is_cut(text) && !text.contains(MASK)).then(|| Typed::Text(text.to_owned())),
        }
    }
}

fn navigation(to: &Value) -> Option<Action> {
    match variant(to)? {
        ("url", to) => read(&to["url"]).map(Action::Goto),
        ("reload", _) => Some(Action::Call("reload".into())),
        ("back", _) => Some(Action::Call("goBack".into())),
        ("forward", _) => Some(Action::Call("goForward".into())),
        _ => None,
    }
}

fn pointing(point: &Value) -> Option<Action> {
    match variant(&point["action"])? {
        ("click", click) => Some(Action::Click(Click {
            button: read(&click["button"]),
            count: read(&click["clickCount"]).unwrap_or(1),
            modifiers: read(&point["options"]["modifiers"]).unwrap_or_default(),
            position: read(&point["options"]["position"]),
        })),
        ("hover", _) => Some(Action::Hover),
        ("tap", _) => Some(Action::Call("tap".into())),
        _ => None,
    }
}

/// A request's kind and details, as `ops/src/request.rs` reads them.
pub(super) fn variant(value: &Value) -> Option<(&str, &Value)> {
    let with_details = || value.as_object()?.iter().next().map(|(kind, details)| (kind.as_str(), details));
    value.as_str().map(|kind| (kind, &Value::Null)).or_else(with_details)
}

pub(super) fn read<T: DeserializeOwned>(value: &Value) -> Option<T> {
    T::deserialize(value).ok()
}
