//! Rectangles of whole pixels.

use std::ops::Range;

use clickcast_model::{evidence::PixelBox, geometry::Size};

/// A rectangle of whole pixels. `right` and `bottom` are exclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Area {
    pub left: usize,
    pub top: usize,
    pub right: usize,
    pub bottom: usize,
}

pub fn area_of(region: PixelBox) -> Area {
    let [x, y, width, height] = region.map(|value| value as usize);
    Area { left: x, top: y, right: x + width, bottom: y + height }
}

pub fn box_of(area: Area) -> PixelBox {
    [area.left, area.top, area.width(), area.height()].map(|length| length as u32)
}

impl Area {
    pub fn whole(size: Size) -> Self {
        Self { left: 0, top: 0, right: size.width as usize, bottom: size.height as usize }
    }

    pub fn width(self) -> usize {
        self.right.saturating_sub(self.left)
    }

    pub fn height(self) -> usize {
        self.bottom.saturating_sub(self.top)
    }

    pub fn size(self) -> Size {
        Size { width: self.width() as u32, height: self.height() as u32 }
    }

    pub fn is_empty(self) -> bool {
        self.width() == 0 || self.height() == 0
    }

    pub fn rows(self) -> Range<usize> {
        self.top..self.bottom
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    #[must_use]
    pub fn grown(self, by: usize) -> Self {
        Self {
            left: self.left.saturating_sub(by),
            top: self.top.saturating_sub(by),
            right: self.right + by,
            bottom: self.bottom + by,
        }
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }
}
