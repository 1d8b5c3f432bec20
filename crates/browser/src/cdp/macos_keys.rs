//! The editing commands that keys stand for on macOS, where the system and not the page turns one into the other.

use crate::keys::{ALT, CONTROL, META, SHIFT};

/// With Shift, each extends the selection instead.
#[rustfmt::skip]
const MOVES: &[(u8, &str, &str)] = &[
    (0, "ArrowLeft", "moveLeft"), (0, "ArrowRight", "moveRight"), (0, "ArrowUp", "moveUp"), (0, "ArrowDown", "moveDown"),
    (ALT, "ArrowLeft", "moveWordLeft"), (ALT, "ArrowRight", "moveWordRight"),
    (ALT, "ArrowUp", "moveToBeginningOfParagraph"), (ALT, "ArrowDown", "moveToEndOfParagraph"),
    (META, "ArrowLeft", "moveToLeftEndOfLine"), (META, "ArrowRight", "moveToRightEndOfLine"),
    (META, "ArrowUp", "moveToBeginningOfDocument"), (META, "ArrowDown", "moveToEndOfDocument"),
    (CONTROL, "KeyA", "moveToBeginningOfParagraph"), (CONTROL, "KeyE", "moveToEndOfParagraph"),
    (CONTROL, "KeyB", "moveBackward"), (CONTROL, "KeyF", "moveForward"),
    (CONTROL, "KeyP", "moveUp"), (CONTROL, "KeyN", "moveDown"),
];
#[rustfmt::skip]
const OTHERS: &[(u8, &str, &str)] = &[
    (META, "KeyA", "selectAll"), (META, "KeyC", "copy"), (META, "KeyV", "paste"), (META, "KeyX", "cut"),
    (META, "KeyZ", "undo"), (META | SHIFT, "KeyZ", "redo"),
    (0, "Backspace", "deleteBackward"), (SHIFT, "Backspace", "deleteBackward"), (0, "Delete", "deleteForward"),
    (ALT, "Backspace", "deleteWordBackward"), (ALT, "Delete", "deleteWordForward"),
    (META, "Backspace", "deleteToBeginningOfLine"),
    (CONTROL, "KeyH", "deleteBackward"), (CONTROL, "KeyD", "deleteForward"),
    (CONTROL, "KeyK", "deleteToEndOfParagraph"), (CONTROL, "KeyT", "transpose"), (CONTROL, "KeyY", "yank"),
    (0, "Home", "scrollToBeginningOfDocument"), (0, "End", "scrollToEndOfDocument"),
    (SHIFT, "Home", "moveToBeginningOfDocumentAndModifySelection"),
    (SHIFT, "End", "moveToEndOfDocumentAndModifySelection"),
];

/// `code` is as in `KeyboardEvent.code`.
pub fn editing_command(code: &str, modifiers: u8) -> Option<String> {
    let find = |table: &[(u8, &str, &'static str)], held| {
        table.iter().find(|&&(own, key, _)| (own, key) == (held, code)).map(|&(.., command)| command)
    };
    let suffix = if modifiers & SHIFT == 0 { "" } else { "AndModifySelection" };
    let movement = find(MOVES, modifiers & !SHIFT).map(|command| format!("{command}{suffix}"));
    movement.or_else(|| find(OTHERS, modifiers).map(Into::into))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chord_has_its_command_only_with_exactly_its_modifiers() {
        for (code, modifiers, expected) in [
            ("ArrowLeft", ALT | SHIFT, Some("moveWordLeftAndModifySelection")),
            ("Backspace", META, Some("deleteToBeginningOfLine")),
            ("KeyZ", META | SHIFT, Some("redo")),
            ("KeyA", META | ALT, None),
            ("KeyA", 0, None),
        ] {
            assert_eq!(editing_command(code, modifiers).as_deref(), expected);
        }
    }
}
