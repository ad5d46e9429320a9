//! Who calls `eval`. Two callers in one folder would otherwise share `tab`, and act on each other's pages.

use std::{env, fmt, fs};

use serde::{Deserialize, Serialize};

/// Where agents' hosts put the id of a conversation for the commands that it runs.
const HOST_VARIABLES: [&str; 6] = [
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT_SESSION_ID",
    "CURSOR_CONVERSATION_ID",
    "OPENCODE_SESSION_ID",
    "PI_SESSION_ID",
];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Caller {
    /// Each variable with its value. An agent that another one started has both.
    Agent(Vec<(String, String)>),
    /// By the process that leads the terminal's session, which is usually its shell.
    Terminal(libc::pid_t),
    Script,
}

impl Caller {
    /// A host's id comes first, since a host may give each command a terminal of its own.
    pub fn of_this_process() -> Self {
        let read = |name: &str| Some((name.to_owned(), env::var(name).ok().filter(|id| !id.is_empty())?));
        let ids: Vec<_> = HOST_VARIABLES.into_iter().filter_map(read).collect();
        if !ids.is_empty() {
            Self::Agent(ids)
        } else if fs::File::open("/dev/tty").is_ok() {
            // SAFETY: The call has no preconditions.
            Self::Terminal(unsafe { libc::getsid(0) })
        } else {
            Self::Script
        }
    }

    /// Whether it can never call again. Only a terminal is known to have closed.
    pub fn has_left(&self) -> bool {
        // SAFETY: The call has no preconditions.
        matches!(self, Self::Terminal(leader) if unsafe { libc::getsid(*leader) } != *leader)
    }
}

impl fmt::Display for Caller {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agent(ids) => {
                let names: Vec<_> = ids.iter().map(|(name, _)| name.as_str()).collect();
                write!(formatter, "an agent, known by its {}", names.join(" and "))
            }
            Self::Terminal(leader) => write!(formatter, "the terminal of process {leader}"),
            Self::Script => formatter.write_str("a script with no terminal"),
        }
    }
}
