//! A key or chord, drawn as key caps.

use tiny_skia::{PathBuilder, Pixmap};

use super::{
    INK, Sprite, Surface, cards,
    sprite::{Pad, rounded_rect},
    text::{self, Style},
};

/// Each cap's legend, and the names that a key goes by, in lower case.
const COMMANDS: [(&str, &[&str]); 3] = [
    ("Ctrl", &["control", "ctrl", "controlormeta"]),
    ("Cmd", &["meta", "cmd", "command"]),
    ("Alt", &["alt", "option"]),
];
const NAMED: [(&str, &[&str]); 16] = [
    ("Shift", &["shift"]),
    ("Enter", &["enter", "return", "numpadenter"]),
    ("Esc", &["escape", "esc"]),
    ("Tab", &["tab"]),
    ("Space", &["space", ""]),
    ("Backspace", &["backspace"]),
    ("Delete", &["delete", "del"]),
    ("Insert", &["insert"]),
    ("Home", &["home"]),
    ("End", &["end"]),
    ("Caps Lock", &["capslock"]),
    ("Num Lock", &["numlock"]),
    ("Menu", &["contextmenu"]),
    ("Print", &["printscreen"]),
    ("Page Up", &["pageup"]),
    ("Page Down", &["pagedown"]),
];
const ARROWS: [(&str, (f32, f32)); 4] =
    [("up", (0.0, -1.0)), ("down", (0.0, 1.0)), ("left", (-1.0, 0.0)), ("right", (1.0, 0.0))];

#[derive(Debug, PartialEq)]
enum Legend {
    Words(String),
    Arrow((f32, f32)),
    /// A character that was typed, which may be part of a password.
    Dot,
}

fn legends(chord: &str) -> Vec<Legend> {
    // A plus sign at the end is the key itself.
    let names: Vec<_> = match chord.trim().strip_suffix('+') {
        Some(held) => held.split('+').map(str::trim).filter(|name| !name.is_empty()).chain(["+"]).collect(),
        None => chord.split('+').map(str::trim).collect(),
    };
    let names: Vec<_> = names.iter().map(|name| name.to_lowercase()).collect();
    let find = |table: &[(&'static str, &[&str])], name: &str| {
        let either_side = name.strip_suffix("left").or(name.strip_suffix("right")).filter(|key| !key.is_empty());
        table.iter().find(|(_, names)| names.contains(&either_side.unwrap_or(name))).map(|(legend, _)| *legend)
    };
    let is_shortcut = names.iter().any(|name| find(&COMMANDS, name).is_some());
    let legend = |name: &String| {
        let is_function_key = name.strip_prefix('f').is_some_and(|number| number.parse::<u8>().is_ok());
        if let Some((_, way)) = ARROWS.iter().find(|(way, _)| name.trim_start_matches("arrow") == *way) {
            Legend::Arrow(*way)
        } else if let Some(legend) = find(&COMMANDS, name).or(find(&NAMED, name)) {
            Legend::Words(legend.into())
        } else if is_shortcut || is_function_key {
            Legend::Words(name.trim_start_matches("key").trim_start_matches("digit").to_uppercase())
        } else {
            Legend::Dot
        }
    };
    names.iter().map(legend).collect()
}

pub fn key_caps(surface: Surface, chord: &str) -> Sprite {
    let size = surface.px(cards::type_size(surface) * 1.3);
    let caps: Vec<_> = legends(chord).iter().take(5).map(|legend| cap(legend, size)).collect();
    let (gap, shadow) = ((size * 0.4).round(), surface.px(cards::SHADOW));
    let width = caps.iter().map(|cap| cap.width() as f32 + gap).sum::<f32>() + gap;
    let height = caps.first().map_or(0.0, |cap| cap.height() as f32) + 2.0 * gap;
    let mut pad = cards::card(surface, width, height, size * 0.75);
    let mut left = shadow + gap;
    for cap in caps {
        pad.stamp(&cap, left, shadow + gap);
        left += cap.width() as f32 + gap;
    }
    pad.finish()
}

fn cap(legend: &Legend, size: f32) -> Pixmap {
    let words = match legend {
        Legend::Words(words) => Some(text::render(words, Style { max_width: size * 8.0, ..Style::line(size, INK) })),
        _ => None,
    };
    let (face, depth) = ((size * 2.0).round(), (size * 0.2).round());
    let width = words.as_ref().map_or(face, |words| (words.width() as f32 + size * 1.2).round().max(face));
    let mut pad = Pad::new(width, face + depth);
    pad.fill(rounded_rect(0.0, depth, width, face, size * 0.4).as_ref(), [148, 157, 175, 255]);
    pad.fill(rounded_rect(0.0, 0.0, width, face, size * 0.4).as_ref(), [244, 246, 250, 255]);
    let middle = face / 2.0;
    if let Some(words) = words {
        pad.stamp(&words, (width - words.width() as f32) / 2.0, (face - words.height() as f32) / 2.0);
    } else if let Legend::Arrow((x, y)) = legend {
        let point = |(along, aside): (f32, f32)| {
            (middle + (x * along - y * aside) * size, middle + (y * along + x * aside) * size)
        };
        pad.line([(-0.42, 0.0), (0.42, 0.0)].map(point), size * 0.11, INK);
        pad.line([(0.08, -0.34), (0.42, 0.0), (0.08, 0.34)].map(point), size * 0.11, INK);
    } else {
        pad.fill(PathBuilder::from_circle(middle, middle, size * 0.2).as_ref(), INK);
    }
    pad.into_pixels()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortcuts_are_spelt_out_and_typed_characters_are_not() {
        let words = |names: &[&str]| names.iter().map(|&name| Legend::Words(name.into())).collect::<Vec<_>>();
        assert_eq!(legends("ctrl + shift + k"), words(&["Ctrl", "Shift", "K"]));
        assert_eq!(legends("ControlLeft++"), words(&["Ctrl", "+"]));
        assert_eq!(legends("Meta+Digit1"), words(&["Cmd", "1"]));
        assert_eq!([legends("F5"), legends(" "), legends("Escape")], [["F5"], ["Space"], ["Esc"]].map(|it| words(&it)));
        assert_eq!(legends("ArrowLeft"), [Legend::Arrow((-1.0, 0.0))]);
        for typed in ["a", "f", "7", "+", "é", "KeyA", "Digit1", "Numpad4", "BracketLeft", "Shift+a"] {
            assert_eq!(legends(typed).last(), Some(&Legend::Dot), "{typed}");
        }
    }
}
