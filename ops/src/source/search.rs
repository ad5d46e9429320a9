//! Finds the lines that mention an element or a style, since neither has a stack.

use regex::{Regex, escape};
use serde::Deserialize;

use super::place::excerpt;
use super::{Place, Script};
use crate::text::without_tokens;

/// With more, the name is too common to point anywhere.
const MOST_MENTIONS: usize = 2;

/// What a source would say of an element.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mention {
    /// The end of a file's address.
    File(String),
    Id(String),
    Class(String),
    /// A class of a CSS module, as in `styles.banner`.
    Member(String),
    Text(String),
    /// The name of a framework's component.
    Component(String),
    Declaration {
        selector: String,
        property: String,
    },
}

impl Mention {
    /// The components that a framework's message names, as in `<Cart>` or "the render method of `Cart`".
    pub fn components_in(message: &str) -> Vec<Self> {
        let is_name = |word: &&str| word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphanumeric);
        let marked = message
            .match_indices(['<', '`'])
            .filter_map(|(index, _)| message[index + 1..].split(['>', '`', ' ']).next());
        let callers = message.split("called by ").skip(1).filter_map(|rest| rest.split('.').next());
        marked.chain(callers).filter(is_name).take(MOST_MENTIONS).map(|name| Self::Component(name.to_owned())).collect()
    }

    /// A file by its path, and then by its name.
    pub fn of_address(address: &str) -> Vec<Self> {
        let Ok(url) = url::Url::parse(address) else { return Vec::new() };
        let path = url.path().trim_matches('/');
        let name = path.rsplit('/').next().filter(|name| name.contains('.'));
        [path].into_iter().chain(name).filter(|it| !it.is_empty()).map(|it| Self::File(it.to_owned())).collect()
    }

    /// The first group is where the place is.
    fn pattern(&self) -> String {
        match self {
            Self::File(name) => format!(r#"[/"'`(=]({})"#, escape(name)),
            Self::Id(id) => format!(r#"(?-u:\b)(id)\s*[=:]\s*\{{?["'`]{}["'`]"#, escape(id)),
            Self::Class(name) => {
                format!(r#"(?-u:\b)(class)(?:Name)?\s*[=:]\s*\{{?["'`](?:[^"'`\n]* )?{}[ "'`]"#, escape(name))
            }
            Self::Member(name) => format!(r"(?i-u:styles?|classes|css|\bs)\.({})(?-u:\b)", escape(name)),
            Self::Text(text) => format!("({})", escape(text)),
            Self::Component(name) => format!(r"(?-u:\b)(?:function|const|let|class) ({})(?-u:\b)", escape(name)),
            Self::Declaration { selector, property } => {
                // A minifier changes the spaces, and scoped styles add attributes.
                let last = selector.split('[').next().unwrap_or(selector).rsplit([' ', '>', '+', '~']).next();
                let last = escape(last.unwrap_or(selector));
                format!(r"{last}(?:[^-0-9A-Za-z_{{}};][^{{}};]*)?\{{(?:[^{{}}]*[;\s/])?({})\s*:", escape(property))
            }
        }
    }

    /// Where the first of `mentions` that is rare enough stands in the files of `scripts`.
    pub fn find<'a>(mentions: &[Self], scripts: impl Iterator<Item = &'a Script> + Clone) -> Vec<Place> {
        let places_of = |mention: &Self| {
            let pattern = Regex::new(&mention.pattern()).ok()?;
            let mut places: Vec<Place> = Vec::new();
            for script in scripts.clone() {
                for (file, text, first_line) in script.own_files() {
                    for found in pattern.captures_iter(text).filter_map(|found| found.get(1)).take(MOST_MENTIONS + 1) {
                        let place =
                            Place { caveat: script.caveat(), ..place_in(file, text, found.start(), first_line) };
                        places.extend((!places.contains(&place)).then_some(place));
                    }
                }
            }
            (1..=MOST_MENTIONS).contains(&places.len()).then_some(places)
        };
        mentions.iter().find_map(places_of).unwrap_or_default()
    }
}

fn place_in(file: &str, text: &str, index: usize, first_line: u32) -> Place {
    let start = text[..index].rfind('\n').map_or(0, |end| end + 1);
    let column = text[start..index].encode_utf16().count() as u32;
    Place {
        file: without_tokens(file),
        line: Some(first_line + text[..start].matches('\n').count() as u32 + 1),
        column: Some(column + 1),
        code: text[start..].lines().next().and_then(|line| excerpt(line, column)),
        ..Place::default()
    }
}
