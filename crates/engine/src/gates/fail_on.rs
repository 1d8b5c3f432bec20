//! Gates on what happened between the steps.

use std::collections::HashMap;

use clickcast_model::{
    evidence::FindingKind,
    gates::FailOn,
    sidecar::{Sidecar, Timeline},
    timeline::{BlindSpot, ConsoleLevel, Event, EventKind, Filming, Request},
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
            let reason = blind_spot(gate)?.reason(&timeline.events)?;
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

/// What a gate has to see before it can pass.
fn blind_spot(gate: FailOn) -> Option<BlindSpot> {
    match gate {
        FailOn::ConsoleError => Some(BlindSpot::Console),
        FailOn::HttpError => Some(BlindSpot::Requests),
        FailOn::LayoutShift => Some(BlindSpot::LayoutShifts),
        FailOn::Flicker => None,
    }
}

/// A warning, if a gate had less to go by than usual.
pub fn weak_gate(gates: &[FailOn], sidecar: &Sidecar) -> Option<String> {
    let how = sidecar.timeline.as_ref()?.capture.filter(Filming::is_sampled)?.sampling();
    gates.contains(&FailOn::Flicker).then(|| format!("{how}, so --fail-on flicker can miss one that falls between two"))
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
        let aborted = request.status.is_none_or(|status| status < 400)
            && request.error.as_ref().is_some_and(|error| error.to_lowercase().contains("abort"));
        // Some browsers ask for the icon by themselves.
        expected || aborted || request.url.ends_with("/favicon.ico")
    };
    let is_excused_load = |step: Option<usize>, text: &str, url: &str| {
        let names_it = |event: &Event| matches!(&event.kind, EventKind::Request(request) if event.step == step && request.url == url && is_excused(event, request));
        text.starts_with("Failed to load resource")
            && (url.ends_with("/favicon.ico") || timeline.events.iter().any(names_it))
    };
    let breach = |event: &Event| match (gate, &event.kind) {
        (FailOn::ConsoleError, EventKind::Console { level: ConsoleLevel::Error, text, url }) => {
            (!is_excused_load(event.step, text, url.as_deref().unwrap_or_default())).then(|| quote(text))
        }
        (FailOn::ConsoleError, EventKind::Exception { message, .. }) => Some(format!("uncaught {}", quote(message))),
        (FailOn::HttpError, EventKind::Request(request)) if request.failed() && !is_excused(event, request) => {
            let status = request.status.filter(|&status| status >= 400).map(|status| status.to_string());
            Some(format!("{} for {} {}", status.or(request.error.clone())?, request.method, quote(&request.url)))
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
