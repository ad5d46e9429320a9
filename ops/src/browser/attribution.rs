//! Whether the script or the user has started a download. The browser does not say.

use super::Browser;
use crate::outbox::Topic;
use crate::tab::Tab;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Attribution {
    /// The session is not told of it.
    User,
    /// The session gets a copy, and never cancels it.
    PossiblyScript,
    /// The session gets a copy, and may cancel it.
    ProbablyScript,
    /// The file is taken out of the user's folder.
    Script,
}

impl Attribution {
    /// Attributes a download that begins now in `tab`, or in a tab that the session does not hold.
    pub fn of_download(browser: &Browser, tab: Option<&Tab>) -> Self {
        if browser.capabilities().is_exclusive {
            return Self::Script;
        }
        let Some(tab) = tab else { return Self::User };
        let is_awaited = browser.services.outbox.has_subscriber(tab.id, Topic::Download);
        let state = tab.state.lock();
        let effects = &state.network.effects;
        let is_expected = is_awaited || effects.is_active();
        if !state.person.owns_tab && !state.person.is_handed_off {
            return if is_expected { Self::Script } else { Self::ProbablyScript };
        }
        // The user may click while the script is at work, so no one sign is enough.
        match (effects.is_sending_input(), is_awaited) {
            (true, true) => Self::Script,
            (true, false) => Self::ProbablyScript,
            _ if is_expected => Self::PossiblyScript,
            _ => Self::User,
        }
    }
}
