//! Redacts credentials by how they look, or by the name that stands before them.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::MASK;

/// How the name of a credential ends. The short words must stand alone, since `ISSN` is no secret.
pub const SECRET_NAME: &str = concat!(
    r"(?:(?i-u:pass(?:word|wd|phrase|code)|pwd|secret|token|otp|cv[cv]|authorization|cookie|jwt|session[_-]?id",
    r"|(?:api|secret|private|access)[ _-]?key|(?:\b|_)(?:iban|ssn))|[a-z](?:Iban|IBAN|Ssn|SSN))",
);

/// Of a card's or an account's number.
const FEWEST_DIGITS: usize = 8;

pub fn is_secret_name(name: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{SECRET_NAME}$")));
    NAME.is_match(name)
}

/// Whether a header's whole value is a credential. A server's `WWW-Authenticate` only asks for one.
pub fn is_secret_header(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    is_secret_name(&name)
        || ["-key", "-auth", "-signature", "-session", "csrf", "xsrf"].iter().any(|end| name.ends_with(end))
}

/// For any text: card and account numbers, and tokens of a well-known form.
pub fn redact_by_form(text: &str) -> String {
    static FORMS: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            r"(?<card>[2-6]\d{13,18}|[2-6]\d{3}[ +-]\d{4}[ +-]\d{4}[ +-]\d{2,7}|3\d{3}[ +-]\d{6}[ +-]\d{4,5})\b",
            r"(?<iban>[A-Z]{2}\d\d(?:[ +]?[A-Z\d]{4}){2,7}(?:[ +]?[A-Z\d]{1,3})?)\b",
            r"(?<before>Bearer |(?:reset|reset[-_]password|verify|confirm|activate|invite|magic[-_]link)/)(?<token>[\w.~+=-]{10,})",
            r"eyJ[\w-]+\.[\w-]+\.[\w-]*|(?:gh[pousr]|github_pat|[sr]k_live|[sr]k_test)_\w{16,}|AKIA[A-Z\d]{16}",
            r"(?:sk|xox[abps]|glpat)-(?<key>[\w-]{20,})",
        ];
        pattern(&format!(r"(?-u)\b(?:{})", forms.join("|")))
    });
    // Most texts have none, and a short session then need not compile the pattern.
    let marks = [
        "Bearer ", "eyJ", "AKIA", "k-", "k_", "gh", "xox", "pat", "reset", "verify", "confirm", "activate", "invite",
        "magic",
    ];
    if text.bytes().filter(u8::is_ascii_digit).nth(FEWEST_DIGITS - 1).is_none()
        && !marks.iter().any(|it| text.contains(it))
    {
        return text.to_owned();
    }
    let redact = |found: &Captures| {
        let group = |name| found.name(name).map(|group| group.as_str());
        let is_secret = group("card").is_none_or(passes_luhn_check)
            && group("iban").is_none_or(passes_iban_check)
            && group("token").or(group("key")).is_none_or(is_random);
        if is_secret { format!("{}{MASK}", group("before").unwrap_or_default()) } else { found[0].to_owned() }
    };
    FORMS.replace_all(text, redact).into_owned()
}

/// For what a script prints: a credential after its name, as headers, JSON, `console.log` and snapshots show one.
pub fn redact_by_name(text: &str) -> Cow<'_, str> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        // The text may have been cut within the string.
        let string = r#"(?:"(?:[^"\\\n]|\\.)+"?|'(?:[^'\\\n]|\\.)+'?)"#;
        // Without quotes it must have a digit, or `Password: required` would be one.
        let bare = r"(?:[A-Za-z_.+/-]*[0-9][0-9A-Za-z_.+/=%~-]{5,}|[A-Za-z_.+/-]{5,}[0-9][0-9A-Za-z_.+/=%~-]*)";
        let value = r#"(?-u:\b)value["']?:\s*"#;
        let forms = [
            format!(r#"({SECRET_NAME}(?:["']?\s*(?::|=>?)\s*|["'],\s*["']?{value})){string}()"#),
            format!(r#"(\[\s*["'][a-zA-Z-]*(?i-u:cookie|authorization|-token|-key)["'],\s*){string}()"#),
            format!(r#"({value}){string}(,\s*["']?domain["']?:)"#),
            r"((?m:^)[ <>]*(?i-u:(?:set-)?cookie|authorization): )[^\n]+()".to_owned(),
            format!(r#"({SECRET_NAME}(?:\\?")?(?: \[[^\]\n]*\])* ?[:=] ?(?:\\")?){bare}()"#),
        ];
        pattern(&forms.join("|"))
    });
    if !text.contains([':', '=', ',']) {
        return text.into();
    }
    NAMED.replace_all(text, |found: &Captures| {
        let mut around = found.iter().skip(1).flatten().map(|group| group.as_str());
        let (before, after) = (around.next().unwrap_or_default(), around.next().unwrap_or_default());
        let quote = found[0][before.len()..].get(..1).filter(|first| ["\"", "'"].contains(first)).unwrap_or_default();
        format!("{before}{quote}{MASK}{quote}{after}")
    })
}

/// Neither plain words nor a plain number.
fn is_random(text: &str) -> bool {
    let has_letter = text.contains(|it: char| it.is_ascii_alphabetic());
    has_letter && text.contains(|it: char| it.is_ascii_digit() || it.is_ascii_uppercase())
}

fn passes_luhn_check(number: &str) -> bool {
    let digits = number.chars().rev().filter_map(|digit| digit.to_digit(10));
    let terms = digits.zip([1, 2].into_iter().cycle()).map(|(digit, weight)| digit * weight);
    terms.map(|term| term / 10 + term % 10).sum::<u32>().is_multiple_of(10)
}

fn passes_iban_check(iban: &str) -> bool {
    let (head, account) = iban.split_at(4);
    let digits = account.chars().chain(head.chars()).filter_map(|digit| digit.to_digit(36));
    iban.len() >= 15 && digits.fold(0, |rest, digit| (rest * if digit < 10 { 10 } else { 100 } + digit) % 97) == 1
}

/// Spaces are ASCII ones, which compile far quicker.
pub fn pattern(source: &str) -> Regex {
    Regex::new(&source.replace(r"\s", "[[:space:]]")).expect("a valid pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redact(text: &str) -> String {
        redact_by_form(&redact_by_name(text))
    }

    #[test]
    fn credentials_are_redacted_in_their_usual_forms() {
        for (text, expected) in [
            ("{ name: 'sid', value: 'a', domain: 'b' }", "{ name: 'sid', value: '***', domain: 'b' }"),
            (r#"{"name":"jwt","value":"a"}"#, r#"{"name":"jwt","value":"***"}"#),
            (r#"{"access_token": "cut off"#, r#"{"access_token": "***""#),
            (r#""{\"apiKey\":\"k3y-k3y-k3y\"}""#, r#""{\"apiKey\":\"***\"}""#),
            ("[ 'set-cookie', 'a=b' ]", "[ 'set-cookie', '***' ]"),
            ("Cookie: a=b; c=d\nHost: e", "Cookie: ***\nHost: e"),
            ("Your API key: ab12cd34ef, keep it", "Your API key: ***, keep it"),
            ("pay DE89 3704 0044 0532 0130 00 now", "pay *** now"),
            ("sent Bearer abcDEF123456", "sent Bearer ***"),
            ("https://a.test/reset/9f8e7d6c5b4a?x", "https://a.test/reset/***?x"),
        ] {
            assert_eq!(redact(text), expected);
        }
    }

    #[test]
    fn ordinary_text_is_kept() {
        for text in [
            "{ ISSN: '2049-3630', tokens: '12', name: 'a', value: 'b', password: '' }",
            "Password: required, Token: none, [ 'password', 'email' ]",
            "DE89 3704 0044 0532 0130 01 at /confirm/1234567890 and /reset/instructions",
            "sk-learn-is-not-a-key-at-all",
        ] {
            assert_eq!(redact(text), text);
        }
    }
}
