//! What went on in the page while a test's steps ran, for its digest.

use std::collections::HashMap;

use clickcast_model::{
    evidence::{Finding, FindingKind},
    timeline::{ConsoleLevel, Description, Event, EventKind, Severity, View},
};

use crate::{cause::Message, secrets::folded};

pub struct Note {
    pub time: f64,
    /// Our words for it.
    pub what: String,
    /// The page's words, if it has any.
    pub text: String,
    /// What led to it. Empty if that is not known.
    pub cause: String,
    pub times: usize,
    /// A view with room for `n` notes shows those whose rank is under `n`.
    pub rank: usize,
}

struct Line {
    what: String,
    text: String,
    cause: String,
    is_error: bool,
    /// Groups take turns for the room in a digest, so that a flood of one cannot push out another.
    group: String,
}

fn describe(event: &EventKind) -> Option<Line> {
    let Description { severity, label, text, .. } = event.describe(View::Digest)?;
    let cause = event.cause().map(ToString::to_string).unwrap_or_default();
    let line =
        Line { group: label.to_string(), what: label.to_string(), text, cause, is_error: severity == Severity::Error };
    match event {
        EventKind::Request(request) => Some(Line { group: request.failure()?, ..line }),
        EventKind::TextShown { duration_ms: Some(ms), .. } if *ms > 0.0 => Some(Line { group: "text".into(), ..line }),
        EventKind::Console { level: ConsoleLevel::Warning, .. }
        | EventKind::Dialog { .. }
        | EventKind::LayoutShift { .. } => Some(line),
        _ => line.is_error.then_some(line),
    }
}

/// Only its kind. A box of pixels tells a reader nothing, and any text in it has an event of its own.
fn describe_finding(finding: &Finding) -> Option<Line> {
    let name = match finding.kind {
        FindingKind::Transient => "something came and went",
        FindingKind::Flicker => "flicker",
        FindingKind::Flash => "flash",
        FindingKind::Shift => "content shifted",
        FindingKind::Blank => "blank page",
        // The other kinds are what any page does when it is used.
        _ => return None,
    };
    let what = format!("pixels: {name}");
    Some(Line { group: "pixels".into(), what, text: String::new(), cause: String::new(), is_error: false })
}

/// In order of time, with repeats counted. Errors rank before the rest, and later notes before earlier ones.
/// What `quoted` has is not said again.
pub fn notes_of(events: &[Event], findings: &[Finding], quoted: &[Message]) -> Vec<Note> {
    let mut lines: Vec<(f64, Line, usize)> = Vec::new();
    let mut positions = HashMap::new();
    // What was left out is counted only when the timeline is read, which may be long after the test.
    let kept = events.iter().filter(|event| !matches!(event.kind, EventKind::Omitted { .. }));
    let end = kept.map(|event| event.time).fold(0.0, f64::max);
    let quoted: Vec<_> = quoted.iter().map(|message| folded(&message.text)).collect();
    let is_quoted = |event: &Event, line: &Line| {
        matches!(event.kind, EventKind::TextShown { cause: None, .. } | EventKind::Dialog { .. })
            && quoted.iter().any(|message| message.contains(&folded(&line.text)))
    };
    let described = events.iter().filter_map(|event| Some((event, describe(&event.kind)?)));
    for (event, line) in described.filter(|(event, line)| !is_quoted(event, line)) {
        let position = *positions.entry((line.group.clone(), line.text.clone())).or_insert(lines.len());
        match lines.get_mut(position) {
            Some((_, _, times)) => *times += 1,
            None => lines.push((event.time.min(end), line, 1)),
        }
    }
    // One line for each kind of finding, at the time of the last.
    for (time, line) in findings.iter().filter_map(|finding| Some((finding.start, describe_finding(finding)?))) {
        match lines.iter_mut().find(|(_, other, _)| other.what == line.what) {
            Some((last, _, times)) => (*last, *times) = (last.max(time), *times + 1),
            None => lines.push((time, line, 1)),
        }
    }
    lines.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut turns = HashMap::<String, usize>::new();
    lines.sort_by_cached_key(|(_, line, _)| {
        (!line.is_error, *turns.entry(line.group.clone()).and_modify(|turn| *turn += 1).or_default())
    });
    let note = |(rank, (time, Line { what, text, cause, .. }, times))| Note { time, what, text, cause, times, rank };
    let mut notes: Vec<_> = lines.into_iter().enumerate().map(note).collect();
    notes.sort_by(|a, b| a.time.total_cmp(&b.time));
    notes
}
