//! The requests that front ends send to the core, and their outcomes.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Error,
    action::Wait,
    settings::{Format, Options},
    step::Step,
};

/// Run a scenario file and record it.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunRequest {
    /// The scenario file.
    pub scenario: String,
    /// The scenario itself, in place of the file, whose name then serves only in messages.
    pub text: Option<String>,
    /// Where to write the reel. Default: the scenario's `meta.out`, or reel.gif.
    pub out: Option<String>,
    /// Keep the whole recording in this new or empty folder.
    pub save_recording: Option<String>,
    /// Once every step has passed, keep the sign-in in this file, for `state`.
    pub save_state: Option<String>,
    /// Keep the run's requests and answers in this HAR file, without secrets, for `har`.
    pub save_har: Option<String>,
    /// Replace the URL of the first goto.
    pub url: Option<String>,
    /// Values for the scenario's {{ name }} placeholders.
    #[serde(default)]
    pub variables: BTreeMap<String, String>,
    /// Fail the run if any of these happened: console-error, http-error, layout-shift, flicker. Each takes a tolerance, as in layout-shift=0.1.
    #[serde(default)]
    pub fail_on: Vec<String>,
    /// Let the gates pass what holds this text, or matches this /pattern/.
    #[serde(default)]
    pub fail_on_ignore: Vec<String>,
    #[serde(default)]
    pub settings: Options,
    #[serde(default)]
    pub sidecar: SidecarRequest,
    #[serde(default)]
    pub logs: LogOptions,
}

/// Log files whose new lines go on the timeline.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct LogOptions {
    /// Put the new lines of this log file on the timeline. For a folder: of its newest .log or .txt file.
    pub log: Vec<String>,
    /// Keep only the log lines that match this regular expression.
    pub log_pattern: Option<String>,
}

/// What goes into the sidecar.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct SidecarRequest {
    /// Write the sidecar, <out>.json, beside the reel.
    pub write: Option<bool>,
    /// Add a block that tells an agent how to report a fault.
    pub with_feedback: bool,
    /// Replace matches of a regular expression, in Python's syntax, with «redacted».
    pub redact_patterns: Vec<String>,
    /// Remove the query and fragment from recorded URLs.
    pub strip_query_strings: bool,
    /// List the page's controls when a step cannot find its element.
    pub dump_elements: bool,
}

/// Take one screenshot of a page.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShotRequest {
    /// The page to open.
    pub url: String,
    /// Where to write the PNG. Default: shot.png.
    pub out: Option<String>,
    /// The whole page rather than the viewport.
    #[serde(default)]
    pub full_page: bool,
    /// What to wait for: seconds, load, domcontentloaded, networkidle (the default) or a selector.
    pub wait: Option<Wait>,
    #[serde(default)]
    pub settings: Options,
}

/// How a run ended. The reel exists even if a step failed.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct RunOutcome {
    /// Every step passed or was skipped, and nothing in `fail_on` happened.
    pub ok: bool,
    pub cancelled: bool,
    /// The reel's path, as it was given.
    pub out: String,
    pub format: Format,
    pub size_bytes: u64,
    pub frame_count: u64,
    /// The reel's length.
    pub duration_s: f64,
    /// How long the run took.
    pub wall_s: f64,
    /// How many gotos succeeded.
    pub pages: usize,
    pub clicks: usize,
    pub sidecar_path: Option<String>,
    pub vtt_path: Option<String>,
    /// The index in the scenario of the step that failed, from 0.
    pub failed_step: Option<usize>,
    pub error: Option<Error>,
    pub warnings: Vec<String>,
}

/// How one of several scenarios ended.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ScenarioResult {
    /// Its file.
    pub scenario: String,
    /// Its `meta.name`.
    pub name: Option<String>,
    /// Null if it left no reel.
    pub outcome: Option<RunOutcome>,
    /// Null if it passed.
    pub error: Option<Error>,
}

/// How the check of one scenario ended.
#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
pub struct CheckResult {
    /// Its file.
    pub scenario: String,
    /// Its `meta.name`.
    pub name: Option<String>,
    /// Nothing changed, or the baseline was updated.
    pub ok: bool,
    /// The baseline's text file.
    pub baseline: String,
    /// What differs from the baseline. After an update, from the one before.
    pub changes: Vec<StepChange>,
    pub pixels_checked: bool,
    /// All of it in a few lines, with what was left out or not seen.
    pub summary: Vec<String>,
    /// The HTML page, if anything changed.
    pub report: Option<String>,
    /// Why it could not be checked or updated.
    pub error: Option<Error>,
    pub warnings: Vec<String>,
    pub wall_s: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct StepChange {
    /// From 0.
    pub step: usize,
    pub title: String,
    /// The step could not be done, which no update accepts.
    pub failed: bool,
    pub lines: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ShotOutcome {
    /// The screenshot's path, as it was given.
    pub out: String,
    pub size_bytes: u64,
}

/// News from a call that is still running.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Notice {
    /// A step began. `position` counts from 1.
    Step {
        position: usize,
        total: usize,
        caption: String,
    },
    /// The steps are over and the reel is being finished.
    Rendering,
    /// A scenario has been checked against its baseline, or the baseline updated.
    Checked {
        result: Box<CheckResult>,
    },
    /// One of several scenarios has ended.
    Ran {
        result: Box<ScenarioResult>,
    },
    Warning {
        message: String,
    },
    Info {
        message: String,
    },
    Debug {
        message: String,
    },
}

/// Record the steps that a program gives.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordRequest {
    /// Played at once.
    pub steps: Vec<Step>,
    /// More steps may follow.
    pub open_ended: bool,
    /// Where to write the reel. Default: reel.gif.
    pub out: Option<String>,
    /// The title on the reel's title card.
    pub name: Option<String>,
    /// Keep the whole recording in this new or empty folder.
    pub save_recording: Option<String>,
    /// Once every step has passed, keep the sign-in in this file, for `state`.
    pub save_state: Option<String>,
    /// Keep the run's requests and answers in this HAR file, without secrets, for `har`.
    pub save_har: Option<String>,
    /// Fail the run if any of these happened.
    #[serde(default)]
    pub fail_on: Vec<String>,
    /// Let the gates pass what holds this text, or matches this /pattern/.
    #[serde(default)]
    pub fail_on_ignore: Vec<String>,
    #[serde(default)]
    pub settings: Options,
    #[serde(default)]
    pub sidecar: SidecarRequest,
    #[serde(default)]
    pub logs: LogOptions,
}
