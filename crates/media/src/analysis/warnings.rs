//! Reasons to doubt that the footage shows what happened.

use clickcast_model::{
    evidence::{FindingKind, Warning, WarningKind},
    geometry::Size,
    step::Status,
    timeline::{EventKind, Gesture, caveats},
};

use super::{
    episodes::Episode,
    notes::quote,
    scene::{LAG, Scene},
};
use crate::scan::change::near;

/// Seconds that an action may take to change the screen.
const REACTION_TIMEOUT: f64 = 1.0;
/// Text that stays this long is on screen for at least two frames.
const SURELY_PAINTED_MS: f64 = 40.0;
const MAX_NAMED: usize = 3;

pub fn of(scene: &Scene, episodes: &[Episode]) -> Vec<Warning> {
    let first = sampling(scene)
        .into_iter()
        .chain(thinning(scene))
        .chain(caveats(scene.events, |_| true))
        .chain(never_changes(scene, episodes));
    let last = [geometry(scene), missed_text(scene), dropped(scene, episodes)].into_iter().flatten();
    let idle = idle_actions(scene).map(|message| Warning { kind: WarningKind::Page, message });
    first.map(Warning::capture).chain(idle).chain(last.map(Warning::capture)).collect()
}

fn sampling(scene: &Scene) -> Option<String> {
    let how = scene.sampled?.sampling();
    Some(format!("{how}. What came between two is unseen, times are as coarse, and hitches and pops cannot be told."))
}

fn thinning(scene: &Scene) -> Option<String> {
    let stretches = scene.thinned(scene.scan.start, scene.scan.end).map(|(from, to)| format!("{from:.1}-{to:.1} s"));
    Some(format!(
        "Frames were thinned at {}, while the session was idle. Brief text is still listed. start_recording keeps every frame.",
        list(stretches.collect())?
    ))
}

fn never_changes(scene: &Scene, episodes: &[Episode]) -> Option<String> {
    let subject = if scene.cropped { "The region" } else { "The picture" };
    if scene.scan.blank.iter().all(|&blank| blank) && episodes.iter().all(|episode| episode.kind == FindingKind::Blank)
    {
        return Some(format!(
            "{subject} is blank throughout. Nothing was drawn there, or the capture could not see it."
        ));
    }
    // A browser sends a frame whenever its page changes, so a still page is normal. Idle actions have their own warning.
    (episodes.is_empty()
        && (scene.frames() > 1 || !scene.is_imported)
        && scene.scan.changes.is_empty()
        && (scene.rate.is_some() || (scene.scan.first == 0 && scene.scan.start == scene.scan.times[0])))
        .then(|| format!("{subject} never changes. If it should have, the capture was frozen or aimed elsewhere."))
}

fn changed_between(scene: &Scene, from: f64, to: f64) -> impl Iterator<Item = crate::area::Area> {
    let changes = &scene.scan.changes;
    let later = &changes[changes.partition_point(|change| scene.time(change.frame) < from)..];
    later
        .iter()
        .take_while(move |change| scene.time(change.frame) <= to)
        .filter(|change| !change.caret_shaped)
        .map(|change| change.area)
}

fn idle_actions(scene: &Scene) -> Option<String> {
    let idle = scene.between(scene.scan.start, scene.scan.end).iter().filter_map(|event| {
        let EventKind::Step { caption, status: Status::Ok, end, .. } = &event.kind else { return None };
        let pressed = scene.between(event.time, *end).iter().any(|event| {
            matches!(
                event.kind,
                EventKind::Pointer { gesture: Gesture::Click | Gesture::DoubleClick | Gesture::Drop, .. }
                    | EventKind::Typing { .. }
                    | EventKind::Key { .. }
            )
        });
        let unseen = changed_between(scene, event.time, end + REACTION_TIMEOUT).next().is_none();
        (pressed && unseen && *end <= scene.scan.end && !scene.cropped)
            .then(|| format!("{} at {:.2} s", quote(caption), event.time))
    });
    Some(format!("Nothing changed on screen after {}.", list(idle.collect())?))
}

fn geometry(scene: &Scene) -> Option<String> {
    if let Some((frame, Size { width, height })) = scene.scan.notes.resized {
        let time = scene.time(frame.saturating_sub(scene.scan.first));
        return Some(format!(
            "The frames are {width}x{height} at {time:.2} s, and were fitted to the size of the rest. Boxes there are approximate."
        ));
    }
    // In a video, a smaller viewport shows as a picture that once filled the frame and then keeps to a part of it.
    let content = &scene.scan.content;
    let shrunk = content.windows(2).enumerate().find_map(|(position, pair)| {
        let ((_, before), (frame, after)) = (pair[0], pair[1]);
        let stays =
            content.get(position + 2).map_or(scene.scan.end, |(next, _)| scene.time(*next)) - scene.time(frame) >= 0.5;
        let anchored = after.left == before.left && after.top == before.top;
        (scene.share(before) > 0.95 && (0.1..0.75).contains(&scene.share(after)) && anchored && stays)
            .then_some((frame, after))
    });
    let (frame, area) = shrunk.filter(|_| scene.rate.is_some() && !scene.cropped)?;
    Some(format!(
        "At {:.2} s the content shrinks to about {}x{}. The window or viewport may have changed size.",
        scene.time(frame),
        area.width(),
        area.height()
    ))
}

fn missed_text(scene: &Scene) -> Option<String> {
    let missed = scene.between(scene.scan.start, scene.scan.end).iter().filter_map(|event| {
        let EventKind::TextShown { text, area: Some(area), duration_ms: Some(ms), .. } = &event.kind else {
            return None;
        };
        let area = scene.area_of(*area);
        let unseen = !changed_between(scene, event.time - LAG, event.time + ms / 1e3 + LAG)
            .any(|changed| near(changed, area, 0));
        let is_thinned = scene.thinned(event.time, event.time + ms / 1e3).next().is_some();
        (*ms >= SURELY_PAINTED_MS && unseen && !is_thinned && near(area, scene.scan.bounds, 0))
            .then(|| format!("{} ({ms:.0} ms at {:.2} s)", quote(text), event.time))
    });
    Some(format!(
        "No frame holds {}, which the page showed. The capture may have dropped frames.",
        list(missed.collect())?
    ))
}

fn dropped(scene: &Scene, episodes: &[Episode]) -> Option<String> {
    let notes = &scene.scan.notes;
    if notes.lost > 0 {
        return Some(format!(
            "{} of the frames could not be decoded, and the one before stands in for each. The file may be damaged.",
            notes.lost
        ));
    }
    if notes.is_damaged {
        return Some("The file is damaged or was cut short, so a part of what was filmed may be missing.".into());
    }
    // A freeze during which frames arrived is real. One with no frames may be a gap in the capture.
    let holes = episodes.iter().filter(|episode| {
        episode.kind == FindingKind::Hitch
            // A window's recording logs its dropped frames, so any other gap is a freeze.
            && (scene.is_imported || scene.rate.is_none())
            && episode.shown.len() == 1
            && scene.time(episode.shown.start) < episode.start - 0.005
            && scene.rate.is_none_or(|rate| episode.end - scene.time(episode.shown.start) > 1.5 / rate)
    });
    let holes = list(holes.map(|episode| format!("{:.2} s", episode.start)).collect())?;
    Some(format!("No frames came during the hitch at {holes}. Either the motion froze or the capture dropped frames."))
}

fn list(items: Vec<String>) -> Option<String> {
    let named = items[..items.len().min(MAX_NAMED)].join(", ");
    match items.len() {
        0 => None,
        1..=MAX_NAMED => Some(named),
        count => Some(format!("{named} and {} more", count - MAX_NAMED)),
    }
}
