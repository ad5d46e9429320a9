//! Every cause of failure on this side, with its usual hint.

use crate::error::Code;
use crate::error::Layer::{Connection, Page, Policy, Script, Tab};

pub const BAD_ARGUMENT: Code =
    Code::new(Script, "bad-argument", "See browser.documentation() for the call's arguments.");
/// Something is past a limit on its size.
pub const TOO_LARGE: Code = Code::new(Script, "too-large", "Send it in smaller parts.");
pub const ABORTED: Code = Code::new(Script, "aborted", "The call's { signal } stopped it.");
pub const BAD_SELECTOR: Code =
    Code::new(Script, "bad-selector", "Fix the selector, or use getByRole, getByText or getByLabel.");
pub const BAD_HANDLE: Code =
    Code::new(Script, "bad-handle", "Get a new handle, or use a locator, which never goes stale.");
pub const UNKNOWN_REF: Code = Code::new(Script, "unknown-ref", "Use a ref from a snapshot of this tab.");
pub const FILE: Code = Code::new(Script, "file", "Check the path. Relative paths start at nodeRepl.cwd.");
pub const NO_SUCH_TOPIC: Code =
    Code::new(Script, "no-such-topic", "browser.documentation() and `tabshell docs` list the topics.");

pub const RECORDING_FOLDER: Code =
    Code::new(Script, "recording-folder", "Name a new or empty folder that you can write.");
pub const NOTHING_RECORDED: Code = Code::new(Script, "nothing-recorded", "See `tabshell record --help`.");
pub const BAD_JOURNAL: Code = Code::new(Script, "bad-journal", "`tabshell doctor` names the folder of the journals.");

pub const NO_SECRET: Code =
    Code::new(Script, "no-secret", "The user stores one with `tabshell secret set NAME --site PATTERN`.");
pub const BAD_SECRET: Code = Code::new(Script, "bad-secret", "See `tabshell secret set --help`.");

pub const POLICY_FILE: Code =
    Code::new(Policy, "policy-file", "Fix the file. Nothing runs until every policy file can be read.");
pub const STORED_FILE: Code = Code::new(Policy, "stored-file", "Fix or delete the file.");
pub const SWITCHED_OFF: Code = Code::new(Policy, "switched-off", "Only the administrator can turn it on.");
pub const DENIED: Code = Code::new(Policy, "denied", "`tabshell policy explain URL` shows the rules for a site.");
pub const APPROVAL_NEEDED: Code = Code::new(
    Policy,
    "approval-needed",
    "Nobody could be asked, or nobody answered. Tell the user: they can pass the flag, or keep `tabshell watch` open and agree there.",
);
pub const DECLINED: Code = Code::new(Policy, "declined", "Do the task without it, and do not look for a way round.");
pub const SEALED: Code = Code::new(
    Policy,
    "secret-typed",
    "Use locators and snapshots. The user can store the secret with --allow-evaluate.",
);
pub const SCRIPTED_PAGE: Code =
    Code::new(Policy, "secret-scripted-page", "Reload the page, and type the secret first.");
pub const WRONG_SITE: Code =
    Code::new(Policy, "secret-site", "Check that this is the right page. Only the user can change a secret's sites.");
pub const KEYRING: Code = Code::new(Policy, "keyring", "Unlock the system's keyring, or set the secret again.");
pub const NO_FILE_PAGES: Code =
    Code::new(Policy, "file-page-denied", "Serve it over http, or use a throwaway profile.");
pub const FILE_DENIED: Code = Code::new(Policy, "file-denied", "Use a granted folder.");
pub const CDP_DENIED: Code = Code::new(Policy, "cdp-denied", "Use the call that tabshell has for it.");
pub const SCHEME_DENIED: Code =
    Code::new(Policy, "scheme-denied", "Go to an http:, https:, file:, data: or about:blank URL.");

pub const NO_BROWSER: Code =
    Code::new(Connection, "no-browser", "Install Chrome or Chromium, or set TABSHELL_CHROME to its executable.");
pub const ENCODER: Code = Code::new(Connection, "encoder", "Try a smaller size, or run `tabshell doctor`.");
pub const LAUNCH_FAILED: Code =
    Code::new(Connection, "launch-failed", "Run `tabshell doctor`, or set TABSHELL_CHROME to a working Chrome.");
pub const PROFILE_IN_USE: Code = Code::new(
    Connection,
    "profile-in-use",
    "End that session (`tabshell sessions` lists the lasting ones), or name another profile.",
);
pub const BROWSER_DIED: Code =
    Code::new(Connection, "browser-died", "Its tabs are gone. browser.tabs.new() starts another browser.");
pub const NO_ENDPOINT: Code = Code::new(
    Connection,
    "no-endpoint",
    "Start the browser with --remote-debugging-port, or allow it at chrome://inspect/#remote-debugging.",
);
pub const SOCKET_UNREACHABLE: Code = Code::new(
    Connection,
    "socket-unreachable",
    "In a sandbox, allow the folder of the sockets, which `tabshell doctor` names. Otherwise restart the browser.",
);
pub const SANDBOXED: Code = Code::new(
    Connection,
    "sandboxed",
    "No browser can run here. Run tabshell outside the sandbox, as an MCP server is, or allow the sandbox the network.",
);
pub const NOT_RUNNING: Code =
    Code::new(Connection, "not-running", "Start it. tabshell never starts the user's own browser.");
pub const NO_EXTENSION: Code = Code::new(Connection, "no-extension", "Load the extension at chrome://extensions.");
pub const HOST_MISSING: Code = Code::new(Connection, "host-missing", "Run `tabshell extension install`.");
pub const HOST_STALE: Code = Code::new(Connection, "host-stale", "Run `tabshell extension install` again.");
pub const VERSION_MISMATCH: Code = Code::new(
    Connection,
    "version-mismatch",
    "Run `tabshell extension install`, then reload the extension at chrome://extensions.",
);
pub const SEVERAL_PROFILES: Code = Code::new(
    Connection,
    "several-profiles",
    "Name one, with --browser chrome:ID or agent.browsers.get(\"chrome:ID\"). The extension's popup shows each one's id.",
);
pub const NO_SUCH_BROWSER: Code =
    Code::new(Connection, "no-such-browser", "agent.browsers.list() has the browsers that are available.");
pub const NOBODY_TO_ASK: Code = Code::new(
    Policy,
    "nobody-to-ask",
    "Keep the tab with tab.markHandoff(), and tell the user what is needed. They can do it in `tabshell watch`.",
);
pub const HOST_LOST: Code = Code::new(Connection, "host-lost", "The next call connects again, with the same tabs.");
pub const FETCH: Code = Code::new(Connection, "fetch-failed", "Check the address, and that its server is running.");
pub const UNSUPPORTED: Code = Code::new(Connection, "unsupported", "Do it in the isolated browser.");
pub const BROWSER_SILENT: Code = Code::new(Connection, "browser-silent", "Try again, or run `tabshell doctor`.");
pub const REPLY_TOO_LARGE: Code = Code::new(Connection, "reply-too-large", "Ask for it in smaller parts.");
pub const GARBLED: Code = Code::new(Connection, "garbled", "Try again. If it recurs, this browser is not supported.");

pub const TAB_NOT_FOUND: Code = Code::new(
    Tab,
    "tab-not-found",
    "browser.tabs.list() has this session's tabs; browser.user.claimTab() takes one from browser.user.openTabs().",
);
pub const TAB_CLOSED: Code = Code::new(Tab, "tab-closed", "Open another with browser.tabs.new().");
pub const CONTEXT_CLOSED: Code = Code::new(Tab, "context-closed", "Make another with browser.newContext().");
pub const TAB_FINALIZED: Code = Code::new(
    Tab,
    "tab-finalized",
    "Open another with browser.tabs.new(). A kept tab comes back through browser.user.openTabs() and claimTab().",
);
pub const TOO_MANY_TABS: Code =
    Code::new(Tab, "too-many-tabs", "Close each tab when you are done with it, or call browser.tabs.finalize().");
pub const TAB_HELD: Code =
    Code::new(Tab, "tab-held", "Wait until that session lets go, or open the page in a new tab.");
pub const TAB_INTERRUPTED: Code =
    Code::new(Tab, "tab-interrupted", "The tab works again. Look at what the call has done before you repeat it.");
pub const TAB_OFF_LIMITS: Code = Code::new(
    Tab,
    "tab-off-limits",
    "Try again once that has gone. A password manager's frame goes when the user dismisses it. To read a PDF, \
     open its address in a new tab.",
);
pub const STOPPED: Code =
    Code::new(Tab, "stopped", "Do not go on unasked. The user can press Resume in the extension's popup.");
pub const TAB_TAKEN_BACK: Code = Code::new(
    Tab,
    "tab-taken-back",
    "If the user wants you to go on there, claim it again from browser.user.openTabs().",
);
pub const USER_ACTED: Code = Code::new(
    Tab,
    "user-acted",
    "Let the user finish. Then look at the page, since it may hold their input and part of yours.",
);
pub const TAB_CRASHED: Code = Code::new(Tab, "tab-crashed", "Call tab.reload(), tab.goto() or tab.close().");
pub const TAB_HUNG: Code = Code::new(Tab, "tab-hung", "Wait for it, or call tab.reload(), tab.goto() or tab.close().");

pub const TIMEOUT: Code = Code::new(Page, "timeout", "Look at the page, or pass a longer { timeout }.");
pub const MISSING: Code = Code::new(Page, "missing", "Take a snapshot to see what the page holds now.");
pub const AMBIGUOUS: Code =
    Code::new(Page, "ambiguous", "Use one of the locators above, or narrow with filter() or nth().");
pub const HIDDEN: Code = Code::new(Page, "hidden", "Do what reveals it first, such as opening its menu.");
pub const DISABLED: Code = Code::new(Page, "disabled", "Do what enables it first, such as filling in the form.");
pub const READONLY: Code = Code::new(Page, "readonly", "Use the control that the page offers for this value.");
pub const MOVING: Code = Code::new(Page, "moving", "Wait for the animation to end, or pass { force: true }.");
pub const COVERED: Code = Code::new(Page, "covered", "Close or dismiss what covers it first.");
pub const OUTSIDE_VIEWPORT: Code = Code::new(Page, "outside-viewport", "Do what brings it on screen first.");
pub const UNREACHABLE: Code =
    Code::new(Page, "unreachable", "Use click() with no options, press() or dispatchEvent().");
pub const DETACHED: Code = Code::new(Page, "detached", "Find it again; a locator does so by itself.");
pub const STALE_REF: Code = Code::new(Page, "stale-ref", "Take a new snapshot, and use a ref from that.");
pub const NO_SUCH_OPTION: Code = Code::new(Page, "no-such-option", "Choose one of the options that exist.");
pub const WRONG_ELEMENT: Code = Code::new(Page, "wrong-element", "Point the locator at the control itself.");
pub const WRONG_STATE: Code = Code::new(Page, "wrong-state", "Take a snapshot to see what the page holds now.");
pub const BAD_VALUE: Code = Code::new(Page, "bad-value", "Pass a value that this control accepts.");
pub const EXPECTATION: Code = Code::new(Page, "expectation", "Take a snapshot to see what the page holds now.");
/// Only the client sees this, and it asks again.
pub const GAVE_WAY: Code = Code::new(Page, "gave-way", "Try again.");
pub const UNFINISHED: Code = Code::new(
    Page,
    "unfinished",
    "Look at the site before you repeat it. To give it longer, wait for what shows that it is done. \
     If the request is meant to stay open, call page.evaluate(\"stop()\") before you leave the page.",
);
pub const MISSED: Code = Code::new(Page, "missed", "Look at the page before you try again.");
pub const BROWSER_PROMPT: Code = Code::new(Page, "browser-prompt", "Ask the user to answer it, or use a new tab.");
pub const DIALOG_OPEN: Code =
    Code::new(Page, "dialog-open", "Answer it: await (await tab.getJsDialog()).accept(), or .dismiss().");
pub const NO_DIALOG: Code =
    Code::new(Page, "no-dialog", "tab.getJsDialog() gives the dialog that is open now, if any.");
pub const NAVIGATION: Code = Code::new(Page, "navigation", "Check the address, and that its server is running.");
pub const PAGE_THREW: Code = Code::new(
    Page,
    "page-threw",
    "The function runs in the page: it sees none of the cell's variables, only its argument.",
);
pub const FRAME_DETACHED: Code = Code::new(Page, "frame-detached", "Find the frame again, or use frameLocator().");
/// The command never ran.
pub const DOCUMENT_GONE: Code = Code::new(Page, "document-gone", "Wait for the new page to load, then try again.");
/// The command may have run.
pub const DOCUMENT_LOST: Code = Code::new(Page, "document-lost", "Wait for the new page to load, then look at it.");
pub const NO_SUCH_TOOL: Code = Code::new(Page, "no-such-tool", "Call fetchTools() again, and read its description().");
pub const NOT_KEPT: Code = Code::new(Page, "not-kept", "Read it sooner, before the page goes on.");
pub const DOWNLOAD: Code = Code::new(Page, "download", "Start the download again.");
pub const REFUSED: Code = Code::new(Page, "refused", "Check the call's arguments against what the page holds now.");
