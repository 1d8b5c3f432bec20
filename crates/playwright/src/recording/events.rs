//! Keeps a page's failures whole. The timeline leaves out most of a flood, and a matcher that ignores the flood must
//! still see the rest.

use std::collections::{BTreeMap, HashMap};

use clickcast_model::timeline::{ConsoleLevel, Event, EventClass, EventKind, RequestOutcome};

/// Of each class.
const MAX_KEPT: usize = 10_000;
/// The timeline has this many answers of each error status, however many other requests failed.
const MAX_RESERVED: usize = 50;

#[derive(Default)]
pub struct Failures {
    events: Vec<Event>,
    counts: BTreeMap<EventClass, usize>,
    by_status: HashMap<u16, usize>,
}

impl Failures {
    /// True if the event has a reserved place on the timeline.
    pub fn add(&mut self, event: &Event) -> bool {
        let class = match &event.kind {
            EventKind::Console { level: ConsoleLevel::Error, .. } => EventClass::ConsoleErrors,
            EventKind::Exception { .. } => EventClass::Exceptions,
            EventKind::Request(request) if request.failed() => EventClass::FailedRequests,
            _ => return false,
        };
        let count = self.counts.entry(class).or_default();
        *count += 1;
        if *count <= MAX_KEPT {
            self.events.push(event.clone());
        }
        let EventKind::Request(request) = &event.kind else { return false };
        let RequestOutcome::HttpError(status) = request.outcome() else { return false };
        *self.by_status.entry(status).and_modify(|count| *count += 1).or_default() < MAX_RESERVED
    }

    pub fn all(&self) -> Vec<Event> {
        let time = self.events.last().map_or(0.0, |last| last.time);
        let over = self.counts.iter().filter(|(_, count)| **count > MAX_KEPT);
        let omitted = over.map(|(class, count)| EventKind::Omitted { what: class.clone(), count: count - MAX_KEPT });
        self.events.iter().cloned().chain(omitted.map(|kind| Event { time, step: None, kind })).collect()
    }
}
