//! The `skills` command.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde_json::json;
use tabshell::skill::{Library, MANIFEST, Repair, Skill, SkillApproval};
use tabshell::{Folders, Result};

use crate::codes;
use crate::print::{self, Format, Status};

#[derive(Subcommand)]
pub enum SkillsCommand {
    /// Show the skills in ./skills, ./.agents/skills and ~/.agents/skills
    List {
        /// Look in this folder instead
        dir: Option<PathBuf>,
    },
    /// Let a skill, exactly as it is now, use its sites on a browser that holds logins
    Approve {
        /// Its folder or name
        skill: PathBuf,
    },
    /// Show the patch for a skill that has failed because a site renamed something
    Repair {
        /// Its folder or name
        skill: PathBuf,
        /// Change the skill
        #[arg(long)]
        apply: bool,
    },
    /// Take an approval back
    Revoke {
        /// Its folder or name
        skill: PathBuf,
    },
}

pub fn skills(command: Option<SkillsCommand>, folders: &Folders, format: Format) -> anyhow::Result<Status> {
    match command.unwrap_or(SkillsCommand::List { dir: None }) {
        SkillsCommand::List { dir: Some(dir) } if !dir.is_dir() => {
            Err(codes::WRONG_CALL.error(format!("{dir:?} is not a folder")).into())
        }
        SkillsCommand::List { dir } => Ok(list(&dir.map_or_else(usual_library, Library::at), format)),
        SkillsCommand::Approve { skill: path } => {
            let skill = require(&path)?;
            let approval = SkillApproval::of(&skill)?;
            approval.clone().store(&folders.config)?;
            let line = format!("Approved {} as it is now. It gets {}.", skill.name, skill.rights());
            Ok(print::either(format, json!(approval), [line]))
        }
        SkillsCommand::Repair { skill, apply } => Ok(repair(&require(&skill)?, apply, folders, format)?),
        SkillsCommand::Revoke { skill: path } => {
            // One that has been broken or removed since can be revoked too.
            let found = find(&path).and_then(Result::ok).map(|skill| skill.folder);
            let is_only_a_name = found.is_none() && !path.exists();
            let folder = found.or_else(|| path.canonicalize().or_else(|_| std::path::absolute(&path)).ok());
            let is_meant = |approval: &mut SkillApproval| {
                Some(&approval.folder) == folder.as_ref() || (is_only_a_name && approval.folder.ends_with(&path))
            };
            let revoked =
                SkillApproval::stored_in(&folders.config).update(|all| all.extract_if(.., is_meant).next())?;
            let revoked = revoked.ok_or_else(|| codes::WRONG_CALL.error(format!("{path:?} has no approval")))?;
            Ok(print::either(format, json!(revoked), [format!("Revoked {}", revoked.folder.display())]))
        }
    }
}

/// The skill that a folder, its manifest or a name means. `None` for anything else, such as a script.
pub fn find(path: &Path) -> Option<Result<Skill>> {
    if path.file_name().is_some_and(|name| name == MANIFEST) {
        return Some(Skill::load(&path.with_file_name(".")));
    }
    let named = (!path.is_file() && !path.join(MANIFEST).exists()).then(|| usual_library().find(path.to_str()?));
    named.flatten().or_else(|| path.is_dir().then(|| Skill::load(path)))
}

fn require(path: &Path) -> Result<Skill> {
    find(path).ok_or_else(|| codes::WRONG_CALL.error(format!("there is no skill {path:?}")))?
}

fn repair(skill: &Skill, applies: bool, folders: &Folders, format: Format) -> Result<Status> {
    let repair = Repair::latest_for(skill)?;
    let patch = repair.patch()?;
    let was_approved = SkillApproval::stored_in(&folders.config).read()?.iter().any(|it| it.folder == skill.folder);
    if applies {
        repair.apply()?;
    }
    let Repair { file, from, to, lines, .. } = &repair;
    let whole = json!({ "file": file, "from": from, "to": to, "lines": lines, "patch": patch, "applied": applies });
    let status = print::either(format, whole, patch.lines().map(str::to_owned));
    print::aside(match (applies, was_approved) {
        (false, _) => "This is a guess. If it is the same control, run this again with --apply.",
        (true, false) => "Applied.",
        (true, true) => "Applied. The skill has changed, so approve it again: tabshell skills approve",
    });
    Ok(status)
}

fn usual_library() -> Library {
    Library::usual(Path::new("."))
}

fn list(library: &Library, format: Format) -> Status {
    let listed = library.list().into_iter().filter_map(|skill| skill.inspect_err(|error| print::aside(error)).ok());
    let skills: Vec<_> = listed.collect();
    if skills.is_empty() && format == Format::Text {
        print::aside("No skill was found. `tabshell skills list --help` says where they are looked for.");
    }
    let lines = skills.iter().map(|skill| {
        let Skill { name, description, folder, inputs, .. } = skill;
        let (description, rights) = (description.replace('\n', " "), skill.rights());
        format!("{name}\t{description}\n  in {}\n  takes {inputs}\n  gets {rights}", folder.display())
    });
    print::either(format, serde_json::to_value(&skills).unwrap_or_default(), lines)
}
