//! The process of one lasting session. Its listening socket is its standard input.

use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use tabshell::frame::{self, Frame, FrameDecoder};
use tabshell::{Folders, Result, Session};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::net::unix::OwnedWriteHalf;
use tokio::net::{UnixListener, UnixStream};
use tokio::task::JoinSet;
use tokio::time::{Instant, interval, sleep, timeout};
use tokio_util::codec::FramedRead;

use super::protocol::{self, Description, Launch, Request, Response, Wanted};
use super::sockets::Sockets;
use crate::codes;
use crate::options::{Settings, agent_cell};
use crate::print::Status;
use crate::process::{self, Signals};

/// A session whose socket was deleted can never be reached or closed again, so it looks now and then, and ends.
const SOCKET_CHECK: Duration = Duration::from_secs(5);
/// How long callers get to take their last answers.
const FAREWELL: Duration = Duration::from_secs(1);

struct Server {
    /// If it could not start, its first caller is told why.
    session: Result<Session>,
    settings: Settings,
    description: Description,
}

/// What follows a connection.
enum Next {
    Serve,
    Idle,
    Close(Option<OwnedWriteHalf>),
}

pub async fn serve(launch: &str, folders: &Folders) -> Result<Status> {
    let Launch { name, settings, idle_timeout } =
        serde_json::from_str(launch).map_err(|_| codes::WRONG_CALL.error("only `tabshell eval` starts a session"))?;
    let listener = take_listener().map_err(process::failed("listen on standard input"))?;
    let (sockets, mut signals) = (Sockets::open(folders)?, Signals::listen()?);
    let socket = sockets.identity(&name);
    let is_reachable = || socket.is_some() && sockets.identity(&name) == socket;
    let server = Arc::new(Server {
        session: settings.config(folders).and_then(Session::new),
        description: Description {
            name: name.clone(),
            pid: std::process::id(),
            working_folder: settings.working_folder.clone(),
            build: protocol::build()?,
        },
        settings,
    });

    let (mut connections, mut socket_checks, mut last_cell) = (JoinSet::new(), interval(SOCKET_CHECK), Instant::now());
    let closer = loop {
        tokio::select! {
            biased;
            Some(ended) = connections.join_next() => match ended {
                Ok(Some(Next::Close(closer))) => break closer,
                Ok(Some(Next::Idle)) => last_cell = Instant::now(),
                _ => {}
            },
            Ok((stream, _)) = listener.accept() => drop(connections.spawn(server.clone().converse(stream))),
            () = sleep(idle_timeout.saturating_sub(last_cell.elapsed())), if connections.is_empty() => break None,
            _ = socket_checks.tick() => if !is_reachable() {
                break None;
            },
            _ = signals.next() => break None,
        }
    };
    // The name is given up first, so that a new session can take it while this one's browser closes.
    if is_reachable() {
        sockets.remove(&name);
    }
    let notices = match &server.session {
        Ok(session) => session.close().await,
        Err(_) => Vec::new(),
    };
    let _ = timeout(FAREWELL, async {
        if let Some(mut closer) = closer {
            respond(&mut closer, &Response::Closed(notices)).await;
        }
        while connections.join_next().await.is_some() {}
    })
    .await;
    Ok(Status::Success)
}

impl Server {
    /// Serves one request. `None` when the caller is a stranger, or has gone.
    async fn converse(self: Arc<Self>, stream: UnixStream) -> Option<Next> {
        stream.peer_cred().ok().filter(|peer| peer.uid() == Folders::user())?;
        let (reader, mut writer) = stream.into_split();
        let mut requests = FramedRead::new(reader, FrameDecoder::<Request>::default());
        let Frame { header, body } = requests.next().await?.ok()?;
        let (build, wanted) = match header {
            Request::Eval { build, wanted } => (build, wanted),
            Request::Close => return Some(Next::Close(Some(writer))),
            Request::Describe => {
                respond(&mut writer, &Response::Description(self.description.clone())).await;
                return Some(Next::Serve);
            }
        };
        let (session, limit) = match self.admit(&build, wanted) {
            Ok(admitted) => admitted,
            Err(error) => {
                respond(&mut writer, &Response::Refused(error)).await;
                return Some(if self.session.is_ok() { Next::Serve } else { Next::Close(None) });
            }
        };
        respond(&mut writer, &Response::Accepted).await?;
        tokio::select! {
            biased;
            // The caller has gone, and dropping the cell cancels it.
            _ = requests.next() => {}
            result = session.run(agent_cell(String::from_utf8(body).ok()?, limit)) => {
                respond(&mut writer, &Response::Result(Box::new(result))).await;
            }
        }
        Some(Next::Idle)
    }

    fn admit(&self, build: &str, wanted: serde_json::Value) -> Result<(&Session, Option<Duration>)> {
        let Description { name, build: our_build, .. } = &self.description;
        let hint = || format!("End it with `tabshell sessions close {name}`, or name another with --session.");
        let wanted = serde_json::from_value(wanted).ok().filter(|_| build == our_build);
        let Some(Wanted { settings, timeout }) = wanted else {
            let message =
                format!("the session {name} runs an older or other build of tabshell ({our_build}, not {build})");
            return Err(codes::SESSION_OUTDATED.error(message).with_hint(hint()));
        };
        if let Some(option) = settings.conflict_with(&self.settings) {
            let message = format!("the session {name} is already running, and was started without {option}");
            return Err(codes::SESSION_CONFLICT.error(message).with_hint(hint()));
        }
        Ok((self.session.as_ref().map_err(Clone::clone)?, timeout))
    }
}

async fn respond(writer: &mut (impl AsyncWrite + Unpin), response: &Response) -> Option<()> {
    writer.write_all(&frame::encode(response, &[]).ok()?).await.ok()
}

/// Leaves nothing on standard input, so that no child of this process can keep the socket alive.
fn take_listener() -> io::Result<UnixListener> {
    let listener = std::os::unix::net::UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    let nothing = std::fs::File::open("/dev/null")?;
    // SAFETY: Both descriptors are open, and nothing in this process reads standard input.
    unsafe { libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO) };
    listener.set_nonblocking(true)?;
    UnixListener::from_std(listener)
}
