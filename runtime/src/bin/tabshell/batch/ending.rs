//! How a row ended, and what is kept of that.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabshell::{CellResult, Error, Failure, Layer, Notice, Outcome, Session};

use crate::{codes, print};

/// A row's status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    #[value(skip)]
    Ok,
    /// Its script threw
    Failed,
    /// It was cut short, or its last action may have reached the page
    Unknown,
    #[value(skip)]
    NotRun,
}

/// How many rows have each status.
#[derive(Clone, Copy, Default)]
pub struct Counts([usize; 4]);

#[derive(Clone, Serialize, Deserialize)]
pub struct Ending {
    pub status: Fate,
    pub result: Option<Value>,
    pub error: Option<Failure>,
    pub output: String,
    pub notices: Vec<Notice>,
    pub images: Vec<PathBuf>,
}

/// An ending, as a batch's record has it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub at: Timestamp,
    pub kept: Kept,
    pub ending: Ending,
}

/// In seconds since 1970.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Timestamp(u64);

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kept {
    Whole,
    Redacted,
    /// Only the status is left.
    Expired,
}

impl Ending {
    pub fn new(CellResult { output, failure, notices, images, .. }: CellResult, result: Option<Value>) -> Self {
        let status = match failure.as_ref().map(|failure| &failure.error) {
            None => Fate::Ok,
            Some(Error { outcome: Some(Outcome::Unknown), .. } | Error { layer: Layer::Kernel, .. }) => Fate::Unknown,
            Some(_) => Fate::Failed,
        };
        let images = images.iter().filter_map(print::save).collect();
        // The record of a batch lasts, and is no place for the contents of pages.
        let failure = failure.map(|failure| Failure { page: None, ..failure });
        Self { status, result, error: failure, output, notices, images }
    }

    pub fn empty(status: Fate) -> Self {
        Self { status, ..Self::new(CellResult::default(), None) }
    }

    /// That of a row whose end was never recorded.
    pub fn cut_short() -> Self {
        let error = codes::ROW_CUT_SHORT.error("the batch was killed while this row ran");
        Self { error: Some(error.into()), ..Self::empty(Fate::Unknown) }
    }
}

impl Run {
    pub fn new(ending: Ending, time: SystemTime) -> Self {
        let at = Timestamp(time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs());
        Self { at, kept: Kept::Whole, ending }
    }

    /// Without the credentials that the row's session has seen. What cannot be redacted is not kept.
    pub async fn redacted(ending: &Ending, session: &Session) -> Self {
        let whole = json!(ending);
        let redacted = session.redact(whole.clone()).await;
        let kept = if redacted.as_ref() == Some(&whole) { Kept::Whole } else { Kept::Redacted };
        let rest = redacted.and_then(|it| serde_json::from_value(it).ok());
        Self { kept, ..Self::new(rest.unwrap_or_else(|| Ending::empty(ending.status)), SystemTime::now()) }
    }

    pub fn expire(&mut self) {
        (self.kept, self.ending) = (Kept::Expired, Ending::empty(self.ending.status));
    }

    /// Marks a result that is not from this run.
    pub fn age(&self) -> String {
        let loss = match self.kept {
            Kept::Whole => "",
            Kept::Redacted => ", redacted",
            Kept::Expired => ", result expired",
        };
        format!("{}{loss}", self.at)
    }
}

impl Timestamp {
    pub fn time(self) -> SystemTime {
        // RFC 3339 ends with the year 9999.
        SystemTime::UNIX_EPOCH + Duration::from_secs(self.0.min(253_402_300_799))
    }
}

impl std::fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        humantime::format_rfc3339_seconds(self.time()).fmt(formatter)
    }
}

impl Counts {
    pub fn add(&mut self, fate: Fate) {
        self.0[fate as usize] += 1;
    }

    pub fn of(self, fate: Fate) -> usize {
        self.0[fate as usize]
    }
}

impl std::fmt::Display for Fate {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(json!(self).as_str().unwrap_or_default())
    }
}
