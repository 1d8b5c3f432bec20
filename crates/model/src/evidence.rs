//! What the analysis of a recording finds. Times are seconds on the recording's clock, and boxes are in its pixels.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// x, y, width and height.
pub type PixelBox = [u32; 4];

/// A time range of a recording. A bound that is `None` is the recording's own start or end.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Span {
    pub from: Option<f64>,
    pub to: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FindingKind {
    /// Something came and went.
    Transient,
    /// Something changed and stayed so.
    LastingChange,
    /// Something vanished or changed for a frame or two, or kept alternating.
    Flicker,
    /// Most of the picture changed for a moment.
    Flash,
    /// Content moved to another place.
    Shift,
    ContinuousMotion,
    Scroll,
    /// Motion froze for a moment.
    Hitch,
    /// Motion jumped.
    Pop,
    /// The picture was all one colour.
    Blank,
}

impl FindingKind {
    /// As in "lasting change".
    pub fn words(self) -> String {
        self.to_string().replace('_', " ")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub kind: FindingKind,
    pub start: f64,
    pub end: f64,
    #[serde(rename = "box")]
    pub area: PixelBox,
    /// Whether it deserves a look, as something brief or unasked for does. If not, it is an ordinary change.
    #[serde(default)]
    pub attention: bool,
    /// What the page said of it, and the action that came before it.
    pub note: Option<String>,
    /// The page's text that `note` quotes in full, if any. It is not stored.
    #[serde(skip)]
    pub quoted_text: Option<String>,
    /// The position in the sidecar's `steps` of the step that was running.
    pub step: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct KeyFrame {
    /// The frame's index in the footage.
    pub frame: usize,
    pub time: f64,
    /// The positions of the findings that it is the first to show. It may stand for a state alone, and for none.
    pub findings: Vec<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Analysis {
    pub start: f64,
    pub end: f64,
    /// How many frames were compared.
    pub frames: usize,
    /// In order of time.
    pub findings: Vec<Finding>,
    /// In order of time.
    pub keyframes: Vec<KeyFrame>,
    /// Reasons to doubt the evidence.
    pub warnings: Vec<Warning>,
}

/// A warning from an analysis. Sidecars and reports hold only its message.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Warning {
    pub kind: WarningKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum WarningKind {
    /// The frames, or the analysis of them, may have missed something.
    Capture,
    /// The page did something odd, such as ignoring a click.
    Page,
}

impl Warning {
    pub fn capture(message: impl Into<String>) -> Self {
        Self { kind: WarningKind::Capture, message: message.into() }
    }

    pub fn messages(warnings: Vec<Self>) -> Vec<String> {
        warnings.into_iter().map(|warning| warning.message).collect()
    }
}
