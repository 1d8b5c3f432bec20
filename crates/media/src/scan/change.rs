//! The summary of a frame's changes that outlives its pixels: where it changed, and a sketch of how.

use std::ops::{Add, Sub};

use super::{noise::MAX_TINT, tile::Blocks};
use crate::area::Area;

const BUCKETS: usize = 32;

/// A random projection of an image difference onto a few numbers. Sketches add up as the differences do, so those of a
/// change and of its reversal sum to zero.
#[derive(Clone, Copy, Default)]
pub struct Sketch([f32; BUCKETS]);

impl Sketch {
    pub fn add_tile(&mut self, tile: usize, blocks: Blocks) {
        let mut bits = (tile as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        for block in blocks {
            bits = (bits ^ bits >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            self.0[(bits >> 59) as usize] += f32::from(if bits >> 58 & 1 == 0 { block } else { -block });
        }
    }

    fn dot(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }

    pub fn size(&self) -> f32 {
        self.dot(self).sqrt()
    }

    /// The cosine similarity: 1 for the same change, -1 for its reversal, and about 0 for an unrelated one.
    pub fn likeness(&self, other: &Self) -> f32 {
        self.dot(other) / (self.size() * other.size()).max(1.0)
    }
}

impl Add for Sketch {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] + other.0[at]))
    }
}

impl Sub for Sketch {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] - other.0[at]))
    }
}

/// Neighbouring tiles that changed in one frame.
#[derive(Clone, Copy)]
pub struct Change {
    pub frame: usize,
    pub area: Area,
    pub sketch: Sketch,
    /// How many pixels changed.
    pub pixels: usize,
    /// The sums of the rises and of the falls in brightness.
    pub brightened: f32,
    pub darkened: f32,
    /// How many tiles changed after a rest, and how many went back to how they had rested.
    pub left_rest: usize,
    pub restored: usize,
    /// How far its content moved, right and down, if that explains it.
    pub moved: Option<[isize; 2]>,
    /// Whether the change is barely above codec noise.
    pub faint: bool,
    pub caret_shaped: bool,
    /// Whether it was split from the animation or the scrolling around it.
    pub apart: bool,
}

impl Change {
    /// Whether it only tints its pixels. New text or a tick changes them by more.
    pub fn is_tint(&self) -> bool {
        self.mean_level() < MAX_TINT
    }

    /// By how many levels its pixels changed in brightness, on average.
    pub fn mean_level(&self) -> f32 {
        (self.brightened + self.darkened) / self.pixels.max(1) as f32
    }
}

pub fn pixels(area: Area) -> usize {
    area.width() * area.height()
}

pub fn near(a: Area, b: Area, gap: usize) -> bool {
    a.grown(gap).overlaps(b)
}

/// The share of `part` that lies in `whole`.
pub fn share_inside(part: Area, whole: Area) -> f32 {
    pixels(part.intersection(whole)) as f32 / pixels(part).max(1) as f32
}

/// Whether two boxes are much the same, give or take a codec's blur.
pub fn same_place(a: Area, b: Area) -> bool {
    share_inside(a, b.grown(8)).min(share_inside(b, a.grown(8))) > 0.6
}

pub fn median<T: Copy + PartialOrd>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    values.get(values.len() / 2).copied()
}
