//! The author's files as numbered lines: those around a place, those that define what it uses, and those with a text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::RangeInclusive;

use super::{Place, Script};
use crate::text::{is_unprintable, shortened, without_tokens};

const LINE_LENGTH: usize = 160;
const MOST_NAMES: usize = 12;
const DEFINITION_LINES: usize = 3;

/// The files that an author has written, by their names.
#[derive(Default)]
pub struct Files<'a>(BTreeMap<String, Vec<&'a str>>);

/// Chosen lines of those files, which count from 1. Files are in the order in which they were first chosen.
#[derive(Default)]
pub struct Listing(Vec<(String, BTreeSet<usize>)>);

impl<'a> Files<'a> {
    /// Of two versions of a file, the one that a later script has counts.
    pub fn of(scripts: impl Iterator<Item = &'a Script>) -> Self {
        // An inline script has only a part of its document's lines.
        let whole = scripts.flat_map(Script::own_files).filter(|(.., first_line)| *first_line == 0);
        Self(whole.map(|(name, text, _)| (without_tokens(name), text.lines().collect())).collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn length_of(&self, file: &str) -> usize {
        self.0.get(file).map_or(0, Vec::len)
    }

    /// The file and the number of each line that `is_wanted`.
    pub fn lines_where(&self, is_wanted: impl Fn(&str) -> bool + Copy) -> impl Iterator<Item = (&str, usize)> {
        self.0.iter().flat_map(move |(name, lines)| {
            lines
                .iter()
                .zip(1..)
                .filter(move |(line, _)| is_wanted(line))
                .map(move |(_, number)| (name.as_str(), number))
        })
    }

    /// The number of a place's line, if it is one that a person has written and these files have.
    pub fn line_of(&self, place: &Place) -> Option<usize> {
        let number = place.line.filter(|_| !place.is_library)? as usize;
        let line = self.0.get(&place.file)?.get(number.checked_sub(1)?)?;
        // The file may have been replaced since.
        let first_word = place.code.as_deref()?.split(['…', ' ']).find(|word| !word.is_empty())?;
        (line.len() <= 2 * LINE_LENGTH && line.contains(first_word)).then_some(number)
    }

    /// The block that starts at a line, by its indentation.
    pub fn block_at(&self, file: &str, first: usize, most: usize) -> RangeInclusive<usize> {
        let indent = |line: &str| line.len() - line.trim_start().len();
        let lines = self.0.get(file).and_then(|lines| lines.get(first.saturating_sub(1)..)).unwrap_or_default();
        let is_inside = |line: &&&str| {
            line.trim().is_empty() || indent(line) > indent(lines[0]) || line.trim_start().starts_with(')')
        };
        first..=first + lines.iter().skip(1).take_while(is_inside).take(most).count()
    }

    /// The top-level declarations of the names in a line: its own file's, or else the only one that is exported.
    pub fn definitions(&self, file: &str, number: usize) -> Vec<(&str, RangeInclusive<usize>)> {
        let line = self.0.get(file).and_then(|lines| lines.get(number.checked_sub(1)?)).copied().unwrap_or_default();
        let names: Vec<_> = line.split(|it| !is_in_name(it)).filter(|name| name.len() > 2).take(MOST_NAMES).collect();
        let declared = self.lines_where(|line| declared_in(line).is_some_and(|name| names.contains(&name)));
        let declared: Vec<_> = declared.map(|(other, at)| (other, at, self.0[other][at - 1])).collect();
        let definition = |name: &&str| {
            let of_name = declared.iter().filter(|(.., line)| declared_in(line) == Some(*name));
            let exported: Vec<_> = of_name.clone().filter(|(.., line)| line.starts_with("export ")).collect();
            let (other, at, _) = of_name
                .clone()
                .find(|(other, ..)| *other == file)
                .or(exported.first().copied().filter(|_| exported.len() == 1))?;
            Some((*other, self.block_at(other, *at, DEFINITION_LINES)))
        };
        names.iter().filter_map(definition).collect()
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "_$".contains(character)
}

fn declared_in(line: &str) -> Option<&str> {
    let line = line.trim_start_matches("export ").trim_start_matches("default ").trim_start_matches("async ");
    let rest = ["const ", "let ", "var ", "function "].iter().find_map(|keyword| line.strip_prefix(keyword))?;
    rest.split(|it| !is_in_name(it)).next()
}

impl Listing {
    pub fn add(&mut self, file: &str, lines: RangeInclusive<usize>) {
        match self.0.iter_mut().find(|(name, _)| name == file) {
            Some((_, chosen)) => chosen.extend(lines),
            None => self.0.push((file.to_owned(), lines.collect())),
        }
    }

    pub fn add_around(&mut self, file: &str, line: usize, (before, after): (usize, usize)) {
        self.add(file, line.saturating_sub(before)..=line.saturating_add(after));
    }

    /// Each file's name and then its lines, less blank ones. Each line has a line break before it.
    pub fn write(&self, files: &Files<'_>) -> String {
        let mut text = String::new();
        for (name, numbers) in &self.0 {
            let _ = write!(text, "\n{}:", name.replace(is_unprintable, " "));
            let lines =
                numbers.iter().filter_map(|number| Some((number, files.0.get(name)?.get(number.checked_sub(1)?)?)));
            for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
                let _ =
                    write!(text, "\n{number} {}", shortened(line.trim_end(), LINE_LENGTH).replace(is_unprintable, " "));
            }
        }
        text
    }
}
