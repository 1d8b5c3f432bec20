//! What counts as a secret, for the whole product.
//!
//! The patterns are in `rules.json`, which the in-page script imports too, so they use only syntax that Rust and
//! JavaScript share. They are hints that catch more: typed text is secret anyway until it reaches an ordinary field.

pub mod named;
pub mod script;

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Deserializer, de};

use crate::fixed_regex::fixed;

/// What stands in the place of a secret.
pub const REDACTED: &str = "«redacted»";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rules {
    /// The names of secrets, matched against `words(name)`.
    #[serde(deserialize_with = "any_of")]
    names: Regex,
    /// Phrases such as "token name", which describe a secret without being one.
    #[serde(deserialize_with = "any_of")]
    about_secrets: Regex,
    #[serde(deserialize_with = "any_of")]
    autocomplete: Regex,
    /// These and `ordinary_kinds` outrank a field's names, as in "Email for your password reset".
    #[serde(deserialize_with = "any_of")]
    ordinary_autocomplete: Regex,
    ordinary_kinds: Vec<String>,
    /// Credentials that can be recognised by their format.
    #[serde(deserialize_with = "any_of")]
    tokens: Regex,
}

fn any_of<'de, D: Deserializer<'de>>(patterns: D) -> Result<Regex, D::Error> {
    Regex::new(&Vec::<String>::deserialize(patterns)?.join("|")).map_err(de::Error::custom)
}

static RULES: LazyLock<Rules> =
    LazyLock::new(|| serde_json::from_str(include_str!("rules.json")).expect("the rules are fixed, and tested"));

/// Names that mean a credential in a URL, a header or a log, but are ordinary on a form field.
const PROTOCOL_NAMES: [&str; 2] = [" signature ", " authorization "];
/// Names such as `code` and `key`, which as often mean a country or a sort column, so the value decides.
static DOUBTFUL_NAME: LazyLock<Regex> =
    LazyLock::new(|| fixed(r"(key|session( ?id)?|sessid| code| auth| sig| sid| ticket) $"));

/// A name's words in lower case, each between spaces: `newAPIKey2` gives ` new api key 2 `.
fn words(name: &str) -> String {
    let letters: Vec<_> = name.chars().collect();
    let mut spaced = String::new();
    for (position, &letter) in letters.iter().enumerate() {
        let before = position.checked_sub(1).map_or(' ', |before| letters[before]);
        let next_is_lower = letters.get(position + 1).is_some_and(char::is_ascii_lowercase);
        let is_hump = letter.is_ascii_uppercase()
            && (before.is_ascii_lowercase() || (before.is_ascii_uppercase() && next_is_lower));
        if is_hump || letter.is_ascii_digit() != before.is_ascii_digit() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    format!(" {} ", spaced.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" "))
}

fn has_secret_words(words: &str) -> bool {
    RULES.names.is_match(&RULES.about_secrets.replace_all(words, " "))
}

/// Whether a variable, parameter or stored value with this name would hold a secret.
pub fn is_secret_name(name: &str) -> bool {
    let words = words(name);
    has_secret_words(&words) || PROTOCOL_NAMES.iter().any(|known| words.contains(known))
}

pub fn is_secret_header(name: &str) -> bool {
    let words = words(name);
    is_secret_name(name) || words.ends_with(" cookie ") || DOUBTFUL_NAME.is_match(&words)
}

/// Whether a URL's query parameter holds a secret.
pub fn is_secret_parameter(name: &str, value: &str) -> bool {
    let doubtful =
        DOUBTFUL_NAME.is_match(&words(name)) && (value.len() >= 8 || value.bytes().any(|byte| byte.is_ascii_digit()));
    // A URL that is passed as a value can carry a token of its own.
    let carries_one = value.to_ascii_lowercase().contains("%3d")
        && is_secret_name(&percent_encoding::percent_decode_str(value).decode_utf8_lossy());
    is_secret_name(name) || doubtful || carries_one || looks_like_token(value)
}

/// A text field's HTML attributes.
#[derive(Debug, Clone, Default)]
pub struct Field {
    /// Its `type` attribute.
    pub kind: String,
    pub autocomplete: String,
    /// Its id, name, label, placeholder and the like.
    pub names: Vec<String>,
}

/// Whether a field is for a password, a one-time code or a card. `page/secrets/fields.ts` asks the same of an element.
pub fn is_secret_field(field: &Field) -> bool {
    let (kind, autocomplete) = (field.kind.to_lowercase(), field.autocomplete.to_lowercase());
    if kind == "password" || RULES.autocomplete.is_match(&autocomplete) {
        return true;
    }
    let is_ordinary = RULES.ordinary_kinds.contains(&kind) || RULES.ordinary_autocomplete.is_match(&autocomplete);
    !is_ordinary && field.names.iter().any(|name| has_secret_words(&words(name)))
}

/// Whether a value is long and random, like a key or a session id. A UUID is not: it is more often a record's id.
pub fn looks_like_token(value: &str) -> bool {
    let random = |run: &str| run.len() >= 20 && has_letter_and_digit(run);
    value.starts_with("eyJ") || value.split(|letter: char| !letter.is_ascii_alphanumeric()).any(random)
}

pub(crate) fn has_letter_and_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit()) && text.bytes().any(|byte| byte.is_ascii_alphabetic())
}

/// Matches JWTs, private keys and API keys with a well-known prefix, wherever they stand.
pub fn token_pattern() -> &'static Regex {
    &RULES.tokens
}

/// Whether typed text is a secret whatever field it goes into: a card number, or a token of a known shape.
pub fn looks_like_secret(text: &str) -> bool {
    let text = text.trim();
    is_card_number(text) || token_pattern().find(text).is_some_and(|token| token.len() == text.len())
}

/// Recognises a card's security code by its following the card's number, whatever language its label is in.
#[derive(Debug, Default)]
pub struct CardEntry {
    code_length: usize,
    /// How many more fields may belong to the card's form.
    fields_left: usize,
}

impl CardEntry {
    /// To be given each text that is typed, in order.
    pub fn is_security_code(&mut self, typed: &str) -> bool {
        const MAX_FIELDS_AFTER_NUMBER: usize = 4;
        let typed = typed.trim();
        if is_card_number(typed) {
            let is_amex = typed.starts_with("34") || typed.starts_with("37");
            *self = Self { code_length: if is_amex { 4 } else { 3 }, fields_left: MAX_FIELDS_AFTER_NUMBER };
            return false;
        }
        let Some(fields_left) = self.fields_left.checked_sub(1) else { return false };
        self.fields_left = fields_left;
        typed.len() == self.code_length && typed.bytes().all(|byte| byte.is_ascii_digit())
    }
}

/// Whether text has a card issuer's prefix and length, and a valid Luhn check digit.
fn is_card_number(text: &str) -> bool {
    let digits: Option<Vec<_>> =
        text.chars().filter(|letter| !" -".contains(*letter)).map(|d| d.to_digit(10)).collect();
    let Some(digits) = digits else { return false };
    let has_issuer = matches!(
        (digits.len(), digits.as_slice()),
        (14, [3, 0 | 6 | 8, ..]) | (15, [3, 4 | 7, ..]) | (16, [2..=6, ..]) | (19, [4 | 6, ..])
    );
    let weigh = |(position, digit): (usize, &u32)| if position % 2 == 1 { digit * 2 % 10 + digit / 5 } else { *digit };
    has_issuer && digits.iter().rev().enumerate().map(weigh).sum::<u32>().is_multiple_of(10)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field(name: &str) -> Field {
        Field { names: vec![name.into()], ..Field::default() }
    }

    #[test]
    fn names_are_read_as_words() {
        let secret = "password newAPIKey2 user[passwd] csrfmiddlewaretoken client_secret cvv2 OTPCode 2fa cardNumber \
            cc-num Contraseña x-api-key mfa_code SSN iban";
        for name in secret.split_whitespace().chain(["Enter the 6-digit code", "Mot de passe"]) {
            assert!(is_secret_name(name) && is_secret_field(&field(name)), "{name}");
        }
        let ordinary = "secretary discard-note passport compass shipping tokenizer max_tokens token_name promo-code \
            cardholder keyword";
        for name in ordinary.split_whitespace().chain(["One-time donation"]) {
            assert!(!is_secret_name(name) && !is_secret_field(&field(name)), "{name}");
        }
        assert!(is_secret_name("X-Amz-Signature") && !is_secret_field(&field("email-signature")));
        assert!(["Cookie", "Proxy-Authorization", "X-Key"].into_iter().all(is_secret_header));
        assert!(!["Accept", "Content-Type", "User-Agent"].into_iter().any(is_secret_header));
    }

    #[test]
    fn a_fields_type_outranks_its_names() {
        assert!(is_secret_field(&Field { kind: "Password".into(), ..field("clave") }));
        assert!(is_secret_field(&Field { autocomplete: "billing cc-csc".into(), ..field("x") }));
        assert!(!is_secret_field(&Field { kind: "email".into(), ..field("Where to send your password") }));
    }

    #[test]
    fn a_security_code_is_known_by_its_place() {
        let mut entry = CardEntry::default();
        let typed = ["100", "4242 4242 4242 4242", "Ann Lee", "2030", "314", "10115", "200"];
        assert_eq!(typed.map(|text| entry.is_security_code(text)), [false, false, false, false, true, false, false]);
    }

    #[test]
    fn a_card_number_with_one_wrong_digit_is_none() {
        let mut random = fastrand::Rng::with_seed(3);
        for card in ["4242424242424242", "5555555555554444", "378282246310005", "6011111111111117"] {
            assert!(looks_like_secret(card), "{card}");
            for _ in 0..50 {
                let (mut wrong, position) = (card.as_bytes().to_vec(), random.usize(..card.len()));
                wrong[position] = b'0' + (wrong[position] - b'0' + random.u8(1..10)) % 10;
                assert!(!looks_like_secret(std::str::from_utf8(&wrong).unwrap()));
            }
        }
        assert!(looks_like_secret("4111 1111-1111 1111") && !looks_like_secret("4006381333931"));
    }
}
