//! What makes a sheet's cells another thing than what a person sees in it, and `calamine` does not tell.

use std::error::Error;
use std::io::{BufRead, BufReader, Read, Seek};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use zip::ZipArchive;

use crate::batch::rows::grid::Grid;

/// Its XML is some ten times its text.
const LARGEST_UNPACKED: u128 = 1 << 30;

type Attempt<T> = Result<T, Box<dyn Error>>;

/// A file that is no archive is left for the workbook's reader to explain.
pub fn check_size(file: impl Read + Seek) -> Result<(), String> {
    match ZipArchive::new(file).ok().and_then(|archive| archive.decompressed_size()) {
        Some(size) if size > LARGEST_UNPACKED => Err(format!("it unpacks to more than {} GiB", LARGEST_UNPACKED >> 30)),
        _ => Ok(()),
    }
}

pub fn check_sheet(file: impl Read + Seek, name: &str, grid: &Grid) -> Result<(), String> {
    find_doubt(file, name, grid).map_err(|cause| format!("its sheet cannot be read: {cause}"))?.map_or(Ok(()), Err)
}

fn find_doubt(file: impl Read + Seek, name: &str, grid: &Grid) -> Attempt<Option<String>> {
    let mut archive = ZipArchive::new(file)?;
    let (mut id, mut path, mut is_uncalculated) = (None, None, false);
    visit(archive.by_name("xl/workbook.xml")?, |event| match event {
        Event::Start(tag) if is(tag, "sheet") && attribute(tag, "name").is_some_and(|it| it == name) => {
            id = attribute(tag, "id");
        }
        // Programs that write formulas without working them out ask the spreadsheet to.
        Event::Start(tag) if is(tag, "calcPr") => is_uncalculated = is_set(tag, "fullCalcOnLoad"),
        _ => {}
    })?;
    visit(archive.by_name("xl/_rels/workbook.xml.rels")?, |event| match event {
        Event::Start(tag) if attribute(tag, "Id") == id => path = attribute(tag, "Target"),
        _ => {}
    })?;
    let path = path.ok_or("it has no file")?;
    let path = path.strip_prefix('/').map_or_else(|| format!("xl/{path}"), String::from);

    let (mut doubt, mut row, mut cell) = (None, 0, Cell::default());
    let mut filled = grid.lines().map(|line| line.number).peekable();
    visit(archive.by_name(&path)?, |event| match event {
        _ if doubt.is_some() => {}
        Event::Start(tag) if is(tag, "row") => {
            row = attribute(tag, "r").and_then(|number| number.parse().ok()).unwrap_or(row + 1);
            while filled.next_if(|number| *number < row).is_some() {}
            if is_set(tag, "hidden") && filled.peek() == Some(&row) {
                let fix = "show it, or copy the rows that are meant to a sheet of their own";
                doubt = Some(format!("row {row} is hidden or filtered out, so it may not be meant to run: {fix}"));
            }
        }
        Event::Start(tag) if is(tag, "c") => {
            cell = Cell { is_text: attribute(tag, "t").is_some_and(|kind| kind == "str"), ..Cell::default() };
        }
        Event::Start(tag) => (cell.has_formula, cell.is_in_value) = (cell.has_formula || is(tag, "f"), is(tag, "v")),
        Event::Text(text) if cell.is_in_value => cell.has_result |= !(is_uncalculated && &**text == "0"),
        Event::End(tag)
            if tag.local_name().as_ref() == "c" && cell.has_formula && !cell.has_result && !cell.is_text =>
        {
            let fix = "open the file in a spreadsheet, recalculate and save it";
            doubt = Some(format!("row {row} has a formula that was never calculated: {fix}"));
        }
        Event::End(_) => cell.is_in_value = false,
        _ => {}
    })?;
    Ok(doubt)
}

#[derive(Default)]
struct Cell {
    has_formula: bool,
    has_result: bool,
    /// Its result may be empty.
    is_text: bool,
    is_in_value: bool,
}

fn visit(part: impl Read, mut see: impl FnMut(&Event)) -> Attempt<()> {
    fn next<'a>(reader: &mut Reader<impl BufRead>, buffer: &'a mut Vec<u8>) -> Attempt<Option<Event<'a>>> {
        buffer.clear();
        Ok(Some(reader.read_event_into(buffer)?).filter(|event| *event != Event::Eof))
    }
    let (mut reader, mut buffer) = (Reader::from_reader(BufReader::new(part)), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    while let Some(event) = next(&mut reader, &mut buffer)? {
        see(&event);
    }
    Ok(())
}

fn is(tag: &BytesStart, name: &str) -> bool {
    tag.local_name().as_ref() == name
}

fn is_set(tag: &BytesStart, name: &str) -> bool {
    attribute(tag, name).is_some_and(|value| value == "1" || value == "true")
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name)?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}
