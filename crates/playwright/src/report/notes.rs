//! What went on in the page while a test's steps ran, for its digest.

use std::collections::HashMap;

use clickcast_model::{
    evidence::{Finding, FindingKind},
    timeline::{ConsoleLevel, Event, EventClass, EventKind, RequestOutcome},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NotesRequest {
    pub events: Vec<Event>,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct DigestNote {
    pub time: f64,
    /// Our words for it.
    pub what: String,
    /// The page's words.
    pub text: String,
    pub times: usize,
    /// A view with room for `n` notes shows those whose rank is under `n`.
    pub rank: usize,
}

struct Line {
    what: String,
    text: String,
    is_error: bool,
    /// Groups take turns for the room in a digest, so that a flood of one cannot push out another.
    group: String,
}

impl Line {
    fn new(what: impl Into<String>, text: impl Into<String>, is_error: bool) -> Self {
        let what = what.into();
        Self { group: what.clone(), what, text: text.into(), is_error }
    }
}

fn describe(event: &EventKind) -> Option<Line> {
    Some(match event {
        EventKind::Console { level: level @ (ConsoleLevel::Error | ConsoleLevel::Warning), text, .. } => {
            Line::new(format!("console {level}"), text, *level == ConsoleLevel::Error)
        }
        EventKind::Exception { message, .. } => Line::new("uncaught exception", message, true),
        EventKind::Request(request) => {
            let failure = match request.outcome() {
                RequestOutcome::HttpError(status) => status.to_string(),
                RequestOutcome::Transport(error) => error.into(),
                RequestOutcome::Ok | RequestOutcome::Aborted => return None,
            };
            let text = format!("{} {} → {failure}", request.method, request.url);
            Line { group: failure, ..Line::new("request failed", text, true) }
        }
        EventKind::Dialog { dialog, message, .. } => Line::new(format!("{dialog} dialog"), message, false),
        EventKind::Crash { message } => Line::new("crash", message, true),
        EventKind::LayoutShift { element, .. } => Line::new("layout shift", element, false),
        EventKind::TextShown { text, duration_ms: Some(ms), .. } if *ms > 0.0 => {
            Line { group: "text".into(), ..Line::new(format!("text shown for {ms:.0} ms"), text, false) }
        }
        EventKind::Omitted { what, count } => {
            let errors = [EventClass::ConsoleErrors, EventClass::Exceptions, EventClass::FailedRequests];
            let holds_errors = what.may_hold(&errors);
            holds_errors.then(|| Line::new("too many to keep", format!("{count} more {what}"), true))?
        }
        _ => return None,
    })
}

fn describe_finding(finding: &Finding) -> Option<Line> {
    let name = match finding.kind {
        FindingKind::Transient => "came and went",
        FindingKind::Flicker => "flicker",
        FindingKind::Flash => "flash",
        FindingKind::Shift => "content shifted",
        FindingKind::Blank => "blank page",
        // The other kinds are what any page does when it is used.
        _ => return None,
    };
    let [x, y, width, height] = finding.area;
    let place = format!("{width}x{height} at {x},{y} for {:.0} ms", (finding.end - finding.start) * 1e3);
    let text = [Some(place), finding.note.clone()].into_iter().flatten().collect::<Vec<_>>().join(", ");
    Some(Line::new(format!("pixels: {name}"), text, false))
}

/// In order of time, with repeats counted. Errors rank before the rest, and later notes before earlier ones.
pub fn digest_notes(request: &NotesRequest) -> Vec<DigestNote> {
    let mut lines: Vec<(f64, Line, usize)> = Vec::new();
    let mut positions = HashMap::new();
    // What was left out is counted only when the timeline is read, which may be long after the test.
    let kept = request.events.iter().filter(|event| !matches!(event.kind, EventKind::Omitted { .. }));
    let end = kept.map(|event| event.time).fold(0.0, f64::max);
    for (event, line) in request.events.iter().filter_map(|event| Some((event, describe(&event.kind)?))) {
        let position = *positions.entry((line.group.clone(), line.text.clone())).or_insert(lines.len());
        match lines.get_mut(position) {
            Some((_, _, times)) => *times += 1,
            None => lines.push((event.time.min(end), line, 1)),
        }
    }
    lines.extend(request.findings.iter().filter_map(|finding| Some((finding.start, describe_finding(finding)?, 1))));
    lines.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut turns = HashMap::<String, usize>::new();
    lines.sort_by_cached_key(|(_, line, _)| {
        (!line.is_error, *turns.entry(line.group.clone()).and_modify(|turn| *turn += 1).or_default())
    });
    let note = |(rank, (time, Line { what, text, .. }, times))| DigestNote { time, what, text, times, rank };
    let mut notes: Vec<_> = lines.into_iter().enumerate().map(note).collect();
    notes.sort_by(|a, b| a.time.total_cmp(&b.time));
    notes
}
