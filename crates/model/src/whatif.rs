//! What `whatif` does to a request, what it reads from the page, and what it finds.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const REPORT_VERSION: u32 = 1;

/// What is done to a request. Reruns are in this order, so that a short budget goes to what tells most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    #[strum(serialize = "slow")]
    Slow,
    #[strum(serialize = "answered 500")]
    ServerError,
    #[strum(serialize = "empty")]
    Empty,
    #[strum(serialize = "cut off")]
    CutOff,
}

impl Fault {
    pub const ALL: [Self; 4] = [Self::Slow, Self::ServerError, Self::Empty, Self::CutOff];

    pub fn is_failure(self) -> bool {
        matches!(self, Self::ServerError | Self::CutOff)
    }
}

/// What a document shows besides its lines.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Activity {
    /// Names its spinners, skeletons and other busy indicators.
    pub indicators: Vec<String>,
    /// The tag and classes of each kind of element in view.
    pub shapes: Vec<String>,
    /// Its lines that read as "Loading…" does.
    pub busy_texts: Vec<String>,
    /// Its lines that are marked or coloured as errors.
    pub alerts: Vec<String>,
    /// It has a picture, a canvas or a frame, and so is not blank even without text.
    pub is_drawn: bool,
    /// A request is open that an input sent at once, and that the page has not said it will ignore.
    pub awaits_answer: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum ProblemKind {
    BlankPage,
    EndlessLoading,
    /// `undefined`, `NaN` or the like is on screen.
    BadValue,
    Exception,
    SentTwice,
    SilentFailure,
    NoSignOfWaiting,
}

/// Something that a user would have met.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct WhatifFinding {
    pub kind: ProblemKind,
    /// Its method and path, and its operation if it has one.
    pub request: String,
    /// Each of these brought it about.
    pub faults: Vec<Fault>,
    /// The step in which it showed, from 0.
    pub step: usize,
    /// That step's caption.
    pub caption: String,
    pub message: String,
    /// The path of a scenario that reproduces it.
    pub scenario: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct WhatifOutcome {
    /// The version of this format.
    pub version: u32,
    /// Nothing was found.
    pub ok: bool,
    /// The data requests that were tried.
    pub requests: Vec<String>,
    /// How many reruns came to an outcome.
    pub reruns: usize,
    pub findings: Vec<WhatifFinding>,
    /// What could not be tried, and why.
    pub untried: Vec<String>,
    /// All of it in a few lines.
    pub summary: Vec<String>,
    /// The picture of the outcomes that differ, if any do.
    pub sheet: Option<String>,
    /// The HTML page.
    pub report: String,
    pub wall_s: f64,
}
