//! Turns a person's demonstration, or a session's journal, into a skill.

use tabshell_ops::Result;
pub use tabshell_ops::record::{Cells, Form, Recording, SkillFolder, Written};

use crate::SessionBuilder;

/// A browser in which a person is being watched.
pub struct Recorder(tabshell_ops::record::Recorder);

impl Recorder {
    /// Opens a tab in front of the person, at an address or else blank, in the browser that the settings name.
    pub async fn start(settings: &SessionBuilder, address: Option<&str>) -> Result<Self> {
        tabshell_ops::record::Recorder::start(settings.prepared_config()?, address).await.map(Self)
    }

    /// Calls `show` after each change, until the person closes the first tab or `stop` is ready.
    pub async fn record(self, stop: impl Future, show: impl FnMut(&Recording)) -> Recording {
        self.0.record(stop, show).await
    }
}
