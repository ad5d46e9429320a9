//! Brings what an action is for into view.

use super::places::{frames_of, is_option};
use crate::desktop::codes;
use crate::desktop::driver::AppDriver;
use crate::desktop::finding::Found;
use crate::desktop::request::{Direction, Query, Target};
use crate::desktop::tree::{Accessible, Address, Element, Elements, Extent, Range, Table};
use crate::desktop::x11::Area;
use crate::error::Result;

/// No less than toolkits scroll, so that the wheel does not pass the element.
const PIXELS_A_NOTCH: i32 = 100;
const ROWS_A_NOTCH: i32 = 5;
const SHEET_ROWS_A_NOTCH: i32 = 3;
const MOST_NOTCHES: i32 = 300;
const MOST_TURNS: usize = 30;
const WIDEST_BAR: u32 = 32;

impl AppDriver<'_> {
    /// As `find`. An item that a list has and does not show is scrolled to, for a later attempt.
    pub(super) async fn find_in_lists(&self, target: &Target) -> Result<Found> {
        let found = self.find(target).await;
        if let Target::Query(Query { role: Some(role), name: Some(name), .. }) = target
            && ["cell", "listitem", "treeitem"].contains(&role.as_str())
            && found.as_ref().is_err_and(|error| error.is(codes::MISSING))
        {
            let elements = self.read(Extent::Controls(None)).await?;
            for list in elements.foremost(elements.iter().filter(|it| it.hides_rows()).collect()) {
                if self.scroll_to_item(&elements, list, name).await? {
                    break;
                }
            }
        }
        found
    }

    /// Says whether the list has an item with this text.
    pub(super) async fn scroll_to_item(&self, elements: &Elements, list: &Element, text: &str) -> Result<bool> {
        let (table, frame) = (Table::open(self.bus, &list.data.object).await?, list.data.area.unwrap_or_default());
        self.progress.allow_for_transfer();
        let Some(address) = table.search(text).await else { return Ok(false) };
        let mut earlier = None;
        for _ in 0..MOST_TURNS {
            let item = Accessible::outline(self.bus, table.cell(address).await?, list.data.toolkit).await?;
            // GTK gives no place for what it does not draw.
            let way = match item.area.filter(|_| item.has_room()) {
                Some(area) => way_to(area, inner_part(frame)),
                None => table.first_row_in(frame).await.map(|first| along(address.row - first, ROWS_A_NOTCH)),
            };
            let is_stuck = item.has_room() && item.area == earlier;
            let Some((direction, notches)) = way.filter(|_| !is_stuck) else { break };
            earlier = item.area;
            self.scroll_over(elements, list, direction, notches).await?;
        }
        Ok(true)
    }

    /// Turns the wheel over the list that hides `part` of an element, or over a scroll bar. Elsewhere it could change a
    /// value. Says whether the element has moved.
    pub(super) async fn scroll_towards(&self, elements: &Elements, element: &Element, part: Area) -> Result<bool> {
        let way_in = |(holder, frame): (_, Area)| Some((holder, frame, way_to(part, inner_part(frame))?));
        let Some((holder, frame, (direction, notches))) = frames_of(elements, element).find_map(way_in) else {
            return Ok(false);
        };
        let is_beside = |bar: Area| bar.height > bar.width && bar.x.abs_diff(frame.right()) <= WIDEST_BAR;
        let is_bar = |it: &&Element| it.role == "scrollbar" && it.data.area.is_some_and(is_beside);
        let bar = || elements.within(elements.ancestors(holder).next().unwrap_or(holder)).find(is_bar);
        let Some(surface) = Some(holder).filter(|it| it.data.offers("Table")).or_else(bar) else { return Ok(false) };
        let area_now = async || {
            let now = Accessible::outline(self.bus, element.data.object.clone(), element.data.toolkit).await;
            now.ok().and_then(|now| now.area)
        };
        let before = area_now().await;
        self.scroll_over(elements, surface, direction, notches).await?;
        Ok(area_now().await != before)
    }

    /// A sheet gives no place for a cell that is out of view.
    pub(super) async fn scroll_sheet(&self, elements: &Elements, cell: &Element) -> Result<()> {
        let Some((sheet, wanted)) = elements.sheet_of(cell).zip(Address::parse(&cell.name)) else { return Ok(()) };
        let Some(Range { first, last }) = sheet.range_in_view() else { return Ok(()) };
        let (direction, notches) = match wanted {
            Address { row, .. } if !(first.row..=last.row).contains(&row) => {
                along(row - first.row.midpoint(last.row), SHEET_ROWS_A_NOTCH)
            }
            Address { column, .. } if column < first.column => (Direction::Left, first.column - column),
            Address { column, .. } if column > last.column => (Direction::Right, column - last.column + 1),
            // Its row or its column is hidden.
            _ => return Ok(()),
        };
        self.progress.allow_for_transfer();
        self.scroll_over(elements, sheet, direction, notches.min(MOST_NOTCHES)).await
    }

    async fn scroll_over(
        &self,
        elements: &Elements,
        surface: &Element,
        direction: Direction,
        notches: i32,
    ) -> Result<()> {
        let mut place = self.place_of(elements, surface).await?;
        place.is_for_menu |= elements.within(surface).any(|it| is_option(elements, it));
        // To scroll changes nothing that would make the action unsafe to repeat.
        let before = self.progress.checkpoint();
        self.turn_wheel(&place, direction, notches as usize).await?;
        before.restore();
        self.settle().await
    }
}

/// Without where scroll bars may be. Qt counts them as part of a list.
pub fn inner_part(frame: Area) -> Area {
    const BAR: i32 = 18;
    let less_bar = |length: i32| if length > 3 * BAR { length - BAR } else { length };
    Area { width: less_bar(frame.width), height: less_bar(frame.height), ..frame }
}

/// Which way to turn the wheel, and by how many notches. `None` for an area that shows.
fn way_to(area: Area, frame: Area) -> Option<(Direction, i32)> {
    if area.bottom() <= frame.y || area.y >= frame.bottom() {
        return Some(along(area.middle().1.saturating_sub(frame.middle().1), PIXELS_A_NOTCH));
    }
    let (_, notches) = along(area.x.saturating_sub(frame.x), PIXELS_A_NOTCH);
    area.within(frame).is_none().then_some((if area.x < frame.x { Direction::Left } else { Direction::Right }, notches))
}

/// `distance` is downwards, in the unit of which a notch scrolls `a_notch`.
fn along(distance: i32, a_notch: i32) -> (Direction, i32) {
    (if distance < 0 { Direction::Up } else { Direction::Down }, (distance / a_notch).abs().clamp(1, MOST_NOTCHES))
}
