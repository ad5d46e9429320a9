//! One kernel and one browser, and the cells that run on them in order.

mod aliases;
mod cell;
mod driver;
mod examine;
mod imports;
mod link;
mod requests;
mod stop;
mod transcript;

use std::path::PathBuf;

pub use cell::{Cell, CellResult, Image, Output};
pub use examine::examine_kernel;
pub(crate) use imports::file_url;
pub use link::KernelHost;
use tabshell_ops::{Config, Error, FileRules, Lender, Notice, PolicyConfig, Result};
use tokio::sync::{mpsc, oneshot};

use self::driver::{Command, Driver};
use self::transcript::Sink;
use crate::codes;
use crate::folders::Folders;
use crate::trust::TrustStore;

/// What a session's host decides before anything starts.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SessionConfig {
    /// The browser, and the folders that scripts may use.
    pub ops: Config,
    /// Where the kernel runs.
    pub kernel: KernelHost,
    /// The clients that may hold the bridge, besides the embedded one.
    pub trust: TrustStore,
}

impl SessionConfig {
    /// A headless browser, a kernel on a thread, the usual policy files, and no files but those of the working folder.
    pub fn new(folders: &Folders, working_folder: PathBuf) -> Self {
        let Folders { config, state, sockets, scratch } = folders.clone();
        let policy = PolicyConfig::new(&config, &working_folder);
        let private = vec![config, state.clone(), sockets.clone(), scratch.clone()];
        let files = FileRules { working_folder, private, ..FileRules::default() };
        Self {
            ops: Config {
                browser: Default::default(),
                sockets,
                state,
                chrome: None,
                headed: false,
                scratch_root: scratch,
                journal: Some(folders.journal()),
                files,
                policy,
                profile: None,
                lender: None,
            },
            kernel: KernelHost::Thread,
            trust: TrustStore::new(folders),
        }
    }

    /// A browser for one session like this after another, if it is of a kind that has contexts to lend.
    pub fn lender(&self) -> Result<Option<Lender>> {
        self.make_folders()?;
        Lender::new(&self.ops)
    }

    fn make_folders(&self) -> Result<()> {
        Folders::make_private(&self.ops.scratch_root)?;
        if self.ops.browser.is_isolated() { Ok(()) } else { Folders::make_private(&self.ops.sockets) }
    }
}

/// A handle to a session. Calls take effect in the order in which they are first polled.
///
/// The session ends with [`Session::close`], or in the background once its last handle is dropped.
#[derive(Debug, Clone)]
pub struct Session {
    commands: mpsc::UnboundedSender<Command>,
}

impl Session {
    /// Starts neither a kernel nor a browser: each waits for the first cell that needs it.
    ///
    /// Must be called within a Tokio runtime.
    pub fn new(config: SessionConfig) -> Result<Self> {
        config.make_folders()?;
        let (commands, inbox) = mpsc::unbounded_channel();
        tokio::spawn(Driver::new(config)?.run(inbox));
        Ok(Self { commands })
    }

    /// Runs a cell and gathers its output.
    pub async fn run(&self, cell: Cell) -> CellResult {
        self.submit(cell, None).await
    }

    /// Runs a cell and hands its output to `sink` as it comes, so the result holds none.
    pub async fn stream(&self, cell: Cell, sink: impl FnMut(Output) + Send + 'static) -> CellResult {
        self.submit(cell, Some(Box::new(sink))).await
    }

    /// Drops every binding. Tabs stay open.
    pub async fn reset(&self) -> Result<()> {
        self.ask(Command::Reset).await
    }

    /// Lets bare imports find packages in a `node_modules` folder. Says whether the folder is new to the session.
    pub async fn add_module_folder(&self, folder: PathBuf) -> Result<bool> {
        self.ask(|reply| Command::AddModuleFolder(folder, reply)).await?
    }

    /// Tells the browser that the agent's turn is over, so that tabs which were not kept are closed.
    pub async fn end_turn(&self) -> Result<Vec<Notice>> {
        self.ask(Command::EndTurn).await?
    }

    /// Ends any running cell, the kernel and the browser, and removes the session's files. Returns the last notices.
    pub async fn close(&self) -> Vec<Notice> {
        self.ask(Command::Close).await.unwrap_or_default()
    }

    async fn submit(&self, mut cell: Cell, sink: Option<Sink>) -> CellResult {
        cell.cancellation = cell.cancellation.child_token();
        let _cancel_on_drop = cell.cancellation.clone().drop_guard();
        self.ask(|reply| Command::Run(Box::new(cell), sink, reply)).await.unwrap_or_else(CellResult::from)
    }

    async fn ask<T>(&self, command: impl FnOnce(oneshot::Sender<T>) -> Command) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.commands.send(command(reply)).map_err(|_| closed())?;
        answer.await.map_err(|_| closed())
    }
}

fn closed() -> Error {
    codes::SESSION_CLOSED.error("the session has been closed")
}
