//! Finds short-lived text from the page's text events, whose exact times separate a toast from the changes around it.

use clickcast_model::{evidence::FindingKind, timeline};

use super::{
    brief::join_parts,
    episodes::Episode,
    scene::{LAG, Scene},
    tracks::Track,
};
use crate::{area::Area, scan::change::share_inside};

/// The maximum duration of brief text. Text that stays longer is left to the pixels.
const BRIEF_SECONDS: f64 = 3.0;
/// How far a toast reaches past its text, in CSS pixels.
const PADDING: f64 = 64.0;

/// Text that the page showed and took away, and that it did not put down to a load or an action.
pub struct Message {
    pub start: f64,
    pub end: f64,
    pub area: Area,
}

pub fn messages<'a>(scene: &'a Scene, from: f64, to: f64) -> impl Iterator<Item = Message> + 'a {
    timeline::messages(scene.events, [from, to], BRIEF_SECONDS).filter_map(|message| {
        Some(Message { start: message.shown.time, end: message.end, area: scene.area_of(message.area?) })
    })
}

/// Adds a transient for each message that was captured and that no episode stands for, in place of its steps.
pub fn add(scene: &Scene, episodes: &mut Vec<Episode>, steps: &mut Vec<Track>) {
    for Message { start, end, area } in messages(scene, scene.scan.start, scene.scan.end) {
        let during = start - LAG..=end + 2.0 * LAG;
        let touches = |other: Area| share_inside(area, other.grown(8)) > 0.5;
        let stands_for_it = |episode: &Episode| {
            touches(episode.area) && during.contains(&episode.start) && during.contains(&episode.end)
        };
        if episodes.iter().any(stands_for_it) || !touches(scene.scan.bounds) {
            continue;
        }
        let changes = &scene.scan.changes;
        let later = &changes[changes.partition_point(|change| scene.time(change.frame) < start - 0.02)..];
        let mut changes = later.iter().filter(|change| touches(change.area));
        let came = changes.next().filter(|change| scene.time(change.frame) < end);
        let went = changes.find(|change| scene.time(change.frame) >= end - 0.02);
        let Some((came, went)) = came.zip(went).filter(|(came, went)| came.frame < went.frame) else { continue };
        let around = area.grown((PADDING * scene.scale) as usize);
        let is_its_own = |step: &mut Track| {
            share_inside(step.area, around) > 0.8 && touches(step.area) && during.contains(&scene.time(step.first()))
        };
        let area = steps.extract_if(.., is_its_own).fold(area.grown(8), |area, step| area.union(step.area));
        let (area, shown) = (area.intersection(scene.scan.bounds), came.frame..went.frame);
        let mut episode = Episode::new(scene, FindingKind::Transient, area, shown.clone(), came.sketch).flagged();
        // It may still be fading in at first.
        episode.best = scene.frame_at(start.midpoint(end)).clamp(shown.start, shown.end - 1);
        episodes.push(episode);
    }
    *episodes = join_parts(scene, std::mem::take(episodes));
}
