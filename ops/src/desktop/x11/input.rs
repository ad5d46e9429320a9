//! The one path of keys and the pointer. Who would get them is checked, and they are sent, while the server is frozen.

use std::time::Instant;

use x11rb::protocol::xkb::{ConnectionExt as _, Group};
use x11rb::protocol::xproto::{
    AutoRepeatMode, BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ChangeKeyboardControlAux, ConnectionExt as _, EventMask,
    GrabMode, GrabStatus, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, KeyButMask, MOTION_NOTIFY_EVENT, ModMask,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::keymap::Keysym;
use super::{Answer, Server};
use crate::desktop::codes;
use crate::desktop::process::Process;
use crate::text::quote;

/// XKB's name for the core keyboard.
const KEYBOARD: u16 = 0x100;

/// Who is to get input.
#[derive(Clone)]
pub struct Aim {
    pub process: u32,
    /// The window that must have the focus, for input that has keys.
    pub focus: Option<u32>,
    /// The window that must be under the pointer. Without one, any of the process's will do, and so will its menus.
    pub under: Option<u32>,
}

#[derive(Clone)]
pub enum Stroke {
    Move(i32, i32),
    ButtonDown(u8),
    ButtonUp(u8),
    KeysDown(Vec<Keysym>),
    KeysUp,
}

/// What we have pressed or changed, and must put back.
#[derive(Default, Clone)]
pub struct Held {
    keys: Vec<u8>,
    pub(super) buttons: Vec<u8>,
    /// When the action first sent something, the window that its last keys went to, and where it has put the pointer.
    pub(super) began_at: Option<Instant>,
    pub(super) focus: Option<u32>,
    pub(super) path: Vec<(i32, i32)>,
    /// Where the buttons went down.
    pressed_at: Option<(i32, i32)>,
    /// Keys that do not repeat while we hold them.
    stilled: Vec<u8>,
    /// Keys that had no meaning until we lent them one, the oldest first.
    pub(super) borrowed: Vec<u8>,
}

#[derive(PartialEq)]
pub enum Sent {
    Done,
    /// Nothing yet. A key has been lent a meaning, which the application must learn of before the key is pressed.
    KeyLent,
}

impl Server {
    pub(super) fn send(&self, aim: &Aim, strokes: &[Stroke], is_withdrawn: impl FnOnce() -> bool) -> Answer<Sent> {
        let _frozen = self.freeze()?;
        self.check_user()?;
        self.check_devices(aim)?;
        aim.focus.map(|window| self.check_focus(aim.process, window)).transpose()?;
        let state = self.connection.xkb_get_state(KEYBOARD)?.reply()?;
        let mut chords = Vec::new();
        for stroke in strokes {
            match stroke {
                Stroke::Move(x, y) => self.check_point(aim, *x, *y)?,
                Stroke::KeysDown(keysyms) => match self.keys_for(keysyms, state.locked_mods)? {
                    Some(keys) => chords.push(keys),
                    None => return Ok(Sent::KeyLent),
                },
                _ => {}
            }
        }
        if is_withdrawn() {
            return Ok(Sent::Done);
        }
        if !strokes.is_empty() {
            let held = &mut *self.held.lock();
            (held.began_at, held.focus) = (held.began_at.or(Some(Instant::now())), aim.focus);
        }
        if !strokes.iter().any(|stroke| matches!(stroke, Stroke::KeysUp)) {
            chords.iter().try_for_each(|keys| self.stop_repeating(keys))?;
        }
        // Keys are chosen from the first layout, and Caps Lock would change what they give.
        let lock = |caps: ModMask, group: Group| {
            self.connection.xkb_latch_lock_state(KEYBOARD, ModMask::LOCK, caps, true, group, 0u16.into(), false, 0)
        };
        let caps = state.locked_mods & ModMask::LOCK;
        let is_altered = !chords.is_empty() && (u16::from(caps) != 0 || state.locked_group != Group::M1);
        if is_altered {
            lock(0u16.into(), Group::M1)?;
        }
        let mut chords = chords.into_iter();
        strokes.iter().try_for_each(|stroke| self.press_keys(stroke, &mut chords))?;
        if is_altered {
            lock(caps, state.locked_group)?;
        }
        Ok(Sent::Done)
    }

    pub(super) fn let_go(&self) -> Answer<()> {
        let Held { buttons, pressed_at, .. } = self.held.lock().clone();
        let mut strokes: Vec<_> = buttons.into_iter().map(Stroke::ButtonUp).collect();
        // An unfinished drag ends where it began, or it would drop on whatever the pointer is over.
        if let Some((x, y)) = pressed_at.filter(|_| !strokes.is_empty()) {
            let pointer = self.connection.query_pointer(self.root)?.reply()?;
            strokes.insert(0, Stroke::Move(x, y));
            strokes.push(Stroke::Move(pointer.root_x.into(), pointer.root_y.into()));
        }
        for stroke in strokes.into_iter().chain([Stroke::KeysUp]) {
            self.press_keys(&stroke, &mut std::iter::empty())?;
        }
        let Held { borrowed, .. } = std::mem::take(&mut *self.held.lock());
        for key in borrowed {
            self.connection.change_keyboard_mapping(1, key, 2, &[NONE; 2])?;
        }
        Ok(self.connection.get_input_focus()?.reply().map(drop)?)
    }

    /// Whether the window manager, or whoever else took a click first, has passed it on.
    pub fn has_delivered(&self, process: u32) -> Answer<bool> {
        Ok(!self.is_pointer_grabbed()? || self.shows_menu(process)?)
    }

    /// A grab for a window that is not shown always fails, and so disturbs nobody, but its reason tells.
    pub(super) fn is_keyboard_grabbed(&self) -> Answer<bool> {
        let grab = self.connection.grab_keyboard(false, self.unseen, CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC)?;
        Ok(grab.reply()?.status == GrabStatus::ALREADY_GRABBED)
    }

    fn is_pointer_grabbed(&self) -> Answer<bool> {
        let (events, mode) = (EventMask::NO_EVENT, GrabMode::ASYNC);
        let grab = self.connection.grab_pointer(false, self.unseen, events, mode, mode, NONE, NONE, CURRENT_TIME)?;
        Ok(grab.reply()?.status == GrabStatus::ALREADY_GRABBED)
    }

    fn press_keys(&self, stroke: &Stroke, chords: &mut impl Iterator<Item = Vec<u8>>) -> Answer<()> {
        let fake = |kind, detail, x: i32, y: i32| -> Answer<()> {
            self.connection.xtest_fake_input(kind, detail, CURRENT_TIME, self.root, x as i16, y as i16, 0)?;
            Ok(())
        };
        let held = &mut *self.held.lock();
        match *stroke {
            Stroke::Move(x, y) => {
                held.path.push((x, y));
                fake(MOTION_NOTIFY_EVENT, 0, x, y)
            }
            Stroke::ButtonDown(button) => {
                held.buttons.push(button);
                held.pressed_at = held.path.last().copied();
                self.presses.lock().button_sent(button);
                fake(BUTTON_PRESS_EVENT, button, 0, 0)
            }
            Stroke::ButtonUp(button) => {
                held.buttons.retain(|other| *other != button);
                fake(BUTTON_RELEASE_EVENT, button, 0, 0)
            }
            Stroke::KeysDown(_) => chords.next().into_iter().flatten().try_for_each(|key| {
                held.keys.push(key);
                self.presses.lock().key_sent();
                fake(KEY_PRESS_EVENT, key, 0, 0)
            }),
            Stroke::KeysUp => {
                held.keys.drain(..).rev().try_for_each(|key| fake(KEY_RELEASE_EVENT, key, 0, 0))?;
                held.stilled.drain(..).try_for_each(|key| self.set_repeating(key, AutoRepeatMode::ON))
            }
        }
    }

    /// The server would send the repeats unchecked, to whichever window had the focus by then.
    fn stop_repeating(&self, keys: &[u8]) -> Answer<()> {
        let bits = self.connection.get_keyboard_control()?.reply()?.auto_repeats;
        for &key in keys.iter().filter(|&&key| bits[usize::from(key / 8)] & (1 << (key % 8)) != 0) {
            self.held.lock().stilled.push(key);
            self.set_repeating(key, AutoRepeatMode::OFF)?;
        }
        Ok(())
    }

    fn set_repeating(&self, key: u8, mode: AutoRepeatMode) -> Answer<()> {
        let change = ChangeKeyboardControlAux::new().key(u32::from(key)).auto_repeat_mode(mode);
        Ok(self.connection.change_keyboard_control(&change).map(drop)?)
    }

    /// A grab takes input wherever the focus and the pointer are, and what the user holds down would join ours.
    fn check_devices(&self, aim: &Aim) -> Answer<()> {
        if self.is_locked()? {
            return Err(codes::LOCKED.error("the screen is locked").into());
        }
        let Held { keys, buttons, .. } = self.held.lock().clone();
        // Our own press has given the pointer to the application.
        if !buttons.is_empty() {
            return Ok(());
        }
        let modifiers = KeyButMask::SHIFT | KeyButMask::CONTROL | KeyButMask::MOD1 | KeyButMask::MOD4;
        let in_use = modifiers | KeyButMask::BUTTON1 | KeyButMask::BUTTON2 | KeyButMask::BUTTON3;
        if keys.is_empty() && self.connection.query_pointer(self.root)?.reply()?.mask.intersects(in_use) {
            return Err(codes::INPUT_TAKEN.error("the user is holding down a key or a button").into());
        }
        if !self.is_keyboard_grabbed()? && !self.is_pointer_grabbed()? {
            return Ok(());
        }
        match (self.shows_menu(aim.process)?, aim.under) {
            (true, None) => Ok(()),
            (true, Some(_)) => {
                let error = codes::COVERED.error("a menu of the application is open, and would take the click");
                Err(error.with_hint("Choose from it, or close it with pressKey(\"Escape\").").into())
            }
            (false, _) => Err(codes::INPUT_TAKEN.error("another program has taken the keyboard or the pointer").into()),
        }
    }

    fn check_focus(&self, process: u32, window: u32) -> Answer<()> {
        let focus = self.connection.get_input_focus()?.reply()?.focus;
        // These two stand for no window, and for whichever is under the pointer.
        let is_window = focus > 1;
        let is_its = is_window && self.owner_of(focus)? == Some(process);
        if is_its && (self.lineage(focus)?.contains(&window) || self.shows_menu(process)?) {
            return Ok(());
        }
        Err(codes::COVERED.error("the window has not been given the keyboard's focus").into())
    }

    fn check_point(&self, aim: &Aim, x: i32, y: i32) -> Answer<()> {
        let screen = self.area_of(self.root)?;
        if !(0..screen.width).contains(&x) || !(0..screen.height).contains(&y) {
            return Err(codes::OUT_OF_VIEW.error("the point is off the screen").into());
        }
        let (mut stack, mut innermost) = (Vec::new(), self.root);
        loop {
            let child = self.connection.translate_coordinates(self.root, innermost, x as i16, y as i16)?.reply()?.child;
            if child == NONE {
                break;
            }
            stack.push(child);
            innermost = child;
        }
        let owner = if stack.is_empty() { None } else { self.owner_of(innermost)? };
        let cover = match owner {
            Some(owner) if owner != aim.process => {
                Process::of(owner).map_or("another application".into(), |it| format!("a window of {}", quote(&it.id)))
            }
            Some(_) if aim.under.is_none_or(|window| stack.contains(&window)) => return Ok(()),
            Some(_) => match self.windows(Some(aim.process))?.iter().find(|window| stack.contains(&window.id)) {
                Some(window) => format!("the application's window {}", quote(&window.title)),
                None => "a pop-up of the application".into(),
            },
            None => "no window of the application".into(),
        };
        Err(codes::COVERED.error(format!("the pointer would land on {cover}")).into())
    }
}
