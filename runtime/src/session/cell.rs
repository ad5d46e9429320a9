//! What goes into a session, and what comes out.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tabshell_ops::{Approver, CellRecord, Notice, Picture};
use tokio_util::sync::CancellationToken;

use crate::failure::Failure;
pub use crate::image::Image;
use crate::kernel::protocol::LastValue;

/// A piece of code, and how to run it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Cell {
    /// JavaScript or TypeScript.
    pub code: String,
    /// A few words on what it does, for the journal.
    pub title: Option<String>,
    /// The file that the code came from. It then runs as a module, whose bindings are its own.
    pub file: Option<PathBuf>,
    /// A script shows no last value, lasts until its timers and requests are done, and fails on any uncaught error.
    pub is_script: bool,
    /// As at a REPL: its value is shown even after other output, in quotes if it is a string, and is left in `_`. What
    /// it throws is left in `_error`.
    pub is_interactive: bool,
    /// Counted from when the cell's turn comes. Without one, the session's applies.
    pub timeout: Option<Duration>,
    /// Output past this many characters goes to a file, which a notice names.
    pub output_limit: Option<usize>,
    /// Cancels the cell and its pending work, as dropping its future does.
    pub cancellation: CancellationToken,
    /// Who is asked when a rule says `ask`, in place of the session's approver. The clock stops while they think.
    pub approver: Option<Arc<dyn Approver>>,
    /// Globals to set first, such as `args`.
    pub globals: Map<String, Value>,
    /// What `nodeRepl.requestMeta` holds.
    pub request_meta: Map<String, Value>,
    /// Whether `process.stdin` is this process's own. Otherwise it is empty.
    pub reads_stdin: bool,
    pub(super) last_value: LastValue,
    /// The file that the code imports in order to run it, which is then `require.main`.
    pub(crate) entry: Option<PathBuf>,
}

impl Cell {
    /// A cell with the session's time limit and approver, and no limit on its output.
    pub fn new(code: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            title: None,
            file: None,
            is_script: false,
            is_interactive: false,
            timeout: None,
            output_limit: None,
            cancellation: CancellationToken::new(),
            approver: None,
            globals: Map::new(),
            request_meta: Map::new(),
            reads_stdin: false,
            last_value: LastValue::Shown,
            entry: None,
        }
    }

    pub(super) fn record(&self) -> CellRecord<'_> {
        // The code that calls an entry is ours.
        let code = if self.entry.is_some() { "" } else { &self.code };
        CellRecord { code, title: self.title.as_deref(), file: self.file.as_deref().or(self.entry.as_deref()) }
    }
}

impl From<&str> for Cell {
    fn from(code: &str) -> Self {
        Self::new(code)
    }
}

impl From<String> for Cell {
    fn from(code: String) -> Self {
        Self::new(code)
    }
}

/// All that a cell said, and how it ended.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CellResult {
    /// What it printed or, if it printed nothing, its last value. Kept even when it failed.
    pub output: String,
    /// Whether the output ends with the last value, which has no line break after it.
    pub shows_value: bool,
    /// What it gave `nodeRepl.emitImage`.
    pub images: Vec<Image>,
    /// Why it failed, if it did.
    pub failure: Option<Failure>,
    /// The status that it gave `process.exit` or `process.exitCode`, unless that was 0. It has then failed.
    #[serde(default)]
    pub exit_code: Option<u8>,
    /// What else happened since the last cell.
    pub notices: Vec<Notice>,
    /// What it gave `nodeRepl.setResponseMeta`.
    pub response_meta: Map<String, Value>,
    /// The last value, if it was wanted as data.
    #[serde(skip)]
    pub(super) json: String,
    /// What the page showed, if it failed on one.
    #[serde(skip)]
    pub(crate) failed_page: Option<Box<Picture>>,
}

impl From<tabshell_ops::Error> for CellResult {
    fn from(error: tabshell_ops::Error) -> Self {
        Self { failure: Some(error.into()), ..Self::default() }
    }
}

/// One piece of a cell's output.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Output {
    /// From `console.log`, `nodeRepl.write` and the like.
    Text(String),
    /// From `console.warn` and `console.error`.
    Diagnostic(String),
    /// The last value of a cell that printed nothing, or whose look at a page it has not printed.
    Value(String),
    /// From `nodeRepl.emitImage`.
    Image(Image),
}
