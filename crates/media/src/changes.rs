//! How much the whole picture changed from each frame to the next.

use clickcast_model::{
    Result,
    evidence::{PixelBox, Span},
};
use tokio_util::sync::CancellationToken;

use crate::{
    area::{Area, area_of},
    footage::{Footage, check, yuv::Yuv},
    present::region::whole,
};

/// Cells across and down. Averaging over a cell removes most of a codec's noise.
const FINE: (usize, usize) = (96, 64);
const COARSE: (usize, usize) = (24, 16);
/// Levels by which a cell may differ without having changed.
const LOSSY_NOISE: u8 = 3;
const LOSSLESS_NOISE: u8 = 0;

/// A picture, reduced to a few hundred numbers.
#[derive(Debug, Clone, Default)]
pub struct Thumbnail(pub Vec<u8>);

impl Thumbnail {
    /// The distance between two thumbnails, from 0 (identical) to 1.
    pub fn distance(&self, other: &Self) -> f64 {
        distance(&self.0, &other.0, 1)
    }
}

#[derive(Debug, Clone)]
pub struct Change {
    pub time: f64,
    /// From 0 to 1.
    pub amount: f64,
    /// The picture from then on.
    pub after: Thumbnail,
}

/// The span's first frame, with an amount of 0, and then each frame that differs from the one before.
pub fn changes(
    footage: &Footage,
    span: Span,
    region: Option<PixelBox>,
    cancel: &CancellationToken,
) -> Result<Vec<Change>> {
    let area = area_of(region.unwrap_or(whole(footage.size())));
    let noise = if footage.is_lossless() { LOSSLESS_NOISE } else { LOSSY_NOISE };
    let (mut found, mut before) = (Vec::new(), Vec::new());
    footage.each_yuv(span, |index, frame| {
        check(cancel)?;
        let cells = averages(frame, area, FINE);
        let amount = distance(&before, &cells, noise);
        if amount > 0.0 || found.is_empty() {
            let after = Thumbnail(averages(frame, area, COARSE));
            found.push(Change { time: footage.time_of(index), amount, after });
        }
        before = cells;
        Ok(())
    })?;
    Ok(found)
}

fn distance(one: &[u8], other: &[u8], noise: u8) -> f64 {
    let sum: u32 = one.iter().zip(other).map(|(a, b)| u32::from(a.abs_diff(*b).saturating_sub(noise))).sum();
    f64::from(sum) / (255 * one.len().max(1)) as f64
}

/// The mean of each cell of `area`, plane after plane.
fn averages(frame: &Yuv, area: Area, (across, down): (usize, usize)) -> Vec<u8> {
    let mut means = Vec::new();
    for (plane, step) in [(0, 1), (1, 2), (2, 2)] {
        let (left, right) = (area.left / step, area.right.div_ceil(step));
        let rows: Vec<_> = (area.top / step..area.bottom.div_ceil(step)).collect();
        for band in rows.chunks(rows.len().div_ceil(down)) {
            let mut columns = vec![0_u32; right - left];
            for &y in band {
                let row = &frame.bytes()[frame.offset(plane, y)..][left..right];
                columns.iter_mut().zip(row).for_each(|(sum, &value)| *sum = sum.wrapping_add(value.into()));
            }
            let cells = columns.chunks(columns.len().div_ceil(across));
            means.extend(cells.map(|cell| (cell.iter().sum::<u32>() / (cell.len() * band.len()) as u32) as u8));
        }
    }
    means
}
