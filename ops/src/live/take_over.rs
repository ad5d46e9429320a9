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
    /// What belongs on a headless browser's own clipboard. That is kept empty meanwhile, so that any write to it shows.
    set_aside: Option<(Arc<Browser>, Vec<ClipboardEntry>)>,
}

impl TakeOver {
    pub async fn pass_on(&mut self, browser: &Arc<Browser>, tab: Arc<Tab>, input: InputEvent) -> Option<Aftermath> {
        let (services, may_follow_copy) = (&browser.services, input.may_follow_copy());
        let text = format!("The user took over tab {} in the live view, so its page may have changed.", tab.id);
        services.outbox.notify(NoticeKind::Browser, format!("user in {}", tab.id), text);
        if !self.person.as_ref().is_some_and(|person| Arc::ptr_eq(&person.tab, &tab)) {
            self.release().await;
            self.person = Some(PersonInput::on(tab, services.secrets.clone()).await);
            self.take_clipboard(browser).await;
        }
        let aftermath = match self.person.as_mut()?.act(input).await {
            None if may_follow_copy => Aftermath::Copied { text: Some(self.take_clipboard(browser).await?) },
            Some(copied @ Aftermath::Copied { .. }) => {
                self.take_clipboard(browser).await;
                copied
            }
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
        if let Some((browser, entries)) = self.set_aside.take() {
            // A browser that has gone needs no clipboard.
            let _ = timeout(CLIPBOARD_TIMEOUT, browser.write_clipboard(entries)).await;
        }
    }

    /// Any text that has been put there, as by a Copy button, of which no event tells. A browser with a window has the
    /// system's clipboard, which is none of ours to read.
    async fn take_clipboard(&mut self, browser: &Arc<Browser>) -> Option<String> {
        if browser.capabilities().shares_system_clipboard() {
            return None;
        }
        let entries = timeout(CLIPBOARD_TIMEOUT, browser.read_clipboard()).await.ok()?.ok()?;
        let text = entries.iter().find_map(ClipboardEntry::plain_text).filter(|text| !text.is_empty())?.to_owned();
        self.set_aside = Some((browser.clone(), entries));
        timeout(CLIPBOARD_TIMEOUT, browser.write_clipboard(Vec::new())).await.ok()?.ok()?;
        Some(text)
    }
}
