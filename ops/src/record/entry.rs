//! One line of a journal, and the step that it stands for.

use std::time::{Duration, SystemTime};

use serde::Deserialize;
use serde_json::Value;

use super::site_of;
use super::step::{Action, Drag, Step, Typed};
use super::version_1::read;
use crate::base::located::{Located, Pointer};
use crate::journal::operation::{Click, Operation, Text};
use crate::journal::{MASK, is_cut};
use crate::locator::Locator;
use crate::steps::code_of;
use crate::text::words::literal;

/// A journal's times are cut to this.
const CLOCK_STEP: Duration = Duration::from_millis(1);

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Entry {
    pub r#type: String,
    pub version: u64,
    pub time: String,
    pub ms: f64,
    pub cell: u32,
    pub code: String,
    pub call: String,
    pub tab: Option<String>,
    pub url: String,
    pub url_after: String,
    pub frame_url: Option<String>,
    pub target: Option<String>,
    pub locator: Option<String>,
    pub steps: Value,
    pub located: Vec<Located>,
    pub request: Value,
    pub note: Value,
    pub masked: bool,
    pub outcome: String,
    #[serde(skip)]
    pub operation: Operation,
}

impl Entry {
    pub fn tab(&self) -> Option<u32> {
        self.tab.as_ref()?.parse().ok()
    }

    pub fn is_answer_during(&self, other: &Self) -> bool {
        let is_answer = |entry: &Self| matches!(entry.operation, Operation::AnswerDialog { .. });
        self.start() > other.start() + CLOCK_STEP && is_answer(self) && !is_answer(other)
    }

    pub fn end(&self) -> SystemTime {
        humantime::parse_rfc3339(&self.time).unwrap_or(SystemTime::UNIX_EPOCH)
    }

    pub fn start(&self) -> SystemTime {
        self.end().checked_sub(span(self.ms)).unwrap_or(SystemTime::UNIX_EPOCH)
    }

    pub fn pointers(&self) -> impl Iterator<Item = (&Pointer, &Located)> {
        self.located.iter().filter_map(|located| Some((located.pointer.as_ref()?, located)))
    }

    pub fn step(&self, tab: u32, action: Action) -> Step {
        self.step_on(tab, action, self.located.first())
    }

    pub fn step_on(&self, tab: u32, mut action: Action, located: Option<&Located>) -> Step {
        let target = self.written_locator().or_else(|| self.locator_of(located?));
        if let (None, Some(shown), false) = (&target, &self.target, matches!(action, Action::Stop(_))) {
            action = Action::Stop(format!("{} on {shown}, which is no lasting locator", self.call));
        }
        let marks = located.map(|located| located.marks.clone()).unwrap_or_default();
        let wording = target.as_ref().filter(|target| located.is_none() || !target.is_nameless());
        let pages = located.and_then(|it| it.label.as_deref().filter(|_| it.locator.is_some() || wording.is_none()));
        let label = pages.or(wording.map(Locator::wording)).unwrap_or_default();
        let waited = span(located.map_or(0.0, |located| located.ms).min(self.ms));
        Step {
            cell: Some(self.cell),
            ended: self.end(),
            address: self.url.clone(),
            site: site_of(self.frame_url.as_ref().unwrap_or(&self.url)),
            label: label.to_owned(),
            element: target.as_ref().filter(|_| self.call.ends_with(".fill")).map(|it| it.plain_code(&self.url)),
            target,
            marks,
            ..Step::on_page(tab, self.start() + waited - CLOCK_STEP, action)
        }
    }

    fn written_locator(&self) -> Option<Locator> {
        let locator = match self.version {
            1 => Locator::parse(self.locator.as_ref().or(self.target.as_ref())?)?,
            _ => Locator::parse(&code_of(&read::<Vec<_>>(&self.steps)?))?,
        };
        Some(self.in_own_frame(locator))
    }

    pub fn locator_of(&self, located: &Located) -> Option<Locator> {
        let locator = Locator::parse(located.locator.as_ref().filter(|code| !code.contains(MASK))?)?;
        let owners: Vec<_> = located.frames.iter().map(|code| Locator::parse(code)).collect::<Option<_>>()?;
        Some(if owners.is_empty() { self.in_own_frame(locator) } else { locator.within(&owners) })
    }

    fn in_own_frame(&self, locator: Locator) -> Locator {
        self.frame_url.iter().fold(locator, |locator, address| locator.in_frame_at(address))
    }

    /// `None` for what is not input, such as `evaluate`.
    pub fn action(&self) -> Option<Action> {
        let call = |method| Some(Action::Call(method));
        let typed = |text: &Text| match text {
            Text::Text(text) => self.typed(text),
            Text::Secret(name) => Typed::Stored(name.clone()),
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
            Operation::Fill(text) => Some(Action::Fill(typed(text))),
            Operation::Type(text) => Some(Action::Type(typed(text))),
            Operation::Press { .. } if self.masked => Some(Action::Type(Typed::Secret)),
            Operation::Press { key } => Some(Action::Press(key.clone())),
            Operation::Select { choices } => Some(Action::Select(choices.clone())),
            Operation::Upload { paths } => {
                Some(Action::Upload(paths.iter().map(|it| it.to_str().map(String::from)).collect()))
            }
            Operation::Input { text } => self.other_input(text.as_deref().unwrap_or_default()),
            _ => return None,
        };
        action.or_else(|| Some(Action::Stop(format!("{}, which a recording cannot express", self.call))))
    }

    fn other_input(&self, text: &str) -> Option<Action> {
        match (self.call.rsplit('.').next()?, &self.located[..]) {
            (_, [Located { pointer: Some(Pointer::Click { button, count, modifiers }), position, .. }]) => {
                let (button, modifiers) = (Some(button.clone()), modifiers.clone());
                Some(Action::Click(Click { button, count: *count, modifiers, position: *position }))
            }
            (_, [from, to]) => self.drag(from, to),
            // Files that the script made up are given to a replay by their paths.
            ("setInputFiles", _) => Some(Action::Upload(text.split(", ").map(|_| None).collect())),
            (way @ ("down" | "up"), _) if self.call.starts_with("keyboard.") && !self.masked => {
                Some(Action::Hold(format!("keyboard.{way}({})", literal(text))))
            }
            ("move" | "wheel", _) if self.call.starts_with("mouse.") => {
                let (x, y) = text.split_once(',')?;
                Some(Action::Hold(format!("{}({}, {})", self.call, x.parse::<f64>().ok()?, y.parse::<f64>().ok()?)))
                    .filter(|_| ["mouse.move", "mouse.wheel"].contains(&self.call.as_str()))
            }
            _ => None,
        }
    }

    pub fn drag(&self, from: &Located, to: &Located) -> Option<Action> {
        self.locator_of(from)?;
        let (source_position, target_position) = (from.position, to.position);
        Some(Action::Drag(Drag { to: self.locator_of(to)?, source_position, target_position }))
    }

    pub fn typed(&self, text: &str) -> Typed {
        match text {
            _ if self.masked || text == MASK => Typed::Secret,
            _ if is_cut(text) || text.contains(MASK) => Typed::Unknown,
            _ => Typed::Text(text.to_owned()),
        }
    }
}

/// No entry lasts a day, whatever its line says.
fn span(milliseconds: f64) -> Duration {
    Duration::try_from_secs_f64(milliseconds.min(86_400_000.0) / 1000.0).unwrap_or_default()
}
