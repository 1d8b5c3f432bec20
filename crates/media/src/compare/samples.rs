//! Chooses the moments of one side to compare with the other.

use clickcast_model::timeline::{Event, EventKind};

use super::{
    pictures::{tile_area, tile_count},
    survey::ChangeScan,
};

#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub time: f64,
    /// Whether the page had settled, at the end of a step or of the footage, however soon it changed again.
    pub settled: bool,
}

/// Up to `limit` samples in order of time, and how many lasting states did not fit.
pub fn choose(survey: &ChangeScan, events: &[Event], limit: usize) -> (Vec<Sample>, usize) {
    const LASTING: f64 = 0.3;
    let total = tile_count(survey.size);
    let mut busyness = vec![0.0_f64; total];
    survey.changes.iter().flat_map(|change| change.tiles.iter()).for_each(|tile| busyness[tile] += 1.0);

    // Rank states by how long they stay and how seldom their tiles change, so an animation cannot crowd out a digit.
    let mut next = vec![f64::INFINITY; total];
    let mut ranked = Vec::new();
    for change in survey.changes.iter().rev() {
        let (mut rank, mut longest) = (0.0_f64, 0.0_f64);
        for tile in change.tiles.iter() {
            let stay = (std::mem::replace(&mut next[tile], change.time) - change.time).min(1.0);
            (rank, longest) = (rank.max((stay + 0.5) / busyness[tile]), longest.max(stay));
        }
        ranked.push((rank, longest >= LASTING, Sample { time: change.time, settled: false }));
    }
    for event in events {
        if let EventKind::Step { end, .. } = event.kind
            && (survey.start..survey.end).contains(&end)
        {
            ranked.push((2.0, true, Sample { time: end, settled: true }));
        }
    }
    ranked.push((3.0, true, Sample { time: survey.start, settled: false }));
    ranked.push((4.0, true, Sample { time: survey.end, settled: true }));

    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let left_out = ranked.iter().skip(limit).filter(|(_, lasting, _)| *lasting).count();
    let mut samples: Vec<_> = ranked.into_iter().take(limit).map(|(.., sample)| sample).collect();
    samples.sort_by(|a, b| a.time.total_cmp(&b.time));
    (samples, left_out)
}

/// Changes that are fewer seconds apart belong to one motion.
const GAP: f64 = 0.3;
/// The maximum seconds in which an endless animation returns to the same tile.
const CYCLE: f64 = 2.0;

impl Sample {
    /// Whether a tile was between two states, where no two runs can be expected to have caught the same picture.
    pub fn in_motion(self, survey: &ChangeScan, tile: usize) -> bool {
        if self.in_animation(survey, tile) {
            return true;
        }
        let mut past = survey.times(tile, self.time - CYCLE, self.time).rev();
        let mut future = survey.times(tile, self.time, self.time + CYCLE);
        let (Some(last), Some(next)) = (past.next(), future.next()) else { return false };
        let led_in = past.next().is_some_and(|earlier| last - earlier < GAP);
        let goes_on = future.next().is_some_and(|later| later - next < GAP);
        if self.settled {
            next - last < GAP && goes_on
        } else {
            next - last < 0.08 || (next - last < GAP && (led_in || goes_on))
        }
    }

    /// Whether the tile changes often, and its surroundings have not rested for longer than an entrance would take.
    fn in_animation(self, survey: &ChangeScan, tile: usize) -> bool {
        let around = tile_area(survey.size, tile).grown(60);
        let stirs = |from: f64| {
            let mut parts = survey.between(from, from + GAP).iter().flat_map(|change| &change.parts);
            parts.any(|part| part.0.overlaps(around))
        };
        survey.touches(tile, self.time - CYCLE, self.time + CYCLE) >= 3
            && [1.0, 2.0, 3.0].iter().all(|gaps| stirs(self.time - gaps * GAP))
            && (self.time + GAP > survey.end || stirs(self.time))
    }
}
