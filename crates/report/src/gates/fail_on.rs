//! Gates on what happened between the steps.

use std::collections::HashMap;

use clickcast_model::{
    evidence::{Finding, FindingKind},
    gates::FailOn,
    sidecar::{Sidecar, Timeline},
    timeline::{CaptureInfo, ConsoleSource, Event, EventClass, EventKind, RequestOutcome, View, find},
};

use crate::evidence::box_text;

/// Text blinks if it comes and goes this many times, this many seconds apart.
const BLINKS: usize = 3;
const SHORTEST_BLINK: f64 = 0.01;
const LONGEST_BLINK: f64 = 1.2;

/// The position of a step, and what happened in it.
type Breach = (Option<usize>, String);

/// One line for each gate that the run does not pass.
pub fn failed_gates(gates: &[FailOn], sidecar: &Sidecar) -> Vec<String> {
    let Some(timeline) = &sidecar.timeline else { return Vec::new() };
    let once = gates.iter().enumerate().filter(|&(position, gate)| !gates[..position].contains(gate));
    let line = |(_, &gate): (usize, &FailOn)| {
        let found = find(&timeline.events, classes(gate), |event| !is_excused(event, sidecar));
        let breaches: Vec<Breach> = if gate == FailOn::Flicker {
            timeline.findings.iter().filter_map(flicker).chain(blinking_texts(sidecar, timeline)).collect()
        } else {
            found.hits.iter().filter_map(|event| Some((event.step, event.kind.describe(View::Gate)?.line))).collect()
        };
        let Some((position, what)) = breaches.first() else {
            let reason = found.why_incomplete().or_else(|| timeline.events.iter().find_map(unchecked_input))?;
            return Some(format!("{gate}: it could not be checked: {reason}"));
        };
        let step = position.and_then(|position| sidecar.steps.get(position));
        let place =
            step.map(|step| format!(" in step {} ({})", step.index, step.label.as_ref().unwrap_or(&step.action)));
        let more = (breaches.len() > 1).then(|| format!(", and {} more", breaches.len() - 1));
        Some(format!("{gate}: {what}{}{}", place.unwrap_or_default(), more.unwrap_or_default()))
    };
    once.filter_map(line).collect()
}

/// The classes of event that a gate reads.
fn classes(gate: FailOn) -> &'static [EventClass] {
    match gate {
        FailOn::ConsoleError => EventClass::CONSOLE_FAILURES,
        FailOn::HttpError => &[EventClass::FailedRequests],
        FailOn::LayoutShift => &[EventClass::LayoutShifts],
        FailOn::Flicker => &[EventClass::Frames],
    }
}

fn unchecked_input(event: &Event) -> Option<String> {
    match &event.kind {
        EventKind::Unchecked { reason } => Some(reason.clone()),
        _ => None,
    }
}

/// A warning, if a gate had less evidence than usual.
pub fn weak_gate(gates: &[FailOn], sidecar: &Sidecar) -> Option<String> {
    let timeline = sidecar.timeline.as_ref().filter(|_| gates.contains(&FailOn::Flicker))?;
    if let Some(capture) = timeline.capture.filter(CaptureInfo::is_sampled) {
        return Some(format!("{}, so --fail-on flicker can miss one that falls between two", capture.sampling()));
    }
    let reason = find(&timeline.events, &[EventClass::TextChanges], |_| false).why_incomplete()?;
    Some(format!("{reason}, so --fail-on flicker had only the film to go by"))
}

/// Whether the gates pass over a request that did not succeed, or over the browser's console line about one.
fn is_excused(event: &Event, sidecar: &Sidecar) -> bool {
    // Some browsers request the icon by themselves.
    let is_icon = |url: &str| url.ends_with("/favicon.ico");
    match &event.kind {
        EventKind::Request(request) => {
            let expected = event.step.and_then(|position| sidecar.steps.get(position)?.args.get("status")?.as_u64());
            let is_expected =
                request.resource == "document" && expected.is_some() && expected == request.status.map(u64::from);
            is_expected || request.outcome() == RequestOutcome::Aborted || is_icon(&request.url)
        }
        EventKind::Console { source: ConsoleSource::ResourceLoad, url: Some(url), .. } => {
            let is_its_request = |other: &&Event| {
                other.step == event.step && matches!(&other.kind, EventKind::Request(request) if request.url == *url)
            };
            is_icon(url) || sidecar.events().iter().filter(is_its_request).any(|other| is_excused(other, sidecar))
        }
        _ => false,
    }
}

fn flicker(finding: &Finding) -> Option<Breach> {
    let (kind, milliseconds) = (finding.kind, (finding.end - finding.start) * 1e3);
    matches!(kind, FindingKind::Flicker | FindingKind::Flash)
        .then(|| (finding.step, format!("a {kind} of {milliseconds:.0} ms at {}", box_text(finding.area))))
}

/// Text that keeps coming back. The page reports it, so it is caught even when the capture dropped frames.
fn blinking_texts(sidecar: &Sidecar, timeline: &Timeline) -> Vec<Breach> {
    let mut runs: HashMap<(Option<usize>, &str), (f64, usize)> = HashMap::new();
    let mut blinking = Vec::new();
    for Event { time, step, kind } in &timeline.events {
        let EventKind::TextShown { text, .. } = kind else { continue };
        // A hint may well come and go with each key.
        if step.and_then(|position| sidecar.steps.get(position)).is_some_and(|step| step.action == "type") {
            continue;
        }
        let (last, count) = runs.entry((*step, text)).or_insert((f64::NEG_INFINITY, 0));
        // Rows that say the same come at the same moment.
        *count = match time - *last {
            gap if gap < SHORTEST_BLINK => *count,
            gap if gap <= LONGEST_BLINK => *count + 1,
            _ => 1,
        };
        let went_again =
            matches!(kind, EventKind::TextShown { duration_ms: Some(stayed), .. } if *stayed <= LONGEST_BLINK * 1e3);
        *last = if went_again { *time } else { f64::NEG_INFINITY };
        if *count == BLINKS && went_again {
            blinking.push((*step, format!("{} kept coming and going", View::Gate.quote(text))));
        }
    }
    blinking.dedup();
    blinking
}
