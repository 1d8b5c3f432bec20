//! Chooses the few frames that leave the least of the footage unseen.
//!
//! Each state costs its weight times its distance from the nearest key frame, and each finding that no key frame shows
//! has a cost too. Frames are added where they save most, and then swapped while that saves more.

use std::{cmp::Reverse, ops::Range};

use clickcast_model::evidence::{
    FindingKind::{Blank, ContinuousMotion, Hitch, LastingChange, Pop, Scroll, Shift},
    KeyFrame,
};

use super::{
    episodes::{Episode, Manner},
    scene::Scene,
    states::{Distances, State},
};
use crate::scan::change::same_place;

/// The most findings that are weighed.
const MAX_WANTED: usize = 64;
/// What it costs to show none of something brief, and of an ordinary change. A state of one second weighs about 0.6.
const BRIEF_COST: f64 = 3.0;
const ORDINARY_COST: f64 = 1.5;
/// What stays for less than the first of these seconds is half drawn, and from the second it counts in full.
const STAY: [f64; 2] = [0.3, 1.5];
/// Key frames of one state, or of one motion, are at least this many seconds apart.
const MIN_SPACING: f64 = 2.0;
/// Two pictures are different states, with or without a finding between them, if this share of them differs.
const DISTINCT: f32 = 0.01;
const SWAP_ROUNDS: usize = 3;

/// A finding that is worth a key frame, the frames that would show it, and what it costs to show none.
struct Wanted<'a> {
    episode: &'a Episode,
    frames: Range<usize>,
    cost: f32,
}

/// A moment that may become a key frame.
struct Candidate {
    frame: usize,
    time: f64,
    sample: usize,
    is_resting: bool,
    /// What each state, and then each wanted finding, would cost with only this key frame.
    costs: Vec<f32>,
}

struct Choice<'a> {
    /// The share of the picture from which two states are distinct.
    distinct: f32,
    episodes: &'a [Episode],
    wanted: Vec<Wanted<'a>>,
    /// The first is the last frame.
    candidates: Vec<Candidate>,
    distances: Distances<'a>,
}

/// Chooses up to `most` key frames. Frame indices count from the first scanned frame.
pub fn choose(scene: &Scene, states: &[State], episodes: &[Episode], most: usize) -> Vec<KeyFrame> {
    let mut choice = Choice::new(scene, states, episodes);
    let fixed = usize::from(most > 1 || (most == 1 && episodes.is_empty()));
    let mut chosen = vec![0; fixed];
    for _ in 0..SWAP_ROUNDS {
        while let Some(next) = (chosen.len() < most).then(|| choice.best_addition(&chosen)).flatten() {
            chosen.push(next);
        }
        for position in fixed..chosen.len() {
            let old = chosen.remove(position);
            chosen.insert(position, choice.best_addition(&chosen).unwrap_or(old));
        }
    }
    chosen.sort_by_key(|&candidate| choice.candidates[candidate].frame);

    // A lasting change is in every later key frame, but is listed only in the first.
    let mut is_told = vec![false; episodes.len()];
    let keyframe = |candidate: usize| {
        let Candidate { frame, time, .. } = choice.candidates[candidate];
        let is_listed = |&position: &usize| {
            let Episode { kind, start, end, ref shown, .. } = episodes[position];
            let is_inside = shown.contains(&frame) && (start..=end).contains(&time);
            is_inside && !(std::mem::replace(&mut is_told[position], true) && matches!(kind, LastingChange | Shift))
        };
        KeyFrame { frame, time, findings: (0..episodes.len()).filter(is_listed).collect() }
    };
    chosen.into_iter().map(keyframe).collect()
}

impl<'a> Choice<'a> {
    fn new(scene: &'a Scene, states: &[State], episodes: &'a [Episode]) -> Self {
        let (wanted, mut distances, last) =
            (wanted(scene, episodes, states), Distances::new(scene), scene.frames() - 1);
        let ending = states.last().filter(|state| scene.frame_at(state.time) == last);
        let mut moments = vec![(last, ending.map_or(scene.time(last), |state| state.time), true)];
        let usable = states.iter().filter(|state| state.may_be_keyframe);
        moments.extend(usable.map(|state| (scene.frame_at(state.time), state.time, state.is_resting)));
        let own = wanted.iter().map(|wanted| wanted.episode).filter(|episode| episode.kind != Scroll);
        moments.extend(own.map(|episode| (episode.best, moment_of(scene, episode), episode.kind != ContinuousMotion)));
        let candidate = |(frame, time, is_resting): (usize, f64, bool)| {
            let sample = scene.scan.samples.at(frame);
            let shows = |Wanted { episode, frames, .. }: &Wanted| frames.contains(&frame) && time >= episode.start;
            let mut costs = distances.costs(states, sample, time);
            costs.extend(wanted.iter().map(|wanted| if shows(wanted) { 0.0 } else { wanted.cost }));
            Candidate { frame, time, sample, is_resting, costs }
        };
        // A timeline has told what is only a hover effect, which can be as large as a card.
        let distinct = if scene.rate.is_none() { DISTINCT * 8.0 } else { DISTINCT };
        Self { distinct, episodes, candidates: moments.into_iter().map(candidate).collect(), wanted, distances }
    }

    /// The candidate that saves most, of those that add anything.
    fn best_addition(&mut self, chosen: &[usize]) -> Option<usize> {
        let mut least = vec![f32::MAX; self.candidates[0].costs.len()];
        for &candidate in chosen {
            least.iter_mut().zip(&self.candidates[candidate].costs).for_each(|(least, cost)| *least = least.min(*cost));
        }
        let total = |candidate: &Candidate| least.iter().zip(&candidate.costs).map(|(a, b)| a.min(*b)).sum::<f32>();
        let mut ranked: Vec<_> = self.candidates.iter().map(total).enumerate().collect();
        ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
        ranked.into_iter().map(|(candidate, _)| candidate).find(|&candidate| self.adds(candidate, chosen, &least))
    }

    /// Whether it shows a finding that no chosen frame does, or something else than those on either side of it.
    fn adds(&mut self, candidate: usize, chosen: &[usize], least: &[f32]) -> bool {
        let (own, others) = (&self.candidates[candidate], chosen.iter().map(|&other| &self.candidates[other]));
        if others.clone().any(|other| other.frame == own.frame) {
            return false;
        }
        let shows_more = own.costs.iter().zip(least).rev().take(self.wanted.len()).any(|(own, least)| own < least);
        let before = others.clone().filter(|other| other.frame < own.frame).max_by_key(|other| other.frame);
        let after = others.filter(|other| other.frame > own.frame).min_by_key(|other| other.frame);
        let differs = |other: &Candidate| {
            let (from, to) = (own.time.min(other.time), own.time.max(other.time));
            let is_between = |episode: &Episode| {
                episode.manner != Manner::Pointer
                    && [episode.start, episode.end].iter().any(|time| (from..=to).contains(time))
            };
            let share = self.distances.between(own.sample, other.sample);
            let are_states = own.is_resting && other.is_resting;
            let is_far = to - from >= MIN_SPACING
                && share >= DISTINCT / 10.0
                && self.episodes.iter().any(|episode| episode.manner != Manner::Pointer);
            share > 0.0 && (is_far || (are_states && (share >= self.distinct || self.episodes.iter().any(is_between))))
        };
        shows_more || before.into_iter().chain(after).all(differs)
    }
}

fn wanted<'a>(scene: &Scene, episodes: &'a [Episode], states: &[State]) -> Vec<Wanted<'a>> {
    let is_first = |&position: &usize| {
        !episodes[..position].iter().rev().take(MAX_WANTED).any(|earlier| looks_the_same(earlier, &episodes[position]))
    };
    let mut positions: Vec<_> = (0..episodes.len()).filter(is_first).collect();
    positions.retain(|&position| episodes[position].attention || !scene.scan.blank[episodes[position].best]);
    positions.sort_by_key(|&position| Reverse((episodes[position].attention, episodes[position].pixels)));
    positions.truncate(MAX_WANTED);
    let flagged = positions.iter().filter(|&&position| episodes[position].attention).count();
    let all: f64 = states.iter().map(|state| state.weight).sum::<f64>().max(1.0);
    let wanted = |position: usize| {
        let episode = &episodes[position];
        // An ordinary change is news until the next of about its size.
        let is_next = |later: &&Episode| later.start > episode.settled && later.pixels * 3 > episode.pixels;
        let next = episodes[position..].iter().find(is_next).map_or(scene.frames(), |next| scene.frame_at(next.start));
        let frames = match episode.kind {
            _ if episode.attention => episode.shown.clone(),
            LastingChange | Shift => episode.shown.start..episode.shown.end.min(next).max(episode.shown.start + 1),
            // A short scroll is shown by where it ended.
            Scroll if episode.settled - episode.start < STAY[1] => episode.shown.end - 1..next.max(episode.shown.end),
            Scroll => episode.shown.start..next.max(episode.shown.end),
            ContinuousMotion if episode.sketch.size() > 0.0 && scene.share(episode.area) >= 0.25 => {
                episode.shown.start..next.max(episode.shown.end)
            }
            _ => episode.shown.clone(),
        };
        let size = (episode.pixels as f64 / (2 * scene.line.pow(2)) as f64).min(1.0).sqrt();
        let stay = ((scene.time(frames.end) - scene.time(frames.start)) / STAY[1]).min(1.0);
        let cost = match episode.kind {
            // With a timeline, we know that nobody asked for it. Many such things share the room.
            _ if episode.attention && scene.rate.is_none() => (1.0 + size) * all * 24.0 / flagged.max(4) as f64,
            _ if episode.attention => {
                BRIEF_COST * (size * 0.5 + 0.5) * (stay * 0.5 + 0.5) * 3.0 / flagged.max(3) as f64
            }
            LastingChange | Shift | Scroll | ContinuousMotion | Hitch | Pop => ORDINARY_COST * size * stay,
            _ => BRIEF_COST * size * stay,
        };
        Wanted { episode, frames, cost: cost.max(1e-3) as f32 }
    };
    let is_seen = |Wanted { episode, frames, .. }: &Wanted| {
        episode.attention
            || episode.kind != LastingChange
            || scene.time(frames.end) - scene.time(frames.start) >= STAY[0]
            || scene.rate.is_none()
    };
    positions.into_iter().map(wanted).filter(is_seen).collect()
}

/// A frozen frame came before its hitch, and stays on screen through it.
fn moment_of(scene: &Scene, episode: &Episode) -> f64 {
    Some(scene.time(episode.best)).filter(|&time| time >= episode.start).unwrap_or(episode.start.midpoint(episode.end))
}

fn looks_the_same(a: &Episode, b: &Episode) -> bool {
    let sizes = [a.sketch.size(), b.sketch.size()];
    a.kind == b.kind
        && !matches!(a.kind, Hitch | Pop | Blank)
        && same_place(a.area, b.area)
        && a.sketch.likeness(&b.sketch) > 0.9995
        && (sizes[0] - sizes[1]).abs() <= sizes[0] * 0.05
}
