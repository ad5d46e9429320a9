//! Takes secrets out of the journal's text: stored ones, those seen being typed, and what looks like one.

use std::collections::{HashSet, VecDeque};
use std::slice::from_ref;
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};
use serde_json::Value;

use super::credentials::{Credentials, has_secret_value};
use super::wording::{SECRET_NAME, is_secret_name, pattern, redact_by_form, redact_by_name};
pub use crate::secrets::MASK;
use crate::secrets::Secrets;
use crate::secrets::redact::{self, Needle};

/// Longer text is no password, and would be slow to look for. It is still masked in its own action.
const LONGEST_SECRET: usize = 4096;
const NAMED_KEPT: usize = 100;
const PLAIN_TEXTS_KEPT: usize = 10_000;
const LITERAL: &str = r#"(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\$]|\\.|\$[^{`])*\$?`)"#;

/// A literal that is typed or, with the first group, that is given a secret's name.
static TYPED: LazyLock<Regex> = LazyLock::new(|| {
    let methods = "fill|type|pressSequentially|insertText|typeText|paste|setValue";
    let call = format!(r"\.(?:{methods})\(\s*(?:(?:{LITERAL}|(?-u:\w+)|\{{[^{{}}]*\}})\s*,\s*)?");
    let assign = r#"["']?\]?\s*(?::\s*string\s*=|[?|]{2}=|[:=])\s*"#;
    let stored = format!(r#"\.(?:setItem|set|append)\(\s*["'][^"'\n]*{SECRET_NAME}["']\s*,\s*"#);
    let name = format!(r#"{SECRET_NAME}{assign}|{stored}|\.addCookies\([^)]*?value["']?\s*:\s*"#);
    pattern(&format!("(?:{call}|({name}))({LITERAL})"))
});

pub struct Redactor {
    stored: Arc<Secrets>,
    /// A cookie may hold a plain word, so actions other than scripts keep the short ones.
    pub credentials: Credentials,
    /// The longest first, since it may hold a shorter one.
    typed: Vec<String>,
    needles: Vec<Needle>,
    /// Secret keys in a row, as when a code goes into one box for each digit.
    run: String,
    plain: HashSet<String>,
    /// Secret only for want of a field, as when the first locator that a script tried was wrong.
    doubtful: HashSet<String>,
    /// What code has called a password or the like. It may as well be a selector, so actions keep it.
    named: VecDeque<(String, Needle)>,
}

impl Redactor {
    pub fn new(stored: Arc<Secrets>) -> Self {
        Self {
            stored,
            credentials: Credentials::default(),
            typed: Vec::new(),
            needles: Vec::new(),
            run: String::new(),
            plain: HashSet::new(),
            doubtful: HashSet::new(),
            named: VecDeque::new(),
        }
    }

    /// Takes note of typed text, and says whether there is anything new to look for.
    pub fn learn(&mut self, text: &str, is_secret: Option<bool>) -> bool {
        match is_secret {
            _ if text.len() > LONGEST_SECRET => return false,
            Some(false) => {
                self.learn_plain(text);
                return false;
            }
            None if self.plain.contains(text) => return false,
            None if self.place_of(text).is_none() => self.doubtful.insert(text.to_owned()),
            None => false,
            Some(true) => self.doubtful.remove(text),
        };
        if text.chars().count() > 1 {
            return self.end_run() | self.add(text);
        }
        self.run.push_str(text);
        self.add(text)
    }

    /// Says whether there is anything new to look for.
    pub fn end_run(&mut self) -> bool {
        let run = std::mem::take(&mut self.run);
        self.add(&run)
    }

    pub fn text(&self, text: &str) -> String {
        redact_by_form(
            &self.credentials.redact_tokens(&redact::from_text(&self.needles, &self.stored.redact_text(text))),
        )
    }

    /// A cell may fail before it types, and then only its code tells what is secret.
    pub fn code(&self, code: &str) -> String {
        if !code.contains(['"', '\'', '`']) {
            return code.to_owned();
        }
        let mask = |found: &Captures| {
            let (opening, literal) = (&found[0][..found[0].len() - found[2].len()], &found[2]);
            let inner = &literal[1..literal.len() - 1];
            let is_plain = inner.is_empty() || (found.get(1).is_none() && self.plain.contains(inner));
            if is_plain { found[0].to_owned() } else { format!("{opening}\"{MASK}\"") }
        };
        self.credentials.redact(&TYPED.replace_all(code, mask))
    }

    pub fn learn_named(&mut self, code: &str) {
        for found in TYPED.captures_iter(code).filter(|found| found.get(1).is_some()).take(NAMED_KEPT) {
            let text = &found[2][1..found[2].len() - 1];
            if (1..=LONGEST_SECRET).contains(&text.len()) && self.named.iter().all(|(known, _)| known != text) {
                self.named.truncate(NAMED_KEPT - 1);
                Needle::for_typed(text, MASK).into_iter().for_each(|it| self.named.push_front((text.to_owned(), it)));
            }
        }
    }

    /// What a cell has printed or thrown.
    pub fn output(&self, text: &str) -> String {
        let redact = |text: String, (_, needle): &(_, Needle)| redact::from_text(from_ref(needle), &text).into_owned();
        self.named.iter().fold(self.credentials.redact(&redact_by_name(text)), redact)
    }

    /// What a script has returned, in which a field's name may tell that its value is secret.
    pub fn data(&self, data: &mut Value) {
        match data {
            Value::String(text) => *text = self.text(&self.output(text)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.data(item)),
            Value::Object(fields) => {
                let is_value_secret = has_secret_value(fields);
                for (name, field) in fields {
                    let is_secret = is_secret_name(name) || (is_value_secret && name == "value");
                    if is_secret && (field.is_string() || field.is_number()) && *field != "" {
                        *field = MASK.into();
                    } else {
                        self.data(field);
                    }
                }
            }
            _ => {}
        }
    }

    fn learn_plain(&mut self, text: &str) {
        if self.doubtful.remove(text)
            && let Some(place) = self.place_of(text)
        {
            self.typed.remove(place);
            self.needles.remove(place);
        }
        if self.plain.len() < PLAIN_TEXTS_KEPT {
            self.plain.insert(text.to_owned());
        }
    }

    fn place_of(&self, text: &str) -> Option<usize> {
        self.typed.iter().position(|known| known == text.trim())
    }

    fn add(&mut self, text: &str) -> bool {
        let text = text.trim();
        if text.is_empty() || text.len() > LONGEST_SECRET || self.place_of(text).is_some() {
            return false;
        }
        let Ok(needle) = Needle::for_typed(text, MASK) else { return false };
        let place = self.typed.partition_point(|known| known.len() > text.len());
        self.typed.insert(place, text.to_owned());
        self.needles.insert(place, needle);
        true
    }
}
