//! The folder in which each session that can be watched has a socket.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use futures_util::future::join_all;
use futures_util::{SinkExt, StreamExt};
use serde::{Deserialize, Serialize};
use tokio::net::UnixStream;
use tokio::time::timeout;
use tokio_util::codec::{Framed, LinesCodec};

use super::Summary;
use crate::sockets::connect_own;

/// A stopped process must not hold up the list.
const ANSWER_LIMIT: Duration = Duration::from_secs(2);
/// A socket refuses connections for a moment before it listens, so only an older one is taken for dead.
const YOUTH: Duration = Duration::from_secs(10);
const LONGEST_LINE: usize = 64 << 20;

/// A connection between a session and a view's server.
pub type Line = Framed<UnixStream, LinesCodec>;

/// What a view says first.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Opening {
    /// It wants each change of the summary, and gives the commands that concern all members.
    Overview,
    /// It wants one member's tabs and cells.
    Visit {
        /// The member's id.
        member: u32,
        /// What the page calls itself. It keeps that name, and so its take-over, through a reload.
        view: String,
    },
}

/// The running sessions.
#[derive(Debug)]
pub struct Directory(pub(super) PathBuf);

impl Directory {
    /// The one in the private folder of sockets.
    pub fn new(sockets: &Path) -> Self {
        Self(sockets.join("live"))
    }

    /// The names of the sockets. Some may be left from processes that were killed.
    pub fn ids(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        entries.flat_map(|entry| entry.file_name().into_string()).collect()
    }

    /// Oldest first. By the time a session answers, it has blocked its tabs from every view's port.
    pub async fn list(&self) -> Vec<Summary> {
        let ids = self.ids();
        let reached = join_all(ids.iter().map(|id| self.reach(id))).await;
        let mut summaries: Vec<_> = reached.into_iter().flatten().map(|(summary, _)| summary).collect();
        summaries.sort_by(|one, other| (&one.started, &one.id).cmp(&(&other.started, &other.id)));
        summaries
    }

    /// `None` if no such session answers.
    pub async fn reach(&self, id: &str) -> Option<(Summary, Line)> {
        let is_id = id.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        let file = is_id.then(|| self.0.join(id))?;
        let greeted = async {
            let Some(stream) = connect_own(&file).await.ok()? else {
                // Another view may have removed it already.
                let _ = remove_if_old(&file);
                return None;
            };
            let mut line = line_on(stream);
            Some((serde_json::from_str(&line.next().await?.ok()?).ok()?, line))
        };
        timeout(ANSWER_LIMIT, greeted).await.ok()?
    }
}

impl Opening {
    /// `None` if the session has gone.
    pub async fn send(&self, line: &mut Line) -> Option<()> {
        line.send(serde_json::to_string(self).ok()?).await.ok()
    }
}

pub(super) fn line_on(stream: UnixStream) -> Line {
    Framed::new(stream, LinesCodec::new_with_max_length(LONGEST_LINE))
}

fn remove_if_old(file: &Path) -> io::Result<()> {
    let is_old = file.metadata()?.modified()?.elapsed().is_ok_and(|age| age > YOUTH);
    if is_old { fs::remove_file(file) } else { Ok(()) }
}
