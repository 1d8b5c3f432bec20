//! Cleans and shortens the text that Playwright reports.

use clickcast_model::{Error, patterns, text::cut};

patterns! {
    UNPRINTABLE = r"\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|(?:\x1b\[|\x9b)[0-?]*[@-~]"
        r"|[\p{Cc}\u{202a}-\u{202e}\u{2066}-\u{2069}\u{e0000}-\u{e007f}--[\n\t]]";
}

/// Removes ANSI colours and control characters. A colour in the middle of a secret would hide it from redaction.
pub fn strip_controls(text: &str) -> String {
    UNPRINTABLE.replace_all(text, "").into_owned()
}

pub fn one_line(text: &str, max_length: usize) -> String {
    cut(&strip_controls(text).split_whitespace().collect::<Vec<_>>().join(" "), max_length)
}

/// An error's cause and its fix, on one line.
pub fn explain(error: &Error) -> String {
    error.hint.as_ref().map_or_else(|| error.message.clone(), |hint| format!("{}. {hint}", error.message))
}

pub fn seconds(time: f64) -> String {
    format!("{time:.2} s")
}

/// Reads an RFC 3339 time in UTC, as seconds since 1970.
pub fn parse_time(text: &str) -> Option<f64> {
    let time = humantime::parse_rfc3339(&text.replace("+00:00", "Z")).ok()?;
    Some(time.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs_f64())
}
