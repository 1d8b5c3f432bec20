//! Finds the states that came and went so fast that resampling could miss them.
//!
//! A brief state is a tile that changes and soon changes again, with no change next to it before or after. Motion
//! always changes neighbouring tiles, so it is left to be sampled at its own speed.

use std::ops::Range;

use clickcast_model::Result;

use crate::{store::Recording, tiles::Tiles};

/// A burst of more changes than this is one animation, such as a fade, and not several states.
const MAX_DISTINCT_CHANGES: usize = 4;
/// How many tiles away a change counts as neighbouring.
const REACH: usize = 2;

/// The changes in and around one tile, with no quiet time between them.
#[derive(Clone, Default)]
struct Burst {
    /// The frames that changed the tile or its neighbours.
    stirred: Range<usize>,
    last_time: f64,
    /// The frames that changed the tile itself: the first few, and always the last.
    changes: Vec<usize>,
}

impl Burst {
    fn close(&mut self, states: &mut Vec<Range<usize>>) {
        let Self { stirred, changes, .. } = std::mem::take(self);
        let [first, .., last] = changes[..] else { return };
        if stirred != (first..last + 1) {
            return;
        }
        if changes.len() > MAX_DISTINCT_CHANGES {
            let third = (last - first) / 3;
            states.push(first + third..last - third);
        } else {
            states.extend(changes.windows(2).map(|pair| pair[0]..pair[1]));
        }
    }
}

/// For each brief state, the frames that hold it. Changes more than `quiet` seconds apart are unrelated.
pub fn brief_states(recording: &Recording, frames: Range<usize>, quiet: f64) -> Result<Vec<Range<usize>>> {
    let mut states = Vec::new();
    let mut bursts: Vec<Burst> = Vec::new();
    let mut size = recording.frame(frames.start.saturating_sub(1))?.size;
    for frame in frames {
        let (time, changed) = (recording.frame(frame)?.time, recording.changes(frame)?);
        // A change of size touches every tile, and says nothing about what is in them.
        if std::mem::replace(&mut size, changed.size()) != changed.size() {
            bursts.drain(..).for_each(|mut burst| burst.close(&mut states));
            continue;
        }
        bursts.resize(changed.total(), Burst::default());
        for tile in surroundings(&changed).iter() {
            let burst = &mut bursts[tile];
            if burst.stirred.is_empty() || time - burst.last_time > quiet {
                burst.close(&mut states);
                burst.stirred.start = frame;
            }
            (burst.stirred.end, burst.last_time) = (frame + 1, time);
            if changed.contains(tile) {
                burst.changes.truncate(MAX_DISTINCT_CHANGES);
                burst.changes.push(frame);
            }
        }
        states.dedup();
    }
    bursts.iter_mut().for_each(|burst| burst.close(&mut states));
    Ok(states)
}

fn surroundings(changed: &Tiles) -> Tiles {
    let mut around = Tiles::none(changed.size());
    changed.areas().into_iter().for_each(|area| around.add_area(area.grown(REACH * crate::tiles::TILE)));
    around
}
