//! The causes of failure on the desktop, with their usual hints.

use crate::error::Layer::Desktop;
use crate::error::{Code, Error};

pub const NO_DISPLAY: Code =
    Code::new(Desktop, "no-display", "Run tabshell in an X11 session that has a window manager, with DISPLAY set.");
pub const NO_BUS: Code = Code::new(
    Desktop,
    "no-accessibility-bus",
    "Install at-spi2-core, and run tabshell with the desktop session's DBUS_SESSION_BUS_ADDRESS.",
);
pub const LOCKED: Code = Code::new(Desktop, "screen-locked", "Wait until the user has unlocked it.");

pub const APP_NOT_FOUND: Code =
    Code::new(Desktop, "app-not-found", "cua.listApps() has the ids. cua.computer.launch_app({ app }) starts one.");
pub const LAUNCH_FAILED: Code = Code::new(Desktop, "launch-failed", "Ask the user to start the application.");
pub const APP_CLOSED: Code = Code::new(Desktop, "app-closed", "Start it again, and call cua.getApp().");
pub const APP_HUNG: Code = Code::new(Desktop, "app-hung", "Wait for it, and look at it before you repeat an action.");
pub const APP_SLOW: Code = Code::new(Desktop, "app-slow", "Pass a longer timeout, or use screenshots and points.");
pub const NO_TREE: Code = Code::new(
    Desktop,
    "no-tree",
    "Use screenshots, points and keys. Some, such as Tk, never have one. Qt has one when launch_app starts it.",
);
pub const NO_WINDOW: Code = Code::new(Desktop, "no-window", "cua.listWindows() has the windows that are open.");

pub const STALE_INDEX: Code = Code::new(Desktop, "stale-index", "Call getAXState(), and use an index from that.");
pub const MISSING: Code = Code::new(Desktop, "missing", "Call getAXState() to see what the application shows now.");
pub const AMBIGUOUS: Code = Code::new(Desktop, "ambiguous", "Add a role, a name or nth, or use an index.");
pub const DISABLED: Code = Code::new(Desktop, "disabled", "Do what enables it first.");
pub const OUT_OF_VIEW: Code = Code::new(Desktop, "out-of-view", "Scroll to it first, or take a new screenshot.");
pub const COVERED: Code = Code::new(Desktop, "covered", "Close what is in the way, or ask the user to.");
pub const INPUT_TAKEN: Code =
    Code::new(Desktop, "input-taken", "Try again when the user has finished with the keyboard and the mouse.");
pub const USER_ACTED: Code =
    Code::new(Desktop, "user-acted", "Let the user finish. Then look at the application before you go on.");
pub const SHORTCUT: Code = Code::new(Desktop, "desktop-shortcut", "Use the application's own keys or menus.");
pub const WRONG_ELEMENT: Code = Code::new(Desktop, "wrong-element", "Use the control itself, or click and type.");
pub const NO_EFFECT: Code = Code::new(Desktop, "no-effect", "Look at the application, and try another way.");
pub const REFUSED: Code = Code::new(Desktop, "refused", "Look at the application, and try another way.");

/// Whether it may pass by itself, so that a request waits for that.
pub fn may_pass(error: &Error) -> bool {
    [APP_NOT_FOUND, NO_TREE, NO_WINDOW, MISSING, DISABLED, OUT_OF_VIEW, COVERED, INPUT_TAKEN, NO_EFFECT]
        .into_iter()
        .any(|code| error.is(code))
}
