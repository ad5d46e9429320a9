//! Stands for this whole module in a build without the `desktop` feature.

#[expect(dead_code, reason = "requests are only refused")]
mod request;

pub use request::DesktopRequest;

use crate::error::{Code, Layer, Result};
use crate::policy::Policy;
use crate::progress::Progress;
use crate::services::Services;

const NO_DESKTOP: Code = Code::new(
    Layer::Desktop,
    "no-desktop",
    "The user can build it in, with `cargo install --path runtime --features desktop`.",
);

#[derive(Default)]
pub struct Desktop(());

impl Desktop {
    pub async fn answer(&self, _: &Policy, _: &Services, _: DesktopRequest, _: &Progress) -> Result<String> {
        Err(NO_DESKTOP.error("Desktop control is not available: tabshell was built without its desktop feature"))
    }

    pub fn lasting_targets(&self, _: &DesktopRequest) -> Option<String> {
        None
    }
}
