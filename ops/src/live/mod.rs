//! A session's side of the live view. While no view is open, it is one socket that nobody connects to.
//!
//! Sessions that are paused and stopped together, such as a cell's and that of a skill which it calls, are the members
//! of one [`Listing`]. It exchanges lines of JSON with `tabshell watch`: it starts with its [`Summary`], and the
//! peer's [`Opening`] says what follows. `js/watch/protocol.d.ts` has the other end.

mod batch;
mod calls;
mod directory;
mod listing;
mod member;
mod messages;
mod overview;
mod summary;
mod take_over;
mod viewer;
mod visit;

pub use batch::{BatchView, RowEnding};
pub use calls::CallUnderway;
pub use directory::{Directory, Line, Opening};
pub use listing::Listing;
pub(crate) use member::Membership;
pub use messages::Message;
pub use summary::Summary;

pub use crate::rights::view_address::{DeniedPort, TOKEN_START, ViewPorts};
