//! A locator's steps as a journal keeps them, and the code that makes them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text::words::literal;

/// There is none for a handle, which means nothing in another session.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[rustfmt::skip]
pub enum Step {
    Selector { selector: String },
    Role {
        role: String,
        name: Option<Pattern>,
        description: Option<Pattern>,
        #[serde(flatten)]
        states: BTreeMap<String, Value>,
    },
    Text { pattern: Pattern },
    Label { pattern: Pattern },
    Attribute { name: String, pattern: Pattern },
    HasText { pattern: Pattern },
    HasNotText { pattern: Pattern },
    Has { steps: Vec<Step> },
    HasNot { steps: Vec<Step> },
    And { steps: Vec<Step> },
    Or { steps: Vec<Step> },
    Within { steps: Vec<Step> },
    Visible { visible: bool },
    Nth { index: i64 },
    Frame,
    Ref { r#ref: String },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Pattern {
    Text { text: String, exact: bool },
    Regex { regex: String, flags: String },
}

/// The steps are a script's or a file's, so this is fit to run only once `Locator::parse` has taken it.
pub fn code_of(steps: &[Step]) -> String {
    steps.iter().map(Step::code).collect::<Vec<_>>().join(".")
}

impl Step {
    fn code(&self) -> String {
        let by_text = |method: &str, pattern: &Pattern| {
            format!("{method}({}{})", pattern.code(), if pattern.is_exact() { ", { exact: true }" } else { "" })
        };
        match self {
            Self::Selector { selector } => format!("locator({})", literal(selector)),
            Self::Role { role, name, description, states } => {
                let texts = [("name", name), ("description", description)];
                let is_exact = name.iter().chain(description).any(Pattern::is_exact);
                let options: Vec<_> =
                    (texts.iter().filter_map(|(key, it)| Some(format!("{key}: {}", it.as_ref()?.code()))))
                        .chain(is_exact.then(|| "exact: true".to_owned()))
                        .chain(states.iter().map(|(key, state)| format!("{key}: {state}")))
                        .collect();
                let options =
                    if options.is_empty() { String::new() } else { format!(", {{ {} }}", options.join(", ")) };
                format!("getByRole({}{options})", literal(role))
            }
            Self::Text { pattern } => by_text("getByText", pattern),
            Self::Label { pattern } => by_text("getByLabel", pattern),
            Self::Attribute { name, pattern } => match name.as_str() {
                "placeholder" => by_text("getByPlaceholder", pattern),
                "alt" => by_text("getByAltText", pattern),
                "title" => by_text("getByTitle", pattern),
                _ => format!("getByTestId({})", pattern.code()),
            },
            Self::HasText { pattern } => format!("filter({{ hasText: {} }})", pattern.code()),
            Self::HasNotText { pattern } => format!("filter({{ hasNotText: {} }})", pattern.code()),
            Self::Has { steps } => format!("filter({{ has: {} }})", code_of(steps)),
            Self::HasNot { steps } => format!("filter({{ hasNot: {} }})", code_of(steps)),
            Self::And { steps } => format!("and({})", code_of(steps)),
            Self::Or { steps } => format!("or({})", code_of(steps)),
            Self::Within { steps } => format!("locator({})", code_of(steps)),
            Self::Visible { visible } => format!("filter({{ visible: {visible} }})"),
            Self::Nth { index: 0 } => "first()".to_owned(),
            Self::Nth { index: -1 } => "last()".to_owned(),
            Self::Nth { index } => format!("nth({index})"),
            Self::Frame => "contentFrame()".to_owned(),
            Self::Ref { r#ref } => format!("ref({})", literal(r#ref)),
        }
    }
}

impl Pattern {
    fn code(&self) -> String {
        match self {
            Self::Text { text, .. } => literal(text),
            Self::Regex { regex, flags } => format!("/{regex}/{flags}"),
        }
    }

    fn is_exact(&self) -> bool {
        matches!(self, Self::Text { exact: true, .. })
    }
}
