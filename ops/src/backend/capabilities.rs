//! All that the code above may know of a backend.

#[derive(Debug, Clone, Copy)]
pub struct Capabilities {
    /// Codex's name for its kind.
    pub kind: &'static str,
    /// What a list of browsers calls it.
    pub label: &'static str,
    /// Every tab and download is the session's, and the browser ends with it. In any other, a person may be at work.
    pub is_exclusive: bool,
    /// The browser may hold the user's logins, which makes the policy's defaults strict.
    pub holds_logins: bool,
    /// We are attached to each new tab and service worker, which waits until it has been set up.
    pub auto_attaches: bool,
    /// A pop-up's first page may run before we are attached, so it is loaded again if scripts must run first.
    pub restarts_popups: bool,
    /// Tabs in the background are drawn like the one in front.
    pub draws_background_tabs: bool,
    /// It runs on this machine, so a file's path is worth a try, though it may be kept from our files.
    pub may_read_local_files: bool,
    /// A page is sure to get a file of this machine by its path.
    pub reads_local_files: bool,
    /// Sessions can take turns with the browser, each in a context of its own.
    pub has_contexts: bool,
    /// It takes `Relay` commands: it reads the history, holds pop-ups, groups tabs and shows a hand-off's step.
    pub has_native_host: bool,
    pub blocking: Blocking,
    /// `None` where only the browser can tell.
    pub has_windows: Option<bool>,
}

/// What keeps pages from denied sites.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blocking {
    /// The flags that the browser was started with.
    Flags,
    /// The extension's rules.
    Extension,
    /// Our own answer to each request.
    Interception,
}

impl Capabilities {
    pub fn is_headless(&self) -> bool {
        self.has_windows == Some(false)
    }

    /// Only of a headless browser do we know that its clipboard is nobody else's.
    pub fn shares_system_clipboard(&self) -> bool {
        !self.is_headless()
    }
}
