//! A skill's typed inputs, and how arguments, rows and objects become their values.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use tabshell_ops::{Error, Result};

use crate::codes;

/// The largest whole number that JavaScript holds exactly.
const LARGEST_INTEGER: u64 = (1 << 53) - 1;
/// The digits that any number keeps.
const EXACT_DIGITS: usize = 15;

/// A skill's inputs, by name.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Inputs(BTreeMap<String, Input>);

/// One input. It is required unless it has a default.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// Its type.
    #[serde(rename = "type")]
    pub kind: Kind,
    /// What it means.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Its value when none is given, which may be `null`.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
    /// A value that shows what is meant. It is never used in place of a missing one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<Value>,
}

/// The type of an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Any text.
    String,
    /// Any finite number.
    Number,
    /// A whole number.
    Integer,
    /// True or false.
    Boolean,
}

fn present<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(value).map(Some)
}

/// A name without its case and punctuation, as inputs and columns are matched.
pub fn letters(name: &str) -> String {
    name.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "")
}

impl Inputs {
    /// The declared input that a flag or a column means: `First name` and `first-name` both mean `firstName`.
    pub fn find(&self, given: &str) -> Option<(&String, &Input)> {
        self.0.get_key_value(given).or_else(|| self.0.iter().find(|(name, _)| letters(name) == letters(given)))
    }

    /// Each input with its name.
    pub fn iter(&self) -> impl Iterator<Item = (&String, &Input)> {
        self.0.iter()
    }

    /// Reads `--name value`, `--name=value`, `name=value` and, for a boolean, `--name` alone.
    pub fn read_arguments(&self, arguments: &[String]) -> Result<Map<String, Value>> {
        let mut given = Map::new();
        let mut arguments = arguments.iter().peekable();
        while let Some(argument) = arguments.next() {
            let flag = argument.strip_prefix("--");
            let (name, value) = match (flag.unwrap_or(argument).split_once('='), flag) {
                (Some(pair), _) => pair,
                (None, Some(name)) if self.find(name).is_some_and(|(_, input)| input.kind == Kind::Boolean) => {
                    (name, arguments.next_if(|next| truth(next).is_some()).map_or("true", String::as_str))
                }
                (None, Some(name)) => match arguments.next_if(|next| !next.starts_with("--")) {
                    Some(value) => (name, value.as_str()),
                    None if self.0.is_empty() => (name, "true"),
                    None => return Err(self.mistake(format!("--{name} needs a value"))),
                },
                (None, None) => return Err(self.mistake(format!("{argument:?} is not --name value or name=value"))),
            };
            if given.insert(name.into(), value.into()).is_some() {
                return Err(self.mistake(format!("{name:?} is given twice")));
            }
        }
        Ok(given)
    }

    /// Gives each input its typed value or its default.
    pub fn complete(&self, given: Map<String, Value>) -> Result<Map<String, Value>> {
        let mut values = Map::new();
        for (key, value) in given {
            let (name, input) = self.find(&key).ok_or_else(|| self.mistake(format!("there is no input {key:?}")))?;
            if value.is_null() {
                continue;
            }
            let value = input.kind.convert(name, &value).map_err(|reason| self.mistake(reason))?;
            if values.insert(name.clone(), value).is_some() {
                return Err(self.mistake(format!("{name:?} is given twice")));
            }
        }
        let value_of = |(name, input): (&String, &Input)| {
            let value = values.remove(name).or_else(|| input.default.clone());
            Ok((name.clone(), value.ok_or_else(|| self.mistake(format!("the input {name:?} is missing")))?))
        };
        self.0.iter().map(value_of).collect()
    }

    pub(super) fn with_typed_defaults(mut self) -> Result<Self, String> {
        for (name, Input { kind, default, .. }) in &mut self.0 {
            if let Some(value) = default.as_mut().filter(|value| !value.is_null()) {
                *value = kind.convert(name, value).map_err(|reason| format!("the default of {reason}"))?;
            }
        }
        Ok(self)
    }

    fn mistake(&self, reason: String) -> Error {
        codes::BAD_INPUT.error(reason).with_hint(format!("The skill takes {self}."))
    }
}

impl Input {
    /// Whether the value has a form in this input's type.
    pub fn takes(&self, value: &Value) -> bool {
        value.is_null() || self.kind.convert("", value).is_ok()
    }

    /// The value in this input's type, or as it is if it has no such form.
    pub fn typed(&self, value: Value) -> Value {
        self.kind.convert("", &value).ok().filter(|_| !value.is_null()).unwrap_or(value)
    }
}

impl Kind {
    fn convert(self, name: &str, value: &Value) -> Result<Value, String> {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let number = text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
        // In text, `12E3` is more likely an id than a count, and a long run of digits is one too.
        let has_exponent = text.find(['e', 'E']).is_some_and(|digits| value.is_string() || digits <= EXACT_DIGITS + 1);
        let is_too_long = !has_exponent && number.is_some_and(|number| number.abs() > LARGEST_INTEGER as f64);
        if is_too_long && matches!(self, Self::Number | Self::Integer) {
            return Err(format!(
                "{name:?} would not keep all the digits of {value}: if it is an id, declare it as a string"
            ));
        }
        let whole = number.filter(|number| number.fract() == 0.0 && number.abs() <= LARGEST_INTEGER as f64);
        let whole = whole.map(|whole| Value::from(whole as i64));
        let converted = match self {
            _ if value.is_array() || value.is_object() => None,
            // Its spelling is lost by now, as that of 1.10 or of a long id.
            Self::String if value.is_f64() => None,
            Self::String => Some(text.into()),
            Self::Number => whole.or(number.map(Value::from)),
            Self::Integer => whole.filter(|_| !has_exponent),
            Self::Boolean => truth(&text).map(Value::from),
        };
        let wanted = match self {
            Self::String => "text in quotes",
            Self::Number => "a number written as 1234.5",
            Self::Integer => "a whole number written as 1234",
            Self::Boolean => "true or false",
        };
        converted.ok_or_else(|| format!("{name:?} must be {wanted}, not {value}"))
    }
}

fn truth(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "1" | "wahr" | "vrai" | "verdadero" => Some(true),
        "false" | "f" | "no" | "n" | "0" | "falsch" | "faux" | "falso" => Some(false),
        _ => None,
    }
}

/// Prints as a usage line.
impl fmt::Display for Inputs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let usage = |(name, Input { kind, default, .. }): (&String, &Input)| {
            let flag = format!("--{name} {}", format!("{kind:?}").to_uppercase());
            if default.is_some() { format!("[{flag}]") } else { flag }
        };
        let flags: Vec<_> = self.0.iter().map(usage).collect();
        if flags.is_empty() { formatter.write_str("no inputs") } else { formatter.write_str(&flags.join(" ")) }
    }
}
