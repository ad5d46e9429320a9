//! Puts text into the cells of a grid: a tab moves right, and a line break down. Grids take text only from keys.

use atspi_common::{Role, State};

use super::keyboard::keysyms_of_text;
use super::{no_effect, wrong_element};
use crate::desktop::codes;
use crate::desktop::driver::{AppDriver, window_showing};
use crate::desktop::finding::Found;
use crate::desktop::request::{Click, Target};
use crate::desktop::tree::{Accessible, Address, Element, Table, Toolkit};
use crate::desktop::x11::keysyms_of_chord;
use crate::error::Result;
use crate::text::quote;

impl AppDriver<'_> {
    /// From one cell of a sheet on, whether that shows or not.
    pub(super) async fn fill_cells(&self, found: &Found, text: &str) -> Result<()> {
        let (cell, windows) = (found.element(), self.windows().await?);
        let (sheet, start) = (found.elements.sheet_of(cell), Address::parse(&cell.name));
        let (sheet, start) = sheet.zip(start).ok_or_else(|| wrong_element(cell, "has no value to set"))?;
        keysyms_of_text(text)?;
        self.focus_window(window_showing(&windows, &found.elements.window_of(cell).data).map(|it| it.id)).await?;
        let table = Table::open(self.bus, &sheet.data.object).await?;
        self.move_cursor(sheet, &table, start).await?;
        self.type_cells(text).await?;
        self.confirm_cells(sheet, &table, start, text).await?;
        self.move_cursor(sheet, &table, start).await
    }

    /// From the sheet's current cell on.
    pub(super) async fn paste_cells(&self, sheet: &Element, text: &str) -> Result<()> {
        let table = Table::open(self.bus, &sheet.data.object).await?;
        let unknown = || {
            let error = codes::OUT_OF_VIEW.error("the sheet's current cell is out of view");
            error.with_hint(
                "Call setValue({ role: \"cell\", name: \"B7\" }, text), which takes tabs and line breaks too.",
            )
        };
        let range = sheet.range_in_view().ok_or_else(unknown)?;
        let mut start = None;
        for row in range.rows() {
            let cells = table.are_focused(range.only_row(row)).await?.concat();
            start = range.columns().zip(cells).find(|(_, is_it)| *is_it).map(|(column, _)| Address { row, column });
            if start.is_some() {
                break;
            }
        }
        let start = start.ok_or_else(unknown)?;
        self.move_cursor(sheet, &table, start).await?;
        self.type_cells(text).await?;
        self.confirm_cells(sheet, &table, start, text).await
    }

    /// Through the field that Qt opens over a cell.
    pub(super) async fn edit_cell(&self, found: &Found, target: &Target, text: &str) -> Result<()> {
        let cell = found.element();
        self.click(target, &Click::default()).await?;
        self.wait_until_idle().await?;
        self.press_keys(&keysyms_of_chord("F2")?).await?;
        self.wait_until_idle().await?;
        let field = self.find_focused().await.ok().filter(|it| it.element().role == "textbox");
        let field = field.ok_or_else(|| wrong_element(cell, "opens no text field for F2"))?;
        self.replace_text(&field, target, text, false).await?;
        self.press_keys(&keysyms_of_chord("Enter")?).await?;
        let grid = found.elements.ancestors(cell).next().unwrap_or(cell);
        let count_in = |found: &Found, grid: &Element| {
            found.elements.within(grid).filter(|it| it.role == "cell" && it.name == text.trim()).count()
        };
        let check = || async {
            self.wait_until_idle().await?;
            let Some(now) = self.find_again(grid.id).await? else { return Ok(()) };
            // A sorted grid moves the row.
            let has_text = cell.name == text.trim() || count_in(&now, now.element()) > count_in(found, grid);
            let is_cleared = text.is_empty() && !now.elements.iter().any(|it| it.id == cell.id);
            (has_text || is_cleared).then_some(()).ok_or_else(|| no_effect(grid, "does not show the new text"))
        };
        self.call.attempt(check).await
    }

    pub(super) async fn type_cells(&self, text: &str) -> Result<()> {
        // A character that is typed and taken back ends the completion of a word, and clears a cell that gets no text.
        let unfinish = [keysyms_of_text("~")?, keysyms_of_chord("Backspace")?].concat();
        let mut keys = Vec::new();
        for row in rows_of(text) {
            for (column, cell) in row.iter().enumerate() {
                let end = keysyms_of_text(if column + 1 == row.len() { "\n" } else { "\t" })?;
                keys.push([keysyms_of_text(cell)?, unfinish.clone(), end].concat());
            }
        }
        let window = self.keyboard_window(&self.windows().await?).id;
        for (done, cell) in keys.iter().enumerate() {
            self.type_keys(cell).await?;
            let windows = self.windows().await?;
            let now = self.keyboard_window(&windows);
            if now.id != window {
                let place = format!("cell {} of {}", done + 1, keys.len());
                return Err(codes::REFUSED.error(format!("the dialog {} opened at {place}", quote(&now.title))));
            }
        }
        Ok(())
    }

    async fn move_cursor(&self, sheet: &Element, table: &Table<'_>, address: Address) -> Result<()> {
        // Within a selection, Tab and Enter would keep to it.
        self.deliver(self.bus.call::<bool>(&sheet.data.object, ("Selection", "ClearSelection"), &())).await?;
        self.bus.call::<bool>(&table.cell(address).await?, ("Component", "GrabFocus"), &()).await?;
        self.wait_until_idle().await?;
        let now = Accessible::outline(self.bus, table.cell(address).await?, sheet.data.toolkit).await?;
        now.has(State::Focused).then_some(()).ok_or_else(|| no_effect(sheet, &format!("did not move to {address}")))
    }

    /// A sheet shows numbers, dates and formulas in its own way. Other text that differs, it has corrected.
    async fn confirm_cells(&self, sheet: &Element, table: &Table<'_>, start: Address, text: &str) -> Result<()> {
        for (row, cells) in (start.row..).zip(rows_of(text)) {
            for (column, wanted) in (start.column..).zip(cells) {
                let (address, wanted) = (Address { row, column }, wanted.trim());
                let cell = table.cell(address).await?;
                let shown = self.bus.text_of(&cell).await?;
                let number = self.bus.property::<f64>(&cell, "Value", "CurrentValue").await?;
                let is_taken = holds(wanted, shown.trim(), number);
                if !is_taken {
                    let error = no_effect(sheet, &format!("has {} in {address}, for {}", quote(&shown), quote(wanted)));
                    return Err(
                        error.with_hint("It has corrected or converted the text. To keep it, enter =\"the text\".")
                    );
                }
            }
        }
        Ok(())
    }
}

/// In a tree or a list, F2 may rename whatever the row stands for.
pub fn is_in_qt_grid(found: &Found) -> bool {
    let holder = found.elements.ancestors(found.element()).next();
    holder.is_some_and(|it| (it.data.toolkit, it.data.role) == (Toolkit::Qt, Role::Table))
}

fn rows_of(text: &str) -> Vec<Vec<&str>> {
    let lines = text.lines().chain(text.is_empty().then_some(""));
    lines.map(|line| line.split('\t').collect()).collect()
}

/// Whether a cell that shows a text and has a number, 0 for any text, holds what was entered.
fn holds(entered: &str, shown: &str, number: f64) -> bool {
    let digits: String = entered.chars().filter(char::is_ascii_digit).collect();
    match entered.parse::<f64>() {
        _ if shown == entered.trim_start_matches('\'') => true,
        _ if entered.starts_with('=') => !shown.is_empty() || entered.contains("\"\""),
        // A code loses its leading zeros, and a long one its last digits.
        Ok(_) if digits == entered && (entered.starts_with('0') && entered != "0" || digits.len() > 15) => false,
        Ok(wanted) => number == wanted && !shown.is_empty(),
        Err(_) if digits.is_empty() => ["TRUE", "FALSE"].contains(&shown) && shown.eq_ignore_ascii_case(entered),
        // It has been taken for a date, a time or an amount.
        Err(_) => !shown.is_empty() && (number != 0.0 || digits.bytes().all(|digit| digit == b'0')),
    }
}
