//! X11's names for keys, which xdotool takes and so models write.

use chromiumoxide::keys::KeyDefinition;

/// Those that differ from the web's by more than their case.
pub const NAMES: &[(&str, &str)] = &[
    ("Return", "Enter"),
    ("Super", "Meta"),
    ("Up", "ArrowUp"),
    ("Down", "ArrowDown"),
    ("Left", "ArrowLeft"),
    ("Right", "ArrowRight"),
    ("Page_Up", "PageUp"),
    ("Page_Down", "PageDown"),
    ("Prior", "PageUp"),
    ("Next", "PageDown"),
    ("Menu", "ContextMenu"),
    ("Caps_Lock", "CapsLock"),
    ("Num_Lock", "NumLock"),
    ("Scroll_Lock", "ScrollLock"),
    ("Control_L", "Control"),
    ("Control_R", "ControlRight"),
    ("Shift_L", "Shift"),
    ("Shift_R", "ShiftRight"),
    ("Alt_L", "Alt"),
    ("Alt_R", "AltRight"),
    ("Super_L", "Meta"),
    ("Super_R", "MetaRight"),
    ("Meta_L", "Meta"),
    ("Meta_R", "MetaRight"),
    ("KP_Enter", "NumpadEnter"),
    ("KP_Add", "NumpadAdd"),
    ("KP_Subtract", "NumpadSubtract"),
    ("KP_Multiply", "NumpadMultiply"),
    ("KP_Divide", "NumpadDivide"),
    ("KP_Equal", "NumpadEqual"),
    ("KP_Insert", "Numpad0"),
    ("KP_End", "Numpad1"),
    ("KP_Down", "Numpad2"),
    ("KP_Next", "Numpad3"),
    ("KP_Page_Down", "Numpad3"),
    ("KP_Left", "Numpad4"),
    ("KP_Begin", "Numpad5"),
    ("KP_Right", "Numpad6"),
    ("KP_Home", "Numpad7"),
    ("KP_Up", "Numpad8"),
    ("KP_Prior", "Numpad9"),
    ("KP_Page_Up", "Numpad9"),
    ("KP_Delete", "NumpadDecimal"),
    ("exclam", "!"),
    ("quotedbl", "\""),
    ("numbersign", "#"),
    ("dollar", "$"),
    ("percent", "%"),
    ("ampersand", "&"),
    ("apostrophe", "'"),
    ("parenleft", "("),
    ("parenright", ")"),
    ("asterisk", "*"),
    ("plus", "+"),
    ("colon", ":"),
    ("less", "<"),
    ("greater", ">"),
    ("question", "?"),
    ("at", "@"),
    ("asciicircum", "^"),
    ("underscore", "_"),
    ("grave", "`"),
    ("braceleft", "{"),
    ("bar", "|"),
    ("braceright", "}"),
    ("asciitilde", "~"),
];

/// The keypad with Num Lock on. The web's table has it only with Num Lock off.
static KEYPAD: [(&str, KeyDefinition); 11] = [
    ("KP_0", key("0", 96, "Numpad0")),
    ("KP_1", key("1", 97, "Numpad1")),
    ("KP_2", key("2", 98, "Numpad2")),
    ("KP_3", key("3", 99, "Numpad3")),
    ("KP_4", key("4", 100, "Numpad4")),
    ("KP_5", key("5", 101, "Numpad5")),
    ("KP_6", key("6", 102, "Numpad6")),
    ("KP_7", key("7", 103, "Numpad7")),
    ("KP_8", key("8", 104, "Numpad8")),
    ("KP_9", key("9", 105, "Numpad9")),
    ("KP_Decimal", key(".", 110, "NumpadDecimal")),
];

const fn key(key: &'static str, key_code: i64, code: &'static str) -> KeyDefinition {
    KeyDefinition { key, key_code, code, text: None }
}

pub fn on_keypad(name: &str) -> Option<&'static KeyDefinition> {
    KEYPAD.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, definition)| definition)
}
