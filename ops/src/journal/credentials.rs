//! The cookies and tokens that have passed between a script and the outside, so that they are redacted even where
//! the script prints one bare.

use std::cmp::Reverse;
use std::collections::VecDeque;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::MASK;
use super::wording::is_secret_name;
use crate::json;

const MOST_KEPT: usize = 2000;
/// In bytes. A shorter value would turn up by chance, and a longer one is no credential.
const LENGTHS: std::ops::RangeInclusive<usize> = 6..=8192;
/// A script that names a token and gives more strings than this is reading something else as well.
const FEW_STRINGS: usize = 4;
const TOKEN_LENGTH: usize = 20;
const SCRIPT_WORDS: [&str; 7] = ["cookie", "storage", "token", "jwt", "secret", "apikey", "api_key"];

/// The JSON texts of a request and its reply, which may hold credentials.
#[derive(Default)]
pub struct Traffic {
    pub request: Option<String>,
    pub reply: Option<String>,
    /// Whether it is code for a page, whose values travel as a flat list.
    pub is_script: bool,
}

#[derive(Default)]
pub struct Credentials {
    /// The newest first.
    values: VecDeque<String>,
    added: usize,
}

/// A quick look, since every `evaluate` is put to it.
pub fn may_handle_credentials(script: &str) -> bool {
    let script = script.to_ascii_lowercase();
    SCRIPT_WORDS.iter().any(|word| script.contains(word))
}

/// Whether an object is a cookie, or a header or stored item with a credential's name.
pub fn has_secret_value(fields: &Map<String, Value>) -> bool {
    fields.get("name").and_then(Value::as_str).is_some_and(|name| fields.contains_key("domain") || is_secret_name(name))
}

impl Credentials {
    /// Says whether the script sent a new one, which earlier code may then hold.
    pub fn learn(&mut self, Traffic { request, reply, is_script }: &Traffic) -> bool {
        let read = |text: &Option<String>| text.as_deref().and_then(|text| json::parse::<Value>(text).ok());
        let (request, reply) = (read(request).unwrap_or_default(), read(reply).unwrap_or_default());
        let script = &request["request"]["page"]["request"]["evaluate"];
        let (before, code) = (self.added, script["code"].to_string());
        if *is_script {
            self.learn_from_script(&code, &script["arguments"]);
        } else {
            self.learn_named(&request);
        }
        let has_sent = self.added > before;
        if *is_script {
            self.learn_from_script(&code, &reply);
        } else {
            self.learn_named(&reply);
        }
        has_sent
    }

    pub fn redact(&self, text: &str) -> String {
        self.redact_where(text, |_| true)
    }

    /// Only those that no address or locator would hold by chance.
    pub fn redact_tokens(&self, text: &str) -> String {
        self.redact_where(text, |value| {
            value.len() >= TOKEN_LENGTH
                && value.contains(|it: char| it.is_ascii_digit())
                && !value.contains([' ', '@', ':'])
        })
    }

    fn redact_where(&self, text: &str, is_wanted: impl Fn(&str) -> bool) -> String {
        let mut found: Vec<_> = self.values.iter().filter(|value| text.contains(*value) && is_wanted(value)).collect();
        // A longer one may hold a shorter.
        found.sort_by_key(|value| Reverse(value.len()));
        found.into_iter().fold(text.to_owned(), |text, value| text.replace(value, MASK))
    }

    fn learn_named(&mut self, value: &Value) {
        match value {
            Value::Object(fields) => {
                if let (Value::String(name), Value::String(text)) = (&value["name"], &value["value"]) {
                    let is_cookie = fields.contains_key("domain") || fields.contains_key("url");
                    if is_cookie { self.learn_cookie(name, text) } else { self.learn_pair(name, text) }
                }
                for (name, field) in fields {
                    match field {
                        Value::String(text) => self.learn_pair(name, text),
                        _ if ["localStorage", "indexedDB"].contains(&name.as_str()) => {
                            self.learn_from_script("Storage", field);
                        }
                        _ => self.learn_named(field),
                    }
                }
            }
            Value::Array(items) => match &items[..] {
                [Value::String(name), Value::String(text)] => self.learn_pair(name, text),
                _ => items.iter().for_each(|item| self.learn_named(item)),
            },
            _ => {}
        }
    }

    fn learn_pair(&mut self, name: &str, text: &str) {
        if name.eq_ignore_ascii_case("cookie") {
            self.learn_cookies(text.split(';'));
        } else if name.eq_ignore_ascii_case("set-cookie") {
            self.learn_cookies(text.lines().filter_map(|line| line.split(';').next()));
        } else if is_secret_name(name) {
            // Without a scheme such as `Bearer`.
            self.add(text.rsplit(' ').next().unwrap_or(text));
        } else {
            // Lists of cookies and the bodies of a fetch travel as bytes.
            let bytes = matches!(name, "base64" | "body").then(|| BASE64_STANDARD.decode(text).ok()).flatten();
            if let Ok(inner) = serde_json::from_slice(bytes.as_deref().unwrap_or(text.as_bytes())) {
                self.learn_named(&inner);
            }
        }
    }

    fn learn_from_script(&mut self, code: &str, values: &Value) {
        let mut strings = Vec::new();
        collect_strings(values, &mut strings);
        strings.retain(|text| !["name", "value"].contains(text));
        for (name, text) in [""].iter().chain(&strings).zip(&strings) {
            self.learn_pair(name, text);
        }
        if code.contains("document.cookie") {
            strings.iter().for_each(|text| self.learn_cookies(text.split(';')));
        }
        let names_one = code.contains("cookieStore")
            || code.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').any(is_secret_name);
        for text in &strings {
            let is_word = !text.contains(char::is_whitespace) && !text.contains("://") && !is_secret_name(text);
            let is_stored_token =
                code.contains("Storage") && text.len() >= TOKEN_LENGTH && text.contains(|it: char| it.is_ascii_digit());
            if is_word && (is_stored_token || (names_one && strings.len() <= FEW_STRINGS)) {
                self.add(text);
            }
        }
    }

    fn learn_cookies<'a>(&mut self, pairs: impl Iterator<Item = &'a str>) {
        for (name, value) in pairs.filter_map(|pair| pair.trim().split_once('=')) {
            self.learn_cookie(name, value);
        }
    }

    fn learn_cookie(&mut self, name: &str, value: &str) {
        if LENGTHS.contains(&value.len()) {
            self.add(value);
            self.add(&percent_decode_str(value).decode_utf8_lossy());
        } else if !value.is_empty() {
            self.add(&format!("{name}={value}"));
        }
    }

    fn add(&mut self, value: &str) {
        if LENGTHS.contains(&value.len()) && self.values.iter().all(|known| known != value) {
            self.values.truncate(MOST_KEPT - 1);
            self.values.push_front(value.to_owned());
            self.added += 1;
        }
    }
}

fn collect_strings<'a>(value: &'a Value, strings: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => strings.push(text),
        Value::Array(items) => items.iter().for_each(|item| collect_strings(item, strings)),
        Value::Object(fields) => fields.values().for_each(|field| collect_strings(field, strings)),
        _ => {}
    }
}
