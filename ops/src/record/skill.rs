//! The folder of a recorded skill.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Recording;
use super::script::{Input, Script};
use crate::codes;
use crate::error::{Error, Result};
use crate::text::shell_word;
use crate::text::words::{literal, plain_words};

const ENTRY: &str = "scripts/main.js";

/// A place that a skill may be written to.
#[derive(Debug)]
pub struct SkillFolder {
    path: PathBuf,
    name: String,
}

/// A skill that has been written.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Written {
    /// Where it is.
    pub folder: PathBuf,
    /// How many steps it has.
    pub steps: usize,
    /// What happened that no step stands for.
    pub omissions: Vec<String>,
    /// The commands that store its secrets, and last the one that runs it.
    pub commands: Vec<String>,
}

impl SkillFolder {
    /// Refuses a folder that has content or cannot be written, before anybody has taken the trouble to record.
    pub fn check(path: &Path) -> Result<Self> {
        let unusable = |cause| cannot_write(path, cause);
        if has_content(path).map_err(unusable)? {
            return Err(codes::RECORDING_FOLDER.error(format!("{path:?} is not empty, and is never overwritten")));
        }
        let whole = std::path::absolute(path).map_err(unusable)?;
        whole.ancestors().find(|folder| folder.exists()).map(tempfile::tempfile_in).transpose().map_err(unusable)?;
        let words = plain_words(&whole.file_name().unwrap_or_default().to_string_lossy());
        Ok(Self { path: path.to_owned(), name: if words.is_empty() { "skill".into() } else { words.join("-") } })
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// If the folder has gained content meanwhile, the skill goes into a new one beside it.
    pub fn write(&self, recording: &Recording) -> Result<Written> {
        if recording.steps.is_empty() {
            return Err(codes::NOTHING_RECORDED.error("there is no step to record, so nothing was written"));
        }
        let script = Script::of(recording, &self.name);
        let save = || -> io::Result<PathBuf> {
            let folder = if has_content(&self.path)? {
                let parent = self.path.join("..").canonicalize()?;
                tempfile::Builder::new().prefix(&format!("{}-", self.name)).tempdir_in(parent)?.keep()
            } else {
                self.path.clone()
            };
            fs::create_dir_all(folder.join("scripts"))?;
            File::create_new(folder.join(ENTRY))?.write_all(script.text().as_bytes())?;
            File::create_new(folder.join("SKILL.md"))?.write_all(self.manifest(recording, &script).as_bytes())?;
            Ok(folder)
        };
        let folder = save().map_err(|cause| cannot_write(&self.path, cause))?;
        let commands = commands(recording, &script, &folder.to_string_lossy());
        Ok(Written { folder, steps: recording.steps.len(), omissions: recording.omissions.clone(), commands })
    }

    /// A page's words appear only in the front matter's quoted strings, since agents take the rest as instructions.
    fn manifest(&self, recording: &Recording, script: &Script) -> String {
        let first_site = recording.steps.iter().find_map(|step| step.site.as_ref()).or(recording.sites.first());
        let place = first_site.map(|site| format!(" on {site}")).unwrap_or_default();
        let mut lines = vec![
            "---".to_owned(),
            format!("name: {}", literal(&self.name)),
            format!("description: {}", literal(&format!("Replays the steps that were recorded{place}."))),
            "metadata:".to_owned(),
            format!("  entry: {ENTRY}"),
        ];
        lines.extend((!script.inputs.is_empty()).then(|| "  inputs:".to_owned()));
        for Input { name, description, default } in &script.inputs {
            let is_keyword = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"].contains(&name.as_str());
            lines.push(format!("    {}:", if is_keyword { literal(name) } else { name.clone() }));
            lines.push("      type: string".to_owned());
            lines.push(format!("      description: {}", literal(description)));
            lines.extend(default.iter().map(|default| format!("      default: {}", literal(default))));
        }
        let lists: [(_, Vec<_>); 4] = [
            ("sites", recording.sites.iter().collect()),
            ("apps", recording.apps.iter().collect()),
            ("secrets", script.secrets.keys().collect()),
            ("read", script.readable.iter().collect()),
        ];
        for (key, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
            lines.push(format!("  {key}:"));
            lines.extend(items.into_iter().map(|item| format!("    - {}", literal(item))));
        }
        lines.push(format!("---\n\n# {}\n\nThe steps are in `{ENTRY}`. From this folder:\n\n```sh", self.name));
        lines.extend(commands(recording, script, "."));
        lines.join("\n") + "\n```\n"
    }
}

fn commands(recording: &Recording, script: &Script, folder: &str) -> Vec<String> {
    let storing = script
        .secrets
        .iter()
        .filter_map(|(name, place)| Some(format!("tabshell secret set {} {}", shell_word(name), place.as_ref()?)));
    let required = script.inputs.iter().filter(|input| input.default.is_none());
    let options: String = required.map(|input| format!(" --{} VALUE", input.name)).collect();
    let separator = if options.is_empty() { "" } else { " --" };
    let apps: String = recording.apps.iter().map(|app| format!(" --allow-app {}", shell_word(app))).collect();
    storing.chain([format!("tabshell run {}{apps}{separator}{options}", shell_word(folder))]).collect()
}

fn has_content(folder: &Path) -> io::Result<bool> {
    match folder.read_dir() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(false),
        entries => Ok(entries?.next().is_some()),
    }
}

fn cannot_write(folder: &Path, cause: io::Error) -> Error {
    codes::RECORDING_FOLDER.error(format!("cannot write a skill in {folder:?}: {cause}"))
}
