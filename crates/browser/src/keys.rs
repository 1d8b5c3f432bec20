//! Playwright's key names and chords, on a US keyboard.

use clickcast_model::{Error, Result};

pub const ALT: u8 = 1;
pub const CONTROL: u8 = 2;
pub const META: u8 = 4;
pub const SHIFT: u8 = 8;
const MAX_KEYS: usize = 10;

/// Keys whose code is their name, with their Windows key codes.
#[rustfmt::skip]
const NAMED: &[(&str, u32)] = &[
    ("Backspace", 8), ("Tab", 9), ("Enter", 13), ("Pause", 19), ("CapsLock", 20), ("Escape", 27), ("PageUp", 33),
    ("PageDown", 34), ("End", 35), ("Home", 36), ("ArrowLeft", 37), ("ArrowUp", 38), ("ArrowRight", 39),
    ("ArrowDown", 40), ("PrintScreen", 44), ("Insert", 45), ("Delete", 46), ("ContextMenu", 93), ("NumLock", 144),
    ("ScrollLock", 145),
];
const MODIFIERS: &[(&str, u32, u8)] =
    &[("Shift", 16, SHIFT), ("Control", 17, CONTROL), ("Alt", 18, ALT), ("Meta", 91, META)];
/// Code, key code, character, and character with Shift.
#[rustfmt::skip]
const PUNCTUATION: &[(&str, u32, char, char)] = &[
    ("Space", 32, ' ', ' '), ("Semicolon", 186, ';', ':'), ("Equal", 187, '=', '+'), ("Comma", 188, ',', '<'),
    ("Minus", 189, '-', '_'), ("Period", 190, '.', '>'), ("Slash", 191, '/', '?'), ("Backquote", 192, '`', '~'),
    ("BracketLeft", 219, '[', '{'), ("Backslash", 220, '\\', '|'), ("BracketRight", 221, ']', '}'),
    ("Quote", 222, '\'', '"'),
];
#[rustfmt::skip]
const NUMPAD: &[(&str, u32, &str)] = &[
    ("NumpadEnter", 13, "Enter"), ("NumpadMultiply", 106, "*"), ("NumpadAdd", 107, "+"), ("NumpadSubtract", 109, "-"),
    ("NumpadDecimal", 110, "."), ("NumpadDivide", 111, "/"),
];
#[rustfmt::skip]
const ALIASES: &[(&str, &str)] = &[
    ("ctrl", "Control"), ("cmd", "Meta"), ("command", "Meta"), ("option", "Alt"), ("esc", "Escape"), ("del", "Delete"),
    ("return", "Enter"), ("up", "ArrowUp"), ("down", "ArrowDown"), ("left", "ArrowLeft"), ("right", "ArrowRight"),
    ("controlormeta", if cfg!(target_os = "macos") { "Meta" } else { "Control" }),
];

#[derive(Debug, Clone, PartialEq)]
pub struct Key {
    /// As in `KeyboardEvent.key`.
    pub key: String,
    /// As in `KeyboardEvent.code`. Empty for a character that is not on the keyboard.
    pub code: String,
    pub key_code: u32,
    /// The modifier that this key is, or 0.
    pub modifier: u8,
}

impl Key {
    fn new(key: impl Into<String>, code: impl Into<String>, key_code: u32) -> Self {
        Self { key: key.into(), code: code.into(), key_code, modifier: 0 }
    }

    /// What pressing the key enters.
    pub fn text(&self, modifiers: u8) -> Option<&str> {
        let text = if self.key == "Enter" { "\r" } else { &self.key };
        (modifiers & !SHIFT == 0 && text.chars().count() == 1).then_some(text)
    }

    pub fn typing(character: char) -> Self {
        if character == '\n' {
            return Self::new("Enter", "Enter", 13);
        }
        let printed = printables().find(|&(_, _, plain, shifted)| character == plain || character == shifted);
        let (code, key_code) = printed.map(|(code, key_code, ..)| (code, key_code)).unwrap_or_default();
        Self::new(character, code, key_code)
    }

    fn shifted(self) -> Self {
        match printables().find(|(code, ..)| *code == self.code) {
            Some((.., shifted)) => Self { key: shifted.into(), ..self },
            None => self,
        }
    }
}

fn printables() -> impl Iterator<Item = (String, u32, char, char)> {
    let letters =
        ('A'..='Z').map(|letter| (format!("Key{letter}"), letter.into(), letter.to_ascii_lowercase(), letter));
    let digits =
        ('0'..='9').zip(")!@#$%^&*(".chars()).map(|(digit, sign)| (format!("Digit{digit}"), digit.into(), digit, sign));
    letters
        .chain(digits)
        .chain(PUNCTUATION.iter().map(|&(code, number, plain, shifted)| (code.into(), number, plain, shifted)))
}

fn keyboard() -> impl Iterator<Item = Key> {
    let sides = |&(name, key_code, modifier): &(&str, u32, u8)| {
        ["Left", "Right"].map(|side| Key { modifier, ..Key::new(name, format!("{name}{side}"), key_code) })
    };
    (NAMED.iter().map(|&(name, key_code)| Key::new(name, name, key_code)))
        .chain(MODIFIERS.iter().flat_map(sides))
        .chain((1..=24).map(|number| Key::new(format!("F{number}"), format!("F{number}"), 111 + number)))
        .chain(printables().map(|(code, key_code, plain, _)| Key::new(plain, code, key_code)))
        .chain((0..=9).map(|digit| Key::new(digit.to_string(), format!("Numpad{digit}"), 96 + digit)))
        .chain(NUMPAD.iter().map(|&(code, key_code, key)| Key::new(key, code, key_code)))
}

fn named(name: &str) -> Result<Key> {
    if let [character] = name.chars().collect::<Vec<_>>()[..] {
        return Ok(Key::typing(character));
    }
    let name = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map_or(name, |(_, meant)| meant);
    keyboard().find(|key| key.code.eq_ignore_ascii_case(name) || key.key.eq_ignore_ascii_case(name)).ok_or_else(|| {
        Error::invalid(format!("there is no key called {name:?}"))
            .hint("Use a name such as Enter, Tab, Escape, ArrowDown, F5 or ControlOrMeta+A. To enter text, use type.")
    })
}

/// The keys of a chord such as `Control+Shift+K`, in the order in which they go down.
pub fn chord(text: &str) -> Result<Vec<Key>> {
    let mut keys: Vec<Key> = Vec::new();
    let mut rest = if text.trim().is_empty() { text } else { text.trim() };
    loop {
        // A plus sign that opens a part is the key itself.
        let end = rest.char_indices().skip(1).find(|&(_, character)| character == '+').map(|(at, _)| at);
        let part = &rest[..end.unwrap_or(rest.len())];
        let key = named(if part == " " { part } else { part.trim() })?;
        let held = keys.iter().fold(0, |held, key| held | key.modifier);
        keys.push(match key {
            key if held & SHIFT != 0 => key.shifted(),
            // Control+A is written in capitals, but a keyboard sends the small letter.
            key if held != 0 && key.code.starts_with("Key") => Key { key: key.key.to_lowercase(), ..key },
            key => key,
        });
        match end {
            Some(_) if keys.len() == MAX_KEYS => {
                let error = Error::invalid(format!("a chord has at most {MAX_KEYS} keys"));
                return Err(error.hint("To enter text, use type."));
            }
            Some(at) if rest[at + 1..].trim() == "+" => rest = "+",
            Some(at) => rest = &rest[at + 1..],
            None => return Ok(keys),
        }
    }
}

/// Whether pressing this chord types a character, as a password can be entered one press at a time.
pub fn enters_character(text: &str) -> bool {
    chord(text).is_ok_and(|keys| {
        keys.last().is_some_and(|last| last.key.chars().count() == 1)
            && keys.iter().all(|key| key.modifier & !SHIFT == 0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<String> {
        chord(text).unwrap().into_iter().map(|key| key.key).collect()
    }

    #[test]
    fn reads_chords_as_people_write_them() {
        assert_eq!(names("Control+A"), ["Control", "a"]);
        assert_eq!(names("ctrl + shift + k"), ["Control", "Shift", "K"]);
        assert_eq!(names("Control++"), ["Control", "+"]);
        assert_eq!(names("Control + +"), ["Control", "+"]);
        assert_eq!(names("Shift+Digit1"), ["Shift", "!"]);
        assert_eq!(names("space"), [" "]);
        assert_eq!(names("é"), ["é"]);
        assert!(chord("Entr").unwrap_err().message.contains("Entr"));
        assert!(chord("").is_err() && chord("Control+").is_err());
    }

    #[test]
    fn every_printable_ascii_character_has_a_key_that_enters_it() {
        for character in ' '..='~' {
            let key = Key::typing(character);
            assert!(key.key_code != 0 && key.text(0) == Some(character.to_string().as_str()), "{character}");
        }
    }

    #[test]
    fn fuzz_any_text_is_a_short_chord_or_an_error() {
        let words = ["+", "+a", "Shift", " ", "é", "😀", "F1", "ctrl", "\n"];
        crate::fuzz::rounds(2000, |random| {
            let text = crate::fuzz::text(random, &["Control+Shift+K", "cmd + +", "a+b+c+d+e+f+g+h"], &words);
            let is_sound = |keys: Vec<Key>| keys.len() <= MAX_KEYS && keys.iter().all(|key| !key.key.is_empty());
            assert!(chord(&text).map_or(true, is_sound), "{text:?}");
        });
    }
}
