//! The types of gates: what fails a run, and which regions `diff` ignores.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, geometry::Rect, pattern::Pattern};

/// Something that fails a run even though its steps worked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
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

/// The gates of a run, and what they let pass.
#[derive(Debug, Clone, Default)]
pub struct Gates {
    /// Each with its tolerance, if it was given one.
    chosen: Vec<(FailOn, Option<f64>)>,
    ignored_texts: Vec<String>,
    ignored_patterns: Vec<Pattern>,
}

impl Gates {
    /// `names` are as in `flicker` and `layout-shift=0.1`, and `ignore` holds texts and `/patterns/`.
    pub fn parse(names: &[String], ignore: &[String]) -> Result<Self> {
        let mut gates = Self::default();
        for given in names {
            let (name, tolerance) = given.split_once('=').map_or((&**given, None), |(name, most)| (name, Some(most)));
            let gate = name.trim().to_lowercase().replace('_', "-").parse().map_err(|_| {
                Error::usage("--fail-on takes any of console-error, http-error, layout-shift, flicker")
                    .hint("Put commas between them.")
            })?;
            let number = |text: &str| {
                text.trim().parse().ok().filter(|most: &f64| most.is_finite() && *most >= 0.0).ok_or_else(|| {
                    Error::usage(format!("the tolerance of {gate} must be a number of 0 or more"))
                        .hint("Write layout-shift=0.1 for a score, or console-error=2 for a count.")
                })
            };
            gates.chosen.retain(|(other, _)| *other != gate);
            gates.chosen.push((gate, tolerance.map(number).transpose()?));
        }
        for given in ignore {
            match given.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
                _ if given.is_empty() => {
                    return Err(Error::usage("--fail-on-ignore is empty, and would match everything"));
                }
                Some(source) if !source.is_empty() => gates.ignored_patterns.push(Pattern::new(source)?),
                _ => gates.ignored_texts.push(given.clone()),
            }
        }
        Ok(gates)
    }

    pub fn iter(&self) -> impl Iterator<Item = FailOn> {
        self.chosen.iter().map(|&(gate, _)| gate)
    }

    pub fn is_empty(&self) -> bool {
        self.chosen.is_empty()
    }

    pub fn has(&self, gate: FailOn) -> bool {
        self.iter().any(|own| own == gate)
    }

    pub fn tolerance(&self, gate: FailOn) -> Option<f64> {
        self.chosen.iter().find(|(own, _)| *own == gate)?.1
    }

    pub fn ignores(&self, text: &str) -> bool {
        self.ignored_texts.iter().any(|part| text.contains(part))
            || self.ignored_patterns.iter().any(|pattern| pattern.is_match(text))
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
