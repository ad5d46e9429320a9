//! Where on the screen an element or a point takes the pointer.

use atspi_common::{Role, State};

use super::scrolling::inner_part;
use crate::codes::BAD_ARGUMENT;
use crate::desktop::codes;
use crate::desktop::driver::{AppDriver, window_showing};
use crate::desktop::finding::Found;
use crate::desktop::request::Target;
use crate::desktop::tree::{Element, Elements, Toolkit};
use crate::desktop::x11::{Aim, Area, Window};
use crate::error::{Error, Result};

/// The side of a checkbox's box or an expander's arrow. The rest of their line may ignore a click.
const MARK: i32 = 16;

pub struct ScreenPoint {
    /// As much as shows.
    pub area: Area,
    /// The window that it is in, or that its pop-up belongs to.
    pub window: Window,
    /// Whether a click on it is meant for an open menu.
    pub is_for_menu: bool,
}

impl ScreenPoint {
    pub fn aim(&self) -> Aim {
        Aim { process: self.window.process, focus: None, under: (!self.is_for_menu).then_some(self.window.id) }
    }
}

impl AppDriver<'_> {
    pub(super) async fn locate(&self, target: &Target) -> Result<ScreenPoint> {
        let Target::Point([x, y]) = *target else { return self.reach(&self.find_in_lists(target).await?).await };
        let window = self.front().await?;
        let area = Area { x: x as i32, y: y as i32, width: 1, height: 1 }.scaled(1, (window.area.x, window.area.y));
        let is_for_menu = self.shows_menu().await?;
        if area.within(window.area).is_none() && !is_for_menu {
            let Area { width, height, .. } = window.area;
            return Err(BAD_ARGUMENT.error(format!("[{x}, {y}] is outside the window, which is {width} by {height}")));
        }
        Ok(ScreenPoint { area, window, is_for_menu })
    }

    /// The part of an element that takes a click. One that is out of view is scrolled to, for a later attempt.
    pub(super) async fn reach(&self, found: &Found) -> Result<ScreenPoint> {
        self.reach_part(found, sensitive_part(found.element())).await
    }

    pub(super) async fn reach_part(&self, found: &Found, part: Option<Area>) -> Result<ScreenPoint> {
        let (elements, element) = (&found.elements, found.element());
        self.check_usable(found).await?;
        // Qt lists the options of a closed combo box too.
        if is_option(elements, element) && !self.shows_menu().await? {
            let error = codes::OUT_OF_VIEW.error(format!("{} is in a list that is closed", element.words()));
            return Err(error.with_hint("Open it first, or call setValue() on its combo box."));
        }
        let Some(part) = part else {
            self.scroll_sheet(elements, element).await?;
            return Err(out_of_view(element));
        };
        let inner = frames_of(elements, element).try_fold(part, |part, (_, frame)| part.within(inner_part(frame)));
        // Where nothing can be scrolled, no scroll bar is in the way.
        if inner.is_none() && self.scroll_towards(elements, element, part).await? {
            return Err(out_of_view(element));
        }
        self.place_of_part(elements, element, inner.or(Some(part))).await
    }

    pub async fn place_of(&self, elements: &Elements, element: &Element) -> Result<ScreenPoint> {
        self.place_of_part(elements, element, element.data.area).await
    }

    pub async fn shows_menu(&self) -> Result<bool> {
        let process = self.process.number;
        self.display.run(move |server| server.shows_menu(process)).await
    }

    async fn place_of_part(&self, elements: &Elements, element: &Element, part: Option<Area>) -> Result<ScreenPoint> {
        let (windows, top) = (self.windows().await?, elements.window_of(element));
        let own_window = window_showing(&windows, &top.data);
        let is_in_popup = own_window.is_none() || is_option(elements, element) || elements.is_in_menu(element);
        let window = own_window.unwrap_or(self.keyboard_window(&windows)).clone();
        let area = frames_of(elements, element).fold(part, |area, (_, frame)| area?.within(frame));

        // GTK counts in units that are several pixels on a dense screen, and GTK 4 only from the window's corner.
        let claimed = top.data.area.filter(|_| own_window.is_some()).map_or(i32::MAX, |whole| whole.width.max(1));
        let scale = (f64::from(window.area.width - 2 * window.shadow.0) / f64::from(claimed)).round() as i32;
        let corner = (window.area.x + window.shadow.0, window.area.y + window.shadow.1);
        let corner = if element.data.toolkit == Toolkit::Gtk4 { corner } else { (0, 0) };
        let area = area.map(|area| area.scaled(scale.clamp(1, 4), corner));
        let area = area.and_then(|area| area.within(if is_in_popup { area } else { window.area }));
        let area = area.ok_or_else(|| out_of_view(element))?;
        Ok(ScreenPoint { area, window, is_for_menu: is_in_popup || element.holds_menu() })
    }
}

/// The elements around this one that cut it off at their edges, the nearest first.
pub fn frames_of<'a>(elements: &'a Elements, element: &Element) -> impl Iterator<Item = (&'a Element, Area)> + use<'a> {
    let clips = |it: &&Element| {
        let scrolls =
            matches!(it.data.role, Role::ScrollPane | Role::List | Role::Table | Role::Tree | Role::TreeTable);
        // Qt has no role for what scrolls, and all its widgets clip.
        scrolls || (it.data.toolkit == Toolkit::Qt && it.data.role == Role::Filler)
    };
    let same_window = elements.ancestors(element).take_while(|it| !it.holds_menu() && it.role != "combobox");
    same_window.filter(clips).filter_map(|it| Some((it, it.data.area?)))
}

fn sensitive_part(element: &Element) -> Option<Area> {
    let area = element.data.area?;
    let width = area.width.min(MARK);
    Some(match element.role {
        _ if element.is_expander() => Area { width, height: area.height.min(MARK), ..area },
        "checkbox" | "radio" if element.data.toolkit == Toolkit::Qt && !element.data.has(State::Transient) => {
            Area { width, ..area }
        }
        _ => area,
    })
}

/// Whether it is one of a combo box's.
pub fn is_option(elements: &Elements, element: &Element) -> bool {
    element.is_item() && elements.ancestors(element).any(|it| it.role == "combobox")
}

fn out_of_view(element: &Element) -> Error {
    codes::OUT_OF_VIEW.error(format!("{} is out of view", element.words()))
}
