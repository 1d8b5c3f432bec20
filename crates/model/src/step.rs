//! An action with the options that any action can take.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use crate::{
    action::{Action, Wait},
    field::flag_word,
};

/// The longest that any one wait, dwell or timeout may be.
pub const MAX_SECONDS: u32 = 3600;
pub const MAX_REPEAT: u32 = 1000;
pub const MIN_SPEED: f64 = 0.1;
pub const MAX_SPEED: f64 = 20.0;
/// Zoom factors: the most that is used unasked, and the most that can be asked for.
pub const USUAL_ZOOM: f64 = 2.0;
pub const MAX_ZOOM: u32 = 8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub action: Action,
    /// The caption in the reel.
    #[serde(default)]
    pub label: Option<String>,
    /// A caption for a step that has no label, which the sidecar's step does not show.
    #[serde(skip)]
    pub caption: Option<String>,
    /// Seconds to keep recording after the action.
    #[serde(default)]
    #[schemars(range(min = 0, max = MAX_SECONDS))]
    pub dwell: f64,
    /// Skip the step if it fails.
    #[serde(default)]
    pub optional: bool,
    /// How many times to run the step.
    #[serde(default = "once")]
    #[schemars(range(min = 1, max = MAX_REPEAT))]
    pub repeat: u32,
    /// What to wait for after the action.
    #[serde(default)]
    pub wait: Option<Wait>,
    /// How long the step may wait; 30 seconds unless set.
    #[serde(default)]
    pub timeout_ms: Option<u32>,
    /// Run the step, and leave it out of the reel.
    #[serde(default)]
    pub hidden: bool,
    /// How many times faster the reel plays the step.
    #[serde(default)]
    #[schemars(range(min = MIN_SPEED, max = MAX_SPEED))]
    pub speed: Option<f64>,
    /// What the reel zooms to in this step.
    #[serde(default)]
    pub zoom: Option<Zoom>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "ZoomValue", into = "ZoomValue")]
pub enum Zoom {
    Off,
    /// Towards the control in use, by up to this factor.
    Factor(f64),
    Selector(String),
}

/// A selector to keep in view; a factor by which to zoom towards the control in use; or false.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(extend("x-selector" = true))]
enum ZoomValue {
    Flag(bool),
    Factor(f64),
    Text(String),
}

impl From<ZoomValue> for Zoom {
    fn from(value: ZoomValue) -> Self {
        match value {
            ZoomValue::Flag(false) => Self::Off,
            ZoomValue::Flag(true) => Self::Factor(USUAL_ZOOM),
            ZoomValue::Factor(factor) => Self::Factor(factor),
            ZoomValue::Text(text) => match (flag_word(text.trim()), text.trim().parse()) {
                (Some(flag), _) => ZoomValue::Flag(flag).into(),
                (_, Ok(factor)) => Self::Factor(factor),
                _ if text.trim().eq_ignore_ascii_case("none") => Self::Off,
                _ => Self::Selector(text),
            },
        }
    }
}

impl From<Zoom> for ZoomValue {
    fn from(zoom: Zoom) -> Self {
        match zoom {
            Zoom::Off => Self::Flag(false),
            Zoom::Factor(factor) => Self::Factor(factor),
            Zoom::Selector(selector) => Self::Text(selector),
        }
    }
}

impl JsonSchema for Zoom {
    fn schema_name() -> Cow<'static, str> {
        "Zoom".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        ZoomValue::json_schema(generator)
    }
}

fn once() -> u32 {
    1
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self {
            action,
            label: None,
            caption: None,
            dwell: 0.0,
            optional: false,
            repeat: once(),
            wait: None,
            timeout_ms: None,
            hidden: false,
            speed: None,
            zoom: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    Failed,
    Skipped,
}
