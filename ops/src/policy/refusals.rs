//! The wording that refusals share, whether of a site, an application or a whole browser.

use std::fmt::Display;

use super::Question;
use super::layer::Source;
use crate::codes;
use crate::error::{Code, Error};

pub const NOTHING_LIFTS_IT: &str = "Do the task without it. No flag or approval lifts this rule.";
pub const USER_MAY_CHANGE_IT: &str = "Do the task without it, or ask the user to change the rule.";

/// Scripts written for Codex match on this opening.
const OPENING: &str = "Browser Use rejected this action due to browser security policy. Reason: ";

pub fn refusal(code: Code, reason: impl Display) -> Error {
    code.error(format!("{OPENING}{reason}"))
}

/// For a call that has nothing to do with a browser.
pub fn without_browser_words(error: Error) -> Error {
    match error.message.strip_prefix(OPENING) {
        Some(reason) => Error { message: format!("The policy refused this action: {reason}"), ..error },
        None => error,
    }
}

pub fn browser_switched_off(source: &Source) -> Error {
    refusal(codes::SWITCHED_OFF, format_args!("this browser is turned off by {source}"))
}

/// Worded for when nobody can be asked, which is the only time that a script sees it.
pub fn unapproved(question: Question, source: &Source, flag: &str, is_binding: bool) -> Error {
    let remedy = if is_binding { "cannot lift that rule" } else { "would allow it" };
    let wanted = &question.approval;
    let reason = format_args!("the script needs a person's approval to {wanted}, by {source}; {flag} {remedy}");
    let error = refusal(codes::APPROVAL_NEEDED, reason);
    Error { question: Some(Box::new(question)), ..error }
}

/// For what was [`unapproved`], once the answer is no. Some MCP hosts give that answer themselves, in the same form.
pub fn declined(question: &Question, unapproved: &Error) -> Error {
    let wanted = &question.approval;
    let error =
        refusal(codes::DECLINED, format_args!("the user, or their host for them, declined to let the script {wanted}"));
    let Some((_, remedy)) = unapproved.message.rsplit_once("; ") else { return error };
    let hint = format!("{} If the user was shown no question, tell them that {remedy}.", error.hint);
    error.with_hint(hint)
}
