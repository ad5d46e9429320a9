//! How text from a page appears in our own messages.

use url::Url;

const QUOTE_LIMIT: usize = 200;
const SECRET_WORDS: [&str; 9] = ["token", "secret", "pass", "key", "code", "auth", "sig", "session", "otp"];

/// One bounded line in quotes, with control characters escaped, so that it cannot pass for our own words.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(QUOTE_LIMIT) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// A URL in quotes, without the credentials that it may carry.
pub fn quote_url(address: &str) -> String {
    let Ok(mut url) = Url::parse(address) else { return quote(address) };
    // This fails only for URLs that cannot hold a password.
    let _ = url.set_password(None);
    url.set_query(url.query().map(mask_parameters).as_deref());
    url.set_fragment(url.fragment().map(mask_parameters).as_deref());
    quote(url.as_str())
}

/// Whether a character would break a line, turn text around, hide from a person, or be obeyed by a terminal.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

fn mask_parameters(parameters: &str) -> String {
    let mask = |pair: &str| match pair.split_once('=') {
        Some((name, _)) if SECRET_WORDS.iter().any(|word| name.to_ascii_lowercase().contains(word)) => {
            format!("{name}=***")
        }
        _ => pair.to_owned(),
    };
    parameters.split('&').map(mask).collect::<Vec<_>>().join("&")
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
    }
}
