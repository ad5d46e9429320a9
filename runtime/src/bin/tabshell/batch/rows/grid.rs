//! The cells of a table, packed so that a million lines take little more room than their file.

use serde_json::Number;
use tabshell::input::quote_start;

/// In characters.
const LONGEST_SHOWN: usize = 60;

#[derive(Default)]
pub struct Grid {
    text: String,
    /// Where each cell ends in `text`.
    ends: Vec<u32>,
    /// The number that each cell of a workbook shows, or NaN. Other tables have none.
    figures: Vec<f64>,
    /// Each line's number, and where it ends in `ends`.
    lines: Vec<(u32, u32)>,
}

/// A line that is not empty, with those that its quoted values run on to.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    grid: &'a Grid,
    first: u32,
    width: u32,
}

impl Grid {
    /// Passes over a line that is empty.
    pub fn add<'a>(&mut self, number: usize, cells: impl Iterator<Item = (&'a str, Option<f64>)>) {
        let (first, start) = (self.ends.len(), self.text.len());
        for (text, figure) in cells {
            if let Some(figure) = figure {
                self.figures.resize(self.ends.len(), f64::NAN);
                self.figures.push(figure);
            }
            self.text.extend(text.trim().split_inclusive("\r\n").flat_map(|part| match part.strip_suffix("\r\n") {
                Some(part) => [part, "\n"],
                None => [part, ""],
            }));
            self.ends.push(self.text.len() as u32);
        }
        if self.text.len() == start {
            self.ends.truncate(first);
            self.figures.truncate(first);
        } else {
            self.lines.push((number as u32, self.ends.len() as u32));
        }
    }

    /// That of the same table as CSV.
    pub fn size(&self) -> usize {
        self.text.len() + self.ends.len()
    }

    pub fn line(&self, index: usize) -> Line<'_> {
        let (first, (number, end)) = (index.checked_sub(1).map_or(0, |above| self.lines[above].1), self.lines[index]);
        Line { number: number as usize, grid: self, first, width: end - first }
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = Line<'_>> + ExactSizeIterator {
        (0..self.lines.len()).map(|index| self.line(index))
    }

    pub fn drop_last_line(&mut self) {
        self.lines.pop();
    }
}

impl<'a> Line<'a> {
    pub fn width(self) -> usize {
        self.width as usize
    }

    pub fn cell(self, column: usize) -> &'a str {
        let Some(at) = self.place_of(column) else { return "" };
        let Grid { text, ends, .. } = self.grid;
        &text[at.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[at] as usize]
    }

    pub fn figure(self, column: usize) -> Option<Number> {
        Number::from_f64(*self.grid.figures.get(self.place_of(column)?)?)
    }

    pub fn cells(self) -> impl Iterator<Item = &'a str> {
        (0..self.width()).map(move |column| self.cell(column))
    }

    pub fn filled(self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// For a message.
    pub fn shown(self) -> String {
        shortened(&self.cells().filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(", "))
    }

    fn place_of(self, column: usize) -> Option<usize> {
        (column < self.width()).then_some(self.first as usize + column)
    }
}

pub fn shortened(text: &str) -> String {
    quote_start(text, LONGEST_SHOWN)
}
