//! Merges episodes that a person would see as one event.

use clickcast_model::evidence::FindingKind::{Blank, Flash, Flicker, LastingChange, Scroll, Shift, Transient};

use super::{
    Scene,
    change::{Sketch, near, pixels, same_place},
    episodes::{Episode, MAX_FLASH},
};
use crate::area::Area;

/// Joins the parts of one event, and the repeats of one that keeps coming back.
pub fn merge(scene: &Scene, mut episodes: Vec<Episode>) -> Vec<Episode> {
    episodes.sort_by(|a, b| a.start.total_cmp(&b.start).then(pixels(b.area).cmp(&pixels(a.area))));
    let gap = (112.0 * scene.scale) as usize;
    let mut merged: Vec<Episode> = Vec::new();
    for group in episodes.chunk_by(|a, b| b.start - a.start < 1e-6) {
        let from = merged.len().saturating_sub(16);
        for episode in group {
            let is_whole = |whole: &&mut Episode| {
                let states = [whole.kind, episode.kind]
                    .map(|kind| matches!(kind, LastingChange | Transient | Flicker | Flash | Shift));
                let overlap = whole.shown.start.max(episode.shown.start) < whole.shown.end.min(episode.shown.end);
                let lasting = whole.kind == LastingChange && episode.kind == LastingChange;
                (whole.kind == episode.kind || states == [true; 2])
                    && overlap
                    && episode.start - whole.start <= if lasting { scene.pause } else { 0.05 }
                    && (lasting || (episode.end - whole.end).abs() <= 0.05)
                    && (group.len() > 3 || near(whole.area, episode.area, gap))
            };
            if let Some(whole) = merged[from..].iter_mut().find(is_whole) {
                whole.area = whole.area.union(episode.area);
                whole.sketch = whole.sketch + episode.sketch;
                whole.shown = whole.shown.start.max(episode.shown.start)..whole.shown.end.min(episode.shown.end);
                whole.best = whole.best.clamp(whole.shown.start, whole.shown.end - 1);
                whole.end = whole.end.max(episode.end);
                if episode.kind == Shift && pixels(episode.area) * 3 > pixels(whole.area) {
                    whole.kind = Shift;
                } else if whole.kind == Flicker && scene.share(whole.area) >= 0.6 {
                    whole.kind = Flash;
                }
            } else {
                merged.push(episode.clone());
            }
        }
    }
    let mut kept: Vec<Episode> = Vec::new();
    for episode in merged {
        let repeats = |earlier: &&mut Episode| {
            [earlier.kind, episode.kind].iter().all(|kind| matches!(kind, Transient | Flicker))
                && (0.0..=0.6).contains(&(episode.start - earlier.end))
                && episode.end - episode.start <= 0.6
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

/// Replaces the changes that blanked the screen with a blank episode. A momentary one stays a flash.
pub fn add_blanks(scene: &Scene, episodes: &mut Vec<Episode>) {
    let mut next = 0;
    for run in scene.trace.blank.chunk_by(|a, b| a == b) {
        let shown = next..next + run.len();
        next = shown.end;
        let mut blank = Episode::new(scene, Blank, scene.bounds, shown.clone(), Sketch::default());
        // A browser starts on an empty page, and a plain background is not blank just because little is on it.
        let made = |episode: &Episode| episode.shown.start == shown.start && episode.kind != Scroll;
        let emptied = episodes.iter().filter(|episode| made(episode)).map(|episode| episode.area).reduce(Area::union);
        let opening = shown.start == 0
            && (run.len() == scene.frames() || (scene.rate.is_some() && blank.end - blank.start >= 1.0));
        if !run[0] || !(opening || (!scene.cropped && emptied.is_some_and(|area| scene.share(area) >= 0.05))) {
            continue;
        }
        let returns = episodes.iter().any(|episode| made(episode) && matches!(episode.kind, Flash | Flicker));
        if returns && blank.end - blank.start <= MAX_FLASH {
            blank.kind = Flash;
        }
        episodes.retain(|episode| {
            if made(episode) {
                blank.sketch = blank.sketch + episode.sketch;
            }
            !made(episode)
        });
        episodes.push(blank);
    }
}
