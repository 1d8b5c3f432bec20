//! Which parts of a picture changed, in square tiles.

use clickcast_model::geometry::Size;

use crate::{Picture, area::Area};

/// The side of a tile, in pixels. Recordings on disk depend on it.
pub const TILE: usize = 32;

/// A set of the tiles of a picture, numbered row by row.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tiles {
    size: Size,
    bits: Vec<u8>,
}

impl Tiles {
    pub fn none(size: Size) -> Self {
        Self { size, bits: vec![0; Self::byte_len(size)] }
    }

    pub fn all(size: Size) -> Self {
        let mut tiles = Self::none(size);
        tiles.add_area(Area::whole(size));
        tiles
    }

    /// The tiles of `after` that differ from `before`: all of them, if the size changed.
    pub fn changed(before: &Picture, after: &Picture) -> Self {
        if before.size() != after.size() {
            return Self::all(after.size());
        }
        let mut tiles = Self::none(after.size());
        let whole = Area::whole(after.size());
        for y in whole.rows() {
            let (old, new) = (before.row(whole, y).as_flattened(), after.row(whole, y).as_flattened());
            if old == new {
                continue;
            }
            let first = y / TILE * tiles.columns();
            for (column, (old, new)) in old.chunks(TILE * 3).zip(new.chunks(TILE * 3)).enumerate() {
                if !tiles.contains(first + column) && old != new {
                    tiles.insert(first + column);
                }
            }
        }
        tiles
    }

    pub(crate) fn byte_len(size: Size) -> usize {
        ((size.width as usize).div_ceil(TILE) * (size.height as usize).div_ceil(TILE)).div_ceil(8)
    }

    pub(crate) fn from_bytes(size: Size, bytes: &[u8]) -> Self {
        let mut tiles = Self::none(size);
        tiles.bits.iter_mut().zip(bytes).for_each(|(bits, byte)| *bits = *byte);
        tiles
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bits
    }

    /// The size of the picture.
    pub fn size(&self) -> Size {
        self.size
    }

    pub fn columns(&self) -> usize {
        (self.size.width as usize).div_ceil(TILE)
    }

    pub fn total(&self) -> usize {
        self.columns() * (self.size.height as usize).div_ceil(TILE)
    }

    pub fn is_empty(&self) -> bool {
        self.bits.iter().all(|&bits| bits == 0)
    }

    pub fn contains(&self, tile: usize) -> bool {
        self.bits[tile / 8] & (1 << (tile % 8)) != 0
    }

    fn insert(&mut self, tile: usize) {
        self.bits[tile / 8] |= 1 << (tile % 8);
    }

    /// Adds every tile that `area` touches.
    pub fn add_area(&mut self, area: Area) {
        let area = area.intersection(Area::whole(self.size));
        if area.is_empty() {
            return;
        }
        for row in area.top / TILE..area.bottom.div_ceil(TILE) {
            for column in area.left / TILE..area.right.div_ceil(TILE) {
                self.insert(row * self.columns() + column);
            }
        }
    }

    /// Adds a set made for a picture of the same size.
    pub fn add(&mut self, other: &Self) {
        self.bits.iter_mut().zip(&other.bits).for_each(|(bits, other)| *bits |= other);
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        (0..self.total()).filter(|&tile| self.contains(tile))
    }

    /// The pixels of the set, with the neighbours in a row joined. They come from the top left, in reading order.
    pub fn areas(&self) -> Vec<Area> {
        let whole = Area::whole(self.size);
        let mut areas: Vec<Area> = Vec::new();
        for tile in self.iter() {
            let (left, top) = (tile % self.columns() * TILE, tile / self.columns() * TILE);
            let (right, bottom) = ((left + TILE).min(whole.right), (top + TILE).min(whole.bottom));
            match areas.last_mut() {
                Some(last) if last.top == top && last.right == left => last.right = right,
                _ => areas.push(Area { left, top, right, bottom }),
            }
        }
        areas
    }

    pub fn bounds(&self) -> Option<Area> {
        self.areas().into_iter().reduce(Area::union)
    }
}
