//! Which desktop applications a script may use.

use super::layer::{AppRule, Author, Layer, Source, Switch};
use super::refusals::{NOTHING_LIFTS_IT, USER_MAY_CHANGE_IT, unapproved};
use super::{Answer, Approval, Policy, Question, refusal};
use crate::codes;
use crate::error::Layer::Policy as ByPolicy;
use crate::error::{Code, Result};
use crate::text::shell_word;

const DESKTOP_OFF: Code = Code::new(
    ByPolicy,
    "desktop-off",
    "The user can pass --allow-app ID, or set default_app_access = \"ask\" under [computer_use] in config.toml.",
);
const APP_DENIED: Code = Code::new(ByPolicy, "app-denied", "Do the task without it.");

static ASK_BY_DEFAULT: Source = Source::built_in("the default for applications");

impl AppRule {
    fn is_flag(&self) -> bool {
        self.source.file.is_none()
    }
}

impl Layer {
    /// The strictest rule that names the application by one of its ids, else the strictest default.
    fn rule_for(&self, ids: &[&str], counts: impl Fn(&AppRule) -> bool) -> Option<&AppRule> {
        let matching = self
            .apps
            .iter()
            .filter(|rule| rule.app.as_ref().is_none_or(|own| ids.contains(&own.as_str())) && counts(rule));
        matching.max_by_key(|rule| (rule.app.is_some(), rule.answer))
    }
}

impl Policy {
    /// Whether the user has turned the desktop on, and the administrator lets them.
    pub fn check_desktop(&self) -> Result<()> {
        let rules = &self.sites.rules;
        if let Some(rule) = rules.restriction(Switch::Desktop, None) {
            return Err(refusal(codes::SWITCHED_OFF, format_args!("the desktop is turned off by {}", rule.source)));
        }
        let users = rules.layers.iter().filter(|layer| layer.author == Author::User).flat_map(|layer| &layer.apps);
        if users.into_iter().any(|rule| rule.answer != Answer::Deny) {
            return Ok(());
        }
        Err(refusal(DESKTOP_OFF, "desktop control is off until the user turns it on"))
    }

    /// Whether an application may be read and driven. `danger` says what it is, if it is of a kind that would let a
    /// script round every other rule. Only a rule of the user's that names such a one lifts its denial.
    pub fn check_app(&self, app: &str, aliases: &[String], danger: Option<&str>) -> Result<()> {
        let ids: Vec<&str> = std::iter::once(app).chain(aliases.iter().map(String::as_str)).collect();
        let rules = &self.sites.rules;
        let approval = Approval::of_app(app);
        let flag = format!("--allow-app {}", shell_word(app));
        let denied = |by: &dyn std::fmt::Display, hint: String| {
            Err(refusal(APP_DENIED, format_args!("the script may not {approval}: denied {by}")).with_hint(hint))
        };
        let (users, others): (Vec<_>, Vec<_>) = rules.layers.iter().partition(|layer| layer.author == Author::User);
        let binding = others.iter().filter_map(|layer| layer.rule_for(&ids, |_| true)).max_by_key(|rule| rule.answer);
        let binding = binding.filter(|rule| rule.answer != Answer::Allow);
        let users_rule = |counts: fn(&AppRule) -> bool| users.iter().find_map(|layer| layer.rule_for(&ids, counts));
        let own = users_rule(|_| true);
        if let Some(rule) = binding.filter(|rule| rule.answer == Answer::Deny) {
            return denied(&format_args!("by {}", rule.source), NOTHING_LIFTS_IT.into());
        }
        if let Some(rule) = own.filter(|rule| rule.answer == Answer::Deny) {
            return denied(&format_args!("by {}", rule.source), USER_MAY_CHANGE_IT.into());
        }
        if let Some(danger) = danger.filter(|_| own.is_none_or(|rule| rule.app.is_none())) {
            let hint = format!("Do the task without it. Only the user can lift this, with {flag}.");
            return denied(&format_args!("by default, since it is {danger}"), hint);
        }

        let may_be_stored = rules.restriction(Switch::AppApprovalForAlways, None).is_none();
        // A flag is the user's answer to their own file's `ask`, but `*` does not answer one that names the application.
        let by_flag =
            users_rule(AppRule::is_flag).filter(|flag| flag.app.is_some() || own.is_some_and(|it| it.app.is_none()));
        let is_standing = may_be_stored && own.is_some_and(|rule| rule.answer == Answer::Allow);
        let question = Question { approval, step: None, may_be_stored, ends_with_turn: false, skill: None };
        if binding.is_none() && (by_flag.is_some() || is_standing) {
            return Ok(());
        }
        for id in ids {
            if self.sites.approvals.find(&Question { approval: Approval::of_app(id), ..question.clone() })?.is_some() {
                return Ok(());
            }
        }
        let source = binding.or(own.filter(|rule| rule.answer == Answer::Ask)).map_or(&ASK_BY_DEFAULT, |it| &it.source);
        Err(unapproved(question, source, &flag, binding.is_some()))
    }
}
