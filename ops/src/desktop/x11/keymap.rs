//! From characters and key names to the keys of this keyboard, unless the desktop keeps those for itself.

use x11rb::connection::Connection;
use x11rb::protocol::xinput::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{ConnectionExt as _, GrabMode, ModMask};
use x11rb::{CURRENT_TIME, NONE};

use super::{Answer, Server};
use crate::desktop::codes;
use crate::error::{Error, Result};
use crate::input::keys::Key;
use crate::text::quote;

/// X's number for the meaning of a key.
pub type Keysym = u32;

const SHIFT: Keysym = 0xffe1;
const CONTROL: Keysym = 0xffe3;
const ALT: Keysym = 0xffe9;
const BACKSPACE: Keysym = 0xff08;
const DELETE: Keysym = 0xffff;
const ENTER: Keysym = 0xff0d;
const TAB: Keysym = 0xff09;
const F1: Keysym = 0xffbe;
const FUNCTION_KEYS: u32 = 24;
const UNICODE: Keysym = 0x0100_0000;
const EVERY_KEYBOARD: u16 = 1;
const MODIFIERS: [(Keysym, ModMask); 3] = [(SHIFT, ModMask::SHIFT), (CONTROL, ModMask::CONTROL), (ALT, ModMask::M1)];
const NAMED: [(&str, Keysym); 18] = [
    ("Shift", SHIFT),
    ("Control", CONTROL),
    ("Alt", ALT),
    ("Backspace", BACKSPACE),
    ("Enter", ENTER),
    ("Tab", TAB),
    ("Escape", 0xff1b),
    ("Home", 0xff50),
    ("ArrowLeft", 0xff51),
    ("ArrowUp", 0xff52),
    ("ArrowRight", 0xff53),
    ("ArrowDown", 0xff54),
    ("PageUp", 0xff55),
    ("PageDown", 0xff56),
    ("End", 0xff57),
    ("Insert", 0xff63),
    ("ContextMenu", 0xff67),
    ("Delete", DELETE),
];

/// `None` for a control character that no key gives.
pub fn keysym_of_character(character: char) -> Option<Keysym> {
    match character {
        '\n' | '\r' => Some(ENTER),
        '\t' => Some(TAB),
        _ if character.is_control() => None,
        ..='\u{ff}' => Some(character.into()),
        _ => Some(UNICODE | u32::from(character)),
    }
}

pub fn keysyms_of_chord(chord: &str) -> Result<Vec<Keysym>> {
    let keysym_of = |key: Key| {
        let name = key.definition.key;
        let number = name.strip_prefix('F').and_then(|number| number.parse::<u32>().ok()?.checked_sub(1));
        let named = NAMED.iter().find(|(known, _)| *known == name).map(|(_, keysym)| *keysym);
        // The rest, such as Super, Print Screen and the volume keys, are the desktop's.
        let keysym = named.or(number.map(|number| F1 + number)).or_else(|| keysym_of_character(name.parse().ok()?));
        keysym.ok_or_else(|| shortcut(&quote(chord)))
    };
    let keysyms = Key::chord(chord)?.into_iter().map(keysym_of).collect::<Result<Vec<_>>>()?;
    // The server itself acts on these: it changes to a console, or ends.
    let is_servers = |keysym: &Keysym| *keysym == BACKSPACE || (F1..F1 + FUNCTION_KEYS).contains(keysym);
    if keysyms.contains(&CONTROL) && keysyms.contains(&ALT) && keysyms.iter().any(is_servers) {
        return Err(shortcut(&quote(chord)));
    }
    Ok(keysyms)
}

/// Whether a chord is likely to stand for an item of a menu.
pub fn is_command(keysyms: &[Keysym]) -> bool {
    keysyms.iter().any(|keysym| [CONTROL, ALT, DELETE].contains(keysym) || (F1..F1 + FUNCTION_KEYS).contains(keysym))
}

fn shortcut(keys: &str) -> Error {
    codes::SHORTCUT.error(format!("{keys} would go to the desktop, and not to the application"))
}

impl Server {
    /// The keys to press in turn, with Shift where one needs it. `None` if one had to be borrowed first.
    pub(super) fn keys_for(&self, keysyms: &[Keysym], locks: ModMask) -> Answer<Option<Vec<u8>>> {
        let (first, last) = (self.connection.setup().min_keycode, self.connection.setup().max_keycode);
        let map = self.connection.get_keyboard_mapping(first, last.saturating_sub(first).saturating_add(1))?.reply()?;
        let rows = || (first..=last).zip(map.keysyms.chunks(usize::from(map.keysyms_per_keycode).max(1)));
        let find = |keysym, level| rows().find(|(_, row)| row.get(level) == Some(&keysym)).map(|(key, _)| key);
        let spare =
            || rows().filter(|(_, row)| row.iter().all(|keysym| *keysym == NONE)).map(|(key, _)| key).next_back();
        let (mut keys, mut modifiers) = (Vec::new(), u16::from(locks) & !u16::from(ModMask::LOCK));
        for &keysym in keysyms {
            let presses = match (find(keysym, 0), find(SHIFT, 0).zip(find(keysym, 1))) {
                (Some(key), _) => vec![(keysym, key)],
                (_, Some((shift, key))) => vec![(SHIFT, shift), (keysym, key)],
                _ => return self.borrow_key(keysym, spare()).map(|()| None),
            };
            for (keysym, key) in presses {
                if keys.contains(&key) {
                    continue;
                }
                if self.is_shortcut(key, modifiers)? {
                    return Err(shortcut("these keys").into());
                }
                keys.push(key);
                modifiers |= MODIFIERS.iter().find(|(it, _)| *it == keysym).map_or(0, |(_, mask)| u16::from(*mask));
            }
        }
        Ok(Some(keys))
    }

    /// For a character that the layout lacks. Once no key is spare, the oldest that was borrowed gets a new meaning.
    fn borrow_key(&self, keysym: Keysym, spare: Option<u8>) -> Answer<()> {
        let borrowed = &mut self.held.lock().borrowed;
        let lacking = || codes::REFUSED.error("the keyboard has no key for a character").with_hint("Use paste().");
        let key = spare.or(borrowed.first().copied()).ok_or_else(lacking)?;
        borrowed.retain(|other| *other != key);
        borrowed.push(key);
        Ok(self.connection.change_keyboard_mapping(1, key, 2, &[keysym; 2])?.check()?)
    }

    /// Only one client can claim a key, in either of X's two ways, so trying to claim it tells whether another has.
    fn is_shortcut(&self, key: u8, modifiers: u16) -> Answer<bool> {
        let (connection, root, mode) = (&self.connection, self.root, GrabMode::ASYNC);
        let (kind, listed) = (xinput::GrabType::KEYCODE, [u32::from(modifiers)]);
        let older = connection.grab_key(false, root, modifiers.into(), key, mode, mode)?;
        connection.ungrab_key(key, root, modifiers.into())?;
        let newer = connection.xinput_xi_passive_grab_device(
            CURRENT_TIME,
            root,
            NONE,
            key.into(),
            EVERY_KEYBOARD,
            kind,
            xinput::GrabMode22::ASYNC,
            mode,
            xinput::GrabOwner::NO_OWNER,
            &[0],
            &listed,
        )?;
        connection.xinput_xi_passive_ungrab_device(root, key.into(), EVERY_KEYBOARD, kind, &listed)?;
        Ok(!newer.reply()?.modifiers.is_empty() || older.check().is_err())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_become_keysyms() {
        assert_eq!(keysyms_of_chord("ctrl+shift+s").unwrap(), [CONTROL, SHIFT, 0x73]);
        assert_eq!(keysyms_of_chord("alt+F12").unwrap(), [ALT, 0xffc9]);
        assert_eq!(keysyms_of_chord("Return+BackSpace+space+F").unwrap(), [ENTER, BACKSPACE, 0x20, 0x46]);
    }

    #[test]
    fn the_desktops_own_keys_are_refused() {
        for chord in ["super+r", "Meta", "ctrl+alt+F2", "alt+shift+ctrl+BackSpace", "PrintScreen"] {
            assert!(keysyms_of_chord(chord).unwrap_err().is(codes::SHORTCUT), "{chord}");
        }
    }
}
