//! Which brief things are expected: an action's plain result, by the timeline, or what a filmed pointer set off.

use clickcast_model::{
    evidence::FindingKind::{Blank, ContinuousMotion, Flash, Flicker, LastingChange, Scroll, Shift, Transient},
    timeline::{Event, EventKind, StepKind},
};

use super::{
    brief_text::messages,
    episodes::{Episode, Manner},
    pointer::Pointer,
    scene::{LAG, PROMPT, Scene},
    tracks::Track,
};
use crate::scan::change::{near, pixels, share_inside};

/// A pressed look or a touch dot stays for at most this many seconds.
const MAX_PRESS: f64 = 0.9;
/// What shows for less than this many seconds amid other change is a stage of that change.
const MIN_READABLE: f64 = 0.25;
const MAX_PRESS_SHARE: f32 = 0.03;

/// Whether we ourselves undid `step`, so that it was not brief, however soon `exit` came.
pub fn has_left(scene: &Scene, step: &Track, exit: &Track) -> bool {
    let (start, end) = (scene.time(step.first()), scene.time(exit.first()));
    let acts = |event: &Event| match &event.kind {
        EventKind::Step { action, .. } => action.kind != StepKind::Passive,
        EventKind::Pointer { .. } | EventKind::Navigation { .. } => true,
        other => other.is_input(),
    };
    // A frame comes a little after the input that it shows, and the next input can come before it.
    let own = scene.between(start - LAG, start).iter().rev().filter(|event| event.kind.is_input()).count();
    let since = scene.between((end - PROMPT).max(start), end).iter().any(acts);
    (since || own > 1 || scene.is_typing(end, end)) && !is_message(scene, start, step.area)
}

fn is_message(scene: &Scene, start: f64, area: crate::area::Area) -> bool {
    messages(scene, start - LAG, start + LAG).any(|message| share_inside(message.area, area.grown(8)) > 0.5)
}

/// Whether it has the shape of a line of text, and stayed for long enough to be read. No guess may explain that away.
fn is_readable(scene: &Scene, episode: &Episode) -> bool {
    let (width, height) = (episode.area.width(), episode.area.height());
    !episode.is_tint && width >= scene.line.max(2 * height) && episode.end - episode.start >= MIN_READABLE
}

/// Whether something brief is a touch dot, or the pressed look, hover effect or tooltip of what the pointer was on.
pub fn is_under_pointer(scene: &Scene, pointer: &Pointer, episode: &Episode) -> bool {
    let (width, height, seconds) = (episode.area.width(), episode.area.height(), episode.end - episode.start);
    let size = scene.scan.size;
    let is_dot = size.height > size.width
        && width.abs_diff(height) * 4 <= width
        && (size.width as usize / 24..=size.width as usize / 6).contains(&width);
    let ends_with_move = pointer.has_moved_near(episode.area, episode.end - PROMPT, episode.end + LAG);
    let is_control =
        height <= scene.line * 3 / 2 && pointer.was_at(episode.area, episode.start) && !is_readable(scene, episode);
    scene.is_imported && ((is_dot && seconds <= MAX_PRESS) || (is_control && (seconds <= MAX_PRESS || ends_with_move)))
}

/// Moves what is expected from `brief` to the `parts` of ordinary changes, and takes the flag off what was asked for.
pub fn demote(scene: &Scene, pointer: &Pointer, brief: &mut Vec<Episode>, parts: &mut Vec<Episode>, detail: usize) {
    let is_expected = |episode: &mut Episode| {
        episode.kind != Blank
            && !is_message(scene, episode.start, episode.area)
            && (is_result(scene, episode, parts)
                || is_stage(scene, episode, parts)
                || is_detail(scene, pointer, episode, parts, detail))
    };
    let expected: Vec<_> = brief.extract_if(.., is_expected).collect();
    // What stirs inside a toast or a menu is part of it.
    parts.retain(|part| {
        let holds = |whole: &Episode| {
            let is_meanwhile = part.start >= whole.start - scene.pause && part.settled <= whole.end + 2.0 * scene.pause;
            whole.kind == Transient
                && is_meanwhile
                && part.pixels * 2 < whole.pixels
                && part.pixels < 2 * scene.line.pow(2)
                && share_inside(part.area, whole.area.grown(16)) > 0.8
        };
        !brief.iter().any(holds)
    });
    for episode in brief.iter_mut().filter(|episode| scene.is_imported && matches!(episode.kind, Transient | Shift)) {
        // A menu opens at the pointer, or closes as its choice takes effect. A toast comes and goes by itself.
        let left = scene.time(episode.shown.end);
        let closes = |part: &Episode| {
            part.pixels >= detail
                && part.manner == Manner::Plain
                && (left - scene.pause..=episode.end + scene.pause).contains(&part.start)
        };
        let is_at_rest = !pointer.has_moved(episode.start - LAG, episode.start + LAG);
        if (is_at_rest && pointer.was_at(episode.area, episode.start)) || parts.iter().any(closes) {
            (episode.kind, episode.attention) = (Transient, false);
        }
    }
    let as_part = |episode: Episode| {
        // It is gone by the end of its transition, whose box and kind are the other parts'.
        let shown = episode.shown.end.min(scene.frames() - 1)..scene.frames();
        Episode { kind: LastingChange, attention: false, settled: episode.end, pixels: 0, shown, ..episode }
    };
    parts.extend(expected.into_iter().map(as_part));
}

/// Whether it came and went within an action, as a part of its result: a pressed look, a load or a busy sign.
fn is_result(scene: &Scene, episode: &Episode, parts: &[Episode]) -> bool {
    if scene.is_press(episode) {
        return true;
    }
    let Some(action) = scene.action_at(episode.start).filter(|action| episode.end <= action.end) else { return false };
    let mut results = parts.iter().filter(|part| part.settled >= episode.start && part.start <= action.end);
    if scene.has_navigation(action.start, episode.end + LAG) {
        // A page that has finished drawing and then blinks is another matter.
        let draws_on = |part: &Episode| part.settled >= episode.end - LAG && part.pixels > 2 * scene.line.pow(2);
        return scene.has_navigation(episode.start - LAG, episode.end + LAG) || results.any(draws_on);
    }
    let ends_with = |part: &Episode| {
        (part.start - PROMPT..=part.settled + PROMPT).contains(&episode.end) && !scene.is_feedback(part)
    };
    action.kind == StepKind::Scroll && pixels(episode.area) < scene.line.pow(2)
        || episode.kind == Transient && results.any(ends_with)
}

/// Whether, in footage with no timeline, it is a stage of a much larger change around it, or a press that led to one.
fn is_stage(scene: &Scene, episode: &Episode, parts: &[Episode]) -> bool {
    let is_whole = |part: &Episode| {
        let is_during = episode.start >= part.start - scene.pause && episode.end <= part.settled + scene.pause;
        let leads_to = episode.end - episode.start <= MAX_PRESS
            && (episode.start - LAG..=episode.end + PROMPT).contains(&part.start);
        match (part.kind, episode.kind) {
            // A toast stands still over a scroll for long enough to be read.
            (Scroll, Transient) => is_during && episode.end - episode.start < MIN_READABLE,
            (Scroll, Flicker | Shift) => is_during,
            (ContinuousMotion | LastingChange | Shift, _) if is_during => {
                let is_fleeting = episode.end - episode.start < MIN_READABLE;
                near(part.area, episode.area, 0)
                    && (is_fleeting || episode.pixels * 4 < part.pixels)
                    && (episode.kind != Flash || part.kind == ContinuousMotion)
            }
            _ => {
                leads_to
                    && !is_readable(scene, episode)
                    && episode.pixels * 4 < part.pixels
                    && episode.area.height() <= 2 * scene.line
            }
        }
    };
    // What comes with one larger change and goes with another is a part of the state between them.
    let comes_with = |from: f64, to: f64| {
        parts.iter().any(|part| {
            part.pixels > episode.pixels
                && part.manner == Manner::Plain
                && part.kind != Scroll
                && part.start <= to + scene.pause
                && part.settled >= from - scene.pause
        })
    };
    let left = scene.time(episode.shown.end);
    scene.rate.is_some()
        && (parts.iter().filter(|part| part.manner == Manner::Plain).any(is_whole)
            || (comes_with(episode.start, episode.settled) && comes_with(left, episode.end)))
}

/// Whether, in footage with no timeline, it is a small thing that came as a person was doing something else.
fn is_detail(scene: &Scene, pointer: &Pointer, episode: &Episode, parts: &[Episode], detail: usize) -> bool {
    let is_busy = |time: f64| {
        pointer.has_moved(time - PROMPT, time + LAG)
            || parts
                .iter()
                .any(|part| part.kind != Scroll && (part.start - MAX_PRESS..=part.settled + MAX_PRESS).contains(&time))
    };
    let is_press = detail > 0
        && scene.share(episode.area) < MAX_PRESS_SHARE
        && episode.end - episode.start <= MAX_PRESS
        && episode.area.width() < 2 * episode.area.height();
    let is_small = is_press || episode.pixels * if episode.area.height() < scene.line { 1 } else { 4 } < detail;
    scene.rate.is_some() && is_small && !is_readable(scene, episode) && (is_busy(episode.start) || is_busy(episode.end))
}
