//! The ways in which a session's hold on a tab ends.

use super::TabId;
pub use crate::cdp::events::Detachment;
use crate::codes;
use crate::error::Error;

#[derive(Debug, Clone, Copy)]
pub enum Ending {
    Closed,
    Finalized {
        closed: bool,
    },
    BrowserDied,
    /// The page did not respond when it was claimed, so it has been released again.
    Unanswering,
    /// The user took every tab back, and has not resumed.
    Stopped,
    /// The user took it back, and it can be claimed again.
    TakenBack,
    /// It is still the session's, and the next call attaches again.
    Detached(Detachment),
}

impl Detachment {
    pub fn ending(self) -> Ending {
        match self {
            Self::Stopped => Ending::Stopped,
            Self::TakenBack => Ending::TakenBack,
            _ => Ending::Detached(self),
        }
    }
}

impl Ending {
    pub fn error(self, tab: TabId) -> Error {
        match self {
            Self::Closed => codes::TAB_CLOSED.error(format!("Tab not found: {tab} has been closed")),
            Self::Finalized { closed } => {
                let fate = if closed { "closed" } else { "released" };
                codes::TAB_FINALIZED
                    .error(format!("Tab not found: {tab} was {fate} when the session's tabs were finalized"))
            }
            Self::BrowserDied => codes::BROWSER_DIED.error(format!("the browser has exited, and tab {tab} with it")),
            Self::Unanswering => codes::TAB_HUNG
                .error(format!(
                    "tab {tab} is not responding, so it was not claimed: it shows a dialog, is running a script of its \
                     own without end, or has been put to sleep"
                ))
                .with_hint("Ask the user to look at it, or open its address in a new tab."),
            Self::Stopped | Self::Detached(Detachment::Stopped) => {
                codes::STOPPED.error(format!("the user has stopped the control of tab {tab}"))
            }
            Self::TakenBack | Self::Detached(Detachment::TakenBack) => {
                codes::TAB_TAKEN_BACK.error(format!("the user has taken tab {tab} back"))
            }
            Self::Detached(Detachment::OffLimits) => codes::TAB_OFF_LIMITS.error(format!(
                "Chrome has detached from tab {tab}, which now shows another extension's frame or a page of the browser's"
            )),
            Self::Detached(Detachment::CalledApplication) => codes::TAB_INTERRUPTED
                .error(format!("Chrome detached from tab {tab} when it followed a link for another application")),
            Self::Detached(Detachment::HostLost) => {
                codes::HOST_LOST.error(format!("the connection to the browser broke while tab {tab} was in use"))
            }
        }
    }

    pub fn is_interruption(self) -> bool {
        matches!(self, Self::Detached(Detachment::CalledApplication))
    }

    pub fn is_gone(&self) -> bool {
        matches!(self, Self::Closed | Self::Finalized { closed: true } | Self::BrowserDied)
    }
}
