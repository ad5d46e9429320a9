//! The words in which rules, questions and errors speak of what a script may do. Nothing here decides anything.

pub mod link_local;
pub mod pattern;
pub mod permission;
pub mod question;
pub mod view_address;
