//! What tells one past run from the others: its name, its outcome and where it went.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tabshell_ops::{Conclusion, ErrorSummary, Journal, Result};
use url::Url;

use super::journals::{self, Journals};
use crate::Folders;

const MOST_SITES: usize = 5;
const LONGEST_TEXT: usize = 200;

/// A session, as its journal tells of it.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Run {
    /// Its journal.
    pub file: PathBuf,
    /// Its task, script or skill, or else the start of its first cell.
    pub name: String,
    /// What its host called it, such as `mcp`.
    pub host: Option<String>,
    /// When it began, in RFC 3339.
    pub started: String,
    /// Its working folder.
    pub folder: String,
    /// How it ended.
    pub outcome: RunOutcome,
    /// How many cells, or rows of a batch, it ran.
    pub cells: usize,
    /// How many of those failed.
    pub failures: usize,
    /// The first line of the last failure.
    pub error: Option<String>,
    /// The first few hosts that it used.
    pub sites: Vec<String>,
    /// Whether it has pictures of its actions.
    pub is_traced: bool,
}

/// How a [`Run`] ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RunOutcome {
    /// Its last cell succeeded, or all of its scripts did.
    #[default]
    Done,
    /// Its last cell failed, or any of its scripts.
    Failed,
    /// Its session was killed in the middle of a cell.
    Unfinished,
    /// It has not ended.
    Running,
}

/// The fields that matter here, of any line.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Line {
    r#type: String,
    time: String,
    cell: u32,
    name: Option<String>,
    folder: String,
    title: Option<String>,
    file: Option<PathBuf>,
    code: String,
    outcome: Option<Conclusion>,
    error: Option<ErrorSummary>,
    url: Option<String>,
    url_after: Option<String>,
    moment: Option<String>,
    /// Of a gap.
    failures: usize,
}

impl Run {
    /// Every run that has a journal in the usual folder, the newest first.
    pub fn all(folders: &Folders) -> Vec<Self> {
        Journals::new(folders.journal()).runs()
    }

    pub(super) fn read(file: &Path) -> Result<Self> {
        let lines: Vec<Line> = journals::read(file)?;
        let of_type = |types: &'static [&str]| lines.iter().filter(move |line| types.contains(&line.r#type.as_str()));
        let (header, last_cell) = (of_type(&["session"]).next(), of_type(&["cell"]).next_back());
        let failed: Vec<_> = of_type(&["cell"]).filter(|cell| cell.outcome != Some(Conclusion::Done)).collect();
        let is_unfinished =
            of_type(&["cell-started", "action"]).any(|line| line.cell > last_cell.map_or(0, |cell| cell.cell));
        // An agent goes on after a failure, but each row of a batch stands alone.
        let counts = |cell: &&Line| cell.file.is_some() || last_cell.is_some_and(|last| last.cell == cell.cell);
        let dropped = of_type(&["gap"]).map(|gap| gap.failures).fold(0, usize::saturating_add);
        let has_failed = failed.iter().any(counts) || (dropped > 0 && last_cell.is_some_and(|it| it.file.is_some()));
        let outcome = match has_failed {
            _ if is_unfinished => RunOutcome::Unfinished,
            true => RunOutcome::Failed,
            false => RunOutcome::Done,
        };
        let task = of_type(&["named"]).next_back().and_then(|line| line.name.clone());
        // A skill that a row calls ends before the row does.
        let script = last_cell.filter(|cell| cell.file.is_some());
        let name = task.or_else(|| script.or(of_type(&["cell-started", "cell"]).next()).map(name_of));
        let mut sites = Vec::new();
        for url in of_type(&["action"]).flat_map(|action| action.url.iter().chain(&action.url_after)) {
            let host = Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned));
            sites.extend(host.filter(|host| sites.len() < MOST_SITES && !sites.contains(host)));
        }
        Ok(Self {
            file: file.to_owned(),
            name: first_line(&name.unwrap_or_else(|| journals::name_of(file))),
            host: header.and_then(|header| header.name.clone()),
            started: header.map(|header| header.time.clone()).unwrap_or_default(),
            folder: header.map(|header| header.folder.clone()).unwrap_or_default(),
            outcome,
            cells: last_cell.map_or(0, |last| last.cell as usize) + usize::from(is_unfinished),
            failures: dropped.saturating_add(failed.len()),
            error: failed.iter().rev().find_map(|cell| Some(first_line(&cell.error.as_ref()?.message))),
            sites,
            is_traced: of_type(&["picture"]).any(|picture| picture.moment.as_deref() != Some("failure")),
        })
    }

    /// The end of a session leaves no mark in its file.
    pub(super) fn brought_up_to_date(self) -> Self {
        Self { outcome: if Journal::is_in_use(&self.file) { RunOutcome::Running } else { self.outcome }, ..self }
    }
}

/// A skill's entry is most often `scripts/main.js`, so it goes by its folder.
fn name_of(cell: &Line) -> String {
    let Some(file) = &cell.file else { return cell.title.clone().unwrap_or_else(|| cell.code.clone()) };
    let skill = file.ancestors().skip(1).take(2).find(|folder| folder.join(crate::skill::MANIFEST).is_file());
    journals::name_of(skill.unwrap_or(file))
}

fn first_line(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    line[..line.floor_char_boundary(LONGEST_TEXT)].to_owned()
}
