//! The report of a run of tests: each attempt's reels and digest, the index, and the lines for the terminal.

mod attached;
mod digest;
mod draft;
mod entry;
mod folder;
mod footage;
mod index;
mod notes;
mod request;

use std::{collections::BTreeMap, env, path::Path, thread};

use clickcast_media::output::write_file;
use clickcast_model::{Result, pattern::Pattern, redact::Redactor, text::count};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub use self::request::ReportRequest;
use self::{
    draft::{Context, Draft},
    entry::Entry,
    folder::{DIGEST, INDEX},
    request::{ReportOptions, TestAttempt, TestOutcome, TestRun},
};
use crate::{
    secrets::shared_secrets,
    text::{explain, one_line},
};

const MAX_LISTED_DIGESTS: usize = 10;
const MAX_LISTED_WARNINGS: usize = 3;
const MAX_THREADS: usize = 4;

/// Writes the report, and returns the lines to print. `buffers` are the bodies of attachments.
pub fn write_report(request: ReportRequest, buffers: &[Vec<u8>], cancel: &CancellationToken) -> Result<Vec<String>> {
    let ReportRequest { attempts, run, options } = request;
    let context = Context { options: &options, buffers, cancel };
    let summary = summary(&attempts, &run);
    let (drafts, mut entries) = draft_all(attempts, &context)?;
    folder::prepare(&options.folder, &entries.iter().map(|entry| entry.name.as_str()).collect::<Vec<_>>())?;

    // Each reel keeps about two cores busy.
    let threads = thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2)).min(MAX_THREADS);
    let (queue, failure) = (Mutex::new(drafts.iter().zip(&mut entries)), Mutex::new(None));
    let next = || queue.lock().next();
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some((draft, entry)) = next() {
                    if let Err(error) = write_attempt(draft, entry, &drafts, &run, &context) {
                        failure.lock().get_or_insert(error);
                    }
                }
            });
        }
    });
    failure.into_inner().map_or(Ok(()), Err)?;
    write_file(&options.folder.join(INDEX), index::page(&entries, &summary).as_bytes())?;
    Ok(if entries.is_empty() { Vec::new() } else { terminal_lines(&drafts, &entries, &options) })
}

/// The attempts to report: failures first, and then in the order of their files, whichever shard ran them.
fn draft_all(attempts: Vec<TestAttempt>, context: &Context) -> Result<(Vec<Draft>, Vec<Entry>)> {
    let options = context.options;
    if !attempts.iter().any(|attempt| attempt.is_reported(options)) {
        return Ok(Default::default());
    }
    let patterns = options.redact_patterns.iter().map(|source| Pattern::new(source)).collect::<Result<_>>()?;
    let redactor = Redactor::new(patterns, false);
    let mut drafts: Vec<_> = attempts.into_iter().map(|attempt| Draft::read(attempt, context)).collect();
    let shared = shared_secrets(&drafts.iter().map(|draft| &draft.secrets).collect::<Vec<_>>());
    drafts.retain(|draft| draft.attempt.is_reported(options));
    drafts.sort_by_cached_key(|Draft { attempt, .. }| {
        let file = attempt.location.file.to_string_lossy().to_lowercase();
        (attempt.outcome, file, attempt.location.line, attempt.test_id.clone(), attempt.retry)
    });
    let entries = drafts.iter_mut().map(|draft| draft.entry(&redactor, &shared, &options.base)).collect();
    Ok((drafts, entries))
}

/// An attempt at the same test that has footage, as the retry has with `trace: 'on-first-retry'`.
fn attempt_with_footage<'a>(draft: &Draft, all: &'a [Draft]) -> Option<&'a TestAttempt> {
    all.iter().map(|other| &other.attempt).find(|other| other.test_id == draft.attempt.test_id && other.has_footage())
}

fn write_attempt(draft: &Draft, entry: &mut Entry, all: &[Draft], run: &TestRun, context: &Context) -> Result<()> {
    if !draft.attempt.has_footage() {
        let trace = if context.options.all_tests { "on" } else { "retain-on-failure" };
        let advice = match attempt_with_footage(draft, all).map(|other| other.retry) {
            Some(retry @ 1..) => {
                format!("Playwright kept no trace or video of this attempt. Retry {retry} has a reel.")
            }
            _ => format!(
                "Playwright kept neither a trace nor a video, so there is no reel. \
                 Add this to its config: use: {{ trace: '{trace}' }}"
            ),
        };
        entry.warnings.extend(draft.uses_page().then_some(advice));
    } else if run.interrupted {
        entry.warnings.push("The run was interrupted, so no reel was made.".into());
    } else if let Err(error) = draft.write_reels(entry, context) {
        entry.warnings.push(format!("No reel was made: {}", explain(&error)));
    }
    if !entry.failed {
        return Ok(());
    }
    let folder = context.options.folder.join(&entry.name);
    write_file(&folder.join(DIGEST), digest::markdown(entry, &display_path(&folder)).as_bytes())
}

fn summary(attempts: &[TestAttempt], run: &TestRun) -> String {
    let tests: BTreeMap<_, _> = attempts.iter().map(|attempt| (&attempt.test_id, attempt.outcome)).collect();
    let names = [
        (TestOutcome::Unexpected, "failed"),
        (TestOutcome::Flaky, "flaky"),
        (TestOutcome::Expected, "passed"),
        (TestOutcome::Skipped, "skipped"),
    ];
    let counts = names.map(|(outcome, name)| (tests.values().filter(|each| **each == outcome).count(), name));
    let counts: Vec<_> = counts.iter().filter(|(n, _)| *n > 0).map(|(n, name)| format!("{n} {name}")).collect();
    let tests = match tests.len() {
        0 => "No test ran".into(),
        all => format!("{}: {}", count(all, "test"), counts.join(", ")),
    };
    match run.errors {
        _ if run.timed_out => format!("{tests}. The run timed out"),
        _ if run.interrupted => format!("{tests}. The run was interrupted"),
        0 => tests,
        errors => format!("{tests}. Playwright's output has {} outside the tests", count(errors, "error")),
    }
}

/// A path from the working folder, if it is inside that.
fn display_path(path: &Path) -> String {
    env::current_dir().ok().and_then(|cwd| path.strip_prefix(cwd).ok()).unwrap_or(path).display().to_string()
}

fn terminal_lines(drafts: &[Draft], entries: &[Entry], options: &ReportOptions) -> Vec<String> {
    let mut lines = Vec::new();
    for (draft, entry) in drafts.iter().zip(entries) {
        let retry_has_reel = !draft.attempt.has_footage() && attempt_with_footage(draft, drafts).is_some();
        for warning in entry.warnings.iter().map(|warning| one_line(warning, 400)) {
            if !retry_has_reel && lines.len() < MAX_LISTED_WARNINGS && !lines.contains(&warning) {
                lines.push(warning);
            }
        }
    }
    let reels = entries.iter().map(|entry| entry.pages.len()).sum();
    lines.push(format!("{} in {}", count(reels, "reel"), display_path(&options.folder.join(INDEX))));
    let failed: Vec<_> = entries.iter().filter(|entry| entry.failed).collect();
    for entry in failed.iter().take(MAX_LISTED_DIGESTS) {
        lines.push(format!("  {}", display_path(&options.folder.join(&entry.name).join(DIGEST))));
    }
    if failed.len() > MAX_LISTED_DIGESTS {
        lines.push(format!("  and {} more digests", failed.len() - MAX_LISTED_DIGESTS));
    }
    lines
}
