//! Text for people and agents to read. Whatever comes from a page or a file goes through `printable`, `plain` or
//! `quoted`, so that it cannot move a terminal's cursor or start a line of its own.

/// The first `limit` characters, and an ellipsis if there were more.
pub fn cut(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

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

/// A number and its noun, as in `1 frame` and `2 frames`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A length of time, as in `120 ms` and `1.5 s`.
pub fn duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1e3) } else { format!("{seconds:.1} s") }
}
