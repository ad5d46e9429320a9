//! The inputs, secrets and folders that a recording's code needs, and the code for text that follows an input.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

use super::step::Typed;
use super::template::{Part, escaped, regex_code, text_code};
use crate::journal::MASK;
use crate::locator::{Locator, Wording};
use crate::text::without_tokens;
use crate::text::words::{input_name, literal, plain_words, unused};

const LONGEST_SECRET_NAME: usize = 60;
/// In characters. A shorter text turns up by chance in what a page says, and one word of fewer in what it calls things.
const SHORTEST_IN_CONTENT: usize = 3;
const SHORTEST_IN_NAMES: usize = 8;

#[derive(Default)]
pub struct Inputs {
    pub all: Vec<Input>,
    /// With the option that says where each may be typed, unless it is stored already.
    pub secrets: BTreeMap<String, Option<String>>,
    pub readable: BTreeSet<String>,
    /// Numbers that the site made up during the recording, and will make up afresh.
    pub new_ids: BTreeSet<String>,
    /// A user's name is in many an address that another user must go to as well.
    pub is_signing_in: bool,
    skill: String,
    /// Two labels may give one name, as those in another alphabet do.
    secret_labels: BTreeMap<String, String>,
    /// What the page called things before they were typed, and so has not made of any input.
    own_wordings: BTreeSet<String>,
}

pub struct Input {
    pub name: String,
    pub description: String,
    /// What was given in the recording. It is never used in place of a missing value.
    pub example: Option<String>,
    is_login: bool,
}

impl Inputs {
    pub fn new(skill: &str) -> Self {
        Self { skill: skill.to_owned(), ..Self::default() }
    }

    /// Gives the expression for it.
    pub fn add(&mut self, name: String, description: String, example: Option<String>) -> String {
        let name = unused(&name, |name| self.all.iter().any(|input| input.name == name));
        let code = format!("input.{name}");
        self.all.push(Input { name, description, example, is_login: self.is_signing_in });
        code
    }

    pub fn typed(&mut self, label: &str, place: Option<String>, typed: &Typed) -> String {
        let name = match typed {
            Typed::Text(text) if text.is_empty() => return literal(""),
            Typed::Text(text) => {
                return self.add(input_name(label, "text"), described("What to type", label), Some(text.clone()));
            }
            Typed::Unknown => return self.add(input_name(label, "text"), described("What to type", label), None),
            Typed::Stored(name) => {
                self.secrets.entry(name.clone()).or_default();
                name.clone()
            }
            Typed::Secret => {
                // All skills share one store of secrets, so a name such as "password" would not do.
                let words = Some(plain_words(label)).filter(|words| !words.is_empty());
                let mut name = format!("{}-{}", self.skill, words.map_or("secret".into(), |words| words.join("-")));
                name.truncate(LONGEST_SECRET_NAME);
                let is_for_other_field = |name: &str| self.secret_labels.get(name).is_some_and(|other| other != label);
                let is_for_other_place = |name: &str| self.secrets.get(name).is_some_and(|other| *other != place);
                let name = unused(&name, |name| is_for_other_field(name) || is_for_other_place(name));
                self.secret_labels.insert(name.clone(), label.to_owned());
                self.secrets.insert(name.clone(), place);
                name
            }
        };
        format!("secret({})", literal(&name))
    }

    pub fn files(&mut self, purpose: &str, label: &str, paths: &[Option<String>]) -> Vec<String> {
        let folder_of = |path: &Option<String>| {
            let folder = path.as_ref().and_then(|path| Path::new(path).parent()?.to_str()).filter(|it| !it.is_empty());
            folder.unwrap_or(".").to_owned()
        };
        self.readable.extend(paths.iter().map(folder_of));
        let description = described(purpose, label);
        paths.iter().map(|path| self.add(input_name(label, "file"), description.clone(), path.clone())).collect()
    }

    /// One that holds a password or a token is not kept, and must be given to each run.
    pub fn address(&mut self, address: &str) -> String {
        let masked = without_tokens(address);
        if masked != address || address.contains(MASK) {
            return self.add("address".to_owned(), format!("An address with its credentials, like {masked}"), None);
        }
        let mut parts = Vec::new();
        for (index, piece) in address.split_inclusive(['/', '?', '&', '=', '#']).enumerate() {
            let (value, mark) = piece.split_at(piece.trim_end_matches(['/', '?', '&', '=', '#']).len());
            let text = percent_encoding::percent_decode_str(&value.replace('+', " ")).decode_utf8_lossy().into_owned();
            let followed = self.followed(Wording::Content).find(|(example, ..)| *example == text);
            parts.push(match followed.filter(|(.., is_login)| index > 2 && mark != "=" && !is_login) {
                Some((_, code, _)) => Part::Input(format!("encodeURIComponent({code})")),
                None => Part::Text(value),
            });
            parts.push(Part::Text(mark));
        }
        text_code(address, &parts)
    }

    /// Where the page shows what was typed earlier, the locator follows the input. Only a look may match any new id.
    pub fn locator(&mut self, locator: &Locator, page: &str, is_look: bool) -> String {
        let code = locator.code(page, &|text, wording| match wording {
            Wording::Regex { flags } => self.regex(text, flags, is_look),
            _ => self.text(text, wording, is_look, false),
        });
        if code.contains(&literal(locator.wording())) {
            self.own_wordings.insert(locator.wording().to_owned());
        }
        code
    }

    /// A string, or a regular expression if it holds a new id.
    pub fn text(&self, text: &str, wording: Wording, opens_ids: bool, is_whole: bool) -> String {
        let parts = self.parts(text, wording, opens_ids && matches!(wording, Wording::Content), str::to_owned);
        if !parts.iter().any(|part| matches!(part, Part::NewId)) {
            return text_code(text, &parts);
        }
        let (start, end) = if is_whole { ("^\\s*", "\\s*$") } else { ("", "") };
        regex_code(&parts, escaped, (start, end), "")
    }

    pub fn regex(&self, source: &str, flags: &str, opens_ids: bool) -> String {
        let counted = Regex::new(r"\{\d+(,\d*)?\}").is_ok_and(|quantifier| quantifier.is_match(source));
        let parts = self.parts(source, Wording::Regex { flags }, opens_ids && !counted, escaped);
        regex_code(&parts, str::to_owned, ("", ""), flags)
    }

    /// The longest stretch of a message that has no number but in its inputs, since dates and counts will differ.
    pub fn lasting_part<'a>(&self, message: &'a str) -> &'a str {
        let (mut stretches, mut start, mut at) = (Vec::new(), 0, 0);
        let examples: Vec<_> = self.followed(Wording::Content).map(|(example, ..)| example).collect();
        while let Some(next) = message[at..].chars().next() {
            match examples.iter().find(|example| message[at..].starts_with(**example)) {
                Some(example) => at += example.len(),
                None if next.is_numeric() => {
                    stretches.push(message[start..at].rsplit_once(' ').map_or("", |(whole_words, _)| whole_words));
                    at += message[at..].find(' ').unwrap_or(message.len() - at);
                    start = at;
                }
                None => at += next.len_utf8(),
            }
        }
        stretches.push(&message[start..]);
        stretches.into_iter().rev().map(str::trim).max_by_key(|stretch| stretch.len()).unwrap_or_default()
    }

    /// The expressions of the inputs that a page's text holds.
    pub fn within(&self, text: &str) -> Vec<String> {
        let parts = self.parts(text, Wording::Content, false, str::to_owned).into_iter();
        parts.filter_map(|part| if let Part::Input(code) = part { Some(code) } else { None }).collect()
    }

    /// The expression of the input that had this text.
    pub fn with_example(&self, text: &str) -> Option<String> {
        self.followed(Wording::Content).find(|(example, _, is_login)| *example == text && !is_login).map(|it| it.1)
    }

    /// Each text that may stand for an input, its expression, and whether it is a login. The newest comes first.
    fn followed(&self, wording: Wording) -> impl Iterator<Item = (&str, String, bool)> {
        let is_content = matches!(wording, Wording::Content);
        let texts = self.all.iter().rev().filter_map(|Input { name, example, is_login, description }| {
            let example = example.as_deref()?.trim();
            Some(match Path::new(example).file_name().filter(|_| description.starts_with("The path")) {
                Some(file) => (file.to_str()?, format!("input.{name}.split(\"/\").at(-1)"), false),
                None => (example, format!("input.{name}"), *is_login),
            })
        });
        texts.filter(move |(text, ..)| {
            let (length, is_one_word) = (text.chars().count(), text.chars().all(char::is_alphabetic));
            let shortest = if is_content || !is_one_word { SHORTEST_IN_CONTENT } else { SHORTEST_IN_NAMES };
            length >= shortest && text.chars().any(char::is_alphabetic)
        })
    }

    /// `spelling` gives an input's text as it would stand in `text`.
    fn parts<'a>(
        &self,
        text: &'a str,
        wording: Wording,
        opens_ids: bool,
        spelling: fn(&str) -> String,
    ) -> Vec<Part<'a>> {
        let mut known: Vec<(String, Option<String>)> = (self.followed(wording))
            .filter(|(example, _, is_login)| !is_login || *example == text)
            .flat_map(|(example, code, _)| [(spelling(example), Some(code.clone())), (example.to_owned(), Some(code))])
            .filter(|_| !self.own_wordings.contains(text))
            .chain(self.new_ids.iter().filter(|_| opens_ids).map(|id| (id.clone(), None)))
            .collect();
        known.sort_by_key(|(spelt, _)| std::cmp::Reverse(spelt.len()));
        let (mut parts, mut start) = (Vec::new(), 0);
        for (at, _) in text.char_indices() {
            let is_apart = |length: usize| {
                !text[..at].ends_with(char::is_alphanumeric) && !text[at + length..].starts_with(char::is_alphanumeric)
            };
            let found = known.iter().find(|(it, _)| at >= start && text[at..].starts_with(it) && is_apart(it.len()));
            if let Some((spelt, code)) = found {
                parts.extend([Part::Text(&text[start..at]), code.clone().map_or(Part::NewId, Part::Input)]);
                start = at + spelt.len();
            }
        }
        parts.push(Part::Text(&text[start..]));
        parts
    }
}

pub fn described(purpose: &str, label: &str) -> String {
    if label.is_empty() { purpose.to_owned() } else { format!("{purpose}: {label}") }
}

#[cfg(test)]
mod tests {
    use oxc::allocator::Allocator;
    use oxc::ast::ast::Expression;
    use oxc::parser::Parser;
    use oxc::span::SourceType;

    use super::*;

    fn with_title(example: &str) -> Inputs {
        let mut inputs = Inputs::new("skill");
        inputs.typed("Title", None, &Typed::Text(example.to_owned()));
        inputs.new_ids.insert("12".to_owned());
        inputs
    }

    #[test]
    fn text_follows_inputs_and_leaves_new_ids_open() {
        let inputs = with_title("Fix 3 bugs");
        let whole = |text| inputs.text(text, Wording::Content, true, true);
        assert_eq!(whole("Fix 3 bugs"), "input.title");
        assert_eq!(whole("Prefix 3 bugs, 120"), r#""Prefix 3 bugs, 120""#);
        assert_eq!(whole("Fix 3 bugs #12"), r"new RegExp(`^\\s*${escaped(input.title)} #\\d+\\s*$`)");
        assert_eq!(inputs.regex(r"issues\/12$", "i", true), r"/issues\/\d+$/i");
        assert_eq!(inputs.lasting_part("On 4 Jan: 'Fix 3 bugs' was saved at 10:15."), "Jan: 'Fix 3 bugs' was saved at");
    }

    #[test]
    fn any_text_around_an_input_stays_text() {
        let alphabet: Vec<char> = "a \"'`\\\n\u{2028}é${}*/".chars().collect();
        let (mut random, inputs) = (fastrand::Rng::with_seed(8), with_title("Milk"));
        for _ in 0..2000 {
            let mut some =
                || (0..random.usize(..6)).map(|_| alphabet[random.usize(..alphabet.len())]).collect::<String>();
            let (before, after, allocator) = (some() + " ", format!(" {}", some()), Allocator::default());
            let code = inputs.text(&format!("{before}Milk{after}"), Wording::Content, false, false);
            let parsed = Parser::new(&allocator, &code, SourceType::mjs()).parse_expression();
            let Ok(Expression::TemplateLiteral(template)) = parsed else { panic!("{code}") };
            let texts: Vec<_> =
                template.quasis.iter().map(|it| it.value.cooked.as_ref().unwrap().to_string()).collect();
            assert_eq!(texts, [before, after], "{code}");
        }
    }
}
