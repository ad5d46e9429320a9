//! Turns a person's demonstration, or a session's journal, into a skill.
//!
//! `recorder` and `journal` both add steps and notes to a [`Recording`]. `outcome` finds what each step brought about,
//! `plan` leaves out what failed, `script` makes code of the rest, and `folder` writes it as a `skill` or for `playwright`.

mod calls;
mod cells;
mod checks;
mod desktop;
mod entry;
mod folder;
mod inputs;
mod journal;
mod navigation;
mod outcome;
mod page;
mod paths;
mod plan;
mod playwright;
mod recorder;
mod script;
mod skill;
mod step;
mod template;
mod version_1;

use std::collections::BTreeSet;
use std::time::SystemTime;

pub use cells::Cells;
pub use folder::{SkillFolder, Written};
pub use recorder::Recorder;
pub use script::Form;
use serde_json::{Map, Value};

use self::step::{Action, Answer, Step, Typed};
use crate::journal::note::Note;
use crate::policy::{Pattern, parse_url};

/// The steps so far.
#[derive(Debug, Default)]
pub struct Recording {
    steps: Vec<Step>,
    /// What happened in each tab, and when.
    notes: Vec<(u32, SystemTime, Note)>,
    /// When something that is no step, such as `evaluate`, may have made a tab write.
    other_causes: Vec<(u32, SystemTime)>,
    /// The command line's options that name the browser.
    options: Vec<String>,
    /// The options of the tabs' context.
    context: Map<String, Value>,
    sites: BTreeSet<String>,
    apps: BTreeSet<String>,
    omissions: Vec<String>,
}

impl Recording {
    /// The code of each step. A later step may change an earlier one, as a second click does.
    pub fn code(&self, folder: &SkillFolder) -> Vec<String> {
        folder.script(self).steps.into_iter().map(|(code, _)| code).collect()
    }

    /// The cell that each step of [`Self::code`] came from, if it came from a journal.
    pub fn cells(&self, folder: &SkillFolder) -> Vec<Option<u32>> {
        folder.script(self).steps.into_iter().map(|(_, cell)| cell).collect()
    }

    /// What happened that no step stands for.
    pub fn omissions(&self) -> &[String] {
        &self.omissions
    }

    fn omit(&mut self, what: String) {
        if !self.omissions.contains(&what) {
            self.omissions.push(what);
        }
    }

    fn visit(&mut self, address: &str) {
        self.sites.extend(site_of(address));
    }

    /// Adds a step, in place of those before it that it makes needless.
    fn add(&mut self, mut step: Step) {
        let is_code_box = |step: &Step| matches!(step.action, Action::Type(Typed::Secret));
        while let Some(last) = self.steps.pop_if(|last| step.supersedes(last)) {
            if step.is_on_element_of(&last) {
                // The page may have renamed the element since, for what was done to it.
                step.target = last.target;
                (step.effects, step.began) = (last.effects, last.began);
            }
        }
        // The boxes of a code pass the focus on by themselves.
        if !(is_code_box(&step) && self.steps.last().is_some_and(is_code_box)) {
            self.steps.push(step);
        }
    }

    fn answer(&mut self, tab: u32, time: SystemTime, answer: Answer) {
        if let Some(step) = self.last_step_in(tab) {
            step.effects.dialogs.push(answer);
            step.ended = step.ended.max(time);
        }
    }

    /// The step that is taken to have caused what a tab does now.
    fn last_step_in(&mut self, tab: u32) -> Option<&mut Step> {
        self.steps.iter_mut().rfind(|step| step.tab == tab && step.action.is_input())
    }
}

fn site_of(address: &str) -> Option<String> {
    Pattern::origin_of(&parse_url(address).ok()?).map(String::from)
}
