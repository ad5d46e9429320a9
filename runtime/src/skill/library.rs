//! Where skills are found by name.

use std::path::{Path, PathBuf};
use std::{env, fs};

use tabshell_ops::Result;

use super::{MANIFEST, Skill};
use crate::codes;

const SHARED_WITH_AGENTS: &str = ".agents/skills";

/// Folders of skills, the first of which wins a name.
#[derive(Debug, Clone)]
pub struct Library(Vec<PathBuf>);

impl Library {
    /// `skills` and `.agents/skills` in the working folder, then `~/.agents/skills`.
    pub fn usual(working_folder: &Path) -> Self {
        let mut shelves = vec![working_folder.join("skills"), working_folder.join(SHARED_WITH_AGENTS)];
        shelves.extend(env::home_dir().map(|home| home.join(SHARED_WITH_AGENTS)));
        shelves.dedup();
        Self(shelves)
    }

    /// One folder of skills.
    pub fn at(folder: PathBuf) -> Self {
        Self(vec![folder])
    }

    /// Each skill, or what is wrong with it. One that is only instructions for a model is left out.
    pub fn list(&self) -> Vec<Result<Skill>> {
        let folders = self.0.iter().flat_map(|shelf| {
            let mut folders: Vec<_> = fs::read_dir(shelf).into_iter().flatten().flatten().map(|it| it.path()).collect();
            folders.sort();
            folders
        });
        let skills = folders.filter(|folder| folder.join(MANIFEST).is_file()).map(|folder| Skill::load(&folder));
        skills.filter(|skill| !skill.as_ref().is_err_and(|error| error.is(codes::NO_ENTRY))).collect()
    }

    /// The skill with this name, or in a folder of this name.
    pub fn find(&self, name: &str) -> Option<Result<Skill>> {
        let on_shelf = |shelf: &PathBuf| {
            let named = Self::at(shelf.clone()).list().into_iter().flatten().find(|skill| skill.name == name);
            let folder = Some(shelf.join(name)).filter(|it| !name.contains(['/', '.']) && it.join(MANIFEST).is_file());
            named.map(Ok).or_else(|| folder.map(|it| Skill::load(&it)))
        };
        // A broken one is reported, rather than passed over for another of its name.
        self.0.iter().filter_map(on_shelf).min_by_key(|found| found.as_ref().is_err_and(|it| it.is(codes::NO_ENTRY)))
    }
}
