//! What we say to the page engine, and what it answers. `js/page/protocol.d.ts` describes each operation.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::located::Located;
use crate::codes;
use crate::error::Error;
use crate::input::Point;
use crate::json::Raw;
use crate::tab::document::NodeId;

#[derive(Clone, Copy, Serialize)]
pub struct Call<'a> {
    pub steps: &'a [Raw],
    pub strict: bool,
    pub operation: Operation<'a>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub describes: bool,
}

#[derive(Serialize)]
pub struct Blocked<'a> {
    #[serde(flatten)]
    pub call: Call<'a>,
    pub problem: &'a Problem,
    pub owner: Option<NodeId>,
}

/// The read-only operations, which the client may therefore request directly.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "camelCase")]
pub enum Query {
    Count,
    Read { what: String, name: Option<String> },
    Expect { matcher: Value },
    Highlight { key: Option<String>, style: Option<String> },
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(tag = "op", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Operation<'a> {
    Nodes,
    Node {
        state: ElementState,
    },
    Box {
        reveal: bool,
    },
    Tree {
        keeps_columns: bool,
        for_ai: bool,
        boxes: bool,
    },
    View(Walk),
    Content,
    Table {
        held: NodeId,
    },
    SelectStretch(&'a Stretch),
    Aim {
        #[serde(flatten)]
        aim: Aim,
        enabled: bool,
        trial: bool,
        no_scroll: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        position: Option<Point>,
    },
    Fill {
        value: &'a str,
        force: bool,
    },
    Focus {
        for_typing: bool,
    },
    Blur,
    SelectText {
        force: bool,
    },
    CheckState {
        #[serde(skip_serializing_if = "Option::is_none")]
        awaited: Option<AwaitedState>,
    },
    Activate,
    WatchDrag {
        is_source: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        position: Option<Point>,
    },
    Drop {
        files: &'a [Raw],
        data: &'a BTreeMap<String, String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        position: Option<Point>,
    },
    SelectOption {
        choices: &'a Raw,
        force: bool,
    },
    FileInput {
        count: usize,
        folder: bool,
    },
    SetFiles {
        files: &'a [Raw],
    },
    #[serde(untagged)]
    Query(&'a Query),
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct AwaitedState {
    pub checked: bool,
    pub milliseconds: u128,
}

/// `Walk` in `js/page/protocol.d.ts`.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Walk {
    pub purpose: Purpose,
    pub quota: Option<usize>,
    pub only_controls: bool,
    pub from: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Overview,
    Changes,
    Screen,
    Reading,
}

/// `Stretch` in `js/page/protocol.d.ts`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Stretch {
    text: String,
    prefix: String,
    suffix: String,
    caret: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Aim {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gesture: Option<Gesture>,
    pub force: bool,
    pub attempt: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AimThrough {
    pub no_scroll: bool,
    pub owner: NodeId,
    pub point: Point,
    #[serde(flatten)]
    pub aim: Aim,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Gesture {
    Hover,
    Mouse,
    Tap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ElementState {
    Attached,
    Detached,
    Visible,
    Hidden,
    Enabled,
    Disabled,
    Editable,
    Stable,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reply<T> {
    Done(T),
    /// `Done`, for a call that `describes`.
    Located(Box<Located>, T),
    NotReady(Problem),
    Failed(Problem),
    EnterFrame {
        node: NodeId,
        consumed: usize,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Hit,
    Download,
    Slipped,
    Unseen,
    Swallowed(Problem),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Problem {
    code: String,
    message: String,
    /// In place of the code's usual one.
    #[serde(skip_serializing)]
    hint: Option<String>,
}

impl Operation<'_> {
    /// The JSON of the answer when a frame on the way is not there, for the operations that do not wait for it.
    pub fn when_absent(&self) -> Option<&'static str> {
        match self {
            Self::Query(Query::Count) => Some("0"),
            Self::Query(Query::Read { what, .. }) if what == "isVisible" => Some("false"),
            Self::Query(Query::Read { what, .. }) if what.starts_with("all") => Some("[]"),
            Self::Nodes => Some("[]"),
            Self::Node { state: ElementState::Hidden | ElementState::Detached } => Some("null"),
            _ => None,
        }
    }

    /// Whether the engine itself changes the page for it, in a way that must not be repeated.
    pub fn changes_page(&self) -> bool {
        matches!(
            self,
            Self::Fill { .. } | Self::SelectOption { .. } | Self::SetFiles { .. } | Self::Drop { .. } | Self::Activate
        )
    }
}

impl Problem {
    pub fn frame_not_loaded() -> Self {
        Self { code: "missing".into(), message: "is in a frame that has not loaded".into(), hint: None }
    }

    pub fn to_error(&self, subject: &str) -> Error {
        let code = match self.code.as_str() {
            "ambiguous" => return codes::AMBIGUOUS.error(format!("strict mode violation: {subject} {}", self.message)),
            "expectation" => return codes::EXPECTATION.error(format!("{subject}: {}", self.message)),
            "missing" => codes::MISSING,
            "hidden" => codes::HIDDEN,
            "disabled" => codes::DISABLED,
            "readonly" => codes::READONLY,
            "moving" => codes::MOVING,
            "covered" => codes::COVERED,
            "outside-viewport" => codes::OUTSIDE_VIEWPORT,
            "unreachable" => codes::UNREACHABLE,
            "detached" => codes::DETACHED,
            "stale-ref" => codes::STALE_REF,
            "no-such-option" => codes::NO_SUCH_OPTION,
            "wrong-element" => codes::WRONG_ELEMENT,
            "bad-selector" => codes::BAD_SELECTOR,
            "bad-value" => codes::BAD_VALUE,
            _ => codes::WRONG_STATE,
        };
        let error = code.error(format!("{subject} {}", self.message));
        match &self.hint {
            Some(hint) => error.with_hint(hint.clone()),
            None => error,
        }
    }
}
