//! All that a session and its kernel say to each other. Each message is the header of a frame.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tabshell_ops::{Error, FileCall, Result};
use url::Url;

use super::confinement::{Confinement, Targets};
use crate::codes;
use crate::failure::Failure;
use crate::repl::Members;

/// The URL scheme of a host's modules.
pub const HOST_SCHEME: &str = "host";
/// The URL scheme of the files of `js/node`, which only the kernel and they themselves may import.
pub const LIBRARY_SCHEME: &str = "library";
/// What those files import from the snapshot.
pub const INTERNALS: &str = "library:/kernel/internals.js";

/// Cells are numbered from 1.
pub type CellId = u32;
pub type RequestId = u64;

/// serde_json reads 127 levels, and the message around a value adds a few.
const MAX_JSON_DEPTH: usize = 100;
/// The limit on what `nodeRepl.setResponseMeta` adds to one result. A skill's value counts, since it returns that way.
pub const MAX_META_BYTES: usize = 64 << 20;

/// Checks an object that will travel in a header, since a header that cannot be parsed ends the kernel.
pub fn check_depth(name: &str, object: &Map<String, Value>) -> Result<()> {
    fn fits(value: &Value, levels: usize) -> bool {
        match value {
            Value::Array(items) => levels > 0 && items.iter().all(|item| fits(item, levels - 1)),
            Value::Object(items) => levels > 0 && items.values().all(|item| fits(item, levels - 1)),
            _ => true,
        }
    }
    if object.values().all(|value| fits(value, MAX_JSON_DEPTH)) { Ok(()) } else { Err(too_deep(name)) }
}

pub fn too_deep(name: &str) -> Error {
    codes::TOO_LARGE.error(format!("{name} is nested past the limit of {MAX_JSON_DEPTH} levels"))
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToKernel {
    /// Always first. The functions are the host's.
    Start { surroundings: Surroundings, functions: Vec<String> },
    /// In place of `Start`. The kernel answers with [`FromKernel::Examined`], and ends.
    Examine(Targets),
    /// The body is the code.
    Run(Box<CellPlan>),
    /// Answered by [`FromKernel::Stopped`], even if the cell has just ended.
    Cancel(CellId),
    /// Answered by [`FromKernel::Members`].
    Members(Vec<String>),
    /// The body is the reply's JSON text.
    Reply(RequestId),
    /// The body is the error's JSON text.
    ErrorReply(RequestId),
    /// The body is the event's JSON text.
    Event,
    /// The body is the next part of the standard input, and empty at its end.
    Input,
    /// Answers the last [`Question`]. The body is the file, if the answer is one.
    Answer(Result<Answer>),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FromKernel {
    /// The body is the request's JSON text. A listener's request has no cell.
    Request {
        id: RequestId,
        cell: Option<CellId>,
        label: String,
    },
    /// The kernel blocks until this is answered.
    Ask(Question),
    /// Blocks too. The answer's body is the JSON text of the browser's list of tabs.
    ListTabs {
        browser: usize,
    },
    /// Answered by [`ToKernel::Input`], or as a question is if the kernel blocks.
    ReadInput {
        blocks: bool,
    },
    Members(Option<Members>),
    /// The body is the text or the image.
    Output(OutputKind),
    /// The body is the JSON text of the cell's last value.
    Data {
        cell: CellId,
    },
    ResponseMeta(Map<String, Value>),
    /// Something threw or rejected where nobody was waiting.
    Uncaught(Failure),
    /// The backlog was full.
    EventsDropped,
    Examined(Confinement),
    /// Comes before the end of a cell that gave a status other than 0.
    ExitCode(u8),
    Ended {
        cell: CellId,
        failure: Option<Failure>,
    },
    Stopped {
        cell: CellId,
        activity: Activity,
    },
}

/// All that scripts learn of the machine and the session.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Surroundings {
    pub cwd: String,
    pub home_dir: Option<String>,
    pub tmp_dir: String,
    pub env: BTreeMap<String, String>,
    /// The client reads this synchronously, so it cannot be a request.
    pub browser_id: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CellPlan {
    pub id: CellId,
    /// The file that the code came from, which makes it a module.
    pub file: Option<(Url, Format)>,
    /// The path of the file that the user means to run, which the code may only import.
    pub main: Option<String>,
    /// A script lasts until its timers and requests are done, and fails on any uncaught error.
    pub is_script: bool,
    pub last_value: LastValue,
    pub has_deadline: bool,
    pub request_meta: Map<String, Value>,
    pub globals: Map<String, Value>,
}

/// What becomes of a cell's last value.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum LastValue {
    Dropped,
    /// As output, if the cell printed nothing.
    Shown,
    /// As output in any case, and in `_`.
    Interactive,
    Data,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Question {
    /// Which module a specifier means. The referrer is a module's URL, or anything else for a cell.
    Import { specifier: String, referrer: String },
    /// The same without reading the module, and for `require` too.
    Resolve { specifier: String, referrer: String, loader: Loader },
    /// The bytes behind a `file:` or `data:` URL.
    Read(Url),
    /// The body is what to write, if anything.
    File(FileCall),
}

/// A package may give each a different file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Loader {
    Import,
    Require,
}

/// What a file's name and package say that it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Module,
    CommonJs,
    /// Its syntax decides.
    Either,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Answer {
    File(Url, Format),
    /// A file of `js/node`, or [`INTERNALS`].
    Library(Url),
    Client(VerifiedClient),
    /// The one in the snapshot.
    BuiltInClient,
    /// The specifier is one of Node's or Playwright's, which the kernel either has or explains.
    Node(Url),
    /// The frame's body is the whole answer.
    Body,
}

/// The very bytes that passed the trust check.
#[derive(Debug, Serialize, Deserialize)]
pub struct VerifiedClient {
    /// Changes when the origin or any file does.
    pub identity: String,
    pub entry: PathBuf,
    /// Each file's text, by its path below the client's root.
    pub files: BTreeMap<PathBuf, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum OutputKind {
    Text,
    Diagnostic,
    Value,
    Image,
}

/// What the kernel was doing when a cell was cancelled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    /// The cell's own code would not yield.
    Computing,
    /// A listener, or something that an earlier cell left behind, would not yield.
    ComputingElsewhere,
    NotBegun,
    WaitingForTimer,
    Idle,
}
