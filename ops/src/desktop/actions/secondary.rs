//! The actions that have a name, such as "expand" or "close".

use std::num::NonZeroU8;

use atspi_common::State;

use super::{no_effect, wrong_element};
use crate::codes::BAD_ARGUMENT;
use crate::desktop::driver::{AppDriver, window_showing};
use crate::desktop::finding::Found;
use crate::desktop::request::{Click, Target};
use crate::desktop::tree::{Element, Toolkit};
use crate::desktop::x11::{Area, keysyms_of_chord};
use crate::error::Result;
use crate::input::Button;
use crate::text::quote;

const NAMES: &str = "press, showmenu, hover, raise, close, focus, toggle, select, expand, collapse, increment, decrement, scrolltovisible";
/// Qt draws an item's arrow in the indent at its left, which is at least so wide.
const INDENT: i32 = 12;

impl AppDriver<'_> {
    /// Most are done as a person does them. Over the bus, an application that opens a dialog for one would answer
    /// nothing until that had closed, and toolkits mean different things by one name.
    pub(super) async fn perform(&self, target: &Target, action: &str) -> Result<()> {
        match action {
            "press" => self.click(target, &Click::default()).await,
            "showmenu" => self.click(target, &Click { mouse_button: Button::Right, ..Click::default() }).await,
            "hover" => self.hover(target).await,
            "raise" | "close" => self.manage(target, action == "close").await,
            "scrolltovisible" => self.call.attempt(|| self.locate(target)).await.map(drop),
            "focus" | "toggle" | "select" | "expand" | "collapse" | "increment" | "decrement" => {
                self.change_state(&self.find_usable(target).await?, target, action).await
            }
            _ => Err(BAD_ARGUMENT.error(format!("action: expected {NAMES}, got {}", quote(action)))),
        }
    }

    async fn change_state(&self, found: &Found, target: &Target, action: &str) -> Result<()> {
        let element = found.element();
        let is_checkable = matches!(element.role, "checkbox" | "radio" | "switch");
        match (action, element.is_expanded()) {
            ("focus", _) if element.data.has(State::Focusable) || element.data.has(State::Editable) => {
                self.focus(found, target).await
            }
            ("expand" | "collapse", Some(_)) => self.set_expanded(found, target, action == "expand").await,
            ("toggle", Some(is_expanded)) => self.set_expanded(found, target, !is_expanded).await,
            ("toggle", _) if is_checkable => self.set_checked(found, target, !element.is_checked()).await,
            ("select", _) if element.role == "radio" => self.set_checked(found, target, true).await,
            ("toggle" | "select", _) if element.role == "menuitem" => self.click(target, &Click::default()).await,
            ("select", _) if element.is_item() || element.role == "tab" => {
                self.click(target, &Click::default()).await?;
                let is_selected = |it: &Element| it.data.has(State::Selected) || it.data.has(State::Focused);
                self.confirm(element, "was not selected", is_selected).await
            }
            ("increment" | "decrement", _) if matches!(element.role, "slider" | "spinbutton" | "scrollbar") => {
                self.step(found, target, action == "increment").await
            }
            _ => Err(wrong_element(element, &format!("does not offer {action}"))),
        }
    }

    async fn set_expanded(&self, found: &Found, target: &Target, wanted: bool) -> Result<()> {
        let element = found.element();
        if element.is_expanded() == Some(wanted) {
            return Ok(());
        }
        match element.data.toolkit {
            Toolkit::Qt if element.is_item() => {
                let click_arrow = || async {
                    let found = self.find(target).await?;
                    let arrow = found.element().data.area.map(|it| Area {
                        x: it.x.saturating_sub(INDENT),
                        width: INDENT,
                        ..it
                    });
                    let left_of = |it: &Element| it.data.area.map(|area| area.x);
                    // An item at the tree's edge has no arrow, and opens for a double click.
                    if found.elements.ancestors(found.element()).next().and_then(left_of) == left_of(found.element()) {
                        let twice = Click { click_count: NonZeroU8::new(2), ..Click::default() };
                        return self.click_at(&self.reach(&found).await?, &twice).await;
                    }
                    self.click_at(&self.reach_part(&found, arrow).await?, &Click::default()).await
                };
                self.call.attempt(click_arrow).await?;
            }
            // A row's first action is "expand or contract".
            Toolkit::Gtk3 if element.role == "cell" => {
                self.deliver(self.bus.call::<bool>(&element.data.object, ("Action", "DoAction"), &0)).await?;
            }
            _ => self.click(target, &Click::default()).await?,
        }
        let fault = if wanted { "did not expand" } else { "did not collapse" };
        self.confirm(element, fault, |now| now.is_expanded().is_none_or(|it| it == wanted)).await
    }

    async fn step(&self, found: &Found, target: &Target, goes_up: bool) -> Result<()> {
        let (element, object) = (found.element(), &found.element().data.object);
        let number_of = |name| self.bus.property::<f64>(object, "Value", name);
        let before = number_of("CurrentValue").await?;
        if element.role == "spinbutton" {
            self.focus(found, target).await?;
            self.press_keys(&keysyms_of_chord(if goes_up { "ArrowUp" } else { "ArrowDown" })?).await?;
        } else {
            let step = number_of("MinimumIncrement").await.ok().filter(|step| *step > 0.0).unwrap_or(1.0);
            self.deliver(self.bus.set_number(object, if goes_up { before + step } else { before - step })).await?;
        }
        self.wait_until_idle().await?;
        let has_moved = number_of("CurrentValue").await? != before;
        has_moved.then_some(()).ok_or_else(|| no_effect(element, &format!("stayed at {before}")))
    }

    async fn manage(&self, target: &Target, closes: bool) -> Result<()> {
        let found =
            if closes { self.find_usable(target).await? } else { self.call.attempt(|| self.find(target)).await? };
        let (element, windows) = (found.element(), self.windows().await?);
        let window = window_showing(&windows, &element.data).filter(|_| element.is_window());
        let id = window.ok_or_else(|| wrong_element(element, "is not a window"))?.id;
        self.deliver(self.display.run(move |server| if closes { server.close(id) } else { server.activate(id) })).await
    }
}
