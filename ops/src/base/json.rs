//! JSON as it comes from JavaScript.

use std::borrow::Cow;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::codes;
use crate::error::Result;

/// JSON that is passed on unread.
pub type Raw = Box<RawValue>;

/// Bytes within a message. Secrets are never redacted from these.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Bytes {
    pub base64: String,
}

impl Bytes {
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        Self { base64: BASE64_STANDARD.encode(bytes) }
    }
}

/// Parses JSON whose strings may hold half a surrogate pair, as JavaScript's can and Rust's cannot.
pub fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(text).or_else(|cause| match cause.is_syntax().then(|| repair_surrogates(text)) {
        Some(Cow::Owned(repaired)) => serde_json::from_str(&repaired),
        _ => Err(cause),
    })
}

/// Why JSON could not be parsed, naming the parser's limit if that is why.
pub fn explain(cause: &serde_json::Error) -> String {
    cause.to_string().replace("recursion limit exceeded", "it nests past the limit of 127 levels of JSON")
}

/// The same for JSON that no person wrote, where a position would only mislead.
pub fn explain_without_position(cause: &serde_json::Error) -> String {
    explain(cause).trim_end_matches(&format!(" at line {} column {}", cause.line(), cause.column())).to_owned()
}

/// Parses what the browser or a page sent.
pub fn read<T: DeserializeOwned>(text: &str) -> Result<T> {
    parse(text).map_err(|cause| codes::GARBLED.error(format!("the browser sent something unreadable: {cause}")))
}

pub fn write(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| codes::BAD_ARGUMENT.error(cause.to_string()))
}

/// Whether valid JSON has more than `limit` levels of arrays and objects.
pub fn is_deeper_than(limit: usize, text: &str) -> bool {
    let (mut rest, mut depth) = (if text.len() > 2 * limit { text } else { "" }, 0_usize);
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'"' | b'[' | b']' | b'{' | b'}')) {
        let byte = rest.as_bytes()[at];
        rest = &rest[at + 1..];
        match byte {
            b'[' | b'{' if depth == limit => return true,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {
                while let Some((piece, later)) = rest.split_once('"') {
                    rest = later;
                    if piece.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0 {
                        break;
                    }
                }
            }
        }
    }
    false
}

fn repair_surrogates(text: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .expect("a valid pattern")
    });
    ESCAPE.replace_all(
        text,
        |found: &Captures| if found.get(1).is_some() { "\u{fffd}".into() } else { found[0].to_owned() },
    )
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    #[test]
    fn depth_is_that_of_the_value_whatever_its_strings_hold() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..crate::fuzz_rounds(1000) {
            let depth = random.usize(1..12);
            let mut text = || (0..random.usize(..5)).map(|_| random.choice(*b"[]{}\"\\").unwrap() as char).collect();
            let nest = |inner, level| {
                let (first, second): (String, String) = (text(), text());
                if level % 2 == 0 { json!([first, inner, second]) } else { json!({ first: inner, "last": second }) }
            };
            let text = (0..depth).fold(Value::Null, nest).to_string();
            assert!(super::is_deeper_than(depth - 1, &text) && !super::is_deeper_than(depth, &text), "{text}");
        }
    }

    #[test]
    fn any_utf16_string_reads_as_its_lossy_form() {
        let mut random = fastrand::Rng::with_seed(7);
        let alphabet = [0xd83d, 0xde00, 0xdbff, 0xdc00, u16::from(b'\\'), u16::from(b'u'), u16::from(b'd'), 0x416];
        for _ in 0..crate::fuzz_rounds(2000) {
            let units: Vec<u16> = (0..random.usize(..8)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let escaped: String = (units.iter())
                .map(|&unit| if unit == u16::from(b'\\') { r"\\".to_owned() } else { format!("\\u{unit:04x}") })
                .collect();
            assert_eq!(super::parse::<String>(&format!("\"{escaped}\"")).unwrap(), String::from_utf16_lossy(&units));
        }
    }
}
