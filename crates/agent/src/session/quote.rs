//! A page's text is data: it cannot pass for one of the list's own lines.

use clickcast_model::text::{plain, quoted};

/// How our own lines begin.
const OUR_OPENINGS: &[&str] = &[
    "[",
    "+",
    "~",
    "-",
    "!",
    "(",
    "'",
    "\"",
    "url:",
    "title:",
    "tabs:",
    "text:",
    "failed",
    "stale",
    "note:",
    "error",
    "no change",
];

/// A line of a page's text, quoted only if it could be taken for ours.
pub fn text_line(text: &str) -> String {
    let start =
        text.trim_start_matches(|first: char| !first.is_ascii_graphic() && !first.is_alphanumeric()).to_lowercase();
    if OUR_OPENINGS.iter().any(|opening| start.starts_with(opening)) { quoted(text) } else { plain(text) }
}
