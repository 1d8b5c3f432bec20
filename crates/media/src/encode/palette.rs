//! Choosing the colours of one GIF frame.

use std::collections::HashMap;

use quantette::{
    PaletteSize,
    deps::palette::Srgb,
    wu::{BinnerU8x3, WuU8x3},
};

pub type Rgb = [u8; 3];

/// Sampling strides. They are primes, so that the sample does not fall into step with the columns of a page.
const SAMPLE_STRIDES: [usize; 5] = [1, 7, 19, 53, 211];
const MAX_SAMPLE: usize = 60_000;
/// A colour that fills one part in this many is kept exactly, so that flat areas match from frame to frame.
const FLAT_SHARE: usize = 200;
const UNKNOWN: u8 = u8::MAX;

/// Up to 255 colours, which leaves an index for transparency.
pub struct Palette {
    /// Sorted.
    colors: Vec<Rgb>,
    /// The index of each of `colors`, by a hash of it.
    exact: Vec<u8>,
    /// The nearest colour to each cell of a 64x64x64 cube, filled as needed.
    cells: Vec<u8>,
}

impl Palette {
    pub fn new(pixels: &[Rgb], max_colors: u8) -> Self {
        let stride = SAMPLE_STRIDES.into_iter().find(|stride| pixels.len() / stride <= MAX_SAMPLE).unwrap_or(1009);
        let colors = distinct(pixels, max_colors.into()).unwrap_or_else(|| {
            let sample: Vec<Rgb> = pixels.iter().step_by(stride).copied().collect();
            quantise(sample, max_colors.into())
        });
        let mut exact = vec![UNKNOWN; 1 << 16];
        (0..=u8::MAX).zip(&colors).for_each(|(index, &color)| exact[hash(color)] = index);
        Self { colors, exact, cells: vec![UNKNOWN; 1 << 18] }
    }

    pub fn colors(&self) -> &[Rgb] {
        &self.colors
    }

    pub fn nearest(&mut self, color: Rgb) -> u8 {
        let known = self.exact[hash(color)];
        if known != UNKNOWN {
            return if self.colors[usize::from(known)] == color { known } else { search(&self.colors, color) };
        }
        let cell = &mut self.cells[color.iter().fold(0, |cell, &channel| cell << 6 | usize::from(channel >> 2))];
        if *cell == UNKNOWN {
            *cell = search(&self.colors, color.map(|channel| channel & !3 | 2));
        }
        *cell
    }
}

/// The squared distance.
pub fn distance(a: Rgb, b: Rgb) -> u32 {
    let along = |channel: usize| u32::from(a[channel].abs_diff(b[channel]));
    along(0) * along(0) + along(1) * along(1) + along(2) * along(2)
}

/// The nearest of `colors`, which are sorted. It looks outwards until red alone is too far off.
fn search(colors: &[Rgb], color: Rgb) -> u8 {
    let start = colors.partition_point(|candidate| candidate[0] < color[0]);
    // Packs the distance above the index, so that the minimum is the best match.
    let mut best = u32::MAX;
    let mut worth_going_on = |index: &usize| {
        best = best.min(distance(colors[*index], color) << 8 | *index as u32);
        let red = u32::from(colors[*index][0].abs_diff(color[0]));
        red * red < best >> 8
    };
    (start..colors.len()).take_while(&mut worth_going_on).for_each(drop);
    (0..start).rev().take_while(&mut worth_going_on).for_each(drop);
    best as u8
}

fn hash([r, g, b]: Rgb) -> usize {
    (u32::from_le_bytes([r, g, b, 0]).wrapping_mul(0x9E37_79B1) >> 16) as usize
}

/// Every colour of `pixels`, if there are few enough.
fn distinct(pixels: &[Rgb], limit: usize) -> Option<Vec<Rgb>> {
    let mut colors = Vec::new();
    for run in pixels.chunk_by(|a, b| a == b) {
        if let Err(position) = colors.binary_search(&run[0]) {
            if colors.len() == limit {
                return None;
            }
            colors.insert(position, run[0]);
        }
    }
    Some(colors)
}

fn quantise(sample: Vec<Rgb>, limit: usize) -> Vec<Rgb> {
    let mut counts: HashMap<Rgb, usize> = HashMap::new();
    for run in sample.chunk_by(|a, b| a == b).filter(|run| run.len() > 1) {
        *counts.entry(run[0]).or_default() += run.len();
    }
    let mut flat: Vec<_> = counts.into_iter().filter(|(_, count)| count * FLAT_SHARE >= sample.len()).collect();
    flat.sort_unstable_by_key(|&(color, count)| (std::cmp::Reverse(count), color));
    let mut colors: Vec<Rgb> = flat.into_iter().map(|(color, _)| color).take(limit / 8).collect();

    let rest: Vec<Srgb<u8>> = sample.into_iter().filter(|color| !colors.contains(color)).map(Srgb::from).collect();
    if let Ok(histogram) = WuU8x3::run_slice(&rest, BinnerU8x3::<32, 32, 32>::new()) {
        let chosen = histogram.palette(PaletteSize::from_u16_clamped((limit - colors.len()) as u16));
        colors.extend(chosen.iter().map(|&color| Rgb::from(color)));
    }
    colors.sort_unstable();
    fill_gaps(&mut colors, &rest, limit);
    colors
}

/// Fills spare palette slots with the worst-served colours. Wu's method leaves slots spare on a gradient.
fn fill_gaps(colors: &mut Vec<Rgb>, sample: &[Srgb<u8>], limit: usize) {
    for gap in [24, 12, 6, 2] {
        for color in sample.iter().step_by(sample.len() / 1500 + 1).map(|&color| Rgb::from(color)) {
            if colors.len() == limit {
                return;
            }
            if distance(colors[usize::from(search(colors, color))], color) > gap {
                colors.insert(colors.partition_point(|other| *other < color), color);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_finds_a_nearest_colour() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut color = || [random.u8(..), random.u8(..), random.u8(..)];
        for count in 1..=255 {
            let mut colors: Vec<Rgb> = std::iter::repeat_with(&mut color).take(count).collect();
            colors.sort_unstable();
            for wanted in std::iter::repeat_with(&mut color).take(20) {
                let least = colors.iter().map(|&candidate| distance(candidate, wanted)).min();
                assert_eq!(Some(distance(colors[usize::from(search(&colors, wanted))], wanted)), least);
            }
        }
    }
}
