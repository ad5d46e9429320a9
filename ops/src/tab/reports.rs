//! Notices of what the browser does beside the page, where no snapshot shows it.

use std::sync::Arc;

use serde::Deserialize;

use super::Tab;
use crate::journal::note::Note;
use crate::json;
use crate::notice::NoticeKind;
use crate::text::quote;

/// The function that `js/page/tell.js` calls. Only the isolated world has it.
pub(super) const BINDING: &str = "tabshellTell";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Report {
    RefusedForm {
        named: Vec<Field>,
        count: usize,
    },
    RefusedPermission(String),
    /// One that is not granted. A page can feign such a request, which gains it no more than making one.
    RequestedPermission(String),
    Printing(bool),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Field {
    name: String,
    message: String,
    is_hidden: bool,
}

impl Tab {
    pub(super) fn page_reported(self: &Arc<Self>, payload: String) {
        let Ok(report) = self.outbox.redact_from(self.id, payload).and_then(|it| json::read(&it)) else { return };
        match report {
            Report::RefusedForm { named, count } => {
                let mut fields: Vec<_> = named.iter().map(Field::describe).collect();
                fields.extend((count > named.len()).then(|| format!("and {} more", count - named.len())));
                let text = format!("the browser did not send the form. Invalid: {}", fields.join("; "));
                self.note_effect(&self.state.lock(), || Note::InvalidForm);
                self.tell_of_effect(NoticeKind::Form, "form", &text);
            }
            // A browser with windows can ask.
            Report::RequestedPermission(_) if !self.capabilities.is_headless() => {}
            Report::RefusedPermission(name) | Report::RequestedPermission(name) => {
                let name = quote(&name);
                let text = format!(
                    "the page was refused the permission {name}. To grant it: page.context().grantPermissions([{name}])"
                );
                self.tell_of_effect(NoticeKind::Prompt, &name, &text);
            }
            Report::Printing(true) => self.printing_began(),
            Report::Printing(false) => self.state.update(|state| state.printing.is_by_page = false),
        }
    }

    /// For a chooser that no script waits for. One without an `<input>` is of the File System Access API.
    pub(super) fn tell_of_chooser(&self, has_input: bool) {
        let fate = if self.capabilities.is_headless() { "was cancelled" } else { "nobody has answered" };
        let what = if has_input { "file chooser" } else { "File System Access picker" };
        let text = format!(
            "the page opened a {what}, which {fate}. To choose: const choosing = \
             page.waitForEvent(\"filechooser\"); repeat the action; await (await choosing).setFiles(path)"
        );
        self.tell_of_effect(NoticeKind::Prompt, "chooser", &text);
    }

    /// What the user does in their own tab is not the script's business. Says whether this was the script's.
    pub(super) fn tell_of_effect(&self, kind: NoticeKind, subject: &str, text: &str) -> bool {
        let is_effect = self.state.lock().network.effects.is_active();
        if is_effect {
            self.outbox.notify(kind, format!("{} {subject}", self.id), format!("Tab {}: {text}", self.id));
        }
        is_effect
    }
}

impl Field {
    fn describe(&self) -> String {
        format!("{}{}: {}", quote(&self.name), if self.is_hidden { " (hidden)" } else { "" }, quote(&self.message))
    }
}
