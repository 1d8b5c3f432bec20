//! Compares each frame with the one before, tile by tile.

use std::ops::Range;

use clickcast_model::{evidence::Span, geometry::Size};

use super::{
    Scan,
    displacement::Pair,
    noise::{self, Certainty, Deviation},
    regions::{Hit, Regions},
    thumbnails::{SAMPLE_CELLS, Samples, Thumbnail},
    tile::{Blocks, HALF, SIDE, Tile, TileSet, bounds_over, count_over, means},
};
use crate::{
    area::Area,
    footage::{Footage, Notes, yuv::Yuv},
};

pub struct Scanner {
    scan: Scan,
    columns: usize,
    before: Yuv,
    cells: Vec<Cell>,
    regions: Regions,
    /// The last frame that changed.
    shown: usize,
    pub ignored: Vec<Area>,
    /// By how much that frame changed the means of the tiles, from 0 to 1.
    pub amount: f64,
}

struct Cell {
    /// The tile as it was when it last counted as changed.
    settled: Tile,
    blocks: Blocks,
    means: [u8; 6],
    ranges: [[u8; 2]; 3],
    contrast: u8,
    /// The tile's current difference from `settled`, less the drift of its mean.
    noise: u8,
}

impl Cell {
    fn new(settled: Tile) -> Self {
        let (blocks, ranges) = (settled.blocks(), settled.ranges());
        let contrast = ranges.map(|[least, most]| most - least).into_iter().fold(0, u8::max);
        Self { blocks, means: means(&blocks), ranges, contrast, settled, noise: 0 }
    }
}

impl Scanner {
    /// `bounds` starts on an even row and column.
    pub fn new(size: Size, bounds: Area, scale: f64, is_lossless: bool) -> Self {
        let (times, blank, changes, tiles, faint, content) = Default::default();
        let (start, end, first, samples, notes) = (0.0, 0.0, 0, Samples::default(), Notes::default());
        Self {
            scan: Scan {
                start,
                end,
                first,
                size,
                bounds,
                is_lossless,
                times,
                blank,
                changes,
                tiles,
                faint,
                content,
                samples,
                notes,
            },
            columns: bounds.width().div_ceil(SIDE),
            before: Yuv::new(size),
            cells: Vec::new(),
            regions: Regions::new(bounds, scale),
            shown: 0,
            ignored: Vec::new(),
            amount: 0.0,
        }
    }

    pub fn frames(&self) -> usize {
        self.scan.times.len()
    }

    /// Gives whether the frame changed. The first has.
    pub fn push(&mut self, time: f64, now: &Yuv) -> bool {
        let frame = self.frames();
        self.scan.times.push(time);
        if frame == 0 {
            let tiles = 0..self.columns * self.scan.bounds.height().div_ceil(SIDE);
            self.cells = tiles.map(|index| Cell::new(self.tile(now, index))).collect();
            self.before.clone_from(now);
            self.survey(frame);
            return true;
        }
        let (dirty, runs) = self.dirty(now);
        let changed = if self.scan.is_lossless { self.exact_changes(now, &dirty) } else { self.changes(now, &dirty) };
        let has_changed = !changed.is_empty();
        if has_changed {
            self.offer_sample(time);
            (self.shown, self.amount) = (frame, 0.0);
            let hits: Vec<_> = changed.into_iter().filter_map(|changed| self.accept(changed)).collect();
            if !hits.is_empty() {
                let Scan { bounds, is_lossless, ref mut tiles, ref mut changes, .. } = self.scan;
                tiles.push((frame, TileSet::new(self.cells.len(), hits.iter().map(|hit| hit.index))));
                self.regions.add(frame, time, hits, &Pair { before: &self.before, now, bounds, is_lossless }, changes);
            }
            self.survey(frame);
        } else {
            self.scan.blank.push(self.scan.blank[frame - 1]);
        }
        for run in runs {
            self.before.bytes_mut()[run.clone()].copy_from_slice(&now.bytes()[run]);
        }
        has_changed
    }

    /// Ends the scan of `span`, whose frames have all been pushed.
    pub fn finish(mut self, footage: &Footage, span: Span, notes: Notes) -> Scan {
        self.offer_sample(f64::INFINITY);
        let last = self.scan.times[self.frames() - 1];
        let end = span.to.map_or(footage.end(), |to| to.min(footage.end())).max(last);
        let start = span.from.map_or(footage.start(), |from| from.max(footage.start())).min(end);
        let changes = noise::without_carets(&self.scan.changes);
        Scan { start, end, first: footage.frames_in(span).start, changes, notes, ..self.scan }
    }

    fn offer_sample(&mut self, until: f64) {
        let mut samples = std::mem::take(&mut self.scan.samples);
        samples.offer(self.shown, [self.scan.times[self.shown], until], || self.thumbnail(SAMPLE_CELLS));
        self.scan.samples = samples;
    }

    /// The picture now, in about `max_cells` cells at most.
    pub fn thumbnail(&self, max_cells: usize) -> Thumbnail {
        let side = (self.cells.len() as f64 / max_cells as f64).sqrt().ceil() as usize;
        if side == 1 {
            return Thumbnail(self.cells.iter().map(|cell| cell.means).collect::<Vec<_>>().into_flattened());
        }
        let mut cells = Vec::new();
        for band in self.cells.chunks(self.columns * side) {
            let mut sums = vec![([0_u32; 6], 0); self.columns.div_ceil(side)];
            for row in band.chunks(self.columns) {
                for ((sum, count), tiles) in sums.iter_mut().zip(row.chunks(side)) {
                    tiles.iter().for_each(|tile| *sum = std::array::from_fn(|at| sum[at] + u32::from(tile.means[at])));
                    *count += tiles.len() as u32;
                }
            }
            cells.extend(sums.into_iter().map(|(sum, count)| sum.map(|sum| (sum / count) as u8)));
        }
        Thumbnail(cells.into_flattened())
    }

    fn area(&self, index: usize) -> Area {
        let bounds = self.scan.bounds;
        let (left, top) = (bounds.left + index % self.columns * SIDE, bounds.top + index / self.columns * SIDE);
        Area { left, top, right: left + SIDE, bottom: top + SIDE }.intersection(bounds)
    }

    fn tile(&self, frame: &Yuv, index: usize) -> Tile {
        let Area { left, top, .. } = self.area(index);
        Tile::read(frame, self.scan.bounds, left, top)
    }

    /// The tiles, and the runs of bytes, that differ at all from the frame before.
    fn dirty(&self, now: &Yuv) -> (Vec<usize>, Vec<Range<usize>>) {
        let (mut marks, mut runs) = (vec![false; self.cells.len()], Vec::new());
        let Area { left, top, right, bottom } = self.scan.bounds;
        now.each_changed_row(|plane, y, columns| {
            let step = if plane == 0 { 1 } else { 2 };
            let (side, origin, end) = (SIDE / step, left / step, columns.end.min(right.div_ceil(step)));
            let column = columns.start.saturating_sub(origin) / side;
            if !(top / step..bottom.div_ceil(step)).contains(&y) || origin + column * side >= end {
                return;
            }
            let run = now.offset(plane, y) + origin + column * side..now.offset(plane, y) + end;
            let (old, new) = (&self.before.bytes()[run.clone()], &now.bytes()[run.clone()]);
            if old != new {
                let marks = &mut marks[(y * step - top) / SIDE * self.columns + column..];
                if plane == 0 {
                    mark::<SIDE>(old, new, marks)
                } else {
                    mark::<HALF>(old, new, marks)
                }
                runs.push(run);
            }
        });
        ((0..marks.len()).filter(|&index| marks[index]).collect(), runs)
    }

    fn exact_changes(&mut self, now: &Yuv, dirty: &[usize]) -> Vec<Changed> {
        let (mut changed, mut faint) = (Vec::new(), None::<Area>);
        for &index in dirty {
            let (tile, settled) = (self.tile(now, index), &self.cells[index].settled);
            let peak = tile.peak(settled);
            if noise::has_changed_exactly(&tile, settled, peak) {
                changed.push(Changed { index, tile, peak, certainty: Certainty::Clear });
            } else {
                faint = Some(faint.map_or(self.area(index), |area| area.union(self.area(index))));
            }
        }
        self.scan.faint.extend(faint.map(|area| (self.scan.times.len() - 1, area)));
        changed
    }

    fn changes(&mut self, now: &Yuv, dirty: &[usize]) -> Vec<Changed> {
        let mut doubtful = Vec::new();
        for &index in dirty {
            let tile = self.tile(now, index);
            let cell = &mut self.cells[index];
            let deviation = Deviation::new(&tile, &cell.settled, cell.contrast);
            cell.noise = deviation.noise();
            if deviation.may_be_change() {
                doubtful.push((index, tile, deviation));
            }
        }
        let noise = if doubtful.is_empty() { 0 } else { self.noise() };
        let judge = |(index, tile, deviation): (usize, Tile, Deviation)| {
            let before = || self.tile(&self.before, index);
            let certainty = deviation.judge(&tile, &self.cells[index].settled, noise, before)?;
            Some(Changed { index, tile, peak: deviation.peak, certainty })
        };
        doubtful.into_iter().filter_map(judge).collect()
    }

    /// Settles the tile anew. `None` if its change is ignored.
    fn accept(&mut self, Changed { index, tile, peak, certainty }: Changed) -> Option<Hit> {
        let (whole, total) = (self.area(index), self.cells.len());
        let (old, gaps) = (&self.cells[index], tile.gaps(&self.cells[index].settled));
        let around =
            |limit| bounds_over(&gaps, limit, whole.left, whole.top).map_or(whole, |area| area.intersection(whole));
        let limit = if self.scan.is_lossless { peak / 8 } else { peak / 3 };
        let (area, cell) = (around(limit), Cell::new(tile));
        let hit = Hit {
            index,
            corner: [whole.left, whole.top],
            area,
            core: around(peak / 2),
            pixels: count_over(&gaps, limit),
            peak,
            faint: certainty == Certainty::Faint,
            blocks: std::array::from_fn(|at| cell.blocks[at] - old.blocks[at]),
            left_rest: false,
            restored: false,
        };
        let moved: u32 = cell.means.iter().zip(old.means).map(|(new, old)| u32::from(new.abs_diff(old))).sum();
        self.amount += f64::from(moved) / (255 * 6 * total) as f64;
        self.cells[index] = cell;
        (!self.ignored.iter().any(|ignored| ignored.intersection(area) == area)).then_some(hit)
    }

    /// The codec's current noise level, measured in detailed tiles and assumed for the whole image.
    fn noise(&self) -> u8 {
        let textured = self.cells.iter().filter(|cell| cell.contrast >= noise::TEXTURED);
        let mut levels: Vec<_> = textured.map(|cell| cell.noise).collect();
        let rank = levels.len() * 3 / 4;
        if levels.is_empty() { 0 } else { (*levels.select_nth_unstable(rank).1).min(noise::MAX_NOISE) }
    }

    /// Records whether the frame is blank, and the box of all that differs from its bottom right corner's colour.
    fn survey(&mut self, frame: usize) {
        let (slack, margin) = (noise::blank_slack(self.scan.is_lossless), self.cells[self.cells.len() - 1].ranges);
        let is_painted = |cell: &Cell| {
            !(0..3).all(|plane| cell.ranges[plane].iter().all(|level| level.abs_diff(margin[plane][0]) <= slack))
        };
        let painted = |(row, cells): (usize, &[Cell])| {
            let [first, last] = [cells.iter().position(is_painted)?, cells.iter().rposition(is_painted)?];
            Some(self.area(row * self.columns + first).union(self.area(row * self.columns + last)))
        };
        let content = self.cells.chunks(self.columns).enumerate().filter_map(painted).reduce(Area::union);
        self.scan.blank.push(content.is_none());
        if let Some(area) = content.filter(|area| self.scan.content.last().is_none_or(|(_, last)| last != area)) {
            self.scan.content.push((frame, area));
        }
    }
}

struct Changed {
    index: usize,
    tile: Tile,
    peak: u8,
    certainty: Certainty,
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
