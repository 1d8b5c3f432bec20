//! Diffs two lossless screenshots of a settled page, ignoring anti-aliasing, and draws the result.

use clickcast_model::evidence::PixelBox;

use super::pictures::{Difference, Group, Rules, Tolerance, compare, outline, same_tile};
use crate::{
    Picture,
    area::{Area, area_of},
};

/// The minimum pixels of a colour change. Fewer that shift one way are a rounded corner.
const MIN_RECOLOURED: u64 = 8;
/// The margin and width of each ring. Black and white edge the red, so that it shows on any colour.
const RINGS: [(usize, usize, [u8; 3]); 3] = [(2, 7, [0; 3]), (3, 5, [255; 3]), (4, 3, [0xff, 0x28, 0x28])];

/// The difference of two stills. A group of changed pixels is dropped only if anti-aliasing explains all of them.
pub fn changes(before: &Picture, after: &Picture, strict: Rules) -> Difference {
    let threshold = strict.threshold;
    let mut difference = compare(before, after, &strict);
    if before.size() != after.size() {
        return difference;
    }
    let lenient = Rules { tolerance: Tolerance::AntiAliasing, ..strict };
    let only_edges = |group: &Group| {
        group.tiles.iter().all(|&tile| same_tile(before, after, tile, &lenient))
            && !is_recoloured(before, after, group, threshold)
    };
    let mut forgiven: Vec<_> =
        difference.groups().into_iter().filter(only_edges).flat_map(|group| group.tiles).collect();
    forgiven.sort_unstable();
    difference.retain_tiles(|tile| forgiven.binary_search(&tile).is_err());
    difference
}

/// Whether a group is a colour change. Thin text is all edge, so a new colour would pass for anti-aliasing, but
/// anti-aliasing only moves intensity about, or stays between the colours that were there.
fn is_recoloured(before: &Picture, after: &Picture, group: &Group, threshold: u8) -> bool {
    let area = group.bounds.grown(1).intersection(Area::whole(after.size()));
    let in_channel = |channel: usize| {
        let (mut net, mut total, mut ranges) = (0_i64, 0_i64, [(u8::MAX, 0_u8); 2]);
        for (old, new) in area.rows().flat_map(|y| before.row(area, y).iter().zip(after.row(area, y))) {
            let change = i64::from(new[channel]) - i64::from(old[channel]);
            (net, total) = (net + change, total + change.abs());
            for ((low, high), value) in ranges.iter_mut().zip([old[channel], new[channel]]) {
                (*low, *high) = (value.min(*low), value.max(*high));
            }
        }
        let [old, new] = ranges;
        net.abs() * 5 > total * 4 && old.0.abs_diff(new.0).max(old.1.abs_diff(new.1)) > threshold
    };
    group.pixels >= MIN_RECOLOURED && (0..3).any(in_channel)
}

/// `after` with a ring around each region.
pub fn boxed(after: &Picture, regions: &[PixelBox]) -> Picture {
    let mut picture = after.clone();
    for (margin, width, color) in RINGS {
        for &region in regions {
            outline(&mut picture, area_of(region).grown(margin), width, color);
        }
    }
    picture
}
