//! Stretches in which the picture was all one colour.

use clickcast_model::evidence::FindingKind::{Blank, Flash, Flicker, Scroll};

use super::{
    brief::MAX_FLASH,
    episodes::Episode,
    scene::{LAG, Scene},
};
use crate::{area::Area, scan::change::Sketch};

/// The gap between two documents is expected for up to this many seconds.
const MAX_LOAD: f64 = 3.0;
/// A video that opens on a blank picture for this many seconds has more than a lead-in.
const MIN_OPENING: f64 = 1.0;

/// Replaces the changes that blanked the screen with a blank episode. A momentary one stays a flash.
pub fn add(scene: &Scene, episodes: &mut Vec<Episode>, parts: &mut Vec<Episode>) {
    let mut next = 0;
    for run in scene.scan.blank.chunk_by(|a, b| a == b) {
        let shown = next..next + run.len();
        next = shown.end;
        if !run[0] {
            continue;
        }
        let mut blank = Episode::new(scene, Blank, scene.scan.bounds, shown.clone(), Sketch::default()).flagged();
        let (seconds, has_ended) = (blank.end - blank.start, shown.end < scene.frames());
        let made = |episode: &Episode| episode.shown.start == shown.start && episode.kind != Scroll;
        let made_by = || episodes.iter().chain(&*parts).filter(|episode| made(episode));
        // A plain background is not blank just because little is on it.
        let emptied = made_by().map(|episode| episode.area).reduce(Area::union);
        let was_emptied = !scene.cropped && emptied.is_some_and(|area| scene.share(area) >= 0.05);
        // A browser starts on an empty page.
        let opens = shown.start == 0 && (!has_ended || (scene.rate.is_some() && seconds >= MIN_OPENING));
        let is_load = has_ended && seconds <= MAX_LOAD && scene.has_navigation(blank.start - 1.0, blank.end + LAG);
        let is_cut = scene.is_imported && seconds <= scene.pause && !episodes.iter().any(made);
        if !(opens || was_emptied) || is_load || is_cut {
            continue;
        }
        if seconds <= MAX_FLASH && made_by().any(|episode| matches!(episode.kind, Flash | Flicker)) {
            blank.kind = Flash;
        }
        episodes.retain(|episode| !made(episode));
        parts.retain(|episode| !made(episode));
        episodes.push(blank);
    }
}
