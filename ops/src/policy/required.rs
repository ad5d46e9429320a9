//! The administrator's rules alone, for the native host, which must hold whatever connects to it.

use std::path::{Path, PathBuf};

use super::layer::{Author, Switch};
use super::refusals::browser_switched_off;
use super::rules::Rules;
use super::settings::{BrowserFacts, PolicyConfig};
use super::{Answer, Fence, Pattern, Permission, refusal};
use crate::codes;
use crate::error::Result;

pub struct Requirements(Rules);

impl Requirements {
    /// The system's file and `more`. `folder` is one of tabshell's own.
    pub fn load(more: &[PathBuf], folder: &Path) -> Result<Self> {
        let mut config = PolicyConfig { project_files: Vec::new(), ..PolicyConfig::new(folder, folder) };
        config.requirements.extend_from_slice(more);
        let mut rules = Rules::load(&config, BrowserFacts { holds_logins: true, takes_flags: false })?;
        rules.layers.retain(|layer| layer.author == Author::Administrator);
        let against = [Switch::Browser, Switch::ExternalBrowser].iter().find_map(|it| rules.restriction(*it, None));
        match against {
            Some(rule) => Err(browser_switched_off(&rule.source)),
            None => Ok(Self(rules)),
        }
    }

    /// Without a site, for the whole browser. Asking a person is left to the session.
    pub fn check(&self, permission: Permission, site: Option<&Pattern>) -> Result<()> {
        let against = self.0.restriction(permission.into(), site).filter(|rule| rule.answer == Answer::Deny);
        against.map_or(Ok(()), |rule| {
            Err(refusal(codes::DENIED, format_args!("{permission} is denied by {}", rule.source)))
        })
    }

    pub fn fence(&self) -> Fence {
        Fence::of(&self.0)
    }
}
