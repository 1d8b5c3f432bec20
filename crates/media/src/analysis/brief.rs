//! What came and went: a change, paired with the later one that undid it.

use clickcast_model::evidence::FindingKind::{Flash, Flicker, Shift, Transient};

use super::{
    episodes::Episode,
    expected,
    pointer::Pointer,
    scene::Scene,
    tracks::{MAX_OVERLAY_SHARE, Track},
};
use crate::scan::change::{near, same_place, share_inside};

/// The maximum share of a change that may remain for it to count as undone.
pub const UNDONE: f32 = 0.4;
/// The maximum seconds of a transient. A longer change is lasting, even if it is undone later.
pub const MAX_TRANSIENT: f64 = 10.0;
/// What takes most of the picture is another page or a dialog, unless it goes within this many seconds.
const MAX_LARGE_TRANSIENT: f64 = 1.0;
const MAX_FLICKER: f64 = 0.075;
pub const MAX_FLASH: f64 = 0.3;
/// The minimum share of the picture that a flash takes.
const FLASH_SHARE: f32 = 0.6;
/// What comes back within this many seconds keeps alternating.
const MAX_ALTERNATION: f64 = 0.6;
const LOOK_AHEAD: usize = 200;

/// The episodes of what came and went, and the steps that are part of none.
pub fn separate(scene: &Scene, pointer: &Pointer, steps: Vec<Track>) -> (Vec<Episode>, Vec<Track>) {
    let (mut is_spent, mut episodes) = (vec![false; steps.len()], Vec::new());
    for (position, step) in steps.iter().enumerate() {
        if is_spent[position] || (step.is_scroll(scene) && !step.may_be_entrance(scene)) {
            continue;
        }
        let Some(at) = exit_of(scene, pointer, &steps, position, &is_spent) else { continue };
        let exit = &steps[at];
        let (start, end) = (scene.time(step.first()), scene.time(exit.last()));
        let (stay, share) = (scene.time(exit.first()) - scene.time(step.last()), scene.share(step.area));
        if stay > if share < MAX_OVERLAY_SHARE { MAX_TRANSIENT } else { MAX_LARGE_TRANSIENT }
            || expected::has_left(scene, step, exit)
        {
            continue;
        }
        is_spent[position] = true;
        // The exit may have come in pieces.
        for (other, track) in steps.iter().enumerate().skip(position + 1).take(LOOK_AHEAD) {
            let is_meanwhile = track.first() <= exit.last() && track.last() >= exit.first();
            is_spent[other] |= other == at || (is_meanwhile && share_inside(track.area, step.area.grown(16)) > 0.8);
        }
        let kind = match () {
            // Where something vanishes, rows that look alike can seem to have moved.
            () if step.is_jump() && end - start > MAX_FLICKER => Shift,
            () if share >= FLASH_SHARE && end - start <= MAX_FLASH => Flash,
            () if end - start <= MAX_FLICKER => Flicker,
            () => Transient,
        };
        let episode = Episode { end, ..Episode::of_track(scene, kind, step, exit.first()) }.flagged();
        if !expected::is_under_pointer(scene, pointer, &episode) {
            episodes.push(episode);
        }
    }
    let rest = steps.into_iter().zip(is_spent).filter(|(_, is_spent)| !is_spent).map(|(step, _)| step).collect();
    (join_repeats(scene, join_parts(scene, episodes)), rest)
}

/// The position of the step after which the place of `steps[position]` was as before it.
fn exit_of(scene: &Scene, pointer: &Pointer, steps: &[Track], position: usize, is_spent: &[bool]) -> Option<usize> {
    let step = &steps[position];
    let (net, arrived) = (step.net(), scene.time(step.last()));
    let (mut left, mut interrupted_until) = (net, 0);
    for (at, other) in steps.iter().enumerate().skip(position + 1).take(LOOK_AHEAD) {
        if other.first() <= step.last().max(interrupted_until) || !near(step.area, other.area, 0) || is_spent[at] {
            continue;
        }
        if let Some(end) = interruption(scene, arrived, other, &steps[at + 1..]) {
            interrupted_until = end;
        } else if share_inside(other.area, step.area.grown(32)) >= 0.5 {
            left = left + other.net();
            // Over a scroll or a moving pointer, what it uncovers is not what it covered.
            let is_crossed = pointer.has_moved_near(step.area, arrived - scene.pause, arrived + scene.pause);
            let beneath = if step.changes[0].apart || other.changes[0].apart || is_crossed { 0.7 } else { UNDONE };
            if left.size() < net.size() * beneath {
                return Some(at);
            }
            // Something else has taken its place, unless this is only the first piece of its exit.
            let goes_on = |next: &Track| {
                near(next.area, step.area, 0)
                    && scene.time(next.first()) - scene.time(other.last()) <= 2.0 * scene.pause
            };
            if other.net().size() > net.size() * 0.6 && !steps[at + 1..].iter().take(8).any(goes_on) {
                return None;
            }
        } else if share_inside(step.area, other.area.grown(4)) > 0.7 && other.net().size() > net.size() * UNDONE {
            return None;
        }
    }
    None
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

/// Joins what came together and went together.
pub fn join_parts(scene: &Scene, mut episodes: Vec<Episode>) -> Vec<Episode> {
    episodes.sort_by(|a, b| a.start.total_cmp(&b.start).then(b.pixels.cmp(&a.pixels)));
    let mut joined: Vec<Episode> = Vec::new();
    for episode in episodes {
        let slack = ((episode.end - episode.start) / 4.0).clamp(0.02, 2.0 * scene.pause);
        let is_whole = |whole: &&mut Episode| {
            episode.start - whole.start <= slack
                && (episode.end - whole.end).abs() <= slack
                && whole.shown.start.max(episode.shown.start) < whole.shown.end.min(episode.shown.end)
        };
        let Some(whole) = joined.iter_mut().rev().take(16).find(is_whole) else {
            joined.push(episode);
            continue;
        };
        whole.area = whole.area.union(episode.area);
        whole.shown = whole.shown.start.max(episode.shown.start)..whole.shown.end.min(episode.shown.end);
        whole.best = whole.best.clamp(whole.shown.start, whole.shown.end - 1);
        (whole.sketch, whole.end) = (whole.sketch + episode.sketch, whole.end.max(episode.end));
        if episode.kind == Shift && episode.pixels * 2 > whole.pixels {
            whole.kind = Shift;
        } else if whole.kind == Flicker && scene.share(whole.area) >= FLASH_SHARE {
            whole.kind = Flash;
        }
        whole.pixels += episode.pixels;
    }
    joined
}

/// Makes one flicker of what keeps coming back.
fn join_repeats(scene: &Scene, episodes: Vec<Episode>) -> Vec<Episode> {
    let mut kept: Vec<Episode> = Vec::new();
    for episode in episodes {
        let repeats = |earlier: &&mut Episode| {
            [earlier.kind, episode.kind].iter().all(|kind| matches!(kind, Transient | Flicker))
                && (0.0..=MAX_ALTERNATION).contains(&(episode.start - earlier.end))
                && episode.end - episode.start <= MAX_ALTERNATION
                && same_place(earlier.area, episode.area)
                && earlier.sketch.likeness(&episode.sketch) > 0.95
                && !scene.has_input(earlier.end, episode.start)
        };
        match kept.iter_mut().rev().take(16).find(repeats) {
            Some(earlier) => (earlier.kind, earlier.end) = (Flicker, episode.end),
            None => kept.push(episode),
        }
    }
    kept
}
