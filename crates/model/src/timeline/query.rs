//! The one search of a timeline, for gates and matchers. It also says why finding nothing may prove nothing.

use super::{BlindSpot, Event, EventClass, EventKind};

/// What a search found, and what it could not look at.
#[derive(Debug, Clone)]
pub struct Found<'a> {
    pub hits: Vec<&'a Event>,
    /// The first flood whose dropped events may have held more hits, and how many it dropped.
    pub omitted: Option<(&'a EventClass, usize)>,
    /// Why the engine cannot report such events, if it cannot.
    pub blind_spot: Option<String>,
}

/// The events of these classes that `keep` accepts.
pub fn find<'a>(events: &'a [Event], classes: &[EventClass], keep: impl Fn(&Event) -> bool) -> Found<'a> {
    let is_hit = |event: &&Event| event.kind.class().is_some_and(|class| classes.contains(&class)) && keep(event);
    let omitted = events.iter().find_map(|event| match &event.kind {
        EventKind::Omitted { what, count } if what.may_hold(classes) => Some((what, *count)),
        _ => None,
    });
    let blind_spot = classes.iter().find_map(|class| BlindSpot::of(class)?.reason(events));
    Found { hits: events.iter().filter(is_hit).collect(), omitted, blind_spot }
}

impl Found<'_> {
    /// Why there may have been more hits than these.
    pub fn why_incomplete(&self) -> Option<String> {
        self.blind_spot
            .clone()
            .or_else(|| self.omitted.map(|(what, count)| format!("{count} {what} were not recorded")))
    }
}

impl BlindSpot {
    fn of(class: &EventClass) -> Option<Self> {
        match class {
            EventClass::ConsoleErrors | EventClass::ConsoleMessages | EventClass::Exceptions => Some(Self::Console),
            EventClass::Requests | EventClass::AbortedRequests | EventClass::FailedRequests => Some(Self::Requests),
            EventClass::LayoutShifts => Some(Self::LayoutShifts),
            _ => None,
        }
    }

    /// Why these events cannot vouch for it, if they cannot.
    pub fn reason(self, events: &[Event]) -> Option<String> {
        caveats(events, |spot| spot == Some(self)).into_iter().next()
    }
}

/// The messages of the caveats whose blind spot, or lack of one, is `wanted`.
pub fn caveats(events: &[Event], wanted: impl Fn(Option<BlindSpot>) -> bool) -> Vec<String> {
    let mut messages = Vec::new();
    for event in events {
        if let EventKind::Caveat { message, blind_to } = &event.kind
            && wanted(*blind_to)
            && !messages.contains(message)
        {
            messages.push(message.clone());
        }
    }
    messages
}
