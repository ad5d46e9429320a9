//! One kernel and one browser, and the cells that run on them in order.

mod aliases;
mod builder;
mod cell;
mod evaluation;
mod examine;
mod failed_page;
mod host;
mod imports;
mod input;
mod lender;
mod link;
mod messages;
mod prompt;
mod requests;
mod resolver;
mod running;
mod stop;
mod task;
mod transcript;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

pub use builder::SessionBuilder;
pub use cell::{Cell, CellResult, Image, Output};
pub use evaluation::{EvalError, Evaluation};
pub use examine::examine_kernel;
pub use host::{Caller, HostError};
pub(crate) use imports::file_url;
pub use lender::Lender;
pub use link::KernelHost;
use serde::de::DeserializeOwned;
use tabshell_ops::text_file::LARGEST_SOURCE;
use tabshell_ops::{Error, Events, Journal, Notice, Result};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use self::task::{Command, SessionTask};
use self::transcript::Sink;
use crate::codes;
use crate::kernel::protocol::LastValue;

/// A handle to a session: one kernel, one browser, and the cells that run on them in order.
///
/// Clones are handles to the same session, and calls take effect in the order in which they are first polled.
/// The session ends with [`Session::close`], when its last handle is dropped, or when its Tokio runtime ends.
#[derive(Debug, Clone)]
pub struct Session {
    commands: mpsc::UnboundedSender<Command>,
    journal: Weak<Journal>,
    journal_file: Option<Arc<Path>>,
}

impl Session {
    /// The default settings: a headless browser of the session's own, scripts in a confined process with 30 seconds for
    /// each cell, and no files but those of the working folder.
    pub fn builder() -> SessionBuilder {
        SessionBuilder::new()
    }

    fn start(settings: SessionBuilder) -> Result<Self> {
        let runtime =
            Handle::try_current().map_err(|_| codes::BAD_SETTING.error("a session is built within a Tokio runtime"))?;
        tabshell_ops::check_sandbox()?;
        let (task, (commands, inbox)) = (SessionTask::new(settings)?, mpsc::unbounded_channel());
        let (journal, journal_file) = (Arc::downgrade(task.journal()), task.journal().file().map(Arc::from));
        runtime.spawn(task.run(inbox));
        Ok(Self { commands, journal, journal_file })
    }

    /// Runs a cell, and reads its last value into `T` by way of JSON. Dropping the future cancels the cell.
    ///
    /// `undefined` reads as `null`, a `Map` as an object, and a `Set` or bytes as an array. A type that holds
    /// nothing, such as `()`, takes any value.
    ///
    /// # Errors
    ///
    /// When the cell fails, or its value does not fit `T`. The session goes on either way.
    pub async fn eval<T: DeserializeOwned>(&self, cell: impl Into<Cell>) -> Result<Evaluation<T>, EvalError> {
        let holds_nothing = size_of::<T>() == 0 && serde_json::from_str::<T>("null").is_ok();
        let last_value = if holds_nothing { LastValue::Dropped } else { LastValue::Data };
        Evaluation::read(self.submit(Cell { last_value, ..cell.into() }, None).await)
    }

    /// Runs a cell as a REPL does: its last value is shown as text, if it printed nothing else.
    pub async fn run(&self, cell: impl Into<Cell>) -> CellResult {
        self.submit(cell.into(), None).await
    }

    /// As [`Self::run`], but hands the output to `sink` as it comes, so the result holds none. The session waits for
    /// `sink`, which is how a slow reader slows a script that prints.
    pub async fn stream(&self, cell: impl Into<Cell>, sink: impl FnMut(Output) + Send + 'static) -> CellResult {
        self.submit(cell.into(), Some(Box::new(sink))).await
    }

    /// Reports what happens from now on, beginning with the start of the running cell and any open question.
    ///
    /// Events come about a tenth of a second late, with secrets redacted as in the journal. The session never
    /// waits for a subscriber: one that is 16 MiB behind loses the oldest events, and gets a `Gap`.
    pub fn subscribe(&self) -> Events {
        self.journal.upgrade().map(|journal| journal.subscribe()).unwrap_or_default()
    }

    /// The file of the session's journal, which appears with its first line.
    pub fn journal_file(&self) -> Option<&Path> {
        self.journal_file.as_deref()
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

    /// See [`tabshell_ops::Ops::find_successor`].
    pub(crate) async fn find_successor(&self, marks: Vec<String>, script: String) -> Option<serde_json::Value> {
        self.ask(|reply| Command::FindSuccessor(marks, script, reply)).await.ok()?
    }

    async fn submit(&self, mut cell: Cell, sink: Option<Sink>) -> CellResult {
        if cell.code.len() > LARGEST_SOURCE {
            let message = format!("the cell is past the limit of {} MiB", LARGEST_SOURCE >> 20);
            return codes::TOO_LARGE
                .error(message)
                .with_hint("Put the data in a file, and read it with node:fs.")
                .into();
        }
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
