//! The layers of rules, and how they come to one answer.

use std::io;
use std::path::PathBuf;

use super::layer::{AppRule, Author, Layer, Rule, Source, Switch};
use super::settings::{BrowserFacts, PolicyConfig, SiteFlag};
use super::{Answer, Pattern, Permission, SkillRights, schema};
use crate::error::Result;
use crate::rights::pattern::Hosts;
use crate::{codes, text_file};

/// Stands for a file's path in what is said of such a rule.
const HOSTS_POLICY: &str = "the host's policy";

static THROWAWAY_DEFAULT: Source = Source::built_in("the default for a throwaway profile");
static LOGINS_DEFAULT: Source = Source::built_in("the default for a browser that holds logins");
static ONE_BROWSER: Source = Source::built_in("the default for a browser that --browser does not name");
static GUARDED_FILES: Source = Source::built_in("the default for guarded files");
static FOLLOWS_ACCESS: Source = Source::built_in("the default, which follows access");
static LINK_LOCAL: Source = Source::built_in("the built-in rule for link-local addresses that no rule names");
static CDP_PASSES_RULES: Source = Source::built_in("the rule that raw CDP is off while any site is restricted");

#[derive(Debug, Clone, Copy)]
pub struct Ruling<'a> {
    pub answer: Answer,
    pub source: &'a Source,
    /// Whether it is beyond the user's own flags and file.
    pub is_binding: bool,
}

#[derive(Debug)]
pub struct Rules {
    pub layers: Vec<Layer>,
    pub backend: BrowserFacts,
    pub skills: Vec<SkillRights>,
    /// Each file that was found, with its text.
    pub files: Vec<(PathBuf, String)>,
}

impl Rules {
    pub fn load(config: &PolicyConfig, backend: BrowserFacts) -> Result<Self> {
        let required = config.requirements.iter().map(|path| (Author::Administrator, path));
        let projects = config.project_files.iter().map(|path| (Author::Project, path));
        let mut user = Layer::new(Author::User);
        config.flags.iter().for_each(|flag| user.add_flag(flag));
        let (mut layers, mut files) = (Vec::new(), Vec::new());
        for (author, path) in required.chain(projects).chain([(Author::User, &config.user_file())]) {
            let text = match text_file::read(path) {
                // A file that was named, or a link that leads nowhere, was meant to hold rules.
                Err(cause)
                    if cause.kind() == io::ErrorKind::NotFound
                        && author != Author::Administrator
                        && !path.is_symlink() =>
                {
                    continue;
                }
                read => read.map_err(|cause| codes::POLICY_FILE.error(format!("cannot read {path:?}: {cause}")))?,
            };
            let layer = schema::read(author, path, &text)?;
            if author == Author::User {
                user.rules.extend(layer.rules);
                user.apps.extend(layer.apps);
            } else {
                layers.push(layer);
            }
            files.push((path.clone(), text));
        }
        for text in &config.hosts_rules {
            layers.push(schema::read(
                Author::Administrator,
                HOSTS_POLICY.as_ref(),
                text.trim_start_matches('\u{feff}'),
            )?);
        }
        layers.extend(config.skills.iter().map(SkillRights::layer));
        layers.push(user);
        let denials = layers.iter_mut().flat_map(|layer| &mut layer.rules).filter(|rule| rule.answer == Answer::Deny);
        denials.filter_map(|rule| rule.sites.as_mut()).for_each(Pattern::include_aliases);
        let mut rules = Self { layers, backend, skills: config.skills.clone(), files };
        for permission in Permission::RULED {
            rules.ask_beyond_flags(permission, &config.flags);
        }
        Ok(rules)
    }

    /// Whoever allows some sites by a flag means those and no others, so a default of `allow` becomes `ask`.
    fn ask_beyond_flags(&mut self, permission: Permission, flags: &[SiteFlag]) {
        let Some(flag) = flags.iter().find(|flag| matches!(flag, SiteFlag::Allow(it, _) if *it == permission)) else {
            return;
        };
        if flags.contains(&SiteFlag::Allow(permission, Pattern::EVERY_SITE))
            || self.users_ruling(permission, None).answer != Answer::Allow
        {
            return;
        }
        let source =
            Source { rule: format!("the default for other sites once {flag} is given").into(), file: None, line: None };
        if let Some(user) = self.layers.iter_mut().find(|layer| layer.author == Author::User) {
            user.rules.push(Rule { switch: permission.into(), sites: None, answer: Answer::Ask, source });
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Rule> {
        self.layers.iter().flat_map(|layer| &layer.rules)
    }

    /// Whether some site gets `answer` for `permission` from a rule.
    pub fn ever(&self, permission: Permission, answer: Answer) -> bool {
        self.all().any(|rule| rule.switch == permission.into() && rule.answer == answer)
    }

    /// The answer for one permission alone, on `site` or, without one, for the whole browser.
    pub fn decide(&self, permission: Permission, site: Option<&Pattern>) -> Ruling<'_> {
        let own = self.users_ruling(permission, site);
        let binding = self.restriction(permission.into(), site).map(|rule| rule.ruling(true));
        // Raw CDP could undo what the administrator or the project has ruled for sites.
        let would_undo = permission == Permission::Cdp && self.binding_layers().any(Layer::restricts_access);
        let cdp = would_undo.then_some(Ruling { answer: Answer::Deny, source: &CDP_PASSES_RULES, is_binding: true });
        cdp.into_iter().chain(binding).fold(own, |kept, next| if next.answer >= kept.answer { next } else { kept })
    }

    /// The strictest thing that the administrator or a project says against it.
    pub fn restriction(&self, switch: Switch, site: Option<&Pattern>) -> Option<&Rule> {
        let rules = self.binding_layers().filter_map(|layer| layer.resolve(switch, site, |_| true));
        rules.filter(|rule| rule.answer != Answer::Allow).max_by_key(|rule| rule.answer)
    }

    pub fn forbids_standing_approval(&self, sites: Option<&Pattern>, site: Option<&Pattern>) -> bool {
        self.restriction(Switch::ApprovalForAlways, site).is_some()
            || (sites.is_none_or(|sites| sites.hosts == Hosts::All)
                && self.restriction(Switch::ApprovalOfEverySite, None).is_some())
    }

    fn binding_layers(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.author != Author::User)
    }

    /// The link-local addresses that the user has opened. No wildcard does that.
    pub fn named_link_local(&self) -> impl Iterator<Item = &Pattern> {
        let rules = self.layers.iter().filter(|layer| layer.author == Author::User).flat_map(|layer| &layer.rules);
        (rules.filter(|rule| rule.switch == Permission::Access.into() && rule.answer != Answer::Deny))
            .filter_map(|rule| rule.sites.as_ref().filter(|sites| sites.is_link_local()))
    }

    /// Whether the user has allowed a site by its name, or to be used together with files.
    pub fn may_have_files(&self, site: &Pattern) -> bool {
        let is_named = |rule: &Rule| rule.sites.as_ref().is_some_and(|sites| sites.hosts != Hosts::All);
        let user = self.layers.iter().find(|layer| layer.author == Author::User);
        let by_name = user.and_then(|layer| layer.resolve(Permission::Access.into(), Some(site), is_named));
        by_name.is_some_and(|rule| rule.answer == Answer::Allow)
            || self.decide(Permission::SendFiles, Some(site)).answer == Answer::Allow
    }

    /// The patterns for which [`Self::may_have_files`] holds.
    pub fn sites_for_files(&self) -> impl Iterator<Item = &Pattern> {
        let is_for_files = |rule: &&Rule| {
            let is_named = rule.sites.as_ref().is_some_and(|sites| sites.hosts != Hosts::All);
            rule.switch == Permission::SendFiles.into() || (rule.switch == Permission::Access.into() && is_named)
        };
        let users = self.layers.iter().filter(|layer| layer.author == Author::User).flat_map(|layer| &layer.rules);
        let allowed = users.filter(|rule| rule.answer == Answer::Allow).filter(is_for_files);
        allowed.filter_map(|rule| rule.sites.as_ref()).filter(|sites| self.may_have_files(sites))
    }

    /// What the user's rules say, or else the built-in ones.
    fn users_ruling(&self, permission: Permission, site: Option<&Pattern>) -> Ruling<'_> {
        let is_closed = |site: &Pattern| site.is_link_local() && !self.named_link_local().any(|it| it.overlaps(site));
        if permission == Permission::Access && site.is_some_and(is_closed) {
            return Ruling { answer: Answer::Deny, source: &LINK_LOCAL, is_binding: false };
        }
        self.users_rule(permission, site).map_or_else(|| self.built_in(permission), |rule| rule.ruling(false))
    }

    fn users_rule(&self, permission: Permission, site: Option<&Pattern>) -> Option<&Rule> {
        let layer = self.layers.iter().find(|layer| layer.author == Author::User)?;
        let found = layer.resolve(permission.into(), site, |_| true)?;
        if found.answer == Answer::Deny {
            return Some(found);
        }
        // A flag is the user's answer to their own file's `ask`.
        let flag = layer.resolve(permission.into(), site, |rule| rule.source.file.is_none() && rule.sites.is_some());
        let is_void = found.answer == Answer::Allow && self.forbids_standing_approval(found.sites.as_ref(), site);
        flag.or((!is_void).then_some(found))
    }

    fn built_in(&self, permission: Permission) -> Ruling<'static> {
        use Permission::{Access, Cdp, Cookies, Downloads, Evaluate, Files, History, Tabs, Uploads};
        let (answer, source) = match (permission, self.backend.holds_logins) {
            (Evaluate | Tabs | Files | Permission::Desktop, _) => (Answer::Allow, &FOLLOWS_ACCESS),
            (Permission::OtherBrowsers, _) => (Answer::Ask, &ONE_BROWSER),
            (Permission::SendFiles | Permission::Credentials, _) => (Answer::Ask, &GUARDED_FILES),
            (Access | Downloads | Uploads, true) => (Answer::Ask, &LOGINS_DEFAULT),
            (Cookies | Cdp | History, true) => (Answer::Deny, &LOGINS_DEFAULT),
            (Cdp, false) if self.layers.iter().any(Layer::restricts_access) => (Answer::Deny, &CDP_PASSES_RULES),
            (_, false) => (Answer::Allow, &THROWAWAY_DEFAULT),
        };
        Ruling { answer, source, is_binding: false }
    }
}

impl Layer {
    fn add_flag(&mut self, flag: &SiteFlag) {
        let source = Source { rule: flag.to_string().into(), file: None, line: None };
        let (permission, answer, sites) = match flag {
            SiteFlag::Allow(permission, sites) => (*permission, Answer::Allow, Some(sites)),
            // Denying everything sets the default, so that `--allow-site` can make exceptions.
            SiteFlag::Deny(sites) => {
                (Permission::Access, Answer::Deny, Some(sites).filter(|it| **it != Pattern::EVERY_SITE))
            }
            SiteFlag::AllowApp(app) => return self.apps.push(AppRule::new(Some(app), Answer::Allow, source)),
        };
        self.rules.push(Rule { switch: permission.into(), sites: sites.cloned(), answer, source });
    }

    fn restricts_access(&self) -> bool {
        self.rules.iter().any(|rule| rule.switch == Permission::Access.into() && rule.answer != Answer::Allow)
    }
}

impl Rule {
    pub fn ruling(&self, is_binding: bool) -> Ruling<'_> {
        Ruling { answer: self.answer, source: &self.source, is_binding }
    }
}
