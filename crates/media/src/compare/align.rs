//! Aligns two recordings in time: which moment of one corresponds to which of the other.

use clickcast_model::{
    comparison::{AlignBy, Alignment},
    timeline::{Event, EventKind},
};

use super::{pictures::tile_count, survey::ChangeScan};
use crate::scan::tile::TileSet;

/// The maximum cues on each side. Matching takes time and memory in proportion to the product of the two counts.
const MAX_CUES: usize = 2000;
/// The seconds without change after which a tile's next change is an onset.
const REST: f64 = 0.3;
/// The share of their tiles that two onsets must have in common to be the same thing.
const ALIKE: f64 = 0.3;
const SURE: f64 = 0.5;

/// A piecewise linear time map, from pairs of times that rise on both sides. Beyond them its slope is 1.
#[derive(Debug, Clone)]
pub struct Warp(Vec<[f64; 2]>);

impl Warp {
    /// There must be at least one anchor.
    pub fn new(anchors: &[[f64; 2]]) -> Self {
        Self(anchors.to_vec())
    }

    pub fn reversed(&self) -> Self {
        Self(self.0.iter().map(|&[own, other]| [other, own]).collect())
    }

    pub fn map(&self, time: f64) -> f64 {
        let next = self.0.partition_point(|anchor| anchor[0] <= time);
        let [own, other] = self.0[next.saturating_sub(1)];
        match self.0.get(next).filter(|_| next > 0) {
            Some([next_own, next_other]) => other + (time - own) / (next_own - own) * (next_other - other),
            None => other + time - own,
        }
    }

    /// The anchors on either side of `time`. Where there is none, the times are infinite.
    pub fn around(&self, time: f64) -> [[f64; 2]; 2] {
        let earlier = self.0.iter().rev().find(|anchor| anchor[0] < time);
        let later = self.0.iter().find(|anchor| anchor[0] > time);
        [earlier.copied().unwrap_or([f64::NEG_INFINITY; 2]), later.copied().unwrap_or([f64::INFINITY; 2])]
    }
}

/// A moment to align by: its time, what happened, and a weight for how distinctive that is.
struct Cue<T> {
    time: f64,
    what: T,
    weight: f64,
}

fn thinned<T>(cues: Vec<T>) -> Vec<T> {
    let step = cues.len().div_ceil(MAX_CUES).max(1);
    cues.into_iter().step_by(step).collect()
}

/// The matches, in order on both sides, with the greatest total likeness; and that total as a share of all cues.
fn matched<T>(before: &[Cue<T>], after: &[Cue<T>], likeness: impl Fn(&T, &T) -> f64) -> (Vec<[f64; 2]>, f64) {
    let shared = |i: usize, j: usize| likeness(&before[i].what, &after[j].what) * before[i].weight.min(after[j].weight);
    // Among equally good matches, those at similar times win.
    let worth = |i: usize, j: usize| {
        let apart = ((before[i].time - before[0].time) - (after[j].time - after[0].time)).abs();
        shared(i, j) * (1.0 + 0.01 / (1.0 + apart))
    };
    let width = after.len() + 1;
    let mut best = vec![0.0_f64; (before.len() + 1) * width];
    for i in (0..before.len()).rev() {
        for j in (0..after.len()).rev() {
            let at = i * width + j;
            best[at] = (worth(i, j) + best[at + width + 1]).max(best[at + width]).max(best[at + 1]);
        }
    }
    let (mut i, mut j, mut total, mut anchors) = (0, 0, 0.0, Vec::new());
    while i < before.len() && j < after.len() {
        let at = i * width + j;
        if best[at + width] >= best[at] {
            i += 1;
        } else if best[at + 1] >= best[at] {
            j += 1;
        } else {
            anchors.push([before[i].time, after[j].time]);
            total += shared(i, j);
            (i, j) = (i + 1, j + 1);
        }
    }
    let all: f64 = before.iter().chain(after).map(|cue| cue.weight).sum();
    (anchors, 2.0 * total / all.max(f64::EPSILON))
}

/// An event's label: its action or "mark", whether it is a step's end, and its caption.
type Label<'a> = (&'a str, bool, &'a str);

fn labels<'a>(events: &'a [Event], survey: &ChangeScan) -> Vec<Cue<Label<'a>>> {
    let mut cues = Vec::new();
    for event in events {
        match &event.kind {
            EventKind::Mark { label } => cues.push((event.time, ("mark", false, label.as_str()))),
            EventKind::Step { action, caption, end, .. } => {
                let label = |ended| (&**action, ended, caption.as_str());
                cues.extend([(event.time, label(false)), (*end, label(true))]);
            }
            _ => {}
        }
    }
    cues.retain(|cue| (survey.start..=survey.end).contains(&cue.0));
    cues.sort_by(|a, b| a.0.total_cmp(&b.0));
    cues.into_iter().take(MAX_CUES).map(|(time, what)| Cue { time, what, weight: 1.0 }).collect()
}

fn label_likeness(own: &Label, other: &Label) -> f64 {
    // Captions hold URLs and typed text, which often differ between runs. A mark is nothing but its words.
    match ((own.0, own.1) == (other.0, other.1), own.2 == other.2) {
        (true, true) => 1.0,
        (true, false) if own.0 != "mark" => 0.6,
        _ => 0.0,
    }
}

/// Cues for where and when changes began, so that an endless animation is one cue and not hundreds.
fn onsets(survey: &ChangeScan) -> Vec<Cue<TileSet>> {
    let total = tile_count(survey.size);
    let mut last = vec![f64::NEG_INFINITY; total];
    let cues = survey.changes.iter().filter_map(|change| {
        let rested = |&tile: &usize| change.time - std::mem::replace(&mut last[tile], change.time) > REST;
        let fresh: Vec<_> = change.tiles.iter().filter(rested).collect();
        (!fresh.is_empty()).then(|| (change.time, TileSet::new(total, fresh)))
    });
    let cues: Vec<_> = thinned(cues.collect());
    // A transient has two onsets. A slow loop has many, at times that differ from run to run, so they weigh less.
    let weighed = cues.iter().map(|(time, tiles)| {
        let repeats = cues.iter().filter(|other| tiles.likeness(&other.1) >= ALIKE).count() as f64;
        Cue { time: *time, what: tiles.clone(), weight: if repeats > 2.0 { repeats.powi(-2) } else { 1.0 } }
    });
    weighed.collect()
}

pub fn align(by: AlignBy, events: [&[Event]; 2], surveys: [&ChangeScan; 2]) -> Alignment {
    let found = |by, (anchors, confidence): (Vec<[f64; 2]>, f64)| {
        (!anchors.is_empty()).then_some(Alignment { by, confidence, sure: confidence >= SURE, anchors })
    };
    let by_events = || {
        let [before, after] = [0, 1].map(|side| labels(events[side], surveys[side]));
        found(AlignBy::Events, matched(&before, &after, label_likeness))
    };
    let by_motion = || {
        let [before, after] = surveys.map(onsets);
        let likeness = |own: &TileSet, other: &TileSet| Some(own.likeness(other)).filter(|&share| share >= ALIKE);
        found(AlignBy::Motion, matched(&before, &after, |own, other| likeness(own, other).unwrap_or(0.0)))
    };
    let chosen = match by {
        AlignBy::Auto => by_events().or_else(by_motion),
        AlignBy::Events => by_events(),
        AlignBy::Motion => by_motion(),
        AlignBy::Start => None,
    };
    chosen.unwrap_or_else(|| {
        // Against footage that never changes, every alignment gives the same pairs.
        let sure = by == AlignBy::Start || surveys.iter().any(|survey| survey.changes.is_empty());
        let anchors = vec![surveys.map(|survey| survey.start)];
        Alignment { by: AlignBy::Start, confidence: f64::from(u8::from(sure)), sure, anchors }
    })
}

#[cfg(test)]
mod tests {
    use clickcast_model::geometry::Size;
    use fastrand::Rng;

    use super::{super::survey::Change, *};

    const SIZE: Size = Size { width: 1280, height: 800 };

    fn times(rng: &mut Rng, count: usize) -> Vec<f64> {
        let gaps = (0..count).map(|_| 0.4 + rng.f64() * 3.0);
        gaps.scan(0.0, |time, gap| {
            *time += gap;
            Some(*time)
        })
        .collect()
    }

    /// Thing number `n` changes ten tiles of its own.
    fn survey(things: impl IntoIterator<Item = (usize, f64)>) -> ChangeScan {
        let change = |(thing, time): (usize, f64)| {
            let tiles = TileSet::new(tile_count(SIZE), thing * 10..thing * 10 + 10);
            Change { time, tiles, parts: Vec::new() }
        };
        ChangeScan { start: 0.0, end: 1000.0, size: SIZE, changes: things.into_iter().map(change).collect() }
    }

    fn marks(things: &[(usize, f64)]) -> Vec<Event> {
        let mark = |&(thing, time): &(usize, f64)| Event {
            time,
            step: None,
            kind: EventKind::Mark { label: thing.to_string() },
        };
        things.iter().map(mark).collect()
    }

    #[test]
    fn shared_moments_meet_despite_drift_and_omissions() {
        for seed in 0..200 {
            let mut rng = Rng::with_seed(seed);
            let count = rng.usize(1..30);
            let [before, after] = [(); 2].map(|()| {
                let all = times(&mut rng, count).into_iter().enumerate();
                all.filter(|&(thing, _)| thing == 0 || rng.u8(..10) > 0).collect::<Vec<_>>()
            });
            let shared: Vec<_> =
                before.iter().filter_map(|own| Some([own.1, after.iter().find(|other| other.0 == own.0)?.1])).collect();
            let surveys = [&survey(before.clone()), &survey(after.clone())];
            let by_marks = align(AlignBy::Auto, [&marks(&before), &marks(&after)], surveys);
            let by_motion = align(AlignBy::Auto, [&[], &[]], surveys);
            assert_eq!((by_marks.by, &by_marks.anchors), (AlignBy::Events, &shared), "seed {seed}");
            assert_eq!((by_motion.by, &by_motion.anchors), (AlignBy::Motion, &shared), "seed {seed}");
        }
    }

    #[test]
    fn a_warp_rises_meets_its_anchors_and_can_be_undone() {
        for seed in 0..200 {
            let mut rng = Rng::with_seed(seed);
            let count = rng.usize(1..12);
            let anchors: Vec<_> =
                times(&mut rng, count).into_iter().zip(times(&mut rng, count)).map(Into::into).collect();
            let warp = Warp::new(&anchors);
            assert!(anchors.iter().all(|&[own, other]| (warp.map(own) - other).abs() < 1e-9), "seed {seed}");
            for _ in 0..50 {
                let time = rng.f64() * 60.0 - 10.0;
                assert!(warp.map(time) < warp.map(time + 0.01), "seed {seed}");
                assert!((warp.reversed().map(warp.map(time)) - time).abs() < 1e-6, "seed {seed}");
                let [earlier, later] = warp.around(time);
                assert!((earlier[1]..=later[1]).contains(&warp.map(time)), "seed {seed}");
            }
        }
    }

    #[test]
    fn unrelated_footage_is_unsure() {
        for seed in 0..100 {
            let mut rng = Rng::with_seed(seed);
            let [before, after] = [(); 2].map(|()| {
                let times = times(&mut rng, 12);
                survey(times.into_iter().map(|time| (rng.usize(..250), time)))
            });
            assert!(!align(AlignBy::Auto, [&[], &[]], [&before, &after]).sure, "seed {seed}");
        }
    }

    #[test]
    fn a_repeated_mark_meets_the_nearer_one() {
        let (before, after) = (marks(&[(0, 1.0), (1, 2.0), (1, 9.0)]), marks(&[(0, 3.0), (1, 11.2)]));
        let alignment = align(AlignBy::Events, [&before, &after], [&survey([]), &survey([])]);
        assert_eq!(alignment.anchors, [[1.0, 3.0], [9.0, 11.2]]);
    }
}
