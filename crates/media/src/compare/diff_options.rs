//! How two pictures of footage are held against each other, pixel by pixel.

use clickcast_model::{Result, evidence::PixelBox, geometry::Size};

use super::pictures::{self, Difference, Group, Rules, Tolerance};
use crate::{
    Picture,
    area::{Area, area_of, box_of},
    scan::noise::{CODEC_PEAK, LOSSLESS_PEAK},
};

#[derive(Debug, Clone)]
pub struct DiffOptions {
    pub size: Size,
    /// Pixels per CSS pixel.
    pub scale: f64,
    pub rules: Rules,
}

impl DiffOptions {
    pub fn new(size: Size, scale: f64, lossless: bool) -> Self {
        let (threshold, tolerance) =
            if lossless { (LOSSLESS_PEAK, Tolerance::AntiAliasing) } else { (CODEC_PEAK, Tolerance::Codec) };
        Self { size, scale, rules: Rules { threshold, tolerance, ..Rules::default() } }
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
