//! The types of gates: what fails a run, and which regions `diff` ignores.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, geometry::Rect};

/// Something that fails a run even though its steps worked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema, strum::Display, strum::EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FailOn {
    ConsoleError,
    HttpError,
    LayoutShift,
    Flicker,
}

impl FailOn {
    /// The line of a sidecar's `errors` that says why this gate failed.
    pub fn line(self, cause: &str) -> String {
        format!("{self}: {cause}")
    }

    pub fn unchecked_line(self, reason: &str) -> String {
        self.line(&format!("it could not be checked: {reason}"))
    }

    /// The gate of a stored `line`. Version 4 has no other place for it.
    pub fn of_line(line: &str) -> Option<Self> {
        line.split_once(':')?.0.parse().ok()
    }
}

/// An entry of a scenario's `meta.ignore`.
#[derive(Debug, Clone, PartialEq)]
pub enum Ignored {
    Rectangle(Rect),
    Selector(String),
}

impl Ignored {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        // No selector starts with a digit.
        if text.starts_with(|first: char| !first.is_ascii_digit() && first != '-') {
            return Ok(Self::Selector(text.into()));
        }
        let number = |part: &str| part.trim().parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0);
        match text.split(',').map(number).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[x, y, width, height]) if width > 0.0 && height > 0.0 => {
                Ok(Self::Rectangle(Rect { x, y, width, height }))
            }
            _ => Err(Error::invalid("each entry of `ignore` must be a selector, or a rectangle as x,y,w,h")
                .hint("Put each in quotes: ignore: [\"#clock\", \"1100,0,180,40\"]")),
        }
    }
}

/// What `diff` has to know about one step's settled frame. Boxes are in CSS pixels of the viewport.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StillNotes {
    /// The position in `steps`.
    pub step: usize,
    /// What the scenario's `meta.ignore` names.
    pub ignored: Vec<Rect>,
    /// Endless animations, which the frame shows at rest.
    pub held: Vec<Rect>,
    /// What could not be held, such as a playing video.
    pub moving: Vec<Rect>,
    /// What the step's second picture, `step-0000.steady.png`, shows in one flat colour.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub covered: Vec<Rect>,
    /// A covered canvas or GIF that was seen to change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub redrawn: Vec<Rect>,
}
