//! One sheet of an `.xlsx` file into a grid, with its values as the sheet shows them.

mod doubts;
mod shown;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use calamine::{Dimensions, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use self::shown::{Formats, Shown};
use super::grid::Grid;
use super::source::LARGEST_FILE;

type Workbook = Xlsx<BufReader<File>>;

/// Also gives the name of the sheet, which may be left out if only one has values.
pub fn read(file: &Path, sheet: Option<&str>) -> Result<(Grid, String), String> {
    let open = || File::open(file).map(BufReader::new).map_err(|cause| cause.to_string());
    doubts::check_size(open()?)?;
    let mut workbook = Workbook::new(open()?).map_err(unreadable)?;
    let name = choose_sheet(&mut workbook, sheet)?;
    let grid = read_sheet(&mut workbook, &name).map_err(unreadable)?;
    if grid.size() > LARGEST_FILE {
        return Err(format!("its sheet is past the limit of {} MiB of text", LARGEST_FILE >> 20));
    }
    doubts::check_sheet(open()?, &name, &grid)?;
    Ok((grid, name))
}

fn choose_sheet(workbook: &mut Workbook, wanted: Option<&str>) -> Result<String, String> {
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets = sheets.filter(|sheet| wanted.is_some() || sheet.visible == SheetVisible::Visible);
    let names: Vec<_> = sheets.map(|sheet| sheet.name.clone()).collect();
    if let Some(wanted) = wanted {
        let found = names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
        return found.cloned().ok_or_else(|| format!("--sheet names {wanted:?}, and its sheets are {names:?}"));
    }
    let mut filled = Vec::new();
    for name in names {
        if has_values(workbook, &name).map_err(unreadable)? {
            filled.push(name);
        }
    }
    if filled.len() > 1 {
        return Err(format!("it has the sheets {filled:?}: name one with --sheet"));
    }
    filled.pop().ok_or_else(|| "it holds no rows".into())
}

fn has_values(workbook: &mut Workbook, name: &str) -> Result<bool, XlsxError> {
    let mut cells = workbook.worksheet_cells_reader(name)?;
    while let Some(cell) = cells.next_cell()? {
        if *cell.get_value() != calamine::DataRef::Empty {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Stops once the grid is too large.
fn read_sheet(workbook: &mut Workbook, name: &str) -> Result<Grid, XlsxError> {
    let mut lines = Lines::new(workbook.merge_cells_by_sheet_name(name)?);
    let has_1904_epoch = workbook.has_1904_epoch();
    let mut cells = workbook.worksheet_cells_reader(name)?;
    let formats = Formats::new(cells.styles(), has_1904_epoch);
    while let Some((cell, style)) = cells.next_cell_with_style_id()?.filter(|_| lines.grid.size() <= LARGEST_FILE) {
        lines.put(cell.get_position(), formats.show(cell.get_value(), style));
    }
    lines.end_line();
    Ok(lines.grid)
}

/// Gathers cells into lines. A cell that is merged down several rows gives its value to each.
struct Lines {
    grid: Grid,
    row: u32,
    cells: Vec<Shown>,
    /// The first in the sheet is last.
    merges_ahead: Vec<Dimensions>,
    merges: Vec<(Dimensions, Shown)>,
}

impl Lines {
    /// Excel has no more.
    const MOST_COLUMNS: usize = 1 << 14;

    fn new(mut merges_ahead: Vec<Dimensions>) -> Self {
        merges_ahead.retain(|merge| merge.end.0 > merge.start.0);
        merges_ahead.sort_by_key(|merge| std::cmp::Reverse(merge.start));
        Self { grid: Grid::default(), row: 0, cells: Vec::new(), merges_ahead, merges: Vec::new() }
    }

    fn put(&mut self, (row, column): (u32, u32), shown: Shown) {
        if shown.text.is_empty() {
            return;
        }
        if row != self.row {
            self.end_line();
            self.row = row;
        }
        while let Some(merge) = self.merges_ahead.pop_if(|merge| merge.start <= (row, column)) {
            self.merges.extend((merge.start == (row, column)).then(|| (merge, shown.clone())));
        }
        self.set(column, shown);
    }

    fn set(&mut self, column: u32, shown: Shown) {
        let column = Self::MOST_COLUMNS.min(column as usize);
        self.cells.resize_with(self.cells.len().max(column + 1), Shown::default);
        self.cells[column] = shown;
    }

    fn end_line(&mut self) {
        self.merges.retain(|(merge, _)| merge.end.0 >= self.row);
        for (merge, shown) in self.merges.clone() {
            self.set(merge.start.1, shown);
        }
        self.grid.add(self.row as usize + 1, self.cells.iter().map(|cell| (cell.text.as_str(), cell.figure)));
        self.cells.clear();
    }
}

fn unreadable(cause: XlsxError) -> String {
    match cause {
        XlsxError::Password => "it has a password: save a copy without one".into(),
        cause => format!("it is not a readable .xlsx workbook ({cause}): save it again as .xlsx or CSV"),
    }
}
