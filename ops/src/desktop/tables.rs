//! The rows of a table, a list or a sheet, whether they show or not.

use serde_json::{Map, Value};

use super::codes;
use super::driver::AppDriver;
use super::request::Target;
use super::tree::{Address, Range, Table};
use crate::codes::BAD_ARGUMENT;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::text::quote;

const MOST_CELLS: usize = 100_000;
/// A sheet does not say where its data ends. It is taken to end before so many empty rows, and so many empty columns.
const GAP: Address = Address { row: 30, column: 8 };

impl AppDriver<'_> {
    /// The rows, each by its columns' headers, or by their letters where they have none.
    pub async fn table(&self, target: &Target, range: Option<&str>) -> Result<Vec<Map<String, Value>>> {
        let unreadable =
            |text| BAD_ARGUMENT.error(format!("range: expected cells such as \"A1:C20\", got {}", quote(text)));
        let range = range.map(|text| Range::parse(text).ok_or_else(|| unreadable(text))).transpose()?;
        let found = self.call.attempt(|| self.find(target)).await?;
        let element = found.element();
        if !element.data.offers("Table") {
            let error = codes::WRONG_ELEMENT.error(format!("{} is no table that can be read", element.words()));
            return Err(error.with_hint("Pass a table, list or tree of getAXState(), or use getScreenshot()."));
        }
        let table = Table::open(self.bus, &element.data.object).await?;
        let (range, rows) = match range {
            None if table.rows < 1 || table.columns < 1 => return Ok(Vec::new()),
            None if element.is_sheet() => self.filled_part(&table).await?,
            _ => {
                let last = Address { row: table.rows - 1, column: table.columns - 1 };
                let range = range.unwrap_or(Range { first: Address::default(), last });
                if !table.holds(range.last) {
                    let size = format!("{} rows and {} columns", table.rows, table.columns);
                    return Err(BAD_ARGUMENT.error(format!("range: {range} goes past the table's {size}")));
                }
                check_size(range)?;
                (range, if element.is_sheet() { table.sheet_texts(range).await? } else { table.texts(range).await })
            }
        };
        let mut keys: Vec<String> = Vec::new();
        for column in range.columns() {
            let header = if element.is_sheet() { String::new() } else { table.header(column).await };
            keys.push(if header.is_empty() || keys.contains(&header) { Address::letters(column) } else { header });
        }
        Ok(rows.into_iter().map(|row| keys.iter().cloned().zip(row.into_iter().map(Value::String)).collect()).collect())
    }

    /// A sheet from its first cell to where its data seems to end.
    async fn filled_part(&self, table: &Table<'_>) -> Result<(Range, Vec<Vec<String>>)> {
        let (mut rows, mut height, mut width) = (Vec::new(), 0, 0);
        for row in 0..table.rows {
            if row >= height + GAP.row {
                break;
            }
            let mut texts: Vec<String> = Vec::new();
            while (texts.len() as i32) < table.columns.min(width + GAP.column) {
                let last = Address { row, column: table.columns.min(width + GAP.column) - 1 };
                check_size(Range { first: Address::default(), last })?;
                let more = Range { first: Address { row, column: texts.len() as i32 }, last };
                texts.extend(table.sheet_texts(more).await?.into_iter().flatten());
                if let Some(column) = texts.iter().rposition(|text| !text.is_empty()) {
                    (height, width) = (row + 1, width.max(column as i32 + 1));
                }
            }
            rows.push(texts);
            self.progress.restart_default_limit();
        }
        let end = Address { row: height.max(1) - 1, column: width.max(1) - 1 };
        let Address { row, column } = GAP;
        let text =
            format!("The sheet's data seems to end at {end}: the next {row} rows and {column} columns are empty.");
        self.call.services.outbox.notify(NoticeKind::Warning, "sheet", text);
        rows.truncate(height as usize);
        for row in &mut rows {
            row.resize(width as usize, String::new());
        }
        Ok((Range { first: Address::default(), last: Address { row: height - 1, column: width - 1 } }, rows))
    }
}

fn check_size(range: Range) -> Result<()> {
    if range.size() <= MOST_CELLS {
        return Ok(());
    }
    let error = BAD_ARGUMENT.error(format!("{range} has more than the {MOST_CELLS} cells that one call reads"));
    Err(error.with_hint("Read it in parts, each with a range."))
}
