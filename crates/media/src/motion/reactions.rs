//! How soon the picture answered each action and mark.

use clickcast_model::timeline::{Event, EventKind, StepKind};

use super::Reaction;
use crate::{
    analysis,
    compare::survey::{Change, ChangeScan},
    tiles::{Area, box_of},
};

/// How many pixels something may travel between frames and still be the same motion.
const NEAR: usize = 48;
/// What changed three times within so many seconds before an action was moving already.
pub const ALREADY: f64 = 0.3;
/// A later change is no longer taken for an answer.
pub const TIMEOUT: f64 = 5.0;
const CALM: f64 = 0.5;

/// A step counts from when its input was sent, which is after any waiting for its target.
fn cause(event: &Event, events: &[Event]) -> Option<(f64, String)> {
    match &event.kind {
        EventKind::Mark { label } => Some((event.time, label.clone())),
        EventKind::Step { action, caption, end, .. } if action.kind != StepKind::Passive => {
            let during = &events[events.partition_point(|other| other.time < event.time)..];
            // A step that waits for its paint ends after the next has begun, whose input is not its own.
            let during =
                || during.iter().take_while(|other| other.time <= *end).filter(|other| other.step == event.step);
            let pressed = during().find(|other| other.kind.is_input());
            let input = pressed.or_else(|| during().find(|other| matches!(other.kind, EventKind::Pointer { .. })));
            let action: &str = action;
            let label = if caption.starts_with(action) { caption.clone() } else { format!("{action} {caption}") };
            Some((input.unwrap_or(event).time, label))
        }
        _ => None,
    }
}

/// The changes after `time` that do not just carry on a motion from before it.
fn answers(survey: &ChangeScan, time: f64, until: f64) -> Vec<(f64, Area)> {
    let earlier = survey.between(time - ALREADY, time);
    let touches = |change: &Change, area: Area| change.parts.iter().any(|part| part.0.grown(NEAR).overlaps(area));
    let places = earlier.iter().flat_map(|change| change.parts.iter().map(|part| (change.time, part.0)));
    let mut moving: Vec<_> =
        places.filter(|place| earlier.iter().filter(|change| touches(change, place.1)).count() >= 3).collect();
    let mut answers = Vec::new();
    for change in survey.between(time, until) {
        moving.retain(|place| change.time - place.0 <= ALREADY);
        let carried = |part: &Area| moving.iter().any(|place| place.1.grown(NEAR).intersection(*part) == *part);
        let (old, new): (Vec<_>, Vec<_>) = change.parts.iter().map(|part| part.0).partition(carried);
        moving.extend(old.into_iter().map(|part| (change.time, part)));
        answers.extend(new.into_iter().reduce(Area::union).map(|area| (change.time, area)));
    }
    answers
}

pub fn find(survey: &ChangeScan, events: &[Event], from: f64) -> Vec<Reaction> {
    let is_action = |event: &Event| !matches!(event.kind, EventKind::Mark { .. });
    let mut causes: Vec<_> =
        events.iter().filter_map(|event| Some((cause(event, events)?, is_action(event)))).collect();
    causes.retain(|((time, _), _)| (from..=survey.end).contains(time));
    causes.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
    let react = |(position, ((time, label), is_action)): (usize, &((f64, String), bool))| {
        // A mark is often made just before the action that it names, so each lasts until the next of its own kind.
        let next = causes[position + 1..].iter().find(|next| next.1 == *is_action).map(|next| next.0.0);
        let until = next.unwrap_or(f64::INFINITY).min(time + TIMEOUT);
        // The film lags, so what the page says that it changed before the next action may be filmed just after it.
        let changes_text =
            |event: &&Event| matches!(event.kind, EventKind::TextShown { .. } | EventKind::TextGone { .. });
        let reported = events.iter().filter(changes_text).find(|event| (*time..until).contains(&event.time));
        let answers = Some(answers(survey, *time, until))
            .filter(|answers| !answers.is_empty())
            .or_else(|| reported.map(|event| answers(survey, *time, event.time + analysis::LAG)))
            .unwrap_or_default();
        let settled =
            answers.iter().map(|answer| answer.0).reduce(|last, next| if next - last <= CALM { next } else { last });
        Reaction {
            label: label.clone(),
            time: *time,
            delay: answers.first().map(|first| first.0 - time),
            settled_after: settled.map(|settled| settled - time),
            area: answers.first().map(|first| box_of(first.1)),
        }
    };
    causes.iter().enumerate().map(react).collect()
}
