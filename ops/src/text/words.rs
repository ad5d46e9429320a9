//! Makes literals and names of a page's words, which must stay words wherever they are put.

use crate::text::is_unprintable;

const MOST_WORDS: usize = 5;
const LONGEST_WORD: usize = 16;

/// A string in quotes that means the same to JavaScript, JSON and YAML, on one line that shows all it holds.
pub fn literal(text: &str) -> String {
    let escaped = |character: char| match character {
        '\u{feff}' | '\u{fffe}' | '\u{ffff}' => format!("\\u{:04x}", u32::from(character)),
        _ if is_unprintable(character) && character.len_utf16() == 1 => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    };
    serde_json::Value::from(text).to_string().chars().map(escaped).collect()
}

/// The first few plain words of a text, in lower case.
pub fn plain_words(text: &str) -> Vec<String> {
    let words = text.split(|character: char| !character.is_alphanumeric());
    let plain = words.filter(|word| word.is_ascii() && (1..=LONGEST_WORD).contains(&word.len()));
    plain.take(MOST_WORDS).map(str::to_ascii_lowercase).collect()
}

/// A name for an input: a property in a script, and an option on a command line.
pub fn input_name(label: &str, fallback: &str) -> String {
    let words = plain_words(label);
    let mut words = words.iter().skip_while(|word| word.starts_with(|first: char| first.is_ascii_digit()));
    let first = words.next().map_or(fallback, String::as_str).to_owned();
    let name = words.fold(first, |name, word| name + &word[..1].to_ascii_uppercase() + &word[1..]);
    if ["help", "constructor", "toString", "valueOf"].contains(&name.as_str()) { name + "Text" } else { name }
}

/// `name`, or else the first of `name2`, `name3` and so on that is free.
pub fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|candidate| !is_taken(candidate)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_from_its_literal_and_gives_a_plain_name() {
        let alphabet: Vec<char> = "aZ9 \"'`\\\n\r\0\x1b\x7f\u{85}\u{2028}\u{202e}\u{feff}é👩${}*/#:-".chars().collect();
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..2000 {
            let text: String = (0..random.usize(..12)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let written = literal(&text);
            assert!(!written.contains(is_unprintable), "{written}");
            assert_eq!(serde_json::from_str::<String>(&written).unwrap(), text);
            let name = input_name(&text, "text");
            assert!(name.starts_with(char::is_lowercase) && name.chars().all(|it| it.is_ascii_alphanumeric()));
        }
    }
}
