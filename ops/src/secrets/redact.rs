//! Finds a secret's value in text, in the forms that pages, URLs and headers usually give it.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use regex::{Captures, Regex, RegexBuilder};
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::codes;
use crate::error::Result;
use crate::json;

/// Any shorter piece of base64 would turn up by chance.
const SHORTEST_BASE64: usize = 8;
/// A shorter value may be part of ordinary text.
const SHORTEST_UNIQUE: usize = 8;
const LARGEST_PATTERN: usize = 256 << 20;

#[derive(Clone)]
pub struct Needle {
    /// The first group, if there is one, counts only as a whole word or number.
    forms: Arc<Regex>,
    mark: String,
}

impl Needle {
    /// A value that could be a word or a number in ordinary text is found only whole, and in its own letter case.
    pub fn for_stored(name: &str, value: &str) -> Result<Self> {
        let value = value.trim();
        let is_ordinary = value.chars().count() < SHORTEST_UNIQUE
            || value.chars().all(char::is_alphabetic)
            || value.chars().all(char::is_numeric);
        Self::new(value, format!("[secret:{name}]"), is_ordinary)
    }

    fn new(value: &str, mark: String, is_ordinary: bool) -> Result<Self> {
        let spelled: String = (value.split_whitespace().map(spell).collect::<Vec<_>>())
            .join(r"(?:\s|\+|(?i:%20|%0a|%0d|%09)|\\+[nrt]|&nbsp;)+");
        // A field may be given the value twice.
        let plain = if is_ordinary { format!("((?:{spelled})+)") } else { format!("(?i:{spelled})") };
        let hex: String = value.bytes().map(|byte| format!("{byte:02x}")).collect();
        let forms = [plain, format!("(?i:{hex})")].into_iter().chain(base64_cores(value.as_bytes()));
        // The cause would quote the pattern, and so the value.
        let forms = RegexBuilder::new(&forms.collect::<Vec<_>>().join("|")).size_limit(LARGEST_PATTERN).build();
        let forms = forms.map_err(|_| codes::BAD_SECRET.error(format!("the secret {mark} is too long to look for")))?;
        Ok(Self { forms: forms.into(), mark })
    }

    /// For text that may be too short to redact wherever it occurs. One or two characters are found only in quotes,
    /// and three or four only as a word.
    pub fn for_typed(value: &str, mark: &str) -> Result<Self> {
        let anywhere = Self::new(value.trim(), mark.to_owned(), false)?;
        let (narrowed, mark) = match value.chars().count() {
            ..=2 => (format!("[\"'`]{}[\"'`]", spell(value)), format!("\"{mark}\"")),
            3..=4 => (format!(r"(?-u:\b{{start-half}}){}(?-u:\b{{end-half}})", spell(value)), mark.to_owned()),
            _ => return Ok(anywhere),
        };
        Ok(Self { forms: Regex::new(&narrowed).map_or(anywhere.forms, Arc::new), mark })
    }

    pub fn mark(&self) -> &str {
        &self.mark
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.redact(text).is_some()
    }

    fn redact(&self, text: &str) -> Option<String> {
        // Most texts have no match, and preparing for groups costs more than the search.
        if !self.forms.is_match(text) {
            return None;
        }
        let is_value = |found: &Captures| {
            found.get(1).is_none_or(|it| is_whole(&text[..it.start()], it.as_str(), &text[it.end()..]))
        };
        let (mut redacted, mut end) = (String::new(), 0);
        for found in self.forms.captures_iter(text).filter(is_value).map(|found| found.get_match()) {
            redacted.extend([&text[end..found.start()], &self.mark]);
            end = found.end();
        }
        (end > 0).then(|| redacted + &text[end..])
    }
}

/// Whether `found` is no part of a longer word or number.
fn is_whole(before: &str, found: &str, after: &str) -> bool {
    /// The letters and digits of an escape stand for something else.
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:%[[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\[nrt])$").expect("a valid pattern"));
    let continues = |edge: Option<char>, [next, second]: [Option<char>; 2]| match edge {
        Some(edge) if edge.is_numeric() => next.filter(|it| *it != '.').or(second).is_some_and(char::is_numeric),
        // Scripts without letter case mostly have no spaces between their words either.
        edge => [edge, next].iter().all(|it| it.is_some_and(|it| it.is_lowercase() || it.is_uppercase())),
    };
    let (mut back, mut on) = (before.chars().rev(), after.chars());
    let follows_escape = ESCAPE.is_match(&before[before.floor_char_boundary(before.len().saturating_sub(6))..]);
    (follows_escape || !continues(found.chars().next(), [back.next(), back.next()]))
        && !continues(found.chars().last(), [on.next(), on.next()])
}

/// A pattern in which each character may be itself, or escaped as URLs, HTML, JSON or our own quotes do.
fn spell(word: &str) -> String {
    let spell_one = |character: char| {
        if character.is_ascii_alphanumeric() {
            return character.to_string();
        }
        let (plain, point) = (regex::escape(&character.to_string()), u32::from(character));
        let percent: String = character.to_string().bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
        let units: String = character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\+u{unit:04x}")).collect();
        let entity = if "&<>\"'".contains(character) { "|&(?:amp|lt|gt|quot|apos);" } else { "" };
        format!(r"(?:(?i:&#0*{point};|&#x0*{point:x};{entity}|{percent}|{units}|\\+u\{{{point:x}\}})|\\*{plain})")
    };
    word.chars().map(spell_one).collect()
}

/// The base64 that depends on `value` alone, for each of the three places where it can start in a longer text.
fn base64_cores(value: &[u8]) -> impl Iterator<Item = String> {
    (0..3usize).filter_map(|offset| {
        let encoded = BASE64_STANDARD_NO_PAD.encode([&[0; 2][..offset], value].concat());
        let core = encoded.get((offset * 4).div_ceil(3)..(offset + value.len()) * 4 / 3)?;
        (core.len() >= SHORTEST_BASE64).then(|| core.replace('+', "(?:[+-]|%2[bB])").replace('/', "(?:[/_]|%2[fF])"))
    })
}

pub fn from_text<'a>(needles: &[Needle], text: &'a str) -> Cow<'a, str> {
    needles.iter().fold(text.into(), |text, needle| needle.redact(&text).map_or(text, Cow::Owned))
}

/// Strikes within each string of a message, so that what is left is still JSON. `None` if it holds no secret.
///
/// [`json::Bytes`] stay as they are, since they may be on their way to a file. They gain a `redactedText`.
pub fn from_json(needles: &[Needle], message: &str) -> Option<String> {
    from_tokens(message, |field, token| {
        let string = json::parse::<String>(token).ok()?;
        match (field == Some("base64")).then(|| BASE64_STANDARD.decode(&string).ok()).flatten() {
            Some(bytes) => {
                let text = from_string(needles, &String::from_utf8_lossy(&bytes))?;
                Some(format!(r#"{token},"redactedText":{}"#, Value::from(text)))
            }
            None => Some(Value::from(from_string(needles, &string)?).to_string()),
        }
    })
}

/// A string that is itself JSON, such as a response's body, stays JSON.
fn from_string(needles: &[Needle], string: &str) -> Option<String> {
    let Cow::Owned(redacted) = from_text(needles, string) else { return None };
    if !string.trim_start().starts_with(['{', '[']) || json::parse::<IgnoredAny>(string).is_err() {
        return Some(redacted);
    }
    from_tokens(string, |_, token| {
        let text = json::parse::<String>(token).unwrap_or_else(|_| token.to_owned());
        Some(Value::from(from_string(needles, &text)?).to_string())
    })
}

/// Offers each string and number of a JSON text to `replace`, with the name of the field that it is the value of.
fn from_tokens(json: &str, replace: impl Fn(Option<&str>, &str) -> Option<String>) -> Option<String> {
    // Without groups, which would take a far slower engine over each long string.
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|-?[0-9][0-9.eE+-]*"#).expect("a valid pattern"));
    let (mut replaced, mut end, mut field) = (String::new(), 0, None);
    for token in TOKEN.find_iter(json) {
        // A secret that is a plain word must not rename a field.
        if let Some(value) = json[token.end()..].trim_start().strip_prefix(':')
            && let name = token.as_str().trim_matches('"')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
        {
            field = Some((name, json.len() - value.trim_start().len()));
            continue;
        }
        let field = field.filter(|(_, value_start)| *value_start == token.start()).map(|(name, _)| name);
        if let Some(replacement) = replace(field, token.as_str()) {
            replaced.extend([&json[end..token.start()], &replacement]);
            end = token.end();
        }
    }
    (end > 0).then(|| replaced + &json[end..])
}

#[cfg(test)]
mod tests {
    use base64::prelude::BASE64_URL_SAFE_NO_PAD;
    use serde_json::json;

    use super::*;

    #[test]
    fn each_usual_form_of_any_value_is_redacted() {
        let mut random = fastrand::Rng::with_seed(5);
        let alphabet: Vec<char> = "abXY09 \"'\\&<>%+/=$?.*é語😀".chars().collect();
        for _ in 0..40 {
            let middle: String = (0..random.usize(6..14)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let value = format!("q{middle}z");
            let needles = [Needle::for_stored("pw", &value).unwrap()];
            let in_url: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
            let in_html =
                value.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\'', "&#39;");
            let quoted =
                [json!(value).to_string(), format!("{value:?}")].map(|text| text[1..text.len() - 1].to_owned());
            for form in [value.clone(), in_url.replace('+', "%20"), in_url, in_html].into_iter().chain(quoted) {
                let redacted = from_json(&needles, &json!({ "text": format!("a: {form}, b") }).to_string());
                assert_eq!(redacted.unwrap(), r#"{"text":"a: [secret:pw], b"}"#, "{form}");
            }
            for user in ["", "a:", "an:", "ann:"] {
                let header = format!("Basic {}", BASE64_URL_SAFE_NO_PAD.encode(format!("{user}{value}")));
                assert!(from_text(&needles, &header).contains("[secret:pw]"), "{header}");
            }
        }
    }

    #[test]
    fn bytes_stay_as_they_are_and_fields_keep_their_names() {
        let needles = [Needle::for_stored("pw", "password").unwrap()];
        let base64 = BASE64_STANDARD.encode(b"\xffp=password&");
        let redacted = from_json(&needles, &json!({ "password": { "base64": base64 } }).to_string());
        let expected = json!({ "password": { "base64": base64, "redactedText": "\u{fffd}p=[secret:pw]&" } });
        assert_eq!(redacted, Some(expected.to_string()));
    }

    #[test]
    fn an_ordinary_value_is_redacted_only_whole() {
        let needles =
            [("pin", "4711"), ("user", "admin")].map(|(name, value)| Needle::for_stored(name, value).unwrap());
        for text in ["Order 104711", "4711.50 EUR", "0.4711", "47110", "/Admin/users", "administration", "sysadmin"] {
            assert_eq!(from_text(&needles, text), text);
        }
        for text in ["PIN: 4711.", "a%204711", "x4711", "47114711", "\\nadmin", "admin@host", "名admin前"] {
            assert!(from_text(&needles, text).contains("[secret:"), "{text}");
        }
    }

    #[test]
    fn json_within_a_string_stays_json() {
        let needles = [Needle::for_stored("pin", "4711").unwrap()];
        let message = |body: Value| json!([4711, body.to_string()]).to_string();
        let redacted = from_json(&needles, &message(json!({ "id": 104711, "pin": 4711, "all": [4711, "a 4711"] })));
        let expected = json!({ "id": 104711, "pin": "[secret:pin]", "all": ["[secret:pin]", "a [secret:pin]"] });
        assert_eq!(redacted, Some(message(expected)));
    }

    #[test]
    fn the_longest_value_can_be_looked_for() {
        let value = "é&".repeat(1365);
        assert_eq!(from_text(&[Needle::for_stored("pw", &value).unwrap()], &value), "[secret:pw]");
    }
}
