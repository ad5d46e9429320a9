//! The process of one lasting session. Its listening socket is its standard input.

use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use tabshell::frame::{self, Frame, FrameDecoder};
use tabshell::{Approver, Consent, Error, Folders, Notice, NoticeKind, Question, Result, Session};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::net::unix::OwnedWriteHalf;
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, interval, sleep, timeout};
use tokio_util::codec::FramedRead;

use super::caller::Caller;
use super::protocol::{self, Description, Launch, PolicyFiles, Request, Response, Wanted};
use super::restrictions::{self, Restrictions, browser_option};
use super::sockets::Sockets;
use crate::codes;
use crate::options::{Settings, agent_cell};
use crate::print::Status;
use crate::process::Signals;

/// A session whose socket was deleted can never be reached or closed again, so it looks now and then, and ends.
const SOCKET_CHECK: Duration = Duration::from_secs(5);
/// How long callers get to take their last answers.
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(1);

struct Server {
    /// If it could not start, its first caller is told why.
    session: Result<Session>,
    settings: Settings,
    policy_files: PolicyFiles,
    description: Description,
    /// The first who came to it as their folder's session.
    owner: Mutex<Option<Caller>>,
    /// Held while a cell runs, so that a wait behind it can be timed.
    turn: Mutex<()>,
}

type Asked = (Question, oneshot::Sender<Consent>);

/// The `eval` whose cell is running, which has the terminal.
#[derive(Debug)]
struct AttendedEval(mpsc::UnboundedSender<Asked>);

impl Approver for AttendedEval {
    fn ask<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Option<Consent>> {
        Box::pin(async move {
            let (reply, answer) = oneshot::channel();
            self.0.send((question.clone(), reply)).ok()?;
            answer.await.ok()
        })
    }
}

/// What follows a connection.
enum Next {
    Serve,
    Idle,
    End(End),
}

/// Why a session ends, with whoever waits to hear that it has.
enum End {
    Closed(OwnedWriteHalf),
    FolderGone(OwnedWriteHalf),
    Unasked,
}

pub async fn serve(folders: &Folders) -> anyhow::Result<Status> {
    let launch = std::env::var(super::LAUNCH_VARIABLE).unwrap_or_default();
    let Launch { name, settings, idle_timeout } =
        serde_json::from_str(&launch).map_err(|_| codes::WRONG_CALL.error("only `tabshell eval` starts a session"))?;
    let listener = take_listener().context("cannot listen on standard input")?;
    let (sockets, mut signals) = (Sockets::open(folders)?, Signals::listen()?);
    let socket = sockets.identity(&name);
    let is_reachable = || socket.is_some() && sockets.identity(&name) == socket;
    let policy_files = protocol::policy_files(&settings, folders).unwrap_or_default();
    let restrictions = Restrictions::new(&name, &settings, &policy_files, folders);
    let session = settings.builder(folders).watchable(&name).build();
    let server = Arc::new(Server {
        policy_files,
        session: session.and_then(|session| restrictions.save(folders).map(|()| session)),
        owner: Mutex::default(),
        turn: Mutex::default(),
        description: Description {
            name: name.clone(),
            pid: std::process::id(),
            working_folder: settings.working_folder.clone(),
            build: protocol::build()?,
            options: options_of(&settings),
        },
        settings,
    });

    let (mut connections, mut socket_checks, mut last_cell) = (JoinSet::new(), interval(SOCKET_CHECK), Instant::now());
    let end = loop {
        tokio::select! {
            biased;
            Some(ended) = connections.join_next() => match ended {
                Ok(Some(Next::End(end))) => break end,
                Ok(Some(Next::Idle)) => last_cell = Instant::now(),
                _ => {}
            },
            Ok((stream, _)) = listener.accept() => drop(connections.spawn(server.clone().converse(stream))),
            () = sleep(idle_timeout.saturating_sub(last_cell.elapsed())), if connections.is_empty() => break End::Unasked,
            _ = socket_checks.tick() => if !is_reachable() {
                break End::Unasked;
            },
            _ = signals.next() => break End::Unasked,
        }
    };
    let notice = |kind, text| Notice { kind, text };
    let (closer, reason) = match end {
        End::Closed(closer) => {
            let failure = restrictions::forget(folders, |closed| closed == name).err();
            (Some(closer), failure.map(|error| notice(NoticeKind::Warning, error.message)))
        }
        End::FolderGone(closer) => {
            let folder = &server.settings.working_folder;
            let text =
                format!("{folder:?} was moved or replaced, so its session ended. The variables and tabs are gone.");
            (Some(closer), Some(notice(NoticeKind::Restart, text)))
        }
        End::Unasked => (None, None),
    };
    // The name is given up first, so that a new session can take it while this one's browser closes.
    if is_reachable() {
        sockets.remove(&name);
    }
    let mut notices = match &server.session {
        Ok(session) => session.close().await,
        Err(_) => Vec::new(),
    };
    notices.extend(reason);
    let _ = timeout(GOODBYE_TIMEOUT, async {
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
        stream.peer_cred().ok().filter(|peer| peer.uid() == tabshell::platform::user())?;
        let (reader, mut writer) = stream.into_split();
        let mut requests = FramedRead::new(reader, FrameDecoder::<Request>::default());
        let Frame { header, body } = requests.next().await?.ok()?;
        let (build, wanted) = match header {
            Request::Eval { .. } if !is_current_folder(&self.settings.working_folder) => {
                return Some(Next::End(End::FolderGone(writer)));
            }
            Request::Eval { build, wanted } => (build, wanted),
            Request::Answer(..) => return None,
            Request::Close => return Some(Next::End(End::Closed(writer))),
            Request::Describe => {
                respond(&mut writer, &Response::Description(self.description.clone())).await;
                return Some(Next::Serve);
            }
        };
        let (session, Wanted { timeout: limit, can_ask, .. }) = match self.admit(&build, wanted).await {
            Ok(admitted) => admitted,
            Err(error) => {
                respond(&mut writer, &Response::Refused(error)).await;
                return Some(if self.session.is_ok() { Next::Serve } else { Next::End(End::Unasked) });
            }
        };
        respond(&mut writer, &Response::Accepted).await?;
        let (caller, mut questions) = mpsc::unbounded_channel();
        let mut cell = agent_cell(String::from_utf8(body).ok()?, limit);
        cell.approver = can_ask.then(|| Arc::new(AttendedEval(caller)) as _);
        let running = async {
            let limit = cell.timeout.unwrap_or(Duration::MAX);
            let Ok(_turn) = timeout(limit, self.turn.lock()).await else { return self.busy(limit).into() };
            session.run(cell).await
        };
        let (mut running, mut open) = (std::pin::pin!(running), None::<Asked>);
        loop {
            tokio::select! {
                biased;
                request = requests.next() => {
                    // Otherwise the caller has gone, and dropping the cell cancels it.
                    let Some(Ok(Frame { header: Request::Answer(answered, consent), .. })) = request else { break };
                    open.take_if(|(question, _)| *question == answered).map(|(_, reply)| reply.send(consent));
                }
                result = &mut running => {
                    respond(&mut writer, &Response::Result(Box::new(result))).await;
                    break;
                }
                () = answered_elsewhere(&mut open) => drop(respond(&mut writer, &Response::Withdrawn).await),
                Some(asked) = questions.recv() => {
                    respond(&mut writer, &Response::Question(asked.0.clone())).await;
                    open = Some(asked);
                }
            }
        }
        Some(Next::Idle)
    }

    fn busy(&self, waited: Duration) -> Error {
        let name = &self.description.name;
        codes::SESSION_BUSY
            .error(format!("the cell did not run: the session {name} was busy with others for {waited:?}"))
    }

    async fn admit(&self, build: &str, wanted: serde_json::Value) -> Result<(&Session, Wanted)> {
        let Description { name, build: our_build, .. } = &self.description;
        let hint = || format!("End it with `tabshell sessions close {name}`, or name another with --session.");
        let wanted = serde_json::from_value::<Wanted>(wanted).ok().filter(|_| build == our_build);
        let Some(wanted) = wanted else {
            let message =
                format!("the session {name} runs an older or other build of tabshell ({our_build}, not {build})");
            return Err(codes::SESSION_OUTDATED.error(message).with_hint(hint()));
        };
        let mut owner = self.owner.lock().await;
        owner.take_if(|owner| owner.has_left());
        if let Some((owner, _)) = owner.as_ref().zip(wanted.caller.as_ref()).filter(|(owner, caller)| owner != caller) {
            let message = format!("this folder's session, with its variables and tabs, is another caller's: {owner}");
            let hint =
                format!("Name your own with --session NAME or TABSHELL_SESSION. To share it, pass --session {name}.");
            return Err(codes::SESSION_TAKEN.error(message).with_hint(hint));
        }
        let wants_throwaway = wanted.settings.browser.is_some() && browser_option(&wanted.settings).is_none();
        if let Some(option) = browser_option(&self.settings).filter(|_| wants_throwaway) {
            let message = format!("the session {name} is already running, and was started with {option}");
            return Err(codes::SESSION_CONFLICT.error(message).with_hint(hint()));
        }
        let unread = wanted.policy_files.iter().find(|file| !self.policy_files.contains(file));
        let unread = unread.map(|(path, _)| format!("the rules that are now in {}", path.display()));
        if let Some(option) = wanted.settings.conflict_with(&self.settings).or(unread) {
            let message = format!("the session {name} is already running, and was started without {option}");
            return Err(codes::SESSION_CONFLICT.error(message).with_hint(hint()));
        }
        *owner = owner.take().or_else(|| wanted.caller.clone());
        Ok((self.session.as_ref().map_err(Clone::clone)?, wanted))
    }
}

/// This process stays in the folder that it started in, wherever that is moved to, as its scripts' files do.
fn is_current_folder(path: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|folder| (folder.dev(), folder.ino()));
    identity(path).is_some_and(|named| Some(named) == identity(".".as_ref()))
}

fn options_of(settings: &Settings) -> Vec<String> {
    let folders = [("--allow-read", &settings.readable), ("--allow-write", &settings.writable)];
    let folders =
        folders.into_iter().flat_map(|(flag, all)| all.iter().map(move |it| format!("{flag} {}", it.display())));
    browser_option(settings)
        .into_iter()
        .chain(settings.site_flags.iter().map(ToString::to_string))
        .chain(folders)
        .chain(settings.context.has_proxy().then(|| "--proxy".to_owned()))
        .chain(settings.env.keys().map(|name| format!("--env {name}")))
        .chain(settings.no_journal.then(|| "--no-journal".to_owned()))
        .chain(settings.trace.then(|| "--trace".to_owned()))
        .collect()
}

/// Resolves when the open question has stopped mattering, as when the live view has answered it.
async fn answered_elsewhere(open: &mut Option<Asked>) {
    let Some((_, reply)) = open else { return std::future::pending().await };
    reply.closed().await;
    *open = None;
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
