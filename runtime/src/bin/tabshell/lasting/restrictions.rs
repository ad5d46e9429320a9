//! What restricts each lasting session, kept until the session is closed. One that idles out or dies would otherwise
//! come back with only the options of the next call, which usually gives none.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tabshell::policy::{Pattern, SiteFlag, StoredList};
use tabshell::{Folders, Result};

use super::protocol::PolicyFiles;
use crate::codes;
use crate::options::Settings;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Restrictions {
    session: String,
    /// The option that chose a browser with logins, whose defaults are strict.
    browser: Option<String>,
    site_flags: Vec<String>,
    policy_files: Vec<PathBuf>,
    #[serde(default)]
    no_journal: bool,
    #[serde(default)]
    has_proxy: bool,
}

impl Restrictions {
    pub fn new(session: &str, settings: &Settings, policy_files: &PolicyFiles, folders: &Folders) -> Self {
        let restricts = |flag: &&SiteFlag| match flag {
            SiteFlag::Allow(_, sites) => *sites != Pattern::EVERY_SITE,
            other => matches!(other, SiteFlag::Deny(_)),
        };
        let paths = policy_files.iter().map(|(path, _)| path);
        Self {
            session: session.to_owned(),
            browser: browser_option(settings),
            site_flags: settings.site_flags.iter().filter(restricts).map(SiteFlag::to_string).collect(),
            // The user's own file binds every call.
            policy_files: paths.filter(|path| **path != folders.config.join("config.toml")).cloned().collect(),
            no_journal: settings.no_journal,
            has_proxy: settings.context.has_proxy(),
        }
    }

    /// Fails if a session of this name has ended with a restriction that these lack.
    pub fn check_not_weaker(&self, folders: &Folders) -> Result<()> {
        let name = &self.session;
        let Some(ended) = store(folders).read()?.into_iter().find(|it| it.session == *name) else { return Ok(()) };
        let flags = ended.site_flags.into_iter().filter(|flag| !self.site_flags.contains(flag));
        let files = ended.policy_files.iter().filter(|path| path.exists() && !self.policy_files.contains(path));
        let lacking: Vec<_> = (ended.browser.filter(|_| self.browser.is_none()).into_iter())
            .chain(flags)
            .chain((ended.no_journal && !self.no_journal).then(|| "--no-journal".to_owned()))
            .chain((ended.has_proxy && !self.has_proxy).then(|| "--proxy".to_owned()))
            .chain(files.map(|path| format!("the rules in {}", path.display())))
            .collect();
        if lacking.is_empty() {
            return Ok(());
        }
        let lacking = lacking.join(", ");
        let message =
            format!("the session {name} has ended, with its variables and tabs, and this call lacks its {lacking}");
        let hint = format!("Give the same options again, or give them up with `tabshell sessions close {name}`.");
        Err(codes::SESSION_ENDED.error(message).with_hint(hint))
    }

    pub fn save(self, folders: &Folders) -> Result<()> {
        let has_option = self.browser.is_some() || self.no_journal || self.has_proxy;
        if !has_option && self.site_flags.is_empty() && self.policy_files.is_empty() {
            return forget(folders, |name| name == self.session).map(drop);
        }
        store(folders).update(|all| {
            all.retain(|other| other.session != self.session);
            all.push(self);
        })
    }
}

/// Returns the names of the sessions that had any.
pub fn forget(folders: &Folders, is_meant: impl Fn(&str) -> bool) -> Result<Vec<String>> {
    let store = store(folders);
    if !store.read()?.iter().any(|it| is_meant(&it.session)) {
        return Ok(Vec::new());
    }
    store.update(|all| all.extract_if(.., |it| is_meant(&it.session)).map(|it| it.session).collect())
}

pub fn browser_option(settings: &Settings) -> Option<String> {
    let external = settings.browser.as_ref().filter(|browser| !browser.is_isolated());
    (settings.profile.as_ref().map(|name| format!("--profile {name}")))
        .or_else(|| external.map(|browser| format!("--browser {browser}")))
}

fn store(folders: &Folders) -> StoredList<Restrictions> {
    StoredList::new(folders.state.join("sessions.json"), "sessions", codes::SESSION_RECORD)
}
