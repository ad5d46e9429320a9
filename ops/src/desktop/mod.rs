//! Desktop applications: their accessibility trees, their windows and their input.
//!
//! A request passes `answer` (the gates), then `apps` or `driver`. Trees come from the accessibility bus (`tree`), and
//! windows, input and pictures from the X server (`x11`). What a script can do is in `actions`, `reading` and `tables`.

mod actions;
mod answer;
mod apps;
mod bus;
mod catalog;
mod codes;
mod driver;
mod finding;
mod process;
mod reading;
mod request;
mod session;
mod settling;
mod tables;
mod tree;
mod worker;
mod x11;

pub use request::DesktopRequest;
pub use session::Desktop;
