//! A page's text is data: it cannot pass for one of our lines, or move a terminal's cursor.

pub use clickcast_model::spelling::cut;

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

/// With control characters, changes of writing direction and invisible tags spelt out as JSON would. Lines and tabs stay.
pub fn printable(text: &str) -> String {
    let mut spelt = String::with_capacity(text.len());
    for character in text.chars() {
        let is_hidden = character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}');
        if is_hidden && !matches!(character, '\n' | '\t') {
            spelt.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            spelt.push(character);
        }
    }
    spelt
}

/// The same, on one line.
pub fn plain(text: &str) -> String {
    printable(text).replace('\n', "\\n").replace('\t', "\\t")
}

/// Quoted as Python would.
pub fn quoted(text: &str) -> String {
    let mark = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    format!("{mark}{}{mark}", plain(&text.replace('\\', "\\\\").replace(mark, &format!("\\{mark}"))))
}

/// A line of a page's text, quoted only if it could be taken for ours.
pub fn text_line(text: &str) -> String {
    let start =
        text.trim_start_matches(|first: char| !first.is_ascii_graphic() && !first.is_alphanumeric()).to_lowercase();
    if OUR_OPENINGS.iter().any(|opening| start.starts_with(opening)) { quoted(text) } else { plain(text) }
}
