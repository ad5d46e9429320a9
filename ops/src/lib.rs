//! The privileged side of tabshell: every decision about the browser and files is made here.

mod codes;
mod config;
mod error;
mod notice;
mod policy;
mod progress;
mod scratch;

pub use config::{Config, FileRules};
pub use error::{Code, Error, Layer, Outcome, Result};
pub use notice::{Notice, NoticeKind};
pub use policy::Files;
pub use progress::Progress;

/// One session's browser and rights.
pub struct Ops {
    files: Files,
    _scratch: scratch::Scratch,
}

impl Ops {
    /// Starts nothing: the browser is launched by the first request that needs it.
    ///
    /// `on_event` gets the JSON text of each event for the client. It must not block.
    pub fn new(config: Config, _on_event: impl Fn(String) + Send + Sync + 'static) -> Result<Self> {
        let scratch =
            scratch::Scratch::create(&config.scratch_root).map_err(|cause| codes::FILE.error(cause.to_string()))?;
        Ok(Self { files: Files::new(&config.files, &scratch.temporary_folder())?, _scratch: scratch })
    }

    /// Answers one request of the client's, JSON text to JSON text. Dropping the future cancels it.
    pub async fn call(&self, _request: &str, progress: &Progress) -> Result<String> {
        let _ = (progress.cell_deadline(), Progress::set_obstacle, Progress::set_outcome);
        Err(codes::NO_BROWSER.error("this build has no browser backend"))
    }

    /// What has happened since this was last called.
    pub fn take_notices(&self) -> Vec<Notice> {
        Vec::new()
    }

    /// The files that scripts may use.
    pub fn files(&self) -> &Files {
        &self.files
    }

    /// Lets go of whatever only the kernel that has just ended knew of, such as routes and listeners.
    pub async fn forget_client(&self) {}

    /// Ends the browser and waits until it has gone.
    pub async fn close(&self) {}
}
