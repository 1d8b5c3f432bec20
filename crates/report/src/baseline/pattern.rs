//! A line with placeholders for what varies, and the narrowest one that fits two lines.

use clickcast_model::{patterns, text::plain};
use regex::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// What runs teach, or a person writes, from the narrowest to the widest.
const LEARNT: [(&str, &str); 4] =
    [("{number}", r"-?[0-9]+(?:[.,][0-9]+)*"), ("{id}", "[0-9A-Za-z_-]+"), ("{word}", r"[^ ]+?"), ("{text}", ".*")];

patterns! {
    PLACEHOLDER = r"\{(number|id|word|text|date|time|ago|duration|host)\}";
    TOKEN = r"\{(?:number|id|word|text|date|time|ago|duration|host)\}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
        r"|[0-9]+(?:[.,][0-9]+)+|[0-9A-Za-z]{6,}\b|[0-9]+|\p{L}+|.";
    BROKEN = r"(?-u:\b)(?:undefined|null|NaN|Invalid Date)(?-u:\b)|\[object Object\]";
    LARGER_UNIT = r"[0-9]+((?: ?(?:d|days?|h|hrs?|hours?|m|mins?|minutes?),? |:)\{number\})";
    NUMBER = r"^(?:[0-9]+(?:[.,][0-9]+)*|\{number\})$";
    ID = r"^(?:[0-9A-Za-z_-]|\{number\}|\{id\})+$";
}

#[derive(Debug, Clone)]
pub struct Pattern {
    text: String,
    /// Only if it has a learnt placeholder. The built-in ones are in the page's text too by then.
    regex: Option<Regex>,
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

/// A page's text on one line, such that none of it is taken for a placeholder.
pub fn escape(text: &str) -> String {
    PLACEHOLDER.replace_all(plain(text.trim()).trim(), r"{\$1}").into_owned()
}

/// Whether it has what a script prints for a value that is missing. No placeholder stands for that.
pub fn is_broken(text: &str) -> bool {
    BROKEN.is_match(text)
}

/// What is compared of a text. An app turns "2 days ago" into a date as time passes.
pub fn key(text: &str) -> String {
    text.replace("{ago}", "{date}")
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let has_learnt = LEARNT.iter().any(|(name, _)| text.contains(name));
        let source = || {
            let quoted = regex::escape(&key(text));
            LEARNT.iter().fold(quoted, |source, (name, matches)| source.replace(&regex::escape(name), matches))
        };
        // A line that is too long to compile is matched as it stands.
        Self { text: text.into(), regex: has_learnt.then(|| Regex::new(&format!("^{}$", source())).ok()).flatten() }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn matches(&self, text: &str) -> bool {
        self.text == text
            || self.regex.as_ref().map_or_else(
                || text.contains('{') && key(&self.text) == key(text),
                |regex| regex.is_match(&key(text)) && (!is_broken(text) || is_broken(&self.text)),
            )
    }

    pub fn is_learnt(&self) -> bool {
        self.regex.is_some()
    }

    pub fn has_placeholder(&self) -> bool {
        PLACEHOLDER.is_match(&self.text)
    }

    pub fn matches_anything(&self) -> bool {
        self.text.contains("{text}") && self.text.replace("{text}", "").trim().is_empty()
    }

    /// Whether words vary in it, and not just numbers and ids.
    pub fn is_wide(&self) -> bool {
        self.text.contains("{word}") || self.text.contains("{text}")
    }

    /// The text around its placeholders.
    pub fn fixed_parts(&self) -> Vec<String> {
        PLACEHOLDER.split(&self.text).map(str::to_owned).collect()
    }

    /// The narrowest pattern that matches `text`, and all that this one does.
    pub fn widened(&self, text: &str) -> Self {
        let (own, other) = (tokens(&self.text), tokens(text));
        let mut hunks: Vec<(bool, String, String)> = Vec::new();
        for operation in capture_diff_slices(Algorithm::Myers, &own, &other) {
            let (tag, old, new) = operation.as_tag_tuple();
            let (is_same, old, new) = (tag == DiffTag::Equal, own[old].concat(), other[new].concat());
            // Two words have letters in common by chance, and two phrases a short word.
            let is_by_chance = |same: &str, before: &str| {
                let is_in_phrase = before == "{text}" || placeholder(&old, &new) == "{text}";
                same.chars().filter(|c| c.is_alphanumeric()).count() < if is_in_phrase { 8 } else { 3 }
            };
            match &mut hunks[..] {
                [.., (false, a, b), (true, same, _)]
                    if !is_same
                        && is_by_chance(same, placeholder(a, b))
                        && !(is_narrow(a, b) && is_narrow(&old, &new)) =>
                {
                    (*a, *b) = (format!("{a}{same}{old}"), format!("{b}{same}{new}"));
                    hunks.pop();
                }
                [.., (false, a, b)] if !is_same => (*a, *b) = (format!("{a}{old}"), format!("{b}{new}")),
                _ => hunks.push((is_same, old, new)),
            }
        }
        let part = |(is_same, old, new): &(bool, String, String)| {
            if *is_same { old.clone() } else { placeholder(old, new).into() }
        };
        let mut source: String = hunks.iter().map(part).collect();
        // A countdown's minutes and hours vary too, only later.
        while LARGER_UNIT.is_match(&source) {
            source = LARGER_UNIT.replace(&source, "{number}$1").into_owned();
        }
        let widened = Self::new(&source);
        if widened.matches(text) { widened } else { Self::new("{text}") }
    }

    /// The share of their tokens that it and `text` have in common, numbers and ids counting as alike.
    pub fn likeness(&self, text: &str) -> f32 {
        let shapes = |text| {
            tokens(text)
                .into_iter()
                .filter(|token| *token != " ")
                .map(|token| if is_id(token) { "0" } else { token })
                .collect::<Vec<_>>()
        };
        let (own, other) = (shapes(&self.text), shapes(text));
        similar::get_diff_ratio(&capture_diff_slices(Algorithm::Myers, &own, &other), own.len(), other.len())
    }
}

fn tokens(text: &str) -> Vec<&str> {
    TOKEN.find_iter(text).map(|token| token.as_str()).collect()
}

fn is_id(text: &str) -> bool {
    NUMBER.is_match(text) || (ID.is_match(text) && text.contains(|c: char| c.is_ascii_digit() || c == '{'))
}

fn is_narrow(old: &str, new: &str) -> bool {
    matches!(placeholder(old, new), "{number}" | "{id}")
}

fn placeholder(old: &str, new: &str) -> &'static str {
    let both = |holds: fn(&str) -> bool| holds(old) && holds(new);
    match () {
        () if both(|text| NUMBER.is_match(text)) => "{number}",
        () if both(|text| ID.is_match(text)) && (is_id(old) || is_id(new)) => "{id}",
        () if both(|text| !text.is_empty() && !text.contains(' ') && !text.contains("{text}")) => "{word}",
        () => "{text}",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_learnt_pattern_is_as_narrow_as_it_can_be() {
        for (one, other, pattern) in [
            ("Order #1043: $12.50", "Order #1044: $12.50", "Order #{number}: $12.50"),
            ("3 of 12 done", "4 of 13 done", "{number} of {number} done"),
            ("Session 9f8a77c1e0", "Session 0b1d4e55aa", "Session {id}"),
            (
                "/jobs/123e4567-e89b-12d3-a456-426614174000/log",
                "/jobs/023e4567-aaaa-12d3-b456-926614174abc/log",
                "/jobs/{id}/log",
            ),
            ("Served by oslo at {time}", "Served by lima at {time}", "Served by {word} at {time}"),
            ("Tip: press a key to go on", "Tip: drag a node there", "Tip: {text}"),
            ("Drag onto the canvas to add", "Enter edits the first node", "{text}"),
            ("5 left, ends in 2h 14m 9s", "5 left, ends in 2h 14m 8s", "5 left, ends in {number}h {number}m {number}s"),
            ("Session {number}", "Session 0b1d4e55aa", "Session {id}"),
        ] {
            assert_eq!(Pattern::new(one).widened(other).as_str(), pattern);
        }
        assert!(!Pattern::new("Order #{number}: $12.50").matches("Order #7: $13.50"));
        assert!(!Pattern::new("Ref {id}").matches("Ref undefined"));
    }

    #[test]
    fn a_widened_pattern_matches_all_that_it_has_met() {
        let pieces = ["a", "Order", " ", " ", "12", "3.5", "9f8a77c1", "-", "$", "é", "{date}", "("];
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let lines: Vec<String> = (0..3)
                .map(|_| (0..random.usize(1..7)).map(|_| pieces[random.usize(..pieces.len())]).collect())
                .collect();
            let pattern = lines[1..].iter().fold(Pattern::new(&lines[0]), |pattern, line| {
                if pattern.matches(line) { pattern } else { pattern.widened(line) }
            });
            assert!(lines.iter().all(|line| pattern.matches(line)), "seed {seed}: {pattern:?} for {lines:?}");
        }
    }
}
