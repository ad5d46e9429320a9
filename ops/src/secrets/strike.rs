//! Finds a secret's value in text, in the forms that pages, URLs and headers usually give it.

use std::borrow::Cow;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use regex::{Captures, NoExpand, Regex, RegexBuilder};

use crate::codes;
use crate::error::Result;
use crate::json;

/// Any shorter piece of base64 would turn up by chance.
const SHORTEST_BASE64: usize = 8;
/// From this length on, a string that reads as base64 is taken to be a file.
const FILE_LENGTH: usize = 256;
const LARGEST_PATTERN: usize = 256 << 20;

pub struct Needle {
    forms: Regex,
    mark: String,
}

impl Needle {
    pub fn new(name: &str, value: &str) -> Result<Self> {
        let value = value.trim();
        let spelled: String =
            value.split_whitespace().map(spell).collect::<Vec<_>>().join(r"(?:\s|\+|%20|%0a|%0d|%09|\\+[nrt]|&nbsp;)+");
        let hex: String = value.bytes().map(|byte| format!("{byte:02x}")).collect();
        let forms = [format!("(?i:{spelled}|{hex})")].into_iter().chain(base64_cores(value.as_bytes()));
        // The cause would quote the pattern, and so the value.
        let forms = RegexBuilder::new(&forms.collect::<Vec<_>>().join("|")).size_limit(LARGEST_PATTERN).build();
        let forms =
            forms.map_err(|_| codes::BAD_SECRET.error(format!("the secret {name:?} is too long to look for")))?;
        Ok(Self { forms, mark: format!("[secret:{name}]") })
    }

    /// For text that may be too short to strike wherever it occurs. One or two characters are found only in quotes,
    /// and three or four only as a word.
    pub fn for_typed(value: &str, mark: &str) -> Result<Self> {
        let Self { forms, .. } = Self::new(mark, value)?;
        let (narrowed, mark) = match value.chars().count() {
            ..=2 => (format!("[\"'`]{}[\"'`]", spell(value)), format!("\"{mark}\"")),
            3..=4 => (format!(r"(?-u:\b{{start-half}}){}(?-u:\b{{end-half}})", spell(value)), mark.to_owned()),
            _ => return Ok(Self { forms, mark: mark.to_owned() }),
        };
        Ok(Self { forms: Regex::new(&narrowed).unwrap_or(forms), mark })
    }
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
        format!(r"(?:&#0*{point};|&#x0*{point:x};{entity}|{percent}|{units}|\\+u\{{{point:x}\}}|\\*{plain})")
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
    needles.iter().fold(text.into(), |text, needle| match needle.forms.replace_all(&text, NoExpand(&needle.mark)) {
        Cow::Owned(struck) => struck.into(),
        Cow::Borrowed(_) => text,
    })
}

/// Strikes within each string, so that what is left is still JSON, and a body in base64 is still base64.
pub fn from_json(needles: &[Needle], text: &str) -> String {
    static STRING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"("(?:[^"\\]|\\.)*")(:)?"#).expect("a valid pattern"));
    let strike = |found: &Captures| {
        let colon = found.get(2).map_or("", |colon| colon.as_str());
        // A secret that is a plain word must not rename the fields of our own replies.
        let is_field = !colon.is_empty() && found[1].trim_matches('"').bytes().all(|byte| byte.is_ascii_alphabetic());
        let string = json::parse::<String>(&found[1]).ok().filter(|_| !is_field);
        match string.and_then(|string| from_string(needles, &string)) {
            Some(struck) => format!("{}{colon}", serde_json::Value::from(struck)),
            None => found[0].to_owned(),
        }
    };
    STRING.replace_all(text, strike).into_owned()
}

/// `None` if it holds no secret.
fn from_string(needles: &[Needle], string: &str) -> Option<String> {
    let changed = |text: &str| match from_text(needles, text) {
        Cow::Owned(struck) => Some(struck),
        Cow::Borrowed(_) => None,
    };
    let Ok(bytes) = BASE64_STANDARD.decode(string) else { return changed(string) };
    // A form with a file in it is text between stretches of anything.
    let (mut struck, mut has_changed) = (Vec::with_capacity(bytes.len()), false);
    for chunk in bytes.utf8_chunks() {
        let text = changed(chunk.valid());
        has_changed |= text.is_some();
        struck.extend([text.as_deref().unwrap_or(chunk.valid()).as_bytes(), chunk.invalid()].concat());
    }
    // A long key reads as base64 too.
    let is_there_beyond_chance = |needle: &Needle| needle.forms.find_iter(string).any(|found| found.len() >= 16);
    if has_changed {
        Some(BASE64_STANDARD.encode(struck))
    } else if string.len() < FILE_LENGTH || needles.iter().any(is_there_beyond_chance) {
        changed(string)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use base64::prelude::BASE64_URL_SAFE_NO_PAD;
    use serde_json::json;

    use super::*;

    #[test]
    fn each_usual_form_of_any_value_is_struck() {
        let mut random = fastrand::Rng::with_seed(5);
        let alphabet: Vec<char> = "abXY09 \"'\\&<>%+/=$?.*é語😀".chars().collect();
        for _ in 0..40 {
            let middle: String = (0..random.usize(6..14)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let value = format!("q{middle}z");
            let needles = [Needle::new("pw", &value).unwrap()];
            let in_url: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
            let in_html =
                value.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\'', "&#39;");
            let quoted =
                [json!(value).to_string(), format!("{value:?}")].map(|text| text[1..text.len() - 1].to_owned());
            for form in [value.clone(), in_url.replace('+', "%20"), in_url, in_html].into_iter().chain(quoted) {
                let struck = from_json(&needles, &json!({ "text": format!("a: {form}, b") }).to_string());
                assert_eq!(struck, r#"{"text":"a: [secret:pw], b"}"#, "{form}");
            }
            for user in ["", "a:", "an:", "ann:"] {
                let header = format!("Basic {}", BASE64_URL_SAFE_NO_PAD.encode(format!("{user}{value}")));
                assert!(from_text(&needles, &header).contains("[secret:pw]"), "{header}");
            }
        }
    }

    #[test]
    fn a_body_stays_base64_and_fields_keep_their_names() {
        let needles = [Needle::new("pw", "password").unwrap()];
        let body = |text: &str| json!({ "password": BASE64_STANDARD.encode([b"\xff", text.as_bytes()].concat()) });
        assert_eq!(from_json(&needles, &body("p=password&").to_string()), body("p=[secret:pw]&").to_string());
    }

    #[test]
    fn the_longest_value_can_be_looked_for() {
        let value = "é&".repeat(1365);
        assert_eq!(from_text(&[Needle::new("pw", &value).unwrap()], &value), "[secret:pw]");
    }
}
