//! Gathering a frame's changed tiles into regions, with scrolling and running animations set apart.

use super::{
    change::{Change, Sketch, pixels},
    displacement::Pair,
    noise::{is_caret_shaped, unexplained_level},
    tile::{Blocks, Gaps, SIDE, Tile, bounds_over, count_over},
};
use crate::area::Area;

/// Tiles this far apart, in tiles, belong to one region.
const BRIDGE: usize = 3;
/// The maximum regions in a frame. More are merged into one, which bounds memory.
const MAX_REGIONS: usize = 24;
/// A tile is busy once it has changed this often with no longer pause.
const BUSY: (u8, f64) = (3, 0.25);
/// A tile has rested once it has not changed for this many seconds.
const REST: f64 = 0.45;

/// A tile that changed.
#[derive(Clone, Copy)]
pub struct Hit {
    pub index: usize,
    pub corner: [usize; 2],
    pub area: Area,
    /// The part of `area` that changed most.
    pub core: Area,
    pub pixels: usize,
    pub peak: u8,
    pub faint: bool,
    pub blocks: Blocks,
    pub left_rest: bool,
    pub restored: bool,
}

/// What a tile has done since it last rested.
#[derive(Clone, Copy)]
struct History {
    /// How many times in a row it changed, and when last.
    count: u8,
    last: f64,
    /// Its difference from how it rested, and the greatest size of that.
    away: Blocks,
    furthest: u32,
}

impl History {
    /// Notes in `hit` how it relates to the tile's rest.
    fn follow(&mut self, hit: &mut Hit, time: f64) {
        if time - self.last > REST {
            (self.away, self.furthest) = ([0; 18], 0);
        }
        self.away = std::array::from_fn(|at| self.away[at] + hit.blocks[at]);
        let distance = self.away.iter().map(|block| u32::from(block.unsigned_abs())).sum();
        (hit.left_rest, hit.restored) = (self.furthest == 0, distance * 4 < self.furthest);
        self.furthest = self.furthest.max(distance);
        if hit.restored {
            (self.away, self.furthest) = ([0; 18], 0);
        }
    }
}

pub struct Regions {
    bounds: Area,
    columns: usize,
    scale: f64,
    histories: Vec<History>,
    overlays: Vec<Overlay>,
}

/// A change that a scroll did not explain. If it stays put as the scroll goes on, it lies over the page.
struct Overlay {
    /// The change, held back until the overlay has stayed put, if it could also be content scrolling into view.
    unproven: Option<Change>,
    tiles: Vec<usize>,
    stayed: bool,
}

impl Overlay {
    fn changed_share(&self, hits: &[Hit]) -> f32 {
        let changed = self.tiles.iter().filter(|&&tile| hits.binary_search_by_key(&tile, |hit| hit.index).is_ok());
        changed.count() as f32 / self.tiles.len() as f32
    }
}

impl Regions {
    pub fn new(bounds: Area, scale: f64) -> Self {
        let columns = bounds.width().div_ceil(SIDE);
        let history = History { count: 0, last: f64::MIN, away: [0; 18], furthest: 0 };
        let histories = vec![history; columns * bounds.height().div_ceil(SIDE)];
        Self { bounds, columns, scale, histories, overlays: Vec::new() }
    }

    /// Adds a frame's regions to `changes`. `hits` is in reading order, and not empty.
    pub fn add(&mut self, frame: usize, time: f64, mut hits: Vec<Hit>, pair: &Pair, changes: &mut Vec<Change>) {
        hits.iter_mut().for_each(|hit| self.histories[hit.index].follow(hit, time));
        let mut whole = self.change(frame, &hits);
        if hits.len() >= 40 && pixels(whole.area) * 4 >= pixels(self.bounds) {
            let moved = pair.displacement(&corners(&hits), whole.area);
            whole.moved = moved.filter(|&(_, area)| pixels(area) * 6 >= pixels(self.bounds)).map(|(by, _)| by);
        }
        if let Some(by) = whole.moved {
            // A scroll heats no tile, or what came just after it would be taken for an animation.
            hits.iter().for_each(|hit| {
                self.histories[hit.index] = History { count: 0, last: time, ..self.histories[hit.index] }
            });
            let (gone, hits) = self.follow_overlays(frame, hits, changes);
            whole.sketch = gone.iter().fold(whole.sketch, |rest, overlay| rest - overlay.sketch);
            self.subtract(whole, by, &hits, pair, changes);
            changes.extend(gone);
            return;
        }
        self.overlays.retain(|overlay| overlay.stayed && overlay.changed_share(&hits) < 0.5);
        let groups = self.groups(&hits);
        if groups.len() > MAX_REGIONS {
            changes.push(whole);
        } else {
            let busy = self.busy(time);
            for group in groups {
                let (running, fresh): (Vec<_>, Vec<_>) = group.iter().partition(|hit| busy[hit.index]);
                if running.len() >= 2 && fresh.len() >= 16 {
                    changes.push(self.change(frame, &running));
                    changes.push(Change { apart: true, ..self.change(frame, &fresh) });
                } else {
                    let change = self.change(frame, &group);
                    let moved = pair.displacement(&corners(&group), change.area).map(|(by, _)| by);
                    changes.push(Change { moved, ..change });
                }
            }
        }
        for hit in &hits {
            let History { count, last, .. } = &mut self.histories[hit.index];
            (*count, *last) = (if time - *last <= BUSY.1 { count.saturating_add(1) } else { 1 }, time);
        }
    }

    /// Tracks overlays during a scroll, and returns the changes of those that vanished, and the remaining hits. What an
    /// overlay uncovers has scrolled like the rest, so its vanishing shows only as its tiles changing again.
    fn follow_overlays(
        &mut self,
        frame: usize,
        mut hits: Vec<Hit>,
        changes: &mut Vec<Change>,
    ) -> (Vec<Change>, Vec<Hit>) {
        let mut gone = Vec::new();
        for mut overlay in std::mem::take(&mut self.overlays) {
            let bar = if overlay.stayed { 0.7 } else { 0.35 };
            if overlay.changed_share(&hits) <= bar {
                if let Some(change) = overlay.unproven.take() {
                    changes.insert(changes.partition_point(|other| other.frame <= change.frame), change);
                }
                self.overlays.push(Overlay { stayed: true, ..overlay });
            } else if overlay.stayed {
                let own: Vec<_> = hits.extract_if(.., |hit| overlay.tiles.contains(&hit.index)).collect();
                gone.push(Change { apart: true, ..self.change(frame, &own) });
            }
        }
        (gone, hits)
    }

    /// Adds the scroll, and whatever it does not explain.
    fn subtract(&mut self, mut scroll: Change, by: [isize; 2], hits: &[Hit], pair: &Pair, changes: &mut Vec<Change>) {
        let mut moving: Option<Area> = None;
        let mut rest = Vec::new();
        for hit in hits {
            let [x, y] = hit.corner;
            let tile = Tile::read(pair.now, self.bounds, x, y);
            let Some(moved) = pair.moved_gaps(hit.corner, &tile, by) else { continue };
            let limit = unexplained_level(&tile, pair.is_lossless);
            if count_over(&moved, limit) < 6 {
                moving = Some(moving.map_or(hit.area, |area| area.union(hit.area)));
                continue;
            }
            // A tile on the edge of a fixed bar is partly still and partly moving.
            let still = tile.luma_gaps(&Tile::read(pair.before, self.bounds, x, y));
            let gaps: Gaps = std::array::from_fn(|at| moved[at].min(still[at]));
            if let Some(area) = bounds_over(&gaps, limit, x, y).filter(|_| count_over(&gaps, limit) >= 6) {
                rest.push(Hit { area: area.intersection(self.bounds), ..*hit });
            }
        }
        let [dx, dy] = by.map(isize::unsigned_abs);
        // Content that scrolls in at the edge has no source in the previous frame.
        let mut inner = scroll.area;
        match by {
            [0, ..0] => inner.bottom = inner.bottom.saturating_sub(dy.min(2 * SIDE)),
            [0, _] => inner.top += dy.min(2 * SIDE),
            [..0, _] => inner.right = inner.right.saturating_sub(dx.min(2 * SIDE)),
            _ => inner.left += dx.min(2 * SIDE),
        }
        rest.retain_mut(|hit| {
            hit.area = hit.area.intersection(inner);
            !hit.area.is_empty()
        });
        let mut others = Vec::new();
        for group in self.groups(&rest).into_iter().take(MAX_REGIONS) {
            let change = Change { apart: true, ..self.change(scroll.frame, &group) };
            // Content also comes out from under anything fixed, in a band as thick as the move.
            let thick = if dx == 0 { change.area.height() > dy + 4 } else { change.area.width() > dx + 4 };
            others.extend(thick.then_some(change));
            if group.len() >= 8 && self.overlays.len() < MAX_REGIONS {
                let tiles = group.iter().map(|hit| hit.index).collect();
                self.overlays.push(Overlay { unproven: (!thick).then_some(change), tiles, stayed: false });
            }
        }
        if let Some(moving) = moving.filter(|_| !others.is_empty()) {
            scroll.area = moving;
        }
        scroll.sketch = others.iter().fold(scroll.sketch, |rest, other| rest - other.sketch);
        changes.push(scroll);
        changes.extend(others);
    }

    /// The tiles at and around those that keep changing.
    fn busy(&self, time: f64) -> Vec<bool> {
        let mut busy = vec![false; self.histories.len()];
        for (index, &History { count, last, .. }) in self.histories.iter().enumerate() {
            if count >= BUSY.0 && time - last <= BUSY.1 {
                self.around(index, 2).for_each(|row| busy[row].fill(true));
            }
        }
        busy
    }

    /// The tiles within `reach` of one, row by row.
    fn around(&self, index: usize, reach: usize) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let (columns, rows) = (self.columns, self.histories.len() / self.columns);
        let (x, y) = (index % columns, index / columns);
        (y.saturating_sub(reach)..(y + reach + 1).min(rows))
            .map(move |y| y * columns + x.saturating_sub(reach)..y * columns + (x + reach + 1).min(columns))
    }

    fn groups(&self, hits: &[Hit]) -> Vec<Vec<Hit>> {
        let mut waiting = vec![None; self.histories.len()];
        hits.iter().for_each(|hit| waiting[hit.index] = Some(hit));
        let mut groups = Vec::new();
        for hit in hits {
            let Some(first) = waiting[hit.index].take() else { continue };
            let (mut group, mut next) = (vec![*first], 0);
            while let Some(index) = group.get(next).map(|hit| hit.index) {
                for row in self.around(index, BRIDGE) {
                    group.extend(waiting[row].iter_mut().filter_map(Option::take));
                }
                next += 1;
            }
            groups.push(group);
        }
        groups
    }

    fn change(&self, frame: usize, hits: &[Hit]) -> Change {
        let mut sketch = Sketch::default();
        hits.iter().for_each(|hit| sketch.add_tile(hit.index, hit.blocks));
        let peak = hits.iter().map(|hit| hit.peak).fold(0, u8::max);
        let cores = hits.iter().filter(|hit| hit.peak >= peak / 2).map(|hit| hit.core);
        let core = cores.reduce(Area::union).unwrap_or(self.bounds);
        let area = hits.iter().map(|hit| hit.area).reduce(Area::union).unwrap_or(self.bounds);
        let levels = |sign: i16| {
            hits.iter()
                .map(|hit| f32::from(hit.blocks[..16].iter().map(|block| (block * sign).max(0) as u16).sum::<u16>()))
                .sum()
        };
        Change {
            frame,
            area,
            sketch,
            pixels: hits.iter().map(|hit| hit.pixels).sum(),
            brightened: levels(1),
            darkened: levels(-1),
            left_rest: hits.iter().filter(|hit| hit.left_rest).count(),
            restored: hits.iter().filter(|hit| hit.restored).count(),
            moved: None,
            faint: hits.iter().filter(|hit| !hit.faint).count() * 8 < hits.len(),
            caret_shaped: is_caret_shaped(core, self.scale) && core.grown(SIDE).intersection(area) == area,
            apart: false,
        }
    }
}

fn corners(hits: &[Hit]) -> Vec<[usize; 2]> {
    hits.iter().map(|hit| hit.corner).collect()
}
