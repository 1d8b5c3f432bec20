//! Finds short-lived text from the page's text events, whose exact times separate a toast from the changes around it.

use clickcast_model::{
    evidence::FindingKind,
    timeline::{Event, EventKind},
};

use super::{
    brief::join_parts,
    episodes::Episode,
    scene::{LAG, Scene, is_input},
    tracks::Track,
};
use crate::{area::Area, scan::change::share_inside};

/// The maximum duration of brief text. Text that stays longer is left to the pixels.
const BRIEF_SECONDS: f64 = 3.0;
/// A handler removes text within this many seconds of its input.
const AT_ONCE: f64 = 0.06;
/// How far a toast reaches past its text, in CSS pixels.
const PADDING: f64 = 64.0;

/// Text that the page showed and took away, and that it did not put down to a load or an action.
pub struct Message {
    pub start: f64,
    pub end: f64,
    pub area: Area,
}

pub fn messages<'a>(scene: &'a Scene, from: f64, to: f64) -> impl Iterator<Item = Message> + 'a {
    scene.between(from, to).iter().filter_map(|event| {
        let EventKind::TextShown { text, area: Some(area), .. } = &event.kind else { return None };
        let is_its_end = |later: &&Event| matches!(&later.kind, EventKind::TextGone { text: left, .. } if left == text);
        let gone = scene.between(event.time, event.time + BRIEF_SECONDS).iter().find(is_its_end)?;
        let (start, end) = (event.time, gone.time);
        let was_left = scene.between((end - AT_ONCE).max(start), end).iter().any(is_input)
            || scene.has_navigation(end - LAG, end + LAG)
            || scene.is_typing(start, end);
        let is_message = matches!(gone.kind, EventKind::TextGone { routine: false, .. }) && !was_left;
        is_message.then(|| Message { start, end, area: scene.area_of(*area) })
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
