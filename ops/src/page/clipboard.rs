//! Copy, cut and paste keys in a visible browser, where their default action would reach the system's clipboard.
//!
//! The page gets the keys, the browser is kept from acting on them, and the effect is then made in the page.

use super::{Delivery, Driver, is_navigated_away};
use crate::browser::clipboard::{ClipboardEntry, script_call};
use crate::error::Result;
use crate::json::{self, Raw};

impl Driver<'_> {
    /// Runs `press`, which sends the keys for `command`: `copy`, `cut` or `paste`.
    pub async fn carry_clipboard(
        &self,
        command: &str,
        press: impl Future<Output = Result<Delivery>>,
    ) -> Result<Delivery> {
        // Only the key's arrival shows which frame has the focus.
        let documents: Vec<_> = {
            let state = self.tab.state.lock();
            state.frames.iter().filter_map(|frame| self.permitted_document(frame)?.ok()).collect()
        };
        for document in &documents {
            unless_gone(document.evaluate_isolated::<Raw>(&script_call("expectKey()")).await.map(Some))?;
        }
        if press.await? == Delivery::Interrupted {
            return Ok(Delivery::Interrupted);
        }
        let content = json::write(&Some(self.browser.clipboard.lock().clone()).filter(|_| command == "paste"))?;
        let finish = script_call(&format!("finishKey({command:?}, {content})"));
        self.deliver(async {
            for document in &documents {
                let copied: Option<Vec<ClipboardEntry>> = unless_gone(document.evaluate_isolated(&finish).await)?;
                if let Some(entries) = copied {
                    *self.browser.clipboard.lock() = entries;
                }
            }
            Ok(())
        })
        .await
    }
}

fn unless_gone<T>(result: Result<Option<T>>) -> Result<Option<T>> {
    result.or_else(|error| if is_navigated_away(&error) { Ok(None) } else { Err(error) })
}
