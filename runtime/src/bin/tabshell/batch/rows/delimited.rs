//! Text into a grid: with any usual delimiter, or with rules drawn between the lines as a database prints it.

use std::cmp::Reverse;
use std::io::Read;

use csv::{ReaderBuilder, StringRecord};
use regex::Regex;
use tabshell::skill::Inputs;

use super::grid::{Grid, shortened};
use super::header::{self, HEAD};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// A line put after the last, where only a quote that was left open can swallow it.
const END: &str = "\0";

/// Also gives the delimiter. A skill's `inputs` help to find it.
pub fn read(text: &str, inputs: Option<&Inputs>) -> Result<(Grid, u8), String> {
    // Excel's note of the delimiter. The line break stays, and with it the lines' numbers.
    let noted = text.strip_prefix("sep=").and_then(|rest| Some((*rest.as_bytes().first()?, rest.get(1..)?)));
    let text = noted.map_or(text, |(_, rest)| rest);
    if let Some(grid) = drawn_lines(text)? {
        return Ok((grid, b'|'));
    }
    let delimiter = noted.map_or_else(|| find_delimiter(text, inputs), |(delimiter, _)| delimiter);
    Ok((delimited_lines(text, delimiter)?, delimiter))
}

fn find_delimiter(text: &str, inputs: Option<&Inputs>) -> u8 {
    let fit = |delimiter: u8| {
        let grid = parse(text, delimiter, true, HEAD);
        let head: Vec<_> = grid.lines().filter(|line| !line.cells().eq([END])).collect();
        let index = header::find(&head, inputs);
        let width = head.get(index).map_or(0, |header| header.width());
        let alike = head.iter().filter(|line| width > 1 && line.width() == width).count();
        // Of two that fit as well, the comma is the likelier to be part of the values.
        let is_rare = alike > 0 && delimiter != b',';
        (head.get(index).map(|header| header::known_names(*header, inputs)), alike, Reverse(index), is_rare)
    };
    DELIMITERS.into_iter().min_by_key(|delimiter| Reverse(fit(*delimiter))).unwrap_or(b',')
}

fn delimited_lines(text: &str, delimiter: u8) -> Result<Grid, String> {
    let ends = [char::from(delimiter), '\r', '\n'];
    let quoted = format!(r#"(?:^|[{}\r\n])( *)("(?:[^"]|"")*")"#, regex::escape(&ends[0].to_string()));
    let (mut stray, mut tidied, mut copied) = (None, String::new(), 0);
    // The reader takes a quote after a space for a plain character, and drops those around a part of a value.
    for found in Regex::new(&quoted).expect("the pattern is valid").captures_iter(text) {
        let end = found.get_match().end();
        let (start, rest) = (end - found[2].len(), text[end..].trim_start_matches([' ', '\u{a0}']));
        if !rest.is_empty() && !rest.starts_with(ends) {
            stray = Some(start);
            break;
        }
        if !found[1].is_empty() {
            tidied += &text[copied..start - found[1].len()];
            copied = start;
        }
    }
    let mut grid = match stray {
        None if copied == 0 => parse(text, delimiter, true, usize::MAX),
        None => parse(&(tidied + &text[copied..]), delimiter, true, usize::MAX),
        // Most programs that part by tabs or bars quote nothing.
        Some(_) if matches!(delimiter, b'\t' | b'|') => parse(text, delimiter, false, usize::MAX),
        Some(start) => {
            let (number, rest) = (1 + breaks_in(&text[..start]), text[start..].lines().next().unwrap_or_default());
            return Err(format!(
                "line {number} has a quote that does not end with its value ({}): put the whole value in quotes, and double those in it",
                shortened(rest)
            ));
        }
    };
    if let Some(last) = grid.lines().next_back().filter(|last| !last.cells().eq([END])) {
        return Err(format!("a quote on line {} is never closed: close it, or double it", last.number));
    }
    grid.drop_last_line();
    Ok(grid)
}

/// The lines of a table with a rule under its header, as psql, mysql and Markdown draw it.
fn drawn_lines(text: &str) -> Result<Option<Grid>, String> {
    let is_rule = |line: &str| line.contains("--") && line.chars().all(|it| "-+|: ".contains(it));
    let head: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).take(2).collect();
    let is_spaced = |line: &&str| is_rule(line) && line.contains("-  -");
    if head.iter().any(|line| is_spaced(line) || line.starts_with('┌')) {
        return Err("its columns are drawn for reading, so their ends are unsure: export it as CSV".into());
    }
    if !head.get(1).is_some_and(|line| is_rule(line)) && !head.first().is_some_and(|line| line.starts_with("+--")) {
        return Ok(None);
    }
    // A line of dashes under a header with commas is only an underline, and for a person to remove.
    if !head.concat().contains('|') && head[0].contains([',', ';', '\t']) {
        return Err("the line under the header is only dashes: remove it".into());
    }
    let is_drawn = |line: &str, number: usize| is_rule(line) && (head.contains(&line) || number == 1);
    let mut grid = Grid::default();
    for (line, number) in text.lines().zip(1..).filter(|(line, number)| !is_drawn(line, *number)) {
        let cells: Vec<_> = line.replace("\\|", END).split('|').map(|cell| cell.replace(END, "|")).collect();
        grid.add(number, cells.iter().map(|cell| (cell.as_str(), None)));
    }
    Ok(Some(grid))
}

/// Up to `most` lines, the last of all being [`END`].
fn parse(text: &str, delimiter: u8, has_quotes: bool, most: usize) -> Grid {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).quoting(has_quotes).has_headers(false).flexible(true);
    let mut reader = builder.from_reader(text.as_bytes().chain(&b"\n"[..]).chain(END.as_bytes()));
    let (mut grid, mut record, mut number, mut counted) = (Grid::default(), StringRecord::new(), 1, 0);
    // With text for its input and any width allowed, the reader has no error to give.
    while grid.lines().len() < most && reader.read_record(&mut record).unwrap_or(false) {
        // The reader's position is that of the line breaks before the record.
        let before = record.position().map_or(counted, |position| text.len().min(position.byte() as usize));
        let start = text.len() - text[before..].trim_start_matches(['\r', '\n']).len();
        number += breaks_in(&text[counted..start]);
        counted = start;
        grid.add(number, record.iter().map(|cell| (cell, None)));
    }
    grid
}

fn breaks_in(text: &str) -> usize {
    text.matches(['\r', '\n']).count() - text.matches("\r\n").count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_csv_writer_saves_is_read_back() {
        let mut random = fastrand::Rng::with_seed(8);
        let pieces = [",", ";", "\t", "|", "\"", "\n", " ", "é"];
        for _ in 0..1000 {
            let mut cell = || format!("a{}z", [(); 2].map(|()| pieces[random.usize(..pieces.len())]).concat());
            let rows = [(); 3].map(|()| [cell(), cell()]);
            let ending = if random.bool() { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
            let delimiter = DELIMITERS[random.usize(..DELIMITERS.len())];
            let mut writer = csv::WriterBuilder::new().delimiter(delimiter).terminator(ending).from_writer(Vec::new());
            writer.write_record(["one", "two"]).unwrap();
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            let (grid, _) = read(&text, None).unwrap_or_else(|reason| panic!("{text:?}: {reason}"));
            let found: Vec<_> = grid.lines().skip(1).map(|line| Vec::from_iter(line.cells())).collect();
            assert_eq!(found, rows, "{text:?}");
        }
    }
}
