//! Tells an agent of the skills for a site, when a tab first reaches it.

use std::collections::HashSet;
use std::path::PathBuf;

use tabshell_ops::{NoticeKind, Ops, Pattern};

use super::{Library, Skill};
use crate::text::printable;

const MOST_NAMED: usize = 6;
/// In characters.
const LONGEST_DESCRIPTION: usize = 90;

/// What a session has been told.
#[derive(Default)]
pub struct Offers {
    sites: Vec<Pattern>,
    skills: HashSet<PathBuf>,
}

impl Offers {
    /// Gives one notice for each new site that has skills which are new to the session.
    pub fn make(&mut self, ops: &Ops) {
        let mut library = None;
        for site in ops.sites_shown() {
            if self.sites.contains(&site) {
                continue;
            }
            let all: &Vec<Skill> = library.get_or_insert_with(|| {
                Library::usual(ops.files().working_folder()).list().into_iter().flatten().collect()
            });
            // A skill for every site says nothing about this one.
            let declares = |sites: &Pattern| *sites != Pattern::EVERY_SITE && sites.contains(&site);
            let is_first_of_its_name = |skill: &&Skill| {
                all.iter().find(|it| it.name == skill.name).is_some_and(|it| it.folder == skill.folder)
            };
            let fitting = all.iter().filter(|skill| skill.sites.iter().any(declares)).filter(is_first_of_its_name);
            let fresh: Vec<_> = fitting.filter(|skill| self.skills.insert(skill.folder.clone())).collect();
            if !fresh.is_empty() {
                ops.notify(NoticeKind::Skill, notice(&site, &fresh));
            }
            self.sites.push(site);
        }
    }
}

fn notice(site: &Pattern, skills: &[&Skill]) -> String {
    let mut calls: Vec<_> = skills.iter().take(MOST_NAMED).map(|skill| call_of(skill)).collect();
    calls.extend(
        (skills.len() > MOST_NAMED).then(|| format!("and {} more in skills.list()", skills.len() - MOST_NAMED)),
    );
    let subject = if skills.len() == 1 { "A skill does" } else { "Each of these skills does" };
    printable(&format!("{subject} a whole task on {site} in one call: {}", calls.join("; "))).replace('\n', " ")
}

/// Its words are quoted, since a skill may have come with someone else's project.
fn call_of(Skill { name, description, inputs, .. }: &Skill) -> String {
    let key = |name: &str| if name.chars().all(char::is_alphanumeric) { name.to_owned() } else { format!("{name:?}") };
    let members = inputs.iter().map(|(name, input)| {
        let kind = format!("{:?}", input.kind).to_lowercase();
        format!("{}{}: {kind}", key(name), if input.default.is_some() { "?" } else { "" })
    });
    let members = members.collect::<Vec<_>>().join(", ");
    let argument = if members.is_empty() { members } else { format!(", {{ {members} }}") };
    let description: String = description.chars().take(LONGEST_DESCRIPTION).collect();
    format!("await skills.run({name:?}{argument}) {description:?}")
}
