//! One view's input to the tabs, and what it copies there.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use crate::browser::Browser;
use crate::browser::clipboard::ClipboardEntry;
use crate::notice::NoticeKind;
use crate::page::input::person::{Aftermath, InputEvent, PersonInput};
use crate::tab::Tab;

const CLIPBOARD_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct TakeOver {
    person: Option<PersonInput>,
    /// What the person last copied in a tab.
    pub copied: String,
    /// What a headless browser's own clipboard held when it was last read.
    browsers_clipboard: Option<String>,
}

impl TakeOver {
    pub async fn pass_on(&mut self, browser: &Arc<Browser>, tab: Arc<Tab>, input: InputEvent) -> Option<Aftermath> {
        let (services, may_follow_copy) = (&browser.services, input.may_follow_copy());
        let text = format!("The user took over tab {} in the live view, so its page may have changed.", tab.id);
        services.outbox.notify(NoticeKind::Browser, format!("user in {}", tab.id), text);
        if !self.person.as_ref().is_some_and(|person| Arc::ptr_eq(&person.tab, &tab)) {
            self.release().await;
            self.person = Some(PersonInput::on(tab, services.secrets.clone()).await);
            self.browsers_clipboard = read_clipboard(browser).await;
        }
        let aftermath = match self.person.as_mut()?.act(input).await {
            None if may_follow_copy => Aftermath::Copied { text: Some(self.copied_by_page(browser).await?) },
            aftermath => aftermath?,
        };
        if let Aftermath::Copied { text: Some(text) } = &aftermath {
            self.copied.clone_from(text);
        }
        Some(aftermath)
    }

    /// Ends a person's work in a tab, once what they typed last is known.
    pub async fn release(&mut self) {
        if let Some(mut person) = self.person.take() {
            person.finish_typing().await;
        }
    }

    /// A Copy button may write the clipboard with no event.
    async fn copied_by_page(&mut self, browser: &Arc<Browser>) -> Option<String> {
        let now = read_clipboard(browser).await?;
        let before = self.browsers_clipboard.replace(now.clone())?;
        (now != before && now != self.copied && !now.is_empty()).then_some(now)
    }
}

/// `None` for a browser that has the system's clipboard, which is none of ours to read.
async fn read_clipboard(browser: &Arc<Browser>) -> Option<String> {
    if browser.capabilities().shares_system_clipboard() {
        return None;
    }
    let entries = timeout(CLIPBOARD_TIMEOUT, browser.read_clipboard()).await.ok()?.ok()?;
    Some(entries.into_iter().find_map(ClipboardEntry::into_plain_text).unwrap_or_default())
}
