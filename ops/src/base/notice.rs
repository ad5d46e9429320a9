//! Things that happened beside a cell's own output.

use serde::{Deserialize, Serialize};

/// Something that the author of a cell should hear of, though the cell did not ask.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    /// What it is about.
    pub kind: NoticeKind,
    /// One line. Whatever came from a page is quoted.
    pub text: String,
}

/// What a [`Notice`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NoticeKind {
    /// The browser in use, and what becomes of its tabs.
    Browser,
    /// A tab shows another document.
    Navigation,
    /// A dialog is open.
    Dialog,
    /// A page called for a file chooser, the print dialog or a permission, and got no answer.
    Prompt,
    /// A page opened a tab.
    Popup,
    /// A page started a download.
    Download,
    /// The user acted in a tab of the session's.
    User,
    /// The user pointed at an element in the live view, and said something. Nothing else can give one of this kind.
    Message,
    /// A page threw.
    PageError,
    /// A page's request failed.
    FailedRequest,
    /// The browser did not send a form, since a field is invalid.
    Form,
    /// A page was read or pictured before it had finished loading.
    Loading,
    /// A skill declares the site that a tab has reached.
    Skill,
    /// The policy held something back.
    Policy,
    /// The browser or the kernel was started again.
    Restart,
    /// Output was cut.
    Cut,
    /// Work that a cell left behind failed.
    Warning,
}
