//! What a recording needs to know beside the actions: what they brought about, and what the script checked and read.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Journal;
use super::action::tidy;
use super::event::{EventKind, milliseconds};
use super::queue::Record;
use crate::base::located::Located;
use crate::base::tab_id::TabId;
use crate::steps::Step;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Note {
    /// The session's options that name its browser, and those of the tab's context.
    Settings {
        options: Vec<String>,
        context: Map<String, Value>,
    },
    Viewport {
        width: u16,
        height: u16,
    },
    Write(Write),
    Moved {
        url: String,
        is_new_document: bool,
    },
    Shown(Shown),
    /// The browser did not send a form.
    InvalidForm,
    Download,
    Chooser,
    /// An `expect` that was met. `matcher` is as `js/page/expect/matcher.d.ts` has it.
    Expect {
        on: Option<Subject>,
        matcher: Value,
        timeout: Option<f64>,
    },
    WaitFor {
        on: Subject,
        state: String,
        timeout: Option<f64>,
    },
    /// The last read of a cell. `argument` is an attribute's name, or the code that `evaluate` ran.
    Read {
        on: Option<Subject>,
        method: String,
        argument: Option<String>,
    },
}

/// A request that is no read.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Write {
    pub method: String,
    /// Without its query.
    pub url: String,
    /// `None` if it had no answer.
    pub status: Option<u16>,
    pub is_form: bool,
    /// Whether it holds text that was typed on the page.
    pub has_typed: bool,
}

/// What a page showed after a write.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    /// One that tells of success.
    pub message: Option<String>,
    pub has_error: bool,
    /// The typed texts that are now outside any field.
    pub typed: Vec<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    pub steps: Option<Vec<Step>>,
    pub frame_url: Option<String>,
    pub located: Option<Located>,
}

impl Journal {
    /// `began` is when it happened, which may be well before it is noted.
    pub(crate) fn note(&self, tab: TabId, began: SystemTime, note: &Note) {
        let (mut note, age) = (json!(note), began.elapsed().unwrap_or(Duration::ZERO));
        tidy(&mut note, None);
        self.queue.add(Record::Note(EventKind::Note { tab: tab.to_string(), note, ms: milliseconds(age) }));
    }
}
