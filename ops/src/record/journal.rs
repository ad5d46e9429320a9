//! Takes the steps of a recording from a session's journal.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde_json::{Value, json};

use super::Recording;
use super::cells::{Calls, Cells};
use super::desktop::AppStep;
use super::entry::Entry;
use super::step::{Action, Answer, Look, NO_TAB, Step, Typed};
use super::version_1::{self, read};
use crate::base::located::{Located, Pointer};
use crate::error::Result;
use crate::journal::note::{Note, Subject};
use crate::journal::operation::{Click, Operation};
use crate::journal::{MASK, is_cut};
use crate::{Journal, codes};

/// In pixels. A pointer that comes up nearer than this to where it went down has clicked.
const SHORTEST_DRAG: f64 = 8.0;

#[derive(Default)]
struct Reader {
    recording: Recording,
    /// The tabs that the session opened.
    opened: HashSet<u32>,
    /// The tabs that are where a replay would have them, with no skipped cell since.
    entered: HashSet<u32>,
    /// What each tab showed last.
    addresses: HashMap<u32, String>,
    /// Settings that wait for the next step: in this tab, or in any.
    settings: Vec<(Option<u32>, String)>,
    /// Where the mouse's button went down, while it is down.
    pressed: Option<Step>,
    has_chooser: bool,
    /// The cell whose `evaluate` was the last thing done, and gave a value. Any other may have been a change.
    evaluating_cell: Option<u32>,
}

impl Recording {
    /// The actions that a session carried out, with its checks and settings. Those that failed are left out.
    pub fn from_journal(path: &Path) -> Result<Self> {
        Self::from_cells(path, &Cells::all())
    }

    /// As [`Self::from_journal`], for some of its cells. The settings of the others still hold.
    pub fn from_cells(path: &Path, cells: &Cells) -> Result<Self> {
        let refuse = |reason: String| codes::BAD_JOURNAL.error(format!("cannot record from {path:?}: {reason}"));
        let (mut reader, entries) = (Reader::default(), in_order(read_entries(path).map_err(refuse)?));
        let last = entries.iter().rfind(|it| it.r#type == "action" && !it.url.is_empty() && cells.contains(it.cell));
        let has_value = |cell: &u32| entries.iter().any(|it| it.cell == *cell && it.note["method"] == "evaluate");
        let last = last.filter(|last| last.call == "page.evaluate");
        reader.evaluating_cell = last.map(|last| last.cell).filter(has_value);
        for entry in &entries {
            match entry.r#type.as_str() {
                "gap" => reader.recording.omit("what the journal itself lost".to_owned()),
                "cell" => reader.add_cell(entry, &entries, cells.contains(entry.cell)),
                "note" => reader.add_note(entry, cells.contains(entry.cell)),
                "action" if reader.evaluating_cell.is_some() && last.is_some_and(|last| std::ptr::eq(last, entry)) => {}
                "action" if cells.contains(entry.cell) => reader.add_action(entry),
                "action" => reader.skip(entry),
                _ => {}
            }
            if let Some(tab) = entry.tab().filter(|_| !entry.url.is_empty()) {
                reader
                    .addresses
                    .insert(tab, if entry.url_after.is_empty() { &entry.url } else { &entry.url_after }.clone());
            }
        }
        Ok(reader.recording)
    }
}

/// A trace's lines tell nothing of the steps.
fn read_entries(path: &Path) -> Result<Vec<Entry>, String> {
    let is_wanted =
        |line: &Value| ["session", "cell", "action", "note", "gap"].iter().any(|kind| line["type"] == *kind);
    let lines = Journal::read::<Value>(path)?.into_iter().filter(is_wanted);
    lines
        .map(|line| serde_json::from_value(line).map_err(|cause| format!("a line is not a journal's: {cause}")))
        .collect()
}

/// Lines are written as things end. Here a cell comes before its actions, and an action before the answer to its dialog.
fn in_order(lines: Vec<Entry>) -> Vec<Entry> {
    let (mut entries, mut version) = (Vec::<Entry>::new(), 0);
    for mut entry in lines {
        if entry.r#type == "session" {
            version = entry.version;
        }
        let operation = if version == 1 { version_1::operation } else { read }(&entry.request);
        let unreadable = if entry.r#type == "action" { Operation::Input { text: None } } else { Operation::Other };
        (entry.version, entry.operation) = (version, operation.unwrap_or(unreadable));
        let comes_after = |earlier: &&Entry| match entry.r#type.as_str() {
            "cell" => earlier.cell == entry.cell && earlier.r#type != "cell",
            "action" => {
                earlier.is_answer_during(&entry)
                    || (earlier.r#type == "note"
                        && earlier.start() > entry.start()
                        && earlier.note["kind"] != "viewport")
            }
            "note" => earlier.r#type == "action" && entry.note["kind"] == "read" && earlier.end() > entry.start(),
            _ => false,
        };
        let place = entries.len() - entries.iter().rev().take_while(comes_after).count();
        entries.insert(place, entry);
    }
    entries
}

impl Reader {
    fn add_cell(&mut self, cell: &Entry, entries: &[Entry], is_wanted: bool) {
        let Calls { settings, others, matchers } = Calls::of(&cell.code);
        let of_cell = || entries.iter().filter(|entry| entry.cell == cell.cell);
        if cell.outcome == "done" || of_cell().any(|entry| entry.r#type == "action" && entry.outcome == "done") {
            self.settings.extend(settings.into_iter().map(|call| (None, call)));
        }
        let is_noted = |name: &String| of_cell().any(|entry| entry.note["matcher"]["name"] == **name);
        let unnoted = matchers.iter().filter(|name| cell.outcome == "done" && !is_noted(name));
        for call in others.iter().cloned().chain(unnoted.map(|name| format!("expect(…).{name}"))).filter(|_| is_wanted)
        {
            self.recording.omit(format!("{call} in cell {}", cell.cell));
        }
    }

    fn add_note(&mut self, entry: &Entry, is_wanted: bool) {
        let (Some(tab), Some(note)) = (entry.tab(), read(&entry.note)) else { return };
        let (on, look) = match note {
            Note::Settings { options, context } => {
                if self.recording.steps.is_empty() {
                    (self.recording.options, self.recording.context) = (options, context);
                } else if context != self.recording.context {
                    self.recording.omit(format!("the options of the context of tab {tab}"));
                }
                return;
            }
            Note::Viewport { width, height } => {
                self.settings.retain(|(other, _)| *other != Some(tab));
                return self
                    .settings
                    .push((Some(tab), format!("setViewportSize({{ width: {width}, height: {height} }})")));
            }
            _ if !is_wanted => return,
            Note::Read { ref method, .. } if method == "evaluate" && self.evaluating_cell != Some(entry.cell) => return,
            Note::Chooser => return self.has_chooser = true,
            Note::Expect { on, matcher, timeout } => (on, Look::Expect { matcher, timeout }),
            Note::WaitFor { on, state, timeout } => (Some(on), Look::WaitFor { state, timeout }),
            Note::Read { on, method, argument } => (on, Look::Read { method, argument }),
            effect => {
                if let Note::Moved { url, .. } | Note::Write(crate::journal::note::Write { url, .. }) = &effect {
                    self.recording.visit(url);
                }
                return self.recording.notes.push((tab, entry.start(), effect));
            }
        };
        self.add_look(entry, tab, on, look);
    }

    fn add_look(&mut self, note: &Entry, tab: u32, on: Option<Subject>, look: Look) {
        let (what, is_on_element) = (look.to_string(), on.is_some());
        let Subject { steps, frame_url, located } = on.unwrap_or_default();
        let entry = Entry {
            time: note.time.clone(),
            ms: note.ms,
            cell: note.cell,
            url: self.addresses.get(&tab).cloned().unwrap_or_default(),
            steps: json!(steps),
            located: located.into_iter().collect(),
            frame_url,
            ..Entry::default()
        };
        let step = entry.step(tab, Action::Look(look));
        let is_whole = !note.note.to_string().contains(MASK) && !note.note["argument"].as_str().is_some_and(is_cut);
        if is_whole && step.target.is_some() == is_on_element && !entry.url.is_empty() {
            self.push(&entry, step);
        } else {
            self.recording.omit(format!("{what} in cell {}", note.cell));
        }
    }

    fn skip(&mut self, entry: &Entry) {
        let Some(tab) = entry.tab() else { return };
        self.opened.insert(tab);
        if matches!(entry.operation, Operation::Goto { .. }) || !entry.url_after.is_empty() {
            self.entered.remove(&tab);
        }
    }

    fn add_action(&mut self, entry: &Entry) {
        let tab = match (&entry.operation, entry.tab()) {
            (Operation::Desktop { arguments }, _) => return self.add_desktop_action(entry, arguments),
            (Operation::ManageTabs, _) => return self.omit(entry, "unknown"),
            (_, None) if entry.call.starts_with("download.") => return,
            (_, None) => return self.omit(entry, "done"),
            (Operation::OpenTab, Some(tab)) => {
                self.opened.insert(tab);
                return;
            }
            _ if entry.outcome != "done" => return self.omit(entry, "unknown"),
            (Operation::AnswerDialog { accept, text }, Some(tab)) => {
                let reply = |text: &String| Answer::Reply {
                    question: String::new(),
                    text: (text != MASK).then(|| text.clone()),
                };
                let answer = if *accept { text.as_ref().map_or(Answer::Accept, reply) } else { Answer::Dismiss };
                return self.recording.answer(tab, entry.end(), answer);
            }
            (_, Some(tab)) => tab,
        };
        let addresses = [Some(&entry.url), Some(&entry.url_after), entry.frame_url.as_ref()];
        let Some(step) = self.step_of(entry, tab) else { return };
        addresses.into_iter().flatten().for_each(|address| self.recording.visit(address));
        match &step.action {
            Action::Goto(address) => self.recording.visit(address),
            Action::Stop(reason) => self.recording.omit(format!("{reason}; a replay stops there")),
            _ => {}
        }
        self.push(entry, step);
    }

    /// `None` for an action that is no step of its own.
    fn step_of(&mut self, entry: &Entry, tab: u32) -> Option<Step> {
        let has_chooser = std::mem::take(&mut self.has_chooser);
        match (entry.pointers().collect::<Vec<_>>().as_slice(), self.pressed.take()) {
            ([(Pointer::Down, at)], _) => {
                let click = Click { count: 1, position: at.position, ..Click::default() };
                self.pressed = Some(entry.step(tab, Action::Click(click)));
                return None;
            }
            ([(Pointer::Up, at)], Some(pressed)) => return Some(released(pressed, entry, at)),
            (_, Some(pressed)) if entry.call.ends_with(".move") => {
                self.pressed = Some(pressed);
                return None;
            }
            _ => {}
        }
        match (entry.action(), self.recording.last_step_in(tab)) {
            (Some(Action::Upload(files)), Some(opening)) if has_chooser && entry.steps.is_null() => {
                (opening.effects.files, opening.ended) = (Some(files), entry.end());
                None
            }
            (Some(action), _) => Some(entry.step(tab, action)),
            (None, _) => {
                self.omit(entry, "done");
                None
            }
        }
    }

    fn push(&mut self, entry: &Entry, step: Step) {
        let (tab, earlier) =
            (step.tab, |action| Step { cell: step.cell, ..Step::on_page(step.tab, entry.start(), action) });
        let is_new = self.entered.insert(tab) && !matches!(step.action, Action::Goto(_));
        // A tab that the session did not open was either claimed where it stood, or opened by a page.
        let may_open = |step: &&mut Step| matches!(step.action, Action::Click(_) | Action::Press(_));
        let opening =
            self.recording.steps.iter_mut().rev().find(may_open).filter(|_| is_new && !self.opened.contains(&tab));
        let is_popup = opening.map(|opening| opening.effects.popups.push(tab)).is_some();
        let settings = self.settings.extract_if(.., |(of, _)| of.is_none_or(|of| of == tab));
        self.recording.steps.extend(settings.map(|(_, call)| earlier(Action::Setting(call))));
        if is_new && !is_popup && entry.url != "about:blank" {
            self.recording.visit(&entry.url);
            self.recording.steps.push(earlier(Action::Goto(entry.url.clone())));
        }
        // The pointer's way to a place matters only if nothing is done there.
        let is_move = |last: &mut Step| matches!(&last.action, Action::Hold(call) if call.starts_with("mouse.move"));
        if matches!(step.action, Action::Drag(_)) || entry.pointers().next().is_some() {
            while self.recording.steps.pop_if(is_move).is_some() {}
        }
        // Text for a field of its own does not go on with the secret before it.
        let is_own_text =
            matches!(step.action, Action::Type(_)) && step.target.is_some() && !entry.call.ends_with(".press");
        if is_own_text { self.recording.steps.push(step) } else { self.recording.add(step) }
    }

    fn add_desktop_action(&mut self, entry: &Entry, request: &Value) {
        if entry.outcome != "done" {
            return self.omit(entry, "unknown");
        }
        let typed =
            |text: &Value| read(&text["secret"]).map(Typed::Stored).or_else(|| Some(entry.typed(text.as_str()?)));
        let action = match AppStep::read(request, entry.locator.as_deref(), entry.masked, typed) {
            Some(step) => {
                self.recording.apps.insert(step.app.clone());
                Action::Desktop(step)
            }
            None => {
                self.recording.omit(format!("{}, which a recording cannot express; a replay stops there", entry.call));
                Action::Stop(format!("{}, which a recording cannot express", entry.call))
            }
        };
        self.recording.steps.push(Step { cell: Some(entry.cell), ..Step::on_page(NO_TAB, entry.start(), action) });
    }

    /// Lists it, if it ended so. What it made the page write is then no step's.
    fn omit(&mut self, entry: &Entry, outcome: &str) {
        if entry.outcome == outcome {
            let doubt = if outcome == "unknown" { ", whose outcome is unknown" } else { "" };
            self.recording.omit(format!("{} in cell {}{doubt}", entry.call, entry.cell));
            self.recording.other_causes.extend(entry.tab().map(|tab| (tab, entry.start())));
        }
    }
}

/// The click or the drag that ends where the button came up.
fn released(pressed: Step, entry: &Entry, at: &Located) -> Step {
    let Action::Click(Click { position: from, .. }) = &pressed.action else { return pressed };
    let Some(to) = entry.locator_of(at) else {
        return entry.step(pressed.tab, Action::Stop("a drag to no lasting locator".into()));
    };
    let is_near = from.zip(at.position).is_none_or(|(from, to)| (from.x - to.x).hypot(from.y - to.y) < SHORTEST_DRAG);
    if at.marks == pressed.marks && is_near {
        return pressed;
    }
    let drag = super::step::Drag { to, source_position: *from, target_position: at.position };
    Step { action: Action::Drag(drag), ended: entry.end(), ..pressed }
}
