//! Input as the actions of WebDriver, which BiDi shares.

use clickcast_model::{Error, Result, action::Button, geometry::Point};
use serde_json::{Value, json};

use crate::{input::Input, keys::Key};

/// The characters that stand for keys, by the key's code.
#[rustfmt::skip]
const SPECIAL: &[(&str, char)] = &[
    ("Backspace", '\u{e003}'), ("Tab", '\u{e004}'), ("Enter", '\u{e006}'), ("NumpadEnter", '\u{e007}'),
    ("ShiftLeft", '\u{e008}'), ("ControlLeft", '\u{e009}'), ("AltLeft", '\u{e00a}'), ("Pause", '\u{e00b}'),
    ("Escape", '\u{e00c}'), ("PageUp", '\u{e00e}'), ("PageDown", '\u{e00f}'), ("End", '\u{e010}'), ("Home", '\u{e011}'),
    ("ArrowLeft", '\u{e012}'), ("ArrowUp", '\u{e013}'), ("ArrowRight", '\u{e014}'), ("ArrowDown", '\u{e015}'),
    ("Insert", '\u{e016}'), ("Delete", '\u{e017}'), ("NumpadMultiply", '\u{e024}'), ("NumpadAdd", '\u{e025}'),
    ("NumpadSubtract", '\u{e027}'), ("NumpadDecimal", '\u{e028}'), ("NumpadDivide", '\u{e029}'), ("MetaLeft", '\u{e03d}'),
    ("ShiftRight", '\u{e050}'), ("ControlRight", '\u{e051}'), ("AltRight", '\u{e052}'), ("MetaRight", '\u{e053}'),
];
/// Keys whose code is a word and a number: the word, the numbers, and the character of the first.
const NUMBERED: &[(&str, std::ops::RangeInclusive<u32>, u32)] = &[("F", 1..=12, 0xe031), ("Numpad", 0..=9, 0xe01a)];

/// None for a key that WebDriver has no character for, such as CapsLock or F13.
fn character(key: &Key) -> Option<char> {
    let special = SPECIAL.iter().find(|(code, _)| *code == key.code).map(|(_, character)| *character);
    let numbered = NUMBERED.iter().find_map(|(word, numbers, first)| {
        let number = key.code.strip_prefix(word)?.parse().ok().filter(|number| numbers.contains(number))?;
        char::from_u32(first + number - numbers.start())
    });
    special.or(numbered).or_else(|| key.key.parse().ok())
}

/// Actions take whole pixels.
pub fn pixel(Point { x, y }: Point) -> (u32, u32) {
    (x as u32, y as u32)
}

/// The value of `actions` in a command that performs them.
pub fn sequences(input: &Input) -> Result<Value> {
    let pointer = |action: Value| json!([{ "type": "pointer", "id": "mouse", "actions": [action] }]);
    let keyboard = |action: Value| json!([{ "type": "key", "id": "keyboard", "actions": [action] }]);
    Ok(match input {
        Input::Move { to, .. } => {
            let (x, y) = pixel(*to);
            pointer(json!({ "type": "pointerMove", "x": x, "y": y, "duration": 0 }))
        }
        Input::Button { button, down, .. } => {
            let number = match button {
                Button::Left => 0,
                Button::Middle => 1,
                Button::Right => 2,
            };
            pointer(json!({ "type": if *down { "pointerDown" } else { "pointerUp" }, "button": number }))
        }
        Input::Wheel { at, dx, dy } => {
            let ((x, y), dx, dy) = (pixel(*at), *dx as i64, *dy as i64);
            let scroll = json!({ "type": "scroll", "x": x, "y": y, "deltaX": dx, "deltaY": dy, "duration": 0 });
            json!([{ "type": "wheel", "id": "wheel", "actions": [scroll] }])
        }
        Input::Key { key, down, .. } => {
            let missing = || Error::unsupported(format!("this engine cannot press {}", key.key));
            let value = character(key).ok_or_else(missing)?;
            keyboard(json!({ "type": if *down { "keyDown" } else { "keyUp" }, "value": value }))
        }
        Input::Text(_) => return Err(Error::internal("WebDriver has no action for text")),
    })
}
