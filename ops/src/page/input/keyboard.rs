//! Key presses and typed text.

use serde::Deserialize;

use super::pause;
use crate::browser::{Intrusion, Sheltered};
use crate::cdp::{Reply, input};
use crate::error::Result;
use crate::input::keys::{CONTROL, Key, META, SHIFT, keystrokes};
use crate::input::mac_editing;
use crate::page::{Delivery, Driver};
use crate::platform::HAS_COMMAND_KEY;
use crate::tab::Tab;
use crate::tab::person::Press;

/// An editing command that succeeds and changes nothing. A key that carries one has no other effect.
const NO_EFFECT: &str = "defaultParagraphSeparator";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum KeyboardAction {
    Down(String),
    Up(String),
    Press { chord: String, delay: Option<f64> },
    Type { text: String, delay: Option<f64> },
    InsertText(String),
}

impl KeyboardAction {
    /// The text, or the name of the key, if it puts characters into a field.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Type { text, .. } | Self::InsertText(text) => Some(text),
            Self::Down(chord) | Self::Up(chord) | Self::Press { chord, .. } => {
                Some(chord.as_str()).filter(|chord| Key::types_character(chord))
            }
        }
    }

    /// Those that it names to be pressed.
    fn keys(&self) -> Vec<Key> {
        let (Self::Down(chord) | Self::Press { chord, .. }) = self else { return Vec::new() };
        Key::chord(chord).unwrap_or_default()
    }

    /// Whether it is Enter, or the usual chord for saving.
    fn may_submit(&self) -> bool {
        let keys = self.keys();
        let is_command = keys.iter().any(|key| key.modifier_bit() & !SHIFT != 0);
        keys.iter().any(|key| key.definition.key == "Enter" || (is_command && key.definition.code == "KeyS"))
    }
}

/// Keys that are down for one action. They come up even if the action is cancelled.
pub struct Pressed<'a> {
    tab: &'a Tab,
    keys: Vec<Key>,
    /// Modifiers that the script is holding, and that are up for this action.
    lifted: Vec<Key>,
}

impl Pressed<'_> {
    fn release(&mut self) -> Vec<Reply> {
        self.keys.drain(..).rev().map(|key| self.tab.key_up(key)).collect()
    }
}

impl Drop for Pressed<'_> {
    fn drop(&mut self) {
        self.release();
        self.lifted.iter().for_each(|key| drop(self.tab.key_down(*key)));
    }
}

impl Driver<'_> {
    pub async fn use_keyboard(&self, action: &KeyboardAction) -> Result<Delivery> {
        if action.may_submit() {
            self.let_typing_settle(None).await;
            return self.send_key_events(action).await;
        }
        if action.keys().iter().any(|key| key.definition.code == "Space") {
            self.let_typing_settle_for_space().await;
        }
        self.send_with_clipboard(action).await.inspect(|_| self.note_typing())
    }

    async fn send_with_clipboard(&self, action: &KeyboardAction) -> Result<Delivery> {
        let keys = match action {
            KeyboardAction::Down(name) if self.browser.capabilities().shares_system_clipboard() => {
                vec![Key::named(name)?]
            }
            KeyboardAction::Press { chord, .. } if self.browser.capabilities().shares_system_clipboard() => {
                Key::chord(chord)?
            }
            _ => return self.send_key_events(action).await,
        };
        let modifiers = keys.iter().fold(self.tab.held.lock().modifiers(), |bits, key| bits | key.modifier_bit());
        match keys.iter().find_map(|key| clipboard_command(key.definition.code, modifiers)) {
            Some(command) => self.carry_clipboard(command, self.send_key_events(action)).await,
            None => self.send_key_events(action).await,
        }
    }

    async fn send_key_events(&self, action: &KeyboardAction) -> Result<Delivery> {
        match action {
            KeyboardAction::Down(name) => {
                let key = Key::named(name)?;
                if key.definition.key == "Escape" && self.tab.cancel_drag() {
                    return Ok(Delivery::Handled);
                }
                let _shelter = self.shelter_keys(&[key]).await;
                let _landing = self.check_landing(None).await?;
                self.deliver(self.tab.key_down(key).done()).await
            }
            KeyboardAction::Up(name) => self.deliver(self.tab.key_up(Key::named(name)?).done()).await,
            KeyboardAction::Press { chord, delay } => self.press(Key::chord(chord)?, delay.unwrap_or(0.0)).await,
            KeyboardAction::InsertText(text) => self.insert_text(text).await,
            KeyboardAction::Type { text, delay } => self.type_text(text, delay.unwrap_or(0.0)).await,
        }
    }

    async fn insert_text(&self, text: &str) -> Result<Delivery> {
        let _landing = self.check_landing(None).await?;
        self.deliver(self.tab.session.send(input::InsertTextParams::new(text)).done()).await
    }

    async fn press(&self, keys: Vec<Key>, delay: f64) -> Result<Delivery> {
        if keys.iter().any(|key| key.definition.key == "Escape") && self.tab.cancel_drag() {
            return Ok(Delivery::Handled);
        }
        let _shelter = self.shelter_keys(&keys).await;
        let _landing = self.check_landing(None).await?;
        self.deliver(async {
            let mut replies: Vec<_> = keys.iter().map(|key| self.tab.key_down(*key)).collect();
            let mut pressed = Pressed { tab: self.tab, keys, lifted: Vec::new() };
            pause(delay).await;
            replies.extend(pressed.release());
            Reply::all_done(replies).await
        })
        .await
    }

    /// Only the keys that press a button or follow a link are likely to open a pop-up.
    async fn shelter_keys(&self, keys: &[Key]) -> Option<Sheltered> {
        let is_typing = self.trail.lock().typed.is_some();
        let activates = |key: &Key| key.definition.key == "Enter" || (key.definition.key == " " && !is_typing);
        if keys.iter().any(activates) { self.browser.shelter(self.tab, Intrusion::Key).await } else { None }
    }

    /// Each key is handled before the next is sent, since a page may move the focus in between.
    async fn type_text(&self, text: &str, delay: f64) -> Result<Delivery> {
        let mut delivery = Delivery::Handled;
        let length = keystrokes(text).count();
        self.trail.lock().typed = Some((0, length));
        for (character, key) in keystrokes(text) {
            if delivery == Delivery::Interrupted {
                return Err(self.interruption());
            }
            self.browser.services.controls.let_pass().await;
            if let Some((sent, _)) = &mut self.trail.lock().typed {
                *sent += 1;
            }
            delivery = match key {
                Some(key) => self.press(vec![key], delay).await?,
                None => {
                    pause(delay).await;
                    self.insert_text(character).await?
                }
            };
            self.progress.restart_default_limit();
        }
        Ok(delivery)
    }
}

impl Tab {
    /// Has just these modifiers down, until the result is dropped.
    pub fn hold(&self, modifiers: &[Key]) -> Pressed<'_> {
        let down = self.held.lock().modifiers();
        let wanted = modifiers.iter().fold(0, |bits, key| bits | key.modifier_bit());
        let mut lifted = self.held.lock().keys.clone();
        lifted.retain(|key| key.modifier_bit() & !wanted != 0);
        lifted.iter().for_each(|key| drop(self.key_up(*key)));
        let keys: Vec<_> = modifiers.iter().copied().filter(|key| key.modifier_bit() & down == 0).collect();
        keys.iter().for_each(|key| drop(self.key_down(*key)));
        Pressed { tab: self, keys, lifted }
    }

    fn key_down(&self, key: Key) -> Reply {
        self.expect_presses(Press::Key, 1);
        let mut held = self.held.lock();
        let is_repeat = held.keys.iter().any(|other| other.is_at(key));
        held.keys.extend((!is_repeat).then_some(key));
        let modifiers = held.modifiers();
        let definition = key.under(modifiers);
        let text = definition.text.or(Some(definition.key).filter(|key| key.len() == 1 && *key != "\0"));
        let text = text.filter(|_| modifiers & !SHIFT == 0).map(str::to_owned);
        let kind =
            if text.is_some() { input::DispatchKeyEventType::KeyDown } else { input::DispatchKeyEventType::RawKeyDown };
        let is_spared = held.spares_clipboard && clipboard_command(definition.code, modifiers).is_some();
        let command = if is_spared { Some(NO_EFFECT) } else { editing_command(definition.code, modifiers) };
        self.session.send(input::DispatchKeyEventParams {
            unmodified_text: text.clone(),
            text,
            auto_repeat: Some(is_repeat),
            commands: command.map(|command| vec![command.to_owned()]),
            ..key_event(kind, key, modifiers)
        })
    }

    fn key_up(&self, key: Key) -> Reply {
        let mut held = self.held.lock();
        held.keys.retain(|other| !other.is_at(key));
        self.session.send(key_event(input::DispatchKeyEventType::KeyUp, key, held.modifiers()))
    }
}

fn key_event(kind: input::DispatchKeyEventType, key: Key, modifiers: i64) -> input::DispatchKeyEventParams {
    let definition = key.under(modifiers);
    input::DispatchKeyEventParams {
        modifiers: Some(modifiers),
        key: Some(definition.key.to_owned()),
        code: Some(definition.code.to_owned()),
        windows_virtual_key_code: Some(definition.key_code),
        location: Some(key.location()),
        is_keypad: Some(key.location() == 3),
        ..input::DispatchKeyEventParams::new(kind)
    }
}

fn clipboard_command(code: &str, modifiers: i64) -> Option<&'static str> {
    const PRIMARY: i64 = if HAS_COMMAND_KEY { META } else { CONTROL };
    match (code, modifiers) {
        ("KeyC" | "Insert", PRIMARY) => Some("copy"),
        ("KeyX", PRIMARY) | ("Delete", SHIFT) => Some("cut"),
        ("Insert", SHIFT) => Some("paste"),
        ("KeyV", _) if modifiers & !SHIFT == PRIMARY => Some("paste"),
        _ => None,
    }
}

pub(super) fn editing_command(code: &str, modifiers: i64) -> Option<&'static str> {
    mac_editing::command(code, modifiers).filter(|_| HAS_COMMAND_KEY)
}
