//! Scenarios' results as JUnit XML.

use std::{fs::File, io::Read, path::Path, time::Duration};

use clickcast_media::output::check_writable;
use clickcast_model::{Error, ErrorCode, Result, text::plain};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

/// How one scenario ended.
pub struct Case {
    pub scenario: String,
    pub name: Option<String>,
    pub error: Option<Error>,
    /// Whether it ran to a verdict.
    pub has_run: bool,
    pub seconds: f64,
    pub attachments: Vec<String>,
}

/// XML cannot hold control characters or noncharacters, even escaped.
fn line(text: &str) -> String {
    plain(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// Refuses to replace anything but an earlier report. With `--junit`'s value forgotten, the path is a scenario's.
pub fn check_target(path: &Path) -> Result<()> {
    check_writable(path, false)?;
    let mut head = Vec::new();
    File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head)).ok();
    if head.is_empty() || String::from_utf8_lossy(&head).contains("<testsuite") {
        return Ok(());
    }
    Err(Error::io("write", path, "it holds something other than a JUnit report")
        .hint("Give --junit a file of its own, such as junit.xml."))
}

pub fn report(results: Vec<Case>, seconds: f64) -> Result<String> {
    let time = Duration::from_secs_f64(seconds);
    let (mut report, mut suite) = (Report::unnamed(), TestSuite::new("clickcast"));
    suite.set_time(time).add_test_cases(results.iter().map(case));
    report.set_time(time).add_test_suite(suite);
    report.to_string().map_err(Error::internal)
}

fn status(result: &Case) -> TestCaseStatus {
    let Some(error) = &result.error else { return TestCaseStatus::success() };
    let mut status = match result.has_run {
        true => TestCaseStatus::non_success(NonSuccessKind::Failure),
        // The suite was stopped before the scenario began.
        false if error.code == ErrorCode::Cancelled => TestCaseStatus::skipped(),
        // The scenario could not be run, or its reel could not be written.
        false => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    status.set_message(line(&error.message));
    if matches!(status, TestCaseStatus::NonSuccess { .. }) {
        let lines: Vec<_> = error.to_string().lines().map(line).collect();
        status.set_type(error.code.to_string()).set_description(lines.join("\n"));
    }
    status
}

fn case(result: &Case) -> TestCase {
    let file = line(&result.scenario);
    let mut case = TestCase::new(result.name.as_deref().map_or(file.clone(), line), status(result));
    case.set_classname(file.clone()).set_time(Duration::from_secs_f64(result.seconds));
    case.extra.insert("file".into(), file.into());
    if !result.attachments.is_empty() {
        let paths = result.attachments.iter();
        case.set_system_out(paths.map(|path| format!("[[ATTACHMENT|{}]]", line(path))).collect::<Vec<_>>().join("\n"));
    }
    case
}
