//! The header and the rows of a grid, as spreadsheets and databases save them: with empty rows and columns, a title
//! above the header, or a count below the rows.

use regex::Regex;
use serde_json::{Map, Value};
use tabshell::skill::Inputs;

use super::cells::is_number;
use super::grid::{Grid, Line};
use super::{header, totals};

pub struct Table {
    grid: Grid,
    /// Each by its place in the grid.
    rows: Vec<u32>,
    columns: Vec<Column>,
    /// For a skill, an empty cell gives no value.
    is_for_skill: bool,
    pub layout: Layout,
    /// A workbook has none, nor has a table of one column.
    pub delimiter: Option<u8>,
}

struct Column {
    place: usize,
    name: String,
    is_number: bool,
}

/// What a grid was read from.
pub enum Layout {
    Text { delimiter: u8, ends_within_line: bool },
    Sheet(String),
}

impl Table {
    /// A skill's `inputs`, or the names `wanted` by a script, help to find the header.
    pub fn new(grid: Grid, layout: Layout, inputs: Option<&Inputs>, wanted: &[&str]) -> Result<Self, String> {
        let lines: Vec<_> = grid.lines().collect();
        let (titles, table) = lines.split_at(header::find(&lines, inputs));
        let (&header, rows) = table.split_first().ok_or("it holds no rows")?;
        let rows = without_count(rows)?;
        let delimiter = if let Layout::Text { delimiter, .. } = layout { Some(delimiter) } else { None };
        if delimiter.is_some() && inputs.is_none() {
            header::check_titles(titles, header)?;
        }
        header::check(titles, header, rows, inputs, wanted)?;
        totals::check(header, rows)?;
        if matches!(layout, Layout::Text { ends_within_line: true, .. }) {
            check_for_cut(header, rows, inputs)?;
        }
        // Files that were joined end to end repeat their header.
        let is_row = |row: Line| header.filled() == 1 || !row.cells().eq(header.cells());
        check_for_unnamed(header, rows, delimiter)?;
        let places = rows.iter().zip(titles.len() as u32 + 1..).filter(|(row, _)| is_row(**row)).map(|(_, at)| at);
        let wanted = if inputs.is_some() { &[] } else { wanted };
        let named = header.cells().enumerate().filter(|(_, name)| !name.is_empty());
        let columns = named.map(|(place, name)| Column {
            place,
            name: header::name_as_read(name, header, wanted).into(),
            is_number: is_number(inputs, name),
        });
        let (rows, columns) = (places.collect(), columns.collect());
        let delimiter = delimiter.filter(|_| header.width() > 1);
        Ok(Self { grid, rows, columns, is_for_skill: inputs.is_some(), layout, delimiter })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.columns.iter().map(|column| &column.name)
    }

    pub fn line(&self, index: usize) -> Line<'_> {
        self.grid.line(self.rows[index] as usize)
    }

    /// A workbook's number comes as one where the skill takes one, so that its currency and notation do not matter.
    pub fn values(&self, index: usize) -> Map<String, Value> {
        let line = self.line(index);
        let value_in = |column: &Column| match (line.cell(column.place), line.figure(column.place)) {
            ("", _) if self.is_for_skill => Value::Null,
            (_, Some(figure)) if column.is_number => figure.into(),
            (text, _) => text.into(),
        };
        self.columns.iter().map(|column| (column.name.clone(), value_in(column))).collect()
    }
}

fn check_for_unnamed(header: Line, rows: &[Line], delimiter: Option<u8>) -> Result<(), String> {
    // pandas and R number their rows in a first column that has no name.
    let is_numbered = header.cell(0).is_empty() && rows.iter().all(|row| row.cell(0).parse::<u64>().is_ok());
    let unnamed = rows.iter().find_map(|row| {
        let mut columns = usize::from(is_numbered)..row.width();
        Some((row, columns.find(|at| !row.cell(*at).is_empty() && header.cell(*at).is_empty())?))
    });
    let Some((row, column)) = unnamed else { return Ok(()) };
    let other_fix = match delimiter {
        Some(delimiter) => format!("put a value that holds {:?} in quotes", char::from(delimiter)),
        None => "clear that cell".into(),
    };
    Err(format!(
        "line {} has a value in column {}, {:?}, which line {} does not name: name that column, or {other_fix}",
        row.number,
        column + 1,
        row.cell(column),
        header.number,
    ))
}

/// A database ends with its count of the rows, which shows whether a value ran over several lines.
fn without_count<'a>(rows: &'a [Line<'a>]) -> Result<&'a [Line<'a>], String> {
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

/// For a file that ends within a line. A row that was typed without its last values is as short as one that was cut.
fn check_for_cut(header: Line, rows: &[Line], inputs: Option<&Inputs>) -> Result<(), String> {
    let Some((last, above)) = rows.split_last().filter(|(_, above)| !above.is_empty()) else { return Ok(()) };
    let is_used = |name: &str| !name.is_empty() && inputs.is_none_or(|inputs| inputs.find(name).is_some());
    match header.cells().skip(last.width()).find(|name| is_used(name)) {
        Some(name) if above.iter().all(|row| row.width() >= header.width()) => Err(format!(
            "line {} ends before its {name:?} ({}), so the file may be cut off: complete the line, or end it with a line break",
            last.number,
            last.shown(),
        )),
        _ => Ok(()),
    }
}
