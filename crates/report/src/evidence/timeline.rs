//! The rows of an evidence timeline: findings, steps, marks and the page's events.

use clickcast_media::{analysis::is_feedback, footage::Footage, present::seconds};
use clickcast_model::{
    evidence::{Finding, FindingKind, PixelBox},
    step::Status,
    text::{cut, duration, plain},
    timeline::{BRIEF_TEXT_MS, Event, EventClass, EventKind, Severity, View, normalize},
};

/// Texts that change within this many seconds share a row.
const TOGETHER: f64 = 0.05;

/// How much a row matters. When space is short, the least go first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Detail,
    Change,
    Step,
    Notable,
    Fault,
    Mark,
}

impl From<Severity> for Weight {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Detail => Self::Detail,
            Severity::Change => Self::Change,
            Severity::Notable => Self::Notable,
            Severity::Error => Self::Fault,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowKind {
    /// A finding, by its position in the analysis.
    Finding(usize),
    Step,
    Mark,
    Page,
}

#[derive(Debug, Clone)]
pub struct Row {
    pub time: f64,
    pub end: f64,
    pub kind: RowKind,
    pub weight: Weight,
    pub text: String,
    /// How well it stands for the outcome of its step: not at all, as new text, or as a new page.
    pub gist: u8,
}

pub fn box_text([x, y, width, height]: PixelBox) -> String {
    format!("{x},{y},{width},{height}")
}

fn while_typing(footage: &Footage, time: f64) -> bool {
    let covers =
        |event: &Event| matches!(event.kind, EventKind::Typing { end, .. } if (event.time..end).contains(&time));
    footage.events().iter().any(covers)
}

fn weigh(footage: &Footage, finding: &Finding) -> Weight {
    match finding.attention {
        true => Weight::Notable,
        false if is_feedback(footage, finding) => Weight::Detail,
        false => Weight::Change,
    }
}

/// The positions of the findings that deserve a closer look, with their weights, the most deserving first.
///
/// Brief text comes first, since no later frame shows it, and then the shortest findings.
/// Hover effects and focus rings come last.
pub fn ranked(footage: &Footage, findings: &[Finding]) -> Vec<(usize, Weight)> {
    let had_brief_text = |finding: &Finding| {
        footage.events().iter().any(|event| {
            matches!(event.kind, EventKind::TextGone { duration_ms: Some(stayed), .. }
                if stayed < BRIEF_TEXT_MS && (event.time - stayed / 1e3 - finding.start).abs() < 0.15)
        })
    };
    // No picture shows these better than the sheet does.
    let is_plain = |kind| matches!(kind, FindingKind::Scroll | FindingKind::Blank | FindingKind::Hitch);
    let mut ranked: Vec<_> = findings.iter().map(|finding| weigh(footage, finding)).enumerate().collect();
    ranked.retain(|&(at, _)| !is_plain(findings[at].kind));
    ranked.sort_by_cached_key(|&(at, weight)| {
        let finding = &findings[at];
        (std::cmp::Reverse(weight), !had_brief_text(finding), ((finding.end - finding.start) * 1e3) as u64)
    });
    ranked
}

fn finding_row(footage: &Footage, position: usize, finding: &Finding) -> Row {
    let Finding { kind, start, end, area, note, .. } = finding;
    let mut text = format!("F{} {}", position + 1, kind.words());
    if end > start && !matches!(kind, FindingKind::LastingChange | FindingKind::Shift) {
        text += &format!(" {}", duration(end - start));
    }
    text += &format!(" [{}]", box_text(*area));
    text.extend(note.iter().map(|note| format!(" {}", plain(&cut(note, 160)))));
    // A lasting change happens once, however long its result stays.
    let end = if *kind == FindingKind::LastingChange { *start } else { *end };
    Row { time: *start, end, kind: RowKind::Finding(position), weight: weigh(footage, finding), text, gist: 0 }
}

/// Whether an event adds nothing to the rows around it.
fn is_redundant(footage: &Footage, event: &Event) -> bool {
    match &event.kind {
        EventKind::TextShown { .. } | EventKind::TextGone { .. } => while_typing(footage, event.time),
        EventKind::Request(request) => request.resource == "document" && !request.failed(),
        other => other.is_load_failure_line(),
    }
}

/// Whether a finding's note tells this text or this shift already.
fn is_noted(event: &Event, findings: &[Finding]) -> bool {
    let mut near = findings.iter().filter(|finding| (finding.start - event.time).abs() < 0.25);
    match &event.kind {
        EventKind::TextShown { text, .. } => near.any(|finding| finding.quoted_text.as_ref() == Some(text)),
        EventKind::LayoutShift { element, .. } => {
            near.any(|finding| finding.note.as_ref().is_some_and(|note| note.starts_with(element.as_str())))
        }
        _ => false,
    }
}

/// The rows of events. Repeats of a page's event, and texts that changed together, are folded into the first of them.
fn event_rows(footage: &Footage, findings: &[Finding], wanted: impl Fn(f64, f64) -> bool) -> Vec<Row> {
    let quote = |text: &str| View::Evidence.quote(text);
    // Each row, its label if it is a text change, and how many rows were folded into it.
    let mut rows: Vec<(Row, Option<String>, usize)> = Vec::new();
    let mut marks = 0;
    for event in normalize(footage.events().to_vec()) {
        marks += usize::from(matches!(event.kind, EventKind::Mark { .. }));
        let (time, end) = (event.time, event.end());
        if !wanted(time, end) || is_noted(&event, findings) || is_redundant(footage, &event) {
            continue;
        }
        let mut label = None;
        let (kind, weight, text) = match &event.kind {
            EventKind::Mark { label } => (RowKind::Mark, Weight::Mark, format!("mark {marks} {}", quote(label))),
            EventKind::Step { action, caption, status, .. } => {
                let (weight, outcome) = match status {
                    Status::Ok => (Weight::Step, ""),
                    Status::Skipped => (Weight::Step, " (skipped)"),
                    Status::Failed => (Weight::Fault, " (failed)"),
                };
                let number = event.step.map(|step| format!(" {step}")).unwrap_or_default();
                let caption = quote(action.subject(caption));
                (RowKind::Step, weight, format!("step{number} {}{outcome}: {caption}", plain(action)))
            }
            other => {
                let Some(description) = other.describe(View::Evidence) else { continue };
                label = (other.class() == Some(EventClass::TextChanges)).then_some(description.label);
                let is_routine = matches!(
                    other,
                    EventKind::LayoutShift { routine: true, .. } | EventKind::TextGone { routine: true, .. }
                );
                (RowKind::Page, if is_routine { Weight::Detail } else { description.severity.into() }, description.line)
            }
        };
        let mut recent = rows.iter_mut().rev().take(4).take_while(|(row, ..)| row.kind == RowKind::Page);
        let alike = recent.find(|(row, row_label, _)| {
            let together = time - row.time < TOGETHER && label.is_some() && label == *row_label;
            kind == RowKind::Page && (row.text == text || together)
        });
        match alike {
            Some((.., more)) => *more += 1,
            None => {
                let gist = match event.kind {
                    EventKind::Navigation { .. } | EventKind::Popup { .. } | EventKind::Download { .. } => 2,
                    EventKind::TextShown { .. } => 1,
                    _ => 0,
                };
                rows.push((Row { time, end, kind, weight, text, gist }, label, 0));
            }
        }
    }
    let with_count = |(row, _, more): (Row, _, usize)| match more {
        0 => row,
        _ => Row { text: format!("{} (+{more} more)", row.text), ..row },
    };
    rows.into_iter().map(with_count).collect()
}

/// In order of time: every finding, and the events whose start and end are `wanted`.
pub fn rows(footage: &Footage, findings: &[Finding], wanted: impl Fn(f64, f64) -> bool) -> Vec<Row> {
    let mut rows = event_rows(footage, findings, wanted);
    rows.extend(findings.iter().enumerate().map(|(position, finding)| finding_row(footage, position, finding)));
    rows.sort_by(|a, b| a.time.total_cmp(&b.time));
    rows
}

impl Row {
    pub fn deserves_a_look(&self) -> bool {
        matches!(self.weight, Weight::Notable | Weight::Fault)
    }

    pub fn line(&self) -> String {
        format!("{} {}", seconds(self.time), self.text)
    }
}
