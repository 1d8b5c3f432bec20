//! How a label, a path segment or a parameter reads: as a command, or as the name of something.

use super::words::*;

/// Longer phrases are headlines.
const MAX_WORDS: usize = 5;
/// What makes a verb another word, as in `published` or `cancellation`.
const INFLECTIONS: &[&str] = &["ed", "ing", "er", "or", "ion", "ation", "able", "ment", "led", "ling", "lation", "tle"];
/// Shorter verbs begin too many other words: `ban`, `banner`, `bank`.
const MIN_PREFIX_VERB: usize = 6;

/// From the weakest sign to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    Name,
    /// A command if it follows the id of a record: `/posts/3/archive`, but not `/archive/3`.
    NounOrVerb,
    /// A command if any record is named: `/toggle/3`.
    Verb,
    Command,
}

/// The words of a phrase, without its numbers.
pub struct Phrase(Vec<String>);

fn is_object(word: &str) -> bool {
    let word = word.strip_prefix("all").or(word.strip_prefix("my")).filter(|rest| rest.len() > 1).unwrap_or(word);
    OBJECTS.contains(word) || word.strip_suffix('s').is_some_and(|singular| OBJECTS.contains(singular))
}

fn is_verb(word: &str) -> bool {
    [&COMMANDS, &FOREIGN_COMMANDS, &ACTIONS, &NOUN_ACTIONS].iter().any(|verbs| verbs.contains(word))
}

/// `deleteuser` and `userdelete` are two words. `banner` and `deleted` are one.
fn separated(word: String) -> Vec<String> {
    let halves = || word.char_indices().skip(2).map(|(at, _)| word.split_at(at));
    let is_pair = |(first, rest): &(&str, &str)| {
        is_verb(first) && (is_object(rest) || READING.contains(rest) && rest.len() > 3)
            || is_object(first) && (COMMANDS.contains(rest) || FOREIGN_COMMANDS.contains(rest)) && rest.len() > 3
    };
    let is_whole = word.len() > 40 || is_verb(&word) || is_object(&word);
    match if is_whole { None } else { halves().find(is_pair) } {
        Some((first, rest)) => vec![first.into(), rest.into()],
        None => vec![word],
    }
}

/// A long verb with an unknown object run on to it, as in `deletewidget`.
fn starts_with_command(word: &str) -> bool {
    COMMANDS.iter().filter(|verb| verb.len() >= MIN_PREFIX_VERB).any(|verb| {
        let stem = verb.trim_end_matches('e');
        let is_inflected = || INFLECTIONS.iter().any(|ending| word[stem.len()..].starts_with(ending));
        word.strip_prefix(verb).is_some_and(|rest| rest.len() > 2 && !is_inflected())
    })
}

/// Japanese and Korean put the verb last, and Chinese puts it first.
fn is_unspaced_command(word: &str) -> bool {
    let has_verb = |verb: &&str| {
        let bare = word.trim_end_matches("する").trim_end_matches("하기");
        word.ends_with(verb)
            || bare.ends_with(verb)
            || word.strip_prefix(verb).is_some_and(|object| UNSPACED_OBJECTS.contains(object))
    };
    !word.is_ascii() && word.chars().count() <= 12 && UNSPACED_COMMANDS.iter().any(has_verb)
}

impl Phrase {
    pub fn new(text: &str) -> Self {
        let words = split(text).into_iter().filter(|word| !word.starts_with(char::is_numeric));
        let mut words: Vec<_> = words.flat_map(separated).collect();
        // `doDelete`, `bulk_delete`
        if words.len() > 1 && ["do", "bulk", "force", "mass", "ajax", "action"].contains(&words[0].as_str()) {
            words.remove(0);
        }
        Self(words)
    }

    pub fn word_count(&self) -> usize {
        self.0.len()
    }

    pub fn first(&self) -> &str {
        self.0.first().map_or("", String::as_str)
    }

    fn last(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|own| own == word)
    }

    pub fn is_prose(&self) -> bool {
        self.0.len() > MAX_WORDS || (self.0.len() > 2 && self.0.iter().any(|word| PROSE.contains(word.as_str())))
    }

    /// As "Refund policy" and `publish_date` do. "Delete history" and `clear-logs` are commands all the same.
    pub fn names_something_to_read(&self) -> bool {
        let destroys = ["delete", "clear", "purge", "wipe", "erase", "flush", "reset", "truncate", "empty"];
        let is_data = ["history", "log", "logs", "settings", "orders", "queue", "stats", "statistics", "list", "page"];
        READING.contains(self.last()) && !(destroys.contains(&self.first()) && is_data.contains(&self.last()))
    }

    pub fn signs_out(&self) -> bool {
        let pairs = self.0.windows(2).map(<[String]>::concat);
        !self.is_prose() && self.0.iter().cloned().chain(pairs).any(|word| SIGN_OUTS.contains(word.as_str()))
    }

    /// Whether it is a verb alone, or a verb and a known object.
    pub fn is_plain(&self) -> bool {
        self.0.iter().skip(1).all(|word| is_object(word) || word == "to")
    }

    pub fn reading(&self) -> Reading {
        let (first, last, is_pair) = (self.first(), self.last(), self.0.len() == 2);
        let sets_state = ["set", "change", "update", "toggle", "mark"].contains(&first) && is_object(last);
        if self.is_prose() || (self.names_something_to_read() && !sets_state) {
            return Reading::Name;
        }
        let is_action = ACTIONS.contains(first) || NOUN_ACTIONS.contains(first);
        let has_object = self.0.len() > 1 && is_object(last);
        let ends_in_command = is_pair && COMMANDS.contains(last) && (is_object(first) || !NOUN_COMMANDS.contains(last));
        if COMMANDS.contains(first)
            || [first, last].iter().any(|word| FOREIGN_COMMANDS.contains(word))
            || is_unspaced_command(last)
            || (is_action && has_object && (self.is_plain() || first == "mark"))
            || (is_pair && first == "vote" && ["up", "down"].contains(&last))
            || (first == "add" && self.has("to") && has_object)
            || (ends_in_command && is_object(first) && !NOUN_COMMANDS.contains(last))
            || (is_pair && is_object(first) && ["clear", "drop", "empty"].contains(&last))
        {
            Reading::Command
        } else if self.0.len() > 2 && !has_object {
            Reading::Name
        } else if ACTIONS.contains(first) || ends_in_command || sets_state || starts_with_command(first) {
            Reading::Verb
        } else if is_action || FORM_ACTIONS.contains(first) || (is_pair && is_object(first) && is_verb(last)) {
            Reading::NounOrVerb
        } else {
            Reading::Name
        }
    }
}
