//! Keeps a noisy page from filling the timeline, and counts what was left out.

use std::collections::BTreeMap;

use clickcast_model::timeline::{EventClass, EventKind};

/// Of each kind, for one action or one window of time.
const LIMIT: usize = 300;
const WINDOW_SECONDS: f64 = 10.0;

#[derive(Default)]
pub struct Flood {
    counts: BTreeMap<EventClass, usize>,
    since: Option<f64>,
}

impl Flood {
    /// Each kind has a budget of its own, so that chatter cannot crowd out an error.
    pub fn admit(&mut self, time: f64, kind: &EventKind) -> bool {
        let Some(what) = kind.class() else { return true };
        self.since.get_or_insert(time);
        let count = self.counts.entry(what).or_default();
        *count += 1;
        *count <= LIMIT
    }

    /// Counts something that was turned away before it became an event.
    pub fn refuse(&mut self, time: f64, what: EventClass) {
        self.since.get_or_insert(time);
        *self.counts.entry(what).or_insert(LIMIT) += 1;
    }

    pub fn is_stale(&self, time: f64) -> bool {
        self.since.is_some_and(|since| time - since > WINDOW_SECONDS)
    }

    pub fn reset(&mut self) -> Vec<EventKind> {
        let over = std::mem::take(self).counts.into_iter().filter(|&(_, count)| count > LIMIT);
        over.map(|(what, count)| EventKind::Omitted { what, count: count - LIMIT }).collect()
    }
}
