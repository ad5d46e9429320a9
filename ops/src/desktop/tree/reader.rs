//! Walks what shows of one application's tree.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use atspi_common::{Role, State};
use futures_util::future::{BoxFuture, join_all, try_join_all};
use tokio::sync::Semaphore;

use super::accessible::{Accessible, Toolkit};
use super::layout::drop_hidden_cells;
use super::range::{Address, Range};
use super::table::Table;
use crate::desktop::bus::{Bus, Object};
use crate::desktop::codes;
use crate::desktop::process::Process;
use crate::desktop::x11::Area;
use crate::error::Result;
use crate::text::quote;

const DEEPEST: usize = 100;
const MOST_ELEMENTS: usize = 10_000;
const MOST_CHILDREN: i32 = 2000;
/// Of a larger table, only the rows in view are looked for.
const MOST_LISTED_CELLS: i32 = 200;
/// No screen shows more, but hidden ones may lie between those that it does.
const MOST_ROWS: i32 = 300;
const MOST_COLUMNS: i32 = 60;
/// Enough to keep an application busy. Each call that waits makes the others slower.
const ELEMENTS_AT_ONCE: usize = 8;

/// The connections that are known to be a process's own, each with the root of its tree.
pub struct Reader(Vec<(Object, Toolkit)>);

/// How much to read.
pub enum Extent {
    All,
    /// Without the content of sheets, but for one cell of each.
    Controls(Option<Address>),
    /// Only the objects at these paths are opened.
    Through(HashSet<String>),
}

/// An object, with those under it that show.
pub struct Branch {
    pub data: Accessible,
    pub children: Vec<Branch>,
    pub content: Content,
}

/// How much of an object's content its children are.
#[derive(Clone, PartialEq)]
pub enum Content {
    Whole,
    /// It has no children at all.
    Empty,
    TooLarge,
    /// It has a value that it does not tell.
    Unsaid,
    Rows {
        shown: usize,
        total: i32,
    },
    /// With the cells in view.
    Sheet(Option<Range>),
}

struct Walk<'a> {
    bus: &'a Bus,
    extent: &'a Extent,
    count: AtomicUsize,
    turns: Semaphore,
}

/// Where in the tree a walk is.
#[derive(Clone, Copy)]
struct Above {
    toolkit: Toolkit,
    role: Role,
    area: Option<Area>,
    /// How far what is drawn lies from where the application says.
    shift: (i32, i32),
    depth: usize,
}

impl Reader {
    pub async fn connect(bus: &Bus, process: &Process) -> Result<Self> {
        let roots = bus.roots_of(process.number).await?;
        if roots.is_empty() {
            return Err(codes::NO_TREE.error(format!("{} offers no accessibility tree", quote(&process.id))));
        }
        let names = roots.iter().map(|root| bus.property::<String>(root, "Application", "ToolkitName"));
        let names = try_join_all(names).await?;
        Ok(Self(roots.into_iter().zip(names.iter().map(|name| Toolkit::named(name))).collect()))
    }

    /// The windows, and then the pop-ups that belong to none.
    pub async fn read(&self, bus: &Bus, extent: &Extent) -> Result<Vec<Branch>> {
        let walk = Walk { bus, extent, count: AtomicUsize::new(0), turns: Semaphore::new(ELEMENTS_AT_ONCE) };
        let mut windows = Vec::new();
        for (root, toolkit) in &self.0 {
            let above = Above { toolkit: *toolkit, role: Role::Application, area: None, shift: (0, 0), depth: 0 };
            windows.extend(walk.branches(bus.children_of(root).await?, above).await);
            if *toolkit == Toolkit::Qt {
                windows.extend(walk.branches(walk.unlisted(root, Role::PopupMenu).await, above).await);
            }
        }
        Ok(windows)
    }
}

impl Walk<'_> {
    /// Qt lists a context menu, and the field in which an item is edited, under no parent. It only says that they show.
    async fn unlisted(&self, within: &Object, wanted: Role) -> Vec<Object> {
        let mut found = Vec::new();
        for object in self.bus.lately_shown(within) {
            match self.role_of(&object).await {
                Some(role) if role == wanted => found.push(object),
                Some(Role::PopupMenu | Role::Text) => {}
                _ => self.bus.forget_shown(&object),
            }
        }
        found
    }

    async fn editors_in(&self, table: &Object) -> Vec<Object> {
        let mut editors = Vec::new();
        for field in self.unlisted(table, Role::Text).await {
            let Ok(viewport) = self.bus.parent_of(&field).await else { continue };
            if viewport == *table || self.bus.parent_of(&viewport).await.is_ok_and(|above| above == *table) {
                editors.push(field);
            }
        }
        editors
    }

    async fn branches(&self, objects: Vec<Object>, above: Above) -> Vec<Branch> {
        join_all(objects.into_iter().map(|object| self.branch(object, above))).await.into_iter().flatten().collect()
    }

    /// `None` if it does not show, or has gone.
    fn branch(&self, object: Object, above: Above) -> BoxFuture<'_, Option<Branch>> {
        Box::pin(async move {
            let turn = self.turns.acquire().await.ok()?;
            self.count.fetch_add(1, Ordering::Relaxed);
            let mut data = Accessible::outline(self.bus, object, above.toolkit).await.ok()?;
            // Qt hides a cell that is only off to the side, though its row shows.
            if (data.toolkit, data.role) == (Toolkit::Qt, Role::TableCell) && is_level(data.area, above.area) {
                data.set(State::Visible, true);
            }
            // LibreOffice's formula bar shows, in a panel that says it does not.
            let may_hold_more = data.role == Role::Panel && data.toolkit == Toolkit::Gtk3 && data.area.is_some();
            if !data.has_room() || !(data.is_visible() || may_hold_more) {
                return None;
            }
            data.complete(self.bus).await;
            drop(turn);
            let (claimed, shift) = (data.area, shift_of(&data, above));
            data.area = claimed.map(|area| area.scaled(1, shift));
            let here = Above { role: data.role, area: data.area, shift, depth: above.depth + 1, ..above };
            let (children, content) = match self.is_opened(&data) {
                false => (Vec::new(), Content::Whole),
                true if above.role == Role::DocumentSpreadsheet && data.offers("Table") => {
                    self.sheet(&data, claimed, here).await.unwrap_or((Vec::new(), Content::Sheet(None)))
                }
                true => self.children(&data, claimed, here).await.ok()?,
            };
            let mut branch = Branch { data, children, content };
            self.recognize_combo_box(&mut branch).await;
            (branch.data.is_visible() || !branch.children.is_empty()).then_some(branch)
        })
    }

    /// LibreOffice's is a box that holds a button, perhaps a field, and a real combo box that it never shows.
    async fn recognize_combo_box(&self, Branch { data, children, content }: &mut Branch) {
        let is_button = |it: &Branch| it.data.role == Role::ToggleButton && it.data.name.is_empty();
        if data.role != Role::Filler || children.len() > 2 || !children.last().is_some_and(is_button) {
            return;
        }
        let parts = self.bus.children_of(&data.object).await.unwrap_or_default();
        let [_, hidden, _] = &parts[..] else { return };
        if self.role_of(hidden).await == Some(Role::ComboBox) {
            let is_enabled = children.pop().is_some_and(|button| button.data.is_enabled());
            data.role = Role::ComboBox;
            data.set(State::Enabled, is_enabled);
            data.set(State::Sensitive, is_enabled);
            *content = if children.is_empty() { Content::Unsaid } else { Content::Whole };
        }
    }

    async fn role_of(&self, object: &Object) -> Option<Role> {
        Role::try_from(self.bus.call::<u32>(object, ("Accessible", "GetRole"), &()).await.ok()?).ok()
    }

    fn is_opened(&self, data: &Accessible) -> bool {
        // None of its items would show, and they are often most of a tree.
        let is_closed_menu = data.toolkit == Toolkit::Gtk3 && data.opens_menu() && !data.has(State::Selected);
        !is_closed_menu && !matches!(self.extent, Extent::Through(paths) if !paths.contains(&data.object.path))
    }

    async fn children(&self, data: &Accessible, claimed: Option<Area>, here: Above) -> Result<(Vec<Branch>, Content)> {
        let may_be_many = data.offers("Table") || data.has(State::ManagesDescendants) || data.role == Role::List;
        let count = if may_be_many { self.bus.property(&data.object, "Accessible", "ChildCount").await? } else { 0 };
        let table = if data.offers("Table") { Table::open(self.bus, &data.object).await.ok() } else { None };
        let is_over = here.depth >= DEEPEST || self.count.load(Ordering::Relaxed) > MOST_ELEMENTS;
        let mut children = match &table {
            Some(table) if !is_over && count > MOST_LISTED_CELLS => self.rows_in_view(table, claimed, here).await,
            _ if is_over || count > MOST_CHILDREN => return Ok((Vec::new(), Content::TooLarge)),
            _ => match self.bus.children_of(&data.object).await? {
                objects if objects.is_empty() && table.is_none() => return Ok((Vec::new(), Content::Empty)),
                objects => self.branches(objects, here).await,
            },
        };
        drop_hidden_cells(&mut children);
        let items = children.iter().filter(|it| matches!(it.data.role, Role::TableCell | Role::ListItem));
        let shown = match &table {
            Some(table) if table.columns > 1 && data.role != Role::List => {
                items.filter_map(|it| Some(it.data.area?.y)).collect::<HashSet<_>>().len()
            }
            _ => items.count(),
        };
        let has_rows = children.iter().any(|it| it.data.role == Role::TableRow);
        let total = table.as_ref().map(|table| table.rows).filter(|total| *total > shown as i32 && !has_rows);
        if here.toolkit == Toolkit::Qt && data.offers("Table") {
            children.extend(self.branches(self.editors_in(&data.object).await, here).await);
        }
        Ok((children, total.map_or(Content::Whole, |total| Content::Rows { shown, total })))
    }

    async fn rows_in_view(&self, table: &Table<'_>, claimed: Option<Area>, here: Above) -> Vec<Branch> {
        let Some(claimed) = claimed else { return Vec::new() };
        let columns = 0..table.columns.min(if here.role == Role::List { 1 } else { MOST_COLUMNS });
        let headers = join_all(columns.clone().map(|column| table.header_of(column))).await;
        let mut all = self.branches(headers.into_iter().flatten().collect(), here).await;
        // The point may have hit the second row, or the middle of a line of icons.
        let found = table.first_row_in(claimed).await.unwrap_or(0);
        let row_in_view = async |row| {
            let cells = join_all(columns.clone().map(|column| table.cell(Address { row, column }))).await;
            let mut cells = self.branches(cells.into_iter().flatten().collect(), here).await;
            cells.retain(|cell| is_level(cell.data.area, here.area));
            Some(cells).filter(|cells| !cells.is_empty())
        };
        let start = all.len();
        for row in (found.saturating_sub(MOST_ROWS).max(0)..found).rev() {
            let Some(cells) = row_in_view(row).await else { break };
            all.splice(start..start, cells);
        }
        for row in found..table.rows.min(found.saturating_add(MOST_ROWS)) {
            let Some(cells) = row_in_view(row).await else { break };
            all.extend(cells);
        }
        all
    }

    async fn sheet(&self, data: &Accessible, claimed: Option<Area>, here: Above) -> Result<(Vec<Branch>, Content)> {
        let table = Table::open(self.bus, &data.object).await?;
        let in_view = table.sheet_range_in(claimed.unwrap_or_default()).await.map(|Range { first, last }| {
            let row = last.row.min(first.row + MOST_ROWS);
            Range { first, last: Address { row, column: last.column.min(first.column + MOST_COLUMNS) } }
        });
        let mut children = Vec::new();
        match (self.extent, in_view) {
            (Extent::Controls(wanted), _) => {
                if let Some(address) = wanted.filter(|address| table.holds(*address)) {
                    children.push(self.sheet_cell(&table, address, here).await?);
                }
            }
            (_, Some(range)) => {
                for (row, texts) in range.rows().zip(table.sheet_texts(range).await?) {
                    children.extend(self.sheet_row(&table, Address { row, ..range.first }, texts, here).await?);
                }
            }
            (_, None) => {}
        }
        Ok((children, Content::Sheet(in_view)))
    }

    /// One element for all of a row's texts, in the place of its first. `None` for a row that is empty or hidden.
    async fn sheet_row(
        &self,
        table: &Table<'_>,
        start: Address,
        texts: Vec<String>,
        here: Above,
    ) -> Result<Option<Branch>> {
        let filled: Vec<_> = (start.column..).zip(texts).filter(|(_, text)| !text.is_empty()).collect();
        let Some(&(column, _)) = filled.first() else { return Ok(None) };
        let mut row = self.sheet_cell(table, Address { column, ..start }, here).await?;
        let cells: Vec<_> =
            filled.iter().map(|(column, text)| format!("{}: {text}", Address::letters(*column))).collect();
        let data = &mut row.data;
        (data.role, data.name, data.value) = (Role::TableRow, (start.row + 1).to_string(), Some(cells.join(" | ")));
        data.set(State::Focused, false);
        data.set(State::Selected, false);
        Ok(data.area.is_some_and(|area| area.height > 0).then_some(row))
    }

    async fn sheet_cell(&self, table: &Table<'_>, address: Address, here: Above) -> Result<Branch> {
        let mut data = Accessible::outline(self.bus, table.cell(address).await?, here.toolkit).await?;
        (data.name, data.area) = (address.to_string(), data.area.map(|area| area.scaled(1, here.shift)));
        Ok(Branch { data, children: Vec::new(), content: Content::Whole })
    }
}

fn is_level(one: Option<Area>, other: Option<Area>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one.y < other.bottom() && other.y < one.bottom())
}

/// LibreOffice places what it draws itself as if the window had no menu bar, and the GTK widgets among that correctly.
/// Each part fills the object that holds it, which tells how far off it is.
fn shift_of(data: &Accessible, above: Above) -> (i32, i32) {
    let Some((own, outer)) = data.area.zip(above.area) else { return above.shift };
    if data.role == Role::RootPane && (own.width, own.height) == (outer.width, outer.height) {
        (outer.x.saturating_sub(own.x), outer.y.saturating_sub(own.y))
    } else if (own.x, own.y) == (outer.x, outer.y) && above.role == Role::Panel && data.is_layout() {
        (0, 0)
    } else {
        above.shift
    }
}
