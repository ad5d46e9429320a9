//! Skills: folders whose `SKILL.md` declares a script, its inputs and the only rights that it runs with.

mod approval;
pub(crate) mod calls;
mod evidence;
mod inputs;
mod library;
mod manifest;
pub(crate) mod offers;
mod program;
mod repair;

use std::path::{Path, PathBuf};

pub use approval::SkillApproval;
#[cfg(feature = "cli")]
pub(crate) use evidence::is_evidence;
pub use evidence::{keep_evidence, remove_old_evidence};
pub use inputs::{Input, Inputs, Kind, letters};
pub use library::Library;
pub use program::{entry_cell, take_result};
pub use repair::Repair;
use serde::Serialize;
use tabshell_ops::{Approver, ContextOptions, FolderLimit, Pattern, Result, SiteFlag, SkillRights};

use crate::SessionBuilder;

/// The file that makes a folder a skill.
pub const MANIFEST: &str = "SKILL.md";

/// A skill, as its manifest declares it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Skill {
    /// Lower-case letters, digits and hyphens.
    pub name: String,
    /// What it does.
    pub description: String,
    /// Its real path.
    pub folder: PathBuf,
    /// The real path of the module whose default export does the work.
    pub entry: PathBuf,
    /// What it is given.
    pub inputs: Inputs,
    /// The only sites that it, or a page that it opens, can reach.
    pub sites: Vec<Pattern>,
    /// The ids of the only desktop applications that it can use.
    pub apps: Vec<String>,
    /// The only secrets that it can type.
    pub secrets: Vec<String>,
    /// The folders that it reads. Relative ones start at the working folder.
    pub read: Vec<PathBuf>,
    /// The folders that it reads and writes.
    pub write: Vec<PathBuf>,
    /// The device, locale and so on of its tabs.
    #[serde(skip)]
    pub context: ContextOptions,
}

impl Skill {
    /// Reads the skill in a folder.
    pub fn load(folder: &Path) -> Result<Self> {
        manifest::read(folder)
    }

    /// Narrows a session's rights to this skill's. On a browser that holds logins, its content must have been
    /// approved, or `approver` must agree now.
    pub async fn confine(
        &self,
        mut settings: SessionBuilder,
        approver: Option<&dyn Approver>,
    ) -> Result<SessionBuilder> {
        let config = settings.config()?;
        let user_folder = &config.policy.user_folder;
        let approved = if config.holds_logins() {
            let beside_views = settings.listing().map(|listing| listing.beside(approver));
            let approver = beside_views.as_ref().map(|both| both as _).or(approver);
            Some(approval::require(self, user_folder, approver).await?)
        } else if self.apps.is_empty() && !config.policy.flags.iter().any(|it| matches!(it, SiteFlag::Allow(..))) {
            None
        } else {
            approval::stored(self, user_folder)?
        };
        let is_approved = approved.is_some();
        settings.approved_skill = approved.or(settings.approved_skill.take());
        settings.skills_context = self.context.clone();
        let manifest = self.folder.join(MANIFEST);
        let (sites, apps, secrets) = (self.sites.clone(), self.apps.clone(), self.secrets.clone());
        let rights = SkillRights { manifest: manifest.clone(), sites, apps, secrets, is_approved };
        let (own, read, write) = (self.folder.clone(), self.read.clone(), self.write.clone());
        settings.skills.push((rights, FolderLimit { manifest, own, read, write }));
        Ok(settings)
    }

    /// Its rights, in words.
    pub fn rights(&self) -> String {
        let folders = |folders: &[PathBuf]| folders.iter().map(|folder| format!("{folder:?}")).collect::<Vec<_>>();
        let kinds = [
            ("sites", self.sites.iter().map(Pattern::to_string).collect()),
            ("applications", self.apps.iter().map(|id| format!("{id:?}")).collect()),
            ("secrets", self.secrets.iter().map(|name| format!("{name:?}")).collect()),
            ("reads", folders(&self.read)),
            ("writes", folders(&self.write)),
        ];
        let held = kinds.iter().filter(|(_, items)| !items.is_empty());
        let held: Vec<_> = held.map(|(kind, items)| format!("{kind} {}", items.join(", "))).collect();
        if held.is_empty() { "no sites, secrets or folders".into() } else { held.join("; ") }
    }
}
