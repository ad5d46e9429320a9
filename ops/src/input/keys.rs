//! Key names and chords, on a US keyboard.

use chromiumoxide::keys::{KeyDefinition, USKEYBOARD_LAYOUT};

use super::keysyms;
use crate::codes;
use crate::error::Result;
use crate::text::quote;

pub const ALT: i64 = 1;
pub const CONTROL: i64 = 2;
pub const META: i64 = 4;
pub const SHIFT: i64 = 8;
const LONGEST_CHORD: usize = 32;
const MODIFIERS: [(&str, i64); 4] = [("Alt", ALT), ("Control", CONTROL), ("Meta", META), ("Shift", SHIFT)];
const CONTROL_OR_META: &str = if crate::platform::HAS_COMMAND_KEY { "Meta" } else { "Control" };

/// Keys that the table leaves out.
static MORE_KEYS: [KeyDefinition; 3] = [
    KeyDefinition { key: "+", key_code: 187, code: "Equal", text: None },
    KeyDefinition { key: "*", key_code: 56, code: "Digit8", text: None },
    KeyDefinition { key: "Enter", key_code: 13, code: "NumpadEnter", text: Some("\r") },
];

/// Other names that people and models use, in lower case.
const ALIASES: [(&str, &str); 11] = [
    ("\n", "Enter"),
    ("\r", "Enter"),
    ("\t", "Tab"),
    ("controlormeta", CONTROL_OR_META),
    ("ctrl", "Control"),
    ("cmd", "Meta"),
    ("command", "Meta"),
    ("option", "Alt"),
    ("esc", "Escape"),
    ("del", "Delete"),
    ("win", "Meta"),
];

#[derive(Debug, Clone, Copy)]
pub struct Key {
    pub definition: &'static KeyDefinition,
    /// A key named by its place, such as `KeyA`, gives another character under Shift. One named `a` does not.
    is_named_by_place: bool,
}

fn all_keys() -> impl DoubleEndedIterator<Item = &'static KeyDefinition> + Clone {
    USKEYBOARD_LAYOUT.iter().chain(&MORE_KEYS)
}

impl Key {
    pub fn named(name: &str) -> Result<Self> {
        Self::find(name).ok_or_else(|| {
            codes::BAD_ARGUMENT
                .error(format!("Unknown key: {}", quote(name)))
                .with_hint("Name a key such as Enter, ArrowDown or Control+A. For text, use fill() or keyboard.type().")
        })
    }

    pub fn find(name: &str) -> Option<Self> {
        if let Some(definition) = keysyms::on_keypad(name) {
            return Some(Self { definition, is_named_by_place: false });
        }
        let alias = ALIASES.iter().chain(keysyms::NAMES).find(|(alias, _)| alias.eq_ignore_ascii_case(name));
        let name = alias.map_or(name, |(_, name)| name);
        let is_same = |other: &str| other == name || (name.len() > 1 && other.eq_ignore_ascii_case(name));
        let by_place = all_keys().find(|key| is_same(key.code) && key.code != "undefined");
        let by_meaning = || all_keys().filter(|key| is_same(key.key)).min_by_key(|key| key.code.starts_with("Numpad"));
        let definition = by_place.or_else(by_meaning)?;
        Some(Self { definition, is_named_by_place: by_place.is_some() })
    }

    /// Splits `Control+Shift+K` into its keys. A `+` that follows no name is the plus key.
    pub fn chord(chord: &str) -> Result<Vec<Self>> {
        let (mut keys, mut rest) = (Vec::new(), chord);
        while let Some((plus, _)) = rest.char_indices().skip(1).find(|(_, character)| *character == '+') {
            keys.push(Self::named(&rest[..plus])?);
            if keys.len() == LONGEST_CHORD {
                return Err(codes::BAD_ARGUMENT.error(format!("the chord is past the limit of {LONGEST_CHORD} keys")));
            }
            rest = &rest[plus + 1..];
        }
        keys.push(Self::named(rest)?);
        Ok(keys)
    }

    /// Whether a chord puts a character into a field.
    pub fn types_character(chord: &str) -> bool {
        let is_shift = |key: &Self| key.modifier_bit() == SHIFT;
        Self::chord(chord).is_ok_and(|keys| {
            !keys.iter().all(is_shift) && keys.iter().all(|key| is_shift(key) || key.definition.key.len() == 1)
        })
    }

    pub fn under(self, modifiers: i64) -> &'static KeyDefinition {
        let is_shifted = self.is_named_by_place && modifiers & SHIFT != 0;
        let twin = || all_keys().rfind(|key| key.code == self.definition.code && key.key != self.definition.key);
        is_shifted.then(twin).flatten().unwrap_or(self.definition)
    }

    pub fn modifier_bit(self) -> i64 {
        MODIFIERS.iter().find(|(name, _)| *name == self.definition.key).map_or(0, |(_, bit)| *bit)
    }

    pub fn is_at(self, other: Self) -> bool {
        self.definition.code == other.definition.code
    }

    /// `KeyboardEvent.location`.
    pub fn location(self) -> i64 {
        match self.definition.code {
            code if code.starts_with("Numpad") => 3,
            _ if self.modifier_bit() == 0 => 0,
            code if code.ends_with("Right") => 2,
            _ => 1,
        }
    }
}

/// Each character of a text, with the key that types it if there is one.
pub fn keystrokes(text: &str) -> impl Iterator<Item = (&str, Option<Key>)> {
    let characters = text.char_indices().filter(|(at, _)| !text[*at..].starts_with("\r\n"));
    characters.map(|(at, it)| &text[at..at + it.len_utf8()]).map(|it| (it, Key::find(it).filter(|_| it != "\t")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn codes_of(chord: &str) -> Vec<&'static str> {
        Key::chord(chord).unwrap().iter().map(|key| key.definition.code).collect()
    }

    #[test]
    fn chords_split_into_keys() {
        assert_eq!(codes_of("Control+Shift+k"), ["ControlLeft", "ShiftLeft", "KeyK"]);
        assert_eq!(codes_of("ctrl++"), ["ControlLeft", "Equal"]);
        assert_eq!(codes_of("+"), ["Equal"]);
        assert_eq!(codes_of("PageUp"), ["PageUp"]);
        assert_eq!(codes_of("ENTER"), ["Enter"]);
    }

    #[test]
    fn every_name_of_xdotool_is_a_key() {
        for (name, meant) in keysyms::NAMES {
            let key = Key::named(name).unwrap().definition;
            assert!([key.key, key.code].contains(meant), "{name}");
        }
        assert_eq!(codes_of("Control_R+KP_0+kp_add"), ["ControlRight", "Numpad0", "NumpadAdd"]);
        assert_eq!(Key::named("KP_7").unwrap().under(SHIFT).key, "7");
    }

    #[test]
    fn every_printable_character_has_a_key_off_the_keypad() {
        for character in (' '..='~').map(String::from) {
            let key = Key::named(&character).unwrap();
            assert_eq!((key.under(0).key, key.location()), (character.as_str(), 0));
        }
    }

    #[test]
    fn joined_names_parse_back_and_noise_is_refused_calmly() {
        let mut random = fastrand::Rng::with_seed(3);
        let names: Vec<_> = all_keys().map(|key| key.key).filter(|name| !name.is_empty()).collect();
        for _ in 0..crate::fuzz_rounds(2000) {
            let chosen: Vec<_> = (0..random.usize(1..4)).map(|_| names[random.usize(..names.len())]).collect();
            let parsed = Key::chord(&chosen.join("+")).unwrap();
            assert_eq!(parsed.iter().map(|key| key.definition.key).collect::<Vec<_>>(), chosen);
            let noise: String = (0..random.usize(..6)).map(|_| random.choice(['+', 'é', 'a', '😀']).unwrap()).collect();
            assert!(Key::chord(&format!("{noise}é")).unwrap_err().is(codes::BAD_ARGUMENT));
        }
    }
}
