//! Every cause of failure in the kernel, the session and the trust check, with its usual hint.

use tabshell_ops::Code;
use tabshell_ops::Layer::{Kernel, Policy, Script, Trust};
pub use tabshell_ops::TOO_LARGE;

pub const SYNTAX: Code = Code::new(Script, "syntax", "Correct the code at that place.");
pub const THROWN: Code = Code::new(Script, "thrown", "What ran before the throw has taken effect.");
pub const UNSETTLED: Code = Code::new(Script, "unsettled", "Make sure that each awaited promise is settled.");
pub const IMPORT: Code =
    Code::new(Script, "import", "Import a JavaScript, TypeScript or JSON file by its path, or an installed package.");
// Packages look for these codes, as when a dependency is optional.
pub const IMPORT_NOT_FOUND: Code = Code::new(Script, "ERR_MODULE_NOT_FOUND", INSTALL);
pub const REQUIRE_NOT_FOUND: Code = Code::new(Script, "MODULE_NOT_FOUND", INSTALL);
pub const REQUIRE_ASYNC: Code = Code::new(Script, "ERR_REQUIRE_ASYNC_MODULE", "Use `await import()`.");
pub const REQUIRE_CYCLE: Code = Code::new(Script, "ERR_REQUIRE_CYCLE_MODULE", "Use `await import()`.");
const INSTALL: &str = "Start a file's path with ./ or /. Install a package in the working folder, or name its \
                       node_modules folder with js_add_node_module_dir.";
pub const NATIVE_ADD_ON: Code = Code::new(
    Script,
    "unsupported",
    "Scripts load no native code. Use a package that is written in JavaScript or WebAssembly.",
);
pub const EXITED: Code = Code::new(Script, "exited", "It called process.exit() or set process.exitCode.");
pub const IMPORTS_TABLE: Code =
    Code::new(Script, "imports-table", "Write each as \"**/scripts/client.mjs\" = \"MODULE\".");
pub const BAD_IMAGE: Code =
    Code::new(Script, "bad-image", "Pass PNG, JPEG, WebP or GIF bytes, { bytes }, or a data: or file: URL.");
pub const TOO_MANY: Code = Code::new(Script, "too-many", "Let some of them end first.");
pub const FOLDER: Code = Code::new(Script, "folder", "Set TABSHELL_HOME to a folder of your own.");
pub const EXPORT: Code = Code::new(Script, "export", "Name a folder that you may write.");

pub const BAD_SETTING: Code = Code::new(Script, "bad-setting", "Correct what the host gives `Session::builder()`.");
pub const HOST_ARGUMENT: Code = Code::new(Script, "host-argument", "Give what the host's function takes.");
pub const HOST_FUNCTION: Code = Code::new(Script, "host-function", "The host's function gave this error.");
pub const HOST_PANIC: Code = Code::new(Script, "host-panic", "This is a fault in the host. The session goes on.");

pub const BAD_SKILL: Code = Code::new(Script, "bad-skill", "`tabshell docs skills` describes a skill's folder.");
pub const NO_ENTRY: Code = Code::new(Script, "no-entry", "A skill without one is instructions for a model to follow.");
pub const NO_SKILL: Code = Code::new(Script, "no-skill", "Give a name from skills.list(), or a skill's folder.");
pub const NO_REPAIR: Code =
    Code::new(Script, "no-repair", "Run the skill. If its failure names no likely target, mend it or record it again.");
pub const BAD_INPUT: Code = Code::new(Script, "bad-input", "Give the inputs as an object.");
pub const SKILL_FILE: Code = Code::new(Policy, "stored-file", "Fix or delete the file, and approve each skill again.");
pub const SKILL_UNAPPROVED: Code = Code::new(
    Policy,
    "skill-unapproved",
    "The user reads the skill, then agrees at a terminal or in `tabshell watch`, or runs `tabshell skills approve FOLDER`.",
);

pub const CELL_TIMEOUT: Code = Code::new(
    Kernel,
    "cell-timeout",
    "Bindings and tabs are kept, and the cell's pending work is cancelled. For more time, set timeout_ms or --timeout.",
);
pub const STOPPED: Code =
    Code::new(Kernel, "stopped", "Do not run it again: ask the user what they want. Bindings and tabs are kept.");
#[cfg(feature = "cli")]
pub const LIVE_VIEW: Code =
    Code::new(Kernel, "live-view", "Name another port, or none. `tabshell doctor` checks the folder of the sockets.");
#[cfg(feature = "cli")]
pub const NOTHING_TO_WATCH: Code =
    Code::new(Script, "nothing-to-watch", "`tabshell watch` alone lists the sessions and the newest journals.");
pub const CANCELLED: Code =
    Code::new(Kernel, "cancelled", "Bindings and tabs are kept, and the cell's pending work is cancelled.");
pub const KERNEL_DIED: Code = Code::new(
    Kernel,
    "kernel-died",
    "Tabs are still open: find them with browser.tabs.list(). The next cell starts a new kernel.",
);
pub const TURN_TIMEOUT: Code = Code::new(Kernel, "turn-timeout", "See what is left with browser.tabs.list().");
pub const KERNEL_START: Code = Code::new(Kernel, "kernel-start", "Run `tabshell doctor`.");
pub const SESSION_CLOSED: Code = Code::new(Kernel, "session-closed", "Start a new session.");
pub const INTERNAL: Code = Code::new(Kernel, "internal", "This is a fault in tabshell. Please report it.");

const TRUST_AGAIN: &str = "If you made this change, pin it with `tabshell trust add DIR`. Otherwise export it afresh.";
pub const UNTRUSTED_ORIGIN: Code = Code::new(
    Trust,
    "untrusted-origin",
    "Use the global `browser`, import \"tabshell:browser-client\", or trust this copy with `tabshell trust add DIR`.",
);
pub const LEAVES_ROOT: Code =
    Code::new(Trust, "leaves-root", "Keep each of the client's files, and not a link to it, inside its folder.");
pub const HASH_MISMATCH: Code = Code::new(Trust, "hash-mismatch", TRUST_AGAIN);
pub const UNPINNED_IMPORT: Code = Code::new(
    Trust,
    "unpinned-import",
    "A client may import only tabshell:bridge and its own files, by relative path.",
);
pub const NO_BRIDGE: Code =
    Code::new(Trust, "no-bridge", "Use the global `browser`, or import a trusted client by its entry file.");
pub const NO_CLIENT: Code =
    Code::new(Trust, "no-client", "Name a folder made by `tabshell plugin export`, or a client's entry file.");
pub const TRUST_FILE: Code =
    Code::new(Trust, "trust-file", "Fix or delete the file, then run `tabshell trust add` for each client.");
