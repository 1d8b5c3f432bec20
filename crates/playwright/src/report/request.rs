//! What the reporter is given: a run of tests, and its options.

use std::path::{Path, PathBuf};

use clickcast_model::{
    Error, Result,
    settings::{Format, Options},
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::attempt::{SourceLocation, TestResult, TestStatus};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReportRequest {
    pub attempts: Vec<TestAttempt>,
    pub run: TestRun,
    pub options: ReportOptions,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestRun {
    pub timed_out: bool,
    pub interrupted: bool,
    /// How many errors there were outside any test.
    pub errors: usize,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReportOptions {
    pub folder: PathBuf,
    /// The folder of Playwright's config, from which source files are named.
    pub base: PathBuf,
    /// Report the tests that passed too.
    pub all_tests: bool,
    pub format: Format,
    pub redact_patterns: Vec<String>,
    pub settings: Options,
    /// Why the user's settings were refused. There are then digests, but no new reels.
    pub settings_error: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestAttempt {
    /// The same for each attempt at one test.
    pub test_id: String,
    pub title: String,
    pub project: String,
    pub browser: String,
    pub location: SourceLocation,
    /// Of all the attempts at the test.
    pub outcome: TestOutcome,
    pub expected_status: TestStatus,
    pub retry: u32,
    pub result: TestResult,
    pub attachments: Vec<TestAttachment>,
    /// The fixture's warnings.
    pub notes: Vec<String>,
}

/// In the order of the report.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TestOutcome {
    Unexpected,
    Flaky,
    Expected,
    Skipped,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestAttachment {
    pub name: String,
    pub content_type: String,
    pub path: Option<PathBuf>,
    /// The index of its body among the call's buffers.
    pub buffer: Option<usize>,
}

impl TestAttachment {
    pub fn read(&self, buffers: &[Vec<u8>]) -> Result<Vec<u8>> {
        let path = self.path.as_deref().unwrap_or(Path::new(&self.name));
        match self.buffer.and_then(|index| buffers.get(index)) {
            Some(body) => Ok(body.clone()),
            None => std::fs::read(path).map_err(|cause| Error::io("read", path, cause)),
        }
    }
}

impl TestAttempt {
    fn ran(&self) -> bool {
        !matches!(self.result.status, TestStatus::Skipped | TestStatus::Interrupted)
    }

    pub fn has_failed(&self) -> bool {
        self.ran() && self.result.status != self.expected_status
    }

    pub fn is_reported(&self, options: &ReportOptions) -> bool {
        self.has_failed() || (options.all_tests && self.ran())
    }

    pub fn attachment(&self, name: &str) -> Option<&TestAttachment> {
        self.attachments.iter().find(|attachment| attachment.name == name)
    }

    /// The paths of the attached files with this name.
    pub fn files(&self, name: &str) -> Vec<&Path> {
        self.attachments.iter().filter(|each| each.name == name).filter_map(|each| each.path.as_deref()).collect()
    }

    /// What Playwright says of the page at the failure. In 1.52 its name is `_error-context`, or that with a number.
    pub fn error_context(&self) -> Option<&TestAttachment> {
        self.attachments.iter().find(|each| each.name == "error-context" || each.name.starts_with("_error-context"))
    }

    /// The reels that the test attached, each with the suffix of its page, such as `-2`.
    pub fn own_reels(&self) -> impl Iterator<Item = (&TestAttachment, &str)> {
        let is_page = |suffix: &str| suffix.strip_prefix('-').is_some_and(|page| page.parse::<u32>().is_ok());
        let reels = self.attachments.iter().filter_map(|each| Some((each, each.name.strip_prefix("clickcast-reel")?)));
        reels.filter(move |(_, suffix)| suffix.is_empty() || is_page(suffix))
    }

    pub fn has_own_reel(&self) -> bool {
        self.own_reels().next().is_some()
    }

    pub fn has_footage(&self) -> bool {
        self.has_own_reel() || !self.files("trace").is_empty() || !self.files("video").is_empty()
    }
}
