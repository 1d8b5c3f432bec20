//! Naming a time in a recording.

use clickcast_media::{footage::Footage, present::seconds};
use clickcast_model::{
    Error, Result,
    evidence::Span,
    text::{cut, quoted},
    timeline::EventKind,
};

const MARKS_LISTED: usize = 12;
/// Times are shown rounded up, so the last may read as a little past the end.
const SLACK: f64 = 0.011;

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

fn named(footage: &Footage, name: &str) -> Option<f64> {
    let marks = marks(footage);
    // Of marks with the same label, the latest is the likeliest to be meant.
    let labelled = |fits: &dyn Fn(&str) -> bool| marks.iter().rfind(|mark| fits(mark.1.to_lowercase().trim()));
    if let Some(mark) = labelled(&|label| label == name) {
        return Some(mark.0);
    }
    if let Some(number) = numbered(name, &["mark", "m", "#"]) {
        return marks.get(number.checked_sub(1)?).map(|mark| mark.0);
    }
    if let Some(position) = numbered(name, &["step"]) {
        let mut steps = footage.events().iter().filter(|event| matches!(event.kind, EventKind::Step { .. }));
        return steps.find(|event| event.step == Some(position)).map(|event| event.time);
    }
    match name {
        "" => None,
        "start" => Some(footage.start()),
        "end" => Some(footage.end()),
        _ => labelled(&|label| label.contains(name)).map(|mark| mark.0),
    }
}

/// Seconds; or `start`, `end`, `step 3`, `mark 2` or a part of a mark's label, each with an optional `+0.5` or `-0.5`.
pub fn moment(footage: &Footage, text: &str) -> Result<f64> {
    let name = text.trim().to_lowercase();
    let with_offset = || {
        let (base, offset) = name.split_at(name.rfind(['+', '-'])?);
        let sign = if offset.starts_with('-') { -1.0 } else { 1.0 };
        Some((named(footage, base.trim())? + sign * number(&offset[1..])?).max(0.0))
    };
    number(&name).or_else(|| named(footage, &name)).or_else(with_offset).ok_or_else(|| {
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
    format!("Give seconds from {} to {}.", seconds(footage.start()), seconds(footage.end()))
}

/// A moment at which there is a picture.
pub fn moment_within(footage: &Footage, text: &str) -> Result<f64> {
    let time = moment(footage, text)?;
    if time > footage.end() + SLACK {
        return Err(
            Error::invalid(format!("{} s is after the end of the recording", seconds(time))).hint(range(footage))
        );
    }
    Ok(time.min(footage.end()).max(footage.start()))
}

/// The stretch between two moments. An empty text is the recording's own start or end.
pub fn stretch(footage: &Footage, from: &str, to: &str) -> Result<Span> {
    let from = (!from.trim().is_empty()).then(|| moment_within(footage, from)).transpose()?;
    let to = (!to.trim().is_empty()).then(|| moment(footage, to)).transpose()?;
    let start = from.unwrap_or(footage.start());
    if let Some(to) = to.filter(|&to| to <= start) {
        return Err(Error::invalid(format!("`to` ({} s) is not after `from` ({} s)", seconds(to), seconds(start)))
            .hint(range(footage)));
    }
    Ok(Span { from, to: to.map(|to| to.min(footage.end())) })
}
