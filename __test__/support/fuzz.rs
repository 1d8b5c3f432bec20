//! Seeded mutation, for the Rust tests named `fuzz_…`. `FUZZ_SCALE` multiplies their rounds.
#![allow(dead_code, reason = "each crate includes this file, and uses a part of it")]

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

/// Runs `round` with each seed, and names the first that fails.
pub fn rounds(count: u64, mut round: impl FnMut(&mut Rng)) {
    let scale: u64 = std::env::var("FUZZ_SCALE").map_or(1, |scale| scale.parse().expect("FUZZ_SCALE is a number"));
    for seed in 0..count * scale {
        assert!(catch_unwind(AssertUnwindSafe(|| round(&mut Rng::with_seed(seed)))).is_ok(), "seed {seed}");
    }
}

/// `sample` with a few stretches removed, doubled, overwritten, or replaced by one of `words`.
pub fn bytes(random: &mut Rng, sample: &[u8], words: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..random.usize(1..5) {
        let start = random.usize(..=bytes.len());
        let longest = if random.bool() { 2 } else { 24 };
        let end = bytes.len().min(start + random.usize(..=longest));
        let replacement = match random.u8(..8) {
            0 => Vec::new(),
            1 => bytes[start..end].repeat(random.usize(2..6)),
            2 => (start..end).map(|_| random.u8(..)).collect(),
            _ => random.choice(words).map_or_else(Vec::new, |word| word.as_ref().to_vec()),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// One of `samples`, damaged.
pub fn text(random: &mut Rng, samples: &[&str], words: &[&str]) -> String {
    let sample = samples[random.usize(..samples.len())];
    String::from_utf8_lossy(&bytes(random, sample.as_bytes(), words)).into_owned()
}
