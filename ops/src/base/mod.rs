//! What every other part uses, and that knows nothing of browsers or rules. The crate's root names these directly.

pub mod codes;
pub mod delimited;
pub mod error;
pub mod http;
pub mod json;
pub mod log;
pub mod notice;
pub mod progress;
pub mod scratch;
pub mod sockets;
pub mod stored;
pub mod tab_id;
pub mod text;
pub mod text_file;
pub mod watched;
