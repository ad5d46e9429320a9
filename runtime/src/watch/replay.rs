//! A journal as steps, each with the page before and after it and what the page did meanwhile.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;
use tabshell_ops::{Conclusion, Event, EventKind, Moment, Picture, Result};

use super::journals;
use super::run::Run;

/// A past run, to step through or to export. Its JSON is `Replay` in `js/watch/replay/protocol.d.ts`.
#[derive(Debug, Serialize)]
pub struct Replay {
    pub(super) run: Run,
    /// The journal's lines, but for those of pages.
    pub(super) entries: Vec<Event>,
    pub(super) steps: Vec<Step>,
    pub(super) shots: Vec<Shot>,
    /// Each in base64, and each only once.
    pub(super) jpegs: Vec<String>,
}

/// An action, or the end of a cell that failed. Its numbers are places in the lists of the replay.
#[derive(Debug, Default, Serialize)]
pub(super) struct Step {
    pub entry: usize,
    pub before: Option<usize>,
    pub after: Option<usize>,
    /// Where its element is in the picture before it.
    pub target: Option<[f64; 4]>,
    /// The requests and logs from its start until the next step's.
    activity: Vec<Event>,
}

#[derive(Debug, Serialize)]
pub(super) struct Shot {
    pub jpeg: Option<usize>,
    pub viewport: Option<[f64; 2]>,
    pub blank: Option<String>,
    url: Option<String>,
    snapshot: Option<String>,
}

/// What is known at one point of the journal.
#[derive(Default)]
struct Reading {
    /// By hash.
    jpegs: HashMap<String, usize>,
    /// By tab: its last shot, and its last step if that came later.
    tabs: HashMap<String, (Option<usize>, Option<usize>)>,
    /// For the next action: the shot before it, and its element there.
    before: Option<(usize, Option<[f64; 4]>)>,
    /// For the next cell to end.
    failure: Option<usize>,
    /// The requests and logs since the last step ended.
    activity: Vec<Event>,
}

impl Replay {
    /// Reads a journal of any version.
    ///
    /// # Errors
    ///
    /// When the file cannot be read, or is no journal.
    pub fn read(journal: &Path) -> Result<Self> {
        let (run, mut reading) = (Run::read(journal)?.brought_up_to_date(), Reading::default());
        let mut replay = Self { run, entries: Vec::new(), steps: Vec::new(), shots: Vec::new(), jpegs: Vec::new() };
        for event in journals::read::<Event>(journal)? {
            match event.kind {
                EventKind::Picture(picture) => replay.add_picture(picture, &mut reading),
                EventKind::Request { .. } | EventKind::Log { .. } => reading.activity.push(event),
                EventKind::Note { .. } => {}
                _ => replay.add_entry(event, &mut reading),
            }
        }
        if let Some(last) = replay.steps.last_mut() {
            last.activity.append(&mut reading.activity);
        }
        Ok(replay)
    }

    fn add_picture(&mut self, picture: Picture, reading: &mut Reading) {
        let Picture { tab, moment, url, viewport, target, blank, snapshot, jpeg, hash, .. } = picture;
        let known = hash.as_ref().and_then(|hash| reading.jpegs.get(hash).copied());
        let jpeg = known.or_else(|| {
            self.jpegs.push(jpeg?);
            reading.jpegs.extend(hash.map(|hash| (hash, self.jpegs.len() - 1)));
            Some(self.jpegs.len() - 1)
        });
        let shot = self.shots.len();
        self.shots.push(Shot { jpeg, viewport, blank, url, snapshot });
        let (last, waiting) = reading.tabs.entry(tab).or_default();
        *last = Some(shot);
        if let Some(step) = waiting.take() {
            self.steps[step].after = Some(shot);
        }
        match moment {
            Moment::Before => reading.before = Some((shot, target)),
            Moment::Failure => reading.failure = Some(shot),
            Moment::After => {}
        }
    }

    fn add_entry(&mut self, event: Event, reading: &mut Reading) {
        let step = Step { entry: self.entries.len(), ..Step::default() };
        match &event.kind {
            EventKind::Action { tab, request, ms, .. } => {
                let (mut before, target) = reading.before.take().unzip();
                let kind = request.as_ref().and_then(|request| request["kind"].as_str());
                if let (Some(tab), Some("openTab")) = (tab, kind) {
                    // Each row of a batch has tabs of its own, with the same numbers.
                    reading.tabs.remove(tab);
                } else if let Some(tab) = tab.clone().filter(|_| self.run.is_traced && kind != Some("file")) {
                    let (last, waiting) = reading.tabs.entry(tab).or_default();
                    // The last picture is out of date once another action has followed it.
                    before = before.or(last.filter(|_| waiting.is_none()));
                    *waiting = Some(self.steps.len());
                }
                let began = milliseconds_of(&event) - ms;
                let earlier = reading.activity.partition_point(|it| milliseconds_of(it) < began);
                if let Some(last) = self.steps.last_mut() {
                    last.activity.extend(reading.activity.drain(..earlier));
                }
                let activity = std::mem::take(&mut reading.activity);
                self.steps.push(Step { before, target: target.flatten(), activity, ..step });
            }
            EventKind::CellEnded { outcome, .. } => {
                let after = reading.failure.take();
                if let Some(last) = self.steps.last_mut() {
                    last.activity.append(&mut reading.activity);
                }
                self.steps.extend((*outcome != Conclusion::Done).then_some(Step { after, ..step }));
            }
            // What was lost may have been an action, which the pictures on either side belong to.
            EventKind::Gap { .. } => (reading.before, reading.tabs) = Default::default(),
            _ => {}
        }
        self.entries.push(event);
    }
}

fn milliseconds_of(event: &Event) -> f64 {
    let since_1970 =
        humantime::parse_rfc3339(&event.time).ok().and_then(|it| it.duration_since(std::time::UNIX_EPOCH).ok());
    since_1970.unwrap_or_default().as_secs_f64() * 1000.0
}
