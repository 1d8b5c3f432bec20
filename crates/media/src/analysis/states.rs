//! Cuts footage into the states in which the screen rested and the transitions between them.

use super::{
    scene::{LAG, Scene},
    tracks::Track,
};
use crate::scan::Scan;

/// The most states that key frames are chosen from. Comparing them takes time in proportion to its square.
const MAX_STATES: usize = 160;
/// A transition of this many seconds shows something of its own, as a long scroll or a drag does.
const MIN_MOTION: f64 = 0.8;
/// A state that stays for this many seconds counts half.
const GLIMPSE: f64 = 0.6;
const MOVING_WEIGHT: f64 = 0.4;
/// Twice the change is far from twice the news, so a distance counts by its logarithm from this share of the picture.
const NEWS_UNIT: f64 = 0.008;
/// A picture that comes back after another is news again, at this share of the other's distance.
const RETURN_COST: f64 = 0.25;
/// The cost of a key frame at the other end of the footage. It spreads them where pixels decide nothing.
const TIME_COST: f64 = 1.5;

/// A stretch that one picture can stand for. A long state in which something drifts is cut into several.
#[derive(Clone, Copy)]
pub struct State {
    pub start: f64,
    pub end: f64,
    /// The moment that shows it best, and the position of the scan's sample of that.
    pub time: f64,
    pub sample: usize,
    /// How much it matters that a key frame shows it.
    pub weight: f64,
    pub is_resting: bool,
    /// A picture from the middle of a short transition is half drawn.
    pub may_be_keyframe: bool,
}

/// `transitions` are the tracks that lead from one state to another.
pub fn cut<'a>(scene: &Scene, transitions: impl Iterator<Item = &'a Track>) -> Vec<State> {
    // For each frame: whether something begins or settles on it, and whether it is on its way.
    let (mut is_cut, mut is_moving) = (vec![false; scene.frames() + 1], vec![false; scene.frames()]);
    for track in transitions {
        // The tail of an eased motion, and a spinner, leave the picture readable.
        let least = (track.pixels() / 8).max(scene.line.pow(2) / 16);
        let changes: Vec<_> = track.changes.iter().filter(|change| change.pixels >= least).collect();
        for run in changes.chunk_by(|a, b| scene.time(b.frame) - scene.time(a.frame) <= scene.pause) {
            let (first, last) = (run[0].frame, run[run.len() - 1].frame);
            (is_cut[first], is_cut[last]) = (true, true);
            if run.iter().any(|change| change.pixels > 2 * scene.line.pow(2)) {
                is_moving[first..last].fill(true);
            }
        }
    }
    let slice = ((scene.scan.end - scene.scan.start) / 60.0).max(0.25);
    let frames: Vec<_> = (0..scene.frames()).collect();
    let mut states = Vec::new();
    for frames in frames.chunk_by(|&a, &b| is_moving[a] == is_moving[b] && (is_moving[a] || !is_cut[b])) {
        let (start, end) = (scene.time(frames[0]), scene.time(frames[frames.len() - 1] + 1));
        let (is_resting, slices) = (!is_moving[frames[0]], ((end - start) / slice).round().max(1.0));
        let may_be_keyframe = is_resting || end - start >= MIN_MOTION;
        let weight = weigh(scene, start, end, is_resting) / slices;
        for at in 0..slices as usize {
            let [start, end] = [at, at + 1].map(|at| start + (end - start) * at as f64 / slices);
            let time = start.midpoint(end);
            let (frame, sample) = (scene.frame_at(time), scene.scan.samples.at(scene.frame_at(time)));
            let is_sampled = scene.scan.samples.all[sample].frame >= frames[0] || end - start > 0.1;
            if is_sampled && !scene.scan.blank[frame] && end > start {
                states.push(State { start, end, time, sample, weight, is_resting, may_be_keyframe });
            }
        }
    }
    thin(scene, states)
}

/// A state matters more the longer it stayed, but less than in proportion.
fn weigh(scene: &Scene, start: f64, end: f64, is_resting: bool) -> f64 {
    let by_stay = |seconds: f64| seconds.powf(0.3) * seconds / (seconds + GLIMPSE);
    let weight = by_stay(end - start) * if is_resting { 1.0 } else { MOVING_WEIGHT };
    let next_step = scene.steps_before(end).next().is_some_and(|(step, ..)| step.time > start);
    match scene.action_at(end) {
        // The result of an action counts in full, however soon we left it.
        _ if next_step && is_resting => weight.max(by_stay(1.0)),
        Some(action) if end < action.end - LAG => weight / 4.0,
        _ => weight,
    }
}

/// Merges the neighbours that differ least, until few enough are left.
fn thin(scene: &Scene, mut states: Vec<State>) -> Vec<State> {
    let picture = |state: &State| &scene.scan.samples.all[state.sample].thumbnail;
    while states.len() > MAX_STATES {
        let loss = |pair: &[State]| {
            f64::from(picture(&pair[0]).changed_share(picture(&pair[1])) * 1e4 + 1.0).ln_1p()
                * pair[0].weight.min(pair[1].weight)
        };
        let losses: Vec<_> = states.windows(2).map(loss).collect();
        let mut sorted = losses.clone();
        let limit = *sorted.select_nth_unstable_by((states.len() - MAX_STATES).min(losses.len() / 3), f64::total_cmp).1;
        let (mut kept, mut at) = (Vec::new(), 0);
        while let Some(&state) = states.get(at) {
            at += 1;
            match states.get(at).filter(|_| losses[at - 1] <= limit) {
                Some(&next) => {
                    let heavier = if next.weight > state.weight { next } else { state };
                    kept.push(State {
                        start: state.start,
                        end: next.end,
                        weight: state.weight + next.weight,
                        ..heavier
                    });
                    at += 1;
                }
                None => kept.push(state),
            }
        }
        states = kept;
    }
    states
}

/// The share of the picture in which two samples differ, for each pair that has been compared.
pub struct Distances<'a> {
    scan: &'a Scan,
    shares: Vec<Option<f32>>,
}

impl<'a> Distances<'a> {
    pub fn new(scene: &Scene<'a>) -> Self {
        Self { scan: scene.scan, shares: vec![None; scene.scan.samples.all.len().pow(2)] }
    }

    pub fn between(&mut self, one: usize, other: usize) -> f32 {
        let samples = &self.scan.samples.all;
        *self.shares[one.min(other) * samples.len() + one.max(other)]
            .get_or_insert_with(|| samples[one].thumbnail.changed_share(&samples[other].thumbnail))
    }

    /// What each state costs if the picture of `sample`, at `time`, stands for it.
    pub fn costs(&mut self, states: &[State], sample: usize, time: f64) -> Vec<f32> {
        let length = (self.scan.end - self.scan.start).max(1.0);
        let news: Vec<_> =
            states.iter().map(|state| (f64::from(self.between(sample, state.sample)) / NEWS_UNIT).ln_1p()).collect();
        let (mut costs, next) = (vec![0.0; states.len()], states.partition_point(|state| state.time < time));
        let mut walk = |outwards: &mut dyn Iterator<Item = usize>| {
            let mut furthest = 0.0_f64;
            for at in outwards {
                furthest = furthest.max(news[at]);
                let apart = (states[at].time - time).abs() / length;
                costs[at] = (states[at].weight * (news[at] + RETURN_COST * furthest + TIME_COST * apart)) as f32;
            }
        };
        walk(&mut (0..next).rev());
        walk(&mut (next..states.len()));
        costs
    }
}
