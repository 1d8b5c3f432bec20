//! Naming a time in a recording.

use std::borrow::Cow;

use clickcast_media::{footage::Footage, present::seconds};
use clickcast_model::{
    Error, Result,
    evidence::Span,
    text::{cut, quoted},
    timeline::{Event, EventKind, StepKind},
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

const MARKS_LISTED: usize = 12;
/// Times are shown rounded up, so the last may read as a little past the end.
const SLACK: f64 = 0.011;

/// A time in a recording.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(from = "String")]
pub enum Moment {
    Seconds(f64),
    /// A mark's whole label; else seconds; else `start`, `end`, `step 3`, `mark 2` `last 20 s`, `last action` or a part
    /// of a label. A name can take an offset, such as `+0.5`.
    Text(String),
}

impl From<String> for Moment {
    fn from(text: String) -> Self {
        Self::Text(text.trim().into())
    }
}

impl JsonSchema for Moment {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Moment".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}

impl Moment {
    /// Whether it is an empty text, which stands for an argument that was left out.
    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Text(text) if text.is_empty())
    }

    /// Whether it asks for a recording from its beginning, even if a rolling one has lost that.
    pub fn is_start(&self) -> bool {
        matches!(self, Self::Text(text) if text == "0" || text == "start")
    }

    /// The moments that a list means. Models send several in one text, with commas between them.
    pub fn list(given: Vec<Self>, footage: &Footage) -> Vec<Self> {
        let mut moments = match &given[..] {
            [one @ Self::Text(text)] if one.time(footage).is_err() => {
                text.split(',').map(|part| part.to_owned().into()).collect()
            }
            _ => given,
        };
        moments.retain(|moment: &Self| !moment.is_blank());
        moments
    }

    /// The time, if it is given as a number and so can be read without the recording.
    pub fn seconds(&self) -> Option<f64> {
        match self {
            Self::Seconds(time) => Some(*time),
            Self::Text(text) => number(text),
        }
    }

    pub fn time(&self, footage: &Footage) -> Result<f64> {
        match self {
            Self::Seconds(time) => Ok(*time),
            Self::Text(text) => parse(footage, text),
        }
    }

    /// The time, which must be one at which there is a frame.
    pub fn time_within(&self, footage: &Footage) -> Result<f64> {
        let time = self.time(footage)?;
        if time > footage.end() + SLACK {
            let cause = format!("{} s is after the end of the recording", seconds(time));
            return Err(Error::invalid(cause).hint(range(footage)));
        }
        Ok(time.min(footage.end()).max(footage.start()))
    }
}

fn marks(footage: &Footage) -> Vec<(f64, &str)> {
    let marks = footage.events().iter().filter_map(|event| match &event.kind {
        EventKind::Mark { label } => Some((event.time, label.as_str())),
        _ => None,
    });
    marks.collect()
}

fn number(text: &str) -> Option<f64> {
    let (digits, unit) = text.strip_suffix("ms").map_or((text.trim_end_matches('s'), 1.0), |digits| (digits, 1e-3));
    digits.trim().parse::<f64>().ok().filter(|value| value.is_finite() && *value >= 0.0).map(|value| value * unit)
}

/// The number in a text such as `mark 2`.
fn numbered(text: &str, prefixes: &[&str]) -> Option<usize> {
    prefixes.iter().find_map(|prefix| text.strip_prefix(prefix)?.trim().parse().ok())
}

/// The time of the latest mark whose label fits, which is the likeliest to be meant.
fn labelled(footage: &Footage, fits: impl Fn(&str) -> bool) -> Option<f64> {
    marks(footage).iter().rfind(|mark| fits(mark.1.to_lowercase().trim())).map(|mark| mark.0)
}

/// The start of a stretch such as "the last 20 s", "last 2 minutes", "the last action" or "last 3 steps".
fn from_the_end(footage: &Footage, name: &str) -> Option<f64> {
    let stretch = name.strip_prefix("the ").unwrap_or(name).trim_start().strip_prefix("last")?.trim();
    let (amount, unit) = stretch.split_at(stretch.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let amount = if amount.is_empty() { 1.0 } else { amount.parse().ok()? };
    let seconds = match unit.trim() {
        "ms" => 1e-3,
        "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
        "action" | "actions" | "step" | "steps" => {
            let acts = |event: &&Event| matches!(&event.kind, EventKind::Step { action, .. } if action.kind != StepKind::Passive);
            return footage.events().iter().rev().filter(acts).take(amount as usize).last().map(|step| step.time);
        }
        _ => return None,
    };
    Some((footage.end() - amount * seconds).max(0.0))
}

fn named(footage: &Footage, name: &str) -> Option<f64> {
    if let Some(time) = labelled(footage, |label| label == name) {
        return Some(time);
    }
    if let Some(number) = numbered(name, &["mark", "m", "#"]) {
        return marks(footage).get(number.checked_sub(1)?).map(|mark| mark.0);
    }
    if let Some(position) = numbered(name, &["step"]) {
        let mut steps = footage.events().iter().filter(|event| matches!(event.kind, EventKind::Step { .. }));
        return steps.find(|event| event.step == Some(position)).map(|event| event.time);
    }
    if let Some(time) = from_the_end(footage, name) {
        return Some(time);
    }
    match name {
        "" => None,
        "start" => Some(footage.start()),
        "end" => Some(footage.end()),
        _ => labelled(footage, |label| label.contains(name)),
    }
}

fn parse(footage: &Footage, text: &str) -> Result<f64> {
    let name = text.to_lowercase();
    let with_offset = || {
        let (base, offset) = name.split_at(name.rfind(['+', '-'])?);
        let sign = if offset.starts_with('-') { -1.0 } else { 1.0 };
        Some((named(footage, base.trim())? + sign * number(&offset[1..])?).max(0.0))
    };
    let time = labelled(footage, |label| label == name).or_else(|| number(&name));
    time.or_else(|| named(footage, &name)).or_else(with_offset).ok_or_else(|| {
        let marks = marks(footage);
        let listed = marks.iter().enumerate().skip(marks.len().saturating_sub(MARKS_LISTED));
        let listed: Vec<_> = listed
            .map(|(at, (time, label))| format!("mark {} {} at {}", at + 1, quoted(&cut(label, 30)), seconds(*time)))
            .collect();
        let known = if listed.is_empty() { "There are no marks".into() } else { listed.join(", ") };
        Error::invalid(format!("{} is not a time, a step or a mark of this recording", quoted(&cut(text, 60))))
            .hint(format!("{}\n{known}.", range(footage)))
    })
}

fn range(footage: &Footage) -> String {
    format!(
        "Give seconds from {} to {}, or a stretch such as 'last 20 s'.",
        seconds(footage.start()),
        seconds(footage.end())
    )
}

/// The span between two moments. One that is left out is the recording's own start or end.
pub fn stretch(footage: &Footage, from: Option<&Moment>, to: Option<&Moment>) -> Result<Span> {
    let from = from.filter(|from| !from.is_blank()).map(|from| from.time_within(footage)).transpose()?;
    let to = to.filter(|to| !to.is_blank()).map(|to| to.time(footage)).transpose()?;
    let start = from.unwrap_or(footage.start());
    if let Some(to) = to.filter(|&to| to <= start) {
        return Err(Error::invalid(format!("`to` ({} s) is not after `from` ({} s)", seconds(to), seconds(start)))
            .hint(range(footage)));
    }
    Ok(Span { from, to: to.map(|to| to.min(footage.end())) })
}
