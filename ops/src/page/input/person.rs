//! A person's own mouse and keyboard, from the live view. The policy binds scripts, so this input is not checked.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::keyboard::editing_command;
use crate::cdp::input::{self, DispatchKeyEventType as KeyEvent, DispatchMouseEventType as MouseEvent};
use crate::cdp::{Reply, page};
use crate::input::Button;
use crate::input::Point;
use crate::input::keys::SHIFT;
use crate::page::capture::zoom_of;
use crate::secrets::Secrets;
use crate::secrets::typed::{Stroke, Typist};
use crate::tab::Tab;
use crate::tab::document::Document;

const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/take-over.js"));
/// How long a frame that is busy may hold up the input that follows.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);
/// The same for one that has missed that limit, until it answers again.
const SILENT_FRAME_TIMEOUT: Duration = Duration::from_millis(200);
const BUTTONS: [Button; 5] = [Button::Left, Button::Right, Button::Middle, Button::Back, Button::Forward];

/// Modifiers and buttons are the protocol's bits. Points are pixels of the tab's viewport before any zoom.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum InputEvent {
    Move(Pointer),
    Down(Pointer),
    Up(Pointer),
    Wheel {
        at: Pointer,
        by: Point,
    },
    KeyDown(Keystroke),
    KeyUp(Keystroke),
    /// The keys that copy or cut on the person's system, which may not be the browser's.
    Copy(Keystroke),
    Cut(Keystroke),
    /// Composed, as by an input method.
    Text(String),
    Paste(String),
    /// The index of an option, or a value, for the picker that the view last showed.
    Choose(Value),
    Back,
    Forward,
    Reload,
}

#[derive(Debug, Default, Clone, Copy, Deserialize)]
#[serde(default)]
pub struct Pointer {
    x: f64,
    y: f64,
    button: Option<Button>,
    clicks: u8,
    modifiers: i64,
}

/// As the person's own browser reported it, so that any layout works.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Keystroke {
    key: String,
    code: String,
    key_code: i64,
    location: i64,
    modifiers: i64,
    text: Option<String>,
}

/// What input has done that no picture of the tab shows. `js/page/take-over.js` finds it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Aftermath {
    Copied {
        text: Option<String>,
    },
    /// A list of options, a calendar or the like, which the browser would have opened in a window of its own.
    Picker {
        at: Point,
        field: Value,
    },
}

/// A person's input to one tab. Keys and buttons that are still down are released when this is dropped.
pub struct PersonInput {
    pub tab: Arc<Tab>,
    typist: Typist,
    keys: Vec<Keystroke>,
    buttons: i64,
    zoom: f64,
    /// The document whose picker the view last showed.
    picking: Option<Arc<Document>>,
    silent_frames: Mutex<HashSet<String>>,
}

impl InputEvent {
    /// The end of a click, or the start of a shortcut that may paste.
    pub fn may_follow_copy(&self) -> bool {
        matches!(self, Self::Up(_)) || matches!(self, Self::KeyDown(it) if it.key == "Control" || it.key == "Meta")
    }
}

impl PersonInput {
    pub async fn on(tab: Arc<Tab>, secrets: Arc<Secrets>) -> Self {
        tab.state.lock().person.views_in_control += 1;
        let (typist, silent_frames) = (Typist::new(secrets), Mutex::default());
        let mut person = Self { tab, typist, keys: Vec::new(), buttons: 0, zoom: 1.0, picking: None, silent_frames };
        person.measure().await;
        person
    }

    pub async fn act(&mut self, input: InputEvent) -> Option<Aftermath> {
        let is_copy = matches!(input, InputEvent::Copy(_) | InputEvent::Cut(_));
        let pointer = match &input {
            InputEvent::Down(at) | InputEvent::Up(at) => Some(Point { x: at.x / self.zoom, y: at.y / self.zoom }),
            InputEvent::KeyDown(stroke) if stroke.may_open_picker() => None,
            _ if is_copy => None,
            _ => {
                self.send(input).await;
                return None;
            }
        };
        self.in_each_document::<()>("watchInput()").await;
        self.send(input).await;
        let found = self.in_each_document(&format!("aftermath({})", json!(pointer))).await;
        match found.into_iter().next() {
            Some((document, Aftermath::Picker { at, field })) => {
                self.picking = Some(document);
                Some(Aftermath::Picker { at: Point { x: at.x * self.zoom, y: at.y * self.zoom }, field })
            }
            Some((_, copied)) => Some(copied),
            None => is_copy.then_some(Aftermath::Copied { text: None }),
        }
    }

    async fn send(&mut self, input: InputEvent) {
        let reply = match input {
            InputEvent::Move(at) => return self.tab.session.post(self.mouse_event(MouseEvent::MouseMoved, at)),
            InputEvent::Wheel { at, by } => {
                let wheel = self.mouse_event(MouseEvent::MouseWheel, at);
                let (delta_x, delta_y) = (Some(by.x), Some(by.y));
                return self.tab.session.post(input::DispatchMouseEventParams { delta_x, delta_y, ..wheel });
            }
            InputEvent::Down(at) => {
                self.finish_typing().await;
                self.measure().await;
                self.buttons |= at.button.unwrap_or_default() as i64;
                self.tab.session.send(self.mouse_event(MouseEvent::MousePressed, at))
            }
            InputEvent::Up(at) => self.let_go(at),
            InputEvent::KeyDown(stroke) => self.press(editing_command(&stroke.code, stroke.modifiers), stroke).await,
            InputEvent::Copy(stroke) => self.press(Some("copy"), stroke).await,
            InputEvent::Cut(stroke) => self.press(Some("cut"), stroke).await,
            InputEvent::KeyUp(stroke) => {
                self.keys.retain(|other| other.code != stroke.code);
                return self.tab.session.post(stroke.event(KeyEvent::KeyUp));
            }
            InputEvent::Text(text) => {
                self.note(Some(Stroke::Text(&text))).await;
                self.tab.session.send(input::InsertTextParams::new(text))
            }
            InputEvent::Paste(text) => {
                self.note(Some(Stroke::Text(&text))).await;
                if !self.in_each_document::<bool>(&format!("takesPaste({})", json!(text))).await.is_empty() {
                    return;
                }
                self.tab.session.send(input::InsertTextParams::new(text))
            }
            InputEvent::Choose(choice) => {
                if let Some(document) = &self.picking {
                    self.in_document::<()>(document, &format!("choose({choice})")).await;
                }
                return;
            }
            InputEvent::Back => return self.go(-1).await,
            InputEvent::Forward => return self.go(1).await,
            InputEvent::Reload => {
                self.finish_typing().await;
                return self.tab.session.post(page::ReloadParams::default());
            }
        };
        // Where the next key goes can be known only once this input has moved the focus.
        self.unless_silent(&self.tab.main_frame, reply).await;
    }

    async fn press(&mut self, command: Option<&'static str>, stroke: Keystroke) -> Reply {
        self.note(stroke.as_typed()).await;
        self.keys.retain(|other| other.code != stroke.code);
        self.keys.push(stroke.clone());
        self.tab.session.send(stroke.down(command))
    }

    /// The documents in which a function of `js/page/take-over.js` gives anything but `null`.
    async fn in_each_document<T: DeserializeOwned>(&self, call: &str) -> Vec<(Arc<Document>, T)> {
        let documents: Vec<_> = self.tab.state.lock().frames.documents().cloned().collect();
        let answers = join_all(documents.iter().map(|document| self.in_document(document, call))).await;
        documents.into_iter().zip(answers).filter_map(|(document, answer)| Some((document, answer?))).collect()
    }

    async fn in_document<T: DeserializeOwned>(&self, document: &Document, call: &str) -> Option<T> {
        let script = format!("(globalThis[Symbol.for('take-over')] ??= {SCRIPT}).{call} ?? null");
        self.unless_silent(&document.frame, document.evaluate_isolated::<Option<T>>(&script)).await?.ok()?
    }

    pub async fn finish_typing(&mut self) {
        self.note(Some(Stroke::Other)).await;
    }

    /// Runs before the input is sent, so that a secret is known before the page can pass it on.
    async fn note(&mut self, stroke: Option<Stroke<'_>>) {
        let Some(stroke) = stroke.filter(|stroke| self.typist.cares_about(stroke)) else { return };
        let (frames, values): (Vec<_>, Vec<_>) = self.secrets_at_focus().await.into_iter().unzip();
        if matches!(stroke, Stroke::Text(_)) {
            self.tab.seal_for_person(&frames);
        }
        self.typist.note(stroke, values.into_iter().max_by_key(String::len));
    }

    /// Each frame whose focus is on a field for a secret, with that field's value.
    async fn secrets_at_focus(&self) -> Vec<(String, String)> {
        let documents: Vec<_> = self.tab.state.lock().frames.documents().cloned().collect();
        let asked = documents.iter().map(async |document| {
            let answer = self
                .unless_silent(&document.frame, document.ask::<Option<String>>("secretAtFocus", Default::default()))
                .await;
            // If the page does not answer, assume that the field is secret.
            let value = answer.and_then(Result::ok).unwrap_or(Some(String::new()))?;
            Some((document.frame.clone(), value))
        });
        join_all(asked).await.into_iter().flatten().collect()
    }

    async fn go(&mut self, distance: isize) {
        self.finish_typing().await;
        let history = timeout(ANSWER_TIMEOUT, self.tab.history()).await.ok().and_then(Result::ok);
        if let Some(entry) = history.as_ref().and_then(|history| history.at(distance)) {
            self.tab.session.post(page::NavigateToHistoryEntryParams::new(entry.id));
        }
    }

    async fn measure(&mut self) {
        self.zoom = self
            .unless_silent(&self.tab.main_frame, zoom_of(&self.tab.session))
            .await
            .and_then(Result::ok)
            .unwrap_or(self.zoom);
    }

    async fn unless_silent<T>(&self, frame: &str, work: impl Future<Output = T>) -> Option<T> {
        let limit = if self.silent_frames.lock().contains(frame) { SILENT_FRAME_TIMEOUT } else { ANSWER_TIMEOUT };
        let done = tokio::select! {
            done = timeout(limit, work) => done.ok(),
            () = self.tab.state.wait_until(|state| state.dialogs.open.is_some()) => return None,
        };
        match done {
            Some(_) => self.silent_frames.lock().remove(frame),
            None => self.silent_frames.lock().insert(frame.to_owned()),
        };
        done
    }

    fn let_go(&mut self, at: Pointer) -> Reply {
        self.buttons &= !(at.button.unwrap_or_default() as i64);
        self.tab.session.send(self.mouse_event(MouseEvent::MouseReleased, at))
    }

    fn held_buttons(&self) -> impl Iterator<Item = Button> + use<> {
        let buttons = self.buttons;
        BUTTONS.into_iter().filter(move |button| buttons & *button as i64 != 0)
    }

    fn mouse_event(&self, kind: MouseEvent, at: Pointer) -> input::DispatchMouseEventParams {
        input::DispatchMouseEventParams {
            modifiers: Some(at.modifiers),
            button: at.button.or(self.held_buttons().next()).map(Into::into),
            buttons: Some(self.buttons),
            click_count: Some(at.clicks.into()),
            ..input::DispatchMouseEventParams::new(kind, at.x / self.zoom, at.y / self.zoom)
        }
    }
}

impl Drop for PersonInput {
    fn drop(&mut self) {
        self.tab.state.lock().person.views_in_control -= 1;
        for stroke in self.keys.drain(..) {
            self.tab.session.post(Keystroke { modifiers: 0, ..stroke }.event(KeyEvent::KeyUp));
        }
        for button in self.held_buttons() {
            // Off the page, so that letting go clicks nothing.
            drop(self.let_go(Pointer { x: -1.0, y: -1.0, button: Some(button), ..Pointer::default() }));
        }
    }
}

impl Keystroke {
    /// `None` for a key that only changes what the next one means.
    fn as_typed(&self) -> Option<Stroke<'_>> {
        match (self.key.as_str(), &self.text) {
            ("Shift" | "Control" | "Alt" | "AltGraph" | "Meta" | "CapsLock" | "NumLock", _) => None,
            ("Backspace", _) if self.modifiers & !SHIFT == 0 => Some(Stroke::Backspace),
            ("Enter", _) | (_, None) => Some(Stroke::Other),
            (_, Some(text)) => Some(Stroke::Text(text)),
        }
    }

    fn may_open_picker(&self) -> bool {
        matches!(self.key.as_str(), " " | "Enter" | "F4" | "ArrowDown" | "ArrowUp")
    }

    fn down(&self, command: Option<&str>) -> input::DispatchKeyEventParams {
        let kind = if self.text.is_some() { KeyEvent::KeyDown } else { KeyEvent::RawKeyDown };
        input::DispatchKeyEventParams {
            text: self.text.clone(),
            unmodified_text: self.text.clone(),
            commands: command.map(|command| vec![command.to_owned()]),
            ..self.event(kind)
        }
    }

    fn event(&self, kind: KeyEvent) -> input::DispatchKeyEventParams {
        input::DispatchKeyEventParams {
            modifiers: Some(self.modifiers),
            key: Some(self.key.clone()),
            code: Some(self.code.clone()),
            windows_virtual_key_code: Some(self.key_code),
            location: Some(self.location),
            is_keypad: Some(self.location == 3),
            ..input::DispatchKeyEventParams::new(kind)
        }
    }
}
