//! Scenarios' results as JUnit XML.

use std::{fs::File, io::Read, path::Path};

use clickcast_media::output::check_writable;
use clickcast_model::{Error, ErrorCode, Result, request::ScenarioResult, text::plain};
use maud::html;

#[derive(PartialEq)]
enum Verdict {
    Passed,
    Failed,
    /// It could not be run, or its reel could not be written.
    Broke,
    /// The suite was stopped before it began.
    Skipped,
}

fn verdict(result: &ScenarioResult) -> Verdict {
    match (&result.outcome, &result.error) {
        (_, None) => Verdict::Passed,
        (Some(_), _) => Verdict::Failed,
        (None, Some(error)) if error.code == ErrorCode::Cancelled => Verdict::Skipped,
        (None, _) => Verdict::Broke,
    }
}

/// XML cannot hold control characters or noncharacters, even escaped.
fn line(text: &str) -> String {
    plain(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn lines(text: &str) -> String {
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// Only an earlier report is replaced. With the flag's value forgotten, the path would be a scenario's.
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

pub fn report(results: &[ScenarioResult], seconds: f64) -> String {
    let count = |wanted| results.iter().filter(|result| verdict(result) == wanted).count();
    let (failures, errors, skipped) = (count(Verdict::Failed), count(Verdict::Broke), count(Verdict::Skipped));
    let time = format!("{seconds:.3}");
    let suites = html! {
        testsuites tests=(results.len()) failures=(failures) errors=(errors) time=(time) { "\n"
            testsuite name="clickcast" tests=(results.len()) failures=(failures) errors=(errors) skipped=(skipped) time=(time) { "\n"
                @for result in results { (case(result)) "\n" }
            } "\n"
        }
    };
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", suites.into_string())
}

fn case(result: &ScenarioResult) -> maud::Markup {
    let (file, outcome) = (line(&result.scenario), result.outcome.as_ref());
    let name = result.name.as_deref().map_or(file.clone(), line);
    let seconds = outcome.map_or(0.0, |outcome| outcome.wall_s);
    let files = outcome.into_iter().flat_map(|outcome| [&outcome.out].into_iter().chain(&outcome.sidecar_path));
    let attachments: Vec<_> = files.map(|path| format!("[[ATTACHMENT|{}]]", line(path))).collect();
    html! {
        testcase name=(name) classname=(file) file=(file) time=(format!("{seconds:.3}")) {
            @if let Some(error) = &result.error {
                @let (message, whole) = (line(&error.message), lines(&error.to_string()));
                @match verdict(result) {
                    Verdict::Skipped => skipped message=(message) {},
                    Verdict::Broke => error type=(error.code) message=(message) { (whole) },
                    _ => failure type=(error.code) message=(message) { (whole) },
                }
            }
            @if !attachments.is_empty() { system-out { (attachments.join("\n")) } }
        }
    }
}
