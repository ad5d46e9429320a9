//! The steps that a replay takes: without the attempts that failed, and with the sign-in marked.

use std::collections::BTreeSet;
use std::mem::discriminant;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Recording;
use super::outcome::Outcome;
use super::step::{Action, Step, Typed};
use crate::text::quote_url;

/// A sign-in may ask for an organisation beside the user's name.
const MOST_SIGN_IN_FIELDS: usize = 2;

pub struct Plan<'a> {
    pub steps: Vec<(&'a Step, Outcome<'a>)>,
    /// The steps that a browser with a login does not need.
    pub sign_in: Option<Range<usize>>,
    pub omissions: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn of(recording: &'a Recording) -> Self {
        let steps = recording.steps.iter().zip(recording.outcomes()).collect();
        let mut plan = Self { steps, sign_in: None, omissions: Vec::new() };
        while let Some((failed, retry)) = (0..plan.steps.len()).find_map(|at| Some((at, plan.retry_of(at)?))) {
            let needless = plan.attempt(failed, retry);
            let kept = plan.steps.into_iter().enumerate().filter(|(index, _)| !needless.contains(index));
            plan.steps = kept.map(|(_, step)| step).collect();
            plan.omissions.push("an attempt that the site refused, and that was made again".to_owned());
        }
        for (_, outcome) in plan.steps.iter().filter(|(_, outcome)| outcome.is_refused()) {
            let what = outcome.writes.first().map_or("a form".to_owned(), |it| quote_url(&it.url));
            plan.omissions.push(format!("the success of {what}: it was refused while it was being recorded"));
        }
        for write in plan.steps.iter().flat_map(|(_, outcome)| &outcome.unchecked) {
            let request = format!("{} {}", write.method, quote_url(&write.url));
            plan.omissions.push(format!("a check of {request}, which looks like a draft or a report"));
        }
        let mut listed = BTreeSet::new();
        plan.omissions.retain(|omission| listed.insert(omission.clone()));
        plan.sign_in = plan.find_sign_in();
        plan
    }

    /// The step that did again what a failed one tried.
    fn retry_of(&self, index: usize) -> Option<usize> {
        let (step, outcome) = &self.steps[index];
        let is_retry = |(later, next): &(&Step, Outcome)| {
            let is_same_write = outcome.writes.first().zip(next.writes.first()).is_some_and(|(a, b)| a.url == b.url);
            let has_failed = outcome.is_refused() || (outcome.shows_error() && !next.shows_error());
            has_failed && (is_same_write || is_alike(step, later))
        };
        Some(index + 1 + self.steps[index + 1..].iter().position(is_retry)?)
    }

    /// The failed step, what was checked of its failure, and the steps before it that the retry repeats.
    fn attempt(&self, failed: usize, retry: usize) -> BTreeSet<usize> {
        let step = |index: usize| self.steps[index].0;
        let checks = (failed + 1..retry).take_while(|index| step(*index).action.is_look());
        let is_repeated = |index: &usize| (failed + 1..retry).any(|later| is_alike(step(*index), step(later)));
        let on_same_page = |index: &usize| {
            let Outcome { writes, loads, .. } = &self.steps[*index].1;
            writes.is_empty() && !loads && !step(*index).action.is_navigation()
        };
        let earlier = (0..failed).rev().take_while(on_same_page).filter(is_repeated);
        // A form that was filled in afresh is begun where the retry began it.
        let restarts = (failed + 1..retry).rfind(|index| step(*index).action.is_navigation());
        let abandoned = restarts.map(|_| (0..failed).rev().take_while(on_same_page)).into_iter().flatten();
        [failed].into_iter().chain(checks).chain(earlier).chain(abandoned).collect()
    }

    /// Only the first thing that a recording does can be one, and only where the site calls it so: a skipped form
    /// that sets a password would pass for done.
    fn find_sign_in(&self) -> Option<Range<usize>> {
        static WORDING: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)(log|sign)[ _-]?(in|on)\b|/(sessions?|token)/?$").expect("a valid pattern")
        });
        let step = |index: usize| self.steps[index].0;
        let is_secret = |index: &usize| step(*index).typed().is_some_and(|it| !matches!(it, Typed::Text(_)));
        let says_so = |index: &usize| {
            let target = step(*index).target.as_ref().map(|it| it.wording());
            let writes = self.steps[*index].1.writes.iter().map(|write| write.url.as_str());
            target.into_iter().chain(writes).any(|text| WORDING.is_match(text))
        };
        let all = 0..self.steps.len();
        let password = all.clone().find(is_secret)?;
        let first_field = all.clone().find(|index| step(*index).typed().is_some())?;
        let sent = |after: usize| (after..all.end).find(|it| step(*it).action.may_submit());
        let mut last = sent(password)?;
        let secrets = (password..last).filter(is_secret).count();
        let fields = (0..last).filter(|index| matches!(step(*index).typed(), Some(Typed::Text(_)))).count();
        let is_first_task = self.steps[..first_field].iter().all(|(_, outcome)| outcome.writes.is_empty());
        if secrets > 1 || fields > MOST_SIGN_IN_FIELDS || !is_first_task || !(first_field..=last).any(|it| says_so(&it))
        {
            return None;
        }
        // A code may be asked for next.
        if let Some(code) = (last + 1..all.end).find(|index| step(*index).action.is_input()).filter(is_secret) {
            last = sent(code)?;
        }
        let leads_in = |index: &usize| step(*index).action.is_look() || (says_so(index) && *index > 0);
        let start = (0..first_field).rev().take_while(leads_in).last().unwrap_or(first_field);
        let is_plain = (start..=last).all(|it| step(it).tab == step(start).tab && step(it).effects.popups.is_empty());
        // Something must show that the skill is signed in, whether or not it did that itself.
        let is_confirmed = last + 1 < all.end || self.steps[last].1.address.is_some();
        (start > 0 && is_plain && is_confirmed).then_some(start..last + 1)
    }
}

fn is_alike(one: &Step, other: &Step) -> bool {
    let is_same_input = match (&one.action, &other.action) {
        (Action::Press(key), Action::Press(other)) => key == other,
        (one, other) => one.is_input() && discriminant(one) == discriminant(other),
    };
    is_same_input && one.tab == other.tab && one.target.is_some() && one.target == other.target
}
