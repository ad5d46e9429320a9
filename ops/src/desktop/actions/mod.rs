//! What a script can do to an application. An action waits until a person could do it, and ends when it has had its
//! effect.

mod cells;
mod keyboard;
mod places;
mod pointer;
mod scrolling;
mod secondary;
mod text;
mod values;

use std::time::Instant;

use atspi_common::State;

use super::codes;
use super::driver::{AppDriver, window_showing};
use super::finding::Found;
use super::request::{Action, Click, Target};
use super::tree::{Accessible, Element};
use crate::error::{Error, Result};
use crate::text::quote;

impl AppDriver<'_> {
    /// One that has no target says where its text went.
    pub async fn act(&self, target: Option<&Target>, action: &Action) -> Result<Option<String>> {
        let needed = || target.ok_or_else(|| crate::codes::BAD_ARGUMENT.error("this action needs a target"));
        let mut report = None;
        self.tell_of_new_windows(false).await?;
        match action {
            Action::Click(click) => self.click(needed()?, click).await?,
            Action::Drag(to) => self.drag(needed()?, to).await?,
            Action::Scroll { direction, distance } => self.scroll(needed()?, *direction, *distance).await?,
            Action::PressKey { key, duration_ms } => self.press_key(key, *duration_ms).await?,
            Action::TypeText(text) => report = Some(self.type_text(text).await?),
            Action::Paste(text) => report = Some(self.paste(text).await?),
            Action::SetValue(value) => self.set_value(needed()?, value).await?,
            Action::SelectText(stretch) => self.select_text(needed()?, stretch).await?,
            Action::Perform(name) => self.perform(needed()?, name).await?,
        }
        self.wait_until_idle().await?;
        *self.app.acted_at.lock() = Some(Instant::now());
        self.tell_of_new_windows(false).await.map(|()| report)
    }

    /// Waits until a person could use the element too.
    async fn find_usable(&self, target: &Target) -> Result<Found> {
        let find = || async {
            let found = self.find_in_lists(target).await?;
            self.check_usable(&found).await.map(|()| found)
        };
        self.call.attempt(find).await
    }

    async fn check_usable(&self, found: &Found) -> Result<()> {
        let element = found.element();
        if element.is_blocked {
            let windows = self.all_windows().await?;
            let own = window_showing(&windows, &found.elements.window_of(element).data);
            if let Some(dialog) = own.and_then(|window| window.blocker(&windows)) {
                return Err(codes::COVERED.error(format!("the dialog {} must be answered first", quote(&dialog.title))));
            }
        }
        let disabled = || codes::DISABLED.error(format!("{} is disabled", element.words()));
        element.data.is_enabled().then_some(()).ok_or_else(disabled)
    }

    /// Waits until an element is as an action should have left it. To go, or to open a dialog, is an effect too.
    async fn confirm(&self, element: &Element, fault: &str, holds: impl Fn(&Element) -> bool) -> Result<()> {
        let check = || async {
            self.settle().await?;
            match self.find_again(element.id).await {
                Ok(Some(now)) if !holds(now.element()) && !now.element().is_blocked => Err(no_effect(element, fault)),
                Err(error) if self.all_windows().await.is_ok_and(|windows| !windows.is_empty()) => Err(error),
                _ => Ok(()),
            }
        };
        self.call.attempt(check).await
    }

    /// Gives an element's window the focus, and then the element, so that keys go there next.
    async fn focus(&self, found: &Found, target: &Target) -> Result<()> {
        let (element, windows) = (found.element(), self.windows().await?);
        let window = window_showing(&windows, &found.elements.window_of(element).data);
        self.focus_window(window.map(|window| window.id)).await?;
        if !element.data.has(State::Focusable) && !element.data.has(State::Editable) {
            return Ok(());
        }
        let is_credible = found.elements.is_credible(element);
        if is_credible && self.has_focus(element).await? {
            return Ok(());
        }
        let asked = self.deliver(self.bus.call::<bool>(&element.data.object, ("Component", "GrabFocus"), &())).await;
        self.wait_until_idle().await?;
        if !matches!(element.role, "textbox" | "spinbutton") {
            return asked.unwrap_or(false).then_some(()).ok_or_else(|| no_effect(element, "did not take the focus"));
        }
        if is_credible && self.has_focus(element).await? {
            return Ok(());
        }
        // GTK 4 gives a field the focus only for a click.
        self.click(target, &Click::default()).await?;
        self.wait_until_idle().await
    }

    async fn has_focus(&self, Element { data, .. }: &Element) -> Result<bool> {
        Ok(Accessible::outline(self.bus, data.object.clone(), data.toolkit).await?.has(State::Focused))
    }
}

fn wrong_element(element: &Element, fault: &str) -> Error {
    codes::WRONG_ELEMENT.error(format!("{} {fault}", element.words()))
}

fn no_effect(element: &Element, fault: &str) -> Error {
    codes::NO_EFFECT.error(format!("{} {fault}", element.words()))
}
