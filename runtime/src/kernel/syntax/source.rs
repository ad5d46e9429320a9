//! A text with its rewritten forms, and the source maps that lead back to it.

use std::ops::Range;

/// How many characters of a long line are shown on each side of a position.
const EXCERPT_RADIUS: usize = 70;

/// A line and a UTF-16 column, both counted from 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub fn of(text: &str, offset: usize) -> Self {
        let offset = text.floor_char_boundary(offset);
        let (line, start) = line_starts(text).take_while(|start| *start <= offset).enumerate().last().unwrap_or((0, 0));
        Self { line, column: text[start..offset].encode_utf16().count() }
    }

    fn offset_in(self, text: &str) -> usize {
        let start = line_starts(text).nth(self.line).unwrap_or(text.len());
        let mut column = 0;
        let found = text[start..].char_indices().find(|(_, character)| {
            column += character.len_utf16();
            column > self.column
        });
        found.map_or(text.len(), |(offset, _)| start + offset)
    }
}

fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let breaks = text.match_indices(is_line_break).filter(|(offset, _)| !text[*offset..].starts_with("\r\n"));
    std::iter::once(0).chain(breaks.map(|(offset, line_break)| offset + line_break.len()))
}

/// The author's text, and each form that it took on its way to V8.
pub struct Source {
    original: String,
    stages: Vec<Stage>,
}

pub struct Stage {
    code: String,
    map: Map,
}

enum Map {
    /// Where each piece starts in the new text, and the part of the old text that it stands for.
    Pieces(Vec<(usize, Range<usize>)>),
    /// The new and the old position of each token.
    Tokens(Vec<(Position, Position)>),
}

impl Source {
    pub fn new(text: &str) -> Self {
        Self { original: text.strip_prefix('\u{feff}').unwrap_or(text).to_owned(), stages: Vec::new() }
    }

    /// The latest form.
    pub fn code(&self) -> &str {
        self.text_before(self.stages.len())
    }

    pub fn push(&mut self, stage: Stage) {
        self.stages.push(stage);
    }

    /// Where a position in the latest form was written.
    pub fn original_position(&self, position: Position) -> Position {
        self.stages.iter().enumerate().rev().fold(position, |position, (index, stage)| match &stage.map {
            Map::Pieces(pieces) => {
                let offset = position.offset_in(&stage.code);
                let piece = pieces[..pieces.partition_point(|(start, _)| *start <= offset)].last();
                let old_offset = piece.map_or(0, |(start, old)| (old.start + offset - start).min(old.end));
                Position::of(self.text_before(index), old_offset)
            }
            Map::Tokens(tokens) => {
                let token = tokens[..tokens.partition_point(|(new, _)| *new <= position)].last();
                token.map_or_else(Position::default, |(_, old)| *old)
            }
        })
    }

    /// The first use of a name in the rest of one of the author's lines.
    pub fn find_on_line(&self, name: &str, from: Position) -> Option<Position> {
        let start = from.offset_in(&self.original);
        let line = self.original[start..].split(is_line_break).next()?;
        let is_word = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
        let (offset, _) = line.match_indices(name).find(|(offset, _)| {
            let (before, after) = (&line[..*offset], &line[offset + name.len()..]);
            !before.ends_with(is_word) && !before.ends_with(['.', '"', '\'']) && !after.starts_with(is_word)
        })?;
        Some(Position::of(&self.original, start + offset))
    }

    /// The author's line around a position, and how many of its characters come before that position.
    pub fn excerpt(&self, position: Position) -> (String, usize) {
        let (before, after) = self.original.split_at(position.offset_in(&self.original));
        let reach = |characters: &mut dyn Iterator<Item = char>| {
            let line = characters.take_while(|character| !is_line_break(*character));
            let mut near: Vec<char> = line
                .take(EXCERPT_RADIUS + 1)
                .map(|character| if character.is_control() { ' ' } else { character })
                .collect();
            near.iter_mut().skip(EXCERPT_RADIUS).for_each(|last| *last = '…');
            near
        };
        let before: String = reach(&mut before.chars().rev()).into_iter().rev().collect();
        let (before, after) = (before.trim_start(), String::from_iter(reach(&mut after.chars())));
        (format!("{before}{after}").trim_end().to_owned(), before.chars().count())
    }

    fn text_before(&self, stage: usize) -> &str {
        self.stages[..stage].last().map_or(&self.original, |earlier| &earlier.code)
    }
}

impl Stage {
    pub fn from_tokens(code: String, tokens: Vec<(Position, Position)>) -> Self {
        Self { code, map: Map::Tokens(tokens) }
    }
}

/// Builds a new text from pieces of an old one, in any order, and from new text.
pub struct Splicer<'a> {
    old: &'a str,
    code: String,
    pieces: Vec<(usize, Range<usize>)>,
}

impl<'a> Splicer<'a> {
    pub fn new(old: &'a str) -> Self {
        Self { old, code: String::with_capacity(old.len()), pieces: Vec::new() }
    }

    pub fn copy(&mut self, range: Range<usize>) -> &mut Self {
        self.pieces.push((self.code.len(), range.clone()));
        self.code.push_str(&self.old[range]);
        self
    }

    /// Adds text whose errors belong at `offset` of the old text.
    pub fn insert(&mut self, offset: usize, text: &str) -> &mut Self {
        self.pieces.push((self.code.len(), offset..offset));
        self.code.push_str(text);
        self
    }

    pub fn finish(self) -> Stage {
        Stage { code: self.code, map: Map::Pieces(self.pieces) }
    }
}
