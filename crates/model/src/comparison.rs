//! How two recordings differ. Times are seconds on each one's own clock, and boxes are in the first one's pixels.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{evidence::PixelBox, geometry::Size};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum AlignBy {
    #[default]
    Auto,
    Events,
    Motion,
    Start,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Alignment {
    /// What was used, which is never `auto`.
    pub by: AlignBy,
    /// From 0 to 1: how much of what happened has a counterpart on the other side.
    pub confidence: f64,
    pub sure: bool,
    /// Times in before and in after that answer to each other.
    pub anchors: Vec<[f64; 2]>,
}

/// Two frames that differ.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "DifferingPair")]
pub struct Pair {
    pub before_time: f64,
    pub after_time: f64,
    /// The first and last of after's sampled times that show this difference.
    pub seen: [f64; 2],
    pub changed_pixels: u64,
    pub changed_pct: f64,
    pub regions: Vec<PixelBox>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Comparison {
    pub same: bool,
    pub size: Size,
    pub alignment: Alignment,
    /// How many moments were compared.
    pub sampled: usize,
    /// The largest share of a settled frame that was ignored, or in motion on both sides.
    pub left_out_pct: f64,
    /// The worst first.
    pub differences: Vec<Pair>,
    pub warnings: Vec<String>,
}
