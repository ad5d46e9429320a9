//! How text from a page appears in our own messages.

pub mod words;

use std::sync::LazyLock;

use regex::{Captures, Regex};

const QUOTE_LIMIT: usize = 200;
const SECRET_WORDS: &str = "token|secret|pass|pwd|key|code|auth|sig|session|otp|jwt|ticket|credential|saml|csrf|xsrf";

/// One bounded line in quotes, with control characters escaped, so that it cannot pass for our own words.
pub fn quote(text: &str) -> String {
    quote_start(text, QUOTE_LIMIT)
}

/// The first `length` characters in quotes, escaped, with a mark if there are more.
pub fn quote_start(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// A page's text on one line of at most `length` bytes, with each run of spaces as one.
pub fn one_line(text: &str, length: usize) -> String {
    let mut line = String::new();
    for word in text.split(|it: char| it.is_whitespace() || is_unprintable(it)).filter(|word| !word.is_empty()) {
        line.extend([if line.is_empty() { "" } else { " " }, &word[..word.ceil_char_boundary(length + 1)]]);
        if line.len() > length {
            break;
        }
    }
    shortened(&line, length)
}

/// The first `length` bytes, with a mark if there are more.
pub fn shortened(text: &str, length: usize) -> String {
    match text.floor_char_boundary(length) {
        end if end < text.len() => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    }
}

/// A URL in quotes, without the credentials that it may carry.
pub fn quote_url(address: &str) -> String {
    quote(&without_tokens(address))
}

/// Masks the passwords and tokens of every URL in a text.
pub fn without_tokens(text: &str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let parameter = format!(r#"(?i:([?&#;][\w.%\[\]-]*(?:{SECRET_WORDS})[\w.%\[\]-]*=))[^&#\s"'\\]+"#);
        let (password, web_token) = (r"(://[^/?#:@\s]*):[^/?#\s]*(@)", r"([/=#])eyJ[\w-]+\.[\w-]+\.[\w-]*");
        Regex::new(&[&parameter, password, web_token].join("|").replace(r"\w", "0-9A-Za-z_")).expect("a valid pattern")
    });
    if !text.contains(['=', '@']) && !text.contains("eyJ") {
        return text.to_owned();
    }
    let mask = |found: &Captures| match (found.get(2), found.get(1).or(found.get(4))) {
        (Some(user), _) => format!("{}@", user.as_str()),
        (_, before) => format!("{}***", before.map_or("", |before| before.as_str())),
    };
    TOKEN.replace_all(text, mask).into_owned()
}

/// Whether a character would break a line, turn text around, hide from a person, or be obeyed by a terminal.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// The end of a file's name, which has its extension, short enough for any file system.
pub fn short_name(name: &str) -> &str {
    const LONGEST: usize = 180;
    &name[name.ceil_char_boundary(name.len().saturating_sub(LONGEST))..]
}

/// One argument of a shell's command.
pub fn shell_word(text: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_./:".contains(character);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_stays_on_one_line() {
        assert_eq!(quote("a\n\x1b[2J\"b\""), r#""a\n\u{1b}[2J\"b\"""#);
    }

    #[test]
    fn credentials_leave_a_url() {
        let shown = quote_url("https://ann:pw@example.com/a?q=1&Access_Token=abc#id_token=x");
        assert_eq!(shown, r#""https://ann@example.com/a?q=1&Access_Token=***#id_token=***""#);
        assert_eq!(without_tokens("at a.test/in/eyJa.eyJb.c?key=1 and key=2"), "at a.test/in/***?key=*** and key=2");
    }
}
