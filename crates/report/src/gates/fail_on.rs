//! The `--fail-on` gates, which read the timeline.

use std::collections::HashMap;

use clickcast_media::analysis::LAG;
use clickcast_model::{
    evidence::{Finding, FindingKind},
    gates::{FailOn, Gates},
    geometry::Rect,
    sidecar::{Sidecar, Timeline},
    timeline::{CaptureInfo, ConsoleSource, Event, EventClass, EventKind, RequestOutcome, View, find},
};

use crate::evidence::box_text;

/// Text blinks if it comes and goes this many times, this many seconds apart.
const BLINKS: usize = 3;
const MIN_BLINK_GAP: f64 = 0.01;
const MAX_BLINK_GAP: f64 = 1.2;

/// A shift with a lower score fails only if the control in use jumped.
const MIN_SHIFT_SCORE: f64 = 0.01;
/// From this score on, even a load fails if an image that took this many milliseconds had no room kept for it.
const POOR_SHIFT_SCORE: f64 = 0.1;
const SLOW_IMAGE_MS: f64 = 500.0;
/// In square CSS pixels. Nobody takes the blink of a smaller dot for a fault.
const MIN_FLICKER_AREA: f64 = 400.0;

/// Something that a gate fails on.
pub struct Breach<'a> {
    /// The position in the sidecar's `steps`.
    pub step: Option<usize>,
    pub line: String,
    /// `None` for what only the pixels showed.
    pub event: Option<&'a Event>,
}

/// One line for each gate that the run does not pass.
pub fn failed_gates(gates: &Gates, sidecar: &Sidecar) -> Vec<String> {
    let line = |gate: FailOn| {
        let breaches = breaches(gates, gate, sidecar);
        let allowed = gates.tolerance(gate).filter(|_| gate != FailOn::LayoutShift).unwrap_or(0.0);
        let Some(first) = breaches.first().filter(|_| breaches.len() as f64 > allowed) else {
            return Some(gate.unchecked_line(&why_unchecked(gate, sidecar)?));
        };
        let step = first.step.and_then(|position| sidecar.steps.get(position));
        let place =
            step.map(|step| format!(" in step {} ({})", step.index, step.label.as_ref().unwrap_or(&step.action)));
        let more = (breaches.len() > 1).then(|| format!(", and {} more", breaches.len() - 1));
        Some(gate.line(&format!("{}{}{}", first.line, place.unwrap_or_default(), more.unwrap_or_default())))
    };
    gates.iter().filter_map(line).collect()
}

/// Why a gate's finding nothing would prove nothing.
pub fn why_unchecked(gate: FailOn, sidecar: &Sidecar) -> Option<String> {
    let events = sidecar.events();
    find(events, classes(gate), |_| false).why_incomplete().or_else(|| events.iter().find_map(unchecked_input))
}

/// What `gate` fails on, less what `gates` and the scenario's `meta.ignore` let pass.
pub fn breaches<'a>(gates: &Gates, gate: FailOn, sidecar: &'a Sidecar) -> Vec<Breach<'a>> {
    let Some(timeline) = &sidecar.timeline else { return Vec::new() };
    let counts = |event: &Event| match &event.kind {
        EventKind::LayoutShift { score, routine, area, .. } => {
            let is_fault = match gates.tolerance(gate) {
                Some(tolerance) => *score > tolerance,
                None => {
                    !routine
                        || (*score >= MIN_SHIFT_SCORE && is_late(event, timeline))
                        || (*score >= POOR_SHIFT_SCORE && follows_slow_image(event, timeline))
                }
            };
            is_fault && !is_in_ignored(*area, event.step, timeline)
        }
        _ => !is_excused(event, sidecar),
    };
    let mut breaches: Vec<_> = if gate == FailOn::Flicker {
        let flickers = timeline.findings.iter().filter_map(|finding| flicker(finding, gates, timeline));
        flickers.chain(blinking_texts(sidecar, timeline)).collect()
    } else {
        let breach = |event: &'a Event| {
            Some(Breach { step: event.step, line: event.kind.describe(View::Gate)?.line, event: Some(event) })
        };
        find(&timeline.events, classes(gate), counts).hits.into_iter().filter_map(breach).collect()
    };
    breaches.retain(|breach| {
        !breach.event.is_some_and(|event| subjects(&event.kind).into_iter().any(|text| gates.ignores(text)))
    });
    breaches
}

/// The texts that an ignore pattern is held against.
fn subjects(kind: &EventKind) -> Vec<&str> {
    match kind {
        EventKind::Console { text, url: source, .. } | EventKind::Exception { message: text, source, .. } => {
            [text].into_iter().chain(source).map(String::as_str).collect()
        }
        EventKind::Request(request) => vec![&request.url],
        EventKind::LayoutShift { element: text, .. } | EventKind::TextShown { text, .. } => vec![text],
        _ => Vec::new(),
    }
}

/// Whether the pixels show that the page had come to rest before this shift.
fn is_late(shift: &Event, timeline: &Timeline) -> bool {
    let shows = |finding: &Finding| finding.kind == FindingKind::Shift && (finding.start - shift.time).abs() <= LAG;
    timeline.findings.iter().any(|finding| finding.attention && shows(finding))
}

fn follows_slow_image(shift: &Event, timeline: &Timeline) -> bool {
    let is_slow_image = |kind: &EventKind| matches!(kind, EventKind::Request(request) if request.resource == "image" && request.duration_ms >= SLOW_IMAGE_MS);
    timeline.events.iter().any(|event| (event.time - shift.time).abs() <= LAG && is_slow_image(&event.kind))
}

/// Whether most of a box lies in what `meta.ignore` named, as that step ended or the one before.
pub fn is_in_ignored(area: Option<Rect>, step: Option<usize>, timeline: &Timeline) -> bool {
    let Some((area, step)) = area.zip(step) else { return false };
    let shared = |other: &Rect| {
        let across = (area.x + area.width).min(other.x + other.width) - area.x.max(other.x);
        across.max(0.0) * ((area.y + area.height).min(other.y + other.height) - area.y.max(other.y)).max(0.0)
    };
    let notes = timeline.stills.iter().filter(|notes| (step.saturating_sub(1)..=step).contains(&notes.step));
    notes.flat_map(|notes| &notes.ignored).any(|ignored| shared(ignored) * 2.0 > area.width * area.height)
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
pub fn weak_gate(gates: &Gates, sidecar: &Sidecar) -> Option<String> {
    let timeline = sidecar.timeline.as_ref().filter(|_| gates.has(FailOn::Flicker))?;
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

fn flicker<'a>(finding: &Finding, gates: &Gates, timeline: &Timeline) -> Option<Breach<'a>> {
    let (kind, milliseconds) = (finding.kind, (finding.end - finding.start) * 1e3);
    let [x, y, width, height] = finding.area.map(|pixels| f64::from(pixels) / timeline.scale);
    let line = format!("a {kind} of {milliseconds:.0} ms at {}", box_text(finding.area));
    let is_fault = matches!(kind, FindingKind::Flicker | FindingKind::Flash)
        && width * height >= MIN_FLICKER_AREA
        && !is_in_ignored(Some(Rect { x, y, width, height }), finding.step, timeline)
        && !finding.note.as_ref().is_some_and(|note| gates.ignores(note));
    is_fault.then_some(Breach { step: finding.step, line, event: None })
}

/// Text that keeps coming back. The page reports it, so it is caught even when the capture dropped frames.
fn blinking_texts<'a>(sidecar: &Sidecar, timeline: &'a Timeline) -> Vec<Breach<'a>> {
    let mut runs: HashMap<(Option<usize>, &str), (f64, usize)> = HashMap::new();
    let mut blinking: Vec<Breach> = Vec::new();
    for event @ Event { time, step, kind } in &timeline.events {
        let EventKind::TextShown { text, area, .. } = kind else { continue };
        // A validation hint may come and go with each key.
        if step.and_then(|position| sidecar.steps.get(position)).is_some_and(|step| step.action == "type") {
            continue;
        }
        let (last, count) = runs.entry((*step, text)).or_insert((f64::NEG_INFINITY, 0));
        // Equal texts shown at one moment, as in the rows of a table, count once.
        *count = match time - *last {
            gap if gap < MIN_BLINK_GAP => *count,
            gap if gap <= MAX_BLINK_GAP => *count + 1,
            _ => 1,
        };
        let went_again =
            matches!(kind, EventKind::TextShown { duration_ms: Some(stayed), .. } if *stayed <= MAX_BLINK_GAP * 1e3);
        *last = if went_again { *time } else { f64::NEG_INFINITY };
        if *count == BLINKS && went_again && !is_in_ignored(*area, *step, timeline) {
            let line = format!("{} kept coming and going", View::Gate.quote(text));
            blinking.push(Breach { step: *step, line, event: Some(event) });
        }
    }
    blinking.dedup_by(|a, b| (a.step, &a.line) == (b.step, &b.line));
    blinking
}
