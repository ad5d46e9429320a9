//! Which line of a table is its header, and whether that is one at all.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use regex::Regex;
use tabshell::skill::{Inputs, letters};

use super::grid::Line;
use super::totals::amount_in;
use crate::batch::fingerprint::plain_date;
use crate::print;

/// The header is among this many lines that are not empty.
pub const HEAD: usize = 10;

/// The line that names the most inputs or, if none names any, the first with more than one cell that is no comment.
pub fn find(lines: &[Line], inputs: Option<&Inputs>) -> usize {
    let rank = |line: Line| Reverse((known_names(line, inputs), line.filled() > 1, !is_comment(line)));
    lines.iter().take(HEAD).enumerate().min_by_key(|(_, line)| rank(**line)).map_or(0, |(index, _)| index)
}

pub fn known_names(line: Line, inputs: Option<&Inputs>) -> usize {
    let is_known = |name: &&str| !name.is_empty() && inputs.is_some_and(|inputs| inputs.find(name).is_some());
    line.cells().filter(is_known).count()
}

/// The input that a column stands for, as the skill spells it.
pub fn declared_name<'a>(inputs: Option<&'a Inputs>, name: &'a str) -> &'a str {
    inputs.and_then(|inputs| inputs.find(name)).map_or(name, |(declared, _)| declared)
}

/// A column as a script spells it: `First name` for one that reads `firstName`, unless it has that column too.
pub fn name_as_read<'a>(name: &'a str, header: Line, wanted: &[&'a str]) -> &'a str {
    let is_alone = || header.cells().filter(|other| letters(other) == letters(name)).count() == 1;
    let read = wanted.iter().find(|read| letters(read) == letters(name) && !wanted.contains(&name));
    read.filter(|_| !letters(name).is_empty() && is_alone()).unwrap_or(&name)
}

/// `wanted` has the names that a script reads.
pub fn check(
    titles: &[Line],
    header: Line,
    rows: &[Line],
    inputs: Option<&Inputs>,
    wanted: &[&str],
) -> Result<(), String> {
    let number = header.number;
    match inputs {
        Some(inputs) if known_names(header, Some(inputs)) == 0 => {
            let shown = header.shown();
            return Err(format!(
                "no header row names an input of the skill, which takes {inputs}: add one above line {number} ({shown})"
            ));
        }
        Some(_) => {}
        None => check_for_script(header, rows, wanted)?,
    }
    let mut seen = HashSet::new();
    let mut named = header.cells().filter(|name| !name.is_empty()).map(|name| declared_name(inputs, name));
    if let Some(twice) = named.find(|name| !seen.insert(*name)) {
        return Err(format!("line {number} names the column {twice:?} twice: rename one"));
    }
    // A file that was joined on may have its columns in another order.
    let names = |line: Line| line.cells().map(|cell| cell.to_lowercase()).collect::<BTreeSet<_>>();
    let own = names(header);
    let is_named = |cell: &str| own.contains(&cell.to_lowercase());
    if let Some(other) = rows.iter().find(|row| {
        header.filled() > 1 && !row.cells().eq(header.cells()) && is_named(row.cell(0)) && names(**row) == own
    }) {
        return Err(format!(
            "line {} is another header, unlike that of line {number}: put the columns in one order",
            other.number
        ));
    }
    if !titles.is_empty() {
        print::aside(format_args!("The header is on line {number}. What is above it was taken for a title."));
    }
    Ok(())
}

/// For a script's text file.
pub fn check_titles(titles: &[Line], header: Line) -> Result<(), String> {
    let number = header.number;
    // A spreadsheet pads its title. Without that, it may as well be the header of one column with a stray delimiter.
    if let Some(title) = titles.iter().find(|title| !is_comment(**title) && title.width() != header.width()) {
        return Err(format!(
            "line {number} has {} cells and line {} has fewer ({}): remove it if it is a title, or else put the values below it in quotes",
            header.width(),
            title.number,
            title.shown(),
        ));
    }
    Ok(())
}

/// A script declares no inputs, so unless it reads one of a line's names, only the line's look tells a header from a row.
fn check_for_script(header: Line, rows: &[Line], wanted: &[&str]) -> Result<(), String> {
    let number = header.number;
    if header.cells().any(|name| wanted.contains(&name)) {
        return Ok(());
    }
    let is_value = |(column, name): &(usize, &str)| {
        let mut below = rows.iter().take(HEAD).map(|row| row.cell(*column)).filter(|cell| !cell.is_empty()).peekable();
        let is_period = plain_date(name).is_some() || name.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
        if is_period {
            // A column of figures may be named for its year or day.
            return *column == 0 || !below.all(|cell| amount_in(cell).is_some());
        }
        let is_address = name.contains("://")
            || name.starts_with("www.")
            || name.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'));
        let is_id = name.contains(|it: char| it.is_ascii_digit())
            && below.peek().is_some()
            && below.all(|cell| form_of(cell) == form_of(name));
        is_address || is_id || amount_in(name).is_some()
    };
    match header.cells().enumerate().find(is_value) {
        Some((_, value)) => Err(format!(
            "line {number} is no header, since {value:?} is a value: add a line of column names above it, or remove it if it is a title"
        )),
        None => Ok(()),
    }
}

/// A first line of plain words may be a row too. It is no header if the script asks for other names and none of these.
pub fn check_against_script(columns: &[String], code: &str, wanted: &[&str], args: &[String]) -> Result<(), String> {
    if columns.iter().any(|column| code.contains(column)) {
        return Ok(());
    }
    if let Some(name) = wanted.iter().find(|name| !args.iter().any(|argument| argument.contains(*name))) {
        return Err(format!(
            "the script reads {name:?}, and the header names only {columns:?}: add a header, or rename the column"
        ));
    }
    print::aside(format_args!("{columns:?} was taken for the header. If it is a row, add a header above it."));
    Ok(())
}

/// The properties that a script's default export reads of its row, as far as its text shows.
pub fn names_read(code: &str) -> Vec<&str> {
    let captures =
        |pattern: &str| Regex::new(pattern).map(|it| Vec::from_iter(it.captures_iter(code))).unwrap_or_default();
    let first_group = |pattern: &str| Some(captures(pattern).first()?.get(1)?.as_str());
    let signature = r"(?-u)export\s+default[\w\s]*\(\s*";
    if let Some(fields) = first_group(&format!(r"{signature}(?u)\{{([^}}]*)\}}")) {
        let names = fields.split(',').filter_map(|field| field.split([':', '=']).next());
        let names = names.map(|name| name.trim().trim_matches(['"', '\'']));
        return names.filter(|name| !name.is_empty() && !name.starts_with("...")).collect();
    }
    let row = first_group(&format!(r"{signature}(\w+)")).unwrap_or("input");
    let reads = format!(r#"(?-u:\b){row}(?:\??\.((?-u:\w)+)(\()?|\[["']([^"']+)["']\])"#);
    let properties = captures(&reads).into_iter().filter(|read| read.get(2).is_none());
    properties.filter_map(|read| Some(read.get(1).or(read.get(3))?.as_str())).collect()
}

/// What `INV-7` and `INV-10` have in common.
fn form_of(text: &str) -> String {
    text.replace(|it: char| it.is_ascii_digit(), "")
}

/// Also PowerShell's `#TYPE`. A header such as `# of items` is none.
fn is_comment(line: Line) -> bool {
    let first = line.cell(0);
    line.filled() == 1 && (first.starts_with("# ") || first.starts_with("#TYPE ")) && !first.starts_with("# of ")
}
