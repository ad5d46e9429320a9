//! The server's one session, and the folder that it works in.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::InputRequiredResult;
use rmcp::service::RequestContext;
use tabshell::{Result, Session, SessionBuilder};

use super::roots::{self, Roots};

pub struct Project {
    builder: SessionBuilder,
    start_folder: PathBuf,
    session: Mutex<Session>,
    /// Whether the folder is final. The lock is fair, so calls that wait for the roots keep their order.
    is_settled: tokio::sync::Mutex<bool>,
}

impl Project {
    /// The session is made at once, so that a wrong setting stops the server and the live view finds it.
    pub fn open(builder: SessionBuilder, folder: PathBuf, is_final: bool) -> Result<Self> {
        let session = builder.clone().working_folder(&folder).build()?;
        Ok(Self { builder, start_folder: folder, session: session.into(), is_settled: is_final.into() })
    }

    pub fn session(&self) -> Session {
        self.session.lock().clone()
    }

    /// Moves the session to the host's roots before it first runs anything. Gives the reply that asks for them, if the
    /// host must call again.
    pub async fn settle(
        &self,
        given: Option<Vec<PathBuf>>,
        call: &RequestContext<RoleServer>,
    ) -> Result<Option<InputRequiredResult>> {
        let mut is_settled = self.is_settled.lock().await;
        if *is_settled {
            return Ok(None);
        }
        let roots = match given {
            Some(roots) => roots,
            None => match roots::ask(call).await? {
                Roots::Known(roots) => roots,
                Roots::Asks(question) => return Ok(Some(question)),
            },
        };
        if !roots.iter().all(|root| self.start_folder.starts_with(root)) {
            self.session().close().await;
            // No project's rules are lost by the move.
            let bound =
                roots.iter().chain([&self.start_folder]).fold(self.builder.clone(), SessionBuilder::project_rules);
            *self.session.lock() = bound.working_folder(self.folder_among(&roots)).build()?;
        }
        *is_settled = true;
        Ok(None)
    }

    fn folder_among<'a>(&'a self, roots: &'a [PathBuf]) -> &'a Path {
        let is_inside = roots.iter().any(|root| self.start_folder.starts_with(root));
        roots.first().filter(|_| !is_inside).unwrap_or(&self.start_folder)
    }
}
