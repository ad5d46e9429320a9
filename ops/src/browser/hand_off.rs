//! A script leaves a step, such as signing in, to a person, and goes on when they have done it.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::sleep;

use super::Browser;
use crate::backend::extension::relay::Relay;
use crate::codes;
use crate::error::{Error, Result};
use crate::tab::Tab;
use crate::text::quote;

const DEFAULT_WAIT: Duration = Duration::from_secs(600);
const WAY_TO_A_HEADLESS_TAB: &str = "To reach the tab, take over in `tabshell watch`. ";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HandOff {
    step: String,
    /// Whether the script can tell by itself when it is done.
    is_watched: bool,
    /// In milliseconds. Zero is no limit.
    wait: Option<u64>,
}

/// Shows the step in the extension's popup for as long as it is awaited.
struct Shown<'a>(&'a Browser, &'a Tab);

impl Shown<'_> {
    fn show(&self, step: Option<String>) {
        let Self(browser, tab) = self;
        tab.state.update(|state| state.person.is_handed_off = step.is_some());
        browser.tell_host(Relay::Step { target_id: tab.main_frame.clone(), step });
    }
}

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        self.show(None);
    }
}

impl HandOff {
    pub async fn wait(&self, browser: &Browser, tab: &Tab) -> Result<()> {
        let step = quote(&browser.services.secrets.redact_text(&self.step));
        let shown = Shown(browser, tab);
        shown.show(Some(step.clone()));
        let has_popup = browser.capabilities().has_native_host;
        let done_elsewhere =
            (has_popup || self.is_watched).then(|| tab.state.wait_until(|state| !state.person.is_handed_off));
        let has_no_window = browser.capabilities().is_headless();
        let way = if has_no_window && browser.services.is_watchable { WAY_TO_A_HEADLESS_TAB } else { "" };
        let words = format!("The script waits for you to do this in its tab: {step}. {way}Is it done?");
        let wait = self.wait.map_or(DEFAULT_WAIT, Duration::from_millis);
        let asking = browser.policy.ask_for_step(words, done_elsewhere, has_popup);
        let limit = async {
            sleep(if wait.is_zero() { Duration::MAX } else { wait }).await;
            // Somebody who has taken over is doing it.
            browser.services.controls.released().await;
        };
        let answer = tokio::select! {
            biased;
            answer = asking => Ok(answer),
            () = limit => Err(()),
        };
        match answer {
            Ok(Some(true)) => Ok(()),
            Ok(Some(false)) => {
                Err(codes::DECLINED.error(format!("the user, or their host for them, declined the step {step}")))
            }
            Ok(None) => Err(codes::NOBODY_TO_ASK.error(format!("there is nobody to ask for the step {step}"))),
            Err(_) => {
                let message = format!("Timeout {}ms exceeded: nobody has done the step {step}", wait.as_millis());
                Err(Error { timed_out: true, ..codes::NOBODY_TO_ASK.error(message) })
            }
        }
    }
}
