//! Finds hitches and pops: where an animation froze or jumped.

use clickcast_model::evidence::FindingKind;

use super::{
    episodes::Episode,
    pointer,
    scene::Scene,
    tracks::{ANIMATED, Track, gather},
};
use crate::{
    area::Area,
    scan::change::{Change, median, near, pixels},
};

/// The maximum seconds of a hitch. A longer pause is a stop.
const MAX_HITCH: f64 = 1.0;
const MIN_HITCH: f64 = 0.09;
/// How many frames on either side show the usual pace.
const WINDOW: usize = 6;

/// Joins the parts of animations that a freeze or a jump cut in two.
pub fn rejoin(scene: &Scene, tracks: Vec<Track>) -> Vec<Track> {
    gather(tracks, |earlier, later| {
        let gap = scene.time(later.first()) - scene.time(earlier.last());
        if !earlier.is_animated() || later.last() < earlier.last() || !(-scene.pause..=MAX_HITCH).contains(&gap) {
            return false;
        }
        if scene.has_input(scene.time(earlier.last()), scene.time(later.first()) + scene.pause) {
            return false;
        }
        let (before, after) = (tail(&earlier.changes), head(&later.changes));
        let (from, to) = (before[before.len() - 1].area, after[0].area);
        if !later.is_animated() {
            // The jump that catches up after a freeze. The motion then goes on as a track of its own.
            return gap > 0.0
                && !later.changes[0].apart
                && earlier.moves()
                && scene.action_at(scene.time(earlier.last())).is_none()
                && later.moves()
                && near(from, to, 0)
                && is_steady(before)
                && is_mechanical(scene, before, before);
        }
        let reach = if gap <= scene.pause { 320 } else { 160 };
        let alike = |of: fn(&Change) -> f32| {
            let [a, b] = [before, after].map(|side| median(side.iter().map(of)).unwrap_or(0.0));
            a.max(b) < a.min(b) * 2.5
        };
        near(from, to, reach)
            && alike(|change| change.sketch.size())
            && alike(|change| pixels(change.area.grown(8)) as f32)
            && is_steady(before)
            && !turns_back(before, after)
            && (gap <= scene.pause || is_mechanical(scene, before, after))
    })
}

fn head(changes: &[Change]) -> &[Change] {
    &changes[..WINDOW.min(changes.len())]
}

fn tail(changes: &[Change]) -> &[Change] {
    &changes[changes.len().saturating_sub(WINDOW)..]
}

/// Whether the pace holds to the last frame. Motion that eases to a rest has not frozen.
fn is_steady(changes: &[Change]) -> bool {
    let pace = |change: &Change| change.sketch.size();
    let last = changes.iter().rev().take(2).map(pace).fold(0.0, f32::max);
    median(changes.iter().map(pace)).is_some_and(|usual| last > usual * 0.7)
}

/// Whether the pace is as even as only an animation's is. In imported footage, anything else may be a person's hand.
fn is_mechanical(scene: &Scene, before: &[Change], after: &[Change]) -> bool {
    let all = || before.iter().chain(after);
    // A hand does not leap ahead to make up for a pause.
    let pace = median(before.iter().map(|change| change.sketch.size())).unwrap_or(0.0);
    let catches_up = after.iter().take(2).any(|change| change.sketch.size() > pace * 2.5);
    let is_even = |paces: Vec<f32>| {
        let usual = median(paces.iter().copied()).unwrap_or(0.0);
        paces.iter().filter(|pace| (*pace - usual).abs() <= usual * 0.3).count() * 4
            >= paces.len() * if catches_up { 2 } else { 3 }
    };
    let distances: Vec<_> =
        all().filter_map(|change| change.moved).map(|[dx, dy]| (dx.abs() + dy.abs()) as f32).collect();
    let is_quick = |side: &[Change]| {
        scene.time(side[side.len() - 1].frame) - scene.time(side[0].frame) <= 0.07 * side.len() as f64
    };
    !scene.is_imported
        || (before.len() == WINDOW
            && before[WINDOW - 1].area.width().max(before[WINDOW - 1].area.height()) > pointer::max_side(scene)
            && is_quick(before)
            && is_quick(after)
            && is_even(all().map(|change| change.sketch.size()).collect())
            && is_even(distances))
}

/// Whether the frames after a pause undo those before it, as when a toast leaves the way it came.
fn turns_back(before: &[Change], after: &[Change]) -> bool {
    let sum = |changes: &[Change]| changes[1..].iter().fold(changes[0].sketch, |sum, change| sum + change.sketch);
    sum(before).likeness(&sum(after)) < -0.75
}

pub fn find(scene: &Scene, track: &Track) -> Vec<Episode> {
    let mut faults: Vec<Episode> = Vec::new();
    // In footage made of screenshots, a slow one looks the same as a hitch or a pop.
    if scene.sampled.is_some() {
        return faults;
    }
    let changes = &track.changes;
    for at in ANIMATED..=changes.len().saturating_sub(ANIMATED - 1) {
        let (before, change, after) = (tail(&changes[..at]), &changes[at], head(&changes[at + 1..]));
        let last = &changes[at - 1];
        let gaps = [before, after].into_iter().flat_map(|side| side.windows(2));
        let gaps: Vec<_> = gaps.map(|pair| scene.time(pair[1].frame) - scene.time(pair[0].frame)).collect();
        let Some(usual) = median(gaps.iter().copied()) else { continue };
        let (stopped, resumed) = (scene.time(last.frame), scene.time(change.frame));
        let longest = gaps.iter().copied().fold(0.0, f64::max);
        if scene.is_typing(stopped, resumed)
            || scene.has_input(stopped, resumed)
            || !is_mechanical(scene, before, after)
            || scene.has_capture_gap(stopped, resumed)
            || scene
                .action_at(stopped)
                .is_some_and(|action| scene.has_navigation(action.start, resumed) && resumed <= action.end)
        {
            continue;
        }
        let fault = |kind, start, end, area, shown| Episode {
            start,
            end,
            // A busy machine drops frames of a browser recording, which looks the same.
            attention: scene.rate.is_some(),
            ..Episode::new(scene, kind, area, shown, change.sketch)
        };
        if resumed - stopped > (usual * 3.5).max(MIN_HITCH + usual).max(longest * 1.5) {
            if is_steady(before) && !turns_back(before, after) && !before.iter().all(|change| change.faint) {
                let frozen = (last.frame + 1).min(change.frame - 1)..change.frame;
                faults.push(fault(FindingKind::Hitch, stopped + usual, resumed, last.area.union(change.area), frozen));
            }
        } else if resumed - stopped < usual * 1.6 && jumps(before, change, after) {
            let (end, shown) = (scene.time(change.frame + 1), change.frame..change.frame + 1);
            if faults.last().is_none_or(|fault| resumed - fault.end > scene.pause) {
                faults.push(fault(FindingKind::Pop, resumed, end, change.area, shown));
            }
        }
    }
    faults
}

/// Whether something that travels evenly is, after `change`, much further on than its pace would have it.
fn jumps(before: &[Change], change: &Change, after: &[Change]) -> bool {
    let distance = |change: &Change| change.moved.map(|[dx, dy]| dx.abs() + dy.abs());
    let paces: Option<Vec<_>> = before.iter().chain(after).map(distance).collect();
    if let (Some(own), Some(paces)) = (distance(change), paces)
        && let (Some(least), Some(most)) = (paces.iter().min(), paces.iter().max())
        && *most <= least * 2
        && own > most * 4 + 12
        && change.area.width().min(change.area.height()) >= 120
    {
        return true;
    }
    let axes: [fn(Area) -> isize; 2] =
        [|area| (area.left + area.right) as isize / 2, |area| (area.top + area.bottom) as isize / 2];
    let extents = || before.iter().chain(after).map(|change| change.area.width() + change.area.height());
    let (least, most) = (extents().min().unwrap_or(0), extents().max().unwrap_or(0));
    most <= least + least / 8 + 8
        && axes.into_iter().any(|centre| {
            let steps = [before, after].into_iter().flat_map(|side| side.windows(2));
            let pace = steps.map(|pair| (centre(pair[1].area) - centre(pair[0].area)).abs()).fold(0, isize::max);
            pace > 0 && (centre(after[0].area) - centre(before[before.len() - 1].area)).abs() > pace * 5 + 12
        })
}
