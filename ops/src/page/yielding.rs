//! An action gives way to a person who acts in the same tab.

use super::Driver;
use crate::codes;
use crate::error::{Error, Result};
use crate::notice::NoticeKind;
use crate::tab::State;

impl Driver<'_> {
    /// Runs an action until a person presses something in its tab. It does not begin if they have just done so in the
    /// middle of the script's work, and the script has not been told.
    pub async fn yielding<T>(&self, action: impl Future<Output = Result<T>>) -> Result<T> {
        let (before, has_interfered) = {
            let person = &mut self.tab.state.lock().person;
            (person.last_press, std::mem::take(&mut person.has_interfered))
        };
        if has_interfered && self.browser.services.outbox.has_notice(NoticeKind::User, self.tab.id) {
            return Err(self.interference("since the script's last action there"));
        }
        let has_pressed = |state: &State| state.person.last_press != before;
        tokio::select! {
            biased;
            () = self.tab.state.wait_until(has_pressed) => Err(self.interference("during the action")),
            result = action => result,
        }
    }

    fn interference(&self, when: &str) -> Error {
        let person = &mut self.tab.state.lock().person;
        person.has_interfered = false;
        let verb = person.last_press.map_or("acted", |(press, _)| press.verb());
        let typed = self.trail.lock().typed.map(|(sent, all)| format!(", after {sent} of its {all} characters"));
        codes::USER_ACTED.error(format!("the user {verb} in tab {} {when}{}", self.tab.id, typed.unwrap_or_default()))
    }
}
