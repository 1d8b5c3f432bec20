//! Finds short-lived text from the page's text events, whose exact times separate a toast from the changes around it.

use clickcast_model::{evidence::FindingKind, timeline::EventKind};

use super::{Scene, change::share_inside, episodes::Episode, notes::LAG};

/// The maximum duration of brief text. Text that stays longer is reported as a lasting change.
const BRIEF_SECONDS: f64 = 3.0;

/// Adds a transient for each brief text that was captured, and that no short episode already covers.
pub fn add_brief_texts(scene: &Scene, episodes: &mut Vec<Episode>) {
    for (position, event) in
        scene.events.iter().enumerate().filter(|(_, event)| (scene.start..scene.end).contains(&event.time))
    {
        let EventKind::TextShown { text, area: Some(area), .. } = &event.kind else { continue };
        let mut soon = scene.events[position..].iter().take_while(|later| later.time - event.time <= BRIEF_SECONDS);
        let Some(gone) =
            soon.find(|later| matches!(&later.kind, EventKind::TextGone { text: left, .. } if left == text))
        else {
            continue;
        };
        // Text that the next action removes was simply part of the page.
        if scene.has_input(event.time, gone.time) || scene.is_typing(event.time, gone.time) {
            continue;
        }
        let (area, during) = (scene.area_of(*area), event.time - LAG..=gone.time + 2.0 * LAG);
        let touches = |other| share_inside(area, other) > 0.5;
        let stands_for_it = |episode: &Episode| {
            touches(episode.area.grown(8)) && during.contains(&episode.start) && during.contains(&episode.end)
        };
        if episodes.iter().any(stands_for_it) || share_inside(area, scene.bounds) < 0.5 {
            continue;
        }
        let mut changes = scene.trace.changes.iter().filter(|change| touches(change.area.grown(8)));
        let came = changes.find(|change| (event.time - 0.02..gone.time).contains(&scene.time(change.frame)));
        let went = changes.find(|change| scene.time(change.frame) >= gone.time - 0.02);
        if let Some((came, went)) = came.zip(went).filter(|(came, went)| came.frame < went.frame) {
            let area = area.grown(8).intersection(scene.bounds);
            episodes.push(Episode::new(scene, FindingKind::Transient, area, came.frame..went.frame, came.sketch));
        }
    }
}
