//! What is a change and what is noise. Every threshold on the difference between two frames is here.
//!
//! Levels are those of 8-bit YUV. A tile is held against its state when it last changed, so a slow fade adds up.

use super::{
    change::{Change, near},
    tile::{Tile, bounds_over, count_over},
};
use crate::area::Area;

/// Lossless footage has no noise but rounding, by one level. One pixel counts if it is this far off.
pub const LOSSLESS_PEAK: u8 = 8;
const ROUNDING: u8 = 1;
/// Fewer pixels than this, just over a limit, are a stray.
const MIN_PIXELS: usize = 3;
/// A codec moves any pixel by less than this.
const CODEC_FLOOR: u8 = 4;
/// A codec does not move a pixel this far, unless its tile has more than twice that contrast.
pub const CODEC_PEAK: u8 = 32;
/// The side of the smallest block that a codec quantises.
const CODEC_BLOCK: usize = 4;
/// A codec blurs detail but keeps a tile's mean. The mean has clearly moved at the first, and faintly at the second.
const CLEAR_DRIFT: u8 = 12;
const FAINT_DRIFT: u8 = 4;
/// A faint change needs this many pixels, each over this level.
const FAINT_PIXELS: usize = 6;
const FAINT_PEAK: u8 = 10;
/// The share of a tile's contrast that a codec takes off small text, in percent: always, and at a low bit rate.
const BLUR: [u16; 2] = [50, 72];
/// Pale writing has at least this contrast, and a plain tile at most that.
const PALE_CONTRAST: u8 = 14;
const PLAIN_CONTRAST: u8 = 6;
/// A hover effect or a press changes its pixels by less than this, on average.
pub const MAX_TINT: f32 = 36.0;
/// A tile with this much contrast shows how noisy the codec is.
pub const TEXTURED: u8 = 24;
pub const MAX_NOISE: u8 = 80;
/// The levels within which a picture is all one colour.
pub const fn blank_slack(is_lossless: bool) -> u8 {
    if is_lossless { ROUNDING } else { 8 }
}
/// A thumbnail's cell has changed once it is over the first of these levels off, and wholly so at the second.
pub const THUMBNAIL_LEVELS: [u8; 2] = [2, 14];
/// A caret's height in CSS pixels. A video does not record its scale, and on a phone's screen a caret is thrice as big.
const CARET_HEIGHTS: std::ops::RangeInclusive<f64> = 9.0..=96.0;
const CARET_WIDTHS: [f64; 2] = [2.0, 8.0];

pub fn has_changed_exactly(tile: &Tile, settled: &Tile, peak: u8) -> bool {
    peak >= LOSSLESS_PEAK || (peak > ROUNDING && count_over(&tile.gaps(settled), ROUNDING) >= MIN_PIXELS)
}

/// How a tile of lossy footage differs from its settled state.
#[derive(Clone, Copy)]
pub struct Deviation {
    pub peak: u8,
    contrast: u8,
    drift: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    Clear,
    /// It is barely above the noise.
    Faint,
}

impl Deviation {
    pub fn new(tile: &Tile, settled: &Tile, settled_contrast: u8) -> Self {
        match tile.peak(settled) {
            peak @ ..CODEC_FLOOR => Self { peak, contrast: 0, drift: 0 },
            peak => Self { peak, contrast: settled_contrast.max(tile.contrast()), drift: tile.drift(settled) },
        }
    }

    /// What it says of the codec's noise. A difference that may be a real change says nothing.
    pub fn noise(self) -> u8 {
        if self.peak > (self.contrast / 3 * 2).max(CODEC_PEAK) { 0 } else { self.peak - self.drift }
    }

    /// A quick test, which every change passes.
    pub fn may_be_change(self) -> bool {
        self.peak > (self.contrast / 2).max(FAINT_PEAK - 2) || self.drift >= FAINT_DRIFT - 1 + self.contrast / 16
    }

    /// `noise` is the codec's, in this frame. `before` gives the tile in the previous frame.
    pub fn judge(self, tile: &Tile, settled: &Tile, noise: u8, before: impl Fn() -> Tile) -> Option<Certainty> {
        let Self { peak, contrast, drift } = self;
        let over = |limit, least| peak > limit && count_over(&tile.gaps(settled), limit) >= least;
        let blur = (u16::from(contrast) * (BLUR[0] + u16::from(noise / 2)).min(BLUR[1]) / 100) as u8;
        let limit = blur.max(noise + noise / 2);
        if drift > CLEAR_DRIFT + contrast / 8 || over(limit.max(CODEC_PEAK), MIN_PIXELS) {
            return Some(Certainty::Clear);
        }
        let is_faint = drift >= FAINT_DRIFT + contrast / 12 + noise / 5
            || over(limit.max(contrast / 5 * 3).max(FAINT_PEAK + noise), FAINT_PIXELS)
            || is_written(&before(), tile, noise);
        is_faint.then_some(Certainty::Faint)
    }
}

/// Whether pale text appeared on a plain tile, or left it. A codec may lose a pale line, but that is thinner.
fn is_written(before: &Tile, tile: &Tile, noise: u8) -> bool {
    let (plainer, richer) = (before.contrast().min(tile.contrast()), before.contrast().max(tile.contrast()));
    plainer <= (richer / 4).min(PLAIN_CONTRAST) && richer >= PALE_CONTRAST + noise / 8 && {
        let gaps = tile.gaps(before);
        let spread = bounds_over(&gaps, richer / 2, 0, 0).is_some_and(|area| area.width().min(area.height()) >= 5);
        spread && count_over(&gaps, richer / 3) >= 16
    }
}

/// Whether a change in lossy footage looks like an edge that was quantised anew, as at a key frame: one block, or a
/// weak hairline.
pub fn is_requantised(change: &Change) -> bool {
    let (width, height) = (change.area.width(), change.area.height());
    let is_hairline = width.max(height) >= 24 && (width.min(height) <= 2 || change.pixels * 2 <= (width + height) * 3);
    // A block has all its pixels off, and the stroke of a digit only some.
    let is_block = width.max(height) <= CODEC_BLOCK && change.pixels >= CODEC_BLOCK * CODEC_BLOCK * 3 / 4;
    is_block || (is_hairline && change.mean_level() < f32::from(CODEC_PEAK) * 1.75)
}

/// The maximum difference between a moved pixel and its source. Text that moves by part of a pixel is rasterised anew.
pub fn move_tolerance(tile: &Tile, is_lossless: bool) -> u8 {
    (tile.contrast() / 5 * 2).max(if is_lossless { 3 } else { 12 })
}

/// The minimum difference between a pixel and its source for which a scroll does not explain it.
pub fn unexplained_level(tile: &Tile, is_lossless: bool) -> u8 {
    move_tolerance(tile, is_lossless).max(if is_lossless { LOSSLESS_PEAK } else { 28 })
}

/// Whether a tile has the contrast to show where it came from.
pub fn is_traceable(tile: &Tile, is_lossless: bool) -> bool {
    tile.contrast() >= if is_lossless { 6 } else { 20 }
}

pub fn is_caret_shaped(area: Area, scale: f64) -> bool {
    let (width, height) = (area.width() as f64 / scale, area.height() as f64 / scale);
    CARET_HEIGHTS.contains(&height) && width <= (height / 6.0).clamp(CARET_WIDTHS[0], CARET_WIDTHS[1]).round()
}

/// Drops blinking carets. A growing bar or a moving edge has the same shape, but advances to the next column.
pub fn without_carets(changes: &[Change]) -> Vec<Change> {
    let is_caret = |position: usize, change: &Change| {
        let around = &changes[position.saturating_sub(24)..(position + 24).min(changes.len())];
        let beside = |side: fn(Area, Area) -> bool| {
            around
                .iter()
                .any(|other| other.caret_shaped && near(change.area, other.area, 3) && side(change.area, other.area))
        };
        let advances = || beside(|own, other| other.left < own.left) && beside(|own, other| other.right > own.right);
        let undone = || {
            around.iter().any(|other| {
                other.caret_shaped && other.sketch.likeness(&change.sketch) < -0.8 && near(change.area, other.area, 0)
            })
        };
        // A fading caret passes the threshold in pieces.
        let is_piece = || {
            around.iter().any(|other| {
                other.caret_shaped
                    && other.area.width() <= CARET_WIDTHS[1] as usize
                    && other.area.grown(2).intersection(change.area) == change.area
            })
        };
        if change.caret_shaped { !advances() || undone() } else { is_piece() }
    };
    changes
        .iter()
        .enumerate()
        .filter(|&(position, change)| !is_caret(position, change))
        .map(|(_, change)| *change)
        .collect()
}
