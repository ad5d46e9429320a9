//! Trusted input: the one path by which keys, the mouse and touches reach a page.

mod keyboard;
mod mouse;
pub mod person;

pub use keyboard::KeyboardAction;
pub use mouse::{ButtonDown, Clicks, MouseAction};

/// Sleeps only when the script asked for a pause.
async fn pause(milliseconds: f64) {
    if let Some(length) = std::time::Duration::try_from_secs_f64(milliseconds / 1000.0).ok().filter(|it| !it.is_zero())
    {
        tokio::time::sleep(length).await;
    }
}
