//! Turns a person's demonstration, or a session's journal, into a skill.
//!
//! `recorder` and `journal` both add steps to a [`Recording`], which `script` makes code of and `skill` writes down.

mod desktop;
mod journal;
mod navigation;
mod page;
mod recorder;
mod script;
mod skill;
mod step;
mod version_1;

use std::collections::BTreeSet;

pub use recorder::Recorder;
pub use skill::{SkillFolder, Written};

use self::step::{Action, Answer, Step, Typed};
use crate::policy::{Pattern, parse_url};

/// The steps so far.
#[derive(Debug, Default)]
pub struct Recording {
    steps: Vec<Step>,
    sites: BTreeSet<String>,
    apps: BTreeSet<String>,
    omissions: Vec<String>,
}

impl Recording {
    /// The code of each step. A later step may change an earlier one, as a second click does.
    pub fn code(&self, folder: &SkillFolder) -> Vec<String> {
        script::Script::of(self, folder.name()).steps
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
                step.effects = last.effects;
            }
        }
        // The boxes of a code pass the focus on by themselves.
        if !(is_code_box(&step) && self.steps.last().is_some_and(is_code_box)) {
            self.steps.push(step);
        }
    }

    fn answer(&mut self, tab: u32, answer: Answer) {
        if let Some(step) = self.last_step_in(tab) {
            step.effects.dialogs.push(answer);
        }
    }

    /// The step that is taken to have caused what a tab does now.
    fn last_step_in(&mut self, tab: u32) -> Option<&mut Step> {
        self.steps.iter_mut().rfind(|step| step.tab == tab)
    }
}

fn site_of(address: &str) -> Option<String> {
    Pattern::origin_of(&parse_url(address).ok()?).map(String::from)
}
