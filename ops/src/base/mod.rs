//! What every other part uses, and that knows nothing of browsers or rules. The crate's root names these directly.

pub mod clock;
pub mod codes;
pub mod delimited;
pub mod error;
pub mod halves;
pub mod http;
pub mod json;
pub mod located;
pub mod log;
pub mod notice;
pub mod pictures;
pub mod progress;
pub mod scratch;
pub mod sockets;
pub mod stored;
pub mod tab_id;
pub mod text_file;
pub mod watched;

/// The name under which a host's executable is started again, to work for a session.
pub const PROGRAM: &str = "tabshell";

/// How many rounds a seeded test makes: its usual number, times `TABSHELL_FUZZ`.
#[doc(hidden)]
pub fn fuzz_rounds(usual: usize) -> usize {
    usual * std::env::var("TABSHELL_FUZZ").ok().and_then(|factor| factor.parse().ok()).unwrap_or(1)
}
