//! A scan's clear changes, frame by frame.

use clickcast_model::geometry::Size;

use super::pictures::{self, tile_area, tile_count};
use crate::{
    area::Area,
    scan::{Scan, tile::TileSet},
};

/// A frame that shows something new.
#[derive(Debug, Clone)]
pub struct Change {
    pub time: f64,
    /// Their numbers hold for a scan of the whole picture.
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
    pub fn of(scan: &Scan) -> Self {
        let (clear, size): (Vec<_>, _) = (scan.clear_changes().collect(), scan.size);
        let changes = clear.chunk_by(|a, b| a.frame == b.frame).map(|changes| {
            let parts: Vec<_> = changes.iter().map(|change| (change.area, change.pixels as u64)).collect();
            let (_, tiles) = &scan.tiles[scan.tiles.partition_point(|(frame, _)| *frame < changes[0].frame)];
            let tiles = tiles.iter().filter(|&tile| parts.iter().any(|part| part.0.overlaps(tile_area(size, tile))));
            Change { time: scan.times[changes[0].frame], tiles: TileSet::new(tile_count(size), tiles), parts }
        });
        Self { start: scan.start, end: scan.end, size, changes: changes.collect() }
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
