//! From a position in the code that a page runs to the line that its author wrote. It knows nothing of browsers.

mod listing;
mod names;
mod place;
mod script;
mod search;
mod stack;

pub use listing::{Files, Listing};
pub use names::is_library;
pub use place::{Detail, Place, write_stack};
pub use script::{MapLink, Script};
pub use search::Mention;
pub use stack::{CallSite, Part, parts_of};
