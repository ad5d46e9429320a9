//! The folder that a recording is written to.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::script::{Form, Script};
use super::{Recording, playwright, skill};
use crate::codes;
use crate::error::{Error, Result};
use crate::text::words::plain_words;

pub(super) const CHECKS: &str = include_str!("../../js/shared/checks.js");

/// A place that a skill may be written to.
#[derive(Debug)]
pub struct SkillFolder {
    path: PathBuf,
    name: String,
    form: Form,
}

/// A skill that has been written.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Written {
    /// Where it is.
    pub folder: PathBuf,
    /// How many steps it has.
    pub steps: usize,
    /// How many checks show that they had their effect.
    pub checks: usize,
    /// What happened that no step stands for.
    pub omissions: Vec<String>,
    /// The commands that store its secrets and approve it, and last the one that runs it.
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
        let name = if words.is_empty() { "skill".into() } else { words.join("-") };
        Ok(Self { path: path.to_owned(), name, form: Form::Skill })
    }

    /// Has it hold this form of a recording, in place of a skill.
    #[must_use]
    pub fn holding(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub(super) fn script<'a>(&self, recording: &'a Recording) -> Script<'a> {
        Script::of(recording, &self.name, self.form)
    }

    /// If the folder has gained content meanwhile, the recording goes into a new one beside it.
    pub fn write(&self, recording: &Recording) -> Result<Written> {
        let script = self.script(recording);
        if script.steps.is_empty() {
            return Err(codes::NOTHING_RECORDED.error("there is no step to record, so nothing was written"));
        }
        let files = match self.form {
            Form::Skill => skill::files(&self.name, recording, &script),
            Form::Playwright if recording.apps.is_empty() => playwright::files(&self.name, recording, &script),
            Form::Playwright => {
                let error = codes::NOTHING_RECORDED.error("Playwright cannot take the steps in desktop applications");
                return Err(error.with_hint("Leave out --as playwright, or pick other cells with --cells."));
            }
        };
        let save = || -> io::Result<PathBuf> {
            let folder = if has_content(&self.path)? {
                let parent = self.path.join("..").canonicalize()?;
                tempfile::Builder::new().prefix(&format!("{}-", self.name)).tempdir_in(parent)?.keep()
            } else {
                self.path.clone()
            };
            for (path, text) in &files {
                let path = folder.join(path);
                path.parent().map(fs::create_dir_all).transpose()?;
                File::create_new(path)?.write_all(text.as_bytes())?;
            }
            Ok(folder)
        };
        let folder = save().map_err(|cause| cannot_write(&self.path, cause))?;
        let commands = match self.form {
            Form::Skill => skill::commands(recording, &script, &folder.to_string_lossy()),
            Form::Playwright => playwright::commands(&script, &folder.to_string_lossy()),
        };
        let omissions = [&recording.omissions[..], &script.omissions].concat();
        Ok(Written { folder, steps: script.steps.len(), checks: script.checks, omissions, commands })
    }
}

/// The lines of the function that takes the steps.
pub(super) fn body_of(script: &Script, ending: impl IntoIterator<Item = String>) -> String {
    let lines = script.steps.iter().flat_map(|(code, _)| code.lines()).map(str::to_owned).chain(ending);
    lines.map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect()
}

pub(super) fn imports_for(body: &str) -> Option<String> {
    let exported =
        CHECKS.lines().filter_map(|line| line.strip_prefix("export ")?.split_once("function ")?.1.split('(').next());
    let is_called = |name: &&str| [' ', '{'].iter().any(|before| body.contains(&format!("{before}{name}(")));
    let names: Vec<_> = exported.filter(is_called).collect();
    (!names.is_empty()).then(|| format!("import {{ {} }} from \"./checks.js\";", names.join(", ")))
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
