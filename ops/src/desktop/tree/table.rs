//! Lists, tables and sheets, read by row and column, since they may have more cells than could be listed.

use atspi_common::State;
use futures_util::{StreamExt, TryStreamExt, stream, try_join};

use super::range::{Address, Range};
use crate::desktop::bus::{Bus, Object};
use crate::desktop::x11::Area;
use crate::error::Result;

/// Enough to keep an application busy. Each call that waits makes the others slower.
const CELLS_AT_ONCE: usize = 16;
/// How many rows and columns are searched for a text.
const SEARCHED: Address = Address { row: 2000, column: 4 };
const ROWS_AT_ONCE: i32 = 64;
/// From a table's top, in pixels. Its header may come first.
const DEPTHS_OF_FIRST_ROW: [i32; 4] = [2, 20, 40, 70];

pub struct Table<'a> {
    bus: &'a Bus,
    object: &'a Object,
    pub rows: i32,
    pub columns: i32,
}

impl<'a> Table<'a> {
    pub async fn open(bus: &'a Bus, object: &'a Object) -> Result<Self> {
        let (rows, columns) =
            try_join!(bus.property(object, "Table", "NRows"), bus.property(object, "Table", "NColumns"))?;
        Ok(Self { bus, object, rows, columns })
    }

    pub fn holds(&self, Address { row, column }: Address) -> bool {
        row < self.rows && column < self.columns
    }

    pub async fn cell(&self, Address { row, column }: Address) -> Result<Object> {
        self.bus.follow(self.object, ("Table", "GetAccessibleAt"), &(row, column)).await
    }

    /// Empty for a column that has none.
    pub async fn header(&self, column: i32) -> String {
        let Ok(header) = self.header_of(column).await else { return String::new() };
        self.bus.property(&header, "Accessible", "Name").await.unwrap_or_default()
    }

    pub async fn header_of(&self, column: i32) -> Result<Object> {
        self.bus.follow(self.object, ("Table", "GetColumnHeader"), &column).await
    }

    /// What a sheet's cells show, row by row.
    pub async fn sheet_texts(&self, range: Range) -> Result<Vec<Vec<String>>> {
        read(range, async |address| self.bus.call(&self.cell(address).await?, ("Text", "GetText"), &(0, -1)).await)
            .await
    }

    /// The same for any other table, whose cells are named by their text. Qt has no cell in a column that it hides.
    pub async fn texts(&self, range: Range) -> Vec<Vec<String>> {
        let text_at = async |address| Ok(self.name_at(address).await.unwrap_or_default());
        read(range, text_at).await.unwrap_or_default()
    }

    pub async fn are_focused(&self, range: Range) -> Result<Vec<Vec<bool>>> {
        let is_focused = async |address| {
            let states: Vec<u32> = self.bus.call(&self.cell(address).await?, ("Accessible", "GetState"), &()).await?;
            Ok(states.first().is_some_and(|low| u64::from(*low) & State::Focused as u64 != 0))
        };
        read(range, is_focused).await
    }

    /// The first cell with this text, column by column.
    pub async fn search(&self, text: &str) -> Option<Address> {
        let rows = self.rows.min(SEARCHED.row);
        for column in 0..self.columns.min(SEARCHED.column) {
            for row in (0..rows).step_by(ROWS_AT_ONCE as usize) {
                let last = Address { row: rows.min(row + ROWS_AT_ONCE) - 1, column };
                let texts = self.texts(Range { first: Address { row, column }, last }).await.concat();
                // A column of icons or checkboxes, or a hidden one.
                if row == 0 && texts.iter().all(String::is_empty) {
                    break;
                }
                if let Some((row, _)) = (row..).zip(texts).find(|(_, it)| it.trim() == text) {
                    return Some(Address { row, column });
                }
            }
        }
        None
    }

    /// The cells of a sheet that lie in `area`, which is in the application's own coordinates.
    pub async fn sheet_range_in(&self, area: Area) -> Option<Range> {
        let address_at = async |x, y| {
            let name: String = self.bus.property(&self.at(x, y).await?, "Accessible", "Name").await.ok()?;
            Address::parse(name.split_whitespace().find(|word| Address::parse(word).is_some())?)
        };
        let first = address_at(area.x.saturating_add(1), area.y.saturating_add(1)).await?;
        let last = address_at(area.right().saturating_sub(2), area.bottom().saturating_sub(2)).await.unwrap_or(first);
        Range::parse(&format!("{first}:{last}"))
    }

    pub async fn first_row_in(&self, area: Area) -> Option<i32> {
        for (depth, across) in DEPTHS_OF_FIRST_ROW.into_iter().flat_map(|depth| [(depth, 8), (depth, 2)]) {
            let (x, y) = (area.x.saturating_add(area.width / across), area.y.saturating_add(depth));
            let Some(cell) = self.at(x, y).await else { continue };
            let index: i32 = self.bus.call(&cell, ("Accessible", "GetIndexInParent"), &()).await.ok()?;
            let row = self.bus.call::<i32>(self.object, ("Table", "GetRowAtIndex"), &index).await;
            if let Some(row) = row.ok().filter(|row| *row >= 0) {
                return Some(row);
            }
        }
        None
    }

    async fn name_at(&self, address: Address) -> Result<String> {
        let cell = self.cell(address).await?;
        let mut name: String = self.bus.property(&cell, "Accessible", "Name").await?;
        // GTK wraps an icon and a text in one cell, and the text comes last.
        let mut parts = if name.is_empty() { self.bus.children_of(&cell).await? } else { Vec::new() };
        while let Some(part) = parts.pop().filter(|_| name.is_empty()) {
            name = self.bus.property(&part, "Accessible", "Name").await?;
        }
        Ok(name)
    }

    async fn at(&self, x: i32, y: i32) -> Option<Object> {
        self.bus.follow(self.object, ("Component", "GetAccessibleAtPoint"), &(x, y, 0u32)).await.ok()
    }
}

/// Row by row.
async fn read<T, F: Future<Output = Result<T>>>(range: Range, at: impl Fn(Address) -> F) -> Result<Vec<Vec<T>>> {
    let addresses: Vec<_> =
        range.rows().flat_map(|row| range.columns().map(move |column| Address { row, column })).collect();
    let cells: Vec<T> = stream::iter(addresses).map(at).buffered(CELLS_AT_ONCE).try_collect().await?;
    let mut cells = cells.into_iter();
    Ok(range.rows().map(|_| cells.by_ref().take(range.columns().count()).collect()).collect())
}
