//! Replaces, selects and pastes the text of a field.

use atspi_common::State;

use super::values::field_of;
use super::{no_effect, wrong_element};
use crate::codes::BAD_ARGUMENT;
use crate::desktop::codes;
use crate::desktop::driver::AppDriver;
use crate::desktop::finding::Found;
use crate::desktop::request::{Selection, Stretch, Target};
use crate::desktop::tree::{Element, Toolkit};
use crate::error::Result;
use crate::text::quote;

impl AppDriver<'_> {
    /// No error repeats any of a text that `is_secret`.
    pub(super) async fn replace_text(&self, found: &Found, target: &Target, text: &str, is_secret: bool) -> Result<()> {
        let field = found.element();
        if !field.data.has(State::Editable) {
            return Err(wrong_element(field, "is read-only"));
        }
        check_text(text)?;
        self.focus(found, target).await?;
        let object = &field.data.object;
        self.deliver(self.bus.call::<bool>(object, ("EditableText", "SetTextContents"), &text)).await?;
        self.confirm_text(field, text, is_secret || field.is_secret).await?;
        // Typing goes on from the end, as it would have. Not every field has a caret.
        drop(self.bus.call::<bool>(object, ("Text", "SetCaretOffset"), &field.data.toolkit.length_of(text)).await);
        Ok(())
    }

    pub(super) async fn select_text(&self, target: &Target, stretch: &Stretch) -> Result<()> {
        let found = field_of(self.find_usable(target).await?);
        let (element, object) = (found.element(), &found.element().data.object);
        // Whether a search succeeds would tell what the field holds.
        if element.is_secret || element.data.value.is_none() || !element.data.offers("Text") {
            return Err(wrong_element(element, "has no text that can be selected"));
        }
        let (start, end) = offsets_of(stretch, &self.bus.text_of(object).await?, element.data.toolkit)?;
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
            is_done.then_some(()).ok_or_else(|| no_effect(element, "did not take the selection"))
        };
        self.deliver(select).await
    }

    /// Puts text in place of the selection, leaves the user's clipboard alone, and says where the text went.
    pub(super) async fn paste(&self, text: &str) -> Result<String> {
        check_text(text)?;
        self.focus_window(None).await?;
        let found = self.call.attempt(|| self.find_focused()).await?;
        let field = found.element();
        self.progress.set_field_is_secret(Some(field.is_secret));
        match field.role {
            _ if field.is_sheet() => self.paste_cells(field, text).await?,
            // On any other canvas, the keys would be shortcuts.
            "canvas" if self.is_spreadsheet() => {
                self.type_cells(text).await?;
                return Ok(format!("Typed into {}, whose cells cannot be read back.", self.indexed_words(field)));
            }
            _ if field.data.has(State::Editable) && field.data.offers("EditableText") => {
                self.insert(field, text).await?
            }
            _ => {
                let error = wrong_element(field, "has the focus, and takes no text");
                return Err(error.with_hint("Click a field, or use typeText()."));
            }
        }
        Ok(format!("Pasted into {} in {}.", self.indexed_words(field), found.elements.window_of(field).words()))
    }

    fn is_spreadsheet(&self) -> bool {
        let mut entries = self.call.system.catalog.iter().filter(|entry| self.process.runs(entry));
        entries.any(|entry| entry.categories.iter().any(|category| category == "Spreadsheet"))
    }

    async fn insert(&self, field: &Element, text: &str) -> Result<()> {
        let (object, toolkit) = (&field.data.object, field.data.toolkit);
        let caret: i32 = self.bus.property(object, "Text", "CaretOffset").await?;
        let (start, end) = match self.bus.call(object, ("Text", "GetNSelections"), &()).await? {
            0i32 => (caret, caret),
            _ => self.bus.call(object, ("Text", "GetSelection"), &0).await?,
        };
        let (start, end, units) = (start.min(end), start.max(end), toolkit.length_of(text));
        let length_of_field = || self.bus.property::<i32>(object, "Text", "CharacterCount");
        let kept = length_of_field().await?.saturating_sub(end.saturating_sub(start));
        let insert = async {
            if start != end {
                self.bus.call::<bool>(object, ("EditableText", "DeleteText"), &(start, end)).await?;
            }
            let length = if toolkit == Toolkit::Qt { units } else { text.len() as i32 };
            self.bus.call::<bool>(object, ("EditableText", "InsertText"), &(start, text, length)).await?;
            self.bus.call::<bool>(object, ("Text", "SetCaretOffset"), &start.saturating_add(units)).await
        };
        self.deliver(insert).await?;
        // A word processor starts a new element at each line break.
        let least = toolkit.length_of(text.lines().next().unwrap_or_default());
        let is_taken = length_of_field().await? >= if text.contains('\n') { least } else { kept.saturating_add(units) };
        is_taken.then_some(()).ok_or_else(|| no_effect(field, "did not take all of the text"))
    }

    async fn confirm_text(&self, field: &Element, wanted: &str, is_secret: bool) -> Result<()> {
        self.wait_until_idle().await?;
        // One that has gone has acted on its text.
        let Ok(now) = self.bus.text_of(&field.data.object).await else { return Ok(()) };
        if is_secret {
            // A password field gives a dot for each character, or nothing.
            let is_whole = now.is_empty() || now.chars().count() >= wanted.chars().count();
            return is_whole.then_some(()).ok_or_else(|| no_effect(field, "did not take all of the text"));
        }
        let is_same = now.lines().eq(wanted.lines());
        is_same.then_some(()).ok_or_else(|| no_effect(field, &format!("now holds {}", quote(&now))))
    }
}

/// The bus ends the connection of whoever sends one.
fn check_text(text: &str) -> Result<()> {
    if text.contains('\0') { Err(BAD_ARGUMENT.error("a field cannot hold the character \\0")) } else { Ok(()) }
}

fn offsets_of(Stretch { text, prefix, suffix, .. }: &Stretch, whole: &str, toolkit: Toolkit) -> Result<(i32, i32)> {
    let wanted = format!("{prefix}{text}{suffix}");
    let absent = || codes::MISSING.error(format!("the element does not hold {}", quote(&wanted)));
    let start = toolkit.length_of(&whole[..whole.find(&wanted).ok_or_else(absent)? + prefix.len()]);
    Ok((start, start + toolkit.length_of(text)))
}
