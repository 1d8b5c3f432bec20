//! What the digest and the index say of one attempt. Every text in it is redacted.

use std::path::{Component, Path, PathBuf};

use clickcast_model::{patterns, sidecar::Sidecar, step::Status};
use sha1::{Digest, Sha1};

use super::{
    notes::Note,
    request::{TestAttempt, TestOutcome},
};
use crate::{
    attempt::{SourceLocation, TestStatus, steps::Step},
    cause::Message,
    secrets::{Concealer, TextKind},
    text::{one_line, strip_controls},
};

patterns! {
    WORD = r"[\p{L}\p{N}]+";
    MARKED_LINE = r"(?m)^> *\d+ \|(.*)$";
}

pub struct Entry {
    /// The name of its folder in the report.
    pub name: String,
    pub title: String,
    pub project: String,
    /// The test's file and line.
    pub place: String,
    pub verdict: Verdict,
    pub failed: bool,
    pub retry: u32,
    pub duration: f64,
    pub errors: Vec<String>,
    pub steps: Vec<EntryStep>,
    /// The file and line of the first failed step, and the source there.
    pub source: Option<(String, String)>,
    /// What the page said before the failure.
    pub messages: Vec<Message>,
    /// The elements most like a locator that matched nothing.
    pub nearest: Vec<String>,
    /// Playwright's `error-context.md`.
    pub error_context: Option<PathBuf>,
    pub notes: Vec<Note>,
    pub pages: Vec<PageFiles>,
    /// What is missing or doubtful, and how to fix it.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Failed,
    TimedOut,
    Flaky,
    Passed,
    FailedAsExpected,
    PassedUnexpectedly,
}

/// Its times are on the sidecar's clock.
pub struct EntryStep {
    pub action: String,
    pub caption: String,
    pub start: f64,
    pub end: f64,
    pub status: Status,
}

/// The names of a page's files in the attempt's folder.
pub struct PageFiles {
    pub reel: String,
    /// The reel or a copy of it, in a format that a browser can pause and scrub.
    pub video: Option<String>,
    pub sheet: Option<String>,
    pub sidecar: Option<String>,
    pub url: Option<String>,
}

impl PageFiles {
    pub fn new(reel: String, sheet: Option<String>, sidecar: Option<&Sidecar>) -> Self {
        let url = sidecar.and_then(|sidecar| Some(sidecar.steps.last()?.page_state.as_ref()?.url_after.clone()));
        let (video, url) = (reel.ends_with(".mp4").then(|| reel.clone()), url.filter(|url| !url.is_empty()));
        Self { sidecar: sidecar.map(|_| format!("{reel}.json")), reel, video, sheet, url }
    }
}

impl Verdict {
    fn of(attempt: &TestAttempt) -> Self {
        match (attempt.has_failed(), attempt.result.status) {
            (false, TestStatus::Passed) => Self::Passed,
            (false, _) => Self::FailedAsExpected,
            _ if attempt.outcome == TestOutcome::Flaky => Self::Flaky,
            (_, TestStatus::Passed) => Self::PassedUnexpectedly,
            (_, TestStatus::TimedOut) => Self::TimedOut,
            _ => Self::Failed,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Failed => "Failed",
            Self::TimedOut => "Timed out",
            Self::Flaky => "Flaky",
            Self::Passed => "Passed",
            Self::FailedAsExpected => "Failed as expected",
            Self::PassedUnexpectedly => "Passed unexpectedly",
        }
    }
}

impl Entry {
    /// An entry without what the page showed, and without its files. Source files are named from `base`.
    pub fn new(attempt: &TestAttempt, steps: &[Step], concealer: &Concealer, base: &Path) -> Self {
        let result = &attempt.result;
        let place = |at: &SourceLocation| format!("{}:{}", relative(&at.file, base).display(), at.line);
        let failing = steps.iter().find(|step| step.status == Status::Failed).and_then(|step| step.location.as_ref());
        let location = failing.or_else(|| result.errors.first()?.location.as_ref());
        let source = |at| one_line(&concealer.text(&source_line(attempt, at), TextKind::Source), 300);
        let step = |step: &Step| EntryStep {
            action: step.action.clone(),
            caption: concealer.plain(&step.caption),
            start: step.start - result.start,
            end: step.end - result.start,
            status: step.status,
        };
        let title = concealer.plain(&strip_controls(&attempt.title));
        Self {
            name: folder_name(attempt, &title),
            title,
            project: concealer.plain(&attempt.project),
            place: place(&attempt.location),
            verdict: Verdict::of(attempt),
            failed: attempt.has_failed(),
            retry: attempt.retry,
            duration: result.duration,
            errors: result.errors.iter().map(|error| concealer.text(&error.message, TextKind::Error)).collect(),
            steps: steps.iter().map(step).collect(),
            source: location.map(|at| (place(at), source(at))),
            messages: Vec::new(),
            nearest: Vec::new(),
            error_context: attempt.error_context().and_then(|file| file.path.clone()).filter(|path| path.is_file()),
            notes: Vec::new(),
            pages: Vec::new(),
            warnings: attempt.notes.iter().map(|note| concealer.plain(&strip_controls(note))).collect(),
        }
    }
}

/// The file may be gone or changed where reports are merged, so Playwright's own copy of the line comes first.
fn source_line(attempt: &TestAttempt, location: &SourceLocation) -> String {
    let error = attempt.result.errors.iter().find(|error| error.location.as_ref() == Some(location));
    let snippet = strip_controls(error.and_then(|error| error.snippet.as_deref()).unwrap_or_default());
    let line = MARKED_LINE.captures(&snippet).map(|found| found[1].to_owned()).or_else(|| location.read(1));
    strip_controls(&line.unwrap_or_default()).trim().into()
}

fn folder_name(attempt: &TestAttempt, title: &str) -> String {
    let title = title.to_lowercase();
    let words = WORD.find_iter(&title).map(|word| word.as_str()).collect::<Vec<_>>().join("-");
    let words: String = if words.is_empty() { "test".into() } else { words.chars().take(40).collect() };
    let hash = format!("{:x}", Sha1::digest(&attempt.test_id));
    let retry = if attempt.retry > 0 { format!("-retry{}", attempt.retry) } else { String::new() };
    format!("{}-{}{retry}", words.trim_end_matches('-'), &hash[..8])
}

fn relative(path: &Path, base: &Path) -> PathBuf {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.into();
    }
    base.components().skip(shared).map(|_| Component::ParentDir).chain(path.components().skip(shared)).collect()
}
