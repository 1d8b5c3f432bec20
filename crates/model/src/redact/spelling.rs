//! The encodings in which a page, a URL or a log may hold a secret.

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use regex::Regex;

use super::REDACTED;

/// Shorter secrets are replaced only as whole words, and are not sought in base64 or in halves.
pub const MIN_INSIDE_WORDS: usize = 8;
/// With more symbols than this a value is a document, whose pattern would take too long to build.
const MAX_SYMBOLS: usize = 200;
/// The minimum part of a truncated secret to redact. Less gives little away, and matches by chance.
const MIN_PART: usize = 4;
/// The minimum length of truncated text. In shorter text, an ellipsis is the author's own.
const MIN_TRUNCATED_LEN: usize = 24;

/// A regex for the secret in any encoding. `None` if the secret has too many symbols.
pub fn pattern(secret: &str) -> Option<Regex> {
    let symbols = secret.chars().filter(|letter| !letter.is_ascii_alphanumeric()).count();
    let forms: Vec<_> = [escaped(secret)].into_iter().chain(in_base64(secret)).collect();
    Regex::new(&(symbols <= MAX_SYMBOLS).then(|| forms.join("|"))?).ok()
}

/// A pattern for the secret as typed, escaped for a URL, JSON or HTML, or spaced out like a card number.
pub fn escaped(secret: &str) -> String {
    let digits: Vec<_> = secret.chars().filter(|letter| !" -".contains(*letter)).map(String::from).collect();
    if digits.len() >= 12 && digits.iter().all(|digit| digit.parse::<u8>().is_ok()) {
        return digits.join("(?:[ +-]|%20)?");
    }
    let words: Vec<String> = secret.split(char::is_whitespace).map(|word| word.chars().map(letter).collect()).collect();
    let words: Vec<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
    let edge = |letter: Option<char>| {
        let is_word =
            secret.chars().count() < MIN_INSIDE_WORDS && letter.is_some_and(|letter| letter.is_ascii_alphanumeric());
        if is_word { r"(?-u:\b)" } else { "" }
    };
    // Pages collapse runs of white space.
    let gap = r"(?:\s|\+|(?i-u:%(?:25)?(?:20|0[9ad])|%c2%a0|\\+[nrt]|&nbsp;|&#(?:32|10|x20|xa);))+";
    format!("{}{}{}", edge(secret.chars().next()), words.join(gap), edge(secret.chars().last()))
}

fn letter(letter: char) -> String {
    if letter.is_ascii_alphanumeric() {
        return letter.into();
    }
    let (text, code) = (letter.to_string(), u32::from(letter));
    let percent: String = text.bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
    let json: String = text.encode_utf16().map(|unit| format!(r"\\+u{unit:04x}")).collect();
    let html = format!("&(?:amp;)?(?:#0*{code}|#x0*{code:x}|[a-z]+);");
    // The letter itself comes last, because an escape may begin with it.
    format!(r"(?:(?i-u:{percent}|{json}|{html}|\\+x{code:02x})|\\*{})", regex::escape(&text))
}

/// Patterns for the secret in base64, at each of the three alignments, as after the user name in Basic authentication.
fn in_base64(secret: &str) -> Vec<String> {
    let form = |before: usize| {
        let bytes = [&[0; 2][..before], secret.as_bytes()].concat();
        let digits = BASE64_STANDARD_NO_PAD.encode(&bytes);
        let its_own = digits[(before * 4).div_ceil(3)..bytes.len() * 4 / 3].chars().map(|digit| match digit {
            '+' => "(?:[+-]|%2[Bb])".into(),
            '/' => r"(?:[/_]|\\/|%2[Ff])".into(),
            _ => String::from(digit),
        });
        format!("[A-Za-z0-9]?{}[A-Za-z0-9]?={{0,2}}", its_own.collect::<String>())
    };
    (0..3).filter(|_| secret.len() >= MIN_INSIDE_WORDS).map(form).collect()
}

/// Redacts what is left of a secret on either side of an ellipsis, where we or the browser truncated the text.
pub fn without_halves(text: &str, secret: &str) -> String {
    if secret.len() < MIN_INSIDE_WORDS || text.len() < MIN_TRUNCATED_LEN || !text.contains('…') {
        return text.into();
    }
    let cuts = || secret.char_indices().map(|(at, _)| secret.split_at(at));
    let mut parts: Vec<_> = text.split('…').map(String::from).collect();
    for position in 1..parts.len() {
        let (before, after) = (&parts[position - 1], &parts[position]);
        let head = cuts().rev().find(|(head, _)| head.len() >= MIN_PART && before.ends_with(head));
        let tail = cuts().find(|(_, tail)| tail.len() >= MIN_PART && after.starts_with(tail));
        if let Some((head, _)) = head {
            let before = &mut parts[position - 1];
            before.replace_range(before.len() - head.len().., REDACTED);
        }
        if let Some((_, tail)) = tail {
            parts[position].replace_range(..tail.len(), REDACTED);
        }
    }
    parts.join("…")
}
