//! Every cause of failure in a front end, with its usual hint.

use tabshell::Layer::{Connection, Kernel, Script};
use tabshell::{Code, Error};

pub const WRONG_CALL: Code = Code::new(Script, "wrong-call", "See `tabshell --help`.");
pub const UNREADABLE: Code = Code::new(Script, "unreadable", "Name a readable .js, .mjs or .ts file in UTF-8.");
pub const BAD_ROWS: Code =
    Code::new(Script, "bad-rows", "Give CSV or .xlsx with a header row, or one JSON object a line. No row has run.");
pub const LEDGER: Code = Code::new(Script, "batch-record", "Run the same command once that is over or fixed.");
pub const RESULTS_UNWRITTEN: Code =
    Code::new(Script, "results-unwritten", "The batch's record has the results: fix that, and add --resume.");
pub const BATCH_UNDECIDED: Code = Code::new(Script, "batch-undecided", "See `tabshell run --help`.");
pub const ROW_CUT_SHORT: Code =
    Code::new(Kernel, "row-cut-short", "Look at the site. If the row took no effect, run with --retry unknown.");
pub const SYSTEM: Code = Code::new(Kernel, "system", "Run `tabshell doctor`.");
pub const NO_SESSION: Code = Code::new(Script, "no-session", "`tabshell sessions` lists the lasting sessions.");
pub const SESSION_CONFLICT: Code = Code::new(Script, "session-conflict", "Close the session, or name another.");
pub const SESSION_TAKEN: Code = Code::new(Script, "session-taken", "Name a session of your own with --session.");
pub const SESSION_BUSY: Code =
    Code::new(Script, "session-busy", "Call again, give a longer --timeout, or name another session with --session.");
pub const SESSION_ENDED: Code = Code::new(Script, "session-ended", "Give its options again, or close it.");
pub const SESSION_RECORD: Code = Code::new(
    Script,
    "session-record",
    "Repair or remove that file, or set TABSHELL_HOME to a folder that you can write.",
);
pub const SESSION_OUTDATED: Code = Code::new(Connection, "session-outdated", "Close the session.");
pub const SESSION_UNREACHABLE: Code =
    Code::new(Connection, "session-unreachable", "Run `tabshell doctor`, which names the folder of the sockets.");
pub const SESSION_LOST: Code = Code::new(
    Connection,
    "session-lost",
    "The cell may have acted, in whole or in part. The next `tabshell eval` starts a new session.",
);
pub const CHECK_FAILED: Code = Code::new(Kernel, "check-failed", "This is a fault in tabshell. Please report it.");

/// An error as it is shown. One that has no code of its own is from a system call that ought to have worked.
pub fn coded(error: anyhow::Error) -> Error {
    error.downcast().unwrap_or_else(|other| SYSTEM.error(format!("{other:#}")))
}
