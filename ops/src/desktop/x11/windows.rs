//! The windows on the screen, and the process behind each.

use x11rb::CURRENT_TIME;
use x11rb::protocol::xproto::{AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask, MapState, WindowClass};

use super::{Answer, Fault, Server};
use crate::desktop::codes;
use crate::x11::{ACTIVATION, AS_PAGER, Windows};

/// In pixels of the screen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Area {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

/// One that the window manager manages.
#[derive(Debug, Clone, PartialEq)]
pub struct Window {
    pub id: u32,
    pub process: u32,
    pub title: String,
    /// Without the window manager's frame.
    pub area: Area,
    /// The width and height of the shadow that it draws at its left and top.
    pub shadow: (i32, i32),
    /// The window that it is a dialog of.
    pub parent: Option<u32>,
    pub is_modal: bool,
    pub is_shown: bool,
    /// Whether the window manager has given it the focus.
    pub is_active: bool,
    pub is_splash: bool,
}

/// Something drawn straight on the screen: a window's frame, or a pop-up.
pub(super) struct Sheet {
    pub id: u32,
    pub area: Area,
    pub is_popup: bool,
}

impl Area {
    pub fn right(self) -> i32 {
        self.x.saturating_add(self.width)
    }

    pub fn bottom(self) -> i32 {
        self.y.saturating_add(self.height)
    }

    pub fn middle(self) -> (i32, i32) {
        (self.x.midpoint(self.right()), self.y.midpoint(self.bottom()))
    }

    /// Enlarged, and then moved by `corner`.
    pub fn scaled(self, scale: i32, corner: (i32, i32)) -> Self {
        let [x, y, width, height] = [self.x, self.y, self.width, self.height].map(|it| it.saturating_mul(scale));
        Self { x: x.saturating_add(corner.0), y: y.saturating_add(corner.1), width, height }
    }

    pub fn within(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let width = self.right().min(other.right()).saturating_sub(x);
        let height = self.bottom().min(other.bottom()).saturating_sub(y);
        (width > 0 && height > 0).then_some(Self { x, y, width, height })
    }
}

impl Window {
    /// The modal dialog that keeps input from it. `all` are its application's windows, the front one first.
    pub fn blocker<'a>(&self, all: &'a [Self]) -> Option<&'a Self> {
        all.iter().take_while(|other| other.id != self.id).find(|other| other.is_modal && other.is_shown)
    }
}

impl Server {
    /// The front one first. Those of other machines are left out, since nothing tells what they are.
    pub fn windows(&self, of_process: Option<u32>) -> Answer<Vec<Window>> {
        let active = self.numbers(self.root, self.atoms._NET_ACTIVE_WINDOW)?.first().copied();
        let describe = |id| {
            let owner = self.owner_of(id)?.filter(|owner| of_process.is_none_or(|wanted| wanted == *owner));
            owner.map(|process| self.describe(id, process, active == Some(id))).transpose()
        };
        self.managed()?.into_iter().rev().filter_map(|id| unless_gone(describe(id)).transpose()).collect()
    }

    /// Whether a program has covered the whole screen and taken the keyboard, as every screen locker does.
    pub fn is_locked(&self) -> Answer<bool> {
        let screen = self.area_of(self.root)?;
        let covers = |sheet: &Sheet| sheet.is_popup && sheet.area.within(screen) == Some(screen);
        Ok(self.is_keyboard_grabbed()? && self.sheets()?.iter().any(covers))
    }

    /// Asks the window manager to bring it to the front, with the focus.
    pub fn activate(&self, window: u32) -> Answer<()> {
        self.ask_manager(window, self.atoms._NET_ACTIVE_WINDOW, ACTIVATION)
    }

    /// As its close button does.
    pub fn close(&self, window: u32) -> Answer<()> {
        self.ask_manager(window, self.atoms._NET_CLOSE_WINDOW, [CURRENT_TIME, AS_PAGER, 0, 0, 0])
    }

    /// Says whether an answer will come.
    pub(super) fn ping(&self, window: u32, number: u32) -> Answer<bool> {
        let (protocols, ping) = (self.atoms.WM_PROTOCOLS, self.atoms._NET_WM_PING);
        let send = || {
            if !self.numbers(window, protocols)?.contains(&ping) {
                return Ok(None);
            }
            let message = ClientMessageEvent::new(32, window, protocols, [ping, number, window, 0, 0]);
            Ok(Some(self.connection.send_event(false, window, EventMask::NO_EVENT, message)?.check()?))
        };
        Ok(unless_gone(send())?.is_some())
    }

    /// The back one first.
    pub(super) fn managed(&self) -> Answer<Vec<u32>> {
        self.numbers(self.root, self.atoms._NET_CLIENT_LIST_STACKING)
    }

    pub(super) fn owner_of(&self, window: u32) -> Answer<Option<u32>> {
        Ok(self.connection.owner_of(window)?)
    }

    /// Those that show, the back one first.
    pub(super) fn sheets(&self) -> Answer<Vec<Sheet>> {
        let ids = self.connection.query_tree(self.root)?.reply()?.children;
        let ask = |id| Ok((id, self.connection.get_window_attributes(id)?, self.connection.get_geometry(id)?));
        let mut sheets = Vec::new();
        for (id, attributes, geometry) in ids.into_iter().map(ask).collect::<Answer<Vec<_>>>()? {
            let (Ok(attributes), Ok(place)) = (attributes.reply(), geometry.reply()) else { continue };
            if attributes.map_state == MapState::VIEWABLE && attributes.class == WindowClass::INPUT_OUTPUT {
                let [width, height] =
                    [place.width, place.height].map(|it| i32::from(it) + 2 * i32::from(place.border_width));
                let area = Area { x: place.x.into(), y: place.y.into(), width, height };
                sheets.push(Sheet { id, area, is_popup: attributes.override_redirect && !self.is_frame(id)? });
            }
        }
        Ok(sheets)
    }

    /// Whether the front pop-up is a menu or a list of this process's.
    pub fn shows_menu(&self, process: u32) -> Answer<bool> {
        let passive = [self.atoms._NET_WM_WINDOW_TYPE_TOOLTIP, self.atoms._NET_WM_WINDOW_TYPE_NOTIFICATION];
        let screen = self.area_of(self.root)?;
        for sheet in self.sheets()?.iter().rev().filter(|sheet| sheet.is_popup && sheet.area.within(screen).is_some()) {
            if !self.numbers(sheet.id, self.atoms._NET_WM_WINDOW_TYPE)?.iter().any(|kind| passive.contains(kind)) {
                return Ok(self.owner_of(sheet.id)? == Some(process));
            }
        }
        Ok(false)
    }

    /// The window and those that hold it, up to its sheet.
    pub(super) fn lineage(&self, window: u32) -> Answer<Vec<u32>> {
        let (mut lineage, mut next) = (Vec::new(), window);
        while next != self.root && next != x11rb::NONE {
            lineage.push(next);
            next = self.connection.query_tree(next)?.reply()?.parent;
        }
        Ok(lineage)
    }

    pub(super) fn area_of(&self, window: u32) -> Answer<Area> {
        let size = self.connection.get_geometry(window)?;
        let corner = self.connection.translate_coordinates(window, self.root, 0, 0)?.reply()?;
        let size = size.reply()?;
        Ok(Area {
            x: corner.dst_x.into(),
            y: corner.dst_y.into(),
            width: size.width.into(),
            height: size.height.into(),
        })
    }

    pub(super) fn numbers(&self, window: u32, property: u32) -> Answer<Vec<u32>> {
        Ok(self.connection.numbers(window, property)?)
    }

    /// Some window managers mark their frames as pop-ups are marked.
    fn is_frame(&self, sheet: u32) -> Answer<bool> {
        let manager = self.numbers(self.root, self.atoms._NET_SUPPORTING_WM_CHECK)?;
        let owner_of = |window| unless_gone(self.owner_of(window));
        Ok(owner_of(sheet)? == owner_of(manager.first().copied().unwrap_or_default())?)
    }

    fn describe(&self, id: u32, process: u32, is_active: bool) -> Answer<Window> {
        let mut title = self.connection.property(id, self.atoms._NET_WM_NAME)?.value;
        if title.is_empty() {
            title = self.connection.property(id, AtomEnum::WM_NAME.into())?.value;
        }
        let shadow = match self.numbers(id, self.atoms._GTK_FRAME_EXTENTS)?[..] {
            [left, _, top, _] => (i32::from(left as u16), i32::from(top as u16)),
            _ => (0, 0),
        };
        Ok(Window {
            id,
            process,
            title: String::from_utf8_lossy(&title).into_owned(),
            area: self.area_of(id)?,
            shadow,
            parent: self.numbers(id, AtomEnum::WM_TRANSIENT_FOR.into())?.first().copied(),
            is_modal: self.numbers(id, self.atoms._NET_WM_STATE)?.contains(&self.atoms._NET_WM_STATE_MODAL),
            is_shown: self.connection.get_window_attributes(id)?.reply()?.map_state == MapState::VIEWABLE,
            is_active,
            is_splash: self
                .numbers(id, self.atoms._NET_WM_WINDOW_TYPE)?
                .contains(&self.atoms._NET_WM_WINDOW_TYPE_SPLASH),
        })
    }

    fn ask_manager(&self, window: u32, request: u32, details: [u32; 5]) -> Answer<()> {
        Ok(self.connection.ask_manager(self.root, window, request, details)?)
    }
}

/// A window can close between two questions about it.
fn unless_gone<T>(answer: Answer<Option<T>>) -> Answer<Option<T>> {
    match answer {
        Err(Fault(error)) if error.is(codes::NO_WINDOW) => Ok(None),
        answer => answer,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_middle_of_an_overlap_lies_in_both_areas_whatever_an_application_claims() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut number = || [i32::MIN, i32::MAX, random.i32(-50..50), random.i32(0..50)][random.usize(..4)];
        for _ in 0..5000 {
            let [one, other] = [(); 2].map(|()| Area { x: number(), y: number(), width: number(), height: number() });
            assert_eq!(one.within(other), other.within(one));
            let Some((x, y)) = one.within(other).map(Area::middle) else { continue };
            assert!(
                [one, other].iter().all(|it| (it.x..=it.right()).contains(&x) && (it.y..=it.bottom()).contains(&y))
            );
        }
    }
}
