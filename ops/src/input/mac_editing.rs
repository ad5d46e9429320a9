//! The editing chords of macOS. They belong to the menu bar and the text system, which injected keys never reach, so a
//! key event has to name its command.

use super::keys::{ALT, CONTROL, META, SHIFT};

/// Each chord that moves the caret, and its command without Shift and with it.
const MOVES: [(i64, &str, &str, &str); 16] = [
    (META, "ArrowLeft", "moveToLeftEndOfLine", "moveToLeftEndOfLineAndModifySelection"),
    (META, "ArrowRight", "moveToRightEndOfLine", "moveToRightEndOfLineAndModifySelection"),
    (META, "ArrowUp", "moveToBeginningOfDocument", "moveToBeginningOfDocumentAndModifySelection"),
    (META, "ArrowDown", "moveToEndOfDocument", "moveToEndOfDocumentAndModifySelection"),
    (ALT, "ArrowLeft", "moveWordLeft", "moveWordLeftAndModifySelection"),
    (ALT, "ArrowRight", "moveWordRight", "moveWordRightAndModifySelection"),
    (ALT, "ArrowUp", "moveToBeginningOfParagraph", "moveToBeginningOfParagraphAndModifySelection"),
    (ALT, "ArrowDown", "moveToEndOfParagraph", "moveToEndOfParagraphAndModifySelection"),
    (CONTROL, "ArrowLeft", "moveToLeftEndOfLine", "moveToLeftEndOfLineAndModifySelection"),
    (CONTROL, "ArrowRight", "moveToRightEndOfLine", "moveToRightEndOfLineAndModifySelection"),
    (CONTROL, "KeyA", "moveToBeginningOfParagraph", "moveToBeginningOfParagraphAndModifySelection"),
    (CONTROL, "KeyE", "moveToEndOfParagraph", "moveToEndOfParagraphAndModifySelection"),
    (CONTROL, "KeyB", "moveBackward", "moveBackwardAndModifySelection"),
    (CONTROL, "KeyF", "moveForward", "moveForwardAndModifySelection"),
    (CONTROL, "KeyP", "moveUp", "moveUpAndModifySelection"),
    (CONTROL, "KeyN", "moveDown", "moveDownAndModifySelection"),
];

const OTHERS: [(i64, &str, &str); 18] = [
    (META, "KeyA", "selectAll"),
    (META, "KeyC", "copy"),
    (META, "KeyV", "paste"),
    (META | SHIFT, "KeyV", "pasteAndMatchStyle"),
    (META, "KeyX", "cut"),
    (META, "KeyZ", "undo"),
    (META | SHIFT, "KeyZ", "redo"),
    (META, "Backspace", "deleteToBeginningOfLine"),
    (ALT, "Backspace", "deleteWordBackward"),
    (ALT, "Delete", "deleteWordForward"),
    (CONTROL, "KeyH", "deleteBackward"),
    (CONTROL, "KeyD", "deleteForward"),
    (CONTROL, "KeyK", "deleteToEndOfParagraph"),
    (CONTROL, "KeyY", "yank"),
    (CONTROL, "KeyT", "transpose"),
    (CONTROL, "KeyV", "movePageDown"),
    (SHIFT, "Home", "moveToBeginningOfDocumentAndModifySelection"),
    (SHIFT, "End", "moveToEndOfDocumentAndModifySelection"),
];

/// Blink's command for the key at `code`, under these modifiers.
pub fn command(code: &str, modifiers: i64) -> Option<&'static str> {
    let moved = MOVES.into_iter().find(|(held, key, ..)| (*held, *key) == (modifiers & !SHIFT, code));
    let moved = moved.map(|(.., plain, selecting)| if modifiers & SHIFT == 0 { plain } else { selecting });
    moved.or_else(|| OTHERS.into_iter().find(|(held, key, _)| (*held, *key) == (modifiers, code)).map(|(.., it)| it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shift_selects_and_other_modifiers_must_match() {
        assert_eq!(command("ArrowLeft", ALT | SHIFT), Some("moveWordLeftAndModifySelection"));
        assert_eq!((command("KeyZ", META), command("KeyZ", META | SHIFT)), (Some("undo"), Some("redo")));
        assert_eq!((command("KeyA", META | ALT), command("ArrowLeft", 0)), (None, None));
    }
}
