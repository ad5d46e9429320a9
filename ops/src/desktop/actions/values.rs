//! Gives a control a value, in the way that its kind takes one, and checks that it has.

use atspi_common::State;

use super::cells::is_in_qt_grid;
use super::{no_effect, wrong_element};
use crate::codes::BAD_ARGUMENT;
use crate::desktop::codes;
use crate::desktop::driver::AppDriver;
use crate::desktop::finding::Found;
use crate::desktop::request::{Click, Target, Text};
use crate::desktop::tree::{Element, Elements, Extent, Toolkit};
use crate::desktop::x11::keysyms_of_chord;
use crate::error::Result;
use crate::text::quote;

const OPTIONS_NAMED: usize = 30;

impl AppDriver<'_> {
    pub(super) async fn set_value(&self, target: &Target, value: &Text) -> Result<()> {
        let (is_stored, value) = (matches!(value, Text::Stored { .. }), self.reveal(value).await?);
        let found = field_of(self.find_usable(target).await?);
        let element = found.element();
        self.progress.set_field_is_secret(Some(element.is_secret));
        match element.role {
            "textbox" => self.replace_text(&found, target, &value, is_stored).await,
            _ if is_stored => Err(wrong_element(element, "is no field for a secret")),
            "cell" if found.elements.sheet_of(element).is_some() => self.fill_cells(&found, &value).await,
            "cell" if is_in_qt_grid(&found) => self.edit_cell(&found, target, &value).await,
            "checkbox" | "radio" | "switch" => {
                let wanted = [["false", "0"], ["true", "1"]].iter().position(|words| words.contains(&value.as_str()));
                let bad_value = || BAD_ARGUMENT.error(format!("{} takes \"true\" or \"false\"", element.words()));
                self.set_checked(&found, target, wanted.ok_or_else(bad_value)? == 1).await
            }
            "slider" | "spinbutton" | "scrollbar" => self.set_number(&found, target, &value).await,
            "combobox" => self.choose(&found, target, &value).await,
            _ => Err(wrong_element(element, "has no value to set")),
        }
    }

    pub(super) async fn set_checked(&self, found: &Found, target: &Target, wanted: bool) -> Result<()> {
        let element = found.element();
        let is_as_wanted = |it: &Element| it.is_expanded().unwrap_or(it.is_checked()) == wanted && !it.is_mixed();
        if is_as_wanted(element) {
            return self.try_focus(found, target).await;
        }
        if element.role == "radio" && !wanted {
            return Err(wrong_element(element, "is cleared by choosing another"));
        }
        self.click(target, &Click::default()).await?;
        // A checkbox with three states may take a second click.
        if element.role == "checkbox"
            && let Ok(Some(now)) = self.find_again(element.id).await
            && (element.is_mixed() || now.element().is_mixed())
            && !is_as_wanted(now.element())
        {
            self.click(target, &Click::default()).await?;
        }
        self.confirm(element, "did not change", is_as_wanted).await
    }

    async fn set_number(&self, found: &Found, target: &Target, value: &str) -> Result<()> {
        let (element, object) = (found.element(), &found.element().data.object);
        let number_of = |name| self.bus.property::<f64>(object, "Value", name);
        let (least, most) = (number_of("MinimumValue").await?, number_of("MaximumValue").await?);
        let current = number_of("CurrentValue").await?;
        // A field that shows a unit or a date may count in another than it shows.
        let is_plain = element.data.value.as_deref().and_then(|text| text.trim().parse().ok()) == Some(current);
        if !is_plain && element.data.offers("EditableText") {
            return self.enter_quantity(found, target, value).await;
        }
        let number = value.trim().parse().ok().filter(|number| (least..=most).contains(number));
        let bad_value = || BAD_ARGUMENT.error(format!("{} takes a number from {least} to {most}", element.words()));
        let number: f64 = number.ok_or_else(bad_value)?;
        self.try_focus(found, target).await?;
        self.deliver(self.bus.set_number(object, number)).await?;
        self.wait_until_idle().await?;
        match number_of("CurrentValue").await? {
            now if (now - number).abs() <= 1e-6 * number.abs() => Ok(()),
            now => Err(no_effect(element, &format!("is now at {now}"))),
        }
    }

    /// Such a field reads its text when the focus leaves it, and then writes it in its own way.
    async fn enter_quantity(&self, found: &Found, target: &Target, value: &str) -> Result<()> {
        let element = found.element();
        self.replace_text(found, target, value, false).await?;
        self.press_keys(&keysyms_of_chord("Tab")?).await?;
        self.wait_until_idle().await?;
        self.focus(found, target).await?;
        let now = self.bus.text_of(&element.data.object).await?;
        let numbers_in = |text: &str| -> Vec<f64> {
            text.split(|it: char| !it.is_ascii_digit() && it != '.').filter_map(|it| it.parse().ok()).collect()
        };
        let wanted = numbers_in(value);
        let has_same_sign = now.starts_with('-') == value.starts_with('-');
        let is_taken = now == value || (!wanted.is_empty() && has_same_sign && numbers_in(&now).starts_with(&wanted));
        is_taken.then_some(()).ok_or_else(|| no_effect(element, &format!("now holds {}", quote(&now))))
    }

    /// For a control that can do without the focus, as in GTK 4 it must.
    async fn try_focus(&self, found: &Found, target: &Target) -> Result<()> {
        self.focus(found, target).await.or_else(|error| if error.is(codes::NO_EFFECT) { Ok(()) } else { Err(error) })
    }

    /// Opens a combo box and clicks one of its options.
    async fn choose(&self, found: &Found, target: &Target, wanted: &str) -> Result<()> {
        let combo_box = found.element();
        if combo_box.data.toolkit == Toolkit::Gtk3 && combo_box.data.offers("Selection") {
            return self.select_option(found, target, wanted).await;
        }
        self.click(target, &Click::default()).await?;
        self.wait_until_idle().await?;
        let choose = || async {
            let elements = self.read(Extent::Controls(None)).await?;
            let is_option = |it: &&Element| is_option_of(&elements, it, combo_box);
            let names: Vec<_> = elements.iter().filter(is_option).map(|it| it.name.clone()).collect();
            let Some(id) = elements.iter().filter(is_option).find(|it| it.name == wanted).map(|it| it.id) else {
                let missing = || codes::MISSING.error(format!("{} does not show {}", combo_box.words(), quote(wanted)));
                let list = elements.iter().find(is_option).and_then(|option| elements.ancestors(option).next());
                let list = list.ok_or_else(missing)?;
                if list.hides_rows() && self.scroll_to_item(&elements, list, wanted).await? {
                    return Err(missing());
                }
                self.press_keys(&keysyms_of_chord("Escape")?).await?;
                return Err(no_such_option(combo_box, wanted, &names));
            };
            let option = Found::with(elements, id).ok_or_else(|| no_effect(combo_box, "has closed"))?;
            self.click_at(&self.reach(&option).await?, &Click::default()).await
        };
        self.call.attempt(choose).await?;
        // Only Qt tells the choice, as the name.
        let is_chosen = |now: &Element| now.data.toolkit != Toolkit::Qt || now.data.name.trim() == wanted;
        self.confirm(combo_box, "did not take the option", is_chosen).await
    }

    /// GTK 3 lists the options of a closed combo box, and shows only some of an open one's.
    async fn select_option(&self, found: &Found, target: &Target, wanted: &str) -> Result<()> {
        let (combo_box, object) = (found.element(), &found.element().data.object);
        let mut names: Vec<String> = Vec::new();
        for menu in self.bus.children_of(object).await?.iter().take(1) {
            for option in self.bus.children_of(menu).await? {
                names.push(self.bus.property(&option, "Accessible", "Name").await?);
            }
        }
        let place = names.iter().position(|name| name.trim() == wanted);
        let place = place.ok_or_else(|| no_such_option(combo_box, wanted, &names))? as i32;
        self.try_focus(found, target).await?;
        // No answer would come while a dialog that this opens is open.
        self.deliver(self.bus.tell(object, ("Selection", "SelectChild"), &place)).await?;
        self.wait_until_idle().await?;
        let is_chosen: bool = self.bus.call(object, ("Selection", "IsChildSelected"), &place).await?;
        is_chosen.then_some(()).ok_or_else(|| no_effect(combo_box, "did not take the option"))
    }
}

/// An editable combo box takes its value in the field within it.
pub fn field_of(found: Found) -> Found {
    let is_field = |it: &&Element| it.role == "textbox" && it.data.has(State::Editable);
    let inner = (found.element().role == "combobox").then(|| found.elements.within(found.element()).find(is_field));
    match inner.flatten().map(|it| it.id) {
        Some(id) => found.moved_to(id),
        None => found,
    }
}

fn is_option_of(elements: &Elements, element: &Element, combo_box: &Element) -> bool {
    let owner = elements.ancestors(element).find(|above| above.role == "combobox");
    element.is_item() && owner.map_or_else(|| elements.is_in_menu(element), |owner| owner.id == combo_box.id)
}

fn no_such_option(combo_box: &Element, wanted: &str, names: &[String]) -> crate::error::Error {
    let listed: Vec<_> = names.iter().filter(|it| !it.is_empty()).take(OPTIONS_NAMED).map(|it| quote(it)).collect();
    let fault = format!("has no option {}. Among those that it has: {}", quote(wanted), listed.join(", "));
    wrong_element(combo_box, &fault).with_hint("Pass an option's whole name.")
}
