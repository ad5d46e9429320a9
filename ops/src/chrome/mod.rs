//! The user's own Chrome: the extension, its native host, and how a session finds them.

pub mod families;
