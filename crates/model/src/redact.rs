//! Replaces secrets in text. Everything that is written or drawn passes through here.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Error, Result, pattern::Pattern};

pub const REDACTED: &str = "«redacted»";

/// Shorter secrets would match ordinary text, so they are only replaced where they were typed.
const SHORTEST: usize = 3;
/// Shorter secrets are replaced only as whole words.
const SHORTEST_INSIDE_WORDS: usize = 8;
const LONGEST_TYPED_PREFIX: usize = 128;
/// Our own words and file names, which hold no secret but might equal one.
#[rustfmt::skip]
const OUR_KEYS: &[&str] = &[
    "kind", "action", "status", "gesture", "level", "dialog", "answer", "resource", "method", "state", "button", "code",
    "error_code", "skip_reason", "engine", "frames", "started_at", "clickcast_version", "format", "id", "transition_kind",
    "traversal", "role", "why", "blind_to",
];

fn fixed(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a fixed pattern")
}

static CREDENTIALS: LazyLock<Regex> = LazyLock::new(|| fixed(r#"(://)([^\s/?#"'<>]+)@"#));
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| fixed(r#"([?&#;])([A-Za-z0-9_.%\[\]-]+)=([^&#\s"'<>`]+)"#));
static QUERY: LazyLock<Regex> = LazyLock::new(|| fixed(r#"([A-Za-z][A-Za-z0-9+.-]*://[^\s?#"'<>`]*)[?#][^\s"'<>`]*"#));
static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    fixed(concat!(
        r"(?i)token|secret|passw|passcode|passphrase|credential|signature|authorization|bearer|(api|access|private)[ _-]?key",
        r"|card[ _-]?n|(^|[^a-z])(pwd?|pass|pin|t?otp|jwt|cv[vc])([^a-z]|$)",
    ))
});
/// Names that as often hold a country or a column to sort by.
static DOUBTFUL_NAME: LazyLock<Regex> =
    LazyLock::new(|| fixed(r"(?i)(key|session(_?id)?|sessid)$|(^|[^a-z])(code|auth|sig|sid|ticket)$"));

/// Whether a variable, field or parameter with this name would hold a secret.
pub fn is_secret_name(name: &str) -> bool {
    SECRET_NAME.is_match(name)
}

/// Long and random, as keys and session ids are. A UUID is more often a record's address.
pub fn looks_like_token(value: &str) -> bool {
    let random = |run: &str| {
        run.len() >= 20
            && run.bytes().any(|byte| byte.is_ascii_digit())
            && run.bytes().any(|byte| byte.is_ascii_alphabetic())
    };
    value.starts_with("eyJ") || value.split(|letter: char| !letter.is_ascii_alphanumeric()).any(random)
}

fn is_secret_parameter(name: &str, value: &str) -> bool {
    let doubtful =
        DOUBTFUL_NAME.is_match(name) && (value.len() >= 8 || value.bytes().any(|byte| byte.is_ascii_digit()));
    // An address that is passed as a value can carry a token of its own.
    let carries_one = value.to_ascii_lowercase().contains("%3d") && is_secret_name(value);
    is_secret_name(name) || doubtful || carries_one || looks_like_token(value)
}

/// Matches a secret as typed, escaped in an address or in JSON, or spaced out as a card number is.
fn spellings(secret: &str) -> String {
    let digits: Vec<_> = secret.chars().filter(|letter| !" -".contains(*letter)).map(String::from).collect();
    if digits.len() >= 12 && digits.iter().all(|digit| digit.parse::<u8>().is_ok()) {
        return digits.join("(?:[ +-]|%20)?");
    }
    let spelt = secret.chars().map(|letter| {
        let encoded: String = letter.to_string().bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
        match letter {
            _ if letter.is_ascii_alphanumeric() => letter.to_string(),
            ' ' => r"(?:\s|\+|%20)".to_owned(),
            _ => format!(r"(?:\\?{}|(?i-u:{encoded}))", regex::escape(&letter.to_string())),
        }
    });
    let edge = |letter: Option<char>| {
        let is_word = secret.chars().count() < SHORTEST_INSIDE_WORDS
            && letter.is_some_and(|letter| letter.is_ascii_alphanumeric());
        if is_word { r"(?-u:\b)" } else { "" }
    };
    format!("{}{}{}", edge(secret.chars().next()), spelt.collect::<String>(), edge(secret.chars().last()))
}

#[derive(Debug, Clone, Default)]
pub struct Redactor {
    /// The longest first, so that one inside another leaves no remainder.
    secrets: Vec<(String, Option<Regex>)>,
    /// The beginnings of the secret that is being typed, which a page may echo key by key.
    beginnings: Option<Regex>,
    /// Its first characters, which are too few to replace anywhere but where an echo would stand: at the end of a value.
    first_keys: Option<Regex>,
    patterns: Vec<Pattern>,
    strip_query_strings: bool,
}

impl Redactor {
    pub fn new(patterns: Vec<Pattern>, strip_query_strings: bool) -> Self {
        Self { patterns, strip_query_strings, ..Self::default() }
    }

    pub fn learn(&mut self, secret: &str) {
        let secret = secret.trim();
        if secret.is_empty() || self.knows(secret) {
            return;
        }
        // One too long to spell in every way is still replaced as it stands.
        let pattern = (secret.chars().count() >= SHORTEST).then(|| Regex::new(&spellings(secret)).ok()).flatten();
        let position = self.secrets.partition_point(|(known, _)| known.len() >= secret.len());
        self.secrets.insert(position, (secret.to_owned(), pattern));
    }

    pub fn knows(&self, text: &str) -> bool {
        self.secrets.iter().any(|(secret, _)| secret == text.trim())
    }

    /// Learns the password and tokens in an address, in case the page shows them elsewhere.
    pub fn learn_from_url(&mut self, url: &str) {
        let decode = |part: &str| {
            url::form_urlencoded::parse(format!("={part}").as_bytes()).map(|(_, text)| text).collect::<String>()
        };
        if let Some(found) = CREDENTIALS.captures(url) {
            self.learn(&decode(found[2].split_once(':').map_or(&found[2], |(_, password)| password)));
        }
        for found in PARAMETER.captures_iter(url).filter(|found| is_secret_parameter(&found[2], &found[3])) {
            self.learn(&decode(&found[3]));
        }
    }

    /// Learns a header's value, and the token or cookies inside it.
    pub fn learn_from_header(&mut self, value: &str) {
        if !matches!(value.trim(), "true" | "false" | "yes") {
            self.learn(value);
        }
        let parts = value.split(';').filter_map(|part| part.trim().split_once([' ', '=']));
        parts.filter(|(_, part)| part.len() >= SHORTEST_INSIDE_WORDS).for_each(|(_, part)| self.learn(part));
    }

    pub fn start_typing(&mut self, secret: &str) {
        self.learn(secret);
        let ends = secret.char_indices().map(|(end, _)| end).take(LONGEST_TYPED_PREFIX).skip(SHORTEST);
        let beginnings: Vec<_> = ends.map(|end| spellings(&secret[..end])).collect();
        let longest_first: Vec<_> = beginnings.into_iter().rev().collect();
        self.beginnings = Regex::new(&longest_first.join("|")).ok().filter(|_| !longest_first.is_empty());
        let first_keys: Vec<_> =
            (1..SHORTEST).rev().map(|keys| spellings(&secret.chars().take(keys).collect::<String>())).collect();
        let echo = format!(r#"(^|[\s="'])(?:{})($|["'&])"#, first_keys.join("|"));
        self.first_keys = Regex::new(&echo).ok().filter(|_| !secret.is_empty());
    }

    pub fn stop_typing(&mut self) {
        (self.beginnings, self.first_keys) = (None, None);
    }

    pub fn text(&self, text: &str) -> String {
        let mut text =
            if self.strip_query_strings { QUERY.replace_all(text, "$1").into_owned() } else { text.to_owned() };
        let replace = |text: &str, with: &dyn Fn(&str) -> String| {
            text.split(REDACTED).map(with).collect::<Vec<_>>().join(REDACTED)
        };
        for (secret, pattern) in &self.secrets {
            text = match pattern {
                Some(pattern) => replace(&text, &|part| pattern.replace_all(part, REDACTED).into_owned()),
                None if secret.chars().count() >= SHORTEST => text.replace(secret, REDACTED),
                None => text,
            };
        }
        if let Some(beginnings) = &self.beginnings {
            text = replace(&text, &|part| beginnings.replace_all(part, REDACTED).into_owned());
        }
        if let Some(first_keys) = &self.first_keys {
            text = first_keys.replace_all(&text, format!("${{1}}{REDACTED}${{2}}")).into_owned();
        }
        if text.contains("://") {
            text = CREDENTIALS.replace_all(&text, format!("${{1}}{REDACTED}@")).into_owned();
        }
        if text.contains('=') {
            let parameter = |found: &Captures| match is_secret_parameter(&found[2], &found[3]) {
                true => format!("{}{}={REDACTED}", &found[1], &found[2]),
                false => found[0].to_owned(),
            };
            text = PARAMETER.replace_all(&text, parameter).into_owned();
        }
        self.patterns.iter().fold(text, |text, pattern| replace(&text, &|part| pattern.replace_all(part, REDACTED)))
    }

    /// Redacts every string in a value, so that a new field cannot be forgotten.
    pub fn all<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<T> {
        let mut json = serde_json::to_value(value).map_err(Error::internal)?;
        self.json(&mut json, true);
        serde_json::from_value(json).map_err(Error::internal)
    }

    fn json(&self, value: &mut Value, ours: bool) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item, ours)),
            Value::Object(fields) => {
                for (key, field) in fields.iter_mut().filter(|(key, _)| !(ours && OUR_KEYS.contains(&key.as_str()))) {
                    // A script's arguments are the user's, whatever their keys are called.
                    let scripts = key == "args" && field.is_array();
                    self.json(field, ours && !scripts);
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn knowing(secret: &str) -> Redactor {
        let mut redactor = Redactor::default();
        redactor.learn(secret);
        redactor
    }

    #[test]
    fn addresses_lose_credentials_and_tokens_and_keep_the_rest() {
        let redactor = Redactor::default();
        assert_eq!(
            redactor
                .text("GET https://ann:p%40ss@shop.test/a?page=2&access_token=abc&sort_key=price#id_token=xyz failed"),
            "GET https://«redacted»@shop.test/a?page=2&access_token=«redacted»&sort_key=price#id_token=«redacted» failed",
        );
        assert_eq!(redactor.text("/cb?code=US&t=9f86d081884c7d659a2feaa0"), "/cb?code=US&t=«redacted»");
        let plain = "https://shop.test/@ann?keyword=passport&id=3f2504e0-4f89-11d3-9a0c-0305e82c3301";
        assert_eq!(redactor.text(plain), plain);
    }

    #[test]
    fn short_secrets_go_only_as_whole_words() {
        assert_eq!(knowing("1234").text("pin 1234, port 51234"), "pin «redacted», port 51234");
        assert_eq!(knowing("red").text("«redacted» red"), "«redacted» «redacted»");
        assert_eq!(knowing("4242424242424242").text("card 4242 4242 4242 4242."), "card «redacted».");
    }

    #[test]
    fn a_secret_echoed_key_by_key_is_hidden_while_it_is_typed() {
        let mut redactor = Redactor::default();
        redactor.start_typing("tulip-harbor");
        assert_eq!(redactor.text("/strength?p=tulip-har"), "/strength?p=«redacted»");
        assert_eq!(redactor.text("You typed t"), "You typed «redacted»");
        assert_eq!(redactor.text("/strength?p=tu&n=2"), "/strength?p=«redacted»&n=2");
        assert_eq!(redactor.text("a t-shirt, or not"), "a t-shirt, or not");
        redactor.stop_typing();
        assert_eq!(redactor.text("tulip bulbs"), "tulip bulbs");
    }

    #[test]
    fn any_secret_is_gone_however_it_is_escaped() {
        let mut random = fastrand::Rng::with_seed(7);
        let letters: Vec<char> = "abcXYZ019 !\"$%&'()*+./:=?@[\\]^{|}é雪".chars().collect();
        for _ in 0..200 {
            let middle: String = (0..random.usize(6..20)).map(|_| letters[random.usize(..letters.len())]).collect();
            let secret = format!("q{middle}q");
            let redactor = knowing(&secret);
            let encoded: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            assert_eq!(redactor.text(&format!("<{encoded}>")), "<«redacted»>", "{secret}");
            assert_eq!(redactor.text(&format!("<{secret}>")), "<«redacted»>", "{secret}");
            assert_eq!(redactor.text(&Value::from(secret.as_str()).to_string()), "\"«redacted»\"", "{secret}");
        }
    }
}
