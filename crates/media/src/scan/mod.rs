//! The one pass over the pixels of footage: when and where they changed by more than noise. Findings, `compare`,
//! `motion`, `wait_until_stable` and orbits all read its result. `noise.rs` has its thresholds.

pub(crate) mod change;
mod displacement;
pub(crate) mod noise;
mod regions;
mod scanner;
mod thumbnails;
pub(crate) mod tile;

use clickcast_model::{
    Error, Result,
    evidence::{PixelBox, Span},
    geometry::Size,
};
use tokio_util::sync::CancellationToken;

pub(crate) use self::scanner::Scanner;
use self::{change::Change, thumbnails::Samples, tile::TileSet};
pub use self::{change::median, thumbnails::Thumbnail};
use crate::{
    area::{Area, area_of},
    footage::{Footage, Notes, check},
};

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub span: Span,
    /// Only changes in this part of the picture count.
    pub region: Option<PixelBox>,
    pub ignore: Vec<PixelBox>,
    /// The size to which frames are scaled first.
    pub size: Option<Size>,
}

impl Options {
    pub fn within(span: Span, region: Option<PixelBox>) -> Self {
        Self { span, region, ..Self::default() }
    }
}

/// All that is known of the pixels once they have passed. Frame indices count from the first scanned frame.
pub struct Scan {
    pub start: f64,
    pub end: f64,
    /// The index in the footage of the first scanned frame.
    pub(crate) first: usize,
    pub(crate) size: Size,
    pub(crate) bounds: Area,
    pub(crate) is_lossless: bool,
    pub(crate) times: Vec<f64>,
    pub(crate) blank: Vec<bool>,
    /// In order of frame, without carets.
    pub(crate) changes: Vec<Change>,
    /// The changed tiles of each frame that has any.
    pub(crate) tiles: Vec<(usize, TileSet)>,
    /// In lossless footage: for each frame that has any, the box around differences that are under the threshold.
    pub(crate) faint: Vec<(usize, Area)>,
    /// The part of the picture inside its plain margins, for each frame in which that changed.
    pub(crate) content: Vec<(usize, Area)>,
    pub(crate) samples: Samples,
    pub(crate) notes: Notes,
}

impl Scan {
    pub fn new(footage: &Footage, options: &Options, cancel: &CancellationToken) -> Result<Self> {
        Self::watching(footage, options, cancel, |_, _| {})
    }

    /// Calls `visit` with the time of each frame that changed, and of the first.
    fn watching(
        footage: &Footage,
        options: &Options,
        cancel: &CancellationToken,
        mut visit: impl FnMut(f64, &Scanner),
    ) -> Result<Self> {
        let size = options.size.unwrap_or(footage.size());
        let mut scanner = Scanner::new(size, bounds(size, options.region)?, footage.scale(), footage.is_lossless());
        scanner.ignored = options.ignore.iter().copied().map(area_of).collect();
        let notes = footage.each_yuv(options.span, size, |index, frame| {
            check(cancel)?;
            if scanner.push(footage.time_of(index), frame) {
                visit(footage.time_of(index), &scanner);
            }
            Ok(())
        })?;
        Ok(scanner.finish(footage, options.span, notes))
    }

    /// The changes that a codec cannot have made.
    pub(crate) fn clear_changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| !change.faint)
    }

    /// Whether nothing changes, a blinking caret and codec noise apart.
    pub fn is_still(&self) -> bool {
        self.clear_changes().next().is_none()
    }
}

/// The area to scan. Chroma is stored for 2x2 blocks, so a region starts on an even row and column.
fn bounds(size: Size, region: Option<PixelBox>) -> Result<Area> {
    let Some(region @ [x, y, width, height]) = region else { return Ok(Area::whole(size)) };
    let area = area_of(region).intersection(Area::whole(size));
    if area.is_empty() {
        return Err(Error::invalid(format!(
            "the region of {width}x{height} at {x},{y} holds no part of the {}x{} picture",
            size.width, size.height
        )));
    }
    Ok(Area { left: area.left & !1, top: area.top & !1, ..area })
}

/// How much the whole picture changed in one frame.
#[derive(Debug, Clone)]
pub struct FrameChange {
    pub time: f64,
    /// From 0 to 1.
    pub amount: f64,
    /// The picture from then on.
    pub after: Thumbnail,
}

/// The span's first frame, with an amount of 0, and then each frame that differs from the one before.
pub fn frame_changes(footage: &Footage, options: &Options, cancel: &CancellationToken) -> Result<Vec<FrameChange>> {
    /// Every frame's thumbnail is kept, so it has few cells.
    const CELLS: usize = 400;
    let mut found = Vec::new();
    Scan::watching(footage, options, cancel, |time, scanner| {
        found.push(FrameChange { time, amount: scanner.amount, after: scanner.thumbnail(CELLS) });
    })?;
    Ok(found)
}
