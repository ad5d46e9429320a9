//! What every open view knows of a listing, whether or not it shows it.

use std::path::Path;
use std::process;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::listing::Group;
use super::member::{Member, Part};

/// What tells a running session from the others, and how it stands.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename = "summary", rename_all = "camelCase")]
pub struct Summary {
    /// Its socket's name.
    pub id: String,
    /// What its host calls it.
    pub name: String,
    /// Its process.
    pub pid: u32,
    /// The file name of its journal, or of its batch's.
    pub journal: Option<String>,
    pub(super) started: String,
    task: Option<String>,
    folder: String,
    browser: String,
    members: Vec<MemberSummary>,
    batch: Value,
    /// The state of the controls.
    #[serde(flatten)]
    panel: Map<String, Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct MemberSummary {
    id: u32,
    journal: Option<String>,
    url: Option<String>,
    is_busy: bool,
    part: Option<Part>,
}

impl Summary {
    /// Whether it is still writing the journal of this file name.
    pub fn writes(&self, journal: &str) -> bool {
        let mut journals = self.members.iter().map(|member| &member.journal).chain([&self.journal]);
        journals.any(|own| own.as_deref() == Some(journal))
    }
}

impl Group {
    pub async fn summary(&self) -> Summary {
        let members = self.members();
        let first = members.first().map(|member| &member.session);
        let task = first.and_then(|it| Some(it.services().secrets.redact_text(&it.first.tabs.name()?)));
        let members = join_all(members.iter().map(|member| member.summary())).await;
        let panel = self.controls().panel();
        let batch = self.state.lock().batch.as_mut().map(|batch| batch.progress(panel.is_waiting()));
        let journal = match batch {
            Some(_) => self.shared_journal.as_ref().and_then(|journal| name_of(&journal.file()?)),
            None => members.first().and_then(|member| member.journal.clone()),
        };
        Summary {
            id: self.watchable.id.clone(),
            name: self.watchable.name.clone(),
            pid: process::id(),
            journal,
            started: humantime::format_rfc3339_millis(self.started).to_string(),
            task: batch.as_ref().map(|batch| batch.title.clone()).or(task),
            folder: self.folder.clone(),
            browser: self.browser.clone(),
            members,
            batch: json!(batch),
            panel: json!(panel).as_object().cloned().unwrap_or_default(),
        }
    }
}

impl Member {
    async fn summary(&self) -> MemberSummary {
        let (services, tab) = (self.session.services(), self.session.first.tabs.selected());
        MemberSummary {
            id: self.id,
            journal: services.journal.file().and_then(name_of),
            url: tab.map(|tab| services.secrets.redact_text(&tab.url())),
            is_busy: self.is_busy(),
            part: self.part().await,
        }
    }
}

fn name_of(file: &Path) -> Option<String> {
    Some(file.file_name()?.to_str()?.to_owned())
}
