//! What a command and a lasting session say to each other. Each message is the header of a frame.
//!
//! `Describe`, `Close` and their answers must keep their form, so that a new tabshell can list and close an old one's.

use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use tabshell::{CellResult, Consent, Error, Folders, Notice, Question, Result};

use super::caller::Caller;
use crate::options::Settings;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// The body is the code. `wanted` is read only once the builds are known to be the same.
    Eval {
        build: String,
        wanted: serde_json::Value,
    },
    Describe,
    Close,
    /// While a cell runs, after a `Question`.
    Answer(Question, Consent),
}

#[derive(Serialize, Deserialize)]
pub struct Wanted {
    pub settings: Settings,
    pub timeout: Option<Duration>,
    pub policy_files: PolicyFiles,
    /// Whether the caller has a person to put questions to.
    pub can_ask: bool,
    /// `None` if it named the session, and so means to share it with whoever else does.
    pub caller: Option<Caller>,
}

#[derive(Serialize, Deserialize)]
pub enum Response {
    /// Sent before a cell runs. Without it, a client whose connection ends knows that nothing ran.
    Accepted,
    Refused(Error),
    Question(Question),
    /// The last question needs no answer any more.
    Withdrawn,
    Result(Box<CellResult>),
    Description(Description),
    /// Also the answer to a cell that the session is no longer fit to run.
    Closed(Vec<Notice>),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    pub name: String,
    pub pid: u32,
    pub working_folder: PathBuf,
    pub build: String,
    /// Those that later calls inherit.
    #[serde(default)]
    pub options: Vec<String>,
}

/// What a session's process finds in `TABSHELL_LAUNCH`.
#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub name: String,
    pub settings: Settings,
    pub idle_timeout: Duration,
}

/// Each file's path and hash.
pub type PolicyFiles = Vec<(PathBuf, String)>;

/// A session reads them once, so a caller checks that they are sound and are still the ones in force.
pub fn policy_files(settings: &Settings, folders: &Folders) -> Result<PolicyFiles> {
    let files = tabshell::policy::files(&settings.builder(folders))?;
    Ok(files.iter().map(|(path, text)| (path.clone(), tabshell::trust::sha256(text.as_bytes()))).collect())
}

/// Tells one build of tabshell from another, without the cost of hashing it.
pub fn build() -> anyhow::Result<String> {
    let file = tabshell::platform::running_executable()
        .and_then(std::fs::metadata)
        .context("cannot examine tabshell's executable")?;
    let built = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    Ok(format!("{}+{:x}.{:x}", env!("CARGO_PKG_VERSION"), file.len(), built.as_secs()))
}
