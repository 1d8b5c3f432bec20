//! Changes in lossy footage that passed the scanner's thresholds, but that their shape, place or time show to be the codec's.

use super::{scene::Scene, tracks::Track};
use crate::scan::{
    change::{near, pixels, share_inside},
    noise::is_requantised,
};

/// A codec goes on sharpening a new picture for up to this many seconds.
const MAX_SHARPENING: f64 = 5.0;
/// How many tracks on either side may have caused one.
const NEIGHBOURS: usize = 64;

pub fn remove(scene: &Scene, tracks: Vec<Track>) -> Vec<Track> {
    if scene.scan.is_lossless {
        return tracks;
    }
    let is_noise = |position: usize, track: &Track| {
        let is_speck = track.area.width().max(track.area.height()) <= 24 || pixels(track.area) < 300;
        if (track.is_faint() && is_speck) || track.changes.iter().all(is_requantised) {
            return !track.is_animated();
        }
        let around = &tracks[position.saturating_sub(NEIGHBOURS)..(position + NEIGHBOURS).min(tracks.len())];
        let undoes = |other: &Track| near(track.area, other.area, 0) && other.net().likeness(&track.net()) < -0.6;
        let is_small_and_faint = track.is_faint() && pixels(track.area) < 600;
        around.iter().any(|other| straggles(scene, track, other))
            || around.iter().filter(|cause| sharpens(scene, track, cause)).any(|cause| {
                let is_blur = track.is_faint() && scene.time(track.first()) - scene.time(cause.last()) < 0.4;
                is_blur || is_small_and_faint || !around.iter().any(undoes)
            })
    };
    let kept = tracks.iter().enumerate().filter(|(position, track)| !is_noise(*position, track));
    kept.map(|(_, track)| track.clone()).collect()
}

/// Whether `track` touches up what `cause`, which was far stronger, drew a moment before.
fn sharpens(scene: &Scene, track: &Track, cause: &Track) -> bool {
    let since = scene.time(track.first()) - scene.time(cause.last());
    cause.first() < track.first()
        && since <= if track.is_faint() { MAX_SHARPENING } else { scene.pause }
        && share_inside(track.area, cause.area.grown(16)) > 0.8
        && cause.strength() > track.strength() * 10.0
        && (track.is_faint() || (since > 0.0 && !track.is_animated()))
}

/// Whether `track` is tiles that fell behind a fade or an animation, and caught up later.
fn straggles(scene: &Scene, track: &Track, other: &Track) -> bool {
    let (from, to) = (scene.time(other.first()), scene.time(other.last()) + 2.0 * scene.pause);
    other.changes.len() >= 3
        && !other.moves()
        && !track.changes[0].apart
        && scene.share(other.area) < 0.25
        && (from..=to).contains(&scene.time(track.first()))
        && share_inside(track.area, other.area.grown(8)) > 0.8
        && pixels(track.area) * 4 < pixels(other.area)
        && track.net().size() * 4.0 < other.furthest().1
}
