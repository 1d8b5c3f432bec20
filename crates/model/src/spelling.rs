//! Helps with typing mistakes: fuzzy matching of names, and hints about invisible characters and curly quotes.

/// Drops letter case and separators from a name, so that `Full-Page` and `fullPage` equal `full_page`.
pub fn folded(name: &str) -> String {
    name.chars()
        .filter(|letter| !matches!(letter, '_' | '-') && !letter.is_whitespace())
        .flat_map(char::to_lowercase)
        .collect()
}

pub fn same(one: &str, other: &str) -> bool {
    folded(one) == folded(other)
}

/// The known names that `typed` may be a typo of, the likeliest first.
pub fn similar<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let typed: String = folded(typed).chars().take(64).collect();
    let mut scored: Vec<_> =
        known.into_iter().map(|name| (strsim::jaro_winkler(&typed, &folded(name)), name)).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    scored.into_iter().take_while(|(score, _)| *score >= 0.8).map(|(_, name)| name).collect()
}

/// Normalises text to NFC, with each accent and its letter as one character. macOS can store them apart.
pub fn composed(text: &str) -> std::borrow::Cow<'_, str> {
    icu_normalizer::ComposingNormalizerBorrowed::new_nfc().normalize(text)
}

pub const CURLY_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];

/// The fix for an invisible character in text pasted from a page or a chat. `line` counts from 1.
pub fn invisible(text: &str, line: usize) -> Option<String> {
    let what = text.lines().nth(line.checked_sub(1)?)?.chars().find_map(|letter| match letter {
        '\u{a0}' | '\u{202f}' => Some("a no-break space"),
        '\u{200b}' | '\u{2060}' | '\u{feff}' => Some("a zero-width space"),
        '\u{2000}'..='\u{200a}' | '\u{3000}' => Some("a typographic space"),
        _ => None,
    })?;
    Some(format!("Line {line} holds {what}. Retype its spaces."))
}

/// The fix for what an editor or a paste most likely did to a line that has a syntax error.
pub fn syntax_hint(text: &str, line: usize) -> Option<String> {
    if text.trim_start().starts_with("```") {
        return Some("Remove the lines of ``` that were pasted with it.".into());
    }
    let own = text.lines().nth(line.checked_sub(1)?)?;
    invisible(text, line).or_else(|| {
        if own.contains(r":\") && own.contains('"') && !own.contains(r":\\") {
            Some(format!("Line {line} holds a backslash, which starts an escape inside \"…\". Write the path with /."))
        } else {
            own.contains(CURLY_QUOTES).then(|| format!("Line {line} holds curly quotes. Retype them as straight ones."))
        }
    })
}

/// A fix for an unknown name: the nearest known one, or else all of them.
pub fn suggestion(typed: &str, known: &[&str]) -> String {
    match similar(typed, known.iter().copied()).first() {
        Some(nearest) => format!("Did you mean `{nearest}`?"),
        None => format!("Use one of: {}.", known.join(", ")),
    }
}
