//! What happened between a run's pictures, in a baseline's words.

use clickcast_model::{
    gates::{FailOn, Gates},
    sidecar::Sidecar,
    step::Status,
    text::cut,
    timeline::{Event, EventKind, RequestOutcome, messages},
};

use super::{Kind, Site, lines::Seen};
use crate::gates::{breaches, is_in_ignored, why_unchecked};

/// A toast stays for at most this many seconds.
const MAX_MESSAGE: f64 = 10.0;
const MAX_CHARACTERS: usize = 300;

#[derive(Default)]
pub struct PageEvents {
    /// Each with the position of its step, and only once in that.
    pub(super) all: Vec<(usize, Kind, Seen)>,
    /// All text that came on screen.
    pub(super) shown: Vec<Seen>,
    /// Whether the page sent a request that may have changed data.
    pub has_written: bool,
    /// What could not be seen.
    pub warnings: Vec<String>,
}

impl PageEvents {
    /// `recorded` holds the events as they came, and the sidecar the same as readers get them.
    pub fn new(site: &Site, sidecar: &Sidecar, recorded: &[Event], gates: &Gates) -> Self {
        let mut events = Self::default();
        let mut add = |step: Option<usize>, kind: Kind, text: &str| {
            let line = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
            let (step, seen) = (step.unwrap_or(0), Seen::new(site, &cut(line, MAX_CHARACTERS)));
            if !events.all.iter().any(|other| (other.0, other.1, &other.2.text) == (step, kind, &seen.text)) {
                events.all.push((step, kind, seen));
            }
        };
        for message in messages(recorded, [f64::MIN, f64::MAX], MAX_MESSAGE) {
            let is_ignored = sidecar
                .timeline
                .as_ref()
                .is_some_and(|timeline| is_in_ignored(message.area, message.shown.step, timeline));
            if !is_ignored && !gates.ignores(message.text) {
                add(message.shown.step, Kind::Brief, &message.text.replace('\n', " "));
            }
        }
        for Event { step, kind, .. } in sidecar.events() {
            match kind {
                EventKind::Dialog { dialog, message, .. } => {
                    add(*step, Kind::Dialog, &format!("{dialog} {}", message.replace('\n', " ")))
                }
                EventKind::Download { name, completed, .. } => {
                    add(*step, Kind::Download, &format!("{name}{}", if *completed { "" } else { " failed" }))
                }
                EventKind::Popup { url } => add(*step, Kind::Tab, &site.path(url)),
                EventKind::Crash { message } => add(*step, Kind::Error, message),
                _ => {}
            }
        }
        for (position, _) in sidecar.steps.iter().enumerate().filter(|(_, step)| step.status == Status::Skipped) {
            add(Some(position), Kind::Skipped, "");
        }
        let always = [FailOn::HttpError, FailOn::ConsoleError, FailOn::LayoutShift];
        let checked: Vec<_> = always.into_iter().chain(gates.has(FailOn::Flicker).then_some(FailOn::Flicker)).collect();
        for breach in checked.iter().flat_map(|&gate| breaches(gates, gate, sidecar)) {
            match breach.event.map(|event| &event.kind) {
                Some(EventKind::Request(request)) => {
                    // A query holds cache busters, and each engine has its own words for a failure.
                    let path = site.path(request.url.split(['?', '#']).next().unwrap_or_default());
                    let outcome = if let RequestOutcome::HttpError(status) = request.outcome() {
                        status.to_string()
                    } else {
                        "failed".into()
                    };
                    add(breach.step, Kind::Request, &format!("{} {path} {outcome}", request.method));
                }
                Some(kind) if kind.is_load_failure_line() => {}
                Some(EventKind::Console { text, .. }) => add(breach.step, Kind::Error, text),
                Some(EventKind::Exception { message, .. }) => add(breach.step, Kind::Exception, message),
                Some(EventKind::LayoutShift { element, .. }) => {
                    add(breach.step, Kind::Shift, element.split(' ').next().unwrap_or_default())
                }
                Some(EventKind::TextShown { text, .. }) => add(breach.step, Kind::Flicker, text),
                _ => add(breach.step, Kind::Flicker, ""),
            }
        }
        let unchecked = |&gate: &FailOn| Some(gate.unchecked_line(&why_unchecked(gate, sidecar)?));
        events.warnings = checked.iter().filter_map(unchecked).collect();
        for event in recorded {
            match &event.kind {
                EventKind::TextShown { text, .. } => {
                    events.shown.push(Seen::new(site, &cut(&text.replace('\n', " "), MAX_CHARACTERS)))
                }
                EventKind::Request(request) => {
                    events.has_written |= !matches!(&*request.method, "GET" | "HEAD" | "OPTIONS")
                }
                _ => {}
            }
        }
        events
    }
}
