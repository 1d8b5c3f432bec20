//! Motion estimation: whether changed tiles show what the previous frame showed somewhere else.

use super::{
    noise::{is_traceable, move_tolerance},
    tile::{Gaps, SIDE, Tile, count_over},
};
use crate::{area::Area, footage::yuv::Yuv};

const PROBES: usize = 12;
const SAMPLES: usize = 48;
const MAX_SIDEWAYS: usize = 320;

pub struct Pair<'a> {
    pub before: &'a Yuv,
    pub now: &'a Yuv,
    pub bounds: Area,
    pub is_lossless: bool,
}

impl Pair<'_> {
    /// The move, along one axis and within `reach`, that explains most of the tiles at `corners`, and where they lie.
    pub fn displacement(&self, corners: &[[usize; 2]], reach: Area) -> Option<([isize; 2], Area)> {
        let spread = corners.iter().step_by(corners.len().div_ceil(SAMPLES * 2).max(1));
        let samples: Vec<_> = spread
            .map(|&[x, y]| ([x, y], Tile::read(self.now, self.bounds, x, y)))
            .filter(|(_, tile)| is_traceable(tile, self.is_lossless))
            .collect();
        if samples.len() < 3 {
            return None;
        }
        let probes = samples.iter().step_by(samples.len().div_ceil(PROBES));
        let mut candidates: Vec<_> =
            probes.flat_map(|(corner, tile)| self.best_matches(*corner, tile, reach)).collect();
        candidates.sort_by_key(|&[dx, dy]| (dx.abs() + dy.abs(), dx, dy));
        candidates.dedup();
        let support = |by| {
            let explained = samples.iter().filter(move |(corner, tile)| {
                self.moved_gaps(*corner, tile, by)
                    .is_some_and(|gaps| count_over(&gaps, move_tolerance(tile, self.is_lossless)) < 4)
            });
            explained.map(|&([left, top], _)| Area { left, top, right: left + SIDE, bottom: top + SIDE })
        };
        // Of equals, the last wins: the shortest move.
        let tally = candidates.into_iter().rev().map(|by| (by, support(by).count()));
        let (by, votes) = tally.max_by_key(|&(_, votes)| votes)?;
        let convincing = votes >= 3 && votes * 5 >= samples.len() * 2 && votes > support([0, 0]).count() * 3 / 2;
        Some((by, support(by).reduce(Area::union).filter(|_| convincing)?))
    }

    /// A tile's differences from its source, given a move. `None` if the source is outside the image.
    pub fn moved_gaps(&self, corner: [usize; 2], tile: &Tile, by: [isize; 2]) -> Option<Gaps> {
        let [x, y] = self.source(corner, by)?;
        Some(tile.luma_gaps(&Tile::read(self.before, self.bounds, x, y)))
    }

    fn source(&self, [x, y]: [usize; 2], [dx, dy]: [isize; 2]) -> Option<[usize; 2]> {
        let (x, y) = (x.checked_add_signed(-dx)?, y.checked_add_signed(-dy)?);
        let Area { left, top, right, bottom } = self.bounds;
        (x >= left && y >= top && x + SIDE <= right && y + SIDE <= bottom).then_some([x, y])
    }

    /// The best vertical and the best horizontal match, where they are any good.
    fn best_matches(&self, corner: [usize; 2], tile: &Tile, reach: Area) -> impl Iterator<Item = [isize; 2]> {
        let worst = u32::from(tile.contrast()) * 16;
        [([0, 1], reach.height()), ([1, 0], reach.width().min(MAX_SIDEWAYS))].into_iter().filter_map(
            move |(axis, reach)| {
                let mut best = (worst, None);
                for by in (1..=reach as isize).flat_map(|far| [far, -far]).map(|far| axis.map(|unit| unit * far)) {
                    if let Some(cost) = self.source(corner, by).and_then(|source| self.cost(tile, source, best.0)) {
                        best = (cost, Some(by));
                        if cost == 0 {
                            break;
                        }
                    }
                }
                best.1
            },
        )
    }

    /// The sum of differences, if it is under `limit`.
    fn cost(&self, tile: &Tile, [x, y]: [usize; 2], limit: u32) -> Option<u32> {
        tile.luma.as_chunks::<SIDE>().0.iter().enumerate().try_fold(0, |cost, (row, own)| {
            let other = self.before.bytes()[self.before.offset(0, y + row) + x..].first_chunk::<SIDE>()?;
            let sum: u32 = own.iter().zip(other).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
            Some(cost + sum).filter(|&cost| cost < limit)
        })
    }
}
