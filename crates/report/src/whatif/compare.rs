//! How a page differs from the control's at the same step. Digits count for little, since clocks and ids have them.

use std::collections::HashSet;

use clickcast_model::patterns;

use super::{StepResult, View};

patterns! {
    DIGITS = r"\d+";
    /// A control's line, as in `button "Pay" disabled`.
    CONTROL = r#"^[a-z]+ "(.*?)"(?: = ".*"| filled)?(?: [a-z]+)*$"#;
    MORE_LINES = r"^and \d+ more lines$";
    BAD_VALUE = r"(?:^|[^\p{L}])(undefined|NaN|null|\[object Object\]|Invalid Date)(?:$|[^\p{L}])";
    /// A hint. Any other new text counts as a message too, unless the page also shows it for other reasons.
    FAILURE_WORDS = r"(?i)\b(error|fail\w*|wrong|unable|unavailable|(could|can)(n.t| ?not)|try again|retry|sorry|offline)\b";
}

pub fn without_digits(line: &str) -> String {
    DIGITS.replace_all(line, "0").into_owned()
}

/// A line's cells, or a control's name, as they are compared.
pub fn phrases(line: &str) -> Vec<String> {
    let text = CONTROL.captures(line).and_then(|found| found.get(1)).map_or(line, |name| name.as_str());
    let worded = text.split(" | ").filter(|part| part.contains(char::is_alphabetic) && !MORE_LINES.is_match(part));
    worded.map(|part| without_digits(part.trim())).collect()
}

pub fn phrases_of<'a>(lines: impl IntoIterator<Item = &'a String>) -> HashSet<String> {
    lines.into_iter().flat_map(|line| phrases(line)).collect()
}

pub fn bad_value(line: &str) -> Option<&str> {
    Some(BAD_VALUE.captures(line)?.get(1)?.as_str())
}

fn set(lines: &[String]) -> HashSet<&str> {
    lines.iter().map(String::as_str).collect()
}

fn shapes(lines: &[String]) -> HashSet<String> {
    lines.iter().map(|line| without_digits(line)).collect()
}

/// The control's step, and the page before it.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub before: Option<&'a View>,
    pub expected: &'a StepResult,
}

impl<'a> Comparison<'a> {
    /// None if the control did not get that far.
    pub fn at(control: &'a [StepResult], position: usize) -> Option<Self> {
        let before = position.checked_sub(1).and_then(|before| control.get(before)).map(|step| &step.view);
        Some(Self { before, expected: control.get(position)? })
    }

    pub(super) fn lines_before(self) -> &'a [String] {
        self.before.map_or(&[], |view| &view.lines)
    }

    /// How many of the step's changes the page lacks.
    pub fn missing(self, view: &View, shown: &[String], steady: Option<&View>) -> usize {
        let (absent, stale) = self.differences(view, shown, steady);
        absent.len().max(stale)
    }

    /// The step's new lines that the page lacks, and how many old ones it still has. `steady` is another page on which
    /// all went well: a number that it shares with the control is no clock's, and a line that it lacks comes by chance.
    pub(super) fn differences(self, view: &View, shown: &[String], steady: Option<&View>) -> (Vec<&'a String>, usize) {
        let steady_shapes = steady.map(|view| shapes(&view.lines));
        let (expected, before) = (&self.expected.view.lines, self.lines_before());
        let (own, own_shapes, shown) = (set(&view.lines), shapes(&view.lines), phrases_of(shown));
        let (final_lines, final_shapes) = (set(expected), shapes(expected));
        let steady = steady.map(|view| set(&view.lines)).unwrap_or_default();
        let (earlier, fleeting) = (set(before), phrases_of(&self.expected.shown));
        let is_absent = |line: &&String| {
            let parts = phrases(line);
            let has_gone_again =
                !parts.is_empty() && parts.iter().all(|part| shown.contains(part) && fleeting.contains(part));
            let is_only_number = own_shapes.contains(&without_digits(line));
            // What an earlier step showed, such as a toast, may have run out.
            !own.contains(line.as_str())
                && !earlier.contains(line.as_str())
                && steady_shapes.as_ref().is_none_or(|known| known.contains(&without_digits(line)))
                && if is_only_number { steady.contains(line.as_str()) } else { !has_gone_again }
        };
        let is_stale = |line: &&String| {
            let was_recounted = final_shapes.contains(&without_digits(line));
            own.contains(line.as_str())
                && !final_lines.contains(line.as_str())
                && (was_recounted || CONTROL.is_match(line))
                && !steady.contains(line.as_str())
        };
        (expected.iter().filter(is_absent).collect(), before.iter().filter(is_stale).count())
    }

    /// Whether the step changed no line of the page.
    pub(super) fn is_as_before(self, view: &View) -> bool {
        let Some(before) = self.before.map(|view| &view.lines) else { return false };
        // A line without letters may be a clock that has only now come.
        let new = &shapes(&view.lines) - &shapes(before);
        !new.iter().any(|line| line.contains(char::is_alphabetic)) && view.lines.len() + 1 >= before.len()
    }

    /// The phrases on the page that the control has neither before nor after the step.
    pub(super) fn new_phrases(self, view: &View) -> HashSet<String> {
        &phrases_of(&view.lines) - &phrases_of(self.lines_before().iter().chain(&self.expected.view.lines))
    }

    /// The text of a rerun's step that the control never had, apart from signs of waiting and bad values.
    pub(super) fn messages(self, step: &StepResult) -> HashSet<String> {
        let known = phrases_of(self.lines_before().iter().chain(&self.expected.view.lines).chain(&self.expected.shown));
        // Text is reported by the block and listed by the line, so one may hold the other.
        let all = known.iter().map(String::as_str).collect::<Vec<_>>().join(" ");
        let fleeting = phrases_of(&step.shown).into_iter().filter(|part| !all.contains(part.trim_end_matches('…')));
        let mut new: HashSet<_> = fleeting.chain(&phrases_of(&step.view.lines) - &known).collect();
        let busy = phrases_of(&step.view.activity.busy_texts);
        new.retain(|part| !busy.contains(part) && (bad_value(part).is_none() || FAILURE_WORDS.is_match(part)));
        new
    }

    /// Whether the page has plainly told of a failure.
    pub fn has_alert(self, step: &StepResult) -> bool {
        let (alerts, expected) = (phrases_of(&step.view.activity.alerts), set(&self.expected.view.lines));
        let is_marked = |line: &String| line.contains("\" invalid") && !expected.contains(line.as_str());
        let is_alert = |part: &String| FAILURE_WORDS.is_match(part) || alerts.iter().any(|alert| part.contains(alert));
        self.messages(step).iter().any(is_alert) || step.view.lines.iter().any(is_marked)
    }

    pub fn has_said_anything(self, step: &StepResult) -> bool {
        !self.messages(step).is_empty()
    }

    /// The busy texts and indicators on the page that the control does not have.
    pub(super) fn busy(self, view: &View) -> (Vec<String>, Vec<String>) {
        let (own, expected) = (&view.activity, &self.expected.view.activity);
        let others = |own: &[String], expected: &[String]| {
            let expected = shapes(expected);
            own.iter().filter(|sign| !expected.contains(&without_digits(sign))).cloned().collect()
        };
        (others(&own.busy_texts, &expected.busy_texts), others(&own.indicators, &expected.indicators))
    }

    pub fn is_busy(self, view: &View) -> bool {
        let (texts, indicators) = self.busy(view);
        !(texts.is_empty() && indicators.is_empty())
    }

    /// Whether it is busy, or has disabled a control.
    pub fn plainly_waits(self, view: &View) -> bool {
        let usual = set(self.before.map_or(&self.expected.view.lines, |before| &before.lines));
        self.is_busy(view)
            || view.lines.iter().any(|line| line.ends_with(" disabled") && !usual.contains(line.as_str()))
    }

    pub fn is_blank(self, view: &View) -> bool {
        view.lines.is_empty() && !view.activity.is_drawn && !self.is_busy(view) && !self.expected.view.lines.is_empty()
    }
}
