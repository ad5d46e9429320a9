//! A page that calls `print()` stands still for as long as the browser's dialog is open.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use tokio::time::{sleep, timeout};

use super::Tab;
use crate::cdp::{CdpSession, runtime, target, targets};
use crate::codes;
use crate::error::{Error, Result};
use crate::notice::NoticeKind;

pub const DIALOG_URL: &str = "chrome://print/";
/// Closing its target instead would leave the page stopped for good.
const CANCEL: &str = "document.readyState === 'complete' && chrome.send('dialogClose')";
/// No event says when the dialog has loaded.
const CANCEL_INTERVAL: Duration = Duration::from_millis(250);
const CANCEL_TIMEOUT: Duration = Duration::from_secs(30);
/// A browser that shows no dialog lets the page go on sooner than this.
const WITHOUT_DIALOG: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Printing {
    pub is_by_page: bool,
    /// How many calls of `page.pdf()` are under way. They fire the same event.
    pub own_prints: usize,
    is_being_cancelled: bool,
}

impl Tab {
    pub(super) fn printing_began(self: &Arc<Self>) {
        // A document may have two listeners: one from its start, and the engine's.
        if matches!(self.state.lock().printing, Printing { is_by_page: true, .. } | Printing { own_prints: 1.., .. }) {
            return;
        }
        let fate = if self.capabilities.is_exclusive { "Nothing was printed" } else { "Only the user can answer that" };
        let text = format!("the page called for the print dialog. {fate}. For a file: await page.pdf({{ path }})");
        let is_effect = self.tell_of_effect(NoticeKind::Prompt, "print", &text);
        if self.capabilities.is_headless() {
            return;
        }
        // In a browser that others use, nothing tells this tab's dialog from one of theirs.
        let cancels = is_effect && self.capabilities.is_exclusive;
        self.state.update(|state| (state.printing.is_by_page, state.printing.is_being_cancelled) = (true, cancels));
        if cancels {
            tokio::spawn(self.clone().cancel_printing());
        }
    }

    async fn cancel_printing(self: Arc<Self>) {
        let keep_trying = async {
            while cancel_dialogs(&self.browser).await.is_ok() {
                sleep(CANCEL_INTERVAL).await;
            }
        };
        tokio::select! {
            () = self.state.wait_until(|state| !state.printing.is_by_page || state.ending.is_some()) => {}
            _ = timeout(CANCEL_TIMEOUT, keep_trying) => {}
        }
        self.state.update(|state| state.printing.is_being_cancelled = false);
    }

    /// Resolves once a print dialog is open that only a person can close.
    pub async fn stopped_for_printing(&self) -> Error {
        loop {
            self.state.wait_until(|state| state.printing.is_by_page && !state.printing.is_being_cancelled).await;
            if timeout(WITHOUT_DIALOG, self.state.wait_until(|state| !state.printing.is_by_page)).await.is_err() {
                return self.print_dialog();
            }
        }
    }

    pub fn print_dialog(&self) -> Error {
        codes::BROWSER_PROMPT.error(format!("tab {} is stopped by the browser's print dialog", self.id))
    }
}

async fn cancel_dialogs(browser: &CdpSession) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Attached {
        session_id: String,
    }
    for dialog in targets::list(browser, None).await?.into_iter().filter(|it| it.url == DIALOG_URL) {
        let attach = target::AttachToTargetParams { flatten: Some(true), target_id: dialog.target_id.into() };
        // It may have closed meanwhile.
        let Ok(Attached { session_id }) = browser.send(attach).read().await else { continue };
        let session = browser.child(&session_id);
        // A dialog that closes does not answer.
        let _ = timeout(CANCEL_INTERVAL, session.send(runtime::EvaluateParams::new(CANCEL))).await;
        browser.post(target::DetachFromTargetParams { session_id: Some(session_id.into()) });
        session.forget();
    }
    Ok(())
}
