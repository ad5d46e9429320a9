//! What a front end asks of a session besides running cells.

use super::task::Command;
use super::{CellResult, Session};
use crate::repl::Members;

impl Session {
    /// The members of the value at a path such as `["tab", "playwright"]`, or the globals for an empty one.
    ///
    /// No getter, proxy trap or other script runs, so a path through one gives `None`, as does one that leads nowhere.
    /// The answer waits for a running cell, and for a timer or listener that never yields: give it a time limit.
    pub async fn members(&self, path: Vec<String>) -> Option<Members> {
        self.ask(|reply| Command::Members(path, reply)).await.ok()?
    }

    /// Waits until a timer or a listener prints or throws while no cell runs, and takes that from the next cell's
    /// result. Only the latest caller is answered. Dropping the future leaves later output to the next cell.
    pub async fn between_cells(&self) -> CellResult {
        match self.ask(Command::BetweenCells).await {
            Ok(result) => result,
            Err(_) => std::future::pending().await,
        }
    }

    /// Whether the journal would now redact anything in each piece of code, such as text that has gone into a password
    /// field. `None` once the session has ended.
    pub async fn find_secrets(&self, codes: Vec<String>) -> Option<Vec<bool>> {
        let answer = self.journal.upgrade()?.find_secrets(codes);
        answer.await.ok()
    }

    /// Redacts data that is to be stored, as the journal would now. `None` once the session has ended.
    pub async fn redact(&self, data: serde_json::Value) -> Option<serde_json::Value> {
        let answer = self.journal.upgrade()?.redact(data);
        answer.await.ok()
    }
}
