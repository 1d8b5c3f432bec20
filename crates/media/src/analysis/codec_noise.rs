//! Changes in lossy footage that passed the scanner's thresholds, but that their place and time show to be the codec's.

use super::{scene::Scene, tracks::Track};
use crate::scan::change::{near, pixels, share_inside};

/// Drops specks, and the codec's touching up of what changed a moment before.
pub fn remove(scene: &Scene, tracks: Vec<Track>) -> Vec<Track> {
    if scene.scan.is_lossless {
        return tracks;
    }
    let is_noise = |position: usize, track: &Track| {
        let strength = track.changes.iter().map(|change| change.sketch.size()).fold(0.0, f32::max);
        let touches_up = |other: &Track| {
            let since = scene.time(track.first()) - scene.time(other.last());
            other.first() < track.first()
                && since <= if track.is_faint() { 5.0 } else { scene.pause }
                && share_inside(track.area, other.area.grown(16)) > 0.8
                && other.changes.iter().any(|change| change.sketch.size() > strength * 10.0)
                && (track.is_faint() || (since > 0.0 && !track.is_animated()))
        };
        // Tiles that fall behind a fade or an animation, and catch up later.
        let straggles = |other: &Track| {
            let (from, to) = (scene.time(other.first()), scene.time(other.last()) + 2.0 * scene.pause);
            other.changes.len() >= 3
                && !other.moves()
                && !track.changes[0].apart
                && scene.share(other.area) < 0.25
                && (from..=to).contains(&scene.time(track.first()))
                && share_inside(track.area, other.area.grown(8)) > 0.8
                && pixels(track.area) * 4 < pixels(other.area)
                && track.net().size() * 4.0 < other.furthest().1
        };
        let speck = track.area.width().max(track.area.height()) <= 24 || pixels(track.area) < 300;
        let undone = |other: &Track| near(track.area, other.area, 0) && other.net().likeness(&track.net()) < -0.6;
        let small_and_faint = track.is_faint() && pixels(track.area) < 600;
        let around = &tracks[position.saturating_sub(64)..(position + 64).min(tracks.len())];
        if track.is_faint() && speck {
            return !track.is_animated();
        }
        around.iter().any(straggles)
            || around.iter().filter(|other| touches_up(other)).any(|cause| {
                let blurred = track.is_faint() && scene.time(track.first()) - scene.time(cause.last()) < 0.4;
                blurred || small_and_faint || !around.iter().any(undone)
            })
    };
    let kept = tracks.iter().enumerate().filter(|(position, track)| !is_noise(*position, track));
    kept.map(|(_, track)| track.clone()).collect()
}
