//! Where two pictures differ. Equal rows cost one `memcmp`, and single pixels are read only in tiles that changed.

use clickcast_model::{evidence::PixelBox, geometry::Size};

use crate::{
    Picture,
    area::{Area, area_of, box_of},
};

/// The side of the tiles by which changes are gathered into regions. They are the scanner's.
pub const TILE: usize = crate::scan::tile::SIDE;
/// How far a codec's ringing spreads from an edge.
const RINGING: usize = 4;
/// The threshold for a flat area of a lossless picture. Dithering and rounding stay within it.
pub const FILL_THRESHOLD: u8 = 2;
/// How many pixels in a line have to change alike to be a fill or a border, and not noise.
const FILL_RUN: usize = 12;

/// Which differences over the threshold are tolerated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tolerance {
    #[default]
    None,
    /// Up to half the contrast that both pictures have among the pixel's eight neighbours.
    AntiAliasing,
    /// Up to half the contrast that both have around the tile, and tiles with under three changed pixels.
    Codec,
}

#[derive(Debug, Clone, Default)]
pub struct Rules {
    /// A pixel has changed when one of its channels differs by more than this.
    pub threshold: u8,
    /// A lower threshold for pixels that change alike along a line, as those of a background or a border do.
    pub fill_threshold: Option<u8>,
    pub ignore: Vec<PixelBox>,
    pub tolerance: Tolerance,
    /// Regions with a smaller box are not listed, though their pixels count.
    pub min_area: usize,
}

impl Rules {
    fn lowest_threshold(&self) -> u8 {
        self.fill_threshold.map_or(self.threshold, |fill| fill.min(self.threshold))
    }
}

/// The changed pixels of one tile: a bit for each, in a word for each row.
#[derive(Debug, Clone)]
struct TileDiff {
    tile: usize,
    rows: [u32; TILE],
}

impl TileDiff {
    fn count(&self) -> u64 {
        self.rows.iter().map(|row| u64::from(row.count_ones())).sum()
    }

    fn bounds(&self, size: Size) -> Area {
        let Area { left, top, .. } = tile_area(size, self.tile);
        let columns = self.rows.iter().fold(0, |all, row| all | row);
        Area {
            left: left + columns.trailing_zeros() as usize,
            right: left + (u32::BITS - columns.leading_zeros()) as usize,
            top: top + self.rows.iter().position(|&row| row != 0).unwrap_or(0),
            bottom: top + self.rows.iter().rposition(|&row| row != 0).map_or(0, |last| last + 1),
        }
    }
}

/// Changed tiles that touch, at an edge or a corner.
#[derive(Debug, Clone)]
pub struct Group {
    pub bounds: Area,
    pub pixels: u64,
    pub tiles: Vec<usize>,
}

#[derive(Debug, Clone)]
pub struct Difference {
    size: Size,
    min_area: usize,
    /// In order of tile.
    patches: Vec<TileDiff>,
}

fn columns(size: Size) -> usize {
    (size.width as usize).div_ceil(TILE)
}

pub fn tile_count(size: Size) -> usize {
    columns(size) * (size.height as usize).div_ceil(TILE)
}

pub fn tile_area(size: Size, tile: usize) -> Area {
    let (left, top) = (tile % columns(size) * TILE, tile / columns(size) * TILE);
    Area { left, top, right: left + TILE, bottom: top + TILE }.intersection(Area::whole(size))
}

/// Pictures of different sizes differ in every pixel of `after`.
pub fn compare(before: &Picture, after: &Picture, rules: &Rules) -> Difference {
    let size = after.size();
    let mut difference = Difference { size, min_area: rules.min_area, patches: Vec::new() };
    if before.size() != size {
        let whole = |tile| {
            let area = tile_area(size, tile);
            TileDiff { tile, rows: std::array::from_fn(|y| if y < area.height() { bits(0, area.width()) } else { 0 }) }
        };
        return Difference { min_area: 0, patches: (0..tile_count(size)).map(whole).collect(), ..difference };
    }
    let whole = Area::whole(size);
    let mut peaks = vec![0_u8; whole.width() * 3];
    for (band, top) in whole.rows().step_by(TILE).enumerate() {
        let mut touched = false;
        for y in top..(top + TILE).min(whole.bottom) {
            let (old, new) = (before.row(whole, y).as_flattened(), after.row(whole, y).as_flattened());
            if old != new {
                touched = true;
                for ((peak, old), new) in peaks.iter_mut().zip(old).zip(new) {
                    *peak = (*peak).max(old.abs_diff(*new));
                }
            }
        }
        if touched {
            for (column, peaks) in peaks.chunks(TILE * 3).enumerate() {
                if peaks.iter().fold(0, |most, &peak| peak.max(most)) > rules.lowest_threshold() {
                    difference.patches.extend(patch(before, after, band * columns(size) + column, rules));
                }
            }
            peaks.fill(0);
        }
    }
    difference
}

fn bits(from: usize, to: usize) -> u32 {
    (1 << to) - (1 << from)
}

/// The largest difference in any channel.
pub fn distance(old: [u8; 3], new: [u8; 3]) -> u8 {
    old[0].abs_diff(new[0]).max(old[1].abs_diff(new[1])).max(old[2].abs_diff(new[2]))
}

/// The widest range that one channel has in `area`.
fn contrast(picture: &Picture, area: Area) -> u8 {
    let area = area.intersection(Area::whole(picture.size()));
    let (mut low, mut high) = ([u8::MAX; 3], [0; 3]);
    for pixel in area.rows().flat_map(|y| picture.row(area, y)) {
        for channel in 0..3 {
            low[channel] = low[channel].min(pixel[channel]);
            high[channel] = high[channel].max(pixel[channel]);
        }
    }
    distance(low, high)
}

/// Whether two pictures of one size agree in a tile.
pub(super) fn same_tile(before: &Picture, after: &Picture, tile: usize, rules: &Rules) -> bool {
    patch(before, after, tile, rules).is_none()
}

fn patch(before: &Picture, after: &Picture, tile: usize, rules: &Rules) -> Option<TileDiff> {
    let area = tile_area(after.size(), tile);
    let allowance = |around: Area| contrast(before, around).min(contrast(after, around)) / 2;
    let (threshold, least) = match rules.tolerance {
        Tolerance::Codec => (rules.threshold.max(allowance(area.grown(RINGING))), 3),
        _ => (rules.threshold, 1),
    };
    let mut rows = [0; TILE];
    for (row, y) in rows.iter_mut().zip(area.rows()) {
        let (old, new) = (before.row(area, y), after.row(area, y));
        if old != new {
            let changed = old.iter().zip(new).map(|(&old, &new)| u32::from(distance(old, new) > threshold));
            *row = changed.enumerate().fold(0, |row, (x, changed)| row | changed << x);
            if rules.lowest_threshold() < rules.threshold {
                for (x, (&old, &new)) in old.iter().zip(new).enumerate() {
                    let distance = distance(old, new);
                    let is_faint = distance > rules.lowest_threshold() && distance <= threshold;
                    let pixel = Area { left: area.left + x, top: y, right: area.left + x + 1, bottom: y + 1 };
                    if is_faint && is_fill(before, after, pixel.left, y) && distance > allowance(pixel.grown(1)) {
                        *row |= 1 << x;
                    }
                }
            }
        }
    }
    for ignored in rules.ignore.iter().map(|&ignored| area_of(ignored).intersection(area)) {
        if !ignored.is_empty() {
            let hidden = bits(ignored.left - area.left, ignored.right - area.left);
            ignored.rows().for_each(|y| rows[y - area.top] &= !hidden);
        }
    }
    if rules.tolerance == Tolerance::AntiAliasing {
        for (row, y) in rows.iter_mut().zip(area.rows()) {
            for bit in set_bits(*row) {
                let pixel = Area { left: area.left + bit, top: y, right: area.left + bit + 1, bottom: y + 1 };
                // No allowance is over half the range, so larger differences need no look at their neighbours.
                let distance = distance(before.row(pixel, y)[0], after.row(pixel, y)[0]);
                if distance <= u8::MAX / 2 && distance <= allowance(pixel.grown(1)) {
                    *row &= !(1 << bit);
                }
            }
        }
    }
    Some(TileDiff { tile, rows }).filter(|patch| patch.count() >= least)
}

/// Whether the pixel lies in a row or a column of `FILL_RUN` pixels that have all changed as it has.
fn is_fill(before: &Picture, after: &Picture, x: usize, y: usize) -> bool {
    let (old, new, whole) = (before.pixels(), after.pixels(), Area::whole(after.size()));
    let change = |x: usize, y: usize| -> [i16; 3] {
        let at = y * whole.right + x;
        std::array::from_fn(|channel| i16::from(new[at][channel]) - i16::from(old[at][channel]))
    };
    let own = change(x, y);
    let run = |at: usize, end: usize, change_at: &dyn Fn(usize) -> [i16; 3]| {
        let is_alike = |other: &usize| change_at(*other).iter().zip(own).all(|(other, own)| (other - own).abs() <= 1);
        let ahead = (at..end).take(FILL_RUN).take_while(is_alike).count();
        ahead + (0..at).rev().take(FILL_RUN - ahead).take_while(is_alike).count() >= FILL_RUN
    };
    run(x, whole.right, &|x| change(x, y)) || run(y, whole.bottom, &|y| change(x, y))
}

fn set_bits(mut word: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}

impl Difference {
    pub fn is_empty(&self) -> bool {
        self.patches.is_empty()
    }

    pub fn changed_pixels(&self) -> u64 {
        self.patches.iter().map(TileDiff::count).sum()
    }

    /// The changed pixels as a percentage of all pixels, ignored ones included.
    pub fn changed_percent(&self) -> f64 {
        100.0 * self.changed_pixels() as f64 / (f64::from(self.size.width) * f64::from(self.size.height))
    }

    /// The tiles that hold changes, in order.
    pub fn tiles(&self) -> impl Iterator<Item = usize> {
        self.patches.iter().map(|patch| patch.tile)
    }

    /// How two other pictures of the same size differ in these tiles alone.
    #[must_use]
    pub fn again(&self, before: &Picture, after: &Picture, rules: &Rules) -> Self {
        let patches = self.tiles().filter_map(|tile| patch(before, after, tile, rules)).collect();
        Self { size: self.size, min_area: self.min_area, patches }
    }

    pub fn holds(&self, tile: usize) -> bool {
        self.patches.binary_search_by_key(&tile, |patch| patch.tile).is_ok()
    }

    pub fn retain_tiles(&mut self, mut keep: impl FnMut(usize) -> bool) {
        self.patches.retain(|patch| keep(patch.tile));
    }

    pub fn groups(&self) -> Vec<Group> {
        let (columns, total) = (columns(self.size), tile_count(self.size));
        let mut waiting = vec![None; if self.is_empty() { 0 } else { total }];
        self.patches.iter().for_each(|patch| waiting[patch.tile] = Some(patch));
        let mut groups = Vec::new();
        for seed in &self.patches {
            let Some(seed) = waiting[seed.tile].take() else { continue };
            let mut group = Group { bounds: seed.bounds(self.size), pixels: 0, tiles: Vec::new() };
            let mut reached = vec![seed];
            while let Some(patch) = reached.pop() {
                group.bounds = group.bounds.union(patch.bounds(self.size));
                group.pixels += patch.count();
                group.tiles.push(patch.tile);
                let (column, row) = (patch.tile % columns, patch.tile / columns);
                for y in row.saturating_sub(1)..(row + 2).min(total / columns) {
                    let beside = column.saturating_sub(1)..(column + 2).min(columns);
                    reached.extend(beside.filter_map(|x| waiting[y * columns + x].take()));
                }
            }
            groups.push(group);
        }
        groups
    }

    /// The tight box of each group, from top to bottom and then from left to right.
    pub fn regions(&self) -> Vec<PixelBox> {
        let bounds = self.groups().into_iter().map(|group| group.bounds);
        let mut regions: Vec<_> =
            bounds.filter(|area| area.width() * area.height() >= self.min_area).map(box_of).collect();
        regions.sort_unstable_by_key(|&[x, y, ..]| (y, x));
        regions
    }

    /// The changed pixels in red on a pale grey `after`, so that they stand out whatever the page's colours.
    pub fn highlighted(&self, after: &Picture) -> Picture {
        let mut picture = after.clone();
        let whole = Area::whole(after.size());
        for y in whole.rows() {
            for pixel in picture.row_mut(whole, y) {
                let [red, green, blue] = pixel.map(u16::from);
                *pixel = [192 + ((red + 2 * green + blue) / 16) as u8; 3];
            }
        }
        for patch in &self.patches {
            let area = tile_area(self.size, patch.tile).intersection(whole);
            for (&row, y) in patch.rows.iter().zip(area.rows()) {
                let pixels = picture.row_mut(area, y);
                let width = pixels.len();
                set_bits(row).take_while(|&x| x < width).for_each(|x| pixels[x] = [0xd0, 0, 0]);
            }
        }
        picture
    }
}

/// Draws around `area`, and inside it where the picture ends.
pub(crate) fn outline(picture: &mut Picture, area: Area, width: usize, color: [u8; 3]) {
    let outer = area.grown(width).intersection(Area::whole(picture.size()));
    let sides = [
        Area { bottom: outer.top + width, ..outer },
        Area { top: outer.bottom.saturating_sub(width), ..outer },
        Area { right: outer.left + width, ..outer },
        Area { left: outer.right.saturating_sub(width), ..outer },
    ];
    for side in sides.map(|side| side.intersection(outer)).into_iter().filter(|side| !side.is_empty()) {
        side.rows().for_each(|y| picture.row_mut(side, y).fill(color));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn painted(size: Size, boxes: &[(PixelBox, [u8; 3])]) -> Picture {
        let mut picture = Picture::filled(size, [255; 3]).unwrap();
        for &(place, color) in boxes {
            let area = area_of(place);
            area.rows().for_each(|y| picture.row_mut(area, y).fill(color));
        }
        picture
    }

    const SIZE: Size = Size { width: 205, height: 103 };

    #[test]
    fn counts_what_a_plain_loop_counts() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let size = Size { width: rng.u32(1..70), height: rng.u32(1..70) };
            let old: Vec<_> = (0..size.width * size.height * 3).map(|_| rng.u8(..)).collect();
            let new = old.iter().map(|&value| if rng.u8(..) < 4 { rng.u8(..) } else { value }).collect();
            let [before, after] = [old, new].map(|rgb| Picture::from_rgb(size, rgb).unwrap());
            let [x, y, width, height] = std::array::from_fn(|_| rng.u32(0..50));
            let rules = Rules { threshold: rng.u8(..), ignore: vec![[x, y, width, height]], ..Rules::default() };
            let expected = (0..).zip(before.pixels().iter().zip(after.pixels())).filter(|(at, (old, new))| {
                let ignored =
                    (x..x + width).contains(&(at % size.width)) && (y..y + height).contains(&(at / size.width));
                !ignored && (0..3).any(|channel| old[channel].abs_diff(new[channel]) > rules.threshold)
            });
            assert_eq!(compare(&before, &after, &rules).changed_pixels(), expected.count() as u64);
        }
    }

    #[test]
    fn joins_tiles_at_corners_and_lists_no_small_region() {
        let boxes = [[150, 90, 55, 13], [10, 10, 4, 4], [30, 30, 4, 4], [100, 5, 5, 7]].map(|place| (place, [0; 3]));
        let rules = Rules { min_area: 36, ..Rules::default() };
        let after = painted(SIZE, &boxes);
        let difference = compare(&painted(SIZE, &[]), &after, &rules);
        assert_eq!(difference.regions(), [[10, 10, 24, 24], [150, 90, 55, 13]]);
        assert_eq!(difference.changed_pixels(), 55 * 13 + 32 + 35);
    }

    #[test]
    fn finds_any_faint_fill_or_border_but_no_faint_noise() {
        let mut rng = fastrand::Rng::with_seed(2);
        let rules = Rules { threshold: 24, fill_threshold: Some(FILL_THRESHOLD), ..Rules::default() };
        let blank = painted(SIZE, &[]);
        for _ in 0..100 {
            let (long, short) = (rng.u32(12..50), rng.u32(1..50));
            let (width, height) = if rng.bool() { (long, short) } else { (short, long) };
            let place = [rng.u32(0..150), rng.u32(0..50), width, height];
            let filled = painted(SIZE, &[(place, [255 - rng.u8(3..=24), 255 - rng.u8(..=24), 255])]);
            assert_eq!(compare(&blank, &filled, &rules).changed_pixels(), u64::from(width * height));
            let noise = (0..SIZE.width * SIZE.height * 3).map(|_| 255 - rng.u8(..=24)).collect();
            assert!(compare(&blank, &Picture::from_rgb(SIZE, noise).unwrap(), &rules).is_empty());
        }
    }

    #[test]
    fn other_sizes_differ_everywhere() {
        let difference = compare(&painted(Size { width: 9, height: 9 }, &[]), &painted(SIZE, &[]), &Rules::default());
        assert_eq!((difference.changed_percent(), difference.regions()), (100.0, vec![[0, 0, 205, 103]]));
    }

    #[test]
    fn forgives_a_softer_edge_but_no_faint_new_thing() {
        let edge = |grey| vec![([10, 10, 20, 20], [0; 3]), ([30, 10, 1, 20], [grey; 3])];
        let after = [edge(160), vec![([100, 50, 8, 8], [235; 3])]].concat();
        let rules = Rules { threshold: 8, tolerance: Tolerance::AntiAliasing, ..Rules::default() };
        assert_eq!(compare(&painted(SIZE, &edge(100)), &painted(SIZE, &after), &rules).regions(), [[100, 50, 8, 8]]);
    }
}
