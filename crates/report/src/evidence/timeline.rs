//! One list of all that happened: findings, steps, marks and the page's own events. A page's text is always quoted.

use clickcast_media::{analysis::is_feedback, footage::Footage, present::seconds};
use clickcast_model::{
    evidence::{Finding, FindingKind, PixelBox},
    step::Status,
    text::{cut, plain, quoted},
    timeline::{ConsoleLevel, Event, EventKind, normalize},
};

/// Text that stays longer than this is no longer easy to miss.
const BRIEF_MS: f64 = 3000.0;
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// With its position in the analysis.
    Finding(usize),
    Step,
    Mark,
    Page,
}

#[derive(Debug, Clone)]
pub struct Row {
    pub time: f64,
    pub end: f64,
    pub subject: Subject,
    pub weight: Weight,
    pub text: String,
}

fn say(text: &str) -> String {
    quoted(&cut(text, 80))
}

pub fn box_text([x, y, width, height]: PixelBox) -> String {
    format!("{x},{y},{width},{height}")
}

fn length(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1e3) } else { format!("{seconds:.1} s") }
}

fn while_typing(footage: &Footage, time: f64) -> bool {
    let covers =
        |event: &Event| matches!(event.kind, EventKind::Typing { end, .. } if (event.time..end).contains(&time));
    footage.events().iter().any(covers)
}

fn weigh(footage: &Footage, finding: &Finding) -> Weight {
    match finding.kind {
        _ if while_typing(footage, finding.start) || is_feedback(footage, finding) => Weight::Detail,
        FindingKind::LastingChange | FindingKind::Scroll | FindingKind::ContinuousMotion => Weight::Change,
        // A browser that is short of time skips frames, which looks the same.
        FindingKind::Hitch | FindingKind::Pop if footage.rate().is_none() => Weight::Change,
        _ => Weight::Notable,
    }
}

/// The positions of the findings that deserve a closer look, with their weights, the most deserving first.
///
/// What came and went is in no later picture, so words that did so lead, and then whatever was briefest.
/// Hover effects and focus rings come last.
pub fn ranked(footage: &Footage, findings: &[Finding]) -> Vec<(usize, Weight)> {
    let had_brief_text = |finding: &Finding| {
        footage.events().iter().any(|event| {
            matches!(event.kind, EventKind::TextGone { duration_ms: Some(stayed), .. }
                if stayed < BRIEF_MS && (event.time - stayed / 1e3 - finding.start).abs() < 0.15)
        })
    };
    // No picture shows these better than the sheet does.
    let is_plain = |kind| matches!(kind, FindingKind::Scroll | FindingKind::Blank | FindingKind::Hitch);
    let mut ranked: Vec<_> = findings.iter().map(|finding| weigh(footage, finding)).enumerate().collect();
    ranked.retain(|&(at, _)| !while_typing(footage, findings[at].start) && !is_plain(findings[at].kind));
    ranked.sort_by_cached_key(|&(at, weight)| {
        let finding = &findings[at];
        (std::cmp::Reverse(weight), !had_brief_text(finding), ((finding.end - finding.start) * 1e3) as u64)
    });
    ranked
}

fn finding_row(footage: &Footage, position: usize, finding: &Finding) -> Row {
    let Finding { kind, start, end, area, note, .. } = finding;
    let mut text = format!("F{} {}", position + 1, kind.to_string().replace('_', " "));
    if end > start && *kind != FindingKind::LastingChange {
        text += &format!(" {}", length(end - start));
    }
    text += &format!(" [{}]", box_text(*area));
    text.extend(note.iter().map(|note| format!(" {}", plain(&cut(note, 160)))));
    // A lasting change happens once, however long its result stays.
    let end = if *kind == FindingKind::LastingChange { *start } else { *end };
    Row { time: *start, end, subject: Subject::Finding(position), weight: weigh(footage, finding), text }
}

/// Without the origin, which is nearly always the same.
fn path(address: &str) -> String {
    let parsed = url::Url::parse(address).ok().filter(url::Url::has_host);
    say(parsed.as_ref().map_or(address, |url| &url[url::Position::BeforePath..]))
}

fn page_row(footage: &Footage, event: &Event) -> Option<(Weight, String)> {
    Some(match &event.kind {
        EventKind::TextShown { .. } | EventKind::TextGone { .. } if while_typing(footage, event.time) => return None,
        EventKind::TextShown { text, duration_ms: Some(stayed), .. } if *stayed < BRIEF_MS => {
            (Weight::Notable, format!("text for {}: {}", length(stayed / 1e3), say(text)))
        }
        EventKind::TextShown { text, .. } => (Weight::Detail, format!("text shown: {}", say(text))),
        EventKind::TextGone { text, .. } => (Weight::Detail, format!("text gone: {}", say(text))),
        EventKind::Navigation { url } => (Weight::Change, format!("url {}", say(url))),
        EventKind::Popup { url } => (Weight::Notable, format!("new tab {}", say(url))),
        EventKind::TabClosed { url } => (Weight::Notable, format!("tab closed {}", say(url))),
        // The request has a row of its own.
        kind if kind.is_load_failure_line() => return None,
        EventKind::Console { level, text, .. } => {
            let weight = if *level == ConsoleLevel::Error { Weight::Fault } else { Weight::Detail };
            (weight, format!("console {level}: {}", say(text)))
        }
        EventKind::Log { file, level, text } => {
            let weight = match level {
                ConsoleLevel::Error => Weight::Fault,
                ConsoleLevel::Warning => Weight::Notable,
                _ => Weight::Change,
            };
            (weight, format!("log {level} in {}: {}", say(file), quoted(&cut(text, 160))))
        }
        EventKind::Window { message } => (Weight::Fault, format!("window: {}", plain(message))),
        EventKind::Exception { message, .. } => (Weight::Fault, format!("exception: {}", say(message))),
        EventKind::Crash { message } => (Weight::Fault, format!("crash: {}", say(message))),
        EventKind::Request(request) if request.resource == "document" && !request.failed() => return None,
        EventKind::Request(request) => {
            let outcome = request.error.as_deref().map(say).or(request.status.map(|status| status.to_string()));
            let (method, outcome) = (plain(&cut(&request.method, 12)), outcome.unwrap_or_default());
            let text = format!("request {method} {} {outcome}", path(&request.url));
            (if request.failed() { Weight::Fault } else { Weight::Detail }, text)
        }
        EventKind::Dialog { dialog, message, .. } => (Weight::Notable, format!("{dialog} dialog: {}", say(message))),
        EventKind::Download { name, completed: true, .. } => (Weight::Change, format!("downloaded {}", say(name))),
        EventKind::Download { name, .. } => (Weight::Fault, format!("download failed: {}", say(name))),
        EventKind::LayoutShift { element, dx, dy, .. } => {
            (Weight::Notable, format!("layout shift: {} moved {dx:.0},{dy:.0}", say(element)))
        }
        EventKind::Pending { what } => (Weight::Change, format!("still pending: {}", say(&what.join(", ")))),
        EventKind::Unchecked { reason } => (Weight::Notable, format!("not checked: {}", say(reason))),
        EventKind::Omitted { what, count } => {
            (Weight::Change, format!("{count} more {} not recorded", plain(&what.to_string())))
        }
        _ => return None,
    })
}

/// Whether a finding's note quotes this text already.
fn is_noted(event: &Event, findings: &[Finding]) -> bool {
    let EventKind::TextShown { text, .. } = &event.kind else { return false };
    let near = findings.iter().filter(|finding| (finding.start - event.time).abs() < 0.25);
    near.filter_map(|finding| finding.note.as_ref()).any(|note| cut(note, 160).contains(&format!("\"{text}\"")))
}

fn event_rows(footage: &Footage, findings: &[Finding], wanted: impl Fn(f64, f64) -> bool) -> Vec<Row> {
    let (mut rows, mut marks) = (Vec::new(), 0);
    for event in normalize(footage.events().to_vec()) {
        marks += usize::from(matches!(event.kind, EventKind::Mark { .. }));
        let end = if let EventKind::Step { end, .. } = event.kind { end } else { event.time };
        if !wanted(event.time, end) || is_noted(&event, findings) {
            continue;
        }
        let (subject, (weight, text)) = match &event.kind {
            EventKind::Mark { label } => (Subject::Mark, (Weight::Mark, format!("mark {marks} {}", say(label)))),
            EventKind::Step { action, caption, status, .. } => {
                let (weight, outcome) = match status {
                    Status::Ok => (Weight::Step, ""),
                    Status::Skipped => (Weight::Step, " (skipped)"),
                    Status::Failed => (Weight::Fault, " (failed)"),
                };
                let number = event.step.map(|step| format!(" {step}")).unwrap_or_default();
                let caption = caption.strip_prefix(&format!("{action}: ")).unwrap_or(caption);
                (Subject::Step, (weight, format!("step{number} {}{outcome}: {}", plain(action), say(caption))))
            }
            _ => match page_row(footage, &event) {
                Some(row) => (Subject::Page, row),
                None => continue,
            },
        };
        rows.push(Row { time: event.time, end, subject, weight, text });
    }
    rows
}

/// Folds repeats of one of the page's events, and texts that changed together, into the first of them.
fn fold(rows: Vec<Row>) -> Vec<Row> {
    let opening = |row: &Row| row.text.split(':').next().filter(|words| words.starts_with("text ")).map(str::to_owned);
    let mut folded: Vec<(Row, usize)> = Vec::new();
    for row in rows {
        let mut recent = folded.iter_mut().rev().take(4).take_while(|(known, _)| known.subject == Subject::Page);
        let alike = recent.find(|(known, _)| {
            let together = row.time - known.time < TOGETHER && opening(&row).is_some_and(|o| Some(o) == opening(known));
            row.subject == Subject::Page && (known.text == row.text || together)
        });
        match alike {
            Some((_, more)) => *more += 1,
            None => folded.push((row, 0)),
        }
    }
    let counted = |(row, more): (Row, usize)| match more {
        0 => row,
        _ => Row { text: format!("{} (+{more} more)", row.text), ..row },
    };
    folded.into_iter().map(counted).collect()
}

/// In order of time: every finding, and the events whose start and end are `wanted`.
pub fn rows(footage: &Footage, findings: &[Finding], wanted: impl Fn(f64, f64) -> bool) -> Vec<Row> {
    let mut rows = fold(event_rows(footage, findings, wanted));
    rows.extend(findings.iter().enumerate().map(|(position, finding)| finding_row(footage, position, finding)));
    rows.sort_by(|a, b| a.time.total_cmp(&b.time));
    rows
}

impl Row {
    pub fn line(&self) -> String {
        format!("{} {}", seconds(self.time), self.text)
    }
}

/// The rows that matter most and fit in `characters`, in order of time.
pub fn within(rows: &[Row], mut characters: usize) -> Vec<&Row> {
    // Each weight is served from both ends, so that a flood hides neither how things began nor how they ended.
    let mut order: Vec<_> = (0..rows.len()).collect();
    order.sort_by_key(|&at| (std::cmp::Reverse(rows[at].weight), at.min(rows.len() - 1 - at)));
    // Nor can rows of one weight take all the room, while others wait.
    let mut kept = vec![false; rows.len()];
    for (least, share) in [(Weight::Step, characters / 2), (Weight::Detail, characters)] {
        for alike in order.chunk_by(|&a, &b| rows[a].weight == rows[b].weight) {
            let mut allowance = if rows[alike[0]].weight >= least { share } else { 0 };
            for &at in alike {
                let cost = rows[at].line().chars().count() + 1;
                if !kept[at] && cost <= allowance.min(characters) {
                    (kept[at], allowance, characters) = (true, allowance - cost, characters - cost);
                }
            }
        }
    }
    rows.iter().zip(kept).filter_map(|(row, kept)| kept.then_some(row)).collect()
}
