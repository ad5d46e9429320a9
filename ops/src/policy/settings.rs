//! What a session's host decides of its policy: where the rules come from, and for what kind of browser.

use std::path::{Path, PathBuf};
use std::{env, fmt};

use serde::{Deserialize, Serialize};

use super::{Pattern, Permission, SkillRights};
use crate::text::shell_word;

const REQUIREMENTS: &str = "/etc/tabshell/requirements.toml";
/// The name of a project's policy file.
pub const PROJECT_FILE: &str = "tabshell.toml";

/// The layers of a session's policy.
#[derive(Debug, Clone)]
pub struct PolicyConfig {
    /// The administrator's files, each of which must exist.
    pub requirements: Vec<PathBuf>,
    /// The texts of further requirements, from a program that embeds tabshell.
    pub hosts_rules: Vec<String>,
    /// The folder of the user's `config.toml`, stored approvals and secrets.
    pub user_folder: PathBuf,
    /// Files that can only narrow. They need not exist.
    pub project_files: Vec<PathBuf>,
    /// The user's rules for this session.
    pub flags: Vec<SiteFlag>,
    /// The skill that the session runs, after any that called it. Each narrows.
    pub skills: Vec<SkillRights>,
}

/// A rule given on the command line. It prints as its option.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum SiteFlag {
    /// `--allow-site`, or `--allow` for a permission other than access.
    Allow(Permission, Pattern),
    /// `--deny-site`.
    Deny(Pattern),
    /// `--allow-app`, with an application's id or path, or `*`.
    AllowApp(String),
}

/// What the policy needs to know of a browser.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BrowserFacts {
    /// Whether it may hold the user's logins, which makes the defaults strict.
    pub holds_logins: bool,
    /// Whether we launch it, and so can block sites on the wire by flags. Any other counts as external.
    pub takes_flags: bool,
}

impl PolicyConfig {
    /// The administrator's files, the user's, and those of the working folder and of each folder above it.
    pub fn new(user_folder: &Path, working_folder: &Path) -> Self {
        let system = Path::new(REQUIREMENTS);
        let is_absent = system.symlink_metadata().is_err_and(|cause| cause.kind() == std::io::ErrorKind::NotFound);
        let named = env::var_os("TABSHELL_REQUIREMENTS").filter(|path| !path.is_empty());
        let working_folder = working_folder.canonicalize().unwrap_or_else(|_| working_folder.to_owned());
        let named = named.map(|path| working_folder.join(path));
        Self {
            requirements: (!is_absent).then(|| system.to_owned()).into_iter().chain(named).collect(),
            user_folder: user_folder.to_owned(),
            project_files: working_folder.ancestors().map(|folder| folder.join(PROJECT_FILE)).collect(),
            hosts_rules: Vec::new(),
            flags: Vec::new(),
            skills: Vec::new(),
        }
    }

    /// Adds the files of another folder, and of each folder above it.
    pub fn add_project(&mut self, folder: &Path) {
        for file in folder.ancestors().map(|folder| folder.join(PROJECT_FILE)) {
            if !self.project_files.contains(&file) {
                self.project_files.push(file);
            }
        }
    }

    /// The user's own file.
    pub fn user_file(&self) -> PathBuf {
        self.user_folder.join("config.toml")
    }
}

impl fmt::Display for SiteFlag {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Allow(permission, sites) => formatter.write_str(&permission.flag(sites)),
            Self::Deny(sites) => write!(formatter, "--deny-site {sites}"),
            Self::AllowApp(app) => write!(formatter, "--allow-app {}", shell_word(app)),
        }
    }
}
