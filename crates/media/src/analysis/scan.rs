//! The one pass over the pixels: which tiles of each frame changed by more than noise.

use clickcast_model::geometry::Size;

use super::{
    change::Change,
    displacement::Pair,
    regions::{Hit, Regions},
    tile::{HALF, SIDE, Tile, bounds_over, count_over},
};
use crate::{area::Area, footage::yuv::Yuv};

/// A tile with this much contrast shows how noisy the codec is.
const TEXTURED: u8 = 24;

/// The scan's result: all that later stages know of the pixels. Frame indices count from the first scanned.
#[derive(Default)]
pub struct Trace {
    pub times: Vec<f64>,
    pub blank: Vec<bool>,
    pub changes: Vec<Change>,
    /// The part of the picture inside its plain margins, for each frame in which that changed.
    pub content: Vec<(usize, Area)>,
}

pub struct Scanner {
    bounds: Area,
    columns: usize,
    lossless: bool,
    before: Yuv,
    cells: Vec<Cell>,
    regions: Regions,
    pub trace: Trace,
}

struct Cell {
    /// The tile as it was when it last counted as changed, so that a slow fade adds up.
    settled: Tile,
    ranges: [[u8; 2]; 3],
    /// The tile's current difference from `settled`, less the drift of its mean.
    noise: u8,
}

impl Cell {
    fn new(settled: Tile) -> Self {
        Self { ranges: settled.ranges(), settled, noise: 0 }
    }

    fn contrast(&self) -> u8 {
        self.ranges.map(|[least, most]| most - least).into_iter().fold(0, u8::max)
    }
}

impl Scanner {
    /// `bounds` starts on an even row and column.
    pub fn new(size: Size, bounds: Area, scale: f64, lossless: bool) -> Self {
        Self {
            bounds,
            columns: bounds.width().div_ceil(SIDE),
            lossless,
            before: Yuv::new(size),
            cells: Vec::new(),
            regions: Regions::new(bounds, scale),
            trace: Trace::default(),
        }
    }

    pub fn push(&mut self, time: f64, now: &Yuv) {
        let frame = self.trace.times.len();
        self.trace.times.push(time);
        if frame == 0 {
            let tiles = 0..self.columns * self.bounds.height().div_ceil(SIDE);
            self.cells = tiles.map(|index| Cell::new(self.tile(now, index))).collect();
            self.before.clone_from(now);
            return self.survey(frame);
        }
        let (dirty, rows) = self.dirty(now);
        let hits = self.hits(now, &dirty);
        if hits.is_empty() {
            self.trace.blank.push(self.trace.blank[frame - 1]);
        } else {
            let pair = Pair { before: &self.before, now, bounds: self.bounds, lossless: self.lossless };
            self.regions.add(frame, time, hits, &pair, &mut self.trace.changes);
            self.survey(frame);
        }
        for row in rows {
            self.before.bytes_mut()[row.clone()].copy_from_slice(&now.bytes()[row]);
        }
    }

    fn corner(&self, index: usize) -> [usize; 2] {
        [self.bounds.left + index % self.columns * SIDE, self.bounds.top + index / self.columns * SIDE]
    }

    fn tile(&self, frame: &Yuv, index: usize) -> Tile {
        let [x, y] = self.corner(index);
        Tile::read(frame, self.bounds, x, y)
    }

    /// The tiles, and the rows of bytes, that differ at all from the frame before.
    fn dirty(&self, now: &Yuv) -> (Vec<usize>, Vec<std::ops::Range<usize>>) {
        let mut marks = vec![false; self.cells.len()];
        let mut rows = Vec::new();
        let Area { left, top, right, bottom } = self.bounds;
        for (plane, step) in [1, 2, 2].into_iter().enumerate() {
            for y in top / step..bottom.div_ceil(step) {
                let start = now.offset(plane, y);
                let row = start + left / step..start + right.div_ceil(step);
                let (old, new) = (&self.before.bytes()[row.clone()], &now.bytes()[row.clone()]);
                if now.may_differ(&row) && old != new {
                    let marks = &mut marks[(y * step - top) / SIDE * self.columns..][..self.columns];
                    if plane == 0 {
                        mark::<SIDE>(old, new, marks)
                    } else {
                        mark::<HALF>(old, new, marks)
                    }
                    rows.push(row);
                }
            }
        }
        ((0..marks.len()).filter(|&index| marks[index]).collect(), rows)
    }

    fn hits(&mut self, now: &Yuv, dirty: &[usize]) -> Vec<Hit> {
        let mut hits = Vec::new();
        let mut doubtful = Vec::new();
        for &index in dirty {
            let tile = self.tile(now, index);
            let cell = &mut self.cells[index];
            let peak = tile.peak(&cell.settled);
            if self.lossless {
                if peak >= 8 || (peak >= 2 && count_over(&tile.gaps(&cell.settled), 1) >= 3) {
                    hits.push(self.accept(index, tile, peak, false));
                }
            } else if peak < 4 {
                cell.noise = peak;
            } else {
                let (contrast, drift) = (cell.contrast().max(tile.contrast()), tile.drift(&cell.settled));
                // A difference that may be a real change is not counted as codec noise.
                cell.noise = if peak > (contrast / 3 * 2).max(32) { 0 } else { peak - drift };
                if peak > (contrast / 2).max(8) || drift >= 3 + contrast / 16 {
                    doubtful.push((index, tile, peak, contrast, drift));
                }
            }
        }
        let noise = if doubtful.is_empty() { 0 } else { self.noise() };
        for (index, tile, peak, contrast, drift) in doubtful {
            let over =
                |limit, least| peak > limit && count_over(&tile.gaps(&self.cells[index].settled), limit) >= least;
            // At a low bit rate, a codec takes up to two thirds off the contrast of small text.
            let blur = (u16::from(contrast) * (50 + u16::from(noise / 2).min(22)) / 100) as u8;
            let limit = blur.max(noise + noise / 2);
            let clear = drift > 12 + contrast / 8 || over(limit.max(32), 3);
            let tinted = drift >= 4 + contrast / 12 + noise / 5;
            if clear
                || tinted
                || over(limit.max(contrast / 5 * 3).max(10 + noise), 6)
                || is_written(&self.tile(&self.before, index), &tile, noise)
            {
                hits.push(self.accept(index, tile, peak, !clear));
            }
        }
        hits.sort_unstable_by_key(|hit| hit.index);
        hits
    }

    fn accept(&mut self, index: usize, tile: Tile, peak: u8, faint: bool) -> Hit {
        let corner @ [x, y] = self.corner(index);
        let settled = &self.cells[index].settled;
        let gaps = tile.gaps(settled);
        let around = |gaps, limit| bounds_over(gaps, limit, x, y).map(|area| area.intersection(self.bounds));
        let whole = Area { left: x, top: y, right: x + SIDE, bottom: y + SIDE }.intersection(self.bounds);
        let area = around(&gaps, if self.lossless { peak / 8 } else { peak / 3 }).unwrap_or(whole);
        let core = around(&gaps, peak / 2).unwrap_or(whole);
        let hit = Hit { index, corner, area, core, peak, faint, blocks: tile.block_changes(settled) };
        self.cells[index] = Cell::new(tile);
        hit
    }

    /// The codec's current noise level, measured in detailed tiles and assumed for the whole image.
    fn noise(&self) -> u8 {
        let textured = self.cells.iter().filter(|cell| cell.contrast() >= TEXTURED);
        let mut levels: Vec<_> = textured.map(|cell| cell.noise).collect();
        let rank = levels.len() * 3 / 4;
        if levels.is_empty() { 0 } else { (*levels.select_nth_unstable(rank).1).min(80) }
    }

    /// Records whether the frame is blank, and the box of all that differs from its bottom right corner's colour.
    fn survey(&mut self, frame: usize) {
        let slack = if self.lossless { 1 } else { 8 };
        let margin = self.cells[self.cells.len() - 1].ranges;
        let plain = |cell: &Cell| {
            (0..3).all(|plane| cell.ranges[plane].iter().all(|level| level.abs_diff(margin[plane][0]) <= slack))
        };
        let painted = self.cells.iter().enumerate().filter(|(_, cell)| !plain(cell)).map(|(index, _)| {
            let [left, top] = self.corner(index);
            Area { left, top, right: left + SIDE, bottom: top + SIDE }
        });
        let content = painted.reduce(Area::union).map(|area| area.intersection(self.bounds));
        self.trace.blank.push(content.is_none());
        if let Some(area) = content.filter(|area| self.trace.content.last().is_none_or(|(_, last)| last != area)) {
            self.trace.content.push((frame, area));
        }
    }
}

/// Whether pale text appeared on a plain tile, or left it. A codec may lose a pale line, but that is thinner.
fn is_written(before: &Tile, tile: &Tile, noise: u8) -> bool {
    let (plainer, richer) = (before.contrast().min(tile.contrast()), before.contrast().max(tile.contrast()));
    plainer <= (richer / 4).min(6) && richer >= 14 + noise / 8 && {
        let gaps = tile.gaps(before);
        let spread = bounds_over(&gaps, richer / 2, 0, 0).is_some_and(|area| area.width().min(area.height()) >= 5);
        spread && count_over(&gaps, richer / 3) >= 16
    }
}

fn mark<const N: usize>(old: &[u8], new: &[u8], marks: &mut [bool]) {
    let ((old, old_rest), (new, new_rest)) = (old.as_chunks::<N>(), new.as_chunks::<N>());
    for ((old, new), mark) in old.iter().zip(new).zip(marks.iter_mut()) {
        *mark |= old != new;
    }
    if old_rest != new_rest {
        marks[old.len()] = true;
    }
}
