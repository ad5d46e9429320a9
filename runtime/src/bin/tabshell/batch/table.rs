//! Tables as spreadsheets and databases save them: with any usual delimiter, empty rows and columns, a title above
//! the header, or rules drawn between the lines.

use std::cmp::Reverse;

use csv::{ReaderBuilder, Trim};
use regex::{Captures, Regex};
use serde_json::Value;
use tabshell::skill::Inputs;

use super::header::{self, HEAD};
use super::rows::Values;
use super::totals;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// Put after the last row, where only a quote that was left open can swallow it.
const END: &str = "\0";
/// In characters.
const LONGEST_SHOWN: usize = 60;

/// A line that is not empty, with those that its quoted values run on to.
pub struct Line {
    pub number: usize,
    pub cells: Vec<String>,
}

/// Also gives the delimiter, if there are several columns.
/// A skill's `inputs` help to find the header, and an empty cell then gives no value.
pub fn read(text: &str, inputs: Option<&Inputs>, wanted: &[&str]) -> Result<(Vec<Values>, Option<u8>), String> {
    // Excel's note of the delimiter. The line break stays, and with it the lines' numbers.
    let noted = text.strip_prefix("sep=").and_then(|rest| Some((*rest.as_bytes().first()?, rest.get(1..)?)));
    let text = noted.map_or(text, |(_, rest)| rest);
    let (lines, delimiter) = match drawn_lines(text)? {
        Some(lines) => (lines, b'|'),
        None => {
            let text = format!("{text}\n{END}");
            let delimiter = noted.map_or_else(|| find_delimiter(&text, inputs), |(delimiter, _)| delimiter);
            (delimited_lines(&text, delimiter)?, delimiter)
        }
    };
    let (titles, table) = lines.split_at(header::find(&lines, inputs));
    let Some((header, rows)) = table.split_first() else { return Ok((Vec::new(), None)) };
    let rows = without_count(rows)?;
    header::check(titles, header, rows, inputs, wanted)?;
    totals::check(header, rows)?;
    if !text.ends_with(['\r', '\n']) {
        check_for_cut(header, rows, inputs)?;
    }
    // pandas and R number their rows in a first column that has no name.
    let is_numbered = header.cell(0).is_empty() && rows.iter().all(|row| row.cell(0).parse::<u64>().is_ok());
    let to_values = |line: &Line| {
        let name_at = |column: usize| header.cells.get(column).filter(|name| !name.is_empty());
        let mut columns = usize::from(is_numbered)..line.cells.len();
        if let Some(column) = columns.find(|at| !line.cell(*at).is_empty() && name_at(*at).is_none()) {
            return Err(format!(
                "line {} has a value in column {}, {:?}, which line {} does not name: name that column, or put a value that holds {:?} in quotes",
                line.number,
                column + 1,
                line.cell(column),
                header.number,
                char::from(delimiter),
            ));
        }
        let value_at = |column: usize| match line.cell(column) {
            "" if inputs.is_some() => Value::Null,
            text => text.into(),
        };
        let named = (0..header.cells.len()).filter_map(|column| Some((name_at(column)?.clone(), value_at(column))));
        Ok((line.number, named.collect()))
    };
    // Files that were joined end to end repeat their header.
    let rows = rows.iter().filter(|row| header.filled() == 1 || row.cells != header.cells).map(to_values);
    Ok((rows.collect::<Result<_, _>>()?, (header.cells.len() > 1).then_some(delimiter)))
}

fn find_delimiter(text: &str, inputs: Option<&Inputs>) -> u8 {
    let fit = |delimiter: u8| {
        let head: Vec<_> = lines(text, delimiter, true).take(HEAD).filter(|line| line.cells != [END]).collect();
        let index = header::find(&head, inputs);
        let width = head.get(index).map_or(0, |header| header.cells.len());
        let alike = head.iter().filter(|line| width > 1 && line.cells.len() == width).count();
        // Of two that fit as well, the comma is the likelier to be part of the values.
        let is_rare = alike > 0 && delimiter != b',';
        (head.get(index).map(|header| header::known_names(header, inputs)), alike, Reverse(index), is_rare)
    };
    DELIMITERS.into_iter().min_by_key(|delimiter| Reverse(fit(*delimiter))).unwrap_or(b',')
}

/// `text` ends with [`END`].
fn delimited_lines(text: &str, delimiter: u8) -> Result<Vec<Line>, String> {
    let ends = [char::from(delimiter), '\r', '\n'];
    let quoted = format!(r#"(^|[{}\r\n]) *("(?:[^"]|"")*")"#, regex::escape(&ends[0].to_string()));
    let mut stray = None;
    // The reader takes a quote after a space for a plain character, and drops those around a part of a value.
    let tidied = Regex::new(&quoted).expect("the pattern is valid").replace_all(text, |found: &Captures| {
        let end = found.get_match().end();
        if !text[end..].trim_start_matches([' ', '\u{a0}']).starts_with(ends) {
            stray.get_or_insert(end - found[2].len());
        }
        format!("{}{}", &found[1], &found[2])
    });
    let mut lines: Vec<_> = match stray {
        None => lines(&tidied, delimiter, true).collect(),
        // Most programs that part by tabs or bars quote nothing.
        Some(_) if matches!(delimiter, b'\t' | b'|') => lines(text, delimiter, false).collect(),
        Some(start) => {
            let (number, rest) = (1 + breaks_in(&text[..start]), text[start..].lines().next().unwrap_or_default());
            return Err(format!(
                "line {number} has a quote that does not end with its value ({}): put the whole value in quotes, and double those in it",
                shortened(rest)
            ));
        }
    };
    match lines.pop().filter(|last| last.cells != [END]) {
        Some(last) => Err(format!("a quote on line {} is never closed: close it, or double it", last.number)),
        None => Ok(lines),
    }
}

/// The lines of a table with a rule under its header, as psql, mysql and Markdown draw it.
fn drawn_lines(text: &str) -> Result<Option<Vec<Line>>, String> {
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
    let split = |(line, number): (&str, usize)| {
        let cells = line.replace("\\|", END).split('|').map(|cell| cell.trim().replace(END, "|")).collect();
        Line { number, cells }
    };
    let is_drawn = |line: &str, number: usize| is_rule(line) && (head.contains(&line) || number == 1);
    let lines = text.lines().zip(1..).filter(|(line, number)| !is_drawn(line, *number)).map(split);
    Ok(Some(lines.filter(|line| line.filled() > 0).collect()))
}

/// A database ends with its count of the rows, which shows whether a value ran over several lines.
fn without_count(rows: &[Line]) -> Result<&[Line], String> {
    let Some((last, above)) = rows.split_last().filter(|(last, _)| last.filled() == 1) else { return Ok(rows) };
    let footer = r"^(?:\(([0-9]+) (?:rows?(?: affected)?|Zeilen?|lignes?|filas?)\)|([0-9]+) rows? in set.*)$";
    let found = Regex::new(footer).expect("a valid pattern").captures(last.cell(0));
    match found.and_then(|found| found.get(1).or(found.get(2))?.as_str().parse::<usize>().ok()) {
        None => Ok(rows),
        Some(count) if count == above.len() => Ok(above),
        Some(count) => Err(format!(
            "line {} counts {count} rows, and {} lines hold values: export it as CSV",
            last.number,
            above.len()
        )),
    }
}

fn lines(text: &str, delimiter: u8, has_quotes: bool) -> impl Iterator<Item = Line> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).quoting(has_quotes).has_headers(false).flexible(true).trim(Trim::All);
    let (mut number, mut counted) = (1, 0);
    // With text for its input and any width allowed, the reader has no error to give.
    let lines = reader.from_reader(text.as_bytes()).into_records().flatten().map(move |record| {
        // The reader's position is that of the line breaks before the record.
        let before = record.position().map_or(counted, |position| position.byte() as usize);
        let start = text.len() - text[before..].trim_start_matches(['\r', '\n']).len();
        number += breaks_in(&text[counted..start]);
        counted = start;
        Line { number, cells: record.iter().map(|cell| cell.replace("\r\n", "\n")).collect() }
    });
    lines.filter(|line| line.filled() > 0)
}

fn breaks_in(text: &str) -> usize {
    text.replace("\r\n", "\n").matches(['\r', '\n']).count()
}

/// For a file that ends within a line. A row that was typed without its last values is as short as one that was cut.
fn check_for_cut(header: &Line, rows: &[Line], inputs: Option<&Inputs>) -> Result<(), String> {
    let Some((last, above)) = rows.split_last().filter(|(_, above)| !above.is_empty()) else { return Ok(()) };
    let is_used = |name: &String| !name.is_empty() && inputs.is_none_or(|inputs| inputs.find(name).is_some());
    match header.cells.iter().skip(last.cells.len()).find(|name| is_used(name)) {
        Some(name) if above.iter().all(|row| row.cells.len() >= header.cells.len()) => Err(format!(
            "line {} ends before its {name:?} ({}), so the file may be cut off: complete the line, or end it with a line break",
            last.number,
            last.shown(),
        )),
        _ => Ok(()),
    }
}

fn shortened(text: &str) -> String {
    let start: String = text.chars().take(LONGEST_SHOWN).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

impl Line {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// For a message.
    pub fn shown(&self) -> String {
        shortened(&self.cells.iter().filter(|cell| !cell.is_empty()).cloned().collect::<Vec<_>>().join(", "))
    }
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
            let (found, _) = read(&text, None, &[]).unwrap_or_else(|reason| panic!("{text:?}: {reason}"));
            let found: Vec<_> = found.iter().map(|(_, row)| ["one", "two"].map(|name| row[name].clone())).collect();
            assert_eq!(found, rows.map(|row| row.map(Value::from)), "{text:?}");
        }
    }
}
