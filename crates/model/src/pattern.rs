//! Regular expressions that users give, in Python's syntax.

use fancy_regex::{Regex, RegexBuilder};

use crate::{Error, Result};

/// A regular expression with Python's look-around, named groups and back-references.
#[derive(Debug, Clone)]
pub struct Pattern(Regex);

impl Pattern {
    pub fn new(source: &str) -> Result<Self> {
        RegexBuilder::new(&from_python(source)).build().map(Self).map_err(|cause| {
            Error::usage(format!("the pattern `{source}` is not a regular expression: {cause}"))
                .hint("Put a backslash before any of ( ) [ ] { } * + ? . that stands for itself.")
        })
    }

    /// Whether the pattern matches. Text that is too costly to search counts as a match.
    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(text).unwrap_or(true)
    }

    /// Replaces every non-empty match with `with`, taken literally.
    pub fn replace_all(&self, text: &str, with: &str) -> String {
        let mut replaced = String::with_capacity(text.len());
        let mut copied = 0;
        for found in self.0.find_iter(text) {
            // Patterns hide secrets, so text that is too costly to search counts as a match.
            let Ok(found) = found else { return replaced + with };
            if !found.range().is_empty() {
                replaced.push_str(&text[copied..found.start()]);
                replaced.push_str(with);
                copied = found.end();
            }
        }
        replaced + &text[copied..]
    }
}

/// Translates Python's regex syntax where it differs: `\Z`, `\<`, `\>`, and `[`, `&`, `~` inside a class.
fn from_python(source: &str) -> String {
    let mut respelt = String::with_capacity(source.len());
    let mut in_class = false;
    let mut characters = source.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some('Z') if !in_class => respelt.push_str(r"\z"),
                Some(plain @ ('<' | '>')) => respelt.push_str(&format!(r"\x{:x}", u32::from(plain))),
                escaped => respelt.extend(Some('\\').into_iter().chain(escaped)),
            },
            '[' | '&' | '~' if in_class => respelt.extend(['\\', character]),
            '[' => {
                in_class = true;
                respelt.push('[');
                respelt.extend(characters.next_if_eq(&'^'));
                respelt.extend(characters.next_if_eq(&']').map(|_| r"\]"));
            }
            _ => {
                in_class &= character != ']';
                respelt.push(character);
            }
        }
    }
    respelt
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_python_does() {
        for (pattern, text, expected) in [
            (r"(?<=token=)[^&]+", "a?token=abc&b=1", "a?token=$1&b=1"),
            (r"(?P<q>['x])\w+(?P=q)", "say 'hi' now", "say $1 now"),
            (r"(?i)SECRET\Z", "secret secret", "secret $1"),
            (r"[[\]]+", "a[]b", "a$1b"),
            (r"[]a]", "a]b", "$1$1b"),
            (r"[a&&b]+", "xa&by", "x$1y"),
            (r"\<b\>", "a <b> c", "a $1 c"),
            (r"\d*", "a12b", "a$1b"),
        ] {
            assert_eq!(Pattern::new(pattern).unwrap().replace_all(text, "$1"), expected, "{pattern}");
        }
    }

    #[test]
    fn hides_text_that_is_too_costly_to_search() {
        let pattern = Pattern::new(r"(a|b|ab)*(?=c)\1z|secret").unwrap();
        assert!(!pattern.replace_all(&format!("{} secret", "ab".repeat(40)), "x").contains("secret"));
    }

    #[test]
    fn a_malformed_pattern_is_a_usage_error() {
        assert_eq!(Pattern::new("(").unwrap_err().code, crate::ErrorCode::Usage);
    }
}
