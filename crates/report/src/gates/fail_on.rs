//! Gates on what happened between the steps.

use std::collections::HashMap;

use clickcast_model::{
    evidence::FindingKind,
    gates::FailOn,
    sidecar::{Sidecar, Timeline},
    timeline::{BlindSpot, CaptureInfo, ConsoleLevel, Event, EventClass, EventKind, Request, RequestOutcome},
};

const QUOTED_CHARACTERS: usize = 200;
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
        let breaches = breaches(gate, sidecar, timeline);
        let Some((position, what)) = breaches.first() else {
            let reason = why_unchecked(gate, &timeline.events)?;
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

/// Why a gate that found nothing still cannot pass.
fn why_unchecked(gate: FailOn, events: &[Event]) -> Option<String> {
    let (blind_spot, classes): (_, &[EventClass]) = match gate {
        FailOn::ConsoleError => (Some(BlindSpot::Console), &[EventClass::ConsoleErrors, EventClass::Exceptions]),
        FailOn::HttpError => (Some(BlindSpot::Requests), &[EventClass::FailedRequests]),
        FailOn::LayoutShift => (Some(BlindSpot::LayoutShifts), &[EventClass::LayoutShifts]),
        FailOn::Flicker => (None, &[EventClass::Frames]),
    };
    let unseen_result = |event: &Event| match &event.kind {
        EventKind::Unchecked { reason } => Some(reason.clone()),
        _ => None,
    };
    (blind_spot.and_then(|spot| spot.reason(events)))
        .or_else(|| omission(events, classes))
        .or_else(|| events.iter().find_map(unseen_result))
}

/// Says what a flood left out, if that may have held events of these classes.
fn omission(events: &[Event], classes: &[EventClass]) -> Option<String> {
    events.iter().find_map(|event| match &event.kind {
        EventKind::Omitted { what, count } if classes.iter().any(|class| what.may_hold(class)) => {
            Some(format!("{count} {what} were not recorded"))
        }
        _ => None,
    })
}

/// A warning, if a gate had less to go by than usual.
pub fn weak_gate(gates: &[FailOn], sidecar: &Sidecar) -> Option<String> {
    let timeline = sidecar.timeline.as_ref().filter(|_| gates.contains(&FailOn::Flicker))?;
    let sampled = timeline
        .capture
        .filter(CaptureInfo::is_sampled)
        .map(|filming| format!("{}, so --fail-on flicker can miss one that falls between two", filming.sampling()));
    let flooded = omission(&timeline.events, &[EventClass::TextChanges]);
    sampled.or(flooded.map(|what| format!("{what}, so --fail-on flicker had only the film to go by")))
}

fn breaches(gate: FailOn, sidecar: &Sidecar, timeline: &Timeline) -> Vec<Breach> {
    if gate == FailOn::Flicker {
        let flickers = timeline
            .findings
            .iter()
            .filter(|finding| matches!(finding.kind, FindingKind::Flicker | FindingKind::Flash));
        let breach = |finding: &clickcast_model::evidence::Finding| {
            let ([x, y, width, height], milliseconds) = (finding.area, (finding.end - finding.start) * 1e3);
            (finding.step, format!("a {} of {milliseconds:.0} ms at {x},{y},{width},{height}", finding.kind))
        };
        return flickers.map(breach).chain(blinking_texts(sidecar, timeline)).collect();
    }
    let is_excused = |event: &Event, request: &Request| {
        let asked_for = event.step.and_then(|position| sidecar.steps.get(position)?.args.get("status")?.as_u64());
        let expected =
            request.resource == "document" && asked_for.is_some() && asked_for == request.status.map(u64::from);
        // Some browsers ask for the icon by themselves.
        expected || request.outcome() == RequestOutcome::Aborted || request.url.ends_with("/favicon.ico")
    };
    let is_excused_load = |line: &Event, url: &str| {
        let names_it = |event: &Event| matches!(&event.kind, EventKind::Request(request) if event.step == line.step && request.url == url && is_excused(event, request));
        line.kind.is_load_failure_line() && (url.ends_with("/favicon.ico") || timeline.events.iter().any(names_it))
    };
    let breach = |event: &Event| match (gate, &event.kind) {
        (FailOn::ConsoleError, EventKind::Console { level: ConsoleLevel::Error, text, url }) => {
            (!is_excused_load(event, url.as_deref().unwrap_or_default())).then(|| quote(text))
        }
        (FailOn::ConsoleError, EventKind::Exception { message, .. }) => Some(format!("uncaught {}", quote(message))),
        (FailOn::HttpError, EventKind::Request(request)) if !is_excused(event, request) => {
            let failure = match request.outcome() {
                RequestOutcome::Ok | RequestOutcome::Aborted => return None,
                RequestOutcome::HttpError(status) => status.to_string(),
                RequestOutcome::Transport(error) => error.to_owned(),
            };
            Some(format!("{failure} for {} {}", request.method, quote(&request.url)))
        }
        (FailOn::LayoutShift, EventKind::LayoutShift { element, dx, dy, .. }) => {
            Some(format!("{} moved by {dx:.0}, {dy:.0} px", quote(element)))
        }
        _ => None,
    };
    timeline.events.iter().filter_map(|event| Some((event.step, breach(event)?))).collect()
}

/// The page's own word, which holds even when the machine was too busy to film: text that keeps coming back.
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
            blinking.push((*step, format!("{} kept coming and going", quote(text))));
        }
    }
    blinking.dedup();
    blinking
}

fn quote(text: &str) -> String {
    let start: String = text.chars().take(QUOTED_CHARACTERS).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}
