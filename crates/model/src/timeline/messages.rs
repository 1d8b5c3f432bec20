//! Text that a page showed and took away by itself, as it does a toast.

use super::{Event, EventKind};
use crate::geometry::Rect;

/// A handler removes text within this many seconds of its input.
const AT_ONCE: f64 = 0.06;
/// Text that goes within this many seconds of a navigation went with its page.
const WITH_PAGE: f64 = 0.15;

pub struct Message<'a> {
    pub text: &'a str,
    pub shown: &'a Event,
    pub end: f64,
    pub area: Option<Rect>,
}

/// The events from `from` to `to`, of some that are in order of time.
pub fn between(events: &[Event], from: f64, to: f64) -> &[Event] {
    let events = &events[events.partition_point(|event| event.time < from)..];
    &events[..events.partition_point(|event| event.time <= to)]
}

/// The messages that came from `from` to `to`, and stayed for at most `max_seconds`. `events` are as they were recorded.
pub fn messages(events: &[Event], [from, to]: [f64; 2], max_seconds: f64) -> impl Iterator<Item = Message<'_>> {
    between(events, from, to).iter().filter_map(move |shown| {
        let EventKind::TextShown { text, area, .. } = &shown.kind else { return None };
        let is_its_end = |later: &&Event| matches!(&later.kind, EventKind::TextGone { text: left, .. } if left == text);
        let gone = between(events, shown.time, shown.time + max_seconds).iter().find(is_its_end)?;
        let end = gone.time;
        let removes = |event: &Event| match event.kind {
            EventKind::Navigation { .. } => event.time >= end - WITH_PAGE,
            EventKind::Typing { end: typed, .. } => event.time <= end && end <= typed + WITH_PAGE,
            ref other => other.is_input() && ((end - AT_ONCE).max(shown.time)..=end).contains(&event.time),
        };
        let was_removed = between(events, shown.time - 60.0, end + WITH_PAGE).iter().any(removes);
        let is_message = matches!(gone.kind, EventKind::TextGone { routine: false, .. }) && !was_removed;
        is_message.then_some(Message { text, shown, end, area: *area })
    })
}
