//! What each step brought about, as far as a replay should bring it about too.
//!
//! A page does not say why it writes. A write counts as a step's if it follows promptly, or holds what was typed. An
//! address that the page also writes to by itself, as for a ping or a preview, needs both.

use std::collections::HashSet;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use regex::Regex;

use super::Recording;
use super::paths::path_pattern;
use super::step::{Action, Step};
use crate::journal::note::{Note, Shown, Write};
use crate::policy::parse_url;

/// Timers that save by themselves wait longer than this.
const PROMPTLY: Duration = Duration::from_millis(450);
const SOON: Duration = Duration::from_millis(2500);
const MOST_WRITES: usize = 3;

#[derive(Default)]
pub struct Outcome<'a> {
    pub writes: Vec<&'a Write>,
    /// For each of those, how many requests the step sent to its address up to and with it.
    pub counts: Vec<usize>,
    /// Those that followed it promptly, but look like drafts or reports.
    pub unchecked: Vec<&'a Write>,
    /// The address that it led to.
    pub address: Option<&'a str>,
    /// Whether a page was loaded, after any write.
    pub loads: bool,
    pub shown: Option<&'a Shown>,
    pub downloads: bool,
    is_invalid: bool,
}

struct Sighting<'a> {
    write: &'a Write,
    step: Option<usize>,
    /// Since the step ended. `None` if a page loaded in between.
    delay: Option<Duration>,
}

impl Outcome<'_> {
    /// Whether the browser or the server turned the step down.
    pub fn is_refused(&self) -> bool {
        self.is_invalid || self.writes.iter().any(|write| write.status >= Some(400))
    }

    pub fn shows_error(&self) -> bool {
        self.shown.is_some_and(|shown| shown.has_error)
    }
}

impl Recording {
    /// One for each step.
    pub(super) fn outcomes(&self) -> Vec<Outcome<'_>> {
        let mut outcomes: Vec<_> = self.steps.iter().map(|_| Outcome::default()).collect();
        let mut notes: Vec<_> = self.notes.iter().collect();
        notes.sort_by_key(|(_, time, _)| *time);
        let mut sightings = Vec::new();
        for (tab, time, note) in notes {
            let index = self.cause_of(*tab, *time, note);
            if let Note::Write(write) = note {
                let prompted = index.filter(|index| write.is_form || !outcomes[*index].loads);
                let delay = prompted.map(|index| time.duration_since(self.steps[index].ended).unwrap_or_default());
                sightings.push(Sighting { write, step: index, delay });
            }
            let Some(outcome) = index.map(|index| &mut outcomes[index]) else { continue };
            match note {
                Note::Moved { url, is_new_document } => {
                    outcome.address = Some(url);
                    outcome.loads |= is_new_document;
                }
                Note::Shown(shown) => {
                    // A message may be gone again by the next look.
                    let has_faded = shown.message.is_none() && !shown.has_error;
                    outcome.shown = outcome.shown.filter(|it| it.message.is_some() && has_faded).or(Some(shown));
                }
                Note::Download => outcome.downloads = true,
                Note::InvalidForm => outcome.is_invalid = true,
                _ => {}
            }
        }
        self.choose_writes(&sightings, &mut outcomes);
        for outcome in outcomes.iter_mut().filter(|outcome| outcome.writes.is_empty()) {
            outcome.shown = None;
        }
        outcomes
    }

    fn cause_of(&self, tab: u32, time: SystemTime, note: &Note) -> Option<usize> {
        let latest = |tab: Option<u32>| {
            let is_cause = |step: &Step| step.action.is_input() && step.began <= time;
            self.steps.iter().rposition(|step| is_cause(step) && tab.is_none_or(|tab| tab == step.tab))
        };
        // A link to a file may open a tab of its own.
        let index = latest(Some(tab)).or_else(|| latest(None).filter(|_| matches!(note, Note::Download)))?;
        let is_between =
            |(other, at): &(u32, SystemTime)| *other == tab && (self.steps[index].began..time).contains(at);
        Some(index).filter(|_| !matches!(note, Note::Write(_)) || !self.other_causes.iter().any(is_between))
    }

    fn choose_writes<'a>(&self, sightings: &[Sighting<'a>], outcomes: &mut [Outcome<'a>]) {
        let typed = self.typed_texts();
        let endpoint = |write: &'a Write| (&write.method, write.is_form, path_pattern(&write.url, &typed));
        let commits = |it: &Sighting| it.step.is_some_and(|index| self.steps[index].action.may_commit());
        let is_within = |it: &Sighting, limit| it.delay.is_some_and(|delay| delay <= limit);
        let unprompted = sightings.iter().filter(|it| !commits(it) || !is_within(it, SOON));
        let background: HashSet<_> = unprompted.map(|it| endpoint(it.write)).collect();
        let last_commit = self.steps.iter().rposition(|step| step.action.may_commit());
        // From the last on, since a later write makes a preview or an autosave before it needless.
        let (mut has_later, mut last_draft) = (false, None::<usize>);
        for (at, sighting) in sightings.iter().enumerate().rev() {
            let (Sighting { write, .. }, Some(index)) = (sighting, sighting.step) else { continue };
            let step = &self.steps[index];
            let is_same_page = |last: usize| {
                let stays = |at: usize| self.steps[at].tab == step.tab && !self.steps[at].action.is_navigation();
                (index..=last).all(stays) && (index..last).all(|at| !outcomes[at].loads)
            };
            let is_draft = last_draft.is_some_and(|last| index <= last && is_same_page(last));
            // Once the page has sent the text, it may save its own state too, on a timer.
            let previous = sightings[..at].iter().rfind(|it| it.step == sighting.step && it.write.has_typed);
            let is_late = previous.and_then(|it| it.delay).is_some_and(|delay| !is_within(sighting, delay + PROMPTLY));
            let is_wanted = match (commits(sighting), background.contains(&endpoint(write))) {
                _ if write.is_form => !step.action.is_navigation(),
                _ if (is_draft || is_late) && !step.uploads() => false,
                _ if !write.has_typed && !is_about_task(write, step) => false,
                (true, false) if write.has_typed || Some(index) == last_commit => is_within(sighting, SOON),
                (true, false) => is_within(sighting, PROMPTLY),
                (true, true) if write.has_typed && is_within(sighting, PROMPTLY) => true,
                _ => write.has_typed && !has_later && is_within(sighting, SOON) && !step.action.is_navigation(),
            };
            let Outcome { writes, counts, unchecked, .. } = &mut outcomes[index];
            if !is_wanted && is_within(sighting, PROMPTLY) && !background.contains(&endpoint(write)) {
                unchecked.push(write);
            }
            if is_wanted && writes.iter().all(|known| endpoint(known) != endpoint(write)) {
                writes.insert(0, write);
                writes.truncate(MOST_WRITES);
                let is_twin = |it: &&Sighting<'a>| it.step == sighting.step && endpoint(it.write) == endpoint(write);
                counts.insert(0, sightings[..=at].iter().filter(is_twin).count());
                has_later = true;
                // A form with nothing typed in it may only follow up on the step's real write.
                let drafts_end = if write.has_typed { Some(index) } else { index.checked_sub(1) };
                last_draft = drafts_end.filter(|_| write.is_form).or(last_draft);
            }
        }
    }

    pub(super) fn typed_texts(&self) -> Vec<&str> {
        self.steps.iter().flat_map(Step::texts).collect()
    }
}

/// Reports go to other sites, or to addresses that say so.
fn is_about_task(write: &Write, step: &Step) -> bool {
    static REPORT: LazyLock<Regex> = LazyLock::new(|| {
        let words = "analytics|telemetry|track(ing)?|metrics|beacon|collect|ping|heartbeat|rum|logs?|stats|preview";
        Regex::new(&format!(r"(?i)[^/]/({words})/?$")).expect("a valid pattern")
    });
    let domain = |address: &str| {
        let url = parse_url(address).ok()?;
        Some(url.host_str()?.rsplit('.').take(2).collect::<Vec<_>>().join("."))
    };
    let is_own_site = step.site.as_deref().is_none_or(|site| domain(site) == domain(&write.url));
    let is_report = write.method == "POST" && REPORT.is_match(&write.url);
    is_own_site && !is_report && !matches!(step.action, Action::Hover)
}
