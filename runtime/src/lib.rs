//! A V8 REPL that drives a browser with JavaScript, as a library.
//!
//! A [`Session`] runs cells of JavaScript in order. Their bindings last, and their browser starts on first use.
//!
//! ```no_run
#![doc = include_str!("../examples/title.rs")]
//! ```
//!
//! [`SessionBuilder`] gives scripts the host's own functions and modules, and sets the policy and who is asked for
//! approvals. A [`Cell`] has a time limit and can be cancelled. [`Session::subscribe`] tells what happens.
//!
//! The crate's root is all that embedding needs. The modules hold the rest of what the `tabshell` command does.
//!
//! The default feature `cli` builds that command and `LiveView`. A host that needs neither can turn it off.

#![deny(missing_docs)]

mod codes;
mod failure;
mod folders;
pub mod frame;
mod image;
mod kernel;
pub mod policy;
pub mod record;
pub mod repl;
mod session;
pub mod skill;
mod text;
pub mod trust;
#[cfg(feature = "cli")]
mod watch;

pub use failure::{Failure, Location};
pub use folders::Folders;
pub use kernel::confinement::Confinement;
pub use kernel::is_incomplete;
pub use session::{
    Caller, Cell, CellResult, EvalError, Evaluation, HostError, Image, KernelHost, Lender, Output, Session,
    SessionBuilder, examine_kernel,
};
pub use tabshell_ops::{
    Approver, BrowserChoice, Code, Conclusion, Consent, ContextOptions, Error, ErrorSummary, Event, EventKind, Events,
    Geolocation, HttpCredentials, Layer, Moment, Notice, NoticeKind, Outcome, Picture, Proxy, Question, RETENTION,
    Result, Size, Stream, chrome, manual,
};
pub use text::printable;
pub use tokio_util::sync::CancellationToken;
#[cfg(feature = "cli")]
pub use watch::{LiveView, Replay, Run, RunOutcome};

/// Reading what people and other programs send, within the limits.
pub mod input {
    #[doc(hidden)]
    pub use tabshell_ops::halves;
    pub use tabshell_ops::{Delimited, Piece, explain_json, parse_json, quote_start, text_file};
}

/// A batch in the live view. See [`SessionBuilder::show_batch`].
pub mod live {
    pub use tabshell_ops::live::{BatchView, RowEnding};
}

/// What a front end needs that differs between operating systems.
pub mod platform {
    pub use tabshell_ops::platform::{OPENER, close_files_at_exec, has_display, running_executable, user};
    pub use tabshell_ops::{at_socket, check_sandbox, shell_word};
}

#[cfg(doctest)]
#[doc = include_str!("../tests/manual.md")]
struct Manual;
