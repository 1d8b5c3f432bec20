//! An action with the options that any action can take.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::action::{Action, Wait};

/// The longest that any one wait, dwell or timeout may be.
pub const MAX_SECONDS: u32 = 3600;
pub const MAX_REPEAT: u32 = 1000;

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
