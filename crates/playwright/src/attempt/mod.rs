//! One attempt at a test, as Playwright reports it to a reporter or to the fixture.

pub mod access;
pub mod steps;
pub mod titles;

use std::{fs, path::PathBuf};

use clickcast_model::patterns;
use schemars::JsonSchema;
use serde::Deserialize;

use self::access::Access;
use crate::text::strip_controls;

/// How much of a script's source is searched for a write into a field.
const MAX_SOURCE_LINES: usize = 40;

patterns! { RUNS_SCRIPT = r"^Evaluate|\.\$*eval"; }

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestResult {
    pub start: f64,
    pub duration: f64,
    pub status: TestStatus,
    /// Each step comes before the steps inside it.
    pub steps: Vec<TestStep>,
    pub errors: Vec<TestError>,
    pub access: Access,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum TestStatus {
    Passed,
    Failed,
    TimedOut,
    Skipped,
    Interrupted,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestStep {
    pub category: String,
    pub title: String,
    pub subtitle: Option<String>,
    /// Its parameter `value`, `text` or `promptText`, which 1.63 and later give.
    pub text: Option<String>,
    /// Its parameter `url`.
    pub url: Option<String>,
    /// The index of the step that holds it.
    pub parent: Option<usize>,
    pub start: f64,
    pub end: f64,
    pub error: Option<String>,
    pub location: Option<SourceLocation>,
    /// The title of its parent, if that is a `test.step`.
    #[serde(skip)]
    pub group: Option<String>,
    /// For a call that runs a script, the test's source from the call's line on.
    #[serde(skip)]
    pub source: Option<String>,
    #[serde(skip)]
    pub children: Vec<usize>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestError {
    pub message: String,
    pub location: Option<SourceLocation>,
    /// The source around `location`, as Playwright prints it.
    pub snippet: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct SourceLocation {
    pub file: PathBuf,
    pub line: usize,
}

impl SourceLocation {
    /// `count` lines from this one on. The file is absent where reports are merged on another machine.
    pub fn read(&self, count: usize) -> Option<String> {
        let bytes = fs::read(&self.file).ok()?;
        let source = String::from_utf8_lossy(&bytes);
        Some(source.split('\n').skip(self.line.saturating_sub(1)).take(count).collect::<Vec<_>>().join("\n"))
    }
}

impl TestResult {
    /// Cleans the texts, and fills in the fields that Playwright does not give. Call it once, before any other use.
    pub fn prepare(&mut self) {
        for error in &mut self.errors {
            error.message = strip_controls(&error.message);
        }
        for index in 0..self.steps.len() {
            let (earlier, rest) = self.steps.split_at_mut(index);
            let step = &mut rest[0];
            for text in [&mut step.subtitle, &mut step.text, &mut step.error].into_iter().flatten() {
                *text = strip_controls(text);
            }
            step.title = strip_controls(&step.title);
            step.parent = step.parent.filter(|parent| *parent < index);
            if let Some(parent) = step.parent.map(|parent| &mut earlier[parent]) {
                parent.children.push(index);
                step.group = (parent.category == "test.step").then(|| parent.title.clone());
            }
            if step.category == "pw:api" && RUNS_SCRIPT.is_match(&step.title) {
                step.source = step.location.as_ref().and_then(|location| location.read(MAX_SOURCE_LINES));
            }
        }
        let urls = self.steps.iter().filter_map(|step| titles::read(step).0.url.or(step.url.clone()));
        self.access.urls.extend(urls);
    }

    pub fn messages(&self) -> Vec<String> {
        self.errors.iter().map(|error| error.message.clone()).collect()
    }
}
