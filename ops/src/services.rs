//! What the browsers of one session have in common.

use std::sync::Arc;

use crate::journal::Journal;
use crate::outbox::Outbox;
use crate::policy::controls::Controls;
use crate::scratch::Scratch;
use crate::secrets::Secrets;

#[derive(Clone)]
pub struct Services {
    pub secrets: Arc<Secrets>,
    pub journal: Arc<Journal>,
    pub outbox: Arc<Outbox>,
    pub controls: Arc<Controls>,
    /// Whether a live view can find the session.
    pub is_watchable: bool,
    /// Whether its journal may be made into a skill, and so gets notes.
    pub is_recordable: bool,
    pub scratch: Arc<Scratch>,
}
