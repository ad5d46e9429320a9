//! Finds the native host of each running profile, and chooses the session's.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::time::Duration;
use std::{fmt, fs, io};

use futures_util::StreamExt;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep, timeout};

use super::diagnosis::{explain_absence, is_alive};
use super::{Installation, VERSION};
use crate::cdp::{Transport, pipe};
use crate::codes;
use crate::error::{Error, Result};
use crate::sockets::connect_own;

const GREETING_LIMIT: Duration = Duration::from_secs(3);
/// A host appears a moment after its browser has started, and after the extension has lost the last one.
const START_LIMIT: Duration = Duration::from_secs(3);
const RETURN_LIMIT: Duration = Duration::from_secs(10);
const LOOK_AGAIN: Duration = Duration::from_millis(50);

/// A host's first message. Every version must be able to read every other's.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Greeting {
    pub profile: String,
    /// Such as "chrome" or "edge".
    pub family: String,
    pub browser_process: u32,
    pub host_version: String,
    pub extension_version: String,
    #[serde(default)]
    pub user_agent: String,
    /// Why the host will serve nobody.
    pub refusal: Option<Error>,
}

pub struct Found {
    pub greeting: Greeting,
    pub transport: Pin<Box<dyn Transport>>,
}

impl Greeting {
    pub fn answers_to(&self, name: &str) -> bool {
        self.profile == name || self.family == name
    }

    pub fn is_browser_alive(&self) -> bool {
        is_alive(self.browser_process)
    }

    fn check(&self) -> Result<()> {
        for (part, version) in [("native host", &self.host_version), ("extension", &self.extension_version)] {
            if version != VERSION {
                let message = format!("the {part} in {self} is version {version:?}, and this tabshell is {VERSION:?}");
                return Err(codes::VERSION_MISMATCH.error(message));
            }
        }
        self.refusal.clone().map_or(Ok(()), Err)
    }
}

impl fmt::Display for Greeting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "chrome:{} ({})", self.profile, self.family)
    }
}

/// Says which profiles a session could use, or which layer is broken. `folder` is the installation's.
pub async fn examine(folder: &Path) -> Result<String> {
    let installation = Installation::read(folder);
    let found = wait_for_any(&installation, None, None).await?;
    found.iter().try_for_each(|host| host.greeting.check())?;
    // A host that is running says nothing of whether the next one will start.
    let mut faults = installation.places().into_iter().filter_map(|place| installation.check(&place).err());
    faults.find(|fault| fault.is(codes::HOST_STALE)).map_or(Ok(()), Err)?;
    Ok(format!("the extension answers in {}", names(&found)))
}

/// A session that has had a host `before` stays with that profile.
pub async fn connect(folder: &Path, wanted: Option<&str>, before: Option<&Greeting>) -> Result<Found> {
    let wanted = before.map(|before| before.profile.as_str()).or(wanted);
    let mut found = wait_for_any(&Installation::read(folder), wanted, before).await?;
    if found.len() > 1 {
        let message = format!("the extension runs in several profiles: {}", names(&found));
        return Err(codes::SEVERAL_PROFILES.error(message));
    }
    let host = found.swap_remove(0);
    host.greeting.check().map(|()| host)
}

/// The hosts that answer now.
pub async fn running(folder: &Path) -> Vec<Greeting> {
    greet_all(&Installation::read(folder)).await.into_iter().flatten().map(|host| host.greeting).collect()
}

async fn wait_for_any(
    installation: &Installation,
    wanted: Option<&str>,
    before: Option<&Greeting>,
) -> Result<Vec<Found>> {
    let started = Instant::now();
    loop {
        let (found, faults): (Vec<_>, Vec<_>) = greet_all(installation).await.into_iter().partition(Result::is_ok);
        let is_wanted = |host: &Found| wanted.is_none_or(|name| host.greeting.answers_to(name));
        let (found, others): (Vec<_>, Vec<_>) = found.into_iter().flatten().partition(is_wanted);
        if !found.is_empty() {
            return Ok(found);
        }
        let absence = faults.into_iter().find_map(Result::err).unwrap_or_else(|| match wanted {
            Some(name) if !others.is_empty() => {
                let message = format!("Browser is not available: chrome:{name}. Running: {}", names(&others));
                codes::NO_SUCH_BROWSER.error(message)
            }
            _ => explain_absence(installation),
        });
        let patience = match before {
            Some(before) if before.is_browser_alive() => RETURN_LIMIT,
            None if absence.is(codes::NO_EXTENSION) => START_LIMIT,
            _ => Duration::ZERO,
        };
        if started.elapsed() >= patience {
            return Err(absence);
        }
        sleep(LOOK_AGAIN).await;
    }
}

async fn greet_all(installation: &Installation) -> Vec<Result<Found>> {
    let unreachable = |path: &Path, cause| codes::SOCKET_UNREACHABLE.error(format!("cannot use {path:?}: {cause}"));
    let mut sockets: Vec<PathBuf> = match fs::read_dir(installation.hosts()) {
        _ if !installation.exists() => Vec::new(),
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
        Err(cause) => return vec![Err(unreachable(&installation.hosts(), cause))],
    };
    sockets.sort();
    let greetings = join_all(sockets.iter().map(|socket| greet(socket))).await;
    let judged = greetings.into_iter().zip(&sockets);
    judged.filter_map(|(found, socket)| found.map_err(|cause| unreachable(socket, cause)).transpose()).collect()
}

/// `None` for the socket of a host that has gone.
async fn greet(socket: &Path) -> io::Result<Option<Found>> {
    let Some(stream) = connect_own(socket).await? else { return Ok(None) };
    let mut transport = Box::pin(pipe::transport(crate::halves::both(stream.into_std()?)?));
    let first = timeout(GREETING_LIMIT, transport.next()).await;
    let Some(Ok(text)) = first.map_err(|_| io::Error::other("the native host does not answer"))? else {
        return Ok(None);
    };
    Ok(Some(Found { greeting: serde_json::from_str(&text)?, transport }))
}

fn names(hosts: &[Found]) -> String {
    hosts.iter().map(|host| host.greeting.to_string()).collect::<Vec<_>>().join(", ")
}
