//! All text that has been on screen, for `expect: {never}`. It stays in memory, and is never written or shown.

use std::collections::HashMap;

use clickcast_model::{Error, ErrorCode, Result};

const BUDGET_BYTES: usize = 64 << 20;
/// What an entry costs besides its text.
const ENTRY_BYTES: usize = 64;

#[derive(Default)]
pub struct TextHistory {
    /// When each text was first seen.
    texts: HashMap<String, f64>,
    bytes: usize,
}

/// Letter case, and the kind and length of spaces, make no difference. Nothing matches across a line break.
fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl TextHistory {
    pub fn add(&mut self, time: f64, text: &str) {
        for line in text.lines().map(folded) {
            if self.is_complete() && !self.texts.contains_key(&line) {
                self.bytes += line.len() + ENTRY_BYTES;
                self.texts.insert(line, time);
            }
        }
    }

    fn is_complete(&self) -> bool {
        self.bytes < BUDGET_BYTES
    }

    pub fn first_time(&self, text: &str) -> Result<Option<f64>> {
        let wanted = folded(text);
        let times = self.texts.iter().filter(|(line, _)| line.contains(&wanted)).map(|(_, time)| *time);
        match times.reduce(f64::min) {
            None if !self.is_complete() => Err(Error::new(
                ErrorCode::ExpectationFailed,
                "the page has shown too much text to say what it never showed",
            )),
            first => Ok(first),
        }
    }
}
