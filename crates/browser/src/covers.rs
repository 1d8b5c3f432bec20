//! What pages are told to paint over: known secrets, and the user's selectors. `page/secrets` does the painting.
//!
//! A document may be another site's, and in WebKit shares a world with our script. So it gets only salted fingerprints.

use std::{
    fmt,
    hash::{BuildHasher, RandomState},
};

use clickcast_model::redact::{MIN_INSIDE_WORDS, MIN_SECRET_LEN};
use schemars::JsonSchema;
use serde::Serialize;

use crate::frame::FrameId;

/// The argument of the in-page `cover`.
#[derive(Serialize, JsonSchema)]
pub struct CoverList {
    multipliers: [i32; 2],
    /// Each secret's length, and its hash with each multiplier.
    fingerprints: Vec<(usize, i32, i32)>,
    selectors: Vec<String>,
}

/// As JSON.
impl fmt::Display for CoverList {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        serde_json::json!(self).fmt(formatter)
    }
}

pub struct Covers {
    multipliers: [i32; 2],
    /// Without their separators, in the order in which they were learnt.
    secrets: Vec<String>,
    selectors: Vec<String>,
    /// Selectors that have yet to match an element.
    unmatched: Vec<String>,
    /// How many secrets new documents have been told of. None before the first time.
    registered: Option<usize>,
    /// The tab whose documents know everything.
    pub applied_to: Option<FrameId>,
}

fn without_separators(text: &str) -> String {
    text.replace(|letter: char| letter.is_whitespace() || letter == '-', "")
}

impl Default for Covers {
    fn default() -> Self {
        // An even multiplier would forget all but the last 32 characters.
        let multipliers = [0, 1].map(|seed| RandomState::new().hash_one(seed) as i32 | 1);
        let (secrets, selectors, unmatched) = Default::default();
        Self { multipliers, secrets, selectors, unmatched, registered: None, applied_to: None }
    }
}

impl Covers {
    pub fn mask(&mut self, selectors: &[String]) {
        (self.selectors, self.unmatched) = (selectors.to_vec(), selectors.to_vec());
    }

    pub fn add(&mut self, secret: &str) {
        let secret = without_separators(secret);
        if secret.chars().count() >= MIN_SECRET_LEN && !self.secrets.contains(&secret) {
            self.secrets.push(secret);
            self.applied_to = None;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty() && self.selectors.is_empty()
    }

    pub fn is_secret(&self, text: &str) -> bool {
        self.secrets.contains(&without_separators(text))
    }

    pub fn has_secret_in(&self, text: &str) -> bool {
        let joined = without_separators(text);
        self.is_secret(text)
            || self.secrets.iter().any(|known| known.len() >= MIN_INSIDE_WORDS && joined.contains(known))
    }

    pub fn selector_matched(&mut self, selector: &str) {
        self.unmatched.retain(|unmatched| unmatched != selector);
    }

    pub fn unmatched_selectors(&self) -> &[String] {
        &self.unmatched
    }

    fn message(&self, secrets: &[String]) -> CoverList {
        let fingerprint = |secret: &String| {
            let hash = |multiplier: i32| {
                secret.encode_utf16().fold(0, |sum: i32, unit| sum.wrapping_mul(multiplier).wrapping_add(unit.into()))
            };
            (secret.encode_utf16().count(), hash(self.multipliers[0]), hash(self.multipliers[1]))
        };
        let fingerprints: Vec<_> = secrets.iter().map(fingerprint).collect();
        CoverList { multipliers: self.multipliers, fingerprints, selectors: self.selectors.clone() }
    }

    pub fn all(&self) -> CoverList {
        self.message(&self.secrets)
    }

    /// What new documents have not been told of yet.
    pub fn take_unregistered(&mut self) -> Option<CoverList> {
        if self.is_empty() || self.registered == Some(self.secrets.len()) {
            return None;
        }
        let from = self.registered.replace(self.secrets.len()).unwrap_or(0);
        Some(self.message(&self.secrets[from..]))
    }
}
