//! Every cause of failure on this side, with its usual hint.

use crate::error::{Code, Layer::*};

pub const FILE: Code = Code::new(Script, "file", "Check the path. Relative paths start at nodeRepl.cwd.");
pub const FILE_DENIED: Code = Code::new(Policy, "file-denied", "Use a granted folder.");
pub const NO_BROWSER: Code =
    Code::new(Connection, "no-browser", "Install Chrome or Chromium, or set TABSHELL_CHROME to its executable.");
