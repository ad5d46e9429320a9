//! A replay as one file, for someone who has no tabshell.

mod page;
mod video;
