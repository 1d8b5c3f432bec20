//! Sets of pixels, as rectangles.

/// A rectangle. `right` and `bottom` are exclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Patch {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Patch {
    pub fn new(left: impl Into<i32>, top: impl Into<i32>, width: impl Into<i32>, height: impl Into<i32>) -> Self {
        let (left, top) = (left.into(), top.into());
        Self { left, top, right: left + width.into(), bottom: top + height.into() }
    }

    pub fn pixels(self) -> i64 {
        i64::from((self.right - self.left).max(0)) * i64::from((self.bottom - self.top).max(0))
    }

    pub fn within(self, other: Self) -> Option<Self> {
        let shared = Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        };
        (shared.pixels() > 0).then_some(shared)
    }

    pub fn without(self, hole: Self) -> Vec<Self> {
        let Some(hole) = hole.within(self) else { return vec![self] };
        let sides = [
            Self { bottom: hole.top, ..self },
            Self { top: hole.bottom, ..self },
            Self { left: self.left, right: hole.left, ..hole },
            Self { left: hole.right, right: self.right, ..hole },
        ];
        sides.into_iter().filter(|side| side.pixels() > 0).collect()
    }
}
