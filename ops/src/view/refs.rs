//! The short names by which scripts know the elements that they have been shown.

use std::collections::HashMap;

use crate::codes;
use crate::error::Result;
use crate::text::quote;
use crate::tree::Node;

/// An element, by the tree that it came from and its id there.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    pub source: u64,
    pub id: u32,
}

impl Node {
    pub fn key(&self) -> Key {
        Key { source: self.source, id: self.id }
    }
}

/// An element gets its number when it is first shown, so numbers stay small. None is ever used again.
#[derive(Default)]
pub struct Refs {
    keys: Vec<Key>,
    numbers: HashMap<Key, usize>,
}

/// Numbers for a text that may yet be thrown away.
pub struct Draft<'a> {
    given: &'a Refs,
    fresh: Refs,
}

impl Refs {
    pub fn number(&mut self, key: Key) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.keys.len()
        })
    }

    pub fn has(&self, key: Key) -> bool {
        self.numbers.contains_key(&key)
    }

    pub fn key(&self, number: usize) -> Result<Key> {
        let key = number.checked_sub(1).and_then(|index| self.keys.get(index)).copied();
        key.ok_or_else(|| codes::UNKNOWN_REF.error(format!("no snapshot of this tab has shown the ref e{number}")))
    }

    pub(super) fn draft(&self) -> Draft<'_> {
        Draft { given: self, fresh: Self::default() }
    }

    pub(super) fn confirm(&mut self, fresh: Self) {
        for key in fresh.keys {
            self.number(key);
        }
    }
}

impl Draft<'_> {
    pub fn number(&mut self, key: Key) -> usize {
        self.given.numbers.get(&key).copied().unwrap_or_else(|| self.given.keys.len() + self.fresh.number(key))
    }

    pub fn into_fresh(self) -> Refs {
        self.fresh
    }
}

/// The number in a ref such as `e12`.
pub fn parse_ref(text: &str) -> Result<usize> {
    text.strip_prefix('e').and_then(|digits| digits.parse().ok()).ok_or_else(|| {
        let message = format!("{} is not a ref", quote(text));
        codes::BAD_ARGUMENT.error(message).with_hint("Pass one from tab.snapshot(), such as \"e12\".")
    })
}
