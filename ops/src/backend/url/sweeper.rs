//! Closes the tabs of a session that is killed, in a browser reached by URL, where no native host outlives it.
//!
//! CDP can tie only a new context to a connection, and that lacks the user's logins. So a helper process is told, line
//! by line, which tabs are to close, and closes them if its input ends first.

use std::collections::HashSet;
use std::io::{self, BufRead, PipeWriter, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::future::join_all;
use serde::Deserialize;
use tokio::process::Command;
use tokio::time::timeout;

use super::access::Access;
use super::{consent, endpoint};
use crate::cdp::{CdpSession, emulation, target};
use crate::error::Result;

/// The argument with which [`crate::BackendConfig::sweeper`] is run.
pub const SWEEPER_SUBCOMMAND: &str = "sweep-tabs";
/// How long to wait for scripts to be disabled. A hung page is closed anyway.
const STOP_SCRIPTS_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Sweeper {
    executable: PathBuf,
    socket: Access,
    /// Whether to disable scripts before closing, since the session's blocking rules end with it.
    stops_scripts: bool,
    input: OnceLock<Option<Arc<PipeWriter>>>,
}

/// While this lives, its tab closes should the session die.
pub struct Sweep {
    input: Arc<PipeWriter>,
    target: String,
}

impl Sweeper {
    pub(super) fn new(executable: PathBuf, socket: Access, stops_scripts: bool) -> Self {
        Self { executable, socket, stops_scripts, input: OnceLock::new() }
    }

    pub fn cover(&self, target: &str) -> Option<Sweep> {
        let start = || self.start().inspect_err(|cause| tracing::warn!("cannot start the sweeper: {cause}")).ok();
        let input = self.input.get_or_init(start).clone()?;
        tell(&input, format!("+{target}")).ok()?;
        Some(Sweep { input, target: target.to_owned() })
    }

    fn start(&self) -> io::Result<Arc<PipeWriter>> {
        let (theirs, ours) = io::pipe()?;
        let mut command = Command::new(&self.executable);
        command.arg0(crate::PROGRAM);
        // In a group of its own, it survives a signal to the session's.
        command.arg(SWEEPER_SUBCOMMAND).stdin(theirs).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        command.spawn()?;
        // The address often holds a token, so it goes by pipe: other users can read a process's arguments.
        tell(&ours, serde_json::to_string(&(&self.socket, self.stops_scripts))?).map(|()| Arc::new(ours))
    }
}

impl Drop for Sweep {
    fn drop(&mut self) {
        // A sweeper that has gone closes nothing.
        let _ = tell(&self.input, format!("-{}", self.target));
    }
}

/// Writes synchronously, so that a kept tab is safe from the sweeper before the script's call returns.
fn tell(mut input: &PipeWriter, line: String) -> io::Result<()> {
    input.write_all((line + "\n").as_bytes())
}

/// The sweeper process's main function. It blocks until standard input ends.
pub async fn sweep_tabs() -> io::Result<()> {
    let mut lines = io::BufReader::new(io::stdin()).lines();
    let (socket, stops_scripts): (Access, bool) = serde_json::from_str(&lines.next().transpose()?.unwrap_or_default())?;
    let mut tabs = HashSet::new();
    for line in lines {
        match line?.split_at_checked(1) {
            Some(("+", target)) => tabs.insert(target.to_owned()),
            other => other.is_some_and(|(_, target)| tabs.remove(target)),
        };
    }
    if tabs.is_empty() {
        return Ok(());
    }
    let close = async {
        let browser = CdpSession::connect(endpoint::dial(&socket).await?);
        if stops_scripts {
            let _ = timeout(STOP_SCRIPTS_TIMEOUT, join_all(tabs.iter().map(|tab| stop_scripts(&browser, tab)))).await;
        }
        join_all(tabs.into_iter().map(|tab| browser.send(target::CloseTargetParams::new(tab)))).await;
        Ok(())
    };
    timeout(consent::ANSWER_LIMIT, close).await?
}

async fn stop_scripts(browser: &CdpSession, tab: &str) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Attached {
        session_id: String,
    }
    let attach =
        target::AttachToTargetParams { flatten: Some(true), ..target::AttachToTargetParams::new(tab.to_owned()) };
    let Attached { session_id } = browser.send(attach).read().await?;
    browser.child(&session_id).send(emulation::SetScriptExecutionDisabledParams::new(true)).done().await
}
