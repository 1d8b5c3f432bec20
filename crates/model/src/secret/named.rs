//! Finds secrets that follow their name in free text, as in `password=…` or `"token": "…"`.

use std::{ops::Range, sync::LazyLock};

use regex::{Captures, Regex};

use super::{REDACTED, has_letter_and_digit, is_secret_name};
use crate::fixed_regex::fixed;

static NAME: LazyLock<Regex> = LazyLock::new(|| fixed(r#"(?<name>[A-Za-z][\w-]*)\\?["']?\s*(?:=>|[=:])\s*"#));
static VALUE: LazyLock<Regex> =
    LazyLock::new(|| fixed(r#"^(?:\\"[^"]*"|"(?:\\.|[^"\\])*"|'[^']*'|(?:(?i:bearer|basic|token) )?[^\s,;&}"'{\[]+)"#));
static COOKIES: LazyLock<Regex> = LazyLock::new(|| fixed(r"(?i)(\b(?:set-)?cookie\W{1,4})[^\s\x22'=]+=[^\x22']*"));
/// A shorter value on a console is more often a word, as in "Invalid token: expired".
const MIN_CONSOLE_VALUE: usize = 7;

/// The range of each value that follows a secret's name, with its quotes.
pub fn values(text: &str) -> Vec<Range<usize>> {
    let (mut values, mut at) = (Vec::new(), 0);
    while let Some(found) = NAME.captures_at(text, at) {
        let start = found.get_match().end();
        // A harmless value may hold the next name, as in `body: password=…`. Reading it whole each time would be slow.
        at = start;
        if let Some(value) = is_secret_name(&found["name"]).then(|| VALUE.find(&text[start..])).flatten() {
            at = start + value.end();
            values.push(start..at);
        }
    }
    values
}

fn without_values(text: &str, is_hidden: impl Fn(&str) -> bool) -> String {
    let (mut kept, mut at) = (String::new(), 0);
    for value in values(text).into_iter().filter(|value| is_hidden(&text[value.clone()])) {
        kept.extend([&text[at..value.start], REDACTED]);
        at = value.end;
    }
    kept += &text[at..];
    COOKIES.replace_all(&kept, |found: &Captures| format!("{}{REDACTED}", &found[1])).into_owned()
}

/// Redacts every named secret in a log line: servers log request bodies and headers, with secrets never typed.
pub fn redact_log_line(text: &str) -> String {
    without_values(text, |_| true)
}

/// Redacts named secrets in console text, but keeps messages about them, such as `{password: "is required"}`.
pub fn redact_console_text(text: &str) -> String {
    without_values(text, |value| {
        let last_word = value.trim_matches(['"', '\'', '\\']).rsplit(' ').next().unwrap_or_default();
        last_word.len() >= MIN_CONSOLE_VALUE && has_letter_and_digit(last_word) && !last_word.contains(REDACTED)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_console_loses_credentials_and_keeps_messages() {
        assert_eq!(redact_console_text(r#"{user: "ann", token: "a81f3c77d2"}"#), r#"{user: "ann", token: «redacted»}"#);
        assert_eq!(redact_console_text("Authorization: Bearer a81f3c77d2"), "Authorization: «redacted»");
        for message in ["Invalid token: expired", r#"{"password":"needs 8 characters"}"#] {
            assert_eq!(redact_console_text(message), message);
        }
    }
}
