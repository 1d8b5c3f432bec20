//! Choosing the few frames that show the most findings.

use clickcast_model::evidence::{FindingKind, KeyFrame};

use super::{Scene, change::same_place, episodes::Episode};

/// An episode's priority for a key frame. What no other frame would show ranks highest.
pub fn weight(scene: &Scene, episode: &Episode) -> f32 {
    if scene.is_feedback(episode) {
        return -1.0;
    }
    let rank = match episode.kind {
        _ if episode.shown.end == scene.frames() && episode.kind != FindingKind::ContinuousMotion => 0.0,
        FindingKind::Scroll | FindingKind::ContinuousMotion => 1.0,
        FindingKind::LastingChange => 2.0,
        // A busy machine drops frames of a browser recording, which looks the same.
        FindingKind::Hitch | FindingKind::Pop if scene.rate.is_none() => 2.0,
        _ => 4.0,
    };
    let spoken = if scene.texts(episode).any(|text| text.brief) { 3.0 } else { 0.0 };
    rank + spoken + episode.sketch.size().max(1.0).log10() * 0.8
}

/// Chooses up to `most` key frames. Frame indices count from the first scanned frame.
pub fn choose(scene: &Scene, episodes: &[Episode], most: usize) -> Vec<KeyFrame> {
    let mut order: Vec<_> = episodes
        .iter()
        .enumerate()
        .map(|(position, episode)| {
            let repeat = episodes[..position].iter().any(|earlier| looks_the_same(earlier, episode));
            (episode, repeat, weight(scene, episode))
        })
        .collect();
    order.sort_by(|a, b| b.2.total_cmp(&a.2));
    order.retain(|(_, repeat, _)| !repeat);

    let last = scene.frames() - 1;
    let mut chosen: Vec<(usize, f64)> = Vec::new();
    if most > 1 || (most == 1 && episodes.is_empty()) {
        chosen.push((last, scene.time(last)));
    }
    // First a frame for each finding that none shows yet. Then, with room to spare, one close to when it happened.
    // Hover effects and focus rings get what is left after that.
    let (own, feedback) = order.split_at(order.partition_point(|(episode, ..)| !scene.is_feedback(episode)));
    for (order, tolerance) in [(own, f64::INFINITY), (own, 0.1), (feedback, f64::INFINITY), (feedback, 0.1)] {
        for (episode, ..) in order {
            let moment = scene.time(episode.best);
            let shows =
                |&(frame, time): &(usize, f64)| lies_in(episode, frame, time) && (time - moment).abs() <= tolerance;
            let moving = matches!(episode.kind, FindingKind::Scroll | FindingKind::ContinuousMotion);
            if chosen.len() < most
                && !chosen.iter().any(shows)
                && (!moving || tolerance.is_infinite() || chosen.len() < 2)
            {
                // A frozen frame came before its hitch, and stays on screen through it.
                let time = if moment < episode.start { episode.start.midpoint(episode.end) } else { moment };
                chosen.retain(|&(frame, _)| frame != episode.best);
                chosen.push((episode.best, time));
            }
        }
        let first = scene.trace.blank.iter().position(|blank| !blank).unwrap_or(0);
        if chosen.len() < most && !episodes.is_empty() && chosen.iter().all(|&(frame, _)| frame != first) {
            let covered =
                |episode: &&Episode| episode.shown.contains(&first) && episode.kind == FindingKind::LastingChange;
            if first == 0 || !episodes.iter().any(|episode| covered(&episode)) {
                chosen.push((first, scene.time(first)));
            }
        }
    }
    chosen.sort_by_key(|&(frame, _)| frame);
    let keyframe = |(frame, time): (usize, f64)| {
        let inside = episodes.iter().enumerate().filter(|(_, episode)| lies_in(episode, frame, time));
        KeyFrame { frame, time, findings: inside.map(|(position, _)| position).collect() }
    };
    let mut keyframes: Vec<_> = chosen.into_iter().map(keyframe).collect();
    // A lasting change is in every later key frame, but is listed only in the first.
    let mut told = vec![false; episodes.len()];
    for keyframe in &mut keyframes {
        keyframe.findings.retain(|&position| {
            let stays = matches!(episodes[position].kind, FindingKind::LastingChange | FindingKind::Shift);
            !(std::mem::replace(&mut told[position], true) && stays)
        });
    }
    keyframes
}

fn lies_in(episode: &Episode, frame: usize, time: f64) -> bool {
    episode.shown.contains(&frame) && (episode.start..=episode.end).contains(&time)
}

fn looks_the_same(a: &Episode, b: &Episode) -> bool {
    let sizes = [a.sketch.size(), b.sketch.size()];
    a.kind == b.kind
        && !matches!(a.kind, FindingKind::Hitch | FindingKind::Pop)
        && same_place(a.area, b.area)
        && a.sketch.likeness(&b.sketch) > 0.9995
        && (sizes[0] - sizes[1]).abs() <= sizes[0] * 0.05
}
