//! What a check found, in a few lines for a terminal or an agent, and as a page for people.

use std::collections::HashSet;

use clickcast_model::{
    Error,
    request::StepChange,
    text::{count, cut, plain},
};

use super::{Baseline, Comparison, Entry, Kind, PixelChange, Rule, compare::Difference};
use crate::{
    change_report::{Appendix, ChangeReport, Section, TextChange},
    evidence::box_text,
};

const MAX_STEPS: usize = 5;
const MAX_LINES: usize = 8;
const MAX_CHARACTERS: usize = 200;
pub const MAX_REGIONS: usize = 3;

pub struct Report {
    pub changes: Vec<StepChange>,
    /// The known faults that did not happen, and the lines with patterns or rules.
    mended: Vec<String>,
    varying: Vec<String>,
    left_out_pct: f64,
    sections: Vec<Section>,
}

/// A difference as a person reads it: `-` for what the baseline shows and the run does not, and `+` for the reverse.
pub(super) fn line(difference: &Difference) -> String {
    let (entry, is_missing) = (difference.entry(), matches!(difference, Difference::Missing(_)));
    if let Difference::Parted(_, above) = difference {
        return format!("no longer below `{}`: {}", above.text(), entry.text());
    }
    match (entry.kind, is_missing) {
        _ if matches!(difference, Difference::Moved(_)) => format!("moved: {}", entry.text()),
        (Kind::Added, true) | (Kind::Removed, false) => format!("- {}", entry.text()),
        (Kind::Added, false) | (Kind::Removed, true) => format!("+ {}", entry.text()),
        (_, true) => format!("- {entry}"),
        (_, false) => format!("+ {entry}"),
    }
}

/// Faults first, as they explain the rest.
fn rank(difference: &Difference) -> u8 {
    match difference.entry().kind {
        kind if kind.is_fault() => 0,
        Kind::Added | Kind::Removed => 2 + u8::from(matches!(difference, Difference::Moved(_))),
        _ => 1,
    }
}

fn percent(share: f64) -> String {
    if share < 0.005 { "under 0.01%".into() } else { format!("{share:.2}%") }
}

/// The largest share of a screenshot that is not compared, in words. None if nothing is left out.
pub fn pixels_left_out(share: f64) -> Option<String> {
    (share > 0.0).then(|| format!("at most {} of a screenshot", percent(share).trim_start_matches("under ")))
}

impl Baseline {
    /// Its lines that leave something open.
    fn varying(&self) -> Vec<String> {
        let varies = |entry: &&Entry| {
            entry.kind != Kind::Removed && (entry.rule != Rule::Exact || entry.pattern.has_placeholder())
        };
        let mut seen = HashSet::new();
        self.entries().filter(varies).map(Entry::to_string).filter(|line| seen.insert(line.clone())).collect()
    }

    /// How many of its lines have a date or a time that is not compared.
    pub fn dated(&self) -> usize {
        let is_dated =
            |line: &&String| ["{date}", "{time}", "{ago}", "{duration}"].iter().any(|name| line.contains(name));
        self.varying().iter().filter(is_dated).count()
    }

    /// The lines of which runs, or a person, have said that they vary.
    pub fn learnt(&self) -> Vec<String> {
        let varies = |entry: &&Entry| {
            matches!(entry.rule, Rule::AnyOrder | Rule::Optional)
                || (entry.kind != Kind::Removed && entry.pattern.is_learnt())
        };
        self.entries().filter(varies).map(Entry::to_string).collect()
    }
}

impl Report {
    /// `pixels` has an item for each step that ran. `failure` ended the run, at the last of them.
    pub fn new(
        baseline: &Baseline,
        comparison: &Comparison,
        pixels: Vec<Option<PixelChange>>,
        failure: Option<&Error>,
    ) -> Self {
        let (mended, sections) = Default::default();
        let mut report = Self { changes: Vec::new(), mended, varying: baseline.varying(), left_out_pct: 0.0, sections };
        let (mut told, mut regions_before) = (HashSet::new(), Vec::new());
        let ran = comparison.differences.len();
        for (step, (differences, pixels)) in comparison.differences.iter().zip(pixels).enumerate() {
            let failure = failure.filter(|_| step + 1 == ran);
            let mut lines: Vec<_> = failure.map(failure_lines).unwrap_or_default();
            lines.extend(unpaired_steps(baseline, comparison, step, failure.is_none() && step + 1 == ran));
            let mut differences: Vec<_> = differences.iter().collect();
            differences.sort_by_key(|difference| rank(difference));
            let mut own = HashSet::new();
            for difference in differences {
                let entry = difference.entry();
                match difference {
                    Difference::Missing(_) if entry.kind.is_fault() => report.mended.push(entry.to_string()),
                    // What a failed step would have done is no news.
                    Difference::Missing(_) if failure.is_some() => {}
                    // A line that came wrongly also goes wrongly, and comes again on other pages.
                    _ if told.contains(entry.text()) => {}
                    _ => {
                        own.insert(entry.text());
                        lines.push(line(difference));
                    }
                }
            }
            told.extend(own);
            let (regions, mut pictures) =
                (pixels.as_ref().map(|change| change.regions.clone()).unwrap_or_default(), None);
            if let Some(change) = pixels {
                report.left_out_pct = report.left_out_pct.max(change.left_out_pct);
                // Pixels that stay changed are told once.
                if !regions.is_empty() && (regions != regions_before || !lines.is_empty()) {
                    let place = |(at, &region)| {
                        let element = change.elements.get(at).map_or("", String::as_str);
                        format!("[{}] {}", box_text(region), plain(element)).trim_end().to_owned()
                    };
                    let places: Vec<_> = regions.iter().take(MAX_REGIONS).enumerate().map(place).collect();
                    let more = if regions.len() > MAX_REGIONS {
                        format!(" and {} more", regions.len() - MAX_REGIONS)
                    } else {
                        String::new()
                    };
                    lines.push(format!(
                        "pixels: {} changed, at {}{more}",
                        percent(change.changed_pct),
                        places.join(", ")
                    ));
                    pictures = change.pictures;
                }
            }
            regions_before = regions;
            if !lines.is_empty() {
                let title = comparison.observed.steps[step].title.clone();
                let change = StepChange { step, title, failed: failure.is_some(), lines };
                report.sections.push(Section { pictures, ..section(&change) });
                report.changes.push(change);
            }
        }
        report
    }

    /// The changes, step by step, within a few lines.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for StepChange { step, title, lines: own, .. } in self.changes.iter().take(MAX_STEPS) {
            lines.push(format!("step {step} ({title})"));
            // The last line may be the pixels', and the last few the other side of a long change.
            let skipped = MAX_LINES / 2..own.len().saturating_sub(MAX_LINES / 2);
            let skipped = if skipped.len() > 1 { skipped } else { 0..0 };
            for (position, line) in own.iter().enumerate() {
                if !skipped.contains(&position) {
                    lines.push(format!("  {}", cut(line, MAX_CHARACTERS)));
                } else if position == skipped.start {
                    lines.push(format!("  … {} more", skipped.len()));
                }
            }
        }
        lines.extend(
            (self.changes.len() > MAX_STEPS)
                .then(|| format!("and {}", count(self.changes.len() - MAX_STEPS, "more step"))),
        );
        lines
    }

    /// What was not compared, and what was mended.
    pub fn remarks(&self) -> Vec<String> {
        let text = (!self.varying.is_empty()).then(|| format!("what varies in {}", count(self.varying.len(), "line")));
        let left_out: Vec<_> = text.into_iter().chain(pixels_left_out(self.left_out_pct)).collect();
        let left_out = (!left_out.is_empty()).then(|| format!("left out: {}", left_out.join(", and ")));
        let mended = self.mended.first().map(|first| {
            format!(
                "{} of the baseline did not happen, such as: {}",
                count(self.mended.len(), "fault"),
                cut(first, MAX_CHARACTERS)
            )
        });
        left_out.into_iter().chain(mended).collect()
    }

    pub fn page(
        self,
        title: &str,
        facts: Vec<(&'static str, String)>,
        summary: Vec<String>,
        warnings: Vec<String>,
    ) -> String {
        let varying = Appendix { title: "Lines that may vary".into(), lines: self.varying };
        let appendices = [varying].into_iter().filter(|appendix| !appendix.lines.is_empty()).collect();
        ChangeReport { title: title.into(), facts, summary, warnings, sections: self.sections, appendices }.page()
    }
}

/// Says that a step is new, and which of the baseline's were not run before it, or after it if it `is_last`.
fn unpaired_steps(baseline: &Baseline, comparison: &Comparison, step: usize, is_last: bool) -> Vec<String> {
    let next = comparison.partners[..step].iter().flatten().next_back().map_or(0, |partner| partner + 1);
    let partner = comparison.partners[step];
    let after = if is_last { partner.map_or(next, |partner| partner + 1)..baseline.steps.len() } else { 0..0 };
    let dropped = (next..partner.unwrap_or(next)).chain(after);
    let dropped = dropped.map(|known| format!("the baseline's step `{}` was not run", baseline.steps[known].title));
    partner.is_none().then(|| "the baseline has no such step".to_owned()).into_iter().chain(dropped).collect()
}

fn failure_lines(Error { message, hint, .. }: &Error) -> Vec<String> {
    let hint = hint.iter().flat_map(|hint| hint.lines()).map(|line| format!("  {}", plain(line)));
    [format!("failed: {}", plain(message))].into_iter().chain(hint).collect()
}

fn section(StepChange { step, title, lines, .. }: &StepChange) -> Section {
    let mut section = Section { title: format!("Step {step}: {title}"), ..Section::default() };
    let mut others = Vec::new();
    for line in lines {
        match line.split_at_checked(2) {
            Some(("+ ", text)) => section.text.push(TextChange::Added(text.into())),
            Some(("- ", text)) => section.text.push(TextChange::Removed(text.into())),
            _ => others.push(line.as_str()),
        }
    }
    Section { summary: others.join(" · "), ..section }
}
