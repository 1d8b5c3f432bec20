//! Things that keep moving. One that goes on for long is the background against which the rest happens.

use clickcast_model::evidence::FindingKind::{ContinuousMotion, Flicker, Scroll, Transient};

use super::{
    brief::{MAX_TRANSIENT, UNDONE},
    episodes::Episode,
    scene::{PROMPT, Scene},
    series::is_typing,
    tracks::{Track, gather},
};
use crate::scan::{
    change::{near, share_inside},
    median,
};

/// The maximum seconds of an entrance or exit. A longer animation is motion in its own right.
const MAX_TRANSITION: f64 = 0.7;
/// A motion that lasts for longer than this many seconds is background.
const MAX_FOREGROUND: f64 = 3.0;

pub struct Motions {
    /// Scrolls, zooms, drags and spinners, which lead from one state to another.
    pub foreground: Vec<Track>,
    pub background: Vec<Track>,
}

/// The motions, and the tracks that are part of none.
pub fn separate(scene: &Scene, tracks: Vec<Track>) -> (Motions, Vec<Track>) {
    let is_motion = |track: &Track| match track.is_animated() {
        _ if track.may_be_entrance(scene) && track.moves() => false,
        true => track.is_scroll(scene) || (keeps_moving(scene, track) && !is_typing(scene, track)),
        false => false,
    };
    let (motions, mut rest): (Vec<_>, Vec<_>) = tracks.into_iter().partition(is_motion);
    let mut motions = gather(motions, |earlier, later| is_same_motion(scene, earlier, later));
    // A crowd of small things comes as many short tracks.
    rest.retain(|track| {
        let Some(motion) = motions.iter_mut().find(|motion| is_stray(scene, track, motion)) else { return true };
        motion.area = motion.area.union(track.area);
        false
    });
    let motions = gather(motions, |earlier, later| is_same_motion(scene, earlier, later));
    let (background, foreground) = motions.into_iter().partition(|track| is_background(scene, track));
    (Motions { foreground, background }, rest)
}

fn keeps_moving(scene: &Scene, track: &Track) -> bool {
    if track.seconds(scene) <= MAX_TRANSITION {
        return false;
    }
    let path: f32 = track.changes.iter().map(|change| change.sketch.size()).sum();
    let (_, furthest) = track.furthest();
    // A fade takes a direct path to its end state, or there and back.
    path >= furthest * if track.net().size() < furthest * UNDONE { 3.0 } else { 1.5 }
}

fn is_background(scene: &Scene, track: &Track) -> bool {
    let (start, end) = (scene.time(track.first()), scene.time(track.last()));
    let is_cut_off = start <= scene.time(0) + scene.pause || end >= scene.scan.end - scene.pause;
    let steps = scene.steps_before(end).map(|(step, ..)| step.end()).take_while(|&ended| ended > start);
    let outlasts_a_step = steps.filter(|&ended| ended < end - PROMPT).count() > 0;
    let is_load = scene.action_at(start).is_some_and(|action| end <= action.end && end < scene.scan.end - scene.pause);
    !track.is_scroll(scene) && !is_load && (end - start > MAX_FOREGROUND || is_cut_off || outlasts_a_step)
}

fn is_same_motion(scene: &Scene, earlier: &Track, later: &Track) -> bool {
    let gap = scene.time(later.first()) - scene.time(earlier.last());
    gap <= scene.pause
        && !(later.is_scroll(scene) && scene.has_new_action(scene.time(earlier.first()), scene.time(later.first())))
        && near(earlier.area, later.area, 24)
        && earlier.is_scroll(scene) == later.is_scroll(scene)
        && !later.changes[0].apart
}

/// Whether a track is a piece of a motion, which that motion's own track missed.
fn is_stray(scene: &Scene, track: &Track, motion: &Track) -> bool {
    let during = scene.time(motion.first()) - scene.pause..=scene.time(motion.last()) + 2.0 * scene.pause;
    let is_within = during.contains(&scene.time(track.first())) && during.contains(&scene.time(track.last()));
    if !is_within || share_inside(track.area, motion.area.grown(32)) < 0.7 {
        return false;
    }
    let strongest = track.strength();
    let usual = median(motion.changes.iter().map(|change| change.sketch.size())).unwrap_or(0.0);
    // What stood still while the page scrolled under it may be a toast, unless it is as thin as a scroll bar.
    if motion.is_scroll(scene) {
        return track.area.width().min(track.area.height()) < 24 || strongest < usual * 0.02;
    }
    strongest < usual * if track.changes[0].apart { 1.0 } else { 2.0 }
}

pub fn episode(scene: &Scene, track: &Track) -> Episode {
    let (start, end) = (scene.time(track.first()), scene.time(track.last()));
    let (count, furthest) = (track.changes.len(), track.furthest().1);
    let reversals = track.changes.windows(2).filter(|pair| pair[0].sketch.likeness(&pair[1].sketch) < -0.9).count();
    let is_bounded = start > scene.time(0) + scene.pause && end < scene.scan.end - scene.pause;
    // A loop passes its first picture again and again, and may stop there by chance.
    let loops = track.distances().take(count * 3 / 4).skip(count / 4).any(|distance| distance < furthest * UNDONE);
    let has_gone = is_bounded && !loops && track.net().size() < furthest * UNDONE && end - start <= MAX_TRANSIENT;
    let kind = match () {
        () if track.is_scroll(scene) => Scroll,
        () if reversals * 3 > count * 2 => Flicker,
        () if has_gone && scene.share(track.area) < 0.25 => Transient,
        () => ContinuousMotion,
    };
    let episode = Episode::new(
        scene,
        kind,
        track.area,
        track.first()..track.last() + usize::from(kind != Transient),
        track.net(),
    );
    Episode {
        attention: kind == Flicker,
        settled: end,
        end: episode.end.min(end + scene.pause),
        best: track.changes[(count - 1) / 2].frame,
        pixels: track.pixels(),
        ..episode
    }
}
