//! Whether a field holds what was typed into it.

use clickcast_model::text::{cut, quoted};
use schemars::JsonSchema;
use serde::Deserialize;

use super::typing::{Caret, Receiver};

const MAX_QUOTED: usize = 120;
/// A phone field may put a country's code before the number.
const MAX_COUNTRY_DIGITS: usize = 3;

/// The fields of the latest typing, as they are now.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Typed {
    /// None if it cannot be read.
    pub text: Option<String>,
    pub before: String,
    pub secret: bool,
    /// What had the focus, if it is no field and the page did nothing with the keys.
    pub ignored_by: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Mismatch {
    /// What the field holds instead, and the first line that differs. None for a secret field.
    Holds(Option<(String, usize)>),
    /// The keys went to this element, and nothing came of them.
    Ignored(String),
}

impl Mismatch {
    pub fn describe(&self, redact: impl Fn(&str) -> String) -> String {
        let quote = |text: &str| quoted(&cut(text, MAX_QUOTED));
        match self {
            Self::Holds(None) => "the field holds something else, not what was typed".into(),
            Self::Holds(Some((text, line))) => match redact(text) {
                text if text.chars().count() > MAX_QUOTED && *line > 0 => {
                    let rest: Vec<_> = text.split('\n').skip(*line).collect();
                    format!("from line {}, the field holds {}, not what was typed", line + 1, quote(&rest.join("\n")))
                }
                text => format!("the field holds {}, not what was typed", quote(&text)),
            },
            Self::Ignored(element) => format!("nothing was typed: {} is not a text field", redact(element)),
        }
    }
}

fn symbols(text: &str) -> String {
    text.to_lowercase().replace(|each: char| !each.is_alphanumeric(), "")
}

/// A number as people type it, with a comma or a point before its fraction.
fn number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// Whether `held` is `typed` as a mask would write it: the same letters and digits, and for a number the same value.
fn is_formatted(held: &str, typed: &str) -> bool {
    if !typed.contains(|each: char| each.is_numeric()) {
        return held.to_lowercase() == typed.to_lowercase();
    }
    let digits = held.trim_matches(|each: char| !each.is_ascii_digit());
    let signed = |value: f64| if held.starts_with(['-', '−', '(']) || held.contains("-$") { -value } else { value };
    let readings = [',', '.'].map(|group| number(&digits.replace([group, ' ', '\'', '\u{a0}', '\u{202f}'], "")));
    if let Some(wanted) = number(typed) {
        if readings.iter().flatten().any(|&value| signed(value) == wanted) {
            return true;
        }
        if typed.contains(['.', ',', '-']) {
            return false;
        }
    }
    let (held_symbols, typed_symbols) = (symbols(held), symbols(typed));
    let has_country = |code: &str| held.starts_with('+') && code.len() <= MAX_COUNTRY_DIGITS;
    let joins_words = typed.split(' ').zip(typed.split(' ').skip(1)).any(|(one, next)| {
        one.ends_with(char::is_alphabetic) && next.starts_with(char::is_alphabetic) && !held.contains(' ')
    });
    !joins_words && held_symbols.strip_suffix(&typed_symbols).is_some_and(|code| code.is_empty() || has_country(code))
}

impl Typed {
    /// Whether a rich editor holds nothing but `typed`, with other spacing or signs.
    pub fn is_reformatted(&self, typed: &str, caret: Caret) -> bool {
        (caret == Caret::All || self.before.is_empty())
            && self.text.as_deref().is_some_and(|held| symbols(held) == symbols(typed))
            && self.compare(typed, Receiver::Rich, caret).is_some()
    }

    pub fn compare(&self, typed: &str, receiver: Receiver, caret: Caret) -> Option<Mismatch> {
        if let Some(element) = &self.ignored_by {
            return Some(Mismatch::Ignored(element.clone()));
        }
        let held = self.text.as_deref()?;
        let is_input = matches!(receiver, Receiver::Input | Receiver::Picker);
        // In an input a line break is Enter, which may have sent the text and emptied the field.
        if is_input && typed.contains('\n') && held.trim().is_empty() {
            return None;
        }
        let (held, typed) = match receiver {
            _ if is_input => (held, typed.trim_end_matches('\n')),
            // An editor always has a last line, which it may or may not draw.
            Receiver::Rich | Receiver::Code => (held.trim_end_matches('\n'), typed.trim_end_matches('\n')),
            _ => (held, typed),
        };
        let is_whole = caret == Caret::All || self.before.is_empty() || receiver == Receiver::Picker;
        let arrived = match caret {
            _ if is_whole => held == typed || (is_input && is_formatted(held, typed)),
            Caret::End if is_input => is_formatted(held, &format!("{}{typed}", self.before)),
            Caret::End => held.ends_with(typed),
            _ => held.contains(typed) || (is_input && is_formatted(held, &format!("{}{typed}", self.before))),
        };
        let same_lines = held.split('\n').zip(typed.split('\n')).take_while(|(one, other)| one == other).count();
        (!arrived).then(|| Mismatch::Holds((!self.secret).then(|| (held.to_owned(), same_lines))))
    }
}

#[cfg(test)]
mod tests {
    use super::is_formatted;

    #[test]
    fn a_mask_may_format_but_not_change() {
        for (held, typed) in [
            ("(555) 123-4567", "5551234567"),
            ("+1 (555) 123-4567", "555 123 4567"),
            ("4111 1111", "41111111"),
            ("$1,234.50", "1234.5"),
            ("1.234,00 €", "1234"),
            ("12/31", "1231"),
            ("GB82 WEST 12", "gb82west12"),
            ("ABC", "abc"),
        ] {
            assert!(is_formatted(held, typed), "{typed} as {held}");
        }
        for (held, typed) in [
            ("15", "1.5"),
            ("5", "-5"),
            ("12345", "12345678"),
            ("helloworld", "hello world"),
            ("roomno5", "room no 5"),
            ("f(x)", "f(x"),
            ("a", " a"),
            ("100", "10"),
            ("0010", "11"),
        ] {
            assert!(!is_formatted(held, typed), "{typed} as {held}");
        }
    }
}
