//! What a session's host decides before anything starts.

use std::path::PathBuf;

use crate::BrowserChoice;

/// The settings of one session's privileged side.
#[derive(Debug, Clone)]
pub struct Config {
    /// The browser to drive.
    pub browser: BrowserChoice,
    /// The private folder of local sockets, where sessions also take leases on tabs.
    pub sockets: PathBuf,
    /// The browser's executable. It is detected when absent.
    pub chrome: Option<PathBuf>,
    /// Whether the isolated browser shows a window.
    pub headed: bool,
    /// Where each session makes its scratch folder, which holds its temporary files and its browser profile.
    pub scratch_root: PathBuf,
    /// The folders that scripts may use.
    pub files: FileRules,
}

/// The folders that scripts may use, besides the session's temporary one.
#[derive(Debug, Clone, Default)]
pub struct FileRules {
    /// Relative paths start here. It is readable and writable unless it is the home folder or above.
    pub working_folder: PathBuf,
    /// Folders that may be read.
    pub readable: Vec<PathBuf>,
    /// Folders that may be read and written.
    pub writable: Vec<PathBuf>,
    /// Folders that are refused wherever they lie: tabshell's own.
    pub private: Vec<PathBuf>,
    /// Whether a file that the session did not create may be replaced outside `writable`.
    pub overwrite: bool,
}
