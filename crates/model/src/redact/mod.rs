//! Replaces secrets in text. Everything that is written or drawn passes through here.

mod spelling;

use std::{collections::HashSet, sync::LazyLock};

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

pub use self::spelling::MIN_INSIDE_WORDS;
use self::spelling::escaped;
use crate::{
    Error, Result,
    fixed_regex::fixed,
    pattern::Pattern,
    secret::{is_secret_parameter, looks_like_token, named::redact_console_text, token_pattern},
};

pub use crate::secret::REDACTED;
/// The minimum length of a secret to search for. Shorter ones match ordinary text, so are replaced only where typed.
pub const MIN_SECRET_LEN: usize = 3;
const MAX_TYPED_PREFIX: usize = 128;
const UNFINISHED_KEPT: usize = 256;
/// JSON keys whose values are our own words and file names. They might equal a secret, but are never redacted.
#[rustfmt::skip]
const OUR_KEYS: &[&str] = &[
    "kind", "action", "status", "gesture", "level", "dialog", "answer", "resource", "method", "state", "button", "code",
    "error_code", "skip_reason", "engine", "frames", "started_at", "clickcast_version", "format", "id", "transition_kind",
    "traversal", "role", "why", "blind_to", "permission",
];

static CREDENTIALS: LazyLock<Regex> = LazyLock::new(|| fixed(r#"(://)([^\s/?#"'<>]+)@"#));
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| fixed(r#"([?&#;])([A-Za-z0-9_.%\[\]-]+)=([^&#\s"'<>`]+)"#));
static WHOLE_PARAMETER: LazyLock<Regex> = LazyLock::new(|| fixed(r"([?&#;])([A-Za-z0-9_.%\[\]-]+)=([^&#]+)"));
static QUERY: LazyLock<Regex> = LazyLock::new(|| fixed(r#"([A-Za-z][A-Za-z0-9+.-]*://[^\s?#"'<>`]*)[?#][^\s"'<>`]*"#));

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The credentials of a URL, even one that lacks its scheme or has an unescaped `#` or `/` in the password.
fn credentials(url_text: &str) -> Option<&str> {
    let rest = url_text.split_once("://").map_or(url_text, |(_, rest)| rest);
    let is_sound = url_text.contains("://") && url::Url::parse(url_text).is_ok();
    let authority = if is_sound { rest.split(['/', '?', '#']).next()? } else { rest };
    let (given, _) = authority.rsplit_once('@')?;
    let has_password = given.split_once(':').is_some_and(|(user, password)| {
        let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
        !is_port && !user.contains('/') && !matches!(user, "mailto" | "data" | "javascript")
    });
    (is_sound || has_password).then_some(given)
}

/// Changes the parts of `text` that are not redacted yet.
fn replace(text: &str, with: &dyn Fn(&str) -> String) -> String {
    text.split(REDACTED).map(with).collect::<Vec<_>>().join(REDACTED)
}

fn without<'a>(text: String, secrets: impl Iterator<Item = &'a (String, Option<Regex>)>) -> String {
    secrets.fold(text, |text, (secret, pattern)| match pattern {
        Some(pattern) => replace(&text, &|part| pattern.replace_all(part, REDACTED).into_owned()),
        None if secret.chars().count() >= MIN_SECRET_LEN => text.replace(secret, REDACTED),
        None => text,
    })
}

#[derive(Debug, Clone, Default)]
pub struct Redactor {
    /// Each secret and its pattern, longest first, so that a secret inside another leaves no remainder.
    secrets: Vec<(String, Option<Regex>)>,
    /// Typed text not yet known to have reached an ordinary field. It is redacted in steps but not in the page's text,
    /// where a search term whose field was missing would hide ordinary content.
    unconfirmed: HashSet<String>,
    /// Matches the prefixes of the secret being typed, which a page may echo key by key.
    prefixes: Option<Regex>,
    /// Matches its first characters, which are too few to replace anywhere but at the end of a value, as an echo is.
    first_keys: Option<Regex>,
    /// URLs that hold such a prefix and were still in flight when the typing ended, each with its redacted form.
    unfinished: Vec<(String, String)>,
    patterns: Vec<Pattern>,
    strip_query_strings: bool,
}

impl Redactor {
    pub fn new(patterns: Vec<Pattern>, strip_query_strings: bool) -> Self {
        Self { patterns, strip_query_strings, ..Self::default() }
    }

    pub fn learn(&mut self, secret: &str) {
        let secret = secret.trim();
        if secret.is_empty() || self.secrets().any(|known| known == secret) {
            return;
        }
        // A secret too long for a pattern of its encodings is still replaced literally.
        let pattern = (secret.chars().count() >= MIN_SECRET_LEN).then(|| spelling::pattern(secret)).flatten();
        let position = self.secrets.partition_point(|(known, _)| known.len() >= secret.len());
        self.secrets.insert(position, (secret.to_owned(), pattern));
    }

    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        self.secrets.iter().map(|(secret, _)| secret.as_str())
    }

    /// Whether this whole text is a secret that is long enough to be told from ordinary values.
    pub fn is_secret(&self, text: &str) -> bool {
        text.len() >= MIN_SECRET_LEN && self.secrets().any(|secret| secret == text)
    }

    /// Whether this whole text is a secret, or is typed text that may be one.
    pub fn knows(&self, text: &str) -> bool {
        self.unconfirmed.contains(text.trim()) || self.secrets().any(|secret| secret == text.trim())
    }

    /// Treats text that is about to be typed as a secret, until `confirm_plain`.
    pub fn withhold(&mut self, typed: &str) {
        if !typed.trim().is_empty() {
            self.unconfirmed.insert(typed.trim().into());
        }
    }

    /// Notes that typed text reached an ordinary field. A known secret stays secret.
    pub fn confirm_plain(&mut self, typed: &str) {
        self.unconfirmed.remove(typed.trim());
    }

    /// Learns the credentials and tokens in a URL, in case the page shows them elsewhere.
    pub fn learn_from_url(&mut self, url: &str) {
        if let Some(given) = credentials(url.trim()) {
            self.learn_credentials(&decoded(given));
        }
        // Here the whole text is the URL, so a quote or a space does not end a value.
        for found in WHOLE_PARAMETER.captures_iter(url).filter(|found| is_secret_parameter(&found[2], &found[3])) {
            // The pattern for a space also matches a plus sign, so this covers both readings.
            self.learn(&decoded(&found[3].replace('+', " ")));
        }
    }

    /// Learns a URL's or header's credentials: `user:password`, or a token in place of the user.
    pub fn learn_credentials(&mut self, given: &str) {
        let (user, password) = given.split_once(':').unwrap_or((given, ""));
        self.learn(password);
        if password.is_empty() || looks_like_token(user) {
            self.learn(user);
        }
        if password.len() < MIN_INSIDE_WORDS {
            self.learn(&BASE64_STANDARD.encode(format!("{user}:{password}")));
        }
    }

    /// Learns a header's value, and the token, password or cookies inside it.
    pub fn learn_from_header(&mut self, value: &str) {
        if !matches!(value.trim(), "true" | "false" | "yes") {
            self.learn(value);
        }
        let parts = value.split(';').filter_map(|part| part.trim().split_once([' ', '=']));
        for (name, part) in parts.filter(|(_, part)| part.len() >= MIN_INSIDE_WORDS) {
            self.learn_encoded(part);
            if let Some(given) = BASE64_STANDARD.decode(part.trim()).ok().filter(|_| name.eq_ignore_ascii_case("basic"))
            {
                self.learn_credentials(&String::from_utf8_lossy(&given));
            }
        }
    }

    /// Learns a value that may be percent-encoded, as a cookie often is.
    pub fn learn_encoded(&mut self, value: &str) {
        self.learn(value);
        self.learn(&decoded(value));
    }

    pub fn start_typing(&mut self, secret: &str) {
        self.learn(secret);
        let ends = secret.char_indices().map(|(end, _)| end).take(MAX_TYPED_PREFIX).skip(MIN_SECRET_LEN);
        let prefixes: Vec<_> = ends.map(|end| escaped(&secret[..end])).collect();
        let longest_first: Vec<_> = prefixes.into_iter().rev().collect();
        self.prefixes = Regex::new(&longest_first.join("|")).ok().filter(|_| !longest_first.is_empty());
        let first_keys: Vec<_> =
            (1..MIN_SECRET_LEN).rev().map(|keys| escaped(&secret.chars().take(keys).collect::<String>())).collect();
        let echo = format!(r#"(^|[\s="'])(?:{})($|["'&])"#, first_keys.join("|"));
        self.first_keys = Regex::new(&echo).ok().filter(|_| !secret.is_empty());
    }

    /// Stops matching prefixes. `unanswered` are the URLs still in flight, whose requests are reported later.
    pub fn stop_typing(&mut self, unanswered: impl IntoIterator<Item = String>) {
        if self.first_keys.is_some() {
            let both = unanswered.into_iter().map(|url| (self.text(&url), url));
            let echoes: Vec<_> =
                both.filter(|(hidden, url)| hidden != url).map(|(hidden, url)| (url, hidden)).collect();
            self.unfinished.extend(echoes);
            self.unfinished.drain(..self.unfinished.len().saturating_sub(UNFINISHED_KEPT));
        }
        (self.prefixes, self.first_keys) = (None, None);
    }

    pub fn text(&self, text: &str) -> String {
        let mut text =
            if self.strip_query_strings { QUERY.replace_all(text, "$1").into_owned() } else { text.to_owned() };
        // Tokens go first, since replacing a known secret inside a token would break its shape.
        text = token_pattern().replace_all(&text, REDACTED).into_owned();
        text = without(text, self.secrets.iter());
        if text.contains('…') {
            text = self.secrets.iter().fold(text, |text, (secret, _)| spelling::without_halves(&text, secret));
        }
        // Latest first, since each URL is the previous one plus a key.
        for (url, hidden) in self.unfinished.iter().rev() {
            text = text.replace(url, hidden);
        }
        if let Some(prefixes) = &self.prefixes {
            text = replace(&text, &|part| prefixes.replace_all(part, REDACTED).into_owned());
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

    /// Replaces only the known secrets and the tokens of a known shape. The other rules would break a program or a page.
    /// In `code`, a secret that is a word or a short number stays too, since it may be part of the program.
    pub fn known(&self, text: &str, is_code: bool) -> String {
        let may_be_code = |secret: &str| {
            secret.chars().all(char::is_alphabetic) || (secret.len() < 12 && secret.chars().all(char::is_numeric))
        };
        let secrets = self.secrets.iter().filter(|(secret, _)| !(is_code && may_be_code(secret)));
        without(token_pattern().replace_all(text, REDACTED).into_owned(), secrets)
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
                let is_logged = fields.get("kind").is_some_and(|kind| kind == "console" || kind == "exception");
                for (key, field) in fields.iter_mut().filter(|(key, _)| !(ours && OUR_KEYS.contains(&key.as_str()))) {
                    // A script's arguments are the user's, whatever their keys are called.
                    let scripts = key == "args" && field.is_array();
                    self.json(field, ours && !scripts);
                    if let (true, Value::String(text)) = (is_logged, field) {
                        *text = redact_console_text(text);
                    }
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
    fn a_password_is_found_in_any_address() {
        for (url_text, password) in [
            ("http://ann:it's+a&b@shop.test/", "it's+a&b"),
            ("http://ann:se#cr/et@shop.test/", "se#cr/et"),
            ("ann:tulip@shop.test/", "tulip"),
            ("http://ann:tulip@shop.test/", "YW5uOnR1bGlw"),
        ] {
            let mut redactor = Redactor::default();
            redactor.learn_from_url(url_text);
            assert_eq!(redactor.text(password), REDACTED);
        }
        for url_text in ["mailto:ann@shop.test", "localhost:3000/@ann", "/a:b@c", "http://shop.test/a:b@c"] {
            assert_eq!(credentials(url_text), None);
        }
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
        redactor.stop_typing(["http://a.test/?p=tu".into(), "http://a.test/?p=tulip-h".into()]);
        assert_eq!(redactor.text("GET http://a.test/?p=tulip-h"), "GET http://a.test/?p=«redacted»");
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
            let references: String = secret
                .chars()
                .map(
                    |letter| {
                        if letter.is_ascii_alphanumeric() { letter.into() } else { format!("&#{};", letter as u32) }
                    },
                )
                .collect();
            assert_eq!(redactor.text(&references), REDACTED, "{secret}");
            let basic = BASE64_STANDARD.encode(format!("{}:{secret}", "u".repeat(random.usize(1..4))));
            assert!(redactor.text(&basic).contains(REDACTED), "{secret}");
        }
    }
}
