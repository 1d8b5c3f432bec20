//! A page's events so far, not yet redacted. Their times are seconds since the recording began.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use clickcast_browser::{Clock, ExternalPage, PageOutput};
use clickcast_model::{
    Error, Result,
    timeline::{Event, EventClass, EventKind, RequestOutcome},
};
use parking_lot::Mutex;

/// Of each class.
const MAX_FAILURES: usize = 10_000;
/// The timeline has this many answers of each error status, however many other requests failed.
const MAX_RESERVED: usize = 50;

pub struct PageEvents {
    pub started_at: SystemTime,
    /// Reads the in-page script's reports, and limits floods.
    pub page: ExternalPage,
    start: f64,
    timeline: Arc<Mutex<Vec<Event>>>,
    /// The timeline leaves out most of a flood, and a matcher that ignores the flood must still see the rest.
    failures: Vec<Event>,
    by_class: BTreeMap<EventClass, usize>,
    by_status: HashMap<u16, usize>,
}

impl PageEvents {
    pub fn new(start: f64) -> Result<Self> {
        let clock = Clock::since(UNIX_EPOCH + Duration::try_from_secs_f64(start).map_err(Error::internal)?);
        let (started_at, timeline) = (clock.started_at, Arc::<Mutex<Vec<Event>>>::default());
        let kept = timeline.clone();
        let sink = Arc::new(move |output| {
            if let PageOutput::Event { time, kind } = output {
                kept.lock().push(Event { time, step: None, kind });
            }
        });
        let (failures, by_class, by_status) = Default::default();
        Ok(Self { started_at, page: ExternalPage::new(clock, sink), start, timeline, failures, by_class, by_status })
    }

    /// `stack` is an exception's.
    pub fn add(&mut self, at: f64, kind: EventKind, stack: &str) {
        let event = Event { time: (at - self.start).max(0.0), step: None, kind };
        if let Some(class) = event.kind.class().filter(|class| EventClass::ERRORS.contains(class))
            && *self.by_class.entry(class).and_modify(|count| *count += 1).or_insert(1) <= MAX_FAILURES
        {
            self.failures.push(event.clone());
        }
        if let EventKind::Request(request) = &event.kind
            && let RequestOutcome::HttpError(status) = request.outcome()
            && *self.by_status.entry(status).and_modify(|count| *count += 1).or_insert(1) <= MAX_RESERVED
        {
            self.timeline.lock().push(event);
        } else {
            self.page.event(event.time, event.kind, stack);
        }
    }

    pub fn timeline(&self) -> Vec<Event> {
        self.page.report_omitted();
        self.timeline.lock().clone()
    }

    /// The console errors, exceptions and failed requests, with those that the timeline leaves out of a flood.
    pub fn failures(&self) -> Vec<Event> {
        let time = self.failures.last().map_or(0.0, |last| last.time);
        let over = self.by_class.iter().filter(|(_, count)| **count > MAX_FAILURES);
        let omitted =
            over.map(|(class, count)| EventKind::Omitted { what: class.clone(), count: count - MAX_FAILURES });
        self.failures.iter().cloned().chain(omitted.map(|kind| Event { time, step: None, kind })).collect()
    }
}
