//! The native host: a browser's CDP endpoint, made from the extension's API.
//!
//! Commands for a tab pass through unread. The few for the browser itself are answered here, and a session reaches
//! only the tabs that it holds.

mod arguments;
mod attending;
mod blocking;
mod client;
mod commands;
mod cover;
mod detaching;
mod detour;
mod downloads;
mod events;
mod extension;
mod foreground;
mod groups;
mod holding;
mod popups;
mod status;

use std::collections::{BTreeMap, HashMap};
use std::os::fd::AsFd;
use std::path::Path;
use std::pin::pin;
use std::sync::Arc;
use std::{fs, io, process};

use futures_util::TryStreamExt;
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::net::UnixListener;
use tokio::net::unix::pipe;

use self::client::Client;
use self::extension::Extension;
use self::holding::Hold;
use super::discovery::Greeting;
use super::{Installation, VERSION};
use crate::codes;
use crate::error::Result;
use crate::sockets::{accept_own, at_socket};
use crate::x11::FocusKeeper;

/// The extension API's number for a tab.
type TabNumber = i64;

struct Host {
    installation: Installation,
    extension: Extension,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    clients: Vec<Arc<Client>>,
    holds: BTreeMap<TabNumber, Hold>,
    /// The tab of each CDP session: its own, and those of its frames and workers.
    sessions: HashMap<String, TabNumber>,
    /// The tab of each target that a session has been told of.
    targets: HashMap<String, TabNumber>,
    /// The tabs that have been in front, the latest last.
    shown: Vec<TabNumber>,
    /// The browser's window that has the focus, if one has.
    focused_window: Option<i64>,
    /// Runs only while there are sessions.
    focus_keeper: Option<Arc<FocusKeeper>>,
    /// The labels of groups that an earlier host left behind, and of those that we last noted for a later one.
    left_groups: Vec<groups::Label>,
    noted_groups: Vec<groups::Label>,
    downloads: Vec<downloads::Download>,
    blocking: blocking::Blocking,
    attachments_made: u64,
    is_stopped: bool,
}

impl State {
    fn check_not_stopped(&self) -> Result<()> {
        if self.is_stopped {
            Err(codes::STOPPED.error("the user has stopped the control of the browser"))
        } else {
            Ok(())
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hello {
    profile: String,
    version: String,
    brands: Vec<String>,
    #[serde(default)]
    user_agent: String,
    /// Whether the user had stopped control under the previous host. An older extension omits this.
    #[serde(default)]
    is_stopped: bool,
    #[serde(default)]
    groups: Vec<groups::Label>,
}

/// Serves the browser that started this process, on standard input and output, until it closes the port.
pub async fn serve(installation: Installation) -> io::Result<()> {
    let mut messages =
        pin!(extension::messages(pipe::Receiver::from_owned_fd(io::stdin().as_fd().try_clone_to_owned()?)?));
    let extension = Extension::new(pipe::Sender::from_owned_fd(io::stdout().as_fd().try_clone_to_owned()?)?);
    let host = Arc::new(Host { installation, extension, state: Mutex::default() });
    let mut hello = None;
    host.extension.receive(&messages.try_next().await?.unwrap_or_default(), |_, args| {
        hello = args.first().and_then(|first| serde_json::from_str::<Hello>(first.get()).ok());
    })?;
    let hello = hello.ok_or_else(|| io::Error::other("only the extension may start the native host"))?;
    host.state.lock().left_groups.clone_from(&hello.groups);
    host.state.lock().noted_groups.clone_from(&hello.groups);
    host.set_stopped(hello.is_stopped);
    let folder = host.installation.hosts();
    let socket = folder.join(format!("{}.sock", process::id()));
    let listener = listen(&folder, &socket)?;
    tokio::spawn(host.clone().find_shown());
    tokio::spawn(host.clone().dissolve_left_groups());
    tokio::spawn(host.clone().accept(listener, hello.into()));
    let served = messages
        .try_for_each(|text| std::future::ready(host.extension.receive(&text, |event, args| host.handle(event, args))));
    served.await.and(fs::remove_file(socket))
}

fn listen(folder: &Path, socket: &Path) -> io::Result<UnixListener> {
    fs::create_dir_all(folder)?;
    // Hosts that start together must not take each other's new sockets for dead ones.
    let lock = fs::File::open(folder)?;
    lock.lock()?;
    for left in fs::read_dir(folder)?.flatten().map(|entry| entry.path()) {
        let tried = at_socket(&left, std::os::unix::net::UnixStream::connect);
        if tried.is_err_and(|cause| cause.kind() == io::ErrorKind::ConnectionRefused) {
            fs::remove_file(left)?;
        }
    }
    at_socket(socket, UnixListener::bind)
}

impl Host {
    async fn accept(self: Arc<Self>, listener: UnixListener, greeting: Greeting) {
        loop {
            tokio::spawn(self.clone().attend(accept_own(&listener).await, greeting.clone()));
        }
    }
}

impl From<Hello> for Greeting {
    fn from(hello: Hello) -> Self {
        // Every browser lists Chromium, and a made-up name that ends in "Brand".
        let brand = hello.brands.iter().find(|brand| *brand != "Chromium" && !brand.ends_with("Brand"));
        Self {
            profile: hello.profile,
            family: brand.and_then(|brand| brand.rsplit(' ').next()).unwrap_or("chromium").to_lowercase(),
            browser_process: std::os::unix::process::parent_id(),
            host_version: VERSION.to_owned(),
            extension_version: hello.version,
            user_agent: hello.user_agent,
            refusal: None,
        }
    }
}
