//! When and where footage changes, leaving out carets and codec noise.

use clickcast_model::{
    Result,
    evidence::{PixelBox, Span},
    geometry::Size,
};
use tokio_util::sync::CancellationToken;

use super::pictures::{self, Difference, Group, Rules, Tolerance, tile_area, tile_count};
use crate::{
    Picture,
    area::{Area, area_of, box_of},
    footage::Footage,
};

/// How pictures of some footage are compared.
#[derive(Debug, Clone)]
pub struct DiffOptions {
    pub size: Size,
    /// Pixels per CSS pixel.
    pub scale: f64,
    pub rules: Rules,
}

impl DiffOptions {
    pub fn new(size: Size, scale: f64, lossless: bool) -> Self {
        let (threshold, tolerance) = if lossless { (8, Tolerance::AntiAliasing) } else { (32, Tolerance::Codec) };
        Self { size, scale, rules: Rules { threshold, tolerance, ..Rules::default() } }
    }

    /// Options for detecting motion within one piece of footage, where even a sub-pixel move counts.
    pub fn watching(footage: &Footage, region: Option<PixelBox>) -> Self {
        let mut diff_options = Self::new(footage.size(), footage.scale(), footage.is_lossless());
        if footage.is_lossless() {
            diff_options.rules.tolerance = Tolerance::None;
        }
        diff_options.look_only_at(region);
        diff_options
    }

    pub fn look_only_at(&mut self, region: Option<PixelBox>) {
        let whole = Area::whole(self.size);
        if let Some(Area { left, top, right, bottom }) = region.map(area_of) {
            let outside = [
                Area { bottom: top, ..whole },
                Area { top: bottom, ..whole },
                Area { right: left, ..whole },
                Area { left: right, ..whole },
            ];
            self.rules.ignore.extend(outside.into_iter().filter(|area| !area.is_empty()).map(box_of));
        }
    }

    pub fn fit<'a>(&self, picture: &'a Picture) -> Result<std::borrow::Cow<'a, Picture>> {
        use std::borrow::Cow;
        Ok(if picture.size() == self.size { Cow::Borrowed(picture) } else { Cow::Owned(picture.resize(self.size)?) })
    }

    /// Whether a group is a caret: a solid upright bar, taller than a letter. A video's unknown scale may be up to 2.
    fn is_caret(&self, group: &Group, picture: &Picture) -> bool {
        let (width, height) = (group.bounds.width() as f64, group.bounds.height() as f64);
        let widest = if self.rules.tolerance == Tolerance::Codec { 4.0 } else { (2.0 * self.scale).ceil() };
        let solid = group.pixels as f64 >= (height * 0.9).max(width * height * 0.45);
        width <= widest && solid && (12.0..=80.0).contains(&(height / self.scale)) && stands_free(group.bounds, picture)
    }

    /// A frame's change, if any. Each tile is compared with its last changed state, so that a slow fade adds up.
    fn follow(&self, shown: &mut Picture, picture: &Picture, time: f64) -> Option<Change> {
        let difference = pictures::compare(shown, picture, &self.rules);
        difference.tiles().for_each(|tile| shown.copy_from(picture, tile_area(self.size, tile)));
        let groups: Vec<_> = difference.groups().into_iter().filter(|group| !self.is_caret(group, picture)).collect();
        let parts: Vec<_> = groups.iter().map(|group| (group.bounds, group.pixels)).collect();
        let tiles = groups.into_iter().flat_map(|group| group.tiles);
        (!parts.is_empty()).then(|| Change { time, tiles: TileSet::new(tile_count(self.size), tiles), parts })
    }

    pub fn without_carets(&self, mut difference: Difference, picture: &Picture) -> Difference {
        let carets = difference.groups().into_iter().filter(|group| self.is_caret(group, picture));
        let mut tiles: Vec<_> = carets.flat_map(|group| group.tiles).collect();
        tiles.sort_unstable();
        difference.retain_tiles(|tile| tiles.binary_search(&tile).is_err());
        difference
    }

    pub fn compare(&self, before: &Picture, after: &Picture) -> Difference {
        self.without_carets(pictures::compare(before, after, &self.rules), after)
    }
}

/// Whether a bar has the same background on both sides, as a caret has and the edge of a moving box has not.
fn stands_free(bar: Area, picture: &Picture) -> bool {
    const ALIKE: u8 = 12;
    let across = bar.grown(2).intersection(Area::whole(picture.size()));
    let rows = bar.rows().map(|y| picture.row(across, y));
    rows.filter(|row| pictures::distance(row[0], row[row.len() - 1]) <= ALIKE).count() * 4 >= bar.height()
}

#[derive(Debug, Clone, PartialEq)]
pub struct TileSet(Vec<u64>);

impl TileSet {
    pub fn new(total: usize, tiles: impl IntoIterator<Item = usize>) -> Self {
        let mut words = vec![0; total.div_ceil(64)];
        tiles.into_iter().for_each(|tile| words[tile / 64] |= 1 << (tile % 64));
        Self(words)
    }

    pub fn contains(&self, tile: usize) -> bool {
        self.0[tile / 64] >> (tile % 64) & 1 == 1
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        words.flat_map(|(at, word)| (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| at * 64 + bit))
    }

    /// The share of their tiles that both hold.
    pub fn likeness(&self, other: &Self) -> f64 {
        let (both, either) = self.0.iter().zip(&other.0).fold((0, 0), |(both, either), (own, other)| {
            (both + (own & other).count_ones(), either + (own | other).count_ones())
        });
        f64::from(both) / f64::from(either.max(1))
    }
}

/// A frame that shows something new.
#[derive(Debug, Clone)]
pub struct Change {
    pub time: f64,
    pub tiles: TileSet,
    /// The box of each group of tiles, and its number of changed pixels.
    pub parts: Vec<(Area, u64)>,
}

pub struct ChangeScan {
    pub start: f64,
    pub end: f64,
    pub size: Size,
    pub changes: Vec<Change>,
}

impl ChangeScan {
    pub fn new(footage: &Footage, span: Span, diff_options: &DiffOptions, cancel: &CancellationToken) -> Result<Self> {
        Self::through([diff_options], footage, span, cancel).map(|[survey]| survey)
    }

    /// One scan for each set of options, from a single pass over the footage.
    pub fn through<const N: usize>(
        option_sets: [&DiffOptions; N],
        footage: &Footage,
        span: Span,
        cancel: &CancellationToken,
    ) -> Result<[Self; N]> {
        let start = span.from.map_or(footage.start(), |from| from.max(footage.start()));
        let end = span.to.map_or(footage.end(), |to| to.min(footage.end())).max(start);
        let mut looks = option_sets.map(|diff_options| (diff_options, None::<Picture>, Vec::new()));
        footage.each_frame(span, cancel, |_, time, picture| {
            for (diff_options, shown, changes) in &mut looks {
                let picture = diff_options.fit(picture)?;
                match shown {
                    Some(shown) => changes.extend(diff_options.follow(shown, &picture, time)),
                    None => *shown = Some(picture.into_owned()),
                }
            }
            Ok(())
        })?;
        Ok(looks.map(|(diff_options, _, changes)| Self { start, end, size: diff_options.size, changes }))
    }

    /// The changes after `from`, up to and including `to`.
    pub fn between(&self, from: f64, to: f64) -> &[Change] {
        let until = |time| self.changes.partition_point(|change| change.time <= time);
        &self.changes[until(from).min(until(to))..until(to)]
    }

    /// How many changes touch a tile, up to three. An animation's soft fringe spills into the tiles beside it.
    pub fn touches(&self, tile: usize, from: f64, to: f64) -> usize {
        let (fringe, around) = (tile_area(self.size, tile).grown(3), tile_area(self.size, tile).grown(pictures::TILE));
        // A still tile well inside the box of a change, such as a card over a video, is no part of it.
        let reaches = |part: Area| part.overlaps(fringe) && part.intersection(around) != around;
        let touches = |change: &&Change| change.tiles.contains(tile) || change.parts.iter().any(|part| reaches(part.0));
        self.between(from, to).iter().filter(touches).take(3).count()
    }

    pub fn times(&self, tile: usize, from: f64, to: f64) -> impl DoubleEndedIterator<Item = f64> {
        self.between(from, to).iter().filter(move |change| change.tiles.contains(tile)).map(|change| change.time)
    }
}
