//! What an application says of one of its objects.

use atspi_common::{Role, State};
use futures_util::join;

use crate::desktop::bus::{Bus, Object};
use crate::desktop::x11::Area;
use crate::error::Result;

/// GTK puts what it does not draw at the least coordinate that there is.
const NOWHERE: i32 = -1_000_000;
/// AT-SPI's two systems of coordinates.
const OF_SCREEN: u32 = 0;
const OF_WINDOW: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Toolkit {
    Gtk3,
    Gtk4,
    Qt,
    Other,
}

#[derive(Clone)]
pub struct Accessible {
    pub object: Object,
    pub toolkit: Toolkit,
    pub role: Role,
    states: u64,
    interfaces: Vec<String>,
    pub name: String,
    /// Read only where there is no name.
    pub description: String,
    /// Its text, or else its number. `None` if that is empty.
    pub value: Option<String>,
    /// On the screen, or in GTK 4 from the window's corner.
    pub area: Option<Area>,
    /// Of an item in Qt: its place among all of its list's, whether they show or not.
    pub position: Option<i32>,
}

impl Toolkit {
    pub fn named(name: &str) -> Self {
        match name {
            "gtk" => Self::Gtk3,
            "GTK" => Self::Gtk4,
            "Qt" => Self::Qt,
            _ => Self::Other,
        }
    }

    /// Qt counts text in UTF-16 units, and all others in characters.
    pub fn length_of(self, text: &str) -> i32 {
        (if self == Self::Qt { text.encode_utf16().count() } else { text.chars().count() }) as i32
    }
}

impl Accessible {
    /// Its role, states and place, which tell whether the rest is worth reading.
    pub async fn outline(bus: &Bus, object: Object, toolkit: Toolkit) -> Result<Self> {
        let system = if toolkit == Toolkit::Gtk4 { OF_WINDOW } else { OF_SCREEN };
        let (role, states, extents) = join!(
            bus.call::<u32>(&object, ("Accessible", "GetRole"), &()),
            bus.call::<Vec<u32>>(&object, ("Accessible", "GetState"), &()),
            bus.call(&object, ("Component", "GetExtents"), &system),
        );
        let area = extents.ok().map(|(x, y, width, height)| Area { x, y, width, height });
        Ok(Self {
            object,
            toolkit,
            role: Role::try_from(role?).unwrap_or(Role::Unknown),
            states: states?.iter().take(2).rev().fold(0, |all, half| all << 32 | u64::from(*half)),
            interfaces: Vec::new(),
            name: String::new(),
            description: String::new(),
            value: None,
            position: None,
            area: area.filter(|it| it.width > 0 || it.height > 0),
        })
    }

    /// Adds the rest. Toolkits answer what does not apply to an object with an error.
    pub async fn complete(&mut self, bus: &Bus) {
        let object = &self.object;
        self.name = bus.property(object, "Accessible", "Name").await.unwrap_or_default();
        if self.is_layout() {
            return;
        }
        self.interfaces = bus.call(object, ("Accessible", "GetInterfaces"), &()).await.unwrap_or_default();
        if self.name.is_empty() || self.toolkit == Toolkit::Gtk4 {
            self.description = bus.property(object, "Accessible", "Description").await.unwrap_or_default();
        }
        let has_number = matches!(
            self.role,
            Role::Slider | Role::SpinButton | Role::ScrollBar | Role::ProgressBar | Role::LevelBar | Role::Dial
        );
        if self.offers("Text") {
            self.value = bus.text_of(object).await.ok().filter(|text| !text.is_empty());
        }
        // LibreOffice's formula bar says that it is editable only once it has been used.
        let is_field = self.role == Role::Paragraph && self.offers("EditableText") && !self.has(State::ReadOnly);
        self.set(State::Editable, is_field || self.has(State::Editable));
        let object = &self.object;
        if self.toolkit == Toolkit::Qt && matches!(self.role, Role::TableCell | Role::ListItem | Role::TreeItem) {
            self.position = bus.call(object, ("Accessible", "GetIndexInParent"), &()).await.ok();
        }
        // GTK's checkbox in a list is a cell, which only its action gives away.
        if (self.toolkit, self.role) == (Toolkit::Gtk3, Role::TableCell) && !self.offers("Text") {
            let action = bus.call::<String>(object, ("Action", "GetName"), &0).await;
            self.role = if action.is_ok_and(|it| it == "toggle") { Role::CheckBox } else { self.role };
        }
        if self.value.is_none() && has_number {
            self.value = bus.property::<f64>(object, "Value", "CurrentValue").await.ok().map(|it| it.to_string());
        }
    }

    pub fn has(&self, state: State) -> bool {
        self.states & state as u64 != 0
    }

    pub fn set(&mut self, state: State, holds: bool) {
        self.states = if holds { self.states | state as u64 } else { self.states & !(state as u64) };
    }

    /// One of AT-SPI's interfaces, such as `Table`.
    pub fn offers(&self, interface: &str) -> bool {
        self.interfaces.iter().any(|it| it.strip_prefix("org.a11y.atspi.") == Some(interface))
    }

    pub fn is_visible(&self) -> bool {
        self.has(State::Visible) || self.has(State::Showing)
    }

    pub fn is_enabled(&self) -> bool {
        self.has(State::Enabled) || self.has(State::Sensitive)
    }

    /// Some that show have no place, such as the tab of a GTK notebook without tabs.
    pub fn has_room(&self) -> bool {
        self.area.map_or(self.toolkit != Toolkit::Gtk4, |it| it.x > NOWHERE && it.width.min(it.height) > 0)
    }

    /// Whether it only arranges others.
    pub fn is_layout(&self) -> bool {
        matches!(self.role, Role::Filler | Role::Panel | Role::Viewport | Role::ScrollPane | Role::SplitPane)
    }

    /// GTK gives one role to a menu and to the item that opens it.
    pub fn opens_menu(&self) -> bool {
        self.role == Role::Menu && self.offers("Action")
    }
}
