//! Actions by an element's meaning: values, selections, pasted text and secondary actions.

use xa11y::Role;

use super::codes;
use super::driver::{AppDriver, Found, window_showing};
use super::elements::{Element, Elements, ITEMS};
use super::pointer::check_enabled;
use super::reader::object_of;
use super::request::{Click, Query, Selection, Stretch, Target, Text};
use crate::codes::BAD_ARGUMENT;
use crate::error::{Error, Result};
use crate::input::Button;
use crate::text::quote;

/// The actions that xa11y carries out, by our name and by its own.
const SEMANTIC: [(&str, &str); 8] = [
    ("focus", "focus"),
    ("toggle", "toggle"),
    ("select", "select"),
    ("expand", "expand"),
    ("collapse", "collapse"),
    ("increment", "increment"),
    ("decrement", "decrement"),
    ("scrolltovisible", "scroll_into_view"),
];

impl AppDriver<'_> {
    pub async fn set_value(&self, target: &Target, value: &Text) -> Result<()> {
        let (is_stored, value) = (matches!(value, Text::Stored { .. }), self.reveal(value).await?);
        let found = self.find_usable(target).await?;
        let (element, data) = (found.element(), &found.element().data);
        self.progress.set_field_is_secret(Some(element.is_secret));
        let bad_value = |wanted: String| BAD_ARGUMENT.error(format!("{} takes {wanted}", element.words()));
        match data.role {
            Role::TextField | Role::TextArea if data.states.editable => self.replace_text(element, &value).await,
            Role::TextField | Role::TextArea => Err(wrong_element(element, "is read-only")),
            _ if is_stored => Err(wrong_element(element, "is no field for a secret")),
            Role::CheckBox | Role::RadioButton | Role::Switch => {
                let wanted = [["false", "0"], ["true", "1"]].iter().position(|words| words.contains(&value.as_str()));
                match wanted.ok_or_else(|| bad_value("\"true\" or \"false\"".into()))? == 1 {
                    wanted if wanted == element.is_checked() => Ok(()),
                    false if data.role == Role::RadioButton => {
                        Err(wrong_element(element, "is cleared by choosing another"))
                    }
                    _ => self.click(target, &Click::default()).await,
                }
            }
            Role::Slider | Role::SpinButton | Role::ScrollBar => {
                let (least, most) = (data.min_value.unwrap_or(f64::MIN), data.max_value.unwrap_or(f64::MAX));
                let number = value.trim().parse().ok().filter(|number| (least..=most).contains(number));
                let number = number.ok_or_else(|| bad_value(format!("a number from {least} to {most}")))?;
                self.deliver(found.reader.act(data, move |provider, it| provider.set_numeric_value(it, number))).await
            }
            Role::ComboBox => self.choose(target, element.id, value).await,
            _ => Err(wrong_element(element, "has no value to set")),
        }
    }

    pub async fn select_text(&self, target: &Target, stretch: &Stretch) -> Result<()> {
        let found = self.find_usable(target).await?;
        let (element, object) = (found.element(), object_of(&found.element().data));
        // Whether a search succeeds would tell what the field holds.
        if element.is_secret || element.data.value.is_none() {
            return Err(wrong_element(element, "has no text that can be selected"));
        }
        let length: i32 = self.bus.property(object, "Text", "CharacterCount").await?;
        let whole: String = self.bus.call(object, ("Text", "GetText"), &(0, length)).await?;
        let (start, end) = offsets_of(stretch, &whole, found.reader.is_qt)?;
        self.focus(&found, target).await?;
        let select = async {
            let caret = if matches!(stretch.selection_type, Selection::CursorAfter) { end } else { start };
            // Moving the caret also clears the selection, so that there is none in the way of a new one.
            let mut is_done: bool = self.bus.call(object, ("Text", "SetCaretOffset"), &caret).await?;
            if matches!(stretch.selection_type, Selection::Text) && start != end {
                // GTK 4.8 selects, and never says so.
                self.bus.tell(object, ("Text", "AddSelection"), &(start, end)).await?;
                let selected: (i32, i32) = self.bus.call(object, ("Text", "GetSelection"), &0).await?;
                is_done = selected == (start, end);
            }
            is_done.then_some(()).ok_or_else(|| wrong_element(element, "did not take the selection"))
        };
        self.deliver(select).await
    }

    /// Puts text in place of the selection, and leaves the user's clipboard alone.
    pub async fn paste(&self, text: &str) -> Result<()> {
        self.take_focus().await?;
        let found = self.call.attempt(|| self.find_focused()).await?;
        let (field, object) = (found.element(), object_of(&found.element().data));
        self.progress.set_field_is_secret(Some(field.is_secret));
        if !field.data.states.editable {
            return Err(
                wrong_element(field, "has the focus, and takes no text").with_hint("Click a field, or use typeText().")
            );
        }
        check_text(text)?;
        let mut place: i32 = self.bus.property(object, "Text", "CaretOffset").await?;
        let selections: i32 = self.bus.call(object, ("Text", "GetNSelections"), &()).await?;
        let paste = async {
            if selections > 0 {
                let (start, end): (i32, i32) = self.bus.call(object, ("Text", "GetSelection"), &0).await?;
                place = start.min(end);
                self.bus.call::<bool>(object, ("EditableText", "DeleteText"), &(place, start.max(end))).await?;
            }
            let units = length_in(text, found.reader.is_qt);
            let length = if found.reader.is_qt { units } else { text.len() as i32 };
            if !self.bus.call::<bool>(object, ("EditableText", "InsertText"), &(place, text, length)).await? {
                return Err(wrong_element(field, "did not take the text"));
            }
            self.bus.call::<bool>(object, ("Text", "SetCaretOffset"), &place.saturating_add(units)).await.map(drop)
        };
        self.deliver(paste).await
    }

    pub async fn perform(&self, target: &Target, action: &str) -> Result<()> {
        let semantic = match action {
            // Over the bus, an application that opens a dialog for these would answer nothing until it had closed.
            "press" => return self.click(target, &Click::default()).await,
            "showmenu" => return self.click(target, &Click { mouse_button: Button::Right, ..Click::default() }).await,
            "hover" => return self.hover(target).await,
            "raise" | "close" => return self.manage(target, action == "close").await,
            _ => SEMANTIC.iter().find(|(name, _)| *name == action).map(|(_, semantic)| *semantic),
        };
        let semantic = semantic.ok_or_else(|| {
            let known = SEMANTIC.map(|(name, _)| name).join(", ");
            BAD_ARGUMENT
                .error(format!("action: expected press, showmenu, hover, raise, close, {known}, got {}", quote(action)))
        })?;
        let found = self.find_usable(target).await?;
        let (element, data) = (found.element(), &found.element().data);
        let is_offered = match semantic {
            "focus" if data.states.focusable => return self.focus(&found, target).await,
            "increment" | "decrement" => data.numeric_value.is_some(),
            "scroll_into_view" => true,
            "expand" | "collapse" if data.states.expanded == Some(semantic == "expand") => return Ok(()),
            _ => data.actions.iter().any(|offered| offered == semantic),
        };
        if is_offered {
            return self.deliver(found.reader.act(data, |provider, it| provider.perform_action(it, semantic))).await;
        }
        // Toolkits offer few actions by name. A click is how a person does these.
        match semantic {
            "toggle" if data.states.checked.is_some() => self.click(target, &Click::default()).await,
            "select" if ["cell", "listitem", "treeitem", "tab"].contains(&element.role) => {
                self.click(target, &Click::default()).await
            }
            "expand" | "collapse" if data.states.expanded.is_some() => self.unfold(&found, target).await,
            _ => Err(wrong_element(element, &format!("does not offer {action}"))),
        }
    }

    /// GTK 4 gives a field the focus only for a click.
    async fn focus(&self, found: &Found, target: &Target) -> Result<()> {
        let element = found.element();
        self.take_focus().await?;
        if element.data.states.focused || !element.data.states.focusable {
            return Ok(());
        }
        match self.deliver(found.reader.act(&element.data, |provider, it| provider.focus(it))).await {
            Err(_) if element.role == "textbox" => {
                self.click(target, &Click::default()).await?;
                self.settle().await
            }
            answer => answer,
        }
    }

    /// GTK's rows have one action for both ways, which xa11y does not list.
    async fn unfold(&self, found: &Found, target: &Target) -> Result<()> {
        let object = object_of(&found.element().data);
        let actions: Vec<(String, String, String)> = self.bus.call(object, ("Action", "GetActions"), &()).await?;
        match (0i32..).zip(&actions).find(|(_, (name, ..))| name.to_lowercase().starts_with("expand")) {
            Some((number, _)) => {
                self.deliver(self.bus.call::<bool>(object, ("Action", "DoAction"), &number)).await.map(drop)
            }
            None => self.click(target, &Click::default()).await,
        }
    }

    async fn manage(&self, target: &Target, closes: bool) -> Result<()> {
        let found = self.call.attempt(|| self.find(target)).await?;
        let (element, windows) = (found.element(), self.windows().await?);
        let window = window_showing(&windows, &element.data).filter(|_| element.is_window());
        let id = window.ok_or_else(|| wrong_element(element, "is not a window"))?.id;
        self.deliver(self.display.run(move |server| if closes { server.close(id) } else { server.activate(id) }))
            .await?;
        self.display.change().await;
        Ok(())
    }

    async fn replace_text(&self, field: &Element, text: &str) -> Result<()> {
        check_text(text)?;
        let is_taken: bool =
            self.deliver(self.bus.call(object_of(&field.data), ("EditableText", "SetTextContents"), &text)).await?;
        is_taken.then_some(()).ok_or_else(|| wrong_element(field, "did not take the text"))
    }

    /// Opens a combo box and clicks one of its options.
    async fn choose(&self, target: &Target, combo_box: u32, option: String) -> Result<()> {
        self.click(target, &Click::default()).await?;
        self.settle().await?;
        let is_option = |elements: &Elements, element: &Element| {
            let is_loose = || elements.ancestors(element).any(|above| above.role == "menu");
            let owner = elements.ancestors(element).find(|above| above.role == "combobox");
            ITEMS.contains(&element.role) && owner.map_or_else(is_loose, |owner| owner.id == combo_box)
        };
        let query = Query { role: None, name: Some(option), nth: Some(0) };
        let choose = || async {
            let found = self.find_by_query(&query, is_option).await?;
            self.click_at(&self.reach(&found.elements, found.element()).await?, &Click::default()).await
        };
        self.call.attempt(choose).await
    }

    /// Waits until a person could use the element too.
    async fn find_usable(&self, target: &Target) -> Result<Found> {
        let find = || async {
            let (found, windows) = (self.find(target).await?, self.windows().await?);
            check_enabled(found.element())?;
            if let Some(window) = window_showing(&windows, &found.elements.window_of(found.element()).data) {
                self.check_unblocked(window).await?;
            }
            Ok(found)
        };
        self.call.attempt(find).await
    }
}

/// The bus ends the connection of whoever sends one.
fn check_text(text: &str) -> Result<()> {
    if text.contains('\0') { Err(BAD_ARGUMENT.error("a field cannot hold the character \\0")) } else { Ok(()) }
}

/// Qt counts text in UTF-16 units, and all others in characters.
fn length_in(text: &str, is_qt: bool) -> i32 {
    (if is_qt { text.encode_utf16().count() } else { text.chars().count() }) as i32
}

fn offsets_of(Stretch { text, prefix, suffix, .. }: &Stretch, whole: &str, is_qt: bool) -> Result<(i32, i32)> {
    let wanted = format!("{prefix}{text}{suffix}");
    let absent = || codes::MISSING.error(format!("the element does not hold {}", quote(&wanted)));
    let start = length_in(&whole[..whole.find(&wanted).ok_or_else(absent)? + prefix.len()], is_qt);
    Ok((start, start + length_in(text, is_qt)))
}

fn wrong_element(element: &Element, fault: &str) -> Error {
    codes::WRONG_ELEMENT.error(format!("{} {fault}", element.words()))
}
