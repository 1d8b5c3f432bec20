//! Groups ordinary changes into transitions from one state to the next: a scroll, a page load, a phrase typed.

use clickcast_model::{
    evidence::FindingKind::{ContinuousMotion, Flicker, LastingChange, Scroll, Shift, Transient},
    timeline::{Event, EventKind},
};

use super::{
    episodes::{Episode, Manner},
    pointer::Pointer,
    scene::{LAG, PROMPT, Scene},
};
use crate::scan::{
    change::{near, pixels, share_inside},
    median,
};

/// The screen has rested once nothing has changed for this many seconds.
const REST: f64 = 0.3;
/// A small change this many seconds before a large one is the press that caused it, and one after it a late part.
const PRESS_OR_LATE_PART: f64 = 1.0;
/// A person pauses for up to this many seconds within one scroll, or within one run of small changes.
const MAX_PAUSE: f64 = 1.5;

/// Changes with short rests between them are the stages of one load, for up to this many seconds.
const MAX_LOAD: f64 = 2.5;
/// A layout shift with this score is noticed, if the screen had rested for this many seconds.
const LATE_SHIFT: (f64, f64) = (0.01, 0.35);

/// Changes that are told as one.
struct Transition {
    /// The largest part, with the times and the box of all.
    whole: Episode,
    /// How many times the screen changed after a rest.
    stages: usize,
    /// The seconds for which the largest part moved.
    own_seconds: f64,
}

impl Transition {
    fn new(whole: Episode) -> Self {
        Self { own_seconds: whole.settled - whole.start, whole, stages: 1 }
    }

    fn absorb(&mut self, mut other: Self) {
        let has_rested = gap(&self.whole, &other.whole) > REST;
        if has_rested && other.whole.pixels * 4 < self.whole.pixels && other.whole.manner == Manner::Plain {
            // A late part does not prolong it, or a chain of them would join it to the next.
            return;
        }
        let stages = self.stages + other.stages - usize::from(!has_rested);
        if other.whole.pixels > self.whole.pixels {
            std::mem::swap(self, &mut other);
        }
        let (whole, part) = (&mut self.whole, other.whole);
        // A far smaller part would only blur the box.
        if part.pixels * 50 > whole.pixels {
            whole.area = whole.area.union(part.area);
        }
        (whole.start, whole.settled) = (whole.start.min(part.start), whole.settled.max(part.settled));
        whole.sketch = whole.sketch + part.sketch;
        self.stages = stages;
    }
}

/// The seconds between two changes. It is negative if they overlap.
fn gap(a: &Episode, b: &Episode) -> f64 {
    (b.start - a.settled).max(a.start - b.settled)
}

/// Joins each transition to the one before it, where `belongs` holds.
fn join(
    transitions: impl IntoIterator<Item = Transition>,
    belongs: impl Fn(&Episode, &Episode) -> bool,
) -> Vec<Transition> {
    let mut joined: Vec<Transition> = Vec::new();
    for mut next in transitions {
        while let Some(mut last) = joined.pop_if(|last| belongs(&last.whole, &next.whole)) {
            last.absorb(next);
            next = last;
        }
        joined.push(next);
    }
    joined
}

/// The number of pixels under which a change is a detail, beside the largest changes of this footage.
pub fn detail_limit<'a>(scene: &Scene, parts: impl Iterator<Item = &'a Episode>) -> usize {
    let mut sizes: Vec<_> = parts.map(|part| part.pixels).collect();
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    let limit = (median(sizes.iter().copied().take(8)).unwrap_or(0) / 10).min(3 * scene.line.pow(2));
    // Where little happens, there is room to tell all of it.
    let is_calm = sizes.iter().take_while(|&&size| size >= scene.line.pow(2)).count() < 3;
    if is_calm && scene.rate.is_some() { 0 } else { limit }
}

/// The findings that `parts` make. Those of under `detail` pixels are told only where they go with no larger one.
pub fn group(
    scene: &Scene,
    pointer: &Pointer,
    mut parts: Vec<Episode>,
    brief: &[Episode],
    detail: usize,
) -> Vec<Episode> {
    parts.sort_by(|a, b| a.start.total_cmp(&b.start));
    let mut episodes: Vec<_> = parts.extract_if(.., |part| part.kind == Flicker).collect();
    let feedback: Vec<_> = parts.extract_if(.., |part| scene.is_feedback(part)).collect();
    let shifted = late_shifts(scene, &mut parts);
    let (details, parts): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|part| part.pixels < detail || part.manner != Manner::Plain);

    let mut transitions = join(parts.into_iter().map(Transition::new), |a, b| is_one_transition(scene, a, b));
    transitions = join(transitions, |a, b| !is_asked_anew(scene, a, b) && is_one_thing(scene, a, b));
    let details = details.into_iter().filter(|part| !attach(scene, part, &mut transitions)).collect::<Vec<_>>();
    // The details of one state are told together.
    let runs = join(details.into_iter().map(Transition::new), |a, b| {
        let is_interrupted =
            || transitions.iter().any(|other| (a.start..b.start).contains(&other.whole.start) && gap(a, b) > 0.0);
        is_one_transition(scene, a, b) || (scene.rate.is_some() && gap(a, b) <= 2.0 * MAX_PAUSE && !is_interrupted())
    });
    // What little is left around a moving pointer is its own trail.
    let is_trail = |run: &Episode| {
        run.manner == Manner::Plain
            && run.pixels * 3 < detail
            && (pointer.was_at(run.area, run.start) || pointer.has_moved(run.start - LAG, run.settled + LAG))
    };
    transitions.extend(runs.into_iter().filter(|run| run.whole.pixels > 0 && !is_trail(&run.whole)));
    transitions.extend(shifted);
    transitions.extend(lone_feedback(scene, feedback, &transitions, brief));
    transitions.sort_by(|a, b| a.whole.start.total_cmp(&b.whole.start));

    episodes.extend((0..transitions.len()).map(|position| finish(scene, pointer, &transitions[position..], detail)));
    episodes
}

fn is_one_action(scene: &Scene, a: &Episode, b: &Episode) -> bool {
    let (a, b) = if a.start <= b.start { (a, b) } else { (b, a) };
    // A step may scroll to its target before it acts.
    let is_alike = || (a.kind == Scroll) == (b.kind == Scroll) || !scene.has_input(a.start, b.start);
    scene.action_at(b.start).is_some_and(|action| a.start >= action.start && is_alike())
}

fn is_asked_anew(scene: &Scene, a: &Episode, b: &Episode) -> bool {
    scene.has_input(a.start + 1e-3, b.start) || scene.action_at(b.start).is_some_and(|action| action.start > a.start)
}

fn is_one_transition(scene: &Scene, a: &Episode, b: &Episode) -> bool {
    is_one_action(scene, a, b) || (gap(a, b) <= REST.max(scene.pause) && !is_asked_anew(scene, a, b))
}

/// Whether a person would tell two transitions as one, although the screen rested between them.
fn is_one_thing(scene: &Scene, a: &Episode, b: &Episode) -> bool {
    let scrolls_on = [a, b].iter().all(|part| matches!(part.kind, Scroll | Shift)) && near(a.area, b.area, 0);
    // As when a selection is moved along, key by key.
    let is_next_step = a.pixels.max(b.pixels) <= a.pixels.min(b.pixels) * 3
        && a.pixels.max(b.pixels) * 10 < pixels(scene.scan.bounds)
        && a.area.overlaps(b.area);
    let max_gap = match () {
        () if scrolls_on => MAX_PAUSE,
        () if scene.rate.is_none() || matches!(b.kind, ContinuousMotion | Transient) => return false,
        () if is_next_step => MAX_PAUSE,
        () if b.settled - a.start > MAX_LOAD => return false,
        () if b.pixels * 4 < a.pixels && share_inside(b.area, a.area.grown(scene.line)) > 0.7 => PRESS_OR_LATE_PART,
        () => 2.0 * REST,
    };
    gap(a, b) <= max_gap
}

/// Makes a detail part of the transition that it goes with, if there is one.
fn attach(scene: &Scene, detail: &Episode, transitions: &mut [Transition]) -> bool {
    if scene.rate.is_some() {
        let is_phrase = detail.manner != Manner::Plain && detail.settled - detail.start > PRESS_OR_LATE_PART;
        return !is_phrase && transitions.iter().any(|transition| gap(&transition.whole, detail) <= PRESS_OR_LATE_PART);
    }
    // A reaction is timed from its first sign, so here a detail counts for the transition's start.
    let goes_with = |transition: &&mut Transition| {
        let mut pair = [&transition.whole, detail];
        pair.sort_by(|a, b| a.start.total_cmp(&b.start));
        is_one_transition(scene, pair[0], pair[1])
    };
    transitions
        .iter_mut()
        .rfind(goes_with)
        .map(|transition| transition.absorb(Transition::new(detail.clone())))
        .is_some()
}

/// Takes out the parts that the page reported as layout shifts which a person would notice.
fn late_shifts(scene: &Scene, parts: &mut Vec<Episode>) -> Vec<Transition> {
    let shows = |part: &Episode, event: &Event| {
        let EventKind::LayoutShift { area, routine, score, .. } = event.kind else { return false };
        let action = scene.action_at(part.start);
        let is_load = action.is_some_and(|action| scene.has_navigation(action.start, part.start));
        let is_recent = |other: &Episode| other.start < part.start - LAG && other.settled > part.start - LATE_SHIFT.1;
        let is_late = !is_load && !parts.iter().any(|other| other.pixels > scene.line.pow(2) && is_recent(other));
        (!routine || (is_late && score >= LATE_SHIFT.0) || (part.kind == Shift && action.is_none()))
            && part.manner == Manner::Plain
            && !scene.has_navigation(event.time - LAG, event.time + LAG)
            && area.is_none_or(|area| near(scene.area_of(area), part.area, 2 * scene.line))
    };
    let is_shifted =
        |part: &Episode| scene.between(part.start - LAG, part.start + LAG / 3.0).iter().any(|event| shows(part, event));
    let mut is_shifted = parts.iter().map(is_shifted).collect::<Vec<_>>().into_iter();
    let shifted = parts.extract_if(.., |_| is_shifted.next() == Some(true));
    let shifted = shifted.map(|part| Episode { kind: Shift, ..part }.flagged());
    join(shifted.map(Transition::new), |a, b| gap(a, b) <= REST)
}

/// Feedback is worth a finding only where it is all that an input did, as when a box is ticked.
fn lone_feedback(scene: &Scene, feedback: Vec<Episode>, others: &[Transition], brief: &[Episode]) -> Vec<Transition> {
    let is_all = |part: &Episode| {
        let is_pressed = scene.between(part.start - PROMPT, part.start).iter().any(|event| event.kind.is_input());
        let is_hovered = scene.action_at(part.start).is_none_or(|action| {
            !scene.between(action.start, action.end).iter().any(|event| event.kind.is_input())
                && !scene.is_scrolling(part.start)
        });
        let answers = |other: &Episode| {
            let is_together = (other.start - PROMPT..=other.settled).contains(&part.start);
            is_one_action(scene, part, other)
                || (is_together && !is_asked_anew(scene, part, other) && !is_asked_anew(scene, other, part))
        };
        part.pixels > 0
            && (is_pressed || is_hovered)
            && !others.iter().map(|other| &other.whole).chain(brief).any(answers)
    };
    let lone = feedback.into_iter().filter(is_all).map(|part| Transition::new(Episode { kind: LastingChange, ..part }));
    join(lone, |a, b| is_one_transition(scene, a, b))
}

/// The finding of the first transition. It lasts until one of the others covers it.
fn finish(scene: &Scene, pointer: &Pointer, transitions: &[Transition], detail: usize) -> Episode {
    let Transition { whole, stages, own_seconds } = &transitions[0];
    let mut episode = whole.clone();
    let is_asked = scene.action_at(whole.start).is_some()
        || scene.has_input(whole.start - PROMPT, whole.start)
        || scene.has_navigation(whole.start - PROMPT, whole.start + LAG)
        || pointer.has_moved(whole.start - MAX_PAUSE, whole.start);
    let is_mixed = own_seconds * 2.0 < whole.settled - whole.start;
    episode.kind = match whole.kind {
        Shift if whole.attention => Shift,
        Shift if *stages > 2 => Scroll,
        Shift if is_asked || whole.settled - whole.start > REST || whole.pixels < detail => LastingChange,
        // An action's animation is the way to its result.
        ContinuousMotion | Transient if is_mixed || (scene.action_at(whole.start).is_some() && *stages > 1) => {
            LastingChange
        }
        Transient if is_asked => ContinuousMotion,
        kind => kind,
    };
    episode.attention |= matches!(episode.kind, Shift | Transient);
    if *stages > 1 && whole.manner == Manner::Plain {
        episode.manner = Manner::Stages(*stages);
    }
    let (first, settled) = (scene.frame_at(whole.start), scene.frame_at(whole.settled));
    if matches!(episode.kind, LastingChange | Shift) {
        let covers = |later: &&Transition| {
            later.whole.start > whole.settled && share_inside(whole.area, later.whole.area.grown(4)) > 0.7
        };
        let until =
            transitions[1..].iter().find(covers).map_or(scene.frames(), |later| scene.frame_at(later.whole.start));
        let Episode { end, shown, best, .. } =
            Episode::new(scene, episode.kind, whole.area, settled..until.max(settled + 1), whole.sketch);
        (episode.end, episode.shown, episode.best) = (end, shown, best);
    } else if episode.kind != Transient {
        (episode.end, episode.shown) = (scene.time(settled + 1).min(whole.settled + scene.pause), first..settled + 1);
        episode.best = episode.best.clamp(first, settled);
    }
    episode
}
