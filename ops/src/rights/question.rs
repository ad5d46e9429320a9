//! What a person is asked, and what they may answer.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::pattern::Pattern;
use super::permission::Permission;
use crate::text::quote;

/// Something that a script wants and that the rules leave to a person. It prints as a question.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    /// What is wanted.
    #[serde(flatten)]
    pub approval: Approval,
    /// In place of an approval, the words of a step for the person to do. Any yes then says that it is done.
    pub step: Option<String>,
    /// Whether [`Consent::Always`] is on offer.
    pub may_be_stored: bool,
    /// Whether [`Consent::Session`] ends with the agent's turn.
    pub ends_with_turn: bool,
    /// The whole question, when it is whether to run a skill. The skill's own sites then bound the approval.
    pub skill: Option<String>,
}

/// One permission on one site, or the use of one application.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    /// The permission.
    pub permission: Permission,
    /// An origin, or every site for what concerns the whole browser.
    pub site: Pattern,
    /// The id of the application, for [`Permission::Desktop`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub app: Option<String>,
    /// The file, for [`Permission::SendFiles`] and [`Permission::Credentials`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<PathBuf>,
}

/// A person's answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Consent {
    /// Not asked again until the next cell.
    No,
    /// For the call that asked. A site or an application, which takes many calls to use, lasts until the cell ends.
    Once,
    /// Until the session ends.
    Session,
    /// Until it is revoked.
    Always,
}

impl Approval {
    pub(crate) fn of_site(permission: Permission, site: Pattern) -> Self {
        Self { permission, site, app: None, file: None }
    }

    pub(crate) fn of_app(app: &str) -> Self {
        Self { app: Some(app.to_owned()), ..Self::of_site(Permission::Desktop, Pattern::EVERY_SITE) }
    }
}

impl Question {
    /// Whether to run a skill, in these words.
    pub fn about_skill(words: String) -> Self {
        let approval = Approval::of_site(Permission::Access, Pattern::EVERY_SITE);
        Self { approval, may_be_stored: true, ends_with_turn: false, skill: Some(words), step: None }
    }

    /// The answers on offer, the mildest first.
    pub fn choices(&self) -> &'static [Consent] {
        const ALL: [Consent; 4] = [Consent::No, Consent::Once, Consent::Session, Consent::Always];
        match self {
            Self { step: Some(_), .. } => &ALL[..2],
            Self { skill: Some(_), .. } => &[Consent::No, Consent::Once, Consent::Always],
            // What has been read cannot be taken back after one call.
            Self { approval: Approval { file: Some(_), .. }, .. } => &[Consent::No, Consent::Session],
            Self { may_be_stored: false, .. } => &ALL[..3],
            _ => &ALL,
        }
    }
}

impl fmt::Display for Question {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.skill.as_ref().or(self.step.as_ref()) {
            Some(words) => formatter.write_str(words),
            None => write!(formatter, "Let the script {}?", self.approval),
        }
    }
}

/// Prints as what it lets a script do.
impl fmt::Display for Approval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let site = if self.site == Pattern::EVERY_SITE { "every site".to_owned() } else { self.site.to_string() };
        let file = quote(&self.file.as_deref().unwrap_or("".as_ref()).to_string_lossy());
        let deed = match self.permission {
            Permission::Evaluate => "run code in and handle the traffic of",
            Permission::Downloads => "download from",
            Permission::Uploads => "upload to",
            Permission::Cookies => "read and change the cookies of",
            Permission::Cdp => "use raw CDP on",
            Permission::OtherBrowsers => {
                return formatter.write_str("use a second browser, which may be the user's own");
            }
            Permission::Desktop => {
                return write!(
                    formatter,
                    "see and control the application {}",
                    quote(self.app.as_deref().unwrap_or(""))
                );
            }
            Permission::SendFiles => {
                return write!(formatter, "both read files such as {file} and use outside sites such as {site}");
            }
            Permission::Credentials => return write!(formatter, "read {file}, which may hold credentials"),
            Permission::History => "read the history of",
            Permission::Access | Permission::Tabs | Permission::Files => "open, read and act on",
        };
        write!(formatter, "{deed} {site}")
    }
}

impl fmt::Display for Consent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
