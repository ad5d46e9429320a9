//! What a script can ask for, whether it may, and who answers.

mod dispatch;
mod gate;
pub mod request;
mod underway;

pub use gate::{answer, seek_approval};
