//! Lasting sessions: a process for each, and the commands that talk to it. Those start no runtime and no kernel.

mod caller;
mod protocol;
mod restrictions;
mod server;
mod sockets;

use std::io::{self, BufReader, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Context;
use clap::{Args, Subcommand};
use serde_json::json;
pub use server::serve;
use tabshell::{CellResult, Folders, Result, frame};

use self::caller::Caller;
use self::protocol::{Description, Launch, Request, Response, Wanted};
use self::restrictions::Restrictions;
use self::sockets::Sockets;
use crate::options::{SessionOptions, parse_name, parse_seconds};
use crate::print::{self, Format, Status};
use crate::{codes, process, terminal};

pub const SERVER_SUBCOMMAND: &str = "session-server";
/// Other users can read a process's arguments, and a browser's address may hold a password.
const LAUNCH_VARIABLE: &str = "TABSHELL_LAUNCH";
const NAME_VARIABLE: &str = "TABSHELL_SESSION";
/// A session that ends for idleness just as a cell arrives never accepts it, and a new one is started.
const ATTEMPTS: usize = 3;
/// Long enough for a browser to close, and yet a stopped process cannot hang a command.
const ANSWER_LIMIT: Duration = Duration::from_secs(20);

#[derive(Args)]
pub struct EvalArguments {
    /// JavaScript or TypeScript, or - to read it from standard input
    #[arg(allow_negative_numbers = true)]
    code: String,
    /// The session's name [default: TABSHELL_SESSION, or else one for each working folder]
    #[arg(long, value_name = "NAME", value_parser = parse_name)]
    session: Option<String>,
    /// How long a session that this starts may sit idle before it ends
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, default_value = "1800")]
    idle_timeout: Duration,
}

#[derive(Subcommand)]
pub enum SessionsCommand {
    /// End a lasting session, with its browser
    Close {
        /// The session's name
        #[arg(required_unless_present = "all", value_parser = parse_name)]
        name: Option<String>,
        /// End every lasting session
        #[arg(long, conflicts_with = "name")]
        all: bool,
    },
}

pub fn eval(
    arguments: EvalArguments,
    options: &SessionOptions,
    folders: &Folders,
    format: Format,
) -> anyhow::Result<Status> {
    let settings = options.settings()?;
    let code = if arguments.code == "-" { process::read_input()? } else { arguments.code };
    let named = arguments.session.map_or_else(name_in_environment, |name| Ok(Some(name)))?;
    let caller = named.is_none().then(Caller::of_this_process);
    let name = named.unwrap_or_else(|| default_name(&settings.working_folder));
    let (policy_files, can_ask) = (protocol::policy_files(&settings, folders)?, terminal::is_attended());
    let restrictions = Restrictions::new(&name, &settings, &policy_files, folders);
    let wanted = Wanted { settings: settings.clone(), timeout: options.timeout, policy_files, can_ask, caller };
    let wanted = serde_json::to_value(wanted);
    let wanted = wanted.map_err(|cause| codes::WRONG_CALL.error(format!("cannot use a lasting session: {cause}")))?;
    let request = encode(&Request::Eval { build: protocol::build()?, wanted }, &code)?;
    let launch = Launch { name, settings, idle_timeout: arguments.idle_timeout };

    let sockets = Sockets::open(folders)?;
    let start =
        |listener| restrictions.check_not_weaker(folders).and_then(|()| start(&launch, listener).map_err(codes::coded));
    let mut notices = Vec::new();
    for _ in 0..ATTEMPTS {
        let mut stream = BufReader::new(sockets.connect_or_start(&launch.name, start)?);
        match exchange(&mut stream, &launch.name, &request)? {
            Some(Response::Accepted) => {}
            Some(Response::Refused(error)) => return Err(error.into()),
            Some(Response::Closed(last)) => {
                notices.extend(last);
                continue;
            }
            _ => continue,
        }
        let lost = |_| codes::SESSION_LOST.error(format!("the session {} ended before the cell did", launch.name));
        let mut result = await_result(&mut stream).map_err(lost).unwrap_or_else(CellResult::from);
        result.notices.splice(..0, notices);
        return Ok(print::result(&result, format));
    }
    Err(codes::SESSION_UNREACHABLE.error(format!("the session {} did not start", launch.name)).into())
}

fn name_in_environment() -> Result<Option<String>> {
    let parse = |name: std::ffi::OsString| {
        parse_name(&name.to_string_lossy())
            .map_err(|reason| codes::WRONG_CALL.error(format!("{NAME_VARIABLE} is {name:?}: {reason}")))
    };
    std::env::var_os(NAME_VARIABLE).filter(|name| !name.is_empty()).map(parse).transpose()
}

/// Puts the session's questions to the person meanwhile. Whatever the session says next withdraws an open one.
fn await_result(stream: &mut BufReader<UnixStream>) -> io::Result<CellResult> {
    loop {
        match frame::read(stream)?.header {
            Response::Result(result) => return Ok(*result),
            Response::Question(question) if stream.buffer().is_empty() => {
                if let Some(consent) = terminal::ask(&question, stream.get_ref().as_fd()) {
                    let answer = frame::encode(&Request::Answer(question, consent), &[]).map_err(io::Error::other)?;
                    // If the cell has ended meanwhile, its result is still there to read.
                    let _ = stream.get_mut().write_all(&answer);
                }
            }
            _ => {}
        }
    }
}

pub fn sessions(command: Option<SessionsCommand>, folders: &Folders, format: Format) -> anyhow::Result<Status> {
    let sockets = Sockets::open(folders)?;
    let Some(SessionsCommand::Close { name, all }) = command else { return list(&sockets, format) };
    let (mut closed, mut status) = (Vec::new(), Status::Success);
    for name in name.map_or_else(|| sockets.names(), |name| Ok(vec![name]))? {
        match ask(&sockets, &name, &Request::Close) {
            Ok(Some(Response::Closed(notices))) => {
                print::notices(&notices);
                closed.push(name);
            }
            Ok(_) if !restrictions::forget(folders, |ended| ended == name)?.is_empty() => closed.push(name),
            Ok(_) if all => {}
            Ok(_) => return Err(codes::NO_SESSION.error(format!("no session is named {name}")).into()),
            Err(error) if all => {
                print::aside(error);
                status = Status::Failed;
            }
            Err(error) => return Err(error.into()),
        }
    }
    if all {
        closed.extend(restrictions::forget(folders, |name| matches!(sockets.connect(name), Ok(None)))?);
    }
    print::either(format, json!({ "closed": closed }), closed.iter().map(|name| format!("Closed {name}")));
    Ok(status)
}

/// Makes and reaches a socket, as `eval` would.
pub fn check_sockets(folders: &Folders) -> Result<String> {
    let (sockets, name) = (Sockets::open(folders)?, format!(".doctor-{}", std::process::id()));
    sockets.connect_or_start(&name, |_| Ok(()))?;
    sockets.remove(&name);
    Ok(folders.sockets.display().to_string())
}

/// The id of a session's process.
pub fn process_of(name: &str, folders: &Folders) -> Result<u32> {
    match ask(&Sockets::open(folders)?, name, &Request::Describe)? {
        Some(Response::Description(description)) => Ok(description.pid),
        _ => Err(codes::NO_SESSION.error(format!("no session is named {name}"))),
    }
}

fn list(sockets: &Sockets, format: Format) -> anyhow::Result<Status> {
    let mut live = Vec::new();
    for name in sockets.names()? {
        let answer = ask(sockets, &name, &Request::Describe).inspect_err(|error| print::aside(error));
        if let Ok(Some(Response::Description(description))) = answer {
            live.push(description);
        }
    }
    let our_build = protocol::build()?;
    let lines = live.iter().map(|Description { name, pid, working_folder, build, options }| {
        let note = if *build == our_build { "" } else { "\t(another build of tabshell)" };
        let columns = format!("{name}\tpid {pid}\t{}\t{}", working_folder.display(), options.join(" "));
        format!("{}{note}", columns.trim_end_matches('\t'))
    });
    if live.is_empty() && format == Format::Text {
        print::aside("No session is running.");
    }
    Ok(print::either(format, json!(live), lines))
}

/// `None` when the session is not there, or ended before it answered.
fn ask(sockets: &Sockets, name: &str, request: &Request) -> Result<Option<Response>> {
    let Some(stream) = sockets.connect(name)? else { return Ok(None) };
    exchange(&mut BufReader::new(stream), name, &encode(request, "")?)
}

fn encode(request: &Request, code: &str) -> Result<Vec<u8>> {
    frame::encode(request, code.as_bytes()).map_err(|cause| codes::WRONG_CALL.error(cause.to_string()))
}

/// Sends a request and reads the first answer, which comes promptly. `None` when the session ended instead.
fn exchange(stream: &mut BufReader<UnixStream>, name: &str, request: &[u8]) -> Result<Option<Response>> {
    let mut converse = || {
        stream.get_ref().set_read_timeout(Some(ANSWER_LIMIT))?;
        stream.get_mut().write_all(request)?;
        let answer = frame::read(stream)?.header;
        // Some systems refuse this once the other end has closed, when it no longer matters.
        let _ = stream.get_ref().set_read_timeout(None);
        io::Result::Ok(answer)
    };
    match converse() {
        Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {
            let error = codes::SESSION_UNREACHABLE.error(format!("the session {name} does not answer"));
            Err(error.with_hint("Its process may be stopped. End it, or name another session with --session."))
        }
        answer => Ok(answer.ok()),
    }
}

/// The session keeps none of this process's streams, or a caller that reads them to their end would wait for it.
fn start(launch: &Launch, listener: UnixListener) -> anyhow::Result<()> {
    let mut command = Command::new(process::installed_executable()?);
    command.arg(SERVER_SUBCOMMAND).env(LAUNCH_VARIABLE, json!(launch).to_string());
    command.stdin(OwnedFd::from(listener)).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: `detach` makes only system calls, which are safe between fork and exec.
    unsafe { command.pre_exec(detach) };
    command.spawn().map(drop).context("cannot start a lasting session")
}

/// Frees a process from this terminal's signals, and from any pipe or lock that our caller left open.
fn detach() -> io::Result<()> {
    tabshell::platform::close_files_at_exec();
    // SAFETY: The call has no preconditions.
    if unsafe { libc::setsid() } < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn default_name(working_folder: &Path) -> String {
    let folder = working_folder.file_name().unwrap_or_default().to_string_lossy();
    let readable: String = folder.chars().filter(char::is_ascii_alphanumeric).take(20).collect();
    let hash = tabshell::trust::sha256(working_folder.as_os_str().as_encoded_bytes());
    format!("{}-{}", if readable.is_empty() { "folder" } else { &readable }, &hash[..12])
}
