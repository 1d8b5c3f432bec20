//! Classifies tracks as episodes: what came and went, what stayed, and what kept moving.

use std::ops::Range;

use clickcast_model::evidence::FindingKind::{
    self, ContinuousMotion, Flash, Flicker, LastingChange, Scroll, Shift, Transient,
};

use super::{
    Scene,
    change::{Sketch, near, pixels, same_place, share_inside},
    merging::{add_blanks, merge},
    motion,
    tracks::{self, Track},
};
use crate::area::Area;

/// The maximum share of a change that may remain for it to count as undone.
const UNDONE: f32 = 0.4;
/// The maximum seconds of a transient. A longer change is lasting, even if it is undone later.
const MAX_TRANSIENT: f64 = 10.0;
/// A change that something else replaces within this many seconds is a transient.
const REPLACED_SOON: f64 = 1.0;
/// The maximum seconds of an entrance or exit. A longer animation is motion in its own right.
const MAX_TRANSITION: f64 = 0.7;
const MAX_FLICKER: f64 = 0.075;
pub const MAX_FLASH: f64 = 0.3;
const LOOK_AHEAD: usize = 200;

/// A finding, with the data needed to choose its key frame.
#[derive(Clone)]
pub struct Episode {
    pub kind: FindingKind,
    pub start: f64,
    pub end: f64,
    pub area: Area,
    /// The frames that show it fully.
    pub shown: Range<usize>,
    pub best: usize,
    /// How it differs from what was there before.
    pub sketch: Sketch,
}

impl Episode {
    pub fn new(scene: &Scene, kind: FindingKind, area: Area, shown: Range<usize>, sketch: Sketch) -> Self {
        let (start, end) = (scene.time(shown.start), scene.time(shown.end));
        // A codec needs a few frames to sharpen what is new.
        let best = scene.frame_at(start + ((end - start) / 2.0).min(0.2)).clamp(shown.start, shown.end - 1);
        Self { kind, start, end, area, shown, best, sketch }
    }
}

/// Finds the episodes, in order of time.
pub fn find(scene: &Scene) -> Vec<Episode> {
    let mut episodes = Vec::new();
    let mut steps = Vec::new();
    let mut motions = Vec::new();
    for track in motion::rejoin(scene, tracks::link(scene)) {
        if let Some(kind) = motion_kind(scene, &track) {
            episodes.extend(motion::faults(scene, &track));
            let shown = track.first()..(track.last() + usize::from(kind != Transient));
            let episode = Episode::new(scene, kind, track.area, shown, track.changes[0].sketch);
            let end = episode.end.min(scene.time(track.last()) + scene.pause);
            motions.push(Episode { best: track.changes[(track.changes.len() - 1) / 2].frame, end, ..episode });
        } else {
            steps.extend(split(scene, track));
        }
    }
    steps.sort_by_key(Track::first);
    episodes.extend(outcomes(scene, &steps).into_iter().filter(|episode| !is_part_of_motion(scene, episode, &motions)));
    episodes.extend(motions);
    let mut episodes = merge(scene, episodes);
    for episode in &mut episodes {
        episode.kind = scene.true_kind(episode);
    }
    super::brief_text::add_brief_texts(scene, &mut episodes);
    add_blanks(scene, &mut episodes);
    episodes.sort_by(|a, b| a.start.total_cmp(&b.start));
    episodes
}

/// The kind of motion in a track. `None` if it is only a transition from one state to another.
fn motion_kind(scene: &Scene, track: &Track) -> Option<FindingKind> {
    let (first, last) = (scene.time(track.first()), scene.time(track.last()));
    let in_place = track.changes.iter().filter(|change| pixels(change.area) * 2 > pixels(track.area)).count();
    let pane =
        track.is_animated() && in_place * 2 > track.changes.len() && track.area.height().min(track.area.width()) >= 120;
    let [right, down] =
        [0, 1].map(|axis| track.changes.iter().filter_map(|change| Some(change.moved?[axis])).sum::<isize>());
    let page = scene.share(track.area) >= 0.25 && (track.changes.len() >= 3 || scene.is_scrolling(first));
    if track.moves() && [right, down] != [0, 0] && (page || (pane && down.abs() > 48)) {
        return Some(Scroll);
    }
    if !track.is_animated() || last - first <= MAX_TRANSITION || scene.is_typing(first, last) {
        return None;
    }
    let path: f32 = track.changes.iter().map(|change| change.sketch.size()).sum();
    let (_, furthest) = track.furthest();
    // A fade takes a direct path to its end state, or there and back.
    if path < furthest * if track.net().size() < furthest * UNDONE { 3.0 } else { 1.5 } {
        return None;
    }
    let reversals = track.changes.windows(2).filter(|pair| pair[0].sketch.likeness(&pair[1].sketch) < -0.9).count();
    let bounded = first > scene.time(0) + scene.pause && last < scene.end - scene.pause;
    // A loop passes its first picture again and again, and may stop there by chance.
    let count = track.changes.len();
    let loops = track.distances().take(count * 3 / 4).skip(count / 4).any(|distance| distance < furthest * UNDONE);
    Some(if reversals * 3 > track.changes.len() * 2 {
        Flicker
    } else if bounded && !loops && track.net().size() < furthest * UNDONE && last - first <= MAX_TRANSIENT {
        Transient
    } else {
        ContinuousMotion
    })
}

/// Splits a track wherever its change reverses, since the state before each reversal may never be seen again.
fn split(scene: &Scene, track: Track) -> Vec<Track> {
    if scene.is_typing(scene.time(track.first()), scene.time(track.last())) && scene.share(track.area) < 0.05 {
        return vec![track];
    }
    let (peak, distance) = track.furthest();
    let returns = track.net().size() < distance * 0.6;
    let abrupt = !track.is_animated();
    let mut steps: Vec<Track> = Vec::new();
    for (position, change) in track.changes.into_iter().enumerate() {
        let turns = |step: &Track| {
            let (net, likeness) = (step.net(), step.net().likeness(&change.sketch));
            let large = change.sketch.size() > net.size() * 0.3;
            (returns && position == peak + 1)
                || (large && likeness < if abrupt && !step.moves() { -0.3 } else { -0.85 })
        };
        match steps.last_mut() {
            Some(step) if !turns(step) => step.push(change),
            _ => steps.push(Track::new(change)),
        }
    }
    steps
}

/// Classifies each step of change by what became of it: undone, replaced or lasting.
fn outcomes(scene: &Scene, steps: &[Track]) -> Vec<Episode> {
    let mut spent = vec![false; steps.len()];
    let mut episodes = Vec::new();
    for (position, step) in steps.iter().enumerate() {
        if spent[position] {
            continue;
        }
        let (net, arrived) = (step.net(), scene.time(step.last()));
        let later = steps.iter().enumerate().skip(position + 1).take(LOOK_AHEAD);
        let later = later.filter(|(_, other)| other.first() > step.last() && near(step.area, other.area, 0));
        let (mut left, mut replaced, mut undone) = (net, None, None);
        let mut parts: Vec<usize> = Vec::new();
        let mut interruption_ends = 0;
        for (at, other) in later {
            if let Some(end) =
                interruption(scene, arrived, other, &steps[at + 1..]).filter(|_| other.first() > interruption_ends)
            {
                interruption_ends = end;
            }
            if other.first() <= interruption_ends {
                continue;
            }
            let covers = share_inside(step.area, other.area.grown(4)) > 0.7 && other.net().size() > net.size() * 0.4;
            if covers {
                replaced.get_or_insert(other);
            }
            if share_inside(other.area, step.area.grown(32)) < 0.5 {
                if covers {
                    break;
                }
                continue;
            }
            left = left + other.net();
            parts.push(at);
            let beneath = if step.changes[0].apart || other.changes[0].apart { 0.7 } else { UNDONE };
            if left.size() < net.size() * beneath {
                undone = Some(other).filter(|other| scene.time(other.first()) - arrived <= MAX_TRANSIENT);
                break;
            }
        }
        if let Some(last) = undone {
            parts.iter().filter(|&&at| steps[at].last() >= last.first()).for_each(|&at| spent[at] = true);
            // Also use up the rest of the reversal, if it came in pieces.
            for (at, other) in steps.iter().enumerate().skip(position + 1).take(LOOK_AHEAD) {
                spent[at] |= other.first() == last.first() && share_inside(other.area, step.area.grown(16)) > 0.8;
            }
        }
        let gone = replaced.or(undone);
        let until = gone.map_or(scene.frames(), Track::first);
        let (start, end) = (scene.time(step.first()), gone.map_or(scene.end, |gone| scene.time(gone.last())));
        let brief = undone.is_some() || (gone.is_some() && scene.time(until) - arrived <= REPLACED_SOON);
        let kind = match brief {
            _ if step.moves() => Shift,
            true if scene.share(step.area) >= 0.6 && undone.is_some() && end - start <= MAX_FLASH => Flash,
            true if undone.is_some() && end - start <= MAX_FLICKER => Flicker,
            true => Transient,
            false => LastingChange,
        };
        let mut episode = Episode { start, end, ..Episode::new(scene, kind, step.area, step.last()..until, net) };
        // Amid other motion its disappearance may have been missed, so only its first frame is sure to show it.
        if step.changes[0].apart && gone.is_none() {
            episode.shown.end = step.last() + 1;
            episode.best = step.last();
        }
        episodes.push(episode);
    }
    episodes
}

/// The frame that undoes `step`, if that comes so soon that `step` only interrupts what has been there `since`.
fn interruption(scene: &Scene, since: f64, step: &Track, later: &[Track]) -> Option<usize> {
    let began = scene.time(step.first());
    let mut soon =
        later.iter().take_while(|other| scene.time(other.first()) - began <= MAX_FLASH.min((began - since) / 2.0));
    let undoes = |other: &&Track| {
        same_place(step.area, other.area) && (step.net() + other.net()).size() < step.net().size() * UNDONE
    };
    soon.find(undoes).map(Track::last)
}

/// Whether an episode is a stray piece of an animation, which that animation's track missed.
fn is_part_of_motion(scene: &Scene, episode: &Episode, motions: &[Episode]) -> bool {
    motions.iter().any(|motion| {
        let during = (motion.start - scene.pause..=motion.end + scene.pause).contains(&episode.start);
        let stray = match motion.kind {
            Scroll => {
                episode.sketch.size() < motion.sketch.size() * 0.02
                    && pixels(episode.area) < 1000
                    && episode.kind == LastingChange
            }
            _ => episode.sketch.size() < motion.sketch.size() * 1.5 && scene.share(motion.area) < 0.25,
        };
        during && stray && share_inside(episode.area, motion.area.grown(8)) > 0.8
    })
}
