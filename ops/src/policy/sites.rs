//! The answer for each permission on each site: the rules, and what people have approved.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use url::Url;

use super::approvals::Approvals;
use super::layer::{Source, Switch};
use super::refusals::{NOTHING_LIFTS_IT, USER_MAY_CHANGE_IT, unapproved};
use super::rules::{Rules, Ruling};
use super::settings::{BrowserFacts, PolicyConfig};
use super::{Answer, Approval, Pattern, Permission, Question, refusal};
use crate::codes;
use crate::error::{Error, Result};
use crate::rights::view_address::ViewPorts;

static NOT_A_WEB_PAGE: Source = Source::built_in("the built-in rule for schemes");
static LIVE_VIEW: Source = Source::built_in("the built-in rule for the live view");
static NO_SITE: Source = Source::built_in("the built-in rule for pages of no site, which take their creator's answer");
static READABLE_FILES: Source = Source::built_in("the built-in rule for files: only those in readable folders");
pub(super) static NO_FILES: Source = Source::built_in("the rule that a browser which holds logins opens no files");

/// The policy files, flags and approvals of one session.
#[derive(Debug)]
pub struct SiteRules {
    pub(super) rules: Rules,
    pub(super) approvals: Arc<Approvals>,
    pub(super) views: ViewPorts,
}

/// Why a permission gets the answer that it does.
#[derive(Debug, Clone, Serialize)]
pub struct Explanation {
    /// The permission.
    pub permission: Permission,
    /// What a script that wants it meets.
    pub answer: Answer,
    /// The rule that decides.
    #[serde(flatten)]
    pub source: Source,
}

impl SiteRules {
    pub(crate) fn load(config: &PolicyConfig, backend: BrowserFacts, sockets: &Path) -> Result<Self> {
        Ok(Self {
            rules: Rules::load(config, backend)?,
            approvals: Arc::new(Approvals::new(config)),
            views: ViewPorts::new(sockets),
        })
    }

    /// Each policy file that was found, with its text.
    pub fn files(&self) -> &[(PathBuf, String)] {
        &self.rules.files
    }

    /// Each permission's answer at `url`. `is_readable` says whether a `file:` URL is in a granted folder.
    pub(super) fn explain(&self, url: &Url, is_readable: bool) -> Result<Vec<Explanation>> {
        let site = Pattern::origin_of(url);
        let whole_page = self.switched_off().map(|rule| (Answer::Deny, rule)).or(match url.scheme() {
            _ if self.views.is_view(url) => Some((Answer::Deny, &LIVE_VIEW)),
            _ if site.is_some() => None,
            "file" if self.rules.backend.holds_logins => Some((Answer::Deny, &NO_FILES)),
            "file" => Some((if is_readable { Answer::Allow } else { Answer::Deny }, &READABLE_FILES)),
            _ if super::has_no_site(url) => Some((Answer::Allow, &NO_SITE)),
            _ => Some((Answer::Deny, &NOT_A_WEB_PAGE)),
        });
        let access = match whole_page {
            Some((answer, source)) => Explanation { permission: Permission::Access, answer, source: source.clone() },
            None => self.explain_alone(Permission::Access, site.as_ref())?,
        };
        let explain = |permission| {
            let own = match permission {
                Permission::Access => return Ok(access.clone()),
                Permission::History if self.switched_off().is_none() => return self.explain_alone(permission, None),
                _ => self.explain_alone(permission, site.as_ref())?,
            };
            let follows = access.answer > own.answer || access.answer == Answer::Deny;
            Ok(if follows { Explanation { permission, ..access.clone() } } else { own })
        };
        Permission::RULED.into_iter().map(explain).collect()
    }

    fn explain_alone(&self, permission: Permission, site: Option<&Pattern>) -> Result<Explanation> {
        let Ruling { answer, source, .. } = self.rules.decide(permission, site);
        if answer == Answer::Ask && self.approvals.find(&self.question(permission, site))?.is_some() {
            let file = Some(self.approvals.stored.file().to_owned());
            let source = Source { file, ..Source::built_in("a stored approval") };
            return Ok(Explanation { permission, answer: Answer::Allow, source });
        }
        Ok(Explanation { permission, answer, source: source.clone() })
    }

    /// The administrator's switch that turns this kind of browser off.
    pub(super) fn switched_off(&self) -> Option<&Source> {
        let kind = if self.rules.backend.takes_flags { Switch::IsolatedBrowser } else { Switch::ExternalBrowser };
        [Switch::Browser, kind].iter().find_map(|switch| Some(&self.rules.restriction(*switch, None)?.source))
    }

    /// Access to a site comes before any other permission there, and any denial before a question.
    pub(super) fn check(&self, permission: Permission, site: Option<&Pattern>) -> Result<()> {
        let needed = [site.map(|_| Permission::Access), Some(permission).filter(|it| *it != Permission::Access)];
        let rulings = || needed.into_iter().flatten().map(|needed| (needed, self.rules.decide(needed, site)));
        if let Some((needed, ruling)) = rulings().find(|(_, ruling)| ruling.answer == Answer::Deny) {
            return Err(denial(&self.question(needed, site).approval, ruling));
        }
        for (needed, ruling) in rulings().filter(|(_, ruling)| ruling.answer == Answer::Ask) {
            let question = self.question(needed, site);
            if self.approvals.find(&question)?.is_none() {
                let flag = needed.flag(&question.approval.site);
                return Err(unapproved(question, ruling.source, &flag, ruling.is_binding));
            }
        }
        Ok(())
    }

    fn question(&self, permission: Permission, site: Option<&Pattern>) -> Question {
        Question {
            approval: Approval::of_site(permission, site.cloned().unwrap_or(Pattern::EVERY_SITE)),
            skill: None,
            step: None,
            may_be_stored: !self.rules.forbids_standing_approval(site, site),
            ends_with_turn: permission == Permission::Access
                && self.rules.restriction(Switch::ApprovalPastTurn, site).is_some(),
        }
    }
}

fn denial(wanted: &Approval, Ruling { source, is_binding, .. }: Ruling<'_>) -> Error {
    let Approval { permission, site, .. } = wanted;
    let hint = if is_binding {
        NOTHING_LIFTS_IT.to_owned()
    } else if source.file.is_none() && *permission != Permission::Access {
        format!("Do the task without it, or ask the user to start tabshell with {}.", permission.flag(site))
    } else {
        USER_MAY_CHANGE_IT.to_owned()
    };
    refusal(codes::DENIED, format_args!("the script may not {wanted}: denied by {source}")).with_hint(hint)
}
