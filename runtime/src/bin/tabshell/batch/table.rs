//! CSV as spreadsheets save it: with any usual delimiter, empty rows and columns, and a title above the header.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use csv::{ReaderBuilder, Trim};
use regex::{Captures, Regex};
use serde_json::{Map, Value};
use tabshell::skill::Inputs;

use crate::print;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The header is among this many rows that are not empty.
const HEAD: usize = 10;
/// Put after the last row, where only a quote that was left open can swallow it.
const END: &str = "\0";
const TOTAL_LABELS: [&str; 7] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale"];

/// The values of one row, and the line that it starts on.
pub type Record = (usize, Map<String, Value>);

/// A row that is not empty.
struct Line {
    number: usize,
    cells: Vec<String>,
}

/// A skill's `inputs` help to find the header, and an empty cell then gives no value.
pub fn read(text: &str, inputs: Option<&Inputs>) -> Result<Vec<Record>, String> {
    // Excel's note of the delimiter. The line break stays, and with it the lines' numbers.
    let text = text.strip_prefix("sep=").and_then(|rest| rest.get(1..)).unwrap_or(text);
    let text = format!("{text}\n{END}");
    let fit = |delimiter: u8| {
        let head: Vec<_> = lines(&text, delimiter).take(HEAD).filter(|line| line.cells != [END]).collect();
        let index = find_header(&head, inputs);
        let width = head.get(index).map_or(0, |header| header.cells.len());
        let alike = head.iter().filter(|line| width > 1 && line.cells.len() == width).count();
        (head.get(index).map(|header| known_names(header, inputs)), alike, Reverse(index))
    };
    let delimiter = DELIMITERS.into_iter().min_by_key(|delimiter| Reverse(fit(*delimiter))).unwrap_or(b',');
    let mut lines: Vec<_> = lines(&without_spaces_before_quotes(&text, delimiter), delimiter).collect();
    if let Some(last) = lines.pop().filter(|last| last.cells != [END]) {
        return Err(format!("a quote on line {} is never closed", last.number));
    }
    let (titles, table) = lines.split_at(find_header(&lines, inputs));
    let Some((header, rows)) = table.split_first() else { return Ok(Vec::new()) };
    check_header(titles, header, inputs)?;
    check_for_total(rows)?;
    check_for_other_header(header, rows)?;
    let to_record = |Line { number, cells }: &Line| {
        let name_at = |column: usize| header.cells.get(column).filter(|name| !name.is_empty());
        if let Some(column) = (0..cells.len()).find(|column| !cells[*column].is_empty() && name_at(*column).is_none()) {
            let (column, header) = (column + 1, header.number);
            return Err(format!("line {number} has a value in column {column}, which line {header} does not name"));
        }
        let value_at = |column: usize| match cells.get(column).map_or("", String::as_str) {
            "" if inputs.is_some() => Value::Null,
            text => text.into(),
        };
        let named = (0..header.cells.len()).filter_map(|column| Some((name_at(column)?.clone(), value_at(column))));
        Ok((*number, named.collect()))
    };
    // Files that were joined end to end repeat their header.
    rows.iter().filter(|row| header.filled() == 1 || row.cells != header.cells).map(to_record).collect()
}

/// The reader takes a quote after a space for a plain character.
fn without_spaces_before_quotes(text: &str, delimiter: u8) -> Cow<'_, str> {
    let ends = [char::from(delimiter), '\r', '\n'];
    let quoted = format!(r#"(^|[{}\r\n]) *("(?:[^"]|"")*")"#, ends[0]);
    Regex::new(&quoted).expect("the pattern is valid").replace_all(text, |found: &Captures| {
        let is_whole_cell = text[found.get_match().end()..].trim_start_matches(' ').starts_with(ends);
        if is_whole_cell { format!("{}{}", &found[1], &found[2]) } else { found[0].to_owned() }
    })
}

fn lines(text: &str, delimiter: u8) -> impl Iterator<Item = Line> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    let (mut number, mut counted) = (1, 0);
    // With text for its input and any width allowed, the reader has no error to give.
    let lines = reader.from_reader(text.as_bytes()).into_records().flatten().map(move |record| {
        // The reader's position is that of the line breaks before the record.
        let before = record.position().map_or(counted, |position| position.byte() as usize);
        let start = text.len() - text[before..].trim_start_matches(['\r', '\n']).len();
        number += text[counted..start].replace("\r\n", "\n").matches(['\r', '\n']).count();
        counted = start;
        Line { number, cells: record.iter().map(|cell| cell.replace("\r\n", "\n")).collect() }
    });
    lines.filter(|line| line.filled() > 0)
}

/// The row that names the most inputs or, if none names any, the first with more than one cell.
fn find_header(lines: &[Line], inputs: Option<&Inputs>) -> usize {
    let rank = |line: &Line| Reverse((known_names(line, inputs), line.filled() > 1));
    lines.iter().take(HEAD).enumerate().min_by_key(|(_, line)| rank(line)).map_or(0, |(index, _)| index)
}

fn known_names(line: &Line, inputs: Option<&Inputs>) -> usize {
    let is_known = |name: &&String| !name.is_empty() && inputs.is_some_and(|inputs| inputs.find(name).is_some());
    line.cells.iter().filter(is_known).count()
}

fn check_header(titles: &[Line], header: &Line, inputs: Option<&Inputs>) -> Result<(), String> {
    let Line { number, cells } = header;
    if let Some(inputs) = inputs.filter(|_| known_names(header, inputs) == 0) {
        return Err(format!("no header row names an input of the skill, which takes {inputs}"));
    }
    // A spreadsheet pads its title. Without that, it may as well be the header of one column with a stray delimiter.
    if let Some(title) = titles.iter().find(|title| inputs.is_none() && title.cells.len() != cells.len()) {
        let (title, width) = (title.number, cells.len());
        return Err(format!("line {number} has {width} cells and line {title} has fewer: remove it if it is a title"));
    }
    let meaning = |name: &String| inputs.and_then(|it| it.find(name)).map_or(name, |(declared, _)| declared).clone();
    let names: Vec<_> = cells.iter().filter(|name| !name.is_empty()).map(meaning).collect();
    let mut seen = std::collections::HashSet::new();
    if let Some(twice) = names.iter().find(|name| !seen.insert(*name)) {
        return Err(format!("line {number} names the column {twice:?} twice"));
    }
    if !titles.is_empty() {
        print::aside(format_args!("The header is on line {number}. What is above it was taken for a title."));
    }
    Ok(())
}

/// A file that was joined on may have its columns in another order.
fn check_for_other_header(header: &Line, rows: &[Line]) -> Result<(), String> {
    let names = |line: &Line| line.cells.iter().map(|cell| cell.to_lowercase()).collect::<BTreeSet<_>>();
    let own = names(header);
    match rows.iter().find(|row| header.filled() > 1 && row.cells != header.cells && names(row) == own) {
        Some(other) => Err(format!("line {} is another header, unlike that of line {}", other.number, header.number)),
        None => Ok(()),
    }
}

/// A spreadsheet's last row is often its total, and running that as one more row would act on a site.
fn check_for_total(rows: &[Line]) -> Result<(), String> {
    let Some((last, above)) = rows.split_last().filter(|(_, above)| !above.is_empty()) else { return Ok(()) };
    let is_label = |cell: &String| TOTAL_LABELS.contains(&cell.trim_end_matches(':').to_lowercase().as_str());
    let is_sum = |column: usize| {
        ['.', ','].into_iter().any(|decimal_mark| {
            let number = |line: &Line| amount_in(line.cells.get(column)?, decimal_mark);
            let sum: f64 = above.iter().filter_map(number).sum();
            number(last).is_some_and(|total| (total - sum).abs() < 0.01)
        })
    };
    if last.cells.iter().any(is_label) && (0..last.cells.len()).any(is_sum) {
        return Err(format!(
            "line {} is the total of the rows above: remove it, or give the rows as JSON",
            last.number
        ));
    }
    Ok(())
}

/// A number as a spreadsheet shows it, with a currency and marks between its thousands.
fn amount_in(cell: &str, decimal_mark: char) -> Option<f64> {
    cell.replace(|it: char| !it.is_ascii_digit() && it != '-' && it != decimal_mark, "").replace(',', ".").parse().ok()
}

impl Line {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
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
            let found = read(&text, None).unwrap_or_else(|reason| panic!("{text:?}: {reason}"));
            let found: Vec<_> = found.iter().map(|(_, row)| ["one", "two"].map(|name| row[name].clone())).collect();
            assert_eq!(found, rows.map(|row| row.map(Value::from)), "{text:?}");
        }
    }
}
